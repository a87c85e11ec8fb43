/* SPDX-License-Identifier: GPL-2.0-only */
/* Managed steering. Each lookup fills an array of MAX_STEERED_QPS, and returns how many it has. */
#ifndef EMU_CARD_PORT_RULES_H
#define EMU_CARD_PORT_RULES_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/link/packet.h"
#include "hw/flow.h"

/* As many QPs as the largest entry of the multicast table holds. */
#define MAX_STEERED_QPS	((HERMON_PAGE_SIZE - sizeof(struct hermon_mgm)) / sizeof(__be32))

command_handler cmd_flow_attach, cmd_flow_detach, cmd_flow_ib_qp_range;

/* The QPs that take a frame. @sender is the QP that has looped it back, or 0. */
unsigned int rules_steer_frame(struct eth_port *port, const struct packet *pkt, u32 sender,
			       u32 *qpns);

/* The QPs of the port's rules of one @type, which is not HERMON_RULE_MATCH. */
unsigned int rules_of_type(struct eth_port *port, enum hermon_rule_type type, u32 *qpns);

/* The members of an InfiniBand or RoCE group, each perhaps with HERMON_MGM_NO_LOOPBACK. */
unsigned int rules_find_members(struct card *card, unsigned int port, const u8 *mgid, u32 *members);

void rules_release_all(struct card *card);

#endif
