// SPDX-License-Identifier: GPL-2.0-only
/* The tests of "ethtool -t". Each result is 0 or a positive errno. */
#include "core/fw.h"
#include "net/selftest.h"
#include "net/tx.h"

#define LOOPBACK_TIMEOUT	(2 * HZ)
#define LOOPBACK_PAYLOAD	ETH_ZLEN

const char hermon_selftest_names[HERMON_SELFTESTS][ETH_GSTRING_LEN] = {
	"Interrupt Test", "Link Test", "Loopback Test",
};

/**
 * struct hermon_loopback - a frame that is sent to its own port
 * @tap: sees every frame of the interface, also if a bridge or a bond then takes it
 * @arrived: is completed when the frame has come back unchanged
 * @payload: random bytes
 */
struct hermon_loopback {
	struct packet_type tap;
	struct completion arrived;
	u8 payload[LOOPBACK_PAYLOAD];
};

static int hermon_loopback_receive(struct sk_buff *skb, struct net_device *netdev,
				   struct packet_type *tap, struct net_device *original)
{
	struct hermon_loopback *loopback = container_of(tap, struct hermon_loopback, tap);
	u8 payload[LOOPBACK_PAYLOAD];

	if (skb->protocol == htons(ETH_P_LOOPBACK) &&
	    !skb_copy_bits(skb, 0, payload, sizeof(payload)) &&
	    !memcmp(payload, loopback->payload, sizeof(payload)))
		complete(&loopback->arrived);
	consume_skb(skb);
	return 0;
}

static int hermon_test_loopback(struct hermon_net *net)
{
	struct net_device *netdev = net->netdev;
	struct hermon_loopback loopback = {
		.tap = { .type = htons(ETH_P_ALL), .dev = netdev, .func = hermon_loopback_receive },
	};
	struct sk_buff *skb;
	int err;

	if (!net->rings)
		return -ENETDOWN;
	skb = netdev_alloc_skb(netdev, ETH_HLEN + LOOPBACK_PAYLOAD);
	if (!skb)
		return -ENOMEM;
	init_completion(&loopback.arrived);
	get_random_bytes(loopback.payload, sizeof(loopback.payload));
	skb_reserve(skb, ETH_HLEN);
	skb_put_data(skb, loopback.payload, sizeof(loopback.payload));
	eth_header(skb, netdev, ETH_P_LOOPBACK, netdev->dev_addr, NULL, 0);

	dev_add_pack(&loopback.tap);
	err = hermon_tx_loop_back(net, skb);
	if (!err && !wait_for_completion_timeout(&loopback.arrived, LOOPBACK_TIMEOUT))
		err = -ETIMEDOUT;
	dev_remove_pack(&loopback.tap);
	return err;
}

/* The command completes by an event, so it tests both firmware and an interrupt. */
static int hermon_test_command(struct hermon_net *net)
{
	if (!net->port)
		return -ENODEV;
	return hermon_cmd_imm(net->port->dev, HERMON_CMD_NOP, HERMON_NOP_AT_ONCE, 0);
}

/* The last test needs firmware that loops frames back by their address. */
u32 hermon_count_selftests(const struct hermon_net *net)
{
	return HERMON_SELFTESTS - (net->caps.flags & HERMON_CAP_UC_LOOPBACK ? 0 : 1);
}

void hermon_selftest(struct net_device *netdev, struct ethtool_test *test, u64 *results)
{
	struct hermon_net *net = netdev_priv(netdev);
	u32 count = hermon_count_selftests(net);

	results[0] = -hermon_test_command(net);
	results[1] = netif_carrier_ok(netdev) ? 0 : ENOLINK;
	if (count == HERMON_SELFTESTS)
		results[2] = -hermon_test_loopback(net);
	if (memchr_inv(results, 0, count * sizeof(*results)))
		test->flags |= ETH_TEST_FL_FAILED;
}
