/* SPDX-License-Identifier: GPL-2.0-only */
/* Recovery from errors, through devlink's health reporters. */
#ifndef HERMON_DEV_RECOVERY_H
#define HERMON_DEV_RECOVERY_H

#include "dev/card.h"

int hermon_recovery_init(struct hermon_card *card);
void hermon_recovery_enable(struct hermon_card *card);
void hermon_recovery_disable(struct hermon_card *card);
void hermon_recovery_cleanup(struct hermon_card *card);
void hermon_recovery_mark_healthy(struct hermon_card *card);
void hermon_recovery_mark_failed(struct hermon_card *card);

#endif
