// SPDX-License-Identifier: GPL-2.0-only
/* Fast registration, invalidation and DMA MRs. The regions are on card B. */
#include <linux/scatterlist.h>

#include "kverbs.h"

/* Of a region that small_region() makes: it is page 0 of the buffer. */
#define SMALL	SZ_4K

/* Blocks of @size bytes in falling order of address, the last of them at offset 0. */
static struct scatterlist *falling_blocks(int count, u32 size)
{
	struct scatterlist *sg = kv_alloc(count, sizeof(*sg));
	int i;

	sg_init_table(sg, count);
	for (i = 0; i < count; i++) {
		sg_dma_address(&sg[i]) = kv_b.dma + (count - 1 - i) * size;
		sg_dma_len(&sg[i]) = size;
	}
	return sg;
}

static void post_register(struct kv_qp *b, struct ib_mr *mr, int access, int flags)
{
	struct ib_reg_wr reg = {
		.wr = { .opcode = IB_WR_REG_MR, .send_flags = flags },
		.mr = mr,
		.access = access,
	};

	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	reg.key = mr->rkey;
	kv_ok(ib_post_send(b->qp, &reg.wr, NULL));
}

static void register_region(struct kv_qp *b, struct ib_mr *mr, int access)
{
	post_register(b, mr, access, IB_SEND_SIGNALED);
	kv_sent(b, 0, IB_WC_REG_MR);
}

static void post_invalidate(struct kv_qp *q, enum ib_wr_opcode op, u32 key, u32 len)
{
	struct kv_wr w;

	kv_prepare(&w, q, op, 1, SZ_1M, len);
	w.wr.ex.invalidate_rkey = key;
	kv_submit(q, &w);
}

static void invalidate(struct kv_qp *b, struct ib_mr *mr)
{
	post_invalidate(b, IB_WR_LOCAL_INV, mr->rkey, 0);
	kv_sent(b, 1, IB_WC_LOCAL_INV);
}

static struct ib_mr *small_region(struct kv_qp *b, int access)
{
	struct ib_mr *mr = kv_fast_mr(&kv_b, 1);

	kv_equal(ib_map_mr_sg(mr, falling_blocks(1, SMALL), 1, NULL, SZ_4K), 1);
	register_region(b, mr, access);
	return mr;
}

/* Between the start of A's buffer and the whole region. */
static void prepare_rdma(struct kv_wr *w, struct kv_qp *a, enum ib_wr_opcode op, struct ib_mr *mr)
{
	kv_prepare(w, a, op, 2, 0, mr->length);
	w->rdma.remote_addr = mr->iova;
	w->rdma.rkey = mr->rkey;
}

static void write_region(struct kv_qp *a, struct ib_mr *mr)
{
	struct kv_wr w;

	prepare_rdma(&w, a, IB_WR_RDMA_WRITE, mr);
	kv_submit(a, &w);
	kv_sent(a, 2, IB_WC_RDMA_WRITE);
}

static void write_is_refused(struct kv_qp *a, struct ib_mr *mr)
{
	struct kv_wr w;

	prepare_rdma(&w, a, IB_WR_RDMA_WRITE, mr);
	kv_refused(a, &w);
}

/* The region begins and ends inside a block, and has an address that no memory has. */
static void write_blocks(struct kv_qp *a, struct ib_mr *mr, int count, u32 size)
{
	struct scatterlist *sg = falling_blocks(count, size);
	unsigned int skip = 1001, offset = skip;
	u32 from = 0;
	int i;

	sg_dma_len(&sg[count - 1]) -= 77;
	kv_equal(ib_map_mr_sg(mr, sg, count, &offset, size), count);
	kv_equal(mr->length, count * size - skip - 77);
	mr->iova += 0xabcd1234ULL << 32;
	register_region(a->peer, mr, KV_ALL_ACCESS);
	write_region(a, mr);
	for (i = 0; i < count; i++, skip = 0) {
		u32 len = sg_dma_len(&sg[i]) - skip;

		kv_copied(&kv_b, sg_dma_address(&sg[i]) - kv_b.dma + skip, &kv_a, from, len);
		from += len;
	}
	invalidate(a->peer, mr);
}

static void longest_page_list(void)
{
	u32 most = kv_b.dev->attrs.max_fast_reg_page_list_len;
	struct ib_mr *mr = kv_fast_mr(&kv_b, most);
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	kv_assert(most * SZ_4K <= KV_GRH_AT);
	write_blocks(a, mr, most, SZ_4K);
	write_blocks(a, mr, 1, SZ_4K);
	write_blocks(a, mr, 257, SZ_4K);
}

static void larger_pages(void)
{
	struct ib_mr *mr = kv_fast_mr(&kv_b, 3);
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	u32 size;

	for (size = SZ_8K; size <= SZ_128K; size *= 2) {
		kv_assert(kv_b.dev->attrs.page_size_cap & size);
		write_blocks(a, mr, 3, size);
	}
}

static void mapping_stops_when_full(void)
{
	kv_equal(ib_map_mr_sg(kv_fast_mr(&kv_b, 8), falling_blocks(9, SZ_4K), 9, NULL, SZ_4K), 8);
}

/* As storage drivers do: register unsignalled, use the key at once, invalidate. */
static void reuse_through_every_key(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC), *b = a->peer;
	struct scatterlist *sg = falling_blocks(3, SZ_4K);
	struct ib_mr *mr = kv_fast_mr(&kv_b, 1);
	struct kv_wr w;
	int i;

	for (i = 0; i < 260; i++) {
		kv_equal(ib_map_mr_sg(mr, &sg[i % 3], 1, NULL, SZ_4K), 1);
		post_register(b, mr, IB_ACCESS_LOCAL_WRITE, 0);
		kv_prepare(&w, b, IB_WR_RDMA_READ, 2, i, SZ_4K);
		w.sge = (struct ib_sge) { mr->iova, SZ_4K, mr->lkey };
		kv_submit(b, &w);
		post_invalidate(b, IB_WR_LOCAL_INV, mr->rkey, 0);
		kv_sent(b, 2, IB_WC_RDMA_READ);
		kv_sent(b, 1, IB_WC_LOCAL_INV);
		kv_copied(&kv_b, mr->iova - kv_b.dma, &kv_a, i, SZ_4K);
	}
}

static struct ib_mr *proven_region(struct kv_qp *a)
{
	struct ib_mr *mr = small_region(a->peer, KV_ALL_ACCESS);

	write_region(a, mr);
	kv_arrived(a->peer, 0, SMALL);
	return mr;
}

static void local_invalidate(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_mr *mr = proven_region(a);

	invalidate(a->peer, mr);
	write_is_refused(a, mr);
}

static void send_with_invalidate(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_mr *mr = proven_region(a);
	struct ib_wc wc;

	kv_recv(a->peer, 1, SZ_1M, 5000);
	post_invalidate(a, IB_WR_SEND_WITH_INV, mr->rkey, 5000);
	wc = kv_delivered(a, 1, SZ_1M, 5000);
	kv_equal(wc.wc_flags & (IB_WC_WITH_IMM | IB_WC_WITH_INVALIDATE), IB_WC_WITH_INVALIDATE);
	kv_equal(wc.ex.invalidate_rkey, mr->rkey);
	write_is_refused(a, mr);
}

static void key_of_the_previous_registration(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_mr *mr = proven_region(a);
	struct kv_wr stale;

	prepare_rdma(&stale, a, IB_WR_RDMA_WRITE, mr);
	invalidate(a->peer, mr);
	register_region(a->peer, mr, KV_ALL_ACCESS);
	kv_refused(a, &stale);
}

static void key_of_a_destroyed_region(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_mr *mr = proven_region(a);
	struct kv_wr stale;

	prepare_rdma(&stale, a, IB_WR_RDMA_WRITE, mr);
	kv_destroy(mr);
	kv_refused(a, &stale);
}

static void one_byte_outside(void)
{
	struct kv_wr w;
	int shift;

	for (shift = -1; shift <= 1; shift += 2) {
		struct kv_qp *a = kv_pair(IB_QPT_RC);

		prepare_rdma(&w, a, IB_WR_RDMA_READ, proven_region(a));
		w.rdma.remote_addr += shift;
		kv_refused(a, &w);
	}
}

static void registering_a_valid_region(void)
{
	struct kv_qp *b = kv_pair(IB_QPT_RC)->peer;

	post_register(b, small_region(b, KV_ALL_ACCESS), KV_ALL_ACCESS, 0);
	kv_send_fails(b, 0, IB_WC_MW_BIND_ERR);
}

/* Each remote right allows its own operation, and neither of the others. */
static void check_rights(struct ib_mr *(*region)(struct kv_qp *b, int access))
{
	static const struct {
		int right;
		enum ib_wr_opcode op;
		enum ib_wc_opcode done;
	} ops[] = {
		{ IB_ACCESS_REMOTE_READ, IB_WR_RDMA_READ, IB_WC_RDMA_READ },
		{ IB_ACCESS_REMOTE_WRITE, IB_WR_RDMA_WRITE, IB_WC_RDMA_WRITE },
		{ IB_ACCESS_REMOTE_ATOMIC, IB_WR_ATOMIC_FETCH_AND_ADD, IB_WC_FETCH_ADD },
	};
	struct kv_wr w;
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++) {
		struct kv_qp *a = kv_pair(IB_QPT_RC);
		u32 *key = ops[i].done == IB_WC_FETCH_ADD ? &w.atomic.rkey : &w.rdma.rkey;

		kv_prepare(&w, a, ops[i].op, i, 0, sizeof(u64));
		*key = region(a->peer, IB_ACCESS_LOCAL_WRITE | ops[i].right)->rkey;
		kv_submit(a, &w);
		kv_sent(a, i, ops[i].done);
		kv_arrived(ops[i].op == IB_WR_RDMA_WRITE ? a->peer : a, 0, sizeof(u64));

		*key = region(a->peer, KV_ALL_ACCESS & ~ops[i].right)->rkey;
		kv_refused(a, &w);
	}
}

static void rights_of_a_fast_region(void)
{
	check_rights(small_region);
}

static struct ib_mr *dma_region(struct kv_qp *b, int access)
{
	return kv_dma_mr(kv_b.pd, access);
}

static void rights_of_a_dma_region(void)
{
	check_rights(dma_region);
}

static void dma_region_as_local_key(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_sge sge = kv_sge(&kv_b, 0, 100);

	sge.lkey = kv_dma_mr(kv_b.pd, IB_ACCESS_LOCAL_WRITE)->lkey;
	kv_recv_list(a->peer, 1, &sge, 1);
	kv_post(a, IB_WR_SEND, 1, 0, 100);
	kv_delivered(a, 1, 0, 100);

	sge.lkey = kv_dma_mr(kv_b.pd, 0)->lkey;
	kv_recv_list(a->peer, 2, &sge, 1);
	kv_post(a, IB_WR_SEND, 2, 0, 100);
	kv_send_fails(a, 2, IB_WC_REM_OP_ERR);
	kv_recv_fails(a->peer, 2, IB_WC_LOC_PROT_ERR);
}

static void keys_that_are_not_for_the_peer(void)
{
	u32 keys[] = { kv_dma_mr(kv_pd(&kv_b), KV_ALL_ACCESS)->rkey, kv_b.pd->local_dma_lkey };
	struct kv_wr w;
	int i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		struct kv_qp *a = kv_pair(IB_QPT_RC);

		kv_prepare(&w, a, IB_WR_RDMA_READ, i, 0, 100);
		w.rdma.rkey = keys[i];
		kv_refused(a, &w);
	}
}

const struct kv_case kv_mr_cases[] = {
	KV_CASE(longest_page_list),
	KV_CASE(larger_pages),
	KV_CASE(mapping_stops_when_full),
	KV_CASE(reuse_through_every_key),
	KV_CASE(local_invalidate),
	KV_CASE(send_with_invalidate),
	KV_CASE(key_of_the_previous_registration),
	KV_CASE(key_of_a_destroyed_region),
	KV_CASE(one_byte_outside),
	KV_CASE(registering_a_valid_region),
	KV_CASE(rights_of_a_fast_region),
	KV_CASE(rights_of_a_dma_region),
	KV_CASE(dma_region_as_local_key),
	KV_CASE(keys_that_are_not_for_the_peer),
	{}
};
