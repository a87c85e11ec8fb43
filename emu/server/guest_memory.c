// SPDX-License-Identifier: GPL-2.0-only
/* Mapping shared guest memory, and finding bus addresses in it. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "emu/server/guest_memory.h"

struct region {
	u64 first, last;
	u8 *memory;
	bool writable;
};

/* The index of the first region that ends at or after @addr. */
static size_t search(const struct guest_memory *mem, u64 addr)
{
	size_t low = 0, high = mem->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (mem->regions[middle].last < addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int guest_memory_map(struct guest_memory *mem, u64 addr, u64 size, int fd, u64 offset,
		     bool writable)
{
	struct region region = { addr, addr + size - 1, NULL, writable };
	size_t at = search(mem, addr);
	struct stat st;

	/* An access to a mapping beyond the end of its file would raise SIGBUS. */
	if (!size || region.last < addr || fstat(fd, &st) ||
	    offset > (u64)st.st_size || size > st.st_size - offset)
		return -EINVAL;
	if (at < mem->count && mem->regions[at].first <= region.last)
		return -EEXIST;
	if (mem->count == mem->room) {
		void *more = reallocarray(mem->regions, 2 * mem->room + 8, sizeof(region));

		if (!more)
			return -ENOMEM;
		mem->regions = more;
		mem->room = 2 * mem->room + 8;
	}
	region.memory = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd,
			     offset);
	if (region.memory == MAP_FAILED)
		return -errno;
	memmove(mem->regions + at + 1, mem->regions + at, (mem->count++ - at) * sizeof(region));
	mem->regions[at] = region;
	return 0;
}

void guest_memory_unmap(struct guest_memory *mem, u64 first, u64 last)
{
	size_t at = search(mem, first), end = at;
	struct region *regions = mem->regions;

	for (; end < mem->count && regions[end].first <= last; end++)
		munmap(regions[end].memory, regions[end].last - regions[end].first + 1);
	if (end > at)
		memmove(regions + at, regions + end, (mem->count - end) * sizeof(*regions));
	mem->count -= end - at;
}

void *guest_memory_find(const struct guest_memory *mem, u64 addr, size_t *len, bool write)
{
	size_t at = search(mem, addr);
	const struct region *region;

	if (at == mem->count)
		return NULL;
	region = &mem->regions[at];
	if (addr < region->first || (write && !region->writable))
		return NULL;
	*len = MIN(*len, region->last - addr + 1);
	return region->memory + (addr - region->first);
}
