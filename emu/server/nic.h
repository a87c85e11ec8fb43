/* SPDX-License-Identifier: GPL-2.0-only */
/* A port of the Ethernet switch on a socket, for QEMU's "-netdev stream". */
#ifndef EMU_SERVER_NIC_H
#define EMU_SERVER_NIC_H

#include "emu/link/link.h"
#include "emu/server/server.h"

/* Listens on @path, and cables whoever connects there to @switch_port. */
void nic_serve(struct server_set *set, const char *path, struct link_port *switch_port);

#endif
