/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ports and cables of no particular protocol. This layer never looks inside a packet. A link
 * layer, such as ib/port.c, embeds a link_port and supplies its link_ops.
 */
#ifndef EMU_LINK_LINK_H
#define EMU_LINK_LINK_H

#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/base/random.h"
#include "emu/link/capture.h"
#include "emu/link/packet.h"

struct link_port;

/* A number for each fault that a lossy link can apply to a packet. */
struct link_faults {
	u32 drop, duplicate, delay;
};

/**
 * struct fabric - what all cables share
 * @loop: runs deliveries and delays
 * @fault_rates: in parts per million of the packets sent with LINK_LOSSY
 * @fault_counts: packets dropped, duplicated and delayed so far
 * @capture: receives the packets sent with LINK_CAPTURE; may be NULL
 * @last_flood: the latest value for a packet's flood
 * @in_flight: sent and not yet received, oldest first
 * @delivery: empties @in_flight
 */
struct fabric {
	struct loop *loop;
	struct link_faults fault_rates;
	struct link_faults fault_counts;
	FILE *capture;
	u32 last_flood;

	STAILQ_HEAD(, packet) in_flight;
	struct task delivery;
};

/**
 * struct link_ops - the upcalls to a port's link layer
 * @receive: a packet has arrived; the callee must free it or send it on
 * @state_changed: the port's @up has changed
 * @capture: how this link layer's packets are captured
 */
struct link_ops {
	void (*receive)(struct link_port *port, struct packet *pkt);
	void (*state_changed)(struct link_port *port);
	struct capture_format capture;
};

/**
 * struct link_port - one end of a cable
 * @ops: the link layer
 * @fabric: the fabric that the cable is part of
 * @peer: the other end, or NULL without a cable
 * @plugged: the cable is in this port
 * @enabled: the port's owner wants a link
 * @up: there is a link
 * @random: chooses which of the packets that this port sends suffer a fault
 *
 * The link is up while both ends are plugged and enabled.
 */
struct link_port {
	const struct link_ops *ops;
	struct fabric *fabric;
	struct link_port *peer;
	bool plugged;
	bool enabled;
	bool up;
	struct random random;
};

enum link_send_flags {
	LINK_CAPTURE	= BIT(0),	/* write the packet to the capture file */
	LINK_LOSSY	= BIT(1),	/* apply the fabric's fault rates to it */
	LINK_AHEAD	= BIT(2),	/* deliver it before the packets that are in flight */
};

void fabric_init(struct fabric *fabric, struct loop *loop);

/* Each of these four reports any change of link state to both ends before it returns. */
void link_connect(struct link_port *a, struct link_port *b);
void link_plug(struct link_port *port, bool plugged);
void link_enable(struct link_port *port, bool enabled);
/* As link_enable(), but first takes the link down if it is up. */
void link_retrain(struct link_port *port, bool enabled);

/**
 * link_send() - put a packet on the cable
 * @port: the sender, whose link must be up
 * @pkt: the packet, which the caller no longer owns
 * @flags: from enum link_send_flags
 *
 * The peer receives the packet later, from a task, unless the link has gone down by then.
 */
void link_send(struct link_port *port, struct packet *pkt, unsigned int flags);

/**
 * link_loop_back() - hand a packet to the port that sent it
 * @port: the sender, which needs no link
 * @pkt: the packet, which the caller no longer owns
 *
 * The packet arrives later, from a task. It is neither captured nor subject to faults.
 */
void link_loop_back(struct link_port *port, struct packet *pkt);

#endif
