/* SPDX-License-Identifier: GPL-2.0-only */
/* Send rings. */
#ifndef HERMON_NET_TX_H
#define HERMON_NET_TX_H

#include "net/ring.h"

/* The longest header that an LSO segment takes. Longer ones are left to software. */
#define HERMON_MAX_LSO_HEADER	204
/* A control segment, an LSO segment, and a data segment for each piece of an skb. */
#define HERMON_MAX_TX_WQE	ALIGN(sizeof(struct hermon_ctrl_seg) +				\
				      sizeof(struct hermon_lso_seg) + HERMON_MAX_LSO_HEADER +	\
				      (1 + MAX_SKB_FRAGS) * HERMON_SEG_SIZE, HERMON_WQEBB_SIZE)

/**
 * struct hermon_tx_slot - one WQEBB of a send ring, and the WQE that starts there
 * @wqebb: its address
 * @skb: the WQE's frame; NULL if no outstanding WQE starts here
 * @bytes: the frame's length; with LSO, that of all segments
 * @packets: how many segments it has
 * @header: bytes of @skb that are in the WQE itself, and so are not mapped
 * @wqebbs: the length of the WQE
 */
struct hermon_tx_slot {
	void *wqebb;
	struct sk_buff *skb;
	u32 bytes;
	u16 packets;
	u8 header, wqebbs;
};

/**
 * struct hermon_tx_ring - a send ring
 * @ring: what it has in common with a receive ring
 * @txq: the stack's queue, whose lock protects the posting of WQEs
 * @addrs: the bus addresses of the WQEs' data, with room for four in each WQEBB
 * @cons: how many WQEBBs have completed
 * @watched_cons: @cons when hermon_tx_is_stuck() last looked
 * @stuck_seconds: for how long it has seen WQEs outstanding and none complete
 * @prod: how many have been posted
 * @capacity: how many may be outstanding while there is still room for any two WQEs
 * @lkey: of every data segment
 * @flags: of every control segment
 * @imm: likewise; 0 except in the self-test
 * @bounce: where a WQE of several WQEBBs is put together
 * @slots: one for each WQEBB
 */
struct hermon_tx_ring {
	struct hermon_ring ring;
	struct netdev_queue *txq;
	dma_addr_t *addrs;
	u32 cons;
	u32 watched_cons, stuck_seconds;

	u32 prod ____cacheline_aligned_in_smp;
	u32 capacity;
	__be32 lkey, flags, imm;
	u8 bounce[HERMON_MAX_TX_WQE] __aligned(sizeof(u64));
	struct hermon_tx_slot slots[];
};

netdev_tx_t hermon_tx_xmit(struct sk_buff *skb, struct net_device *netdev);
int hermon_tx_loop_back(struct hermon_net *net, struct sk_buff *skb);
struct hermon_tx_ring *hermon_tx_create(struct hermon_net *net,
					const struct hermon_net_config *config, u32 index);
void hermon_tx_destroy(struct hermon_tx_ring *tx);
void hermon_tx_start(struct hermon_tx_ring *tx);
void hermon_tx_stop(struct hermon_tx_ring *tx);
bool hermon_tx_is_stuck(struct hermon_tx_ring *tx);
void hermon_tx_drain(struct hermon_tx_ring *tx, unsigned long deadline);

#endif
