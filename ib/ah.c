// SPDX-License-Identifier: GPL-2.0-only
/* Address handles. Each UD WQE carries a copy of the address vector, so they take no command. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <rdma/ib_cache.h>

#include "ib/ah.h"
#include "ib/pd.h"

/*
 * If the card lacks the static rate, it gets the next lower code that it has, as under mlx4.
 * The codes are not in order of speed, so that can be a higher rate. 0 is no limit.
 */
static u8 hermon_ib_encode_rate(const struct hermon_dev *dev, u8 rate)
{
	u32 code = min_t(u32, rate + HERMON_RATE_OFFSET, 15);
	u32 usable = dev->caps.static_rates | BIT(IB_RATE_2_5_GBPS + HERMON_RATE_OFFSET);

	if (rate < IB_RATE_2_5_GBPS)
		return 0;
	return __fls(usable & GENMASK(code, 0));
}

/* Fills in all of @av but its protection domain. */
void hermon_ib_encode_av(const struct hermon_dev *dev, const struct rdma_ah_attr *attr,
			 struct hermon_av *av)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);

	*av = (struct hermon_av) {
		.port_pd = be32_encode_bits(rdma_ah_get_port_num(attr) & 3, HERMON_AV_PORT),
		.grh_path_bits = rdma_ah_get_path_bits(attr) & HERMON_PATH_BITS,
		.dlid = cpu_to_be16(rdma_ah_get_dlid(attr)),
		.static_rate = hermon_ib_encode_rate(dev, rdma_ah_get_static_rate(attr)),
		.flow = cpu_to_be32(FIELD_PREP(HERMON_FLOW_SL, rdma_ah_get_sl(attr))),
	};
	if (!(rdma_ah_get_ah_flags(attr) & IB_AH_GRH))
		return;
	av->grh_path_bits |= HERMON_HAS_GRH;
	av->sgid_index = grh->sgid_index;
	av->hop_limit = grh->hop_limit;
	av->flow |= cpu_to_be32(FIELD_PREP(HERMON_FLOW_TCLASS, grh->traffic_class) |
				FIELD_PREP(HERMON_FLOW_LABEL, grh->flow_label));
	memcpy(av->dgid, &grh->dgid, sizeof(av->dgid));
}

void hermon_ib_decode_av(const struct hermon_av *av, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr) { .type = RDMA_AH_ATTR_TYPE_IB };
	rdma_ah_set_port_num(attr, be32_get_bits(av->port_pd, HERMON_AV_PORT));
	rdma_ah_set_dlid(attr, be16_to_cpu(av->dlid));
	rdma_ah_set_path_bits(attr, av->grh_path_bits & HERMON_PATH_BITS);
	rdma_ah_set_sl(attr, be32_get_bits(av->flow, HERMON_FLOW_SL));
	rdma_ah_set_static_rate(attr, max(av->static_rate - HERMON_RATE_OFFSET, 0));
	if (!(av->grh_path_bits & HERMON_HAS_GRH))
		return;
	rdma_ah_set_grh(attr, NULL, be32_get_bits(av->flow, HERMON_FLOW_LABEL), av->sgid_index,
			av->hop_limit, be32_get_bits(av->flow, HERMON_FLOW_TCLASS));
	memcpy(&rdma_ah_retrieve_grh(attr)->dgid, av->dgid, sizeof(av->dgid));
}

/* Turns @attr, which has been decoded as for InfiniBand, into RoCE's. */
void hermon_ib_decode_roce(u8 priority, const u8 *dmac, struct rdma_ah_attr *attr)
{
	attr->type = RDMA_AH_ATTR_TYPE_ROCE;
	memcpy(attr->roce.dmac, dmac, ETH_ALEN);
	rdma_ah_set_sl(attr, priority);
}

/* The address vector is as rdma-core's provider makes it, which real cards are known to tag. */
static int hermon_ib_encode_roce_ah(struct hermon_ib_ah *ah, const struct rdma_ah_attr *attr)
{
	u8 priority = rdma_ah_get_sl(attr) & FIELD_MAX(HERMON_FLOW_PRIORITY);
	u16 vid;
	int err;

	err = rdma_read_gid_l2_fields(rdma_ah_read_grh(attr)->sgid_attr, &vid, ah->smac);
	if (err)
		return err;
	memcpy(ah->l2.dmac, attr->roce.dmac, ETH_ALEN);
	ah->av.flow &= ~cpu_to_be32(HERMON_FLOW_SL);
	ah->av.flow |= be32_encode_bits(priority, HERMON_FLOW_PRIORITY);
	/* The HCA knows a multicast packet by its LID, even though it sends none. */
	if (is_multicast_ether_addr(attr->roce.dmac))
		ah->av.dlid = IB_MULTICAST_LID_BASE;
	if (vid < VLAN_N_VID) {
		ah->av.port_pd |= cpu_to_be32(HERMON_AV_HAS_VLAN);
		ah->l2.tag = cpu_to_be16(priority << VLAN_PRIO_SHIFT | vid);
	}
	return 0;
}

int hermon_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	u32 port = rdma_ah_get_port_num(init->ah_attr);
	struct hermon_ib_ah *ah = to_hah(ibah);
	int err;

	hermon_ib_encode_av(to_hdev(ibah->device), init->ah_attr, &ah->av);
	ah->av.port_pd |= cpu_to_be32(to_hpd(ibah->pd)->pdn);
	if (ibah->type == RDMA_AH_ATTR_TYPE_ROCE && rdma_protocol_roce(ibah->device, port))
		err = hermon_ib_encode_roce_ah(ah, init->ah_attr);
	else
		err = rdma_protocol_ib(ibah->device, port) ? 0 : -EINVAL;
	if (!err)
		hermon_ib_count(ibah->device, HERMON_USED_AHS, 1);
	return err;
}

int hermon_ib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	const struct hermon_ib_ah *ah = to_hah(ibah);

	hermon_ib_decode_av(&ah->av, attr);
	if (ibah->type == RDMA_AH_ATTR_TYPE_ROCE)
		hermon_ib_decode_roce(be32_get_bits(ah->av.flow, HERMON_FLOW_PRIORITY), ah->l2.dmac,
				      attr);
	return 0;
}

int hermon_ib_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	hermon_ib_count(ibah->device, HERMON_USED_AHS, -1);
	return 0;
}
