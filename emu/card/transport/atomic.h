/* SPDX-License-Identifier: GPL-2.0-only */
/* The byte order of atomic operands in host memory. */
#ifndef EMU_CARD_TRANSPORT_ATOMIC_H
#define EMU_CARD_TRANSPORT_ATOMIC_H

#include "emu/card/chip/state.h"
#include "hw/cmd.h"

/*
 * Converts @value in place between this machine's byte order and the one that INIT_HCA declared
 * for the guest. The conversion is its own inverse. Returns the bytes of @value.
 */
static inline u8 *host_order(const struct card *card, u64 *value)
{
	bool big = be32(card->chip.hca.flags) & HERMON_HCA_BIG_ENDIAN_HOST;

	*value = big ? htobe64(*value) : htole64(*value);
	return (u8 *)value;
}

#endif
