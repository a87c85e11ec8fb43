/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a port runs InfiniBand or Ethernet. */
#ifndef HERMON_PORT_TYPE_H
#define HERMON_PORT_TYPE_H

#include "port.h"

/**
 * struct hermon_port_choice - a port's type, which outlives firmware
 * @requested: a fixed type, or HERMON_PORT_TYPE_AUTO for that of the cable. If this is
 *	       HERMON_PORT_TYPE_NONE, firmware's default will take its place.
 * @type: what the port runs. Before the first start, what it is to run unless its cable
 *	  decides; if this is HERMON_PORT_TYPE_NONE, firmware's suggestion.
 */
struct hermon_port_choice {
	enum hermon_port_type requested, type;
};

enum hermon_port_type hermon_port_supported_types(const struct hermon_port *port);
bool hermon_port_can_sense(const struct hermon_port *port);
enum hermon_port_type hermon_port_sense(struct hermon_port *port);
bool hermon_port_types_clash(const struct hermon_dev *dev,
			     const struct hermon_port_choice *choices);
void hermon_choose_port_types(struct hermon_dev *dev, struct hermon_port_choice *choices);

#endif
