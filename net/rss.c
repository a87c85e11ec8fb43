// SPDX-License-Identifier: GPL-2.0-only
/*
 * The RSS QP. The HCA has no indirection table: it adds the low bits of a frame's hash to the
 * number of the first receive QP. So those QPs are consecutive, and their count is a power of two.
 */
#include "net/rss.h"

/* The RSS QP is the base for A0 steering, so it takes the first of this many aligned numbers. */
#define QPNS	BIT(HERMON_A0_MAC_BITS)

static void hermon_rss_fill(const struct hermon_net *net, const struct hermon_net_config *config,
			    u32 first_qpn, struct hermon_qpc *ctx)
{
	struct hermon_rss rss = {
		.members = be32_encode_bits(ilog2(config->rss_rings), HERMON_RSS_LOG_MEMBERS) |
			   cpu_to_be32(first_qpn),
		.default_qpn = cpu_to_be32(first_qpn),
		.function = config->rss_function,
		.fields = HERMON_RSS_IPV4 | HERMON_RSS_TCP4 | HERMON_RSS_IPV6 | HERMON_RSS_TCP6,
	};

	if (net->caps.flags & HERMON_CAP_UDP_RSS) {
		rss.fields |= HERMON_RSS_UDP4 | HERMON_RSS_UDP6;
		rss.udp_members = rss.default_qpn;
	}
	if (rss.function == HERMON_RSS_TOEPLITZ)
		memcpy(rss.key, config->rss_key, sizeof(rss.key));
	*(struct hermon_rss *)((void *)ctx + HERMON_RSS_OFFSET) = rss;
	ctx->flags = cpu_to_be32(HERMON_QPC_RSS);
	ctx->offloads = cpu_to_be32(config->strip_tags ? 0 : HERMON_QPC_KEEP_TAGS);
}

/* @first is the first of the receive rings, which must all be ready to receive. */
int hermon_rss_create(struct hermon_net *net, const struct hermon_net_config *config,
		      struct hermon_rss_qp *rss, const struct hermon_ring *first)
{
	struct hermon_dev *dev = net->eth->dev;
	struct hermon_qp *qp = &rss->qp;
	struct hermon_qpc own = {};
	int err;

	err = hermon_pool_alloc_range(dev, &dev->qps, QPNS, &qp->queue.number);
	if (err)
		return err;
	err = hermon_net_qp_alloc(net, qp, &rss->buf);
	if (err)
		goto err_free_qpns;
	/* The context needs a CQ, although the QP never completes anything. */
	qp->send_cqn = first->cq.queue.number;
	qp->recv_cqn = first->cq.queue.number;
	hermon_rss_fill(net, config, first->qp.queue.number, &own);
	err = hermon_net_qp_start(net, qp, &own, HERMON_QP_RTR);
	if (err)
		goto err_free_memory;
	return 0;

err_free_memory:
	hermon_net_qp_free(qp);
err_free_qpns:
	hermon_pool_free_range(dev, &dev->qps, QPNS, qp->queue.number);
	return err;
}

void hermon_rss_destroy(struct hermon_rss_qp *rss)
{
	struct hermon_dev *dev = rss->qp.dev;

	hermon_qp_reset(&rss->qp);
	hermon_net_qp_free(&rss->qp);
	hermon_pool_free_range(dev, &dev->qps, QPNS, rss->qp.queue.number);
}
