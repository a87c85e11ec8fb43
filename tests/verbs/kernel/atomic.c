// SPDX-License-Identifier: GPL-2.0-only
/* Atomic operations of A's on a word of B's. */
#include "kverbs.h"

#define AT	64
#define BEFORE	0x01234567fffffffeULL

static u64 take_word(struct kv_card *card, u32 at)
{
	u64 word = *(u64 *)(card->buf + at);

	kv_restore(card, at, sizeof(word));
	return word;
}

static void check(struct kv_qp *a, enum ib_wr_opcode op, enum ib_wc_opcode done,
		  struct ib_atomic_wr operands, u64 after)
{
	struct kv_wr w;

	kv_prepare(&w, a, op, 1, AT, sizeof(u64));
	w.atomic.compare_add = operands.compare_add;
	w.atomic.swap = operands.swap;
	w.atomic.compare_add_mask = operands.compare_add_mask;
	w.atomic.swap_mask = operands.swap_mask;
	*(u64 *)(kv_b.buf + AT) = BEFORE;
	kv_submit(a, &w);
	kv_equal(kv_sent(a, 1, done).byte_len, sizeof(u64));
	kv_equal(take_word(&kv_a, AT), BEFORE);
	kv_equal(take_word(&kv_b, AT), after);
	kv_crossed += sizeof(u64);
}

static void compare_and_swap(void)
{
	struct ib_atomic_wr wr = { .compare_add = BEFORE, .swap = 0x1122334455667788 };
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	kv_assert(kv_a.dev->attrs.atomic_cap != IB_ATOMIC_NONE);
	check(a, IB_WR_ATOMIC_CMP_AND_SWP, IB_WC_COMP_SWAP, wr, wr.swap);
	wr.compare_add ^= BIT_ULL(63);
	check(a, IB_WR_ATOMIC_CMP_AND_SWP, IB_WC_COMP_SWAP, wr, BEFORE);
}

/* The mask belongs to another opcode, and must not stop the carry. */
static void fetch_and_add(void)
{
	struct ib_atomic_wr wr = { .compare_add = 0x100000003, .compare_add_mask = BIT_ULL(31) };

	check(kv_pair(IB_QPT_RC), IB_WR_ATOMIC_FETCH_AND_ADD, IB_WC_FETCH_ADD, wr,
	      0x0123456900000001);
}

static void masked_compare_and_swap(void)
{
	struct ib_atomic_wr wr = {
		.compare_add = 0xaa23aaaaaaaaaaaa, .compare_add_mask = 0x00ff000000000000,
		.swap = 0x1122334455667788, .swap_mask = 0x0000ff000000ff00,
	};
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	kv_assert(kv_a.dev->attrs.masked_atomic_cap != IB_ATOMIC_NONE);
	check(a, IB_WR_MASKED_ATOMIC_CMP_AND_SWP, IB_WC_MASKED_COMP_SWAP, wr, 0x01233367ffff77fe);
	wr.compare_add_mask |= BIT_ULL(2);
	check(a, IB_WR_MASKED_ATOMIC_CMP_AND_SWP, IB_WC_MASKED_COMP_SWAP, wr, BEFORE);
}

/* Each bit of the mask ends a field, which no carry leaves. */
static void masked_fetch_and_add(void)
{
	struct ib_atomic_wr wr = { .compare_add = 0x100000003, .compare_add_mask = BIT_ULL(31) };

	check(kv_pair(IB_QPT_RC), IB_WR_MASKED_ATOMIC_FETCH_AND_ADD, IB_WC_MASKED_FETCH_ADD, wr,
	      0x0123456800000001);
}

static void deepest_pipeline(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC);
	struct kv_wr *w = kv_alloc(KV_DEPTH, sizeof(*w));
	int i;

	a->attr.max_rd_atomic = kv_b.dev->attrs.max_qp_rd_atom;
	a->peer->attr.max_dest_rd_atomic = kv_b.dev->attrs.max_qp_rd_atom;
	kv_connect(a);
	*(u64 *)kv_b.buf = BEFORE;
	for (i = 0; i < KV_DEPTH; i++) {
		kv_prepare(&w[i], a, IB_WR_ATOMIC_FETCH_AND_ADD, i, i * sizeof(u64), sizeof(u64));
		w[i].atomic.remote_addr = kv_b.dma;
		w[i].atomic.compare_add = 1;
		w[i].wr.next = i + 1 < KV_DEPTH ? &w[i + 1].wr : NULL;
	}
	kv_submit(a, w);
	for (i = 0; i < KV_DEPTH; i++) {
		kv_sent(a, i, IB_WC_FETCH_ADD);
		kv_equal(take_word(&kv_a, i * sizeof(u64)), BEFORE + i);
	}
	kv_equal(take_word(&kv_b, 0), BEFORE + KV_DEPTH);
	kv_crossed += KV_DEPTH * sizeof(u64);
}

const struct kv_case kv_atomic_cases[] = {
	KV_CASE(compare_and_swap),
	KV_CASE(fetch_and_add),
	KV_CASE(masked_compare_and_swap),
	KV_CASE(masked_fetch_and_add),
	KV_CASE(deepest_pipeline),
	{}
};
