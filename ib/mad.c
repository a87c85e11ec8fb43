// SPDX-License-Identifier: GPL-2.0-only
/*
 * Management datagrams. The card's agents are in firmware, but cannot reach
 * the wire: the host carries requests to them, and their answers out.
 */
#include "ib/objects.h"

#define CLASS_VENDOR_1		0x09
#define CLASS_VENDOR_2		0x0a
#define PORT_INFO_REREGISTER	BIT(7)

static bool is_smp(const struct ib_mad_hdr *hdr)
{
	return hdr->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	       hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static bool is_for_firmware(const struct ib_mad_hdr *hdr)
{
	bool request = hdr->method == IB_MGMT_METHOD_GET || hdr->method == IB_MGMT_METHOD_SET;

	/* SMInfo is for an SM that runs on this host. */
	if (is_smp(hdr))
		return (request || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS) &&
		       hdr->attr_id != IB_SMP_ATTR_SM_INFO;
	return request && (hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT ||
			   hdr->mgmt_class == IB_MGMT_CLASS_CONG_MGMT ||
			   hdr->mgmt_class == CLASS_VENDOR_1 || hdr->mgmt_class == CLASS_VENDOR_2);
}

static int ask_firmware(struct hermon_dev *dev, int flags, u32 port, const struct ib_wc *wc,
			const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out)
{
	struct hermon_mad_ifc box = {};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MAD_IFC,
		.op_mod = HERMON_MAD_IFC_NO_MKEY | HERMON_MAD_IFC_NO_BKEY,
		.in_mod = port,
		.in = &box,
		.in_len = sizeof(box),
		.out = out,
		.out_len = HERMON_MAD_SIZE,
		/* Anyone on the fabric can send a MAD that firmware drops. */
		.quiet = true,
	};

	memcpy(box.mad, in, sizeof(box.mad));
	/* A key is checked only if firmware can tell the SM who got it wrong. */
	if (wc) {
		cmd.op_mod = HERMON_MAD_IFC_FROM_WIRE |
			     (flags & IB_MAD_IGNORE_MKEY ? HERMON_MAD_IFC_NO_MKEY : 0) |
			     (flags & IB_MAD_IGNORE_BKEY ? HERMON_MAD_IFC_NO_BKEY : 0);
		cmd.in_mod |= FIELD_PREP(HERMON_MAD_IFC_SLID, ib_lid_cpu16(wc->slid));
		box.qpn = cpu_to_be32(wc->qp->qp_num);
		box.src_qpn = cpu_to_be32(wc->src_qp);
		box.sl = FIELD_PREP(HERMON_NIBBLE_HI, wc->sl);
		box.grh_path_bits = wc->dlid_path_bits |
				    (wc->wc_flags & IB_WC_GRH ? HERMON_HAS_GRH : 0);
		box.pkey_index = cpu_to_be16(wc->pkey_index);
		if (grh)
			memcpy(box.grh, grh, sizeof(box.grh));
	}
	return hermon_cmd(dev, &cmd);
}

static u32 port_info_changes(struct hermon_port *port, const struct ib_port_info *asked,
			     const struct ib_port_info *now)
{
	struct ib_port_info *old = &port->snooped;
	u32 changed;

	mutex_lock(&port->mad_lock);
	changed = (now->lid != old->lid ? HERMON_CHANGED_LID : 0) |
		  (now->sm_lid != old->sm_lid ? HERMON_CHANGED_SM_LID : 0) |
		  (now->gid_prefix != old->gid_prefix ? HERMON_CHANGED_PREFIX : 0) |
		  ((now->neighbormtu_mastersmsl ^ old->neighbormtu_mastersmsl) & HERMON_NIBBLE_LO ?
		   HERMON_CHANGED_SM_SL : 0) |
		  (asked->clientrereg_resv_subnetto & PORT_INFO_REREGISTER ?
		   HERMON_CHANGED_REREGISTER : 0);
	*old = *now;
	mutex_unlock(&port->mad_lock);
	return changed;
}

/* Older firmware raises no event when the SM sets something, so watch what it answers. */
static void snoop(struct hermon_dev *dev, u32 number, const struct ib_smp *set,
		  const struct ib_smp *answer)
{
	u16 attribute = be16_to_cpu(set->attr_id);
	u32 port = be32_to_cpu(set->attr_mod) & U8_MAX, changed = 0;

	if (attribute < HERMON_MGMT_EV_GUIDS || attribute > HERMON_MGMT_EV_SL2VL)
		return;
	if ((dev->caps.flags & HERMON_CAP_PORT_MGMT_EVENT) &&
	    (attribute != HERMON_MGMT_EV_SL2VL || dev->caps.sl2vl_event))
		return;
	if (attribute == HERMON_MGMT_EV_PORT_INFO) {
		number = port ?: number;
		if (!rdma_is_port_valid(&dev->ibdev, number) || !hermon_port_is_ib(dev, number))
			return;
		changed = port_info_changes(hermon_port(dev, number), (const void *)set->data,
					    (const void *)answer->data);
	}
	hermon_port_changed(dev, number, attribute, changed, answer->data);
}

int hermon_process_mad(struct ib_device *ibdev, int flags, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_mad_hdr *hdr = &in->mad_hdr;
	struct ib_smp *answer = (struct ib_smp *)out;
	struct hermon_dev *dev = to_hdev(ibdev);

	if (!hermon_port_is_ib(dev, number))
		return IB_MAD_RESULT_FAILURE;
	/* Firmware's own traps come in as if from LID 0. */
	if (hdr->method == IB_MGMT_METHOD_TRAP && wc && !wc->slid &&
	    hdr->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		hermon_forward_trap(hermon_port(dev, number), !is_smp(hdr), in);
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	}
	if (!is_for_firmware(hdr))
		return IB_MAD_RESULT_SUCCESS;
	if (ask_firmware(dev, flags, number, wc, grh, in, out))
		return IB_MAD_RESULT_FAILURE;
	if (hdr->method == IB_MGMT_METHOD_TRAP_REPRESS ||
	    (wc && READ_ONCE(hermon_port(dev, number)->closing)))
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	if (is_smp(hdr) && !(answer->status & ~IB_SMP_DIRECTION)) {
		if (hdr->method == IB_MGMT_METHOD_SET)
			snoop(dev, number, (const struct ib_smp *)in, answer);
		/* Older firmware cannot be told a description. */
		if (hdr->attr_id == IB_SMP_ATTR_NODE_DESC) {
			spin_lock(&dev->desc_lock);
			memcpy(answer->data, ibdev->node_desc, IB_DEVICE_NODE_DESC_MAX);
			spin_unlock(&dev->desc_lock);
		}
	}
	if (hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		answer->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

int hermon_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_NODE,
		.in_mod = 1,
		.in = attr->node_desc,
		.in_len = IB_DEVICE_NODE_DESC_MAX,
		.quiet = true,
	};

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return mask ? -EOPNOTSUPP : 0;
	spin_lock(&dev->desc_lock);
	memcpy(ibdev->node_desc, attr->node_desc, IB_DEVICE_NODE_DESC_MAX);
	spin_unlock(&dev->desc_lock);
	/* Firmware that knows this command tells the SM. Without it, the next sweep finds out. */
	hermon_cmd(dev, &cmd);
	return 0;
}
