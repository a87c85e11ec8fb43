/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's link: its carrier, speed and link modes. The caller holds net->lock. */
#ifndef HERMON_NET_LINK_H
#define HERMON_NET_LINK_H

#include "net/net_dev.h"

void hermon_link_init(struct hermon_net *net);
int hermon_link_query(struct hermon_net *net, struct hermon_query_port_out *out);
u32 hermon_link_speed(const struct hermon_query_port_out *out);
int hermon_link_open(struct hermon_net *net);
void hermon_link_close(struct hermon_net *net);

#endif
