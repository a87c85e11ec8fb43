// SPDX-License-Identifier: GPL-2.0-only
/* Faults on request. They belong to the card and not its chip, so a reset clears none. */
#include "chip.h"

#define CORRUPT_BITS		4
#define HOT_CELSIUS		112
#define THRESHOLD_CELSIUS	105

bool card_fault_command(struct card *card, const char *name, unsigned int nth,
			enum command_fault kind, u8 status)
{
	int opcode = strcasecmp(name, "any") ? command_opcode(name) : ANY_COMMAND;

	if (opcode < 0)
		return false;
	card->faults.command = (struct awaited_fault) { opcode, nth, kind, status };
	return true;
}

const char *card_fault_struck(struct card *card)
{
	u16 opcode = card->faults.command.struck;

	card->faults.command = (struct awaited_fault) {};
	return opcode ? command_name(opcode) : "none";
}

void fault_strike(struct card *card, struct command *cmd)
{
	struct awaited_fault *fault = &card->faults.command;

	if (!fault->countdown || (fault->opcode != ANY_COMMAND && fault->opcode != cmd->opcode) ||
	    --fault->countdown)
		return;
	fault->struck = cmd->opcode;
	cmd->fault = fault->kind;
	if (fault->kind == COMMAND_FAILS)
		cmd->refusal = fault->status;
}

void fault_corrupt(void *answer, size_t len)
{
	for (int i = 0; i < CORRUPT_BITS; i++)
		((u8 *)answer)[temper_below(len)] ^= BIT(temper_below(8));
}

static void deliver_late(struct timer *timer)
{
	struct card *card = container_of(timer, struct card, faults.interrupt_timer);

	for (unsigned int vector = 0; vector < CARD_MAX_VECTORS; vector++) {
		if (card->faults.late[vector] && pci_is_master(card))
			card->host->interrupt(card->host, vector);
		card->faults.late[vector] = false;
	}
}

void card_delay_interrupts(struct card *card, u32 max_us)
{
	card->faults.interrupt_us = max_us;
}

bool fault_takes_interrupt(struct card *card, unsigned int vector)
{
	struct faults *faults = &card->faults;

	if (!faults->interrupt_us || faults->interrupt_us == INTERRUPTS_NEVER)
		return faults->interrupt_us;
	faults->late[vector] = true;
	faults->interrupt_timer.fire = deliver_late;
	if (!faults->interrupt_timer.pending)
		timer_start(&faults->interrupt_timer,
			    (1 + temper_below(faults->interrupt_us)) * NS_PER_US);
	return true;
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

/* A CQ that is half full is spared, so that strays alone never overrun one that nobody polls. */
void fault_post_strays(struct card *card, u32 qpn, u32 send_cqn, u32 recv_cqn)
{
	if (!card->faults.stray_cqes)
		return;
	for (u32 cqn = 0; cqn < card->chip.tables[T_CQC].entries; cqn++) {
		struct hermon_cqe cqe = {
			.qpn = to_be32(qpn),
			.owner_op = HERMON_CQE_SEND | HERMON_OP_SEND,
		};

		if (cqn != send_cqn && cqn != recv_cqn && cq_is_half_empty(card, cqn))
			cq_post(card, cqn, &cqe, true);
	}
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

static void fill_junk(void *entry)
{
	for (int i = 0; i < HERMON_ENTRY_SIZE; i++)
		((u8 *)entry)[i] = temper_below(256);
	((u8 *)entry)[HERMON_ENTRY_SIZE - 1] &= ~HERMON_ENTRY_OWNER;
}

/* No driver can tell a false entry from a true one, so these name nothing that exists. */
static u32 unused_number(void)
{
	return HERMON_24BIT - temper_below(256);
}

static void post_junk_event(struct card *card, unsigned int eqn)
{
	struct hermon_eqe eqe;

	fill_junk(&eqe);
	eqe.type = temper_below(4) ? temper_below(32) : temper_below(256);
	eqe.queue.number = to_be32(unused_number());
	if (eqe.type == HERMON_EV_COMMAND)
		eqe.cmd.token = to_be16(card->chip.last_token - 1024 - temper_below(1024));
	else if (eqe.type == HERMON_EV_PORT)
		eqe.port.number = 0xf0;
	else if (eqe.type == HERMON_EV_PORT_MGMT)
		eqe.mgmt.port = 0xf;
	eq_post(card, eqn, &eqe);
}

static void post_junk_completion(struct card *card, u32 cqn)
{
	struct hermon_cqe cqe;

	fill_junk(&cqe);
	cqe.qpn = to_be32(unused_number());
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
