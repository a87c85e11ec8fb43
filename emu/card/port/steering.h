/* SPDX-License-Identifier: GPL-2.0-only */
/* Which QPs get an Ethernet frame. */
#ifndef EMU_CARD_PORT_STEERING_H
#define EMU_CARD_PORT_STEERING_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/rules.h"
#include "emu/eth/frame.h"
#include "emu/link/packet.h"

command_handler cmd_write_default_entry, cmd_get_op_req;

/**
 * steer() - pass a frame through a port's filters, and look up its destination
 * @port: the port
 * @pkt: the frame
 * @sender: the QP that has looped it back, or 0
 * @qpns: receives the QP numbers; it has room for MAX_STEERED_QPS
 *
 * Return: how many QPs there are. 0 if the port does not want the frame.
 */
unsigned int steer(struct eth_port *port, const struct packet *pkt, u32 sender, u32 *qpns);

bool vlan_passes(const struct eth_settings *set, const struct frame *frame);
/* Returns -1 if the MAC table lacks the address. */
int mac_index(const struct eth_settings *set, u64 mac);

/**
 * steering_request() - have firmware ask the host to change who gets a port's broadcasts
 * @port: the port
 * @attach: attach one of firmware's own QPs; otherwise detach it
 *
 * Real firmware does this for a management controller that shares the port.
 *
 * Return: false without B0 steering, or while an earlier request is unanswered.
 */
bool steering_request(struct eth_port *port, bool attach);

#endif
