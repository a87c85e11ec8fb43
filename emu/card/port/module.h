/* SPDX-License-Identifier: GPL-2.0-only */
/* The EEPROM in the module at the end of a cable. */
#ifndef EMU_CARD_PORT_MODULE_H
#define EMU_CARD_PORT_MODULE_H

#include "emu/card/chip/state.h"
#include "hw/eth.h"

/* Answers a read of the module in that port. Returns the MAD's status. */
u16 module_read(struct card *card, unsigned int port, struct hermon_module_info *info);

#endif
