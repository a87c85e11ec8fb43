/* SPDX-License-Identifier: GPL-2.0-only */
/* What the PCI core and the PM core call when the card is about to lose its firmware. */
#ifndef HERMON_DEV_SUSPEND_H
#define HERMON_DEV_SUSPEND_H

#include <linux/pci.h>

extern const struct pci_error_handlers hermon_pci_error_handlers;
extern const struct dev_pm_ops hermon_pm_ops;

#endif
