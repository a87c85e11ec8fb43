/* SPDX-License-Identifier: GPL-2.0-only */
/* Resetting the chip. */
#ifndef EMU_CARD_FW_RESET_H
#define EMU_CARD_FW_RESET_H

#include "emu/card/chip/state.h"

/* Clears struct chip and config space. The ownership semaphore and injected faults remain. */
void chip_reset(struct card *card);

#endif
