// SPDX-License-Identifier: GPL-2.0-only
/* Transports on a fabric that drops, duplicates and reorders packets. */
#include "fixture.h"

#define SLOT	(16 * KIB)
#define BATCH	48
#define COUNTER	(BATCH * SLOT)

enum { DROP = 1, DUPLICATE = 2, DELAY = 4 };

static const enum ibv_wr_opcode opcodes[] = {
	IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_RDMA_READ,
	IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_WR_ATOMIC_FETCH_AND_ADD,
};

static void spoil_links(int faults)
{
	shell("lab-emu seed 7 && lab-emu drop %d && lab-emu duplicate %d && lab-emu delay %d",
	      faults & DROP ? 3 : 0, faults & DUPLICATE ? 10 : 0, faults & DELAY ? 5 : 0);
}

static bool is_received(enum ibv_wr_opcode op)
{
	return op == IBV_WR_SEND || op == IBV_WR_RDMA_WRITE_WITH_IMM;
}

/* A chain, so that the card has all of it in flight at once. Returns its payload in bytes. */
static u64 mixed_batch(struct pair *p, u64 *additions)
{
	struct ibv_send_wr wrs[BATCH];
	struct ibv_sge sges[BATCH];
	static u8 sent[BATCH][SLOT];
	u64 bytes = 0;

	for (int n = 0; n < BATCH; n++) {
		enum ibv_wr_opcode op = opcodes[random_number() % ARRAY_SIZE(opcodes)];
		bool atomic = op == IBV_WR_ATOMIC_FETCH_AND_ADD;
		u32 len = atomic ? sizeof(u64) : 1 + random_number() % SLOT;

		scramble(sent[n], len);
		memcpy((op == IBV_WR_RDMA_READ ? b : a)->buf + n * SLOT, sent[n], len);
		sges[n] = piece(a, n * SLOT, len);
		wrs[n] = *request(p, op, n * SLOT, len);
		wrs[n].sg_list = &sges[n];
		wrs[n].next = n + 1 < BATCH ? &wrs[n + 1] : NULL;
		if (atomic)
			wrs[n].wr.atomic.remote_addr = b->iova + COUNTER;
		if (is_received(op))
			post_receive(&p->rx, n * SLOT, SLOT);
		bytes += len;
	}
	post(p, wrs);
	for (int n = 0; n < BATCH; n++) {
		enum ibv_wr_opcode op = wrs[n].opcode;

		expect_wc(&p->tx, n * SLOT, IBV_WC_SUCCESS);
		if (is_received(op))
			require_eq(expect_wc(&p->rx, n * SLOT, IBV_WC_SUCCESS).byte_len,
				   sges[n].length);
		if (op == IBV_WR_ATOMIC_FETCH_AND_ADD)
			require_eq(*(u64 *)(a->buf + n * SLOT), (*additions)++);
		else
			expect_crossed((op == IBV_WR_RDMA_READ ? a : b)->buf + n * SLOT, sent[n],
				       sges[n].length);
	}
	return bytes;
}

static u64 words_received(void)
{
	return device_number(a, "ports/1/counters/port_rcv_data") +
	       device_number(b, "ports/1/counters/port_rcv_data");
}

static void rc_stays_exact(long faults)
{
	u64 additions = 0, bytes = 0, before = words_received();
	struct pair *p = plan(IBV_QPT_RC);

	p->tx.attr.timeout = 11;
	join(p);
	spoil_links(faults);
	for (int round = 0; round < 12; round++)
		bytes += mixed_batch(p, &additions);
	require_eq(*(u64 *)(b->buf + COUNTER), additions);
	/* Headers add 4%. The rest arrived twice, which shows that the faults were real. */
	require((words_received() - before) * 4 > bytes * 1.1);
	post_receive(&p->rx, 0, SLOT);
	expect_no_wc(&p->rx);
}

static void uc_is_whole_or_absent(long unused)
{
	const u32 len = 10000;
	struct pair *p = joined(IBV_QPT_UC);
	int arrived = 0, last = -1;
	struct ibv_wc wc;

	spoil_links(DROP);
	scramble(a->buf, BATCH * SLOT);
	for (int n = 0; n < BATCH; n++) {
		struct ibv_send_wr *wr = request(p, IBV_WR_SEND_WITH_IMM, n * SLOT, len);

		wr->imm_data = n;
		post_receive(&p->rx, n * SLOT, SLOT);
		perform(p, wr, IBV_WC_SUCCESS);
	}
	settle();
	for (; ibv_poll_cq(b->cq, 1, &wc); arrived++) {
		require(!wc.status && wc.byte_len == len && (int)wc.imm_data > last);
		require_eq(wc.wr_id, arrived * SLOT);
		last = wc.imm_data;
		expect_crossed(b->buf + wc.wr_id, a->buf + last * SLOT, len);
	}
	require(arrived > 0 && arrived < BATCH);
}

/* These leave the link faults switched on. */
const struct test_case loss_cases[] = {
	{ "RC stays exact when packets are dropped", rc_stays_exact, DROP },
	{ "RC stays exact when packets are duplicated", rc_stays_exact, DUPLICATE },
	{ "RC stays exact when packets are delayed", rc_stays_exact, DELAY },
	{ "RC stays exact under all three", rc_stays_exact, DROP | DUPLICATE | DELAY },
	{ "a UC message arrives whole or not at all", uc_is_whole_or_absent },
	{}
};
