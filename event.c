// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events other than completions. An event about a CQ, QP or SRQ goes to that queue's
 * handler, a port's event goes to the device's notifier chain, and firmware's warnings
 * go to the log.
 */
#include "eq.h"
#include "event.h"
#include "port.h"

#define EV(name)	BIT_ULL(HERMON_EV_##name)

#define QP_EVENTS	(EV(MIGRATED) | EV(ESTABLISHED) | EV(SQ_DRAINED) | EV(QP_FATAL) |	\
			 EV(MIGRATION_FAILED) | EV(QP_ACCESS) | EV(QP_INVALID_REQUEST) |	\
			 EV(LAST_WQE))
#define SRQ_EVENTS	(EV(SRQ_FATAL) | EV(SRQ_LIMIT))

/**
 * hermon_queue_event_mask() - the events about QPs, CQs and SRQs, which go to the async EQ
 *
 * Any user can cause thousands of these at once.
 *
 * Context: Any.
 * Return: A mask for MAP_EQ.
 */
u64 hermon_queue_event_mask(void)
{
	return QP_EVENTS | SRQ_EVENTS | EV(CQ_ERROR);
}

/**
 * hermon_dev_event_mask() - the events about the card as a whole, which go to the command EQ
 * @dev: the device
 *
 * No user can cause these faster than commands complete.
 *
 * Context: Any.
 * Return: A mask for MAP_EQ.
 */
u64 hermon_dev_event_mask(const struct hermon_dev *dev)
{
	u64 events = EV(COMMAND) | EV(PORT) | EV(ECC) | EV(WARNING);

	if (dev->caps.flags & HERMON_CAP_PORT_MGMT_EVENT)
		events |= EV(PORT_MGMT);
	if (dev->caps.cable_event)
		events |= EV(CABLE);
	if (dev->profile.steering == HERMON_STEERING_B0)
		events |= EV(OP_REQUIRED);
	return events;
}

static void hermon_log_warning(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	if (eqe->subtype != HERMON_WARNING_TEMPERATURE) {
		hermon_warn_ratelimited(dev, "unknown warning event: %32phN\n", eqe);
		return;
	}
	WRITE_ONCE(dev->history->overheatings, dev->history->overheatings + 1);
	hermon_warn_ratelimited(dev, "the card is overheating: %u degrees C, and its limit is %u\n",
				be16_to_cpu(eqe->temperature.celsius),
				be16_to_cpu(eqe->temperature.threshold));
}

static void hermon_log_cable_fault(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	WRITE_ONCE(dev->history->cable_faults, dev->history->cable_faults + 1);
	if (eqe->subtype == HERMON_CABLE_EV_BAD)
		hermon_warn_ratelimited(dev, "the cable in port %u is faulty\n", eqe->cable.port);
	else if (eqe->subtype == HERMON_CABLE_EV_UNSUPPORTED)
		hermon_warn_ratelimited(dev, "firmware does not support a cable that is plugged in\n");
	else
		hermon_warn_ratelimited(dev, "unknown cable event: %32phN\n", eqe);
}

static void hermon_dispatch_port_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	struct hermon_port_event event = { .port = hermon_eqe_subject(eqe) };

	if (!event.port || event.port > dev->caps.num_ports)
		return;
	if (eqe->type == HERMON_EV_PORT_MGMT) {
		event.attribute = eqe->subtype;
		event.changed = be32_to_cpu(eqe->mgmt.changed);
		event.sl2vl = eqe->mgmt.sl2vl;
		hermon_notify(dev, HERMON_DEV_EVENT_PORT_MGMT, &event);
	} else if (eqe->subtype == HERMON_PORT_EV_DOWN) {
		WRITE_ONCE(hermon_port(dev, event.port)->is_active, false);
		hermon_notify(dev, HERMON_DEV_EVENT_PORT_DOWN, &event);
	} else {
		WRITE_ONCE(hermon_port(dev, event.port)->is_active, true);
		hermon_notify(dev, HERMON_DEV_EVENT_PORT_UP, &event);
	}
}

/* Returns false if @eqe is not about a queue. */
static bool hermon_dispatch_queue_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u64 type = eqe->type < HERMON_EVENT_TYPES ? BIT_ULL(eqe->type) : 0;
	u32 number = hermon_eqe_subject(eqe);
	struct hermon_queue *queue;

	/* The mask removes the bit that marks the QPN of an XRC target. */
	if (type & QP_EVENTS)
		queue = hermon_pool_find(&dev->qps, number & (dev->qps.end - 1));
	else if (type & SRQ_EVENTS)
		queue = hermon_pool_find(&dev->srqs, number);
	else if (type & EV(CQ_ERROR))
		queue = hermon_pool_find(&dev->cqs, number);
	else
		return false;
	/* It is normal for an event to arrive after its queue has been destroyed. */
	if (queue)
		queue->event(queue, __ffs64(type));
	return true;
}

/**
 * hermon_dispatch_eqe() - handle an EQE that is not a completion event
 * @dev: the device
 * @eq: the EQ that it came from
 * @eqe: the entry, which may hold anything
 *
 * Context: Interrupts are off.
 */
void hermon_dispatch_eqe(struct hermon_dev *dev, const struct hermon_eq *eq,
			 const struct hermon_eqe *eqe)
{
	/*
	 * Destroying a QP or an SRQ waits only for the async EQ's vector. So a queue's
	 * event that faulty firmware has put in another EQ must not be dispatched.
	 */
	if (eq == READ_ONCE(dev->async_eq) && hermon_dispatch_queue_event(dev, eqe))
		return;

	switch (eqe->type) {
	case HERMON_EV_COMMAND:
		hermon_cmd_event(dev, eqe);
		break;
	case HERMON_EV_PORT:
	case HERMON_EV_PORT_MGMT:
		hermon_dispatch_port_event(dev, eqe);
		break;
	case HERMON_EV_OP_REQUIRED:
		hermon_notify(dev, HERMON_DEV_EVENT_OP_REQUIRED, NULL);
		break;
	case HERMON_EV_WARNING:
		hermon_log_warning(dev, eqe);
		break;
	case HERMON_EV_ECC:
		hermon_warn_ratelimited(dev, "the card has found an ECC error in its memory: %32phN\n",
					eqe);
		break;
	case HERMON_EV_CABLE:
		hermon_log_cable_fault(dev, eqe);
		break;
	default:
		hermon_warn_ratelimited(dev, "ignoring an unexpected event of type %#x in EQ %u\n",
					eqe->type, eq->eqn);
	}
}
