// SPDX-License-Identifier: GPL-2.0-only
/*
 * The command register. Firmware may take its time over a command, read its
 * mailbox late, and finish others first.
 */
#include "chip.h"

#define HOLD_ONCE_IN	16
#define MAX_HOLD_US	400
/* However many firmware announces, the emulator holds no more. */
#define MAX_HELD	64
/* Nobody has published how fast firmware fills a ring. This makes a second for the largest. */
#define FILL_NS_PER_ENTRY	250ULL

struct held_command {
	struct card *card;
	struct timer timer;
	struct command cmd;

	LIST_ENTRY(held_command) link;
};

static u32 *reg(struct card *card, u32 offset)
{
	return &card->chip.hcr[offset / 4];
}

static void finish(struct card *card, struct command *cmd)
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

static void finish_held(struct timer *timer)
{
	struct held_command *held = container_of(timer, struct held_command, timer);
	struct command *cmd = &held->cmd;
	u8 late[HERMON_MAILBOX_SIZE];

	LIST_REMOVE(held, link);
	if (cmd->in_len && dma_read(held->card, cmd->in, late, cmd->in_len) &&
	    memcmp(late, cmd->box, cmd->in_len)) {
		violate(held->card, V_MAILBOX_CHANGED, "before %s had completed",
			command_name(cmd->opcode));
		memcpy(cmd->box, late, cmd->in_len);
	}
	finish(held->card, cmd);
	free(held);
}

/* A ring that is too large will be refused, which takes no time. */
static u64 fill_duration(const struct card *card, unsigned int log_entries)
{
	return log_entries <= (card->cap.log_max_cqes & HERMON_LOG5) ?
	       FILL_NS_PER_ENTRY << log_entries : 0;
}

static u64 real_duration(const struct card *card, const struct command *cmd)
{
	const struct card_delays *delays = &card->model->delays;
	const struct hermon_cqc *cqc = (const void *)cmd->box;
	const struct hermon_eqc *eqc = (const void *)cmd->box;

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
	struct held_command *held;
	unsigned int count = 0;

	LIST_FOREACH(held, &card->chip.held_commands, link) {
		if (held->cmd.token == cmd->token)
			violate(card, V_TOKEN_REUSED, "%#x is still in flight", cmd->token);
		count++;
	}
	if (count >= BIT(MIN(card->fw.log_max_cmds, 16)))
		violate(card, V_TOO_MANY_COMMANDS, "%u are in flight already", count);
	return count;
}

static void start(struct card *card, u32 ctrl)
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
	struct held_command *held;
	u64 delay;

	/* Later, a driver that is giving up on the card may be a moment late to notice. */
	if (card->chip.state != FW_READY && !pci_is_master(card))
		violate(card, V_NO_BUS_MASTER, "%s is given", command_name(cmd.opcode));
	if (cmd.opcode == HERMON_CMD_RUN_FW && card->chip.flash_locked) {
		violate(card, V_SEMAPHORE_BEFORE_RUN, "RUN_FW hangs, as on a real card");
		return;
	}
	command_fetch(card, &cmd);
	record_command(card, &cmd);
	fault_strike(card, &cmd);
	card->chip.last_token = cmd.token;
	if (cmd.by_event)
		*reg(card, HERMON_HCR_CTRL) &= ~(HERMON_HCR_GO | HERMON_HCR_STATUS);
	if (cmd.fault == COMMAND_HANGS)
		return;
	delay = temper.delays ? real_duration(card, &cmd) : 0;
	if (unkind_once_in(HOLD_ONCE_IN))
		delay += (1 + temper_below(MAX_HOLD_US)) * NS_PER_US;
	if (check_in_flight(card, &cmd) >= MAX_HELD || !delay) {
		finish(card, &cmd);
		return;
	}
	held = xmalloc(sizeof(*held));
	*held = (struct held_command) { card, { .fire = finish_held }, cmd };
	LIST_INSERT_HEAD(&card->chip.held_commands, held, link);
	timer_start(&held->timer, delay);
}

void hcr_write(struct card *card, u32 offset, u32 value)
{
	u32 ctrl = *reg(card, HERMON_HCR_CTRL);

	if (ctrl & HERMON_HCR_GO) {
		violate(card, V_HCR_BUSY, "offset %#x is written before the last command is taken",
			offset);
		return;
	}
	*reg(card, offset) = value;
	if (offset != HERMON_HCR_CTRL || !(value & HERMON_HCR_GO))
		return;
	if (!((ctrl ^ value) & HERMON_HCR_TOGGLE))
		violate(card, V_HCR_TOGGLE, "a command has the same bit as the one before");
	if (!card->chip.crashed)
		start(card, value);
}

void hcr_abandon(struct card *card)
{
	struct held_command *held;

	while ((held = LIST_FIRST(&card->chip.held_commands))) {
		LIST_REMOVE(held, link);
		timer_stop(&held->timer);
		free(held);
	}
}
