// SPDX-License-Identifier: GPL-2.0-only
/* A card's seeded choices. */
#include "emu/base/random.h"
#include "emu/card/check/stress.h"
#include "emu/card/chip/state.h"

u32 stress_below(struct card *card, u32 limit)
{
	return random_next(&card->random, limit);
}

bool stress_once_in(struct card *card, u32 times)
{
	return card->stress && !stress_below(card, times);
}
