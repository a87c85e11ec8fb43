/* SPDX-License-Identifier: GPL-2.0-only */
/* The interrupt handlers, and the polling of EQs. */
#ifndef HERMON_EQ_POLL_H
#define HERMON_EQ_POLL_H

#include "eq.h"

extern const struct hermon_irq_handlers hermon_eq_handlers;

void hermon_eq_consume(struct hermon_eq *eq);
void hermon_drain_async_events(struct hermon_dev *dev);

#endif
