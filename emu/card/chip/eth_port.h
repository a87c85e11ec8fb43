/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a port's Ethernet side. */
#ifndef EMU_CARD_CHIP_ETH_PORT_H
#define EMU_CARD_CHIP_ETH_PORT_H

#include "emu/base/loop.h"
#include "emu/link/link.h"
#include "hw/eth.h"
#include "hw/roce.h"

#define MCAST_FILTER_SIZE	1024
#define DEFAULT_ENTRY_QPS	8

/* The QPs that B0 steering gives the frames whose address it does not find. */
struct default_entry {
	u32 count;
	u32 qpns[DEFAULT_ENTRY_QPS];
};

/**
 * struct eth_settings - what the driver has set, and the counters; CLOSE_HCA clears it all
 * @max_frame: the longest frame, with its FCS; 0 until SET_PORT has given it
 * @rx_pause: pause frames from the far end are accepted
 * @tx_pause: the port sends pause frames when it runs out of receive WQEs
 * @rx_pfc: the priorities for which PFC frames are accepted
 * @tx_pfc: those for which the port sends them
 * @roce_v2: the port speaks RoCE v2 as well as v1
 * @ignore_fcs: a frame with a bad FCS is delivered, and marked in its CQE
 * @stags: 802.1ad tags are treated as tags, and not as a frame's type
 * @a0: the destinations of A0 steering
 * @macs: the MAC table
 * @vlan_table: the VLAN table
 * @gids: the GID table, in whichever of its two forms it was given
 * @defaults: the default entries of B0 steering, for multicast and then for unicast
 * @filters_vlans: SET_VLAN_FLTR has been given; until then every VLAN passes
 * @vlans: its filter
 * @filters_mcast: the multicast filter is on
 * @num_mcast: addresses added to that filter. If they are too many, it lets everything pass.
 * @mcast: the addresses
 * @allowed_modes: the link modes that the port may train to
 * @forced: negotiation is off
 * @beacon: the port's LED blinks
 * @stats: for DUMP_ETH_STATS
 * @rx_pauses: pause frames received, for each priority
 * @tx_pauses: likewise those sent
 */
struct eth_settings {
	u16 max_frame;
	bool rx_pause, tx_pause;
	u8 rx_pfc, tx_pfc;
	bool roce_v2;
	bool ignore_fcs, stags;

	struct hermon_eth_receive_qp a0;
	struct hermon_mac_table macs;
	struct hermon_vlan_table vlan_table;
	struct hermon_roce_addr gids[HERMON_ETH_TABLE_SIZE];
	struct default_entry defaults[2];
	bool filters_vlans;
	struct hermon_vlan_filter vlans;
	bool filters_mcast;
	u32 num_mcast;
	u64 mcast[MCAST_FILTER_SIZE];

	u32 allowed_modes;
	bool forced;
	bool beacon;

	struct hermon_eth_stats stats;
	u64 rx_pauses[HERMON_PRIORITIES], tx_pauses[HERMON_PRIORITIES];
};

/**
 * struct eth_port - a port's Ethernet side
 * @link: its end of a cable to the Ethernet switch
 * @card: its card
 * @number: 1 or 2
 * @mac: its permanent address
 * @is_open: INIT_PORT has opened it
 * @training: with real delays, the time from INIT_PORT until the link may come up
 * @mode: the link mode; valid while the link is up
 * @set: the rest
 */
struct eth_port {
	struct link_port link;
	struct card *card;
	u8 number;
	u64 mac;
	bool is_open;
	struct timer training;
	enum hermon_link_mode mode;
	struct eth_settings set;
};

#endif
