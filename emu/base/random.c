// SPDX-License-Identifier: GPL-2.0-only
/* Seeded streams of pseudo-random numbers. */
#include "emu/base/random.h"

/* 2^64 divided by the golden ratio. Its multiples start the streams of one seed far apart. */
#define STREAM_SPACING	0x9e3779b97f4a7c15

void random_seed(struct random *random, u64 seed, unsigned int stream)
{
	seed += stream * STREAM_SPACING;
	for (size_t i = 0; i < ARRAY_SIZE(random->state); i++)
		random->state[i] = seed >> 16 * i;
}

u32 random_next(struct random *random, u32 limit)
{
	return nrand48(random->state) % limit;
}
