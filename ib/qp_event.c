// SPDX-License-Identifier: GPL-2.0-only
/* Delivering a QP's async events, and inferring those that an EQ overrun has lost. */
#include "eq.h"
#include "ib/qp_event.h"
#include "ib/soft_wc.h"

#define EV(name)	BIT(HERMON_EV_##name)
#define ERROR_EVENTS	(EV(QP_FATAL) | EV(QP_ACCESS) | EV(QP_INVALID_REQUEST))

/* In the order of delivery: an error comes before the last-WQE event that it causes. */
static const struct {
	enum hermon_event type;
	enum ib_event_type ib_type;
} hermon_ib_qp_events[] = {
	{ HERMON_EV_ESTABLISHED,	IB_EVENT_COMM_EST },
	{ HERMON_EV_MIGRATION_FAILED,	IB_EVENT_PATH_MIG_ERR },
	{ HERMON_EV_MIGRATED,		IB_EVENT_PATH_MIG },
	{ HERMON_EV_SQ_DRAINED,		IB_EVENT_SQ_DRAINED },
	{ HERMON_EV_QP_INVALID_REQUEST,	IB_EVENT_QP_REQ_ERR },
	{ HERMON_EV_QP_ACCESS,		IB_EVENT_QP_ACCESS_ERR },
	{ HERMON_EV_QP_FATAL,		IB_EVENT_QP_FATAL },
	{ HERMON_EV_LAST_WQE,		IB_EVENT_QP_LAST_WQE_REACHED },
};

static void hermon_ib_qp_event_work(struct work_struct *work)
{
	struct hermon_ib_qp *qp = container_of(work, struct hermon_ib_qp, event_work);
	unsigned long events = xchg(&qp->pending_events, 0);
	struct ib_qp *ibqp = &qp->ibqp;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hermon_ib_qp_events); i++) {
		struct ib_event event = {
			.device = ibqp->device,
			.event = hermon_ib_qp_events[i].ib_type,
			.element.qp = ibqp,
		};

		if ((events & BIT(hermon_ib_qp_events[i].type)) && ibqp->event_handler)
			ibqp->event_handler(&event, ibqp->qp_context);
	}
}

/*
 * Some consumers' handlers sleep, so events are delivered from a work item. Keeping a bit
 * for each type takes no allocation, so no event can be lost for want of memory.
 */
static void hermon_ib_queue_qp_event(struct hermon_ib_qp *qp, enum hermon_event type)
{
	/* After a migration, later transitions must start from what was the alternate path. */
	if (type == HERMON_EV_MIGRATED && READ_ONCE(qp->alt_port)) {
		WRITE_ONCE(qp->port, qp->alt_port);
		WRITE_ONCE(qp->sl, qp->alt_sl);
	}
	set_bit(type, &qp->pending_events);
	queue_work(qp->hw.dev->wq, &qp->event_work);
}

static void hermon_ib_qp_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_ib_qp *qp = hermon_ib_queue_to_qp(queue);
	/* A recheck cannot tell the three errors apart, so QP_FATAL's bit stands for them all. */
	enum hermon_event bit = BIT(type) & ERROR_EVENTS ? HERMON_EV_QP_FATAL : type;

	clear_bit(bit, &qp->awaited_events);
	/* A recheck may have taken this event for lost while it was still in the EQ. */
	if (!test_and_clear_bit(bit, &qp->inferred_events))
		hermon_ib_queue_qp_event(qp, type);
}

/* The events that, to judge by the QP's context, have happened, whether awaited or not. */
static unsigned long hermon_ib_events_in_context(const struct hermon_ib_qp *qp,
						 const struct hermon_qpc *ctx)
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

static void hermon_ib_qp_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_ib_qp *qp = hermon_ib_queue_to_qp(queue);
	struct hermon_qp_mailbox box;
	unsigned long happened = 0;
	unsigned int type;

	mutex_lock(&qp->lock);
	if (qp->state != IB_QPS_RESET && READ_ONCE(qp->awaited_events) &&
	    !hermon_qp_query(&qp->hw, &box))
		happened = hermon_ib_events_in_context(qp, &box.qpc);

	/* The vector's lock keeps real events out, so each is either received or inferred. */
	spin_lock_irq(&eq->irq->lock);
	for_each_set_bit(type, &happened, BITS_PER_LONG) {
		if (test_and_clear_bit(type, &qp->awaited_events)) {
			set_bit(type, &qp->inferred_events);
			hermon_ib_queue_qp_event(qp, type);
		}
	}
	spin_unlock_irq(&eq->irq->lock);
	mutex_unlock(&qp->lock);
}

/* Records whether the HCA may raise this event from now on, so that a recheck can infer it. */
void hermon_ib_qp_await(struct hermon_ib_qp *qp, enum hermon_event type, bool awaited)
{
	lockdep_assert_held(&qp->lock);
	if (awaited)
		clear_bit(type, &qp->inferred_events);
	assign_bit(type, &qp->awaited_events, awaited);
}

/* Puts a QP that firmware no longer has in the state ERR, as the HCA would. */
void hermon_ib_qp_lose(struct hermon_ib_qp *qp)
{
	lockdep_assert_held(&qp->lock);
	WRITE_ONCE(qp->state, IB_QPS_ERR);
	if (qp->hw.privileged) {
		hermon_ib_qp_flush_in_software(qp);
		hermon_ib_cq_schedule_flush(qp->send_cq);
		hermon_ib_cq_schedule_flush(qp->recv_cq);
	}
	/* A consumer with an SRQ waits for this event before it destroys a QP. */
	if (test_bit(HERMON_EV_LAST_WQE, &qp->awaited_events))
		hermon_ib_qp_event(&qp->hw.queue, HERMON_EV_LAST_WQE);
}

/* The other queues among the QPs are WQs. */
bool hermon_ib_owns_qp(const struct hermon_queue *queue)
{
	return queue->event == hermon_ib_qp_event;
}

void hermon_ib_qp_init_events(struct hermon_ib_qp *qp)
{
	INIT_WORK(&qp->event_work, hermon_ib_qp_event_work);
	qp->hw.queue.event = hermon_ib_qp_event;
	qp->hw.queue.recheck = hermon_ib_qp_recheck;
}
