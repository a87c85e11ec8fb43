/* SPDX-License-Identifier: GPL-2.0-only */
/* Serving firmware's requests to edit the multicast group table. */
#ifndef HERMON_OP_REQUEST_H
#define HERMON_OP_REQUEST_H

struct hermon_dev;

int hermon_op_requests_init(struct hermon_dev *dev);
void hermon_op_requests_forget(struct hermon_dev *dev);
void hermon_op_requests_cleanup(struct hermon_dev *dev);

#endif
