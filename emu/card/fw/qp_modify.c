// SPDX-License-Identifier: GPL-2.0-only
/* The QP commands: state transitions, queries and the special QPs. */
#include "emu/base/loop.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/qp_modify.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/table.h"
#include "emu/card/port/roce.h"
#include "emu/card/queue/buffer.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/prefetch.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/srq.h"
#include "emu/card/queue/uar.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/transport/qp_task.h"
#include "emu/card/transport/requester.h"
#include "emu/card/transport/rss.h"
#include "emu/ib/headers.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/eth.h"
#include "hw/ring.h"

#define MIN_SQ_STRIDE		64
#define MAX_RQ_STRIDE		512
/* iPXE sets this log_msg_max in every QP, although the card offers less. */
#define LOG_MSG_UNLIMITED	31

/* Not a bit of the hardware's: the end of the path, where an RSS QP has other fields. */
#define OPT_ROCE_PATH		BIT(31)

#define FROM(state)	BIT(HERMON_QP_##state)
#define FROM_ANY	GENMASK(HERMON_QP_DRAINING, 0)

/*
 * A driver builds each transition's context from zero. So after RST2INIT, a transition takes only
 * the fields that it requires and those that opt_param_mask selects.
 */
static const struct transition {
	enum hermon_command opcode;
	unsigned int from;
	enum hermon_qp_state to;
	u32 implied;			/* its required fields, as opt_param_mask bits */
} transitions[] = {
	{ HERMON_CMD_RST2INIT_QP, FROM(RST), HERMON_QP_INIT },
	{ HERMON_CMD_INIT2INIT_QP, FROM(INIT), HERMON_QP_INIT },
	{ HERMON_CMD_INIT2RTR_QP, FROM(INIT), HERMON_QP_RTR,
	  HERMON_OPT_PATH | HERMON_OPT_SCHED | HERMON_OPT_RNR_TIMER | HERMON_OPT_RRA_MAX },
	{ HERMON_CMD_RTR2RTS_QP, FROM(RTR), HERMON_QP_RTS,
	  HERMON_OPT_RETRIES | HERMON_OPT_RNR_RETRIES | HERMON_OPT_TIMEOUT | HERMON_OPT_SRA_MAX },
	{ HERMON_CMD_RTS2RTS_QP, FROM(RTS), HERMON_QP_RTS },
	{ HERMON_CMD_SQERR2RTS_QP, FROM(SQE), HERMON_QP_RTS },
	{ HERMON_CMD_RTS2SQD_QP, FROM(RTS), HERMON_QP_DRAINING },
	{ HERMON_CMD_SQD2SQD_QP, FROM(SQD), HERMON_QP_SQD },
	{ HERMON_CMD_SQD2RTS_QP, FROM(SQD), HERMON_QP_RTS },
	{ HERMON_CMD_2ERR_QP, FROM_ANY, HERMON_QP_ERR },
	{ HERMON_CMD_2RST_QP, FROM_ANY, HERMON_QP_RST },
};

/* Where each optional field lies in the context: a run of bytes, or the masked bits of a dword. */
static const struct optional_field {
	u32 option;
	u8 offset, bytes;
	u32 mask;
} optional_fields[] = {
#define AT(member)	offsetof(struct hermon_qpc, member)
	{ HERMON_OPT_ALT_PATH, AT(alt_path), sizeof(struct hermon_path) },
	{ HERMON_OPT_PATH, AT(path.grh_path_bits), AT(path.timeout) - AT(path.grh_path_bits) },
	{ HERMON_OPT_PATH, AT(path.sgid_index), AT(path.sched_queue) - AT(path.sgid_index) },
	{ HERMON_OPT_SCHED, AT(path.sched_queue), 1 },
	{ HERMON_OPT_PATH, AT(path.flags), AT(path.rsvd02) - AT(path.flags) },
	{ HERMON_OPT_PATH, AT(path.timeout), 4, HERMON_PATH_LINK_TYPE << 24 },
	{ OPT_ROCE_PATH, AT(path.vlan_index), AT(alt_path) - AT(path.vlan_index) },
	{ HERMON_OPT_TIMEOUT, AT(path.timeout), 4, HERMON_PATH_TIMEOUT << 24 },
	{ HERMON_OPT_PKEY_INDEX, AT(path.pkey_index), 1 },
	{ HERMON_OPT_COUNTER, AT(path.counter), 1 },
	{ HERMON_OPT_QKEY, AT(qkey), 4 },
	{ HERMON_OPT_MIG_STATE, AT(flags), 4, HERMON_QPC_MIG_STATE },
	{ HERMON_OPT_SRA_MAX, AT(requester), 4, HERMON_QPC_LOG_RD },
	{ HERMON_OPT_RETRIES, AT(requester), 4, HERMON_QPC_RETRIES },
	{ HERMON_OPT_RNR_RETRIES, AT(requester), 4, HERMON_QPC_RNR_RETRIES },
	{ HERMON_OPT_RRA_MAX, AT(responder), 4, HERMON_QPC_LOG_RD },
	{ HERMON_OPT_REMOTE_READ, AT(responder), 4, HERMON_QPC_REMOTE_READ },
	{ HERMON_OPT_REMOTE_WRITE, AT(responder), 4, HERMON_QPC_REMOTE_WRITE },
	{ HERMON_OPT_REMOTE_ATOMIC, AT(responder), 4, HERMON_QPC_REMOTE_ATOMIC },
	{ HERMON_OPT_RNR_TIMER, AT(rnr_psn), 4, HERMON_QPC_RNR_TIMER },
#undef AT
};

static void merge_optional(struct hermon_qpc *into, const struct hermon_qpc *from, u32 options)
{
	for (size_t i = 0; i < ARRAY_SIZE(optional_fields); i++) {
		const struct optional_field *f = &optional_fields[i];
		const void *src = (const u8 *)from + f->offset;
		void *dst = (u8 *)into + f->offset;

		if (!(options & f->option))
			continue;
		if (f->mask)
			be32_replace(dst, f->mask, load_be(src, 4));
		else
			memcpy(dst, src, f->bytes);
	}
}

static void qp_hold(struct qp *qp, int change)
{
	struct card *card = qp->card;
	u32 index = qp_slot(card, qp->qpn) - card->chip.qps;

	queue_hold(card, T_QPC, HERMON_CMPT_QP, index, change);
	for (enum table_id id = T_ALTC; id <= T_RDMARC; id++)
		table_hold(card, id, index, change);
	cq_hold(card, be32(qp->ctx.send_cqn), change);
	cq_hold(card, be32(qp->ctx.recv_cqn), change);
	if (qp_has_srq(qp))
		srq_hold(card, be32(qp->ctx.srqn) & HERMON_24BIT, change);
	qp->holds = change > 0;
}

static void qp_release(struct qp *qp)
{
	if (qp->holds)
		qp_hold(qp, -1);
	mtt_release(qp->card, &qp->ring.mtts);
	qp_task_release(qp);
	*qp_slot(qp->card, qp->qpn) = NULL;
	free(qp);
}

static void hold_special_qps(struct card *card, int change)
{
	for (u32 n = 0; n < HERMON_SPECIAL_QPS; n++) {
		queue_hold(card, T_QPC, HERMON_CMPT_QP, card->chip.special_qpn + n, change);
		table_hold(card, T_ALTC, card->chip.special_qpn + n, change);
		table_hold(card, T_AUXC, card->chip.special_qpn + n, change);
	}
	card->chip.holds_special_qps = change > 0;
}

void qp_release_all(struct card *card)
{
	if (card->chip.holds_special_qps)
		hold_special_qps(card, -1);
	for (u32 i = 0; i < card->chip.tables[T_QPC].entries; i++)
		if (card->chip.qps[i])
			qp_release(card->chip.qps[i]);
	free(card->chip.qps);
	timer_stop(&card->chip.failed_timer);
}

static struct qp *qp_allocate(struct card *card, u32 qpn)
{
	struct qp *qp = xcalloc(1, sizeof(*qp));

	qp->card = card;
	qp->qpn = qpn;
	qp_task_init(qp);
	*qp_slot(card, qpn) = qp;
	return qp;
}

static struct work_queue decode_size_stride(u8 size_stride)
{
	return (struct work_queue) {
		.wqes = BIT(FIELD_GET(HERMON_QPC_LOG_WQES, size_stride)),
		.stride = HERMON_SEG_SIZE << FIELD_GET(HERMON_QPC_LOG_STRIDE, size_stride),
	};
}

/* The SQ and the RQ share one buffer. The queue with the larger stride comes first. */
static enum hermon_status place_rings(struct qp *qp)
{
	u32 max_wqes = BIT(qp->card->cap.log_max_qp_wqes & HERMON_LOG5);
	struct work_queue *sq = &qp->sq, *rq = &qp->rq;

	*sq = decode_size_stride(qp->ctx.sq_size_stride);
	/* mlx4 gives the one receive WQE of an Ethernet send QP neither memory nor a record. */
	if (!qp_has_srq(qp) && qp->service != HERMON_ST_XRC &&
	    !(qp->is_ethernet && !qp->ctx.rq_size_stride))
		*rq = decode_size_stride(qp->ctx.rq_size_stride);
	/* An XRC target QP never sends. Drivers give it no SQ, or a stride too small for a WQE. */
	if (qp->service == HERMON_ST_XRC &&
	    (sq->stride < MIN_SQ_STRIDE || (!qp->ctx.ring.mtt_hi && !qp->ctx.ring.mtt_lo))) {
		*sq = (struct work_queue) {};
		return HERMON_STAT_OK;
	}
	if (rq->stride > sq->stride)
		sq->offset = rq->wqes * rq->stride;
	else
		rq->offset = sq->wqes * sq->stride;
	if (sq->stride < MIN_SQ_STRIDE || sq->stride > MAX_WQE_SIZE || sq->wqes > max_wqes)
		return bad_param(qp->card, "sq_size_stride is %u WQEs of %u bytes",
				 sq->wqes, sq->stride);
	if (rq->stride > MAX_RQ_STRIDE || rq->wqes > max_wqes)
		return bad_param(qp->card, "rq_size_stride is %u WQEs of %u bytes",
				 rq->wqes, rq->stride);
	/* mlx4 fills an Ethernet RQ before RST2INIT. */
	if ((rq->wqes &&
	     !check_db_record(qp->card, qp->ctx.db_addr, sizeof(__be32), !qp->is_ethernet)) ||
	    !ring_map(qp->card, &qp->ctx.ring, be32(qp->ctx.responder) & HERMON_QPC_PAGE_OFFSET,
		      sq->wqes * sq->stride + rq->wqes * rq->stride, &qp->ring))
		return HERMON_STAT_BAD_PARAM;
	return HERMON_STAT_OK;
}

static enum hermon_status check_ethernet(struct qp *qp, const struct hermon_qpc *ctx)
{
	u32 offloads = HERMON_QPC_KEEP_TAGS;
	struct card *card = qp->card;

	if (card_has(card, HERMON_CAP_KEEP_FCS))
		offloads |= HERMON_QPC_KEEP_FCS;
	if (be32(ctx->offloads) & ~(qp->is_ethernet ? offloads : 0))
		return bad_param(card, "offloads %#x are not implemented", be32(ctx->offloads));
	if (qp->is_rss && !qp->is_ethernet)
		return bad_param(card, "flags ask for RSS, which is implemented only for Ethernet");
	if (qp->is_ethernet && !find_eth_port(card, 1) && !find_eth_port(card, 2))
		return bad_param(card, "flags have the service type MLX for an ordinary QP");
	return HERMON_STAT_OK;
}

static void use_cqs_for_ethernet(struct qp *qp)
{
	bool timestamps = cq_use_for_ethernet(qp->card, be32(qp->ctx.recv_cqn));

	cq_use_for_ethernet(qp->card, be32(qp->ctx.send_cqn));
	if (timestamps && qp->rq.wqes && !(be32(qp->ctx.offloads) & HERMON_QPC_KEEP_TAGS))
		violate(qp->card, V_STAMP_OVER_TAG,
			"QP %#x strips tags, and its CQ puts timestamps in their place", qp->qpn);
}

static enum hermon_status qp_configure(struct qp *qp, const struct hermon_qpc *ctx)
{
	const unsigned int services = BIT(HERMON_ST_RC) | BIT(HERMON_ST_UC) | BIT(HERMON_ST_UD) |
				      BIT(HERMON_ST_XRC) | BIT(HERMON_ST_MLX);
	u32 service = FIELD_GET(HERMON_QPC_SERVICE, be32(ctx->flags));
	struct card *card = qp->card;
	u32 special = card->chip.special_qpn;
	bool is_special = special && qp->qpn - special < HERMON_SPECIAL_QPS;
	enum hermon_status status;

	if (service > HERMON_ST_MLX || !(services & BIT(service)))
		return bad_param(card, "flags have the unknown service type %u", service);
	if (is_special && service != HERMON_ST_MLX)
		return bad_param(card, "flags have the service type %u, and the QP is special",
				 service);
	/* mlx4 makes an ordinary MLX QP with QP1's MTU, to send QP1's packets in RoCE v2. */
	qp->is_ethernet = service == HERMON_ST_MLX && !is_special &&
			  !(card_has_roce_v2(card) &&
			    FIELD_GET(HERMON_QPC_MTU, ctx->mtu_msg) == HERMON_MTU_4096);
	qp->is_rss = be32(ctx->flags) & HERMON_QPC_RSS;
	status = check_ethernet(qp, ctx);
	if (status)
		return status;
	qp->ctx = *ctx;
	qp->service = service;
	qp->who = (struct accessor) {
		.pd = be32(ctx->pd) & HERMON_24BIT,
		.qpn = qp->qpn,
		.privileged = ctx->rlkey & HERMON_QPC_RESERVED_LKEY,
	};
	if (!cq_exists(card, be32(ctx->send_cqn)))
		return refuse(card, HERMON_STAT_BAD_RESOURCE, "send_cqn names no CQ");
	if (!cq_exists(card, be32(ctx->recv_cqn)))
		return refuse(card, HERMON_STAT_BAD_RESOURCE, "recv_cqn names no CQ");
	if (qp_has_srq(qp) && !srq_find(card, be32(ctx->srqn) & HERMON_24BIT))
		return refuse(card, HERMON_STAT_BAD_RESOURCE, "srqn names no SRQ");
	status = qp->is_rss ? rss_check(qp) : place_rings(qp);
	if (status)
		return status;
	check_pd(card, qp->who.pd);
	if (qp->is_ethernet)
		use_cqs_for_ethernet(qp);
	else
		sq_check_cleared(qp);
	uar_reset_blueflame(card, be32(ctx->uar) & HERMON_24BIT);
	qp_hold(qp, 1);
	return HERMON_STAT_OK;
}

static enum hermon_status check_icm(struct card *card, u32 qpn)
{
	u32 index = qpn & (card->chip.tables[T_QPC].entries - 1);
	enum hermon_status status = queue_check(card, T_QPC, HERMON_CMPT_QP, index);

	for (enum table_id id = T_ALTC; !status && id <= T_RDMARC; id++)
		status = table_check(card, id, index);
	return status;
}

static enum hermon_status check_context(struct qp *qp, const struct hermon_qpc *ctx)
{
	unsigned int mtu = FIELD_GET(HERMON_QPC_MTU, ctx->mtu_msg);
	unsigned int log_msg = FIELD_GET(HERMON_QPC_LOG_MSG, ctx->mtu_msg);
	struct card *card = qp->card;

	if ((!mtu || mtu_bytes(mtu) > MAX_MTU) &&
	    !(qp->is_ethernet && mtu == HERMON_QPC_MTU_ETHERNET))
		return bad_param(card, "mtu_msg has the MTU code %u", mtu);
	if (log_msg > MIN(card->cap.log_max_msg, MAX_LOG_MSG) && log_msg != LOG_MSG_UNLIMITED)
		return bad_param(card, "mtu_msg allows messages of 2^%u bytes", log_msg);
	if (path_port(&ctx->path) > card_num_ports(card) ||
	    (qp->is_ethernet && !find_eth_port(card, path_port(&ctx->path))))
		return bad_param(card, "path.sched_queue names no port of the QP's type");
	if (FIELD_GET(HERMON_QPC_LOG_RD, be32(ctx->responder)) >
	    (be64(card->chip.hca.rdmarc_base_log) & HERMON_BASE_LOG_RD))
		return bad_param(card, "responder allows more reads than the RDMARC table holds");
	return HERMON_STAT_OK;
}

static enum hermon_status qp_modify(struct qp *qp, const struct transition *t,
				    const struct hermon_qp_mailbox *in)
{
	u32 options = (be32(in->opt_param_mask) | t->implied) & ~OPT_ROCE_PATH;
	bool was_armed = qp_mig_state(qp) == HERMON_MIG_ARMED;
	struct hermon_qpc ctx = qp->ctx;

	if ((options & HERMON_OPT_PATH) && !qp->is_rss)
		options |= OPT_ROCE_PATH;
	merge_optional(&ctx, &in->qpc, options);
	if (t->opcode == HERMON_CMD_INIT2RTR_QP) {
		ctx.mtu_msg = in->qpc.mtu_msg;
		ctx.remote_qpn = in->qpc.remote_qpn;
		ctx.rlkey |= in->qpc.rlkey & HERMON_QPC_ROCE_VERSION;
	}
	if (t->opcode == HERMON_CMD_RTR2RTS_QP)
		ctx.udp_source_port = in->qpc.udp_source_port;
	if (t->to != HERMON_QP_INIT && check_context(qp, &ctx))
		return HERMON_STAT_BAD_PARAM;
	if (t->to != HERMON_QP_INIT && (options & HERMON_OPT_PATH) && !qp->is_ethernet)
		roce_check_path(qp, &ctx);

	qp->ctx = ctx;
	if (t->opcode == HERMON_CMD_INIT2RTR_QP)
		qp->resp.psn = be32(in->qpc.rnr_psn) & HERMON_24BIT;
	if (t->opcode == HERMON_CMD_RTR2RTS_QP)
		requester_start(qp, be32(in->qpc.send_psn) & HERMON_24BIT);
	if (t->opcode == HERMON_CMD_SQERR2RTS_QP)
		requester_start(qp, qp->req.assigned);
	if (was_armed && qp_mig_state(qp) == HERMON_MIG_MIGRATED)
		qp_migrate(qp);
	return HERMON_STAT_OK;
}

/*
 * The "stray-cqes" fault. A CQ that is half full is skipped, so that stray CQEs alone never
 * overrun a CQ that nobody polls.
 */
static void post_stray_cqes(struct card *card, u32 qpn, u32 send_cqn, u32 recv_cqn)
{
	if (!card->faults.stray_cqes)
		return;
	for (u32 cqn = 0; cqn < card->chip.tables[T_CQC].entries; cqn++) {
		struct hermon_cqe cqe = {
			.qpn = to_be32(qpn),
			.owner_op = HERMON_CQE_SEND | HERMON_OP_SEND,
		};

		if (cqn != send_cqn && cqn != recv_cqn && cq_is_under_half_full(card, cqn))
			cq_post(card, cqn, &cqe, true);
	}
}

enum hermon_status cmd_modify_qp(struct card *card, struct command *cmd)
{
	const struct hermon_qp_mailbox *in = (void *)cmd->mailbox;
	const struct transition *t = transitions;
	u32 qpn = cmd->in_mod & HERMON_24BIT;
	enum hermon_status status = check_icm(card, qpn);
	struct qp *qp = *qp_slot(card, qpn);

	while (t->opcode != cmd->opcode)
		t++;
	if (status)
		return status;
	if (qp && qp->qpn != qpn)
		return refuse(card, HERMON_STAT_BAD_QP_STATE,
			      "in_mod selects the table entry that QP %#x uses", qp->qpn);
	if (!(t->from & BIT(qp ? qp->state : HERMON_QP_RST)))
		return refuse(card, HERMON_STAT_BAD_QP_STATE, "in_mod names a QP in state %u",
			      qp ? qp->state : HERMON_QP_RST);
	if (!qp)
		qp = qp_allocate(card, qpn);

	if (t->opcode == HERMON_CMD_RST2INIT_QP)
		status = qp_configure(qp, &in->qpc);
	else if (t->to != HERMON_QP_RST && t->to != HERMON_QP_ERR)
		status = qp_modify(qp, t, in);
	if (!status) {
		qp->state = t->to;
		qp->notify_drained = cmd->in_mod & HERMON_RTS2SQD_NOTIFY;
		task_queue(&qp->task);
	}
	if (qp->state == HERMON_QP_RST && qp->holds)
		post_stray_cqes(card, qpn, be32(qp->ctx.send_cqn), be32(qp->ctx.recv_cqn));
	if (qp->state == HERMON_QP_ERR)
		qp_fail(qp);
	else if (qp->state == HERMON_QP_RST)
		qp_release(qp);
	return status;
}

enum hermon_status cmd_update_qp(struct card *card, struct command *cmd)
{
	const struct hermon_update_qp *in = (void *)cmd->mailbox;
	struct qp *qp = qp_find(card, cmd->in_mod);

	if (!(be32(card->cap.flags2) & HERMON_DEV_CAP_UPDATE_QP))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer UPDATE_QP");
	if (!qp || !qp->is_ethernet)
		return refuse(card, HERMON_STAT_BAD_QP_STATE, "in_mod names no Ethernet QP");
	if (in->qpc_mask || in->alt_path_mask ||
	    be64(in->path_mask) != HERMON_UPDATE_LOOPBACK_CHECK)
		return bad_param(card, "the masks select a field that is not implemented");
	qp->ctx.path.flags = in->qpc.path.flags;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_qp(struct card *card, struct command *cmd)
{
	struct hermon_qpc *out = &((struct hermon_qp_mailbox *)cmd->mailbox)->qpc;
	struct qp *qp = qp_find(card, cmd->in_mod);

	if (qp) {
		*out = qp->ctx;
		be32_replace(&out->flags, HERMON_QPC_STATE,
			     FIELD_PREP(HERMON_QPC_STATE, qp->state));
		be32_replace(&out->rnr_psn, HERMON_24BIT, qp->resp.psn);
		out->send_psn = to_be32(qp->req.sending);
		/* A real card has been seen to leave this out. */
		out->offloads &= ~to_be32(HERMON_QPC_KEEP_FCS);
	}
	return check_icm(card, cmd->in_mod);
}

/*
 * Firmware sends its traps to QP0, so it may read these contexts before the QPs are created.
 * RDMARC is not checked: mlx4 has not mapped it for them yet, and iPXE has no such table.
 */
static enum hermon_status check_special_icm(struct card *card, u32 base)
{
	enum hermon_status status;

	for (u32 qpn = base; qpn < base + HERMON_SPECIAL_QPS; qpn++) {
		status = queue_check(card, T_QPC, HERMON_CMPT_QP, qpn);
		if (status)
			return status;
		status = table_check(card, T_ALTC, qpn);
		if (status)
			return status;
		status = table_check(card, T_AUXC, qpn);
		if (status)
			return status;
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_conf_special_qp(struct card *card, struct command *cmd)
{
	const struct table *table = &card->chip.tables[T_QPC];

	if (cmd->in_mod % HERMON_SPECIAL_QPS) {
		violate(card, V_SPECIAL_QP, "the base %#x is not a multiple of 8", cmd->in_mod);
		return HERMON_STAT_BAD_PARAM;
	}
	if (cmd->in_mod >= table->entries || (cmd->in_mod && cmd->in_mod < table->reserved))
		return bad_param(card, "in_mod is a reserved QP, or past the QPC table");
	if (card->chip.holds_special_qps)
		hold_special_qps(card, -1);
	card->chip.special_qpn = cmd->in_mod;
	if (!cmd->in_mod)
		return HERMON_STAT_OK;
	if (check_special_icm(card, cmd->in_mod))
		violate(card, V_ICM_UNMAPPED, "%s", card->refusal_reason);
	else
		hold_special_qps(card, 1);
	return HERMON_STAT_OK;
}
