// SPDX-License-Identifier: GPL-2.0-only
/* A storm on an Ethernet port: bad frames from the cable, bad WQEs, and bad settings. */
#include "ethernet.h"
#include "storm.h"

#define STEPS_PER_STORM	300

static struct machine *m;
static struct tap *tap;
/* Two members of the RSS QP. The second also has WQEs of any length, in slots of one WQEBB. */
static struct test_qp qps[2], rss_qp;

/* A TCP frame, perhaps with a tag or as IPv6, and with a few bytes of its headers changed. */
static u32 write_odd_frame(u8 *frame)
{
	u32 len = TCP_HEADERS + random_below(BIT(random_below(12)));

	write_tcp_frame(frame, len);
	if (!random_below(4)) {
		store_be(frame + FRAME_TYPE_AT, 2, ETH_P_IPV6);
		frame[ETH_HLEN] = 0x60;
		store_be(frame + ETH_HLEN + 4, 2, len - TCP_HEADERS);
		frame[ETH_HLEN + 6] = random_below(2) ? 6 : random_below(64);
	}
	if (!random_below(4)) {
		memmove(frame + FRAME_TYPE_AT + VLAN_TAG_SIZE, frame + FRAME_TYPE_AT, len);
		store_be(frame + FRAME_TYPE_AT, 2, random_below(2) ? ETH_P_8021Q : ETH_P_8021AD);
	}
	mutate(frame, TCP_HEADERS);
	return len;
}

static void bad_frame(struct test_qp *qp)
{
	static u8 frame[MAX_FRAME_SIZE];
	struct hermon_data_seg *seg = post_receive(qp, 0, DATA_SIZE);

	if (!random_below(8))
		mutate(seg, RQ_STRIDE);
	tap_send(tap, frame, write_odd_frame(frame));
}

static void bad_wqe(struct test_qp *qp)
{
	u32 flags = HERMON_WQE_NO_ICRC | (random_below(2) ? HERMON_WQE_IP_CSUM : 0) |
		    (random_below(2) ? HERMON_WQE_L4_CSUM : 0);
	struct work work = { HERMON_OP_SEND, flags, .len = write_odd_frame(qp->data) };
	struct hermon_ctrl_seg *ctrl;
	u8 lso[64];

	if (random_below(2)) {
		store_be(lso, 2, random_below(2) ? 1000 : odd_number());
		store_be(lso + 2, 2, TCP_HEADERS);
		memcpy(lso + 4, qp->data, sizeof(lso) - 4);
		work = (struct work) { HERMON_OP_LSO | HERMON_WQE_BIG_LSO_HEADER, flags, SEG(lso),
				       .len = work.len };
	}
	ctrl = sq_write(qp, &work);
	if (random_below(2))
		mutate(ctrl, 96);
	sq_ring(qp);
}

static void bad_setting(struct test_qp *qp)
{
	static const u16 opcodes[] = {
		HERMON_CMD_SET_PORT, HERMON_CMD_SET_VLAN_FLTR, HERMON_CMD_SET_MCAST_FLTR,
		HERMON_CMD_DUMP_ETH_STATS, HERMON_CMD_ACCESS_REG, HERMON_CMD_UPDATE_QP,
		HERMON_CMD_SENSE_PORT, HERMON_CMD_WRITE_MCG, HERMON_CMD_GET_OP_REQ,
	};

	if (random_below(4))
		return;
	memset(m->inbox, 0, PAGE);
	for (u32 n = random_below(16); n; n--)
		mutate(m->inbox, 0x24);
	try_command(m, opcodes[random_below(ARRAY_SIZE(opcodes))], random_below(5),
		    random_below(2) ? random_below(4) << 8 | 1 : qp->qpn, bus(m, m->inbox));
}

static void restart_qp(struct test_qp *qp)
{
	try_restart(random_below(4) ? qp : &rss_qp, !random_below(3));
}

static void set_up(void)
{
	m = machine_with_tap(&tap);
	for_each(qp, qps)
		eth_qp_prepare(m, qp);
	/* The queue keeps its size, so every fourth WQEBB starts one of the rig's WQEs. */
	qps[1].ctx.sq_size_stride = FIELD_PREP(HERMON_QPC_LOG_WQES, __builtin_ctz(4 * WQES)) |
				    (HERMON_WQEBB_SHIFT - HERMON_SEG_SHIFT);
	for_each(qp, qps)
		qp_connect(qp, 0, 0);
	rss_prepare(m, &rss_qp, qps[0].qpn, 1)->fields |= HERMON_RSS_IPV6 | HERMON_RSS_TCP6;
	qp_connect(&rss_qp, 0, 0);
	open_ethernet(m, rss_qp.qpn);
}

void ethernet_storm(struct choices script)
{
	static void (*const actions[])(struct test_qp *qp) = {
		bad_frame, bad_frame, bad_frame, bad_wqe, bad_wqe, bad_setting, restart_qp,
	};

	set_up();
	choices = script;
	card_set_stress(m->card, random_below(2));
	for (int step = 0; step < STEPS_PER_STORM && (choices.left || !script.next); step++) {
		struct test_qp *qp = &qps[random_below(ARRAY_SIZE(qps))];

		actions[random_below(ARRAY_SIZE(actions))](qp);
		count_completions(&qp->send_cq);
		count_completions(&qp->recv_cq);
		ring_drain(&m->events);
	}
	end_storm(m);
}
