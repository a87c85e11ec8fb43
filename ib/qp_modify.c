// SPDX-License-Identifier: GPL-2.0-only
/* The verbs that modify and query a QP: translating between struct ib_qp_attr and a QP context. */
#include "core/trace.h"
#include "ib/ah.h"
#include "ib/qp_counter.h"
#include "ib/qp_event.h"
#include "ib/qp_modify.h"
#include "ib/raw_wq.h"
#include "ib/soft_wc.h"
#include "ib/ucontext.h"
#include "port.h"

/* log2 of the longest message of a datagram QP. */
#define LOG_MAD_MESSAGE		11
#define LOG_UD_MESSAGE		13

static const u8 hermon_ib_hw_states[] = {
	[IB_QPS_RESET]	= HERMON_QP_RST,
	[IB_QPS_INIT]	= HERMON_QP_INIT,
	[IB_QPS_RTR]	= HERMON_QP_RTR,
	[IB_QPS_RTS]	= HERMON_QP_RTS,
	[IB_QPS_SQD]	= HERMON_QP_SQD,
	[IB_QPS_SQE]	= HERMON_QP_SQE,
	[IB_QPS_ERR]	= HERMON_QP_ERR,
};

static const u8 hermon_ib_hw_mig_states[] = {
	[IB_MIG_MIGRATED]	= HERMON_MIG_MIGRATED,
	[IB_MIG_REARM]		= HERMON_MIG_REARM,
	[IB_MIG_ARMED]		= HERMON_MIG_ARMED,
};

/* The bits of opt_param_mask that each attribute sets. */
static const struct {
	int attr_mask;
	u32 opt_params;
} hermon_ib_opt_params[] = {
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

/**
 * struct hermon_ib_transition - one call of modify_qp
 * @attr: the caller's attributes
 * @mask: which of them it sets
 * @from: the QP's state before
 * @to: its state afterwards
 * @port: its port afterwards, whether this call sets it or not
 * @resp_depth: likewise its max_dest_rd_atomic
 * @access: likewise its access flags
 * @roce_path: the path on a RoCE port that this call gives it, or zeroes
 */
struct hermon_ib_transition {
	const struct ib_qp_attr *attr;
	int mask;
	enum ib_qp_state from, to;
	u32 port, resp_depth;
	int access;
	struct hermon_ib_roce_path roce_path;
};

/* An attribute's value, or zero if transition @t does not set it. */
#define GIVEN(t, bit, member)	((t)->mask & (bit) ? (t)->attr->member : 0)

/* Whether the QP can use that port, with the P_Key at @index. An Ethernet port has just one. */
static bool hermon_ib_port_suits(const struct hermon_ib_qp *qp, u32 port, u16 index)
{
	const struct hermon_dev *dev = qp->hw.dev;

	if (!rdma_is_port_valid(qp->ibqp.device, port))
		return false;
	if (hermon_ib_qp_is_raw(qp))
		return hermon_port_is_eth(dev, port);
	if (hermon_port_is_ib(dev, port))
		return index < dev->caps.ports[port - 1].pkeys;
	return hermon_port_is_roce(dev, port) && !index;
}

/*
 * Only InfiniBand has alternate paths. A QP that has a path can move only to a port of the same
 * kind, and on RoCE only with a new address. An RSS QP stays with the port of its WQs.
 */
static bool hermon_ib_path_is_possible(const struct hermon_ib_qp *qp,
				       const struct hermon_ib_transition *t)
{
	const struct hermon_dev *dev = qp->hw.dev;

	/* A QP in RESET may have no port yet. */
	if (qp->state == IB_QPS_RESET)
		return true;
	if (!hermon_port_is_ib(dev, t->port) &&
	    ((t->mask & IB_QP_ALT_PATH) ||
	     ((t->mask & IB_QP_PATH_MIG_STATE) && t->attr->path_mig_state != IB_MIG_MIGRATED)))
		return false;
	if (!(t->mask & IB_QP_PORT) || t->port == qp->port)
		return true;
	if (qp->state == IB_QPS_INIT)
		return !qp->rss;
	if (hermon_port_is_ib(dev, qp->port))
		return hermon_port_is_ib(dev, t->port);
	return qp->roce && hermon_port_is_roce(dev, t->port) && (t->mask & IB_QP_AV);
}

static bool hermon_ib_transition_is_valid(const struct hermon_ib_qp *qp,
					  const struct hermon_ib_transition *t)
{
	const struct hermon_dev *dev = qp->hw.dev;
	const struct ib_qp_attr *attr = t->attr;

	if ((unsigned int)t->from > IB_QPS_ERR || (unsigned int)t->to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(t->from, t->to, qp->ibqp.qp_type, t->mask))
		return false;
	/*
	 * IB_QP_CUR_STATE may override the state that the driver has cached, but not to or
	 * from RESET, which decides whether the HCA owns the QP.
	 */
	if (t->from != qp->state && (t->from == IB_QPS_RESET || qp->state == IB_QPS_RESET))
		return false;
	if ((t->mask & (IB_QP_PORT | IB_QP_PKEY_INDEX)) &&
	    !hermon_ib_port_suits(qp, t->port, GIVEN(t, IB_QP_PKEY_INDEX, pkey_index)))
		return false;
	/* An RSS QP has no send side. */
	if (!hermon_ib_path_is_possible(qp, t) || (qp->rss && t->to == IB_QPS_RTS))
		return false;
	if ((t->mask & IB_QP_ALT_PATH) &&
	    (!(dev->caps.flags & HERMON_CAP_APM) ||
	     !hermon_ib_port_suits(qp, attr->alt_port_num, attr->alt_pkey_index)))
		return false;
	if ((t->mask & IB_QP_PATH_MTU) &&
	    (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return false;
	return (unsigned int)GIVEN(t, IB_QP_PATH_MIG_STATE, path_mig_state) <= IB_MIG_ARMED &&
	       GIVEN(t, IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic) <= dev->caps.max_init_rd &&
	       t->resp_depth <= dev->profile.reads_per_qp;
}

/* A path's sched_queue is where the HCA finds its port and its SL. */
static u8 hermon_ib_sched_queue(const struct hermon_ib_qp *qp, u32 port, u8 sl)
{
	return (qp->ibqp.qp_type == IB_QPT_SMI ? HERMON_SCHED_QP0 : HERMON_SCHED_DATA) |
	       FIELD_PREP(HERMON_SCHED_SL, sl) | (port == 2 ? HERMON_SCHED_PORT2 : 0);
}

static void hermon_ib_encode_path(const struct hermon_ib_qp *qp, struct hermon_path *path,
				  const struct rdma_ah_attr *attr, u32 port)
{
	struct hermon_av av;

	hermon_ib_encode_av(qp->hw.dev, attr, &av);
	path->grh_path_bits = av.grh_path_bits;
	path->dlid = av.dlid;
	path->sgid_index = av.sgid_index;
	path->static_rate = av.static_rate;
	path->hop_limit = av.hop_limit;
	path->flow = av.flow & ~cpu_to_be32(HERMON_FLOW_SL);
	memcpy(path->dgid, av.dgid, sizeof(path->dgid));
	path->sched_queue = hermon_ib_sched_queue(qp, port, rdma_ah_get_sl(attr));
}

static void hermon_ib_decode_path(const struct hermon_path *path, struct rdma_ah_attr *attr)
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
	hermon_ib_decode_av(&av, attr);
}

static void hermon_ib_encode_paths(const struct hermon_ib_qp *qp,
				   const struct hermon_ib_transition *t,
				   struct hermon_qp_mailbox *box)
{
	const struct ib_qp_attr *attr = t->attr;
	struct hermon_qpc *ctx = &box->qpc;

	if (t->mask & IB_QP_AV) {
		hermon_ib_encode_path(qp, &ctx->path, &attr->ah_attr, t->port);
	} else if (t->to == IB_QPS_RTR) {
		/* A datagram QP is given its port at INIT, but the HCA takes it only now. */
		ctx->path.sched_queue = hermon_ib_sched_queue(qp, t->port, 0);
	} else if (t->to == IB_QPS_SQD && (t->mask & IB_QP_PORT) && !qp->roce) {
		ctx->path.sched_queue = hermon_ib_sched_queue(qp, t->port, qp->sl);
		box->opt_param_mask |= cpu_to_be32(HERMON_OPT_SCHED);
	}
	ctx->path.pkey_index = GIVEN(t, IB_QP_PKEY_INDEX, pkey_index);
	ctx->path.timeout = FIELD_PREP(HERMON_PATH_TIMEOUT, GIVEN(t, IB_QP_TIMEOUT, timeout));

	if (t->mask & IB_QP_ALT_PATH) {
		hermon_ib_encode_path(qp, &ctx->alt_path, &attr->alt_ah_attr, attr->alt_port_num);
		ctx->alt_path.pkey_index = attr->alt_pkey_index;
		ctx->alt_path.timeout = FIELD_PREP(HERMON_PATH_TIMEOUT, attr->alt_timeout);
	}
}

/* The path MTU, and log2 of the longest message. */
static u8 hermon_ib_encode_mtu_msg(const struct hermon_ib_qp *qp,
				   const struct hermon_ib_transition *t)
{
	const u8 largest_mtu = FIELD_PREP(HERMON_QPC_MTU, HERMON_MTU_4096);
	const struct hermon_caps *caps = &qp->hw.dev->caps;

	if (qp->hw.service == HERMON_ST_MLX)
		return largest_mtu | LOG_MAD_MESSAGE;
	if (qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO)
		return largest_mtu | ilog2(caps->max_lso_size);
	if (qp->hw.service == HERMON_ST_UD)
		return largest_mtu | LOG_UD_MESSAGE;
	if (t->mask & IB_QP_PATH_MTU)
		return FIELD_PREP(HERMON_QPC_MTU, t->attr->path_mtu) | ilog2(caps->max_msg_size);
	return 0;
}

static u32 hermon_ib_encode_requester(const struct hermon_ib_transition *t)
{
	return FIELD_PREP(HERMON_QPC_LOG_RD,
			  order_base_2(GIVEN(t, IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic))) |
	       FIELD_PREP(HERMON_QPC_RETRIES, GIVEN(t, IB_QP_RETRY_CNT, retry_cnt)) |
	       FIELD_PREP(HERMON_QPC_RNR_RETRIES, GIVEN(t, IB_QP_RNR_RETRY, rnr_retry));
}

static u32 hermon_ib_encode_responder(const struct hermon_ib_transition *t)
{
	int access = t->access;

	/* The context holds log2 of the depth. For a depth of 0, forbid reads and atomics. */
	if (!t->resp_depth)
		access &= IB_ACCESS_REMOTE_WRITE;
	if (!(t->mask & (IB_QP_ACCESS_FLAGS | IB_QP_MAX_DEST_RD_ATOMIC)))
		access = 0;
	return FIELD_PREP(HERMON_QPC_LOG_RD,
			  order_base_2(GIVEN(t, IB_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic))) |
	       (access & IB_ACCESS_REMOTE_READ ? HERMON_QPC_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? HERMON_QPC_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? HERMON_QPC_REMOTE_ATOMIC : 0);
}

static void hermon_ib_encode_roce(const struct hermon_ib_qp *qp,
				  const struct hermon_ib_transition *t,
				  struct hermon_qp_mailbox *box)
{
	const struct rdma_ah_attr *address = t->mask & IB_QP_AV ? &t->attr->ah_attr : NULL;
	struct hermon_qpc *ctx = &box->qpc;
	u8 version = t->roce_path.version;

	if (t->roce_path.port) {
		hermon_ib_roce_encode_path(&t->roce_path, address, &ctx->path);
		box->opt_param_mask |= cpu_to_be32(HERMON_OPT_PATH);
	}
	if (t->to == IB_QPS_RTR) {
		if (qp->ibqp.qp_type == IB_QPT_GSI)
			ctx->path.force = HERMON_PATH_OWN_SMAC;
		if (qp->create_flags & HERMON_IB_QP_CREATE_GSI_V2)
			version = HERMON_ROCE_V2;
		ctx->rlkey = FIELD_PREP(HERMON_QPC_ROCE_VERSION, version);
		hermon_qp_count_for_verbs(qp->hw.dev, t->port, box);
	}
	/* Switches spread connections over their links by this. Both ends choose the same. */
	if (t->from == IB_QPS_RTR && t->to == IB_QPS_RTS && hermon_has_roce_v2(&qp->hw.dev->caps))
		ctx->udp_source_port = cpu_to_be16(rdma_get_udp_sport(0, qp->hw.queue.number,
								      qp->dest_qpn));
}

static void hermon_ib_encode_raw(const struct hermon_ib_qp *qp,
				 const struct hermon_ib_transition *t,
				 struct hermon_qp_mailbox *box)
{
	hermon_ib_raw_encode(qp->hw.dev, t->port, hermon_ib_hw_states[t->from],
			     hermon_ib_hw_states[t->to],
			     qp->create_flags & IB_QP_CREATE_SCATTER_FCS, box);
	if (qp->rss && t->from == IB_QPS_RESET) {
		*(struct hermon_rss *)((void *)&box->qpc + HERMON_RSS_OFFSET) = *qp->rss;
		box->qpc.flags |= cpu_to_be32(HERMON_QPC_RSS);
	}
}

/* Fills in what comes from the attributes. hermon_qp_modify() adds the rest of the context. */
static void hermon_ib_encode_attrs(const struct hermon_ib_qp *qp,
				   const struct hermon_ib_transition *t,
				   struct hermon_qp_mailbox *box)
{
	u8 mig_state = hermon_ib_hw_mig_states[GIVEN(t, IB_QP_PATH_MIG_STATE, path_mig_state)];
	struct hermon_qpc *ctx = &box->qpc;
	size_t i;

	ctx->flags = cpu_to_be32(FIELD_PREP(HERMON_QPC_MIG_STATE, mig_state));
	ctx->mtu_msg = hermon_ib_encode_mtu_msg(qp, t);
	ctx->remote_qpn = cpu_to_be32(GIVEN(t, IB_QP_DEST_QPN, dest_qp_num) & HERMON_24BIT);
	ctx->requester = cpu_to_be32(hermon_ib_encode_requester(t));
	ctx->responder = cpu_to_be32(hermon_ib_encode_responder(t));
	ctx->send_psn = cpu_to_be32(GIVEN(t, IB_QP_SQ_PSN, sq_psn) & HERMON_24BIT);
	ctx->rnr_psn = cpu_to_be32((GIVEN(t, IB_QP_RQ_PSN, rq_psn) & HERMON_24BIT) |
				   FIELD_PREP(HERMON_QPC_RNR_TIMER,
					      GIVEN(t, IB_QP_MIN_RNR_TIMER, min_rnr_timer)));
	ctx->qkey = cpu_to_be32(GIVEN(t, IB_QP_QKEY, qkey));
	hermon_ib_encode_paths(qp, t, box);

	for (i = 0; i < ARRAY_SIZE(hermon_ib_opt_params); i++)
		if (t->mask & hermon_ib_opt_params[i].attr_mask)
			box->opt_param_mask |= cpu_to_be32(hermon_ib_opt_params[i].opt_params);
	if (hermon_ib_qp_is_raw(qp))
		hermon_ib_encode_raw(qp, t, box);
	else if (hermon_ib_qp_is_roce(qp))
		hermon_ib_encode_roce(qp, t, box);
	if (qp->counter_set && t->to == IB_QPS_RTR) {
		ctx->path.counter = qp->counter_set->number;
		box->opt_param_mask |= cpu_to_be32(HERMON_OPT_COUNTER);
	}
}

/* Keeps what later transitions, the recheck after an EQ overrun, and QP0 and QP1 need. */
static void hermon_ib_cache_attrs(struct hermon_ib_qp *qp, const struct hermon_ib_transition *t)
{
	const struct ib_qp_attr *attr = t->attr;

	lockdep_assert_held(&qp->lock);
	WRITE_ONCE(qp->state, t->to);
	qp->resp_depth = t->resp_depth;
	qp->access = t->access;
	if (t->mask & IB_QP_PORT)
		hermon_ib_qp_set_port(qp, t->port);
	if (t->mask & IB_QP_DEST_QPN)
		qp->dest_qpn = attr->dest_qp_num & HERMON_24BIT;
	if (t->mask & IB_QP_AV)
		WRITE_ONCE(qp->sl, rdma_ah_get_sl(&attr->ah_attr));
	if (t->mask & IB_QP_ALT_PATH) {
		qp->alt_sl = rdma_ah_get_sl(&attr->alt_ah_attr);
		WRITE_ONCE(qp->alt_port, attr->alt_port_num);
	}
	if (t->mask & IB_QP_RQ_PSN)
		qp->first_rq_psn = attr->rq_psn & HERMON_24BIT;
	if (t->mask & IB_QP_PKEY_INDEX)
		qp->pkey_index = attr->pkey_index;
	if (t->mask & IB_QP_QKEY)
		qp->qkey = attr->qkey;
	if (t->mask & IB_QP_SQ_PSN)
		qp->psn = attr->sq_psn;
}

/* Records the events that this transition lets the HCA raise, in case an EQ loses them. */
static void hermon_ib_await_events(struct hermon_ib_qp *qp, const struct hermon_ib_transition *t,
				   bool notify_drained)
{
	if (t->from == IB_QPS_RESET) {
		hermon_ib_qp_await(qp, HERMON_EV_QP_FATAL, true);
		hermon_ib_qp_await(qp, HERMON_EV_LAST_WQE, !!qp->ibqp.srq);
	}
	if (t->to == IB_QPS_ERR)
		hermon_ib_qp_await(qp, HERMON_EV_QP_FATAL, false);
	if (t->to == IB_QPS_RTR)
		hermon_ib_qp_await(qp, HERMON_EV_ESTABLISHED, !hermon_ib_is_datagram(qp));
	if (t->from == IB_QPS_RTS && t->to == IB_QPS_SQD)
		hermon_ib_qp_await(qp, HERMON_EV_SQ_DRAINED, notify_drained);
	if (GIVEN(t, IB_QP_PATH_MIG_STATE, path_mig_state) != IB_MIG_MIGRATED)
		hermon_ib_qp_await(qp, HERMON_EV_MIGRATED, true);
}

/* For a QP that firmware does not have. A consumer can always drain it, by moving it to ERR. */
static int hermon_ib_modify_in_software(struct hermon_ib_qp *qp,
					const struct hermon_ib_transition *t)
{
	if (t->to == IB_QPS_ERR) {
		hermon_ib_qp_lose(qp);
		return 0;
	}
	if (!hermon_ib_qp_is_kept(qp, t->to) || qp->state == IB_QPS_ERR)
		return -EIO;
	/* The QP is empty. pause.c stops any other, once the CQ's ring has been emptied. */
	return t->from == IB_QPS_RESET ? hermon_ib_qp_drop_sends(qp) : 0;
}

static int hermon_ib_modify_hw_qp(struct hermon_ib_qp *qp, const struct hermon_ib_transition *t)
{
	bool notify_drained = t->from == IB_QPS_RTS && t->to == IB_QPS_SQD &&
			      GIVEN(t, IB_QP_EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify);
	unsigned int flags = notify_drained ? HERMON_QP_NOTIFY_DRAINED : 0;
	struct hermon_qp_mailbox box = {};
	int err;

	/* A process can make the command fail at will, by claiming that the QP is in any state. */
	if (!qp->hw.privileged)
		flags |= HERMON_QP_QUIET;
	/* A QP can live only in the run of firmware that has its CQ. */
	if (t->from == IB_QPS_RESET)
		qp->hw.queue.run = READ_ONCE(qp->send_cq->hw.queue.run);
	hermon_ib_encode_attrs(qp, t, &box);
	/* This must precede the command, whose events may be handled before it returns. */
	hermon_ib_await_events(qp, t, notify_drained);
	err = hermon_qp_modify(&qp->hw, hermon_ib_hw_states[t->from], hermon_ib_hw_states[t->to],
			       &box, flags);
	trace_hermon_qp_transition(qp->hw.dev, qp->hw.queue.number, t->from, t->to, err);

	if (err && !hermon_run_goes_on(qp->hw.dev, qp->hw.queue.run))
		return hermon_ib_modify_in_software(qp, t);
	/* A path that could not be armed still reads as migrated, which would mislead a recheck. */
	if (err && (t->mask & IB_QP_PATH_MIG_STATE))
		hermon_ib_qp_await(qp, HERMON_EV_MIGRATED, false);
	return err;
}

static int hermon_ib_modify_roce_qp(struct hermon_ib_qp *qp, struct hermon_ib_transition *t)
{
	struct hermon_ib_port *port = hermon_ib_port(to_idev(qp->ibqp.device), t->port);
	int err = 0;

	/* Only a connected QP can have been given an address. */
	if ((t->mask & IB_QP_AV) && !hermon_ib_is_datagram(qp))
		err = hermon_ib_roce_get_path(&t->roce_path, port, &t->attr->ah_attr);
	else if (t->mask & IB_QP_AV)
		err = -EINVAL;
	else if (t->to == IB_QPS_RTR && qp->hw.service == HERMON_ST_UD)
		hermon_ib_roce_get_datagram_path(&t->roce_path, port, qp->user);
	/* The HCA takes the version only on the way to RTR. */
	if (t->roce_path.port && t->to != IB_QPS_RTR &&
	    t->roce_path.version != qp->roce_path.version)
		err = -EINVAL;
	if (!err)
		err = hermon_ib_modify_hw_qp(qp, t);
	if (!err && t->roce_path.port)
		swap(qp->roce_path, t->roce_path);
	hermon_ib_roce_put_path(&t->roce_path);
	return err;
}

static int hermon_ib_start_rss_qp(struct hermon_ib_qp *qp, const struct hermon_ib_transition *t)
{
	int err;

	err = hermon_ib_wqs_join(qp->ibqp.rwq_ind_tbl, t->port);
	if (err)
		return err;
	err = hermon_ib_modify_hw_qp(qp, t);
	if (err)
		hermon_ib_wqs_leave(qp->ibqp.rwq_ind_tbl);
	return err;
}

/* Any transition but to RESET. */
static int hermon_ib_transition(struct hermon_ib_qp *qp, struct hermon_ib_transition *t)
{
	int err;

	if (hermon_ib_qp_is_roce(qp))
		err = hermon_ib_modify_roce_qp(qp, t);
	else if (hermon_ib_qp_is_raw(qp) && qp->rss && t->from == IB_QPS_RESET)
		err = hermon_ib_start_rss_qp(qp, t);
	else
		err = hermon_ib_modify_hw_qp(qp, t);
	if (err)
		return err;
	hermon_ib_cache_attrs(qp, t);
	if (t->from == IB_QPS_RESET && !qp->user) {
		hermon_ib_cq_add_qp(qp->send_cq, qp);
		hermon_ib_cq_add_qp(qp->recv_cq, qp);
	}

	if (qp->ibqp.qp_type != IB_QPT_SMI || !hermon_run_goes_on(qp->hw.dev, qp->hw.queue.run))
		return 0;
	/* A port is open only while its QP0 can answer the SM. */
	if (t->to == IB_QPS_RTR)
		return hermon_port_open(hermon_port(qp->hw.dev, qp->port));
	if (t->to == IB_QPS_ERR)
		hermon_port_close(hermon_port(qp->hw.dev, qp->port));
	return 0;
}

/* Has new firmware take a datagram QP that was kept from one state to the next, up to RTS. */
int hermon_ib_qp_repeat_transition(struct hermon_ib_qp *qp, enum ib_qp_state to)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_QKEY,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	};
	struct ib_qp_attr attr = { .pkey_index = qp->pkey_index, .qkey = qp->qkey };
	struct hermon_ib_transition t = { &attr, masks[to], to - 1, to, qp->port };
	struct hermon_qp_mailbox box = {};
	int err;

	lockdep_assert_held(&qp->lock);
	if (to == IB_QPS_RTR)
		t.roce_path = qp->roce_path;
	hermon_ib_encode_attrs(qp, &t, &box);
	err = hermon_qp_modify(&qp->hw, hermon_ib_hw_states[t.from], hermon_ib_hw_states[to], &box,
			       0);
	if (err || qp->ibqp.qp_type != IB_QPT_SMI || to != IB_QPS_RTR)
		return err;
	return hermon_port_open(hermon_port(qp->hw.dev, qp->port));
}

/* If the QP is connected from @gid, which is being removed, it fails as after a fatal error. */
void hermon_ib_qp_lose_gid(struct hermon_ib_qp *qp, const struct ib_gid_attr *gid)
{
	static const struct ib_qp_attr no_attrs;
	struct hermon_ib_transition t = { .attr = &no_attrs, .to = IB_QPS_ERR };

	mutex_lock(&qp->lock);
	if (qp->roce_path.gid == gid && qp->state != IB_QPS_ERR) {
		t.from = qp->state;
		t.port = qp->port;
		t.access = qp->access;
		t.resp_depth = qp->resp_depth;
		/* This comes first, as it would from the HCA: before the last-WQE event. */
		qp->hw.queue.event(&qp->hw.queue, HERMON_EV_QP_FATAL);
		hermon_ib_transition(qp, &t);
	}
	mutex_unlock(&qp->lock);
}

/*
 * After a send error the MAD layer moves QP1 from SQE to RTS. It cannot know which of the two QPs
 * has had the error, and only that one can make the transition.
 */
static int hermon_ib_modify_gsi_v2(struct hermon_ib_qp *qp, struct ib_qp_attr *attr, int mask,
				   int qp1_err)
{
	bool after_error = (mask & IB_QP_CUR_STATE) && attr->cur_qp_state == IB_QPS_SQE;

	if (after_error ? !qp1_err : qp1_err)
		return qp1_err;
	return ib_modify_qp(qp->gsi_v2, attr, mask);
}

int hermon_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_udata *udata)
{
	struct hermon_ib_transition t = { .attr = attr, .mask = mask };
	struct hermon_ib_qp *qp = to_hqp(ibqp);
	int err = 0;

	if ((mask & ~IB_QP_ATTR_STANDARD_BITS) || !hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;

	mutex_lock(&qp->lock);
	t.from = mask & IB_QP_CUR_STATE ? attr->cur_qp_state : qp->state;
	t.to = mask & IB_QP_STATE ? attr->qp_state : t.from;
	t.port = mask & IB_QP_PORT ? attr->port_num : READ_ONCE(qp->port);
	t.access = mask & IB_QP_ACCESS_FLAGS ? attr->qp_access_flags : qp->access;
	t.resp_depth = mask & IB_QP_MAX_DEST_RD_ATOMIC ? attr->max_dest_rd_atomic : qp->resp_depth;
	if (!hermon_ib_transition_is_valid(qp, &t))
		err = -EINVAL;
	else if (t.to == IB_QPS_RESET)
		hermon_ib_reset_qp(qp);
	/* An XRC target has the kernel's CQ, so only the caller shows an old context. */
	else if (udata && t.to != IB_QPS_ERR && hermon_ib_begin_verb(qp->hw.dev, udata))
		err = -EIO;
	else
		err = hermon_ib_transition(qp, &t);
	mutex_unlock(&qp->lock);
	err = hermon_ib_end_verb(qp->hw.dev, udata, err);
	return qp->gsi_v2 ? hermon_ib_modify_gsi_v2(qp, attr, mask, err) : err;
}

/* Reverses one of the tables above: returns the index at which it has @hw_value, or -1. */
static int hermon_ib_from_hw(const u8 *table, size_t count, u8 hw_value)
{
	const u8 *found = memchr(table, hw_value, count);

	return found ? found - table : -1;
}

static void hermon_ib_decode_paths(const struct hermon_qpc *ctx, struct ib_qp_attr *attr)
{
	hermon_ib_decode_path(&ctx->path, &attr->ah_attr);
	hermon_ib_decode_path(&ctx->alt_path, &attr->alt_ah_attr);
	attr->alt_pkey_index = ctx->alt_path.pkey_index & HERMON_PKEY_INDEX;
	attr->alt_timeout = FIELD_GET(HERMON_PATH_TIMEOUT, ctx->alt_path.timeout);
	attr->alt_port_num = rdma_ah_get_port_num(&attr->alt_ah_attr);
	/*
	 * The path may have migrated, so the context knows the port best. But a QP that
	 * went from INIT to ERR never had a path, and its zeroes would read as port 1.
	 */
	if (ctx->path.sched_queue)
		attr->port_num = rdma_ah_get_port_num(&attr->ah_attr);
}

static int hermon_ib_decode_attrs(struct hermon_ib_qp *qp, const struct hermon_qpc *ctx,
				  struct ib_qp_attr *attr)
{
	u32 requester = be32_to_cpu(ctx->requester), responder = be32_to_cpu(ctx->responder);
	u32 hw_state = be32_get_bits(ctx->flags, HERMON_QPC_STATE);
	int state, mig_state;

	lockdep_assert_held(&qp->lock);
	attr->sq_draining = hw_state == HERMON_QP_DRAINING;
	state = hermon_ib_from_hw(hermon_ib_hw_states, sizeof(hermon_ib_hw_states),
				  attr->sq_draining ? HERMON_QP_SQD : hw_state);
	mig_state = hermon_ib_from_hw(hermon_ib_hw_mig_states, sizeof(hermon_ib_hw_mig_states),
				      be32_get_bits(ctx->flags, HERMON_QPC_MIG_STATE));
	/* The HCA never resets a QP by itself. If the driver believed so, it would skip 2RST_QP. */
	if (state < 0 || state == IB_QPS_RESET || mig_state < 0)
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
	if (hermon_ib_is_datagram(qp) || state == IB_QPS_INIT)
		return 0;
	hermon_ib_decode_paths(ctx, attr);
	if (qp->roce)
		hermon_ib_decode_roce(FIELD_GET(HERMON_SCHED_PRIORITY, ctx->path.sched_queue),
				      ctx->path.dmac, &attr->ah_attr);
	return 0;
}

int hermon_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		       struct ib_qp_init_attr *init)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);
	struct hermon_qp_mailbox box;
	int err = 0;

	/* An RSS QP's context has other fields in the place of most attributes. */
	if (qp->rss)
		return -EOPNOTSUPP;
	memset(attr, 0, sizeof(*attr));
	mutex_lock(&qp->lock);
	attr->port_num = qp->port;
	if (qp->state != IB_QPS_RESET && hermon_run_goes_on(qp->hw.dev, qp->hw.queue.run)) {
		err = hermon_qp_query(&qp->hw, &box);
		if (!err)
			err = hermon_ib_decode_attrs(qp, &box.qpc, attr);
	}
	attr->qp_state = qp->state;
	mutex_unlock(&qp->lock);

	attr->cur_qp_state = attr->qp_state;
	/* For a process's QP the send limits are 0 here, and the provider fills them in. */
	attr->cap = (struct ib_qp_cap) {
		.max_send_wr = qp->sq.max_wr,
		.max_send_sge = qp->sq.max_sge,
		.max_recv_wr = qp->rq.max_wr,
		.max_recv_sge = qp->rq.max_sge,
	};
	init->cap = attr->cap;
	init->create_flags = qp->create_flags;
	init->sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR;
	return err;
}
