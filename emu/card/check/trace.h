/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace that --record writes: a line for each operation of a driver on its card, and for each
 * interrupt. Documentation/emulator.rst gives the format.
 */
#ifndef EMU_CARD_CHECK_TRACE_H
#define EMU_CARD_CHECK_TRACE_H

#include <stdio.h>

#include "emu/card/chip/state.h"

/* Passed to trace_doorbell() in place of an offset, for a complete BlueFlame write. */
#define TRACE_BLUEFLAME	HERMON_PAGE_SIZE

/* Each of these writes one line, or nothing if there is no trace file. */
void trace_mark(FILE *file, const char *name);
void trace_register(const struct card *card, bool write, u32 offset, u32 value);
void trace_clear_int(const struct card *card, u32 offset, u32 value);
void trace_interrupt(const struct card *card, unsigned int vector, bool msix);
void trace_doorbell(const struct card *card, u32 uar, u32 offset, u32 value);

#endif
