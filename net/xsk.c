// SPDX-License-Identifier: GPL-2.0-only
/*
 * AF_XDP without copies. The WQEs of a queue's two rings point into the memory of a process. The
 * receive ring holds only the frames that the process has offered, so it can run dry.
 *
 * A pool has no lock. Only the receive ring's NAPI uses its receiving half, and only the send
 * ring's NAPI its sending half. The flag that asks for a wakeup to send is never cleared, because
 * the pool keeps it in one byte with that for receiving.
 */
#include <linux/prefetch.h>

#include "net/xsk.h"

/* How many frames are taken from the pool in one call. */
#define BATCH	32

static void hermon_xsk_pass(struct hermon_rx_ring *rx, struct xdp_buff *frame)
{
	u32 meta_len = frame->data - frame->data_meta, len = frame->data_end - frame->data_meta;
	struct sk_buff *skb = napi_alloc_skb(&rx->ring.napi, len);

	if (likely(skb)) {
		skb_put_data(skb, frame->data_meta, len);
		__skb_pull(skb, meta_len);
		hermon_xdp_deliver(rx, skb, meta_len);
	} else {
		hermon_count(rx->ring.stats, HERMON_rx_alloc_failed, 1);
	}
	xsk_buff_free(frame);
}

/* Puts the frames that the process has offered into free WQEs. Returns true if none is left. */
static __always_inline bool hermon_xsk_fill(struct hermon_rx_ring *rx, struct xsk_buff_pool *pool)
{
	u32 prod = rx->xsk_prod, end = rx->ring.cq.cqes.cons_index + rx->ring.mask + 1, count, i;
	struct xdp_buff *frames[BATCH];

	while (prod != end) {
		count = xsk_buff_alloc_batch(pool, frames, min_t(u32, end - prod, BATCH));
		if (!count)
			break;
		for (i = 0; i < count; i++) {
			struct hermon_rx_buffer *buffer = &rx->buffers[prod++ & rx->ring.mask];

			buffer->frame = frames[i];
			buffer->seg->addr = cpu_to_be64(xsk_buff_xdp_get_dma(frames[i]));
		}
	}
	rx->xsk_prod = prod;
	hermon_rx_post_up_to(rx, prod);
	return prod == end;
}

/*
 * Sees to it that a ring which is not full gets the frames that the process offers later.
 * Returns true if NAPI is to go on polling for that.
 */
static noinline bool hermon_xsk_await_frames(struct hermon_rx_ring *rx, int done)
{
	struct hermon_xsk *xsk = rx->xsk;

	if (xsk_uses_need_wakeup(xsk->pool)) {
		xsk_set_rx_need_wakeup(xsk->pool);
		/* Either the process sees the flag, or we see the frames that it has offered. */
		smp_mb();
		hermon_xsk_fill(rx, xsk->pool);
		return false;
	}
	/* This process never says when it has offered frames. A busy one does so very soon. */
	if (done)
		xsk->last_frame = jiffies;
	if (rx->xsk_prod == rx->ring.cq.cqes.cons_index && jiffies - xsk->last_frame <= 1)
		return true;
	schedule_delayed_work(&xsk->retry_work, 1);
	return false;
}

static void hermon_xsk_retry(struct work_struct *work)
{
	hermon_ring_kick(&container_of(work, struct hermon_xsk, retry_work.work)->queue.rx->ring);
}

/* Unlike the other rings, this one must not believe a CQE for a WQE that it has not posted. */
static noinline bool hermon_xsk_bad_cqe(struct hermon_rx_ring *rx, const struct hermon_cqe *cqe,
					struct xdp_buff *frame)
{
	if (rx->ring.cq.cqes.cons_index == rx->xsk_prod) {
		hermon_ring_fail(&rx->ring, cqe);
		return false;
	}
	if (!hermon_rx_bad_cqe(rx, cqe))
		return false;
	xsk_buff_free(frame);
	return true;
}

int hermon_xsk_poll(struct napi_struct *napi, int budget)
{
	struct hermon_rx_ring *rx = container_of(napi, struct hermon_rx_ring, ring.napi);
	struct hermon_cursor *cqes = &rx->ring.cq.cqes;
	struct xsk_buff_pool *pool = rx->xsk->pool;
	u32 packets = 0, bytes = 0;
	struct bpf_prog *prog;
	int done;

	/* netpoll calls with a budget of 0, and then neither the pool nor XDP may be used. */
	if (unlikely(!budget))
		return 0;
	prog = rcu_dereference_bh(rx->ring.net->xdp_prog);
	for (done = 0; done < budget && hermon_cursor_ready(cqes); done++) {
		struct xdp_buff *frame = rx->buffers[cqes->cons_index & rx->ring.mask].frame;
		const struct hermon_cqe *cqe = cqes->next;
		u32 len, verdict;

		/* Read the rest of the CQE only after its owner bit. */
		dma_rmb();
		len = be32_to_cpu(cqe->len);
		if (unlikely(hermon_rx_is_bad(rx, cqe, len) || cqes->cons_index == rx->xsk_prod)) {
			if (!hermon_xsk_bad_cqe(rx, cqe, frame))
				break;
			goto next;
		}
		packets++;
		bytes += len;
		xsk_buff_set_size(frame, len);
		hermon_compat_xsk_sync_for_cpu(frame, pool);
		prefetch(frame->data);
		verdict = hermon_xdp_run(prog, frame);
		if (unlikely(verdict == XDP_PASS))
			hermon_xsk_pass(rx, frame);
		else
			hermon_xdp_dispose(rx, frame, prog, verdict);
next:
		hermon_cursor_advance(cqes);
	}
	hermon_xdp_flush(rx);
	hermon_count_frames(&rx->ring.stats->polled, packets, bytes);
	/* A process that busy-polls runs only this NAPI instance, even when it wants to send. */
	if (unlikely(READ_ONCE(napi->state) & (NAPIF_STATE_IN_BUSY_POLL |
					       NAPIF_STATE_PREFER_BUSY_POLL)))
		napi_schedule(&rx->xdp->tx->ring.napi);
	if (likely(hermon_xsk_fill(rx, pool)))
		xsk_clear_rx_need_wakeup(pool);
	else if (hermon_xsk_await_frames(rx, done))
		return budget;
	return hermon_rx_end_poll(rx, done, budget);
}

/*
 * Gives the process back the frames that have been sent. It is told only their number, so one
 * that was dropped must wait until no frame before it is outstanding.
 */
void hermon_xsk_report_sent(struct hermon_tx_ring *tx)
{
	u32 count = tx->xsk_done;

	tx->xsk_done = 0;
	tx->xsk_posted -= count;
	if (!tx->xsk_posted) {
		count += tx->xsk_dropped;
		tx->xsk_dropped = 0;
	}
	if (count)
		xsk_tx_completed(tx->xsk->pool, count);
}

static void hermon_xsk_post(struct hermon_tx_ring *tx, struct xsk_buff_pool *pool,
			    const struct xdp_desc *desc)
{
	dma_addr_t addr;

	if (unlikely(desc->len > tx->max_len)) {
		hermon_count(tx->ring.stats, HERMON_tx_failed, 1);
		tx->xsk_dropped++;
		return;
	}
	if (unlikely(desc->len < ETH_ZLEN)) {
		hermon_tx_post_copy(tx, xsk_buff_raw_get_data(pool, desc->addr), desc->len,
				    HERMON_TX_XSK);
	} else {
		addr = xsk_buff_raw_get_dma(pool, desc->addr);
		xsk_buff_raw_dma_sync_for_device(pool, addr, desc->len);
		hermon_tx_post_mapped(tx, addr, desc->len, HERMON_TX_XSK);
	}
	hermon_count(tx->ring.stats, HERMON_tx_xsk, 1);
	tx->xsk_posted++;
}

/*
 * The send ring's NAPI calls this after it has completed WQEs. Returns false if it may have left
 * frames for which there is room. Those that find no room are sent after a later completion.
 */
bool hermon_xsk_send(struct hermon_tx_ring *tx)
{
	/* Pairs with hermon_xsk_start(). */
	struct hermon_xsk *xsk = smp_load_acquire(&tx->xsk);
	int wanted, count, peeked, i;

	if (!xsk)
		return true;
	/* After a bad descriptor, the pool yields no more until the earlier ones are given back. */
	hermon_xsk_report_sent(tx);
	__netif_tx_lock(tx->txq, smp_processor_id());
	/* A short frame takes two WQEBBs. */
	wanted = min((hermon_tx_xdp_room(tx) + 1) / 2, NAPI_POLL_WEIGHT);
	for (count = 0; count < wanted; count += peeked) {
		peeked = xsk_tx_peek_release_desc_batch(xsk->pool,
							min(wanted - count, HERMON_XSK_PEEK));
		if (!peeked)
			break;
		for (i = 0; i < peeked; i++)
			hermon_xsk_post(tx, xsk->pool, &xsk->pool->tx_descs[i]);
	}
	if (count)
		hermon_tx_ring_doorbell(tx);
	__netif_tx_unlock(tx->txq);
	hermon_xsk_report_sent(tx);
	return wanted <= 0 || count < wanted;
}

/* Gives the pool to a receive ring that is about to start, and to its send ring, which runs. */
void hermon_xsk_start(struct hermon_rx_ring *rx)
{
	struct hermon_tx_ring *tx = rx->xdp->tx;
	struct hermon_xsk *xsk = rx->xsk;

	xsk->queue.rx = rx;
	hermon_compat_link_rxq(&xsk->queue.rxq, &rx->ring.napi);
	/* The ring that had the pool before has made its last changes. */
	smp_store_release(&tx->xsk, xsk);
	hermon_ring_kick(&tx->ring);
}

/* The receive ring's NAPI has been disabled. */
void hermon_xsk_stop(struct hermon_rx_ring *rx)
{
	cancel_delayed_work_sync(&rx->xsk->retry_work);
}

/* The pool keeps the frames that the ring has not used, for the next ring. */
void hermon_xsk_empty(struct hermon_rx_ring *rx)
{
	while (rx->xsk_prod != rx->ring.cq.cqes.cons_index)
		xsk_buff_free(rx->buffers[--rx->xsk_prod & rx->ring.mask].frame);
}

/* Prepares @pool for the rings of queue @index. This needs no firmware. */
struct hermon_xsk *hermon_xsk_create(struct hermon_net *net, struct xsk_buff_pool *pool, u32 index)
{
	struct hermon_xsk *xsk = kzalloc(sizeof(*xsk), GFP_KERNEL);
	int err;

	if (!xsk)
		return ERR_PTR(-ENOMEM);
	xsk->pool = pool;
	INIT_DELAYED_WORK(&xsk->retry_work, hermon_xsk_retry);
	err = xdp_rxq_info_reg(&xsk->queue.rxq, net->netdev, index, 0);
	if (err)
		goto err_free;
	err = xdp_rxq_info_reg_mem_model(&xsk->queue.rxq, MEM_TYPE_XSK_BUFF_POOL, NULL);
	if (err)
		goto err_unregister;
	err = xsk_pool_dma_map(pool, net->netdev->dev.parent, 0);
	if (err)
		goto err_unregister;
	xsk_pool_set_rxq_info(pool, &xsk->queue.rxq);
	return xsk;

err_unregister:
	xdp_rxq_info_unreg(&xsk->queue.rxq);
err_free:
	kfree(xsk);
	return ERR_PTR(err);
}

/* No ring has the pool any longer. */
void hermon_xsk_destroy(struct hermon_xsk *xsk)
{
	hermon_compat_xsk_unmap(xsk->pool);
	xdp_rxq_info_unreg(&xsk->queue.rxq);
	kfree(xsk);
}
