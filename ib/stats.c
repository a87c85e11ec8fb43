// SPDX-License-Identifier: GPL-2.0-only
/* Counters for "rdma statistic" and hw_counters: the card's diagnostics, and the driver's own. */
#include "core/irq.h"
#include "ib/stats.h"

enum hermon_ib_diag_scope {
	PORT,		/* counted for each port, if firmware has diag_per_port */
	CARD,		/* always counted for the whole card */
	NEWER_PORT,	/* exists only if firmware has diag_per_port */
};

/* The counters of DIAG_RPRT, by the names that monitoring tools know. NEWER_PORT comes last. */
#define DIAGNOSTICS(X)						\
	X(sq_num_lle,		SQ_LOCAL_LENGTH,	PORT)	\
	X(sq_num_lqpoe,		SQ_LOCAL_QP_OP,		PORT)	\
	X(sq_num_lpe,		SQ_LOCAL_PROT,		PORT)	\
	X(sq_num_wrfe,		SQ_FLUSHED,		PORT)	\
	X(sq_num_mwbe,		SQ_BIND,		PORT)	\
	X(sq_num_bre,		SQ_BAD_RESPONSE,	PORT)	\
	X(sq_num_rire,		SQ_REMOTE_INVALID,	PORT)	\
	X(sq_num_rae,		SQ_REMOTE_ACCESS,	PORT)	\
	X(sq_num_roe,		SQ_REMOTE_OP,		PORT)	\
	X(sq_num_tree,		SQ_RETRY_EXCEEDED,	PORT)	\
	X(sq_num_rree,		SQ_RNR_EXCEEDED,	PORT)	\
	X(sq_num_rnr,		SQ_RNR,			PORT)	\
	X(sq_num_oos,		SQ_OUT_OF_SEQ,		PORT)	\
	X(rq_num_lle,		RQ_LOCAL_LENGTH,	PORT)	\
	X(rq_num_lqpoe,		RQ_LOCAL_QP_OP,		PORT)	\
	X(rq_num_lpe,		RQ_LOCAL_PROT,		PORT)	\
	X(rq_num_wrfe,		RQ_FLUSHED,		PORT)	\
	X(rq_num_rire,		RQ_REMOTE_INVALID,	PORT)	\
	X(rq_num_rae,		RQ_REMOTE_ACCESS,	PORT)	\
	X(rq_num_rnr,		RQ_RNR,			PORT)	\
	X(rq_num_oos,		RQ_OUT_OF_SEQ,		PORT)	\
	X(rq_num_udsdprd,	RQ_UD_DROPPED,		CARD)	\
	X(num_cqovf,		CQ_OVERRUN,		CARD)	\
	X(sq_num_to,		SQ_TIMEOUT,		NEWER_PORT) \
	X(rq_num_dup,		RQ_DUPLICATE,		NEWER_PORT)

#define DESCRIBE(name, ...)		{ #name },
#define LOCATE(name, offset, scope)	{ HERMON_DIAG_##offset, scope },

enum {
	COMMANDS, FAILED_COMMANDS, INTERRUPTS, EVENTS, EQ_OVERRUNS, RECOVERIES, OVERHEATINGS,
	CABLE_FAULTS, OWN_COUNTERS
};

/*
 * ib_core adds each counter of "rdma statistic qp" to the port's counter with the same index. So
 * both have this whole list. The card as a whole has the list without its first four.
 */
static const struct rdma_stat_desc hermon_ib_stat_descs[] = {
	[HERMON_QP_RX_PACKETS] = { "qp_rx_packets" },
	[HERMON_QP_RX_BYTES] = { "qp_rx_bytes" },
	[HERMON_QP_TX_PACKETS] = { "qp_tx_packets" },
	[HERMON_QP_TX_BYTES] = { "qp_tx_bytes" },
	[HERMON_IB_QP_COUNTS + COMMANDS] = { "commands" },
	[HERMON_IB_QP_COUNTS + FAILED_COMMANDS] = { "failed_commands" },
	[HERMON_IB_QP_COUNTS + INTERRUPTS] = { "interrupts" },
	[HERMON_IB_QP_COUNTS + EVENTS] = { "events" },
	[HERMON_IB_QP_COUNTS + EQ_OVERRUNS] = { "eq_overruns" },
	[HERMON_IB_QP_COUNTS + RECOVERIES] = { "recoveries" },
	[HERMON_IB_QP_COUNTS + OVERHEATINGS] = { "overheatings" },
	[HERMON_IB_QP_COUNTS + CABLE_FAULTS] = { "cable_faults" },
	DIAGNOSTICS(DESCRIBE)
};

static const struct {
	enum hermon_diag offset;
	enum hermon_ib_diag_scope scope;
} hermon_ib_diags[] = { DIAGNOSTICS(LOCATE) };

static int hermon_ib_num_diags(const struct hermon_dev *dev)
{
	int n = ARRAY_SIZE(hermon_ib_diags);

	while (!dev->caps.diag_per_port && hermon_ib_diags[n - 1].scope == NEWER_PORT)
		n--;
	return n;
}

static struct rdma_hw_stats *hermon_ib_alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	int n = OWN_COUNTERS + hermon_ib_num_diags(to_hdev(ibdev));
	int first = port ? 0 : HERMON_IB_QP_COUNTS;

	return rdma_alloc_hw_stats_struct(hermon_ib_stat_descs + first,
					  HERMON_IB_QP_COUNTS - first + n,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

struct rdma_hw_stats *hermon_ib_counter_alloc_stats(struct rdma_counter *counter)
{
	struct rdma_hw_stats *stats = hermon_ib_alloc_port_stats(counter->device, counter->port);

	if (stats)
		bitmap_set(stats->is_disabled, HERMON_IB_QP_COUNTS,
			   stats->num_counters - HERMON_IB_QP_COUNTS);
	return stats;
}

static struct rdma_hw_stats *hermon_ib_alloc_device_stats(struct ib_device *ibdev)
{
	return hermon_ib_alloc_port_stats(ibdev, 0);
}

/* Port 0 is the whole card. After a fatal error, the counters keep their last values. */
static int hermon_ib_read_diagnostics(struct hermon_dev *dev, u32 port, u64 *value)
{
	__be32 report[HERMON_DIAG_SIZE / sizeof(__be32)];
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_DIAG_RPRT,
		.op_mod = HERMON_DIAG_TRANSPORT,
		.in_mod = port,
		.out = report,
		.out_len = sizeof(report),
	};
	int err, i;

	if (!hermon_is_running(dev))
		return 0;
	err = hermon_cmd(dev, &cmd);
	for (i = 0; !err && i < hermon_ib_num_diags(dev); i++)
		if (!port || hermon_ib_diags[i].scope != CARD)
			value[OWN_COUNTERS + i] =
				be32_to_cpu(report[hermon_ib_diags[i].offset / sizeof(*report)]);
	return err;
}

/* The rdma tool shows only ports, so each port also has the counters of the whole card. */
static int hermon_ib_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port,
			       int index)
{
	u64 *value = stats->value + (port ? HERMON_IB_QP_COUNTS : 0);
	struct hermon_dev *dev = to_hdev(ibdev);
	int err = hermon_ib_read_diagnostics(dev, 0, value);
	const struct hermon_irq *irq;

	if (!err && port && dev->caps.diag_per_port)
		err = hermon_ib_read_diagnostics(dev, port, value);
	value[COMMANDS] = atomic64_read(&dev->cmdif.total);
	value[FAILED_COMMANDS] = atomic64_read(&dev->cmdif.failed);
	value[INTERRUPTS] = 0;
	value[EVENTS] = 0;
	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++) {
		value[INTERRUPTS] += READ_ONCE(irq->interrupts);
		value[EVENTS] += READ_ONCE(irq->events) + READ_ONCE(irq->deferred_events);
	}
	value[EQ_OVERRUNS] = atomic64_read(&dev->eq_overruns);
	value[RECOVERIES] = READ_ONCE(dev->history->recoveries);
	value[OVERHEATINGS] = READ_ONCE(dev->history->overheatings);
	value[CABLE_FAULTS] = READ_ONCE(dev->history->cable_faults);
	/* ib_core leaks a port's counters if the reading that it takes in registration fails. */
	if (err && READ_ONCE(to_idev(ibdev)->registered))
		return err;
	return stats->num_counters;
}

const struct ib_device_ops hermon_ib_stats_ops = {
	.alloc_hw_device_stats = hermon_ib_alloc_device_stats,
	.alloc_hw_port_stats = hermon_ib_alloc_port_stats,
	.get_hw_stats = hermon_ib_get_stats,
};
