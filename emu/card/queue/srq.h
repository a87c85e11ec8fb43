/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared receive queues. */
#ifndef EMU_CARD_QUEUE_SRQ_H
#define EMU_CARD_QUEUE_SRQ_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "hw/ctx.h"

#define MAX_SRQ_STRIDE	512

/**
 * struct srq - a shared receive queue, whose free WQEs form a linked list
 * @srqn: its number
 * @ctx: from SW2HW_SRQ, with the current limit
 * @ring: its WQEs
 * @wqes: how many there are
 * @stride: the size of each, in bytes
 * @consumed: WQEs taken so far, to compare with the doorbell record
 * @next: the index of the WQE at the head of the list
 * @qps: QPs that use it
 */
struct srq {
	u32 srqn;
	struct hermon_srqc ctx;
	struct span ring;
	u32 wqes, stride;
	u16 consumed, next;
	int qps;
};

command_handler cmd_sw2hw_srq, cmd_hw2sw_srq, cmd_query_srq, cmd_arm_srq;

struct srq *srq_find(const struct card *card, u32 srqn);
/* Counts the QPs that use an SRQ. @change is 1 or -1. */
void srq_hold(struct card *card, u32 srqn, int change);
void srq_release_all(struct card *card);

#endif
