// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passing the events of the device and its ports to ib_core, which accepts them only
 * while the device is registered. The SM can configure a port during the registration,
 * so the events that come before its end are kept, and are dispatched afterwards.
 */
#include "ib/dispatch.h"

static void hermon_ib_dispatch(struct hermon_ib_dev *idev, u32 port, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &idev->ibdev,
		.event = type,
		.element.port_num = port,
	};

	lockdep_assert_held(&idev->event_lock);
	ib_dispatch_event(&event);
}

/* @port is 0 for an event of the whole device. May be called in any context. */
void hermon_ib_dispatch_event(struct hermon_ib_dev *idev, u32 port, enum ib_event_type type)
{
	const unsigned long port_states = BIT(IB_EVENT_PORT_ACTIVE) | BIT(IB_EVENT_PORT_ERR);
	unsigned long flags;

	spin_lock_irqsave(&idev->event_lock, flags);
	if (idev->registered) {
		hermon_ib_dispatch(idev, port, type);
	} else {
		/* The order of the kept events is lost, so keep only a port's latest state. */
		if (BIT(type) & port_states)
			idev->missed_events[port] &= ~port_states;
		idev->missed_events[port] |= BIT(type);
	}
	spin_unlock_irqrestore(&idev->event_lock, flags);
}

void hermon_ib_start_dispatch(struct hermon_ib_dev *idev)
{
	unsigned int type;
	int port;

	spin_lock_irq(&idev->event_lock);
	WRITE_ONCE(idev->registered, true);
	/* The whole device's events come last, as they do after a fatal error. */
	for (port = idev->ibdev.phys_port_cnt; port >= 0; port--)
		for_each_set_bit(type, &idev->missed_events[port], BITS_PER_LONG)
			hermon_ib_dispatch(idev, port, type);
	spin_unlock_irq(&idev->event_lock);
}

void hermon_ib_stop_dispatch(struct hermon_ib_dev *idev)
{
	spin_lock_irq(&idev->event_lock);
	WRITE_ONCE(idev->registered, false);
	spin_unlock_irq(&idev->event_lock);
}
