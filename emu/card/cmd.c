// SPDX-License-Identifier: GPL-2.0-only
/* The command register: which commands exist, when, and what their mailboxes hold. */
#include "qp.h"

#define ANY	(FW_BOOT | FW_RUNNING | FW_READY)
#define UP	(FW_RUNNING | FW_READY)
#define PAGE	HERMON_MAILBOX_SIZE
#define SIZE(type)	sizeof(struct hermon_##type)

/* A command has a row for each set of opcode modifiers that it takes. */
static const struct command_info {
	enum hermon_command opcode;
	u16 op_mods;			/* a bit for each */
	unsigned int states;
	handler *run;
	u16 in, out;			/* bytes of mailbox */
} commands[] = {
#define ROW(name, op_mods, ...)	{ HERMON_CMD_##name, op_mods, __VA_ARGS__ }
#define CMD(name, ...)		ROW(name, BIT(0), __VA_ARGS__)
#define MOD(name, mod, ...)	ROW(name, BIT(HERMON_##mod), __VA_ARGS__)
	CMD(QUERY_FW,		ANY,		cmd_query_fw, 0, SIZE(query_fw)),
	CMD(MAP_FA,		FW_BOOT,	cmd_map_fa, PAGE),
	CMD(UNMAP_FA,		FW_BOOT | FW_RUNNING, cmd_unmap_fa),
	CMD(RUN_FW,		FW_BOOT,	cmd_run_fw),
	CMD(QUERY_DEV_CAP,	UP,		cmd_query_dev_cap, 0, SIZE(dev_cap)),
	CMD(QUERY_FUNC,		UP,		cmd_query_func, 0, SIZE(query_func)),
	CMD(QUERY_ADAPTER,	UP,		cmd_query_adapter, 0, SIZE(query_adapter)),
	CMD(QUERY_PORT,		UP,		cmd_query_port, 0, SIZE(query_port)),
	CMD(QUERY_HCA,		UP,		cmd_query_hca, 0, SIZE(init_hca)),
	MOD(MOD_STAT_CFG, STAT_CFG_SET, FW_RUNNING, cmd_mod_stat_cfg, SIZE(stat_cfg)),
	MOD(MOD_STAT_CFG, STAT_CFG_PORT_GUID, UP, cmd_mod_stat_cfg, 0, SIZE(stat_cfg_guid)),
	CMD(SET_ICM_SIZE,	FW_RUNNING,	cmd_set_icm_size),
	CMD(MAP_ICM_AUX,	FW_RUNNING,	cmd_map_icm_aux, PAGE),
	CMD(UNMAP_ICM_AUX,	FW_RUNNING,	cmd_unmap_icm_aux),
	CMD(MAP_ICM,		UP,		cmd_map_icm, PAGE),
	CMD(UNMAP_ICM,		UP,		cmd_unmap_icm),
	CMD(INIT_HCA,		FW_RUNNING,	cmd_init_hca, SIZE(init_hca)),
	CMD(CLOSE_HCA,		FW_READY,	cmd_close_hca),
	CMD(NOP,		UP,		cmd_nop),
	MOD(CONFIG_DEV, CONFIG_DEV_SET, FW_READY, cmd_config_dev, SIZE(config_dev)),
	MOD(CONFIG_DEV, CONFIG_DEV_GET, FW_READY, cmd_config_dev, 0, SIZE(config_dev)),
	MOD(DIAG_RPRT, DIAG_TRANSPORT, FW_READY, cmd_diag_rprt, 0, HERMON_DIAG_SIZE),
	CMD(QUERY_IF_STAT,	FW_READY,	cmd_query_if_stat, 0, SIZE(if_stat)),

	CMD(INIT_PORT,		FW_READY,	cmd_init_port),
	CMD(CLOSE_PORT,		FW_READY,	cmd_close_port),
	CMD(SET_PORT,		FW_READY,	cmd_set_port, SIZE(set_port)),
	CMD(SET_NODE,		FW_READY,	cmd_set_node, SMP_DATA_SIZE),
	ROW(MAD_IFC, GENMASK(7, 0), FW_READY,	cmd_mad_ifc, SIZE(mad_ifc), HERMON_MAD_SIZE),
	MOD(MAD_DEMUX, MAD_DEMUX_SET, FW_READY,	cmd_mad_demux, HERMON_MAD_SIZE),
	MOD(MAD_DEMUX, MAD_DEMUX_GET, FW_READY,	cmd_mad_demux, 0, HERMON_MAD_SIZE),

	CMD(SW2HW_MPT,		FW_READY,	cmd_sw2hw_mpt, SIZE(mpt)),
	MOD(HW2SW_MPT, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_mpt),
	CMD(SYNC_TPT,		FW_READY,	cmd_sync_tpt),

	CMD(SW2HW_EQ,		FW_READY,	cmd_sw2hw_eq, SIZE(eqc)),
	MOD(HW2SW_EQ, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_eq),
	CMD(MAP_EQ,		FW_READY,	cmd_map_eq),

	CMD(SW2HW_CQ,		FW_READY,	cmd_sw2hw_cq, SIZE(cqc)),
	MOD(SW2HW_CQ, SW2HW_CQ_PREFILLED, FW_READY, cmd_sw2hw_cq, SIZE(cqc)),
	MOD(HW2SW_CQ, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_cq),
	MOD(MODIFY_CQ, MODIFY_CQ_RESIZE, FW_READY, cmd_modify_cq, SIZE(cqc)),
	MOD(MODIFY_CQ, MODIFY_CQ_MODERATE, FW_READY, cmd_modify_cq, SIZE(cqc)),

	CMD(SW2HW_SRQ,		FW_READY,	cmd_sw2hw_srq, SIZE(srqc)),
	MOD(HW2SW_SRQ, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_srq),
	CMD(QUERY_SRQ,		FW_READY,	cmd_query_srq, 0, SIZE(srqc)),
	CMD(ARM_SRQ,		FW_READY,	cmd_arm_srq),

	CMD(CONF_SPECIAL_QP,	FW_READY,	cmd_conf_special_qp),
	CMD(RST2INIT_QP,	FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(INIT2INIT_QP,	FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(INIT2RTR_QP,	FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(RTR2RTS_QP,		FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(RTS2RTS_QP,		FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(SQERR2RTS_QP,	FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(RTS2SQD_QP,		FW_READY,	cmd_modify_qp),
	CMD(SQD2SQD_QP,		FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(SQD2RTS_QP,		FW_READY,	cmd_modify_qp, SIZE(qp_mailbox)),
	CMD(2ERR_QP,		FW_READY,	cmd_modify_qp),
	MOD(2RST_QP, 2RST_NO_MAILBOX, FW_READY,	cmd_modify_qp),
	CMD(QUERY_QP,		FW_READY,	cmd_query_qp, 0, SIZE(qp_mailbox)),

	CMD(MGID_HASH,		FW_READY,	cmd_mgid_hash, GID_SIZE),
	CMD(READ_MCG,		FW_READY,	cmd_read_mcg, 0, PAGE),
	CMD(WRITE_MCG,		FW_READY,	cmd_write_mcg, PAGE),
};

static const char *command_name(u16 opcode)
{
#define NAME(name, value)	opcode == (value) ? #name :
	return HERMON_COMMANDS(NAME) "unknown command";
}

static const char *status_text(enum hermon_status status)
{
#define TEXT(name, value, text)	status == (value) ? #name ", " text :
	return HERMON_STATUSES(TEXT) "unknown status";
}

bool card_fail_command(struct card *card, const char *name, u8 status)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcasecmp(name, command_name(commands[i].opcode))) {
			card->failures[commands[i].opcode] = status;
			return true;
		}
	}
	return false;
}

static enum hermon_status dispatch(struct card *card, struct command *cmd)
{
	const struct command_info *info = commands;
	enum hermon_status status;
	u64 outbox = cmd->out;

	while (info->opcode != cmd->opcode || !(info->op_mods & BIT(cmd->op_mod)))
		if (++info == commands + ARRAY_SIZE(commands))
			return HERMON_STAT_BAD_OP;
	if (!(info->states & card->chip.state))
		return HERMON_STAT_BAD_SYS_STATE;
	if ((info->in && cmd->in % PAGE) || (info->out && outbox % PAGE))
		return HERMON_STAT_BAD_PARAM;
	if (info->in && !dma_read(card, cmd->in, cmd->box, info->in))
		return HERMON_STAT_INTERNAL;

	status = info->run(card, cmd);
	if (!status && info->out && !dma_write(card, outbox, cmd->box, info->out))
		return HERMON_STAT_INTERNAL;
	return status;
}

void hcr_execute(struct card *card)
{
	u32 *hcr = card->chip.hcr, ctrl = hcr[HERMON_HCR_CTRL / 4];
	struct command cmd = {
		.in = (u64)hcr[HERMON_HCR_IN_HI / 4] << 32 | hcr[HERMON_HCR_IN_LO / 4],
		.out = (u64)hcr[HERMON_HCR_OUT_HI / 4] << 32 | hcr[HERMON_HCR_OUT_LO / 4],
		.in_mod = hcr[HERMON_HCR_IN_MOD / 4],
		.opcode = FIELD_GET(HERMON_HCR_OPCODE, ctrl),
		.op_mod = FIELD_GET(HERMON_HCR_OP_MOD, ctrl),
	};
	enum hermon_status ordered = card->failures[cmd.opcode];
	enum hermon_status status = ordered ?: dispatch(card, &cmd);
	struct hermon_eqe eqe = { .type = HERMON_EV_COMMAND };

	card->failures[cmd.opcode] = HERMON_STAT_OK;
	/* These are answers that a correct driver can get. */
	if (status != ordered && status != HERMON_STAT_HAS_WINDOWS && status != HERMON_STAT_MAD_DROPPED)
		misuse(card, "%s (opcode %#x, modifiers %u and %#x): %s", command_name(cmd.opcode),
		       cmd.opcode, cmd.op_mod, cmd.in_mod, status_text(status));

	ctrl &= ~(HERMON_HCR_GO | HERMON_HCR_STATUS);
	if (!(ctrl & HERMON_HCR_EVENT)) {
		hcr[HERMON_HCR_OUT_HI / 4] = cmd.out >> 32;
		hcr[HERMON_HCR_OUT_LO / 4] = cmd.out;
		hcr[HERMON_HCR_CTRL / 4] = ctrl | FIELD_PREP(HERMON_HCR_STATUS, status);
		return;
	}
	hcr[HERMON_HCR_CTRL / 4] = ctrl;
	eqe.cmd.opcode = to_be16(cmd.opcode);
	eqe.cmd.token = to_be16(FIELD_GET(HERMON_HCR_TOKEN_MASK, hcr[HERMON_HCR_TOKEN / 4]));
	eqe.cmd.in_mod = to_be32(cmd.in_mod);
	eqe.cmd.status = status;
	eqe.cmd.out_hi = to_be32(cmd.out >> 32);
	eqe.cmd.out_lo = to_be32(cmd.out);
	event_post(card, &eqe);
}
