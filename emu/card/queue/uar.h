/* SPDX-License-Identifier: GPL-2.0-only */
/* The UAR BAR: doorbell pages, and the BlueFlame pages that follow them. */
#ifndef EMU_CARD_QUEUE_UAR_H
#define EMU_CARD_QUEUE_UAR_H

#include "emu/card/chip/state.h"

/* Takes one dword that the host writes at @offset in the BAR. */
void uar_bar_write(struct card *card, u32 offset, u32 value);
/* Lets the next BlueFlame write use either buffer, since a new QP may mean a new process. */
void uar_reset_blueflame(struct card *card, u32 number);
void uar_release_all(struct card *card);

#endif
