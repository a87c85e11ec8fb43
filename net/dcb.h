/* SPDX-License-Identifier: GPL-2.0-only */
/* Data center bridging: PFC and ETS, as IEEE 802.1Qaz has them. */
#ifndef HERMON_NET_DCB_H
#define HERMON_NET_DCB_H

#include "net/net_dev.h"

void hermon_dcb_init(struct hermon_net *net);
int hermon_dcb_restore(struct hermon_net *net);

#endif
