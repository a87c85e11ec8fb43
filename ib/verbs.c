// SPDX-License-Identifier: GPL-2.0-only
/* The table of verbs that ib_core calls. Optional verbs are offered only if the card has them. */
#include <rdma/mlx4-abi.h>

#include "ib/ah.h"
#include "ib/cq_event.h"
#include "ib/mad.h"
#include "ib/pd.h"
#include "ib/poll.h"
#include "ib/post.h"
#include "ib/qp_counter.h"
#include "ib/qp_modify.h"
#include "ib/query_device.h"
#include "ib/raw_flow.h"
#include "ib/raw_wq.h"
#include "ib/restrack.h"
#include "ib/roce_gid.h"
#include "ib/stats.h"
#include "ib/sysfs.h"
#include "ib/ucontext.h"
#include "ib/verbs.h"
#include "ib/verbs_cq.h"
#include "ib/verbs_mr.h"
#include "ib/verbs_port.h"
#include "ib/verbs_qp.h"
#include "ib/verbs_srq.h"

#include "ib/compat_ops.h"

static const struct ib_device_ops hermon_ib_ops = {
	.owner = THIS_MODULE,
	/* rdma-core's mlx4 provider puts this id in every call, and ib_core rejects any other. */
	.driver_id = RDMA_DRIVER_MLX4,
	.uverbs_abi_ver = MLX4_IB_UVERBS_ABI_VERSION,
	.device_group = &hermon_ib_device_group,

	.query_device = hermon_ib_query_device,
	.modify_device = hermon_ib_modify_device,
	.get_dev_fw_str = hermon_ib_get_dev_fw_str,
	.get_port_immutable = hermon_ib_get_port_immutable,
	.get_link_layer = hermon_ib_get_link_layer,
	.query_port = hermon_ib_query_port,
	.modify_port = hermon_ib_modify_port,
	.query_gid = hermon_ib_query_gid,
	.query_pkey = hermon_ib_query_pkey,
	.process_mad = hermon_ib_process_mad,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, hermon_ib_ucontext, ibucontext),
	.alloc_ucontext = hermon_ib_alloc_ucontext,
	.dealloc_ucontext = hermon_ib_dealloc_ucontext,
	.disassociate_ucontext = hermon_ib_disassociate_ucontext,
	.mmap = hermon_ib_mmap,

	INIT_RDMA_OBJ_SIZE(ib_pd, hermon_ib_pd, ibpd),
	.alloc_pd = hermon_ib_alloc_pd,
	.dealloc_pd = hermon_ib_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_ah, hermon_ib_ah, ibah),
	.create_ah = hermon_ib_create_ah,
	.query_ah = hermon_ib_query_ah,
	.destroy_ah = hermon_ib_destroy_ah,

	.get_dma_mr = hermon_ib_get_dma_mr,
	.reg_user_mr = hermon_ib_reg_user_mr,
	.rereg_user_mr = hermon_ib_rereg_user_mr,
	.dereg_mr = hermon_ib_dereg_mr,

	INIT_RDMA_OBJ_SIZE(ib_cq, hermon_ib_cq, ibcq),
	.create_cq = hermon_ib_create_cq,
	.modify_cq = hermon_ib_modify_cq,
	.resize_user_cq = hermon_ib_resize_cq,
#ifdef HAVE_PRE_DESTROY_CQ
	.pre_destroy_cq = hermon_ib_pre_destroy_cq,
#endif
	.destroy_cq = hermon_ib_destroy_cq,
	.poll_cq = hermon_ib_poll_cq,
	.req_notify_cq = hermon_ib_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_qp, hermon_ib_qp, ibqp),
	.create_qp = hermon_ib_create_qp,
	.modify_qp = hermon_ib_modify_qp,
	.query_qp = hermon_ib_query_qp,
	.destroy_qp = hermon_ib_destroy_qp,
	.post_send = hermon_ib_post_send,
	.post_recv = hermon_ib_post_recv,
};

static const struct ib_device_ops hermon_ib_srq_ops = {
	INIT_RDMA_OBJ_SIZE(ib_srq, hermon_ib_srq, ibsrq),
	.create_srq = hermon_ib_create_srq,
	.modify_srq = hermon_ib_modify_srq,
	.query_srq = hermon_ib_query_srq,
	.destroy_srq = hermon_ib_destroy_srq,
	.post_srq_recv = hermon_ib_post_srq_recv,
};

static const struct ib_device_ops hermon_ib_xrc_ops = {
	INIT_RDMA_OBJ_SIZE(ib_xrcd, hermon_ib_xrcd, ibxrcd),
	.alloc_xrcd = hermon_ib_alloc_xrcd,
	.dealloc_xrcd = hermon_ib_dealloc_xrcd,
};

static const struct ib_device_ops hermon_ib_mw_ops = {
	INIT_RDMA_OBJ_SIZE(ib_mw, hermon_ib_mw, ibmw),
	.alloc_mw = hermon_ib_alloc_mw,
	.dealloc_mw = hermon_ib_dealloc_mw,
};

static const struct ib_device_ops hermon_ib_fast_reg_ops = {
	.alloc_mr = hermon_ib_alloc_mr,
	.map_mr_sg = hermon_ib_map_mr_sg,
};

static const struct ib_device_ops hermon_ib_mcast_ops = {
	.attach_mcast = hermon_ib_attach_mcast,
	.detach_mcast = hermon_ib_detach_mcast,
};

static const struct ib_device_ops hermon_ib_counter_ops = {
#ifdef HAVE_COUNTER_SIZE
	INIT_RDMA_OBJ_SIZE(rdma_counter, hermon_ib_counter, ibcounter),
#endif
	.counter_alloc_stats = hermon_ib_counter_alloc_stats,
	.counter_update_stats = hermon_ib_counter_update_stats,
	.counter_bind_qp = hermon_ib_counter_bind_qp,
	.counter_unbind_qp = hermon_ib_counter_unbind_qp,
	.counter_dealloc = hermon_ib_counter_dealloc,
};

void hermon_ib_set_ops(struct hermon_ib_dev *idev)
{
	const struct hermon_caps *caps = &idev->dev->caps;
	struct ib_device *ibdev = &idev->ibdev;

	ib_set_device_ops(ibdev, &hermon_ib_ops);
	ib_set_device_ops(ibdev, &hermon_ib_stats_ops);
	ib_set_device_ops(ibdev, &hermon_ib_restrack_ops);
	if (caps->flags & HERMON_CAP_SRQ)
		ib_set_device_ops(ibdev, &hermon_ib_srq_ops);
	if (caps->flags & HERMON_CAP_XRC)
		ib_set_device_ops(ibdev, &hermon_ib_xrc_ops);
	if (caps->flags & HERMON_CAP_UD_MCAST)
		ib_set_device_ops(ibdev, &hermon_ib_mcast_ops);
	if (hermon_ib_has_qp_counters(idev->dev))
		ib_set_device_ops(ibdev, &hermon_ib_counter_ops);
	if (hermon_has_windows(caps))
		ib_set_device_ops(ibdev, &hermon_ib_mw_ops);
	if (hermon_has_eth_port(idev->dev)) {
		ib_set_device_ops(ibdev, &hermon_ib_roce_ops);
		ib_set_device_ops(ibdev, &hermon_ib_flow_ops);
	}
	if (hermon_ib_has_rss(idev->dev))
		ib_set_device_ops(ibdev, &hermon_ib_wq_ops);
	if (!hermon_ib_has_fast_reg(caps))
		return;

	ib_set_device_ops(ibdev, &hermon_ib_fast_reg_ops);
	/* illumos disables it on such firmware. Keep it, as mlx4 does: NVMe-oF needs it. */
	if (hermon_ib_fw_ver(caps) < HERMON_IB_FW_VER(2, 6, 636))
		hermon_info(idev->dev,
			    "fast registration may be unreliable before firmware 2.6.636\n");
}
