// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work queues (WQs), over which an RSS QP spreads frames. To the HCA a WQ is a raw packet QP that
 * never sends. It has no port until an RSS QP gives it one, and stays in RESET until then,
 * whatever its state in verbs. The HCA has no indirection table, so the WQs of a table must have
 * consecutive numbers, which a process reserves beforehand.
 */

#include <rdma/mlx4-abi.h>

#include "ib/pd.h"
#include "ib/raw_wq.h"
#include "ib/ucontext.h"
#include "ib/verbs_qp.h"
#include "port.h"

/**
 * struct hermon_ib_wqn_range - consecutive QPNs that are reserved for WQs
 * @context: whose they are; its wqn_lock protects @next and @users
 * @first: the lowest, which is aligned to @count
 * @count: how many there are
 * @next: how many have been handed out
 * @users: how many of those WQs still exist
 */
struct hermon_ib_wqn_range {
	struct hermon_ib_ucontext *context;
	u32 first, count, next, users;
};

/**
 * struct hermon_ib_rwq - a WQ
 * @ibwq: ib_core's part
 * @hw: the HCA's part
 * @buf: the WQEs
 * @db_page: the page of its doorbell record
 * @range: where its number is from
 * @keep_fcs: frames arrive with their FCS
 * @can_fail: it has left RESET, and IB_EVENT_WQ_FATAL has not been raised since
 * @lock: protects @ibwq.state and the rest
 * @hw_state: the state in which the driver has put it
 * @port: its port, unless it is in RESET and has no @rss_users
 * @rss_users: how many RSS QPs that are not in RESET spread frames to it
 */
struct hermon_ib_rwq {
	struct ib_wq ibwq;
	struct hermon_qp hw;
	struct hermon_ib_buf *buf;
	struct hermon_ib_db_page *db_page;
	struct hermon_ib_wqn_range *range;
	bool keep_fcs;
	atomic_t can_fail;
	struct mutex lock;		/* serializes transitions */
	enum hermon_qp_state hw_state;
	u32 port, rss_users;
};

#define to_hrwq(p)	container_of(p, struct hermon_ib_rwq, ibwq)

/* Adds what every transition of a raw packet QP or a WQ has. */
void hermon_ib_raw_encode(const struct hermon_dev *dev, u32 port, enum hermon_qp_state from,
			  enum hermon_qp_state to, bool keep_fcs, struct hermon_qp_mailbox *box)
{
	struct hermon_qpc *ctx = &box->qpc;

	be32p_replace_bits(&ctx->flags, HERMON_MIG_MIGRATED, HERMON_QPC_MIG_STATE);
	ctx->mtu_msg = HERMON_QPC_MTU | HERMON_QPC_LOG_MSG;
	ctx->path.timeout = HERMON_PATH_LINK_ETHERNET;
	ctx->offloads = cpu_to_be32((from == HERMON_QP_RST ? HERMON_QPC_KEEP_TAGS : 0) |
				    (keep_fcs ? HERMON_QPC_KEEP_FCS : 0));
	if (to != HERMON_QP_RTR)
		return;
	ctx->path.sched_queue = HERMON_SCHED_DATA | (port == 2 ? HERMON_SCHED_PORT2 : 0);
	hermon_qp_count_for_verbs(dev, port, box);
}

struct hermon_buf *hermon_ib_wq_buf(struct ib_wq *ibwq)
{
	return to_hrwq(ibwq)->hw.buf;
}

static int hermon_ib_wq_step(struct hermon_ib_rwq *wq, enum hermon_qp_state to)
{
	struct hermon_qp_mailbox box = {};
	int err;

	hermon_ib_raw_encode(wq->hw.dev, wq->port, wq->hw_state, to, wq->keep_fcs, &box);
	err = hermon_qp_modify(&wq->hw, wq->hw_state, to, &box, HERMON_QP_QUIET);
	if (!err)
		wq->hw_state = to;
	return err;
}

static void hermon_ib_wq_reset(struct hermon_ib_rwq *wq)
{
	if (wq->hw_state != HERMON_QP_RST)
		hermon_qp_reset(&wq->hw);
	wq->hw_state = HERMON_QP_RST;
	atomic_set(&wq->can_fail, false);
}

/* Brings the HCA as near to @state as it can be, given whether the WQ has a port. */
static int hermon_ib_wq_move(struct hermon_ib_rwq *wq, enum ib_wq_state state)
{
	int err;

	lockdep_assert_held(&wq->lock);
	if (state == IB_WQS_RESET) {
		hermon_ib_wq_reset(wq);
		return 0;
	}
	if (state == IB_WQS_ERR)
		return wq->hw_state == HERMON_QP_RTR ? hermon_ib_wq_step(wq, HERMON_QP_ERR) : 0;
	if (!wq->rss_users || wq->hw_state != HERMON_QP_RST)
		return 0;
	atomic_set(&wq->can_fail, true);
	err = hermon_ib_wq_step(wq, HERMON_QP_INIT);
	if (!err)
		err = hermon_ib_wq_step(wq, HERMON_QP_RTR);
	if (err)
		hermon_ib_wq_reset(wq);
	return err;
}

static void hermon_ib_wq_leave(struct hermon_ib_rwq *wq)
{
	mutex_lock(&wq->lock);
	wq->rss_users--;
	mutex_unlock(&wq->lock);
}

static int hermon_ib_wq_join(struct hermon_ib_rwq *wq, u32 port)
{
	int err = -EINVAL;

	mutex_lock(&wq->lock);
	if (wq->port == port || (!wq->rss_users && wq->hw_state == HERMON_QP_RST)) {
		wq->port = port;
		wq->rss_users++;
		err = hermon_ib_wq_move(wq, wq->ibwq.state);
		if (err)
			wq->rss_users--;
	}
	mutex_unlock(&wq->lock);
	return err;
}

/* Gives the WQs of an RSS QP its port, and starts those that are ready. */
int hermon_ib_wqs_join(struct ib_rwq_ind_table *table, u32 port)
{
	u32 n;
	int err;

	for (n = 0; n < BIT(table->log_ind_tbl_size); n++) {
		err = hermon_ib_wq_join(to_hrwq(table->ind_tbl[n]), port);
		if (err) {
			while (n--)
				hermon_ib_wq_leave(to_hrwq(table->ind_tbl[n]));
			return err;
		}
	}
	return 0;
}

/* The WQs keep running, because a reset would take their indexes out of step with the process. */
void hermon_ib_wqs_leave(struct ib_rwq_ind_table *table)
{
	u32 n;

	for (n = 0; n < BIT(table->log_ind_tbl_size); n++)
		hermon_ib_wq_leave(to_hrwq(table->ind_tbl[n]));
}

static int hermon_ib_modify_wq(struct ib_wq *ibwq, struct ib_wq_attr *attr, u32 mask,
			       struct ib_udata *udata)
{
	struct hermon_ib_rwq *wq = to_hrwq(ibwq);
	enum ib_wq_state to = attr->wq_state;
	int err = -EINVAL;

	if ((mask & IB_WQ_FLAGS) || !hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	mutex_lock(&wq->lock);
	if (!(ibwq->state == IB_WQS_ERR && to == IB_WQS_RDY) &&
	    !(ibwq->state == IB_WQS_RESET && to == IB_WQS_ERR))
		err = hermon_ib_wq_move(wq, to);
	if (!err)
		ibwq->state = to;
	mutex_unlock(&wq->lock);
	return err;
}

/* Only processes have WQs, and ib_uverbs's handler does not sleep. */
static void hermon_ib_wq_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_ib_rwq *wq = container_of(queue, struct hermon_ib_rwq, hw.queue);
	struct ib_wq *ibwq = &wq->ibwq;
	struct ib_event event = {
		.device = ibwq->device,
		.event = IB_EVENT_WQ_FATAL,
		.element.wq = ibwq,
	};

	if (type == HERMON_EV_QP_FATAL && atomic_xchg(&wq->can_fail, false) && ibwq->event_handler)
		ibwq->event_handler(&event, ibwq->wq_context);
}

static void hermon_ib_wq_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_ib_rwq *wq = container_of(queue, struct hermon_ib_rwq, hw.queue);
	struct hermon_qp_mailbox box;

	mutex_lock(&wq->lock);
	if (wq->hw_state == HERMON_QP_RTR && !hermon_qp_query(&wq->hw, &box) &&
	    be32_get_bits(box.qpc.flags, HERMON_QPC_STATE) == HERMON_QP_ERR)
		hermon_ib_wq_event(queue, HERMON_EV_QP_FATAL);
	mutex_unlock(&wq->lock);
}

static int hermon_ib_open_range(struct hermon_dev *dev, struct hermon_ib_ucontext *context,
				u32 count)
{
	struct hermon_ib_wqn_range *range = kzalloc(sizeof(*range), GFP_KERNEL);
	int err;

	if (!range)
		return -ENOMEM;
	err = hermon_pool_alloc_range(dev, &dev->qps, count, &range->first);
	if (err) {
		kfree(range);
		return err;
	}
	range->context = context;
	range->count = count;
	context->open_range = range;
	return 0;
}

/* The first WQ of a table says how many numbers to reserve. The others get the next of those. */
static int hermon_ib_get_wqn(struct hermon_ib_rwq *wq, struct hermon_ib_ucontext *context,
			     u32 count)
{
	struct hermon_ib_wqn_range *range;
	int err = count > 1 ? -EINVAL : 0;

	mutex_lock(&context->wqn_lock);
	if (!context->open_range)
		err = hermon_ib_open_range(wq->hw.dev, context, count);
	range = context->open_range;
	if (!err) {
		wq->range = range;
		wq->hw.queue.number = range->first + range->next++;
		range->users++;
		if (range->next == range->count)
			context->open_range = NULL;
	}
	mutex_unlock(&context->wqn_lock);
	return err;
}

/* A range that has lost a WQ can no longer make a table, so the next WQ starts a new one. */
static void hermon_ib_put_wqn(struct hermon_ib_rwq *wq)
{
	struct hermon_ib_wqn_range *range = wq->range;
	struct hermon_ib_ucontext *context = range->context;
	struct hermon_dev *dev = wq->hw.dev;

	mutex_lock(&context->wqn_lock);
	if (context->open_range == range)
		context->open_range = NULL;
	if (!--range->users) {
		hermon_pool_free_range(dev, &dev->qps, range->count, range->first);
		kfree(range);
	}
	mutex_unlock(&context->wqn_lock);
}

static int hermon_ib_check_wq(const struct hermon_dev *dev, const struct ib_wq_init_attr *init,
			      const struct mlx4_ib_create_wq *req)
{
	u32 allowed = dev->caps.flags & HERMON_CAP_KEEP_FCS ? IB_WQ_FLAGS_SCATTER_FCS : 0;

	if (req->comp_mask || memchr_inv(req->reserved, 0, sizeof(req->reserved)) ||
	    init->wq_type != IB_WQT_RQ || (init->create_flags & ~allowed) ||
	    req->log_range_size > ilog2(dev->caps.max_rss_members))
		return -EOPNOTSUPP;
	if (init->max_wr > hermon_ib_max_qp_wr(dev) || init->max_sge > hermon_ib_max_sge(dev))
		return -EINVAL;
	return 0;
}

static void hermon_ib_init_wq(struct hermon_ib_rwq *wq, struct ib_pd *pd,
			      const struct ib_wq_init_attr *init, struct ib_udata *udata)
{
	mutex_init(&wq->lock);
	wq->keep_fcs = init->create_flags & IB_WQ_FLAGS_SCATTER_FCS;
	wq->ibwq.device = pd->device;
	wq->ibwq.event_handler = init->event_handler;
	wq->hw = (struct hermon_qp) {
		.queue = {
			.run = hermon_ib_user_run(udata),
			.event = hermon_ib_wq_event,
			.recheck = hermon_ib_wq_recheck,
		},
		.dev = to_hdev(pd->device),
		/* The provider rounds the receive queue likewise, and leaves one send WQE. */
		.rq.wqe_cnt = roundup_pow_of_two(max(init->max_wr, 1U)),
		.rq.wqe_shift = HERMON_SEG_SHIFT + order_base_2(init->max_sge),
		.sq = { .wqe_cnt = 1, .wqe_shift = HERMON_WQEBB_SHIFT },
		.no_prefetch = true,
		.service = HERMON_ST_MLX,
		.send_cqn = to_hcq(init->cq)->hw.queue.number,
		.recv_cqn = to_hcq(init->cq)->hw.queue.number,
		.pdn = to_hpd(pd)->pdn,
		.uar = hermon_ib_uar(udata),
	};
}

static void hermon_ib_free_wq(struct hermon_ib_rwq *wq)
{
	hermon_ib_db_put(wq->hw.dev, &wq->hw.db, wq->db_page);
	hermon_ib_buf_put(wq->hw.dev, wq->buf);
	kfree(wq);
}

static int hermon_ib_get_wq_memory(struct hermon_ib_rwq *wq, const struct mlx4_ib_create_wq *req,
				   struct ib_udata *udata)
{
	struct hermon_ib_buf *buf;

	buf = hermon_ib_buf_get(wq->ibwq.device, udata, req->buf_addr, hermon_qp_place_wqs(&wq->hw),
				0, HERMON_MAX_PAGE_SHIFT);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	wq->buf = buf;
	wq->hw.buf = &buf->hw;
	return hermon_ib_db_get(wq->hw.dev, udata, req->db_addr, sizeof(__be32), &wq->hw.db,
				&wq->db_page);
}

static struct ib_wq *hermon_ib_create_wq(struct ib_pd *pd, struct ib_wq_init_attr *init,
					 struct ib_udata *udata)
{
	struct mlx4_ib_create_wq req;
	struct hermon_ib_rwq *wq;
	int err;

	if (!udata)
		return ERR_PTR(-EOPNOTSUPP);
	/* A WQ can reserve hundreds of QPNs, and is of no use without a raw packet QP. */
	if (!capable(CAP_NET_RAW))
		return ERR_PTR(-EPERM);
	err = ib_copy_validate_udata_in(udata, req, comp_mask);
	if (!err)
		err = hermon_ib_begin_verb(to_hdev(pd->device), udata);
	if (!err)
		err = hermon_ib_check_wq(to_hdev(pd->device), init, &req);
	if (err)
		return ERR_PTR(err);
	wq = kzalloc(sizeof(*wq), GFP_KERNEL);
	if (!wq)
		return ERR_PTR(-ENOMEM);
	hermon_ib_init_wq(wq, pd, init, udata);
	err = hermon_ib_get_wq_memory(wq, &req, udata);
	if (!err)
		err = hermon_ib_get_wqn(wq, hermon_ib_udata_context(udata),
					BIT(req.log_range_size));
	if (err) {
		hermon_ib_free_wq(wq);
		return ERR_PTR(err);
	}
	wq->ibwq.wq_num = wq->hw.queue.number;
	hermon_qp_start_events(&wq->hw);
	return &wq->ibwq;
}

static int hermon_ib_destroy_wq(struct ib_wq *ibwq, struct ib_udata *udata)
{
	struct hermon_ib_rwq *wq = to_hrwq(ibwq);

	/* The recheck after an EQ overrun must not query a QP that the HCA no longer has. */
	mutex_lock(&wq->lock);
	hermon_ib_wq_reset(wq);
	mutex_unlock(&wq->lock);
	hermon_qp_stop_events(&wq->hw);
	hermon_ib_put_wqn(wq);
	hermon_ib_free_wq(wq);
	return 0;
}

/**
 * struct hermon_ib_ind_table - an indirection table, of which the HCA knows nothing
 * @ibtable: ib_core's part
 */
struct hermon_ib_ind_table {
	struct ib_rwq_ind_table ibtable;
};

static int hermon_ib_create_ind_table(struct ib_rwq_ind_table *table,
				      struct ib_rwq_ind_table_init_attr *init,
				      struct ib_udata *udata)
{
	struct mlx4_ib_create_rwq_ind_tbl_resp resp = { .response_length = sizeof(u32) };
	u32 count = BIT(init->log_ind_tbl_size), first = init->ind_tbl[0]->wq_num, n;

	if (!hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	if (count > to_hdev(table->device)->caps.max_rss_members || !IS_ALIGNED(first, count))
		return -EINVAL;
	for (n = 1; n < count; n++)
		if (init->ind_tbl[n]->wq_num != first + n)
			return -EINVAL;
	return hermon_ib_udata_out(udata, &resp, sizeof(resp), 0);
}

static int hermon_ib_destroy_ind_table(struct ib_rwq_ind_table *table)
{
	return 0;
}

const struct ib_device_ops hermon_ib_wq_ops = {
	.create_wq = hermon_ib_create_wq,
	.modify_wq = hermon_ib_modify_wq,
	.destroy_wq = hermon_ib_destroy_wq,
	INIT_RDMA_OBJ_SIZE(ib_rwq_ind_table, hermon_ib_ind_table, ibtable),
	.create_rwq_ind_table = hermon_ib_create_ind_table,
	.destroy_rwq_ind_table = hermon_ib_destroy_ind_table,
};
