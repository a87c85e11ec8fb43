// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replacing a device whose card has died, is reset by the PCI core, or loses
 * power while the system sleeps. Deaths go by way of a devlink health reporter,
 * so an administrator can see them, and can have a dead card left as it is.
 */
#include "ib/objects.h"

/* A card that dies this soon after starting, this often in a row, is given up. */
#define SHORT_LIFE		(10 * HZ)
#define MAX_SHORT_LIVES		5

/* Resets the card and gives it a new device. @recoveries is the count that it then shows. */
static int reset_and_start(struct hermon_card *card, unsigned int recoveries)
{
	unsigned int before = card->recoveries;
	int err;

	err = hermon_pci_reset(card);
	if (err)
		return err;
	/* Before the device appears, so that nobody sees it with the old count. */
	WRITE_ONCE(card->recoveries, recoveries);
	err = hermon_device_start(card);
	if (err)
		WRITE_ONCE(card->recoveries, before);
	return err;
}

/*
 * A dead card is reset twice. The first reset quietens it while its device is taken
 * apart; if that fails, the device stays, to be looked at. Processes can write to
 * the card until the device has gone, so firmware is started only after a second.
 */
static int restart(struct hermon_card *card, bool is_recovery)
{
	int err = 0;

	WRITE_ONCE(card->state, is_recovery ? HERMON_RECOVERING : HERMON_STARTING);
	if (card->dev)
		err = hermon_pci_reset(card);
	if (!err) {
		hermon_device_stop(card);
		err = reset_and_start(card, card->recoveries + is_recovery);
	}
	if (err) {
		hermon_err(card, "giving up: the card cannot be restarted\n");
		WRITE_ONCE(card->state, HERMON_FAILED);
	}
	return err;
}

static bool is_alive(const struct hermon_card *card)
{
	return card->dev && !hermon_is_dead(card->dev);
}

/* @death is NULL if an administrator asks. */
static int recover(struct devlink_health_reporter *reporter, void *death,
		   struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);

	/* A reload may have come first. Or the PCI core, which will call when it is ready. */
	if (is_alive(card) || (death && !card->dev))
		return 0;
	if (!death || time_after(jiffies, card->start_time + SHORT_LIFE)) {
		card->short_lives = 0;
	} else if (++card->short_lives >= MAX_SHORT_LIVES) {
		hermon_err(card, "giving up: the card keeps dying\n");
		return -EIO;
	}
	return restart(card, true);
}

/* A cause has firmware's error buffer in it, if firmware has filled that. */
static int diagnose(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
		    struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);
	unsigned int failures = READ_ONCE(card->failures);

	devlink_fmsg_string_pair_put(fmsg, "cause", failures ? card->cause : "none");
	devlink_fmsg_u32_pair_put(fmsg, "earlier_recoveries", READ_ONCE(card->earlier_recoveries));
	devlink_fmsg_u32_pair_put(fmsg, "failures", failures);
	if (failures > 1)
		devlink_fmsg_string_pair_put(fmsg, "first_cause", card->first_cause);
	return 0;
}

/*
 * devlink keeps a dump until an administrator clears it, and a driver cannot replace it.
 * One that was taken at a death would hide all later deaths. So none is taken then: the
 * card keeps the causes, and the dump is made when someone first asks for it.
 */
static int dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg, void *death,
		struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_health_reporter_priv(reporter);

	if (death)
		return -EAGAIN;
	/* Nor may a dump that says "none" be kept, to hide the first death. */
	if (!READ_ONCE(card->failures)) {
		NL_SET_ERR_MSG_MOD(extack, "the card has not failed");
		return -ENODATA;
	}
	return diagnose(reporter, fmsg, extack);
}

static const struct devlink_health_reporter_ops reporter_ops = {
	.name = "fw_fatal",
	.recover = recover,
	.diagnose = diagnose,
	.dump = dump,
};

/* Both times, a reload or the PCI core may have taken the dead device away already. */
static bool mark_if_dead(struct hermon_card *card, enum hermon_state state)
{
	bool dead;

	devl_lock(priv_to_devlink(card));
	dead = card->dev && hermon_is_dead(card->dev);
	if (dead)
		WRITE_ONCE(card->state, state);
	devl_unlock(priv_to_devlink(card));
	return dead;
}

static void report_death(struct work_struct *work)
{
	struct hermon_card *card = container_of(work, struct hermon_card, recovery);
	unsigned int recoveries = READ_ONCE(card->recoveries);

	if (!READ_ONCE(card->reporting) || READ_ONCE(card->state) == HERMON_FAILED ||
	    !mark_if_dead(card, HERMON_RECOVERING))
		return;
	devlink_health_report(card->reporter, card->cause, card);
	/* Given up, or automatic recovery is off. If a successor has died, this runs again. */
	if (READ_ONCE(card->recoveries) == recoveries)
		mark_if_dead(card, HERMON_FAILED);
}

/* For a fresh start that the reporter has no part in. It would not recover again otherwise. */
void hermon_recovery_forget(struct hermon_card *card)
{
	card->short_lives = 0;
	devlink_health_reporter_state_update(card->reporter, DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
}

/* Takes the device away, in good order if the card is still @usable. */
static void suspend(struct hermon_card *card, bool usable, enum hermon_state state)
{
	if (!card->reporting)
		return;
	devl_lock(priv_to_devlink(card));
	WRITE_ONCE(card->state, state);
	if (card->dev && !usable) {
		hermon_kill(card->dev, "the PCI core reports an error");
		/* So that consumers hear of it before the device goes. */
		flush_work(card->dev->obituary);
	}
	hermon_device_stop(card);
	devl_unlock(priv_to_devlink(card));
}

static int resume(struct hermon_card *card, bool is_recovery)
{
	int err = 0;

	if (!card->reporting)
		return -ENODEV;
	devl_lock(priv_to_devlink(card));
	hermon_recovery_forget(card);
	/* If a reload has come in between, the reset has cut it down. */
	if (card->dev)
		hermon_kill(card->dev, "the PCI core has reset it");
	else
		err = restart(card, is_recovery);
	devl_unlock(priv_to_devlink(card));
	return err;
}

static pci_ers_result_t error_detected(struct pci_dev *pdev, pci_channel_state_t channel)
{
	bool lost = channel == pci_channel_io_perm_failure;

	suspend(pci_get_drvdata(pdev), false, lost ? HERMON_FAILED : HERMON_RECOVERING);
	return lost ? PCI_ERS_RESULT_DISCONNECT : PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t slot_reset(struct pci_dev *pdev)
{
	if (resume(pci_get_drvdata(pdev), true))
		return PCI_ERS_RESULT_DISCONNECT;
	return PCI_ERS_RESULT_RECOVERED;
}

static void reset_prepare(struct pci_dev *pdev)
{
	suspend(pci_get_drvdata(pdev), true, HERMON_RECOVERING);
}

static void reset_done(struct pci_dev *pdev)
{
	resume(pci_get_drvdata(pdev), true);
}

/* The device's lock keeps these apart from probe, shutdown and removal. */
const struct pci_error_handlers hermon_pci_error_handlers = {
	.error_detected = error_detected,
	.slot_reset = slot_reset,
	.reset_prepare = reset_prepare,
	.reset_done = reset_done,
};

/* The card loses its firmware in D3, and a hibernation image must not be written under DMA. */
static int pm_suspend_card(struct device *device)
{
	suspend(dev_get_drvdata(device), true, HERMON_STARTING);
	return 0;
}

static int pm_resume_card(struct device *device)
{
	return resume(dev_get_drvdata(device), false);
}

const struct dev_pm_ops hermon_pm_ops = { SYSTEM_SLEEP_PM_OPS(pm_suspend_card, pm_resume_card) };

int hermon_recovery_init(struct hermon_card *card)
{
	INIT_WORK(&card->recovery, report_death);
	card->reporter = hermon_reporter_create(priv_to_devlink(card), &reporter_ops, card);
	return PTR_ERR_OR_ZERO(card->reporter);
}

void hermon_recovery_enable(struct hermon_card *card)
{
	WRITE_ONCE(card->reporting, true);
	/* It may have died already. */
	queue_work(system_long_wq, &card->recovery);
}

void hermon_recovery_disable(struct hermon_card *card)
{
	WRITE_ONCE(card->reporting, false);
	cancel_work_sync(&card->recovery);
}

void hermon_recovery_cleanup(struct hermon_card *card)
{
	cancel_work_sync(&card->recovery);
	devlink_health_reporter_destroy(card->reporter);
}
