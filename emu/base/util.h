/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's small idioms, for user space. */
#ifndef EMU_BASE_UTIL_H
#define EMU_BASE_UTIL_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "hw/types.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#ifdef __CHECKER__
#define __force			__attribute__((force))
#else
#define __force
#endif
#define __printf(fmt, first)	__attribute__((format(printf, fmt, first)))

#define ARRAY_SIZE(a)		(sizeof(a) / sizeof(*(a)))
#define sizeof_field(type, member)	sizeof(((type *)NULL)->member)
#define DIV_ROUND_UP(n, d)	howmany(n, d)
#define container_of(p, type, member)	((type *)((char *)(p) - offsetof(type, member)))

#define LOWEST_BIT(mask)	((mask) & -(mask))
#define FIELD_GET(mask, word)	(((word) & (mask)) / LOWEST_BIT(mask))
#define FIELD_PREP(mask, value)	((u64)(value) * LOWEST_BIT(mask) & (mask))

static inline u16 be16(__be16 v) { return be16toh((__force u16)v); }
static inline u32 be32(__be32 v) { return be32toh((__force u32)v); }
static inline u64 be64(__be64 v) { return be64toh((__force u64)v); }
static inline __be16 to_be16(u16 v) { return (__force __be16)htobe16(v); }
static inline __be32 to_be32(u32 v) { return (__force __be32)htobe32(v); }
static inline __be64 to_be64(u64 v) { return (__force __be64)htobe64(v); }

static inline void be32_replace(__be32 *word, u32 mask, u32 bits)
{
	*word = to_be32((be32(*word) & ~mask) | (bits & mask));
}

/* Big-endian numbers of 1 to 8 bytes, at any alignment. */
static inline u64 load_be(const u8 *at, unsigned int bytes)
{
	u64 value = 0;

	while (bytes--)
		value = value << 8 | *at++;
	return value;
}

static inline void store_be(u8 *at, unsigned int bytes, u64 value)
{
	for (; bytes--; value >>= 8)
		at[bytes] = value & 0xff;
}

/* Both end the program if memory runs out, so a caller must limit any size that a guest chooses. */
void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);

#endif
