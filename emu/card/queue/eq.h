/* SPDX-License-Identifier: GPL-2.0-only */
/* Event queues. */
#ifndef EMU_CARD_QUEUE_EQ_H
#define EMU_CARD_QUEUE_EQ_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/ring.h"

command_handler cmd_sw2hw_eq, cmd_hw2sw_eq, cmd_query_eq, cmd_map_eq;

/* @value has the new consumer index, and the bit that arms the EQ. */
void eq_doorbell(struct card *card, unsigned int eqn, u32 value);
/* Writes an EQE, and interrupts if the EQ is armed. */
void eq_post(struct card *card, unsigned int eqn, struct hermon_eqe *eqe);
/* Posts an event to the EQ that MAP_EQ chose for its type. Without one, it is dropped. */
void event_post(struct card *card, struct hermon_eqe *eqe);
/* The same for an event that carries only the number of a QP or SRQ. */
void event_for_queue(struct card *card, enum hermon_event type, u32 number);

/* Counts the CQs that use an EQ. @change is 1 or -1. */
void eq_hold(struct card *card, unsigned int eqn, int change);
void eq_release_all(struct card *card);

#endif
