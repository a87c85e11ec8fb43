// SPDX-License-Identifier: GPL-2.0-only
/* A switch: its forwarding tables, and forwarding by them. */
#include "emu/ib/hostless.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/sma.h"
#include "emu/ib/switch.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

#define MULTICAST_LIDS		1024
#define NO_ROUTE		0xff
#define STATE_CHANGED		BIT(2)
#define ENHANCED_PORT0		BIT(3)
/* No route is longer, so a packet that has passed more switches is in a loop. */
#define MAX_SWITCHES		SMP_MAX_HOPS

/**
 * struct ib_switch - a switch
 * @node: comes first, since hostless_destroy() frees it
 * @enhanced_port0: for SwitchInfo
 * @top_lid: LinearFDBTop
 * @lifetime_change: the byte of SwitchInfo that has PortStateChange
 * @last_flood: the latest multicast packet that it has copied
 * @unicast: the port for each LID
 * @multicast: for each 16 ports and each multicast LID, a bit for each port
 */
struct ib_switch {
	struct ib_node node;
	bool enhanced_port0;
	u16 top_lid;
	u8 lifetime_change;
	u32 last_flood;
	u8 unicast[LID_MULTICAST];
	__be16 multicast[][MULTICAST_LIDS];
};

static size_t mask_words(unsigned int num_ports)
{
	return num_ports / 16 + 1;
}

static struct ib_switch *to_switch(struct ib_port *port)
{
	return container_of(port->node, struct ib_switch, node);
}

static u16 switch_info(struct ib_switch *sw, u8 *data, bool set)
{
	if (set) {
		if (load_be(data + 6, 2) >= LID_MULTICAST)
			return MAD_BAD_VALUE;
		sw->top_lid = load_be(data + 6, 2);
		/* PortStateChange is cleared by writing 1 to it. */
		sw->lifetime_change = (data[11] & GENMASK(7, 3)) |
				      (sw->lifetime_change & STATE_CHANGED & ~data[11]);
	}
	memset(data, 0, SMP_DATA_SIZE);
	store_be(data, 2, LID_MULTICAST);
	store_be(data + 4, 2, MULTICAST_LIDS);
	store_be(data + 6, 2, sw->top_lid);
	data[11] = sw->lifetime_change;
	data[16] = sw->enhanced_port0 ? ENHANCED_PORT0 : 0;
	return MAD_OK;
}

static u16 switch_attribute(struct ib_port *port, struct mad *smp, bool set)
{
	u32 modifier = be32(smp->modifier), word = modifier >> 28, block = modifier & 0x1ff;
	struct ib_switch *sw = to_switch(port);
	void *table;

	switch (be16(smp->attribute)) {
	case SMP_SWITCH_INFO:
		return switch_info(sw, smp->data, set);
	case SMP_LINEAR_TABLE:
		if (modifier >= LID_MULTICAST / SMP_DATA_SIZE)
			return MAD_BAD_VALUE;
		table = sw->unicast + modifier * SMP_DATA_SIZE;
		break;
	case SMP_MULTICAST_TABLE:
		if (word >= mask_words(sw->node.num_ports) || block >= MULTICAST_LIDS / 32)
			return MAD_BAD_VALUE;
		table = sw->multicast[word] + block * 32;
		break;
	default:
		return MAD_BAD_ATTRIBUTE;
	}
	if (set)
		memcpy(table, smp->data, SMP_DATA_SIZE);
	else
		memcpy(smp->data, table, SMP_DATA_SIZE);
	return MAD_OK;
}

static void switch_forward(struct ib_port *in, struct packet *pkt)
{
	struct ib_switch *sw = to_switch(in);
	u16 dlid = packet_dlid(pkt);
	unsigned int out = dlid <= sw->top_lid ? sw->unicast[dlid] : NO_ROUTE;

	if (out && out <= sw->node.num_ports && pkt->switches++ < MAX_SWITCHES) {
		port_send(&sw->node.ports[out], pkt);
		return;
	}
	in->counters[CTR_RELAY_ERRORS]++;
	free(pkt);
}

/*
 * While an SM changes the tables, they can form a loop, in which copies would multiply without end.
 * The copies of one packet reach all switches before the next packet reaches any, so a switch
 * knows a loop by the latest packet that it has copied.
 */
static void switch_replicate(struct ib_port *in, struct packet *pkt)
{
	unsigned int group = packet_dlid(pkt) - LID_MULTICAST;
	struct ib_switch *sw = to_switch(in);

	while (!pkt->flood)
		pkt->flood = ++sw->node.fabric->last_flood;
	if (pkt->flood == sw->last_flood) {
		in->counters[CTR_RELAY_ERRORS]++;
		return;
	}
	sw->last_flood = pkt->flood;
	for (unsigned int n = 1; group < MULTICAST_LIDS && n <= sw->node.num_ports; n++) {
		struct packet *copy;

		if (n == in->number || !(be16(sw->multicast[n / 16][group]) & BIT(n % 16)))
			continue;
		copy = packet_from_bytes(pkt->data, pkt->len);
		copy->flood = pkt->flood;
		port_send(&sw->node.ports[n], copy);
	}
}

static void switch_receive(struct ib_port *in, struct packet *pkt)
{
	u16 dlid = packet_dlid(pkt);

	if (dlid == LID_PERMISSIVE || port_has_lid(agent_port(in), dlid)) {
		hostless_receive(in, pkt);
	} else if (lid_is_multicast(dlid)) {
		switch_replicate(in, pkt);
	} else {
		switch_forward(in, pkt);
		return;
	}
	free(pkt);
}

static void switch_state_changed(struct ib_port *port, enum port_state old)
{
	struct ib_switch *sw = to_switch(port);
	u8 details[TRAP_DETAILS_SIZE] = {};

	if (old != PORT_DOWN && port_state(port) != PORT_DOWN)
		return;
	sw->lifetime_change |= STATE_CHANGED;
	store_be(details, 2, be16(agent_port(port)->info.lid));
	agent_trap(port, TRAP_LINK_CHANGE, details);
}

static void switch_reset(struct ib_node *node)
{
	struct ib_switch *sw = to_switch(node->ports);

	sw->top_lid = 0;
	sw->lifetime_change = 0;
	memset(sw->unicast, NO_ROUTE, sizeof(sw->unicast));
	memset(sw->multicast, 0, mask_words(node->num_ports) * sizeof(*sw->multicast));
	set_nibble_lo(&node->ports[0].info.speeds_state, PORT_ACTIVE);
	set_nibble_hi(&node->ports[0].info.phys_default, PHYS_LINK_UP);
}

static const struct node_ops switch_ops = {
	.receive = switch_receive,
	.state_changed = switch_state_changed,
	.send_trap = hostless_send_trap,
	.forward = switch_forward,
	.reset = switch_reset,
	.attribute = switch_attribute,
};

struct ib_node *switch_create(struct fabric *fabric, unsigned int num_ports, bool enhanced_port0)
{
	struct ib_switch *sw = xcalloc(1, sizeof(*sw) +
					  mask_words(num_ports) * sizeof(*sw->multicast));

	sw->node = (struct ib_node) {
		.ops = &switch_ops,
		.fabric = fabric,
		.type = NODE_SWITCH,
		.num_ports = num_ports,
		.ports = xcalloc(num_ports + 1, sizeof(*sw->node.ports)),
	};
	sw->enhanced_port0 = enhanced_port0;
	return &sw->node;
}
