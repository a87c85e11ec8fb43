// SPDX-License-Identifier: GPL-2.0-only
/* The commands that start firmware, and those that query or configure the card as a whole. */
#include <linux/pci_regs.h>

#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/firmware.h"
#include "emu/card/mem/area.h"
#include "emu/card/mem/icm.h"
#include "emu/card/pci/config.h"
#include "hw/cmd.h"
#include "hw/eth.h"

enum hermon_status cmd_query_fw(struct card *card, struct command *cmd)
{
	memcpy(cmd->mailbox, &card->fw, sizeof(card->fw));
	return HERMON_STAT_OK;
}

enum hermon_status cmd_map_fa(struct card *card, struct command *cmd)
{
	u16 changed = pci_device_control(card) ^ card->chip.control_before_reset;

	/* On a real card, MAP_FA fails if the payload size differs from the root port's. */
	if (card->chip.reset_time && (changed & (PCI_EXP_DEVCTL_PAYLOAD | PCI_EXP_DEVCTL_READRQ))) {
		violate(card, V_HEADER_NOT_RESTORED,
			"the PCIe payload or read request size was not restored after the reset");
		return HERMON_STAT_INTERNAL;
	}
	return map_area(card, cmd, &card->chip.fw_area);
}

enum hermon_status cmd_unmap_fa(struct card *card, struct command *cmd)
{
	icm_release(card);
	area_return(card, &card->chip.fw_area);
	card->chip.state = FW_BOOT;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_run_fw(struct card *card, struct command *cmd)
{
	if (card->chip.fw_area.pages < be16(card->fw.pages))
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "MAP_FA has given %lu of %u pages",
			      card->chip.fw_area.pages, be16(card->fw.pages));
	if (card->chip.uar_written)
		violate(card, V_NO_FRESH_RESET,
			"the UAR BAR has been written to since the last reset");
	card->chip.state = FW_RUNNING;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_dev_cap(struct card *card, struct command *cmd)
{
	memcpy(cmd->mailbox, &card->cap, sizeof(card->cap));
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_func(struct card *card, struct command *cmd)
{
	struct hermon_query_func_out *func = (void *)cmd->mailbox;

	if (!system_eqs(card))
		return refuse(card, HERMON_STAT_BAD_OP, "this firmware has no system EQs");
	if (cmd->in_mod)
		return refuse(card, HERMON_STAT_BAD_INDEX, "in_mod names another function than 0");
	func->rsvd_eqs = to_be16(card->model->func_rsvd_eqs);
	func->max_eqs = to_be16(card->model->func_max_eqs);
	func->rsvd_uars = card->model->func_rsvd_uars;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_adapter(struct card *card, struct command *cmd)
{
	struct hermon_query_adapter_out *adapter = (void *)cmd->mailbox;

	adapter->inta_pin = card->model->inta_pin;
	for (int i = 0; i < HERMON_BOARD_ID_LEN; i++)
		adapter->board_id[i ^ 3] = card->model->board_id[i];
	return HERMON_STAT_OK;
}

enum hermon_status cmd_mod_stat_cfg(struct card *card, struct command *cmd)
{
	unsigned int port = FIELD_GET(HERMON_STAT_CFG_PORT, cmd->in_mod);
	struct hermon_stat_cfg_guid *out = (void *)cmd->mailbox;
	const struct hermon_stat_cfg *in = (void *)cmd->mailbox;
	u64 guid;

	if (cmd->op_mod == HERMON_STAT_CFG_SET)
		return in->set_page_size && in->log_pages ?
		       bad_param(card, "log_pages is not 0") : HERMON_STAT_OK;
	if (!port || port > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	guid = be64(card->ports[port].guids[0]);
	out->guid_hi = to_be32(guid >> 32);
	out->guid_lo = to_be32(guid);
	return HERMON_STAT_OK;
}

/* Only the UDP port of RoCE v2 can be set. mlx4 sets it even if both ports run InfiniBand. */
enum hermon_status cmd_config_dev(struct card *card, struct command *cmd)
{
	struct hermon_config_dev *config = (void *)cmd->mailbox;

	if (cmd->op_mod == HERMON_CONFIG_DEV_GET)
		*config = card->chip.config_dev;
	else if (be32(config->update) == HERMON_CONFIG_ROCE_PORT)
		card->chip.config_dev.roce_udp_port = config->roce_udp_port;
	else
		return bad_param(card, "update %#x is not implemented", be32(config->update));
	return HERMON_STAT_OK;
}

/* QCN is off and cannot be turned on, so its settings and its counters are all zero. */
enum hermon_status cmd_query_qcn(struct card *card, struct command *cmd)
{
	unsigned int port = cmd->in_mod & HERMON_QCN_PORT;

	if (!port || port > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	return HERMON_STAT_OK;
}

enum hermon_status cmd_nop(struct card *card, struct command *cmd)
{
	return HERMON_STAT_OK;
}

enum hermon_status cmd_diag_rprt(struct card *card, struct command *cmd)
{
	if (cmd->in_mod > card_num_ports(card))
		return bad_param(card, "in_mod names no port");
	for (int at = 0; at < HERMON_DIAG_SIZE; at += 4)
		store_be(cmd->mailbox + at, 4, card->chip.diag[cmd->in_mod][at / 4]);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_if_stat(struct card *card, struct command *cmd)
{
	u32 index = cmd->in_mod & ~HERMON_IF_STAT_CLEAR;
	struct hermon_if_stat *stat = (void *)cmd->mailbox;
	struct if_counter *counter;

	if (index >= MAX_COUNTERS)
		return refuse(card, HERMON_STAT_BAD_INDEX, "in_mod names no counter");
	counter = &card->chip.counters[index];
	stat->rx_packets = to_be64(counter->rx_packets);
	stat->rx_bytes = to_be64(counter->rx_bytes);
	stat->tx_packets = to_be64(counter->tx_packets);
	stat->tx_bytes = to_be64(counter->tx_bytes);
	if (cmd->in_mod & HERMON_IF_STAT_CLEAR)
		*counter = (struct if_counter) {};
	return HERMON_STAT_OK;
}
