/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's files in the directory of the PCI function. */
#ifndef HERMON_DEV_SYSFS_H
#define HERMON_DEV_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *hermon_pci_groups[];

#endif
