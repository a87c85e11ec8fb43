// SPDX-License-Identifier: GPL-2.0-only
/* The life of a struct hermon_dev, and the beginning and end of each run of its firmware. */
#include <linux/iopoll.h>

#include "core/device.h"

#define RESTART_POLL_US		(20 * USEC_PER_MSEC)
#define RESTART_WAIT_US		(30 * USEC_PER_SEC)

/**
 * hermon_dev_alloc() - make the state of an HCA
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
	dev->run = 1;
	mutex_init(&dev->fatal_lock);
	init_rwsem(&dev->icm_lock);
	mutex_init(&dev->mr_lock);
	INIT_LIST_HEAD(&dev->kept_mrs);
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

static void hermon_dev_stop_run_locked(struct hermon_dev *dev)
{
	lockdep_assert_held(&dev->fatal_lock);
	hermon_pci_stop_dma(dev->pci);
	WRITE_ONCE(dev->doorbells_off, true);
	/* Whoever sees this also sees every CQE that there will be. */
	smp_store_release(&dev->fatal_error, true);
	hermon_notify(dev, HERMON_DEV_EVENT_FATAL, NULL);
}

/**
 * hermon_dev_stop_run() - as hermon_set_fatal_error(), for a card that has not failed
 * @dev: a device that is about to lose its firmware
 *
 * Context: Sleeps.
 */
void hermon_dev_stop_run(struct hermon_dev *dev)
{
	mutex_lock(&dev->fatal_lock);
	if (!dev->fatal_error)
		hermon_dev_stop_run_locked(dev);
	mutex_unlock(&dev->fatal_lock);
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

	hermon_dev_stop_run_locked(dev);
unlock:
	mutex_unlock(&dev->fatal_lock);
}

/**
 * hermon_dev_begin_run() - let the calling task, and no other, start firmware again
 * @dev: a device that has had a fatal error, and whose card has just been reset
 *
 * From here on, a command about an object of an earlier run fails without reaching the HCA.
 * The caller clears @dev->restarter when it is done.
 *
 * Context: Sleeps until the commands of the last run have failed.
 */
void hermon_dev_begin_run(struct hermon_dev *dev)
{
	hermon_cmd_use_events(dev, false);
	mutex_lock(&dev->cmdif.hcr_lock);
	dev->cmdif.toggle = false;
	WRITE_ONCE(dev->eqs_off, true);
	WRITE_ONCE(dev->restarter, current);
	WRITE_ONCE(dev->run, dev->run + 1);
	/* Pairs with hermon_is_running() and hermon_run_goes_on(). */
	smp_store_release(&dev->fatal_error, false);
	mutex_unlock(&dev->cmdif.hcr_lock);
}

/**
 * hermon_dev_allow_doorbells() - let CQs be armed again
 * @dev: a device whose firmware has all the CQs that were kept
 *
 * Context: Sleeps, until every arming that has left out its doorbell is over.
 * Return: False if there has been another fatal error.
 */
bool hermon_dev_allow_doorbells(struct hermon_dev *dev)
{
	mutex_lock(&dev->fatal_lock);
	WRITE_ONCE(dev->doorbells_off, dev->fatal_error);
	mutex_unlock(&dev->fatal_lock);
	synchronize_rcu();
	return !hermon_has_fatal_error(dev);
}

/**
 * hermon_wait_for_restart() - spare a verb the failure that a restart in place would cause
 * @dev: the device
 *
 * This guarantees nothing, since firmware can stop at any time.
 *
 * Context: Sleeps for seconds. The caller holds none of the driver's locks.
 */
void hermon_wait_for_restart(struct hermon_dev *dev)
{
	bool restarting;

	read_poll_timeout(READ_ONCE, restarting, !restarting, RESTART_POLL_US, RESTART_WAIT_US,
			  false, dev->restarting);
}

/**
 * hermon_last_recovery() - what the last recovery has done with the RDMA device
 * @history: the card's history
 *
 * Context: Any.
 * Return: A constant string.
 */
const char *hermon_last_recovery(const struct hermon_history *history)
{
	if (!READ_ONCE(history->recoveries))
		return "none";
	return READ_ONCE(history->in_place) ? "in-place" : "new-device";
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
