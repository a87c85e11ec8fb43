// SPDX-License-Identifier: GPL-2.0-only
/*
 * hermonctl selftest. It makes objects of its own, changes no setting, and
 * addresses only the port's own LID. That leaves out multicast, whose packets
 * would also go to the fabric. An Ethernet port gets its driver's own tests.
 */
#include <poll.h>
#include <unistd.h>

#include "loopback.h"

#define LONG_MESSAGE	(BUFFER_SIZE - 100)
#define SHORT_MESSAGE	200
#define FULL_MEMBER	0x8000

static bool transfer(struct loopback *lb, int opcode)
{
	return loopback_transfer(lb, &(struct ibv_send_wr) { .opcode = opcode },
				 lb->ah ? SHORT_MESSAGE : LONG_MESSAGE);
}

static bool send_inline(struct loopback *lb, int opcode)
{
	struct ibv_send_wr wr = { .opcode = opcode, .send_flags = IBV_SEND_INLINE };

	return loopback_transfer(lb, &wr, INLINE_SIZE);
}

static bool atomic(struct loopback *lb, int opcode)
{
	const u64 before = 0x0123456789abcdef, operand = 0x1111111100000001;
	bool adds = opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
	u64 *fetched = (u64 *)lb->local, *target = (u64 *)lb->remote;
	struct ibv_sge sge = { (uintptr_t)fetched, sizeof(*fetched), lb->mr->lkey };
	struct ibv_send_wr wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.wr.atomic = { (uintptr_t)target, adds ? operand : before, operand, lb->rkey },
	};

	*fetched = 0;
	*target = before;
	return loopback_complete(lb, lb->tx, &wr, NULL) &&
	       expect(lb, *fetched == before, "a wrong value was fetched") &&
	       expect(lb, *target == (adds ? before + operand : operand),
		      "a wrong value was stored");
}

static bool bind_window(struct loopback *lb, int type)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = {
			.mr = lb->mr,
			.addr = (uintptr_t)lb->remote,
			.length = BUFFER_SIZE,
			.mw_access_flags = IBV_ACCESS_REMOTE_WRITE,
		},
	};
	struct ibv_send_wr wr = { .opcode = IBV_WR_BIND_MW };

	if (type == IBV_MW_TYPE_1) {
		CALL(lb, ibv_bind_mw, lb->rx, lb->mw, &bind);
		lb->rkey = lb->mw->rkey;
		return loopback_complete(lb, lb->rx, NULL, NULL);
	}
	lb->rkey = ibv_inc_rkey(lb->rkey);
	wr.bind_mw.mw = lb->mw;
	wr.bind_mw.rkey = lb->rkey;
	wr.bind_mw.bind_info = bind.bind_info;
	return loopback_complete(lb, lb->rx, &wr, NULL);
}

static bool window(struct loopback *lb, int type)
{
	if (!CREATE(lb, lb->mw, ibv_alloc_mw, lb->pd, type))
		return false;
	lb->rkey = lb->mw->rkey;
	return bind_window(lb, type) && transfer(lb, IBV_WR_RDMA_WRITE);
}

/* A window of type 2 can be bound again only once it has been invalidated. */
static bool invalidate(struct loopback *lb, int opcode)
{
	struct ibv_send_wr wr = { .opcode = opcode };

	if (!window(lb, IBV_MW_TYPE_2))
		return false;
	wr.invalidate_rkey = lb->rkey;
	return (opcode == IBV_WR_LOCAL_INV ? loopback_complete(lb, lb->rx, &wr, NULL) :
					     loopback_transfer(lb, &wr, SHORT_MESSAGE)) &&
	       bind_window(lb, IBV_MW_TYPE_2) && transfer(lb, IBV_WR_RDMA_WRITE);
}

static bool reregister(struct loopback *lb, int opcode)
{
	u8 *moved = check_alloc(aligned_alloc(BUFFER_SIZE, 2 * BUFFER_SIZE));

	if (!CALL(lb, ibv_rereg_mr, lb->mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, moved,
		  2 * BUFFER_SIZE, 0))
		return false;
	free(lb->local);
	lb->local = moved;
	lb->remote = moved + BUFFER_SIZE;
	lb->rkey = lb->mr->rkey;
	return transfer(lb, opcode);
}

static bool resize(struct loopback *lb, int opcode)
{
	return transfer(lb, opcode) && CALL(lb, ibv_resize_cq, lb->cq, 4 * lb->cq->cqe) &&
	       transfer(lb, opcode);
}

static bool transfer_with_event(struct loopback *lb, int opcode)
{
	struct pollfd channel = { .fd = lb->channel->fd, .events = POLLIN };
	struct ibv_cq *cq;
	void *context;

	if (!CALL(lb, ibv_req_notify_cq, lb->cq, 0) || !transfer(lb, opcode) ||
	    !expect(lb, poll(&channel, 1, 1000 * WAIT_SECONDS) > 0, "no completion event") ||
	    !CALL(lb, ibv_get_cq_event, lb->channel, &cq, &context))
		return false;
	ibv_ack_cq_events(cq, 1);
	return true;
}

#define TYPE_2	(IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B)

static const struct test {
	const char *name;
	enum ibv_qp_type type;
	bool (*run)(struct loopback *lb, int arg);
	int arg;
	u32 needs;			/* device_cap_flags of which one must be set, or 0 */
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
	{ "completion event", IBV_QPT_RC, transfer_with_event, IBV_WR_SEND },
};

static bool card_supports(const struct ibv_device_attr *device, const struct test *test)
{
	return (!test->needs || (device->device_cap_flags & test->needs)) &&
	       (!test->shared || device->max_srq) &&
	       (test->run != atomic || device->atomic_cap != IBV_ATOMIC_NONE);
}

static bool test_port(const struct port *port, FILE *out, const char *prefix)
{
	bool passed = true;

	for (const struct test *test = tests; test < tests + ARRAY_SIZE(tests); test++) {
		const char *result = "not supported by the card";
		struct loopback lb = { port };

		if (card_supports(&port->device, test)) {
			if (loopback_open(&lb, test->type, test->shared))
				test->run(&lb, test->arg);
			result = loopback_close(&lb) ? "ok" : format("FAILED: %s", lb.error);
			passed &= !lb.error;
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

/* Fills in @port's attributes and P_Key index. Returns why it cannot be tested, or NULL. */
static const char *prepare_port(struct port *port, const char *interface)
{
	__be16 pkey;

	if (ibv_query_port(port->ctx, port->number, &port->attr))
		return "it cannot be queried";
	if (port->attr.link_layer == IBV_LINK_LAYER_ETHERNET) {
		if (!interface)
			return "it runs Ethernet, and has no interface in this namespace";
		if (!read_number(interface, "carrier"))
			return "it runs Ethernet, and has no link";
		return geteuid() ? "it runs Ethernet, which only root can test" : NULL;
	}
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
		const char *interface = interface_dir(card, port.number);
		const char *reason = prepare_port(&port, interface);

		if (reason)
			fprintf(out, "%sport %u: not tested: %s\n", prefix, port.number, reason);
		else if (interface)
			passed &= test_interface(interface, out,
						 format("%sport %u: ", prefix, port.number));
		else
			passed &= test_port(&port, out, prefix);
		tested |= !reason;
	}
	ibv_close_device(port.ctx);
	return passed && tested;
}
