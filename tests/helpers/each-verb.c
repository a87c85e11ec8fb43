// SPDX-License-Identifier: GPL-2.0-only
/*
 * each-verb DEVICE [PORT [flows]]
 *
 * For each line of its input, opens the device, calls every verb that enters the
 * kernel, frees what it got, and prints how many calls failed. A number other
 * than 0 on that line makes the kernel fail that allocation. With PORT, the
 * verbs are those of that Ethernet port. Its flows need managed steering.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "each-verb.h"

static char memory[1 << 16];
static int failures;

bool note(bool succeeded, const char *call)
{
	if (!succeeded)
		warnx("failed: %s", call);
	failures += !succeeded;
	return succeeded;
}

static void use_memory(struct ibv_pd *pd)
{
	struct ibv_mr *mr = made(ibv_reg_mr(pd, memory, 4096, IBV_ACCESS_LOCAL_WRITE));
	struct ibv_mw *mw = made(ibv_alloc_mw(pd, IBV_MW_TYPE_2));

	if (mw)
		done(ibv_dealloc_mw(mw));
	if (!mr)
		return;
	done(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, memory, sizeof(memory), 0));
	done(ibv_dereg_mr(mr));
}

static void use_group(struct ibv_qp *qp)
{
	const union ibv_gid gid = { .raw = { 0xff, 0x12, [15] = 1 } };

	if (done(ibv_attach_mcast(qp, &gid, 0xc001)))
		done(ibv_detach_mcast(qp, &gid, 0xc001));
}

static void use_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1 },
		.qp_type = IBV_QPT_UD,
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp *qp = made(ibv_create_qp(pd, &init));

	if (!qp)
		return;
	while (attr.qp_state <= IBV_QPS_RTS &&
	       done(ibv_modify_qp(qp, &attr, IBV_QP_STATE | masks[attr.qp_state])))
		attr.qp_state++;
	done(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init));
	use_group(qp);
	done(ibv_destroy_qp(qp));
}

static void use_queues(struct ibv_pd *pd)
{
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE, { 1, 1 } };
	struct ibv_srq_init_attr init = { .attr = { 4, 1, 1 } };
	struct ibv_cq *cq = made(ibv_create_cq(pd->context, 1, NULL, NULL, 0));
	struct ibv_srq *srq = made(ibv_create_srq(pd, &init));

	if (cq) {
		done(ibv_resize_cq(cq, 100));
		done(ibv_modify_cq(cq, &moderation));
		use_qp(pd, cq);
		done(ibv_destroy_cq(cq));
	}
	if (srq) {
		done(ibv_modify_srq(srq, &init.attr, IBV_SRQ_LIMIT));
		done(ibv_query_srq(srq, &init.attr));
		done(ibv_destroy_srq(srq));
	}
}

static void use_xrc(struct ibv_context *ctx)
{
	struct ibv_xrcd_init_attr domain = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT
	};
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = made(ibv_open_xrcd(ctx, &domain)),
	};
	struct ibv_qp *target;

	if (!init.xrcd)
		return;
	target = made(ibv_create_qp_ex(ctx, &init));
	if (target)
		done(ibv_destroy_qp(target));
	done(ibv_close_xrcd(init.xrcd));
}

static void use_device(struct ibv_device *device, int ethernet_port, bool with_flows)
{
	struct ibv_context *ctx = made(ibv_open_device(device));
	struct ibv_port_attr port;
	struct ibv_pd *pd;

	if (!ctx)
		return;
	done(ibv_query_port(ctx, ethernet_port ?: 1, &port));
	pd = made(ibv_alloc_pd(ctx));
	if (pd && ethernet_port) {
		use_ethernet(pd, ethernet_port, with_flows);
	} else if (pd) {
		use_xrc(ctx);
		use_memory(pd);
		use_queues(pd);
	}
	if (pd)
		done(ibv_dealloc_pd(pd));
	ibv_close_device(ctx);
}

static void fail_allocation(const char *nth)
{
	int file = open("/proc/self/fail-nth", O_WRONLY);

	if (file < 0 || write(file, nth, strlen(nth)) < 0)
		err(2, "fail-nth");
	close(file);
}

int main(int argc, char **argv)
{
	char line[32];

	if (argc < 2 || argc > 4)
		errx(2, "usage: each-verb DEVICE [PORT [flows]]");
	while (fgets(line, sizeof(line), stdin)) {
		/* A card that has been restarted is a new device. */
		struct ibv_device **list = ibv_get_device_list(NULL), **device = list;

		while (list && *device && strcmp(ibv_get_device_name(*device), argv[1]))
			device++;
		if (!list || !*device)
			errx(2, "there is no device %s", argv[1]);
		if (line[0] != '0')
			fail_allocation(line);
		failures = 0;
		use_device(*device, argc > 2 ? atoi(argv[2]) : 0, argc > 3);
		ibv_free_device_list(list);
		printf("%d\n", failures);
		fflush(stdout);
	}
	return 0;
}
