/* SPDX-License-Identifier: GPL-2.0-only */
/* The control commands that take any node of the InfiniBand subnet, and not only a card. */
#ifndef EMU_SERVER_FABRIC_COMMANDS_H
#define EMU_SERVER_FABRIC_COMMANDS_H

#include "emu/server/request.h"

const char *do_cable(struct request *req);
const char *do_rate(struct request *req);
const char *do_flap(struct request *req);
const char *do_power(struct request *req);
const char *do_set(struct request *req);
const char *do_ramp(struct request *req);

#endif
