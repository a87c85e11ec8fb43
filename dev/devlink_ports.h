/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's ports in devlink. */
#ifndef HERMON_DEV_DEVLINK_PORTS_H
#define HERMON_DEV_DEVLINK_PORTS_H

#include "dev/card.h"

/* port_types.c has these, because changing a type restarts the card. */
extern const struct devlink_port_ops hermon_devlink_port_ops;

int hermon_devlink_ports_add(struct hermon_card *card, u32 num_ports);
void hermon_devlink_ports_remove(struct hermon_card *card);
void hermon_devlink_ports_show_types(struct hermon_card *card, const struct hermon_dev *dev,
				     struct ib_device *ibdev);

#endif
