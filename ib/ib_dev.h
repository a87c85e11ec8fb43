/* SPDX-License-Identifier: GPL-2.0-only */
/* The RDMA device, as the files of ib/ share it. */
#ifndef HERMON_IB_IB_DEV_H
#define HERMON_IB_IB_DEV_H

#include "core/device.h"
#include "ib/compat.h"
#include "ib/ib.h"

/* Counts of what has no allocator of its own. Posting and polling touch none of them. */
enum hermon_ib_usage {
	HERMON_USED_AHS,
	HERMON_USED_MRS,
	HERMON_USED_FAST_MRS,
	HERMON_USED_MWS,
	HERMON_REGISTERED_BYTES,
	HERMON_USAGES
};

/* What a counter set counts. */
enum hermon_ib_qp_count {
	HERMON_QP_RX_PACKETS,
	HERMON_QP_RX_BYTES,
	HERMON_QP_TX_PACKETS,
	HERMON_QP_TX_BYTES,
	HERMON_IB_QP_COUNTS
};

/**
 * struct hermon_ib_dev - the RDMA device on one struct hermon_dev
 * @ibdev: ib_core's part
 * @dev: the HCA. It is valid until hermon_ib_remove() returns, although an open uverbs
 *	 file can keep this struct for longer.
 * @identity: where its name and namespace are kept for its replacement
 * @ports: the ports, from port 1
 * @first_ib_port: the lowest port that runs InfiniBand, or 0
 * @vendor_id: from NodeInfo
 * @hw_rev: likewise
 * @sys_image_guid: likewise
 * @counter_bits: the width of the ports' data counters, 32 or 64; 0 without an InfiniBand port
 * @desc_lock: protects @ibdev.node_desc
 * @usage: by enum hermon_ib_usage
 * @counter_lock: protects the next two; taken after a QP's lock, and held across commands
 * @counter_sets: each struct hermon_ib_counter_set, by rising number
 * @qp_counts: for each port, all that has been read from such sets
 * @listener: on the notifier chain of @dev
 * @pause_work: tells every consumer of a fatal error
 * @paused_run: the last run of firmware of whose end it has told them
 * @gives_up: nothing is to be kept for another run, because the device will be removed
 * @has_own_desc: the node's description has been changed
 * @contexts_lock: protects @contexts
 * @contexts: the contexts of processes
 * @event_lock: protects @registered and @missed_events
 * @registered: ib_core knows the device, and may be given its events
 * @missed_events: a bit for each enum ib_event_type that came while it did not; first
 *		   the device's events, and then each port's
 * @icm_dir: the sysfs directory "icm"
 * @pressure_listener: sysfs's own listener on the notifier chain
 * @pressure_file: usage/reg_pressure, which processes poll
 */
struct hermon_ib_dev {
	struct ib_device ibdev;
	struct hermon_dev *dev;
	struct hermon_ib_identity *identity;
	struct hermon_ib_port *ports;
	u32 first_ib_port;
	u32 vendor_id, hw_rev;
	__be64 sys_image_guid;
	u32 counter_bits;
	spinlock_t desc_lock;		/* protects ibdev.node_desc */
	atomic64_t usage[HERMON_USAGES];
	struct mutex counter_lock;	/* protects the next two */
	struct list_head counter_sets;
	u64 qp_counts[HERMON_MAX_PORTS][HERMON_IB_QP_COUNTS];

	struct notifier_block listener;
	struct work_struct pause_work;
	u32 paused_run;
	bool gives_up, has_own_desc;
	struct mutex contexts_lock;	/* protects contexts */
	struct list_head contexts;
	spinlock_t event_lock;		/* protects the next two */
	bool registered;
	unsigned long missed_events[1 + HERMON_MAX_PORTS];

	struct kobject *icm_dir;
	struct notifier_block pressure_listener;
	struct kernfs_node *pressure_file;
};

static inline struct hermon_ib_dev *to_idev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hermon_ib_dev, ibdev);
}

static inline struct hermon_dev *to_hdev(struct ib_device *ibdev)
{
	return to_idev(ibdev)->dev;
}

static inline void hermon_ib_count(struct ib_device *ibdev, enum hermon_ib_usage what, s64 change)
{
	atomic64_add(change, &to_idev(ibdev)->usage[what]);
}

static inline bool hermon_ib_has_lso(const struct hermon_ib_dev *idev)
{
	const struct hermon_caps *caps = &idev->dev->caps;

	/* LSO is broken on the first silicon, revision A0. */
	return caps->max_lso_size && (caps->flags & HERMON_CAP_BIG_LSO_HEADER) &&
	       idev->hw_rev != 0xa0;
}

#endif
