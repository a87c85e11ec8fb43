// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing that the card has died, and letting its consumers go. Every request
 * is flushed first, so that they can leave when recovery takes the device away.
 */
#include "ib/objects.h"

#define POLL_INTERVAL		(HZ / 8)
#define DUMP_DWORDS		16

struct hermon_health {
	struct hermon_dev *dev;
	struct delayed_work poll;
	struct work_struct obituary;
};

/* Firmware that has crashed raises no event. It fills a buffer in its BAR. */
static void poll_error_buffer(struct work_struct *work)
{
	struct hermon_health *health = container_of(work, struct hermon_health, poll.work);
	struct hermon_dev *dev = health->dev;
	void __iomem *buffer = hermon_place_addr(dev, &dev->caps.error_buffer);
	u32 first = hermon_read(buffer), dwords, i;
	__be32 dump[DUMP_DWORDS];

	if (!first) {
		queue_delayed_work(dev->wq, &health->poll, POLL_INTERVAL);
	} else if (first == U32_MAX) {
		hermon_kill(dev, "it has left the bus");
	} else {
		dwords = min_t(u32, dev->caps.error_buffer_dwords, DUMP_DWORDS);
		for (i = 0; i < dwords; i++)
			dump[i] = cpu_to_be32(hermon_read(buffer + i * sizeof(u32)));
		hermon_kill(dev, "firmware has failed: %*phN", (int)(dwords * sizeof(u32)), dump);
	}
}

static void flush_cq(struct hermon_queue *queue, void *wq)
{
	struct hermon_cq *cq = container_of(queue, struct hermon_cq, queue);

	if (!cq->user)
		queue_work(wq, &cq->flush_work);
}

/* Consumers with an SRQ wait for this before they destroy a QP. */
static void report_last_wqe(struct hermon_queue *queue, void *unused)
{
	if (container_of(queue, struct hermon_qp, queue)->ibqp.srq)
		queue->event(queue, HERMON_EV_LAST_WQE);
}

static void announce_death(struct work_struct *work)
{
	struct hermon_health *health = container_of(work, struct hermon_health, obituary);
	struct hermon_dev *dev = health->dev;
	u32 port;

	/* The chip must be left alone during the reset that follows. */
	cancel_delayed_work_sync(&health->poll);
	/*
	 * Posting, arming and interrupts are all RCU readers. After this, each
	 * has either finished, or will see that the card is dead and flush.
	 */
	synchronize_rcu();
	hermon_pool_for_each(&dev->cqs, flush_cq, dev->wq);
	hermon_pool_for_each(&dev->qps, report_last_wqe, NULL);
	/* IPoIB ignores DEVICE_FATAL. Only this drops its carrier, so that a bond fails over. */
	rdma_for_each_port(&dev->ibdev, port)
		if (hermon_port_is_ib(dev, port))
			hermon_announce(dev, port, IB_EVENT_PORT_ERR);
	hermon_announce(dev, 0, IB_EVENT_DEVICE_FATAL);
	queue_work(system_long_wq, &dev->card->recovery);
}

static void set_obituary(struct hermon_dev *dev, struct work_struct *work)
{
	mutex_lock(&dev->death_lock);
	dev->obituary = work;
	mutex_unlock(&dev->death_lock);
}

int hermon_health_start(struct hermon_dev *dev)
{
	struct hermon_health *health = kzalloc(sizeof(*health), GFP_KERNEL);

	if (!health)
		return -ENOMEM;
	health->dev = dev;
	INIT_DELAYED_WORK(&health->poll, poll_error_buffer);
	INIT_WORK(&health->obituary, announce_death);
	dev->health = health;
	set_obituary(dev, &health->obituary);
	/* Without the buffer, a crash shows only when a command times out. */
	if (dev->caps.error_buffer.mapped)
		queue_delayed_work(dev->wq, &health->poll, POLL_INTERVAL);
	return 0;
}

void hermon_health_stop(struct hermon_dev *dev)
{
	cancel_delayed_work_sync(&dev->health->poll);
	set_obituary(dev, NULL);
	cancel_work_sync(&dev->health->obituary);
	kfree(dev->health);
}
