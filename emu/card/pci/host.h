/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a card can do to the machine that it sits in. server/vfio.c and the tests each
 * implement it.
 */
#ifndef EMU_CARD_PCI_HOST_H
#define EMU_CARD_PCI_HOST_H

#include "emu/base/util.h"

/**
 * struct host - the upcalls from a card to its machine
 * @memory: translates a bus address, and shortens the length to what is contiguous there; returns
 *   NULL if no memory is mapped for that access
 * @interrupt: sends that MSI-X message, or asserts INTx while MSI-X is off
 */
struct host {
	void *(*memory)(struct host *host, u64 addr, size_t *len, bool write);
	void (*interrupt)(struct host *host, unsigned int vector);
};

#endif
