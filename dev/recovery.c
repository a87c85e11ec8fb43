// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recovery from a fatal error, and from an Ethernet ring that has stopped. Each goes through a
 * devlink health reporter, so that an administrator can see it, and can choose to have the card
 * left as it is.
 *
 * devlink passes the reporter's operations the context that devlink_health_report() was
 * given. That is the card if the driver has reported an error, and NULL if an administrator
 * has asked for the operation.
 */
#include <linux/sched/mm.h>

#include "dev/compat.h"
#include "dev/recovery.h"

/* A card that fails this soon after starting, this many times in a row, is not restarted. */
#define EARLY_SECONDS		10
#define MAX_EARLY_FAILURES	5

static int hermon_reporter_recover(struct devlink_health_reporter *reporter, void *context,
				   struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);
	bool automatic = context;

	/* A devlink reload may have restarted the card since the error was reported. */
	if (card->dev && !hermon_has_fatal_error(card->dev))
		return 0;
	/* Or a PCI error handler has stopped the card, and will restart it itself. */
	if ((!card->dev || card->suspended) && automatic)
		return 0;

	if (!automatic || time_after(jiffies, card->start_time + EARLY_SECONDS * HZ)) {
		card->early_failures = 0;
	} else if (++card->early_failures >= MAX_EARLY_FAILURES) {
		hermon_err(&card->pci,
			   "giving up: %u fatal errors in a row, each within %u s of a start\n",
			   MAX_EARLY_FAILURES, EARLY_SECONDS);
		return -EIO;
	}
	return hermon_card_restart(card, true);
}

/* If firmware has filled the catastrophic error buffer, the cause has its content. */
static int hermon_reporter_diagnose(struct devlink_health_reporter *reporter,
				    struct devlink_fmsg *fmsg, struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);
	const struct hermon_history *history = &card->history;
	unsigned int failures = READ_ONCE(history->failures);

	devlink_fmsg_string_pair_put(fmsg, "cause", failures ? history->cause : "none");
	devlink_fmsg_u32_pair_put(fmsg, "earlier_recoveries",
				  READ_ONCE(history->earlier_recoveries));
	devlink_fmsg_u32_pair_put(fmsg, "failures", failures);
	devlink_fmsg_string_pair_put(fmsg, "last_recovery", hermon_last_recovery(history));
	if (failures > 1)
		devlink_fmsg_string_pair_put(fmsg, "first_cause", history->first_cause);
	return 0;
}

/*
 * devlink keeps a dump until an administrator clears it, and a driver cannot replace it. A
 * dump that was taken at the first fatal error would hide all later ones. So none is taken
 * then. The card's history keeps the causes, and the dump is made when someone asks for it.
 */
static int hermon_reporter_dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
				void *context, struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);

	if (context)
		return -EAGAIN;
	/* Likewise, a dump whose cause is "none" would hide the first error. */
	if (!READ_ONCE(card->history.failures)) {
		NL_SET_ERR_MSG_MOD(extack, "the card has not failed");
		return -ENODATA;
	}
	return hermon_reporter_diagnose(reporter, fmsg, extack);
}

static const struct devlink_health_reporter_ops hermon_reporter_ops = {
	.name = "fw_fatal",
	.recover = hermon_reporter_recover,
	.diagnose = hermon_reporter_diagnose,
	.dump = hermon_reporter_dump,
};

static void hermon_report_work(struct kthread_work *work)
{
	struct hermon_card *card = container_of(work, struct hermon_card, report_work.work);
	unsigned int failures, noio_flags;
	bool report;

	hermon_card_lock(card);
	/* A devlink reload or a PCI error handler may have removed the device that failed. */
	report = READ_ONCE(card->recovery_enabled) && card->history.state != HERMON_FAILED &&
		 !card->suspended && card->dev && hermon_has_fatal_error(card->dev);
	if (report)
		hermon_card_set_state(card, HERMON_RECOVERING);
	failures = READ_ONCE(card->history.failures);
	hermon_card_unlock(card);
	if (!report)
		return;

	/* This calls hermon_reporter_recover(), unless automatic recovery is turned off. */
	noio_flags = memalloc_noio_save();
	devlink_health_report(card->reporter, card->history.cause, card);
	memalloc_noio_restore(noio_flags);

	/*
	 * If there has been no recovery, the card stays as it is. If a new device has failed
	 * already, this work item has been queued again for that.
	 */
	hermon_card_lock(card);
	if (card->dev && hermon_has_fatal_error(card->dev) && !card->suspended &&
	    READ_ONCE(card->history.failures) == failures)
		hermon_card_set_state(card, HERMON_FAILED);
	hermon_card_unlock(card);
}

/*
 * Call this before a reload, a PCI reset or a resume starts the card. devlink does not recover
 * a reporter automatically while it is still in the error state from an earlier failure.
 */
void hermon_recovery_mark_healthy(struct hermon_card *card)
{
	devl_assert_locked(priv_to_devlink(card));
	card->early_failures = 0;
	devlink_health_reporter_state_update(card->reporter, DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
}

/* Call this if that start fails. "devlink health recover" does nothing for a healthy reporter. */
void hermon_recovery_mark_failed(struct hermon_card *card)
{
	hermon_card_set_state(card, HERMON_FAILED);
	devlink_health_reporter_state_update(card->reporter, DEVLINK_HEALTH_REPORTER_STATE_ERROR);
}

static int hermon_rings_recover(struct devlink_health_reporter *reporter, void *context,
				struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);

	return hermon_eth_renew_rings(card->eth, !context);
}

static const struct devlink_health_reporter_ops hermon_rings_reporter_ops = {
	.name = "eth_rings",
	.recover = hermon_rings_recover,
};

static void hermon_rings_work(struct work_struct *work)
{
	struct hermon_card *card = container_of(work, struct hermon_card, rings_work.work);
	unsigned int noio_flags;

	/* An interface can be up before the probe has ended. A removal cancels this work item. */
	if (!READ_ONCE(card->recovery_enabled)) {
		queue_delayed_work(system_long_wq, &card->rings_work, HZ);
		return;
	}
	/* If the last recovery has failed for want of memory, devlink would not try another. */
	devlink_health_reporter_state_update(card->rings_reporter,
					     DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
	/* The disk that would free memory may be behind the port that waits for these rings. */
	noio_flags = memalloc_noio_save();
	devlink_health_report(card->rings_reporter, "a ring has stopped", card);
	memalloc_noio_restore(noio_flags);
}

int hermon_recovery_init(struct hermon_card *card)
{
	struct devlink *devlink = priv_to_devlink(card);
	int err;

	kthread_init_worker(&card->report_work.worker);
	kthread_init_work(&card->report_work.work, hermon_report_work);
	INIT_DELAYED_WORK(&card->rings_work, hermon_rings_work);
	card->reporter = devlink_health_reporter_create(devlink, &hermon_reporter_ops, card);
	if (IS_ERR(card->reporter))
		return PTR_ERR(card->reporter);
	card->rings_reporter = devlink_health_reporter_create(devlink, &hermon_rings_reporter_ops,
							      card);
	if (IS_ERR(card->rings_reporter)) {
		err = PTR_ERR(card->rings_reporter);
		goto err_destroy_reporter;
	}
	card->report_thread = kthread_run(kthread_worker_fn, &card->report_work.worker,
					  "hermon-recover");
	if (IS_ERR(card->report_thread)) {
		err = PTR_ERR(card->report_thread);
		goto err_destroy_rings_reporter;
	}
	return 0;

err_destroy_rings_reporter:
	devlink_health_reporter_destroy(card->rings_reporter);
err_destroy_reporter:
	devlink_health_reporter_destroy(card->reporter);
	return err;
}

/* Errors can be reported only while devlink is registered. */
void hermon_recovery_enable(struct hermon_card *card)
{
	WRITE_ONCE(card->recovery_enabled, true);
	/* The card may have had a fatal error already. */
	hermon_card_work_queue(&card->report_work);
}

void hermon_recovery_disable(struct hermon_card *card)
{
	WRITE_ONCE(card->recovery_enabled, false);
	kthread_cancel_work_sync(&card->report_work.work);
	cancel_delayed_work_sync(&card->rings_work);
}

void hermon_recovery_cleanup(struct hermon_card *card)
{
	/* An error while the card was being stopped has queued a work item again. */
	kthread_cancel_work_sync(&card->report_work.work);
	kthread_stop(card->report_thread);
	cancel_delayed_work_sync(&card->rings_work);
	devlink_health_reporter_destroy(card->rings_reporter);
	devlink_health_reporter_destroy(card->reporter);
}
