/* SPDX-License-Identifier: GPL-2.0-only */
/* Completion queues. */
#ifndef EMU_CARD_QUEUE_CQ_H
#define EMU_CARD_QUEUE_CQ_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/ring.h"

command_handler cmd_sw2hw_cq, cmd_hw2sw_cq, cmd_query_cq, cmd_modify_cq;

bool cq_exists(const struct card *card, u32 cqn);
/* False also if there is no such CQ, or it has failed. */
bool cq_is_under_half_full(struct card *card, u32 cqn);
/* Arms a CQ. @command and @cons_index are the two dwords of the doorbell. */
void cq_doorbell(struct card *card, u32 uar, u32 command, u32 cons_index);

/**
 * cq_post() - write a CQE, and raise a completion event if the CQ is armed for it
 * @card: the card
 * @cqn: the CQ number
 * @cqe: the entry, without owner bit or timestamp
 * @solicited: the sender asked for an event. An error CQE always counts as solicited.
 *
 * Return: false if the CQ does not exist, has overrun or cannot be written.
 */
bool cq_post(struct card *card, u32 cqn, struct hermon_cqe *cqe, bool solicited);

/* Tells a CQ, which exists, that an Ethernet QP uses it. Returns whether it has timestamps. */
bool cq_use_for_ethernet(struct card *card, u32 cqn);
/* Counts the QPs and SRQs that use a CQ. @change is 1 or -1. */
void cq_hold(struct card *card, u32 cqn, int change);
void cq_release_all(struct card *card);

#endif
