/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocators of a struct hermon_dev, set up together. */
#ifndef HERMON_CORE_RESOURCES_H
#define HERMON_CORE_RESOURCES_H

struct hermon_dev;

int hermon_resources_init(struct hermon_dev *dev);
void hermon_resources_cleanup(struct hermon_dev *dev);

#endif
