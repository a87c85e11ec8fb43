/* SPDX-License-Identifier: GPL-2.0-only */
/* What cards and the switch have in common: ports, cables and management agents. */
#ifndef EMU_NODE_H
#define EMU_NODE_H

#include <stdio.h>

#include "mad.h"
#include "packet.h"

#define PORT_PKEYS	128
#define PORT_GUIDS	128

enum node_type { NODE_CA = 1, NODE_SWITCH = 2 };

enum link_speed { SPEED_DDR, SPEED_QDR, SPEED_FDR10, SPEED_FDR };

enum port_counter {
	CTR_LINK_DOWNED, CTR_RCV_ERRORS, CTR_RELAY_ERRORS, CTR_XMIT_DISCARDS, CTR_VL15_DROPPED,
	CTR_XMIT_WORDS, CTR_RCV_WORDS, CTR_XMIT_PACKETS, CTR_RCV_PACKETS,
	CTR_XMIT_UNICAST, CTR_RCV_UNICAST, CTR_XMIT_MULTICAST, CTR_RCV_MULTICAST,
	PORT_COUNTERS
};

struct ib_port {
	struct ib_node *node;
	u8 number;
	struct ib_port *peer;
	enum link_speed speed;		/* while it has a link */
	bool plugged, powered;		/* a link needs both, at both ends */

	struct port_info info;
	__be16 pkeys[PORT_PKEYS];
	__be64 guids[PORT_GUIDS];
	u8 sl2vl[8];
	u8 vl_arbitration[2][SMP_DATA_SIZE];
	u64 counters[PORT_COUNTERS];

	struct mad trap;		/* repeated until the SM represses it */
	unsigned int trap_repeats;
	struct timer trap_timer;
};

struct node_ops {
	/* Takes over @pkt. */
	void (*receive)(struct ib_port *port, struct packet *pkt);
	void (*state_changed)(struct ib_port *port, enum port_state old);
	void (*send_trap)(struct ib_port *port, const struct mad *trap);
	/* Answers the attributes that only this kind of node has, with a MAD status. */
	u16 (*attribute)(struct ib_port *port, struct mad *smp, bool set);
	/* Optional. @changed has a bit for each table entry, or is 0 for PortInfo. */
	void (*was_set)(struct ib_port *port, const struct mad *smp,
			const struct port_info *old, u32 changed);
};

struct ib_node {
	const struct node_ops *ops;
	enum node_type type;
	u64 guid, system_guid;
	u32 vendor, revision;
	u16 device;
	enum link_speed speed;		/* the best that its ports can do */
	char description[SMP_DATA_SIZE];
	u8 guid_cap;			/* of each port of a card */
	bool narrow_counters;		/* it has no PortCountersExtended */
	unsigned int num_ports;
	struct ib_port *ports;		/* by number; only a switch uses port 0 */
};

/* Chances in a million, for each packet that the switch sends on a data VL. */
struct link_faults {
	u32 drop, duplicate, delay;
};

extern struct link_faults link_faults;
/* How many packets each of those has struck. */
extern struct link_faults link_faults_done;

/* capture.c: from now on, each packet goes to that file as it leaves the node that made it. */
void capture_start(FILE *to);
void capture(const struct packet *pkt);

/* link.c */
void link_connect(struct ib_port *a, struct ib_port *b);
void link_plug(struct ib_port *port, bool plugged);
void link_power(struct ib_port *port, bool powered);
void link_retrain(struct ib_port *port);
void link_seed(u64 seed);
void port_set_state(struct ib_port *port, enum port_state state);
/* These two take over @pkt. It arrives later, from a task. */
void link_send(struct ib_port *port, struct packet *pkt);
void link_loop_back(struct ib_port *port, struct packet *pkt);

/* sma.c */
void port_reset(struct ib_node *node, unsigned int number, u32 cap_mask);
/* Turns a request into its response. False if none is due. */
bool agent_process(struct ib_port *port, struct mad *mad, bool check_mkey, u16 slid);
void agent_trap(struct ib_port *port, u16 number, const u8 details[TRAP_DETAILS_SIZE]);
void agent_bad_key(struct ib_port *port, u16 trap, const struct headers *h);

/* pma.c */
u16 pma_attribute(struct ib_port *port, struct mad *mad, bool set);

static inline enum port_state port_state(const struct ib_port *port)
{
	return nibble_lo(port->info.speeds_state);
}

static inline u16 port_lmc_mask(const struct ib_port *port)
{
	return BIT(port->info.protect_lmc & PORT_LMC) - 1;
}

static inline bool port_has_lid(const struct ib_port *port, u16 lid)
{
	return port->info.lid && !((lid ^ be16(port->info.lid)) & ~port_lmc_mask(port));
}

static inline u8 port_sl_to_vl(const struct ib_port *port, u8 sl)
{
	return sl & 1 ? nibble_lo(port->sl2vl[sl / 2]) : nibble_hi(port->sl2vl[sl / 2]);
}

#endif
