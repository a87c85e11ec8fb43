// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ranges in use form an augmented rbtree, and each records the gap below it. So
 * memory grows with the number of ranges and not with the space, and freeing cannot fail.
 *
 * A range starts at a multiple of its size rounded up to a power of two, as MTT ranges
 * always have on real cards. The numbers between its end and that power of two stay free.
 */
#include <linux/log2.h>
#include <linux/rbtree_augmented.h>

#include "core/compat.h"
#include "core/extent.h"

/* The largest power of two that fits, aligned to itself, in the gap below @extent. */
static u32 hermon_extent_gap_max(const struct hermon_extent *extent)
{
	u32 size = extent->gap ? rounddown_pow_of_two(extent->gap) : 0;

	/* If no aligned block of this size fits, one of half the size always does. */
	if (size && round_down(extent->start, size) - size < extent->start - extent->gap)
		return size / 2;
	return size;
}

RB_DECLARE_CALLBACKS_MAX(static, hermon_extent_callbacks, struct hermon_extent, node, u32,
			 subtree_max, hermon_extent_gap_max)

static struct hermon_extent *hermon_extent_of(struct rb_node *node)
{
	return rb_entry_safe(node, struct hermon_extent, node);
}

static void hermon_extent_set_gap(struct hermon_extent *extent, u32 gap)
{
	extent->gap = gap;
	hermon_extent_callbacks.propagate(&extent->node, NULL);
}

static void hermon_extent_insert(struct hermon_extents *all, struct hermon_extent *extent)
{
	struct rb_node **link = &all->root.rb_node, *parent = NULL;

	extent->subtree_max = hermon_extent_gap_max(extent);
	while (*link) {
		struct hermon_extent *ancestor = hermon_extent_of(*link);

		parent = *link;
		ancestor->subtree_max = max(ancestor->subtree_max, extent->subtree_max);
		link = extent->start < ancestor->start ? &parent->rb_left : &parent->rb_right;
	}
	rb_link_node(&extent->node, parent, link);
	rb_insert_augmented(&extent->node, &all->root, &hermon_extent_callbacks);
}

/**
 * hermon_extents_init() - set up a space in which every number is free
 * @all: the space
 * @first: its lowest number
 * @end: one more than its highest
 *
 * Context: Any.
 */
void hermon_extents_init(struct hermon_extents *all, u32 first, u32 end)
{
	all->root = RB_ROOT;
	all->end = (struct hermon_extent) { .start = end, .gap = end - first };
	hermon_extent_insert(all, &all->end);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extents_init);

/**
 * hermon_extent_largest() - the longest range that could be allocated now
 * @all: the space
 *
 * Context: Any.
 * Return: A power of two, or 0.
 */
u32 hermon_extent_largest(const struct hermon_extents *all)
{
	return hermon_extent_of(all->root.rb_node)->subtree_max;
}

/**
 * hermon_extent_alloc() - allocate the lowest range that fits
 * @all: the space
 * @extent: is filled in, and stays in the tree until it is freed
 * @count: how many numbers
 *
 * Preferring low numbers keeps the ranges in few chunks of ICM.
 *
 * Context: Any.
 * Return: 0, or -ENOMEM if @count is 0 or no gap is large enough.
 */
int hermon_extent_alloc(struct hermon_extents *all, struct hermon_extent *extent, u32 count)
{
	struct hermon_extent *next = hermon_extent_of(all->root.rb_node);
	u32 size, gap_start;

	if (!count || count > next->subtree_max)
		return -ENOMEM;
	size = roundup_pow_of_two(count);
	/* Descend to the leftmost range whose own gap is large enough. */
	for (;;) {
		struct hermon_extent *left = hermon_extent_of(next->node.rb_left);

		if (left && left->subtree_max >= size)
			next = left;
		else if (hermon_extent_gap_max(next) < size)
			next = hermon_extent_of(next->node.rb_right);
		else
			break;
	}

	gap_start = next->start - next->gap;
	extent->start = ALIGN(gap_start, size);
	extent->count = count;
	extent->gap = extent->start - gap_start;
	hermon_extent_set_gap(next, next->start - (extent->start + count));
	hermon_extent_insert(all, extent);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extent_alloc);

/**
 * hermon_extent_free() - free a range
 * @all: the space
 * @extent: a range that hermon_extent_alloc() has filled in
 *
 * Context: Any.
 */
void hermon_extent_free(struct hermon_extents *all, struct hermon_extent *extent)
{
	struct hermon_extent *next = hermon_extent_of(rb_next(&extent->node));

	rb_erase_augmented(&extent->node, &all->root, &hermon_extent_callbacks);
	hermon_extent_set_gap(next, next->gap + extent->count + extent->gap);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extent_free);
