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
static struct hermon_ring *fake_ring(struct kunit *test, size_t blocks, unsigned int shift)
{
	struct hermon_ring *ring = zeroed(test, sizeof(*ring));

	ring->dma.shift = shift;
	ring->dma.blocks = zeroed(test, blocks * sizeof(*ring->dma.blocks));
	while (blocks--)
		ring->dma.blocks[blocks].cpu = zeroed(test, BIT(shift));
	return ring;
}

static void init_cq(struct kunit *test, struct fake *f)
{
	struct hermon_cq *cq = &f->cq;
	u32 n;

	cq->ibcq.device = &f->dev.ibdev;
	cq->queue.number = 0x80;
	spin_lock_init(&cq->lock);
	mutex_init(&cq->resize_lock);
	INIT_LIST_HEAD(&cq->send_queues);
	INIT_LIST_HEAD(&cq->recv_queues);
	cq->cqes = (struct hermon_reader) { fake_ring(test, FAKE_CQES, 6), FAKE_CQES, 64 };
	hermon_reader_seek(&cq->cqes, 0);
	cq->last_qpn = HERMON_NO_QPN;
	cq->record.cpu = &f->cq_record;
	for (n = 0; n < FAKE_CQES; n++)
		hermon_cqe_at(cq, n)->owner_op = HERMON_ENTRY_OWNER;
}

static void init_wq(struct hermon_wq *wq)
{
	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->cq_link);
}

int fake_init(struct kunit *test)
{
	struct fake *f = zeroed(test, sizeof(*f));
	struct hermon_qp *qp = &f->qp;

	f->dev.pdev = zeroed(test, sizeof(*f->dev.pdev));
	f->dev.pdev->dev.init_name = "hermon-kunit";
	init_cq(test, f);

	qp->ibqp.device = &f->dev.ibdev;
	qp->service = HERMON_ST_RC;
	qp->queue.number = FAKE_QPN;
	qp->send_cq = &f->cq;
	qp->recv_cq = &f->cq;
	qp->doorbell = (__force void __iomem *)&f->doorbell;
	qp->record.cpu = &f->rq_record;
	qp->ring = fake_ring(test, FAKE_SQ_WQES + 1, FAKE_SQ_SHIFT);
	qp->sq = (struct hermon_wq) {
		.wqes = FAKE_SQ_WQES, .shift = FAKE_SQ_SHIFT, .max_sge = 8,
		.max_wrs = FAKE_SQ_WQES - hermon_sq_spare(FAKE_SQ_SHIFT),
	};
	qp->rq = (struct hermon_wq) {
		.wqes = FAKE_RQ_WQES, .shift = 5, .max_sge = 2, .max_wrs = FAKE_RQ_WQES,
		.offset = FAKE_SQ_WQES << FAKE_SQ_SHIFT,
	};
	init_wq(&qp->sq);
	init_wq(&qp->rq);
	qp->sq.slots = zeroed(test, (FAKE_SQ_WQES + FAKE_RQ_WQES) * sizeof(*qp->sq.slots));
	hermon_qp_prepare(qp);

	hermon_pool_init(&f->dev.qps, 512, 1024, 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_make_searchable(&f->dev.qps), 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_claim(&f->dev, &f->dev.qps, FAKE_QPN), 0);
	hermon_pool_publish(&f->dev.qps, FAKE_QPN, &qp->queue);
	hermon_cq_add_qp(&f->cq, qp);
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
	struct hermon_cqe *cqe = f->cq.cqes.ring->dma.blocks[f->produced % FAKE_CQES].cpu + 32;

	cpu_to_be32_array((__be32 *)cqe, dwords, 8);
	if (f->produced++ & FAKE_CQES)
		cqe->owner_op |= 0x80;
}
