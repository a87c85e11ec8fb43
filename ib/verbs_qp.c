// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating, sizing and destroying QPs. The card first hears of a QP when it
 * leaves RESET: see qp_modify.c.
 */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"
#include "core/trace.h"

/* How the provider tells, in a CQE, that it must look for an XRC SRQ and not a QP. */
#define XRC_TARGET_QPN		BIT(23)

#define LSO_HEADER_ROOM		128
/* LRH, GRH, BTH, DETH and an immediate, in two inline segments. */
#define SPECIAL_HEADER_ROOM	80

static int choose_service(struct hermon_dev *dev, struct hermon_qp *qp,
			  const struct ib_qp_init_attr *init, bool user)
{
	u32 allowed = IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	bool supported;

	switch (init->qp_type) {
	case IB_QPT_RC:
		qp->service = HERMON_ST_RC;
		supported = true;
		break;
	case IB_QPT_UC:
		qp->service = HERMON_ST_UC;
		supported = dev->caps.flags & HERMON_CAP_UC;
		break;
	case IB_QPT_UD:
		qp->service = HERMON_ST_UD;
		supported = true;
		if (!user && hermon_has_lso(dev))
			allowed |= IB_QP_CREATE_IPOIB_UD_LSO;
		break;
	case IB_QPT_XRC_INI:
	case IB_QPT_XRC_TGT:
		/* A target outlives its process, so the core makes it as a kernel QP. */
		qp->service = HERMON_ST_XRC;
		supported = (dev->caps.flags & HERMON_CAP_XRC) &&
			    (init->qp_type == IB_QPT_XRC_INI ? user : !user);
		break;
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		qp->service = HERMON_ST_MLX;
		supported = !user;
		break;
	default:
		return -EOPNOTSUPP;
	}
	if (!supported || (init->create_flags & ~allowed) || init->rwq_ind_tbl)
		return -EOPNOTSUPP;
	return 0;
}

/* The provider rounds the same way, and takes max_recv_wr for the size of its ring. */
static int size_rq(struct hermon_dev *dev, struct hermon_qp *qp, struct ib_qp_init_attr *init)
{
	struct ib_qp_cap *cap = &init->cap;
	struct hermon_wq *rq = &qp->rq;

	if (!init->srq && qp->service != HERMON_ST_XRC) {
		if (cap->max_recv_wr > hermon_max_qp_wr(dev) ||
		    cap->max_recv_sge > hermon_max_sge(dev))
			return -EINVAL;
		rq->wqes = roundup_pow_of_two(cap->max_recv_wr ?: 1);
		rq->max_sge = roundup_pow_of_two(cap->max_recv_sge ?: 1);
		rq->shift = ilog2(rq->max_sge) + HERMON_SEG_SHIFT;
		rq->max_wrs = qp->user ? rq->wqes : min(rq->wqes, hermon_max_qp_wr(dev));
	}
	cap->max_recv_wr = rq->max_wrs;
	cap->max_recv_sge = rq->max_sge;
	return 0;
}

/* Bytes of a send WQE that are not the consumer's data segments. */
static u32 send_overhead(const struct hermon_qp *qp)
{
	u32 ctrl = sizeof(struct hermon_ctrl_seg);

	if (qp->service == HERMON_ST_MLX)
		return ctrl + SPECIAL_HEADER_ROOM + HERMON_SEG_SIZE;
	if (qp->service != HERMON_ST_UD)
		return ctrl + sizeof(struct hermon_raddr_seg);
	return ctrl + sizeof(struct hermon_ud_seg) +
	       (qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ? LSO_HEADER_ROOM : 0);
}

static int size_kernel_sq(struct hermon_dev *dev, struct hermon_qp *qp, struct ib_qp_cap *cap)
{
	u32 overhead = send_overhead(qp), size;
	struct hermon_wq *sq = &qp->sq;

	if (cap->max_send_wr > hermon_max_qp_wr(dev) || cap->max_send_sge > hermon_max_sge(dev))
		return -EINVAL;
	size = overhead + cap->max_send_sge * HERMON_SEG_SIZE;
	/* Any RC QP has room for a masked compare-and-swap, with its one data segment. */
	if (qp->service == HERMON_ST_RC)
		size = max_t(u32, size, overhead + sizeof(struct hermon_atomic_seg) +
					sizeof(struct hermon_mask_seg) + HERMON_SEG_SIZE);
	if (size > dev->caps.max_sq_desc_size)
		return -EINVAL;

	sq->shift = max_t(u32, order_base_2(size), HERMON_WQEBB_SHIFT);
	sq->wqes = roundup_pow_of_two(cap->max_send_wr + hermon_sq_spare(sq->shift));
	sq->max_wrs = sq->wqes - hermon_sq_spare(sq->shift);
	size = min_t(u32, BIT(sq->shift), dev->caps.max_sq_desc_size);
	sq->max_sge = min((size - overhead) / HERMON_SEG_SIZE, hermon_max_sge(dev));

	cap->max_send_wr = min(sq->max_wrs, hermon_max_qp_wr(dev));
	cap->max_send_sge = sq->max_sge;
	cap->max_inline_data = 0;
	return 0;
}

static int size_user_sq(struct hermon_dev *dev, struct hermon_qp *qp,
			const struct mlx4_ib_create_qp *req)
{
	if (req->inl_recv_sz)
		return -EOPNOTSUPP;
	if (req->log_sq_bb_count > ilog2(dev->caps.max_qp_wqes) ||
	    req->log_sq_stride < HERMON_WQEBB_SHIFT ||
	    req->log_sq_stride > order_base_2(dev->caps.max_sq_desc_size))
		return -EINVAL;
	qp->sq.wqes = BIT(req->log_sq_bb_count);
	qp->sq.shift = req->log_sq_stride;
	qp->no_prefetch = req->sq_no_prefetch;
	return 0;
}

/* The card expects the ring with the larger stride first. Returns the size of both. */
static size_t place_rings(struct hermon_qp *qp)
{
	size_t sq_size = qp->sq.wqes << qp->sq.shift, rq_size = qp->rq.wqes << qp->rq.shift;

	if (qp->rq.shift > qp->sq.shift)
		qp->sq.offset = rq_size;
	else
		qp->rq.offset = sq_size;
	return sq_size + rq_size;
}

/* Gives every send slot to software, and stamps every block that the card might prefetch. */
static void clear_kernel_rings(struct hermon_qp *qp)
{
	u32 n, at;

	for (n = 0; n < qp->sq.wqes; n++) {
		struct hermon_ctrl_seg *ctrl = qp->sq.slots[n].wqe;

		ctrl->owner_op = cpu_to_be32(HERMON_WQE_OWNER);
		ctrl->size = 0;
		for (at = HERMON_WQEBB_SIZE; at < BIT(qp->sq.shift); at += HERMON_WQEBB_SIZE)
			*(__be32 *)((void *)ctrl + at) = cpu_to_be32(HERMON_SQ_STAMP);
	}
	qp->sq.head = 0;
	qp->sq.tail = 0;
	qp->rq.head = 0;
	qp->rq.tail = 0;
	if (qp->record.cpu)
		*(__be32 *)qp->record.cpu = 0;
}

static void find_slots(struct hermon_wq *wq, const struct hermon_ring *ring)
{
	u32 n;

	wq->mask = wq->wqes - 1;
	for (n = 0; n < wq->wqes; n++)
		wq->slots[n].wqe = hermon_dma_at(&ring->dma, wq->offset + (n << wq->shift));
}

/* Works out, for a kernel QP that has its memory and number, all that posting need not. */
void hermon_qp_prepare(struct hermon_qp *qp)
{
	u32 flags;

	qp->rq.slots = qp->sq.slots + qp->sq.wqes;
	find_slots(&qp->sq, qp->ring);
	find_slots(&qp->rq, qp->ring);
	qp->doorbell_word = swab32(FIELD_PREP(HERMON_SEND_DB_QPN, qp->queue.number));
	for (flags = 0; flags <= HERMON_SEND_FLAGS; flags++) {
		struct hermon_control *control = &qp->controls[flags];

		if (flags & IB_SEND_FENCE)
			control->size = cpu_to_be32(HERMON_WQE_FENCE);
		if ((flags & IB_SEND_SIGNALED) || qp->signal_all)
			control->flags = cpu_to_be32(HERMON_WQE_SIGNAL);
		if (flags & IB_SEND_SOLICITED)
			control->flags |= cpu_to_be32(HERMON_WQE_SOLICITED);
	}
	clear_kernel_rings(qp);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_qp_prepare);

static void put_memory(struct hermon_dev *dev, struct hermon_qp *qp)
{
	kvfree(qp->sq.slots);
	hermon_record_put(dev, &qp->record);
	hermon_ring_free(dev, qp->ring);
}

/* After a failure, put_memory() releases what was got. */
static int get_memory(struct hermon_dev *dev, struct hermon_qp *qp, struct ib_qp_init_attr *init,
		      struct ib_udata *udata)
{
	struct mlx4_ib_create_qp req = {};
	struct hermon_ring *ring;
	int err;

	if (udata)
		err = hermon_udata_in(udata, &req, sizeof(req)) ?: size_user_sq(dev, qp, &req);
	else
		err = size_kernel_sq(dev, qp, &init->cap);
	err = err ?: size_rq(dev, qp, init);
	if (err)
		return err;

	if (udata)
		ring = hermon_ring_pin(dev, req.buf_addr, place_rings(qp), 0, 0,
				       HERMON_MAX_PAGE_SHIFT);
	else
		ring = hermon_ring_alloc(dev, place_rings(qp), HERMON_MAX_PAGE_SHIFT);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	qp->ring = ring;
	if (qp->rq.wqes)
		err = hermon_record_get(dev, &qp->record, udata, req.db_addr, sizeof(__be32));
	if (err || udata)
		return err;

	qp->sq.slots = kvcalloc(qp->sq.wqes + qp->rq.wqes, sizeof(*qp->sq.slots), GFP_KERNEL);
	return qp->sq.slots ? 0 : -ENOMEM;
}

static u32 table_index(const struct hermon_qp *qp)
{
	return qp->queue.number & ~XRC_TARGET_QPN;
}

static int get_number(struct hermon_dev *dev, struct hermon_qp *qp,
		      const struct ib_qp_init_attr *init)
{
	int err;

	if (qp->service == HERMON_ST_MLX) {
		if (!rdma_is_port_valid(&dev->ibdev, init->port_num) ||
		    !hermon_port_is_ib(dev, init->port_num))
			return -EINVAL;
		qp->port = init->port_num;
		/* The MAD layer is back, after a move to another network namespace. */
		WRITE_ONCE(hermon_port(dev, qp->port)->closing, false);
		qp->ibqp.qp_num = init->qp_type == IB_QPT_GSI;
		qp->queue.number = dev->profile.special_qpn + qp->ibqp.qp_num * HERMON_MAX_PORTS +
				   qp->port - 1;
		return hermon_pool_claim(dev, &dev->qps, qp->queue.number);
	}
	err = hermon_pool_alloc(dev, &dev->qps, &qp->queue.number);
	if (init->qp_type == IB_QPT_XRC_TGT)
		qp->queue.number |= XRC_TARGET_QPN;
	qp->ibqp.qp_num = qp->queue.number;
	return err;
}

static void init_qp(struct hermon_dev *dev, struct hermon_qp *qp,
		    const struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	mutex_init(&qp->lock);
	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	INIT_LIST_HEAD(&qp->sq.cq_link);
	INIT_LIST_HEAD(&qp->rq.cq_link);
	hermon_qp_init_events(qp);
	qp->state = IB_QPS_RESET;
	qp->user = udata;
	qp->uar = hermon_uar_of(udata);
	qp->doorbell = hermon_kernel_uar(dev) + HERMON_UAR_SEND;
	qp->create_flags = init->create_flags;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;

	if (init->qp_type == IB_QPT_XRC_TGT) {
		const struct hermon_xrcd *xrcd = to_hxrcd(init->xrcd);

		qp->xrcdn = xrcd->xrcdn;
		qp->pdn = xrcd->pdn;
		qp->send_cq = to_hcq(xrcd->cq);
	} else {
		qp->pdn = to_hpd(qp->ibqp.pd)->pdn;
		qp->send_cq = to_hcq(init->send_cq);
	}
	qp->recv_cq = qp->service == HERMON_ST_XRC ? qp->send_cq : to_hcq(init->recv_cq);
	qp->send_cqn = qp->send_cq->queue.number;
	qp->recv_cqn = qp->recv_cq->queue.number;
}

int hermon_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibqp->device);
	struct hermon_qp *qp = to_hqp(ibqp);
	int err;

	err = choose_service(dev, qp, init, udata);
	if (err)
		return err;
	if (init->qp_type != IB_QPT_XRC_TGT &&
	    (!init->send_cq || (!init->recv_cq && qp->service != HERMON_ST_XRC) ||
	     (init->srq && qp->service == HERMON_ST_XRC)))
		return -EINVAL;
	/* A target posts nothing, and its ring would be kernel memory of a process's choosing. */
	if (init->qp_type == IB_QPT_XRC_TGT)
		init->cap = (struct ib_qp_cap) {};
	init_qp(dev, qp, init, udata);

	err = get_memory(dev, qp, init, udata) ?: get_number(dev, qp, init);
	if (err) {
		put_memory(dev, qp);
		return err;
	}
	if (!qp->user)
		hermon_qp_prepare(qp);
	hermon_pool_publish(&dev->qps, table_index(qp), &qp->queue);
	return 0;
}

/* Takes the QP back from the card, and leaves it as it was when new. This cannot fail. */
void hermon_qp_reset(struct hermon_qp *qp)
{
	struct hermon_dev *dev = to_hdev(qp->ibqp.device);

	if (qp->state == IB_QPS_RESET)
		return;
	hermon_set_link(qp, false);
	hermon_fw_take_back(dev, HERMON_CMD_2RST_QP, qp->queue.number, 0);
	hermon_drain_async_events(dev);
	trace_hermon_qp_transition(dev, qp->queue.number, qp->state, IB_QPS_RESET, 0);
	qp->state = IB_QPS_RESET;
	WRITE_ONCE(qp->alt_port, 0);
	WRITE_ONCE(qp->awaited_events, 0);
	if (qp->user)
		return;
	hermon_cq_purge(qp->recv_cq, qp);
	if (qp->send_cq != qp->recv_cq)
		hermon_cq_purge(qp->send_cq, qp);
	clear_kernel_rings(qp);
}

/* A port's link is up just while its QP0 can answer the SM. Other QPs have no say. */
int hermon_set_link(struct hermon_qp *qp, bool up)
{
	int err;

	if (qp->ibqp.qp_type != IB_QPT_SMI || up == qp->link_up)
		return 0;
	err = hermon_fw_do(to_hdev(qp->ibqp.device),
			   up ? HERMON_CMD_INIT_PORT : HERMON_CMD_CLOSE_PORT, qp->port, 0);
	qp->link_up = up && !err;
	return err;
}

int hermon_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibqp->device);
	struct hermon_qp *qp = to_hqp(ibqp);

	/* The lock keeps out a recheck, which would query a QP that the card no longer has. */
	mutex_lock(&qp->lock);
	hermon_qp_reset(qp);
	mutex_unlock(&qp->lock);
	hermon_pool_hide(&dev->qps, table_index(qp));
	hermon_vector_sync(dev->async_eq->irq);
	cancel_work_sync(&qp->event_work);
	hermon_pool_free(dev, &dev->qps, table_index(qp));
	put_memory(dev, qp);
	return 0;
}
