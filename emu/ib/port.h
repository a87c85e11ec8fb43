/* SPDX-License-Identifier: GPL-2.0-only */
/* InfiniBand nodes and their ports: what an HCA and a switch have in common. */
#ifndef EMU_IB_PORT_H
#define EMU_IB_PORT_H

#include "emu/base/loop.h"
#include "emu/ib/mad.h"
#include "emu/ib/rate.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

#define NODE_MAX_PORTS	254
#define VENDOR_MELLANOX	0x0002c9
#define PORT_PKEYS	128
#define PORT_GUIDS	128

enum node_type { NODE_CA = 1, NODE_SWITCH = 2, NODE_ROUTER = 3 };

enum port_counter {
	CTR_LINK_DOWNED, CTR_RCV_ERRORS, CTR_RELAY_ERRORS, CTR_XMIT_DISCARDS, CTR_VL15_DROPPED,
	CTR_XMIT_WORDS, CTR_RCV_WORDS, CTR_XMIT_PACKETS, CTR_RCV_PACKETS,
	CTR_XMIT_UNICAST, CTR_RCV_UNICAST, CTR_XMIT_MULTICAST, CTR_RCV_MULTICAST,
	/* Only a control command changes the rest. */
	CTR_SYMBOL_ERRORS, CTR_LINK_RECOVERIES, CTR_REMOTE_ERRORS, CTR_XMIT_CONSTRAINT,
	CTR_RCV_CONSTRAINT, CTR_LINK_INTEGRITY, CTR_BUFFER_OVERRUNS, CTR_QP1_DROPPED, CTR_XMIT_WAIT,
	PORT_COUNTERS
};

/**
 * struct port_wiring - what the user has said about a port, which a reset does not undo
 * @guid: its GUID, or 0 for one that derives from the node's
 * @lid: the LID that it starts with
 * @cable: the best that its cable can do
 * @degraded: a lower limit, as a fault
 * @flap_ns: how long the cable stays in, and then out, while @flap is pending
 * @flap: pulls or plugs the cable
 * @ramps: what each counter gains in a second, by enum port_counter
 * @ramped: the time up to which the counters have gained that
 */
struct port_wiring {
	u64 guid;
	u16 lid;
	struct link_rate cable, degraded;
	u64 flap_ns;
	struct timer flap;
	u64 ramps[PORT_COUNTERS];
	u64 ramped;
};

/**
 * struct ib_port - an InfiniBand port
 * @link: its end of the cable
 * @node: the HCA or switch that it belongs to
 * @number: from 1; port 0 is a switch's management port
 * @speed: as negotiated; valid while the link is up
 * @powered: its owner has opened it. An SM may still disable it.
 * @fdr10_enabled: for the vendor's ExtendedPortInfo; stored, not obeyed
 * @wiring: survives a reset
 * @info: the PortInfo attribute, which includes the port's state
 * @pkeys: the P_Key table
 * @guids: the GUID table
 * @sl2vl: the SL-to-VL table, a nibble for each SL
 * @vl_arbitration: the low- and high-priority tables; stored, not obeyed
 * @counters: by enum port_counter
 * @trap: the latest trap, which is repeated until the SM represses it
 * @trap_repeats: how many more times @trap is sent
 * @trap_timer: pending while @trap is being repeated
 */
struct ib_port {
	struct link_port link;
	struct ib_node *node;
	u8 number;
	enum link_speed speed;
	bool powered;
	bool fdr10_enabled;
	struct port_wiring wiring;

	struct port_info info;
	__be16 pkeys[PORT_PKEYS];
	__be64 guids[PORT_GUIDS];
	u8 sl2vl[8];
	u8 vl_arbitration[2][SMP_DATA_SIZE];
	u64 counters[PORT_COUNTERS];

	struct mad trap;
	unsigned int trap_repeats;
	struct timer trap_timer;
};

/**
 * struct node_ops - the upcalls to an HCA or a switch
 * @receive: a packet has arrived; the callee must free it or send it on
 * @state_changed: optional: the port's logical state has changed
 * @send_trap: send a trap towards the SM
 * @forward: a switch's: send a packet on by its DLID, or free it
 * @reset: optional: a node without a host returns to its power-on state
 * @attribute: optional: get or set an attribute that the common SMA does not know; returns the
 *   MAD's status
 * @was_set: optional: an SMP has set PortInfo or changed a table. For a table, "changed" has a bit
 *   for each entry of the block that differs. For PortInfo it is 0.
 */
struct node_ops {
	void (*receive)(struct ib_port *port, struct packet *pkt);
	void (*state_changed)(struct ib_port *port, enum port_state old);
	void (*send_trap)(struct ib_port *port, const struct mad *trap);
	void (*forward)(struct ib_port *in, struct packet *pkt);
	void (*reset)(struct ib_node *node);
	u16 (*attribute)(struct ib_port *port, struct mad *smp, bool set);
	void (*was_set)(struct ib_port *port, const struct mad *smp,
			const struct port_info *old, u32 changed);
};

/**
 * struct ib_node - an HCA or a switch, as subnet management sees it
 * @ops: what differs between the two
 * @fabric: the fabric that its ports are cabled into
 * @type: for NodeInfo
 * @guid: for NodeInfo
 * @system_guid: for NodeInfo
 * @vendor: for NodeInfo
 * @revision: for NodeInfo
 * @device: for NodeInfo
 * @speed: the highest speed of its ports
 * @more_widths: the widths that its ports support beside 1X and 4X, as in PortInfo
 * @description: the NodeDescription attribute
 * @guid_cap: the GuidCap of each port of an HCA
 * @narrow_counters: its PMA does not support PortCountersExtended
 * @last_trap_tid: the transaction ID of its latest trap
 * @num_ports: not counting port 0
 * @ports: indexed by port number; only a switch uses entry 0
 */
struct ib_node {
	const struct node_ops *ops;
	struct fabric *fabric;
	enum node_type type;
	u64 guid, system_guid;
	u32 vendor, revision;
	u16 device;
	enum link_speed speed;
	u8 more_widths;
	char description[SMP_DATA_SIZE];
	u8 guid_cap;
	bool narrow_counters;
	u64 last_trap_tid;
	unsigned int num_ports;
	struct ib_port *ports;
};

extern const struct link_ops ib_link_ops;

/* Opens or closes the port, which brings its link up or down. */
void port_power(struct ib_port *port, bool powered);
/* Takes the link down, and up again unless the port's physical state is now Disabled. */
void port_retrain(struct ib_port *port);
void port_set_state(struct ib_port *port, enum port_state state);
/* Limits the link to @rate, and trains it again. A rate with no lanes lifts the limit. */
void port_degrade(struct ib_port *port, struct link_rate rate);
/* Pulls and plugs the cable by turns, every @ns. With 0, any flapping ends with the cable in. */
void port_flap(struct ib_port *port, u64 ns);
/* Call this before the port's memory is freed. */
void port_stop_timers(struct ib_port *port);

/* Accepts ibnetdiscover's name for a node, such as "S-0002c90300001000", or a GUID after "0x". */
bool node_name_to_guid(const char *name, u64 *guid);
/* @name may be one of those, or the node's description, or that description's first word. */
bool node_is_named(const char *name, u64 guid, const char *description);

/**
 * port_send() - send a packet on the port's link
 * @port: the port
 * @pkt: the packet, which the caller no longer owns
 *
 * The packet is discarded, and counted as such, if it exceeds the MTU or the port's state does not
 * allow its VL.
 */
void port_send(struct ib_port *port, struct packet *pkt);

static inline enum port_state port_state(const struct ib_port *port)
{
	return nibble_lo(port->info.speeds_state);
}

/* The port that holds the agents' LID and keys: on a switch port 0, wherever a MAD came in. */
static inline struct ib_port *agent_port(struct ib_port *port)
{
	return port->node->type == NODE_SWITCH ? port->node->ports : port;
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
