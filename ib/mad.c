// SPDX-License-Identifier: GPL-2.0-only
/*
 * Management datagrams that are addressed to this node. Its agents (SMA, PMA and others) are
 * in firmware, but have no access to the wire. ib_core receives each request on QP0 or QP1,
 * the driver passes it to firmware with MAD_IFC, and ib_core sends the answer.
 */
#include "ib/mad.h"
#include "ib/port_event.h"
#include "ib/roce_port.h"
#include "ib/smp.h"
#include "ib/trap.h"

#define CLASS_VENDOR_1		0x09
#define CLASS_VENDOR_2		0x0a
#define PORT_INFO_REREGISTER	BIT(7)

static bool hermon_ib_is_smp(const struct ib_mad_hdr *hdr)
{
	return hdr->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	       hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static bool hermon_ib_is_for_firmware(const struct ib_mad_hdr *hdr)
{
	bool request = hdr->method == IB_MGMT_METHOD_GET || hdr->method == IB_MGMT_METHOD_SET;

	/* SMInfo is for an SM that runs on this host. */
	if (hermon_ib_is_smp(hdr))
		return (request || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS) &&
		       hdr->attr_id != IB_SMP_ATTR_SM_INFO;
	return request && (hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT ||
			   hdr->mgmt_class == IB_MGMT_CLASS_CONG_MGMT ||
			   hdr->mgmt_class == CLASS_VENDOR_1 || hdr->mgmt_class == CLASS_VENDOR_2);
}

static int hermon_ib_ask_firmware(struct hermon_dev *dev, int flags, u32 port,
				  const struct ib_wc *wc, const struct ib_grh *grh,
				  const struct ib_mad *in, struct ib_mad *out)
{
	struct hermon_mad_ifc box = {};
	struct hermon_cmd cmd = hermon_ib_mad_ifc_cmd(port, &box, sizeof(box), out);

	/* Anyone on the fabric can send a MAD that firmware drops. */
	cmd.quiet = true;
	memcpy(box.mad, in, sizeof(box.mad));
	/*
	 * Firmware reports a wrong M_Key or B_Key with a trap that names the sender. So
	 * it checks keys only if @wc describes one. ib_core passes a @wc for a MAD from
	 * the wire, and makes one up for a local directed-route SMP.
	 */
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

/* Returns a mask of HERMON_CHANGED_*. @asked is the SM's Set, and @now firmware's answer. */
static u32 hermon_ib_port_info_changes(struct hermon_ib_port *port,
				       const struct ib_port_info *asked,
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

/*
 * Older firmware raises no event when the SM sets an attribute. So the driver watches the Sets
 * that succeed, and makes up the event. Its HERMON_MGMT_EV_* subtype is the attribute's id.
 */
static void hermon_ib_snoop(struct hermon_ib_dev *idev, u32 number, const struct ib_smp *set,
			    const struct ib_smp *answer)
{
	const struct hermon_caps *caps = &idev->dev->caps;
	u16 attribute = be16_to_cpu(set->attr_id);
	struct hermon_port_event event = {
		.port = number,
		.attribute = attribute,
		.sl2vl = answer->data,
	};

	if (attribute < HERMON_MGMT_EV_GUIDS || attribute > HERMON_MGMT_EV_SL2VL)
		return;
	if ((caps->flags & HERMON_CAP_PORT_MGMT_EVENT) &&
	    (attribute != HERMON_MGMT_EV_SL2VL || caps->sl2vl_event))
		return;
	if (attribute == HERMON_MGMT_EV_PORT_INFO) {
		/* The modifier names the port. 0 means the one that the SMP came in on. */
		if (be32_to_cpu(set->attr_mod) & U8_MAX)
			event.port = be32_to_cpu(set->attr_mod) & U8_MAX;
		if (!rdma_is_port_valid(&idev->ibdev, event.port) ||
		    !hermon_port_is_ib(idev->dev, event.port))
			return;
		event.changed = hermon_ib_port_info_changes(hermon_ib_port(idev, event.port),
							    (const void *)set->data,
							    (const void *)answer->data);
	}
	hermon_ib_port_event(idev, HERMON_DEV_EVENT_PORT_MGMT, &event);
}

int hermon_ib_process_mad(struct ib_device *ibdev, int flags, u32 number, const struct ib_wc *wc,
			  const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			  size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_mad_hdr *hdr = &in->mad_hdr;
	struct ib_smp *answer = (struct ib_smp *)out;
	struct hermon_ib_dev *idev = to_idev(ibdev);
	struct hermon_dev *dev = idev->dev;

	/* What comes over RoCE is for the CM. Only ib_core itself asks for the counters. */
	if (hermon_port_is_eth(dev, number))
		return wc ? IB_MAD_RESULT_SUCCESS :
			    hermon_ib_eth_process_mad(to_idev(ibdev), number, in, out);
	if (!hermon_port_is_ib(dev, number))
		return IB_MAD_RESULT_FAILURE;
	/* Firmware hands its own traps to QP0 or QP1, as if they came from LID 0. */
	if (hdr->method == IB_MGMT_METHOD_TRAP && wc && !wc->slid &&
	    hdr->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		hermon_ib_forward_trap(hermon_ib_port(idev, number), hermon_ib_is_smp(hdr) ? 0 : 1,
				       in);
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	}
	if (!hermon_ib_is_for_firmware(hdr))
		return IB_MAD_RESULT_SUCCESS;
	if (hermon_ib_ask_firmware(dev, flags, number, wc, grh, in, out))
		return IB_MAD_RESULT_FAILURE;
	if (hdr->method == IB_MGMT_METHOD_TRAP_REPRESS ||
	    (wc && READ_ONCE(hermon_ib_port(idev, number)->mad_closing)))
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	if (hermon_ib_is_smp(hdr) && !(answer->status & ~IB_SMP_DIRECTION)) {
		if (hdr->method == IB_MGMT_METHOD_SET)
			hermon_ib_snoop(idev, number, (const struct ib_smp *)in, answer);
		/* Older firmware lacks SET_NODE, and would answer with its own description. */
		if (hdr->attr_id == IB_SMP_ATTR_NODE_DESC) {
			spin_lock(&idev->desc_lock);
			memcpy(answer->data, ibdev->node_desc, IB_DEVICE_NODE_DESC_MAX);
			spin_unlock(&idev->desc_lock);
		}
	}
	if (hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		answer->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

/* With SET_NODE, firmware sends the SM a trap. If it fails, the SM's next sweep will do. */
void hermon_ib_give_node_desc(struct hermon_ib_dev *idev)
{
	u8 desc[IB_DEVICE_NODE_DESC_MAX];
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_NODE,
		.in_mod = 1,
		.in = desc,
		.in_len = sizeof(desc),
		.quiet = true,
	};
	bool changed;

	spin_lock(&idev->desc_lock);
	memcpy(desc, idev->ibdev.node_desc, sizeof(desc));
	changed = idev->has_own_desc;
	spin_unlock(&idev->desc_lock);
	if (changed)
		hermon_cmd(idev->dev, &cmd);
}

int hermon_ib_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr)
{
	struct hermon_ib_dev *idev = to_idev(ibdev);

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return mask ? -EOPNOTSUPP : 0;
	spin_lock(&idev->desc_lock);
	memcpy(ibdev->node_desc, attr->node_desc, IB_DEVICE_NODE_DESC_MAX);
	idev->has_own_desc = true;
	spin_unlock(&idev->desc_lock);
	hermon_ib_give_node_desc(idev);
	return 0;
}
