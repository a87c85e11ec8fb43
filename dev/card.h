/* SPDX-License-Identifier: GPL-2.0-only */
/* A card, from probe to removal. */
#ifndef HERMON_DEV_CARD_H
#define HERMON_DEV_CARD_H

#include <net/devlink.h>

#include "core/device.h"
#include "ib/ib.h"

/**
 * struct hermon_card - a PCI function that the driver is bound to; devlink's private data
 * @pci: its BARs and config space
 * @history: its state, and its fatal errors
 * @params: the sizes with which its firmware is started
 * @dev: the present run of its firmware, or NULL
 * @idev: the RDMA device on @dev, or NULL
 * @ib_identity: what each RDMA device passes on to the next
 * @start_time: when @dev was started, in jiffies
 * @health: watches @dev
 * @reporter: the devlink health reporter "fw_fatal"
 * @report_work: reports a fatal error to @reporter, which then starts the recovery
 * @recovery_enabled: devlink is registered, and the card is not being removed
 * @early_failures: how many runs in a row have ended soon after their start
 *
 * devlink's lock orders every start and stop, and protects the members from @params
 * to @health, and @early_failures.
 */
struct hermon_card {
	struct hermon_pci pci;
	struct hermon_history history;

	struct hermon_profile_params params;
	struct hermon_dev *dev;
	struct hermon_ib_dev *idev;
	struct hermon_ib_identity ib_identity;
	unsigned long start_time;
	struct hermon_health *health;

	struct devlink_health_reporter *reporter;
	struct work_struct report_work;
	bool recovery_enabled;
	unsigned int early_failures;
};

static inline void hermon_card_lock(struct hermon_card *card)
{
	devl_lock(priv_to_devlink(card));
}

static inline void hermon_card_unlock(struct hermon_card *card)
{
	devl_unlock(priv_to_devlink(card));
}

static inline void hermon_card_set_state(struct hermon_card *card, enum hermon_state state)
{
	devl_assert_locked(priv_to_devlink(card));
	WRITE_ONCE(card->history.state, state);
}

int hermon_card_start(struct hermon_card *card, bool is_recovery);
void hermon_card_stop(struct hermon_card *card);
int hermon_card_restart(struct hermon_card *card, bool is_recovery);

#endif
