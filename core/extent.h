/* SPDX-License-Identifier: GPL-2.0-only */
/* An allocator of ranges of numbers, which needs no memory but the caller's. */
#ifndef HERMON_CORE_EXTENT_H
#define HERMON_CORE_EXTENT_H

#include <linux/rbtree.h>

/**
 * struct hermon_extent - a range that is in use
 * @node: in the tree, which is ordered by @start
 * @start: its first number
 * @count: how many numbers it has
 * @gap: how many free numbers lie just below @start
 * @subtree_max: the largest aligned power of two that fits in any gap of this subtree
 */
struct hermon_extent {
	struct rb_node node;
	u32 start, count;
	u32 gap;
	u32 subtree_max;
};

/**
 * struct hermon_extents - all ranges of one space of numbers; the caller does the locking
 * @root: the tree of ranges
 * @end: an empty range at the end of the space, whose gap lies above all other ranges
 */
struct hermon_extents {
	struct rb_root root;
	struct hermon_extent end;
};

void hermon_extents_init(struct hermon_extents *all, u32 first, u32 end);
int hermon_extent_alloc(struct hermon_extents *all, struct hermon_extent *extent, u32 count);
u32 hermon_extent_largest(const struct hermon_extents *all);
void hermon_extent_free(struct hermon_extents *all, struct hermon_extent *extent);

#endif
