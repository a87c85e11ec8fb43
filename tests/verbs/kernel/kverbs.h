/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tests of the verbs that kernel consumers use. They know only ib_core, and so
 * serve any driver.
 *
 * One case runs at a time, in a thread of its own that the first failure ends.
 * What a case makes through the fixture is destroyed after it. A case also fails
 * if it leaves a completion, an event or a changed byte that it did not expect.
 */
#ifndef KVERBS_H
#define KVERBS_H

#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#define KV_BUF_SIZE	SZ_2M
#define KV_GRH_SIZE	((u32)sizeof(struct ib_grh))
/* Every UD receive puts its GRH here, at the end of the buffer. */
#define KV_GRH_AT	(KV_BUF_SIZE - KV_GRH_SIZE)
#define KV_MTU		2048
#define KV_DEPTH	64
#define KV_QKEY		0x1234abcd
#define KV_BAD_KEY	0x00dead00
#define KV_REMOTE	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define KV_ALL_ACCESS	(IB_ACCESS_LOCAL_WRITE | KV_REMOTE)

struct kv_case {
	const char *name;
	void (*run)(void);
	void (*run_on)(enum ib_qp_type type);
	enum ib_qp_type type;
};

#define KV_CASE(fn)		{ .name = #fn, .run = fn }
#define KV_CASE_ON(fn, qpt)	{ .name = #fn "_on_" #qpt, .run_on = fn, .type = IB_QPT_##qpt }

extern const struct kv_case kv_transfer_cases[], kv_ring_cases[], kv_srq_cases[],
	kv_atomic_cases[], kv_mr_cases[], kv_cq_cases[], kv_state_cases[], kv_datagram_cases[],
	kv_error_cases[], kv_drain_cases[], kv_limit_cases[], kv_roce_cases[], kv_bench_cases[];

struct kv_card {
	struct ib_device *dev;
	struct ib_pd *pd;
	u8 *noise;		/* random bytes: what buf holds before and after a case */
	u8 *buf;
	dma_addr_t dma;
	u32 rkey;		/* allows everything, by DMA address */
	u16 lid;		/* of port 1, like the rest */
	union ib_gid gid;
	u8 gid_index;
	u8 mac[ETH_ALEN];	/* RoCE only */
	u16 vlan;		/* RoCE only: 0xffff for none */
};

struct kv_qp {
	struct kv_card *card;
	struct ib_qp *qp;
	struct ib_qp_cap cap;
	struct ib_qp_attr attr;	/* what its transitions will set */
	struct kv_qp *peer;
	struct ib_ah *ah;	/* UD only: leads to the peer */
};

struct kv_wr {
	union {
		struct ib_send_wr wr;
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_ud_wr ud;
	};
	struct ib_sge sge;
};

/* runner.c */
extern unsigned int kv_roce;	/* the RoCE version, or 0 on InfiniBand */

__printf(1, 2) void kv_note_failure(const char *format, ...);
__printf(1, 2) void kv_figure(const char *format, ...);
__noreturn void kv_abort(void);
void kv_pause(unsigned long since, const char *what);
void kv_settle(void);

#define kv_fail(...)	do { kv_note_failure(__VA_ARGS__); kv_abort(); } while (0)

#define kv_assert(condition) do {							\
	if (!(condition))								\
		kv_fail("%s:%d: %s", kbasename(__FILE__), __LINE__, #condition);	\
} while (0)

#define kv_equal(got, wanted) do {							\
	s64 got_ = (got), wanted_ = (wanted);						\
											\
	if (got_ != wanted_)								\
		kv_fail("%s:%d: %s is %lld, not %lld", kbasename(__FILE__), __LINE__,	\
			#got, got_, wanted_);						\
} while (0)

#define kv_ok(call)	kv_equal(call, 0)

#define kv_until(condition) do {							\
	unsigned long since_ = jiffies;							\
											\
	while (!(condition))								\
		kv_pause(since_, #condition);						\
} while (0)

/* fixture.c */
extern struct kv_card kv_a, kv_b;
extern u64 kv_crossed;		/* bytes of A's that have been found in B's buffer */

void kv_set_up(void);
void kv_check_leftovers(void);
void kv_tear_down(void);
void *kv_own(void *object, int (*destroy)(void *object));
void kv_destroy(void *object);
void *kv_alloc(size_t count, size_t size);
void kv_record_event(struct ib_event *event, void *context);
bool kv_take_event(enum ib_event_type type, const void *element);
void kv_expect_event(enum ib_event_type type, const void *element);
bool kv_no_event(void);
struct ib_pd *kv_pd(struct kv_card *card);
struct ib_mr *kv_dma_mr(struct ib_pd *pd, int access);
struct ib_mr *kv_fast_mr(struct kv_card *card, u32 pages);
struct ib_cq *kv_cq_on(struct kv_card *card, int entries, int vector);
struct ib_cq *kv_cq(struct kv_card *card, int entries);
int kv_notifications(struct ib_cq *cq);
struct ib_srq *kv_srq(struct kv_card *card, u32 wrs, u32 sges);
bool kv_over_ipv4(void);
struct rdma_ah_attr kv_path(const struct kv_card *to, u32 port);
struct ib_ah *kv_ah(struct kv_card *card, struct rdma_ah_attr *attr);
struct kv_qp *kv_qp(struct kv_card *card, struct ib_qp_init_attr init);
struct kv_qp *kv_couple(struct kv_qp *a, struct kv_qp *b);
struct kv_qp *kv_idle_pair(enum ib_qp_type type);
void kv_move(struct kv_qp *q, enum ib_qp_state state, int mask);
void kv_step(struct kv_qp *q, enum ib_qp_state state);
void kv_start(struct kv_qp *q);
struct kv_qp *kv_connect(struct kv_qp *a);
struct kv_qp *kv_pair(enum ib_qp_type type);
struct kv_qp *kv_pair_with(struct ib_qp_init_attr on_a, struct ib_qp_init_attr on_b);
struct ib_qp_attr kv_query(struct kv_qp *q);

/* A request for a QP of @qpt. kv_qp() fills in the CQs and sizes that are left zero. */
#define KV_INIT(qpt, ...) \
	((struct ib_qp_init_attr) { .qp_type = qpt, .sq_sig_type = IB_SIGNAL_REQ_WR, __VA_ARGS__ })

/* work.c. Unless a case says otherwise, data has the same offset in both buffers. */
struct ib_sge kv_sge(const struct kv_card *card, u32 at, u32 len);
void kv_prepare(struct kv_wr *w, struct kv_qp *q, enum ib_wr_opcode op, u64 id, u32 at, u32 len);
void kv_submit(struct kv_qp *q, struct kv_wr *w);
void kv_post(struct kv_qp *q, enum ib_wr_opcode op, u64 id, u32 at, u32 len);
void kv_recv_list(struct kv_qp *q, u64 id, struct ib_sge *sges, int count);
void kv_recv(struct kv_qp *q, u64 id, u32 at, u32 len);
struct ib_wc kv_next(struct ib_cq *cq);
struct ib_wc kv_completes(struct kv_qp *q, struct ib_cq *cq, u64 id, enum ib_wc_status status);
struct ib_wc kv_sent(struct kv_qp *q, u64 id, enum ib_wc_opcode op);
void kv_send_fails(struct kv_qp *q, u64 id, enum ib_wc_status status);
void kv_recv_fails(struct kv_qp *q, u64 id, enum ib_wc_status status);
struct ib_wc kv_received(struct kv_qp *q, u64 id, u32 len);
struct ib_wc kv_delivered(struct kv_qp *q, u64 id, u32 at, u32 len);
bool kv_is_empty(struct ib_cq *cq);
void kv_restore(struct kv_card *card, u32 at, u32 len);
void kv_copied(struct kv_card *to, u32 at, struct kv_card *from, u32 from_at, u32 len);
void kv_arrived(struct kv_qp *q, u32 at, u32 len);
struct ib_wc kv_exchange(struct kv_qp *q, u32 len);
void kv_refused(struct kv_qp *q, struct kv_wr *w);

#endif
