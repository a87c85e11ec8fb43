/* SPDX-License-Identifier: GPL-2.0-only */
/* The packet headers of the special QPs, QP0 and QP1. */
#ifndef HERMON_IB_POST_SQP_H
#define HERMON_IB_POST_SQP_H

#include <rdma/ib_pack.h>

#include "ib/verbs_qp.h"

/**
 * struct hermon_ib_sqp_headers - the headers of one packet from QP0 or QP1
 * @bytes: the headers, as they go on the wire
 * @len: how many of @bytes are used
 * @wqe_size: what the size word of the WQE's control segment must have, beside the size
 * @wqe_flags: likewise its flags
 * @wqe_imm: likewise its last word, which repeats the destination
 */
struct hermon_ib_sqp_headers {
	u8 bytes[IB_ETH_BYTES + IB_VLAN_BYTES + IB_GRH_BYTES + IB_UDP_BYTES + IB_BTH_BYTES +
		 IB_DETH_BYTES + sizeof(__be32)];
	size_t len;
	u32 wqe_size, wqe_flags, wqe_imm;
};

int hermon_ib_build_sqp_headers(struct hermon_ib_qp *qp, const struct ib_ud_wr *wr,
				struct hermon_ib_sqp_headers *out);

#endif
