/* SPDX-License-Identifier: GPL-2.0-only */
/* Events other than completions: which EQ gets each type, and where it goes from there. */
#ifndef HERMON_EVENT_H
#define HERMON_EVENT_H

#include "core/device.h"

/**
 * struct hermon_port_event - the data of a port's events on the notifier chain
 * @port: the port's number, which is valid
 * @attribute: for HERMON_DEV_EVENT_PORT_MGMT, one of HERMON_MGMT_EV_*, or any other value
 * @changed: for HERMON_MGMT_EV_PORT_INFO, a mask of HERMON_CHANGED_*
 * @sl2vl: for HERMON_MGMT_EV_SL2VL, the 8 bytes of the new SL-to-VL table
 */
struct hermon_port_event {
	u32 port;
	u8 attribute;
	u32 changed;
	const u8 *sl2vl;
};

u64 hermon_queue_event_mask(void);
u64 hermon_dev_event_mask(const struct hermon_dev *dev);
void hermon_dispatch_eqe(struct hermon_dev *dev, const struct hermon_eq *eq,
			 const struct hermon_eqe *eqe);

#endif
