/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables' sizes and use, as devlink resources. */
#ifndef HERMON_DEV_DEVLINK_RESOURCES_H
#define HERMON_DEV_DEVLINK_RESOURCES_H

#include <net/devlink.h>

#include "core/device.h"

int hermon_devlink_resources_add(struct devlink *devlink, struct hermon_dev *dev);
void hermon_devlink_resources_remove(struct devlink *devlink);

#endif
