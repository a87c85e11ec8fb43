/* SPDX-License-Identifier: GPL-2.0-only */
/* The MTTs, which translate the pages of regions and rings, and the cache of those in use. */
#ifndef EMU_CARD_MEM_MTT_H
#define EMU_CARD_MEM_MTT_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

/* Consecutive entries of the MTT table. */
struct mtt_range {
	u64 offset;		/* of the first entry, in bytes */
	u64 count;
};

command_handler cmd_write_mtt;

/**
 * mtt_hold() - read a range into the cache, for an object that the card now owns
 * @card: the card
 * @range: the entries; emptied if they are reserved, unmapped or too many
 * @page_shift: the page size that each entry must be aligned to, or 0 not to check the entries
 *   because fast registration will write them
 *
 * Whatever the result, the caller ends with mtt_release() or mtt_forget().
 *
 * Return: true if the range is cached and every entry is valid. False is a violation.
 */
bool mtt_hold(struct card *card, struct mtt_range *range, unsigned int page_shift);

/* Checks that the host has not changed the entries, drops them and empties @range. */
void mtt_release(struct card *card, struct mtt_range *range);
/* As mtt_release(), without the check. */
void mtt_forget(struct card *card, struct mtt_range *range);

/* Gives the bus address of page @index of a held range. False if there is no such page. */
bool mtt_lookup(struct card *card, const struct mtt_range *range, u64 index, u64 *page);
/* For fast registration: writes the first @count entries of a held range, in ICM and the cache. */
bool mtt_write(struct card *card, const struct mtt_range *range, const __be64 *entries, u32 count);

#endif
