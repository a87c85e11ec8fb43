/* SPDX-License-Identifier: GPL-2.0-only */
/* The command register (HCR). */
#ifndef EMU_CARD_FW_HCR_H
#define EMU_CARD_FW_HCR_H

#include "emu/card/chip/state.h"

/* Takes one dword at @offset in the register. Setting the go bit starts a command. */
void hcr_write(struct card *card, u32 offset, u32 value);
/* Forgets the commands in flight, which then never complete. */
void hcr_abandon(struct card *card);
/* A catastrophic error: firmware fills the catas buffer, and does nothing until a reset. */
void card_crash(struct card *card);

#endif
