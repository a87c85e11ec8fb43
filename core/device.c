// SPDX-License-Identifier: GPL-2.0-only
/* The life of a struct hermon_dev, and the fatal error that can end its use early. */
#include "core/device.h"

/**
 * hermon_dev_alloc() - make the state for one run of firmware
 * @pci: a function that has just been reset
 * @history: where fatal errors are to be recorded
 *
 * Context: Sleeps.
 * Return: The device, or NULL if there is no memory.
 */
struct hermon_dev *hermon_dev_alloc(struct hermon_pci *pci, struct hermon_history *history)
{
	struct hermon_dev *dev = kvzalloc(sizeof(*dev), GFP_KERNEL);

	if (!dev)
		return NULL;
	/* Storage consumers wait for flushes and QP events while memory is being reclaimed. */
	dev->wq = alloc_workqueue("hermon-%s", WQ_UNBOUND | WQ_MEM_RECLAIM, 0, pci_name(pci->pdev));
	if (!dev->wq) {
		kvfree(dev);
		return NULL;
	}
	dev->pci = pci;
	dev->history = history;
	dev->pdev = pci->pdev;
	dev->uar_bar = pci->uar_bar;
	mutex_init(&dev->fatal_lock);
	raw_spin_lock_init(&dev->doorbell_lock);
	ATOMIC_INIT_NOTIFIER_HEAD(&dev->events);
	return dev;
}

/**
 * hermon_dev_free() - free what hermon_dev_alloc() made
 * @dev: a device whose firmware is not running
 *
 * Context: Sleeps.
 */
void hermon_dev_free(struct hermon_dev *dev)
{
	destroy_workqueue(dev->wq);
	kvfree(dev);
}

/**
 * hermon_set_fatal_error() - stop using the HCA until it has been reset
 * @dev: the device
 * @fmt: the cause, for the log and for devlink's health reporter
 * @...: the arguments of @fmt
 *
 * The first call stops DMA and sends HERMON_DEV_EVENT_FATAL. Every call returns
 * only once DMA has stopped, so the caller may then free memory that the HCA was
 * using, and may flush the HCA's work requests in software.
 *
 * Context: Sleeps.
 */
void hermon_set_fatal_error(struct hermon_dev *dev, const char *fmt, ...)
{
	struct hermon_history *history = dev->history;
	va_list args;

	mutex_lock(&dev->fatal_lock);
	if (dev->fatal_error)
		goto unlock;

	va_start(args, fmt);
	vsnprintf(history->cause, sizeof(history->cause), fmt, args);
	va_end(args);
	hermon_err(dev, "stopping the card: %s\n", history->cause);
	history->earlier_recoveries = READ_ONCE(history->recoveries);
	if (!history->failures)
		strscpy(history->first_cause, history->cause, sizeof(history->first_cause));
	WRITE_ONCE(history->failures, history->failures + 1);

	hermon_pci_stop_dma(dev->pci);
	/* Pairs with smp_load_acquire() in ib/poll.c, which then sees every CQE there will be. */
	smp_store_release(&dev->fatal_error, true);
	hermon_notify(dev, HERMON_DEV_EVENT_FATAL, NULL);
unlock:
	mutex_unlock(&dev->fatal_lock);
}

/**
 * hermon_state_name() - a card's state, as sysfs shows it
 * @history: the card's history
 *
 * Context: Any.
 * Return: A constant string.
 */
const char *hermon_state_name(const struct hermon_history *history)
{
	static const char * const names[] = {
		[HERMON_STARTING] = "starting",
		[HERMON_RUNNING] = "running",
		[HERMON_RECOVERING] = "recovering",
		[HERMON_FAILED] = "failed",
	};

	return names[READ_ONCE(history->state)];
}
