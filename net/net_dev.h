/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the Ethernet interfaces. All of it outlives firmware, unless it says otherwise. */
#ifndef HERMON_NET_NET_DEV_H
#define HERMON_NET_NET_DEV_H

#include <linux/dcbnl.h>
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/u64_stats_sync.h>

#include "mr.h"
#include "net/clock.h"
#include "net/net_compat.h"
#include "net/eth.h"
#include "port_eth.h"

/* The most rings in each direction. */
#define HERMON_MAX_RINGS	32
#define HERMON_MIN_RING_SIZE	64
#define HERMON_MAX_RING_SIZE	8192
/* With more multicast addresses than this, the port takes all multicast frames. */
#define HERMON_MAX_MCAST_MACS	256
/* The most of firmware's own groups that a port joins when it takes all multicast frames. */
#define HERMON_MAX_FW_GROUPS	32

/**
 * struct hermon_eth - what a card's Ethernet interfaces share
 * @dev: the present run of firmware; NULL if there is none, or if no port runs Ethernet
 * @hooks: what the layer above provides
 * @nets: the interface of each port that runs Ethernet, from port 1
 * @pdn: on @dev, the protection domain of all rings
 * @mr: on @dev, a region whose addresses are bus addresses
 * @listener: hears of the events of @dev's ports
 * @clock: the PTP clock
 */
struct hermon_eth {
	struct hermon_dev *dev;
	struct hermon_eth_hooks hooks;
	struct hermon_net *nets[HERMON_MAX_PORTS];
	u32 pdn;
	struct hermon_mr mr;
	struct notifier_block listener;
	struct hermon_clock clock;
};

/**
 * struct hermon_moderation - when a ring's CQ raises its event
 * @frames: after this many completions,
 * @usecs: or this long after the first of them
 */
struct hermon_moderation {
	u16 frames, usecs;
};

/**
 * struct hermon_net_config - the settings that are built into the rings
 * @rx_rings: how many rings receive, a power of two
 * @tx_rings: how many send
 * @rss_rings: over how many of the first receive rings frames are spread, a power of two
 * @rx_size: frames in a receive ring, a power of two
 * @tx_size: WQEBBs in a send ring, a power of two
 * @mtu: what the receive buffers are sized for
 * @rss_function: HERMON_RSS_TOEPLITZ or HERMON_RSS_XOR
 * @rss_key: the key of the Toeplitz hash
 * @strip_tags: the HCA moves a frame's VLAN tag to the CQE
 * @rx_timestamps: receive CQEs have a timestamp, in the place of that tag
 * @tx_timestamps: send CQEs have one
 * @loopback: frames go back to their own port, and not to the cable
 * @xdp: the receive buffers are laid out for an XDP program
 * @xsks: for each queue, the AF_XDP pool that it uses without copying, or NULL
 */
struct hermon_net_config {
	u32 rx_rings, tx_rings, rss_rings;
	u32 rx_size, tx_size;
	u32 mtu;
	u8 rss_function;
	u8 rss_key[HERMON_RSS_KEY_SIZE];
	bool strip_tags, rx_timestamps, tx_timestamps, loopback;
	bool xdp;
	struct hermon_xsk *xsks[HERMON_MAX_RINGS];
};

/* What a receive ring counts, and then what a send ring counts, under the names of "ethtool -S". */
#define HERMON_RX_EVENTS(X)	X(rx_csum_good) X(rx_alloc_failed) X(rx_bad_completions)	\
				X(rx_xdp_drop) X(rx_xdp_redirect) X(rx_xdp_redirect_fail)	\
				X(rx_xdp_tx) X(rx_xdp_tx_full)
#define HERMON_TX_EVENTS(X)	X(tx_chksum_offload) X(tso_packets) X(queue_stopped)		\
				X(tx_failed) X(tx_xdp_xmit) X(tx_xsk)
#define HERMON_EVENT_ID(name)	HERMON_##name,

enum hermon_ring_event {
	HERMON_RX_EVENTS(HERMON_EVENT_ID) HERMON_TX_EVENTS(HERMON_EVENT_ID) HERMON_RING_EVENTS
};

#define HERMON_FIRST_TX_EVENT	HERMON_tx_chksum_offload
static_assert(HERMON_RING_EVENTS <= 2 * HERMON_FIRST_TX_EVENT);

/* A queue counts the events of only one direction, so both kinds have their places from 0. */
static inline u32 hermon_event_place(enum hermon_ring_event event)
{
	return event % HERMON_FIRST_TX_EVENT;
}

/**
 * struct hermon_frame_count - a count of frames, with one writer at a time
 * @syncp: for the other two
 * @packets: frames on the wire
 * @bytes: their length, without FCS
 */
struct hermon_frame_count {
	struct u64_stats_sync syncp;
	u64_stats_t packets, bytes;
};

/**
 * struct hermon_ring_stats - the counters of one queue, across all the rings that it has had
 * @polled: the frames that the ring's NAPI counts
 * @lent: the buffers of XDP_TX, which are counted under the send queue's lock as they are posted
 * @events: by hermon_event_place(); each has only one writer
 */
struct hermon_ring_stats {
	struct hermon_frame_count polled, lent;
	unsigned long events[HERMON_FIRST_TX_EVENT];
} ____cacheline_aligned_in_smp;

/**
 * struct hermon_mac_list - a set of Ethernet addresses
 * @unicast: how many are unicast
 * @count: how many there are in all
 * @macs: the addresses, each in the low 48 bits
 */
struct hermon_mac_list {
	u32 unicast, count;
	u64 macs[HERMON_ETH_TABLE_SIZE + HERMON_MAX_MCAST_MACS + HERMON_MAX_FW_GROUPS];
};

/**
 * struct hermon_filter - which frames an open port passes to the interface
 * @work: makes the port's filters follow the interface's
 * @filters_vlans: the feature rx-vlan-filter is on
 * @vlans: the VLANs that the stack uses with 802.1Q tags, and with 802.1ad tags; changed under rtnl
 * @vlans_changed: @vlans may differ from the port's filter
 * @all_vlans: the port's filter passes every VLAN
 * @qpn: the QP that the frames go to
 * @all_unicast: the port passes every unicast frame
 * @all_multicast: likewise every multicast frame
 * @steered: the addresses that it passes otherwise
 * @wanted: scratch space for the interface's addresses; the unicast ones come first
 * @mailbox: scratch space for the VLAN filter
 */
struct hermon_filter {
	struct delayed_work work;
	bool filters_vlans;
	unsigned long vlans[2][BITS_TO_LONGS(VLAN_N_VID)];
	atomic_t vlans_changed;
	bool all_vlans;
	u32 qpn;
	bool all_unicast, all_multicast;
	struct hermon_mac_list steered, wanted;
	struct hermon_vlan_filter mailbox;
};

/**
 * struct hermon_port_stats - the port's own counters, across all runs of firmware
 * @work: reads them from firmware
 * @last_read: when @work was last queued, in jiffies
 * @raw: firmware's last answer
 * @totals: the sum of its answers, with one number for each dword of @raw. A counter of
 *	    64 bits is at the index of its first dword.
 * @rx_pauses: pause frames received: by PFC for each priority, and then those for all traffic
 * @tx_pauses: likewise those sent
 */
struct hermon_port_stats {
	struct work_struct work;
	unsigned long last_read;
	struct hermon_eth_stats raw;
	atomic64_t totals[sizeof(struct hermon_eth_stats) / sizeof(__be32)];
	u64 rx_pauses[HERMON_PRIORITIES + 1], tx_pauses[HERMON_PRIORITIES + 1];
};

/**
 * struct hermon_ntuples - the rules of "ethtool -N"
 * @rules: each struct hermon_ntuple, by its location
 * @first_qpn: the QP of the first receive ring, while there are rings
 * @drop_qpn: likewise a QP that drops what it gets
 */
struct hermon_ntuples {
	struct xarray rules;
	u32 first_qpn, drop_qpn;
};

/**
 * struct hermon_net - the interface of one Ethernet port; the private data of its net_device
 * @tx: the send rings that run, or NULL; each changes under the lock of its stopped queue
 * @xdp_prog: the XDP program, or NULL; changed under rtnl
 * @netdev: the interface
 * @eth: what it shares with the other port
 * @devlink_port: its port in devlink, or NULL during a reload
 * @caps: a copy of the card's capabilities, for the times when firmware is not running
 * @number: the port's number
 * @guid: the port's GUID, or 0
 * @lock: protects the rest; taken inside rtnl, and held across commands. Whoever changes
 *	  the members up to @link_forced holds rtnl too, so a reader needs only one lock.
 * @port: the port on the present run of firmware, or NULL
 * @rings: NULL unless the interface is up and has a @port, which is then open; RCU readers
 *	   may use it too
 * @config: the settings of @rings
 * @rx_moderation: of the receive rings, unless @adaptive_rx
 * @tx_moderation: of the send rings
 * @adaptive_rx: net_dim() sets each receive ring's moderation
 * @flow_control: the use of pause frames
 * @link_modes: a mask of the enum hermon_link_mode that the administrator allows; 0 if
 *		firmware's default has not been changed
 * @link_forced: with @link_modes, negotiation is off
 * @ets: the traffic classes and their shares of the link; under rtnl alone
 * @ets_is_set: @ets is the administrator's
 * @ntuples: under rtnl alone
 * @xps_rings: the number of send rings for which XPS has been set up
 * @wants_new_rings: a ring has stopped; set without a lock
 * @watch_work: looks for a send ring that is stuck
 * @link_work: makes the carrier follow the link
 * @filter: the port's filters
 * @port_stats: its counters
 * @rx_stats: for each receive queue
 * @tx_stats: for each send queue
 */
struct hermon_net {
	struct hermon_tx_ring *tx[HERMON_MAX_RINGS];
	struct bpf_prog __rcu *xdp_prog;
	struct net_device *netdev;
	struct hermon_eth *eth;
	struct devlink_port *devlink_port;
	struct hermon_caps caps;
	u32 number;
	u64 guid;

	struct mutex lock;		/* protects the rest */
	struct hermon_port *port;
	struct hermon_rings *rings;
	struct hermon_net_config config;
	struct hermon_moderation rx_moderation, tx_moderation;
	bool adaptive_rx;
	struct hermon_flow_control flow_control;
	u32 link_modes;
	bool link_forced;
	struct ieee_ets ets;
	bool ets_is_set;
	struct hermon_ntuples ntuples;
	u32 xps_rings;

	bool wants_new_rings;
	struct delayed_work watch_work;
	struct work_struct link_work;
	struct hermon_filter filter;
	struct hermon_port_stats port_stats;
	struct hermon_ring_stats rx_stats[HERMON_MAX_RINGS], tx_stats[HERMON_MAX_RINGS];
};

static inline void hermon_count(struct hermon_ring_stats *stats, enum hermon_ring_event event,
				unsigned long amount)
{
	unsigned long *counter = &stats->events[hermon_event_place(event)];

	WRITE_ONCE(*counter, *counter + amount);
}

static inline void hermon_count_frames(struct hermon_frame_count *count, u32 packets, u32 bytes)
{
	u64_stats_update_begin(&count->syncp);
	u64_stats_add(&count->packets, packets);
	u64_stats_add(&count->bytes, bytes);
	u64_stats_update_end(&count->syncp);
}

/* Has the layer above report that a ring has stopped, after @delay jiffies. */
static inline void hermon_net_report(struct hermon_net *net, unsigned long delay)
{
	WRITE_ONCE(net->wants_new_rings, true);
	queue_delayed_work(system_long_wq, net->eth->hooks.report_work, delay);
}

/* For whatever firmware, the wire or a user can cause again and again. */
#define hermon_net_log(level, net, ...)					\
	do {								\
		if (net_ratelimit())					\
			netdev_##level((net)->netdev, __VA_ARGS__);	\
	} while (0)

#endif
