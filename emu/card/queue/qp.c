// SPDX-License-Identifier: GPL-2.0-only
/* What the queues and transports need of a QP: lookup, completions, errors and migration. */
#include "emu/base/loop.h"
#include "emu/card/chip/state.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/* Only the low bits of a QP number index the table, so qp_find() also compares the number. */
struct qp **qp_slot(struct card *card, u32 qpn)
{
	return &card->chip.qps[qpn & (card->chip.tables[T_QPC].entries - 1)];
}

struct qp *qp_find(struct card *card, u32 qpn)
{
	struct qp *qp = card->chip.state == FW_READY ? *qp_slot(card, qpn) : NULL;

	return qp && qp->qpn == qpn ? qp : NULL;
}

void qp_fail(struct qp *qp)
{
	qp->state = HERMON_QP_ERR;
	timer_stop(&qp->req.timer);
	task_queue(&qp->task);
}

void qp_complete(struct qp *qp, u32 cqn, struct hermon_cqe *cqe, bool solicited)
{
	cqe->qpn |= to_be32(qp->qpn);
	if (!cq_post(qp->card, cqn, cqe, solicited) && qp->state != HERMON_QP_ERR) {
		event_for_queue(qp->card, HERMON_EV_QP_FATAL, qp->qpn);
		qp_fail(qp);
	}
}

void qp_migrate(struct qp *qp)
{
	u8 counter = qp->ctx.path.counter;

	qp->ctx.path = qp->ctx.alt_path;
	qp->ctx.path.counter = counter;
	qp_set_mig_state(qp, HERMON_MIG_MIGRATED);
	event_for_queue(qp->card, HERMON_EV_MIGRATED, qp->qpn);
}
