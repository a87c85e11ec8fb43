/* SPDX-License-Identifier: GPL-2.0-only */
/* A learning Ethernet switch, whose every port carries all VLANs and frames of any size. */
#ifndef EMU_ETH_SWITCH_H
#define EMU_ETH_SWITCH_H

#include "emu/link/link.h"

struct eth_switch;

/* The ports are open, have no cables, and are numbered from 0. Release it with free(). */
struct eth_switch *eth_switch_create(struct fabric *fabric, unsigned int num_ports);
struct link_port *eth_switch_port(struct eth_switch *sw, unsigned int number);
/* Restarts each port's choice of the frames that it drops, duplicates or delays. */
void eth_switch_seed(struct eth_switch *sw, u64 seed);

#endif
