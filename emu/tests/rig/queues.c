// SPDX-License-Identifier: GPL-2.0-only
/* Making the driver's objects, posting to them and polling them. */
#include "queues.h"

u64 mtt_map(struct machine *m, const void *buf, size_t len)
{
	u64 first = m->next_mtt * sizeof(__be64), addr = bus(m, buf);
	__be64 *table = (__be64 *)m->tables[MTT];

	for (u64 page = addr / PAGE * PAGE; page < addr + len; page += PAGE)
		table[m->next_mtt++] = to_be64(page | HERMON_MTT_PRESENT);
	return first;
}

struct hermon_buf_addr ring_addr(struct machine *m, const void *buf, size_t len)
{
	return (struct hermon_buf_addr) { .mtt_lo = to_be32(mtt_map(m, buf, len)) };
}

static struct hermon_buf_addr ring_alloc(struct machine *m, struct ring *ring, u32 number,
					 u8 log_entries, u32 wide_flag)
{
	u32 stride = HERMON_ENTRY_SIZE << !!(be32(m->hca.entry_sizes) & wide_flag);

	*ring = (struct ring) {
		.m = m, .number = number, .entries = BIT(log_entries), .stride = stride,
		.slots = ram_alloc(m, stride << log_entries),
	};
	return ring_addr(m, ring->slots, stride << log_entries);
}

struct hermon_eqc eq_prepare(struct machine *m, struct ring *eq, u8 log_entries, u8 vector)
{
	return (struct hermon_eqc) {
		.flags = to_be32(FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED)),
		.log_entries = log_entries,
		.vector = vector,
		.ring = ring_alloc(m, eq, m->next_eqn++, log_entries, HERMON_HCA_EQE64),
	};
}

void eq_create(struct machine *m, struct ring *eq, u8 log_entries, u8 vector)
{
	struct hermon_eqc ctx = eq_prepare(m, eq, log_entries, vector);

	assert_ok(FW(m, SW2HW_EQ, 0, eq->number, BOX(m, ctx)));
}

struct hermon_cqc cq_prepare(struct machine *m, struct ring *cq, u8 log_entries)
{
	struct hermon_cqc ctx = {
		.size_uar = to_be32(FIELD_PREP(HERMON_CQC_LOG_ENTRIES, log_entries) | UAR),
		.eqn = m->events.number,
		.ring = ring_alloc(m, cq, m->next_cqn++, log_entries, HERMON_HCA_CQE64),
	};

	cq->db_record = ram_alloc(m, sizeof(*cq->db_record));
	ctx.db_addr = to_be64(bus(m, cq->db_record));
	return ctx;
}

void cq_create(struct machine *m, struct ring *cq, u8 log_entries)
{
	struct hermon_cqc ctx = cq_prepare(m, cq, log_entries);

	assert_ok(FW(m, SW2HW_CQ, 0, cq->number, BOX(m, ctx)));
}

void eq_ring(struct ring *eq, bool arm)
{
	uar_write(eq->m, eq->number / HERMON_EQS_PER_UAR,
		  HERMON_UAR_EQ + eq->number % HERMON_EQS_PER_UAR * HERMON_EQ_DB_STRIDE,
		  eq->cons_index | (arm ? HERMON_EQ_DB_ARM : 0));
}

void cq_arm(struct ring *cq, unsigned int kind, unsigned int sequence)
{
	u32 arm = FIELD_PREP(HERMON_CQ_ARM_SEQ, sequence) | FIELD_PREP(HERMON_CQ_ARM_CMD, kind);

	cq->db_record->arm = to_be32(arm | cq->cons_index);
	uar_write(cq->m, UAR, HERMON_UAR_CQ, arm | cq->number);
	uar_write(cq->m, UAR, HERMON_UAR_CQ + 4, cq->cons_index);
}

const void *ring_peek(const struct ring *ring)
{
	const u8 *end = ring->slots + (ring->cons_index % ring->entries + 1) * ring->stride;

	if (!(end[-1] & HERMON_ENTRY_OWNER) != !(ring->cons_index & ring->entries))
		return NULL;
	return end - HERMON_ENTRY_SIZE;
}

const void *ring_take(struct ring *ring)
{
	const void *entry = ring_peek(ring);

	if (!entry)
		return NULL;
	ring->cons_index++;
	if (ring->db_record)
		ring->db_record->set_ci = to_be32(ring->cons_index);
	else
		eq_ring(ring, false);
	return entry;
}

void ring_drain(struct ring *ring)
{
	for (u32 left = ring->entries; left; left--)
		if (!ring_take(ring))
			break;
}

const struct hermon_eqe *expect_event(struct machine *m, enum hermon_event type)
{
	const struct hermon_eqe *eqe = ring_take(&m->events);

	assert_non_null(eqe);
	assert_int_equal(eqe->type, type);
	return eqe;
}

void expect_queue_event(struct machine *m, enum hermon_event type, u32 number)
{
	assert_int_equal(be32(expect_event(m, type)->queue.number), number);
}

static const struct hermon_cqe *expect_success(struct test_qp *qp, struct ring *cq, u8 op)
{
	const struct hermon_cqe *cqe = ring_take(cq);

	assert_non_null(cqe);
	if ((cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR)
		assert_int_equal(cqe->syndrome, HERMON_SYN_NONE);
	assert_int_equal(cqe->owner_op & ~HERMON_ENTRY_OWNER, op);
	assert_int_equal(be32(cqe->qpn), qp->qpn);
	return cqe;
}

const struct hermon_cqe *expect_send(struct test_qp *qp, enum hermon_send_op op)
{
	return expect_success(qp, &qp->send_cq, HERMON_CQE_SEND | op);
}

const struct hermon_cqe *expect_receive(struct test_qp *qp, enum hermon_recv_op op, u32 len)
{
	const struct hermon_cqe *cqe = expect_success(qp, &qp->recv_cq, op);

	assert_int_equal(be32(cqe->len), len);
	return cqe;
}

const struct hermon_cqe *expect_error(struct ring *cq, enum hermon_syndrome syndrome)
{
	const struct hermon_cqe *cqe = ring_take(cq);

	assert_non_null(cqe);
	assert_int_equal(cqe->owner_op & HERMON_CQE_OP, HERMON_CQE_OP_ERROR);
	assert_int_equal(cqe->syndrome, syndrome);
	return cqe;
}

struct hermon_mpt mpt_prepare(struct machine *m, const void *buf, size_t len, u32 rights)
{
	return (struct hermon_mpt) {
		.flags = to_be32(HERMON_MPT_STATUS | HERMON_MPT_REGION | rights),
		.key = to_be32(m->next_mpt++),
		.pd = to_be32(PD),
		.start = to_be64(iova(m, buf)),
		.length = to_be64(len),
		.mtt_lo = to_be32(mtt_map(m, buf, len)),
		.page_shift = to_be32(HERMON_PAGE_SHIFT),
	};
}

u32 mpt_enable(struct machine *m, const struct hermon_mpt *mpt)
{
	u32 field = be32(mpt->key);

	assert_ok(FW(m, SW2HW_MPT, 0, field % BIT(LOG_MPTS), BOX(m, *mpt)));
	return field << 8 | field >> 24;
}

u32 region_create(struct machine *m, const void *buf, size_t len, u32 rights)
{
	struct hermon_mpt mpt = mpt_prepare(m, buf, len, rights);

	return mpt_enable(m, &mpt);
}

static u8 shape(u32 stride)
{
	return FIELD_PREP(HERMON_QPC_LOG_WQES, __builtin_ctz(WQES)) |
	       __builtin_ctz(stride / HERMON_SEG_SIZE);
}

static void stamp(struct test_qp *qp, u32 n)
{
	for (u32 at = HERMON_WQEBB_SIZE; at < SQ_STRIDE; at += HERMON_WQEBB_SIZE)
		store_be(qp->sq + n % WQES * SQ_STRIDE + at, 4, HERMON_SQ_STAMP);
}

void sq_clear(struct test_qp *qp)
{
	for (u32 n = 0; n < WQES; n++) {
		store_be(qp->sq + n * SQ_STRIDE, 4, HERMON_WQE_OWNER);
		stamp(qp, n);
	}
}

void qp_prepare(struct machine *m, struct test_qp *qp, enum hermon_service service)
{
	const size_t size = WQES * (SQ_STRIDE + RQ_STRIDE);
	const u32 depth = FIELD_PREP(HERMON_QPC_LOG_RD, 2);

	*qp = (struct test_qp) { .m = m, .qpn = m->next_qpn++, .sq = ram_alloc(m, size) };
	qp->rq = qp->sq + WQES * SQ_STRIDE;
	sq_clear(qp);
	qp->db_record = ram_alloc(m, sizeof(*qp->db_record));
	qp->data = ram_alloc(m, DATA_SIZE);
	qp->key = region_create(m, qp->data, DATA_SIZE, ALL_RIGHTS);
	cq_create(m, &qp->send_cq, 7);
	cq_create(m, &qp->recv_cq, 7);

	qp->ctx = (struct hermon_qpc) {
		.flags = to_be32(FIELD_PREP(HERMON_QPC_SERVICE, service) | HERMON_QPC_MIG_STATE),
		.pd = to_be32(PD),
		.mtu_msg = FIELD_PREP(HERMON_QPC_MTU, service == HERMON_ST_UD ? 4 : 1) | 30,
		.rq_size_stride = shape(RQ_STRIDE),
		.sq_size_stride = shape(SQ_STRIDE),
		.uar = to_be32(UAR),
		.path.timeout = FIELD_PREP(HERMON_PATH_TIMEOUT, 10),
		.path.sched_queue = HERMON_SCHED_DATA,
		.requester = to_be32(depth | HERMON_QPC_RETRIES | HERMON_QPC_RNR_RETRIES |
				     HERMON_QPC_FAST_REG),
		.send_psn = to_be32(FIRST_PSN),
		.send_cqn = to_be32(qp->send_cq.number),
		.responder = to_be32(depth | HERMON_QPC_REMOTE_READ | HERMON_QPC_REMOTE_WRITE |
				     HERMON_QPC_REMOTE_ATOMIC),
		.rnr_psn = to_be32(FIELD_PREP(HERMON_QPC_RNR_TIMER, RNR_CODE) | FIRST_PSN),
		.recv_cqn = to_be32(qp->recv_cq.number),
		.db_addr = to_be64(bus(m, qp->db_record)),
		.qkey = to_be32(QKEY),
		.ring = ring_addr(m, qp->sq, size),
	};
}

u8 qp_modify(struct test_qp *qp, u16 opcode, u32 optional)
{
	struct hermon_qp_mailbox box = { .opt_param_mask = to_be32(optional), .qpc = qp->ctx };

	return command(qp->m, opcode, opcode == HERMON_CMD_2RST_QP ? HERMON_2RST_NO_MAILBOX : 0,
		       qp->qpn, BOX(qp->m, box));
}

void qp_connect(struct test_qp *qp, u16 dlid, u32 remote_qpn)
{
	qp->ctx.path.dlid = to_be16(dlid);
	qp->ctx.remote_qpn = to_be32(remote_qpn);
	assert_ok(qp_modify(qp, HERMON_CMD_RST2INIT_QP, 0));
	assert_ok(qp_modify(qp, HERMON_CMD_INIT2RTR_QP, 0));
	assert_ok(qp_modify(qp, HERMON_CMD_RTR2RTS_QP, 0));
}

struct hermon_qpc qp_query(struct test_qp *qp)
{
	assert_ok(FW(qp->m, QUERY_QP, 0, qp->qpn, 0));
	return ((struct hermon_qp_mailbox *)qp->m->outbox)->qpc;
}

enum hermon_qp_state qp_state(struct test_qp *qp)
{
	return FIELD_GET(HERMON_QPC_STATE, be32(qp_query(qp).flags));
}

struct hermon_data_seg data_seg(struct test_qp *qp, u32 at, u32 len)
{
	return (struct hermon_data_seg) {
		to_be32(len), to_be32(qp->key), to_be64(data_addr(qp, at))
	};
}

struct hermon_ud_seg ud_seg(u16 dlid, u32 qpn)
{
	return (struct hermon_ud_seg) {
		.av.port_pd = to_be32(FIELD_PREP(HERMON_AV_PORT, 1) | PD),
		.av.dlid = to_be16(dlid),
		.qpn = to_be32(qpn),
		.qkey = to_be32(QKEY),
	};
}

struct hermon_ctrl_seg *sq_write(struct test_qp *qp, const struct work *work)
{
	struct hermon_ctrl_seg *ctrl = (void *)(qp->sq + qp->sends % WQES * SQ_STRIDE);
	struct hermon_raddr_seg raddr = { to_be64(work->raddr), to_be32(work->rkey) };
	struct hermon_data_seg data = data_seg(qp, work->at, work->len);
	u8 *at = (u8 *)(ctrl + 1);

	if (work->lkey)
		data.lkey = to_be32(work->lkey);
	if (work->rkey)
		at = mempcpy(at, &raddr, sizeof(raddr));
	if (work->seg)
		at = mempcpy(at, work->seg, work->seg_len);
	if (work->len)
		at = mempcpy(at, &data, sizeof(data));
	*ctrl = (struct hermon_ctrl_seg) {
		.owner_op = to_be32(work->op | (qp->sends++ & WQES ? HERMON_WQE_OWNER : 0)),
		.size = to_be32((at - (u8 *)ctrl) / HERMON_SEG_SIZE |
				(work->fenced ? HERMON_WQE_FENCE : 0)),
		.flags = to_be32(work->flags | (work->unsignalled ? 0 : HERMON_WQE_SIGNAL)),
		.imm = to_be32(work->imm),
	};
	if (work->op == HERMON_OP_FAST_REG || work->op == HERMON_OP_LOCAL_INV ||
	    work->op == HERMON_OP_BIND)
		ctrl->flags |= to_be32(HERMON_WQE_STRONG_ORDER);
	stamp(qp, qp->sends + HERMON_SQ_PREFETCH / SQ_STRIDE);
	return ctrl;
}

void sq_ring(struct test_qp *qp)
{
	uar_write(qp->m, UAR, HERMON_UAR_SEND, FIELD_PREP(HERMON_SEND_DB_QPN, qp->qpn));
}

void post_send(struct test_qp *qp, const struct work *work)
{
	sq_write(qp, work);
	sq_ring(qp);
}

struct hermon_data_seg *post_receive(struct test_qp *qp, u32 at, u32 len)
{
	struct hermon_data_seg *segs = (void *)(qp->rq + qp->receives % WQES * RQ_STRIDE);

	segs[0] = data_seg(qp, at, len);
	for (size_t i = 1; i < RQ_STRIDE / sizeof(*segs); i++)
		segs[i] = (struct hermon_data_seg) { .lkey = to_be32(HERMON_INVALID_LKEY) };
	*qp->db_record = to_be32(++qp->receives & UINT16_MAX);
	return segs;
}
