// SPDX-License-Identifier: GPL-2.0-only
/* Allocation that ends the program when memory runs out. */
#include <err.h>
#include <stdio.h>

#include "emu/base/util.h"

void *xmalloc(size_t size)
{
	void *p = malloc(size);

	if (!p)
		errx(EXIT_FAILURE, "out of memory");
	return p;
}

void *xcalloc(size_t count, size_t size)
{
	void *p = calloc(count, size);

	if (!p)
		errx(EXIT_FAILURE, "out of memory");
	return p;
}
