/* SPDX-License-Identifier: GPL-2.0-only */
/* Receive rings. */
#ifndef HERMON_NET_RX_H
#define HERMON_NET_RX_H

#include "net/ring.h"

/**
 * struct hermon_rx_buffer - one of the buffers of a receive WQE
 * @page: its page, from the ring's pool
 * @offset: where it starts in that page
 * @seg: the data segment that points to it
 */
struct hermon_rx_buffer {
	struct page *page;
	unsigned int offset;
	struct hermon_data_seg *seg;
};

/**
 * struct hermon_rx_ring - a receive ring
 * @ring: what it has in common with a send ring
 * @pool: where its buffers come from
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

#endif
