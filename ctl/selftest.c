// SPDX-License-Identifier: GPL-2.0-only
/*
 * hermonctl selftest. It makes objects of its own, changes no setting, and
 * addresses only the port's own LID. That leaves out multicast, whose packets
 * would also go to the fabric.
 */
#include <poll.h>

#include "loop.h"

#define LONG		(LOOP_HALF - 100)
#define SHORT		200
#define FULL_MEMBER	0x8000

static bool transfer(struct loop *loop, int opcode)
{
	return loop_transfer(loop, &(struct ibv_send_wr) { .opcode = opcode },
			     loop->ah ? SHORT : LONG);
}

static bool send_inline(struct loop *loop, int opcode)
{
	struct ibv_send_wr wr = { .opcode = opcode, .send_flags = IBV_SEND_INLINE };

	return loop_transfer(loop, &wr, LOOP_INLINE);
}

static bool atomic(struct loop *loop, int opcode)
{
	const u64 before = 0x0123456789abcdef, operand = 0x1111111100000001;
	bool adds = opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
	u64 *fetched = (u64 *)loop->near, *target = (u64 *)loop->far;
	struct ibv_sge sge = { (uintptr_t)fetched, sizeof(*fetched), loop->mr->lkey };
	struct ibv_send_wr wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.wr.atomic = { (uintptr_t)target, adds ? operand : before, operand, loop->rkey },
	};

	*fetched = 0;
	*target = before;
	return loop_complete(loop, loop->tx, &wr, NULL) &&
	       expect(loop, *fetched == before, "a wrong value was fetched") &&
	       expect(loop, *target == (adds ? before + operand : operand),
		      "a wrong value was stored");
}

static bool bind_window(struct loop *loop, int type)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { loop->mr, (uintptr_t)loop->far, LOOP_HALF, IBV_ACCESS_REMOTE_WRITE },
	};
	struct ibv_send_wr wr = { .opcode = IBV_WR_BIND_MW };

	if (type == IBV_MW_TYPE_1) {
		CALL(loop, ibv_bind_mw, loop->rx, loop->mw, &bind);
		loop->rkey = loop->mw->rkey;
		return loop_complete(loop, loop->rx, NULL, NULL);
	}
	loop->rkey = ibv_inc_rkey(loop->rkey);
	wr.bind_mw.mw = loop->mw;
	wr.bind_mw.rkey = loop->rkey;
	wr.bind_mw.bind_info = bind.bind_info;
	return loop_complete(loop, loop->rx, &wr, NULL);
}

static bool window(struct loop *loop, int type)
{
	if (!MAKE(loop, loop->mw, ibv_alloc_mw, loop->pd, type))
		return false;
	loop->rkey = loop->mw->rkey;
	return bind_window(loop, type) && transfer(loop, IBV_WR_RDMA_WRITE);
}

/* A window of type 2 can be bound again only once it has been invalidated. */
static bool invalidate(struct loop *loop, int opcode)
{
	struct ibv_send_wr wr = { .opcode = opcode };

	if (!window(loop, IBV_MW_TYPE_2))
		return false;
	wr.invalidate_rkey = loop->rkey;
	return (opcode == IBV_WR_LOCAL_INV ? loop_complete(loop, loop->rx, &wr, NULL) :
					     loop_transfer(loop, &wr, SHORT)) &&
	       bind_window(loop, IBV_MW_TYPE_2) && transfer(loop, IBV_WR_RDMA_WRITE);
}

static bool reregister(struct loop *loop, int opcode)
{
	u8 *moved = must(aligned_alloc(LOOP_HALF, 2 * LOOP_HALF));

	if (!CALL(loop, ibv_rereg_mr, loop->mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, moved,
		  2 * LOOP_HALF, 0))
		return false;
	free(loop->near);
	loop->near = moved;
	loop->far = moved + LOOP_HALF;
	loop->rkey = loop->mr->rkey;
	return transfer(loop, opcode);
}

static bool resize(struct loop *loop, int opcode)
{
	return transfer(loop, opcode) && CALL(loop, ibv_resize_cq, loop->cq, 4 * loop->cq->cqe) &&
	       transfer(loop, opcode);
}

static bool by_event(struct loop *loop, int opcode)
{
	struct pollfd channel = { .fd = loop->channel->fd, .events = POLLIN };
	struct ibv_cq *cq;
	void *context;

	if (!CALL(loop, ibv_req_notify_cq, loop->cq, 0) || !transfer(loop, opcode) ||
	    !expect(loop, poll(&channel, 1, 1000 * LOOP_SECONDS) > 0, "no interrupt came") ||
	    !CALL(loop, ibv_get_cq_event, loop->channel, &cq, &context))
		return false;
	ibv_ack_cq_events(cq, 1);
	return true;
}

#define TYPE_2	(IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B)

static const struct test {
	const char *name;
	enum ibv_qp_type type;
	bool (*run)(struct loop *loop, int arg);
	int arg;
	u32 needs;			/* one of these device flags, if any is given */
	bool shared;			/* receives come from an SRQ */
} tests[] = {
	{ "RC send", IBV_QPT_RC, transfer, IBV_WR_SEND },
	{ "RC send with immediate", IBV_QPT_RC, transfer, IBV_WR_SEND_WITH_IMM },
	{ "RC inline send", IBV_QPT_RC, send_inline, IBV_WR_SEND },
	{ "RDMA write", IBV_QPT_RC, transfer, IBV_WR_RDMA_WRITE },
	{ "RDMA write with immediate", IBV_QPT_RC, transfer, IBV_WR_RDMA_WRITE_WITH_IMM },
	{ "RDMA read", IBV_QPT_RC, transfer, IBV_WR_RDMA_READ },
	{ "compare and swap", IBV_QPT_RC, atomic, IBV_WR_ATOMIC_CMP_AND_SWP },
	{ "fetch and add", IBV_QPT_RC, atomic, IBV_WR_ATOMIC_FETCH_AND_ADD },
	{ "UC send", IBV_QPT_UC, transfer, IBV_WR_SEND },
	{ "UC write with immediate", IBV_QPT_UC, transfer, IBV_WR_RDMA_WRITE_WITH_IMM },
	{ "UD send", IBV_QPT_UD, transfer, IBV_WR_SEND },
	{ "UD send with immediate", IBV_QPT_UD, transfer, IBV_WR_SEND_WITH_IMM },
	{ "shared receive queue", IBV_QPT_RC, transfer, IBV_WR_SEND, .shared = true },
	{ "XRC send", IBV_QPT_XRC_SEND, transfer, IBV_WR_SEND, IBV_DEVICE_XRC, .shared = true },
	{ "window of type 1", IBV_QPT_RC, window, IBV_MW_TYPE_1, IBV_DEVICE_MEM_WINDOW },
	{ "window of type 2", IBV_QPT_RC, window, IBV_MW_TYPE_2, TYPE_2 },
	{ "local invalidate", IBV_QPT_RC, invalidate, IBV_WR_LOCAL_INV, TYPE_2 },
	{ "send with invalidate", IBV_QPT_RC, invalidate, IBV_WR_SEND_WITH_INV, TYPE_2 },
	{ "region re-registration", IBV_QPT_RC, reregister, IBV_WR_RDMA_WRITE },
	{ "CQ resize", IBV_QPT_RC, resize, IBV_WR_SEND },
	{ "completion event", IBV_QPT_RC, by_event, IBV_WR_SEND },
};

static bool card_has(const struct ibv_device_attr *device, const struct test *test)
{
	return (!test->needs || (device->device_cap_flags & test->needs)) &&
	       (!test->shared || device->max_srq) &&
	       (test->run != atomic || device->atomic_cap != IBV_ATOMIC_NONE);
}

static bool test_port(const struct port *port, FILE *out, const char *prefix)
{
	bool passed = true;

	for (const struct test *test = tests; test < tests + ARRAY_SIZE(tests); test++) {
		const char *result = "the card does not have it";
		struct loop loop = { port };

		if (card_has(&port->device, test)) {
			if (loop_open(&loop, test->type, test->shared))
				test->run(&loop, test->arg);
			result = loop_close(&loop) ? "ok" : format("FAILED: %s", loop.error);
			passed &= !loop.error;
		}
		fprintf(out, "%sport %u: %s: %s\n", prefix, port->number, test->name, result);
	}
	return passed;
}

static bool is_full_member(const __be16 *pkey)
{
	const unsigned char *bytes = (const void *)pkey;

	return (bytes[0] << 8 | bytes[1]) > FULL_MEMBER;
}

/* Returns why the port cannot be tested, or NULL. */
static const char *prepare(struct port *port)
{
	__be16 pkey;

	if (ibv_query_port(port->ctx, port->number, &port->attr))
		return "it cannot be queried";
	if (port->attr.link_layer == IBV_LINK_LAYER_ETHERNET)
		return "it is set to Ethernet";
	if (port->attr.state != IBV_PORT_ACTIVE)
		return "it is not active";
	/* Limited members of a partition cannot talk to each other. */
	for (port->pkey_index = 0; port->pkey_index < port->attr.pkey_tbl_len; port->pkey_index++)
		if (!ibv_query_pkey(port->ctx, port->number, port->pkey_index, &pkey) &&
		    is_full_member(&pkey))
			return NULL;
	return "it is a full member of no partition";
}

static struct ibv_context *open_card(const struct card *card)
{
	struct ibv_device **list = card->name ? ibv_get_device_list(NULL) : NULL;

	for (; list && *list; list++)
		if (!strcmp(ibv_get_device_name(*list), card->name))
			return ibv_open_device(*list);
	errno = ENODEV;
	return NULL;
}

/* A card passes if it has a port that can be tested, and nothing fails on any. */
bool run_selftest(const struct card *card, FILE *out, const char *prefix)
{
	struct port port = { open_card(card) };
	bool passed = true, tested = false;

	if (!port.ctx || ibv_query_device(port.ctx, &port.device)) {
		fprintf(out, "%scannot open the card for verbs: %m\n", prefix);
		return false;
	}
	for (port.number = 1; port.number <= port.device.phys_port_cnt; port.number++) {
		const char *obstacle = prepare(&port);

		if (obstacle)
			fprintf(out, "%sport %u: not tested: %s\n", prefix, port.number, obstacle);
		else
			passed &= test_port(&port, out, prefix);
		tested |= !obstacle;
	}
	ibv_close_device(port.ctx);
	return passed && tested;
}
