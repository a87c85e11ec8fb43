// SPDX-License-Identifier: GPL-2.0-only
/* The commands that set an Ethernet port's frame size, pause, tables and filters. */
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/eth_settings.h"
#include "emu/card/port/port.h"
#include "emu/eth/frame.h"
#include "emu/eth/roce.h"
#include "emu/ib/headers.h"
#include "hw/eth.h"
#include "hw/roce.h"

u16 eth_setting_size(u32 in_mod)
{
	switch (FIELD_GET(HERMON_ETH_SETTING, in_mod)) {
	case HERMON_ETH_GENERAL:
		return sizeof(struct hermon_eth_general);
	case HERMON_ETH_RECEIVE_QP:
		return sizeof(struct hermon_eth_receive_qp);
	case HERMON_ETH_MAC_TABLE:
		return sizeof(struct hermon_mac_table);
	case HERMON_ETH_VLAN_TABLE:
		return sizeof(struct hermon_vlan_table);
	case HERMON_ETH_GID_TABLE:
		return HERMON_ETH_TABLE_SIZE * GID_SIZE;
	case HERMON_ETH_ROCE_ADDRS:
		return HERMON_ETH_TABLE_SIZE * sizeof(struct hermon_roce_addr);
	case HERMON_ETH_CLASSES:
		return sizeof(struct hermon_eth_classes);
	case HERMON_ETH_SCHEDULER:
		return sizeof(struct hermon_eth_scheduler);
	case HERMON_ETH_VXLAN:
		return HERMON_ETH_VXLAN_SIZE;
	default:
		return 0;
	}
}

/* mlx4 gives the user's MTU to all firmware, whether or not that knows the field. */
static u32 known_general_fields(const struct card *card)
{
	u32 bmme = be32(card->cap.bmme_flags);

	return HERMON_GENERAL_MAX_FRAME | HERMON_GENERAL_RX_PAUSE | HERMON_GENERAL_TX_PAUSE |
	       HERMON_GENERAL_USER_MTU |
	       (card->cap.user_mac & HERMON_DEV_CAP_USER_MAC ? HERMON_GENERAL_USER_MAC : 0) |
	       (bmme & HERMON_BMME_ROCE_V2 ? HERMON_GENERAL_ROCE_MODE : 0) |
	       (bmme & HERMON_BMME_IGNORE_FCS ? HERMON_GENERAL_IGNORE_FCS : 0) |
	       (bmme & HERMON_BMME_STAG ? HERMON_GENERAL_STAG : 0);
}

static enum hermon_status set_general(struct eth_port *port, const struct hermon_eth_general *in)
{
	u32 longest = be16(port->card->port_caps[port->number].eth_mtu) + HERMON_ETH_OVERHEAD;
	u32 valid = be32(in->valid), max_frame = be16(in->max_frame);
	struct eth_settings *set = &port->set;

	if (valid & ~known_general_fields(port->card))
		return bad_param(port->card, "valid %#x selects a field that this firmware lacks",
				 valid);
	if ((valid & HERMON_GENERAL_MAX_FRAME) &&
	    (max_frame < ETH_ZLEN + ETH_FCS_LEN || max_frame > MIN(longest, MAX_FRAME_SIZE)))
		return bad_param(port->card, "max_frame is %u", max_frame);
	if ((in->tx_pause && in->tx_pfc) || (in->rx_pause && in->rx_pfc))
		return bad_param(port->card, "pause and PFC are both on in one direction");

	if (valid & HERMON_GENERAL_MAX_FRAME)
		set->max_frame = max_frame;
	if (valid & HERMON_GENERAL_RX_PAUSE) {
		set->rx_pause = in->rx_pause & HERMON_PAUSE_ON;
		set->rx_pfc = in->rx_pfc;
	}
	if (valid & HERMON_GENERAL_TX_PAUSE) {
		set->tx_pause = in->tx_pause & HERMON_PAUSE_ON;
		set->tx_pfc = in->tx_pfc;
	}
	if (valid & HERMON_GENERAL_ROCE_MODE)
		set->roce_v2 = in->mode & HERMON_MODE_ROCE_V1_V2;
	if (valid & HERMON_GENERAL_IGNORE_FCS)
		set->ignore_fcs = in->mode & HERMON_MODE_IGNORE_FCS;
	if (valid & HERMON_GENERAL_STAG)
		set->stags = in->stag & HERMON_STAG_ON;
	return HERMON_STAT_OK;
}

static enum hermon_status set_receive_qp(struct eth_port *port,
					 const struct hermon_eth_receive_qp *in)
{
	if ((port->card->chip.hca.steering & HERMON_HCA_STEERING_B0) ||
	    has_managed_steering(port->card))
		return bad_param(port->card, "INIT_HCA has not chosen A0 steering");
	if (in->vlan_bits || in->priority_bits)
		return bad_param(port->card, "steering by VLAN or priority is not implemented");
	if (BIT(MIN(in->mac_bits, 31)) > HERMON_ETH_TABLE_SIZE)
		return bad_param(port->card, "mac_bits is %u", in->mac_bits);
	port->set.a0 = *in;
	return HERMON_STAT_OK;
}

/* mlx4 gives the newer form of the table exactly if the card has RoCE v2. */
static enum hermon_status set_gids(struct eth_port *port, const u8 *in, size_t stride)
{
	struct hermon_roce_addr gids[HERMON_ETH_TABLE_SIZE] = {};
	bool newer_form = stride > GID_SIZE;
	struct card *card = port->card;

	if (!card_has(card, HERMON_CAP_ROCE) || card_has_roce_v2(card) != newer_form)
		return bad_param(card, "this firmware has no GID table of this form");
	for (int i = 0; i < HERMON_ETH_TABLE_SIZE; i++) {
		struct hermon_roce_addr *entry = memcpy(&gids[i], in + i * stride, stride);

		/* mlx4 leaves the version in an entry that it has cleared. */
		if (gid_is_zero(entry->gid))
			continue;
		if (entry->version != HERMON_ROCE_V1 && entry->version != HERMON_ROCE_V2)
			return bad_param(card, "entry %d has the version %u", i, entry->version);
		if (entry->is_ipv6 != (entry->version && !gid_is_ipv4(entry->gid)))
			return bad_param(card, "is_ipv6 of entry %d does not suit its GID", i);
	}
	memcpy(port->set.gids, gids, sizeof(gids));
	return HERMON_STAT_OK;
}

/* The emulator's links have no rate, so there is nothing to schedule, and ETS is only checked. */
static enum hermon_status check_ets(struct card *card, const struct hermon_eth_classes *classes,
				    const struct hermon_eth_scheduler *scheduler)
{
	if (!(be32(card->cap.diagnostics) & HERMON_DEV_CAP_ETS) &&
	    !card_has(card, HERMON_CAP_OLD_ETS))
		return bad_param(card, "QUERY_DEV_CAP does not offer ETS");
	for (int n = 0; n < HERMON_PRIORITIES; n++) {
		if (classes && (be32(classes->by_priority) >> 4 * n & 0xf) >= HERMON_PRIORITIES)
			return bad_param(card, "by_priority names a class that does not exist");
		if (scheduler && (be16(scheduler->classes[n].group) > HERMON_GROUP_ETS ||
				  be16(scheduler->classes[n].percent) - 1U >= 100 ||
				  be16(scheduler->classes[n].unit) < HERMON_UNIT_100M ||
				  be16(scheduler->classes[n].unit) > HERMON_UNIT_1G))
			return bad_param(card, "class %d has a bad group, percent or unit", n);
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_set_eth_port(struct card *card, struct command *cmd)
{
	struct eth_port *port = find_eth_port(card, FIELD_GET(HERMON_ETH_PORT, cmd->in_mod));
	const void *in = cmd->mailbox;

	if (!port)
		return bad_param(card, "in_mod names no Ethernet port");
	if (!eth_setting_size(cmd->in_mod))
		return bad_param(card, "in_mod names a setting that is not implemented");
	if (!port_take_type(card, port->number, HERMON_PORT_CAN_ETH))
		return HERMON_STAT_BAD_PARAM;

	switch (FIELD_GET(HERMON_ETH_SETTING, cmd->in_mod)) {
	case HERMON_ETH_GENERAL:
		return set_general(port, in);
	case HERMON_ETH_RECEIVE_QP:
		return set_receive_qp(port, in);
	case HERMON_ETH_MAC_TABLE:
		memcpy(&port->set.macs, in, sizeof(port->set.macs));
		return HERMON_STAT_OK;
	case HERMON_ETH_VLAN_TABLE:
		memcpy(&port->set.vlan_table, in, sizeof(port->set.vlan_table));
		return HERMON_STAT_OK;
	case HERMON_ETH_GID_TABLE:
		return set_gids(port, in, GID_SIZE);
	case HERMON_ETH_ROCE_ADDRS:
		return set_gids(port, in, sizeof(struct hermon_roce_addr));
	case HERMON_ETH_CLASSES:
		return check_ets(card, in, NULL);
	case HERMON_ETH_SCHEDULER:
		return check_ets(card, NULL, in);
	default:
		/* VXLAN. It does nothing without its UDP port, which CONFIG_DEV refuses to set. */
		return be32(card->cap.diagnostics) & HERMON_DEV_CAP_VXLAN ? HERMON_STAT_OK :
		       bad_param(card, "QUERY_DEV_CAP does not offer VXLAN");
	}
}

enum hermon_status cmd_set_beacon(struct card *card, struct command *cmd)
{
	struct eth_port *port = find_eth_port(card, cmd->in_mod);

	if (!(card->cap.beacon & HERMON_DEV_CAP_BEACON))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer the beacon");
	if (!port)
		return bad_param(card, "in_mod names no Ethernet port");
	port->set.beacon = load_be(cmd->mailbox, 4);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_set_vlan_fltr(struct card *card, struct command *cmd)
{
	struct eth_port *port = find_eth_port(card, cmd->in_mod);

	if (!port)
		return bad_param(card, "in_mod names no Ethernet port");
	memcpy(&port->set.vlans, cmd->mailbox, sizeof(port->set.vlans));
	port->set.filters_vlans = true;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_set_mcast_fltr(struct card *card, struct command *cmd)
{
	struct eth_port *port = find_eth_port(card, cmd->in_mod);
	struct eth_settings *set;

	if (!port)
		return bad_param(card, "in_mod names no Ethernet port");
	set = &port->set;
	if (cmd->op_mod != HERMON_MCAST_FLTR_ADD) {
		set->filters_mcast = cmd->op_mod == HERMON_MCAST_FLTR_ON;
		return HERMON_STAT_OK;
	}
	if (cmd->in & HERMON_MCAST_FLTR_CLEAR)
		set->num_mcast = 0;
	if (set->num_mcast < MCAST_FILTER_SIZE)
		set->mcast[set->num_mcast++] = cmd->in & MAC_BROADCAST;
	return HERMON_STAT_OK;
}
