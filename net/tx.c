// SPDX-License-Identifier: GPL-2.0-only
/*
 * Send rings. A WQE takes as many WQEBBs as it needs, and may wrap around the ring's end. Every
 * WQE is signalled, except most of those for XDP_TX. hw/ring.h explains the stamps, which keep the
 * HCA from using what it has prefetched too early.
 *
 * The frames of XDP and AF_XDP share the rings with those of the stack, under the queue's lock.
 * BQL does not count them. They may fill only a part of a ring, so they never stop its queue.
 */
#include <linux/tcp.h>

#include "net/tx.h"
#include "net/xsk.h"

#define SEGS_PER_WQEBB		(HERMON_WQEBB_SIZE / HERMON_SEG_SIZE)
/* The most WQEs that one poll completes. Freeing a frame is cheaper than receiving one. */
#define POLL_BUDGET		256
/* At least one in so many WQEs is signalled. */
#define MAX_QUIET_RUN		16
#define TIMEOUT_SECONDS		5
/* An inline segment ends with its WQEBB. These many bytes fit in the first WQEBB, and in two. */
#define FIRST_INLINE		(HERMON_WQEBB_SIZE - HERMON_SEG_SIZE - sizeof(__be32))
#define MAX_INLINE		(FIRST_INLINE + HERMON_WQEBB_SIZE - sizeof(__be32))

/* The addresses of the WQE at @counter. The array has room past its end for one that wraps. */
static dma_addr_t *hermon_tx_addrs(struct hermon_tx_ring *tx, u32 counter)
{
	return &tx->addrs[(counter & tx->ring.mask) * SEGS_PER_WQEBB];
}

/* Unmaps the head of @skb and its first @frags fragments. Empty pieces were never mapped. */
static __always_inline void hermon_tx_unmap(struct device *dma_dev, const struct sk_buff *skb,
					    u32 header, u32 frags, const dma_addr_t *addr)
{
	const skb_frag_t *frag = skb_shinfo(skb)->frags;

	if (likely(skb_headlen(skb) > header))
		dma_unmap_page(dma_dev, *addr++, skb_headlen(skb) - header, DMA_TO_DEVICE);
	for (; frags--; frag++)
		if (skb_frag_size(frag))
			dma_unmap_page(dma_dev, *addr++, skb_frag_size(frag), DMA_TO_DEVICE);
}

/*
 * Maps @skb, less its first @header bytes, and writes the data segments from @seg on. Empty pieces
 * are left out, since a length of 0 would mean 2 GiB. Returns the end of the segments, or NULL.
 */
static __always_inline void *hermon_tx_map(struct hermon_tx_ring *tx, const struct sk_buff *skb,
					   u32 header, struct hermon_data_seg *seg)
{
	dma_addr_t *first = hermon_tx_addrs(tx, tx->prod), *addr = first;
	const struct skb_shared_info *shinfo = skb_shinfo(skb);
	u32 len = skb_headlen(skb) - header, i;
	struct device *dma_dev = tx->ring.dma_dev;

	if (likely(len)) {
		void *data = skb->data + header;

		/* dma_map_single() would first make sure that this is no vmalloc address. */
		*addr = dma_map_page(dma_dev, virt_to_page(data), offset_in_page(data), len,
				     DMA_TO_DEVICE);
		if (dma_mapping_error(dma_dev, *addr))
			return NULL;
		hermon_tx_set_data(seg++, tx->lkey, *addr++, len);
	}
	for (i = 0; i < shinfo->nr_frags; i++) {
		len = skb_frag_size(&shinfo->frags[i]);
		if (unlikely(!len))
			continue;
		*addr = skb_frag_dma_map(dma_dev, &shinfo->frags[i], 0, len, DMA_TO_DEVICE);
		if (dma_mapping_error(dma_dev, *addr)) {
			hermon_tx_unmap(dma_dev, skb, header, i, first);
			return NULL;
		}
		hermon_tx_set_data(seg++, tx->lkey, *addr++, len);
	}
	return seg;
}

/* Writes the LSO segment, and returns its end. */
static void *hermon_tx_set_lso(struct hermon_tx_ring *tx, struct hermon_tx_slot *slot,
			       const struct sk_buff *skb, struct hermon_lso_seg *lso)
{
	u32 header = skb_tcp_all_headers(skb), mss = skb_shinfo(skb)->gso_size;

	lso->mss_len = cpu_to_be32(FIELD_PREP(HERMON_LSO_MSS, mss) | header);
	skb_copy_from_linear_data(skb, lso->header, header);
	slot->header = header;
	slot->packets = DIV_ROUND_UP(skb->len - header, mss);
	slot->bytes += (slot->packets - 1) * header;
	hermon_count(tx->ring.stats, HERMON_tso_packets, 1);
	return (void *)lso + ALIGN(sizeof(*lso) + header, HERMON_SEG_SIZE);
}

/*
 * Copies a short frame into its WQE, which costs less than mapping it. A frame has at least
 * ETH_ZLEN bytes, so it always takes two WQEBBs. Returns the WQE's size in segments.
 */
static __always_inline u32 hermon_tx_set_inline(struct hermon_tx_ring *tx, const void *data,
						u32 len, __be32 *first)
{
	__be32 *second = hermon_tx_slot(tx, tx->prod + 1)->wqebb;
	u32 rest = len - FIRST_INLINE;

	*first = cpu_to_be32(HERMON_SEG_INLINE | FIRST_INLINE);
	memcpy(first + 1, data, FIRST_INLINE);
	memcpy(second + 1, data + FIRST_INLINE, rest);
	/* The HCA may be prefetching the second WQEBB, and trusts all of it once the stamp goes. */
	dma_wmb();
	WRITE_ONCE(*second, cpu_to_be32(HERMON_SEG_INLINE | rest));
	return SEGS_PER_WQEBB + DIV_ROUND_UP(sizeof(*second) + rest, HERMON_SEG_SIZE);
}

/* Copies the WQE in the bounce buffer to the ring, all but its very first dword. */
static noinline void hermon_tx_copy_wqe(struct hermon_tx_ring *tx, u32 wqebbs)
{
	while (wqebbs--) {
		const __be32 *from = (void *)tx->bounce + wqebbs * HERMON_WQEBB_SIZE;
		__be32 *to = hermon_tx_slot(tx, tx->prod + wqebbs)->wqebb;

		memcpy(to + 1, from + 1, HERMON_WQEBB_SIZE - sizeof(*to));
		/* The HCA may be prefetching this WQEBB, and trusts it once the stamp goes. */
		dma_wmb();
		if (wqebbs)
			WRITE_ONCE(*to, *from);
	}
}

/* Puts a frame in the ring and hands it to the HCA, but rings no doorbell. */
static __always_inline int hermon_tx_post(struct hermon_tx_ring *tx, struct sk_buff *skb,
					  bool *ring_now)
{
	struct hermon_tx_slot *slot = hermon_tx_slot(tx, tx->prod);
	struct skb_shared_info *shinfo = skb_shinfo(skb);
	bool is_long = shinfo->gso_size || shinfo->nr_frags > SEGS_PER_WQEBB - 2;
	struct hermon_ctrl_seg *ctrl = is_long ? tx->bounce : slot->wqebb;
	u32 op = HERMON_OP_SEND, header = 0, wqebbs, size;
	__be32 flags = tx->flags;
	void *end = ctrl + 1;

	slot->bytes = skb->len;
	slot->packets = 1;
	slot->header = 0;
	if (skb->len <= MAX_INLINE && !is_long && !shinfo->nr_frags) {
		size = hermon_tx_set_inline(tx, skb->data, skb->len, end);
		slot->header = skb->len;
	} else {
		if (shinfo->gso_size) {
			op = HERMON_OP_LSO | HERMON_WQE_BIG_LSO_HEADER;
			end = hermon_tx_set_lso(tx, slot, skb, end);
			header = slot->header;
		}
		end = hermon_tx_map(tx, skb, header, end);
		if (unlikely(!end))
			return -ENOMEM;
		size = (end - (void *)ctrl) >> HERMON_SEG_SHIFT;
	}
	wqebbs = DIV_ROUND_UP(size, SEGS_PER_WQEBB);
	if (skb_vlan_tag_present(skb))
		size |= FIELD_PREP(HERMON_WQE_TAG, skb_vlan_tag_get(skb)) | HERMON_WQE_INSERT_CTAG;
	if (skb->ip_summed == CHECKSUM_PARTIAL) {
		flags |= cpu_to_be32(HERMON_WQE_IP_CSUM | HERMON_WQE_L4_CSUM);
		hermon_count(tx->ring.stats, HERMON_tx_chksum_offload, 1);
	}
	ctrl->size = cpu_to_be32(size);
	ctrl->flags = flags;
	ctrl->imm = tx->imm;
	if (is_long)
		hermon_tx_copy_wqe(tx, wqebbs);

	if (unlikely(shinfo->tx_flags & SKBTX_HW_TSTAMP) && tx->ring.timestamps)
		shinfo->tx_flags |= SKBTX_IN_PROGRESS;
	skb_tx_timestamp(skb);
	slot->skb = skb;
	slot->wqebbs = wqebbs;
	op |= hermon_tx_owner(tx, tx->prod);
	WRITE_ONCE(tx->prod, tx->prod + wqebbs);
	*ring_now = __netdev_tx_sent_queue(tx->txq, slot->bytes, netdev_xmit_more());

	/* The HCA may run the WQE, and NAPI may free @skb, as soon as the owner bit is right. */
	dma_wmb();
	WRITE_ONCE(*(__be32 *)slot->wqebb, cpu_to_be32(op));
	return 0;
}

static noinline void hermon_tx_pause_queue(struct hermon_tx_ring *tx)
{
	netif_tx_stop_queue(tx->txq);
	hermon_count(tx->ring.stats, HERMON_queue_stopped, 1);
	/* Pairs with netdev_tx_completed_queue(): NAPI sees the queue stopped, or we see room. */
	smp_mb__after_atomic();
	if (hermon_tx_outstanding(tx) <= tx->capacity)
		netif_tx_start_queue(tx->txq);
}

netdev_tx_t hermon_tx_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_tx_ring *tx = net->tx[skb_get_queue_mapping(skb)];
	/* A frame that is dropped must still ring for those before it. */
	bool ring_now = true;

	if (unlikely(__skb_put_padto(skb, ETH_ZLEN, false) || hermon_tx_post(tx, skb, &ring_now))) {
		hermon_count(tx->ring.stats, HERMON_tx_failed, 1);
		dev_kfree_skb_any(skb);
	}
	if (unlikely(hermon_tx_outstanding(tx) > tx->capacity)) {
		hermon_tx_pause_queue(tx);
		ring_now = true;
	}
	if (ring_now)
		hermon_tx_ring_doorbell(tx);
	return NETDEV_TX_OK;
}

/*
 * Sends a frame that is addressed to its own port on the first ring. The HCA loops it back if the
 * control segment repeats that address. Consumes @skb.
 */
int hermon_tx_loop_back(struct hermon_net *net, struct sk_buff *skb)
{
	u64 mac = ether_addr_to_u64(skb->data);
	struct hermon_tx_ring *tx = net->tx[0];
	__be32 flags = tx->flags;
	bool full;

	__netif_tx_lock_bh(tx->txq);
	full = netif_tx_queue_stopped(tx->txq);
	if (full) {
		kfree_skb(skb);
	} else {
		skb_set_queue_mapping(skb, 0);
		tx->flags |= be32_encode_bits(upper_32_bits(mac), HERMON_WQE_MAC_HIGH);
		tx->imm = cpu_to_be32(lower_32_bits(mac));
		netdev_start_xmit(skb, net->netdev, tx->txq, false);
		tx->flags = flags;
		tx->imm = 0;
	}
	__netif_tx_unlock_bh(tx->txq);
	return full ? -EBUSY : 0;
}

/* Posts a copy of a frame of at most MAX_INLINE bytes, padded to the least length. */
void hermon_tx_post_copy(struct hermon_tx_ring *tx, const void *data, u32 len,
			 enum hermon_tx_kind kind)
{
	struct hermon_ctrl_seg *ctrl = hermon_tx_slot(tx, tx->prod)->wqebb;
	u8 padded[ETH_ZLEN] = {};

	if (len < ETH_ZLEN) {
		data = memcpy(padded, data, len);
		len = ETH_ZLEN;
	}
	hermon_tx_hand_over(tx, hermon_tx_set_inline(tx, data, len, (__be32 *)(ctrl + 1)), len,
			    kind);
}

/* The fragments of @frame. Without any, its shared info is not valid. */
static u32 hermon_tx_frame_frags(struct xdp_frame *frame, const skb_frag_t **frags)
{
	const struct skb_shared_info *shinfo = xdp_get_shared_info_from_frame(frame);

	*frags = shinfo->frags;
	return xdp_frame_has_frags(frame) ? shinfo->nr_frags : 0;
}

/* Unmaps the head of @frame and its first @count fragments. Empty ones were never mapped. */
static void hermon_tx_unmap_frame(struct device *dma_dev, const struct xdp_frame *frame,
				  const skb_frag_t *frag, u32 count, const dma_addr_t *addr)
{
	dma_unmap_single(dma_dev, *addr++, frame->len, DMA_TO_DEVICE);
	for (; count--; frag++)
		if (skb_frag_size(frag))
			dma_unmap_page(dma_dev, *addr++, skb_frag_size(frag), DMA_TO_DEVICE);
}

/* As hermon_tx_map(). The control segment has no address, so its place holds @frame. */
static void *hermon_tx_map_frame(struct hermon_tx_ring *tx, struct xdp_frame *frame,
				 struct hermon_data_seg *seg)
{
	dma_addr_t *first = hermon_tx_addrs(tx, tx->prod) + 1, *addr = first;
	struct device *dma_dev = tx->ring.dma_dev;
	const skb_frag_t *frags;
	u32 count = hermon_tx_frame_frags(frame, &frags), i, len;

	first[-1] = (uintptr_t)frame;
	*addr = dma_map_single(dma_dev, frame->data, frame->len, DMA_TO_DEVICE);
	if (dma_mapping_error(dma_dev, *addr))
		return NULL;
	hermon_tx_set_data(seg++, tx->lkey, *addr++, frame->len);
	for (i = 0; i < count; i++) {
		len = skb_frag_size(&frags[i]);
		if (unlikely(!len))
			continue;
		*addr = skb_frag_dma_map(dma_dev, &frags[i], 0, len, DMA_TO_DEVICE);
		if (dma_mapping_error(dma_dev, *addr)) {
			hermon_tx_unmap_frame(dma_dev, frame, frags, i, first);
			return NULL;
		}
		hermon_tx_set_data(seg++, tx->lkey, *addr++, len);
	}
	return seg;
}

/* Posts an XDP frame from any source. On failure it returns false, and the caller keeps @frame. */
bool hermon_tx_post_frame(struct hermon_tx_ring *tx, struct xdp_frame *frame)
{
	struct hermon_ctrl_seg *ctrl = hermon_tx_slot(tx, tx->prod)->wqebb;
	u32 len = xdp_get_frame_len(frame), size;
	bool is_long = xdp_frame_has_frags(frame);
	void *end;

	if (len <= MAX_INLINE && !is_long) {
		hermon_tx_post_copy(tx, frame->data, len, HERMON_TX_COPY);
		xdp_return_frame(frame);
		return true;
	}
	if (unlikely(len < ETH_ZLEN || len > tx->max_len || !frame->len))
		return false;
	if (is_long)
		ctrl = (void *)tx->bounce;
	end = hermon_tx_map_frame(tx, frame, (void *)(ctrl + 1));
	if (unlikely(!end))
		return false;
	size = (end - (void *)ctrl) >> HERMON_SEG_SHIFT;
	if (is_long)
		hermon_tx_copy_wqe(tx, DIV_ROUND_UP(size, SEGS_PER_WQEBB));
	hermon_tx_hand_over(tx, size, len, HERMON_TX_FRAME);
	return true;
}

/* Sends frames that a program has redirected here. Returns how many it has taken. */
int hermon_tx_xdp_xmit(struct net_device *netdev, int count, struct xdp_frame **frames, u32 flags)
{
	struct hermon_net *net = netdev_priv(netdev);
	u32 cpu = smp_processor_id(), index = cpu % READ_ONCE(netdev->real_num_tx_queues);
	struct netdev_queue *txq = netdev_get_tx_queue(netdev, index);
	struct hermon_tx_ring *tx;
	int sent = -ENETDOWN;

	if (unlikely(flags & ~XDP_XMIT_FLAGS_MASK))
		return -EINVAL;
	__netif_tx_lock(txq, cpu);
	tx = net->tx[index];
	if (likely(tx && netif_carrier_ok(netdev))) {
		for (sent = 0; sent < count && hermon_tx_xdp_room(tx) > 0; sent++)
			if (unlikely(!hermon_tx_post_frame(tx, frames[sent])))
				break;
		hermon_count(tx->ring.stats, HERMON_tx_xdp_xmit, sent);
		hermon_count(tx->ring.stats, HERMON_tx_failed, count - sent);
		/* XDP_XMIT_FLUSH never comes if a devmap's program drops all of the last batch. */
		if (sent)
			hermon_tx_ring_doorbell(tx);
	}
	__netif_tx_unlock(txq);
	return sent;
}

static noinline void hermon_tx_report_time(struct hermon_tx_ring *tx, struct sk_buff *skb,
					   const struct hermon_cqe *cqe)
{
	struct skb_shared_hwtstamps stamps = {
		.hwtstamp = hermon_clock_cqe_time(&tx->ring.net->eth->clock, cqe),
	};

	if (skb_shinfo(skb)->tx_flags & SKBTX_IN_PROGRESS)
		skb_tstamp_tx(skb, &stamps);
}

/* Stamps the WQEBBs from @cons, which is that of @slot, up to @end, which it returns. */
static __always_inline u32 hermon_tx_stamp(struct hermon_tx_ring *tx, struct hermon_tx_slot *slot,
					   u32 cons, u32 end)
{
	do {
		*(__be32 *)slot->wqebb = cpu_to_be32(HERMON_ETH_STAMP | hermon_tx_owner(tx, cons));
		slot = hermon_tx_slot(tx, ++cons);
	} while (cons != end);
	return end;
}

/* Frees the skb of the WQE at @cons, stamps its WQEBBs, and returns the counter after them. */
static __always_inline u32 hermon_tx_release(struct hermon_tx_ring *tx, struct hermon_tx_slot *slot,
					     u32 cons, int napi_budget)
{
	struct sk_buff *skb = slot->skb;
	u32 end = cons + slot->wqebbs;

	hermon_tx_unmap(tx->ring.dma_dev, skb, slot->header, skb_shinfo(skb)->nr_frags,
			hermon_tx_addrs(tx, cons));
	slot->skb = NULL;
	napi_consume_skb(skb, napi_budget);
	return hermon_tx_stamp(tx, slot, cons, end);
}

static noinline void hermon_tx_free_frame(struct hermon_tx_ring *tx, u32 cons)
{
	const dma_addr_t *addrs = hermon_tx_addrs(tx, cons);
	struct xdp_frame *frame = (void *)(uintptr_t)addrs[0];
	const skb_frag_t *frags;
	u32 count = hermon_tx_frame_frags(frame, &frags);

	hermon_tx_unmap_frame(tx->ring.dma_dev, frame, frags, count, addrs + 1);
	xdp_return_frame(frame);
}

/* As hermon_tx_release(), for a WQE that has no skb. */
static __always_inline u32 hermon_tx_release_xdp(struct hermon_tx_ring *tx,
						 struct hermon_tx_slot *slot, u32 cons)
{
	if (slot->kind == HERMON_TX_FRAME)
		hermon_tx_free_frame(tx, cons);
	else if (slot->kind == HERMON_TX_XSK)
		tx->xsk_done++;
	return hermon_tx_stamp(tx, slot, cons, cons + slot->wqebbs);
}

/* Whether @cqe is not the success of the WQE at @cons. */
static __always_inline bool hermon_tx_is_wrong(const struct hermon_tx_ring *tx,
					       const struct hermon_cqe *cqe, u32 cons)
{
	return hermon_cqe_is_error(cqe) || ((be16_to_cpu(cqe->wqe_index) ^ cons) & tx->ring.mask);
}

static bool hermon_tx_is_quiet(const struct hermon_tx_slot *slot)
{
	return !slot->skb && slot->kind == HERMON_TX_QUIET_LOAN;
}

/* The counter of the first signalled WQE from @cons on, or else @prod. */
static __always_inline u32 hermon_tx_skip_quiet(struct hermon_tx_ring *tx, u32 cons, u32 prod)
{
	while (cons != prod && hermon_tx_is_quiet(hermon_tx_slot(tx, cons)))
		cons++;
	return cons;
}

/*
 * Completes the WQEs from @cons on that have no skb, and returns the counter after them. The first
 * CQE is ready. Unless a CQE is the success of the next signalled WQE, the ring has failed.
 */
static noinline u32 hermon_tx_complete_xdp(struct hermon_tx_ring *tx, u32 cons)
{
	struct hermon_cursor *cqes = &tx->ring.cq.cqes;
	u32 packets = 0, bytes = 0;

	do {
		struct hermon_tx_slot *slot;
		u32 prod, signalled;

		/* Read the rest of the CQE, the counter and the slots only after the owner bit. */
		dma_rmb();
		prod = READ_ONCE(tx->prod);
		signalled = hermon_tx_skip_quiet(tx, cons, prod);
		if (unlikely(signalled == prod || hermon_tx_is_wrong(tx, cqes->next, signalled))) {
			hermon_ring_fail(&tx->ring, cqes->next);
			break;
		}
		if (signalled != cons)
			cons = hermon_tx_stamp(tx, hermon_tx_slot(tx, cons), cons, signalled);
		slot = hermon_tx_slot(tx, cons);
		if (slot->skb)
			break;
		if (slot->kind != HERMON_TX_LOAN) {
			packets++;
			bytes += slot->bytes;
		}
		cons = hermon_tx_release_xdp(tx, slot, cons);
		hermon_cursor_advance(cqes);
	} while (hermon_cursor_ready(cqes));
	hermon_count_frames(&tx->ring.stats->polled, packets, bytes);
	return cons;
}

/* Returns false if it has left CQEs unread. @napi_budget is 0 under netpoll. */
static bool hermon_tx_complete(struct hermon_tx_ring *tx, int napi_budget)
{
	struct hermon_cursor *cqes = &tx->ring.cq.cqes;
	u32 cons = tx->cons, packets = 0, bytes = 0, n;

	for (n = 0; n < POLL_BUDGET && hermon_cursor_ready(cqes); n++) {
		struct hermon_tx_slot *slot = hermon_tx_slot(tx, cons);
		const struct hermon_cqe *cqe = cqes->next;

		/* Read the rest of the CQE, and the slot, only after the owner bit. */
		dma_rmb();
		if (unlikely(!slot->skb || hermon_tx_is_wrong(tx, cqe, cons))) {
			/* netpoll may run in an interrupt, where no XDP frame can be freed. */
			if (!napi_budget || tx->ring.failed)
				break;
			cons = hermon_tx_complete_xdp(tx, cons);
			continue;
		}
		if (unlikely(tx->ring.timestamps))
			hermon_tx_report_time(tx, slot->skb, cqe);
		packets += slot->packets;
		bytes += slot->bytes;
		cons = hermon_tx_release(tx, slot, cons, napi_budget);
		hermon_cursor_advance(cqes);
	}
	/* The CQ must have room for the CQEs of new WQEs before there is room for those WQEs. */
	hermon_cq_update_ci(&tx->ring.cq);
	/* Pairs with the sender's read of cons, on which its writes to the slots depend. */
	smp_store_release(&tx->cons, cons);
	hermon_count_frames(&tx->ring.stats->polled, packets, bytes);
	netdev_tx_completed_queue(tx->txq, packets, bytes);
	return n < POLL_BUDGET;
}

static __always_inline int hermon_tx_end_poll(struct hermon_tx_ring *tx, bool done, int budget)
{
	/* Wait for some room, or the queue would stop again after every frame. */
	if (unlikely(netif_tx_queue_stopped(tx->txq)) &&
	    hermon_tx_outstanding(tx) <= tx->capacity - tx->capacity / 8)
		netif_tx_wake_queue(tx->txq);
	/* netpoll calls with a budget of 0, and then NAPI must not be completed. */
	if (!done || !budget)
		return budget;
	hermon_ring_complete(&tx->ring, 0);
	return 0;
}

static int hermon_tx_poll(struct napi_struct *napi, int budget)
{
	struct hermon_tx_ring *tx = container_of(napi, struct hermon_tx_ring, ring.napi);

	return hermon_tx_end_poll(tx, hermon_tx_complete(tx, budget), budget);
}

/* The poll function of a ring whose queue has an AF_XDP pool. */
static int hermon_tx_poll_xsk(struct napi_struct *napi, int budget)
{
	struct hermon_tx_ring *tx = container_of(napi, struct hermon_tx_ring, ring.napi);
	bool done = hermon_tx_complete(tx, budget);

	if (budget && !hermon_xsk_send(tx))
		done = false;
	return hermon_tx_end_poll(tx, done, budget);
}

/* Makes this the ring of its queue, and lets NAPI complete WQEs, and so wake the queue. */
void hermon_tx_start(struct hermon_tx_ring *tx)
{
	__netif_tx_lock_bh(tx->txq);
	WRITE_ONCE(tx->ring.net->tx[tx->ring.index], tx);
	__netif_tx_unlock_bh(tx->txq);
	netif_queue_set_napi(tx->ring.net->netdev, tx->ring.index, NETDEV_QUEUE_TYPE_TX,
			     &tx->ring.napi);
	napi_enable(&tx->ring.napi);
	hermon_ring_kick(&tx->ring);
}

/* From here on nobody gives the ring a frame, and nothing wakes its queue. */
void hermon_tx_stop(struct hermon_tx_ring *tx)
{
	napi_disable(&tx->ring.napi);
	netif_queue_set_napi(tx->ring.net->netdev, tx->ring.index, NETDEV_QUEUE_TYPE_TX, NULL);
	__netif_tx_lock_bh(tx->txq);
	netif_tx_stop_queue(tx->txq);
	WRITE_ONCE(tx->ring.net->tx[tx->ring.index], NULL);
	/* A redirect leaves the doorbell to its last batch, which this ring will not get. */
	if (hermon_tx_outstanding(tx))
		hermon_tx_ring_doorbell(tx);
	__netif_tx_unlock_bh(tx->txq);
}

/* Whether a signalled WQE is outstanding. A caller that races with NAPI gets only a guess. */
static bool hermon_tx_awaits_cqe(struct hermon_tx_ring *tx)
{
	u32 cons = READ_ONCE(tx->cons), count = min(READ_ONCE(tx->prod) - cons, tx->ring.mask);

	return hermon_tx_skip_quiet(tx, cons, cons + count) != cons + count;
}

/*
 * Called once a second while the link is up. The stack's own watchdog would not do, because it
 * looks only at a queue that is full. TCP never fills one while its last frame is still there.
 */
bool hermon_tx_is_stuck(struct hermon_tx_ring *tx)
{
	u32 cons = READ_ONCE(tx->cons);

	if (cons != tx->watched_cons || !hermon_tx_awaits_cqe(tx)) {
		tx->watched_cons = cons;
		tx->stuck_seconds = 0;
	}
	if (++tx->stuck_seconds <= TIMEOUT_SECONDS)
		return false;
	tx->stuck_seconds = 0;
	hermon_net_log(warn, tx->ring.net,
		       "send ring %u is stuck: producer index %u, consumer index %u\n",
		       tx->ring.index, READ_ONCE(tx->prod), cons);
	return true;
}

/* Gives the frames of a stopped ring until @deadline to leave. */
void hermon_tx_drain(struct hermon_tx_ring *tx, unsigned long deadline)
{
	for (;;) {
		local_bh_disable();
		hermon_tx_complete(tx, POLL_BUDGET);
		local_bh_enable();
		if (!hermon_tx_awaits_cqe(tx) || tx->ring.failed ||
		    time_after(jiffies, deadline) || hermon_has_fatal_error(tx->ring.qp.dev))
			return;
		usleep_range(100, 200);
	}
}

static int hermon_tx_start_qp(struct hermon_net *net, struct hermon_tx_ring *tx)
{
	struct hermon_qpc own = {};
	u32 n;

	for (n = 0; n <= tx->ring.mask; n++) {
		tx->slots[n].wqebb = hermon_qp_wqe(&tx->ring.qp, &tx->ring.qp.sq, n);
		*(__be32 *)tx->slots[n].wqebb = cpu_to_be32(HERMON_SQ_STAMP);
	}
	return hermon_net_qp_start(net, &tx->ring.qp, &own, HERMON_QP_RTS);
}

static struct hermon_tx_ring *hermon_tx_alloc(struct hermon_net *net,
					      const struct hermon_net_config *config, u32 index)
{
	u32 size = config->tx_size;
	struct hermon_tx_ring *tx = kvzalloc(struct_size(tx, slots, size), GFP_KERNEL);

	if (!tx)
		return NULL;
	tx->addrs = kvcalloc(size * SEGS_PER_WQEBB + MAX_SKB_FRAGS, sizeof(*tx->addrs), GFP_KERNEL);
	if (!tx->addrs) {
		kvfree(tx);
		return NULL;
	}
	tx->txq = netdev_get_tx_queue(net->netdev, index);
	/* NAPI may wake a queue just after it has filled up again, which lets one more WQE in. */
	tx->capacity = size - hermon_sq_headroom(HERMON_WQEBB_SHIFT) -
		       2 * HERMON_MAX_TX_WQE / HERMON_WQEBB_SIZE;
	tx->xdp_capacity = tx->capacity - tx->capacity / 4;
	tx->quiet_mask = rounddown_pow_of_two(clamp_t(u32, tx->capacity / 4, 1, MAX_QUIET_RUN)) - 1;
	tx->max_len = config->mtu + HERMON_ETH_OVERHEAD - ETH_FCS_LEN;
	tx->lkey = cpu_to_be32(net->eth->mr.key);
	tx->flags = cpu_to_be32(HERMON_WQE_SIGNAL | HERMON_WQE_NO_ICRC);
	tx->ring.index = index;
	tx->ring.mask = size - 1;
	tx->ring.stats = &net->tx_stats[index];
	tx->ring.qp.sq = (struct hermon_wq) { .wqe_cnt = size, .wqe_shift = HERMON_WQEBB_SHIFT };
	netif_napi_add_tx(net->netdev, &tx->ring.napi,
			  config->xsks[index] ? hermon_tx_poll_xsk : hermon_tx_poll);
	return tx;
}

static void hermon_tx_free(struct hermon_tx_ring *tx)
{
	netif_napi_del(&tx->ring.napi);
	kvfree(tx->addrs);
	kvfree(tx);
}

/* Makes a ring that is ready to send, and stopped. */
struct hermon_tx_ring *hermon_tx_create(struct hermon_net *net,
					const struct hermon_net_config *config, u32 index)
{
	struct hermon_tx_ring *tx = hermon_tx_alloc(net, config, index);
	int err;

	if (!tx)
		return ERR_PTR(-ENOMEM);
	tx->ring.timestamps = config->tx_timestamps;
	if (config->loopback)
		tx->flags |= cpu_to_be32(HERMON_WQE_FORCE_LOOPBACK);
	err = hermon_qp_alloc(net->eth->dev, &tx->ring.qp, false);
	if (err)
		goto err_free;
	err = hermon_ring_create(net, &tx->ring, &net->tx_moderation);
	if (err)
		goto err_free_qpn;
	err = hermon_tx_start_qp(net, tx);
	if (err)
		goto err_destroy;
	return tx;

err_destroy:
	hermon_ring_destroy(&tx->ring);
err_free_qpn:
	hermon_qp_free(&tx->ring.qp);
err_free:
	hermon_tx_free(tx);
	return ERR_PTR(err);
}

/* Destroys a stopped ring, and drops the frames that it has not sent. */
void hermon_tx_destroy(struct hermon_tx_ring *tx)
{
	hermon_qp_reset(&tx->ring.qp);
	while (tx->cons != tx->prod) {
		struct hermon_tx_slot *slot = hermon_tx_slot(tx, tx->cons);

		tx->cons = slot->skb ? hermon_tx_release(tx, slot, tx->cons, 0) :
				       hermon_tx_release_xdp(tx, slot, tx->cons);
	}
	if (tx->xsk)
		hermon_xsk_report_sent(tx);
	hermon_ring_destroy(&tx->ring);
	hermon_qp_free(&tx->ring.qp);
	hermon_tx_free(tx);
}
