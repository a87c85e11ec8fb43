// SPDX-License-Identifier: GPL-2.0-only
/* The device as ib_core sees it: its operations, its limits and its registration. */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"

#define FAST_REG_FLAGS	(HERMON_BMME_LOCAL_INV | HERMON_BMME_REMOTE_INV | HERMON_BMME_FAST_REG)
#define CLOCK_BITS	48

#define FW_VERSION(major, minor, subminor)	((u64)(major) << 32 | (minor) << 16 | (subminor))

static u64 fw_version(const struct hermon_caps *caps)
{
	return FW_VERSION(caps->fw_major, caps->fw_minor, caps->fw_subminor);
}

static bool has_fast_reg(const struct hermon_caps *caps)
{
	return (caps->mm_flags & FAST_REG_FLAGS) == FAST_REG_FLAGS;
}

static bool has_windows(const struct hermon_caps *caps)
{
	return (caps->flags & HERMON_CAP_MW) || (caps->mm_flags & HERMON_BMME_MW_TYPE2);
}

static u64 device_flags(const struct hermon_caps *caps)
{
	static const struct {
		u64 cap, flag;
	} features[] = {
		{ HERMON_CAP_PKEY_COUNTER,	IB_DEVICE_BAD_PKEY_CNTR },
		{ HERMON_CAP_QKEY_COUNTER,	IB_DEVICE_BAD_QKEY_CNTR },
		{ HERMON_CAP_APM,		IB_DEVICE_AUTO_PATH_MIG },
		{ HERMON_CAP_AV_PORT_CHECK,	IB_DEVICE_UD_AV_PORT_ENFORCE },
		{ HERMON_CAP_IPOIB_CSUM,	IB_DEVICE_UD_IP_CSUM },
		{ HERMON_CAP_XRC,		IB_DEVICE_XRC },
		{ HERMON_CAP_MW,		IB_DEVICE_MEM_WINDOW },
	};
	u64 flags = IB_DEVICE_CHANGE_PHY_PORT | IB_DEVICE_PORT_ACTIVE_EVENT |
		    IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_RC_RNR_NAK_GEN;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(features); i++)
		if (caps->flags & features[i].cap)
			flags |= features[i].flag;
	if (has_fast_reg(caps))
		flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	if (caps->mm_flags & HERMON_BMME_MW_TYPE2)
		flags |= caps->mm_flags & HERMON_BMME_MW_TYPE2B ? IB_DEVICE_MEM_WINDOW_TYPE_2B :
								IB_DEVICE_MEM_WINDOW_TYPE_2A;
	return flags;
}

/* Each of these can really be had, less what other consumers hold. */
static void fill_limits(const struct hermon_dev *dev, struct ib_device_attr *attr)
{
	const struct hermon_caps *caps = &dev->caps;

	attr->max_pd = hermon_pool_size(&dev->pds);
	attr->max_ah = INT_MAX;
	attr->max_mr = hermon_pool_size(&dev->mpts);
	attr->max_mw = has_windows(caps) ? attr->max_mr : 0;
	attr->max_mr_size = hermon_max_mr_size(dev);
	attr->page_size_cap = -caps->min_page_size;
	attr->max_fast_reg_page_list_len = has_fast_reg(caps) ? HERMON_MAX_FAST_REG_PAGES : 0;
	attr->max_cq = hermon_pool_size(&dev->cqs);
	attr->max_cqe = caps->max_cqes - 1;
	attr->cq_caps.max_cq_moderation_count = U16_MAX;
	attr->cq_caps.max_cq_moderation_period = U16_MAX;
	attr->max_qp = hermon_pool_size(&dev->qps);
	attr->max_qp_wr = hermon_max_qp_wr(dev);
	attr->max_send_sge = hermon_max_sge(dev);
	attr->max_recv_sge = hermon_max_sge(dev);
	attr->max_sge_rd = min_t(u32, hermon_max_sge(dev),
				 (HERMON_MAX_READ_WQE - sizeof(struct hermon_ctrl_seg) -
				  sizeof(struct hermon_raddr_seg)) / HERMON_SEG_SIZE);
	attr->max_qp_init_rd_atom = caps->max_init_rd;
	attr->max_qp_rd_atom = dev->profile.reads_per_qp;
	attr->max_res_rd_atom = attr->max_qp_rd_atom * attr->max_qp;
	attr->max_pkeys = caps->ports[caps->first_ib_port - 1].pkeys;
	if (caps->flags & HERMON_CAP_SRQ) {
		attr->max_srq = hermon_pool_size(&dev->srqs);
		attr->max_srq_wr = caps->max_srq_wqes - 1;
		attr->max_srq_sge = caps->max_rq_sge - 1;
	}
	if (caps->flags & HERMON_CAP_UD_MCAST) {
		attr->max_mcast_grp = dev->profile.mcast_groups;
		attr->max_mcast_qp_attach = dev->profile.qps_per_group;
		attr->max_total_mcast_qp_attach = attr->max_mcast_grp * attr->max_mcast_qp_attach;
	}
}

static int answer_provider(const struct hermon_dev *dev, struct ib_udata *udata)
{
	struct mlx4_uverbs_ex_query_device_resp resp = {};

	if (udata->inlen && !ib_is_udata_cleared(udata, 0, udata->inlen))
		return -EOPNOTSUPP;
	resp.response_length = min(sizeof(resp), udata->outlen);
	if (hermon_clock_is_mappable(dev)) {
		resp.comp_mask = MLX4_IB_QUERY_DEV_RESP_MASK_CORE_CLOCK_OFFSET;
		resp.hca_core_clock_offset = offset_in_page(dev->caps.clock.offset);
	}
	return hermon_udata_out(udata, &resp, sizeof(resp), 0);
}

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct hermon_dev *dev = to_hdev(ibdev);
	const struct hermon_caps *caps = &dev->caps;
	enum ib_atomic_cap atomics = caps->flags & HERMON_CAP_ATOMIC ? IB_ATOMIC_HCA :
								       IB_ATOMIC_NONE;

	*attr = (struct ib_device_attr) {
		.fw_ver = fw_version(caps),
		.sys_image_guid = dev->system_guid,
		.vendor_id = dev->vendor_id,
		.vendor_part_id = dev->pdev->device,
		.hw_ver = dev->hw_rev,
		.device_cap_flags = device_flags(caps),
		.kernel_cap_flags = IBK_BLOCK_MULTICAST_LOOPBACK |
				    (hermon_has_lso(dev) ? IBK_UD_TSO : 0),
		.atomic_cap = atomics,
		.masked_atomic_cap = atomics,
		.local_ca_ack_delay = caps->ack_delay,
		.hca_core_clock = caps->core_clock_khz,
		.timestamp_mask = caps->core_clock_khz ? GENMASK_ULL(CLOCK_BITS - 1, 0) : 0,
	};
	if (caps->mm_flags & HERMON_BMME_RESERVED_LKEY)
		attr->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY;
	fill_limits(dev, attr);
	return udata ? answer_provider(dev, udata) : 0;
}

static int get_port_immutable(struct ib_device *ibdev, u32 number, struct ib_port_immutable *fixed)
{
	const struct hermon_port_caps *caps = &to_hdev(ibdev)->caps.ports[number - 1];

	fixed->core_cap_flags = caps->can_ib ? RDMA_CORE_PORT_IBA_IB : 0;
	fixed->max_mad_size = caps->can_ib ? IB_MGMT_MAD_SIZE : 0;
	fixed->gid_tbl_len = caps->gids ?: 1;
	fixed->pkey_tbl_len = caps->pkeys ?: 1;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ibdev, u32 number)
{
	return hermon_port_is_ib(to_hdev(ibdev), number) ? IB_LINK_LAYER_INFINIBAND :
							   IB_LINK_LAYER_ETHERNET;
}

static void get_dev_fw_str(struct ib_device *ibdev, char *str)
{
	const struct hermon_caps *caps = &to_hdev(ibdev)->caps;

	snprintf(str, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", caps->fw_major, caps->fw_minor,
		 caps->fw_subminor);
}

/* Having this at all lets the core remove the device without waiting for processes. */
static void disassociate_ucontext(struct ib_ucontext *ibucontext)
{
}

static const struct ib_device_ops base_ops = {
	.owner = THIS_MODULE,
	/* The provider puts this in every call, and the core rejects any other. */
	.driver_id = RDMA_DRIVER_MLX4,
	.uverbs_abi_ver = MLX4_IB_UVERBS_ABI_VERSION,
	.device_group = &hermon_device_group,

	.query_device = query_device,
	.modify_device = hermon_modify_device,
	.get_dev_fw_str = get_dev_fw_str,
	.get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer,
	.query_port = hermon_query_port,
	.modify_port = hermon_modify_port,
	.query_gid = hermon_query_gid,
	.query_pkey = hermon_query_pkey,
	.process_mad = hermon_process_mad,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, hermon_ucontext, ibucontext),
	.alloc_ucontext = hermon_alloc_ucontext,
	.dealloc_ucontext = hermon_dealloc_ucontext,
	.disassociate_ucontext = disassociate_ucontext,
	.mmap = hermon_mmap,

	INIT_RDMA_OBJ_SIZE(ib_pd, hermon_pd, ibpd),
	.alloc_pd = hermon_alloc_pd,
	.dealloc_pd = hermon_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_ah, hermon_ah, ibah),
	.create_ah = hermon_create_ah,
	.query_ah = hermon_query_ah,
	.destroy_ah = hermon_destroy_ah,

	.get_dma_mr = hermon_get_dma_mr,
	.reg_user_mr = hermon_reg_user_mr,
	.rereg_user_mr = hermon_rereg_user_mr,
	.dereg_mr = hermon_dereg_mr,

	INIT_RDMA_OBJ_SIZE(ib_cq, hermon_cq, ibcq),
	.create_cq = hermon_create_cq,
	.modify_cq = hermon_modify_cq,
	.resize_user_cq = hermon_resize_cq,
	HERMON_PRE_DESTROY_CQ(hermon_cq_stop_events)
	.destroy_cq = hermon_destroy_cq,
	.poll_cq = hermon_poll_cq,
	.req_notify_cq = hermon_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_qp, hermon_qp, ibqp),
	.create_qp = hermon_create_qp,
	.modify_qp = hermon_modify_qp,
	.query_qp = hermon_query_qp,
	.destroy_qp = hermon_destroy_qp,
	.post_send = hermon_post_send,
	.post_recv = hermon_post_recv,
};

static const struct ib_device_ops srq_ops = {
	INIT_RDMA_OBJ_SIZE(ib_srq, hermon_srq, ibsrq),
	.create_srq = hermon_create_srq,
	.modify_srq = hermon_modify_srq,
	.query_srq = hermon_query_srq,
	.destroy_srq = hermon_destroy_srq,
	.post_srq_recv = hermon_post_srq_recv,
};

static const struct ib_device_ops xrc_ops = {
	INIT_RDMA_OBJ_SIZE(ib_xrcd, hermon_xrcd, ibxrcd),
	.alloc_xrcd = hermon_alloc_xrcd,
	.dealloc_xrcd = hermon_dealloc_xrcd,
};

static const struct ib_device_ops window_ops = {
	INIT_RDMA_OBJ_SIZE(ib_mw, hermon_mw, ibmw),
	.alloc_mw = hermon_alloc_mw,
	.dealloc_mw = hermon_dealloc_mw,
};

static const struct ib_device_ops fast_reg_ops = {
	.alloc_mr = hermon_alloc_mr,
	.map_mr_sg = hermon_map_mr_sg,
};

static const struct ib_device_ops mcast_ops = {
	.attach_mcast = hermon_attach_mcast,
	.detach_mcast = hermon_detach_mcast,
};

static int describe(struct hermon_dev *dev)
{
	const struct hermon_caps *caps = &dev->caps;
	struct ib_device *ibdev = &dev->ibdev;
	u32 port = caps->first_ib_port;
	struct ib_node_info node;
	int err;

	err = hermon_smp_get(dev, port, IB_SMP_ATTR_NODE_INFO, 0, &node, sizeof(node)) ?:
	      hermon_smp_get(dev, port, IB_SMP_ATTR_NODE_DESC, 0, ibdev->node_desc,
			     sizeof(ibdev->node_desc));
	if (err)
		return err;
	spin_lock_init(&dev->desc_lock);
	dev->system_guid = node.sys_guid;
	dev->hw_rev = be32_to_cpu(node.revision);
	dev->vendor_id = node.vendor_id[0] << 16 | node.vendor_id[1] << 8 | node.vendor_id[2];
	ibdev->node_guid = node.node_guid;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->num_comp_vectors = dev->num_comp_vectors;
	ibdev->local_dma_lkey = caps->reserved_lkey;
	ibdev->dev.parent = &dev->pdev->dev;

	ib_set_device_ops(ibdev, &base_ops);
	ib_set_device_ops(ibdev, &hermon_stats_ops);
	ib_set_device_ops(ibdev, &hermon_restrack_ops);
	if (caps->flags & HERMON_CAP_SRQ)
		ib_set_device_ops(ibdev, &srq_ops);
	if (caps->flags & HERMON_CAP_XRC)
		ib_set_device_ops(ibdev, &xrc_ops);
	if (caps->flags & HERMON_CAP_UD_MCAST)
		ib_set_device_ops(ibdev, &mcast_ops);
	if (has_windows(caps))
		ib_set_device_ops(ibdev, &window_ops);
	if (has_fast_reg(caps))
		ib_set_device_ops(ibdev, &fast_reg_ops);
	/* illumos does not use it on such firmware. mlx4 does, and NVMe-oF cannot do without. */
	if (has_fast_reg(caps) && fw_version(caps) < FW_VERSION(2, 6, 636))
		hermon_info(dev, "fast registration may be unreliable before firmware 2.6.636\n");
	return 0;
}

/* A device that comes back has the name that it left with, unless that has been taken. */
static int register_by_name(struct hermon_dev *dev)
{
	struct net *net = hermon_restore_namespace(dev);
	const char *name = dev->card->name;
	int err = -ENFILE;

	/* The core would take a name with a percent sign for a format. */
	if (*name && !strchr(name, '%'))
		err = ib_register_device(&dev->ibdev, name, &dev->pdev->dev);
	if (err == -ENFILE)
		err = ib_register_device(&dev->ibdev, "hermon_%d", &dev->pdev->dev);
	put_net(net);
	return err;
}

int hermon_register(struct hermon_dev *dev)
{
	int err = describe(dev) ?: register_by_name(dev);

	if (err)
		return err;
	err = hermon_sysfs_add(dev);
	if (err) {
		ib_unregister_device(&dev->ibdev);
		return err;
	}
	hermon_set_announcing(dev, true);
	return 0;
}

void hermon_unregister(struct hermon_dev *dev)
{
	hermon_sysfs_remove(dev);
	hermon_set_announcing(dev, false);
	ib_unregister_device(&dev->ibdev);
	strscpy(dev->card->name, dev->ibdev.name, sizeof(dev->card->name));
}
