// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which QPs get an Ethernet frame. INIT_HCA chooses between three ways. A0 steering computes one
 * QPN from the MAC table. B0 steering looks the address up in the multicast table. Managed
 * steering is in rules.c.
 */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/mcast.h"
#include "emu/card/port/rules.h"
#include "emu/card/port/steering.h"
#include "emu/card/queue/eq.h"
#include "emu/eth/frame.h"
#include "hw/eth.h"

/* What the management controller joins: the solicited-node group of its IPv6 address. */
#define BMC_GROUP	0x3333ff000099ULL

/* One of the QPs that every firmware reserves. */
#define FIRMWARE_QPN	0x10

static bool has_b0(const struct card *card)
{
	return card->chip.hca.steering & HERMON_HCA_STEERING_B0;
}

bool vlan_passes(const struct eth_settings *set, const struct frame *frame)
{
	u32 vlan = frame->tag & VLAN_ID;

	if (!set->filters_vlans || !frame->tag_type ||
	    (frame->tag_type == ETH_P_8021AD && !set->stags))
		return true;
	return be32(set->vlans.words[ARRAY_SIZE(set->vlans.words) - 1 - vlan / 32]) &
	       BIT(vlan % 32);
}

static bool multicast_passes(const struct eth_settings *set, u64 mac)
{
	if (!set->filters_mcast || set->num_mcast == MCAST_FILTER_SIZE)
		return true;
	for (u32 i = 0; i < set->num_mcast; i++)
		if (set->mcast[i] == mac)
			return true;
	return false;
}

int mac_index(const struct eth_settings *set, u64 mac)
{
	for (int i = 0; i < HERMON_ETH_TABLE_SIZE; i++)
		if (be64(set->macs.macs[i]) == (mac | HERMON_MAC_VALID))
			return i;
	return -1;
}

static unsigned int steer_a0(const struct eth_settings *set, u64 mac, u32 *qpn)
{
	const struct hermon_eth_receive_qp *a0 = &set->a0;
	int index = mac_index(set, mac);

	if (mac_is_multicast(mac)) {
		*qpn = be32(a0->multicast) & HERMON_24BIT;
		return !!FIELD_GET(HERMON_A0_MCAST_MODE, be32(a0->multicast));
	}
	if (index < 0) {
		*qpn = be32(a0->unicast) & HERMON_24BIT;
		return !!(be32(a0->unicast) & HERMON_A0_PROMISC);
	}
	*qpn = (be32(a0->base_qpn) & HERMON_24BIT) + index % BIT(a0->mac_bits);
	return !!a0->base_qpn;
}

static struct hermon_b0_key b0_key(const struct eth_port *port, u64 mac)
{
	struct hermon_b0_key key = {
		.port = port->number,
		.kind = mac_is_multicast(mac) ? 0 : HERMON_B0_UNICAST,
	};

	store_be(key.mac, sizeof(key.mac), mac);
	return key;
}

static unsigned int steer_b0(struct eth_port *port, u64 mac, u32 *qpns)
{
	const struct default_entry *fallback = &port->set.defaults[!mac_is_multicast(mac)];
	struct hermon_b0_key key = b0_key(port, mac);
	u64 buf[HERMON_PAGE_SIZE / sizeof(u64)];
	const struct hermon_mgm *entry;
	unsigned int count;

	entry = mcast_find(port->card, (const u8 *)&key, HERMON_MGM_ETHERNET, buf);
	if (!entry) {
		memcpy(qpns, fallback->qpns, fallback->count * sizeof(*qpns));
		return fallback->count;
	}
	if (!mac_is_multicast(mac) && mac_index(&port->set, mac) < 0) {
		violate(port->card, V_STEERING, "port %u steers %012llx, which its MAC table lacks",
			port->number, (unsigned long long)mac);
		return 0;
	}
	count = be32(entry->members) & HERMON_24BIT;
	for (unsigned int i = 0; i < count; i++)
		qpns[i] = be32(entry->qpn[i]) & HERMON_24BIT;
	return count;
}

unsigned int steer(struct eth_port *port, const struct packet *pkt, u32 sender, u32 *qpns)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	u64 mac = frame_destination(pkt->data);

	if (!vlan_passes(&port->set, &frame) ||
	    (mac_is_multicast(mac) && !multicast_passes(&port->set, mac)))
		return 0;
	if (has_managed_steering(port->card))
		return rules_steer_frame(port, pkt, sender, qpns);
	return has_b0(port->card) ? steer_b0(port, mac, qpns) : steer_a0(&port->set, mac, qpns);
}

enum hermon_status cmd_write_default_entry(struct card *card, struct command *cmd)
{
	unsigned int number = FIELD_GET(HERMON_DEFAULT_ENTRY_PORT, cmd->in_mod);
	struct eth_port *port = find_eth_port(card, number);
	const struct hermon_mgm *in = (void *)cmd->mailbox;
	u32 count = be32(in->members) & HERMON_24BIT;
	struct default_entry *entry;

	if (!has_b0(card))
		return refuse(card, HERMON_STAT_BAD_OP, "INIT_HCA has not chosen B0 steering");
	if (!port || (cmd->in_mod & ~(HERMON_DEFAULT_ENTRY_PORT | HERMON_B0_UNICAST)))
		return bad_param(card, "in_mod names no default entry of an Ethernet port");
	if (FIELD_GET(HERMON_MGM_PROTOCOL, be32(in->members)) != HERMON_MGM_ETHERNET)
		return bad_param(card, "members does not have Ethernet's protocol");
	if (count > DEFAULT_ENTRY_QPS)
		return bad_param(card, "more than %u promiscuous QPs are not implemented",
				 DEFAULT_ENTRY_QPS);
	entry = &port->set.defaults[!!(cmd->in_mod & HERMON_B0_UNICAST)];
	entry->count = count;
	for (u32 i = 0; i < count; i++)
		entry->qpns[i] = be32(in->qpn[i]) & HERMON_24BIT;
	return HERMON_STAT_OK;
}

bool steering_request(struct eth_port *port, bool attach)
{
	struct hermon_eqe eqe = { .type = HERMON_EV_OP_REQUIRED };
	struct card *card = port->card;

	if (!has_b0(card) || card->chip.request.port)
		return false;
	card->chip.request = (struct firmware_request) { port, attach };
	event_post(card, &eqe);
	return true;
}

/* The answer's token is not checked, because mlx4 sends 0 from a little-endian host. */
enum hermon_status cmd_get_op_req(struct card *card, struct command *cmd)
{
	struct firmware_request *request = &card->chip.request;
	struct hermon_op_req *out = (void *)cmd->mailbox;
	struct hermon_mgm *group = (void *)(out + 1);
	struct hermon_b0_key key;

	if (!request->port)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "firmware has asked for nothing");
	if (cmd->op_mod == HERMON_OP_REQ_DONE) {
		request->port = NULL;
		return HERMON_STAT_OK;
	}
	key = b0_key(request->port, BMC_GROUP);
	out->type = to_be16(HERMON_OP_REQ_MCG);
	group->members = to_be32(FIELD_PREP(HERMON_MGM_PROTOCOL, HERMON_MGM_ETHERNET) |
				 (request->attach ? 0 : HERMON_OP_REQ_DETACH) | 1);
	memcpy(group->gid, &key, sizeof(key));
	group->qpn[0] = to_be32(FIRMWARE_QPN);
	return HERMON_STAT_OK;
}
