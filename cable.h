/* SPDX-License-Identifier: GPL-2.0-only */
/* The EEPROM in the module at the end of a port's cable. */
#ifndef HERMON_CABLE_H
#define HERMON_CABLE_H

#include "port.h"

int hermon_cable_read(struct hermon_port *port, u8 i2c_address, u8 page, u32 offset, u8 *data,
		      u32 len);

#endif
