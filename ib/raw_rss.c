// SPDX-License-Identifier: GPL-2.0-only
/* A process's RSS QP: a raw packet QP that has no queues, and passes its frames on to WQs. */

#include <rdma/mlx4-abi.h>

#include "ib/raw_rss.h"
#include "ib/raw_wq.h"

/* The HCA hashes a source and a destination only together. */
#define IPV4	(MLX4_IB_RX_HASH_SRC_IPV4 | MLX4_IB_RX_HASH_DST_IPV4)
#define IPV6	(MLX4_IB_RX_HASH_SRC_IPV6 | MLX4_IB_RX_HASH_DST_IPV6)
#define TCP	(MLX4_IB_RX_HASH_SRC_PORT_TCP | MLX4_IB_RX_HASH_DST_PORT_TCP)
#define UDP	(MLX4_IB_RX_HASH_SRC_PORT_UDP | MLX4_IB_RX_HASH_DST_PORT_UDP)

/* The MLX4_IB_RX_HASH_* fields that the card can hash. */
u64 hermon_ib_rss_fields(const struct hermon_caps *caps)
{
	return IPV4 | IPV6 | TCP | (caps->flags & HERMON_CAP_UDP_RSS ? UDP : 0);
}

static int hermon_ib_encode_fields(u64 asked, u8 *fields)
{
	static const struct {
		u32 asked;
		u8 field;
	} table[] = {
		{ IPV4, HERMON_RSS_IPV4 }, { IPV4 | TCP, HERMON_RSS_TCP4 },
		{ IPV4 | UDP, HERMON_RSS_UDP4 }, { IPV6, HERMON_RSS_IPV6 },
		{ IPV6 | TCP, HERMON_RSS_TCP6 }, { IPV6 | UDP, HERMON_RSS_UDP6 },
	};
	u64 served = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(table); i++) {
		if ((asked & table[i].asked) == table[i].asked) {
			*fields |= table[i].field;
			served |= table[i].asked;
		}
	}
	return served == asked ? 0 : -EOPNOTSUPP;
}

/* In place of sizing the queues and getting their memory. The caller frees qp->rss. */
int hermon_ib_rss_init(struct hermon_ib_qp *qp, const struct ib_qp_init_attr *init,
		       struct ib_udata *udata)
{
	const struct hermon_caps *caps = &to_hdev(qp->ibqp.device)->caps;
	struct ib_wq *first = init->rwq_ind_tbl->ind_tbl[0];
	struct mlx4_ib_create_qp_rss req;
	struct hermon_rss *rss;
	int err;

	err = ib_copy_validate_udata_in(udata, req, reserved1);
	if (err)
		return err;
	if (req.comp_mask || req.reserved1 || memchr_inv(req.reserved, 0, sizeof(req.reserved)) ||
	    req.rx_hash_function != MLX4_IB_RX_HASH_FUNC_TOEPLITZ ||
	    (req.rx_hash_fields_mask & ~hermon_ib_rss_fields(caps)) || init->create_flags ||
	    init->send_cq || init->cap.max_send_wr)
		return -EOPNOTSUPP;
	rss = kzalloc(sizeof(*rss), GFP_KERNEL);
	if (!rss)
		return -ENOMEM;
	qp->rss = rss;
	rss->default_qpn = cpu_to_be32(first->wq_num);
	rss->members = rss->default_qpn |
		       be32_encode_bits(init->rwq_ind_tbl->log_ind_tbl_size,
					HERMON_RSS_LOG_MEMBERS);
	rss->udp_members = req.rx_hash_fields_mask & UDP ? rss->default_qpn : 0;
	rss->function = HERMON_RSS_TOEPLITZ;
	memcpy(rss->key, req.rx_hash_key, sizeof(rss->key));

	/* A context cannot say that it has no queues, so it gets the least, in a WQ's memory. */
	qp->hw.sq = (struct hermon_wq) { .wqe_cnt = 1, .wqe_shift = HERMON_WQEBB_SHIFT };
	qp->hw.rq = (struct hermon_wq) { .wqe_cnt = 1, .wqe_shift = HERMON_SEG_SHIFT };
	qp->hw.buf = hermon_ib_wq_buf(first);
	qp->hw.no_prefetch = true;
	qp->hw.ethernet = true;
	return hermon_ib_encode_fields(req.rx_hash_fields_mask, &rss->fields);
}
