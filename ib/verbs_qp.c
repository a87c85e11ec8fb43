// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verbs that create and destroy QPs, and attach them to multicast groups. A new QP is in
 * RESET, which takes no command. qp_modify.c has the transitions.
 */
#include <rdma/mlx4-abi.h>

#include "core/trace.h"
#include "ib/pd.h"
#include "ib/qp_counter.h"
#include "ib/qp_event.h"
#include "ib/raw_rss.h"
#include "ib/raw_wq.h"
#include "ib/trap.h"
#include "ib/ucontext.h"
#include "ib/verbs_port.h"
#include "ib/verbs_srq.h"
#include "mcg.h"

#define LSO_HEADER_ROOM		128
/* The most that a struct hermon_ib_sqp_headers has, in two inline segments. */
#define SPECIAL_HEADER_ROOM	112

static int hermon_ib_choose_service(struct hermon_ib_dev *idev, struct hermon_ib_qp *qp,
				    const struct ib_qp_init_attr *init)
{
	u32 allowed_flags = IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	u64 caps = idev->dev->caps.flags;
	bool supported = true;

	switch (init->qp_type) {
	case IB_QPT_RC:
		qp->hw.service = HERMON_ST_RC;
		break;
	case IB_QPT_UC:
		qp->hw.service = HERMON_ST_UC;
		supported = caps & HERMON_CAP_UC;
		break;
	case IB_QPT_UD:
		qp->hw.service = HERMON_ST_UD;
		if (!qp->user && hermon_ib_has_lso(idev))
			allowed_flags |= IB_QP_CREATE_IPOIB_UD_LSO;
		/* IPoIB sets this if there is managed steering, to allow rules that we lack. */
		if (!qp->user)
			allowed_flags |= IB_QP_CREATE_NETIF_QP;
		break;
	case IB_QPT_XRC_INI:
		qp->hw.service = HERMON_ST_XRC;
		supported = (caps & HERMON_CAP_XRC) && qp->user;
		break;
	case IB_QPT_XRC_TGT:
		/* A target can outlive its process, so ib_core creates it without udata. */
		qp->hw.service = HERMON_ST_XRC;
		supported = (caps & HERMON_CAP_XRC) && !qp->user;
		break;
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		qp->hw.service = HERMON_ST_MLX;
		supported = !qp->user;
		allowed_flags |= HERMON_IB_QP_CREATE_GSI_V2;
		break;
	case IB_QPT_RAW_PACKET:
		/* ib_uverbs has checked that the process has CAP_NET_RAW. */
		qp->hw.service = HERMON_ST_MLX;
		supported = qp->user && !init->srq && hermon_has_eth_port(idev->dev);
		allowed_flags |= caps & HERMON_CAP_KEEP_FCS ? IB_QP_CREATE_SCATTER_FCS : 0;
		break;
	default:
		return -EOPNOTSUPP;
	}
	if (!supported || (init->create_flags & ~allowed_flags) ||
	    (init->rwq_ind_tbl && !hermon_ib_qp_is_raw(qp)))
		return -EOPNOTSUPP;
	return 0;
}

static int hermon_ib_size_rq(struct hermon_dev *dev, struct hermon_ib_qp *qp,
			     struct ib_qp_init_attr *init)
{
	struct ib_qp_cap *cap = &init->cap;
	struct hermon_wq *hw = &qp->hw.rq;

	if (!init->srq && qp->hw.service != HERMON_ST_XRC) {
		if (cap->max_recv_wr > hermon_ib_max_qp_wr(dev) ||
		    cap->max_recv_sge > hermon_ib_max_sge(dev))
			return -EINVAL;
		/* The provider has rounded a process's queue in the same way. */
		hw->wqe_cnt = roundup_pow_of_two(max(cap->max_recv_wr, 1U));
		qp->rq.max_sge = roundup_pow_of_two(max(cap->max_recv_sge, 1U));
		hw->wqe_shift = ilog2(qp->rq.max_sge) + HERMON_SEG_SHIFT;
		/* The provider takes max_recv_wr for the number of WQEs, so it must be that. */
		qp->rq.max_wr = qp->user ? hw->wqe_cnt : min(hw->wqe_cnt, hermon_ib_max_qp_wr(dev));
	}
	cap->max_recv_wr = qp->rq.max_wr;
	cap->max_recv_sge = qp->rq.max_sge;
	return 0;
}

/* Bytes of a send WQE that are not the consumer's data segments. */
static u32 hermon_ib_send_overhead(const struct hermon_ib_qp *qp)
{
	u32 ctrl = sizeof(struct hermon_ctrl_seg);

	/* After the data, QP0 and QP1 have one more segment, for the ICRC. */
	if (qp->hw.service == HERMON_ST_MLX)
		return ctrl + SPECIAL_HEADER_ROOM + HERMON_SEG_SIZE;
	if (qp->hw.service != HERMON_ST_UD)
		return ctrl + sizeof(struct hermon_raddr_seg);
	return ctrl + sizeof(struct hermon_ud_seg) +
	       (qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ? LSO_HEADER_ROOM : 0);
}

static int hermon_ib_size_kernel_sq(struct hermon_dev *dev, struct hermon_ib_qp *qp,
				    struct ib_qp_cap *cap)
{
	u32 overhead = hermon_ib_send_overhead(qp), size;
	struct hermon_wq *hw = &qp->hw.sq;

	if (cap->max_send_wr > hermon_ib_max_qp_wr(dev) ||
	    cap->max_send_sge > hermon_ib_max_sge(dev))
		return -EINVAL;
	size = overhead + cap->max_send_sge * HERMON_SEG_SIZE;
	/* Every RC QP has room for a masked compare-and-swap, with its one data segment. */
	if (qp->hw.service == HERMON_ST_RC)
		size = max_t(u32, size, overhead + sizeof(struct hermon_atomic_seg) +
					sizeof(struct hermon_mask_seg) + HERMON_SEG_SIZE);
	if (size > dev->caps.max_sq_desc_size)
		return -EINVAL;

	hw->wqe_shift = max_t(u32, order_base_2(size), HERMON_WQEBB_SHIFT);
	hw->wqe_cnt = roundup_pow_of_two(cap->max_send_wr + hermon_sq_headroom(hw->wqe_shift));
	/* The consumer gets whatever room the rounding has added. */
	qp->sq.max_wr = hw->wqe_cnt - hermon_sq_headroom(hw->wqe_shift);
	size = min_t(u32, BIT(hw->wqe_shift), dev->caps.max_sq_desc_size);
	qp->sq.max_sge = min((size - overhead) / HERMON_SEG_SIZE, hermon_ib_max_sge(dev));

	cap->max_send_wr = min(qp->sq.max_wr, hermon_ib_max_qp_wr(dev));
	cap->max_send_sge = qp->sq.max_sge;
	cap->max_inline_data = 0;
	return 0;
}

/* The provider has sized a process's send queue, and says how in @req. */
static int hermon_ib_size_user_sq(struct hermon_dev *dev, struct hermon_ib_qp *qp,
				  const struct mlx4_ib_create_qp *req)
{
	if (req->inl_recv_sz)
		return -EOPNOTSUPP;
	if (req->log_sq_bb_count > ilog2(dev->caps.max_qp_wqes) ||
	    req->log_sq_stride < HERMON_WQEBB_SHIFT ||
	    req->log_sq_stride > order_base_2(dev->caps.max_sq_desc_size))
		return -EINVAL;
	qp->hw.sq.wqe_cnt = BIT(req->log_sq_bb_count);
	qp->hw.sq.wqe_shift = req->log_sq_stride;
	qp->hw.no_prefetch = req->sq_no_prefetch;
	return 0;
}

static void hermon_ib_clear_kernel_qp(struct hermon_ib_qp *qp)
{
	hermon_qp_clear_sq(&qp->hw);
	if (qp->hw.db.cpu)
		*(__be32 *)qp->hw.db.cpu = 0;
	qp->sq.stopped = false;
	qp->rq.stopped = false;
	qp->sq.head = 0;
	qp->sq.tail = 0;
	qp->rq.head = 0;
	qp->rq.tail = 0;
}

static void hermon_ib_find_wqes(struct hermon_ib_qp *qp, struct hermon_ib_wq *wq,
				const struct hermon_wq *hw)
{
	u32 n;

	wq->mask = hw->wqe_cnt - 1;
	for (n = 0; n < hw->wqe_cnt; n++)
		wq->entries[n].wqe = hermon_qp_wqe(&qp->hw, hw, n);
}

/*
 * Works out once what posting would otherwise work out for each request. The QP has its
 * memory and its number.
 */
void hermon_ib_prepare_kernel_qp(struct hermon_ib_qp *qp)
{
	u32 flags;

	/* One allocation holds the entries of both queues. */
	qp->rq.entries = qp->sq.entries + qp->hw.sq.wqe_cnt;
	hermon_ib_find_wqes(qp, &qp->sq, &qp->hw.sq);
	hermon_ib_find_wqes(qp, &qp->rq, &qp->hw.rq);
	if (qp->hw.service == HERMON_ST_UD)
		qp->poster = HERMON_POST_DATAGRAMS;
	else if (qp->hw.service == HERMON_ST_MLX)
		qp->poster = HERMON_POST_SPECIAL;
	qp->doorbell_word = swab32(FIELD_PREP(HERMON_SEND_DB_QPN, qp->hw.queue.number));
	for (flags = 0; flags <= HERMON_IB_SEND_FLAGS; flags++) {
		struct hermon_ib_ctrl_bits *bits = &qp->ctrl_bits[flags];

		if (flags & IB_SEND_FENCE)
			bits->size = cpu_to_be32(HERMON_WQE_FENCE);
		if ((flags & IB_SEND_SIGNALED) || qp->signal_all)
			bits->flags = cpu_to_be32(HERMON_WQE_SIGNAL);
		if (flags & IB_SEND_SOLICITED)
			bits->flags |= cpu_to_be32(HERMON_WQE_SOLICITED);
	}
	hermon_ib_clear_kernel_qp(qp);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_prepare_kernel_qp);

static void hermon_ib_put_qp_memory(struct hermon_dev *dev, struct hermon_ib_qp *qp)
{
	kfree(qp->rss);
	kvfree(qp->sq.entries);
	hermon_ib_db_put(dev, &qp->hw.db, qp->db_page);
	hermon_ib_buf_put(dev, qp->buf);
}

/* After a failure, the caller frees what this has got with hermon_ib_put_qp_memory(). */
static int hermon_ib_get_qp_memory(struct hermon_dev *dev, struct hermon_ib_qp *qp,
				   struct ib_udata *udata, const struct mlx4_ib_create_qp *req)
{
	struct hermon_ib_buf *buf;
	int err;

	buf = hermon_ib_buf_get(qp->ibqp.device, udata, req->buf_addr, hermon_qp_place_wqs(&qp->hw),
				0, HERMON_MAX_PAGE_SHIFT);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	qp->buf = buf;
	qp->hw.buf = &buf->hw;
	if (qp->hw.rq.wqe_cnt) {
		err = hermon_ib_db_get(dev, udata, req->db_addr, sizeof(__be32), &qp->hw.db,
				       &qp->db_page);
		if (err)
			return err;
	}
	if (udata)
		return 0;

	qp->sq.entries = kvcalloc(qp->hw.sq.wqe_cnt + qp->hw.rq.wqe_cnt, sizeof(*qp->sq.entries),
				  GFP_KERNEL);
	return qp->sq.entries ? 0 : -ENOMEM;
}

/* The poster changes only on the way to INIT, when nothing is being posted. */
void hermon_ib_qp_set_port(struct hermon_ib_qp *qp, u32 port)
{
	WRITE_ONCE(qp->port, port);
	qp->roce = hermon_port_is_roce(qp->hw.dev, port) && !hermon_ib_qp_is_raw(qp);
	if (qp->hw.service == HERMON_ST_UD)
		qp->poster = qp->roce ? HERMON_POST_ROCE_DATAGRAMS : HERMON_POST_DATAGRAMS;
}

static int hermon_ib_alloc_special_qpn(struct hermon_ib_dev *idev, struct hermon_ib_qp *qp,
				       const struct ib_qp_init_attr *init)
{
	bool smi = init->qp_type == IB_QPT_SMI;
	struct hermon_dev *dev = idev->dev;
	u32 port = init->port_num;
	int err;

	if (!rdma_is_port_valid(&idev->ibdev, port) ||
	    !(hermon_port_is_ib(dev, port) || (!smi && hermon_port_is_roce(dev, port))))
		return -EINVAL;
	if (init->create_flags & HERMON_IB_QP_CREATE_GSI_V2) {
		err = hermon_qp_alloc(dev, &qp->hw, false);
		qp->ibqp.qp_num = qp->hw.queue.number;
	} else {
		qp->ibqp.qp_num = smi ? 0 : 1;
		err = hermon_qp_alloc_special(dev, &qp->hw, port, qp->ibqp.qp_num);
	}
	if (err)
		return err;
	hermon_ib_qp_set_port(qp, port);
	hermon_ib_mad_layer_starts(hermon_ib_port(idev, port));
	return 0;
}

static int hermon_ib_alloc_qpn(struct hermon_ib_dev *idev, struct hermon_ib_qp *qp,
			       const struct ib_qp_init_attr *init)
{
	int err;

	if (init->qp_type == IB_QPT_SMI || init->qp_type == IB_QPT_GSI)
		return hermon_ib_alloc_special_qpn(idev, qp, init);
	if (hermon_ib_qp_is_raw(qp) && !qp->rss)
		err = hermon_qp_alloc_blueflame(idev->dev, &qp->hw);
	else
		err = hermon_qp_alloc(idev->dev, &qp->hw, init->qp_type == IB_QPT_XRC_TGT);
	qp->ibqp.qp_num = qp->hw.queue.number;
	return err;
}

static void hermon_ib_init_qp(struct hermon_dev *dev, struct hermon_ib_qp *qp,
			      const struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	mutex_init(&qp->lock);
	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	INIT_LIST_HEAD(&qp->sq.cq_link);
	INIT_LIST_HEAD(&qp->rq.cq_link);
	hermon_ib_qp_init_events(qp);
	qp->state = IB_QPS_RESET;
	qp->doorbell = hermon_kernel_uar(dev) + HERMON_UAR_SEND;
	qp->create_flags = init->create_flags;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->hw.uar = hermon_ib_uar(udata);
	/* An XRC target has no udata either, but it serves requests for processes. */
	qp->hw.privileged = !qp->user && qp->hw.service != HERMON_ST_XRC;
	/* ib_core lets a process name an SRQ for an XRC target, but holds no reference to it. */
	if (qp->ibqp.srq && init->qp_type != IB_QPT_XRC_TGT)
		qp->hw.srq = &to_hsrq(qp->ibqp.srq)->hw;

	if (init->qp_type == IB_QPT_XRC_TGT) {
		const struct hermon_ib_xrcd *xrcd = to_hxrcd(init->xrcd);

		qp->hw.xrcdn = xrcd->xrcdn;
		qp->hw.pdn = xrcd->pdn;
		qp->send_cq = to_hcq(xrcd->cq);
	} else {
		qp->hw.pdn = to_hpd(qp->ibqp.pd)->pdn;
		/* An RSS QP completes nothing, but its context needs a CQ. */
		qp->send_cq = to_hcq(init->rwq_ind_tbl ? init->rwq_ind_tbl->ind_tbl[0]->cq :
							 init->send_cq);
	}
	if (qp->hw.service == HERMON_ST_XRC || init->rwq_ind_tbl)
		qp->recv_cq = qp->send_cq;
	else
		qp->recv_cq = to_hcq(init->recv_cq);
	qp->hw.send_cqn = qp->send_cq->hw.queue.number;
	qp->hw.recv_cqn = qp->recv_cq->hw.queue.number;
}

static bool hermon_ib_has_valid_queues(const struct ib_qp_init_attr *init)
{
	switch (init->qp_type) {
	case IB_QPT_XRC_TGT:
		return true;
	case IB_QPT_XRC_INI:
		return init->send_cq && !init->srq;
	default:
		return init->rwq_ind_tbl || (init->send_cq && init->recv_cq);
	}
}

/* For a process's QP, @req gets its request. */
static int hermon_ib_size_qp(struct hermon_dev *dev, struct hermon_ib_qp *qp,
			     struct ib_qp_init_attr *init, struct ib_udata *udata,
			     struct mlx4_ib_create_qp *req)
{
	int err;

	/* A target posts nothing, and a process must not choose how much kernel memory it takes. */
	if (init->qp_type == IB_QPT_XRC_TGT)
		init->cap = (struct ib_qp_cap) {};
	if (udata) {
		err = ib_copy_validate_udata_in(udata, *req, inl_recv_sz);
		if (err)
			return err;
		err = hermon_ib_size_user_sq(dev, qp, req);
	} else {
		err = hermon_ib_size_kernel_sq(dev, qp, &init->cap);
	}
	if (err)
		return err;
	return hermon_ib_size_rq(dev, qp, init);
}

static int hermon_ib_make_queues(struct hermon_dev *dev, struct hermon_ib_qp *qp,
				 struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct mlx4_ib_create_qp req = {};
	int err;

	if (hermon_ib_qp_is_raw(qp) && init->rwq_ind_tbl)
		return hermon_ib_rss_init(qp, init, udata);
	err = hermon_ib_size_qp(dev, qp, init, udata, &req);
	if (err)
		return err;
	return hermon_ib_get_qp_memory(dev, qp, udata, &req);
}

/*
 * A QP sends in only one version of RoCE. So QP1 gets a twin for version 2, which shares its CQ
 * and follows its transitions. QP1 itself receives both versions.
 */
static int hermon_ib_add_gsi_v2(struct hermon_ib_qp *qp, const struct ib_qp_init_attr *init)
{
	struct ib_qp_init_attr twin_init = *init;
	struct ib_qp *twin;

	if (!hermon_ib_qp_is_roce(qp) || !hermon_has_roce_v2(&qp->hw.dev->caps) ||
	    (qp->create_flags & HERMON_IB_QP_CREATE_GSI_V2))
		return 0;
	twin_init.create_flags |= HERMON_IB_QP_CREATE_GSI_V2;
	twin = ib_create_qp(qp->ibqp.pd, &twin_init);
	if (IS_ERR(twin))
		return PTR_ERR(twin);
	qp->gsi_v2 = twin;
	return 0;
}

int hermon_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct hermon_ib_dev *idev = to_idev(ibqp->device);
	struct hermon_ib_qp *qp = to_hqp(ibqp);
	struct hermon_dev *dev = idev->dev;
	int err;

	qp->user = !!udata;
	err = hermon_ib_choose_service(idev, qp, init);
	if (err)
		return err;
	if (!hermon_ib_has_valid_queues(init))
		return -EINVAL;
	err = hermon_ib_begin_verb(dev, udata);
	if (err)
		return err;
	hermon_ib_init_qp(dev, qp, init, udata);
	err = hermon_ib_make_queues(dev, qp, init, udata);
	if (err)
		goto err_put_memory;
	err = hermon_ib_alloc_qpn(idev, qp, init);
	if (err)
		goto err_put_memory;
	err = hermon_ib_add_gsi_v2(qp, init);
	if (err)
		goto err_free_qpn;
	if (!qp->user)
		hermon_ib_prepare_kernel_qp(qp);
	hermon_qp_start_events(&qp->hw);
	return 0;

err_free_qpn:
	hermon_qp_free(&qp->hw);
err_put_memory:
	hermon_ib_put_qp_memory(dev, qp);
	return hermon_ib_end_verb(dev, udata, err);
}

/* Moves the QP to RESET, and empties a kernel QP's queues and removes its CQEs. Cannot fail. */
void hermon_ib_reset_qp(struct hermon_ib_qp *qp)
{
	struct hermon_dev *dev = qp->hw.dev;

	lockdep_assert_held(&qp->lock);
	if (qp->state == IB_QPS_RESET)
		return;
	/* A port is open only while its QP0 can answer the SM. */
	if (qp->ibqp.qp_type == IB_QPT_SMI)
		hermon_port_close(hermon_port(dev, qp->port));
	hermon_qp_reset(&qp->hw);
	trace_hermon_qp_transition(dev, qp->hw.queue.number, qp->state, IB_QPS_RESET, 0);
	qp->state = IB_QPS_RESET;
	WRITE_ONCE(qp->alt_port, 0);
	WRITE_ONCE(qp->awaited_events, 0);
	if (hermon_ib_qp_is_roce(qp))
		hermon_ib_roce_put_path(&qp->roce_path);
	if (hermon_ib_qp_is_raw(qp) && qp->rss)
		hermon_ib_wqs_leave(qp->ibqp.rwq_ind_tbl);
	if (qp->user)
		return;
	hermon_ib_cq_remove_qp(qp->recv_cq, qp);
	if (qp->send_cq != qp->recv_cq)
		hermon_ib_cq_remove_qp(qp->send_cq, qp);
	hermon_ib_clear_kernel_qp(qp);
}

int hermon_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);

	if (qp->gsi_v2)
		ib_destroy_qp(qp->gsi_v2);
	/* The recheck after an EQ overrun must not query a QP that the HCA no longer has. */
	mutex_lock(&qp->lock);
	hermon_ib_reset_qp(qp);
	hermon_ib_qp_put_counter_set(qp);
	mutex_unlock(&qp->lock);
	hermon_qp_stop_events(&qp->hw);
	cancel_work_sync(&qp->event_work);
	hermon_qp_free(&qp->hw);
	hermon_ib_put_qp_memory(qp->hw.dev, qp);
	return 0;
}

static struct hermon_mcg_key hermon_ib_mcg_key(const union ib_gid *gid)
{
	struct hermon_mcg_key key = { .protocol = HERMON_MGM_INFINIBAND };

	memcpy(key.mgid, gid->raw, sizeof(key.mgid));
	return key;
}

int hermon_ib_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hermon_mcg_key key = hermon_ib_mcg_key(gid);
	struct hermon_ib_qp *qp = to_hqp(ibqp);

	hermon_wait_for_restart(qp->hw.dev);
	if (!hermon_run_goes_on(qp->hw.dev, READ_ONCE(qp->send_cq->hw.queue.run)))
		return -EIO;
	key.port = READ_ONCE(qp->port);
	return hermon_mcg_attach(qp->hw.dev, &key, qp->hw.queue.number,
				 qp->create_flags & IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK);
}

int hermon_ib_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hermon_mcg_key key = hermon_ib_mcg_key(gid);
	struct hermon_ib_qp *qp = to_hqp(ibqp);

	return hermon_mcg_detach(qp->hw.dev, &key, qp->hw.queue.number);
}
