// SPDX-License-Identifier: GPL-2.0-only
/* The PCI function: mapping it, owning it, resetting it and cutting it off. */
#include <linux/delay.h>
#include <linux/iopoll.h>

#include "hermon.h"

#define FLASH_WAIT_US		(10 * USEC_PER_SEC)
/* Some cards answer config reads at once, and still ignore commands for this long. */
#define RESET_QUIET_MS		1000
#define RESET_WAIT_US		(2 * USEC_PER_SEC)
#define POLL_US			1000

/* Leaves bus mastering off, so a card that others left running can do no harm. */
static int reset_chip(struct hermon_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	bool present;
	u32 locked;
	int err;

	/* Holding this keeps a flash tool from being cut short. The reset lets it go. */
	err = read_poll_timeout(hermon_read, locked, !locked, POLL_US, FLASH_WAIT_US, false,
				dev->ctrl_bar + HERMON_REG_FLASH_SEM);
	if (err) {
		hermon_err(dev, "cannot reset: the flash semaphore stays taken\n");
		return -EBUSY;
	}

	pci_clear_master(pdev);
	pci_save_state(pdev);
	hermon_write(HERMON_RESET_GO, dev->ctrl_bar + HERMON_REG_RESET);
	msleep(RESET_QUIET_MS);
	err = read_poll_timeout(pci_device_is_present, present, present, POLL_US, RESET_WAIT_US,
				false, pdev);
	if (err) {
		hermon_err(dev, "the card did not come back from reset\n");
		return -ENODEV;
	}
	pci_restore_state(pdev);
	return 0;
}

static int map_bars(struct hermon_dev *dev)
{
	struct hermon_caps *caps = &dev->caps;
	struct pci_dev *pdev = dev->pdev;

	/* Not the whole doorbell BAR: processes map its upper half write-combining. */
	caps->ctrl_mapped = HERMON_BAR_CTRL_SIZE;
	caps->uar_mapped = HERMON_KERNEL_UAR * HERMON_PAGE_SIZE + PAGE_SIZE;
	caps->uar_bar_size = pci_resource_len(pdev, HERMON_BAR_UAR);
	if (pci_resource_len(pdev, HERMON_BAR_CTRL) != caps->ctrl_mapped ||
	    caps->uar_bar_size < caps->uar_mapped) {
		hermon_err(dev, "the BARs are missing or of the wrong size: %pR, %pR\n",
			   &pdev->resource[HERMON_BAR_CTRL], &pdev->resource[HERMON_BAR_UAR]);
		return -ENODEV;
	}

	dev->ctrl_bar = pci_iomap(pdev, HERMON_BAR_CTRL, caps->ctrl_mapped);
	if (!dev->ctrl_bar)
		return -ENOMEM;
	dev->uar_bar = pci_iomap(pdev, HERMON_BAR_UAR, caps->uar_mapped);
	if (!dev->uar_bar) {
		pci_iounmap(pdev, dev->ctrl_bar);
		return -ENOMEM;
	}
	return 0;
}

static void unmap_bars(struct hermon_dev *dev)
{
	pci_iounmap(dev->pdev, dev->uar_bar);
	pci_iounmap(dev->pdev, dev->ctrl_bar);
}

int hermon_pci_open(struct hermon_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	int err;

	mutex_init(&dev->death_lock);
	err = pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto disable;
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		goto release;
	dma_set_max_seg_size(&pdev->dev, SZ_1G);
	err = map_bars(dev);
	if (err)
		goto release;

	/* The read itself takes the semaphore. */
	if (hermon_read(dev->ctrl_bar + HERMON_REG_OWNER)) {
		hermon_err(dev, "another driver or function owns the card\n");
		err = -EBUSY;
		goto unmap;
	}
	err = reset_chip(dev);
	if (err)
		goto disown;
	pci_set_master(pdev);
	return 0;

disown:
	hermon_write(0, dev->ctrl_bar + HERMON_REG_OWNER);
unmap:
	unmap_bars(dev);
release:
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void hermon_pci_close(struct hermon_dev *dev)
{
	/*
	 * A dead card still holds the addresses of freed memory, and the next
	 * driver may enable bus mastering before its own reset. All ones means
	 * that the card is out of reach.
	 */
	if (dev->dead && hermon_read(dev->ctrl_bar + HERMON_REG_OWNER) != U32_MAX)
		reset_chip(dev);
	hermon_write(0, dev->ctrl_bar + HERMON_REG_OWNER);
	unmap_bars(dev);
	pci_release_regions(dev->pdev);
	pci_disable_device(dev->pdev);
}

/*
 * Gives up on the card. When this returns, DMA has stopped, so whatever the
 * card was using may be freed and its work may be flushed in software.
 */
void hermon_kill(struct hermon_dev *dev, const char *fmt, ...)
{
	struct va_format why = { .fmt = fmt };
	va_list args;

	mutex_lock(&dev->death_lock);
	if (!dev->dead) {
		va_start(args, fmt);
		why.va = &args;
		hermon_err(dev, "stopping the card: %pV\n", &why);
		va_end(args);

		pci_clear_master(dev->pdev);
		/* Its read also pushes ahead of it the writes that were on their way. */
		pci_wait_for_pending_transaction(dev->pdev);
		/* Pairs with hermon_poll_cq(). */
		smp_store_release(&dev->dead, true);
		if (dev->obituary)
			queue_work(dev->wq, dev->obituary);
	}
	mutex_unlock(&dev->death_lock);
}
