// SPDX-License-Identifier: GPL-2.0-only
/* The table of commands: their handlers, when each is legal, and the sizes of their mailboxes. */
#include <stdio.h>

#include "emu/base/log.h"
#include "emu/card/check/stress.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/cmd.h"
#include "emu/card/fw/cmd_fault.h"
#include "emu/card/fw/firmware.h"
#include "emu/card/fw/hca.h"
#include "emu/card/fw/qp_modify.h"
#include "emu/card/mem/area.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/dma.h"
#include "emu/card/port/eth.h"
#include "emu/card/port/eth_settings.h"
#include "emu/card/port/mcast.h"
#include "emu/card/port/port.h"
#include "emu/card/port/rules.h"
#include "emu/card/port/steering.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/srq.h"
#include "emu/ib/headers.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"
#include "hw/eth.h"

#define ANY	(FW_BOOT | FW_RUNNING | FW_READY)
#define UP	(FW_RUNNING | FW_READY)
#define PAGE	HERMON_MAILBOX_SIZE
#define SIZE(type)	sizeof(struct hermon_##type)

/* A command has a row for each set of opcode modifiers that it takes. */
static const struct command_info {
	enum hermon_command opcode;
	u16 op_mods;			/* a bit for each modifier */
	unsigned int states;
	command_handler *run;
	u16 in, out;			/* the largest size of each mailbox */
} commands[] = {
#define ROW(name, op_mods, ...)	{ HERMON_CMD_##name, op_mods, __VA_ARGS__ }
#define CMD(name, ...)		ROW(name, BIT(0), __VA_ARGS__)
#define MOD(name, mod, ...)	ROW(name, BIT(HERMON_##mod), __VA_ARGS__)
	CMD(QUERY_FW,		ANY,		cmd_query_fw, 0, SIZE(query_fw_out)),
	CMD(MAP_FA,		FW_BOOT,	cmd_map_fa, PAGE),
	CMD(UNMAP_FA,		FW_BOOT | FW_RUNNING, cmd_unmap_fa),
	CMD(RUN_FW,		FW_BOOT,	cmd_run_fw),
	CMD(QUERY_DEV_CAP,	UP,		cmd_query_dev_cap, 0, SIZE(query_dev_cap_out)),
	CMD(QUERY_FUNC,		UP,		cmd_query_func, 0, SIZE(query_func_out)),
	CMD(QUERY_ADAPTER,	UP,		cmd_query_adapter, 0, SIZE(query_adapter_out)),
	CMD(QUERY_PORT,		UP,		cmd_query_port, 0, SIZE(query_port_out)),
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
	CMD(HW_HEALTH_CHECK,	FW_READY,	cmd_nop),
	MOD(CONFIG_DEV, CONFIG_DEV_SET, FW_READY, cmd_config_dev, SIZE(config_dev)),
	MOD(CONFIG_DEV, CONFIG_DEV_GET, FW_READY, cmd_config_dev, 0, SIZE(config_dev)),
	MOD(DIAG_RPRT, DIAG_TRANSPORT, FW_READY, cmd_diag_rprt, 0, HERMON_DIAG_SIZE),
	MOD(CONGESTION_CTRL, QCN_GET_SETTINGS, FW_READY, cmd_query_qcn,
	    0, HERMON_QCN_SETTINGS_SIZE),
	MOD(CONGESTION_CTRL, QCN_GET_COUNTERS, FW_READY, cmd_query_qcn,
	    0, HERMON_QCN_COUNTERS_SIZE),
	CMD(QUERY_IF_STAT,	FW_READY,	cmd_query_if_stat, 0, SIZE(if_stat)),

	CMD(SENSE_PORT,		UP,		cmd_sense_port),
	CMD(INIT_PORT,		FW_READY,	cmd_init_port),
	CMD(CLOSE_PORT,		FW_READY,	cmd_close_port),
	CMD(SET_PORT,		FW_READY,	cmd_set_port, SIZE(set_port)),
	CMD(SET_NODE,		FW_READY,	cmd_set_node, SMP_DATA_SIZE),
	ROW(MAD_IFC, GENMASK(7, 0), FW_READY,	cmd_mad_ifc, SIZE(mad_ifc), HERMON_MAD_SIZE),
	MOD(MAD_DEMUX, MAD_DEMUX_SET, FW_READY,	cmd_mad_demux, HERMON_MAD_SIZE),
	MOD(MAD_DEMUX, MAD_DEMUX_GET, FW_READY,	cmd_mad_demux, 0, HERMON_MAD_SIZE),

	MOD(SET_PORT, SET_PORT_ETH, FW_READY,	cmd_set_eth_port, PAGE),
	MOD(SET_PORT, SET_PORT_BEACON, FW_READY, cmd_set_beacon, sizeof(__be32)),
	CMD(SET_VLAN_FLTR,	FW_READY,	cmd_set_vlan_fltr, SIZE(vlan_filter)),
	ROW(SET_MCAST_FLTR, GENMASK(2, 0), FW_READY, cmd_set_mcast_fltr),
	CMD(DUMP_ETH_STATS,	FW_READY,	cmd_dump_eth_stats, 0, SIZE(eth_stats)),
	CMD(ACCESS_REG,		FW_READY,	cmd_access_reg, SIZE(access_reg), SIZE(access_reg)),
	MOD(GET_OP_REQ, OP_REQ_GET, FW_READY,	cmd_get_op_req, 0, PAGE),
	MOD(GET_OP_REQ, OP_REQ_DONE, FW_READY,	cmd_get_op_req),

	CMD(SW2HW_MPT,		FW_READY,	cmd_sw2hw_mpt, SIZE(mpt)),
	CMD(HW2SW_MPT,		FW_READY,	cmd_hw2sw_mpt, 0, SIZE(mpt)),
	MOD(HW2SW_MPT, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_mpt),
	CMD(WRITE_MTT,		FW_READY,	cmd_write_mtt, PAGE),
	CMD(SYNC_TPT,		FW_READY,	cmd_sync_tpt),

	CMD(SW2HW_EQ,		FW_READY,	cmd_sw2hw_eq, SIZE(eqc)),
	MOD(HW2SW_EQ, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_eq),
	CMD(QUERY_EQ,		FW_READY,	cmd_query_eq, 0, SIZE(eqc)),
	CMD(MAP_EQ,		FW_READY,	cmd_map_eq),

	CMD(SW2HW_CQ,		FW_READY,	cmd_sw2hw_cq, SIZE(cqc)),
	MOD(SW2HW_CQ, SW2HW_CQ_PREFILLED, FW_READY, cmd_sw2hw_cq, SIZE(cqc)),
	CMD(HW2SW_CQ,		FW_READY,	cmd_hw2sw_cq, 0, SIZE(cqc)),
	MOD(HW2SW_CQ, HW2SW_NO_MAILBOX, FW_READY, cmd_hw2sw_cq),
	CMD(QUERY_CQ,		FW_READY,	cmd_query_cq, 0, SIZE(cqc)),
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
	MOD(2RST_QP, 2RST_DIRECT, FW_READY,	cmd_modify_qp),
	CMD(UPDATE_QP,		FW_READY,	cmd_update_qp, SIZE(update_qp)),
	CMD(QUERY_QP,		FW_READY,	cmd_query_qp, 0, SIZE(qp_mailbox)),

	ROW(MGID_HASH, GENMASK(1, 0), FW_READY,	cmd_mgid_hash, GID_SIZE),
	CMD(READ_MCG,		FW_READY,	cmd_read_mcg, 0, PAGE),
	CMD(WRITE_MCG,		FW_READY,	cmd_write_mcg, PAGE),
	MOD(WRITE_MCG, WRITE_MCG_DEFAULT, FW_READY, cmd_write_default_entry, PAGE),
	CMD(FLOW_ATTACH,	FW_READY,	cmd_flow_attach, PAGE),
	CMD(FLOW_DETACH,	FW_READY,	cmd_flow_detach),
	CMD(FLOW_IB_QP_RANGE,	FW_READY,	cmd_flow_ib_qp_range),
};

int command_opcode(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(name, command_name(commands[i].opcode)))
			return commands[i].opcode;
	return -1;
}

static const struct command_info *command_find(const struct command *cmd)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == cmd->opcode && (commands[i].op_mods & BIT(cmd->op_mod)))
			return &commands[i];
	return NULL;
}

/* The bytes of a mailbox to access. iPXE's mailboxes are shorter than a page, so use no more. */
static u16 mailbox_length(const struct card *card, const struct command *cmd, u16 max_len)
{
	switch (cmd->opcode) {
	case HERMON_CMD_MAP_FA:
	case HERMON_CMD_MAP_ICM_AUX:
	case HERMON_CMD_MAP_ICM:
		return MIN(max_len, cmd->in_mod * SIZE(map_entry));
	case HERMON_CMD_WRITE_MTT:
		return MIN(max_len, SIZE(write_mtt) + cmd->in_mod * sizeof(__be64));
	case HERMON_CMD_FLOW_ATTACH:
		return MIN(max_len, cmd->in_mod * sizeof(__be32));
	case HERMON_CMD_READ_MCG:
	case HERMON_CMD_WRITE_MCG:
		return MIN(max_len, card->chip.tables[T_MGM].entry_size);
	case HERMON_CMD_SET_PORT:
		return cmd->op_mod == HERMON_SET_PORT_ETH ?
		       MIN(max_len, eth_setting_size(cmd->in_mod)) : max_len;
	case HERMON_CMD_HW2SW_MPT:
		/* iPXE passes address 0, where a PC has its interrupt vectors, and they survive. */
		return cmd->out ? max_len : 0;
	default:
		return max_len;
	}
}

void command_fetch(struct card *card, struct command *cmd)
{
	const struct command_info *info = command_find(cmd);
	u16 len;

	if (!info)
		return;
	len = mailbox_length(card, cmd, info->in);
	if ((info->in && cmd->in % PAGE) || (info->out && cmd->out % PAGE)) {
		violate(card, V_MAILBOX_UNALIGNED, "%s has in_param %#lx and out_param %#lx",
			command_name(cmd->opcode), cmd->in, cmd->out);
		cmd->refusal = HERMON_STAT_BAD_PARAM;
	} else if (len && !dma_read(card, cmd->in, cmd->mailbox, len)) {
		cmd->refusal = HERMON_STAT_INTERNAL;
	} else {
		cmd->in_len = len;
	}
}

static enum hermon_status dispatch(struct card *card, struct command *cmd)
{
	const struct command_info *info = command_find(cmd);
	enum hermon_status status;
	u64 outbox = cmd->out;
	u16 len;

	if (!info)
		return refuse(card, HERMON_STAT_BAD_OP, "no command has this opcode and op_mod");
	if (!(info->states & card->chip.state))
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "issued %s",
			      card->chip.state == FW_BOOT ? "before RUN_FW" :
			      card->chip.state == FW_READY ? "after INIT_HCA" :
			      "between RUN_FW and INIT_HCA");
	len = mailbox_length(card, cmd, info->out);
	status = info->run(card, cmd);
	if (cmd->fault == COMMAND_CORRUPTS && len)
		cmd_fault_corrupt(card, cmd->mailbox, len);
	else if (cmd->fault == COMMAND_CORRUPTS)
		cmd_fault_corrupt(card, &cmd->out, sizeof(cmd->out));
	if (!status && len && !dma_write(card, outbox, cmd->mailbox, len))
		return HERMON_STAT_INTERNAL;
	return status;
}

/* The violation that a refusal counts as, or VIOLATIONS if a correct driver can get that status. */
static enum violation violation_for(const struct command *cmd, enum hermon_status status)
{
	switch (status) {
	case HERMON_STAT_OVER_LIMIT:
		return cmd->opcode == HERMON_CMD_FLOW_ATTACH ? VIOLATIONS : V_BAD_COMMAND;
	case HERMON_STAT_HAS_WINDOWS:
	case HERMON_STAT_MAD_DROPPED:
	case HERMON_STAT_TOO_SMALL:
		return VIOLATIONS;
	case HERMON_STAT_BAD_SYS_STATE:
		return V_START_ORDER;
	case HERMON_STAT_ICM_ERROR:
		return V_ICM_UNMAPPED;
	case HERMON_STAT_BAD_RESOURCE:
		return V_RESERVED_INDEX;
	default:
		return V_BAD_COMMAND;
	}
}

static void report_refusal(struct card *card, const struct command *cmd, enum hermon_status status)
{
	char text[256];

	snprintf(text, sizeof(text), "%s (opcode %#x, modifiers %u and %#x): %s: %s",
		 command_name(cmd->opcode), cmd->opcode, cmd->op_mod, cmd->in_mod,
		 status_text(status),
		 *card->refusal_reason ? card->refusal_reason : "no reason is known");
	if (violation_for(cmd, status) == VIOLATIONS)
		log_limited(&card->refusal_log, card->loop, "card %u: refused %s", card->index,
			    text);
	else
		violate(card, violation_for(cmd, status), "%s", text);
}

enum hermon_status command_run(struct card *card, struct command *cmd)
{
	enum hermon_status status = cmd->refusal;
	unsigned long before = card_violation_total(card);

	if (status)
		return status;
	card->refusal_reason[0] = '\0';
	card->running = cmd;
	status = dispatch(card, cmd);
	card->running = NULL;
	/*
	 * Do not report the failure twice: a handler that gave no reason has usually raised a more
	 * specific violation. Nor report it without bus mastering, when any mailbox access fails.
	 */
	if (status && (*card->refusal_reason || card_violation_total(card) == before) &&
	    pci_is_master(card))
		report_refusal(card, cmd, status);
	if (stress_once_in(card, 4)) {
		area_visit(card, &card->chip.fw_area);
		area_visit(card, &card->chip.aux_area);
	}
	return status;
}
