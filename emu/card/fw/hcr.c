// SPDX-License-Identifier: GPL-2.0-only
/*
 * The command register (HCR). As on a real card, a command may complete late and out of order, and
 * its mailbox may be read at any time until then.
 */
#include "emu/base/loop.h"
#include "emu/card/check/stress.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/cmd.h"
#include "emu/card/fw/cmd_fault.h"
#include "emu/card/fw/cmd_trace.h"
#include "emu/card/fw/hcr.h"
#include "emu/card/model/model.h"
#include "emu/card/port/port.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/dma.h"
#include "emu/card/queue/eq.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/regs.h"
#include "hw/ring.h"

#define DEFER_ONCE_IN	16
#define MAX_DEFER_US	400
/* The most commands that are deferred at a time. Any more complete without delay. */
#define MAX_DEFERRED	64
/* An assumption, since no measurement is public: the largest ring takes about a second to fill. */
#define FILL_NS_PER_ENTRY	250ULL

struct deferred_command {
	struct card *card;
	struct timer timer;
	struct command cmd;

	LIST_ENTRY(deferred_command) link;
};

static u32 *reg(struct card *card, u32 offset)
{
	return &card->chip.hcr[offset / 4];
}

static void hcr_finish(struct card *card, struct command *cmd)
{
	enum hermon_status status = command_run(card, cmd);
	struct hermon_eqe eqe = { .type = HERMON_EV_COMMAND };

	if (!cmd->by_event) {
		*reg(card, HERMON_HCR_OUT_HI) = cmd->out >> 32;
		*reg(card, HERMON_HCR_OUT_LO) = cmd->out;
		*reg(card, HERMON_HCR_CTRL) &= ~(HERMON_HCR_GO | HERMON_HCR_STATUS);
		*reg(card, HERMON_HCR_CTRL) |= FIELD_PREP(HERMON_HCR_STATUS, status);
		return;
	}
	eqe.cmd.opcode = to_be16(cmd->opcode);
	eqe.cmd.token = to_be16(cmd->token);
	eqe.cmd.in_mod = to_be32(cmd->in_mod);
	eqe.cmd.status = status;
	eqe.cmd.out_hi = to_be32(cmd->out >> 32);
	eqe.cmd.out_lo = to_be32(cmd->out);
	event_post(card, &eqe);
}

static void hcr_finish_deferred(struct timer *timer)
{
	struct deferred_command *deferred = container_of(timer, struct deferred_command, timer);
	struct command *cmd = &deferred->cmd;
	u8 late[HERMON_MAILBOX_SIZE];

	LIST_REMOVE(deferred, link);
	if (cmd->in_len && dma_read(deferred->card, cmd->in, late, cmd->in_len) &&
	    memcmp(late, cmd->mailbox, cmd->in_len)) {
		violate(deferred->card, V_MAILBOX_CHANGED,
			"the mailbox of %s changed before it completed",
			command_name(cmd->opcode));
		memcpy(cmd->mailbox, late, cmd->in_len);
	}
	hcr_finish(deferred->card, cmd);
	free(deferred);
}

/* A ring that is too large is refused, so filling it takes no time. */
static u64 fill_duration(const struct card *card, unsigned int log_entries)
{
	return log_entries <= (card->cap.log_max_cqes & HERMON_LOG5) ?
	       FILL_NS_PER_ENTRY << log_entries : 0;
}

static u64 real_duration(const struct card *card, const struct command *cmd)
{
	const struct card_delays *delays = &card->model->delays;
	const struct hermon_cqc *cqc = (const void *)cmd->mailbox;
	const struct hermon_eqc *eqc = (const void *)cmd->mailbox;

	switch (cmd->opcode) {
	case HERMON_CMD_RUN_FW:
		return delays->run_fw_ms * NS_PER_MS;
	case HERMON_CMD_MAP_ICM_AUX:
		return delays->map_aux_ms * NS_PER_MS;
	case HERMON_CMD_MAP_ICM:
		return delays->map_icm_us * NS_PER_US;
	case HERMON_CMD_INIT_HCA:
		return delays->init_hca_ms * NS_PER_MS;
	case HERMON_CMD_SW2HW_EQ:
		return fill_duration(card, eqc->log_entries);
	case HERMON_CMD_SW2HW_CQ:
		if (cmd->op_mod == HERMON_SW2HW_CQ_PREFILLED)
			return 0;
		return fill_duration(card, FIELD_GET(HERMON_CQC_LOG_ENTRIES, be32(cqc->size_uar)));
	default:
		return 0;
	}
}

/* Returns how many commands are in flight before this one. */
static unsigned int check_in_flight(struct card *card, const struct command *cmd)
{
	struct deferred_command *deferred;
	unsigned int count = 0;

	LIST_FOREACH(deferred, &card->chip.deferred_commands, link) {
		if (deferred->cmd.token == cmd->token)
			violate(card, V_TOKEN_REUSED, "a command with token %#x is still in flight",
				cmd->token);
		count++;
	}
	if (count >= BIT(MIN(card->fw.log_max_cmds, 16)))
		violate(card, V_TOO_MANY_COMMANDS, "%u commands are in flight already", count);
	return count;
}

static void hcr_start(struct card *card, u32 ctrl)
{
	struct command cmd = {
		.in = (u64)*reg(card, HERMON_HCR_IN_HI) << 32 | *reg(card, HERMON_HCR_IN_LO),
		.out = (u64)*reg(card, HERMON_HCR_OUT_HI) << 32 | *reg(card, HERMON_HCR_OUT_LO),
		.in_mod = *reg(card, HERMON_HCR_IN_MOD),
		.opcode = FIELD_GET(HERMON_HCR_OPCODE, ctrl),
		.op_mod = FIELD_GET(HERMON_HCR_OP_MOD, ctrl),
		.token = FIELD_GET(HERMON_HCR_TOKEN_MASK, *reg(card, HERMON_HCR_TOKEN)),
		.by_event = ctrl & HERMON_HCR_EVENT,
	};
	struct deferred_command *deferred;
	u64 delay;

	/*
	 * Only before INIT_HCA. Later, a driver that stops a failed card may race with its
	 * commands.
	 */
	if (card->chip.state != FW_READY && !pci_is_master(card))
		violate(card, V_NO_BUS_MASTER, "%s is issued while bus mastering is off",
			command_name(cmd.opcode));
	if (cmd.opcode == HERMON_CMD_RUN_FW && card->chip.flash_locked) {
		violate(card, V_SEMAPHORE_BEFORE_RUN,
			"the flash semaphore is held, so RUN_FW hangs as on a real card");
		return;
	}
	command_fetch(card, &cmd);
	trace_command(card, &cmd);
	cmd_fault_trigger(card, &cmd);
	card->chip.last_token = cmd.token;
	if (cmd.by_event)
		*reg(card, HERMON_HCR_CTRL) &= ~(HERMON_HCR_GO | HERMON_HCR_STATUS);
	if (cmd.fault == COMMAND_CRASHES)
		card_crash(card);
	if (cmd.fault == COMMAND_HANGS || cmd.fault == COMMAND_CRASHES)
		return;
	delay = card->real_delays ? real_duration(card, &cmd) : 0;
	if (stress_once_in(card, DEFER_ONCE_IN))
		delay += (1 + stress_below(card, MAX_DEFER_US)) * NS_PER_US;
	if (check_in_flight(card, &cmd) >= MAX_DEFERRED || !delay) {
		hcr_finish(card, &cmd);
		return;
	}
	deferred = xmalloc(sizeof(*deferred));
	*deferred = (struct deferred_command) { .card = card, .cmd = cmd };
	timer_init(&deferred->timer, card->loop, hcr_finish_deferred);
	LIST_INSERT_HEAD(&card->chip.deferred_commands, deferred, link);
	timer_start(&deferred->timer, delay);
}

void hcr_write(struct card *card, u32 offset, u32 value)
{
	u32 ctrl = *reg(card, HERMON_HCR_CTRL);

	if (ctrl & HERMON_HCR_GO) {
		violate(card, V_HCR_BUSY, "offset %#x is written while the go bit is set",
			offset);
		return;
	}
	*reg(card, offset) = value;
	if (offset != HERMON_HCR_CTRL || !(value & HERMON_HCR_GO))
		return;
	if (!((ctrl ^ value) & HERMON_HCR_TOGGLE))
		violate(card, V_HCR_TOGGLE,
			"the toggle bit is the same as in the previous command");
	if (!card->chip.catas)
		hcr_start(card, value);
}

void hcr_abandon(struct card *card)
{
	struct deferred_command *deferred;

	while ((deferred = LIST_FIRST(&card->chip.deferred_commands))) {
		LIST_REMOVE(deferred, link);
		timer_stop(&deferred->timer);
		free(deferred);
	}
}

void card_crash(struct card *card)
{
	card->chip.catas = true;
	hcr_abandon(card);
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		port_power_off(card, n);
}
