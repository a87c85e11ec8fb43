// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nodes that no guest drives. They do what a host's kernel does for a card: they follow directed
 * routes (IBA 14.2.2), pass MADs to the agents, and send the responses.
 */
#include "emu/ib/headers.h"
#include "emu/ib/hostless.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/sma.h"
#include "emu/link/packet.h"

/* A switch looks the LID up in its table. An adapter has only the way that the request came. */
static void send_by_lid(struct ib_port *in, const struct mad *mad, u16 dlid, u32 qpn)
{
	struct packet *pkt = lrh_build_mad(mad, be16(agent_port(in)->info.lid), dlid, qpn);

	if (in->node->type == NODE_SWITCH)
		in->node->ops->forward(in, pkt);
	else
		port_send(in, pkt);
}

static void send_directed(struct ib_port *in, const struct mad *smp, unsigned int out)
{
	if (out && out <= in->node->num_ports)
		port_send(&in->node->ports[out],
			  lrh_build_mad(smp, LID_PERMISSIVE, LID_PERMISSIVE, 0));
	else
		in->counters[CTR_RELAY_ERRORS]++;
}

/*
 * The hop pointer counts down on the way back. Where it reaches 0, the directed part of the route
 * ends, and DrSLID names the rest. @slid is the sender of a request that this node has answered.
 */
static void route_response(struct ib_port *in, struct mad *smp, u16 slid)
{
	if (slid != LID_PERMISSIVE)
		send_by_lid(in, smp, slid, 0);
	else if (--smp->hop_ptr)
		send_directed(in, smp, smp->return_path[smp->hop_ptr]);
	else if (be16(smp->dr_slid) != LID_PERMISSIVE)
		send_by_lid(in, smp, be16(smp->dr_slid), 0);
}

/*
 * The hop pointer counts up on the way out. A request whose route begins by LID arrives with 0 in
 * it, and one whose route ends by LID arrives with one more than the hop count.
 */
static void route_request(struct ib_port *in, struct mad *smp, u16 slid)
{
	bool is_switch = in->node->type == NODE_SWITCH;

	if (smp->hop_ptr <= smp->hop_count) {
		if (smp->hop_ptr)
			smp->return_path[smp->hop_ptr] = in->number;
		if (++smp->hop_ptr <= smp->hop_count) {
			if (is_switch)
				send_directed(in, smp, smp->initial_path[smp->hop_ptr]);
			return;
		}
		if (be16(smp->dr_dlid) != LID_PERMISSIVE) {
			if (is_switch)
				send_by_lid(in, smp, be16(smp->dr_dlid), 0);
			return;
		}
		slid = LID_PERMISSIVE;
	}
	if (!agent_process(in, smp, true, slid))
		return;
	smp->status |= to_be16(SMP_DIRECTION);
	route_response(in, smp, slid);
}

static void route_directed(struct ib_port *in, struct mad *smp, const struct headers *h)
{
	bool on_directed_part = smp->hop_ptr && smp->hop_ptr <= smp->hop_count;
	bool permissive = h->dlid == LID_PERMISSIVE;

	if (smp->hop_count > SMP_MAX_HOPS || smp->hop_ptr > smp->hop_count + 1 ||
	    on_directed_part != permissive)
		in->counters[CTR_VL15_DROPPED]++;
	else if (!(be16(smp->status) & SMP_DIRECTION))
		route_request(in, smp, h->slid);
	else if (smp->hop_ptr && in->node->type == NODE_SWITCH)
		route_response(in, smp, LID_PERMISSIVE);
}

void hostless_receive(struct ib_port *in, const struct packet *pkt)
{
	struct headers h;
	struct mad mad;

	if (!lrh_parse(pkt, &h)) {
		in->counters[CTR_RCV_ERRORS]++;
		return;
	}
	/* The node has no QPs but QP0 and QP1. */
	if (h.dest_qp > 1 || h.opcode != (TRANSPORT_UD | OP_SEND_ONLY) || h.len != sizeof(mad))
		return;
	memcpy(&mad, h.payload, sizeof(mad));
	if (h.dest_qp != !mad_is_smp(&mad) || (h.vl == VL_MANAGEMENT ? h.dest_qp : !h.dest_qp))
		in->counters[CTR_RCV_ERRORS]++;
	else if (mad.class == MAD_CLASS_SMP_DIRECTED)
		route_directed(in, &mad, &h);
	else if (agent_process(in, &mad, true, h.slid))
		send_by_lid(in, &mad, h.slid, h.src_qp);
}

void hostless_send_trap(struct ib_port *port, const struct mad *trap)
{
	send_by_lid(port, trap, be16(port->info.sm_lid), 0);
}

void hostless_power(struct ib_node *node, bool on)
{
	u32 cap_mask = PORT_CAP_TRAPS | PORT_CAP_SL_MAP | PORT_CAP_SYSTEM_GUID |
		       (node->speed >= SPEED_FDR ? PORT_CAP_EXT_SPEEDS : 0);
	unsigned int n;

	for (n = 1; n <= node->num_ports; n++)
		if (node->ports[n].powered)
			port_power(&node->ports[n], false);
	for (n = 0; n <= node->num_ports; n++)
		port_reset(node, n, node->type != NODE_SWITCH || !n ? cap_mask : 0);
	if (node->ops->reset)
		node->ops->reset(node);
	for (n = 1; on && n <= node->num_ports; n++)
		port_power(&node->ports[n], true);
}

void hostless_destroy(struct ib_node *node)
{
	for (unsigned int n = 0; n <= node->num_ports; n++)
		port_stop_timers(&node->ports[n]);
	free(node->ports);
	free(node);
}

static void adapter_receive(struct ib_port *port, struct packet *pkt)
{
	if (packet_dlid(pkt) == LID_PERMISSIVE || port_has_lid(port, packet_dlid(pkt)))
		hostless_receive(port, pkt);
	free(pkt);
}

struct ib_node *adapter_create(struct fabric *fabric, enum node_type type, unsigned int num_ports)
{
	static const struct node_ops ops = {
		.receive = adapter_receive,
		.send_trap = hostless_send_trap,
	};
	struct ib_node *node = xcalloc(1, sizeof(*node));

	*node = (struct ib_node) {
		.ops = &ops,
		.fabric = fabric,
		.type = type,
		.guid_cap = 1,
		.num_ports = num_ports,
		.ports = xcalloc(num_ports + 1, sizeof(*node->ports)),
	};
	return node;
}
