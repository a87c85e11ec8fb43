// SPDX-License-Identifier: GPL-2.0-only
/* A QP's async events: delivering them, and inferring those that an EQ overrun has lost. */
#include "ib/objects.h"

#define EV(name)	BIT(HERMON_EV_##name)
#define ERROR_EVENTS	(EV(QP_FATAL) | EV(QP_ACCESS) | EV(QP_INVALID_REQUEST))

/* In the order of delivery: what went wrong comes before the last WQE. */
static const struct {
	enum hermon_event type;
	enum ib_event_type ib_type;
} qp_events[] = {
	{ HERMON_EV_ESTABLISHED,	IB_EVENT_COMM_EST },
	{ HERMON_EV_MIGRATION_FAILED,	IB_EVENT_PATH_MIG_ERR },
	{ HERMON_EV_MIGRATED,		IB_EVENT_PATH_MIG },
	{ HERMON_EV_SQ_DRAINED,		IB_EVENT_SQ_DRAINED },
	{ HERMON_EV_QP_INVALID_REQUEST,	IB_EVENT_QP_REQ_ERR },
	{ HERMON_EV_QP_ACCESS,		IB_EVENT_QP_ACCESS_ERR },
	{ HERMON_EV_QP_FATAL,		IB_EVENT_QP_FATAL },
	{ HERMON_EV_LAST_WQE,		IB_EVENT_QP_LAST_WQE_REACHED },
};

static void deliver_events(struct work_struct *work)
{
	struct hermon_qp *qp = container_of(work, struct hermon_qp, event_work);
	unsigned long events = xchg(&qp->events, 0);
	struct ib_qp *ibqp = &qp->ibqp;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(qp_events); i++) {
		struct ib_event event = {
			.device = ibqp->device,
			.event = qp_events[i].ib_type,
			.element.qp = ibqp,
		};

		if ((events & BIT(qp_events[i].type)) && ibqp->event_handler)
			ibqp->event_handler(&event, ibqp->qp_context);
	}
}

/* Some consumers' handlers sleep. A bit for each event needs no allocation, so none is lost. */
static void queue_event(struct hermon_qp *qp, enum hermon_event type)
{
	if (type == HERMON_EV_MIGRATED)
		hermon_qp_use_alt_path(qp);
	set_bit(type, &qp->events);
	queue_work(to_hdev(qp->ibqp.device)->wq, &qp->event_work);
}

static void qp_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_qp *qp = container_of(queue, struct hermon_qp, queue);
	/* QP_FATAL stands for all three errors, since a QP's context does not tell them apart. */
	enum hermon_event kind = BIT(type) & ERROR_EVENTS ? HERMON_EV_QP_FATAL : type;

	clear_bit(kind, &qp->awaited_events);
	/* The event was still in the EQ when qp_recheck() took it for lost. */
	if (!test_and_clear_bit(kind, &qp->inferred_events))
		queue_event(qp, type);
}

/* The events whose outcome this context shows, whether or not the card was to raise them. */
static unsigned long outcomes_in(const struct hermon_qp *qp, const struct hermon_qpc *ctx)
{
	u32 state = be32_get_bits(ctx->flags, HERMON_QPC_STATE);
	unsigned long events = 0;

	if (state == HERMON_QP_ERR)
		events |= EV(QP_FATAL) | EV(LAST_WQE);
	if (state == HERMON_QP_SQD)
		events |= EV(SQ_DRAINED);
	if (state == HERMON_QP_RTR && be32_get_bits(ctx->rnr_psn, HERMON_24BIT) != qp->first_rq_psn)
		events |= EV(ESTABLISHED);
	if (be32_get_bits(ctx->flags, HERMON_QPC_MIG_STATE) == HERMON_MIG_MIGRATED)
		events |= EV(MIGRATED);
	return events;
}

static void qp_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_qp *qp = container_of(queue, struct hermon_qp, queue);
	struct hermon_qp_mailbox box;
	unsigned long outcomes = 0;
	unsigned int type;

	mutex_lock(&qp->lock);
	if (qp->state != IB_QPS_RESET && READ_ONCE(qp->awaited_events) &&
	    !hermon_fw_query(eq->irq->dev, HERMON_CMD_QUERY_QP, queue->number, &box, sizeof(box)))
		outcomes = outcomes_in(qp, &box.qpc);

	/* This lock keeps qp_event() out, so each event is either received or inferred. */
	spin_lock_irq(&eq->irq->lock);
	for_each_set_bit(type, &outcomes, BITS_PER_LONG) {
		if (test_and_clear_bit(type, &qp->awaited_events)) {
			set_bit(type, &qp->inferred_events);
			queue_event(qp, type);
		}
	}
	spin_unlock_irq(&eq->irq->lock);
	mutex_unlock(&qp->lock);
}

/* Records whether the card may raise that event from now on. The caller holds qp->lock. */
void hermon_qp_await(struct hermon_qp *qp, enum hermon_event type, bool awaited)
{
	lockdep_assert_held(&qp->lock);
	if (awaited)
		clear_bit(type, &qp->inferred_events);
	assign_bit(type, &qp->awaited_events, awaited);
}

void hermon_qp_init_events(struct hermon_qp *qp)
{
	INIT_WORK(&qp->event_work, deliver_events);
	qp->queue.event = qp_event;
	qp->queue.recheck = qp_recheck;
}
