/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. Numbers are named with __print_symbolic(), which perf and trace-cmd understand. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM hermon

#if !defined(HERMON_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define HERMON_TRACE_H

#include <linux/tracepoint.h>

#include "core/cursor.h"
#include "core/device.h"

#define HERMON_PCI_FORMAT	"%04llx:%02llx:%02llx.%llu"
#define HERMON_PCI_PARTS(pci)	(pci) >> 16, (pci) >> 8 & 0xff, (pci) >> 3 & 0x1f, (pci) & 7

#define HERMON_SYMBOL(name, value, ...)		{ value, #name },
#define HERMON_SHOW(list, value)	\
	__print_symbolic(value, list(HERMON_SYMBOL) { 0xffff, "unknown" })

/* QP states and completion statuses, as the verbs ABI numbers them. */
#define HERMON_QP_STATES(X)	\
	X(RESET, 0) X(INIT, 1) X(RTR, 2) X(RTS, 3) X(SQD, 4) X(SQE, 5) X(ERR, 6)
#define HERMON_WC_ERRORS(X)								\
	X(LOC_LEN_ERR, 1) X(LOC_QP_OP_ERR, 2) X(LOC_PROT_ERR, 4) X(WR_FLUSH_ERR, 5)	\
	X(MW_BIND_ERR, 6) X(BAD_RESP_ERR, 7) X(LOC_ACCESS_ERR, 8) X(REM_INV_REQ_ERR, 9)	\
	X(REM_ACCESS_ERR, 10) X(REM_OP_ERR, 11) X(RETRY_EXC_ERR, 12)			\
	X(RNR_RETRY_EXC_ERR, 13) X(REM_ABORT_ERR, 16) X(GENERAL_ERR, 21)

TRACE_EVENT(hermon_cmd,
	    TP_PROTO(const struct hermon_dev *dev, const struct hermon_cmd *cmd, int err, u64 ns),
	    TP_ARGS(dev, cmd, err, ns),
	    TP_STRUCT__entry(__field(u64, pci) __field(u64, latency_ns) __field(u32, in_mod)
			     __field(int, err) __field(u16, op) __field(u8, op_mod)
			     __field(u8, status)),
	    TP_fast_assign(__entry->pci = hermon_pci_address(dev->pdev);
			   __entry->latency_ns = ns;
			   __entry->in_mod = cmd->in_mod;
			   __entry->err = err;
			   __entry->op = cmd->op;
			   __entry->op_mod = cmd->op_mod;
			   __entry->status = cmd->status;),
	    TP_printk(HERMON_PCI_FORMAT " %s op_mod=%u in_mod=0x%x status=%s latency_ns=%llu",
		      HERMON_PCI_PARTS(__entry->pci), HERMON_SHOW(HERMON_COMMANDS, __entry->op),
		      __entry->op_mod, __entry->in_mod,
		      __entry->err ? "NO_ANSWER" : HERMON_SHOW(HERMON_STATUSES, __entry->status),
		      __entry->latency_ns));

TRACE_EVENT(hermon_event,
	    TP_PROTO(const struct hermon_dev *dev, u32 eqn, const struct hermon_eqe *eqe),
	    TP_ARGS(dev, eqn, eqe),
	    TP_STRUCT__entry(__field(u64, pci) __field(u32, number) __field(u16, eqn)
			     __field(u8, type) __field(u8, subtype)),
	    TP_fast_assign(__entry->pci = hermon_pci_address(dev->pdev);
			   __entry->number = hermon_eqe_subject(eqe);
			   __entry->eqn = eqn;
			   __entry->type = eqe->type;
			   __entry->subtype = eqe->subtype;),
	    TP_printk(HERMON_PCI_FORMAT " %s subtype=%u number=%u eqn=%u",
		      HERMON_PCI_PARTS(__entry->pci), HERMON_SHOW(HERMON_EVENTS, __entry->type),
		      __entry->subtype, __entry->number, __entry->eqn));

TRACE_EVENT(hermon_qp_transition,
	    TP_PROTO(const struct hermon_dev *dev, u32 qpn, u8 from, u8 to, int err),
	    TP_ARGS(dev, qpn, from, to, err),
	    TP_STRUCT__entry(__field(u64, pci) __field(u32, qpn) __field(int, err)
			     __field(u8, from) __field(u8, to)),
	    TP_fast_assign(__entry->pci = hermon_pci_address(dev->pdev);
			   __entry->qpn = qpn;
			   __entry->err = err;
			   __entry->from = from;
			   __entry->to = to;),
	    TP_printk(HERMON_PCI_FORMAT " qpn=%u from=%s to=%s err=%d",
		      HERMON_PCI_PARTS(__entry->pci), __entry->qpn,
		      HERMON_SHOW(HERMON_QP_STATES, __entry->from),
		      HERMON_SHOW(HERMON_QP_STATES, __entry->to), __entry->err));

TRACE_EVENT(hermon_error_completion,
	    TP_PROTO(const struct hermon_dev *dev, u32 cqn, u32 qpn, bool send, u8 status,
		     u8 vendor_err),
	    TP_ARGS(dev, cqn, qpn, send, status, vendor_err),
	    TP_STRUCT__entry(__field(u64, pci) __field(u32, cqn) __field(u32, qpn)
			     __field(bool, send) __field(u8, status) __field(u8, vendor_err)),
	    TP_fast_assign(__entry->pci = hermon_pci_address(dev->pdev);
			   __entry->cqn = cqn;
			   __entry->qpn = qpn;
			   __entry->send = send;
			   __entry->status = status;
			   __entry->vendor_err = vendor_err;),
	    TP_printk(HERMON_PCI_FORMAT " cqn=%u qpn=%u %s status=%s vendor_err=0x%x",
		      HERMON_PCI_PARTS(__entry->pci), __entry->cqn, __entry->qpn,
		      __entry->send ? "send" : "recv",
		      HERMON_SHOW(HERMON_WC_ERRORS, __entry->status), __entry->vendor_err));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
