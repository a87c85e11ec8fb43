/* SPDX-License-Identifier: GPL-2.0-only */
/* The context tables in ICM. */
#ifndef EMU_CARD_MEM_TABLE_H
#define EMU_CARD_MEM_TABLE_H

#include "emu/card/chip/state.h"
#include "hw/cmd.h"

const char *table_name(enum table_id id);
/* The ICM address of an entry. */
u64 table_addr(const struct card *card, enum table_id id, u32 index);

/**
 * table_check() - check that a driver may hand an entry to the card
 * @card: the card
 * @id: the table
 * @index: the entry
 *
 * Return: 0 if the entry is inside the table, is not reserved and has memory. Otherwise the status
 * with which the running command has been refused.
 */
enum hermon_status table_check(struct card *card, enum table_id id, u32 index);

/**
 * table_hold() - take or drop a reference on the ICM pages of an entry
 * @card: the card
 * @id: the table
 * @index: an entry that has passed table_check()
 * @change: 1 to take a reference, -1 to drop it
 *
 * Under stress, taking an entry also overwrites its start, as firmware's own context would.
 */
void table_hold(struct card *card, enum table_id id, u32 index, int change);

/* The same two for a QP, SRQ, CQ or EQ, which also has an entry in its part of the cMPT. */
enum hermon_status queue_check(struct card *card, enum table_id id, enum hermon_cmpt_part part,
			       u32 index);
void queue_hold(struct card *card, enum table_id id, enum hermon_cmpt_part part, u32 index,
		int change);

#endif
