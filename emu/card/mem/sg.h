/* SPDX-License-Identifier: GPL-2.0-only */
/* Scatter/gather lists: the buffers that a WQE names. */
#ifndef EMU_CARD_MEM_SG_H
#define EMU_CARD_MEM_SG_H

#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"

/* As many data segments as the largest WQE has room for. */
#define MAX_SGES	64

struct sge {
	u64 addr;
	u32 len, lkey;
	const u8 *inline_data;		/* if set, addr and lkey are unused */
};

struct sg_list {
	unsigned int count;
	u64 len;			/* the sum of all entries */
	struct sge sges[MAX_SGES];
};

/**
 * sg_gather() - read part of a message from its buffers
 * @card: the card
 * @who: the PD and QP that make the access
 * @list: the buffers
 * @offset: where in the message to begin
 * @buf: the emulator's buffer
 * @len: length in bytes
 *
 * Return: false if an lkey does not allow the access, DMA fails, or the list is too short.
 */
bool sg_gather(struct card *card, const struct accessor *who, const struct sg_list *list,
	       u64 offset, u8 *buf, u32 len);

/* The same, for writing. */
bool sg_scatter(struct card *card, const struct accessor *who, const struct sg_list *list,
		u64 offset, const u8 *buf, u32 len);

#endif
