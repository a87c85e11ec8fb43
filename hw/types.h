/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * hw/ describes the chip and holds no code or state. The driver and the
 * emulator both include it, so it must compile in and outside the kernel.
 *
 * Everything is big-endian, and masks apply to a field after conversion.
 * Stock mlx4 running on the emulator confirms each field, except those
 * marked "not used by mlx4".
 */
#ifndef HERMON_HW_TYPES_H
#define HERMON_HW_TYPES_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/stddef.h>
#else
#include <assert.h>
#include <stddef.h>

#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK(high, low)	((2UL << (high)) - BIT(low))
#endif

/* The unit of firmware memory, UARs and mailboxes, whatever the host's page. */
#define HERMON_PAGE_SHIFT	12
#define HERMON_PAGE_SIZE	4096U

#define HERMON_MAX_PORTS	2

/* Queue numbers, PSNs and ring counters are 24 bits wide. */
#define HERMON_24BIT		GENMASK(23, 0)

#endif
