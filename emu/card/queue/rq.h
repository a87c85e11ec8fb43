/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking and completing receive WQEs, from a QP's own RQ or from an SRQ. */
#ifndef EMU_CARD_QUEUE_RQ_H
#define EMU_CARD_QUEUE_RQ_H

#include "emu/card/mem/mpt.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "hw/ring.h"

/* Gives the accessor for an XRC request. False unless that SRQ is in the QP's XRC domain. */
bool xrc_accessor(struct qp *qp, u32 srqn, struct accessor *who);

/**
 * rq_take() - take the next receive WQE
 * @qp: the QP
 * @xrc_srqn: the SRQ that the request names; used only by an XRC QP
 *
 * Return: NULL if none is posted. Otherwise the WQE, for rq_complete() or rq_fail().
 */
struct recv_wqe *rq_take(struct qp *qp, u32 xrc_srqn);

/* Each writes the WQE's CQE, and frees @wqe. */
void rq_complete(struct qp *qp, struct recv_wqe *wqe, struct hermon_cqe *cqe, bool solicited);
void rq_fail(struct qp *qp, struct recv_wqe *wqe, enum hermon_syndrome syndrome);

#endif
