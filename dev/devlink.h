/* SPDX-License-Identifier: GPL-2.0-only */
/* devlink's operations on a card. */
#ifndef HERMON_DEV_DEVLINK_H
#define HERMON_DEV_DEVLINK_H

#include <net/devlink.h>

extern const struct devlink_ops hermon_devlink_ops;

#endif
