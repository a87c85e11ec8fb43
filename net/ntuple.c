// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules of "ethtool -N", which send a flow to one receive ring or drop it. The interface keeps
 * them. Firmware has them only while there are rings, and gets them anew with each set of rings.
 */

#include <linux/ethtool.h>
#include <net/ip.h>

#include "net/ntuple.h"
#include "rule.h"

#define MAX_NTUPLES	256
#define RETRY_DELAY	(5 * HZ)

/**
 * struct hermon_ntuple - one rule
 * @spec: the rule as ethtool gave it
 * @attached: firmware has it
 * @handle: if so, its handle
 */
struct hermon_ntuple {
	struct ethtool_rx_flow_spec spec;
	bool attached;
	u64 handle;
};

/* Whether a field is compared in all of its bits or in none, which is all that mlx4 asks for. */
#define hermon_is_plain_mask(mask)	(!(mask) || !memchr_inv(&(mask), 0xff, sizeof(mask)))

static int hermon_ntuple_add_ipv4(struct hermon_rule *rule, const struct ethtool_rx_flow_spec *spec)
{
	/* All kinds of IPv4 rule begin with the two addresses. */
	const struct ethtool_usrip4_spec *value = &spec->h_u.usr_ip4_spec;
	const struct ethtool_usrip4_spec *mask = &spec->m_u.usr_ip4_spec;
	struct hermon_ipv4_layer *ip = hermon_rule_layer(&rule->ipv4, HERMON_LAYER_IPV4);

	if (mask->tos || !hermon_is_plain_mask(mask->ip4src) || !hermon_is_plain_mask(mask->ip4dst))
		return -EOPNOTSUPP;
	ip->src = value->ip4src & mask->ip4src;
	ip->src_mask = mask->ip4src;
	ip->dst = value->ip4dst & mask->ip4dst;
	ip->dst_mask = mask->ip4dst;
	if (ipv4_is_multicast(ip->dst))
		ip_eth_mc_map(ip->dst, rule->link.eth.dmac);
	return 0;
}

static int hermon_ntuple_add_l4(struct hermon_rule *rule, const struct ethtool_rx_flow_spec *spec,
				enum hermon_layer_id id)
{
	const struct ethtool_tcpip4_spec *value = &spec->h_u.tcp_ip4_spec;
	const struct ethtool_tcpip4_spec *mask = &spec->m_u.tcp_ip4_spec;
	struct hermon_l4_layer *l4 = hermon_rule_layer(&rule->l4, id);

	if (!hermon_is_plain_mask(mask->psrc) || !hermon_is_plain_mask(mask->pdst))
		return -EOPNOTSUPP;
	l4->src = value->psrc & mask->psrc;
	l4->src_mask = mask->psrc;
	l4->dst = value->pdst & mask->pdst;
	l4->dst_mask = mask->pdst;
	return hermon_ntuple_add_ipv4(rule, spec);
}

static int hermon_ntuple_add_ether(struct hermon_eth_layer *eth,
				   const struct ethtool_rx_flow_spec *spec)
{
	const struct ethhdr *value = &spec->h_u.ether_spec, *mask = &spec->m_u.ether_spec;

	if (!is_broadcast_ether_addr(mask->h_dest) || !is_zero_ether_addr(mask->h_source) ||
	    !hermon_is_plain_mask(mask->h_proto))
		return -EOPNOTSUPP;
	memcpy(eth->dmac, value->h_dest, ETH_ALEN);
	eth->has_type = !!mask->h_proto;
	eth->type = value->h_proto & mask->h_proto;
	return 0;
}

/* Adds "dst-mac" and "vlan", which ethtool has beside the fields of each kind of rule. */
static int hermon_ntuple_add_extensions(struct hermon_eth_layer *eth,
					const struct ethtool_rx_flow_spec *spec)
{
	const struct ethtool_flow_ext *value = &spec->h_ext, *mask = &spec->m_ext;

	if (spec->flow_type & FLOW_MAC_EXT) {
		if (!is_broadcast_ether_addr(mask->h_dest))
			return -EOPNOTSUPP;
		memcpy(eth->dmac, value->h_dest, ETH_ALEN);
	}
	if (!(spec->flow_type & FLOW_EXT))
		return 0;
	if (mask->vlan_etype || mask->data[0] || mask->data[1])
		return -EOPNOTSUPP;
	if (!mask->vlan_tci)
		return 0;
	/* "vlan N" comes with a mask of all 16 bits, and means that VLAN at any priority. */
	eth->tag_mask = htons(VLAN_VID_MASK);
	eth->tag = value->vlan_tci;
	return (~mask->vlan_tci & eth->tag_mask) || (eth->tag & ~eth->tag_mask) ? -EOPNOTSUPP : 0;
}

/* Every rule matches a destination address. Unless it names one, that is the interface's. */
static int hermon_ntuple_build(const struct hermon_net *net,
			       const struct ethtool_rx_flow_spec *spec, struct hermon_rule *rule)
{
	const struct ethtool_usrip4_spec *ip_mask = &spec->m_u.usr_ip4_spec;
	u32 qpn = spec->ring_cookie == RX_CLS_FLOW_DISC ? net->ntuples.drop_qpn :
		  net->ntuples.first_qpn + spec->ring_cookie;
	struct hermon_eth_layer *eth;
	int err = -EOPNOTSUPP;

	*rule = hermon_new_rule(HERMON_RULE_MATCH, HERMON_PRIORITY_ETHTOOL + spec->location,
				net->number, qpn, HERMON_RULE_LOOPBACK);
	eth = hermon_rule_layer(&rule->link.eth, HERMON_LAYER_ETH);
	memcpy(eth->dmac, net->netdev->dev_addr, ETH_ALEN);
	eth_broadcast_addr(eth->dmac_mask);

	switch (spec->flow_type & ~(FLOW_EXT | FLOW_MAC_EXT)) {
	case ETHER_FLOW:
		err = hermon_ntuple_add_ether(eth, spec);
		break;
	case IPV4_USER_FLOW:
		if (!ip_mask->proto && !ip_mask->l4_4_bytes && (ip_mask->ip4src || ip_mask->ip4dst))
			err = hermon_ntuple_add_ipv4(rule, spec);
		break;
	case TCP_V4_FLOW:
		err = hermon_ntuple_add_l4(rule, spec, HERMON_LAYER_TCP);
		break;
	case UDP_V4_FLOW:
		err = hermon_ntuple_add_l4(rule, spec, HERMON_LAYER_UDP);
		break;
	}
	if (err)
		return err;
	return hermon_ntuple_add_extensions(eth, spec);
}

/* Puts @spec in force in the place of what @ntuple has been. On failure nothing changes. */
static int hermon_ntuple_attach(struct hermon_net *net, struct hermon_ntuple *ntuple,
				const struct ethtool_rx_flow_spec *spec)
{
	struct hermon_dev *dev = net->port->dev;
	struct hermon_rule rule;
	u64 handle;
	int err;

	err = hermon_ntuple_build(net, spec, &rule);
	if (err)
		return err;
	err = hermon_rule_attach(dev, &rule, &handle);
	if (err)
		return err;
	if (ntuple->attached)
		hermon_rule_detach(dev, ntuple->handle);
	ntuple->handle = handle;
	ntuple->attached = true;
	return 0;
}

static void hermon_ntuple_detach(struct hermon_net *net, struct hermon_ntuple *ntuple)
{
	if (ntuple->attached)
		hermon_rule_detach(net->port->dev, ntuple->handle);
	ntuple->attached = false;
}

/* A rule that firmware refuses is tried again with the next rings, which are asked for. */
static void hermon_ntuple_attach_all(struct hermon_net *net)
{
	struct hermon_ntuple *ntuple;
	unsigned long location;
	int err;

	if (!hermon_ntuple_is_possible(net))
		return;
	xa_for_each(&net->ntuples.rules, location, ntuple) {
		err = hermon_ntuple_attach(net, ntuple, &ntuple->spec);
		if (!err)
			continue;
		hermon_ntuple_detach(net, ntuple);
		if (hermon_has_fatal_error(net->port->dev))
			continue;
		hermon_net_log(warn, net, "rule %lu is not in force: %pe\n", location,
			       ERR_PTR(err));
		hermon_net_report(net, RETRY_DELAY);
	}
}

bool hermon_ntuple_is_possible(const struct hermon_net *net)
{
	return net->port && hermon_has_managed_steering(net->port->dev);
}

/* Has the rules lead to a new set of rings. The QP after its RSS QP stays in RESET, and drops. */
void hermon_ntuple_steer(struct hermon_net *net, u32 first_qpn, u32 rss_qpn)
{
	net->ntuples.first_qpn = first_qpn;
	net->ntuples.drop_qpn = rss_qpn + 1;
	hermon_ntuple_attach_all(net);
}

void hermon_ntuple_follow_address(struct hermon_net *net)
{
	if (net->rings)
		hermon_ntuple_attach_all(net);
}

/* Takes the rules back from firmware, before the rings go. */
void hermon_ntuple_withdraw(struct hermon_net *net)
{
	struct hermon_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&net->ntuples.rules, location, ntuple)
		hermon_ntuple_detach(net, ntuple);
}

/* Forgets all rules. None is attached. */
void hermon_ntuple_free(struct hermon_net *net)
{
	struct hermon_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&net->ntuples.rules, location, ntuple)
		kfree(ntuple);
	xa_destroy(&net->ntuples.rules);
}

static bool hermon_ntuple_has_ring(const struct ethtool_rx_flow_spec *spec, u32 rx_rings)
{
	return spec->ring_cookie == RX_CLS_FLOW_DISC || spec->ring_cookie < rx_rings;
}

/* Whether every rule would still have its ring. */
bool hermon_ntuple_fits(struct hermon_net *net, u32 rx_rings)
{
	struct hermon_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&net->ntuples.rules, location, ntuple)
		if (!hermon_ntuple_has_ring(&ntuple->spec, rx_rings))
			return false;
	return true;
}

static int hermon_ntuple_delete(struct hermon_net *net, u32 location)
{
	struct hermon_ntuple *ntuple = xa_erase(&net->ntuples.rules, location);

	if (!ntuple)
		return -ENOENT;
	hermon_ntuple_detach(net, ntuple);
	kfree(ntuple);
	return 0;
}

static int hermon_ntuple_check(struct hermon_net *net, const struct ethtool_rx_flow_spec *spec)
{
	struct hermon_rule rule;
	int err;

	if (!net->port)
		return -ENODEV;
	err = hermon_flow_check_steering(net->port->dev);
	if (err)
		return err;
	if (spec->location >= MAX_NTUPLES || !hermon_ntuple_has_ring(spec, net->config.rx_rings))
		return -EINVAL;
	return hermon_ntuple_build(net, spec, &rule);
}

static int hermon_ntuple_insert(struct hermon_net *net, const struct ethtool_rx_flow_spec *spec)
{
	struct hermon_ntuple *old, *ntuple;
	int err;

	err = hermon_ntuple_check(net, spec);
	if (err)
		return err;
	old = xa_load(&net->ntuples.rules, spec->location);
	ntuple = old ?: kzalloc(sizeof(*ntuple), GFP_KERNEL);
	if (!ntuple)
		return -ENOMEM;
	err = xa_err(xa_store(&net->ntuples.rules, spec->location, ntuple, GFP_KERNEL));
	if (!err && net->rings)
		err = hermon_ntuple_attach(net, ntuple, spec);
	if (!err) {
		ntuple->spec = *spec;
	} else if (!old) {
		xa_erase(&net->ntuples.rules, spec->location);
		kfree(ntuple);
	}
	return err;
}

int hermon_ntuple_set(struct net_device *netdev, struct ethtool_rxnfc *request)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (request->cmd == ETHTOOL_SRXCLSRLINS)
		return hermon_ntuple_insert(net, &request->fs);
	if (request->cmd == ETHTOOL_SRXCLSRLDEL)
		return hermon_ntuple_delete(net, request->fs.location);
	return -EOPNOTSUPP;
}

/* Counts the rules, and lists their @locations if the request is for those. */
static int hermon_ntuple_list(struct hermon_net *net, struct ethtool_rxnfc *request, u32 *locations)
{
	struct hermon_ntuple *ntuple;
	unsigned long location;
	u32 count = 0;

	xa_for_each(&net->ntuples.rules, location, ntuple) {
		if (request->cmd == ETHTOOL_GRXCLSRLALL) {
			if (count == request->rule_cnt)
				return -EMSGSIZE;
			locations[count] = location;
		}
		count++;
	}
	request->rule_cnt = count;
	request->data = MAX_NTUPLES;
	return 0;
}

int hermon_ntuple_get(struct net_device *netdev, struct ethtool_rxnfc *request, u32 *locations)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_ntuple *ntuple;

	if (request->cmd == ETHTOOL_GRXCLSRLCNT || request->cmd == ETHTOOL_GRXCLSRLALL)
		return hermon_ntuple_list(net, request, locations);
	if (request->cmd != ETHTOOL_GRXCLSRULE)
		return -EOPNOTSUPP;
	ntuple = xa_load(&net->ntuples.rules, request->fs.location);
	if (!ntuple)
		return -ENOENT;
	request->fs = ntuple->spec;
	return 0;
}
