// SPDX-License-Identifier: GPL-2.0-only
/* Setting a loop up, passing checked traffic through it, and taking it down. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"

#define DEPTH		4
#define GRH_SIZE	40
/* With the top bit set, a Q_Key is for privileged programs. */
#define QKEY_BITS	0x7fffffff

enum { SENT = 1, RECEIVED };

bool expect(struct loop *loop, bool condition, const char *fmt, ...)
{
	va_list args;
	char *text;

	if (!condition && !loop->error) {
		va_start(args, fmt);
		loop->error = vasprintf(&text, fmt, args) < 0 ? must(NULL) : text;
		va_end(args);
	}
	return !loop->error;
}

bool called(struct loop *loop, int result, const char *verb)
{
	return expect(loop, !result, "%s: %s", verb, strerror(result > 0 ? result : errno));
}

static void scramble(void *buf, size_t len)
{
	for (ssize_t got; len; buf += got, len -= got) {
		got = getrandom(buf, len, 0);
		if (got < 0)
			err(EXIT_FAILURE, "getrandom");
	}
}

static bool make_srq(struct loop *loop, bool xrc)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_srq_init_attr_ex init = {
		.attr = { .max_wr = DEPTH, .max_sge = 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.pd = loop->pd,
	};

	if (xrc) {
		if (!MAKE(loop, loop->xrcd, ibv_open_xrcd, loop->port->ctx, &domain))
			return false;
		init.comp_mask |= IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
		init.srq_type = IBV_SRQT_XRC;
		init.xrcd = loop->xrcd;
		init.cq = loop->cq;
	}
	return MAKE(loop, loop->srq, ibv_create_srq_ex, loop->port->ctx, &init);
}

static bool make_qps(struct loop *loop, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr_ex tx = {
		.send_cq = loop->cq,
		.recv_cq = loop->cq,
		.cap = { DEPTH, DEPTH, 1, 1, LOOP_INLINE },
		.qp_type = type,
		.sq_sig_all = 1,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = loop->pd,
	}, rx = tx;

	rx.srq = loop->srq;
	if (loop->xrcd)
		rx = (struct ibv_qp_init_attr_ex) {
			.qp_type = IBV_QPT_XRC_RECV,
			.comp_mask = IBV_QP_INIT_ATTR_XRCD,
			.xrcd = loop->xrcd,
		};
	return MAKE(loop, loop->tx, ibv_create_qp_ex, loop->port->ctx, &tx) &&
	       MAKE(loop, loop->rx, ibv_create_qp_ex, loop->port->ctx, &rx);
}

static struct ibv_ah_attr own_address(const struct port *port)
{
	return (struct ibv_ah_attr) { .dlid = port->attr.lid, .port_num = port->number };
}

static bool connect_to(struct loop *loop, struct ibv_qp *qp, const struct ibv_qp *peer)
{
	bool connected = qp->qp_type != IBV_QPT_UD, reliable = connected &&
							       qp->qp_type != IBV_QPT_UC;
	const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT |
				 (connected ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY),
		[IBV_QPS_RTR] = connected * (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
					     IBV_QP_RQ_PSN) |
				reliable * (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN |
				reliable * (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
					    IBV_QP_MAX_QP_RD_ATOMIC),
	};
	struct ibv_qp_attr attr = {
		.path_mtu = loop->port->attr.active_mtu,
		.qkey = loop->qkey,
		.dest_qp_num = peer->qp_num,
		.qp_access_flags = LOOP_ACCESS,
		.ah_attr = own_address(loop->port),
		.pkey_index = loop->port->pkey_index,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 12,
		.port_num = loop->port->number,
		.timeout = 16,
		.retry_cnt = 6,
		.rnr_retry = 6,
	};

	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		if (!CALL(loop, ibv_modify_qp, qp, &attr, IBV_QP_STATE | masks[attr.qp_state]))
			return false;
	return true;
}

/* After a failure too, loop_close() frees what there is. */
bool loop_open(struct loop *loop, enum ibv_qp_type type, bool shared)
{
	struct ibv_ah_attr address = own_address(loop->port);
	struct ibv_context *ctx = loop->port->ctx;
	int access = LOOP_ACCESS;

	if (loop->port->device.device_cap_flags & IBV_DEVICE_MEM_WINDOW)
		access |= IBV_ACCESS_MW_BIND;
	loop->near = must(aligned_alloc(LOOP_HALF, 2 * LOOP_HALF));
	loop->far = loop->near + LOOP_HALF;
	scramble(&loop->qkey, sizeof(loop->qkey));
	loop->qkey &= QKEY_BITS;
	if (!MAKE(loop, loop->pd, ibv_alloc_pd, ctx) ||
	    !MAKE(loop, loop->mr, ibv_reg_mr, loop->pd, loop->near, 2 * LOOP_HALF, access) ||
	    !MAKE(loop, loop->channel, ibv_create_comp_channel, ctx) ||
	    !MAKE(loop, loop->cq, ibv_create_cq, ctx, 2 * DEPTH, NULL, loop->channel, 0))
		return false;
	loop->rkey = loop->mr->rkey;
	return (!shared || make_srq(loop, type == IBV_QPT_XRC_SEND)) && make_qps(loop, type) &&
	       (type != IBV_QPT_UD || MAKE(loop, loop->ah, ibv_create_ah, loop->pd, &address)) &&
	       connect_to(loop, loop->tx, loop->rx) && connect_to(loop, loop->rx, loop->tx);
}

#define RELEASE(loop, verb, object)	((void)((object) && CALL(loop, verb, object)))

bool loop_close(struct loop *loop)
{
	RELEASE(loop, ibv_dealloc_mw, loop->mw);
	RELEASE(loop, ibv_destroy_qp, loop->tx);
	RELEASE(loop, ibv_destroy_qp, loop->rx);
	RELEASE(loop, ibv_destroy_ah, loop->ah);
	RELEASE(loop, ibv_destroy_srq, loop->srq);
	RELEASE(loop, ibv_close_xrcd, loop->xrcd);
	RELEASE(loop, ibv_destroy_cq, loop->cq);
	RELEASE(loop, ibv_destroy_comp_channel, loop->channel);
	RELEASE(loop, ibv_dereg_mr, loop->mr);
	RELEASE(loop, ibv_dealloc_pd, loop->pd);
	/* After a failure the card may still have the memory. */
	if (!loop->error)
		free(loop->near);
	return !loop->error;
}

static bool next_completion(struct loop *loop, struct ibv_wc *wc)
{
	for (int ms = 0; ms < 1000 * LOOP_SECONDS; ms++) {
		int count = ibv_poll_cq(loop->cq, 1, wc);

		if (count)
			return expect(loop, count > 0, "ibv_poll_cq failed") &&
			       expect(loop, !wc->status, "%s", ibv_wc_status_str(wc->status));
		usleep(1000);
	}
	return expect(loop, false, "no completion in %d s", LOOP_SECONDS);
}

/* Posts @wr and waits for it. With @received, also for the receive that it consumes. */
bool loop_complete(struct loop *loop, struct ibv_qp *qp, struct ibv_send_wr *wr,
		   struct ibv_wc *received)
{
	u64 awaited = SENT | (received ? RECEIVED : 0);
	struct ibv_send_wr *bad;
	struct ibv_wc wc;

	if (wr) {
		wr->wr_id = SENT;
		CALL(loop, ibv_post_send, qp, wr, &bad);
	}
	while (awaited && !loop->error && next_completion(loop, &wc)) {
		/* A request of the provider's own has no id. */
		u64 id = wc.wr_id ?: SENT;

		if (expect(loop, id & awaited, "a completion for no request") && id == RECEIVED)
			*received = wc;
		awaited &= ~id;
	}
	return !loop->error;
}

static bool post_receive(struct loop *loop)
{
	struct ibv_sge sge = { (uintptr_t)loop->far, LOOP_HALF, loop->mr->lkey };
	struct ibv_recv_wr wr = { .wr_id = RECEIVED, .sg_list = &sge, .num_sge = 1 }, *bad;

	return loop->srq ? CALL(loop, ibv_post_srq_recv, loop->srq, &wr, &bad) :
			   CALL(loop, ibv_post_recv, loop->rx, &wr, &bad);
}

static void address(struct loop *loop, struct ibv_send_wr *wr)
{
	if (loop->ah) {
		wr->wr.ud.ah = loop->ah;
		wr->wr.ud.remote_qpn = loop->rx->qp_num;
		wr->wr.ud.remote_qkey = loop->qkey;
	} else {
		wr->wr.rdma.remote_addr = (uintptr_t)loop->far;
		wr->wr.rdma.rkey = loop->rkey;
	}
	if (loop->xrcd)
		CALL(loop, ibv_get_srq_num, loop->srq, &wr->qp_type.xrc.remote_srqn);
}

/* Moves @len random bytes by a send, write or read, and compares them. */
bool loop_transfer(struct loop *loop, struct ibv_send_wr *wr, u32 len)
{
	bool imm = wr->opcode == IBV_WR_SEND_WITH_IMM || wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
	bool consumes = wr->opcode != IBV_WR_RDMA_WRITE && wr->opcode != IBV_WR_RDMA_READ;
	struct ibv_sge sge = { (uintptr_t)loop->near, len, loop->mr->lkey };
	u32 skip = loop->ah ? GRH_SIZE : 0;
	struct ibv_send_wr request = *wr;
	struct ibv_wc wc = {};

	scramble(loop->near, 2 * LOOP_HALF);
	if (imm)
		scramble(&request.imm_data, sizeof(request.imm_data));
	request.sg_list = &sge;
	request.num_sge = 1;
	address(loop, &request);
	return (!consumes || post_receive(loop)) &&
	       loop_complete(loop, loop->tx, &request, consumes ? &wc : NULL) &&
	       expect(loop, !consumes || wc.byte_len == skip + len, "%u bytes came, not %u",
		      wc.byte_len, skip + len) &&
	       expect(loop, !imm || wc.imm_data == request.imm_data, "wrong immediate data") &&
	       expect(loop, !memcmp(loop->near, loop->far + skip, len), "the data was damaged");
}
