// SPDX-License-Identifier: GPL-2.0-only
/* The packet headers of QP0 and QP1. Software builds them, and the HCA sends them unchecked. */
#include <rdma/ib_cache.h>

#include "ib/ah.h"
#include "ib/post_sqp.h"
#include "ib/verbs_port.h"

#define VL_MANAGEMENT	15

static u8 hermon_ib_sqp_vl(const struct hermon_ib_qp *qp, u8 sl)
{
	u64 table = atomic64_read(&hermon_ib_port(to_idev(qp->ibqp.device), qp->port)->sl2vl);

	return qp->ibqp.qp_type == IB_QPT_SMI ? VL_MANAGEMENT : table >> (60 - 4 * sl) & 0xf;
}

static void hermon_ib_fill_grh(struct ib_unpacked_grh *grh, const struct hermon_ib_ah *ah)
{
	grh->traffic_class = be32_get_bits(ah->av.flow, HERMON_FLOW_TCLASS);
	grh->flow_label = ah->av.flow & cpu_to_be32(HERMON_FLOW_LABEL);
	grh->hop_limit = ah->av.hop_limit;
	grh->source_gid = ah->ibah.sgid_attr->gid;
	memcpy(&grh->destination_gid, ah->av.dgid, sizeof(ah->av.dgid));
}

int hermon_ib_build_sqp_headers(struct hermon_ib_qp *qp, const struct ib_ud_wr *wr,
				struct hermon_ib_sqp_headers *out)
{
	bool smi = qp->ibqp.qp_type == IB_QPT_SMI, imm = wr->wr.opcode == IB_WR_SEND_WITH_IMM;
	const struct hermon_ib_ah *ah = to_hah(wr->ah);
	bool directed = ah->av.dlid == IB_LID_PERMISSIVE;
	bool grh = ah->av.grh_path_bits & HERMON_HAS_GRH;
	u8 sl = be32_get_bits(ah->av.flow, HERMON_FLOW_SL);
	struct ib_ud_header h;
	int payload = 0, i, err;
	u16 pkey;

	lockdep_assert_held(&qp->sq.lock);
	for (i = 0; i < wr->wr.num_sge; i++)
		payload += wr->wr.sg_list[i].length;
	err = ib_get_cached_pkey(qp->ibqp.device, qp->port, smi ? qp->pkey_index : wr->pkey_index,
				 &pkey);
	if (err)
		return err;
	err = ib_ud_header_init(payload, 1, 0, 0, grh, 0, 0, imm, &h);
	if (err)
		return err;

	h.lrh.virtual_lane = hermon_ib_sqp_vl(qp, sl);
	/* The SM forbids the use of an SL by mapping it to VL 15. */
	if (!smi && h.lrh.virtual_lane == VL_MANAGEMENT)
		return -EINVAL;
	h.lrh.service_level = sl;
	h.lrh.destination_lid = ah->av.dlid;
	/* The HCA adds the port's LID to the path bits, unless the WQE has KEEP_SLID. */
	h.lrh.source_lid = directed ? IB_LID_PERMISSIVE :
				      cpu_to_be16(ah->av.grh_path_bits & HERMON_PATH_BITS);
	if (grh)
		hermon_ib_fill_grh(&h.grh, ah);
	h.bth.solicited_event = !!(wr->wr.send_flags & IB_SEND_SOLICITED);
	h.bth.pkey = cpu_to_be16(pkey);
	h.bth.destination_qpn = cpu_to_be32(wr->remote_qpn);
	h.bth.psn = cpu_to_be32(qp->psn++ & HERMON_24BIT);
	h.deth.qkey = cpu_to_be32(wr->remote_qkey & HERMON_QKEY_USE_OWN ? qp->qkey :
									  wr->remote_qkey);
	h.deth.source_qpn = cpu_to_be32(qp->ibqp.qp_num);
	h.immediate_data = wr->wr.ex.imm_data;

	out->len = ib_ud_header_pack(&h, out->bytes);
	out->dlid = be16_to_cpu(ah->av.dlid);
	out->wqe_flags = FIELD_PREP(HERMON_WQE_MLX_SL, sl) | (smi ? HERMON_WQE_MLX_VL15 : 0) |
			 (directed ? HERMON_WQE_MLX_KEEP_SLID : 0);
	return 0;
}
