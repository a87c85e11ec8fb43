/* SPDX-License-Identifier: GPL-2.0-only */
/* The RSS QP, which spreads frames over the receive rings. */
#ifndef HERMON_NET_RSS_H
#define HERMON_NET_RSS_H

#include "net/ring.h"

/* With A0 steering, a frame's QPN is a base plus this many bits of its index in the MAC table. */
#define HERMON_A0_MAC_BITS	1

/**
 * struct hermon_rss_qp - the QP that an interface's frames are steered to
 * @qp: the QP, which has no WQEs of its own
 * @buf: the memory that its context must point to all the same
 */
struct hermon_rss_qp {
	struct hermon_qp qp;
	struct hermon_buf buf;
};

/* Firmware that names no hash function at all has the Toeplitz hash. */
static inline bool hermon_has_toeplitz(const struct hermon_caps *caps)
{
	return caps->rss_toeplitz || !caps->rss_xor;
}

int hermon_rss_create(struct hermon_net *net, const struct hermon_net_config *config,
		      struct hermon_rss_qp *rss, const struct hermon_ring *first);
void hermon_rss_destroy(struct hermon_rss_qp *rss);

#endif
