// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling every consumer of a fatal error. The HCA will complete nothing more, so each
 * consumer gets the events that it would otherwise wait for, and can then detach when
 * recovery removes the device. poll.c makes up the flushed completions.
 */
#include "ib/cq_event.h"
#include "ib/dispatch.h"
#include "ib/flush.h"
#include "ib/qp_event.h"
#include "port.h"

static void hermon_ib_flush_cq(struct hermon_queue *queue, void *unused)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);

	if (hermon_ib_owns_cq(queue) && !cq->user)
		hermon_ib_cq_schedule_flush(cq);
}

/* A consumer with an SRQ waits for this event before it destroys a QP. */
static void hermon_ib_raise_last_wqe(struct hermon_queue *queue, void *unused)
{
	if (hermon_ib_owns_qp(queue) && hermon_ib_queue_to_qp(queue)->ibqp.srq)
		queue->event(queue, HERMON_EV_LAST_WQE);
}

void hermon_ib_flush_work(struct work_struct *work)
{
	struct hermon_ib_dev *idev = container_of(work, struct hermon_ib_dev, flush_work);
	struct hermon_dev *dev = idev->dev;
	u32 port;

	/*
	 * Posting, arming and interrupt handlers are all RCU readers. After the grace period,
	 * each has either finished, so that the flush below covers it, or will see the fatal
	 * error and schedule a flush itself.
	 */
	synchronize_rcu();
	hermon_pool_for_each(&dev->cqs, hermon_ib_flush_cq, NULL);
	hermon_pool_for_each(&dev->qps, hermon_ib_raise_last_wqe, NULL);
	/* IPoIB ignores DEVICE_FATAL. Only PORT_ERR drops its carrier, for a bond to fail over. */
	rdma_for_each_port(&idev->ibdev, port)
		if (hermon_port_is_ib(dev, port))
			hermon_ib_dispatch_event(idev, port, IB_EVENT_PORT_ERR);
	hermon_ib_dispatch_event(idev, 0, IB_EVENT_DEVICE_FATAL);
}
