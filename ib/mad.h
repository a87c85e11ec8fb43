/* SPDX-License-Identifier: GPL-2.0-only */
/* Management datagrams that are addressed to this node. */
#ifndef HERMON_IB_MAD_H
#define HERMON_IB_MAD_H

#include <rdma/ib_mad.h>

#include "ib/ib_dev.h"

int hermon_ib_process_mad(struct ib_device *ibdev, int flags, u32 number, const struct ib_wc *wc,
			  const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			  size_t *out_size, u16 *out_pkey_index);
void hermon_ib_give_node_desc(struct hermon_ib_dev *idev);
int hermon_ib_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr);

#endif
