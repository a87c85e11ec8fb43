// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching a running HCA for a fatal error. Firmware that has crashed raises no event. It
 * fills the catastrophic error buffer (catas) in one of its BARs, which is polled here.
 */
#include "core/irq.h"
#include "dev/health.h"

#define POLL_INTERVAL		(HZ / 8)
/* How much of the buffer goes into the log. */
#define DUMP_DWORDS		16

/**
 * struct hermon_health - the health monitor of one run of firmware
 * @dev: the device
 * @catas_poll: reads the catastrophic error buffer
 * @listener: hears of a fatal error, whichever layer has found it
 * @report_work: the card's; starts the recovery
 */
struct hermon_health {
	struct hermon_dev *dev;
	struct delayed_work catas_poll;
	struct notifier_block listener;
	struct hermon_card_work *report_work;
};

static void hermon_poll_catas(struct work_struct *work)
{
	struct hermon_health *health = container_of(work, struct hermon_health, catas_poll.work);
	struct hermon_dev *dev = health->dev;
	void __iomem *buffer = hermon_reg(dev, &dev->caps.catas_buffer);
	/* No proven driver reads the buffer before the HCA is open. */
	u32 first = READ_ONCE(dev->eqs_off) ? 0 : hermon_read(buffer), dwords, i;
	__be32 dump[DUMP_DWORDS];

	if (!first) {
		queue_delayed_work(dev->wq, &health->catas_poll, POLL_INTERVAL);
		return;
	}
	if (first == U32_MAX) {
		hermon_set_fatal_error(dev, "the card has left the bus");
		return;
	}
	dwords = min_t(u32, dev->caps.catas_dwords, DUMP_DWORDS);
	for (i = 0; i < dwords; i++)
		dump[i] = cpu_to_be32(hermon_read(buffer + i * sizeof(u32)));
	hermon_set_fatal_error(dev, "firmware has failed: %*phN", (int)(dwords * sizeof(u32)),
			       dump);
}

/**
 * hermon_health_quiesce() - wait until the driver no longer touches the BARs
 * @health: the monitor of a device that has had a fatal error
 *
 * Recovery begins with a reset, during which the card must be left alone. Whatever uses
 * the BARs first checks for a fatal error, so this waits for those that checked too early.
 *
 * Context: Sleeps.
 */
void hermon_health_quiesce(struct hermon_health *health)
{
	struct hermon_dev *dev = health->dev;

	cancel_delayed_work_sync(&health->catas_poll);
	/* Doorbells are rung in RCU read-side sections, and the HCR is used under its lock. */
	synchronize_rcu();
	hermon_cmd_sync(dev);
	/* An interrupt handler does not check, but without DMA no new MSI-X message comes. */
	hermon_irq_sync_all(dev);
}

static int hermon_health_event(struct notifier_block *listener, unsigned long event, void *data)
{
	struct hermon_health *health = container_of(listener, struct hermon_health, listener);

	if (event != HERMON_DEV_EVENT_FATAL)
		return NOTIFY_DONE;
	hermon_card_work_queue(health->report_work);
	return NOTIFY_OK;
}

/**
 * hermon_health_resume() - undo hermon_health_quiesce()
 * @health: the monitor of a device whose firmware is about to be started again
 *
 * Context: Any.
 */
void hermon_health_resume(struct hermon_health *health)
{
	/* Without the buffer, a crash shows only when a command times out. */
	if (health->dev->caps.catas_buffer.mapped)
		queue_delayed_work(health->dev->wq, &health->catas_poll, POLL_INTERVAL);
}

/**
 * hermon_health_start() - start watching an HCA
 * @dev: a device whose firmware runs
 * @report_work: is queued after a fatal error
 *
 * Context: Sleeps.
 * Return: The monitor, or NULL if there is no memory.
 */
struct hermon_health *hermon_health_start(struct hermon_dev *dev,
					  struct hermon_card_work *report_work)
{
	struct hermon_health *health = kzalloc(sizeof(*health), GFP_KERNEL);

	if (!health)
		return NULL;
	health->dev = dev;
	health->report_work = report_work;
	INIT_DELAYED_WORK(&health->catas_poll, hermon_poll_catas);
	health->listener.notifier_call = hermon_health_event;
	/* Last on the chain, so that ib/ has queued its flush before a recovery waits for it. */
	health->listener.priority = INT_MIN;
	atomic_notifier_chain_register(&dev->events, &health->listener);
	hermon_health_resume(health);
	return health;
}

/**
 * hermon_health_stop() - stop watching an HCA
 * @health: the monitor, which is freed
 *
 * Context: Sleeps.
 */
void hermon_health_stop(struct hermon_health *health)
{
	cancel_delayed_work_sync(&health->catas_poll);
	atomic_notifier_chain_unregister(&health->dev->events, &health->listener);
	kfree(health);
}
