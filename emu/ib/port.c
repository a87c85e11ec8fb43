// SPDX-License-Identifier: GPL-2.0-only
/* The InfiniBand link layer on a link_port: port states, negotiation and counters. */
#include <stdio.h>

#include "emu/base/parse.h"
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/rate.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

#define ERF_INFINIBAND	21
#define VCRC_SIZE	2
#define MAX_LANES	12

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
	if (port->node->ops->state_changed)
		port->node->ops->state_changed(port, old);
}

static void port_negotiate(struct ib_port *port, const struct ib_port *peer)
{
	struct link_rate rate = { MAX_LANES, MIN(port->node->speed, peer->node->speed) };
	struct port_info *info = &port->info;

	set_nibble_hi(&info->mtu_smsl,
		      MIN(nibble_lo(info->reply_mtucap), nibble_lo(peer->info.reply_mtucap)));
	rate = rate_min(rate, rate_min(port->wiring.cable, port->wiring.degraded));
	/* Every port can do 1X. */
	while (!(width_bit(rate.lanes) & info->width_supported & peer->info.width_supported))
		rate.lanes--;
	port->speed = rate.speed;
	rate_show_active(info, rate);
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

void port_degrade(struct ib_port *port, struct link_rate rate)
{
	port->wiring.degraded = rate;
	to_ib_port(port->link.peer)->wiring.degraded = rate;
	port_retrain(port);
}

static void port_flap_once(struct timer *timer)
{
	struct ib_port *port = container_of(timer, struct ib_port, wiring.flap);

	timer_start(timer, port->wiring.flap_ns);
	link_plug(&port->link, !port->link.plugged);
}

void port_flap(struct ib_port *port, u64 ns)
{
	struct timer *timer = &port->wiring.flap;

	port->wiring.flap_ns = ns;
	if (ns) {
		timer_init(timer, port->node->fabric->loop, port_flap_once);
		port_flap_once(timer);
	} else if (timer->pending) {
		timer_stop(timer);
		link_plug(&port->link, true);
	}
}

void port_stop_timers(struct ib_port *port)
{
	timer_stop(&port->trap_timer);
	timer_stop(&port->wiring.flap);
}

bool node_name_to_guid(const char *name, u64 *guid)
{
	char text[32];

	if (*name && strchr("SHR", *name) && name[1] == '-' && strlen(name) == 2 + 16) {
		snprintf(text, sizeof(text), "0x%s", name + 2);
		name = text;
	}
	return !strncasecmp(name, "0x", 2) && parse_number(name, UINT64_MAX, guid);
}

bool node_is_named(const char *name, u64 guid, const char *description)
{
	size_t len = strlen(name);
	u64 named;

	if (node_name_to_guid(name, &named))
		return named == guid;
	return len <= SMP_DATA_SIZE && !strncmp(name, description, len) &&
	       (len == SMP_DATA_SIZE || !description[len] || description[len] == ' ');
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

/*
 * A switch builds or rewrites SMPs. Any other packet was captured as it left its HCA, and can
 * suffer a fault once, on its last link. switch.c says why a flood goes ahead of other packets.
 */
static unsigned int port_send_flags(const struct ib_port *port, const struct packet *pkt)
{
	if (port->node->type != NODE_SWITCH || packet_vl(pkt) == VL_MANAGEMENT)
		return LINK_CAPTURE;
	if (to_ib_port(port->link.peer)->node->type != NODE_SWITCH)
		return LINK_LOSSY;
	return pkt->flood ? LINK_AHEAD : 0;
}

void port_send(struct ib_port *port, struct packet *pkt)
{
	bool management = packet_vl(pkt) == VL_MANAGEMENT;

	if (port_state(port) < (management ? PORT_INIT : PORT_ACTIVE) ||
	    pkt->len > mtu_bytes(nibble_hi(port->info.mtu_smsl)) + MAX_HEADERS) {
		port->counters[CTR_XMIT_DISCARDS]++;
		free(pkt);
		return;
	}
	port_count_packet(port, pkt, false);
	link_send(&port->link, pkt, port_send_flags(port, pkt));
}

const struct link_ops ib_link_ops = {
	.receive = port_receive,
	.state_changed = port_link_changed,
	.capture = { .erf_type = ERF_INFINIBAND, .trailer_len = VCRC_SIZE },
};
