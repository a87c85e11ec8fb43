// SPDX-License-Identifier: GPL-2.0-only
/*
 * after-crash DEVICE COMMAND
 *
 * Sleeps on a CQ while COMMAND crashes the card, and checks what a program gets from then on. Its
 * QPs are connected to themselves on port 1, which must be InfiniBand.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define require(condition) \
	((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

struct program {
	struct ibv_context *ctx;
	struct ibv_comp_channel *channel;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
};

static char memory[64];

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);

	while (device && *device && strcmp(ibv_get_device_name(*device), name))
		device++;
	require(device && *device);
	return ibv_open_device(*device);
}

static void connect_to_itself(struct program *p)
{
	struct ibv_qp_attr attr = {
		IBV_QPS_INIT, .path_mtu = IBV_MTU_256, .dest_qp_num = p->qp->qp_num, .port_num = 1,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE, .ah_attr.port_num = 1, .timeout = 18,
	};
	struct ibv_port_attr port = {};

	while (!ibv_query_port(p->ctx, 1, &port) && port.state != IBV_PORT_ACTIVE)
		usleep(100000);
	attr.ah_attr.dlid = port.lid;
	require(!ibv_modify_qp(p->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
					     IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	require(!ibv_modify_qp(p->qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
					     IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
					     IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	require(!ibv_modify_qp(p->qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
					     IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
					     IBV_QP_MAX_QP_RD_ATOMIC));
}

static struct program start(const char *name)
{
	struct ibv_qp_init_attr init = { .cap = { 16, 1, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct program p = { open_device(name) };

	require(p.ctx);
	p.channel = ibv_create_comp_channel(p.ctx);
	p.pd = ibv_alloc_pd(p.ctx);
	p.cq = ibv_create_cq(p.ctx, 16, NULL, p.channel, 0);
	require(p.pd && p.cq);
	p.mr = ibv_reg_mr(p.pd, memory, sizeof(memory),
			  IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	init.send_cq = p.cq;
	init.recv_cq = p.cq;
	p.qp = ibv_create_qp(p.pd, &init);
	require(p.mr && p.qp);
	connect_to_itself(&p);
	return p;
}

static void post_write(struct program *p, uint32_t rkey)
{
	struct ibv_sge sge = { (uintptr_t)memory, 1, p->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED, .wr.rdma = { (uintptr_t)memory + 1, rkey },
	};

	require(!ibv_post_send(p->qp, &wr, &bad));
}

static enum ibv_wc_status write_with(struct program *p, uint32_t rkey)
{
	struct ibv_wc wc;
	int polled;

	post_write(p, rkey);
	while (!(polled = ibv_poll_cq(p->cq, 1, &wc)))
		usleep(1000);
	require(polled == 1);
	return wc.status;
}

static void stop(struct program *p)
{
	require(!ibv_destroy_qp(p->qp) && !ibv_dereg_mr(p->mr) && !ibv_destroy_cq(p->cq));
	require(!ibv_dealloc_pd(p->pd) && !ibv_destroy_comp_channel(p->channel));
	require(!ibv_close_device(p->ctx));
}

static void expect_to_be_told(struct program *p)
{
	struct ibv_async_event event;
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *context;

	require(!ibv_get_cq_event(p->channel, &cq, &context));
	ibv_ack_cq_events(cq, 1);
	require(ibv_poll_cq(cq, 1, &wc) < 0);
	do {
		require(!ibv_get_async_event(p->ctx, &event));
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_DEVICE_FATAL);
}

int main(int argc, char **argv)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1, .oflags = O_CREAT,
	};
	struct program old, new;

	if (argc != 3)
		errx(2, "usage: after-crash DEVICE COMMAND");
	old = start(argv[1]);
	require(write_with(&old, old.mr->rkey) == IBV_WC_SUCCESS);
	require(!ibv_req_notify_cq(old.cq, 0) && !system(argv[2]));
	expect_to_be_told(&old);

	/* The chip is in reset now, and the emulator notes any doorbell that reaches it. */
	for (int n = 0; n < 8; n++) {
		post_write(&old, old.mr->rkey);
		require(!ibv_req_notify_cq(old.cq, 0));
		usleep(50000);
	}
	new = start(argv[1]);
	post_write(&old, old.mr->rkey);
	require(!ibv_alloc_pd(old.ctx) && errno == EIO);
	require(!ibv_open_xrcd(old.ctx, &domain) && errno == EIO);
	require(!ibv_reg_mr(old.pd, memory, 1, 0) && !ibv_create_cq(old.ctx, 1, NULL, NULL, 0));
	require(write_with(&new, new.mr->rkey) == IBV_WC_SUCCESS);
	require(write_with(&new, old.mr->rkey) != IBV_WC_SUCCESS);
	stop(&old);
	stop(&new);
	return 0;
}
