/* SPDX-License-Identifier: GPL-2.0-only */
/* Receive rings, and the steps that all their poll functions share. */
#ifndef HERMON_NET_RX_H
#define HERMON_NET_RX_H

#include "net/ring.h"
#include "net/stats.h"

#define HERMON_SUM_IS_GOOD	cpu_to_be16(0xffff)

/**
 * struct hermon_rx_buffer - one of the buffers of a receive WQE
 * @page: its page, from the ring's pool
 * @frame: instead, its frame from an AF_XDP pool
 * @offset: where it starts in @page
 * @seg: the data segment that points to it
 */
struct hermon_rx_buffer {
	union {
		struct page *page;
		struct xdp_buff *frame;
	};
	unsigned int offset;
	struct hermon_data_seg *seg;
};

/**
 * struct hermon_rx_ring - a receive ring
 * @ring: what it has in common with a send ring
 * @pool: where its buffers come from, unless it has @xsk
 * @xdp: what it needs to run an XDP program, or NULL
 * @xsk: the AF_XDP pool that its buffers come from, or NULL
 * @xsk_prod: with @xsk, how many WQEs have been posted
 * @buffer_size: bytes in a buffer; the first of a WQE also has room for what an skb needs
 * @buffers_per_wqe: how many the longest frame takes
 * @max_len: how many bytes those hold
 * @strip_tags: as in struct hermon_net_config
 * @dim: the state of adaptive moderation
 * @polls: how many polls have emptied the ring, for @dim
 * @buffers: for each WQE in turn
 */
struct hermon_rx_ring {
	struct hermon_ring ring;
	struct page_pool *pool;
	struct hermon_xdp *xdp;
	struct hermon_xsk *xsk;
	u32 xsk_prod;
	u32 buffer_size, buffers_per_wqe, max_len;
	bool strip_tags;
	struct dim dim;
	u16 polls;
	struct hermon_rx_buffer buffers[];
};

struct hermon_rx_ring *hermon_rx_create(struct hermon_net *net,
					const struct hermon_net_config *config, u32 index, u32 qpn);
void hermon_rx_destroy(struct hermon_rx_ring *rx);
void hermon_rx_start(struct hermon_rx_ring *rx);
void hermon_rx_stop(struct hermon_rx_ring *rx);
bool hermon_rx_bad_cqe(struct hermon_rx_ring *rx, const struct hermon_cqe *cqe);
void hermon_rx_adapt(struct hermon_rx_ring *rx);

/* Gives @buffer a new piece of memory, and forgets the old. */
static __always_inline bool hermon_rx_fill(struct hermon_rx_ring *rx,
					   struct hermon_rx_buffer *buffer, u32 headroom, gfp_t gfp)
{
	unsigned int offset, size = HERMON_XDP_WHOLE_PAGES && rx->xdp ? PAGE_SIZE : rx->buffer_size;
	struct page *page = page_pool_alloc_frag(rx->pool, &offset, size, gfp);

	if (unlikely(!page))
		return false;
	buffer->page = page;
	buffer->offset = offset;
	buffer->seg->addr = cpu_to_be64(page_pool_get_dma_addr(page) + offset + headroom);
	return true;
}

/* Whether a CQE that claims @len bytes has no usable frame. */
static __always_inline bool hermon_rx_is_bad(const struct hermon_rx_ring *rx,
					     const struct hermon_cqe *cqe, u32 len)
{
	return hermon_cqe_is_error(cqe) || len < ETH_HLEN || len > rx->max_len ||
	       (cqe->ip_status & cpu_to_be32(HERMON_CQE_BAD_FCS));
}

/* Tells the stack what the HCA has found out. Returns true if that includes a good checksum. */
static __always_inline bool hermon_rx_describe(struct hermon_rx_ring *rx, struct sk_buff *skb,
					       const struct hermon_cqe *cqe,
					       netdev_features_t features)
{
	bool is_l4 = cqe->ip_status & cpu_to_be32(HERMON_CQE_TCP | HERMON_CQE_UDP);

	skb_record_rx_queue(skb, rx->ring.index);
	if (features & NETIF_F_RXHASH)
		skb_set_hash(skb, be32_to_cpu(cqe->imm),
			     is_l4 ? PKT_HASH_TYPE_L4 : PKT_HASH_TYPE_L3);
	if ((cqe->qpn & cpu_to_be32(HERMON_CQE_CTAG | HERMON_CQE_STAG)) && rx->strip_tags)
		__vlan_hwaccel_put_tag(skb, cqe->qpn & cpu_to_be32(HERMON_CQE_CTAG) ?
					    htons(ETH_P_8021Q) : htons(ETH_P_8021AD),
				       be32_get_bits(cqe->sl_slid, HERMON_CQE_TAG));
	if (unlikely(rx->ring.timestamps))
		skb_hwtstamps(skb)->hwtstamp = hermon_clock_cqe_time(&rx->ring.net->eth->clock,
								     cqe);

	if (!(features & NETIF_F_RXCSUM) || !is_l4 || cqe->checksum != HERMON_SUM_IS_GOOD ||
	    !(cqe->ip_status & cpu_to_be32(HERMON_CQE_IP_OK)))
		return false;
	skb->ip_summed = CHECKSUM_UNNECESSARY;
	return true;
}

/* Posts the WQEs before the counter @prod. */
static __always_inline void hermon_rx_post_up_to(struct hermon_rx_ring *rx, u32 prod)
{
	/* The HCA must see the WQEs' addresses, and the room in the CQ, before the new counter. */
	hermon_cq_update_ci(&rx->ring.cq);
	dma_wmb();
	WRITE_ONCE(*(__be32 *)rx->ring.qp.db.cpu, cpu_to_be32(prod & U16_MAX));
}

/* Posts every WQE whose CQE has been consumed. */
static __always_inline void hermon_rx_post(struct hermon_rx_ring *rx)
{
	hermon_rx_post_up_to(rx, rx->ring.cq.cqes.cons_index + rx->ring.mask + 1);
}

/* Ends a poll that has consumed @done CQEs, and returns what the poll function is to return. */
static __always_inline int hermon_rx_end_poll(struct hermon_rx_ring *rx, int done, int budget)
{
	if (done)
		hermon_stats_read_soon(rx->ring.net);
	if (done == budget)
		return budget;

	if (READ_ONCE(rx->ring.net->adaptive_rx))
		hermon_rx_adapt(rx);
	hermon_ring_complete(&rx->ring, done);
	return done;
}

#endif
