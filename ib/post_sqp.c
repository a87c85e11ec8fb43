// SPDX-License-Identifier: GPL-2.0-only
/* The packet headers of QP0 and QP1. Software builds them, and the HCA sends them unchecked. */
#include <linux/etherdevice.h>
#include <net/ip.h>
#include <net/ipv6.h>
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

static int hermon_ib_start_ib_headers(const struct hermon_ib_qp *qp, const struct hermon_ib_ah *ah,
				      int payload, bool imm, struct ib_ud_header *h,
				      struct hermon_ib_sqp_headers *out)
{
	bool smi = qp->ibqp.qp_type == IB_QPT_SMI, directed = ah->av.dlid == IB_LID_PERMISSIVE;
	bool grh = ah->av.grh_path_bits & HERMON_HAS_GRH;
	u8 sl = be32_get_bits(ah->av.flow, HERMON_FLOW_SL);
	int err;

	err = ib_ud_header_init(payload, 1, 0, 0, grh, 0, 0, imm, h);
	if (err)
		return err;
	h->lrh.virtual_lane = hermon_ib_sqp_vl(qp, sl);
	/* The SM forbids the use of an SL by mapping it to VL 15. */
	if (!smi && h->lrh.virtual_lane == VL_MANAGEMENT)
		return -EINVAL;
	h->lrh.service_level = sl;
	h->lrh.destination_lid = ah->av.dlid;
	/* The HCA adds the port's LID to the path bits, unless the WQE has KEEP_SLID. */
	h->lrh.source_lid = directed ? IB_LID_PERMISSIVE :
				       cpu_to_be16(ah->av.grh_path_bits & HERMON_PATH_BITS);
	if (grh)
		hermon_ib_fill_grh(&h->grh, ah);
	out->wqe_size = 0;
	out->wqe_imm = FIELD_PREP(HERMON_WQE_MLX_DLID, be16_to_cpu(ah->av.dlid));
	out->wqe_flags = FIELD_PREP(HERMON_WQE_MLX_SL, sl) | (smi ? HERMON_WQE_MLX_VL15 : 0) |
			 (directed ? HERMON_WQE_MLX_KEEP_SLID : 0);
	return 0;
}

/* RoCE v2 keeps an IPv4 address in the last four bytes of a GID. */
static void hermon_ib_fill_ipv4(struct ib_ud_header *h, const struct hermon_ib_ah *ah)
{
	h->ip4.tos = be32_get_bits(ah->av.flow, HERMON_FLOW_TCLASS);
	h->ip4.frag_off = htons(IP_DF);
	h->ip4.ttl = ah->av.hop_limit;
	memcpy(&h->ip4.saddr, ah->ibah.sgid_attr->gid.raw + 12, sizeof(h->ip4.saddr));
	memcpy(&h->ip4.daddr, ah->av.dgid + 12, sizeof(h->ip4.daddr));
	h->ip4.check = ib_ud_ip4_csum(h);
}

static void hermon_ib_fill_ethernet(struct ib_ud_header *h, const struct hermon_ib_ah *ah, u16 type,
				    struct hermon_ib_sqp_headers *out)
{
	u64 dmac = ether_addr_to_u64(ah->l2.dmac);

	/* ib_core splits each address into two fields, which follow each other. */
	memcpy(h->eth.dmac_h, ah->l2.dmac, sizeof(h->eth.dmac_h));
	memcpy(h->eth.dmac_l, ah->l2.dmac + sizeof(h->eth.dmac_h), sizeof(h->eth.dmac_l));
	memcpy(h->eth.smac_h, ah->smac, sizeof(h->eth.smac_h));
	memcpy(h->eth.smac_l, ah->smac + sizeof(h->eth.smac_h), sizeof(h->eth.smac_l));
	h->eth.type = htons(h->vlan_present ? ETH_P_8021Q : type);
	h->vlan.tag = ah->l2.tag;
	h->vlan.type = htons(type);
	out->wqe_size = FIELD_PREP(HERMON_WQE_PRIORITY,
				   be32_get_bits(ah->av.flow, HERMON_FLOW_PRIORITY));
	out->wqe_flags = FIELD_PREP(HERMON_WQE_MAC_HIGH, upper_32_bits(dmac)) |
			 (dmac == ether_addr_to_u64(ah->smac) ? HERMON_WQE_FORCE_LOOPBACK : 0);
	out->wqe_imm = lower_32_bits(dmac);
}

static int hermon_ib_start_roce_headers(const struct hermon_ib_qp *qp,
					const struct hermon_ib_ah *ah, int payload, bool imm,
					struct ib_ud_header *h, struct hermon_ib_sqp_headers *out)
{
	bool v2 = qp->create_flags & HERMON_IB_QP_CREATE_GSI_V2;
	bool tagged = ah->av.port_pd & cpu_to_be32(HERMON_AV_HAS_VLAN);
	bool ipv4;
	int err;

	if (ah->ibah.type != RDMA_AH_ATTR_TYPE_ROCE ||
	    v2 != (hermon_ib_gid_version(ah->ibah.sgid_attr) == HERMON_ROCE_V2))
		return -EINVAL;
	ipv4 = v2 && ipv6_addr_v4mapped((const struct in6_addr *)&ah->ibah.sgid_attr->gid);
	err = ib_ud_header_init(payload, 0, 1, tagged, !v2, !v2 ? 0 : ipv4 ? 4 : 6, v2, imm, h);
	if (err)
		return err;
	hermon_ib_fill_ethernet(h, ah, !v2 ? ETH_P_IBOE : ipv4 ? ETH_P_IP : ETH_P_IPV6, out);
	if (ipv4)
		hermon_ib_fill_ipv4(h, ah);
	else
		hermon_ib_fill_grh(&h->grh, ah);
	h->udp.sport = htons(HERMON_ROCE_SOURCE_PORTS);
	h->udp.dport = htons(ROCE_V2_UDP_DPORT);
	return 0;
}

int hermon_ib_build_sqp_headers(struct hermon_ib_qp *qp, const struct ib_ud_wr *wr,
				struct hermon_ib_sqp_headers *out)
{
	bool smi = qp->ibqp.qp_type == IB_QPT_SMI, imm = wr->wr.opcode == IB_WR_SEND_WITH_IMM;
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
	if (hermon_ib_qp_is_roce(qp))
		err = hermon_ib_start_roce_headers(qp, to_hah(wr->ah), payload, imm, &h, out);
	else
		err = hermon_ib_start_ib_headers(qp, to_hah(wr->ah), payload, imm, &h, out);
	if (err)
		return err;
	h.bth.solicited_event = !!(wr->wr.send_flags & IB_SEND_SOLICITED);
	h.bth.pkey = cpu_to_be16(pkey);
	h.bth.destination_qpn = cpu_to_be32(wr->remote_qpn);
	h.bth.psn = cpu_to_be32(qp->psn++ & HERMON_24BIT);
	h.deth.qkey = cpu_to_be32(wr->remote_qkey & HERMON_QKEY_USE_OWN ? qp->qkey :
									  wr->remote_qkey);
	h.deth.source_qpn = cpu_to_be32(smi ? 0 : 1);
	h.immediate_data = wr->wr.ex.imm_data;
	out->len = ib_ud_header_pack(&h, out->bytes);
	return 0;
}
