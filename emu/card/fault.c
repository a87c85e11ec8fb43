// SPDX-License-Identifier: GPL-2.0-only
/* Injecting faults. Most are flags in struct faults, which the module concerned acts on. */
#include "emu/card/card.h"
#include "emu/card/check/stress.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fault.h"
#include "emu/card/fw/cmd.h"
#include "emu/card/fw/hcr.h"
#include "emu/card/port/port.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/eth/frame.h"
#include "emu/ib/port.h"
#include "hw/cmd.h"
#include "hw/ring.h"

#define HOT_CELSIUS		112
#define THRESHOLD_CELSIUS	105

bool card_fault_command(struct card *card, const char *name, unsigned int nth,
			enum command_fault kind, u8 status)
{
	int opcode = strcasecmp(name, "any") ? command_opcode(name) : ANY_COMMAND;

	if (opcode < 0)
		return false;
	card->faults.command = (struct command_trigger) { opcode, nth, kind, status };
	return true;
}

const char *card_fault_triggered(struct card *card)
{
	u16 opcode = card->faults.command.triggered;

	card->faults.command = (struct command_trigger) {};
	return opcode ? command_name(opcode) : "none";
}

void card_delay_interrupts(struct card *card, u32 max_us)
{
	card->faults.interrupt_us = max_us;
}

void card_blank_events(struct card *card, bool blank)
{
	card->faults.events_blank = blank;
}

void card_lose_msix(struct card *card, bool lost)
{
	card->faults.msix_lost = lost;
}

void card_send_late_events(struct card *card, bool on)
{
	card->faults.late_events = on;
}

void card_send_stray_cqes(struct card *card, bool on)
{
	card->faults.stray_cqes = on;
}

void card_stall_sends(struct card *card, enum send_stall stall)
{
	card->faults.send_stall = stall;
}

void card_receive_odd_frame(struct eth_port *port, enum odd_frame kind)
{
	struct packet *pkt;

	if (!port->link.up)
		return;
	if (kind == FRAME_PAUSE) {
		pkt = frame_pause(0, 0);
	} else {
		pkt = frame_alloc(kind == FRAME_GIANT ? port->set.max_frame - ETH_FCS_LEN + 1 : 0);
		store_be(pkt->data, ETH_ALEN, MAC_BROADCAST);
		store_be(pkt->data + FRAME_TYPE_AT, 2, ETH_P_802_EX1);
	}
	pkt->len -= kind == FRAME_RUNT;
	pkt->damaged = kind == FRAME_BAD_FCS;
	link_send(port->link.peer, pkt, 0);
}

void card_warn(struct card *card, enum card_warning warning)
{
	struct hermon_eqe eqe = {};

	switch (warning) {
	case WARN_TEMPERATURE:
		eqe.type = HERMON_EV_WARNING;
		eqe.subtype = HERMON_WARNING_TEMPERATURE;
		eqe.temperature.celsius = to_be16(HOT_CELSIUS);
		eqe.temperature.threshold = to_be16(THRESHOLD_CELSIUS);
		break;
	case WARN_ECC:
		eqe.type = HERMON_EV_ECC;
		break;
	case WARN_BAD_CABLE:
	case WARN_UNSUPPORTED_CABLE:
		if (!(be32(card->cap.diagnostics) & HERMON_DEV_CAP_CABLE_EVENT) ||
		    !(be32(card->chip.hca.events) & HERMON_HCA_CABLE_EVENT))
			return;
		eqe.type = HERMON_EV_CABLE;
		eqe.subtype = warning == WARN_BAD_CABLE ? HERMON_CABLE_EV_BAD :
							  HERMON_CABLE_EV_UNSUPPORTED;
		eqe.cable.port = 1;
		break;
	}
	event_post(card, &eqe);
}

void card_jam_flash(struct card *card, bool jammed)
{
	card->faults.flash_jammed = jammed;
}

void card_set_present(struct card *card, bool present)
{
	if (card->faults.absent == present)
		card_power_cycle(card);
	card->faults.absent = !present;
}

void card_set_hidden(struct card *card, bool hidden)
{
	card->faults.absent = hidden;
}

static void fill_junk(struct card *card, void *entry)
{
	for (int i = 0; i < HERMON_ENTRY_SIZE; i++)
		((u8 *)entry)[i] = stress_below(card, 256);
	((u8 *)entry)[HERMON_ENTRY_SIZE - 1] &= ~HERMON_ENTRY_OWNER;
}

/*
 * A driver cannot tell a forged entry for a live queue from a real one, so junk entries name only
 * queues, ports and command tokens that are not in use.
 */
static u32 unused_number(struct card *card)
{
	return HERMON_24BIT - stress_below(card, 256);
}

static void post_junk_event(struct card *card, unsigned int eqn)
{
	struct hermon_eqe eqe;

	fill_junk(card, &eqe);
	eqe.type = stress_below(card, 4) ? stress_below(card, 32) : stress_below(card, 256);
	eqe.queue.number = to_be32(unused_number(card));
	if (eqe.type == HERMON_EV_COMMAND)
		eqe.cmd.token = to_be16(card->chip.last_token - 1024 - stress_below(card, 1024));
	else if (eqe.type == HERMON_EV_PORT)
		eqe.port.number = 0xf0;
	else if (eqe.type == HERMON_EV_PORT_MGMT)
		eqe.mgmt.port = 0xf;
	eq_post(card, eqn, &eqe);
}

static void post_junk_completion(struct card *card, u32 cqn)
{
	struct hermon_cqe cqe;

	fill_junk(card, &cqe);
	cqe.qpn = to_be32(unused_number(card));
	cq_post(card, cqn, &cqe, true);
}

void card_post_junk(struct card *card, unsigned int count)
{
	while (count--) {
		for (unsigned int eqn = 0; eqn < MAX_EQS; eqn++)
			if (card->chip.eqs[eqn])
				post_junk_event(card, eqn);
		for (u32 cqn = 0; card->chip.cqs && cqn < card->chip.tables[T_CQC].entries; cqn++)
			if (cq_exists(card, cqn))
				post_junk_completion(card, cqn);
	}
}

void card_set_guid_cap(struct card *card, u8 guids)
{
	card->node.guid_cap = guids;
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		card->ports[n].info.guid_cap = guids;
}

void card_set_narrow_counters(struct card *card, bool narrow)
{
	card->node.narrow_counters = narrow;
}
