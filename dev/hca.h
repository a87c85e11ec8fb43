/* SPDX-License-Identifier: GPL-2.0-only */
/* Bringing firmware and the HCA up and down. */
#ifndef HERMON_DEV_HCA_H
#define HERMON_DEV_HCA_H

#include "port_type.h"

int hermon_hca_start(struct hermon_dev *dev, const struct hermon_profile_params *params,
		     struct hermon_port_choice *choices);
int hermon_hca_restart(struct hermon_dev *dev);
void hermon_hca_stop(struct hermon_dev *dev);

#endif
