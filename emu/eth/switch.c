// SPDX-License-Identifier: GPL-2.0-only
/* The Ethernet switch: it learns where each address is, and floods what it cannot place. */
#include "emu/base/random.h"
#include "emu/eth/frame.h"
#include "emu/eth/switch.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

/* A prime. Two addresses that share a slot displace each other, and are flooded meanwhile. */
#define TABLE_SLOTS		4093
/* Keeps the ports' random streams apart from those of the InfiniBand switch. */
#define FIRST_RANDOM_STREAM	256

struct switch_port {
	struct link_port link;
	struct eth_switch *sw;
};

struct eth_switch {
	struct station {
		u64 key;			/* VLAN and MAC */
		struct switch_port *port;	/* NULL if the slot is unused */
	} stations[TABLE_SLOTS];
	unsigned int num_ports;
	struct switch_port ports[];
};

static void forward(struct switch_port *out, struct packet *pkt)
{
	if (out->link.up)
		link_send(&out->link, pkt, LINK_LOSSY);
	else
		free(pkt);
}

static void flood(struct switch_port *in, const struct packet *pkt)
{
	struct eth_switch *sw = in->sw;

	for (struct switch_port *out = sw->ports; out < sw->ports + sw->num_ports; out++)
		if (out != in && out->link.up)
			forward(out, packet_from_bytes(pkt->data, pkt->len));
}

static void switch_receive(struct link_port *link, struct packet *pkt)
{
	struct switch_port *in = container_of(link, struct switch_port, link);
	struct frame frame = frame_parse(pkt->data, pkt->len);
	u64 vlan = (u64)(frame.tag & VLAN_ID) << 8 * ETH_ALEN;
	u64 from = vlan | load_be(pkt->data + ETH_ALEN, ETH_ALEN);
	u64 to = vlan | frame_destination(pkt->data);
	const struct station *known = &in->sw->stations[to % TABLE_SLOTS];

	if (!mac_is_multicast(from))
		in->sw->stations[from % TABLE_SLOTS] = (struct station) { from, in };
	/* A pause frame is for the switch itself, which has no queues to hold back. */
	if (frame.type != ETH_P_PAUSE && (!known->port || known->key != to)) {
		flood(in, pkt);
	} else if (frame.type != ETH_P_PAUSE && known->port != in) {
		forward(known->port, pkt);
		return;
	}
	free(pkt);
}

static void switch_link_changed(struct link_port *link)
{
	struct switch_port *port = container_of(link, struct switch_port, link);

	for (size_t i = 0; i < TABLE_SLOTS; i++)
		if (port->sw->stations[i].port == port)
			port->sw->stations[i].port = NULL;
}

static const struct link_ops switch_link_ops = {
	.receive = switch_receive,
	.state_changed = switch_link_changed,
	.capture = ETH_CAPTURE_FORMAT,
};

struct eth_switch *eth_switch_create(struct fabric *fabric, unsigned int num_ports)
{
	struct eth_switch *sw = xcalloc(1, sizeof(*sw) + num_ports * sizeof(*sw->ports));

	sw->num_ports = num_ports;
	for (unsigned int n = 0; n < num_ports; n++)
		sw->ports[n] = (struct switch_port) {
			.link = { .ops = &switch_link_ops, .fabric = fabric, .enabled = true },
			.sw = sw,
		};
	eth_switch_seed(sw, 0);
	return sw;
}

struct link_port *eth_switch_port(struct eth_switch *sw, unsigned int number)
{
	return &sw->ports[number].link;
}

void eth_switch_seed(struct eth_switch *sw, u64 seed)
{
	for (unsigned int n = 0; n < sw->num_ports; n++)
		random_seed(&sw->ports[n].link.random, seed, FIRST_RANDOM_STREAM + n);
}
