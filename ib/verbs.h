/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of verbs that ib_core calls. */
#ifndef HERMON_IB_VERBS_H
#define HERMON_IB_VERBS_H

#include "ib/ib_dev.h"

void hermon_ib_set_ops(struct hermon_ib_dev *idev);

#endif
