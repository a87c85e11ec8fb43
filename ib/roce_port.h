/* SPDX-License-Identifier: GPL-2.0-only */
/* An Ethernet port, as verbs see it. */
#ifndef HERMON_IB_ROCE_PORT_H
#define HERMON_IB_ROCE_PORT_H

#include "ib/verbs_port.h"

int hermon_ib_eth_init_port(struct hermon_ib_port *port);
int hermon_ib_eth_replay_port(struct hermon_ib_port *port);
void hermon_ib_eth_get_immutable(const struct hermon_dev *dev, u32 number,
				 struct ib_port_immutable *immutable);
int hermon_ib_eth_query_port(struct hermon_dev *dev, u32 number, struct ib_port_attr *attr);
int hermon_ib_eth_process_mad(struct hermon_ib_dev *idev, u32 number, const struct ib_mad *in,
			      struct ib_mad *out);

#endif
