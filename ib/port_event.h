/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a port. */
#ifndef HERMON_IB_PORT_EVENT_H
#define HERMON_IB_PORT_EVENT_H

#include "event.h"
#include "ib/verbs_port.h"

void hermon_ib_port_init_events(struct hermon_ib_port *port);
void hermon_ib_port_cancel_work(struct hermon_ib_port *port);
void hermon_ib_read_sl2vl(struct hermon_ib_port *port);
void hermon_ib_port_event(struct hermon_ib_dev *idev, enum hermon_dev_event type,
			  const struct hermon_port_event *event);

#endif
