// SPDX-License-Identifier: GPL-2.0-only
/*
 * Managed steering: the driver hands firmware rules, and firmware keeps the table. How real
 * firmware lays them out there is not public. Here each rule counts as one entry.
 */

#include <netinet/in.h>

#include "emu/card/port/rules.h"
#include "emu/eth/frame.h"
#include "emu/eth/ip.h"
#include "emu/ib/headers.h"
#include "hw/ctx.h"

/**
 * struct rule - one rule; a layer that it does not have is all zeroes
 * @link: in the chip's list
 * @handle: its name for FLOW_DETACH
 * @header: its header
 * @eth: its Ethernet layer
 * @ib: its InfiniBand layer
 * @ipv4: its IPv4 layer
 * @l4: its TCP or UDP layer
 * @tunnelled: it is for frames inside VXLAN, which the emulator never recognizes
 */
struct rule {
	LIST_ENTRY(rule) link;
	u64 handle;
	struct hermon_rule_header header;
	struct hermon_eth_layer eth;
	struct hermon_ib_layer ib;
	struct hermon_ipv4_layer ipv4;
	struct hermon_l4_layer l4;
	bool tunnelled;
};

/* Each layer must be deeper than the one before. */
static const struct layer_kind {
	enum hermon_layer_id id;
	unsigned int depth;
	size_t offset, size;
} layer_kinds[] = {
#define IN(member)	offsetof(struct rule, member), sizeof_field(struct rule, member)
	{ HERMON_LAYER_ETH, 1, IN(eth) }, { HERMON_LAYER_IB, 1, IN(ib) },
	{ HERMON_LAYER_IPV4, 2, IN(ipv4) },
	{ HERMON_LAYER_TCP, 3, IN(l4) }, { HERMON_LAYER_UDP, 3, IN(l4) },
	{ HERMON_LAYER_VXLAN, 4, 0, HERMON_VXLAN_LAYER_SIZE },
	{}
#undef IN
};

static enum hermon_status parse_layers(struct card *card, struct rule *rule, const u8 *at,
				       const u8 *end)
{
	for (unsigned int depth = 0; at < end && !rule->tunnelled;) {
		const struct hermon_layer *head = (const void *)at;
		const struct layer_kind *kind = layer_kinds;

		while (kind->id && kind->id != be16(head->id))
			kind++;
		/* The rule that mlx4 gives for each IPoIB QP has its InfiniBand layer twice. */
		if (!kind->id || kind->depth < depth ||
		    (kind->depth == depth && kind->id != HERMON_LAYER_IB))
			return bad_param(card, "the layer %#x is unknown, or out of order",
					 be16(head->id));
		if (head->dwords * sizeof(__be32) != kind->size || end - at < kind->size)
			return bad_param(card, "the layer %#x has the wrong length", kind->id);
		rule->tunnelled = kind->id == HERMON_LAYER_VXLAN;
		if (!rule->tunnelled)
			memcpy((u8 *)rule + kind->offset, at, kind->size);
		depth = kind->depth;
		at += kind->size;
	}
	return HERMON_STAT_OK;
}

static bool type_is_offered(const struct card *card, u8 type)
{
	if (type == HERMON_RULE_COPY_UNICAST || type == HERMON_RULE_COPY_MCAST)
		return card->cap.steering & HERMON_DEV_CAP_COPY_RULES;
	return type <= HERMON_RULE_ALL_DEFAULT ||
	       (type >= HERMON_RULE_MCAST_DEFAULT && type <= HERMON_RULE_COPY_SENT);
}

static enum hermon_status parse_rule(struct card *card, const struct command *cmd,
				     struct rule *rule)
{
	struct hermon_rule_header *header = &rule->header;

	if (cmd->in_len != cmd->in_mod * sizeof(__be32) || cmd->in_len < sizeof(*header))
		return bad_param(card, "in_mod is not the length of a rule");
	memcpy(header, cmd->mailbox, sizeof(*header));
	if (!header->port || header->port > card_num_ports(card))
		return bad_param(card, "port names no port");
	if (!type_is_offered(card, header->type) || (header->flags & ~HERMON_RULE_LOOPBACK))
		return bad_param(card, "the type %u or the flags %#x are not implemented",
				 header->type, header->flags);
	return parse_layers(card, rule, cmd->mailbox + sizeof(*header), cmd->mailbox + cmd->in_len);
}

static enum hermon_status not_managed(struct card *card)
{
	return refuse(card, HERMON_STAT_BAD_OP, "INIT_HCA has not chosen managed steering");
}

enum hermon_status cmd_flow_attach(struct card *card, struct command *cmd)
{
	struct chip *chip = &card->chip;
	enum hermon_status status;
	struct rule parsed = {}, *rule;

	if (!has_managed_steering(card))
		return not_managed(card);
	status = parse_rule(card, cmd, &parsed);
	if (status)
		return status;
	if (chip->num_rules == chip->tables[T_MGM].entries)
		return refuse(card, HERMON_STAT_OVER_LIMIT, "the table of rules is full");
	rule = memcpy(xmalloc(sizeof(*rule)), &parsed, sizeof(parsed));
	/* Both halves of a handle matter, so that a driver cannot get by with one. */
	chip->last_handle += BIT_ULL(32) + 1;
	rule->handle = chip->last_handle;
	LIST_INSERT_HEAD(&chip->rules, rule, link);
	chip->num_rules++;
	cmd->out = rule->handle;
	return HERMON_STAT_OK;
}

static void rule_release(struct card *card, struct rule *rule)
{
	LIST_REMOVE(rule, link);
	card->chip.num_rules--;
	free(rule);
}

enum hermon_status cmd_flow_detach(struct card *card, struct command *cmd)
{
	struct rule *rule;

	LIST_FOREACH(rule, &card->chip.rules, link) {
		if (rule->handle == cmd->in) {
			rule_release(card, rule);
			return HERMON_STAT_OK;
		}
	}
	return bad_param(card, "in_param is the handle of no rule");
}

/* mlx4 names the QPs whose unicast IPoIB traffic rules may steer. No such rule is implemented. */
enum hermon_status cmd_flow_ib_qp_range(struct card *card, struct command *cmd)
{
	return has_managed_steering(card) ? HERMON_STAT_OK : not_managed(card);
}

void rules_release_all(struct card *card)
{
	while (!LIST_EMPTY(&card->chip.rules))
		rule_release(card, LIST_FIRST(&card->chip.rules));
}

static bool masked_equal(const void *bytes, const void *value, const void *mask, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if ((((const u8 *)bytes)[i] ^ ((const u8 *)value)[i]) & ((const u8 *)mask)[i])
			return false;
	return true;
}

#define FIELD_MATCHES(bytes, layer, field)	\
	masked_equal(bytes, &(layer)->field, &(layer)->field##_mask, sizeof((layer)->field))

static bool matches_ip(const struct rule *rule, const struct frame *frame, const struct packet *pkt)
{
	u8 protocol = be16(rule->l4.head.id) == HERMON_LAYER_TCP ? IPPROTO_TCP : IPPROTO_UDP;
	const u8 *bytes = pkt->data + frame->header_len;
	struct ip_packet ip;

	if (!ip_dissect(frame->type, bytes, pkt->len - frame->header_len, &ip))
		return false;
	if (rule->ipv4.head.id &&
	    (ip.v6 || !FIELD_MATCHES(bytes + ip.addresses, &rule->ipv4, src) ||
	     !FIELD_MATCHES(bytes + ip.addresses + 4, &rule->ipv4, dst)))
		return false;
	return !rule->l4.head.id ||
	       (ip.l4 && ip.protocol == protocol && FIELD_MATCHES(bytes + ip.l4, &rule->l4, src) &&
		FIELD_MATCHES(bytes + ip.l4 + 2, &rule->l4, dst));
}

static bool matches_frame(const struct rule *rule, const struct frame *frame,
			  const struct packet *pkt)
{
	__be16 tag = to_be16(frame->tag);

	if (rule->ib.head.id || rule->tunnelled || !FIELD_MATCHES(pkt->data, &rule->eth, dmac) ||
	    !FIELD_MATCHES(pkt->data + ETH_ALEN, &rule->eth, smac) ||
	    !FIELD_MATCHES(&tag, &rule->eth, tag) ||
	    (rule->eth.has_type && be16(rule->eth.type) != frame->type))
		return false;
	return (!rule->ipv4.head.id && !rule->l4.head.id) || matches_ip(rule, frame, pkt);
}

static bool rule_is(const struct rule *rule, unsigned int port, enum hermon_rule_type type)
{
	return rule->header.port == port && rule->header.type == type;
}

/* A QP that several rules name gets the frame once. */
static unsigned int add_qpn(u32 *qpns, unsigned int count, u32 qpn)
{
	for (unsigned int i = 0; i < count; i++)
		if (qpns[i] == qpn)
			return count;
	if (count < MAX_STEERED_QPS)
		qpns[count++] = qpn;
	return count;
}

static u32 rule_qpn(const struct rule *rule)
{
	return be32(rule->header.qpn) & HERMON_24BIT;
}

unsigned int rules_of_type(struct eth_port *port, enum hermon_rule_type type, u32 *qpns)
{
	unsigned int count = 0;
	struct rule *rule;

	LIST_FOREACH(rule, &port->card->chip.rules, link)
		if (rule_is(rule, port->number, type))
			count = add_qpn(qpns, count, rule_qpn(rule));
	return count;
}

unsigned int rules_steer_frame(struct eth_port *port, const struct packet *pkt, u32 sender,
			       u32 *qpns)
{
	bool multicast = mac_is_multicast(frame_destination(pkt->data));
	struct frame frame = frame_parse(pkt->data, pkt->len);
	unsigned int count = 0;
	u32 best = UINT32_MAX;
	struct rule *rule;

	LIST_FOREACH(rule, &port->card->chip.rules, link) {
		u32 priority = be16(rule->header.priority);

		if (!rule_is(rule, port->number, HERMON_RULE_MATCH) || priority > best ||
		    !matches_frame(rule, &frame, pkt))
			continue;
		if (priority < best)
			count = 0;
		best = priority;
		if (!multicast || rule_qpn(rule) != sender ||
		    (rule->header.flags & HERMON_RULE_LOOPBACK))
			count = add_qpn(qpns, count, rule_qpn(rule));
	}
	/* A frame from the port's own QP that no rule names goes to the cable, and only there. */
	if (best != UINT32_MAX || sender)
		return count;
	count = multicast ? rules_of_type(port, HERMON_RULE_MCAST_DEFAULT, qpns) : 0;
	return count ?: rules_of_type(port, HERMON_RULE_ALL_DEFAULT, qpns);
}

unsigned int rules_find_members(struct card *card, unsigned int port, const u8 *mgid, u32 *members)
{
	unsigned int count = 0;
	struct rule *rule;

	LIST_FOREACH(rule, &card->chip.rules, link) {
		u32 flags = rule->header.flags & HERMON_RULE_LOOPBACK ? 0 : HERMON_MGM_NO_LOOPBACK;

		if (rule_is(rule, port, HERMON_RULE_MATCH) && rule->ib.head.id &&
		    !rule->ib.qpn_mask && FIELD_MATCHES(mgid, &rule->ib, dgid))
			count = add_qpn(members, count, rule_qpn(rule) | flags);
	}
	return count;
}
