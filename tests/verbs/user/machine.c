// SPDX-License-Identifier: GPL-2.0-only
/* The guest around the verbs: commands, sysfs and memory. */
#include <linux/memfd.h>
#include <stdarg.h>

#include "fixture.h"

void shell(const char *fmt, ...)
{
	char command[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);
	if (system(command))
		fail("'%s' failed", command);
}

/* The case has done on purpose what the emulator must name as a violation. */
void provoked(const char *violation)
{
	shell("[ $(lab-emu forgive %s) -gt 0 ]", violation);
}

/* Reads a file under the device's directory in sysfs. */
u64 device_number(struct side *side, const char *fmt, ...)
{
	char path[2 * IBV_SYSFS_PATH_MAX];
	int len = sprintf(path, "%s/", side->ctx->device->ibdev_path);
	va_list args;
	FILE *file;
	u64 value;

	va_start(args, fmt);
	vsnprintf(path + len, sizeof(path) - len, fmt, args);
	va_end(args);
	file = fopen(path, "r");
	if (!file || fscanf(file, "%lu", &value) != 1)
		fail("%s: %m", path);
	fclose(file);
	return value;
}

/* The number that follows the word @label. */
u64 labelled_number(FILE *file, const char *label)
{
	char word[64];
	u64 value;

	while (fscanf(file, "%63s", word) == 1)
		if (!strcmp(word, label) && fscanf(file, "%lu", &value) == 1)
			return value;
	fail("found no '%s'", label);
}

u64 pinned_kib(void)
{
	FILE *file = made(fopen("/proc/self/status", "r"));
	u64 kib = labelled_number(file, "VmPin:");

	fclose(file);
	return kib;
}

/* In small pages, so that every page boundary is a step in the card's translation. */
void *map_memory(size_t len)
{
	void *buf = made(mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			      -1, 0));

	madvise(buf, len, MADV_NOHUGEPAGE);
	return buf;
}

/* Two huge pages, mapped over and over. */
u8 *map_huge(size_t len)
{
	int fd = memfd_create("huge", MFD_HUGETLB | MFD_HUGE_2MB);
	u8 *buf = made(mmap(NULL, len + 5 * HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0));

	/* Start at an odd multiple, so that the two cannot form one page of twice the size. */
	buf += -(uintptr_t)buf % (2 * HUGE_PAGE) + HUGE_PAGE;
	succeeds(ftruncate(fd, 2 * HUGE_PAGE));
	for (size_t at = 0; at < len; at += 2 * HUGE_PAGE)
		made(mmap(buf + at, 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			  fd, 0));
	close(fd);
	return buf;
}
