/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a card can do to the machine it sits in. vfio.c and the tests each supply one. */
#ifndef EMU_HOST_H
#define EMU_HOST_H

#include "util.h"

struct host {
	/* Finds bus memory, and shortens *len to what is contiguous. NULL if there is none. */
	void *(*memory)(struct host *host, u64 addr, size_t *len, bool write);
	/* Sends that MSI-X message, or asserts INTx while MSI-X is off. */
	void (*interrupt)(struct host *host, unsigned int vector);
};

#endif
