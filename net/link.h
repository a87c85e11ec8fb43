/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's link: its carrier, speed and link modes. Opening and closing need net->lock. */
#ifndef HERMON_NET_LINK_H
#define HERMON_NET_LINK_H

#include "net/net_dev.h"

void hermon_link_init(struct hermon_net *net);
int hermon_link_prepare(struct hermon_net *net);
int hermon_link_set_flow_control(struct hermon_net *net, const struct hermon_flow_control *control);
int hermon_link_open(struct hermon_net *net);
void hermon_link_close(struct hermon_net *net);

#endif
