/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing a port's type, on request or because its cable has been moved. */
#ifndef HERMON_DEV_PORT_TYPES_H
#define HERMON_DEV_PORT_TYPES_H

#include "dev/card.h"

void hermon_port_types_init(struct hermon_card *card, const unsigned int *initial);
const char *hermon_port_type_name(enum hermon_port_type type);
int hermon_request_port_type(struct hermon_card *card, u32 number, enum hermon_port_type type);
int hermon_devlink_port_type_set(struct devlink_port *port, enum devlink_port_type type);
void hermon_start_sensing(struct hermon_card *card);
void hermon_stop_sensing(struct hermon_card *card);

#endif
