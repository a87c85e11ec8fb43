/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded streams of pseudo-random numbers. Drawing from one stream never affects another. */
#ifndef EMU_BASE_RANDOM_H
#define EMU_BASE_RANDOM_H

#include "emu/base/util.h"

struct random {
	unsigned short state[3];
};

/**
 * random_seed() - restart a stream
 * @random: the stream
 * @seed: the user's seed
 * @stream: tells apart the streams that share @seed
 */
void random_seed(struct random *random, u64 seed, unsigned int stream);

/* Returns a number from 0 to @limit - 1. */
u32 random_next(struct random *random, u32 limit);

#endif
