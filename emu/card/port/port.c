// SPDX-License-Identifier: GPL-2.0-only
/*
 * A card's ports, their commands, and firmware's management agents. The agents do not receive from
 * the wire. The host receives each MAD on QP0 or QP1, passes it in with MAD_IFC, and sends the
 * response itself.
 */
#include <stdio.h>

#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/eth.h"
#include "emu/card/port/module.h"
#include "emu/card/port/port.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/eq.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/sma.h"
#include "emu/link/link.h"
#include "hw/cmd.h"
#include "hw/eth.h"
#include "hw/pci.h"
#include "hw/ring.h"

/*
 * Locally administered, so that no real card has these GUIDs. The top byte must not be 0x02:
 * ib_srpt uses the GUID as a service ID, and ib_cm reserves the IDs that begin with 0x02.
 */
#define FIRST_GUID		0x0602c90300000100
#define GUIDS_PER_CARD		0x10
#define SYSTEM_GUID_OFFSET	3

#define MAX_MTU_CODE		5

static bool port_is_open(const struct card *card, unsigned int number)
{
	return card->ports[number].powered || card->eth_ports[number].is_open;
}

bool port_take_type(struct card *card, unsigned int number, u8 type)
{
	if (card->port_types[number] != type && port_is_open(card, number)) {
		violate(card, V_PORT_TYPE, "port %u is open with the other type", number);
		return false;
	}
	card->port_types[number] = type;
	return true;
}

u8 port_cable(const struct card *card, unsigned int number)
{
	if (card->ports[number].link.plugged)
		return HERMON_PORT_CAN_IB;
	return card->eth_ports[number].link.plugged ? HERMON_PORT_CAN_ETH : 0;
}

void port_power_off(struct card *card, unsigned int number)
{
	if (card->ports[number].powered)
		port_power(&card->ports[number], false);
	eth_port_power(&card->eth_ports[number], false);
}

static void show_no_link(struct ib_port *port)
{
	if (port_state(port) == PORT_DOWN && port_card(port)->model->many_speeds_when_down)
		set_nibble_hi(&port->info.speed_enabled, PORT_SPEEDS_UP_TO_QDR);
}

static void state_changed(struct ib_port *port, enum port_state old)
{
	struct hermon_eqe eqe = { .type = HERMON_EV_PORT, .port.number = port->number << 4 };

	show_no_link(port);
	if (port_state(port) == PORT_ACTIVE)
		eqe.subtype = HERMON_PORT_EV_ACTIVE;
	else if (port_state(port) == PORT_DOWN)
		eqe.subtype = HERMON_PORT_EV_DOWN;
	else
		return;
	event_post(port_card(port), &eqe);
}

static u32 port_info_changes(const struct port_info *old, const struct port_info *now,
			     const struct port_info *asked)
{
	return (old->sm_lid != now->sm_lid ? HERMON_CHANGED_SM_LID : 0) |
	       (old->prefix != now->prefix ? HERMON_CHANGED_PREFIX : 0) |
	       (old->lid != now->lid ? HERMON_CHANGED_LID : 0) |
	       (asked->rereg_timeout & PORT_REREGISTER ? HERMON_CHANGED_REREGISTER : 0) |
	       (nibble_lo(old->mtu_smsl ^ now->mtu_smsl) ? HERMON_CHANGED_SM_SL : 0);
}

static void was_set(struct ib_port *port, const struct mad *smp, const struct port_info *old,
		    u32 changed)
{
	struct hermon_eqe eqe = {
		.type = HERMON_EV_PORT_MGMT,
		.subtype = be16(smp->attribute),
		.mgmt.port = port->number,
	};
	struct card *card = port_card(port);

	switch (eqe.subtype) {
	case HERMON_MGMT_EV_PORT_INFO:
		changed = port_info_changes(old, &port->info, (const void *)smp->data);
		eqe.mgmt.changed = to_be32(changed);
		eqe.mgmt.sm_lid = port->info.sm_lid;
		eqe.mgmt.sm_sl = nibble_lo(port->info.mtu_smsl);
		eqe.mgmt.lid = port->info.lid;
		memcpy(eqe.mgmt.prefix, &port->info.prefix, sizeof(eqe.mgmt.prefix));
		break;
	case HERMON_MGMT_EV_GUIDS:
	case HERMON_MGMT_EV_PKEYS:
		eqe.mgmt.block = to_be32(be32(smp->modifier) & 0xffff);
		eqe.mgmt.entries = to_be32(changed);
		break;
	case HERMON_MGMT_EV_SL2VL:
		if (!(card->cap.events & HERMON_DEV_CAP_SL2VL_EVENT))
			return;
		memcpy(eqe.mgmt.sl2vl, port->sl2vl, sizeof(port->sl2vl));
		break;
	default:
		return;
	}
	if (changed && card_has(card, HERMON_CAP_PORT_MGMT_EVENT))
		event_post(card, &eqe);
}

/* Firmware does not send on the wire. A trap arrives on the host's QP0 with SLID 0, to forward. */
static void send_trap(struct ib_port *port, const struct mad *trap)
{
	link_loop_back(&port->link, lrh_build_mad(trap, 0, be16(port->info.lid), 0));
}

static u16 vendor_attribute(struct ib_port *port, struct mad *smp, bool set)
{
	if (be16(smp->attribute) != HERMON_ATTR_MODULE_INFO || set)
		return MAD_BAD_ATTRIBUTE;
	return module_read(port_card(port), port->number, (void *)smp->data);
}

static const struct node_ops card_ops = {
	.receive = wire_receive,
	.state_changed = state_changed,
	.send_trap = send_trap,
	.attribute = vendor_attribute,
	.was_set = was_set,
};

void ports_reset(struct card *card)
{
	memcpy(card->node.description, card->description, sizeof(card->node.description));
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++) {
		port_power_off(card, n);
		eth_port_reset(&card->eth_ports[n]);
		card->port_types[n] = 0;
		port_reset(&card->node, n, card->model->port_cap_mask);
		show_no_link(&card->ports[n]);
	}
	card->node.num_ports = card_num_ports(card);
}

void ports_init(struct card *card, struct fabric *fabric)
{
	card->node = (struct ib_node) {
		.ops = &card_ops,
		.fabric = fabric,
		.type = NODE_CA,
		.guid = FIRST_GUID + card->index * GUIDS_PER_CARD,
		.system_guid = FIRST_GUID + card->index * GUIDS_PER_CARD + SYSTEM_GUID_OFFSET,
		.vendor = VENDOR_MELLANOX,
		.speed = card->model->speed,
		.device = card->model->config[0] >> 16,
		.revision = card->model->config[2] & 0xff,
		.guid_cap = PORT_GUIDS,
		.ports = card->ports,
	};
	snprintf(card->description, sizeof(card->description), "%s", card->model->description);
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		eth_port_init(card, n, fabric);
}

enum hermon_status cmd_query_port(struct card *card, struct command *cmd)
{
	struct hermon_query_port_out *out = (void *)cmd->mailbox;

	if (!cmd->in_mod || cmd->in_mod > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	*out = card->port_caps[cmd->in_mod];
	out->type &= ~(HERMON_PORT_LINK_UP | HERMON_PORT_NEGOTIATED);
	out->mtu &= ~HERMON_PORT_NEGOTIATES;
	if (find_eth_port(card, cmd->in_mod))
		eth_port_describe(&card->eth_ports[cmd->in_mod], out);
	if (port_state(&card->ports[cmd->in_mod]) != PORT_DOWN)
		out->type |= HERMON_PORT_LINK_UP;
	return HERMON_STAT_OK;
}

/* mlx4 takes every card that is older than the ConnectX-3 to have this command. */
enum hermon_status cmd_sense_port(struct card *card, struct command *cmd)
{
	if (!card_has(card, HERMON_CAP_DPDP) ||
	    (!card_has(card, HERMON_CAP_SENSE) &&
	     (card->node.device == HERMON_PCI_CONNECTX3 ||
	      card->node.device == HERMON_PCI_CONNECTX3_PRO)))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer sensing");
	if (!port_supports(card, cmd->in_mod, HERMON_PORT_CAN_IB) ||
	    !port_supports(card, cmd->in_mod, HERMON_PORT_CAN_ETH))
		return bad_param(card, "in_mod names no port that supports both types");
	cmd->out = port_cable(card, cmd->in_mod);
	return HERMON_STAT_OK;
}

static enum hermon_status check_type(struct card *card, unsigned int number)
{
	unsigned int other = HERMON_MAX_PORTS + 1 - number;

	/* Older versions of iPXE open an InfiniBand port without SET_PORT. */
	if (!card->port_types[number] && port_supports(card, number, HERMON_PORT_CAN_IB))
		card->port_types[number] = HERMON_PORT_CAN_IB;
	if (card->port_types[number] != HERMON_PORT_CAN_IB &&
	    !card->eth_ports[number].set.max_frame)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE,
			      "SET_PORT has not given the Ethernet port its max_frame");
	if (!card_has(card, HERMON_CAP_DPDP) && port_is_open(card, other) &&
	    card->port_types[other] != card->port_types[number]) {
		violate(card, V_PORT_TYPE, "this card's two ports must have the same type");
		return HERMON_STAT_BAD_PARAM;
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_init_port(struct card *card, struct command *cmd)
{
	enum hermon_status status;
	u32 number = cmd->in_mod;

	if (!number || number > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	status = check_type(card, number);
	if (status)
		return status;
	/* With B0 steering, firmware raises OP_REQUIRED to have the host edit multicast entries. */
	if ((card->chip.hca.steering & HERMON_HCA_STEERING_B0) &&
	    !(card->chip.mapped_events & BIT_ULL(HERMON_EV_OP_REQUIRED)))
		violate(card, V_OP_REQUIRED_UNMAPPED,
			"B0 steering is on, and OP_REQUIRED is not mapped to an EQ");
	if (card->port_types[number] == HERMON_PORT_CAN_IB)
		port_power(&card->ports[number], true);
	else
		eth_port_power(&card->eth_ports[number], true);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_close_port(struct card *card, struct command *cmd)
{
	if (!cmd->in_mod || cmd->in_mod > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	/* mlx4 also closes ports that were never opened. */
	port_power_off(card, cmd->in_mod);
	return HERMON_STAT_OK;
}

static void report_local_change(struct ib_port *port, bool description)
{
	u8 details[TRAP_DETAILS_SIZE] = {};

	store_be(details + 2, 2, be16(port->info.lid));
	details[5] = description;
	store_be(details + 6, 4, be32(port->info.cap_mask));
	details[11] = description;
	if (port_state(port) != PORT_DOWN)
		agent_trap(port, TRAP_LOCAL_CHANGE, details);
}

enum hermon_status cmd_set_port(struct card *card, struct command *cmd)
{
	const struct hermon_set_port *in = (void *)cmd->mailbox;
	u32 flags = be32(in->flags);
	u32 mtu = FIELD_GET(HERMON_SET_PORT_MTU, flags);
	u32 vls = FIELD_GET(HERMON_SET_PORT_VLS, flags);
	struct ib_port *port;

	if (!port_supports(card, cmd->in_mod, HERMON_PORT_CAN_IB))
		return bad_param(card, "in_mod names no InfiniBand port");
	if (!port_take_type(card, cmd->in_mod, HERMON_PORT_CAN_IB))
		return HERMON_STAT_BAD_PARAM;
	port = &card->ports[cmd->in_mod];
	if ((flags & HERMON_SET_PORT_NEW_MTU) && (!mtu || mtu > MAX_MTU_CODE))
		return bad_param(card, "flags have the MTU code %u", mtu);
	if ((flags & HERMON_SET_PORT_NEW_VLS) && (!vls || !powerof2(vls)))
		return bad_param(card, "flags ask for %u VLs", vls);
	if ((flags & HERMON_SET_PORT_NEW_VLS) && mtu == MAX_MTU_CODE &&
	    vls > card->model->vls_at_largest_mtu)
		return refuse(card, HERMON_STAT_TOO_SMALL, "flags ask for %u VLs at MTU 4096", vls);
	if (flags & HERMON_SET_PORT_NEW_MTU)
		set_nibble_lo(&port->info.reply_mtucap, mtu);
	if (flags & HERMON_SET_PORT_NEW_VLS)
		set_nibble_hi(&port->info.vlcap_init, __builtin_ffs(vls));
	if (flags & HERMON_SET_PORT_CLEAR_QKEY)
		port->info.qkey_violations = 0;
	if (port->info.cap_mask != in->cap_mask) {
		port->info.cap_mask = in->cap_mask;
		report_local_change(port, false);
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_set_node(struct card *card, struct command *cmd)
{
	memcpy(card->node.description, cmd->mailbox, sizeof(card->node.description));
	for (unsigned int n = 1; n <= card_num_ports(card); n++)
		report_local_change(&card->ports[n], true);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_mad_ifc(struct card *card, struct command *cmd)
{
	u32 number = FIELD_GET(HERMON_MAD_IFC_PORT, cmd->in_mod);
	struct mad *mad = (void *)cmd->mailbox;

	if (!number || number > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	if (agent_process(&card->ports[number], mad, !(cmd->op_mod & HERMON_MAD_IFC_NO_MKEY),
			  FIELD_GET(HERMON_MAD_IFC_SLID, cmd->in_mod)) ||
	    mad->method == MAD_TRAP_REPRESS)
		return HERMON_STAT_OK;
	return refuse(card, HERMON_STAT_MAD_DROPPED,
		      "the MAD has a bad M_Key, or a method that takes no response");
}

/* The emulated firmware handles no SMP without the host, so only an empty list is valid. */
enum hermon_status cmd_mad_demux(struct card *card, struct command *cmd)
{
	static const u8 none[HERMON_MAD_SIZE];

	if (!(be32(card->cap.mad_demux) & HERMON_DEV_CAP_MAD_DEMUX))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer MAD_DEMUX");
	if (cmd->in_mod != MAD_CLASS_SMP)
		return bad_param(card, "in_mod is not the class of SMPs");
	if (memcmp(cmd->mailbox, none, sizeof(none)))
		return bad_param(card, "the mailbox hands attributes to firmware");
	return HERMON_STAT_OK;
}
