// SPDX-License-Identifier: GPL-2.0-only
/*
 * Receive rings. A buffer goes to the stack only once another has taken its place in the WQE. If
 * there is no memory for that, the frame is dropped and its WQE is posted again as it is. So the
 * ring is always full, and needs no timer to refill it.
 */
#include <linux/prefetch.h>

#include "net/rx.h"
#include "net/stats.h"

#define HEADROOM	(NET_SKB_PAD + NET_IP_ALIGN)
#define OVERHEAD	(HEADROOM + SKB_DATA_ALIGN(sizeof(struct skb_shared_info)))
/* One small buffer holds a frame of the usual MTU. Longer frames take large ones. */
#define SMALL_BUFFER	SZ_2K
#define LARGE_BUFFER	SZ_4K
#define SUM_IS_GOOD	cpu_to_be16(0xffff)

/* Gives @buffer a new piece of memory, and forgets the old. */
static __always_inline bool hermon_rx_fill(struct hermon_rx_ring *rx,
					   struct hermon_rx_buffer *buffer, u32 headroom, gfp_t gfp)
{
	unsigned int offset;
	struct page *page = page_pool_alloc_frag(rx->pool, &offset, rx->buffer_size, gfp);

	if (unlikely(!page))
		return false;
	buffer->page = page;
	buffer->offset = offset;
	buffer->seg->addr = cpu_to_be64(page_pool_get_dma_addr(page) + offset + headroom);
	return true;
}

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

	if (!(features & NETIF_F_RXCSUM) || !is_l4 || cqe->checksum != SUM_IS_GOOD ||
	    !(cqe->ip_status & cpu_to_be32(HERMON_CQE_IP_OK)))
		return false;
	skb->ip_summed = CHECKSUM_UNNECESSARY;
	return true;
}

/* Counts a CQE that has no usable frame. Returns false if the ring cannot go on. */
static noinline bool hermon_rx_bad_cqe(struct hermon_rx_ring *rx, const struct hermon_cqe *cqe)
{
	/* A frame that was too long costs only its WQE. Any other error has stopped the QP. */
	if (hermon_cqe_is_error(cqe) && cqe->syndrome != HERMON_SYN_LOCAL_LENGTH) {
		hermon_ring_fail(&rx->ring, cqe);
		return false;
	}
	hermon_count(rx->ring.stats, HERMON_rx_bad_completions, 1);
	return true;
}

/* Posts every WQE whose CQE has been consumed. */
static void hermon_rx_post(struct hermon_rx_ring *rx)
{
	u32 prod = rx->ring.cq.cqes.cons_index + rx->ring.mask + 1;

	/* The HCA must see the WQEs' addresses, and the room in the CQ, before the new counter. */
	hermon_cq_update_ci(&rx->ring.cq);
	dma_wmb();
	WRITE_ONCE(*(__be32 *)rx->ring.qp.db.cpu, cpu_to_be32(prod & U16_MAX));
}

static void hermon_rx_adapt(struct hermon_rx_ring *rx)
{
	struct hermon_ring_stats *stats = rx->ring.stats;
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
		if (unlikely(hermon_cqe_is_error(cqe) || len < ETH_HLEN || len > rx->max_len ||
			     (cqe->ip_status & cpu_to_be32(HERMON_CQE_BAD_FCS)))) {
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
	hermon_count_frames(rx->ring.stats, packets, bytes);
	hermon_count(rx->ring.stats, HERMON_rx_csum_good, good_sums);
	if (done)
		hermon_stats_read_soon(rx->ring.net);
	if (done == budget)
		return budget;

	if (READ_ONCE(rx->ring.net->adaptive_rx))
		hermon_rx_adapt(rx);
	hermon_ring_complete(&rx->ring, done);
	return done;
}

/* Lets NAPI deliver the ring's frames. */
void hermon_rx_start(struct hermon_rx_ring *rx)
{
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
}

static int hermon_rx_fill_wqes(struct hermon_net *net, struct hermon_rx_ring *rx)
{
	struct hermon_rx_buffer *buffer = rx->buffers;
	struct hermon_qp *qp = &rx->ring.qp;
	u32 n, i;

	for (n = 0; n <= rx->ring.mask; n++) {
		struct hermon_data_seg *segs = hermon_qp_wqe(qp, &qp->rq, n);

		for (i = 0; i < rx->buffers_per_wqe; i++, buffer++) {
			segs[i].len = cpu_to_be32(rx->buffer_size - (i ? 0 : OVERHEAD));
			segs[i].lkey = cpu_to_be32(net->eth->mr.key);
			buffer->seg = &segs[i];
			if (!hermon_rx_fill(rx, buffer, i ? 0 : HEADROOM,
					    GFP_KERNEL | __GFP_NOWARN))
				return -ENOMEM;
		}
		if (!is_power_of_2(i))
			segs[i].lkey = cpu_to_be32(HERMON_INVALID_LKEY);
	}
	return 0;
}

static int hermon_rx_create_pool(struct hermon_rx_ring *rx)
{
	struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV | PP_FLAG_PAGE_FRAG,
		.pool_size = rx->ring.mask + 1,
		.nid = dev_to_node(rx->ring.dma_dev),
		.dev = rx->ring.dma_dev,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
	};

	hermon_compat_link_pool(&params, &rx->ring.napi);
	rx->pool = page_pool_create(&params);
	return PTR_ERR_OR_ZERO(rx->pool);
}

static void hermon_rx_destroy_pool(struct hermon_rx_ring *rx)
{
	u32 n;

	for (n = 0; n < (rx->ring.mask + 1) * rx->buffers_per_wqe && rx->buffers[n].page; n++)
		page_pool_put_full_page(rx->pool, rx->buffers[n].page, false);
	page_pool_destroy(rx->pool);
}

static struct hermon_rx_ring *hermon_rx_alloc(struct hermon_net *net,
					      const struct hermon_net_config *config, u32 index)
{
	u32 needed = config->mtu + HERMON_ETH_OVERHEAD + OVERHEAD;
	u32 buffer_size = needed <= SMALL_BUFFER ? SMALL_BUFFER : LARGE_BUFFER;
	u32 per_wqe = DIV_ROUND_UP(needed, buffer_size);
	struct hermon_rx_ring *rx;

	rx = kvzalloc(struct_size(rx, buffers, config->rx_size * per_wqe), GFP_KERNEL);
	if (!rx)
		return NULL;
	rx->buffer_size = buffer_size;
	rx->buffers_per_wqe = per_wqe;
	rx->max_len = per_wqe * buffer_size - OVERHEAD;
	rx->strip_tags = config->strip_tags;
	rx->dim.mode = DIM_CQ_PERIOD_MODE_START_FROM_EQE;
	INIT_WORK(&rx->dim.work, hermon_rx_dim_work);
	rx->ring.index = index;
	rx->ring.mask = config->rx_size - 1;
	rx->ring.stats = &net->rx_stats[index];
	rx->ring.timestamps = config->rx_timestamps;
	rx->ring.qp.rq.wqe_cnt = config->rx_size;
	rx->ring.qp.rq.wqe_shift = HERMON_SEG_SHIFT + order_base_2(per_wqe);
	netif_napi_add(net->netdev, &rx->ring.napi, hermon_rx_poll);
	return rx;
}

static void hermon_rx_free(struct hermon_rx_ring *rx)
{
	netif_napi_del(&rx->ring.napi);
	kvfree(rx);
}

/* Makes a full ring that is ready to receive, and stopped. The caller has allocated @qpn. */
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
	err = hermon_rx_create_pool(rx);
	if (err)
		goto err_destroy_ring;
	err = hermon_rx_fill_wqes(net, rx);
	if (err)
		goto err_destroy_pool;
	hermon_rx_post(rx);
	err = hermon_net_qp_start(net, &rx->ring.qp, &own, HERMON_QP_RTR);
	if (err)
		goto err_destroy_pool;
	return rx;

err_destroy_pool:
	hermon_rx_destroy_pool(rx);
err_destroy_ring:
	hermon_ring_destroy(&rx->ring);
err_free:
	hermon_rx_free(rx);
	return ERR_PTR(err);
}

/* Destroys a stopped ring. */
void hermon_rx_destroy(struct hermon_rx_ring *rx)
{
	hermon_qp_reset(&rx->ring.qp);
	hermon_rx_destroy_pool(rx);
	hermon_ring_destroy(&rx->ring);
	hermon_rx_free(rx);
}
