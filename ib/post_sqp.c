// SPDX-License-Identifier: GPL-2.0-only
/* The packet headers of QP0 and QP1, which the card leaves to software and does not check. */
#include <rdma/ib_cache.h>

#include "ib/objects.h"

#define VL_MANAGEMENT	15

static u8 virtual_lane(struct hermon_dev *dev, const struct hermon_qp *qp, u8 sl)
{
	u64 table = atomic64_read(&hermon_port(dev, qp->port)->sl2vl);

	return qp->ibqp.qp_type == IB_QPT_SMI ? VL_MANAGEMENT : table >> (60 - 4 * sl) & 0xf;
}

static void fill_grh(struct ib_unpacked_grh *grh, const struct hermon_ah *ah)
{
	grh->traffic_class = be32_get_bits(ah->av.flow, HERMON_FLOW_TCLASS);
	grh->flow_label = ah->av.flow & cpu_to_be32(HERMON_FLOW_LABEL);
	grh->hop_limit = ah->av.hop_limit;
	grh->source_gid = ah->ibah.sgid_attr->gid;
	memcpy(&grh->destination_gid, ah->av.dgid, sizeof(ah->av.dgid));
}

/* Under the send queue's lock. */
int hermon_special_headers(struct hermon_qp *qp, const struct ib_ud_wr *wr,
			   struct hermon_special *out)
{
	bool smi = qp->ibqp.qp_type == IB_QPT_SMI, imm = wr->wr.opcode == IB_WR_SEND_WITH_IMM;
	struct hermon_dev *dev = to_hdev(qp->ibqp.device);
	const struct hermon_ah *ah = to_hah(wr->ah);
	bool directed = ah->av.dlid == IB_LID_PERMISSIVE;
	bool grh = ah->av.grh_path_bits & HERMON_HAS_GRH;
	u8 sl = be32_get_bits(ah->av.flow, HERMON_FLOW_SL);
	struct ib_ud_header h;
	int payload = 0, i, err;
	u16 pkey;

	for (i = 0; i < wr->wr.num_sge; i++)
		payload += wr->wr.sg_list[i].length;
	err = ib_get_cached_pkey(&dev->ibdev, qp->port, smi ? qp->pkey_index : wr->pkey_index,
				 &pkey) ?:
	      ib_ud_header_init(payload, 1, 0, 0, grh, 0, 0, imm, &h);
	if (err)
		return err;

	h.lrh.virtual_lane = virtual_lane(dev, qp, sl);
	/* The SM closes an SL by mapping it to VL 15. */
	if (!smi && h.lrh.virtual_lane == VL_MANAGEMENT)
		return -EINVAL;
	h.lrh.service_level = sl;
	h.lrh.destination_lid = ah->av.dlid;
	/* The card adds the port's LID to the path bits, unless told to keep what is here. */
	h.lrh.source_lid = directed ? IB_LID_PERMISSIVE :
				      cpu_to_be16(ah->av.grh_path_bits & HERMON_PATH_BITS);
	if (grh)
		fill_grh(&h.grh, ah);
	h.bth.solicited_event = !!(wr->wr.send_flags & IB_SEND_SOLICITED);
	h.bth.pkey = cpu_to_be16(pkey);
	h.bth.destination_qpn = cpu_to_be32(wr->remote_qpn);
	h.bth.psn = cpu_to_be32(qp->psn++ & HERMON_24BIT);
	h.deth.qkey = cpu_to_be32(wr->remote_qkey & HERMON_QKEY_USE_OWN ? qp->qkey :
									  wr->remote_qkey);
	h.deth.source_qpn = cpu_to_be32(qp->ibqp.qp_num);
	h.immediate_data = wr->wr.ex.imm_data;

	out->len = ib_ud_header_pack(&h, out->headers);
	out->dlid = be16_to_cpu(ah->av.dlid);
	out->flags = FIELD_PREP(HERMON_WQE_MLX_SL, sl) | (smi ? HERMON_WQE_MLX_VL15 : 0) |
		     (directed ? HERMON_WQE_MLX_KEEP_SLID : 0);
	return 0;
}
