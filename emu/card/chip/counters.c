// SPDX-License-Identifier: GPL-2.0-only
/* The diagnostic counters and the free-running clock. */
#include "emu/base/loop.h"
#include "emu/card/chip/counters.h"
#include "emu/card/chip/state.h"
#include "hw/cmd.h"

void diag_count(struct card *card, unsigned int port, enum hermon_diag counter)
{
	card->chip.diag[0][counter / 4]++;
	if (port)
		card->chip.diag[port][counter / 4]++;
}

u64 chip_clock(const struct card *card)
{
	u64 now = card->loop->now, mhz = card->model->clock_mhz;

	return now / NS_PER_US * mhz + now % NS_PER_US * mhz / NS_PER_US;
}
