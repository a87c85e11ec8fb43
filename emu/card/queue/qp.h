/* SPDX-License-Identifier: GPL-2.0-only */
/* Queue pairs. transport/ runs them, and fw/qp_modify.c creates them and changes their state. */
#ifndef EMU_CARD_QUEUE_QP_H
#define EMU_CARD_QUEUE_QP_H

#include "emu/base/loop.h"
#include "emu/card/chip/counters.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/span.h"
#include "emu/card/queue/wqe.h"
#include "emu/ib/headers.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define MAX_LOG_MSG	30

/* The packets that one QP sends before the next gets its turn. */
#define QP_BUDGET	16

/**
 * struct requester - the state of a QP's send side
 * @fetched: slots taken from the SQ so far
 * @rung: the doorbell has been rung. Until then, an Ethernet SQ may hold anything.
 * @stalled: the "stall" fault has struck, and the QP sends nothing more
 * @checked: slots whose stamps have been checked so far; counts like @fetched
 * @had_long_wqe: a WQE has taken more than one slot
 * @restamps: software has been seen to stamp a slot again after using it
 * @prefetch: what has been read ahead of the next WQE, or NULL
 * @prefetch_timer: under stress, makes the card read the SQ without a doorbell
 * @wqes: fetched and not yet completed, oldest first
 * @next: the WQE to send from, or NULL to fetch another
 * @acked: the oldest PSN that is not acknowledged
 * @sending: the PSN to send next; a retry moves it back to @acked
 * @sent: the first PSN that has never been sent
 * @assigned: the first PSN that no WQE has yet
 * @reads: RDMA reads and atomics in flight
 * @retries: retries left after timeouts and sequence errors
 * @rnr_retries: retries left after RNR NAKs
 * @rewound: a retry has begun, and nothing has been acknowledged since
 * @rnr_wait: @timer is the RNR delay, not the ACK timeout
 * @timer: the ACK timeout or the RNR delay
 *
 * Modulo 2^24, @acked <= @sending <= @sent <= @assigned.
 */
struct requester {
	u32 fetched;
	bool rung, stalled;
	u32 checked;
	bool had_long_wqe, restamps;
	struct prefetch *prefetch;
	struct timer prefetch_timer;

	TAILQ_HEAD(, send_wqe) wqes;
	struct send_wqe *next;
	u32 acked, sending, sent, assigned;
	unsigned int reads;
	unsigned int retries, rnr_retries;
	bool rewound;
	bool rnr_wait;
	struct timer timer;
};

/* The responder's decision on a request. */
struct verdict {
	u8 syndrome;			/* for the AETH */
	enum hermon_syndrome local;	/* for the CQE, if the request has taken a receive WQE */
};

/**
 * struct responder - the state of a QP's receive side
 * @psn: the PSN expected next
 * @msn: messages completed so far
 * @consumed: WQEs taken from the RQ so far
 * @message: IS_SEND or IS_WRITE in the middle of a message, or else 0
 * @wqe: the receive WQE in use, or NULL
 * @addr: from the RETH of the current RDMA write
 * @offset: bytes of the current message received so far
 * @length: from the RETH of the current RDMA write
 * @rkey: from the RETH of the current RDMA write
 * @nak_sent: @psn has had a NAK, so later packets are dropped without another
 * @established: a request has arrived, so "communication established" is not raised again
 * @replies: responses that wait to be sent
 * @last_reply: the tail of @replies, or NULL
 * @queued_reads: the read and atomic responses in @replies
 * @queued_repeats: how many of those answer duplicate requests
 * @pending_error: the fatal error of the request at @psn, to be reported once @replies is empty
 * @atomics: a ring of the latest results, for duplicate requests
 * @num_atomics: atomics executed so far
 */
struct responder {
	u32 psn, msn;
	u32 consumed;
	unsigned int message;
	struct recv_wqe *wqe;
	u64 addr, offset, length;
	u32 rkey;
	bool nak_sent, established;

	STAILQ_HEAD(, reply) replies;
	struct reply *last_reply;
	unsigned int queued_reads, queued_repeats;
	struct verdict pending_error;
	struct atomic_result *atomics;
	u32 num_atomics;
};

/* Where the SQ or the RQ lies in the QP's buffer. The offset and the stride are in bytes. */
struct work_queue {
	u32 offset, wqes, stride;
};

/**
 * struct qp - a queue pair in any state but RESET
 * @card: its card
 * @qpn: its number
 * @state: the current state
 * @service: RC, UC, UD, XRC, or MLX for a special QP and for Ethernet
 * @is_ethernet: it sends or receives Ethernet frames
 * @is_rss: it has no queues, and passes frames on to other QPs
 * @ctx: the context, merged from every transition so far
 * @who: for its memory accesses
 * @ring: the buffer that holds both work queues
 * @sq: the send queue
 * @rq: the receive queue; it has no WQEs if there is an SRQ
 * @holds: it has references on its ICM entries, its CQs and its SRQ
 * @notify_drained: RTS2SQD asked for an event when the SQ has drained
 * @flushed: the receive side has been flushed since the QP entered the error state
 * @task: does the QP's work; see transport/qp_task.c
 * @req: the send side
 * @resp: the receive side
 * @failed_link: in the chip's failed_qps
 */
struct qp {
	struct card *card;
	u32 qpn;
	enum hermon_qp_state state;
	enum hermon_service service;
	bool is_ethernet, is_rss;
	struct hermon_qpc ctx;
	struct accessor who;
	struct span ring;
	struct work_queue sq, rq;
	bool holds;
	bool notify_drained;
	bool flushed;

	struct task task;
	struct requester req;
	struct responder resp;

	LIST_ENTRY(qp) failed_link;
};

/* The table entry for a QP number. Firmware must be in FW_READY. */
struct qp **qp_slot(struct card *card, u32 qpn);
struct qp *qp_find(struct card *card, u32 qpn);

/**
 * qp_fail() - move a QP to the error state
 * @qp: the QP
 *
 * The QP's task flushes the WQEs later, so the caller may go on using the WQE that it has.
 */
void qp_fail(struct qp *qp);

/* Makes the alternate path the primary one, and raises the event for that. */
void qp_migrate(struct qp *qp);
/* Posts a CQE for this QP. If the CQ cannot take it, the QP fails with a fatal event. */
void qp_complete(struct qp *qp, u32 cqn, struct hermon_cqe *cqe, bool solicited);

static inline unsigned int path_port(const struct hermon_path *path)
{
	return path->sched_queue & HERMON_SCHED_PORT2 ? 2 : 1;
}

static inline unsigned int qp_port(const struct qp *qp)
{
	return path_port(&qp->ctx.path);
}

static inline bool qp_is_roce(const struct qp *qp)
{
	return !qp->is_ethernet && port_runs_ethernet(qp->card, qp_port(qp));
}

static inline u32 qp_mtu(const struct qp *qp)
{
	return mtu_bytes(FIELD_GET(HERMON_QPC_MTU, qp->ctx.mtu_msg));
}

static inline u64 qp_max_message(const struct qp *qp)
{
	return BIT_ULL(MIN(qp->ctx.mtu_msg & HERMON_QPC_LOG_MSG, MAX_LOG_MSG));
}

static inline bool qp_is_reliable(const struct qp *qp)
{
	return qp->service == HERMON_ST_RC || qp->service == HERMON_ST_XRC;
}

static inline bool qp_is_datagram(const struct qp *qp)
{
	return qp->service == HERMON_ST_UD || qp->service == HERMON_ST_MLX;
}

static inline enum transport qp_transport(const struct qp *qp)
{
	return qp_is_datagram(qp) ? TRANSPORT_UD : qp->service == HERMON_ST_UC ? TRANSPORT_UC :
	       qp->service == HERMON_ST_XRC ? TRANSPORT_XRC : TRANSPORT_RC;
}

/* @qp may be NULL. */
static inline bool qp_takes_frames(const struct qp *qp)
{
	return qp && qp->is_ethernet && qp->rq.wqes && qp->state >= HERMON_QP_RTR &&
	       qp->state != HERMON_QP_ERR;
}

/* Whether a send WQE may take several slots. See HERMON_ETH_STAMP. */
static inline bool qp_has_long_wqes(const struct qp *qp)
{
	return qp->is_ethernet && qp->sq.stride == HERMON_WQEBB_SIZE;
}

/* The most bytes that a send WQE can have. */
static inline u32 qp_max_wqe_size(const struct qp *qp)
{
	return qp_has_long_wqes(qp) ? MIN(MAX_WQE_SIZE, qp->sq.wqes * qp->sq.stride) :
				      qp->sq.stride;
}

static inline bool qp_has_srq(const struct qp *qp)
{
	return be32(qp->ctx.srqn) & HERMON_QPC_HAS_SRQ;
}

static inline enum hermon_mig_state qp_mig_state(const struct qp *qp)
{
	return FIELD_GET(HERMON_QPC_MIG_STATE, be32(qp->ctx.flags));
}

static inline void qp_set_mig_state(struct qp *qp, enum hermon_mig_state state)
{
	be32_replace(&qp->ctx.flags, HERMON_QPC_MIG_STATE, FIELD_PREP(HERMON_QPC_MIG_STATE, state));
}

static inline void qp_count(struct qp *qp, enum hermon_diag counter)
{
	diag_count(qp->card, qp_port(qp), counter);
}

#endif
