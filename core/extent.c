// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ranges in use form a tree, and each remembers the gap below it. Memory is
 * thus in proportion to use and not to the space, and freeing cannot fail.
 *
 * A range starts at a multiple of its size rounded up to a power of two, as
 * MTT ranges always have on real cards. It takes only what it asked for.
 */
#include <linux/log2.h>
#include <linux/rbtree_augmented.h>

#include "core/compat.h"
#include "core/extent.h"

static u32 largest_block(const struct hermon_extent *extent)
{
	u32 size = extent->gap ? rounddown_pow_of_two(extent->gap) : 0;

	if (size && round_down(extent->start, size) - size < extent->start - extent->gap)
		return size / 2;
	return size;
}

RB_DECLARE_CALLBACKS_MAX(static, gaps, struct hermon_extent, node, u32, best, largest_block)

static struct hermon_extent *to_extent(struct rb_node *node)
{
	return rb_entry_safe(node, struct hermon_extent, node);
}

static void set_gap(struct hermon_extent *extent, u32 gap)
{
	extent->gap = gap;
	gaps.propagate(&extent->node, NULL);
}

static void insert(struct hermon_extents *all, struct hermon_extent *extent)
{
	struct rb_node **link = &all->root.rb_node, *parent = NULL;

	extent->best = largest_block(extent);
	while (*link) {
		struct hermon_extent *above = to_extent(*link);

		parent = *link;
		above->best = max(above->best, extent->best);
		link = extent->start < above->start ? &parent->rb_left : &parent->rb_right;
	}
	rb_link_node(&extent->node, parent, link);
	rb_insert_augmented(&extent->node, &all->root, &gaps);
}

void hermon_extents_init(struct hermon_extents *all, u32 first, u32 end)
{
	all->root = RB_ROOT;
	all->end = (struct hermon_extent) { .start = end, .gap = end - first };
	insert(all, &all->end);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extents_init);

/* The most that one allocation can have now. */
u32 hermon_extent_largest(const struct hermon_extents *all)
{
	return to_extent(all->root.rb_node)->best;
}

/* Takes the lowest place that fits, which keeps the backing pages few. */
int hermon_extent_alloc(struct hermon_extents *all, struct hermon_extent *extent, u32 count)
{
	struct hermon_extent *next = to_extent(all->root.rb_node);
	u32 size, bottom;

	if (!count || count > next->best)
		return -ENOMEM;
	size = roundup_pow_of_two(count);
	for (;;) {
		struct hermon_extent *left = to_extent(next->node.rb_left);

		if (left && left->best >= size)
			next = left;
		else if (largest_block(next) < size)
			next = to_extent(next->node.rb_right);
		else
			break;
	}

	bottom = next->start - next->gap;
	extent->start = ALIGN(bottom, size);
	extent->count = count;
	extent->gap = extent->start - bottom;
	set_gap(next, next->start - (extent->start + count));
	insert(all, extent);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extent_alloc);

void hermon_extent_free(struct hermon_extents *all, struct hermon_extent *extent)
{
	struct hermon_extent *next = to_extent(rb_next(&extent->node));

	rb_erase_augmented(&extent->node, &all->root, &gaps);
	set_gap(next, next->gap + extent->count + extent->gap);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_extent_free);
