// SPDX-License-Identifier: GPL-2.0-only
/*
 * Receive rings. A buffer goes to the stack only once another has taken its place in the WQE. If
 * there is no memory for that, the frame is dropped and its WQE is posted again as it is. So the
 * ring is always full, and needs no timer to refill it.
 */
#include <linux/prefetch.h>

#include "net/rx.h"
#include "net/rx_xdp.h"
#include "net/xsk.h"

#define HEADROOM	(NET_SKB_PAD + NET_IP_ALIGN)
#define OVERHEAD	(HEADROOM + SKB_DATA_ALIGN(sizeof(struct skb_shared_info)))
/* One small buffer holds a frame of the usual MTU. Longer frames take large ones. */
#define SMALL_BUFFER	SZ_2K
#define LARGE_BUFFER	SZ_4K

/* Replaces @buffer, and makes the @len bytes in the old one visible to the CPU. */
static __always_inline bool hermon_rx_take(struct hermon_rx_ring *rx,
					   struct hermon_rx_buffer *buffer, u32 headroom, u32 len)
{
	dma_sync_single_range_for_cpu(rx->ring.dma_dev, page_pool_get_dma_addr(buffer->page),
				      buffer->offset + headroom, len, DMA_FROM_DEVICE);
	return hermon_rx_fill(rx, buffer, headroom, GFP_ATOMIC | __GFP_NOWARN);
}

/* Adds the last @len bytes of a frame to @skb. Frees @skb and returns NULL on failure. */
static noinline struct sk_buff *hermon_rx_add_frags(struct hermon_rx_ring *rx, struct sk_buff *skb,
						    struct hermon_rx_buffer *buffer, u32 len)
{
	for (; len; buffer++) {
		struct hermon_rx_buffer old = *buffer;
		u32 part = min(len, rx->buffer_size);

		if (!hermon_rx_take(rx, buffer, 0, part)) {
			kfree_skb(skb);
			return NULL;
		}
		skb_add_rx_frag(skb, skb_shinfo(skb)->nr_frags, old.page, old.offset, part,
				rx->buffer_size);
		len -= part;
	}
	return skb;
}

/* Makes an skb of the frame in the WQE at @counter. Returns NULL if there is no memory. */
static __always_inline struct sk_buff *hermon_rx_build_skb(struct hermon_rx_ring *rx, u32 counter,
							   u32 len)
{
	struct hermon_rx_buffer *buffer = &rx->buffers[(counter & rx->ring.mask) *
						       rx->buffers_per_wqe];
	u32 part = min_t(u32, len, rx->buffer_size - OVERHEAD);
	struct page *page = buffer->page;
	void *start = page_address(page) + buffer->offset;
	struct sk_buff *skb;

	if (unlikely(!hermon_rx_take(rx, buffer, HEADROOM, part)))
		return NULL;
	net_prefetch(start + HEADROOM);
	skb = napi_build_skb(start, rx->buffer_size);
	if (unlikely(!skb)) {
		page_pool_recycle_direct(rx->pool, page);
		return NULL;
	}
	skb_mark_for_recycle(skb);
	skb_reserve(skb, HEADROOM);
	__skb_put(skb, part);
	return likely(part == len) ? skb : hermon_rx_add_frags(rx, skb, buffer + 1, len - part);
}

/* Counts a CQE that has no usable frame. Returns false if the ring cannot go on. */
noinline bool hermon_rx_bad_cqe(struct hermon_rx_ring *rx, const struct hermon_cqe *cqe)
{
	/* A frame that was too long costs only its WQE. Any other error has stopped the QP. */
	if (hermon_cqe_is_error(cqe) && cqe->syndrome != HERMON_SYN_LOCAL_LENGTH) {
		hermon_ring_fail(&rx->ring, cqe);
		return false;
	}
	hermon_count(rx->ring.stats, HERMON_rx_bad_completions, 1);
	return true;
}

void hermon_rx_adapt(struct hermon_rx_ring *rx)
{
	struct hermon_frame_count *stats = &rx->ring.stats->polled;
	struct dim_sample sample = {};

	dim_update_sample(++rx->polls, u64_stats_read(&stats->packets),
			  u64_stats_read(&stats->bytes), &sample);
	net_dim(&rx->dim, &sample);
}

static void hermon_rx_dim_work(struct work_struct *work)
{
	struct hermon_rx_ring *rx = container_of(work, struct hermon_rx_ring, dim.work);
	struct dim_cq_moder moder = net_dim_get_rx_moderation(rx->dim.mode, rx->dim.profile_ix);

	if (READ_ONCE(rx->ring.net->adaptive_rx))
		hermon_cq_moderate(&rx->ring.cq, moder.pkts, moder.usec);
	rx->dim.state = DIM_START_MEASURE;
}

static int hermon_rx_poll(struct napi_struct *napi, int budget)
{
	struct hermon_rx_ring *rx = container_of(napi, struct hermon_rx_ring, ring.napi);
	struct hermon_cursor *cqes = &rx->ring.cq.cqes;
	netdev_features_t features = napi->dev->features;
	u32 packets = 0, bytes = 0, good_sums = 0;
	int done;

	/* netpoll calls with a budget of 0, and then the pool must not be used. */
	if (unlikely(!budget))
		return 0;
	for (done = 0; done < budget && hermon_cursor_ready(cqes); done++) {
		const struct hermon_cqe *cqe = cqes->next;
		struct sk_buff *skb;
		u32 len;

		/* Read the rest of the CQE only after its owner bit. */
		dma_rmb();
		len = be32_to_cpu(cqe->len);
		if (unlikely(hermon_rx_is_bad(rx, cqe, len))) {
			if (!hermon_rx_bad_cqe(rx, cqe))
				break;
			goto next;
		}
		skb = hermon_rx_build_skb(rx, cqes->cons_index, len);
		if (unlikely(!skb)) {
			hermon_count(rx->ring.stats, HERMON_rx_alloc_failed, 1);
			goto next;
		}
		packets++;
		bytes += len;
		good_sums += hermon_rx_describe(rx, skb, cqe, features);
		skb->protocol = eth_type_trans(skb, napi->dev);
		napi_gro_receive(napi, skb);
next:
		hermon_cursor_advance(cqes);
	}
	hermon_rx_post(rx);
	hermon_count_frames(&rx->ring.stats->polled, packets, bytes);
	hermon_count(rx->ring.stats, HERMON_rx_csum_good, good_sums);
	return hermon_rx_end_poll(rx, done, budget);
}

/* Lets NAPI deliver the ring's frames. If it has an AF_XDP pool, no other ring uses that now. */
void hermon_rx_start(struct hermon_rx_ring *rx)
{
	if (rx->xsk)
		hermon_xsk_start(rx);
	netif_queue_set_napi(rx->ring.net->netdev, rx->ring.index, NETDEV_QUEUE_TYPE_RX,
			     &rx->ring.napi);
	napi_enable(&rx->ring.napi);
	hermon_ring_kick(&rx->ring);
}

/* Frames are no longer steered to the ring. Delivers those that it has, and stops its NAPI. */
void hermon_rx_stop(struct hermon_rx_ring *rx)
{
	struct hermon_cursor *cqes = &rx->ring.cq.cqes;
	u32 polls = cqes->entries / NAPI_POLL_WEIGHT;

	/* napi_disable() would cut a poll short that has more than its budget left. */
	while (polls-- && !rx->ring.failed && hermon_cursor_ready(cqes)) {
		hermon_ring_kick(&rx->ring);
		usleep_range(100, 200);
	}
	napi_disable(&rx->ring.napi);
	netif_queue_set_napi(rx->ring.net->netdev, rx->ring.index, NETDEV_QUEUE_TYPE_RX, NULL);
	cancel_work_sync(&rx->dim.work);
	if (rx->xsk)
		hermon_xsk_stop(rx);
}

/* Writes all of each WQE but the addresses. */
static void hermon_rx_init_wqes(struct hermon_net *net, struct hermon_rx_ring *rx)
{
	u32 first_len = rx->max_len - (rx->buffers_per_wqe - 1) * rx->buffer_size;
	struct hermon_rx_buffer *buffer = rx->buffers;
	struct hermon_qp *qp = &rx->ring.qp;
	u32 n, i;

	for (n = 0; n <= rx->ring.mask; n++) {
		struct hermon_data_seg *segs = hermon_qp_wqe(qp, &qp->rq, n);

		for (i = 0; i < rx->buffers_per_wqe; i++, buffer++) {
			segs[i].len = cpu_to_be32(i ? rx->buffer_size : first_len);
			segs[i].lkey = cpu_to_be32(net->eth->mr.key);
			buffer->seg = &segs[i];
		}
		if (!is_power_of_2(i))
			segs[i].lkey = cpu_to_be32(HERMON_INVALID_LKEY);
	}
}

static int hermon_rx_create_pool(struct hermon_rx_ring *rx)
{
	struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV | PP_FLAG_PAGE_FRAG,
		.pool_size = rx->ring.mask + 1,
		.nid = dev_to_node(rx->ring.dma_dev),
		.dev = rx->ring.dma_dev,
		.dma_dir = rx->xdp ? DMA_BIDIRECTIONAL : DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
	};

	hermon_compat_link_pool(&params, &rx->ring.napi);
	rx->pool = page_pool_create(&params);
	return PTR_ERR_OR_ZERO(rx->pool);
}

/* Gives every WQE its buffers, and posts it. hermon_rx_empty() also undoes a call that failed. */
static int hermon_rx_fill_wqes(struct hermon_rx_ring *rx)
{
	u32 headroom = rx->xdp ? HERMON_XDP_HEADROOM : HEADROOM, n;
	int err = hermon_rx_create_pool(rx);

	if (err)
		return err;
	for (n = 0; n < (rx->ring.mask + 1) * rx->buffers_per_wqe; n++)
		if (!hermon_rx_fill(rx, &rx->buffers[n], n % rx->buffers_per_wqe ? 0 : headroom,
				    GFP_KERNEL | __GFP_NOWARN))
			return -ENOMEM;
	hermon_rx_post(rx);
	return rx->xdp ? hermon_xdp_register(rx) : 0;
}

/* Gives back the buffers of a ring whose QP is in RESET. */
static void hermon_rx_empty(struct hermon_rx_ring *rx)
{
	u32 n;

	if (rx->xsk)
		hermon_xsk_empty(rx);
	if (IS_ERR_OR_NULL(rx->pool))
		return;
	for (n = 0; n < (rx->ring.mask + 1) * rx->buffers_per_wqe && rx->buffers[n].page; n++)
		page_pool_put_full_page(rx->pool, rx->buffers[n].page, false);
	if (rx->xdp)
		hermon_xdp_empty(rx);
	page_pool_destroy(rx->pool);
}

static struct hermon_rx_ring *hermon_rx_alloc(struct hermon_net *net,
					      const struct hermon_net_config *config, u32 index)
{
	int (*poll)(struct napi_struct *napi, int budget) = hermon_rx_poll;
	u32 longest = config->mtu + HERMON_ETH_OVERHEAD, overhead = OVERHEAD;
	u32 buffer_size = longest + overhead <= SMALL_BUFFER ? SMALL_BUFFER : LARGE_BUFFER;
	struct hermon_xsk *xsk = config->xsks[index];
	struct hermon_rx_ring *rx;
	u32 per_wqe;

	if (xsk) {
		poll = hermon_xsk_poll;
		buffer_size = xsk_pool_get_rx_frame_size(xsk->pool);
		overhead = 0;
	} else if (config->xdp) {
		poll = hermon_xdp_poll;
		buffer_size = HERMON_XDP_BUFFER;
		overhead = HERMON_XDP_BUFFER - HERMON_XDP_LINEAR;
	}
	per_wqe = DIV_ROUND_UP(longest + overhead, buffer_size);
	rx = kvzalloc(struct_size(rx, buffers, config->rx_size * per_wqe), GFP_KERNEL);
	if (!rx)
		return NULL;
	if (xsk || config->xdp) {
		rx->xdp = hermon_xdp_alloc(rx, xsk ? 0 : config->tx_size);
		if (!rx->xdp) {
			kvfree(rx);
			return NULL;
		}
	}
	rx->xsk = xsk;
	rx->buffer_size = buffer_size;
	rx->buffers_per_wqe = per_wqe;
	rx->max_len = per_wqe * buffer_size - overhead;
	rx->strip_tags = config->strip_tags;
	rx->dim.mode = DIM_CQ_PERIOD_MODE_START_FROM_EQE;
	INIT_WORK(&rx->dim.work, hermon_rx_dim_work);
	rx->ring.index = index;
	rx->ring.mask = config->rx_size - 1;
	rx->ring.stats = &net->rx_stats[index];
	rx->ring.timestamps = config->rx_timestamps;
	rx->ring.qp.rq.wqe_cnt = config->rx_size;
	rx->ring.qp.rq.wqe_shift = HERMON_SEG_SHIFT + order_base_2(per_wqe);
	netif_napi_add_config(net->netdev, &rx->ring.napi, poll, index);
	return rx;
}

static void hermon_rx_free(struct hermon_rx_ring *rx)
{
	netif_napi_del(&rx->ring.napi);
	kvfree(rx->xdp);
	kvfree(rx);
}

/*
 * Makes a ring that is ready to receive, and stopped. The caller has allocated @qpn. The ring is
 * full, unless its buffers are to come from an AF_XDP pool.
 */
struct hermon_rx_ring *hermon_rx_create(struct hermon_net *net,
					const struct hermon_net_config *config, u32 index, u32 qpn)
{
	struct hermon_qpc own = {
		.offloads = cpu_to_be32(config->strip_tags ? 0 : HERMON_QPC_KEEP_TAGS),
	};
	struct hermon_rx_ring *rx = hermon_rx_alloc(net, config, index);
	int err;

	if (!rx)
		return ERR_PTR(-ENOMEM);
	rx->ring.qp.queue.number = qpn;
	/* net_dim() starts from its first profile, which is next to no moderation. */
	err = hermon_ring_create(net, &rx->ring, net->adaptive_rx ? NULL : &net->rx_moderation);
	if (err)
		goto err_free;
	hermon_rx_init_wqes(net, rx);
	err = rx->xsk ? 0 : hermon_rx_fill_wqes(rx);
	if (err)
		goto err_empty;
	err = hermon_net_qp_start(net, &rx->ring.qp, &own, HERMON_QP_RTR);
	if (err)
		goto err_empty;
	return rx;

err_empty:
	hermon_rx_empty(rx);
	hermon_ring_destroy(&rx->ring);
err_free:
	hermon_rx_free(rx);
	return ERR_PTR(err);
}

/* Destroys a stopped ring. */
void hermon_rx_destroy(struct hermon_rx_ring *rx)
{
	hermon_qp_reset(&rx->ring.qp);
	hermon_rx_empty(rx);
	hermon_ring_destroy(&rx->ring);
	hermon_rx_free(rx);
}
