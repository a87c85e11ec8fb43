// SPDX-License-Identifier: GPL-2.0-only
/* The PCI function: mapping it, owning it, resetting it and cutting it off. */
#include <linux/crash_dump.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/iopoll.h>

#include "core/device.h"

#define FLASH_WAIT_US		(10 * USEC_PER_SEC)
/* Some cards answer config reads at once, and still ignore commands for this long. */
#define RESET_QUIET_MS		1000
#define RESET_WAIT_US		(2 * USEC_PER_SEC)
/* After giving up ownership. mlx4 waits as long, and no card is known to do without. */
#define RELEASE_PAUSE_MS	1000
#define POLL_US			1000

static void restore_config(struct hermon_card *card)
{
	pci_load_saved_state(card->pdev, card->config);
	pci_restore_state(card->pdev);
}

static int reset_chip(struct hermon_card *card)
{
	struct pci_dev *pdev = card->pdev;
	bool present;
	int err;

	/* Nothing may touch the BARs in a reset, and other devices can raise a shared INTx line. */
	WRITE_ONCE(card->in_reset, true);
	if (!pdev->msix_enabled)
		synchronize_irq(pdev->irq);

	hermon_write(HERMON_RESET_GO, card->ctrl_bar + HERMON_REG_RESET);
	msleep(RESET_QUIET_MS);
	err = read_poll_timeout(pci_device_is_present, present, present, POLL_US, RESET_WAIT_US,
				false, pdev);
	if (!err)
		restore_config(card);
	WRITE_ONCE(card->in_reset, false);
	return err;
}

/* Leaves bus mastering off, so a card that others left running can do no harm. */
int hermon_pci_reset(struct hermon_card *card)
{
	struct pci_dev *pdev = card->pdev;
	u32 locked;

	if (!pci_device_is_present(pdev)) {
		hermon_err(card, "cannot reset: the card has left the bus\n");
		return -ENODEV;
	}
	pci_clear_master(pdev);
	/* A reset that the driver was not told of leaves the BARs off, and the card unowned. */
	restore_config(card);
	hermon_read(card->ctrl_bar + HERMON_REG_OWNER);
	/* Holding this keeps a flash tool from being cut short. The reset lets it go. */
	if (read_poll_timeout(hermon_read, locked, !locked, POLL_US, FLASH_WAIT_US, false,
			      card->ctrl_bar + HERMON_REG_FLASH_SEM)) {
		hermon_err(card, "cannot reset: the flash semaphore stays taken\n");
		return -EBUSY;
	}

	if (reset_chip(card)) {
		hermon_err(card, "the card did not come back from reset\n");
		return -ENODEV;
	}
	card->needs_reset = false;
	return 0;
}

static int map_bars(struct hermon_card *card)
{
	struct pci_dev *pdev = card->pdev;

	if (pci_resource_len(pdev, HERMON_BAR_CTRL) != HERMON_BAR_CTRL_SIZE ||
	    pci_resource_len(pdev, HERMON_BAR_UAR) < HERMON_UAR_MAPPED) {
		hermon_err(card, "the BARs are missing or of the wrong size: %pR, %pR\n",
			   &pdev->resource[HERMON_BAR_CTRL], &pdev->resource[HERMON_BAR_UAR]);
		return -ENODEV;
	}

	card->ctrl_bar = pci_iomap(pdev, HERMON_BAR_CTRL, HERMON_BAR_CTRL_SIZE);
	if (!card->ctrl_bar)
		return -ENOMEM;
	card->uar_bar = pci_iomap(pdev, HERMON_BAR_UAR, HERMON_UAR_MAPPED);
	if (!card->uar_bar) {
		pci_iounmap(pdev, card->ctrl_bar);
		return -ENOMEM;
	}
	return 0;
}

static void unmap_bars(struct hermon_card *card)
{
	pci_iounmap(card->pdev, card->uar_bar);
	pci_iounmap(card->pdev, card->ctrl_bar);
}

/* The read itself takes the semaphore. */
static int take_ownership(struct hermon_card *card)
{
	if (!hermon_read(card->ctrl_bar + HERMON_REG_OWNER))
		return 0;
	if (is_kdump_kernel()) {
		hermon_info(card, "taking the card over from the kernel that crashed\n");
		return 0;
	}
	hermon_err(card, "another driver or function owns the card\n");
	return -EBUSY;
}

static void release_ownership(struct hermon_card *card)
{
	hermon_write(0, card->ctrl_bar + HERMON_REG_OWNER);
	msleep(RELEASE_PAUSE_MS);
}

int hermon_pci_open(struct hermon_card *card)
{
	struct pci_dev *pdev = card->pdev;
	int err;

	err = pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto disable;
	dma_set_max_seg_size(&pdev->dev, SZ_1G);
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64)) ?: map_bars(card);
	if (err)
		goto release;
	err = take_ownership(card);
	if (err)
		goto unmap;

	pci_clear_master(pdev);
	pci_save_state(pdev);
	card->config = pci_store_saved_state(pdev);
	if (card->config)
		return 0;

	err = -ENOMEM;
	release_ownership(card);
unmap:
	unmap_bars(card);
release:
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void hermon_pci_close(struct hermon_card *card)
{
	/* The next driver may enable bus mastering before its own reset. */
	if (card->needs_reset)
		hermon_pci_reset(card);
	release_ownership(card);
	kfree(card->config);
	card->config = NULL;
	unmap_bars(card);
	pci_release_regions(card->pdev);
	pci_disable_device(card->pdev);
}

/*
 * Gives up on the card. When this returns, DMA has stopped, so whatever the
 * card was using may be freed and its work may be flushed in software.
 */
void hermon_kill(struct hermon_dev *dev, const char *fmt, ...)
{
	struct hermon_card *card = dev->card;
	va_list args;

	mutex_lock(&dev->death_lock);
	if (!dev->dead) {
		va_start(args, fmt);
		vsnprintf(card->cause, sizeof(card->cause), fmt, args);
		va_end(args);
		hermon_err(dev, "stopping the card: %s\n", card->cause);
		card->earlier_recoveries = READ_ONCE(card->recoveries);
		if (!card->failures++)
			strscpy(card->first_cause, card->cause, sizeof(card->first_cause));

		pci_clear_master(dev->pdev);
		/* Its read also pushes ahead of it the writes that were on their way. */
		if (pci_device_is_present(dev->pdev))
			pci_wait_for_pending_transaction(dev->pdev);
		card->needs_reset = true;
		/* Pairs with hermon_poll_cq(). */
		smp_store_release(&dev->dead, true);
		if (dev->obituary)
			queue_work(dev->wq, dev->obituary);
	}
	mutex_unlock(&dev->death_lock);
}
