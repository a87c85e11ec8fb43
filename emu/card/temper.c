// SPDX-License-Identifier: GPL-2.0-only
/* The chances by which cards act as unkindly as real ones may. */
#include "chip.h"

struct temper temper;

static unsigned short state[3];

void temper_seed(u64 seed)
{
	for (size_t i = 0; i < ARRAY_SIZE(state); i++)
		state[i] = ~seed >> 16 * i;
}

u32 temper_below(u32 limit)
{
	return nrand48(state) % limit;
}

bool unkind_once_in(u32 times)
{
	return temper.unkind && !temper_below(times);
}
