// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping everything that runs on a card: its firmware, and then its consumers. */
#include <linux/sched/mm.h>

#include "dev/card.h"
#include "dev/devlink_ports.h"
#include "dev/devlink_resources.h"
#include "dev/hca.h"
#include "dev/health.h"

/* A restart in place is tried this often, if firmware fails during it. */
#define RESTART_ATTEMPTS	2

static int hermon_card_attach_eth(struct hermon_card *card, struct hermon_dev *dev)
{
	const struct hermon_eth_hooks hooks = { card->ports, &card->rings_work };

	return hermon_eth_attach(&card->eth, dev, &hooks);
}

static int hermon_card_add_consumers(struct hermon_card *card, struct hermon_dev *dev)
{
	struct hermon_ib_dev *idev;
	int err;

	err = hermon_devlink_ports_add(card, dev->caps.num_ports);
	if (err)
		return err;
	err = hermon_card_attach_eth(card, dev);
	if (err)
		return err;
	idev = hermon_ib_add(dev, &card->ib_identity);
	if (IS_ERR(idev)) {
		hermon_eth_detach(card->eth);
		return PTR_ERR(idev);
	}
	card->idev = idev;
	hermon_devlink_ports_show_types(card, dev, hermon_ib_device(idev));
	return 0;
}

static void hermon_card_remove_consumers(struct hermon_card *card)
{
	hermon_devlink_ports_show_types(card, card->dev, NULL);
	hermon_ib_remove(card->idev);
	card->idev = NULL;
	hermon_eth_detach(card->eth);
}

/* Everything of hermon_card_start() that follows the reset. */
static int hermon_card_bring_up(struct hermon_card *card)
{
	struct hermon_dev *dev = hermon_dev_alloc(&card->pci, &card->history);
	int err;

	if (!dev)
		return -ENOMEM;
	err = hermon_hca_start(dev, &card->params, card->choices);
	if (err)
		goto err_free_dev;
	err = hermon_devlink_resources_add(priv_to_devlink(card), dev);
	if (err)
		goto err_stop_hca;
	/* Watch the card for as long as it has consumers, who would otherwise wait for ever. */
	card->health = hermon_health_start(dev, &card->report_work);
	if (!card->health) {
		err = -ENOMEM;
		goto err_remove_resources;
	}
	err = hermon_card_add_consumers(card, dev);
	if (err)
		goto err_stop_health;
	card->dev = dev;
	return 0;

err_stop_health:
	hermon_health_stop(card->health);
err_remove_resources:
	hermon_devlink_resources_remove(priv_to_devlink(card));
err_stop_hca:
	hermon_hca_stop(dev);
err_free_dev:
	hermon_dev_free(dev);
	return err;
}

/**
 * hermon_card_start() - reset a card, and start its firmware, its RDMA device and its Ethernet
 * @card: a card that is stopped
 * @is_recovery: count this start among the card's recoveries, if it succeeds
 *
 * Context: Sleeps for seconds. The caller holds devlink's lock.
 * Return: 0 or a negative errno.
 */
int hermon_card_start(struct hermon_card *card, bool is_recovery)
{
	unsigned int recoveries = card->history.recoveries;
	int err;

	devl_assert_locked(priv_to_devlink(card));
	err = hermon_pci_reset(&card->pci);
	if (err)
		return err;
	/* Count first, so that nobody sees the new device with the old count. */
	if (is_recovery) {
		WRITE_ONCE(card->history.in_place, false);
		WRITE_ONCE(card->history.recoveries, recoveries + 1);
	}
	err = hermon_card_bring_up(card);
	if (err) {
		WRITE_ONCE(card->history.recoveries, recoveries);
		return err;
	}
	card->start_time = jiffies;
	hermon_card_set_state(card, HERMON_RUNNING);
	return 0;
}

/**
 * hermon_card_stop() - remove a card's RDMA device, and stop its firmware
 * @card: a card in any state; nothing is done if it is stopped already
 *
 * Its Ethernet interfaces stay, with no carrier.
 *
 * Context: Sleeps. The caller holds devlink's lock.
 */
void hermon_card_stop(struct hermon_card *card)
{
	devl_assert_locked(priv_to_devlink(card));
	if (!card->dev)
		return;
	hermon_card_remove_consumers(card);
	hermon_health_stop(card->health);
	hermon_devlink_resources_remove(priv_to_devlink(card));
	hermon_hca_stop(card->dev);
	hermon_dev_free(card->dev);
	card->dev = NULL;
}

/**
 * hermon_card_shut_down() - stop a card for good, and remove its interfaces and ports
 * @card: a card in any state
 *
 * Context: Sleeps. The caller holds devlink's lock.
 */
void hermon_card_shut_down(struct hermon_card *card)
{
	hermon_card_stop(card);
	hermon_eth_free(card->eth);
	card->eth = NULL;
	hermon_devlink_ports_remove(card);
}

/**
 * hermon_card_pause() - stop a card's firmware, and keep all that a restart in place needs
 * @card: a card that has a device, which may have had a fatal error
 *
 * Afterwards nothing touches the card's BARs, so it can be reset.
 *
 * Context: Sleeps. The caller holds devlink's lock.
 */
void hermon_card_pause(struct hermon_card *card)
{
	hermon_dev_stop_run(card->dev);
	hermon_ib_pause(card->idev);
	hermon_eth_detach(card->eth);
	hermon_health_quiesce(card->health);
}

static int hermon_card_pause_and_reset(struct hermon_card *card)
{
	hermon_card_pause(card);
	/* Only now, since a verb that waits may hold rtnl, which the pause needs. */
	WRITE_ONCE(card->dev->restarting, true);
	return hermon_pci_reset(&card->pci);
}

static int hermon_card_replay(struct hermon_card *card)
{
	struct hermon_dev *dev = card->dev;
	int err;

	if (!hermon_ib_can_replay(card->idev))
		return -ENOMEM;
	WRITE_ONCE(dev->eqs_off, true);
	hermon_health_resume(card->health);
	err = hermon_hca_restart(dev);
	if (!err)
		err = hermon_ib_replay(card->idev);
	/* A verb that waits for this may hold rtnl, which the interfaces need. */
	WRITE_ONCE(dev->restarting, false);
	if (err)
		return err;
	return hermon_card_attach_eth(card, dev);
}

/* If this fails with -EAGAIN, the card has been reset, and may yet start with a new device. */
static int hermon_card_restart_in_place(struct hermon_card *card)
{
	unsigned int attempt, failures;
	bool again = true;
	int err;

	/* Like mlx4, reset the card once to quieten it, and again just before firmware starts. */
	err = hermon_card_pause_and_reset(card);
	if (err)
		return err;
	for (attempt = 0; ; attempt++) {
		int reset_err = hermon_card_pause_and_reset(card);

		if (reset_err)
			return reset_err;
		if (!again || attempt == RESTART_ATTEMPTS)
			break;
		failures = READ_ONCE(card->history.failures);
		err = hermon_card_replay(card);
		if (!err)
			return 0;
		again = READ_ONCE(card->history.failures) != failures;
	}
	if (err == -ESTALE)
		hermon_warn(&card->pci, "the card has other capabilities now; it gets a new RDMA device\n");
	else
		hermon_warn(&card->pci, "cannot keep the RDMA device: %pe; the card gets a new one\n",
			    ERR_PTR(err));
	return -EAGAIN;
}

/**
 * hermon_card_restart() - start a card again after a fatal error, a PCI reset or a suspend
 * @card: a card that is stopped or paused, or that has had a fatal error
 * @is_recovery: as for hermon_card_start()
 *
 * The card keeps its RDMA device if it can. If the card cannot even be reset, the device stays
 * too, to be inspected. No allocation starts I/O, since the disk may be behind this card.
 *
 * Context: Sleeps for seconds. The caller holds devlink's lock.
 * Return: 0, or a negative errno with the card in the state HERMON_FAILED.
 */
int hermon_card_restart(struct hermon_card *card, bool is_recovery)
{
	unsigned int noio_flags = memalloc_noio_save();
	int err = -EAGAIN;

	hermon_card_set_state(card, is_recovery ? HERMON_RECOVERING : HERMON_STARTING);
	if (card->dev) {
		err = hermon_card_restart_in_place(card);
		WRITE_ONCE(card->dev->restarting, false);
	}
	if (!err) {
		if (is_recovery) {
			WRITE_ONCE(card->history.in_place, true);
			WRITE_ONCE(card->history.recoveries, card->history.recoveries + 1);
		}
		hermon_info(&card->pci, "firmware runs again, with the same RDMA device\n");
		card->start_time = jiffies;
		hermon_card_set_state(card, HERMON_RUNNING);
	} else if (err == -EAGAIN) {
		hermon_card_stop(card);
		err = hermon_card_start(card, is_recovery);
	}
	memalloc_noio_restore(noio_flags);
	if (err) {
		hermon_err(&card->pci, "giving up: the card cannot be restarted\n");
		hermon_card_set_state(card, HERMON_FAILED);
	}
	return err;
}
