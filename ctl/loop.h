/* SPDX-License-Identifier: GPL-2.0-only */
/* Two QPs on one port that talk to each other. The traffic never leaves the card. */
#ifndef HERMONCTL_LOOP_H
#define HERMONCTL_LOOP_H

#include <infiniband/verbs.h>

#include "hermonctl.h"

/* More than a packet and more than a page, and all of it within a small memlock limit. */
#define LOOP_HALF	8192
#define LOOP_ACCESS	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | \
			 IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define LOOP_INLINE	64
#define LOOP_SECONDS	5

struct port {
	struct ibv_context *ctx;
	struct ibv_device_attr device;
	struct ibv_port_attr attr;
	u8 number;
	int pkey_index;
};

struct loop {
	const struct port *port;
	const char *error;		/* the first thing that went wrong */
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	struct ibv_qp *tx, *rx;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	u8 *near, *far;			/* the halves of the region: the sender's, and the other */
	u32 rkey, qkey;
};

/* Each returns whether all has gone well so far, and otherwise sets loop->error. */
__printf(3, 4) bool expect(struct loop *loop, bool condition, const char *fmt, ...);
bool called(struct loop *loop, int result, const char *verb);
bool loop_open(struct loop *loop, enum ibv_qp_type type, bool shared);
bool loop_close(struct loop *loop);
bool loop_complete(struct loop *loop, struct ibv_qp *qp, struct ibv_send_wr *wr,
		   struct ibv_wc *received);
bool loop_transfer(struct loop *loop, struct ibv_send_wr *wr, u32 len);

/* For verbs that return an errno or -1, and for those that return an object. */
#define CALL(loop, verb, ...)	called(loop, verb(__VA_ARGS__), #verb)
#define MAKE(loop, object, verb, ...)	\
	((object) = verb(__VA_ARGS__), called(loop, (object) ? 0 : -1, #verb))

#endif
