// SPDX-License-Identifier: GPL-2.0-only
/* Events other than completions: which EQ gets each kind, and who is then told. */
#include "core/device.h"

#define EV(name)	BIT_ULL(HERMON_EV_##name)

#define QP_EVENTS	(EV(MIGRATED) | EV(ESTABLISHED) | EV(SQ_DRAINED) | EV(QP_FATAL) |	\
			 EV(MIGRATION_FAILED) | EV(QP_ACCESS) | EV(QP_INVALID_REQUEST) |	\
			 EV(LAST_WQE))
#define SRQ_EVENTS	(EV(SRQ_FATAL) | EV(SRQ_LIMIT))

/* Events about QPs, CQs and SRQs. Any user can cause thousands of them at once. */
u64 hermon_queue_event_mask(void)
{
	return QP_EVENTS | SRQ_EVENTS | EV(CQ_ERROR);
}

/* Events about the card as a whole, which no user can cause faster than commands run. */
u64 hermon_card_event_mask(const struct hermon_dev *dev)
{
	u64 events = EV(COMMAND) | EV(PORT) | EV(ECC) | EV(WARNING);

	if (dev->caps.flags & HERMON_CAP_PORT_MGMT_EVENT)
		events |= EV(PORT_MGMT);
	if (dev->caps.cable_event)
		events |= EV(CABLE);
	return events;
}

static void log_warning(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	if (eqe->subtype == HERMON_WARNING_TEMPERATURE)
		hermon_warn(dev, "the card is overheating: %u degrees C, and its limit is %u\n",
			    be16_to_cpu(eqe->temperature.celsius),
			    be16_to_cpu(eqe->temperature.threshold));
	else
		hermon_warn(dev, "firmware gives a warning of unknown kind: %32phN\n", eqe);
}

static void log_cable_fault(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	if (eqe->subtype == HERMON_CABLE_EV_BAD)
		hermon_warn(dev, "the cable in port %u is faulty\n", eqe->cable.port);
	else if (eqe->subtype == HERMON_CABLE_EV_UNSUPPORTED)
		hermon_warn(dev, "firmware does not support a cable that is plugged in\n");
	else
		hermon_warn(dev, "firmware reports a fault of unknown kind: %32phN\n", eqe);
}

/* False if @eqe is not about a queue. It is normal for an event to outlive its queue. */
static bool dispatch_queue_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u64 type = eqe->type < HERMON_EVENT_TYPES ? BIT_ULL(eqe->type) : 0;
	u32 number = hermon_event_subject(eqe);
	struct hermon_queue *queue;

	if (type & QP_EVENTS)
		queue = hermon_pool_find(&dev->qps, number & (dev->qps.end - 1));
	else if (type & SRQ_EVENTS)
		queue = hermon_pool_find(&dev->srqs, number);
	else if (type & EV(CQ_ERROR))
		queue = hermon_pool_find(&dev->cqs, number);
	else
		return false;
	if (queue)
		queue->event(queue, __ffs64(type));
	return true;
}

/* For an entry of @eq that is no completion. Interrupts are off. */
void hermon_dispatch_event(struct hermon_dev *dev, const struct hermon_eq *eq,
			   const struct hermon_eqe *eqe)
{
	/* Pairs with hermon_ports_init(). */
	typeof(dev->port_event) port_event = smp_load_acquire(&dev->port_event);

	/* Whoever destroys a QP or an SRQ waits for the async EQ's handler, and no other. */
	if (eq == READ_ONCE(dev->async_eq) && dispatch_queue_event(dev, eqe))
		return;

	switch (eqe->type) {
	case HERMON_EV_COMMAND:
		hermon_cmd_event(dev, eqe);
		break;
	case HERMON_EV_PORT:
	case HERMON_EV_PORT_MGMT:
		if (port_event)
			port_event(dev, eqe);
		break;
	case HERMON_EV_WARNING:
		log_warning(dev, eqe);
		break;
	case HERMON_EV_ECC:
		hermon_warn(dev, "the card has found an ECC error in its memory: %32phN\n", eqe);
		break;
	case HERMON_EV_CABLE:
		log_cable_fault(dev, eqe);
		break;
	default:
		hermon_warn(dev, "ignoring an event of unknown type %#x in EQ %u\n", eqe->type,
			    eq->eqn);
	}
}
