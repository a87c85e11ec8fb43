/* SPDX-License-Identifier: GPL-2.0-only */
/* A card, from probe to removal. */
#ifndef HERMON_DEV_CARD_H
#define HERMON_DEV_CARD_H

#include <net/devlink.h>

#include "dev/health.h"
#include "ib/ib.h"
#include "net/eth.h"
#include "port_type.h"

/**
 * struct hermon_card - a PCI function that the driver is bound to; devlink's private data
 * @pci: its BARs and config space
 * @history: its state, and its fatal errors
 * @params: the sizes with which its firmware is started
 * @choices: the type of each port, from port 1
 * @wanted_types: likewise a type that was refused, because the other port must change too
 * @ports: likewise the port as devlink shows it
 * @num_ports: how many of @ports are registered with devlink
 * @eth: the Ethernet interfaces, which outlive firmware; NULL until the first is needed
 * @dev: its HCA, or NULL
 * @idev: the RDMA device on @dev, or NULL
 * @ib_identity: what each RDMA device passes on to the next
 * @start_time: when @dev was started, in jiffies
 * @health: watches @dev
 * @sense_work: looks for a cable of the other type, on ports that are to follow their cable
 * @reporter: the devlink health reporter "fw_fatal"
 * @report_work: reports a fatal error to @reporter, which then starts the recovery
 * @report_thread: runs @report_work
 * @rings_reporter: the devlink health reporter "eth_rings"
 * @rings_work: reports to that one that an Ethernet ring has stopped
 * @recovery_enabled: devlink is registered, and the card is not being removed
 * @suspended: the PCI core has taken the card away, and will say when it is back
 * @early_failures: how many runs in a row have ended soon after their start
 *
 * devlink's lock orders every start and stop, and protects the members from @params
 * to @health, and @early_failures.
 */
struct hermon_card {
	struct hermon_pci pci;
	struct hermon_history history;

	struct hermon_profile_params params;
	struct hermon_port_choice choices[HERMON_MAX_PORTS];
	enum hermon_port_type wanted_types[HERMON_MAX_PORTS];
	struct devlink_port ports[HERMON_MAX_PORTS];
	u32 num_ports;
	struct hermon_eth *eth;
	struct hermon_dev *dev;
	struct hermon_ib_dev *idev;
	struct hermon_ib_identity ib_identity;
	unsigned long start_time;
	struct hermon_health *health;

	struct delayed_work sense_work;
	struct devlink_health_reporter *reporter;
	struct hermon_card_work report_work;
	struct task_struct *report_thread;
	struct devlink_health_reporter *rings_reporter;
	struct delayed_work rings_work;
	bool recovery_enabled, suspended;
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
void hermon_card_pause(struct hermon_card *card);
int hermon_card_restart(struct hermon_card *card, bool is_recovery);
void hermon_card_shut_down(struct hermon_card *card);

#endif
