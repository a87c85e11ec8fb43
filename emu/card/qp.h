/* SPDX-License-Identifier: GPL-2.0-only */
/* Queue pairs, and the transports that work on them. */
#ifndef EMU_QP_H
#define EMU_QP_H

#include "chip.h"

#define MAX_WQE_SIZE	1024
#define MAX_SGES	(MAX_WQE_SIZE / HERMON_SEG_SIZE)
#define MAX_RD_ATOMIC	128
#define MAX_LOG_MSG	30

/* Packets that one QP sends before the next gets its turn. */
#define QP_BUDGET	16

struct sge {
	u64 addr;
	u32 len, lkey;
	const u8 *inline_data;
};

struct sg_list {
	unsigned int count;
	u64 len;
	struct sge sges[MAX_SGES];
};

struct send_wqe {
	u16 index, size;
	enum hermon_send_op op;
	unsigned int traits;		/* of its packets; 0 if it is done in one local step */
	u32 flags;
	bool fenced;
	enum hermon_syndrome syndrome;	/* reported once all before it have completed */
	bool started;
	u32 first_psn, packets;

	/* The segments that its opcode has. These point into bytes. */
	const struct hermon_raddr_seg *raddr;
	const struct hermon_atomic_seg *atomic;
	const struct hermon_mask_seg *masks;
	const struct hermon_ud_seg *ud;
	const struct hermon_lso_seg *lso;
	const void *memory_op;
	struct sg_list data;

	TAILQ_ENTRY(send_wqe) link;
	union {
		struct hermon_ctrl_seg ctrl;
		u8 bytes[MAX_WQE_SIZE] __attribute__((aligned(8)));
	};
};

struct recv_wqe {
	u16 index;
	u32 cqn;
	u32 xrc_srqn;
	struct accessor who;
	struct sg_list data;
};

/* acked <= sending <= sent <= assigned, round the PSN circle. */
struct requester {
	u32 fetched;			/* WQEs taken from the ring */
	u32 checked;			/* slots that have been seen to be stamped */
	bool restamps;			/* a slot has been stamped again after its use */
	struct prefetch *prefetch;
	struct timer prefetch_timer;

	TAILQ_HEAD(, send_wqe) wqes;	/* fetched and not yet completed */
	struct send_wqe *next;		/* the one to send from, or NULL to fetch */
	u32 acked, sending, sent, assigned;
	unsigned int reads;		/* reads and atomics in flight */
	unsigned int retries, rnr_retries;
	bool rewound;			/* and no progress since */
	bool rnr_wait;
	struct timer timer;
};

/* What became of a request: an AETH syndrome, and how its receiver learns of an error. */
struct verdict {
	u8 syndrome;
	enum hermon_syndrome local;	/* for the receive WQE in use; else an event is raised */
};

/* An answer that waits its turn. */
struct reply {
	unsigned int kind;		/* IS_ACK, IS_DATA or IS_ATOMIC */
	u32 psn, msn;
	u8 syndrome;
	u64 value;			/* the address to read, or an atomic's result */
	u32 rkey, left;
	bool begun;
	bool repeat;			/* of one that the requester may have already */
	struct accessor who;

	STAILQ_ENTRY(reply) link;
};

struct atomic_result {
	u32 psn;
	u64 value;
};

struct responder {
	u32 psn, msn;
	u32 consumed;			/* WQEs taken from the RQ */
	unsigned int message;		/* IS_SEND or IS_WRITE while one is under way */
	struct recv_wqe *wqe;
	u64 addr, offset, length;
	u32 rkey;
	bool nak_sent, established;

	STAILQ_HEAD(, reply) replies;
	struct reply *last_reply;
	unsigned int queued_reads, queued_repeats;
	struct verdict doom;		/* of the request at psn, once the replies have gone */
	struct atomic_result *atomics;	/* the latest, for answering duplicates */
	u32 num_atomics;
};

struct work_ring {
	u32 offset, wqes, stride;
};

struct qp {
	struct card *card;
	u32 qpn;
	enum hermon_qp_state state;
	enum hermon_service service;
	struct hermon_qpc ctx;		/* merged from every transition so far */
	struct accessor who;
	struct span ring;
	struct work_ring sq, rq;
	bool holds;			/* its entries in ICM, its CQs and its SRQ */
	bool notify_drained;
	bool flushed;			/* since it entered the error state */

	struct task task;
	struct requester req;
	struct responder resp;

	LIST_ENTRY(qp) failed_link;
};

/* qp.c */
handler cmd_modify_qp, cmd_query_qp, cmd_conf_special_qp;
struct qp *qp_find(struct card *card, u32 qpn);
void qp_doorbell(struct card *card, u32 uar, u32 qpn);
void qp_blueflame(struct card *card, u32 uar, u32 qpn, const u8 *copy, size_t size);
void qp_fail(struct qp *qp);
void qp_migrate(struct qp *qp);
void qp_complete(struct qp *qp, u32 cqn, struct hermon_cqe *cqe, bool solicited);
void qp_release_all(struct card *card);

/* sq.c */
struct send_wqe *sq_fetch(struct qp *qp);
void sq_complete(struct qp *qp, const struct send_wqe *wqe);

/* prefetch.c */
bool sq_is_ready(struct qp *qp, u32 n);
void sq_check_cleared(struct qp *qp);
void sq_look_ahead(struct qp *qp);
void sq_use_prefetch(struct qp *qp, struct send_wqe *wqe, u32 n);
bool sq_slot_differs(struct qp *qp, u32 n, const void *bytes, size_t size);

/* record.c */
void record_send(const struct qp *qp, const struct send_wqe *wqe);
void record_receive(const struct qp *qp, const struct hermon_srq_next_seg *link,
		    const struct hermon_data_seg *segs, unsigned int count);

/* sg.c */
bool sg_gather(struct card *card, const struct accessor *who, const struct sg_list *list,
	       u64 offset, u8 *buf, u32 len);
bool sg_scatter(struct card *card, const struct accessor *who, const struct sg_list *list,
		u64 offset, const u8 *buf, u32 len);

/* rq.c */
handler cmd_sw2hw_srq, cmd_hw2sw_srq, cmd_query_srq, cmd_arm_srq;
bool srq_exists(const struct card *card, u32 srqn);
bool xrc_accessor(struct qp *qp, u32 srqn, struct accessor *who);
struct recv_wqe *rq_take(struct qp *qp, u32 xrc_srqn);
/* These two free @wqe. */
void rq_complete(struct qp *qp, struct recv_wqe *wqe, struct hermon_cqe *cqe, bool solicited);
void rq_fail(struct qp *qp, struct recv_wqe *wqe, enum hermon_syndrome syndrome);
void srq_hold(struct card *card, u32 srqn, int change);
void srq_release_all(struct card *card);

/* requester.c */
void requester_init(struct qp *qp);
void requester_start(struct qp *qp, u32 psn);
bool requester_run(struct qp *qp);
void requester_receive(struct qp *qp, const struct headers *h);
bool requester_flush(struct qp *qp);
void requester_release(struct qp *qp);

/* responder.c */
void responder_receive(struct qp *qp, const struct headers *h);
bool responder_run(struct qp *qp);
void responder_drop_replies(struct qp *qp);

/* datagram.c */
enum hermon_syndrome datagram_send(struct qp *qp, const struct send_wqe *wqe);
void datagram_receive(struct qp *qp, const struct headers *h, unsigned int pkey_index);

/* offload.c */
void offload_checksum(u8 *frame, u32 len, bool ip, bool l4);
bool offload_segment(u8 *frame, u32 header_len, u32 len, u32 index, u32 mss, bool last);
u32 offload_verify(const u8 *frame, u32 len);

/* wire.c */
void path_headers(const struct qp *qp, struct headers *h);
void set_grh(struct ib_port *port, struct headers *h, u8 sgid_index, u8 hop_limit, __be32 flow,
	     const u8 *dgid);
void wire_send(struct qp *qp, struct packet *pkt);
void wire_receive(struct ib_port *port, struct packet *pkt);

static inline struct ib_port *path_port(struct card *card, const struct hermon_path *path)
{
	return &card->ports[path->sched_queue & HERMON_SCHED_PORT2 ? 2 : 1];
}

static inline struct ib_port *qp_port(const struct qp *qp)
{
	return path_port(qp->card, &qp->ctx.path);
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
	diag_count(qp->card, qp_port(qp)->number, counter);
}

#endif
