/* SPDX-License-Identifier: GPL-2.0-only */
/* AF_XDP without copies. */
#ifndef HERMON_NET_XSK_H
#define HERMON_NET_XSK_H

#include "net/rx_xdp.h"

/**
 * struct hermon_xsk - an AF_XDP pool that is bound to a queue; it outlives rings and firmware
 * @queue: for the frames of @pool. A socket may read it even while there is no ring.
 * @pool: the frames of a process, mapped for the card
 * @last_frame: when the receive ring last got a frame, in jiffies
 * @retry_work: has the receive ring polled, if it is short of frames and nobody else will
 */
struct hermon_xsk {
	struct hermon_xdp_queue queue;
	struct xsk_buff_pool *pool;
	unsigned long last_frame;
	struct delayed_work retry_work;
};

struct hermon_xsk *hermon_xsk_create(struct hermon_net *net, struct xsk_buff_pool *pool, u32 index);
void hermon_xsk_destroy(struct hermon_xsk *xsk);
void hermon_xsk_start(struct hermon_rx_ring *rx);
void hermon_xsk_stop(struct hermon_rx_ring *rx);
void hermon_xsk_empty(struct hermon_rx_ring *rx);
int hermon_xsk_poll(struct napi_struct *napi, int budget);
bool hermon_xsk_send(struct hermon_tx_ring *tx);
void hermon_xsk_report_sent(struct hermon_tx_ring *tx);

#endif
