// SPDX-License-Identifier: GPL-2.0-only
/* Cables: link training, carrying packets, counting them and losing them on purpose. */
#include "node.h"

#define MAX_DELAY_US	2000

struct link_faults link_faults, link_faults_done;

static void deliver_all(struct task *task);

static STAILQ_HEAD(, packet) in_flight = STAILQ_HEAD_INITIALIZER(in_flight);
static struct task delivery = { .run = deliver_all };
static unsigned short random_state[3];

void port_set_state(struct ib_port *port, enum port_state state)
{
	enum port_state old = port_state(port);

	if (state == old)
		return;
	set_nibble_lo(&port->info.speeds_state, state);
	port->node->ops->state_changed(port, old);
}

static bool can_train(const struct ib_port *port)
{
	return port && port->plugged && port->powered &&
	       nibble_hi(port->info.phys_default) != PHYS_DISABLED;
}

static void negotiate(struct ib_port *port, const struct ib_port *peer)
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

static void set_link(struct ib_port *port, bool up)
{
	if (!port || up == (port_state(port) != PORT_DOWN))
		return;
	if (nibble_hi(port->info.phys_default) != PHYS_DISABLED)
		set_nibble_hi(&port->info.phys_default, up ? PHYS_LINK_UP : PHYS_POLLING);
	if (up)
		negotiate(port, port->peer);
	else
		port->counters[CTR_LINK_DOWNED]++;
	port_set_state(port, up ? PORT_INIT : PORT_DOWN);
}

static void train(struct ib_port *port)
{
	bool up = can_train(port) && can_train(port->peer);

	set_link(port, up);
	set_link(port->peer, up);
}

void link_retrain(struct ib_port *port)
{
	set_link(port, false);
	set_link(port->peer, false);
	train(port);
}

void link_plug(struct ib_port *port, bool plugged)
{
	port->plugged = plugged;
	train(port);
}

void link_power(struct ib_port *port, bool powered)
{
	port->powered = powered;
	train(port);
}

void link_connect(struct ib_port *a, struct ib_port *b)
{
	a->peer = b;
	b->peer = a;
	b->plugged = true;
	link_plug(a, true);
}

static void count(struct ib_port *port, const struct packet *pkt, bool received)
{
	/* Each receive counter comes right after its transmit counter. */
	u64 *counters = port->counters + received;

	counters[CTR_XMIT_WORDS] += pkt->len / 4;
	counters[CTR_XMIT_PACKETS]++;
	counters[lid_is_multicast(packet_dlid(pkt)) ? CTR_XMIT_MULTICAST : CTR_XMIT_UNICAST]++;
}

static void deliver_all(struct task *task)
{
	struct packet *pkt;

	while ((pkt = STAILQ_FIRST(&in_flight))) {
		enum port_state needed = packet_vl(pkt) == VL_MANAGEMENT ? PORT_INIT : PORT_ARMED;
		struct ib_port *port = pkt->to;

		STAILQ_REMOVE_HEAD(&in_flight, link);
		if (!pkt->looped && port_state(port) < needed) {
			free(pkt);
			continue;
		}
		if (!pkt->looped)
			count(port, pkt, true);
		port->node->ops->receive(port, pkt);
	}
}

/*
 * Delivery goes ahead of timers, so that an acknowledgment is never late
 * just because the host did not run this process for a while.
 */
static void launch(struct packet *pkt)
{
	STAILQ_INSERT_TAIL(&in_flight, pkt, link);
	task_queue_first(&delivery);
}

static void launch_late(struct timer *timer)
{
	launch(container_of(timer, struct packet, delay));
}

void link_seed(u64 seed)
{
	for (size_t i = 0; i < ARRAY_SIZE(random_state); i++)
		random_state[i] = seed >> 16 * i;
}

static bool by_chance(u32 in_a_million, u32 *done)
{
	bool strikes = in_a_million && nrand48(random_state) % 1000000 < in_a_million;

	*done += strikes;
	return strikes;
}

static void launch_unreliably(struct packet *pkt)
{
	if (by_chance(link_faults.drop, &link_faults_done.drop)) {
		free(pkt);
		return;
	}
	if (by_chance(link_faults.duplicate, &link_faults_done.duplicate)) {
		struct packet *twin = packet_from_bytes(pkt->data, pkt->len);

		twin->to = pkt->to;
		launch(twin);
	}
	if (by_chance(link_faults.delay, &link_faults_done.delay)) {
		pkt->delay.fire = launch_late;
		timer_start(&pkt->delay, (1 + nrand48(random_state) % MAX_DELAY_US) * NS_PER_US);
		return;
	}
	launch(pkt);
}

void link_send(struct ib_port *port, struct packet *pkt)
{
	bool management = packet_vl(pkt) == VL_MANAGEMENT;

	if (port_state(port) < (management ? PORT_INIT : PORT_ACTIVE) ||
	    pkt->len > mtu_bytes(nibble_hi(port->info.mtu_smsl)) + MAX_HEADERS) {
		port->counters[CTR_XMIT_DISCARDS]++;
		free(pkt);
		return;
	}
	count(port, pkt, false);
	/* A switch makes or rewrites SMPs, and passes all else on as it came. */
	if (port->node->type == NODE_CA || management)
		capture(pkt);
	pkt->to = port->peer;
	pkt->looped = false;
	if (port->node->type == NODE_SWITCH && !management)
		launch_unreliably(pkt);
	else
		launch(pkt);
}

void link_loop_back(struct ib_port *port, struct packet *pkt)
{
	pkt->to = port;
	pkt->looped = true;
	launch(pkt);
}
