// SPDX-License-Identifier: GPL-2.0-only
/*
 * The card loses its firmware in a PCI reset, in the recovery from a PCIe error, and while the
 * system sleeps. Each time it is paused before, and restarted in place afterwards. The driver
 * core's device lock serializes these callbacks with probe, shutdown and removal.
 */
#include "dev/recovery.h"
#include "dev/suspend.h"

/* A card that is no longer @usable has had a fatal error. */
static void hermon_suspend(struct hermon_card *card, bool usable, enum hermon_state state)
{
	/* The card has been shut down, and stays so. */
	if (!card->recovery_enabled)
		return;
	hermon_card_lock(card);
	hermon_card_set_state(card, state);
	if (card->dev && !usable)
		hermon_set_fatal_error(card->dev, "the PCI core reports an error");
	card->suspended = state != HERMON_FAILED;
	if (card->dev)
		hermon_card_pause(card);
	hermon_card_unlock(card);
}

static int hermon_resume(struct hermon_card *card, bool is_recovery)
{
	int err = 0;

	if (!card->recovery_enabled)
		return -ENODEV;
	hermon_card_lock(card);
	card->suspended = false;
	hermon_recovery_mark_healthy(card);
	/*
	 * A devlink reload may have started the card since hermon_suspend(), and the PCI reset
	 * has then wiped its firmware. Make that a fatal error, so that recovery runs.
	 */
	if (card->dev && !hermon_has_fatal_error(card->dev))
		hermon_set_fatal_error(card->dev, "the PCI core has reset the card");
	else
		err = hermon_card_restart(card, is_recovery);
	if (err)
		hermon_recovery_mark_failed(card);
	hermon_card_unlock(card);
	return err;
}

static pci_ers_result_t hermon_pci_error_detected(struct pci_dev *pdev, pci_channel_state_t channel)
{
	bool lost = channel == pci_channel_io_perm_failure;

	hermon_suspend(pci_get_drvdata(pdev), false, lost ? HERMON_FAILED : HERMON_RECOVERING);
	return lost ? PCI_ERS_RESULT_DISCONNECT : PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t hermon_pci_slot_reset(struct pci_dev *pdev)
{
	if (hermon_resume(pci_get_drvdata(pdev), true))
		return PCI_ERS_RESULT_DISCONNECT;
	return PCI_ERS_RESULT_RECOVERED;
}

static void hermon_pci_reset_prepare(struct pci_dev *pdev)
{
	hermon_suspend(pci_get_drvdata(pdev), true, HERMON_RECOVERING);
}

static void hermon_pci_reset_done(struct pci_dev *pdev)
{
	hermon_resume(pci_get_drvdata(pdev), true);
}

const struct pci_error_handlers hermon_pci_error_handlers = {
	.error_detected = hermon_pci_error_detected,
	.slot_reset = hermon_pci_slot_reset,
	.reset_prepare = hermon_pci_reset_prepare,
	.reset_done = hermon_pci_reset_done,
};

/* Also for hibernation, whose image must not be taken while the card can still do DMA. */
static int hermon_pm_suspend(struct device *device)
{
	hermon_suspend(dev_get_drvdata(device), true, HERMON_STARTING);
	return 0;
}

static int hermon_pm_resume(struct device *device)
{
	return hermon_resume(dev_get_drvdata(device), false);
}

const struct dev_pm_ops hermon_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(hermon_pm_suspend, hermon_pm_resume)
};
