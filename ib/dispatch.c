// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passing the events of the device and its ports to ib_core, which accepts them only
 * while the device is registered. The SM can configure a port during the registration,
 * so the events that come before its end are kept, and are dispatched afterwards.
 */
#include "ib/dispatch.h"

/* @port is 0 for an event of the whole device. May be called in any context. */
void hermon_ib_dispatch_event(struct hermon_ib_dev *idev, u32 port, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &idev->ibdev,
		.event = type,
		.element.port_num = port,
	};
	unsigned long flags;

	spin_lock_irqsave(&idev->event_lock, flags);
	if (idev->registered)
		ib_dispatch_event(&event);
	else
		idev->missed_events[port] |= BIT(type);
	spin_unlock_irqrestore(&idev->event_lock, flags);
}

static void hermon_ib_set_registered(struct hermon_ib_dev *idev, bool registered)
{
	spin_lock_irq(&idev->event_lock);
	WRITE_ONCE(idev->registered, registered);
	spin_unlock_irq(&idev->event_lock);
}

void hermon_ib_start_dispatch(struct hermon_ib_dev *idev)
{
	unsigned int type;
	u32 port;

	hermon_ib_set_registered(idev, true);
	for (port = 0; port <= idev->ibdev.phys_port_cnt; port++)
		for_each_set_bit(type, &idev->missed_events[port], BITS_PER_LONG)
			hermon_ib_dispatch_event(idev, port, type);
}

void hermon_ib_stop_dispatch(struct hermon_ib_dev *idev)
{
	hermon_ib_set_registered(idev, false);
}
