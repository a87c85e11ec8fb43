// SPDX-License-Identifier: GPL-2.0-only
/* The multicast table: a chained hash table in ICM, which the driver maintains. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/table.h"
#include "emu/card/port/mcast.h"
#include "emu/ib/headers.h"
#include "hw/cmd.h"
#include "hw/ctx.h"

/* The most groups that a card supports. A driver may declare a far larger table. */
#define MAX_CHAIN	8192

static u32 entry_size(const struct card *card)
{
	return card->chip.tables[T_MGM].entry_size;
}

/* Drivers ask the card for the hash, so any function will do. This is FNV-1a. */
static u32 hash(const struct card *card, const u8 *gid, bool ethernet)
{
	u32 sum = 2166136261 + ethernet;

	for (int i = 0; i < GID_SIZE; i++)
		sum = (sum ^ gid[i]) * 16777619;
	return (sum ^ sum >> 16) % BIT(card->chip.hca.log_mgm_hash);
}

static u64 table_size(const struct card *card)
{
	return (u64)card->chip.tables[T_MGM].entries * entry_size(card);
}

/*
 * It is not known how much of the table firmware touches, and every driver for real cards keeps
 * all of it mapped from INIT_HCA to CLOSE_HCA. So that is required here. Only the hash buckets are
 * cleared, because no driver relies on more.
 */
bool mcast_start(struct card *card)
{
	const struct hermon_mgm empty = {};
	u64 base = table_addr(card, T_MGM, 0);

	for (u32 i = 0; i < BIT(card->chip.hca.log_mgm_hash); i++)
		if (!icm_write(card, table_addr(card, T_MGM, i), &empty, sizeof(empty)))
			return false;
	card->chip.holds_mcast_table = icm_is_mapped(card, base, table_size(card));
	if (card->chip.holds_mcast_table)
		icm_hold(card, base, table_size(card), 1);
	else
		violate(card, V_ICM_UNMAPPED,
			"part of the multicast table (%#lx bytes) has no memory",
			table_size(card));
	return true;
}

void mcast_stop(struct card *card)
{
	if (card->chip.holds_mcast_table)
		icm_hold(card, table_addr(card, T_MGM, 0), table_size(card), -1);
	card->chip.holds_mcast_table = false;
}

static u32 members(const struct hermon_mgm *mgm)
{
	return be32(mgm->members) & HERMON_24BIT;
}

static bool fits(const struct card *card, const struct hermon_mgm *mgm)
{
	return members(mgm) <= (entry_size(card) - sizeof(*mgm)) / sizeof(*mgm->qpn);
}

const struct hermon_mgm *mcast_find(struct card *card, const u8 *gid, u32 protocol, void *buf)
{
	u32 index = hash(card, gid, protocol == HERMON_MGM_ETHERNET);
	u32 entries = card->chip.tables[T_MGM].entries;
	struct hermon_mgm *mgm = buf;

	/* A chain longer than MAX_CHAIN must have a loop. Following it would stall every card. */
	for (u32 steps = 0; steps < MAX_CHAIN && index < entries; steps++) {
		u64 addr = table_addr(card, T_MGM, index);

		if (!icm_read(card, addr, mgm, sizeof(*mgm)) || !members(mgm))
			return NULL;
		if (!memcmp(mgm->gid, gid, GID_SIZE) &&
		    FIELD_GET(HERMON_MGM_PROTOCOL, be32(mgm->members)) == protocol)
			return icm_read(card, addr, mgm, entry_size(card)) && fits(card, mgm) ?
			       mgm : NULL;
		index = FIELD_GET(HERMON_MGM_NEXT, be32(mgm->next));
		if (!index)
			return NULL;
	}
	violate(card, V_MULTICAST_CHAIN, "a hash chain loops, or points outside the table");
	return NULL;
}

static enum hermon_status not_the_drivers(struct card *card)
{
	return refuse(card, HERMON_STAT_BAD_OP, "INIT_HCA has chosen managed steering");
}

enum hermon_status cmd_mgid_hash(struct card *card, struct command *cmd)
{
	if (has_managed_steering(card))
		return not_the_drivers(card);
	if (cmd->op_mod && !card_has(card, HERMON_CAP_MC_STEERING))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer B0 steering");
	cmd->out = hash(card, cmd->mailbox, cmd->op_mod == HERMON_MGID_HASH_ETHERNET);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_read_mcg(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_MGM, cmd->in_mod);

	if (has_managed_steering(card))
		return not_the_drivers(card);
	if (!status &&
	    !icm_read(card, table_addr(card, T_MGM, cmd->in_mod), cmd->mailbox, entry_size(card)))
		return HERMON_STAT_ICM_ERROR;
	return status;
}

enum hermon_status cmd_write_mcg(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_MGM, cmd->in_mod);

	if (has_managed_steering(card))
		return not_the_drivers(card);
	if (status)
		return status;
	if (!fits(card, (void *)cmd->mailbox))
		return bad_param(card, "members counts more QPs than an entry holds");
	if (!icm_write(card, table_addr(card, T_MGM, cmd->in_mod), cmd->mailbox, entry_size(card)))
		return HERMON_STAT_ICM_ERROR;
	return HERMON_STAT_OK;
}
