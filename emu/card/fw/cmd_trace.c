// SPDX-License-Identifier: GPL-2.0-only
/* The trace's line for each command, and the layouts of the mailboxes. */
#include <stdio.h>

#include "emu/card/check/trace_line.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/cmd_trace.h"
#include "emu/card/pci/dma.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/eth.h"
#include "hw/flow.h"

/* How the parameters of one command are traced. */
struct command_layout {
	enum hermon_command opcode;
	u32 number;			/* the bits of in_mod that are a number or a count */
	const struct trace_field *mailbox;
	bool has_address;		/* in_param is an address or a size, not a mailbox */
	const struct trace_field *item;	/* one item, if the mailbox holds a list */
	u16 item_size, list_at;
};

#define PAGE_BITS	GENMASK(63, HERMON_PAGE_SHIFT)

/* A ring's page size varies with the memory that the host happened to allocate. */
#define THIS struct hermon_buf_addr
static const struct trace_field ring[] = { VARIES(log_pages), VARIES(mtt_hi), VARIES(mtt_lo), {} };

#undef THIS
#define THIS struct hermon_eqc
static const struct trace_field eqc[] = {
	VALUE(flags), VALUE(log_entries), VARIES(vector), INNER(ring, ring), {}
};

#undef THIS
#define THIS struct hermon_cqc
static const struct trace_field cqc[] = {
	VALUE(flags), BITS_VARY(uar, size_uar, HERMON_24BIT),
	BITS(log_entries, size_uar, GENMASK(31, 24)), VALUE(period_us), VALUE(max_count),
	VARIES(eqn), INNER(ring, ring), VARIES(db_addr), {}
};

#undef THIS
#define THIS struct hermon_srqc
static const struct trace_field srqc[] = {
	BITS_VARY(srqn, size_srqn, HERMON_24BIT), BITS(log_wqes, size_srqn, GENMASK(31, 24)),
	VALUE(log_stride), VARIES(xrcd), BITS_VARY(cqn, cqn, HERMON_24BIT), INNER(ring, ring),
	BITS_VARY(pd, pd, HERMON_24BIT), VALUE(limit), VARIES(db_addr), {}
};

#undef THIS
#define THIS struct hermon_path
static const struct trace_field path[] = {
	VALUE(pkey_index), VALUE(counter), VALUE(grh_path_bits), VALUE(dlid), VALUE(timeout),
	VALUE(sgid_index), VALUE(static_rate), VALUE(hop_limit), VALUE(flow), VALUE(sched_queue), {}
};

#undef THIS
#define THIS struct hermon_qpc
static const struct trace_field qpc[] = {
	VALUE(flags), BITS_VARY(pd, pd, HERMON_24BIT), VALUE(mtu_msg), VALUE(rq_size_stride),
	VALUE(sq_size_stride), VALUE(rlkey), BITS_VARY(uar, uar, HERMON_24BIT),
	BITS_VARY(qpn, qpn, HERMON_24BIT), BITS_VARY(remote_qpn, remote_qpn, HERMON_24BIT),
	INNER(path, path), INNER(alt_path, path), VALUE(requester), VALUE(send_psn),
	VARIES(udp_source_port),
	BITS_VARY(send_cqn, send_cqn, HERMON_24BIT), VALUE(responder), VALUE(rnr_psn), VARIES(xrcd),
	BITS_VARY(recv_cqn, recv_cqn, HERMON_24BIT), VARIES(db_addr), VALUE(qkey),
	BITS_VARY(srqn, srqn, HERMON_24BIT), BITS(has_srq, srqn, GENMASK(31, 24)), VALUE(offloads),
	INNER(ring, ring), {}
};

#undef THIS
#define THIS struct hermon_qp_mailbox
static const struct trace_field qp_layout[] = {
	VALUE(opt_param_mask), { "", AT(qpc), .inner = qpc }, {}
};

#undef THIS
#define THIS struct hermon_mpt
static const struct trace_field mpt[] = {
	VALUE(flags), VALUE(qpn), VARIES(key), BITS_VARY(pd, pd, HERMON_24BIT),
	BITS(pd_flags, pd, GENMASK(31, 24)), VARIES(start), VALUE(length), VALUE(parent_key),
	VALUE(windows), VARIES(mtt_hi), VARIES(mtt_lo), VALUE(max_mtts), VALUE(page_shift), {}
};

#undef THIS
#define THIS struct hermon_mgm
static const struct trace_field mgm[] = { BITS_VARY(next, next,
						    HERMON_MGM_NEXT), VALUE(members), {} };
static const struct trace_field member[] = { { "qpn", 0, 4, HERMON_24BIT, true }, {} };

#undef THIS
#define THIS struct hermon_rule_header
static const struct trace_field rule[] = {
	VALUE(priority), VALUE(type), VALUE(flags), VALUE(port), BITS_VARY(qpn, qpn, HERMON_24BIT),
	{}
};

#undef THIS
#define THIS struct hermon_map_entry
static const struct trace_field block_layout[] = {
	BITS_VARY(icm_addr, icm_addr, PAGE_BITS), BITS_VARY(bus_addr, bus_addr, PAGE_BITS),
	BITS_VARY(log_pages, bus_addr, GENMASK(4, 0)), {}
};

#undef THIS
#define THIS struct hermon_init_hca
#define TABLE(name)	BITS_VARY(name##_base, name##_base_log, PAGE_BITS), \
			BITS(log_##name, name##_base_log, HERMON_BASE_LOG)
static const struct trace_field init_hca[] = {
	VALUE(version), VALUE(cache_line), VALUE(flags), TABLE(qpc), TABLE(srqc), TABLE(cqc),
	VALUE(entry_sizes), VARIES(altc_base), VARIES(auxc_base), TABLE(eqc), VALUE(sys_eqs),
	TABLE(rdmarc), VARIES(mgm_base), VALUE(log_mgm_size), VALUE(log_mgm_hash), VALUE(steering),
	VALUE(log_mgms), VARIES(dmpt_base), VALUE(windows), VALUE(log_mpts), VARIES(mtt_base),
	VARIES(cmpt_base), VALUE(log_uars), VALUE(log_uar_pages), VARIES(rules_base),
	VALUE(log_rule_size), VALUE(log_rules), {}
};

#undef THIS
#define THIS struct hermon_set_port
static const struct trace_field set_port[] = { VALUE(flags), VALUE(cap_mask), {} };

#undef THIS
#define THIS struct mad
static const struct trace_field mad_header[] = { VARIES(tid), VALUE(modifier), {} };

#undef THIS
#define THIS struct hermon_mad_ifc
static const struct trace_field mad_ifc[] = {
	INNER(mad, mad_header), VALUE(qpn), VALUE(src_qpn), VALUE(sl), VALUE(grh_path_bits),
	VALUE(pkey_index), {}
};

#define NUMBER		HERMON_24BIT
#define CMD(name, ...)	{ HERMON_CMD_##name, __VA_ARGS__ }
#define MAP(name)	CMD(name, NUMBER, .item = block_layout, sizeof(struct hermon_map_entry))

/* Returns an empty layout for a command that has no entry. */
static const struct command_layout *command_layout(const struct command *cmd)
{
	static const struct command_layout ethernet = { HERMON_CMD_SET_PORT };
	static const struct command_layout layouts[] = {
		MAP(MAP_FA), MAP(MAP_ICM_AUX), MAP(MAP_ICM),
		CMD(UNMAP_ICM, NUMBER, .has_address = true), CMD(SET_ICM_SIZE, .has_address = true),
		CMD(INIT_HCA, 0, init_hca), CMD(SET_PORT, 0, set_port), CMD(MAD_IFC, 0, mad_ifc),
		CMD(SW2HW_MPT, NUMBER, mpt), CMD(HW2SW_MPT, NUMBER),
		CMD(SW2HW_EQ, NUMBER, eqc), CMD(HW2SW_EQ, NUMBER), CMD(MAP_EQ, NUMBER),
		CMD(QUERY_EQ, NUMBER), CMD(QUERY_CQ, NUMBER),
		CMD(SW2HW_CQ, NUMBER, cqc), CMD(HW2SW_CQ, NUMBER), CMD(MODIFY_CQ, NUMBER, cqc),
		CMD(SW2HW_SRQ, NUMBER, srqc), CMD(HW2SW_SRQ, NUMBER), CMD(QUERY_SRQ, NUMBER),
		CMD(ARM_SRQ, NUMBER), CMD(CONF_SPECIAL_QP, NUMBER), CMD(QUERY_QP, NUMBER),
		CMD(UPDATE_QP, NUMBER), CMD(FLOW_ATTACH, 0, rule),
		CMD(FLOW_DETACH, .has_address = true), CMD(FLOW_IB_QP_RANGE, .has_address = true),
		CMD(RST2INIT_QP, NUMBER, qp_layout), CMD(INIT2INIT_QP, NUMBER, qp_layout),
		CMD(INIT2RTR_QP, NUMBER, qp_layout), CMD(RTR2RTS_QP, NUMBER, qp_layout),
		CMD(RTS2RTS_QP, NUMBER, qp_layout), CMD(SQERR2RTS_QP, NUMBER, qp_layout),
		CMD(RTS2SQD_QP, NUMBER, qp_layout), CMD(SQD2SQD_QP, NUMBER, qp_layout),
		CMD(SQD2RTS_QP, NUMBER, qp_layout), CMD(2ERR_QP, NUMBER, qp_layout),
		CMD(2RST_QP, NUMBER, qp_layout), CMD(QUERY_IF_STAT, NUMBER), CMD(READ_MCG, NUMBER),
		CMD(WRITE_MCG, NUMBER, mgm, .item = member, sizeof(__be32),
		    sizeof(struct hermon_mgm)),
		{}
	};
	const struct command_layout *layout = layouts;

	if (cmd->opcode == HERMON_CMD_SET_PORT && cmd->op_mod != HERMON_SET_PORT_IB)
		return &ethernet;
	while (layout->opcode && layout->opcode != cmd->opcode)
		layout++;
	return layout;
}

/* Appends what distinguishes the uses of one command: service type, kind of MAD, or op_mod. */
static void name_command(const struct command *cmd, const struct trace_field *layout,
			 const u8 *mailbox, char *name, size_t size)
{
	const struct hermon_qp_mailbox *qp = (const void *)mailbox;
	const struct mad *mad = (const void *)mailbox;
	const char *op = command_name(cmd->opcode);

	if (layout == qp_layout && qp->qpc.mtu_msg == UINT8_MAX)
		snprintf(name, size, "%s/%s", op,
			 be32(qp->qpc.flags) & HERMON_QPC_RSS ? "RSS" : "ETH");
	else if (cmd->opcode == HERMON_CMD_SET_PORT && cmd->op_mod == HERMON_SET_PORT_ETH)
		snprintf(name, size, "%s/1/%lx", op, FIELD_GET(HERMON_ETH_SETTING, cmd->in_mod));
	else if (layout == qp_layout)
		snprintf(name, size, "%s/%s", op,
			 trace_service_name(FIELD_GET(HERMON_QPC_SERVICE, be32(qp->qpc.flags))));
	else if (cmd->opcode == HERMON_CMD_MAD_IFC)
		snprintf(name, size, "%s/%x/%x/%x", op, mad->class, mad->method,
			 be16(mad->attribute));
	else
		snprintf(name, size, "%s/%u", op, cmd->op_mod);
}

/* The extent and the block sizes of a MAP command, which trace_list() would lose. */
static void trace_block_sizes(const struct card *card, const struct hermon_map_entry *blocks,
			      u32 count)
{
	u64 first = UINT64_MAX, least = UINT64_MAX, most = 0, pages = 0;

	count = MIN(count, HERMON_MAILBOX_SIZE / sizeof(*blocks));
	if (!count)
		return;
	for (u32 i = 0; i < count; i++) {
		u64 size = BIT_ULL(be64(blocks[i].bus_addr) & HERMON_LOG5);

		first = MIN(first, be64(blocks[i].icm_addr));
		least = MIN(least, size);
		most = MAX(most, size);
		pages += size;
	}
	trace_value(card, "", "icm_addr", first, true);
	trace_value(card, "", "pages", pages, true);
	trace_value(card, "", "least_block", least, true);
	trace_value(card, "", "most_block", most, true);
}

/* Prints a list of blocks, or of a group's members, as one item: the bitwise OR of them all. */
static void trace_list(const struct card *card, const struct command_layout *layout, u8 *mailbox,
		       u32 count)
{
	u8 merged[sizeof(struct hermon_map_entry)] = {};
	u8 *item = mailbox + layout->list_at;

	for (; count-- && item < mailbox + HERMON_MAILBOX_SIZE; item += layout->item_size) {
		for (size_t i = 0; i < layout->item_size; i++)
			merged[i] |= item[i];
		memset(item, 0, layout->item_size);
	}
	trace_bytes(card, "list.", layout->item, merged, layout->item_size);
}

/* Traces the whole input mailbox, even for a QP transition whose handler does not read it. */
void trace_command(struct card *card, const struct command *cmd)
{
	const struct command_layout *layout = command_layout(cmd);
	bool has_mailbox = cmd->in_len || (layout->mailbox == qp_layout && cmd->in);
	u8 mailbox[HERMON_MAILBOX_SIZE] __attribute__((aligned(8))) = {};
	char name[64];

	if (!card->trace)
		return;
	if (has_mailbox)
		dma_read(card, cmd->in, mailbox, sizeof(mailbox));
	/* Snapshots: as firmware starts, while interrupts are set up, and as firmware stops. */
	if (cmd->opcode == HERMON_CMD_RUN_FW || cmd->opcode == HERMON_CMD_CONF_SPECIAL_QP ||
	    cmd->opcode == HERMON_CMD_UNMAP_FA)
		trace_config(card, command_name(cmd->opcode));
	name_command(cmd, has_mailbox ? layout->mailbox : NULL, mailbox, name, sizeof(name));
	trace_begin(card, "command", name);
	trace_value(card, "", "op_mod", cmd->op_mod, false);
	trace_value(card, "", "in_mod", cmd->in_mod & ~layout->number, false);
	trace_value(card, "", "number", cmd->in_mod & layout->number, true);
	trace_value(card, "", "in_param", cmd->in, has_mailbox || layout->has_address);
	trace_value(card, "", "out_param", cmd->out, true);
	trace_value(card, "", "by_event", cmd->by_event, false);
	trace_value(card, "", "token", cmd->token + cmd->by_event, cmd->by_event);
	if (has_mailbox && layout->item == block_layout)
		trace_block_sizes(card, (const void *)mailbox, cmd->in_mod);
	if (has_mailbox && layout->item) {
		const struct hermon_mgm *group = (const void *)mailbox;

		trace_list(card, layout, mailbox,
			   layout->list_at ? be32(group->members) & HERMON_24BIT : cmd->in_mod);
	}
	if (has_mailbox)
		trace_bytes(card, "", layout->mailbox, mailbox, sizeof(mailbox));
	trace_end(card);
}
