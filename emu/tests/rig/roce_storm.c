// SPDX-License-Identifier: GPL-2.0-only
/* A storm on a RoCE port with managed steering: bad packets, paths, tables and rules. */
#include "emu/eth/roce.h"
#include "ethernet.h"
#include "storm.h"

#define STEPS_PER_STORM	300
#define LONGEST_HEADERS	110

static struct machine *m;
static struct tap *tap;
/* Each is connected to itself, by way of the tap. The last one is a raw QP. */
static struct test_qp qps[5];

static void odd_request(struct test_qp *qp)
{
	static const u8 ops[] = {
		HERMON_OP_SEND, HERMON_OP_SEND_IMM, HERMON_OP_RDMA_WRITE, HERMON_OP_RDMA_READ,
	};
	struct work work = { ops[random_below(ARRAY_SIZE(ops))], .len = random_below(3 * MTU) };
	struct hermon_ud_seg ud = ud_seg(0, qp->qpn);
	struct hermon_ctrl_seg *ctrl;

	if (qp == &qps[3]) {
		ud.av.sgid_index = random_below(3);
		memcpy(ud.av.dgid, qps[ud.av.sgid_index].ctx.path.dgid, sizeof(ud.av.dgid));
		work = (struct work) { HERMON_OP_SEND, SEG(ud), .len = work.len };
	} else if (work.op == HERMON_OP_RDMA_WRITE || work.op == HERMON_OP_RDMA_READ) {
		work.raddr = data_addr(qp, 0);
		work.rkey = qp->key;
	}
	post_receive(qp, 0, DATA_SIZE);
	ctrl = sq_write(qp, &work);
	if (!random_below(8))
		mutate(ctrl, 96);
	sq_ring(qp);
	settle();
}

/* Most changed packets get a good ICRC, or the card would look no further. */
static void odd_packet(struct test_qp *qp)
{
	static u8 frame[MAX_FRAME_SIZE];
	struct packet *pkt;
	struct headers h;
	u32 len;

	if (!tap->frames)
		return;
	len = reflect_last_frame(tap, frame);
	if (random_below(3))
		mutate(frame, MIN(len, LONGEST_HEADERS));
	if (!random_below(8))
		len = ETH_HLEN + random_below(len - ETH_HLEN);
	pkt = frame_alloc(len);
	memcpy(pkt->data, frame, len);
	if (random_below(8) && roce_parse(pkt, &h))
		roce_seal(pkt);
	tap_send(tap, pkt->data, len);
	free(pkt);
}

static void odd_rule(struct test_qp *qp)
{
	struct test_rule rule = tcp_rule(qp->qpn, random_below(4));
	u8 frame[2 * TCP_HEADERS];

	rule.header.type = random_below(2) ? random_below(9) : HERMON_RULE_MATCH;
	if (random_below(2))
		mutate(&rule, sizeof(rule));
	try_command(m, HERMON_CMD_FLOW_ATTACH, 0,
		    random_below(4) ? sizeof(rule) / sizeof(__be32) : random_below(64),
		    BOX(m, rule));
	try_command(m, HERMON_CMD_FLOW_DETACH, 0, 0, random_below(16) * (BIT_ULL(32) + 1));
	write_tcp_frame(frame, sizeof(frame));
	mutate(frame, TCP_HEADERS);
	tap_send(tap, frame, sizeof(frame));
}

static void odd_table(struct test_qp *qp)
{
	if (random_below(16))
		return;
	memset(m->inbox, 0, PAGE);
	for (u32 n = random_below(16); n; n--)
		mutate(m->inbox, 0x80);
	try_command(m, HERMON_CMD_SET_PORT, HERMON_SET_PORT_ETH,
		    FIELD_PREP(HERMON_ETH_SETTING, random_below(16)) | 1, bus(m, m->inbox));
}

static void restart_qp(struct test_qp *qp)
{
	try_restart(qp, !random_below(3));
}

static void set_up(void)
{
	m = machine_with_rules(&tap);
	roce_qp_prepare(m, &qps[0], HERMON_ST_RC, HERMON_ROCE_V1);
	roce_qp_prepare(m, &qps[1], HERMON_ST_RC, HERMON_ROCE_V2);
	roce_qp_prepare(m, &qps[2], HERMON_ST_UC, HERMON_ROCE_V2);
	qps[2].ctx.path.sgid_index = 2;
	memcpy(qps[2].ctx.path.dgid, roce_gids[2].gid, sizeof(roce_gids[2].gid));
	roce_qp_prepare(m, &qps[3], HERMON_ST_UD, HERMON_ROCE_V1);
	eth_qp_prepare(m, &qps[4]);
	for_each(qp, qps)
		qp_connect(qp, 0, qp->qpn);
}

void roce_storm(struct choices script)
{
	static void (*const actions[])(struct test_qp *qp) = {
		odd_request, odd_request, odd_packet, odd_packet, odd_packet, odd_rule, odd_table,
		restart_qp,
	};

	set_up();
	choices = script;
	for (int step = 0; step < STEPS_PER_STORM && (choices.left || !script.next); step++) {
		struct test_qp *qp = &qps[random_below(ARRAY_SIZE(qps))];

		actions[random_below(ARRAY_SIZE(actions))](qp);
		for_each(each, qps) {
			count_completions(&each->send_cq);
			count_completions(&each->recv_cq);
		}
		ring_drain(&m->events);
	}
	end_storm(m);
}
