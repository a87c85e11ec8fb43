/* SPDX-License-Identifier: GPL-2.0-only */
/* Receive rings that run an XDP program. The name net/xdp.h is the kernel's. */
#ifndef HERMON_NET_RX_XDP_H
#define HERMON_NET_RX_XDP_H

#include <linux/filter.h>

#include "net/rx.h"
#include "net/tx.h"

#define HERMON_XDP_BUFFER	SZ_4K
#define HERMON_XDP_HEADROOM	(XDP_PACKET_HEADROOM + NET_IP_ALIGN)
/* How much of a frame its first buffer holds. */
#define HERMON_XDP_LINEAR	((u32)SKB_WITH_OVERHEAD(HERMON_XDP_BUFFER - HERMON_XDP_HEADROOM))
/* The largest MTU at which no frame has fragments. */
#define HERMON_XDP_MAX_MTU	(HERMON_XDP_LINEAR - HERMON_ETH_OVERHEAD)

/**
 * struct hermon_xdp_queue - a receive queue, as a program's context points to it
 * @rxq: the kernel's description
 * @rx: the ring. While the program runs, its CQ's cursor is at the frame's CQE.
 */
struct hermon_xdp_queue {
	struct xdp_rxq_info rxq;
	struct hermon_rx_ring *rx;
};

/**
 * struct hermon_xdp_send - a frame that got XDP_TX, and waits for the lock of the send queue
 * @buffer: the buffer that has it, and is still in its receive WQE
 * @frame: instead, the frame, which no longer belongs to the ring
 * @start: where it starts in @buffer
 * @len: its length, or 0 for @frame
 */
struct hermon_xdp_send {
	union {
		struct hermon_rx_buffer *buffer;
		struct xdp_frame *frame;
	};
	u32 start, len;
};

/**
 * struct hermon_xdp_loan - a buffer that has been lent to the send ring
 * @page: as in struct hermon_rx_buffer
 * @offset: likewise
 * @counter: of the send WQE
 */
struct hermon_xdp_loan {
	struct page *page;
	unsigned int offset;
	u32 counter;
};

/**
 * struct hermon_xdp - what a receive ring needs to run a program
 * @queue: for the frames of the ring's page pool
 * @tx: the ring for XDP_TX that has been made with this one, and is destroyed just before it
 * @redirected: this poll has redirected a frame
 * @num_sends: how many of @sends are in use
 * @sends: the frames of this poll that got XDP_TX
 * @loan_mask: the size of @loans, minus 1
 * @lent: how many buffers have been lent to @tx
 * @taken_back: how many of those are in receive WQEs again
 * @loans: the others, in a circle
 */
struct hermon_xdp {
	struct hermon_xdp_queue queue;
	struct hermon_tx_ring *tx;
	bool redirected;
	u32 num_sends;
	struct hermon_xdp_send sends[NAPI_POLL_WEIGHT];
	u32 loan_mask, lent, taken_back;
	struct hermon_xdp_loan loans[];
};

void hermon_xdp_init(struct net_device *netdev);
struct hermon_xdp *hermon_xdp_alloc(struct hermon_rx_ring *rx, u32 loans);
int hermon_xdp_register(struct hermon_rx_ring *rx);
void hermon_xdp_empty(struct hermon_rx_ring *rx);
int hermon_xdp_poll(struct napi_struct *napi, int budget);
void hermon_xdp_deliver(struct hermon_rx_ring *rx, struct sk_buff *skb, u32 meta_len);
void hermon_xdp_dispose(struct hermon_rx_ring *rx, struct xdp_buff *frame,
			struct bpf_prog *prog, u32 verdict);
void hermon_xdp_send(struct hermon_rx_ring *rx);

/* Whether @prog, which may be NULL, can see all of every frame. */
static inline bool hermon_xdp_fits(const struct bpf_prog *prog, u32 mtu)
{
	return !prog || prog->aux->xdp_has_frags || mtu <= HERMON_XDP_MAX_MTU;
}

static __always_inline u32 hermon_xdp_run(const struct bpf_prog *prog, struct xdp_buff *frame)
{
	return likely(prog) ? bpf_prog_run_xdp(prog, frame) : XDP_PASS;
}

/* Finishes what a poll's verdicts have begun. It comes before the poll posts any WQE. */
static __always_inline void hermon_xdp_flush(struct hermon_rx_ring *rx)
{
	if (rx->xdp->num_sends)
		hermon_xdp_send(rx);
	if (rx->xdp->redirected) {
		rx->xdp->redirected = false;
		xdp_do_flush();
	}
}

#endif
