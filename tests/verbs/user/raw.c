// SPDX-License-Identifier: GPL-2.0-only
/* uverbs commands for card A that the provider would refuse. Their responses go to a->buf. */
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx4-abi.h>

#include "fixture.h"

static int write_command(u32 opcode, const void *body, size_t len, const void *extra,
			 size_t extra_len)
{
	struct ib_uverbs_cmd_hdr header = {
		.command = opcode,
		.in_words = (sizeof(header) + len + extra_len) / 4,
		.out_words = sizeof(struct ib_uverbs_create_qp_resp) / 4,
	};
	u8 bytes[256], *end = mempcpy(bytes, &header, sizeof(header));
	u64 pinned = pinned_kib();
	int error;

	end = mempcpy(mempcpy(end, body, len), extra, extra_len);
	error = write(a->ctx->cmd_fd, bytes, end - bytes) < 0 ? errno : 0;
	require(!error || pinned_kib() == pinned);
	return error;
}

int raw_create_cq(struct queue_memory at, u32 entries)
{
	struct ib_uverbs_create_cq body = {
		.response = (uintptr_t)a->buf,
		.cqe = entries,
		.comp_channel = -1,
	};
	struct mlx4_ib_create_cq extra = { at.buf, at.db };

	return write_command(IB_USER_VERBS_CMD_CREATE_CQ, &body, sizeof(body), &extra,
			     sizeof(extra));
}

int raw_create_qp(struct queue_memory at, u32 receives, u32 sges, u8 log_sends, u8 log_stride)
{
	struct ib_uverbs_create_qp body = {
		.response = (uintptr_t)a->buf,
		.pd_handle = a->pd->handle,
		.send_cq_handle = a->cq->handle,
		.recv_cq_handle = a->cq->handle,
		.max_send_wr = 1,
		.max_recv_wr = receives,
		.max_send_sge = 1,
		.max_recv_sge = sges,
		.qp_type = IBV_QPT_RC,
	};
	struct mlx4_ib_create_qp extra = { at.buf, at.db, log_sends, log_stride };

	return write_command(IB_USER_VERBS_CMD_CREATE_QP, &body, sizeof(body), &extra,
			     sizeof(extra));
}

int raw_create_srq(struct queue_memory at)
{
	struct ib_uverbs_create_srq body = {
		.response = (uintptr_t)a->buf,
		.pd_handle = a->pd->handle,
		.max_wr = 1,
		.max_sge = 1,
	};
	struct mlx4_ib_create_srq extra = { at.buf, at.db };

	return write_command(IB_USER_VERBS_CMD_CREATE_SRQ, &body, sizeof(body), &extra,
			     sizeof(extra));
}

int raw_destroy_cq(u32 handle)
{
	struct ib_uverbs_destroy_cq body = { .response = (uintptr_t)a->buf, .cq_handle = handle };

	return write_command(IB_USER_VERBS_CMD_DESTROY_CQ, &body, sizeof(body), "", 0);
}
