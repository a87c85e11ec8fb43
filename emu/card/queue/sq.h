/* SPDX-License-Identifier: GPL-2.0-only */
/* The send queue. */
#ifndef EMU_CARD_QUEUE_SQ_H
#define EMU_CARD_QUEUE_SQ_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"

/**
 * sq_fetch() - take the next WQE from the SQ
 * @qp: the QP
 *
 * Return: NULL if software has not posted one. Otherwise the WQE, which the caller frees. Its
 * syndrome is set if it is invalid.
 */
struct send_wqe *sq_fetch(struct qp *qp);

/* Writes the WQE's CQE, if it has failed or is signaled. */
void sq_complete(struct qp *qp, const struct send_wqe *wqe);

#endif
