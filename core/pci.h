/* SPDX-License-Identifier: GPL-2.0-only */
/* The PCI function and its registers. */
#ifndef HERMON_CORE_PCI_H
#define HERMON_CORE_PCI_H

#include <linux/io.h>
#include <linux/pci.h>
#include <linux/xarray.h>

#include "hw/regs.h"

/* The kernel's UAR is the first one above the UARs that hold EQ doorbells. */
#define HERMON_KERNEL_UAR	HERMON_EQ_UARS
/* How much of the UAR BAR the kernel maps. Processes map its upper half write-combining. */
#define HERMON_UAR_MAPPED	(HERMON_KERNEL_UAR * HERMON_PAGE_SIZE + PAGE_SIZE)

/**
 * struct hermon_pci - a PCI function that the driver has enabled and owns
 * @pdev: the function
 * @ctrl_bar: BAR 0, which has the HCR and the reset register
 * @uar_bar: the first HERMON_UAR_MAPPED bytes of BAR 2, which has the doorbells
 * @config: config space as it was at probe, to restore after a reset; NULL once closed
 * @needs_reset: firmware was not shut down, and still holds addresses of host memory
 * @in_reset: the chip is being reset, so the INTx handler must not touch the BARs
 * @affinities: for each MSI-X vector, the struct cpumask that an administrator has last set
 * @mailboxes: where debugfs keeps firmware's answers to the capability queries
 */
struct hermon_pci {
	struct pci_dev *pdev;
	void __iomem *ctrl_bar;
	void __iomem *uar_bar;
	struct pci_saved_state *config;
	bool needs_reset;
	bool in_reset;
	struct xarray affinities;
	struct hermon_saved_mailboxes *mailboxes;
};

/* These take a struct hermon_pci or a struct hermon_dev. */
#define hermon_err(hdev, ...)	dev_err(&(hdev)->pdev->dev, __VA_ARGS__)
#define hermon_warn(hdev, ...)	dev_warn(&(hdev)->pdev->dev, __VA_ARGS__)
#define hermon_info(hdev, ...)	dev_info(&(hdev)->pdev->dev, __VA_ARGS__)
/* For whatever firmware, the wire or a user can cause again and again. */
#define hermon_warn_ratelimited(hdev, ...)	\
	dev_warn_ratelimited(&(hdev)->pdev->dev, __VA_ARGS__)

/* Domain, bus, device and function in one number. */
static inline u64 hermon_pci_address(struct pci_dev *pdev)
{
	return (u64)pci_domain_nr(pdev->bus) << 16 | pci_dev_id(pdev);
}

/* Registers are big-endian. */
static inline u32 hermon_read(const void __iomem *reg)
{
	return swab32(readl(reg));
}

/* Like any writel(), this reaches the HCA after all earlier stores to coherent memory. */
static inline void hermon_write(u32 value, void __iomem *reg)
{
	writel(swab32(value), reg);
}

int hermon_pci_open(struct hermon_pci *pci);
void hermon_pci_close(struct hermon_pci *pci);
int hermon_pci_reset(struct hermon_pci *pci);
void hermon_pci_show_msix(struct hermon_pci *pci, bool on);
void hermon_pci_stop_dma(struct hermon_pci *pci);

#endif
