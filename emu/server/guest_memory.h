/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a guest's memory that its VMM has shared, by bus address. */
#ifndef EMU_SERVER_GUEST_MEMORY_H
#define EMU_SERVER_GUEST_MEMORY_H

#include "emu/base/util.h"

struct guest_memory {
	struct region *regions;		/* sorted, and disjoint */
	size_t count, room;
};

/* Returns 0 or a negative errno. The caller keeps @fd. */
int guest_memory_map(struct guest_memory *mem, u64 addr, u64 size, int fd, u64 offset,
		     bool writable);
/* Drops every region that has a byte from @first to @last. */
void guest_memory_unmap(struct guest_memory *mem, u64 first, u64 last);
/* As the memory() upcall of struct host. */
void *guest_memory_find(const struct guest_memory *mem, u64 addr, size_t *len, bool write);

#endif
