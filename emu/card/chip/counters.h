/* SPDX-License-Identifier: GPL-2.0-only */
/* The diagnostic counters and the free-running clock. */
#ifndef EMU_CARD_CHIP_COUNTERS_H
#define EMU_CARD_CHIP_COUNTERS_H

#include "emu/card/chip/state.h"
#include "hw/cmd.h"

/* Adds one to a DIAG_RPRT counter of the whole card and, unless @port is 0, of that port. */
void diag_count(struct card *card, unsigned int port, enum hermon_diag counter);
/* The timestamp clock, in cycles. */
u64 chip_clock(const struct card *card);

#endif
