/* SPDX-License-Identifier: GPL-2.0-only */
/* An allocator of ranges of numbers, which needs no memory but the caller's. */
#ifndef HERMON_EXTENT_H
#define HERMON_EXTENT_H

#include <linux/rbtree.h>

struct hermon_extent {
	struct rb_node node;
	u32 start, count;
	u32 gap;		/* free numbers just below start */
	u32 best;		/* the largest aligned block in any gap of this subtree */
};

/* The caller locks. */
struct hermon_extents {
	struct rb_root root;
	struct hermon_extent end;	/* empty; its gap is what lies above all others */
};

void hermon_extents_init(struct hermon_extents *all, u32 first, u32 end);
int hermon_extent_alloc(struct hermon_extents *all, struct hermon_extent *extent, u32 count);
u32 hermon_extent_largest(const struct hermon_extents *all);
void hermon_extent_free(struct hermon_extents *all, struct hermon_extent *extent);

#endif
