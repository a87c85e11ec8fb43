/* SPDX-License-Identifier: GPL-2.0-only */
/* The small driver's objects: EQs, CQs, regions and QPs. */
#ifndef EMU_TEST_QUEUES_H
#define EMU_TEST_QUEUES_H

#include "machine.h"

#define WQES		64
#define SQ_STRIDE	256
#define RQ_STRIDE	64
#define DATA_SIZE	(256 * 1024)

/* What qp_prepare() chooses. Both directions begin at FIRST_PSN. */
#define MTU		256
#define FIRST_PSN	0x100
#define QKEY		0x1234
#define TIMEOUT_NS	(4096ULL << 10)
#define RNR_CODE	14
#define RNR_NS		(1280 * NS_PER_US)

#define LOCAL_RIGHTS	(HERMON_MPT_LOCAL_READ | HERMON_MPT_LOCAL_WRITE)
#define ALL_RIGHTS	(LOCAL_RIGHTS | HERMON_MPT_REMOTE_READ | HERMON_MPT_REMOTE_WRITE | \
			 HERMON_MPT_ATOMIC)

struct test_qp {
	struct machine *m;
	u32 qpn;
	struct hermon_qpc ctx;
	struct ring send_cq, recv_cq;
	u8 *sq, *rq;
	__be32 *db_record;
	u32 sends, receives;

	u8 *data;			/* DATA_SIZE bytes, in a region with every right */
	u32 key;
};

/* A send WQE. Its segments are in the order of these fields. */
struct work {
	enum hermon_send_op op;
	u32 flags, imm;
	bool unsignalled, fenced;
	u64 raddr;
	u32 rkey;			/* 0: no remote address segment */
	const void *seg;		/* any other segments */
	size_t seg_len;
	u32 at, len;			/* in qp->data; a length of 0: no data segment */
	u32 lkey;			/* 0: qp->key */
};

#define SEG(object)	.seg = &(object), .seg_len = sizeof(object)
#define WORK(name, ...)	(&(struct work) { .op = HERMON_OP_##name, __VA_ARGS__ })

/* Returns the offset of the first entry. */
u64 mtt_map(struct machine *m, const void *buf, size_t len);
struct hermon_buf_addr ring_addr(struct machine *m, const void *buf, size_t len);

/* Each "prepare" returns a context that the test may change before it hands it over. */
struct hermon_eqc eq_prepare(struct machine *m, struct ring *eq, u8 log_entries, u8 vector);
void eq_create(struct machine *m, struct ring *eq, u8 log_entries, u8 vector);
struct hermon_cqc cq_prepare(struct machine *m, struct ring *cq, u8 log_entries);
void cq_create(struct machine *m, struct ring *cq, u8 log_entries);
void eq_ring(struct ring *eq, bool arm);
void cq_arm(struct ring *cq, unsigned int kind, unsigned int sequence);

/* Both return NULL if the ring is empty. Only the second consumes the entry. */
const void *ring_peek(const struct ring *ring);
const void *ring_take(struct ring *ring);
void ring_drain(struct ring *ring);
const struct hermon_eqe *expect_event(struct machine *m, enum hermon_event type);
void expect_queue_event(struct machine *m, enum hermon_event type, u32 number);
const struct hermon_cqe *expect_send(struct test_qp *qp, enum hermon_send_op op);
const struct hermon_cqe *expect_receive(struct test_qp *qp, enum hermon_recv_op op, u32 len);
const struct hermon_cqe *expect_error(struct ring *cq, enum hermon_syndrome syndrome);

struct hermon_mpt mpt_prepare(struct machine *m, const void *buf, size_t len, u32 rights);
/* These return the key. */
u32 mpt_enable(struct machine *m, const struct hermon_mpt *mpt);
u32 region_create(struct machine *m, const void *buf, size_t len, u32 rights);

void qp_prepare(struct machine *m, struct test_qp *qp, enum hermon_service service);
void sq_clear(struct test_qp *qp);
u8 qp_modify(struct test_qp *qp, u16 opcode, u32 optional);
/* From reset to RTS. */
void qp_connect(struct test_qp *qp, u16 dlid, u32 remote_qpn);
struct hermon_qpc qp_query(struct test_qp *qp);
enum hermon_qp_state qp_state(struct test_qp *qp);

/* Writes a WQE and rings no doorbell. */
struct hermon_ctrl_seg *sq_write(struct test_qp *qp, const struct work *work);
void sq_ring(struct test_qp *qp);
void post_send(struct test_qp *qp, const struct work *work);
struct hermon_data_seg *post_receive(struct test_qp *qp, u32 at, u32 len);
struct hermon_data_seg data_seg(struct test_qp *qp, u32 at, u32 len);
struct hermon_ud_seg ud_seg(u16 dlid, u32 qpn);

static inline u64 data_addr(const struct test_qp *qp, u32 at)
{
	return iova(qp->m, qp->data + at);
}

#define SET_FIELD(word, mask, value)	be32_replace(&(word), mask, FIELD_PREP(mask, value))

#endif
