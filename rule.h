/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of managed steering. */
#ifndef HERMON_RULE_H
#define HERMON_RULE_H

#include "core/device.h"
#include "hw/flow.h"

/**
 * struct hermon_rule - a rule before it is given to firmware
 * @header: where its frames go
 * @link: the layer of the link, as a rule may have it
 * @link.eth: for Ethernet frames
 * @link.ib: for a multicast group
 * @ipv4: the layer of IPv4
 * @l4: that of TCP or UDP
 *
 * The rule has those layers whose head has an id.
 */
struct hermon_rule {
	struct hermon_rule_header header;
	union {
		struct hermon_eth_layer eth;
		struct hermon_ib_layer ib;
	} link;
	struct hermon_ipv4_layer ipv4;
	struct hermon_l4_layer l4;
};

/* Gives a rule one of its layers, as a HERMON_LAYER_* id, and returns that layer. */
#define hermon_rule_layer(layer, layer_id) ({						\
	typeof(layer) _layer = (layer);							\
											\
	_layer->head.dwords = sizeof(*_layer) / sizeof(__be32);				\
	_layer->head.id = cpu_to_be16(layer_id);					\
	_layer;										\
})

static inline struct hermon_rule hermon_new_rule(enum hermon_rule_type type, u16 priority, u32 port,
						 u32 qpn, u8 flags)
{
	return (struct hermon_rule) { .header = {
		.priority = cpu_to_be16(priority),
		.type = type,
		.flags = flags,
		.port = port,
		.qpn = cpu_to_be32(qpn),
	} };
}

static inline bool hermon_has_managed_steering(const struct hermon_dev *dev)
{
	return dev->profile.steering == HERMON_STEERING_MANAGED;
}

int hermon_rule_attach(struct hermon_dev *dev, const struct hermon_rule *rule, u64 *handle);
int hermon_rule_replace(struct hermon_dev *dev, const struct hermon_rule *rule, u64 *handle);
void hermon_rule_detach(struct hermon_dev *dev, u64 handle);
int hermon_flow_check_steering(struct hermon_dev *dev);
int hermon_flow_attach(struct hermon_dev *dev, u32 run, const struct hermon_rule *rule,
		       u64 *handle);
void hermon_flow_detach(struct hermon_dev *dev, u32 run, u64 handle);

#endif
