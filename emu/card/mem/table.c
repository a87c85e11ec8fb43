// SPDX-License-Identifier: GPL-2.0-only
/* The context tables in ICM: finding, checking and referencing their entries. */
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/table.h"
#include "hw/cmd.h"
#include "hw/ring.h"

const char *table_name(enum table_id id)
{
	static const char *const names[TABLES] = {
		[T_QPC] = "QPC", [T_ALTC] = "ALTC", [T_AUXC] = "AUXC", [T_RDMARC] = "RDMARC",
		[T_SRQC] = "SRQC", [T_CQC] = "CQC", [T_EQC] = "EQC", [T_DMPT] = "dMPT",
		[T_MGM] = "multicast",
	};

	return names[id];
}

u64 table_addr(const struct card *card, enum table_id id, u32 index)
{
	const struct table *table = &card->chip.tables[id];

	return table->base + (u64)index * table->entry_size;
}

enum hermon_status table_check(struct card *card, enum table_id id, u32 index)
{
	const struct table *table = &card->chip.tables[id];

	if (index >= table->entries)
		return refuse(card, HERMON_STAT_BAD_INDEX,
			      "index %u is past the %u entries of the %s table", index,
			      table->entries, table_name(id));
	if (index < table->reserved)
		return refuse(card, HERMON_STAT_BAD_RESOURCE,
			      "index %u is among the %u reserved entries of the %s table", index,
			      table->reserved, table_name(id));
	if (!icm_is_mapped(card, table_addr(card, id, index), table->entry_size))
		return refuse(card, HERMON_STAT_ICM_ERROR, "entry %u of the %s table has no memory",
			      index, table_name(id));
	return HERMON_STAT_OK;
}

static u64 cmpt_addr(const struct card *card, enum hermon_cmpt_part part, u32 index)
{
	return be64(card->chip.hca.cmpt_base) +
	       (((u64)part << HERMON_CMPT_LOG_PART) + index) * be16(card->cap.cmpt_size);
}

enum hermon_status queue_check(struct card *card, enum table_id id, enum hermon_cmpt_part part,
			       u32 index)
{
	enum hermon_status status = table_check(card, id, index);

	if (!status &&
	    !icm_is_mapped(card, cmpt_addr(card, part, index), be16(card->cap.cmpt_size)))
		return refuse(card, HERMON_STAT_ICM_ERROR, "the cMPT entry of %s %u has no memory",
			      table_name(id), index);
	return status;
}

static void hold_entry(struct card *card, u64 addr, u32 size, int change)
{
	u8 noise[HERMON_WQEBB_SIZE];

	icm_hold(card, addr, size, change);
	if (change > 0 && card->stress)
		icm_write(card, addr, memset(noise, 0xa5, sizeof(noise)), MIN(size, sizeof(noise)));
}

void table_hold(struct card *card, enum table_id id, u32 index, int change)
{
	hold_entry(card, table_addr(card, id, index), card->chip.tables[id].entry_size, change);
}

void queue_hold(struct card *card, enum table_id id, enum hermon_cmpt_part part, u32 index,
		int change)
{
	table_hold(card, id, index, change);
	hold_entry(card, cmpt_addr(card, part, index), be16(card->cap.cmpt_size), change);
}
