/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's files under /sys/class/infiniband/DEVICE. */
#ifndef HERMON_IB_SYSFS_H
#define HERMON_IB_SYSFS_H

#include "ib/ib_dev.h"

extern const struct attribute_group hermon_ib_device_group;

int hermon_ib_sysfs_add(struct hermon_ib_dev *idev);
void hermon_ib_sysfs_remove(struct hermon_ib_dev *idev);

#endif
