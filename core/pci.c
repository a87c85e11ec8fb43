// SPDX-License-Identifier: GPL-2.0-only
/* The PCI function: mapping its BARs, taking ownership of it, and resetting it. */
#include <linux/crash_dump.h>
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/iopoll.h>

#include "core/pci.h"

#define FLASH_WAIT_US		(10 * USEC_PER_SEC)
/* After a reset, some cards answer config reads at once but ignore commands for this long. */
#define RESET_QUIET_MS		1000
#define RESET_WAIT_US		(2 * USEC_PER_SEC)
/* The pause after releasing ownership. mlx4 makes it too, and no card is known not to need it. */
#define RELEASE_PAUSE_MS	1000
#define POLL_US			1000

static void hermon_restore_config(struct hermon_pci *pci)
{
	pci_load_saved_state(pci->pdev, pci->config);
	pci_restore_state(pci->pdev);
}

static int hermon_reset_chip(struct hermon_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;
	bool present;
	int err;

	/*
	 * Nothing may touch the BARs during a reset. Another device on a shared INTx
	 * line can still make our handler run, so tell the handler and wait for it.
	 */
	WRITE_ONCE(pci->in_reset, true);
	if (!pdev->msix_enabled)
		synchronize_irq(pdev->irq);

	hermon_write(HERMON_RESET_GO, pci->ctrl_bar + HERMON_REG_RESET);
	msleep(RESET_QUIET_MS);
	err = read_poll_timeout(pci_device_is_present, present, present, POLL_US, RESET_WAIT_US,
				false, pdev);
	if (!err)
		hermon_restore_config(pci);
	WRITE_ONCE(pci->in_reset, false);
	return err;
}

/**
 * hermon_pci_reset() - reset the chip, which discards its firmware
 * @pci: an open function
 *
 * Bus mastering is off afterwards, even after a failure, so that a card which
 * another driver has left running cannot write to memory.
 *
 * Context: Sleeps for at least a second.
 * Return: 0, -EBUSY if a flash tool is using the card, or -ENODEV if the card is gone.
 */
int hermon_pci_reset(struct hermon_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;
	u32 locked;

	if (!pci_device_is_present(pdev)) {
		hermon_err(pci, "cannot reset: the card has left the bus\n");
		return -ENODEV;
	}
	pci_clear_master(pdev);
	/*
	 * Someone else may have reset the card without telling the driver. That disables
	 * the BARs and releases the ownership semaphore, so restore the one and take the other.
	 */
	hermon_restore_config(pci);
	hermon_read(pci->ctrl_bar + HERMON_REG_OWNER);
	/* Take the flash semaphore, so as not to interrupt a flash tool. The reset releases it. */
	if (read_poll_timeout(hermon_read, locked, !locked, POLL_US, FLASH_WAIT_US, false,
			      pci->ctrl_bar + HERMON_REG_FLASH_SEM)) {
		hermon_err(pci, "cannot reset: the flash semaphore stays taken\n");
		return -EBUSY;
	}

	if (hermon_reset_chip(pci)) {
		hermon_err(pci, "the card did not come back from reset\n");
		return -ENODEV;
	}
	pci->needs_reset = false;
	return 0;
}

/**
 * hermon_pci_show_msix() - turn MSI-X off or on in the card, while Linux keeps its vectors
 * @pci: an open function, which is left as it is if it does not use MSI-X
 * @on: whether the card is to have MSI-X on, and INTx off
 *
 * Context: Any.
 */
void hermon_pci_show_msix(struct hermon_pci *pci, bool on)
{
	struct pci_dev *pdev = pci->pdev;
	u16 flags;

	if (!pdev->msix_enabled)
		return;
	pci_read_config_word(pdev, pdev->msix_cap + PCI_MSIX_FLAGS, &flags);
	flags = on ? flags | PCI_MSIX_FLAGS_ENABLE : flags & ~PCI_MSIX_FLAGS_ENABLE;
	pci_write_config_word(pdev, pdev->msix_cap + PCI_MSIX_FLAGS, flags);
	pci_intx(pdev, !on);
}

/**
 * hermon_pci_stop_dma() - cut the card off from host memory, without firmware's help
 * @pci: an open function
 *
 * Context: May sleep. On return, every DMA write of the card has reached memory.
 */
void hermon_pci_stop_dma(struct hermon_pci *pci)
{
	pci_clear_master(pci->pdev);
	/* The config read in this wait also flushes the DMA writes that the HCA has posted. */
	if (pci_device_is_present(pci->pdev) && !pci_wait_for_pending_transaction(pci->pdev))
		hermon_warn(pci, "PCIe reads are still pending after bus mastering was disabled\n");
	pci->needs_reset = true;
}

static int hermon_map_bars(struct hermon_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;

	if (pci_resource_len(pdev, HERMON_BAR_CTRL) != HERMON_BAR_CTRL_SIZE ||
	    pci_resource_len(pdev, HERMON_BAR_UAR) < HERMON_UAR_MAPPED) {
		hermon_err(pci, "the BARs are missing or of the wrong size: %pR, %pR\n",
			   &pdev->resource[HERMON_BAR_CTRL], &pdev->resource[HERMON_BAR_UAR]);
		return -ENODEV;
	}

	pci->ctrl_bar = pci_iomap(pdev, HERMON_BAR_CTRL, HERMON_BAR_CTRL_SIZE);
	if (!pci->ctrl_bar)
		return -ENOMEM;
	pci->uar_bar = pci_iomap(pdev, HERMON_BAR_UAR, HERMON_UAR_MAPPED);
	if (!pci->uar_bar) {
		pci_iounmap(pdev, pci->ctrl_bar);
		return -ENOMEM;
	}
	return 0;
}

static void hermon_unmap_bars(struct hermon_pci *pci)
{
	pci_iounmap(pci->pdev, pci->uar_bar);
	pci_iounmap(pci->pdev, pci->ctrl_bar);
}

static int hermon_take_ownership(struct hermon_pci *pci)
{
	/* A read that returns zero has taken the ownership semaphore. */
	if (!hermon_read(pci->ctrl_bar + HERMON_REG_OWNER))
		return 0;
	if (is_kdump_kernel()) {
		hermon_info(pci, "taking the card over from the kernel that crashed\n");
		return 0;
	}
	hermon_err(pci, "another driver or function owns the card\n");
	return -EBUSY;
}

static void hermon_release_ownership(struct hermon_pci *pci)
{
	hermon_write(0, pci->ctrl_bar + HERMON_REG_OWNER);
	msleep(RELEASE_PAUSE_MS);
}

/**
 * hermon_pci_open() - enable a function, map its BARs and take ownership of the card
 * @pci: zeroed, but for its pdev
 *
 * Context: Sleeps.
 * Return: 0, -EBUSY if another driver owns the card, or another negative errno.
 */
int hermon_pci_open(struct hermon_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;
	int err;

	xa_init(&pci->affinities);
	err = pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto err_disable;
	dma_set_max_seg_size(&pdev->dev, SZ_1G);
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		goto err_release_regions;
	err = hermon_map_bars(pci);
	if (err)
		goto err_release_regions;
	err = hermon_take_ownership(pci);
	if (err)
		goto err_unmap;

	pci_clear_master(pdev);
	pci_save_state(pdev);
	pci->config = pci_store_saved_state(pdev);
	if (!pci->config) {
		err = -ENOMEM;
		goto err_release_ownership;
	}
	return 0;

err_release_ownership:
	hermon_release_ownership(pci);
err_unmap:
	hermon_unmap_bars(pci);
err_release_regions:
	pci_release_regions(pdev);
err_disable:
	pci_disable_device(pdev);
	return err;
}

/**
 * hermon_pci_close() - leave the card quiet and unowned, for the next driver or kernel
 * @pci: an open function
 *
 * Context: Sleeps for at least a second.
 */
void hermon_pci_close(struct hermon_pci *pci)
{
	unsigned long vector;
	struct cpumask *cpus;

	/* The next driver may enable bus mastering before it resets the card. */
	if (pci->needs_reset)
		hermon_pci_reset(pci);
	hermon_release_ownership(pci);
	kfree(pci->config);
	pci->config = NULL;
	xa_for_each(&pci->affinities, vector, cpus)
		kfree(cpus);
	xa_destroy(&pci->affinities);
	hermon_unmap_bars(pci);
	pci_release_regions(pci->pdev);
	pci_disable_device(pci->pdev);
}
