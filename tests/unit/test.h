/* SPDX-License-Identifier: GPL-2.0-only */
/* What the KUnit suites share. */
#ifndef HERMON_TEST_H
#define HERMON_TEST_H

#include <kunit/test.h>
#include <linux/prandom.h>

#include "hca_caps.h"
#include "ib/ah.h"
#include "ib/cq_event.h"
#include "ib/poll.h"
#include "ib/post.h"
#include "ib/soft_wc.h"
#include "ib/verbs_mr.h"
#include "ib/verbs_qp.h"

/* caps_test.c: the answers of a real ConnectX-3 Pro, raw and decoded. */
#define UAR_BAR_SIZE	SZ_8M
void real_dev_cap(struct hermon_query_dev_cap_out *raw);
void real_caps(struct kunit *test, struct hermon_caps *caps);

#define FAKE_QPN	0x123
#define FAKE_SQ_WQES	32
#define FAKE_SQ_SHIFT	8
#define FAKE_RQ_WQES	4
#define FAKE_CQES	8

/* fake_qp.c: a kernel QP and its CQ in plain memory, with the test playing the card. */
struct fake {
	struct hermon_dev dev;
	struct hermon_ib_cq cq;
	struct hermon_ib_qp qp;
	struct hermon_cq_db cq_db;
	__be32 rq_db, doorbell;
	u32 produced;
};

int fake_init(struct kunit *test);
void fake_exit(struct kunit *test);
/* Adds a CQE of eight dwords, and gives it the right owner bit. */
void fake_complete(struct fake *f, const u32 *dwords);

#endif
