/* SPDX-License-Identifier: GPL-2.0-only */
/* Address handles, and the HCA's address vectors. */
#ifndef HERMON_IB_AH_H
#define HERMON_IB_AH_H

#include "ib/ib_dev.h"

/**
 * struct hermon_ib_ah - an address handle of a kernel consumer
 * @ibah: ib_core's part
 * @av: the address vector, ready to be copied into a WQE
 * @l2: likewise for RoCE's tag and destination MAC
 * @smac: for RoCE, the source MAC; only QP1 can choose one
 */
struct hermon_ib_ah {
	struct ib_ah ibah;
	struct hermon_av av;
	struct hermon_ud_l2 l2;
	u8 smac[ETH_ALEN];
};

#define to_hah(p)	container_of(p, struct hermon_ib_ah, ibah)

int hermon_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int hermon_ib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int hermon_ib_destroy_ah(struct ib_ah *ibah, u32 flags);
void hermon_ib_encode_av(const struct hermon_dev *dev, const struct rdma_ah_attr *attr,
			 struct hermon_av *av);
void hermon_ib_decode_av(const struct hermon_av *av, struct rdma_ah_attr *attr);
void hermon_ib_decode_roce(u8 priority, const u8 *dmac, struct rdma_ah_attr *attr);

#endif
