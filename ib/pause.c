// SPDX-License-Identifier: GPL-2.0-only
/*
 * What becomes of each queue when firmware stops. Kernel consumers are to see a pulled cable:
 * their connections fail, and their datagrams vanish. Their CQs, SRQs and datagram QPs are kept
 * for replay.c. A process's queues are all lost, because only its provider knows their state.
 */

#include "ib/cq_event.h"
#include "ib/dispatch.h"
#include "ib/pause.h"
#include "ib/poll.h"
#include "ib/qp_event.h"
#include "ib/soft_wc.h"
#include "ib/ucontext.h"
#include "port.h"

/* The index after the last CQE that the HCA has written to a process's ring. */
static u32 hermon_ib_find_producer(struct hermon_ib_cq *cq, u32 cons_index)
{
	const struct hermon_cursor *cqes = &cq->hw.cqes;
	u32 least = 0, most = cqes->entries;

	while (least < most) {
		u32 middle = (least + most) / 2, n = cons_index + middle;
		size_t end = (size_t)((n & (cqes->entries - 1)) + 1) * cqes->stride;
		u8 owner = 0;

		ib_umem_copy_from(&owner, cq->buf->umem, end - sizeof(owner), sizeof(owner));
		if (!(owner & HERMON_ENTRY_OWNER) == !(n & cqes->entries))
			least = middle + 1;
		else
			most = middle;
	}
	return cons_index + least;
}

/*
 * Many programs never read async events. So the ring gets a CQE that names no QP, for which
 * ibv_poll_cq() returns an error, and a program that sleeps on the CQ is woken to poll it.
 */
static void hermon_ib_fail_user_cq(struct hermon_ib_cq *cq)
{
	struct hermon_cqe cqe = { .syndrome = HERMON_SYN_FLUSHED };
	const struct hermon_cursor *cqes = &cq->hw.cqes;
	struct hermon_cq_db db = {};
	u32 cons_index, n;
	size_t at;

	spin_lock_irq(&cq->lock);
	hermon_ib_db_read(&cq->hw.db, cq->db_page, &db, sizeof(db));
	cons_index = be32_to_cpu(db.set_ci);
	n = hermon_ib_find_producer(cq, cons_index);
	at = (size_t)((n & (cqes->entries - 1)) + 1) * cqes->stride - sizeof(cqe);
	cqe.owner_op = HERMON_CQE_OP_ERROR | (n & cqes->entries ? HERMON_ENTRY_OWNER : 0);
	if (n - cons_index < cqes->entries) {
		hermon_ib_buf_write(cq->buf, at, &cqe, offsetof(struct hermon_cqe, owner_op));
		/* The provider reads the owner bit first. */
		smp_wmb();
		hermon_ib_buf_write(cq->buf, at + offsetof(struct hermon_cqe, owner_op),
				    &cqe.owner_op, sizeof(cqe.owner_op));
	}
	spin_unlock_irq(&cq->lock);
	hermon_ib_cq_wake(cq);
}

static void hermon_ib_pause_cq(struct hermon_queue *queue, void *arg)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);
	struct hermon_ib_dev *idev = arg;

	if (!hermon_ib_owns_cq(queue))
		return;
	if (cq->user) {
		if (!cq->in_software)
			hermon_ib_fail_user_cq(cq);
		cq->in_software = true;
		return;
	}
	if (hermon_ib_cq_save_cqes(cq))
		WRITE_ONCE(idev->gives_up, true);
	hermon_ib_cq_schedule_flush(cq);
}

static void hermon_ib_pause_qp(struct hermon_queue *queue, void *arg)
{
	struct hermon_ib_qp *qp = hermon_ib_queue_to_qp(queue);
	struct hermon_ib_dev *idev = arg;

	if (!hermon_ib_owns_qp(queue))
		return;
	mutex_lock(&qp->lock);
	if (hermon_ib_qp_is_kept(qp, qp->state) && hermon_ib_qp_drop_sends(qp))
		WRITE_ONCE(idev->gives_up, true);
	if (qp->state != IB_QPS_RESET && !hermon_ib_qp_is_kept(qp, qp->state)) {
		/* A process gets IB_EVENT_DEVICE_FATAL instead. */
		if (qp->state != IB_QPS_ERR && qp->hw.privileged && !hermon_ib_is_datagram(qp))
			queue->event(queue, HERMON_EV_QP_FATAL);
		hermon_ib_qp_lose(qp);
	}
	mutex_unlock(&qp->lock);
}

/* Once this has run, neither the kernel's queues nor a process touches the card. */
void hermon_ib_pause_work(struct work_struct *work)
{
	struct hermon_ib_dev *idev = container_of(work, struct hermon_ib_dev, pause_work);
	struct hermon_dev *dev = idev->dev;
	u32 port;

	hermon_ib_revoke_mappings(idev);
	hermon_pool_for_each(&dev->cqs, hermon_ib_pause_cq, idev);
	hermon_pool_for_each(&dev->qps, hermon_ib_pause_qp, idev);
	if (idev->paused_run == dev->run)
		return;
	idev->paused_run = dev->run;

	/* IPoIB ignores DEVICE_FATAL. Only PORT_ERR drops its carrier, for a bond to fail over. */
	rdma_for_each_port(&idev->ibdev, port)
		if (hermon_port_is_ib(dev, port))
			hermon_ib_dispatch_event(idev, port, IB_EVENT_PORT_ERR);
	hermon_ib_dispatch_event(idev, 0, IB_EVENT_DEVICE_FATAL);
}

/**
 * hermon_ib_pause() - wait until no consumer of the RDMA device touches the card
 * @idev: a device whose firmware has stopped
 *
 * Context: Sleeps. Waits for no consumer.
 */
void hermon_ib_pause(struct hermon_ib_dev *idev)
{
	flush_work(&idev->pause_work);
	/* A mapping that was being made at the first revocation is in place by now. */
	hermon_ib_revoke_mappings(idev);
}
