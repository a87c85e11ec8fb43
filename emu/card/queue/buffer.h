/* SPDX-License-Identifier: GPL-2.0-only */
/* Checking the memory that a new queue comes with: its ring and its doorbell record. */
#ifndef EMU_CARD_QUEUE_BUFFER_H
#define EMU_CARD_QUEUE_BUFFER_H

#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "hw/ctx.h"

/**
 * ring_map() - hold the MTTs of a new ring, and check that each page can be read
 * @card: the card
 * @addr: the page size and first MTT, from the queue's context
 * @offset: where the ring begins in its first page
 * @len: length in bytes
 * @span: receives the ring. After success, the caller ends with mtt_release() on its MTTs.
 *
 * Return: false if the running command must fail; the reason has been given.
 */
bool ring_map(struct card *card, const struct hermon_buf_addr *addr, u32 offset, u64 len,
	      struct span *span);

/* Raises a violation if the ring has larger pages than any driver for real cards uses. */
void check_page_size(struct card *card, const struct span *ring, unsigned int max_shift);
/* A doorbell record must be aligned to @size. False if it is not. */
bool check_db_record(struct card *card, __be64 addr, size_t size, bool must_be_zero);

#endif
