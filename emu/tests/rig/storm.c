// SPDX-License-Identifier: GPL-2.0-only
/*
 * A storm is a seeded run of bad input to a running card. Wholly random input fails the first
 * check, so most of this is valid input with a few bits changed. A storm fails if a sanitizer
 * reports an error, the card never becomes idle, or a limit on memory or time is exceeded.
 */
#include "storm.h"

#define STEPS_PER_STORM	300

static const enum hermon_service services[] = {
	HERMON_ST_RC, HERMON_ST_RC, HERMON_ST_RC, HERMON_ST_UC, HERMON_ST_UD, HERMON_ST_MLX,
};

static struct machine *m;
static struct test_qp qps[ARRAY_SIZE(services)];
static u32 psns[ARRAY_SIZE(services)];
unsigned long storm_successes, storm_failures;

#define PICK(array)	((array)[random_below(ARRAY_SIZE(array))])

/* A number that is small, large or at a boundary. */
u32 odd_number(void)
{
	static const u32 edges[] = { 0, 1, 0xff, 0xffff, 0xffffff, BIT(31), UINT32_MAX };

	return random_below(4) ? random_below(BIT_ULL(random_below(33))) : PICK(edges);
}

void mutate(void *object, size_t len)
{
	for (u32 n = random_below(3); n; n--) {
		u8 *byte = (u8 *)object + random_below(len);

		*byte = random_below(2) ? *byte ^ BIT(random_below(8)) : odd_number();
	}
}

/* The card may have been reset or switched off, so nothing is expected of it. */
static void try_command(u16 opcode, u8 op_mod, u32 in_mod, u64 in)
{
	command_post(m, opcode | FIELD_PREP(HERMON_HCR_OP_MOD, op_mod) |
		     (random_below(4) ? 0 : HERMON_HCR_EVENT), in_mod, in, bus(m, m->outbox), 0);
}

static void try_transition(struct test_qp *qp, u16 opcode, bool mutated)
{
	struct hermon_qp_mailbox box = { .qpc = qp->ctx };

	if (mutated) {
		box.opt_param_mask = to_be32(odd_number());
		mutate(&box, sizeof(box));
	}
	try_command(opcode, 0, qp->qpn, BOX(m, box));
}

/* Errors soon stop every QP, and a storm on stopped QPs would prove little. */
static void restart_qp(struct test_qp *qp)
{
	bool mutated = !random_below(3);

	try_command(HERMON_CMD_2RST_QP, HERMON_2RST_NO_MAILBOX, qp->qpn, 0);
	for (int i = 0; i < WQES; i++)
		store_be(qp->sq + i * SQ_STRIDE, 4, HERMON_WQE_OWNER);
	qp->sends = 0;
	qp->receives = 0;
	psns[qp - qps] = FIRST_PSN;
	post_receive(qp, 0, DATA_SIZE);
	try_transition(qp, HERMON_CMD_RST2INIT_QP, mutated);
	try_transition(qp, HERMON_CMD_INIT2RTR_QP, mutated);
	try_transition(qp, HERMON_CMD_RTR2RTS_QP, mutated);
}

static void bad_wqe(struct test_qp *qp)
{
	static const enum hermon_send_op ops[] = {
		HERMON_OP_SEND, HERMON_OP_SEND, HERMON_OP_SEND_INV, HERMON_OP_RDMA_WRITE_IMM,
		HERMON_OP_RDMA_READ, HERMON_OP_CMP_SWAP, HERMON_OP_MASKED_CMP_SWAP, HERMON_OP_LSO,
		HERMON_OP_BIND, HERMON_OP_FAST_REG, HERMON_OP_LOCAL_INV,
	};
	const struct hermon_ud_seg ud = ud_seg(CARD_LID, qp->qpn);
	struct work work = { .op = PICK(ops), .len = random_below(BIT(random_below(16))) };
	u32 keys[12] = {};

	if (services[qp - qps] == HERMON_ST_UD) {
		work = (struct work) { random_below(2) ? HERMON_OP_SEND : work.op, SEG(ud),
				       .len = work.len, .flags = odd_number() };
	} else if (work.op >= HERMON_OP_BIND) {
		for (int i = 1; i < 4; i++)
			keys[i] = htobe32(PICK(qps).key);
		work = (struct work) { work.op, SEG(keys) };
	} else if (work.op != HERMON_OP_SEND && work.op != HERMON_OP_SEND_INV) {
		work.raddr = data_addr(qp, 0);
		work.rkey = qp->key;
		if (work.op > HERMON_OP_RDMA_READ) {
			work.seg = keys;
			work.seg_len = work.op == HERMON_OP_CMP_SWAP ? 16 : 32;
			work.len = 8;
		}
	}
	mutate(sq_write(qp, &work), 96);
	sq_ring(qp);
}

static void bad_receive(struct test_qp *qp)
{
	mutate(post_receive(qp, 0, DATA_SIZE), RQ_STRIDE);
}

static void bad_packet(struct test_qp *qp)
{
	static const u8 transports[] = { TRANSPORT_RC, TRANSPORT_RC, TRANSPORT_UC, TRANSPORT_UD };
	u32 len = random_below(2) ? MTU : random_below(2 * MTU);
	struct headers h = {
		.opcode = PICK(transports) | random_below(32), .psn = psns[qp - qps],
		.addr = data_addr(qp, 0), .rkey = qp->key, .ack_req = true,
		.dma_len = random_below(2) ? len : odd_number(), .syndrome = odd_number(),
	};

	psns[qp - qps] += random_below(2);
	mutate(&h.qkey, offsetof(struct headers, traits) - offsetof(struct headers, qkey));
	inject(qp, &h, qp->data, len);
}

/* Mutates a packet after building it, so that even its length fields can be wrong. */
static void bad_frame(struct test_qp *qp)
{
	struct headers h = {
		.opcode = random_below(256), .slid = PROBE_LID, .dlid = CARD_LID,
		.pkey = PKEY_DEFAULT, .dest_qp = random_below(2) ? qp->qpn : random_below(2),
		.has_grh = random_below(2), .vl = random_below(2) ? 0 : VL_MANAGEMENT,
	};
	u32 len = random_below(2) ? sizeof(struct mad) : random_below(MTU);
	struct packet *pkt;
	u8 *payload;

	pkt = lrh_build(&h, len, &payload);
	fill_random(payload, len);
	mutate(pkt->data, MIN(pkt->len, MAX_HEADERS));
	if (!random_below(8))
		pkt->len = LRH_SIZE + random_below(pkt->len - LRH_SIZE);
	port_send(container_of(card_port(m->card, 1)->link.peer, struct ib_port, link), pkt);
	settle();
}

static void bad_memory(struct test_qp *qp)
{
	const struct { void *at; size_t len; } places[] = {
		{ qp->db_record, sizeof(*qp->db_record) },
		{ qp->send_cq.db_record, sizeof(struct hermon_cq_db) },
		{ m->tables[DMPT] + (qp->key >> 8) * sizeof(struct hermon_mpt),
		  sizeof(struct hermon_mpt) },
		{ m->tables[MTT], m->next_mtt * sizeof(__be64) },
		{ m->tables[MGM], MGM_SIZE << LOG_MGMS },
	};
	size_t i = random_below(ARRAY_SIZE(places));

	mutate(places[i].at, places[i].len);
}

static void bad_command(struct test_qp *qp)
{
#define OPCODE(name, ...)	HERMON_CMD_##name,
	static const u16 opcodes[] = { HERMON_COMMANDS(OPCODE) };
	const u32 numbers[] = { qp->qpn, qp->send_cq.number, qp->key >> 8, 1, 8, 64, odd_number() };
	const u64 inputs[] = { odd_number(), TABLE_BASE(random_below(NUM_TABLES)) };
	u16 opcode = PICK(opcodes);

	if (opcode == HERMON_CMD_CLOSE_HCA && random_below(8))
		return;
	if (random_below(2))
		fill_random(m->inbox, PAGE);
	try_command(opcode, random_below(2) ? 0 : random_below(3), PICK(numbers),
		    random_below(3) ? bus(m, m->inbox) : PICK(inputs));
}

static void bad_context(struct test_qp *qp)
{
	static const u16 transitions[] = {
		HERMON_CMD_RTS2RTS_QP, HERMON_CMD_RTS2SQD_QP, HERMON_CMD_SQD2SQD_QP,
		HERMON_CMD_SQD2RTS_QP, HERMON_CMD_SQERR2RTS_QP,
	};
	struct ring spare;
	struct hermon_cqc cqc = cq_prepare(m, &spare, 4);
	struct hermon_eqc eqc = eq_prepare(m, &spare, 4, 0);
	struct hermon_mpt mpt = mpt_prepare(m, qp->data, PAGE, ALL_RIGHTS);

	mutate(&cqc, sizeof(cqc));
	mutate(&eqc, sizeof(eqc));
	mutate(&mpt, sizeof(mpt));
	try_transition(qp, PICK(transitions), true);
	try_command(HERMON_CMD_SW2HW_EQ, 0, m->next_eqn, BOX(m, eqc));
	try_command(HERMON_CMD_SW2HW_MPT, 0, m->next_mpt - 1, BOX(m, mpt));
	try_command(random_below(2) ? HERMON_CMD_MODIFY_CQ : HERMON_CMD_SW2HW_CQ, random_below(2),
		    random_below(4) ? m->next_cqn - 1 : qp->recv_cq.number, BOX(m, cqc));
}

static void bad_mad(struct test_qp *qp)
{
	struct mad mad = mad_request(random_below(4) ? MAD_CLASS_SMP : MAD_CLASS_PERF,
				     MAD_GET + random_below(2), 0x10 + random_below(16),
				     odd_number());

	mutate(&mad, 32);
	if (random_below(2))
		fill_random(mad.perf_data, sizeof(mad.perf_data));
	try_command(HERMON_CMD_MAD_IFC, random_below(8), 2, BOX(m, mad));
}

static void bad_register(struct test_qp *qp)
{
	static const u32 doorbells[] = {
		HERMON_UAR_SEND, HERMON_UAR_CQ, HERMON_UAR_CQ + 4, HERMON_UAR_EQ, 4,
	};
	const u32 uars[] = { UAR, 2, 1024 + UAR, random_below(card_models->uar_bar_size / PAGE) };
	const u32 values[] = {
		odd_number(), qp->qpn << 8, odd_number() << 24 | qp->send_cq.number
	};

	uar_write(m, PICK(uars), PICK(doorbells), PICK(values));
	reg_write(m, random_below(HERMON_BAR_CTRL_SIZE / 4) * 4, odd_number());
	reg_read(m, random_below(HERMON_BAR_CTRL_SIZE - 3));
	config_write(m, 8 + random_below(0x200), 1, odd_number() & 0x7f);
}

static void let_time_pass(struct test_qp *qp)
{
	pass_time(random_below(2 * TIMEOUT_NS));
}

void count_completions(struct ring *cq)
{
	const struct hermon_cqe *cqe;

	for (u32 n = 0; n < cq->entries && (cqe = ring_take(cq)); n++) {
		if ((cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR)
			storm_failures++;
		else
			storm_successes++;
	}
}

static const struct action {
	void (*act)(struct test_qp *qp);
	unsigned int aims;
} actions[] = {
	{ bad_wqe, AT_WQES }, { bad_wqe, AT_WQES }, { bad_wqe, AT_WQES },
	{ bad_wqe, AT_WQES | AT_PACKETS }, { bad_receive, AT_WQES },
	{ bad_receive, AT_WQES | AT_PACKETS }, { bad_register, AT_WQES },
	{ bad_packet, AT_PACKETS }, { bad_packet, AT_PACKETS },
	{ bad_packet, AT_PACKETS | AT_WQES }, { bad_frame, AT_PACKETS },
	{ bad_memory, AT_MAILBOXES | AT_WQES }, { bad_command, AT_MAILBOXES },
	{ bad_context, AT_MAILBOXES }, { bad_mad, AT_MAILBOXES },
	{ restart_qp, AT_ALL }, { restart_qp, AT_ALL }, { restart_qp, AT_ALL },
	{ let_time_pass, AT_ALL },
};

void end_storm(struct machine *machine)
{
	choices.left = 0;
	card_set_stress(machine->card, false);
	card_power_cycle(machine->card);
	was_violated(machine);
	enable_pci(machine);
	start_firmware(machine);
	assert_ok(FW(machine, NOP, 0, 0, 0));
}

void storm(unsigned int aim, struct choices script)
{
	m = machine_with_probe();
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++) {
		qp_prepare(m, &qps[i], services[i]);
		if (services[i] == HERMON_ST_MLX)
			qps[i].qpn = SPECIAL_QPN + 2;
		/* The first two talk to themselves, and the others to the probe. */
		qp_connect(&qps[i], i < 2 ? CARD_LID : PROBE_LID, qps[i].qpn);
		psns[i] = FIRST_PSN;
	}
	choices = script;
	card_set_stress(m->card, random_below(2));
	for (int step = 0; step < STEPS_PER_STORM && (choices.left || !script.next); step++) {
		const struct action *action = &PICK(actions);
		struct test_qp *qp = &PICK(qps);

		if (action->aims & aim)
			action->act(qp);
		count_completions(&qp->send_cq);
		count_completions(&qp->recv_cq);
		ring_drain(&m->events);
		probe_drain();
	}
	end_storm(m);
}
