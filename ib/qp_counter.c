// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters for "rdma statistic qp". Each is one of firmware's counter sets, which a QP's context
 * names on the way to RTR. mlx4 never changes the set later, so we do not know that a real card
 * can: a QP is bound only before RTR.
 *
 * A set is cleared whenever it is read. So its totals outlast a restart of firmware, and a set
 * that is free holds zeroes.
 */
#include "core/fw.h"
#include "ib/qp_counter.h"

/* The sets before this one belong to the ports, and the last of all is the sink. */
#define FIRST_SET	(hermon_verbs_counter(HERMON_MAX_PORTS) + 1)

bool hermon_ib_has_qp_counters(const struct hermon_dev *dev)
{
	return dev->caps.max_counters > FIRST_SET + 1;
}

/* While firmware is stopped, the totals keep their last values. */
static int hermon_ib_read_set(struct hermon_ib_dev *idev, struct hermon_ib_counter_set *set)
{
	struct hermon_if_stat stat;
	u64 counts[HERMON_IB_QP_COUNTS];
	int err, i;

	lockdep_assert_held(&idev->counter_lock);
	if (!hermon_is_running(idev->dev))
		return 0;
	err = hermon_cmd_out(idev->dev, HERMON_CMD_QUERY_IF_STAT,
			     set->number | HERMON_IF_STAT_CLEAR, &stat, sizeof(stat));
	if (err)
		return err;
	counts[HERMON_QP_RX_PACKETS] = be64_to_cpu(stat.rx_packets);
	counts[HERMON_QP_RX_BYTES] = be64_to_cpu(stat.rx_bytes);
	counts[HERMON_QP_TX_PACKETS] = be64_to_cpu(stat.tx_packets);
	counts[HERMON_QP_TX_BYTES] = be64_to_cpu(stat.tx_bytes);
	for (i = 0; i < HERMON_IB_QP_COUNTS; i++) {
		set->totals[i] += counts[i];
		idev->qp_counts[set->port - 1][i] += counts[i];
	}
	return 0;
}

static struct hermon_ib_counter_set *hermon_ib_find_set(struct hermon_ib_dev *idev, u32 number)
{
	struct hermon_ib_counter_set *set;

	lockdep_assert_held(&idev->counter_lock);
	list_for_each_entry(set, &idev->counter_sets, link)
		if (set->number == number)
			return set;
	return NULL;
}

/* The list is sorted, so its first gap is the lowest free number. */
static struct hermon_ib_counter_set *hermon_ib_alloc_set(struct hermon_ib_dev *idev, u32 port)
{
	struct hermon_ib_counter_set *set, *next;
	u32 number = FIRST_SET;

	lockdep_assert_held(&idev->counter_lock);
	list_for_each_entry(next, &idev->counter_sets, link) {
		if (next->number != number)
			break;
		number++;
	}
	if (number == idev->dev->caps.max_counters - 1)
		return ERR_PTR(-ENOSPC);
	/* A restart needs the QP's lock, and the disk that would free memory may wait for one. */
	set = kzalloc(sizeof(*set), GFP_NOIO);
	if (!set)
		return ERR_PTR(-ENOMEM);
	set->number = number;
	set->port = port;
	set->users = 1;
	list_add_tail(&set->link, &next->link);
	return set;
}

static void hermon_ib_put_set(struct hermon_ib_dev *idev, struct hermon_ib_counter_set *set)
{
	lockdep_assert_held(&idev->counter_lock);
	if (--set->users)
		return;
	hermon_ib_read_set(idev, set);
	list_del(&set->link);
	kfree(set);
}

/* For a QP whose context does not name its set: one that is before RTR, or has been reset. */
void hermon_ib_qp_put_counter_set(struct hermon_ib_qp *qp)
{
	struct hermon_ib_dev *idev = to_idev(qp->ibqp.device);

	lockdep_assert_held(&qp->lock);
	if (!qp->counter_set)
		return;
	mutex_lock(&idev->counter_lock);
	hermon_ib_put_set(idev, qp->counter_set);
	mutex_unlock(&idev->counter_lock);
	qp->counter_set = NULL;
}

static int hermon_ib_qp_get_counter_set(struct hermon_ib_qp *qp, struct rdma_counter *counter)
{
	struct hermon_ib_dev *idev = to_idev(counter->device);
	struct hermon_ib_counter_set *set;

	mutex_lock(&idev->counter_lock);
	/* A new counter has the id 0, which is none of these sets. */
	set = hermon_ib_find_set(idev, counter->id) ?: hermon_ib_alloc_set(idev, counter->port);
	if (!IS_ERR(set)) {
		counter->id = set->number;
		set->users++;
		qp->counter_set = set;
		qp->ibqp.counter = counter;
	}
	mutex_unlock(&idev->counter_lock);
	return PTR_ERR_OR_ZERO(set);
}

int hermon_ib_counter_bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp, u32 port)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);
	int err = -EBUSY;

	mutex_lock(&qp->lock);
	if (qp->state <= IB_QPS_INIT) {
		hermon_ib_qp_put_counter_set(qp);
		err = hermon_ib_qp_get_counter_set(qp, counter);
	}
	mutex_unlock(&qp->lock);
	return err;
}

/*
 * A QP that is past INIT goes on counting in its set, and keeps it until it is destroyed or bound
 * again. We cannot refuse: ib_core also comes here to destroy a QP, and then frees the counter.
 */
int hermon_ib_counter_unbind_qp(struct ib_qp *ibqp, u32 port)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);

	mutex_lock(&qp->lock);
	ibqp->counter = NULL;
	if (qp->state <= IB_QPS_INIT)
		hermon_ib_qp_put_counter_set(qp);
	mutex_unlock(&qp->lock);
	return 0;
}

int hermon_ib_counter_update_stats(struct rdma_counter *counter)
{
	struct hermon_ib_dev *idev = to_idev(counter->device);
	struct hermon_ib_counter_set *set;
	int err = 0;

	mutex_lock(&idev->counter_lock);
	set = hermon_ib_find_set(idev, counter->id);
	if (set) {
		err = hermon_ib_read_set(idev, set);
		memcpy(counter->stats->value, set->totals, sizeof(set->totals));
	}
	mutex_unlock(&idev->counter_lock);
	return err;
}

int hermon_ib_counter_dealloc(struct rdma_counter *counter)
{
	struct hermon_ib_dev *idev = to_idev(counter->device);
	struct hermon_ib_counter_set *set;

	mutex_lock(&idev->counter_lock);
	set = hermon_ib_find_set(idev, counter->id);
	if (set)
		hermon_ib_put_set(idev, set);
	mutex_unlock(&idev->counter_lock);
	return 0;
}

/* A QP counts in only one set. So an Ethernet port's own set lacks the traffic of bound QPs. */
void hermon_ib_add_qp_counts(struct hermon_ib_dev *idev, u32 port, struct hermon_if_stat *stat)
{
	const u64 *counts = idev->qp_counts[port - 1];
	struct hermon_ib_counter_set *set;

	mutex_lock(&idev->counter_lock);
	list_for_each_entry(set, &idev->counter_sets, link)
		if (set->port == port)
			hermon_ib_read_set(idev, set);
	be64_add_cpu(&stat->rx_packets, counts[HERMON_QP_RX_PACKETS]);
	be64_add_cpu(&stat->rx_bytes, counts[HERMON_QP_RX_BYTES]);
	be64_add_cpu(&stat->tx_packets, counts[HERMON_QP_TX_PACKETS]);
	be64_add_cpu(&stat->tx_bytes, counts[HERMON_QP_TX_BYTES]);
	mutex_unlock(&idev->counter_lock);
}
