// SPDX-License-Identifier: GPL-2.0-only
/* Just enough of a device, a CQ and a QP for the real posting and polling code to run on. */
#include "test.h"

static void *zeroed(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

/* In separate blocks, so that KASAN sees any access that strays from its own. */
static struct hermon_buf *fake_buf(struct kunit *test, size_t blocks, unsigned int shift)
{
	struct hermon_buf *buf = zeroed(test, sizeof(*buf));

	buf->dma.shift = shift;
	buf->dma.blocks = zeroed(test, blocks * sizeof(*buf->dma.blocks));
	while (blocks--)
		buf->dma.blocks[blocks].cpu = zeroed(test, BIT(shift));
	return buf;
}

static void init_cq(struct kunit *test, struct fake *f)
{
	struct hermon_ib_cq *cq = &f->cq;
	u32 n;

	cq->hw.dev = &f->dev;
	cq->hw.queue.number = 0x80;
	spin_lock_init(&cq->lock);
	mutex_init(&cq->resize_lock);
	INIT_LIST_HEAD(&cq->backlog);
	INIT_LIST_HEAD(&cq->lost_sqs);
	INIT_LIST_HEAD(&cq->lost_rqs);
	cq->hw.cqes = (struct hermon_cursor) { fake_buf(test, FAKE_CQES, 6), FAKE_CQES, 64 };
	hermon_cursor_seek(&cq->hw.cqes, 0);
	cq->last_qpn = HERMON_NO_QPN;
	cq->hw.db.cpu = &f->cq_db;
	for (n = 0; n < FAKE_CQES; n++) {
		struct hermon_cqe *cqe = hermon_cursor_at(&cq->hw.cqes, n);

		cqe->owner_op = HERMON_ENTRY_OWNER;
	}
}

static void init_wq(struct hermon_ib_wq *wq)
{
	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->cq_link);
}

int fake_init(struct kunit *test)
{
	struct fake *f = zeroed(test, sizeof(*f));
	struct hermon_ib_qp *qp = &f->qp;

	f->dev.pdev = zeroed(test, sizeof(*f->dev.pdev));
	f->dev.pdev->dev.init_name = "hermon-kunit";
	init_cq(test, f);

	qp->hw.dev = &f->dev;
	qp->hw.service = HERMON_ST_RC;
	qp->hw.queue.number = FAKE_QPN;
	qp->send_cq = &f->cq;
	qp->recv_cq = &f->cq;
	qp->doorbell = (__force void __iomem *)&f->doorbell;
	qp->hw.db.cpu = &f->rq_db;
	qp->hw.buf = fake_buf(test, FAKE_SQ_WQES + 1, FAKE_SQ_SHIFT);
	qp->hw.sq = (struct hermon_wq) { FAKE_SQ_WQES, FAKE_SQ_SHIFT };
	qp->hw.rq = (struct hermon_wq) { FAKE_RQ_WQES, 5, FAKE_SQ_WQES << FAKE_SQ_SHIFT };
	qp->sq.max_wr = FAKE_SQ_WQES - hermon_sq_headroom(FAKE_SQ_SHIFT);
	qp->sq.max_sge = 8;
	qp->rq.max_wr = FAKE_RQ_WQES;
	qp->rq.max_sge = 2;
	init_wq(&qp->sq);
	init_wq(&qp->rq);
	qp->sq.entries = zeroed(test, (FAKE_SQ_WQES + FAKE_RQ_WQES) * sizeof(*qp->sq.entries));
	hermon_ib_prepare_kernel_qp(qp);

	hermon_pool_init(&f->dev.qps, 512, 1024, 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_enable_lookup(&f->dev.qps), 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_claim(&f->dev, &f->dev.qps, FAKE_QPN), 0);
	hermon_pool_insert(&f->dev.qps, FAKE_QPN, &qp->hw.queue);
	hermon_ib_cq_add_qp(&f->cq, qp);
	test->priv = f;
	return 0;
}

void fake_exit(struct kunit *test)
{
	struct fake *f = test->priv;

	if (!f)
		return;
	hermon_pool_free(&f->dev, &f->dev.qps, FAKE_QPN);
	hermon_pool_cleanup(&f->dev.qps);
}

void fake_complete(struct fake *f, const u32 *dwords)
{
	struct hermon_cqe *cqe = f->cq.hw.cqes.buf->dma.blocks[f->produced % FAKE_CQES].cpu + 32;

	cpu_to_be32_array((__be32 *)cqe, dwords, 8);
	if (f->produced++ & FAKE_CQES)
		cqe->owner_op |= 0x80;
}
