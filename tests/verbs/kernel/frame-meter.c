// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an Ethernet driver takes to send and to receive a frame. Loading the module sends UDP
 * frames from one interface to another, in batches, and leaves the sums in its parameters.
 *
 * It calls the sender's ndo_start_xmit itself, and wraps the poll functions of both interfaces.
 * It keeps a reference to each frame that it sends, so that freeing the frame does not count.
 * The receiver's frames are freed as soon as they have passed GRO.
 *
 * If the receiver has an XDP program, "fate" says what that does with the frames. Frames that it
 * takes count as arrived when a poll has consumed them, and those that it returns when the sender
 * has them back. The receiver's sum then includes sending them, and their completions.
 */
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/ip.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>
#include <linux/udp.h>
#include <net/ip.h>

#include "meter.h"

#define MAX_BATCH	16
#define MAX_NAPIS	8
#define MAX_WAITS	100000
/* Twice the size of a ring, so that what is measured afterwards is the steady state. */
#define WARM_UP		2048
#define FRAMES		1024

static char *from, *to, *fate = "passed";
static unsigned int batch, length;
static unsigned long long tx_instructions, rx_instructions;
static unsigned int frames;

module_param(from, charp, 0);
module_param(to, charp, 0);
module_param(fate, charp, 0);
module_param(batch, uint, 0);
module_param(length, uint, 0);
module_param(tx_instructions, ullong, 0444);
module_param(rx_instructions, ullong, 0444);
module_param(frames, uint, 0444);

u64 kv_fences;

static struct net_device *sender, *receiver;
static struct kv_cost tx_cost, rx_cost;
static atomic_t arrived;
static bool taken, returned;

static struct wrapped_napi {
	struct napi_struct *napi;
	int (*poll)(struct napi_struct *napi, int budget);
} wrapped[MAX_NAPIS];

static int metered_poll(struct napi_struct *napi, int budget)
{
	struct kv_cost *cost = napi->dev == sender ? &tx_cost : &rx_cost;
	struct wrapped_napi *own = wrapped;
	int done;

	while (own->napi != napi)
		own++;
	KV_MEASURE(cost, 0, done = own->poll(napi, budget));
	if (taken && napi->dev == receiver)
		atomic_add(done, &arrived);
	return done;
}

static void wrap_polls(struct net_device *netdev, struct wrapped_napi **next)
{
	struct napi_struct *napi;

	list_for_each_entry(napi, &netdev->napi_list, dev_list) {
		if (*next == wrapped + MAX_NAPIS)
			return;
		*(*next)++ = (struct wrapped_napi) { napi, napi->poll };
		WRITE_ONCE(napi->poll, metered_poll);
	}
}

static rx_handler_result_t swallow(struct sk_buff **skb)
{
	if (!taken && (*skb)->ip_summed != CHECKSUM_NONE)
		atomic_inc(&arrived);
	consume_skb(*skb);
	return RX_HANDLER_CONSUMED;
}

static struct sk_buff *make_frame(void)
{
	struct sk_buff *skb = alloc_skb(length, GFP_KERNEL | __GFP_NOFAIL);
	struct udphdr *udp;
	struct iphdr *ip;

	skb_reserve(skb, ETH_HLEN);
	skb_reset_network_header(skb);
	ip = skb_put_zero(skb, length - ETH_HLEN);
	*ip = (struct iphdr) {
		.version = 4, .ihl = 5, .ttl = 1, .protocol = IPPROTO_UDP,
		.tot_len = htons(skb->len),
	};
	skb_set_transport_header(skb, sizeof(*ip));
	udp = udp_hdr(skb);
	udp->len = htons(skb->len - sizeof(*ip));
	skb->csum_start = skb->transport_header;
	skb->csum_offset = offsetof(struct udphdr, check);
	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->protocol = htons(ETH_P_IP);
	skb->dev = sender;
	eth_header(skb, sender, ETH_P_IP, receiver->dev_addr, NULL, 0);
	skb_reset_mac_header(skb);
	return skb;
}

static void transmit(struct sk_buff *skb, struct netdev_queue *txq, bool more)
{
	sender->netdev_ops->ndo_features_check(skb, sender, sender->features);
	netdev_start_xmit(skb, sender, txq, more);
}

static int send_batch(void)
{
	struct netdev_queue *txq = netdev_get_tx_queue(sender, 0);
	struct sk_buff *skbs[MAX_BATCH];
	unsigned int n, waits;

	for (n = 0; n < batch; n++)
		skbs[n] = skb_get(make_frame());
	atomic_set(&arrived, 0);
	__netif_tx_lock_bh(txq);
	for (n = 0; n < batch; n++)
		KV_MEASURE(&tx_cost, 1, transmit(skbs[n], txq, n + 1 < batch));
	__netif_tx_unlock_bh(txq);
	/* Frames complete in order, so the driver lets go of the last one last. */
	for (waits = 0; waits < MAX_WAITS; waits++) {
		if (atomic_read(&arrived) >= batch && !skb_shared(skbs[batch - 1]))
			break;
		usleep_range(100, 200);
	}
	for (n = 0; n < batch; n++)
		consume_skb(skbs[n]);
	return waits < MAX_WAITS ? 0 : -ETIMEDOUT;
}

static int send_frames(unsigned int count)
{
	int err = 0;

	tx_cost = (struct kv_cost) {};
	rx_cost = (struct kv_cost) {};
	while (!err && tx_cost.items < count)
		err = send_batch();
	return err;
}

static int measure(void)
{
	struct net_device *last = returned ? sender : receiver;
	struct wrapped_napi *next = wrapped;
	int err;

	err = netdev_rx_handler_register(last, swallow, NULL);
	if (err)
		return err;
	wrap_polls(sender, &next);
	wrap_polls(receiver, &next);
	err = send_frames(WARM_UP) ?: send_frames(FRAMES);
	tx_instructions = tx_cost.instructions;
	rx_instructions = rx_cost.instructions;
	frames = tx_cost.items;
	while (next-- > wrapped)
		WRITE_ONCE(next->napi->poll, next->poll);
	netdev_rx_handler_unregister(last);
	return err;
}

static int __init frame_meter_init(void)
{
	int err = -EINVAL;

	if (!from || !to || !batch || batch > MAX_BATCH || length < ETH_ZLEN)
		return err;
	taken = !strcmp(fate, "taken");
	returned = !strcmp(fate, "returned");
	if (!taken && !returned && strcmp(fate, "passed"))
		return err;
	rtnl_lock();
	sender = __dev_get_by_name(&init_net, from);
	receiver = __dev_get_by_name(&init_net, to);
	if (sender && receiver)
		err = measure();
	rtnl_unlock();
	return err;
}
module_init(frame_meter_init);

static void __exit frame_meter_exit(void)
{
}
module_exit(frame_meter_exit);

MODULE_DESCRIPTION("Counts the instructions that an Ethernet driver takes for a frame");
MODULE_LICENSE("GPL");
