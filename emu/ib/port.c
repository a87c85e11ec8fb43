// SPDX-License-Identifier: GPL-2.0-only
/* The InfiniBand link layer on a link_port: port states, negotiation and counters. */
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

#define ERF_INFINIBAND	21
#define VCRC_SIZE	2

static struct ib_port *to_ib_port(struct link_port *link)
{
	return container_of(link, struct ib_port, link);
}

void port_set_state(struct ib_port *port, enum port_state state)
{
	enum port_state old = port_state(port);

	if (state == old)
		return;
	set_nibble_lo(&port->info.speeds_state, state);
	port->node->ops->state_changed(port, old);
}

static void port_negotiate(struct ib_port *port, const struct ib_port *peer)
{
	struct port_info *info = &port->info;

	set_nibble_hi(&info->mtu_smsl,
		      MIN(nibble_lo(info->reply_mtucap), nibble_lo(peer->info.reply_mtucap)));
	port->speed = MIN(port->node->speed, peer->node->speed);
	set_nibble_hi(&info->speed_enabled,
		      port->speed == SPEED_DDR ? PORT_SPEED_DDR : PORT_SPEED_QDR);
	set_nibble_hi(&info->ext_speed_supported,
		      port->speed == SPEED_FDR ? PORT_EXT_SPEED_FDR : 0);
}

static void port_count_packet(struct ib_port *port, const struct packet *pkt, bool received)
{
	/* In enum port_counter, each receive counter directly follows its transmit counter. */
	u64 *counters = port->counters + received;

	counters[CTR_XMIT_WORDS] += pkt->len / 4;
	counters[CTR_XMIT_PACKETS]++;
	counters[lid_is_multicast(packet_dlid(pkt)) ? CTR_XMIT_MULTICAST : CTR_XMIT_UNICAST]++;
}

static bool port_is_disabled(const struct ib_port *port)
{
	return nibble_hi(port->info.phys_default) == PHYS_DISABLED;
}

void port_power(struct ib_port *port, bool powered)
{
	port->powered = powered;
	link_enable(&port->link, powered && !port_is_disabled(port));
}

void port_retrain(struct ib_port *port)
{
	link_retrain(&port->link, port->powered && !port_is_disabled(port));
}

static void port_link_changed(struct link_port *link)
{
	struct ib_port *port = to_ib_port(link);

	if (!port_is_disabled(port))
		set_nibble_hi(&port->info.phys_default, link->up ? PHYS_LINK_UP : PHYS_POLLING);
	if (link->up)
		port_negotiate(port, to_ib_port(link->peer));
	else
		port->counters[CTR_LINK_DOWNED]++;
	port_set_state(port, link->up ? PORT_INIT : PORT_DOWN);
}

static void port_receive(struct link_port *link, struct packet *pkt)
{
	enum port_state needed = packet_vl(pkt) == VL_MANAGEMENT ? PORT_INIT : PORT_ARMED;
	struct ib_port *port = to_ib_port(link);

	if (!pkt->looped) {
		if (port_state(port) < needed) {
			free(pkt);
			return;
		}
		port_count_packet(port, pkt, true);
	}
	port->node->ops->receive(port, pkt);
}

void port_send(struct ib_port *port, struct packet *pkt)
{
	bool management = packet_vl(pkt) == VL_MANAGEMENT;
	/* A switch builds or rewrites SMPs. Any other packet was captured as it left its HCA. */
	bool forwarded = port->node->type == NODE_SWITCH && !management;

	if (port_state(port) < (management ? PORT_INIT : PORT_ACTIVE) ||
	    pkt->len > mtu_bytes(nibble_hi(port->info.mtu_smsl)) + MAX_HEADERS) {
		port->counters[CTR_XMIT_DISCARDS]++;
		free(pkt);
		return;
	}
	port_count_packet(port, pkt, false);
	link_send(&port->link, pkt, forwarded ? LINK_LOSSY : LINK_CAPTURE);
}

const struct link_ops ib_link_ops = {
	.receive = port_receive,
	.state_changed = port_link_changed,
	.capture = { .erf_type = ERF_INFINIBAND, .trailer_len = VCRC_SIZE },
};
