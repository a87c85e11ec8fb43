// SPDX-License-Identifier: GPL-2.0-only
/* A QP's task: runs the requester and responder, or flushes the queues after an error. */
#include "emu/base/loop.h"
#include "emu/card/chip/state.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/rq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/transport/qp_task.h"
#include "emu/card/transport/requester.h"
#include "emu/card/transport/responder.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define FAILED_POLL_MIN		(100 * NS_PER_US)
#define FAILED_POLL_MAX		(100 * NS_PER_MS)

static bool flush_rq(struct qp *qp)
{
	struct recv_wqe *wqe;
	u32 flushed = 0;

	while (flushed < qp->rq.wqes && (wqe = rq_take(qp, 0))) {
		rq_fail(qp, wqe, HERMON_SYN_FLUSHED);
		flushed++;
	}
	return flushed;
}

/*
 * A receive that is posted in the error state must be flushed too, but posting one rings no
 * doorbell. So poll the doorbell records of such QPs, less often the longer nothing is posted.
 */
static void poll_failed(struct timer *timer)
{
	struct chip *chip = container_of(timer, struct chip, failed_timer);
	struct qp *qp;

	chip->failed_interval = MIN(chip->failed_interval * 2, FAILED_POLL_MAX);
	LIST_FOREACH(qp, &chip->failed_qps, failed_link)
		if (flush_rq(qp))
			chip->failed_interval = FAILED_POLL_MIN;
	if (!LIST_EMPTY(&chip->failed_qps))
		timer_start(timer, chip->failed_interval);
}

static void flush_receives(struct qp *qp)
{
	struct chip *chip = &qp->card->chip;

	qp->flushed = true;
	responder_drop_replies(qp);
	if (qp->resp.wqe)
		rq_fail(qp, qp->resp.wqe, HERMON_SYN_FLUSHED);
	qp->resp.wqe = NULL;
	if (qp_has_srq(qp))
		event_for_queue(qp->card, HERMON_EV_LAST_WQE, qp->qpn);
	if (!qp->rq.wqes)
		return;
	flush_rq(qp);
	LIST_INSERT_HEAD(&chip->failed_qps, qp, failed_link);
	chip->failed_interval = FAILED_POLL_MIN;
	timer_init(&chip->failed_timer, qp->card->loop, poll_failed);
	timer_start(&chip->failed_timer, chip->failed_interval);
}

static void qp_task_run(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);
	bool more = false;

	if (qp->state == HERMON_QP_ERR || qp->state == HERMON_QP_SQE)
		more = requester_flush(qp);
	else if (qp->state >= HERMON_QP_RTS)
		more = requester_run(qp);

	if (qp->state != HERMON_QP_ERR)
		more |= responder_run(qp);
	else if (!qp->flushed)
		flush_receives(qp);
	if (more)
		task_queue(task);
}

void qp_task_init(struct qp *qp)
{
	task_init(&qp->task, qp->card->loop, qp_task_run);
	requester_init(qp);
	responder_init(qp);
}

void qp_task_release(struct qp *qp)
{
	task_cancel(&qp->task);
	requester_release(qp);
	responder_release(qp);
	if (qp->flushed && qp->rq.wqes)
		LIST_REMOVE(qp, failed_link);
}
