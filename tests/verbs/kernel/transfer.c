// SPDX-License-Identifier: GPL-2.0-only
/* Sends, writes and reads: sizes, immediates and scatter lists. */
#include "kverbs.h"

#define IMMEDIATE	cpu_to_be32(0x01c2a384)
#define LONG_MESSAGE	300001

static const u32 sizes[] = { 0, 1, 61, KV_MTU - 1, KV_MTU, KV_MTU + 1, 2 * KV_MTU, LONG_MESSAGE };

static void send(enum ib_qp_type type)
{
	int allowed = IB_WC_IP_CSUM_OK, i;
	struct kv_qp *a = kv_pair(type);

	/* roce.c checks what these flags stand for. */
	if (kv_roce)
		allowed |= IB_WC_WITH_SMAC | IB_WC_WITH_VLAN | (type == IB_QPT_UD ? IB_WC_GRH : 0);
	for (i = 0; i < ARRAY_SIZE(sizes) && (type != IB_QPT_UD || sizes[i] <= KV_MTU); i++) {
		kv_equal(kv_exchange(a, sizes[i]).wc_flags & ~allowed, 0);
		kv_exchange(a->peer, sizes[i]);
	}
}

static void check_immediate(struct ib_wc wc)
{
	kv_equal(wc.wc_flags & (IB_WC_WITH_IMM | IB_WC_WITH_INVALIDATE), IB_WC_WITH_IMM);
	kv_assert(wc.ex.imm_data == IMMEDIATE);
}

static void send_with_immediate(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type);
	struct kv_wr w;
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes) && (type != IB_QPT_UD || sizes[i] <= KV_MTU); i++) {
		/* The completion must tell the size of the message, not of the buffer. */
		kv_recv(a->peer, i, 0, sizes[i] + 100);
		kv_prepare(&w, a, IB_WR_SEND_WITH_IMM, i, 0, sizes[i]);
		w.wr.ex.imm_data = IMMEDIATE;
		kv_submit(a, &w);
		check_immediate(kv_delivered(a, i, 0, sizes[i]));
	}
}

/* UC has no acknowledgment, so only a message behind a write shows that it has landed. */
static void written(struct kv_qp *a, u64 id)
{
	kv_sent(a, id, IB_WC_RDMA_WRITE);
	kv_exchange(a, 0);
}

static void write(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type);
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		kv_post(a, IB_WR_RDMA_WRITE, i, 3, sizes[i]);
		written(a, i);
		kv_arrived(a->peer, 3, sizes[i]);
	}
}

static void write_with_immediate(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type), *b = a->peer;
	struct ib_wc wc;
	struct kv_wr w;
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		kv_recv(b, i, SZ_1M, 64);
		kv_prepare(&w, a, IB_WR_RDMA_WRITE_WITH_IMM, i, 5, sizes[i]);
		w.wr.ex.imm_data = IMMEDIATE;
		kv_submit(a, &w);
		kv_sent(a, i, IB_WC_RDMA_WRITE);
		wc = kv_completes(b, b->qp->recv_cq, i, IB_WC_SUCCESS);
		kv_equal(wc.opcode, IB_WC_RECV_RDMA_WITH_IMM);
		kv_equal(wc.byte_len, sizes[i]);
		check_immediate(wc);
		kv_arrived(b, 5, sizes[i]);
	}
}

/* All are posted at once, which is more than may be in flight. */
static void read(void)
{
	struct kv_qp *b = kv_pair(IB_QPT_RC)->peer;
	u32 at;
	int i;

	for (i = 0, at = 7; i < ARRAY_SIZE(sizes); at += sizes[i++])
		kv_post(b, IB_WR_RDMA_READ, i, at, sizes[i]);
	for (i = 0, at = 7; i < ARRAY_SIZE(sizes); at += sizes[i++]) {
		kv_equal(kv_sent(b, i, IB_WC_RDMA_READ).byte_len, sizes[i]);
		kv_arrived(b, at, sizes[i]);
	}
}

/* Without the fence, the write would carry what the buffer held before the read. */
static void fence_waits_for_a_read(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct kv_wr *w = kv_alloc(2, sizeof(*w));

	kv_prepare(&w[0], a, IB_WR_RDMA_READ, 0, 0, SZ_64K);
	kv_prepare(&w[1], a, IB_WR_RDMA_WRITE, 1, 0, SZ_64K);
	w[0].wr.next = &w[1].wr;
	w[1].wr.send_flags |= IB_SEND_FENCE;
	w[1].rdma.remote_addr += SZ_1M;
	kv_submit(a, w);
	kv_sent(a, 0, IB_WC_RDMA_READ);
	kv_sent(a, 1, IB_WC_RDMA_WRITE);
	kv_arrived(a, 0, SZ_64K);
	kv_copied(&kv_b, SZ_1M, &kv_b, 0, SZ_64K);
}

/* Pieces of unequal length, in falling order of address. Returns their total. */
static u32 scatter(struct kv_card *card, struct ib_sge *sges, int count, u32 unit)
{
	u32 total = 0;
	int i;

	for (i = 0; i < count; i++) {
		sges[i] = kv_sge(card, (count - i) * SZ_8K + i, unit + i);
		total += sges[i].length;
	}
	return total;
}

/* The pieces on @card have gone to the start of @other's buffer, or have come from there. */
static void check_pieces(struct kv_card *card, const struct ib_sge *sges, int count,
			 struct kv_card *other, bool gathered)
{
	u32 at = 0;
	int i;

	for (i = 0; i < count; at += sges[i++].length) {
		if (gathered)
			kv_copied(other, at, card, sges[i].addr - card->dma, sges[i].length);
		else
			kv_copied(card, sges[i].addr - card->dma, other, at, sges[i].length);
	}
}

static struct kv_qp *wide_pair(enum ib_qp_type type)
{
	struct ib_qp_init_attr init = KV_INIT(type);

	init.cap.max_send_sge = kv_a.dev->attrs.max_send_sge;
	init.cap.max_recv_sge = kv_a.dev->attrs.max_recv_sge;
	return kv_pair_with(init, init);
}

static void post_list(struct kv_qp *q, enum ib_wr_opcode op, struct ib_sge *sges, int count)
{
	struct kv_wr w;

	kv_prepare(&w, q, op, count, 0, 0);
	w.wr.sg_list = sges;
	w.wr.num_sge = count;
	kv_submit(q, &w);
}

static u32 piece_size(enum ib_qp_type type)
{
	return type == IB_QPT_UD ? 3 : 700;
}

static void gather_lists(enum ib_qp_type type)
{
	int most = kv_a.dev->attrs.max_send_sge, count;
	struct ib_sge *sges = kv_alloc(most, sizeof(*sges));
	struct kv_qp *a = wide_pair(type);

	for (count = most; count; count--) {
		u32 len = scatter(&kv_a, sges, count, piece_size(type));

		kv_recv(a->peer, count, 0, len);
		post_list(a, IB_WR_SEND, sges, count);
		kv_sent(a, count, IB_WC_SEND);
		kv_received(a->peer, count, len);
		check_pieces(&kv_a, sges, count, &kv_b, true);
		if (type == IB_QPT_UD)
			continue;
		post_list(a, IB_WR_RDMA_WRITE, sges, count);
		written(a, count);
		check_pieces(&kv_a, sges, count, &kv_b, true);
	}
}

static void scatter_lists(enum ib_qp_type type)
{
	int most = kv_b.dev->attrs.max_recv_sge, grh = type == IB_QPT_UD, count;
	struct ib_sge *sges = kv_alloc(most, sizeof(*sges));
	struct kv_qp *a = wide_pair(type);

	sges[0] = kv_sge(&kv_b, KV_GRH_AT, KV_GRH_SIZE);
	for (count = most - grh; count; count--) {
		u32 len = scatter(&kv_b, sges + grh, count, piece_size(type));

		kv_recv_list(a->peer, count, sges, grh + count);
		kv_post(a, IB_WR_SEND, count, 0, len);
		kv_sent(a, count, IB_WC_SEND);
		kv_received(a->peer, count, len);
		check_pieces(&kv_b, sges + grh, count, &kv_a, false);
	}
}

static void read_lists(void)
{
	int most = kv_b.dev->attrs.max_sge_rd, count;
	struct ib_sge *sges = kv_alloc(most, sizeof(*sges));
	struct kv_qp *b = wide_pair(IB_QPT_RC)->peer;

	for (count = most; count; count--) {
		u32 len = scatter(&kv_b, sges, count, piece_size(IB_QPT_RC));

		post_list(b, IB_WR_RDMA_READ, sges, count);
		kv_equal(kv_sent(b, count, IB_WC_RDMA_READ).byte_len, len);
		check_pieces(&kv_b, sges, count, &kv_a, false);
	}
}

/* Empty SGEs come first, between the others and last. */
static void with_empty_sges(struct kv_card *card, struct ib_sge sges[5])
{
	int i;

	for (i = 0; i < 5; i++)
		sges[i] = kv_sge(card, i / 2 * 100, i % 2 * 100);
}

static void empty_send_sges(enum ib_qp_type type)
{
	struct kv_qp *a = wide_pair(type);
	struct ib_sge sges[5];

	with_empty_sges(&kv_a, sges);
	kv_recv(a->peer, 5, 0, 200);
	post_list(a, IB_WR_SEND, sges, 5);
	kv_delivered(a, 5, 0, 200);
	kv_recv(a->peer, 1, 0, 200);
	post_list(a, IB_WR_SEND, sges, 1);
	kv_delivered(a, 1, 0, 0);
}

static void empty_receive_sges(void)
{
	struct kv_qp *a = wide_pair(IB_QPT_RC);
	struct ib_sge sges[5];

	with_empty_sges(&kv_b, sges);
	kv_recv_list(a->peer, 1, sges, 5);
	kv_post(a, IB_WR_SEND, 1, 0, 200);
	kv_delivered(a, 1, 0, 200);
}

static void every_mtu(void)
{
	enum ib_mtu mtu;

	for (mtu = IB_MTU_256; mtu <= IB_MTU_4096; mtu++) {
		struct kv_qp *a = kv_idle_pair(IB_QPT_RC);

		a->attr.path_mtu = mtu;
		a->peer->attr.path_mtu = mtu;
		kv_exchange(kv_connect(a), 10000);
		kv_equal(kv_query(a).path_mtu, mtu);
	}
}

const struct kv_case kv_transfer_cases[] = {
	KV_CASE_ON(send, RC),
	KV_CASE_ON(send, UC),
	KV_CASE_ON(send, UD),
	KV_CASE_ON(send_with_immediate, RC),
	KV_CASE_ON(send_with_immediate, UC),
	KV_CASE_ON(send_with_immediate, UD),
	KV_CASE_ON(write, RC),
	KV_CASE_ON(write, UC),
	KV_CASE_ON(write_with_immediate, RC),
	KV_CASE_ON(write_with_immediate, UC),
	KV_CASE(read),
	KV_CASE(fence_waits_for_a_read),
	KV_CASE_ON(gather_lists, RC),
	KV_CASE_ON(gather_lists, UC),
	KV_CASE_ON(gather_lists, UD),
	KV_CASE_ON(scatter_lists, RC),
	KV_CASE_ON(scatter_lists, UC),
	KV_CASE_ON(scatter_lists, UD),
	KV_CASE(read_lists),
	KV_CASE_ON(empty_send_sges, RC),
	KV_CASE_ON(empty_send_sges, UD),
	KV_CASE(empty_receive_sges),
	KV_CASE(every_mtu),
	{}
};
