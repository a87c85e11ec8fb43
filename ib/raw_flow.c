// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verbs for flow rules, which steer an Ethernet port's frames to a raw packet QP. A field that
 * the HCA cannot match is refused, since ignoring it would take frames that were not asked for.
 */

#include <linux/etherdevice.h>

#include "ib/raw_flow.h"
#include "ib/ucontext.h"
#include "port.h"
#include "rule.h"

#define MAX_RULES	2

/**
 * struct hermon_ib_flow - a flow
 * @ibflow: ib_core's part
 * @run: the run of firmware that has its rules
 * @num_rules: how many rules it takes
 * @handles: theirs
 */
struct hermon_ib_flow {
	struct ib_flow ibflow;
	u32 run, num_rules;
	u64 handles[MAX_RULES];
};

static int hermon_ib_add_eth_spec(struct hermon_rule *rule, const struct ib_flow_spec_eth *spec)
{
	struct hermon_eth_layer *eth = hermon_rule_layer(&rule->link.eth, HERMON_LAYER_ETH);

	if (spec->mask.ether_type && spec->mask.ether_type != cpu_to_be16(U16_MAX))
		return -EOPNOTSUPP;
	memcpy(eth->dmac, spec->val.dst_mac, ETH_ALEN);
	memcpy(eth->dmac_mask, spec->mask.dst_mac, ETH_ALEN);
	if (!is_zero_ether_addr(spec->mask.src_mac)) {
		memcpy(eth->smac, spec->val.src_mac, ETH_ALEN);
		memcpy(eth->smac_mask, spec->mask.src_mac, ETH_ALEN);
	}
	eth->has_type = !!spec->mask.ether_type;
	eth->type = spec->val.ether_type & spec->mask.ether_type;
	eth->tag = spec->val.vlan_tag;
	eth->tag_mask = spec->mask.vlan_tag;
	return 0;
}

static int hermon_ib_add_ipv4_spec(struct hermon_rule *rule, const struct ib_flow_spec_ipv4 *spec)
{
	struct hermon_ipv4_layer *ip = hermon_rule_layer(&rule->ipv4, HERMON_LAYER_IPV4);
	struct hermon_eth_layer *eth = &rule->link.eth;

	if (spec->mask.proto || spec->mask.tos || spec->mask.ttl || spec->mask.flags)
		return -EOPNOTSUPP;
	if (eth->has_type && eth->type != htons(ETH_P_IP))
		return -EINVAL;
	/* This layer implies the type, and mlx4 never gives the HCA both. */
	eth->has_type = false;
	eth->type = 0;
	ip->src = spec->val.src_ip;
	ip->src_mask = spec->mask.src_ip;
	ip->dst = spec->val.dst_ip;
	ip->dst_mask = spec->mask.dst_ip;
	return 0;
}

static int hermon_ib_add_l4_spec(struct hermon_rule *rule, const struct ib_flow_spec_tcp_udp *spec)
{
	u16 id = spec->type == IB_FLOW_SPEC_TCP ? HERMON_LAYER_TCP : HERMON_LAYER_UDP;
	struct hermon_l4_layer *l4 = hermon_rule_layer(&rule->l4, id);

	l4->src = spec->val.src_port;
	l4->src_mask = spec->mask.src_port;
	l4->dst = spec->val.dst_port;
	l4->dst_mask = spec->mask.dst_port;
	return 0;
}

/* Each layer may come once, and they come from the outside in. */
static int hermon_ib_add_spec(struct hermon_rule *rule, const union ib_flow_spec *spec)
{
	bool has_l4 = rule->l4.head.id, has_ip = has_l4 || rule->ipv4.head.id;

	switch (spec->type) {
	case IB_FLOW_SPEC_ETH:
		return has_ip || rule->link.eth.head.id ? -EINVAL :
							  hermon_ib_add_eth_spec(rule, &spec->eth);
	case IB_FLOW_SPEC_IPV4:
		return has_ip ? -EINVAL : hermon_ib_add_ipv4_spec(rule, &spec->ipv4);
	case IB_FLOW_SPEC_TCP:
	case IB_FLOW_SPEC_UDP:
		return has_l4 ? -EINVAL : hermon_ib_add_l4_spec(rule, &spec->tcp_udp);
	default:
		return -EOPNOTSUPP;
	}
}

/* The HCA can copy frames without taking them only by their kind: unicast, multicast or both. */
static int hermon_ib_copy_types(const struct hermon_dev *dev, const struct hermon_rule *rule,
				u8 *types)
{
	const struct hermon_eth_layer *eth = &rule->link.eth;
	u64 mask = ether_addr_to_u64(eth->dmac_mask);

	if (!dev->caps.copy_rules || rule->header.priority != cpu_to_be16(HERMON_PRIORITY_VERBS) ||
	    rule->ipv4.head.id || rule->l4.head.id || eth->has_type || eth->tag_mask ||
	    !is_zero_ether_addr(eth->smac_mask) || (mask & ~BIT_ULL(40)))
		return -EOPNOTSUPP;
	types[0] = !mask || is_multicast_ether_addr(eth->dmac) ? HERMON_RULE_COPY_MCAST :
								 HERMON_RULE_COPY_UNICAST;
	types[1] = HERMON_RULE_COPY_UNICAST;
	return mask ? 1 : 2;
}

/* Returns how many rules the flow takes. They differ only in their @types. */
static int hermon_ib_rule_types(const struct hermon_dev *dev, const struct ib_flow_attr *attr,
				const struct hermon_rule *rule, u8 *types)
{
	if (attr->type == IB_FLOW_ATTR_NORMAL && attr->flags == IB_FLOW_ATTR_FLAGS_DONT_TRAP)
		return hermon_ib_copy_types(dev, rule, types);
	if (attr->flags)
		return -EOPNOTSUPP;
	switch (attr->type) {
	case IB_FLOW_ATTR_NORMAL:
		types[0] = HERMON_RULE_MATCH;
		return 1;
	case IB_FLOW_ATTR_ALL_DEFAULT:
		types[0] = HERMON_RULE_ALL_DEFAULT;
		return 1;
	case IB_FLOW_ATTR_MC_DEFAULT:
		types[0] = HERMON_RULE_MCAST_DEFAULT;
		return 1;
	case IB_FLOW_ATTR_SNIFFER:
		types[0] = HERMON_RULE_COPY_RECEIVED;
		types[1] = HERMON_RULE_COPY_SENT;
		return 2;
	default:
		return -EINVAL;
	}
}

static int hermon_ib_build_rule(struct ib_qp *qp, const struct ib_flow_attr *attr,
				struct hermon_rule *rule)
{
	const void *spec = attr + 1;
	int n, err;

	if (attr->priority >= HERMON_PRIORITY_RANGE || !rdma_is_port_valid(qp->device, attr->port))
		return -EINVAL;
	if (qp->qp_type != IB_QPT_RAW_PACKET ||
	    !hermon_port_is_eth(to_hdev(qp->device), attr->port))
		return -EOPNOTSUPP;
	*rule = hermon_new_rule(HERMON_RULE_MATCH, HERMON_PRIORITY_VERBS + attr->priority,
				attr->port, qp->qp_num, 0);
	for (n = 0; n < attr->num_of_specs; n++) {
		err = hermon_ib_add_spec(rule, spec);
		if (err)
			return err;
		spec += ((const union ib_flow_spec *)spec)->size;
	}
	return 0;
}

static void hermon_ib_free_flow(struct hermon_dev *dev, struct hermon_ib_flow *flow)
{
	while (flow->num_rules)
		hermon_flow_detach(dev, flow->run, flow->handles[--flow->num_rules]);
	kfree(flow);
}

static struct ib_flow *hermon_ib_create_flow(struct ib_qp *qp, struct ib_flow_attr *attr,
					     struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(qp->device);
	struct hermon_ib_flow *flow;
	struct hermon_rule rule;
	u8 types[MAX_RULES];
	int count, err;

	if (!hermon_ib_udata_is_empty(udata))
		return ERR_PTR(-EOPNOTSUPP);
	err = hermon_flow_check_steering(dev);
	if (!err)
		err = hermon_ib_build_rule(qp, attr, &rule);
	if (err)
		return ERR_PTR(err);
	count = hermon_ib_rule_types(dev, attr, &rule, types);
	if (count < 0)
		return ERR_PTR(count);
	flow = kzalloc(sizeof(*flow), GFP_KERNEL);
	if (!flow)
		return ERR_PTR(-ENOMEM);
	flow->run = hermon_ib_user_run(udata);
	for (; flow->num_rules < count; flow->num_rules++) {
		rule.header.type = types[flow->num_rules];
		err = hermon_flow_attach(dev, flow->run, &rule, &flow->handles[flow->num_rules]);
		if (err) {
			hermon_ib_free_flow(dev, flow);
			return ERR_PTR(err);
		}
	}
	return &flow->ibflow;
}

static int hermon_ib_destroy_flow(struct ib_flow *ibflow)
{
	hermon_ib_free_flow(to_hdev(ibflow->qp->device),
			    container_of(ibflow, struct hermon_ib_flow, ibflow));
	return 0;
}

const struct ib_device_ops hermon_ib_flow_ops = {
	.create_flow = hermon_ib_create_flow,
	.destroy_flow = hermon_ib_destroy_flow,
};
