/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that set an Ethernet port's frame size, pause, tables and filters. */
#ifndef EMU_CARD_PORT_ETH_SETTINGS_H
#define EMU_CARD_PORT_ETH_SETTINGS_H

#include "emu/card/chip/command.h"

command_handler cmd_set_eth_port, cmd_set_beacon, cmd_set_vlan_fltr, cmd_set_mcast_fltr;

/* The size of the mailbox of SET_PORT for Ethernet with this input modifier; 0 if unknown. */
u16 eth_setting_size(u32 in_mod);

#endif
