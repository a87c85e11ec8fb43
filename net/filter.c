// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which frames a port passes to its interface. A frame must pass the VLAN filter, and is then
 * steered by its destination address, in one of three ways that INIT_HCA has chosen between.
 *
 * B0 steering looks every address up in the MGM, and a unicast address must be in the MAC table
 * too. A frame that is not found goes to the port's default QP for its kind, if there is one.
 *
 * Managed steering has a rule for each address and for each default QP. mcg.c and port_eth.c hide
 * that, so here it counts as B0 steering.
 *
 * A0 steering, on the oldest firmware, sends the addresses in the MAC table to one QP, and
 * the multicast frames that pass the port's multicast filter to another. Here both are the same.
 *
 * If a table is full, the port passes all frames of that kind, and the stack sorts them out.
 */
#include "core/fw.h"
#include "mcg.h"
#include "net/filter.h"
#include "net/rss.h"
#include "port_tables.h"
#include "rule.h"

#define BROADCAST	GENMASK_ULL(47, 0)

static bool hermon_has_b0(const struct hermon_net *net)
{
	return net->port->dev->profile.steering != HERMON_STEERING_A0;
}

static bool hermon_macs_contain(const struct hermon_mac_list *list, u64 mac)
{
	u32 i;

	for (i = 0; i < list->count; i++)
		if (list->macs[i] == mac)
			return true;
	return false;
}

static void hermon_macs_add(struct hermon_mac_list *list, u64 mac)
{
	if (!hermon_macs_contain(list, mac))
		list->macs[list->count++] = mac;
}

/* Drops all but the first @count of the unicast addresses, which come first in @list. */
static void hermon_macs_keep_unicast(struct hermon_mac_list *list, u32 count)
{
	memmove(&list->macs[count], &list->macs[list->unicast],
		(list->count - list->unicast) * sizeof(*list->macs));
	list->count -= list->unicast - count;
	list->unicast = count;
}

static bool hermon_mac_is_unicast(u64 mac)
{
	return !(mac & BIT_ULL(40));
}

/* Fills in filter.wanted, and says which kinds of frame must pass whatever their address. */
static void hermon_filter_read_wishes(struct hermon_net *net, bool *all_unicast,
				      bool *all_multicast)
{
	u32 max_unicast = hermon_has_b0(net) ? net->caps.ports[net->number - 1].macs : 1;
	struct hermon_mac_list *wanted = &net->filter.wanted;
	struct net_device *netdev = net->netdev;
	struct netdev_hw_addr *entry;

	wanted->count = 0;
	netif_addr_lock_bh(netdev);
	*all_unicast = (netdev->flags & IFF_PROMISC) || netdev_uc_count(netdev) >= max_unicast;
	*all_multicast = (netdev->flags & (IFF_PROMISC | IFF_ALLMULTI)) ||
			 netdev_mc_count(netdev) >= HERMON_MAX_MCAST_MACS;
	hermon_macs_add(wanted, ether_addr_to_u64(netdev->dev_addr));
	netdev_for_each_uc_addr(entry, netdev)
		if (wanted->count < max_unicast && is_unicast_ether_addr(entry->addr))
			hermon_macs_add(wanted, ether_addr_to_u64(entry->addr));
	wanted->unicast = wanted->count;
	hermon_macs_add(wanted, BROADCAST);
	netdev_for_each_mc_addr(entry, netdev)
		if (wanted->count - wanted->unicast < HERMON_MAX_MCAST_MACS &&
		    is_multicast_ether_addr(entry->addr))
			hermon_macs_add(wanted, ether_addr_to_u64(entry->addr));
	netif_addr_unlock_bh(netdev);
}

static struct hermon_mcg_key hermon_b0_key(const struct hermon_net *net, u64 mac)
{
	struct hermon_mcg_key key = { .protocol = HERMON_MGM_ETHERNET, .port = net->number };
	struct hermon_b0_key *b0 = (void *)key.mgid;

	b0->port = net->number;
	b0->kind = hermon_mac_is_unicast(mac) ? HERMON_B0_UNICAST : 0;
	u64_to_ether_addr(mac, b0->mac);
	return key;
}

/* Detaches the addresses that are not wanted any more. */
static void hermon_b0_prune(struct hermon_net *net)
{
	struct hermon_filter *filter = &net->filter;
	struct hermon_mac_list *steered = &filter->steered;
	u32 i = steered->count;

	while (i--) {
		struct hermon_mcg_key key = hermon_b0_key(net, steered->macs[i]);

		if (hermon_macs_contain(&filter->wanted, steered->macs[i]))
			continue;
		hermon_mcg_detach(net->port->dev, &key, filter->qpn);
		steered->unicast -= hermon_mac_is_unicast(steered->macs[i]);
		steered->macs[i] = steered->macs[--steered->count];
	}
}

/* Attaches the wanted addresses. If one cannot be, all frames of its kind must pass. */
static void hermon_b0_attach(struct hermon_net *net, bool *all_unicast, bool *all_multicast)
{
	struct hermon_filter *filter = &net->filter;
	u32 i;

	for (i = 0; i < filter->wanted.count; i++) {
		u64 mac = filter->wanted.macs[i];
		struct hermon_mcg_key key = hermon_b0_key(net, mac);

		if (hermon_macs_contain(&filter->steered, mac))
			continue;
		if (hermon_mcg_attach(net->port->dev, &key, filter->qpn, false)) {
			*(hermon_mac_is_unicast(mac) ? all_unicast : all_multicast) = true;
			continue;
		}
		hermon_macs_add(&filter->steered, mac);
		filter->steered.unicast += hermon_mac_is_unicast(mac);
	}
}

static int hermon_b0_pass_all(struct hermon_net *net, bool unicast, bool on)
{
	struct hermon_filter *filter = &net->filter;
	bool *state = unicast ? &filter->all_unicast : &filter->all_multicast;
	int err;

	if (*state == on)
		return 0;
	err = hermon_port_set_default_qp(net->port, unicast, on ? filter->qpn : 0);
	if (!err)
		*state = on;
	return err;
}

/* A frame that the MGM has an entry for never goes to the default QP, whoever made the entry. */
static void hermon_b0_want_firmware_groups(struct hermon_net *net)
{
	u64 macs[HERMON_MAX_FW_GROUPS];
	u32 n = hermon_mcg_list_others(net->port->dev, net->number, net->filter.qpn, macs,
				       ARRAY_SIZE(macs));

	while (n--)
		if (!hermon_mac_is_unicast(macs[n]))
			hermon_macs_add(&net->filter.wanted, macs[n]);
}

static int hermon_b0_update(struct hermon_net *net, bool all_unicast, bool all_multicast)
{
	const struct hermon_mac_list *wanted = &net->filter.wanted, *steered = &net->filter.steered;
	u32 before = steered->unicast;
	int listed, err;

	if (all_multicast)
		hermon_b0_want_firmware_groups(net);
	/* A unicast address leaves the MGM before the MAC table, and enters it afterwards. */
	hermon_b0_prune(net);
	if (steered->unicast != before || steered->unicast != wanted->unicast ||
	    !hermon_port_has_own_mac(net->port, wanted->macs[0])) {
		listed = hermon_port_set_macs(net->port, wanted->macs, wanted->unicast);
		if (listed < 0)
			return listed;
		/* RoCE QPs can hold entries too. What has found none must not be steered. */
		all_unicast |= listed < wanted->unicast;
		hermon_macs_keep_unicast(&net->filter.wanted, listed);
		hermon_b0_prune(net);
	}
	hermon_b0_attach(net, &all_unicast, &all_multicast);
	err = hermon_b0_pass_all(net, true, all_unicast);
	if (err)
		return err;
	/* The rule for all frames takes multicast too. */
	if (all_unicast && hermon_has_managed_steering(net->port->dev))
		all_multicast = false;
	return hermon_b0_pass_all(net, false, all_multicast);
}

static int hermon_a0_set_receive_qp(struct hermon_net *net, bool all_unicast)
{
	u32 mode = net->caps.flags & HERMON_CAP_MC_STEERING ? HERMON_A0_MCAST_DIRECT :
							      HERMON_A0_MCAST_ALL;
	u32 qpn = net->filter.qpn;
	struct hermon_eth_receive_qp in = {
		.base_qpn = cpu_to_be32(qpn),
		.mac_bits = HERMON_A0_MAC_BITS,
		.vlan_miss = HERMON_VLAN_MISS_INDEX,
		.unicast = cpu_to_be32(qpn | (all_unicast ? HERMON_A0_PROMISC : 0)),
		.multicast = cpu_to_be32(qpn | FIELD_PREP(HERMON_A0_MCAST_MODE, mode)),
	};
	int err;

	err = hermon_port_set_eth(net->port, HERMON_ETH_RECEIVE_QP, &in, sizeof(in));
	if (!err)
		net->filter.all_unicast = all_unicast;
	return err;
}

/* An address cannot be taken out of the multicast filter, so it is off while it is filled anew. */
static int hermon_a0_filter_multicast(struct hermon_net *net, bool all_multicast)
{
	const struct hermon_mac_list *wanted = &net->filter.wanted;
	u32 i;
	int err;

	err = hermon_port_filter_mcast(net->port, HERMON_MCAST_FLTR_OFF, 0);
	if (err || all_multicast)
		return err;
	for (i = wanted->unicast; i < wanted->count; i++) {
		u64 clear = i == wanted->unicast ? HERMON_MCAST_FLTR_CLEAR : 0;

		err = hermon_port_filter_mcast(net->port, HERMON_MCAST_FLTR_ADD,
					       wanted->macs[i] | clear);
		if (err)
			return err;
	}
	return hermon_port_filter_mcast(net->port, HERMON_MCAST_FLTR_ON, 0);
}

static int hermon_a0_update(struct hermon_net *net, bool all_unicast, bool all_multicast)
{
	int err;

	err = hermon_port_set_macs(net->port, net->filter.wanted.macs, 1);
	if (err < 0)
		return err;
	if (all_unicast != net->filter.all_unicast) {
		err = hermon_a0_set_receive_qp(net, all_unicast);
		if (err)
			return err;
	}
	return hermon_a0_filter_multicast(net, all_multicast);
}

/*
 * The filter has a bit for every VLAN. The port's VLAN table, with its 128 entries, is needed only
 * to steer by VLAN, so an interface can have any number of them.
 */
static int hermon_filter_update_vlans(struct hermon_net *net)
{
	struct hermon_filter *filter = &net->filter;
	bool all = (net->netdev->flags & IFF_PROMISC) || !READ_ONCE(filter->filters_vlans);
	struct hermon_vlan_filter *in = &filter->mailbox;
	__be32 *last = &in->words[ARRAY_SIZE(in->words) - 1];
	unsigned int vid;
	int err;

	if (!atomic_xchg(&filter->vlans_changed, false) && all == filter->all_vlans)
		return 0;
	memset(in, all ? 0xff : 0, sizeof(*in));
	/* VLAN 0 is for frames that have a tag only for their priority. */
	*last |= cpu_to_be32(BIT(0));
	for (vid = 0; vid < VLAN_N_VID; vid++)
		if (test_bit(vid, filter->vlans[0]) || test_bit(vid, filter->vlans[1]))
			last[-(int)(vid / 32)] |= cpu_to_be32(BIT(vid % 32));
	err = hermon_cmd_in(net->port->dev, HERMON_CMD_SET_VLAN_FLTR, net->number, in, sizeof(*in));
	if (err)
		atomic_set(&filter->vlans_changed, true);
	filter->all_vlans = all;
	return err;
}

/* Makes the filters of an open port those of the interface. */
int hermon_filter_update(struct hermon_net *net)
{
	bool all_unicast, all_multicast;
	int err;

	lockdep_assert_held(&net->lock);
	err = hermon_filter_update_vlans(net);
	if (err)
		return err;
	hermon_filter_read_wishes(net, &all_unicast, &all_multicast);
	if (hermon_has_b0(net))
		return hermon_b0_update(net, all_unicast, all_multicast);
	return hermon_a0_update(net, all_unicast, all_multicast);
}

/* Does what must come before the port is opened. Its frames are to go to @qpn. */
int hermon_filter_prepare(struct hermon_net *net, u32 qpn)
{
	lockdep_assert_held(&net->lock);
	net->filter.qpn = qpn;
	atomic_set(&net->filter.vlans_changed, true);
	if (hermon_has_b0(net))
		return hermon_port_filter_mcast(net->port, HERMON_MCAST_FLTR_OFF, 0);
	return hermon_a0_set_receive_qp(net, false);
}

/* If the port went on using a QPN that is freed, the next QP with that number would get frames. */
static void hermon_filter_must_succeed(struct hermon_net *net, int err)
{
	if (err)
		hermon_set_fatal_error(net->port->dev, "port %u cannot stop steering to a QP: %pe",
				       net->number, ERR_PTR(err));
}

/* Has the port's frames go to another QP. None is lost. */
void hermon_filter_move(struct hermon_net *net, u32 qpn)
{
	struct hermon_filter *filter = &net->filter;
	u32 old_qpn = filter->qpn;

	lockdep_assert_held(&net->lock);
	filter->qpn = qpn;
	if (!hermon_has_b0(net)) {
		hermon_filter_must_succeed(net, hermon_a0_set_receive_qp(net, filter->all_unicast));
		return;
	}
	hermon_mcg_replace(net->port->dev, old_qpn, qpn);
	if (filter->all_unicast)
		hermon_filter_must_succeed(net, hermon_port_set_default_qp(net->port, true, qpn));
	if (filter->all_multicast)
		hermon_filter_must_succeed(net, hermon_port_set_default_qp(net->port, false, qpn));
}

/* Takes the QP of a closed port out of the MGM. A0 steering is set anew before the next opening. */
void hermon_filter_clear(struct hermon_net *net)
{
	struct hermon_filter *filter = &net->filter;

	lockdep_assert_held(&net->lock);
	if (hermon_has_b0(net)) {
		filter->wanted.count = 0;
		hermon_b0_prune(net);
		hermon_filter_must_succeed(net, hermon_b0_pass_all(net, true, false));
		hermon_filter_must_succeed(net, hermon_b0_pass_all(net, false, false));
	}
	filter->all_unicast = false;
	filter->all_multicast = false;
}

static void hermon_filter_work(struct work_struct *work)
{
	struct hermon_net *net = container_of(work, struct hermon_net, filter.work.work);

	mutex_lock(&net->lock);
	/* Try again later, or the interface would miss frames until its addresses next change. */
	if (net->rings && hermon_filter_update(net) && !hermon_has_fatal_error(net->port->dev))
		schedule_delayed_work(&net->filter.work, HZ);
	mutex_unlock(&net->lock);
}

/* This is ndo_set_rx_mode, which must not sleep. */
void hermon_filter_update_soon(struct net_device *netdev)
{
	struct hermon_net *net = netdev_priv(netdev);

	schedule_delayed_work(&net->filter.work, 0);
}

/* A bridge adds thousands of VLANs at once. One command then covers many of them. */
static int hermon_filter_assign_vlan(struct net_device *netdev, __be16 protocol, u16 vid,
				     bool passes)
{
	struct hermon_net *net = netdev_priv(netdev);

	assign_bit(vid, net->filter.vlans[protocol == htons(ETH_P_8021AD)], passes);
	/* This is an exchange, so that whoever sees the flag also sees the bit. */
	atomic_xchg(&net->filter.vlans_changed, true);
	hermon_filter_update_soon(netdev);
	return 0;
}

int hermon_filter_add_vlan(struct net_device *netdev, __be16 protocol, u16 vid)
{
	return hermon_filter_assign_vlan(netdev, protocol, vid, true);
}

int hermon_filter_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vid)
{
	return hermon_filter_assign_vlan(netdev, protocol, vid, false);
}

void hermon_filter_init(struct hermon_net *net)
{
	INIT_DELAYED_WORK(&net->filter.work, hermon_filter_work);
	net->filter.filters_vlans = true;
}
