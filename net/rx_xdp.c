// SPDX-License-Identifier: GPL-2.0-only
/*
 * Receive rings that run an XDP program. As in rx.c, a buffer leaves the ring only once another has
 * taken its place. For a frame in one buffer that happens after the verdict, so XDP_DROP costs no
 * buffer, and XDP_TX only lends it to the send ring. A program can free the fragments of a longer
 * frame, so such a frame leaves the ring before the program runs.
 */
#include <linux/bpf_trace.h>
#include <linux/prefetch.h>

#include "net/rx_xdp.h"

#define GFP_REFILL	(GFP_ATOMIC | __GFP_NOWARN)

static __always_inline dma_addr_t hermon_xdp_addr(const struct hermon_rx_buffer *buffer)
{
	return page_pool_get_dma_addr(buffer->page) + buffer->offset;
}

static __always_inline void hermon_xdp_to_cpu(struct hermon_rx_ring *rx,
					      const struct hermon_rx_buffer *buffer, u32 start,
					      u32 len)
{
	dma_sync_single_range_for_cpu(rx->ring.dma_dev, page_pool_get_dma_addr(buffer->page),
				      buffer->offset + start, len, DMA_BIDIRECTIONAL);
}

/* The program may have written anywhere in the buffer. */
static __always_inline void hermon_xdp_to_hca(struct hermon_rx_ring *rx,
					      const struct hermon_rx_buffer *buffer)
{
	dma_sync_single_range_for_device(rx->ring.dma_dev, page_pool_get_dma_addr(buffer->page),
					 buffer->offset, HERMON_XDP_BUFFER, DMA_BIDIRECTIONAL);
}

/*
 * Replaces @buffer and sends the old one. The replacement is the oldest loan, if the send ring
 * has finished with that. Its completion thus has nothing to free, and the pool is not involved.
 */
static __always_inline bool hermon_xdp_lend(struct hermon_rx_ring *rx, struct hermon_xdp *xdp,
					    struct hermon_tx_ring *tx, u32 cons,
					    const struct hermon_xdp_send *send)
{
	struct hermon_xdp_loan *oldest = &xdp->loans[xdp->taken_back & xdp->loan_mask];
	struct hermon_rx_buffer *buffer = send->buffer;
	struct hermon_xdp_loan loan = { buffer->page, buffer->offset, tx->prod };
	dma_addr_t addr = hermon_xdp_addr(buffer) + send->start;
	u32 loans = xdp->lent - xdp->taken_back;

	if (likely(loans && oldest->counter - cons >= loan.counter - cons)) {
		buffer->page = oldest->page;
		buffer->offset = oldest->offset;
		buffer->seg->addr = cpu_to_be64(hermon_xdp_addr(buffer) + HERMON_XDP_HEADROOM);
		xdp->taken_back++;
	} else if (loans > xdp->loan_mask ||
		   !hermon_rx_fill(rx, buffer, HERMON_XDP_HEADROOM, GFP_REFILL)) {
		return false;
	}
	xdp->loans[xdp->lent++ & xdp->loan_mask] = loan;
	hermon_tx_post_loan(tx, addr, send->len);
	return true;
}

static noinline void hermon_xdp_drop_send(struct hermon_rx_ring *rx,
					  const struct hermon_xdp_send *send)
{
	hermon_count(rx->ring.stats, HERMON_rx_xdp_tx_full, 1);
	if (!send->len)
		xdp_return_frame_rx_napi(send->frame);
}

/* Sends the frames that got XDP_TX, with one taking of the lock and one doorbell. */
void hermon_xdp_send(struct hermon_rx_ring *rx)
{
	struct hermon_xdp *xdp = rx->xdp;
	const struct hermon_xdp_send *send = xdp->sends, *end = send + xdp->num_sends;
	struct netdev_queue *txq = xdp->tx->txq;
	u32 sent = xdp->num_sends;
	struct hermon_tx_ring *tx;

	xdp->num_sends = 0;
	__netif_tx_lock(txq, smp_processor_id());
	tx = rx->ring.net->tx[xdp->tx->ring.index];
	if (likely(tx)) {
		/* Pairs with hermon_tx_complete(): the HCA has finished with the WQEs before. */
		u32 cons = smp_load_acquire(&tx->cons);

		for (; send < end && tx->prod - cons < tx->xdp_capacity; send++) {
			bool posted;

			if (likely(send->len))
				posted = tx == xdp->tx && hermon_xdp_lend(rx, xdp, tx, cons, send);
			else
				posted = hermon_tx_post_frame(tx, send->frame);
			if (likely(posted))
				continue;
			hermon_xdp_drop_send(rx, send);
			sent--;
		}
		hermon_tx_ring_doorbell(tx);
	}
	__netif_tx_unlock(txq);
	for (; unlikely(send < end); send++, sent--)
		hermon_xdp_drop_send(rx, send);
	hermon_count(rx->ring.stats, HERMON_rx_xdp_tx, sent);
}

static __always_inline void hermon_xdp_add_send(struct hermon_rx_ring *rx,
						struct hermon_xdp_send send)
{
	struct hermon_xdp *xdp = rx->xdp;

	xdp->sends[xdp->num_sends++] = send;
	if (unlikely(xdp->num_sends == ARRAY_SIZE(xdp->sends)))
		hermon_xdp_send(rx);
}

/*
 * Only a send ring that does not outlive the buffer's mapping may borrow it. While the rings are
 * being replaced, the queue has another. A frame that needs padding is copied.
 */
static __always_inline bool hermon_xdp_can_lend(const struct hermon_rx_ring *rx, u32 len)
{
	const struct hermon_tx_ring *tx = rx->xdp->tx;

	return len >= ETH_ZLEN && len <= tx->max_len &&
	       READ_ONCE(rx->ring.net->tx[tx->ring.index]) == tx;
}

/* Gives the stack the frame of the present CQE. @meta_len bytes of metadata come before it. */
void hermon_xdp_deliver(struct hermon_rx_ring *rx, struct sk_buff *skb, u32 meta_len)
{
	struct napi_struct *napi = &rx->ring.napi;

	if (meta_len)
		skb_metadata_set(skb, meta_len);
	if (hermon_rx_describe(rx, skb, rx->ring.cq.cqes.next, napi->dev->features))
		hermon_count(rx->ring.stats, HERMON_rx_csum_good, 1);
	skb->protocol = eth_type_trans(skb, napi->dev);
	napi_gro_receive(napi, skb);
}

static void hermon_xdp_pass(struct hermon_rx_ring *rx, struct xdp_buff *frame)
{
	const struct skb_shared_info *shinfo = xdp_get_shared_info_from_buff(frame);
	/* The skb gets the same shared info, with its count cleared and its fragments intact. */
	u32 frags = xdp_buff_has_frags(frame) ? shinfo->nr_frags : 0, i;
	struct sk_buff *skb = napi_build_skb(frame->data_hard_start, HERMON_XDP_BUFFER);

	if (unlikely(!skb)) {
		hermon_count(rx->ring.stats, HERMON_rx_alloc_failed, 1);
		xdp_return_buff(frame);
		return;
	}
	skb_mark_for_recycle(skb);
	skb_reserve(skb, frame->data - frame->data_hard_start);
	__skb_put(skb, frame->data_end - frame->data);
	for (i = 0; i < frags; i++)
		skb_add_rx_frag(skb, i, skb_frag_page(&shinfo->frags[i]),
				skb_frag_off(&shinfo->frags[i]), skb_frag_size(&shinfo->frags[i]),
				HERMON_XDP_BUFFER);
	hermon_xdp_deliver(rx, skb, frame->data - frame->data_meta);
}

/* Carries out any verdict but XDP_PASS, for a frame that has left the ring. */
void hermon_xdp_dispose(struct hermon_rx_ring *rx, struct xdp_buff *frame,
			struct bpf_prog *prog, u32 verdict)
{
	enum hermon_ring_event failure = HERMON_rx_xdp_drop;
	struct net_device *netdev = rx->ring.napi.dev;
	struct hermon_xdp_send send = {};

	switch (verdict) {
	case XDP_REDIRECT:
		/* A broadcast that fails may have queued some copies, which need the flush too. */
		rx->xdp->redirected = true;
		if (likely(!xdp_do_redirect(netdev, frame, prog))) {
			hermon_count(rx->ring.stats, HERMON_rx_xdp_redirect, 1);
			return;
		}
		failure = HERMON_rx_xdp_redirect_fail;
		break;
	case XDP_TX:
		send.frame = xdp_convert_buff_to_frame(frame);
		if (likely(send.frame)) {
			hermon_xdp_add_send(rx, send);
			return;
		}
		failure = HERMON_rx_xdp_tx_full;
		break;
	case XDP_DROP:
	case XDP_ABORTED:
		break;
	default:
		bpf_warn_invalid_xdp_action(netdev, prog, verdict);
	}
	if (verdict != XDP_DROP)
		trace_xdp_exception(netdev, prog, verdict);
	hermon_count(rx->ring.stats, failure, 1);
	xdp_return_buff(frame);
}

static void hermon_xdp_obey(struct hermon_rx_ring *rx, struct xdp_buff *frame,
			    struct bpf_prog *prog, u32 verdict)
{
	if (verdict == XDP_PASS)
		hermon_xdp_pass(rx, frame);
	else
		hermon_xdp_dispose(rx, frame, prog, verdict);
}

/* Takes the frame in @buffer out of the ring, and carries out @verdict. */
static noinline void hermon_xdp_take(struct hermon_rx_ring *rx, struct hermon_rx_buffer *buffer,
				     struct xdp_buff *frame, struct bpf_prog *prog, u32 verdict)
{
	if (likely(hermon_rx_fill(rx, buffer, HERMON_XDP_HEADROOM, GFP_REFILL))) {
		hermon_xdp_obey(rx, frame, prog, verdict);
		return;
	}
	hermon_count(rx->ring.stats, HERMON_rx_alloc_failed, 1);
	hermon_xdp_to_hca(rx, buffer);
}

/* Moves the last @len bytes of a frame from the ring to @frame, for as long as there is memory. */
static bool hermon_xdp_take_frags(struct hermon_rx_ring *rx, struct hermon_rx_buffer *buffer,
				  struct xdp_buff *frame, u32 len)
{
	struct skb_shared_info *shinfo = xdp_get_shared_info_from_buff(frame);

	xdp_buff_set_frags_flag(frame);
	shinfo->nr_frags = 0;
	shinfo->xdp_frags_size = len;
	for (; len; buffer++) {
		u32 part = min_t(u32, len, HERMON_XDP_BUFFER);
		struct hermon_rx_buffer old = *buffer;

		if (!hermon_rx_fill(rx, buffer, 0, GFP_REFILL))
			return false;
		hermon_xdp_to_cpu(rx, &old, 0, part);
		__skb_fill_page_desc_noacc(shinfo, shinfo->nr_frags++, old.page, old.offset, part);
		if (page_is_pfmemalloc(old.page))
			xdp_buff_set_frag_pfmemalloc(frame);
		len -= part;
	}
	return true;
}

/* Deals with a frame of @len bytes that is in several buffers, from @buffer on. */
static noinline void hermon_xdp_receive_long(struct hermon_rx_ring *rx,
					     struct hermon_rx_buffer *buffer,
					     struct bpf_prog *prog, u32 len)
{
	struct hermon_rx_buffer old = *buffer;
	struct xdp_buff frame;

	if (!hermon_rx_fill(rx, buffer, HERMON_XDP_HEADROOM, GFP_REFILL))
		goto err_count;
	hermon_xdp_to_cpu(rx, &old, HERMON_XDP_HEADROOM, HERMON_XDP_LINEAR);
	xdp_init_buff(&frame, HERMON_XDP_BUFFER, &rx->xdp->queue.rxq);
	xdp_prepare_buff(&frame, page_address(old.page) + old.offset, HERMON_XDP_HEADROOM,
			 HERMON_XDP_LINEAR, true);
	if (!hermon_xdp_take_frags(rx, buffer + 1, &frame, len - HERMON_XDP_LINEAR))
		goto err_return;
	hermon_xdp_obey(rx, &frame, prog, hermon_xdp_run(prog, &frame));
	return;

err_return:
	xdp_return_buff(&frame);
err_count:
	hermon_count(rx->ring.stats, HERMON_rx_alloc_failed, 1);
}

/* Deals with a frame of @len bytes that is all in @buffer. */
static __always_inline void hermon_xdp_receive(struct hermon_rx_ring *rx,
					       struct hermon_rx_buffer *buffer,
					       struct xdp_buff *frame, struct bpf_prog *prog,
					       u32 len)
{
	void *start = page_address(buffer->page) + buffer->offset;
	u32 verdict;

	hermon_xdp_to_cpu(rx, buffer, HERMON_XDP_HEADROOM, len);
	prefetchw(start + HERMON_XDP_HEADROOM);
	xdp_prepare_buff(frame, start, HERMON_XDP_HEADROOM, len, true);
	verdict = hermon_xdp_run(prog, frame);
	if (verdict == XDP_DROP) {
		hermon_count(rx->ring.stats, HERMON_rx_xdp_drop, 1);
		hermon_xdp_to_hca(rx, buffer);
	} else if (verdict == XDP_TX && hermon_xdp_can_lend(rx, frame->data_end - frame->data)) {
		hermon_xdp_to_hca(rx, buffer);
		hermon_xdp_add_send(rx, (struct hermon_xdp_send) {
			.buffer = buffer,
			.start = frame->data - frame->data_hard_start,
			.len = frame->data_end - frame->data,
		});
	} else {
		hermon_xdp_take(rx, buffer, frame, prog, verdict);
	}
}

int hermon_xdp_poll(struct napi_struct *napi, int budget)
{
	struct hermon_rx_ring *rx = container_of(napi, struct hermon_rx_ring, ring.napi);
	struct hermon_cursor *cqes = &rx->ring.cq.cqes;
	u32 packets = 0, bytes = 0;
	struct xdp_buff frame;
	struct bpf_prog *prog;
	int done;

	/* netpoll calls with a budget of 0, and then neither the pool nor XDP may be used. */
	if (unlikely(!budget))
		return 0;
	prog = rcu_dereference_bh(rx->ring.net->xdp_prog);
	xdp_init_buff(&frame, HERMON_XDP_BUFFER, &rx->xdp->queue.rxq);
	for (done = 0; done < budget && hermon_cursor_ready(cqes); done++) {
		const struct hermon_cqe *cqe = cqes->next;
		struct hermon_rx_buffer *buffer;
		u32 len;

		/* Read the rest of the CQE only after its owner bit. */
		dma_rmb();
		len = be32_to_cpu(cqe->len);
		if (unlikely(hermon_rx_is_bad(rx, cqe, len))) {
			if (!hermon_rx_bad_cqe(rx, cqe))
				break;
			goto next;
		}
		packets++;
		bytes += len;
		buffer = &rx->buffers[(cqes->cons_index & rx->ring.mask) * rx->buffers_per_wqe];
		if (likely(len <= HERMON_XDP_LINEAR))
			hermon_xdp_receive(rx, buffer, &frame, prog, len);
		else
			hermon_xdp_receive_long(rx, buffer, prog, len);
next:
		hermon_cursor_advance(cqes);
	}
	hermon_xdp_flush(rx);
	hermon_rx_post(rx);
	hermon_count_frames(&rx->ring.stats->polled, packets, bytes);
	return hermon_rx_end_poll(rx, done, budget);
}

/* @loans is the size of the send ring, or 0 if @rx lends no buffers. kvfree() frees the result. */
struct hermon_xdp *hermon_xdp_alloc(struct hermon_rx_ring *rx, u32 loans)
{
	struct hermon_xdp *xdp = kvzalloc(struct_size(xdp, loans, loans), GFP_KERNEL);

	if (!xdp)
		return NULL;
	xdp->queue.rx = rx;
	xdp->loan_mask = loans - 1;
	return xdp;
}

/* Tells the kernel of the ring's page pool. hermon_xdp_empty() also undoes a call that failed. */
int hermon_xdp_register(struct hermon_rx_ring *rx)
{
	struct xdp_rxq_info *rxq = &rx->xdp->queue.rxq;
	int err;

	/* Some kernels would let a program grow a fragment into the next buffer of its page. */
	err = __xdp_rxq_info_reg(rxq, rx->ring.napi.dev, rx->ring.index, rx->ring.napi.napi_id,
				 IS_ALIGNED(HERMON_XDP_BUFFER, PAGE_SIZE) ? HERMON_XDP_BUFFER : 0);
	return err ?: xdp_rxq_info_reg_mem_model(rxq, MEM_TYPE_PAGE_POOL, rx->pool);
}

/* Lets go of the ring's page pool. The send ring has been destroyed. */
void hermon_xdp_empty(struct hermon_rx_ring *rx)
{
	struct hermon_xdp *xdp = rx->xdp;

	for (; xdp->taken_back != xdp->lent; xdp->taken_back++)
		page_pool_put_full_page(rx->pool, xdp->loans[xdp->taken_back & xdp->loan_mask].page,
					false);
	if (xdp_rxq_info_is_reg(&xdp->queue.rxq))
		xdp_rxq_info_unreg(&xdp->queue.rxq);
}

#ifdef HAVE_XDP_HINTS
static const struct hermon_rx_ring *to_rx(const struct xdp_md *context)
{
	const struct xdp_buff *frame = (const void *)context;

	return container_of(frame->rxq, struct hermon_xdp_queue, rxq)->rx;
}

static int hermon_xdp_hash(const struct xdp_md *context, u32 *hash, enum xdp_rss_hash_type *type)
{
	const struct hermon_rx_ring *rx = to_rx(context);
	const struct hermon_cqe *cqe = rx->ring.cq.cqes.next;
	u32 status = be32_to_cpu(cqe->ip_status);

	if (!(rx->ring.napi.dev->features & NETIF_F_RXHASH))
		return -ENODATA;
	*hash = be32_to_cpu(cqe->imm);
	*type = (status & HERMON_CQE_IPV4 ? XDP_RSS_L3_IPV4 : 0) |
		(status & HERMON_CQE_IPV6 ? XDP_RSS_L3_IPV6 : 0) |
		(status & HERMON_CQE_TCP ? XDP_RSS_L4 | XDP_RSS_L4_TCP : 0) |
		(status & HERMON_CQE_UDP ? XDP_RSS_L4 | XDP_RSS_L4_UDP : 0);
	return 0;
}

static int hermon_xdp_timestamp(const struct xdp_md *context, u64 *ns)
{
	const struct hermon_ring *ring = &to_rx(context)->ring;

	if (!ring->timestamps)
		return -ENODATA;
	*ns = ktime_to_ns(hermon_clock_cqe_time(&ring->net->eth->clock, ring->cq.cqes.next));
	return 0;
}

#ifdef HAVE_XDP_TAG_HINT
static int hermon_xdp_tag(const struct xdp_md *context, __be16 *protocol, u16 *tag)
{
	const struct hermon_rx_ring *rx = to_rx(context);
	const struct hermon_cqe *cqe = rx->ring.cq.cqes.next;
	u32 tags = be32_to_cpu(cqe->qpn) & (HERMON_CQE_CTAG | HERMON_CQE_STAG);

	if (!tags || !rx->strip_tags)
		return -ENODATA;
	*protocol = tags & HERMON_CQE_CTAG ? htons(ETH_P_8021Q) : htons(ETH_P_8021AD);
	*tag = be32_get_bits(cqe->sl_slid, HERMON_CQE_TAG);
	return 0;
}
#endif

static const struct xdp_metadata_ops hermon_xdp_hints = {
	.xmo_rx_hash = hermon_xdp_hash,
	.xmo_rx_timestamp = hermon_xdp_timestamp,
#ifdef HAVE_XDP_TAG_HINT
	.xmo_rx_vlan_tag = hermon_xdp_tag,
#endif
};
#endif

/* Says what the interface offers to programs, if the kernel asks. */
void hermon_xdp_init(struct net_device *netdev)
{
#ifdef HAVE_XDP_FEATURES
	netdev->xdp_features = NETDEV_XDP_ACT_BASIC | NETDEV_XDP_ACT_REDIRECT |
			       NETDEV_XDP_ACT_RX_SG | NETDEV_XDP_ACT_NDO_XMIT |
			       NETDEV_XDP_ACT_NDO_XMIT_SG | NETDEV_XDP_ACT_XSK_ZEROCOPY;
#endif
#ifdef HAVE_XDP_HINTS
	netdev->xdp_metadata_ops = &hermon_xdp_hints;
#endif
}
