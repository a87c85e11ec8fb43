// SPDX-License-Identifier: GPL-2.0-only
/* The small driver's Ethernet side, and the far end of its cable. */
#include "ethernet.h"

static void tap_receive(struct link_port *link, struct packet *pkt)
{
	struct tap *tap = container_of(link, struct tap, link);

	tap->frames++;
	tap->last_len = pkt->len;
	memcpy(tap->last, pkt->data, pkt->len);
	free(pkt);
}

static void tap_link_changed(struct link_port *link)
{
}

static void tap_detach(void *arg)
{
	struct tap *tap = arg;

	link_enable(&tap->link, false);
	pass_time(10 * NS_PER_MS);
	if (tap->link.peer)
		tap->link.peer->peer = NULL;
	free(tap);
}

struct tap *tap_attach(struct link_port *port)
{
	static const struct link_ops ops = { tap_receive, tap_link_changed };
	struct tap *tap = xcalloc(1, sizeof(*tap));

	tap->link = (struct link_port) { .ops = &ops, .fabric = &test_fabric, .enabled = true };
	link_connect(&tap->link, port);
	test_defer(tap_detach, tap);
	return tap;
}

void tap_send(struct tap *tap, const void *frame, u32 len)
{
	struct packet *pkt;

	if (!tap->link.up)
		return;
	pkt = frame_alloc(len);
	memcpy(pkt->data, frame, len);
	link_send(&tap->link, pkt, 0);
	settle();
}

u8 set_eth(struct machine *m, enum hermon_eth_setting setting, const void *in, size_t len)
{
	return FW(m, SET_PORT, HERMON_SET_PORT_ETH, FIELD_PREP(HERMON_ETH_SETTING, setting) | 1,
		  mailbox(m, in, len));
}

struct machine *machine_with_tap(struct tap **tap)
{
	struct machine *m = machine_create(0);

	card_set_port_types(m->card, 1, HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH);
	*tap = tap_attach(&card_eth_port(m->card, 1)->link);
	enable_pci(m);
	start_firmware(m);
	map_tables(m);
	start_hca(m);
	return m;
}

void open_ethernet(struct machine *m, u32 qpn)
{
	struct hermon_eth_general general = {
		.valid = to_be32(HERMON_GENERAL_MAX_FRAME),
		.max_frame = to_be16(MAX_FRAME),
	};
	struct hermon_eth_receive_qp a0 = {
		.unicast = to_be32(HERMON_A0_PROMISC | qpn),
		.multicast = to_be32(FIELD_PREP(HERMON_A0_MCAST_MODE, HERMON_A0_MCAST_ALL) | qpn),
	};

	assert_ok(set_eth(m, HERMON_ETH_GENERAL, &general, sizeof(general)));
	assert_ok(set_eth(m, HERMON_ETH_RECEIVE_QP, &a0, sizeof(a0)));
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
}

void eth_qp_prepare(struct machine *m, struct test_qp *qp)
{
	qp_prepare(m, qp, HERMON_ST_MLX);
	qp->ctx.mtu_msg = HERMON_QPC_MTU | HERMON_QPC_LOG_MSG;
	qp->ctx.path.timeout = HERMON_PATH_LINK_ETHERNET;
}

struct hermon_rss *rss_prepare(struct machine *m, struct test_qp *qp, u32 first, u32 log_members)
{
	struct hermon_rss *rss = (void *)((u8 *)&qp->ctx + HERMON_RSS_OFFSET);

	eth_qp_prepare(m, qp);
	qp->ctx.flags |= to_be32(HERMON_QPC_RSS);
	*rss = (struct hermon_rss) {
		.members = to_be32(FIELD_PREP(HERMON_RSS_LOG_MEMBERS, log_members) | first),
		.default_qpn = to_be32(first),
		.function = HERMON_RSS_TOEPLITZ,
		.fields = HERMON_RSS_IPV4 | HERMON_RSS_TCP4,
	};
	return rss;
}

void write_tcp_frame(u8 *frame, u32 len)
{
	static const u8 headers[TCP_HEADERS] = {
		2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1, 0x08, 0x00,
		0x45, 0, 0, 0, 0, 0, 0, 0, 64, 6, 0, 0, 66, 9, 149, 187, 161, 142, 100, 80,
		0x0a, 0xea, 0x06, 0xe6, 0, 0, 0, 0, 0, 0, 0, 0, 0x50, 0x10,
	};

	memcpy(frame, headers, sizeof(headers));
	store_be(frame + ETH_HLEN + 2, 2, len - ETH_HLEN);
	fill_random(frame + sizeof(headers), len - sizeof(headers));
}
