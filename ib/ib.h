/* SPDX-License-Identifier: GPL-2.0-only */
/* The RDMA device, as the layer above sees it. */
#ifndef HERMON_IB_IB_H
#define HERMON_IB_IB_H

#include "core/device.h"

#define HERMON_IB_NAME_MAX	64

/**
 * struct hermon_ib_identity - what a card's RDMA device passes on to its replacement
 * @name: the name that the last device had; empty before the first
 * @net_cookie: identifies the network namespace that it was in
 */
struct hermon_ib_identity {
	char name[HERMON_IB_NAME_MAX];
	u64 net_cookie;
};

int hermon_ib_init(void);
void hermon_ib_cleanup(void);
struct hermon_ib_dev *hermon_ib_add(struct hermon_dev *dev, struct hermon_ib_identity *identity);
void hermon_ib_pause(struct hermon_ib_dev *idev);
bool hermon_ib_can_replay(const struct hermon_ib_dev *idev);
int hermon_ib_replay(struct hermon_ib_dev *idev);
void hermon_ib_remove(struct hermon_ib_dev *idev);
struct ib_device *hermon_ib_device(struct hermon_ib_dev *idev);
u32 hermon_ib_hw_rev(const struct hermon_ib_dev *idev);

#endif
