/* SPDX-License-Identifier: GPL-2.0-only */
/* The firmware area and the auxiliary area: host memory that only firmware may write. */
#ifndef EMU_CARD_MEM_AREA_H
#define EMU_CARD_MEM_AREA_H

#include "emu/card/chip/state.h"

/* Adds @pages pages at bus address @addr, and writes a canary into each. */
void area_add(struct card *card, struct area *area, u64 addr, u64 pages);
/* Checks the canary of one page, chosen at random. */
void area_visit(struct card *card, const struct area *area);
/* Checks the canaries, up to the first that is damaged, and empties the area. */
void area_return(struct card *card, struct area *area);
/* Empties the area without touching host memory, as a reset does. */
void area_forget(struct area *area);

#endif
