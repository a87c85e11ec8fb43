/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A card's seeded choices. Under stress, a card does at random moments what a real card is allowed
 * to do but seldom does, to expose a driver's races.
 */
#ifndef EMU_CARD_CHECK_STRESS_H
#define EMU_CARD_CHECK_STRESS_H

#include "emu/card/chip/state.h"

/* Returns a number from 0 to @limit - 1 from the card's own stream, with or without stress. */
u32 stress_below(struct card *card, u32 limit);
/* True once in @times calls on average. Always false while stress is off. */
bool stress_once_in(struct card *card, u32 times);

#endif
