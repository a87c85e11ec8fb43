/* SPDX-License-Identifier: GPL-2.0-only */
/* A QP's task, which doorbells, timers and state changes queue. */
#ifndef EMU_CARD_TRANSPORT_QP_TASK_H
#define EMU_CARD_TRANSPORT_QP_TASK_H

#include "emu/card/queue/qp.h"

/* Sets up the task, the requester and the responder of a zeroed QP whose card is set. */
void qp_task_init(struct qp *qp);
/* Stops all three, and frees the WQEs and responses that they hold. No CQE is written. */
void qp_task_release(struct qp *qp);

#endif
