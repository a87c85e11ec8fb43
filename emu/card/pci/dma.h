/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's reads and writes of host memory. */
#ifndef EMU_CARD_PCI_DMA_H
#define EMU_CARD_PCI_DMA_H

#include "emu/card/chip/state.h"

/**
 * dma_read() - read host memory
 * @card: the card
 * @addr: a bus address
 * @buf: the emulator's buffer
 * @len: length in bytes
 *
 * Return: false if the card is not a bus master, or if part of the range has no memory. The second
 * case is a violation.
 */
bool dma_read(struct card *card, u64 addr, void *buf, size_t len);

/* As dma_read(). The guest sees the writes of successive calls in order. */
bool dma_write(struct card *card, u64 addr, const void *buf, size_t len);

#endif
