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

/* What is to be done when a WQE that has no skb completes. */
enum hermon_tx_kind {
	HERMON_TX_COPY,		/* nothing: its data is inline */
	HERMON_TX_LOAN,		/* nothing: its data is in a receive ring's buffer */
	HERMON_TX_QUIET_LOAN,	/* likewise, and it has no CQE of its own */
	HERMON_TX_FRAME,	/* an xdp_frame is unmapped and freed */
	HERMON_TX_XSK,		/* the AF_XDP pool is told */
};

/**
 * struct hermon_tx_slot - one WQEBB of a send ring, and the WQE that starts there
 * @wqebb: its address
 * @skb: the WQE's frame; NULL if it is not the stack's, or if no outstanding WQE starts here
 * @bytes: the frame's length; with LSO, that of all segments
 * @packets: how many segments it has
 * @header: bytes of @skb that are in the WQE itself, and so are not mapped
 * @kind: without @skb, an enum hermon_tx_kind
 * @wqebbs: the length of the WQE
 */
struct hermon_tx_slot {
	void *wqebb;
	struct sk_buff *skb;
	u32 bytes;
	u16 packets;
	union {
		u8 header, kind;
	};
	u8 wqebbs;
};

/**
 * struct hermon_tx_ring - a send ring
 * @ring: what it has in common with a receive ring
 * @txq: the stack's queue, whose lock protects the posting of WQEs
 * @addrs: the bus addresses of the WQEs' data, with room for four in each WQEBB
 * @cons: how many WQEBBs have completed
 * @watched_cons: @cons when hermon_tx_is_stuck() last looked
 * @stuck_seconds: for how long it has seen WQEs outstanding and none complete
 * @xsk: the AF_XDP pool that it sends from; NULL until no other ring uses that
 * @xsk_posted: how many WQEs have frames of @xsk that it has not had back
 * @xsk_done: how many of those have completed
 * @xsk_dropped: how many other frames it has not had back
 * @prod: how many WQEBBs have been posted
 * @capacity: how many may be outstanding while there is still room for any two WQEs
 * @xdp_capacity: with this many outstanding, only the stack may post
 * @quiet_mask: a loan is signalled only if its counter has none of these bits
 * @max_len: the longest frame that XDP may send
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
	struct hermon_xsk *xsk;
	u32 xsk_posted, xsk_done, xsk_dropped;

	u32 prod ____cacheline_aligned_in_smp;
	u32 capacity, xdp_capacity, quiet_mask, max_len;
	__be32 lkey, flags, imm;
	u8 bounce[HERMON_MAX_TX_WQE] __aligned(sizeof(u64));
	struct hermon_tx_slot slots[];
};

static inline struct hermon_tx_slot *hermon_tx_slot(struct hermon_tx_ring *tx, u32 counter)
{
	return &tx->slots[counter & tx->ring.mask];
}

/* The owner bit that makes the WQEBB at @counter valid. */
static inline u32 hermon_tx_owner(const struct hermon_tx_ring *tx, u32 counter)
{
	return counter & (tx->ring.mask + 1) ? HERMON_WQE_OWNER : 0;
}

static inline u32 hermon_tx_outstanding(const struct hermon_tx_ring *tx)
{
	return READ_ONCE(tx->prod) - READ_ONCE(tx->cons);
}

static __always_inline void hermon_tx_set_data(struct hermon_data_seg *seg, __be32 lkey,
					       dma_addr_t addr, u32 len)
{
	seg->len = cpu_to_be32(len);
	seg->lkey = lkey;
	seg->addr = cpu_to_be64(addr);
}

static inline void hermon_tx_ring_doorbell(struct hermon_tx_ring *tx)
{
	struct hermon_dev *dev = tx->ring.qp.dev;

	/* The chip may be in reset after a fatal error. That waits for this RCU reader. */
	if (!hermon_has_fatal_error(dev))
		hermon_write(FIELD_PREP(HERMON_SEND_DB_QPN, tx->ring.qp.queue.number),
			     hermon_kernel_uar(dev) + HERMON_UAR_SEND);
}

/*
 * The functions that post a frame of XDP or AF_XDP ring no doorbell. Their caller holds the
 * queue's lock, and has seen that this is above 0. It is a number of WQEBBs.
 */
static inline int hermon_tx_xdp_room(const struct hermon_tx_ring *tx)
{
	return tx->xdp_capacity - hermon_tx_outstanding(tx);
}

/* Finishes a WQE of @size segments that has no skb, and hands it to the HCA. */
static __always_inline void hermon_tx_hand_over(struct hermon_tx_ring *tx, u32 size, u32 len,
						enum hermon_tx_kind kind)
{
	u32 prod = tx->prod, wqebbs = DIV_ROUND_UP(size, HERMON_WQEBB_SIZE / HERMON_SEG_SIZE);
	__be32 op = cpu_to_be32(HERMON_OP_SEND | hermon_tx_owner(tx, prod));
	struct hermon_tx_slot *slot = hermon_tx_slot(tx, prod);
	struct hermon_ctrl_seg *ctrl = slot->wqebb;

	ctrl->size = cpu_to_be32(size);
	ctrl->flags = kind == HERMON_TX_QUIET_LOAN ? tx->flags & ~cpu_to_be32(HERMON_WQE_SIGNAL) :
						     tx->flags;
	ctrl->imm = 0;
	slot->bytes = len;
	slot->kind = kind;
	slot->wqebbs = wqebbs;
	WRITE_ONCE(tx->prod, prod + wqebbs);
	/* The HCA may run the WQE, and NAPI may read the slot, once the owner bit is right. */
	dma_wmb();
	WRITE_ONCE(ctrl->owner_op, op);
}

/* Posts a frame of ETH_ZLEN to @tx->max_len bytes, which stays mapped until it has completed. */
static __always_inline void hermon_tx_post_mapped(struct hermon_tx_ring *tx, dma_addr_t addr,
						  u32 len, enum hermon_tx_kind kind)
{
	struct hermon_ctrl_seg *ctrl = hermon_tx_slot(tx, tx->prod)->wqebb;

	hermon_tx_set_data((void *)(ctrl + 1), tx->lkey, addr, len);
	hermon_tx_hand_over(tx, 2, len, kind);
}

/* Nobody waits for a receive ring's buffer, so most of these WQEs need no CQE and no interrupt. */
static __always_inline void hermon_tx_post_loan(struct hermon_tx_ring *tx, dma_addr_t addr, u32 len)
{
	hermon_tx_post_mapped(tx, addr, len,
			      tx->prod & tx->quiet_mask ? HERMON_TX_QUIET_LOAN : HERMON_TX_LOAN);
	hermon_count_frames(&tx->ring.stats->lent, 1, len);
}

void hermon_tx_post_copy(struct hermon_tx_ring *tx, const void *data, u32 len,
			 enum hermon_tx_kind kind);
bool hermon_tx_post_frame(struct hermon_tx_ring *tx, struct xdp_frame *frame);
int hermon_tx_xdp_xmit(struct net_device *netdev, int count, struct xdp_frame **frames, u32 flags);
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
