/* SPDX-License-Identifier: GPL-2.0-only */
/* Two QPs on one port that are connected to each other, so that no traffic leaves the card. */
#ifndef HERMONCTL_LOOPBACK_H
#define HERMONCTL_LOOPBACK_H

#include <infiniband/verbs.h>

#include "hermonctl.h"

/* Each of the two buffers is larger than a packet and a page, yet fits a small memlock limit. */
#define BUFFER_SIZE	8192
#define ACCESS_FLAGS	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | \
			 IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define INLINE_SIZE	64
#define WAIT_SECONDS	5

struct port {
	struct ibv_context *ctx;
	struct ibv_device_attr device;
	struct ibv_port_attr attr;
	u8 number;
	int pkey_index;
};

struct loopback {
	const struct port *port;
	const char *error;		/* the first error, or NULL */
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	struct ibv_qp *tx, *rx;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	u8 *local, *remote;		/* the requester's and responder's halves of the MR */
	u32 rkey, qkey;
};

/* Each of these stores the first error in lb->error, and returns false once there is one. */
__printf(3, 4) bool expect(struct loopback *lb, bool condition, const char *fmt, ...);
bool check_verb(struct loopback *lb, int result, const char *verb);
bool loopback_open(struct loopback *lb, enum ibv_qp_type type, bool shared);
bool loopback_close(struct loopback *lb);
bool loopback_complete(struct loopback *lb, struct ibv_qp *qp, struct ibv_send_wr *wr,
		       struct ibv_wc *received);
bool loopback_transfer(struct loopback *lb, struct ibv_send_wr *wr, u32 len);

/* CALL() checks a verb that returns 0 for success, and CREATE() a verb that returns an object. */
#define CALL(lb, verb, ...)	check_verb(lb, verb(__VA_ARGS__), #verb)
#define CREATE(lb, object, verb, ...)	\
	((object) = verb(__VA_ARGS__), check_verb(lb, (object) ? 0 : -1, #verb))

#endif
