// SPDX-License-Identifier: GPL-2.0-only
/* The switch: its forwarding tables, directed routing and management port. */
#include "emu/base/log.h"
#include "emu/base/loop.h"
#include "emu/base/random.h"
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/sma.h"
#include "emu/ib/switch.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

/* A locally administered GUID, so that no real product has it. */
#define SWITCH_GUID		0x0200000000000100
#define MULTICAST_LIDS		1024
#define MASK_WORDS		(SWITCH_MAX_PORTS / 16 + 1)
#define NO_ROUTE		0xff
#define STATE_CHANGED		BIT(2)

struct ib_switch {
	struct ib_node node;
	struct ib_port ports[SWITCH_MAX_PORTS + 1];
	struct log_limit bad_route_log;
	u16 top_lid;
	u8 lifetime_change;
	u8 unicast[LID_MULTICAST];
	__be16 multicast[MASK_WORDS][MULTICAST_LIDS];
};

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
		if (word >= MASK_WORDS || block >= MULTICAST_LIDS / 32)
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

static void send_out(struct ib_port *in, unsigned int number, struct packet *pkt)
{
	if (number && number <= in->node->num_ports) {
		port_send(&in->node->ports[number], pkt);
		return;
	}
	in->counters[CTR_RELAY_ERRORS]++;
	free(pkt);
}

static unsigned int switch_route(const struct ib_switch *sw, u16 lid)
{
	return lid <= sw->top_lid ? sw->unicast[lid] : NO_ROUTE;
}

/* The hop pointer rises with each link on the way out, and falls again on the way back. */
static void route_directed(struct ib_port *in, struct mad *smp)
{
	unsigned int out;

	if (!smp->hop_ptr || smp->hop_ptr > smp->hop_count || smp->hop_count > SMP_MAX_HOPS ||
	    be16(smp->dr_slid) != LID_PERMISSIVE || be16(smp->dr_dlid) != LID_PERMISSIVE) {
		log_limited(&to_switch(in)->bad_route_log, in->node->fabric->loop,
			    "switch: dropped an SMP with an invalid or partly LID-routed path");
		return;
	}
	if (be16(smp->status) & SMP_DIRECTION) {
		out = smp->return_path[--smp->hop_ptr];
	} else if (smp->hop_ptr < smp->hop_count) {
		smp->return_path[smp->hop_ptr] = in->number;
		out = smp->initial_path[++smp->hop_ptr];
	} else {
		smp->return_path[smp->hop_ptr] = in->number;
		if (!agent_process(in, smp, true, LID_PERMISSIVE))
			return;
		smp->status |= to_be16(SMP_DIRECTION);
		out = in->number;
	}
	send_out(in, out, lrh_build_mad(smp, LID_PERMISSIVE, LID_PERMISSIVE, 0));
}

/* Takes a packet that is addressed to the switch itself, or has a directed route. */
static void switch_manage(struct ib_port *in, const struct packet *pkt)
{
	struct headers h;
	struct mad mad;

	if (!lrh_parse(pkt, &h) || h.opcode != (TRANSPORT_UD | OP_SEND_ONLY) ||
	    h.len != sizeof(mad)) {
		in->counters[CTR_RCV_ERRORS]++;
		return;
	}
	memcpy(&mad, h.payload, sizeof(mad));
	if (h.dest_qp != !mad_is_smp(&mad) || (h.vl == VL_MANAGEMENT ? h.dest_qp : !h.dest_qp))
		in->counters[CTR_RCV_ERRORS]++;
	else if (mad.class == MAD_CLASS_SMP_DIRECTED)
		route_directed(in, &mad);
	else if (agent_process(in, &mad, true, h.slid))
		send_out(in, switch_route(to_switch(in), h.slid),
			 lrh_build_mad(&mad, h.dlid, h.slid, h.src_qp));
}

static void switch_replicate(struct ib_port *in, const struct packet *pkt)
{
	unsigned int group = packet_dlid(pkt) - LID_MULTICAST;
	struct ib_switch *sw = to_switch(in);

	for (unsigned int n = 1; group < MULTICAST_LIDS && n <= sw->node.num_ports; n++)
		if (n != in->number && (be16(sw->multicast[n / 16][group]) & BIT(n % 16)))
			port_send(&sw->ports[n], packet_from_bytes(pkt->data, pkt->len));
}

static void switch_receive(struct ib_port *in, struct packet *pkt)
{
	struct ib_switch *sw = to_switch(in);
	u16 dlid = packet_dlid(pkt);

	if (dlid == LID_PERMISSIVE || port_has_lid(sw->ports, dlid)) {
		switch_manage(in, pkt);
	} else if (lid_is_multicast(dlid)) {
		switch_replicate(in, pkt);
	} else {
		send_out(in, switch_route(sw, dlid), pkt);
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
	store_be(details, 2, be16(sw->ports[0].info.lid));
	agent_trap(port, TRAP_LINK_CHANGE, details);
}

static void switch_send_trap(struct ib_port *port, const struct mad *trap)
{
	u16 sm_lid = be16(port->info.sm_lid);

	send_out(port, switch_route(to_switch(port), sm_lid),
		 lrh_build_mad(trap, be16(port->info.lid), sm_lid, 0));
}

static const struct node_ops switch_ops = {
	.receive = switch_receive,
	.state_changed = switch_state_changed,
	.send_trap = switch_send_trap,
	.attribute = switch_attribute,
};

struct ib_node *switch_create(struct fabric *fabric, unsigned int num_ports)
{
	struct ib_switch *sw = xcalloc(1, sizeof(*sw));

	sw->node = (struct ib_node) {
		.ops = &switch_ops,
		.fabric = fabric,
		.type = NODE_SWITCH,
		.speed = SPEED_FDR,
		.guid = SWITCH_GUID,
		.system_guid = SWITCH_GUID,
		.description = "hermon-emu switch",
		.num_ports = num_ports,
		.ports = sw->ports,
	};
	memset(sw->unicast, NO_ROUTE, sizeof(sw->unicast));
	port_reset(&sw->node, 0, PORT_CAP_TRAPS | PORT_CAP_SL_MAP | PORT_CAP_SYSTEM_GUID |
				 PORT_CAP_EXT_SPEEDS);
	set_nibble_lo(&sw->ports[0].info.speeds_state, PORT_ACTIVE);
	set_nibble_hi(&sw->ports[0].info.phys_default, PHYS_LINK_UP);
	for (unsigned int n = 1; n <= num_ports; n++) {
		port_reset(&sw->node, n, 0);
		port_power(&sw->ports[n], true);
	}
	switch_seed(&sw->node, 0);
	return &sw->node;
}

void switch_seed(struct ib_node *node, u64 seed)
{
	for (unsigned int n = 1; n <= node->num_ports; n++)
		random_seed(&node->ports[n].link.random, seed, n);
}

void switch_destroy(struct ib_node *node)
{
	timer_stop(&node->ports[0].trap_timer);
	free(container_of(node, struct ib_switch, node));
}
