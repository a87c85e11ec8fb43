/* SPDX-License-Identifier: GPL-2.0-only */
/* The record's lines for interrupts. Its other lines are declared in chip.h and qp.h. */
#ifndef EMU_RECORD_H
#define EMU_RECORD_H

#include "chip.h"

void record_interrupt(const struct card *card, unsigned int vector);
void record_clear(const struct card *card, u32 offset, u32 value);

#endif
