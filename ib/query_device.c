// SPDX-License-Identifier: GPL-2.0-only
/* The device's features and limits, as verbs state them. */
#include <rdma/mlx4-abi.h>

#include "ib/query_device.h"
#include "ib/raw_rss.h"
#include "ib/ucontext.h"
#include "ib/verbs_mr.h"
#include "ib/verbs_qp.h"
#include "rule.h"

#define CLOCK_BITS	48

static u64 hermon_ib_device_cap_flags(const struct hermon_caps *caps)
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
	if (hermon_ib_has_fast_reg(caps))
		flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	if (!(caps->bmme_flags & HERMON_BMME_MW_TYPE2))
		return flags;
	if (caps->bmme_flags & HERMON_BMME_MW_TYPE2B)
		return flags | IB_DEVICE_MEM_WINDOW_TYPE_2B;
	return flags | IB_DEVICE_MEM_WINDOW_TYPE_2A;
}

/* A consumer can really reach each of these limits, less what other consumers hold. */
static void hermon_ib_fill_limits(const struct hermon_ib_dev *idev, struct ib_device_attr *attr)
{
	const struct hermon_dev *dev = idev->dev;
	const struct hermon_caps *caps = &dev->caps;

	attr->max_pd = hermon_pool_size(&dev->pds);
	attr->max_ah = INT_MAX;
	attr->max_mr = hermon_pool_size(&dev->mpts);
	attr->max_mw = hermon_has_windows(caps) ? attr->max_mr : 0;
	attr->max_mr_size = hermon_ib_max_mr_size(dev);
	attr->page_size_cap = ~(caps->min_page_size - 1);
	if (hermon_ib_has_fast_reg(caps))
		attr->max_fast_reg_page_list_len = HERMON_MAX_FAST_REG_PAGES;
	attr->max_cq = hermon_pool_size(&dev->cqs);
	attr->max_cqe = caps->max_cqes - 1;
	attr->cq_caps.max_cq_moderation_count = U16_MAX;
	attr->cq_caps.max_cq_moderation_period = U16_MAX;
	attr->max_qp = hermon_pool_size(&dev->qps);
	attr->max_qp_wr = hermon_ib_max_qp_wr(dev);
	attr->max_send_sge = hermon_ib_max_sge(dev);
	attr->max_recv_sge = hermon_ib_max_sge(dev);
	attr->max_sge_rd = min_t(u32, hermon_ib_max_sge(dev),
				 (HERMON_MAX_READ_WQE - sizeof(struct hermon_ctrl_seg) -
				  sizeof(struct hermon_raddr_seg)) / HERMON_SEG_SIZE);
	attr->max_qp_init_rd_atom = caps->max_init_rd;
	attr->max_qp_rd_atom = dev->profile.reads_per_qp;
	attr->max_res_rd_atom = attr->max_qp_rd_atom * attr->max_qp;
	attr->max_pkeys = idev->first_ib_port ? caps->ports[idev->first_ib_port - 1].pkeys : 1;
	if (caps->flags & HERMON_CAP_SRQ) {
		attr->max_srq = hermon_pool_size(&dev->srqs);
		attr->max_srq_wr = caps->max_srq_wqes - 1;
		attr->max_srq_sge = caps->max_rq_sge - 1;
	}
	if (caps->flags & HERMON_CAP_UD_MCAST) {
		attr->max_mcast_grp = dev->profile.mcast_groups;
		attr->max_mcast_qp_attach = dev->profile.qps_per_group;
		attr->max_total_mcast_qp_attach = dev->profile.mcast_members;
	}
}

static void hermon_ib_fill_ethernet(const struct hermon_dev *dev, struct ib_device_attr *attr)
{
	attr->device_cap_flags |= IB_DEVICE_RAW_IP_CSUM;
	if (hermon_has_managed_steering(dev))
		attr->device_cap_flags |= IB_DEVICE_MANAGED_FLOW_STEERING;
	if (dev->caps.flags & HERMON_CAP_KEEP_FCS)
		attr->raw_packet_caps = IB_RAW_PACKET_CAP_SCATTER_FCS;
	if (!hermon_ib_has_rss(dev))
		return;
	attr->max_wq_type_rq = attr->max_qp;
	attr->rss_caps = (struct ib_rss_caps) {
		.supported_qpts = BIT(IB_QPT_RAW_PACKET),
		.max_rwq_indirection_tables = attr->max_qp,
		.max_rwq_indirection_table_size = dev->caps.max_rss_members,
	};
}

/* The mlx4 ABI's own part of the answer. */
static int hermon_ib_query_device_udata(const struct hermon_dev *dev, struct ib_udata *udata)
{
	struct mlx4_uverbs_ex_query_device_resp resp = {};

	if (!hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	resp.response_length = min(sizeof(resp), udata->outlen);
	if (hermon_ib_clock_is_mappable(dev)) {
		resp.comp_mask = MLX4_IB_QUERY_DEV_RESP_MASK_CORE_CLOCK_OFFSET;
		resp.hca_core_clock_offset = offset_in_page(dev->caps.clock.offset);
	}
	if (hermon_ib_has_rss(dev)) {
		resp.rss_caps.rx_hash_function = MLX4_IB_RX_HASH_FUNC_TOEPLITZ;
		resp.rss_caps.rx_hash_fields_mask = hermon_ib_rss_fields(&dev->caps);
	}
	if (hermon_has_eth_port(dev) && (dev->caps.flags & HERMON_CAP_BIG_LSO_HEADER)) {
		resp.tso_caps.max_tso = dev->caps.max_lso_size;
		resp.tso_caps.supported_qpts = BIT(IB_QPT_RAW_PACKET);
	}
	return hermon_ib_udata_out(udata, &resp, sizeof(resp), 0);
}

int hermon_ib_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			   struct ib_udata *udata)
{
	const struct hermon_ib_dev *idev = to_idev(ibdev);
	const struct hermon_caps *caps = &idev->dev->caps;
	enum ib_atomic_cap atomics = caps->flags & HERMON_CAP_ATOMIC ? IB_ATOMIC_HCA :
								       IB_ATOMIC_NONE;

	*attr = (struct ib_device_attr) {
		.fw_ver = hermon_ib_fw_ver(caps),
		.sys_image_guid = idev->sys_image_guid,
		.vendor_id = idev->vendor_id,
		.vendor_part_id = idev->dev->pdev->device,
		.hw_ver = idev->hw_rev,
		.device_cap_flags = hermon_ib_device_cap_flags(caps),
		.kernel_cap_flags = IBK_BLOCK_MULTICAST_LOOPBACK,
		.atomic_cap = atomics,
		.masked_atomic_cap = atomics,
		.local_ca_ack_delay = caps->ack_delay,
		.hca_core_clock = caps->core_clock_khz,
		.timestamp_mask = caps->core_clock_khz ? GENMASK_ULL(CLOCK_BITS - 1, 0) : 0,
	};
	if (hermon_ib_has_lso(idev))
		attr->kernel_cap_flags |= IBK_UD_TSO;
	if (caps->bmme_flags & HERMON_BMME_RESERVED_LKEY)
		attr->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY;
	hermon_ib_fill_limits(idev, attr);
	if (hermon_has_eth_port(idev->dev))
		hermon_ib_fill_ethernet(idev->dev, attr);
	return udata ? hermon_ib_query_device_udata(idev->dev, udata) : 0;
}

void hermon_ib_get_dev_fw_str(struct ib_device *ibdev, char *str)
{
	const struct hermon_caps *caps = &to_hdev(ibdev)->caps;

	snprintf(str, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", caps->fw_major, caps->fw_minor,
		 caps->fw_subminor);
}
