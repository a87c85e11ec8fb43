/* SPDX-License-Identifier: GPL-2.0-only */
/* The devlink parameters that size the tables. */
#ifndef HERMON_DEV_DEVLINK_PARAMS_H
#define HERMON_DEV_DEVLINK_PARAMS_H

#include "dev/card.h"

int hermon_devlink_params_register(struct hermon_card *card);
void hermon_devlink_params_unregister(struct hermon_card *card);
void hermon_devlink_params_read(struct hermon_card *card);
int hermon_validate_param(struct devlink *devlink, u32 id, union devlink_param_value *value,
			  struct netlink_ext_ack *extack);

#endif
