// SPDX-License-Identifier: GPL-2.0-only
/* Cables: link state, carrying packets, and dropping, duplicating or delaying them on request. */
#include "emu/base/loop.h"
#include "emu/base/random.h"
#include "emu/link/capture.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

#define MAX_DELAY_US	2000

static bool link_end_is_ready(const struct link_port *port)
{
	return port && port->plugged && port->enabled;
}

static void link_set_state(struct link_port *port, bool up)
{
	if (!port || port->up == up)
		return;
	port->up = up;
	port->ops->state_changed(port);
}

static void link_train(struct link_port *port)
{
	bool up = link_end_is_ready(port) && link_end_is_ready(port->peer);

	link_set_state(port, up);
	link_set_state(port->peer, up);
}

void link_enable(struct link_port *port, bool enabled)
{
	port->enabled = enabled;
	link_train(port);
}

void link_retrain(struct link_port *port, bool enabled)
{
	link_set_state(port, false);
	link_set_state(port->peer, false);
	link_enable(port, enabled);
}

void link_plug(struct link_port *port, bool plugged)
{
	port->plugged = plugged;
	link_train(port);
}

void link_connect(struct link_port *a, struct link_port *b)
{
	a->peer = b;
	b->peer = a;
	b->plugged = true;
	link_plug(a, true);
}

static void link_deliver_all(struct task *task)
{
	struct fabric *fabric = container_of(task, struct fabric, delivery);
	struct packet *pkt;

	while ((pkt = STAILQ_FIRST(&fabric->in_flight))) {
		STAILQ_REMOVE_HEAD(&fabric->in_flight, link);
		if (pkt->looped || pkt->to->up)
			pkt->to->ops->receive(pkt->to, pkt);
		else
			free(pkt);
	}
}

void fabric_init(struct fabric *fabric, struct loop *loop)
{
	*fabric = (struct fabric) { .loop = loop };
	STAILQ_INIT(&fabric->in_flight);
	task_init(&fabric->delivery, loop, link_deliver_all);
}

/*
 * Delivery runs before any timer. Otherwise, after the host had not scheduled this process for a
 * while, a retransmission timer could expire although its ACK was already queued.
 */
static void link_enqueue(struct packet *pkt)
{
	struct fabric *fabric = pkt->to->fabric;

	STAILQ_INSERT_TAIL(&fabric->in_flight, pkt, link);
	task_queue_first(&fabric->delivery);
}

static void link_delay_expired(struct timer *timer)
{
	link_enqueue(container_of(timer, struct packet, delay));
}

/* Decides whether a fault with a rate of @ppm applies to one packet, and if so counts it. */
static bool link_fault_triggers(struct link_port *port, u32 ppm, u32 *count)
{
	bool triggered = ppm && random_next(&port->random, 1000000) < ppm;

	*count += triggered;
	return triggered;
}

static void link_enqueue_with_faults(struct link_port *port, struct packet *pkt)
{
	const struct link_faults *rates = &port->fabric->fault_rates;
	struct link_faults *counts = &port->fabric->fault_counts;

	if (link_fault_triggers(port, rates->drop, &counts->drop)) {
		free(pkt);
		return;
	}
	if (link_fault_triggers(port, rates->duplicate, &counts->duplicate)) {
		struct packet *copy = packet_from_bytes(pkt->data, pkt->len);

		copy->to = pkt->to;
		link_enqueue(copy);
	}
	if (link_fault_triggers(port, rates->delay, &counts->delay)) {
		u32 delay_us = 1 + random_next(&port->random, MAX_DELAY_US);

		timer_init(&pkt->delay, port->fabric->loop, link_delay_expired);
		timer_start(&pkt->delay, delay_us * NS_PER_US);
		return;
	}
	link_enqueue(pkt);
}

void link_send(struct link_port *port, struct packet *pkt, unsigned int flags)
{
	if ((flags & LINK_CAPTURE) && port->fabric->capture)
		capture_packet(port->fabric->capture, &port->ops->capture, pkt);
	pkt->to = port->peer;
	pkt->looped = false;
	if (flags & LINK_LOSSY) {
		link_enqueue_with_faults(port, pkt);
	} else if (flags & LINK_AHEAD) {
		STAILQ_INSERT_HEAD(&port->fabric->in_flight, pkt, link);
		task_queue_first(&port->fabric->delivery);
	} else {
		link_enqueue(pkt);
	}
}

void link_loop_back(struct link_port *port, struct packet *pkt)
{
	pkt->to = port;
	pkt->looped = true;
	link_enqueue(pkt);
}
