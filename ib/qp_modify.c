// SPDX-License-Identifier: GPL-2.0-only
/* QP transitions and queries: between struct ib_qp_attr and the card's context. */
#include "ib/objects.h"
#include "core/trace.h"

#define LOG_ACK_FREQUENCY	8
#define LOG_MAD_MESSAGE		11
#define LOG_UD_MESSAGE		13
/* The card ignores the shape of a missing RQ. This is the one that it is used to. */
#define NO_RQ_SHAPE		0xfc

static const u8 card_states[] = {
	[IB_QPS_RESET] = HERMON_QP_RST,	[IB_QPS_INIT] = HERMON_QP_INIT,
	[IB_QPS_RTR] = HERMON_QP_RTR,	[IB_QPS_RTS] = HERMON_QP_RTS,
	[IB_QPS_SQD] = HERMON_QP_SQD,	[IB_QPS_SQE] = HERMON_QP_SQE,
	[IB_QPS_ERR] = HERMON_QP_ERR,
};

static const u8 card_mig_states[] = {
	[IB_MIG_MIGRATED] = HERMON_MIG_MIGRATED,
	[IB_MIG_REARM] = HERMON_MIG_REARM,
	[IB_MIG_ARMED] = HERMON_MIG_ARMED,
};

/* The card takes these parts of a context only when told to. */
static const struct {
	int attributes;
	u32 options;
} optional_parts[] = {
	{ IB_QP_PATH_MIG_STATE,		HERMON_OPT_MIG_STATE },
	{ IB_QP_PKEY_INDEX,		HERMON_OPT_PKEY_INDEX },
	{ IB_QP_QKEY,			HERMON_OPT_QKEY },
	{ IB_QP_AV,			HERMON_OPT_PATH | HERMON_OPT_SCHED },
	{ IB_QP_ALT_PATH,		HERMON_OPT_ALT_PATH },
	{ IB_QP_TIMEOUT,		HERMON_OPT_TIMEOUT },
	{ IB_QP_RETRY_CNT,		HERMON_OPT_RETRIES },
	{ IB_QP_RNR_RETRY,		HERMON_OPT_RNR_RETRIES },
	{ IB_QP_MIN_RNR_TIMER,		HERMON_OPT_RNR_TIMER },
	{ IB_QP_MAX_QP_RD_ATOMIC,	HERMON_OPT_SRA_MAX },
	{ IB_QP_MAX_DEST_RD_ATOMIC,	HERMON_OPT_RRA_MAX },
	{ IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_ACCESS_FLAGS,
	  HERMON_OPT_REMOTE_READ | HERMON_OPT_REMOTE_WRITE | HERMON_OPT_REMOTE_ATOMIC },
};

/* One call of modify_qp. */
struct change {
	const struct ib_qp_attr *attr;
	int mask;
	enum ib_qp_state from, to;
	/* As they will be afterwards. */
	u32 port, resp_depth;
	int access;
};

/* An attribute's value, or zero if this call does not set it. */
#define GIVEN(change, bit, member)	((change)->mask & (bit) ? (change)->attr->member : 0)

/* For a transition that the core has found legal, other than to RESET. */
static enum hermon_command command_for(enum ib_qp_state from, enum ib_qp_state to)
{
	switch (to) {
	case IB_QPS_INIT:
		return from == IB_QPS_RESET ? HERMON_CMD_RST2INIT_QP : HERMON_CMD_INIT2INIT_QP;
	case IB_QPS_RTR:
		return HERMON_CMD_INIT2RTR_QP;
	case IB_QPS_RTS:
		return from == IB_QPS_RTR ? HERMON_CMD_RTR2RTS_QP :
		       from == IB_QPS_SQD ? HERMON_CMD_SQD2RTS_QP :
		       from == IB_QPS_SQE ? HERMON_CMD_SQERR2RTS_QP : HERMON_CMD_RTS2RTS_QP;
	case IB_QPS_SQD:
		return from == IB_QPS_SQD ? HERMON_CMD_SQD2SQD_QP : HERMON_CMD_RTS2SQD_QP;
	default:
		return HERMON_CMD_2ERR_QP;
	}
}

static bool port_has_pkey(struct hermon_dev *dev, u32 port, u16 index)
{
	return rdma_is_port_valid(&dev->ibdev, port) && index < dev->caps.ports[port - 1].pkeys;
}

static bool is_valid(struct hermon_dev *dev, const struct hermon_qp *qp, const struct change *c)
{
	const struct ib_qp_attr *attr = c->attr;

	if ((unsigned int)c->from > IB_QPS_ERR || (unsigned int)c->to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(c->from, c->to, qp->ibqp.qp_type, c->mask))
		return false;
	/* The consumer may know better what the card has done, but not whether it has the QP. */
	if (c->from != qp->state && (c->from == IB_QPS_RESET || qp->state == IB_QPS_RESET))
		return false;
	if ((c->mask & (IB_QP_PORT | IB_QP_PKEY_INDEX)) &&
	    !port_has_pkey(dev, c->port, GIVEN(c, IB_QP_PKEY_INDEX, pkey_index)))
		return false;
	if ((c->mask & IB_QP_ALT_PATH) &&
	    (!(dev->caps.flags & HERMON_CAP_APM) ||
	     !port_has_pkey(dev, attr->alt_port_num, attr->alt_pkey_index)))
		return false;
	if ((c->mask & IB_QP_PATH_MTU) &&
	    (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return false;
	return (unsigned int)GIVEN(c, IB_QP_PATH_MIG_STATE, path_mig_state) <= IB_MIG_ARMED &&
	       GIVEN(c, IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic) <= dev->caps.max_init_rd &&
	       c->resp_depth <= dev->profile.reads_per_qp;
}

static u8 schedule_queue(const struct hermon_qp *qp, u32 port, u8 sl)
{
	return (qp->ibqp.qp_type == IB_QPT_SMI ? HERMON_SCHED_QP0 : HERMON_SCHED_DATA) |
	       FIELD_PREP(HERMON_SCHED_SL, sl) | (port == 2 ? HERMON_SCHED_PORT2 : 0);
}

static void encode_path(struct hermon_qp *qp, struct hermon_path *path,
			const struct rdma_ah_attr *attr, u32 port)
{
	struct hermon_av av;

	hermon_encode_av(to_hdev(qp->ibqp.device), attr, &av);
	path->grh_path_bits = av.grh_path_bits;
	path->dlid = av.dlid;
	path->sgid_index = av.sgid_index;
	path->static_rate = av.static_rate;
	path->hop_limit = av.hop_limit;
	path->flow = av.flow & ~cpu_to_be32(HERMON_FLOW_SL);
	memcpy(path->dgid, av.dgid, sizeof(path->dgid));
	path->sched_queue = schedule_queue(qp, port, rdma_ah_get_sl(attr));
}

static void decode_path(const struct hermon_path *path, struct rdma_ah_attr *attr)
{
	u32 port = path->sched_queue & HERMON_SCHED_PORT2 ? 2 : 1;
	struct hermon_av av = {
		.port_pd = be32_encode_bits(port, HERMON_AV_PORT),
		.grh_path_bits = path->grh_path_bits,
		.dlid = path->dlid,
		.sgid_index = path->sgid_index,
		.static_rate = path->static_rate,
		.hop_limit = path->hop_limit,
		.flow = path->flow,
	};

	be32p_replace_bits(&av.flow, FIELD_GET(HERMON_SCHED_SL, path->sched_queue), HERMON_FLOW_SL);
	memcpy(av.dgid, path->dgid, sizeof(av.dgid));
	hermon_decode_av(&av, attr);
}

static bool is_datagram(const struct hermon_qp *qp)
{
	return qp->service == HERMON_ST_UD || qp->service == HERMON_ST_MLX;
}

static void encode_paths(struct hermon_qp *qp, const struct change *c,
			 struct hermon_qp_mailbox *box)
{
	const struct ib_qp_attr *attr = c->attr;
	struct hermon_qpc *ctx = &box->qpc;

	if (c->mask & IB_QP_AV) {
		encode_path(qp, &ctx->path, &attr->ah_attr, c->port);
	} else if (c->to == IB_QPS_RTR) {
		/* Only now does the card learn the port of a datagram QP. */
		ctx->path.sched_queue = schedule_queue(qp, c->port, 0);
	} else if (c->to == IB_QPS_SQD && (c->mask & IB_QP_PORT)) {
		ctx->path.sched_queue = schedule_queue(qp, c->port, qp->sl);
		box->opt_param_mask |= cpu_to_be32(HERMON_OPT_SCHED);
	}
	/* The last set of counters is a sink. On a card with none, that index wraps to 0xff. */
	if (c->to == IB_QPS_RTR)
		ctx->path.counter = to_hdev(qp->ibqp.device)->caps.max_counters - 1;
	ctx->path.pkey_index = GIVEN(c, IB_QP_PKEY_INDEX, pkey_index);
	ctx->path.timeout = FIELD_PREP(HERMON_PATH_TIMEOUT, GIVEN(c, IB_QP_TIMEOUT, timeout));

	if (c->mask & IB_QP_ALT_PATH) {
		encode_path(qp, &ctx->alt_path, &attr->alt_ah_attr, attr->alt_port_num);
		ctx->alt_path.pkey_index = attr->alt_pkey_index;
		ctx->alt_path.timeout = FIELD_PREP(HERMON_PATH_TIMEOUT, attr->alt_timeout);
	}
}

static u8 mtu_and_message(struct hermon_dev *dev, const struct hermon_qp *qp,
			  const struct change *c)
{
	u32 log_message = qp->service == HERMON_ST_MLX ? LOG_MAD_MESSAGE :
			  qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ?
			  ilog2(dev->caps.max_lso_size) : LOG_UD_MESSAGE;

	if (is_datagram(qp))
		return FIELD_PREP(HERMON_QPC_MTU, IB_MTU_4096) | log_message;
	if (c->mask & IB_QP_PATH_MTU)
		return FIELD_PREP(HERMON_QPC_MTU, c->attr->path_mtu) |
		       ilog2(dev->caps.max_msg_size);
	return 0;
}

static u8 ring_shape(const struct hermon_wq *wq)
{
	if (!wq->wqes)
		return 0;
	return FIELD_PREP(HERMON_QPC_LOG_WQES, ilog2(wq->wqes)) |
	       FIELD_PREP(HERMON_QPC_LOG_STRIDE, wq->shift - HERMON_SEG_SHIFT);
}

/* An XRC target is the kernel's only in name: its requests come from anyone. */
static bool is_privileged(const struct hermon_qp *qp)
{
	return !qp->user && qp->service != HERMON_ST_XRC;
}

static u32 requester_word(const struct hermon_qp *qp, const struct change *c)
{
	return FIELD_PREP(HERMON_QPC_LOG_ACK_FREQ, LOG_ACK_FREQUENCY) |
	       FIELD_PREP(HERMON_QPC_LOG_RD,
			  order_base_2(GIVEN(c, IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic))) |
	       FIELD_PREP(HERMON_QPC_RETRIES, GIVEN(c, IB_QP_RETRY_CNT, retry_cnt)) |
	       FIELD_PREP(HERMON_QPC_RNR_RETRIES, GIVEN(c, IB_QP_RNR_RETRY, rnr_retry)) |
	       (is_privileged(qp) ? HERMON_QPC_FAST_REG : 0);
}

static u32 responder_word(const struct hermon_qp *qp, const struct change *c)
{
	/* The card cannot be given a depth of zero, so take away what would need one. */
	int access = c->resp_depth ? c->access : c->access & IB_ACCESS_REMOTE_WRITE;

	if (!(c->mask & (IB_QP_ACCESS_FLAGS | IB_QP_MAX_DEST_RD_ATOMIC)))
		access = 0;
	return FIELD_PREP(HERMON_QPC_LOG_RD,
			  order_base_2(GIVEN(c, IB_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic))) |
	       (access & IB_ACCESS_REMOTE_READ ? HERMON_QPC_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? HERMON_QPC_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? HERMON_QPC_REMOTE_ATOMIC : 0) |
	       (qp->ibqp.srq ? HERMON_QPC_NO_CREDITS : 0);
}

static void encode(struct hermon_dev *dev, struct hermon_qp *qp, const struct change *c,
		   struct hermon_qp_mailbox *box)
{
	u8 mig_state = card_mig_states[GIVEN(c, IB_QP_PATH_MIG_STATE, path_mig_state)];
	struct ib_srq *srq = qp->ibqp.srq;
	struct hermon_qpc *ctx = &box->qpc;
	size_t i;

	ctx->flags = cpu_to_be32(FIELD_PREP(HERMON_QPC_STATE, card_states[c->to]) |
				 FIELD_PREP(HERMON_QPC_SERVICE, qp->service) |
				 FIELD_PREP(HERMON_QPC_MIG_STATE, mig_state));
	ctx->pd = cpu_to_be32(qp->pdn);
	ctx->mtu_msg = mtu_and_message(dev, qp, c);
	ctx->rq_size_stride = qp->rq.wqes ? ring_shape(&qp->rq) : NO_RQ_SHAPE;
	ctx->sq_size_stride = ring_shape(&qp->sq);
	ctx->uar = cpu_to_be32(qp->uar);
	ctx->qpn = cpu_to_be32(qp->queue.number);
	ctx->remote_qpn = cpu_to_be32(GIVEN(c, IB_QP_DEST_QPN, dest_qp_num) & HERMON_24BIT);
	ctx->requester = cpu_to_be32(requester_word(qp, c));
	ctx->responder = cpu_to_be32(responder_word(qp, c));
	ctx->send_psn = cpu_to_be32(GIVEN(c, IB_QP_SQ_PSN, sq_psn) & HERMON_24BIT);
	ctx->rnr_psn = cpu_to_be32((GIVEN(c, IB_QP_RQ_PSN, rq_psn) & HERMON_24BIT) |
				   FIELD_PREP(HERMON_QPC_RNR_TIMER,
					      GIVEN(c, IB_QP_MIN_RNR_TIMER, min_rnr_timer)));
	ctx->send_cqn = cpu_to_be32(qp->send_cqn);
	ctx->recv_cqn = cpu_to_be32(qp->recv_cqn);
	ctx->qkey = cpu_to_be32(GIVEN(c, IB_QP_QKEY, qkey));
	ctx->srqn = cpu_to_be32(srq ? HERMON_QPC_HAS_SRQ | to_hsrq(srq)->queue.number : 0);
	encode_paths(qp, c, box);

	if (c->from == IB_QPS_RESET) {
		ctx->sq_size_stride |= qp->no_prefetch ? HERMON_QPC_NO_PREFETCH : 0;
		if (is_privileged(qp) && (dev->caps.mm_flags & HERMON_BMME_RESERVED_LKEY))
			ctx->rlkey = HERMON_QPC_RESERVED_LKEY;
		ctx->xrcd = cpu_to_be32(qp->xrcdn);
		ctx->db_addr = cpu_to_be64(qp->record.bus);
		ctx->ring = hermon_buf_addr(qp->ring);
	}
	for (i = 0; i < ARRAY_SIZE(optional_parts); i++)
		if (c->mask & optional_parts[i].attributes)
			box->opt_param_mask |= cpu_to_be32(optional_parts[i].options);
}

static void remember(struct hermon_qp *qp, const struct change *c)
{
	WRITE_ONCE(qp->state, c->to);
	if (c->mask & IB_QP_PORT)
		WRITE_ONCE(qp->port, c->port);
	qp->resp_depth = c->resp_depth;
	qp->access = c->access;
	if (c->mask & IB_QP_AV)
		WRITE_ONCE(qp->sl, rdma_ah_get_sl(&c->attr->ah_attr));
	if (c->mask & IB_QP_ALT_PATH) {
		qp->alt_sl = rdma_ah_get_sl(&c->attr->alt_ah_attr);
		WRITE_ONCE(qp->alt_port, c->attr->alt_port_num);
	}
	if (c->mask & IB_QP_RQ_PSN)
		qp->first_rq_psn = c->attr->rq_psn & HERMON_24BIT;
	if (c->mask & IB_QP_PKEY_INDEX)
		qp->pkey_index = c->attr->pkey_index;
	if (c->mask & IB_QP_QKEY)
		qp->qkey = c->attr->qkey;
	if (c->mask & IB_QP_SQ_PSN)
		qp->psn = c->attr->sq_psn;
	if (c->from == IB_QPS_RESET && !qp->user) {
		hermon_cq_add_qp(qp->send_cq, qp);
		hermon_cq_add_qp(qp->recv_cq, qp);
	}
}

/* Notes the events that this transition lets the card raise, in case an EQ loses them. */
static void await_events(struct hermon_qp *qp, const struct change *c, bool notify_drain)
{
	if (c->from == IB_QPS_RESET) {
		hermon_qp_await(qp, HERMON_EV_QP_FATAL, true);
		hermon_qp_await(qp, HERMON_EV_LAST_WQE, qp->ibqp.srq);
	}
	if (c->to == IB_QPS_ERR)
		hermon_qp_await(qp, HERMON_EV_QP_FATAL, false);
	if (c->to == IB_QPS_RTR)
		hermon_qp_await(qp, HERMON_EV_ESTABLISHED, !is_datagram(qp));
	if (c->from == IB_QPS_RTS && c->to == IB_QPS_SQD)
		hermon_qp_await(qp, HERMON_EV_SQ_DRAINED, notify_drain);
	if (GIVEN(c, IB_QP_PATH_MIG_STATE, path_mig_state) != IB_MIG_MIGRATED)
		hermon_qp_await(qp, HERMON_EV_MIGRATED, true);
}

static int transition(struct hermon_dev *dev, struct hermon_qp *qp, const struct change *c)
{
	struct hermon_qp_mailbox box = {};
	struct hermon_cmd cmd = {
		.op = command_for(c->from, c->to),
		.in_mod = qp->queue.number,
		.in = &box,
		.in_len = sizeof(box),
		/* The card may have moved the QP meanwhile, and a user may claim any state. */
		.quiet = qp->user,
	};
	int err;

	if (cmd.op == HERMON_CMD_RTS2SQD_QP &&
	    GIVEN(c, IB_QP_EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify))
		cmd.in_mod |= HERMON_RTS2SQD_NOTIFY;
	encode(dev, qp, c, &box);
	/* Before the command, whose events may be handled before its completion is. */
	await_events(qp, c, cmd.in_mod & HERMON_RTS2SQD_NOTIFY);
	err = hermon_cmd(dev, &cmd);
	trace_hermon_qp_transition(dev, qp->queue.number, c->from, c->to, err);

	/* Consumers drain by way of the error state, and must be able to on a dead card. */
	if (c->to == IB_QPS_ERR && hermon_is_dead(dev)) {
		if (qp->ibqp.srq)
			qp->queue.event(&qp->queue, HERMON_EV_LAST_WQE);
	} else if (err) {
		/* A path that could not be armed still reads as migrated. */
		if (c->mask & IB_QP_PATH_MIG_STATE)
			hermon_qp_await(qp, HERMON_EV_MIGRATED, false);
		return err;
	}
	remember(qp, c);
	if (c->to == IB_QPS_ERR)
		hermon_set_link(qp, false);
	return c->to == IB_QPS_RTR ? hermon_set_link(qp, true) : 0;
}

int hermon_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibqp->device);
	struct change c = { .attr = attr, .mask = mask };
	struct hermon_qp *qp = to_hqp(ibqp);
	int err = 0;

	if (mask & ~IB_QP_ATTR_STANDARD_BITS)
		return -EOPNOTSUPP;

	mutex_lock(&qp->lock);
	c.from = mask & IB_QP_CUR_STATE ? attr->cur_qp_state : qp->state;
	c.to = mask & IB_QP_STATE ? attr->qp_state : c.from;
	c.port = mask & IB_QP_PORT ? attr->port_num : READ_ONCE(qp->port);
	c.access = mask & IB_QP_ACCESS_FLAGS ? attr->qp_access_flags : qp->access;
	c.resp_depth = mask & IB_QP_MAX_DEST_RD_ATOMIC ? attr->max_dest_rd_atomic : qp->resp_depth;
	if (!is_valid(dev, qp, &c))
		err = -EINVAL;
	else if (c.to == IB_QPS_RESET)
		hermon_qp_reset(qp);
	else
		err = transition(dev, qp, &c);
	mutex_unlock(&qp->lock);
	return err;
}

/* The index of @value in a table of the card's codes, or -1. */
static int find_code(const u8 *codes, size_t count, u8 value)
{
	const u8 *found = memchr(codes, value, count);

	return found ? found - codes : -1;
}

static int decode(struct hermon_qp *qp, const struct hermon_qpc *ctx, struct ib_qp_attr *attr)
{
	u32 requester = be32_to_cpu(ctx->requester), responder = be32_to_cpu(ctx->responder);
	u32 card_state = be32_get_bits(ctx->flags, HERMON_QPC_STATE);
	int state, mig_state;

	attr->sq_draining = card_state == HERMON_QP_DRAINING;
	state = find_code(card_states, sizeof(card_states),
			  attr->sq_draining ? HERMON_QP_SQD : card_state);
	mig_state = find_code(card_mig_states, sizeof(card_mig_states),
			      be32_get_bits(ctx->flags, HERMON_QPC_MIG_STATE));
	/* The card never resets a QP by itself, and believing so would skip 2RST_QP. */
	if (state <= IB_QPS_RESET || mig_state < 0)
		return -EIO;
	WRITE_ONCE(qp->state, state);

	attr->path_mig_state = mig_state;
	attr->path_mtu = FIELD_GET(HERMON_QPC_MTU, ctx->mtu_msg);
	attr->qkey = be32_to_cpu(ctx->qkey);
	attr->rq_psn = be32_get_bits(ctx->rnr_psn, HERMON_24BIT);
	attr->sq_psn = be32_get_bits(ctx->send_psn, HERMON_24BIT);
	attr->dest_qp_num = be32_get_bits(ctx->remote_qpn, HERMON_24BIT);
	attr->qp_access_flags = qp->access;
	attr->pkey_index = ctx->path.pkey_index & HERMON_PKEY_INDEX;
	attr->timeout = FIELD_GET(HERMON_PATH_TIMEOUT, ctx->path.timeout);
	attr->retry_cnt = FIELD_GET(HERMON_QPC_RETRIES, requester);
	attr->rnr_retry = FIELD_GET(HERMON_QPC_RNR_RETRIES, requester);
	attr->min_rnr_timer = be32_get_bits(ctx->rnr_psn, HERMON_QPC_RNR_TIMER);
	attr->max_rd_atomic = BIT(FIELD_GET(HERMON_QPC_LOG_RD, requester));
	attr->max_dest_rd_atomic = BIT(FIELD_GET(HERMON_QPC_LOG_RD, responder));
	attr->port_num = qp->port;
	if (is_datagram(qp) || state == IB_QPS_INIT)
		return 0;

	decode_path(&ctx->path, &attr->ah_attr);
	decode_path(&ctx->alt_path, &attr->alt_ah_attr);
	attr->alt_pkey_index = ctx->alt_path.pkey_index & HERMON_PKEY_INDEX;
	attr->alt_timeout = FIELD_GET(HERMON_PATH_TIMEOUT, ctx->alt_path.timeout);
	attr->alt_port_num = rdma_ah_get_port_num(&attr->alt_ah_attr);
	/* The path may have migrated. One that was never given reads as port 1. */
	if (ctx->path.sched_queue)
		attr->port_num = rdma_ah_get_port_num(&attr->ah_attr);
	return 0;
}

int hermon_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct hermon_qp *qp = to_hqp(ibqp);
	struct hermon_qp_mailbox box;
	int err = 0;

	memset(attr, 0, sizeof(*attr));
	mutex_lock(&qp->lock);
	if (qp->state != IB_QPS_RESET)
		err = hermon_fw_query(to_hdev(ibqp->device), HERMON_CMD_QUERY_QP, qp->queue.number,
				      &box, sizeof(box)) ?: decode(qp, &box.qpc, attr);
	attr->qp_state = qp->state;
	mutex_unlock(&qp->lock);

	/* The provider fills in the send side of a user's QP. */
	attr->cur_qp_state = attr->qp_state;
	attr->cap = (struct ib_qp_cap) {
		.max_send_wr = qp->sq.max_wrs,
		.max_send_sge = qp->sq.max_sge,
		.max_recv_wr = qp->rq.max_wrs,
		.max_recv_sge = qp->rq.max_sge,
	};
	init->cap = attr->cap;
	init->create_flags = qp->create_flags;
	init->sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR;
	return err;
}
