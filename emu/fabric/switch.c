// SPDX-License-Identifier: GPL-2.0-only
/* The switch: its forwarding tables, directed routing and management port. */
#include "switch.h"

/* Locally administered, so that it is no real product's. */
#define SWITCH_GUID		0x0200000000000100
#define MULTICAST_LIDS		1024
#define MASK_WORDS		(SWITCH_MAX_PORTS / 16 + 1)
#define NO_ROUTE		0xff
#define STATE_CHANGED		BIT(2)

struct ib_switch {
	struct ib_node node;
	struct ib_port ports[SWITCH_MAX_PORTS + 1];
	u16 top_lid;
	u8 life_and_change;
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
		/* Writing 1 clears the change bit, and 0 leaves it. */
		sw->life_and_change = (data[11] & GENMASK(7, 3)) |
				      (sw->life_and_change & STATE_CHANGED & ~data[11]);
	}
	memset(data, 0, SMP_DATA_SIZE);
	store_be(data, 2, LID_MULTICAST);
	store_be(data + 4, 2, MULTICAST_LIDS);
	store_be(data + 6, 2, sw->top_lid);
	data[11] = sw->life_and_change;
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
		link_send(&in->node->ports[number], pkt);
		return;
	}
	in->counters[CTR_RELAY_ERRORS]++;
	free(pkt);
}

static unsigned int route(const struct ib_switch *sw, u16 lid)
{
	return lid <= sw->top_lid ? sw->unicast[lid] : NO_ROUTE;
}

static struct packet *mad_packet(const struct mad *mad, u16 slid, u16 dlid, u32 qpn, u16 pkey)
{
	struct headers h = {
		.vl = mad_is_smp(mad) ? VL_MANAGEMENT : 0,
		.slid = slid, .dlid = dlid,
		.opcode = TRANSPORT_UD | OP_SEND_ONLY,
		.pkey = pkey, .dest_qp = qpn,
		.src_qp = !mad_is_smp(mad), .qkey = mad_is_smp(mad) ? 0 : QKEY_GSI,
	};
	struct packet *pkt;
	u8 *payload;

	pkt = packet_build(&h, sizeof(*mad), &payload);
	memcpy(payload, mad, sizeof(*mad));
	return pkt;
}

/* The hop pointer counts the links crossed outwards, and runs down again on the way back. */
static void route_directed(struct ib_port *in, struct mad *smp)
{
	unsigned int out;

	if (!smp->hop || smp->hop > smp->hops || smp->hops > SMP_MAX_HOPS ||
	    be16(smp->route_slid) != LID_PERMISSIVE || be16(smp->route_dlid) != LID_PERMISSIVE) {
		log_line("switch: dropped an SMP whose route is broken, or partly by LID");
		return;
	}
	if (be16(smp->status) & MAD_RETURNING) {
		out = smp->path_back[--smp->hop];
	} else if (smp->hop < smp->hops) {
		smp->path_back[smp->hop] = in->number;
		out = smp->path_out[++smp->hop];
	} else {
		smp->path_back[smp->hop] = in->number;
		if (!agent_process(in, smp, true, LID_PERMISSIVE))
			return;
		smp->status |= to_be16(MAD_RETURNING);
		out = in->number;
	}
	send_out(in, out, mad_packet(smp, LID_PERMISSIVE, LID_PERMISSIVE, 0, PKEY_DEFAULT));
}

static void manage(struct ib_port *in, const struct packet *pkt)
{
	struct headers h;
	struct mad mad;

	if (!packet_parse(pkt, &h) || h.opcode != (TRANSPORT_UD | OP_SEND_ONLY) ||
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
		send_out(in, route(to_switch(in), h.slid),
			 mad_packet(&mad, h.dlid, h.slid, h.src_qp, PKEY_DEFAULT));
}

static void replicate(struct ib_port *in, const struct packet *pkt)
{
	unsigned int group = packet_dlid(pkt) - LID_MULTICAST;
	struct ib_switch *sw = to_switch(in);

	for (unsigned int n = 1; group < MULTICAST_LIDS && n <= sw->node.num_ports; n++)
		if (n != in->number && (be16(sw->multicast[n / 16][group]) & BIT(n % 16)))
			link_send(&sw->ports[n], packet_from_bytes(pkt->data, pkt->len));
}

static void switch_receive(struct ib_port *in, struct packet *pkt)
{
	struct ib_switch *sw = to_switch(in);
	u16 dlid = packet_dlid(pkt);

	if (dlid == LID_PERMISSIVE || port_has_lid(sw->ports, dlid)) {
		manage(in, pkt);
	} else if (lid_is_multicast(dlid)) {
		replicate(in, pkt);
	} else {
		send_out(in, route(sw, dlid), pkt);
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
	sw->life_and_change |= STATE_CHANGED;
	store_be(details, 2, be16(sw->ports[0].info.lid));
	agent_trap(port, TRAP_LINK_CHANGE, details);
}

static void switch_send_trap(struct ib_port *port, const struct mad *trap)
{
	u16 sm_lid = be16(port->info.sm_lid);

	send_out(port, route(to_switch(port), sm_lid),
		 mad_packet(trap, be16(port->info.lid), sm_lid, 0, PKEY_DEFAULT));
}

static const struct node_ops switch_ops = {
	.receive = switch_receive,
	.state_changed = switch_state_changed,
	.send_trap = switch_send_trap,
	.attribute = switch_attribute,
};

struct ib_node *switch_create(unsigned int num_ports)
{
	struct ib_switch *sw = xcalloc(1, sizeof(*sw));

	sw->node = (struct ib_node) {
		.ops = &switch_ops,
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
		link_power(&sw->ports[n], true);
	}
	return &sw->node;
}

void switch_destroy(struct ib_node *node)
{
	timer_stop(&node->ports[0].trap_timer);
	free(container_of(node, struct ib_switch, node));
}
