/* SPDX-License-Identifier: GPL-2.0-only */
/* Multicast groups and Ethernet addresses under managed steering. Only mcg.c calls these. */
#ifndef HERMON_MCG_RULES_H
#define HERMON_MCG_RULES_H

#include "mcg.h"

int hermon_mcg_rules_attach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn,
			    bool block_loopback);
int hermon_mcg_rules_detach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn);
void hermon_mcg_rules_replace(struct hermon_dev *dev, u32 old_qpn, u32 new_qpn);
int hermon_mcg_rules_replay(struct hermon_dev *dev);
void hermon_mcg_rules_cleanup(struct hermon_dev *dev);

#endif
