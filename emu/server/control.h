/* SPDX-License-Identifier: GPL-2.0-only */
/* A socket that takes one command a line, and answers "ok ..." or "error: ...". */
#ifndef EMU_SERVER_CONTROL_H
#define EMU_SERVER_CONTROL_H

#include "emu/server/server.h"
#include "emu/world.h"

void control_serve(struct server_set *set, const char *path, struct world *world);

#endif
