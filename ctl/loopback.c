// SPDX-License-Identifier: GPL-2.0-only
/* The self-test's loopback connection: setting it up, verified transfers, and tearing it down. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "loopback.h"

#define DEPTH		4
#define GRH_SIZE	40
/* A Q_Key with the top bit set is a controlled one, which only privileged programs may use. */
#define QKEY_BITS	0x7fffffff

/* Work request ids, which are also bits in a mask of the completions that are awaited. */
enum { SENT = 1, RECEIVED };

bool expect(struct loopback *lb, bool condition, const char *fmt, ...)
{
	va_list args;
	char *text;

	if (!condition && !lb->error) {
		va_start(args, fmt);
		lb->error = vasprintf(&text, fmt, args) < 0 ? check_alloc(NULL) : text;
		va_end(args);
	}
	return !lb->error;
}

bool check_verb(struct loopback *lb, int result, const char *verb)
{
	return expect(lb, !result, "%s: %s", verb, strerror(result > 0 ? result : errno));
}

static void fill_random(void *buf, size_t len)
{
	for (ssize_t got; len; buf += got, len -= got) {
		got = getrandom(buf, len, 0);
		if (got < 0)
			err(EXIT_FAILURE, "getrandom");
	}
}

static bool make_srq(struct loopback *lb, bool xrc)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_srq_init_attr_ex init = {
		.attr = { .max_wr = DEPTH, .max_sge = 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.pd = lb->pd,
	};

	if (xrc) {
		if (!CREATE(lb, lb->xrcd, ibv_open_xrcd, lb->port->ctx, &domain))
			return false;
		init.comp_mask |= IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
		init.srq_type = IBV_SRQT_XRC;
		init.xrcd = lb->xrcd;
		init.cq = lb->cq;
	}
	return CREATE(lb, lb->srq, ibv_create_srq_ex, lb->port->ctx, &init);
}

static bool make_qps(struct loopback *lb, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr_ex tx = {
		.send_cq = lb->cq,
		.recv_cq = lb->cq,
		.cap = { DEPTH, DEPTH, 1, 1, INLINE_SIZE },
		.qp_type = type,
		.sq_sig_all = 1,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = lb->pd,
	}, rx = tx;

	rx.srq = lb->srq;
	if (lb->xrcd)
		rx = (struct ibv_qp_init_attr_ex) {
			.qp_type = IBV_QPT_XRC_RECV,
			.comp_mask = IBV_QP_INIT_ATTR_XRCD,
			.xrcd = lb->xrcd,
		};
	return CREATE(lb, lb->tx, ibv_create_qp_ex, lb->port->ctx, &tx) &&
	       CREATE(lb, lb->rx, ibv_create_qp_ex, lb->port->ctx, &rx);
}

static struct ibv_ah_attr own_address(const struct port *port)
{
	return (struct ibv_ah_attr) { .dlid = port->attr.lid, .port_num = port->number };
}

static bool connect_to(struct loopback *lb, struct ibv_qp *qp, const struct ibv_qp *peer)
{
	bool connected = qp->qp_type != IBV_QPT_UD;
	bool reliable = connected && qp->qp_type != IBV_QPT_UC;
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
		.path_mtu = lb->port->attr.active_mtu,
		.qkey = lb->qkey,
		.dest_qp_num = peer->qp_num,
		.qp_access_flags = ACCESS_FLAGS,
		.ah_attr = own_address(lb->port),
		.pkey_index = lb->port->pkey_index,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 12,
		.port_num = lb->port->number,
		.timeout = 16,
		.retry_cnt = 6,
		.rnr_retry = 6,
	};

	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		if (!CALL(lb, ibv_modify_qp, qp, &attr, IBV_QP_STATE | masks[attr.qp_state]))
			return false;
	return true;
}

/* With @shared, the receiver uses an SRQ. Call loopback_close() even if this fails. */
bool loopback_open(struct loopback *lb, enum ibv_qp_type type, bool shared)
{
	struct ibv_ah_attr address = own_address(lb->port);
	struct ibv_context *ctx = lb->port->ctx;
	int access = ACCESS_FLAGS;

	if (lb->port->device.device_cap_flags & IBV_DEVICE_MEM_WINDOW)
		access |= IBV_ACCESS_MW_BIND;
	lb->local = check_alloc(aligned_alloc(BUFFER_SIZE, 2 * BUFFER_SIZE));
	lb->remote = lb->local + BUFFER_SIZE;
	fill_random(&lb->qkey, sizeof(lb->qkey));
	lb->qkey &= QKEY_BITS;
	if (!CREATE(lb, lb->pd, ibv_alloc_pd, ctx) ||
	    !CREATE(lb, lb->mr, ibv_reg_mr, lb->pd, lb->local, 2 * BUFFER_SIZE, access) ||
	    !CREATE(lb, lb->channel, ibv_create_comp_channel, ctx) ||
	    !CREATE(lb, lb->cq, ibv_create_cq, ctx, 2 * DEPTH, NULL, lb->channel, 0))
		return false;
	lb->rkey = lb->mr->rkey;
	return (!shared || make_srq(lb, type == IBV_QPT_XRC_SEND)) && make_qps(lb, type) &&
	       (type != IBV_QPT_UD || CREATE(lb, lb->ah, ibv_create_ah, lb->pd, &address)) &&
	       connect_to(lb, lb->tx, lb->rx) && connect_to(lb, lb->rx, lb->tx);
}

#define RELEASE(lb, verb, object)	((void)((object) && CALL(lb, verb, object)))

bool loopback_close(struct loopback *lb)
{
	RELEASE(lb, ibv_dealloc_mw, lb->mw);
	RELEASE(lb, ibv_destroy_qp, lb->tx);
	RELEASE(lb, ibv_destroy_qp, lb->rx);
	RELEASE(lb, ibv_destroy_ah, lb->ah);
	RELEASE(lb, ibv_destroy_srq, lb->srq);
	RELEASE(lb, ibv_close_xrcd, lb->xrcd);
	RELEASE(lb, ibv_destroy_cq, lb->cq);
	RELEASE(lb, ibv_destroy_comp_channel, lb->channel);
	RELEASE(lb, ibv_dereg_mr, lb->mr);
	RELEASE(lb, ibv_dealloc_pd, lb->pd);
	/* After an error the MR may still exist, and the card could write to freed memory. */
	if (!lb->error)
		free(lb->local);
	return !lb->error;
}

static bool next_completion(struct loopback *lb, struct ibv_wc *wc)
{
	for (int ms = 0; ms < 1000 * WAIT_SECONDS; ms++) {
		int count = ibv_poll_cq(lb->cq, 1, wc);

		if (count)
			return expect(lb, count > 0, "ibv_poll_cq failed") &&
			       expect(lb, !wc->status, "%s", ibv_wc_status_str(wc->status));
		usleep(1000);
	}
	return expect(lb, false, "no completion in %d s", WAIT_SECONDS);
}

/*
 * Posts @wr, unless it is NULL, and waits for one send completion. If @received is not NULL, also
 * waits for a receive completion and stores it there.
 */
bool loopback_complete(struct loopback *lb, struct ibv_qp *qp, struct ibv_send_wr *wr,
		       struct ibv_wc *received)
{
	u64 awaited = SENT | (received ? RECEIVED : 0);
	struct ibv_send_wr *bad;
	struct ibv_wc wc;

	if (wr) {
		wr->wr_id = SENT;
		CALL(lb, ibv_post_send, qp, wr, &bad);
	}
	while (awaited && !lb->error && next_completion(lb, &wc)) {
		/* ibv_bind_mw() posts a work request of its own, whose id we leave at 0. */
		u64 id = wc.wr_id ?: SENT;

		if (expect(lb, id & awaited, "an unexpected completion") && id == RECEIVED)
			*received = wc;
		awaited &= ~id;
	}
	return !lb->error;
}

static bool post_receive(struct loopback *lb)
{
	struct ibv_sge sge = { (uintptr_t)lb->remote, BUFFER_SIZE, lb->mr->lkey };
	struct ibv_recv_wr wr = { .wr_id = RECEIVED, .sg_list = &sge, .num_sge = 1 }, *bad;

	return lb->srq ? CALL(lb, ibv_post_srq_recv, lb->srq, &wr, &bad) :
			   CALL(lb, ibv_post_recv, lb->rx, &wr, &bad);
}

static void set_destination(struct loopback *lb, struct ibv_send_wr *wr)
{
	if (lb->ah) {
		wr->wr.ud.ah = lb->ah;
		wr->wr.ud.remote_qpn = lb->rx->qp_num;
		wr->wr.ud.remote_qkey = lb->qkey;
	} else {
		wr->wr.rdma.remote_addr = (uintptr_t)lb->remote;
		wr->wr.rdma.rkey = lb->rkey;
	}
	if (lb->xrcd)
		CALL(lb, ibv_get_srq_num, lb->srq, &wr->qp_type.xrc.remote_srqn);
}

/* Moves @len random bytes by a send, write or read, and compares them. */
bool loopback_transfer(struct loopback *lb, struct ibv_send_wr *wr, u32 len)
{
	bool imm = wr->opcode == IBV_WR_SEND_WITH_IMM || wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
	bool needs_recv = wr->opcode != IBV_WR_RDMA_WRITE && wr->opcode != IBV_WR_RDMA_READ;
	struct ibv_sge sge = { (uintptr_t)lb->local, len, lb->mr->lkey };
	u32 skip = lb->ah ? GRH_SIZE : 0;
	struct ibv_send_wr request = *wr;
	struct ibv_wc wc = {};

	fill_random(lb->local, 2 * BUFFER_SIZE);
	if (imm)
		fill_random(&request.imm_data, sizeof(request.imm_data));
	request.sg_list = &sge;
	request.num_sge = 1;
	set_destination(lb, &request);
	return (!needs_recv || post_receive(lb)) &&
	       loopback_complete(lb, lb->tx, &request, needs_recv ? &wc : NULL) &&
	       expect(lb, !needs_recv || wc.byte_len == skip + len, "received %u bytes, not %u",
		      wc.byte_len, skip + len) &&
	       expect(lb, !imm || wc.imm_data == request.imm_data, "wrong immediate data") &&
	       expect(lb, !memcmp(lb->local, lb->remote + skip, len), "the data was damaged");
}
