/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the management agents in firmware, on the driver's own behalf. */
#ifndef HERMON_IB_SMP_H
#define HERMON_IB_SMP_H

#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>

#include "core/device.h"

int hermon_ib_smp_get(struct hermon_dev *dev, u32 port, __be16 attr_id, u32 attr_mod, void *data,
		      size_t len);
u32 hermon_ib_query_counter_bits(struct hermon_dev *dev, u32 port);
struct hermon_cmd hermon_ib_mad_ifc_cmd(u32 port, const void *in, size_t in_len, void *out);

#endif
