// SPDX-License-Identifier: GPL-2.0-only
/* The RDMA device on a card: starting it, stopping it, and replacing one that has died. */
#include "objects.h"

/* A card that dies this soon after starting, this often in a row, is given up. */
#define SHORT_LIFE		(10 * HZ)
#define MAX_SHORT_LIVES		5

static int bring_up(struct hermon_dev *dev)
{
	int err;

	err = hermon_hca_start(dev);
	if (err)
		return err;
	err = hermon_mcast_init(dev);
	if (err)
		goto stop_hca;
	err = hermon_ports_init(dev);
	if (err)
		goto cleanup_mcast;
	/* Before consumers come, and until they have gone: they may need flushing at any time. */
	err = hermon_health_start(dev);
	if (err)
		goto cleanup_ports;
	err = hermon_register(dev);
	if (err)
		goto stop_health;
	return 0;

stop_health:
	hermon_health_stop(dev);
cleanup_ports:
	hermon_ports_cleanup(dev);
cleanup_mcast:
	hermon_mcast_cleanup(dev);
stop_hca:
	hermon_hca_stop(dev);
	return err;
}

static void free_dev(struct hermon_dev *dev)
{
	pci_clear_master(dev->pdev);
	if (dev->wq)
		destroy_workqueue(dev->wq);
	ib_dealloc_device(&dev->ibdev);
}

/* The card has just been reset. */
int hermon_device_start(struct hermon_card *card)
{
	struct hermon_dev *dev = ib_alloc_device(hermon_dev, ibdev);
	struct pci_dev *pdev = card->pdev;
	int err;

	if (!dev)
		return -ENOMEM;
	dev->card = card;
	dev->pdev = pdev;
	dev->ctrl_bar = card->ctrl_bar;
	dev->uar_bar = card->uar_bar;
	mutex_init(&dev->death_lock);
	/* Storage consumers wait for its flushes and events while memory is being reclaimed. */
	dev->wq = alloc_workqueue("hermon-%s", WQ_UNBOUND | WQ_MEM_RECLAIM, 0, pci_name(pdev));
	pci_set_master(pdev);
	err = dev->wq ? bring_up(dev) : -ENOMEM;
	if (err) {
		free_dev(dev);
		return err;
	}

	card->dev = dev;
	card->start_time = jiffies;
	WRITE_ONCE(card->state, HERMON_RUNNING);
	ibdev_info(&dev->ibdev, "MT%u with firmware %u.%u.%u, %u ports, %u completion vectors%s\n",
		   pdev->device, dev->caps.fw_major, dev->caps.fw_minor, dev->caps.fw_subminor,
		   dev->caps.num_ports, dev->num_comp_vectors,
		   card->wishes.minimal ? ", minimal profile" : "");
	return 0;
}

void hermon_device_stop(struct hermon_card *card)
{
	struct hermon_dev *dev = card->dev;

	if (!dev)
		return;
	hermon_unregister(dev);
	hermon_health_stop(dev);
	hermon_ports_cleanup(dev);
	hermon_mcast_cleanup(dev);
	hermon_hca_stop(dev);
	card->dev = NULL;
	free_dev(dev);
}

/* The reset comes first, so that a card beyond help keeps its device, to be looked at. */
static int restart(struct hermon_card *card)
{
	int err = hermon_pci_reset(card);

	if (err)
		return err;
	hermon_device_stop(card);
	/* Before the device appears, so that nobody sees it with the old count. */
	WRITE_ONCE(card->recoveries, card->recoveries + 1);
	err = hermon_device_start(card);
	if (err)
		WRITE_ONCE(card->recoveries, card->recoveries - 1);
	return err;
}

void hermon_device_recover(struct hermon_card *card)
{
	/* A reload or the removal may have come first. */
	if (!card->dev || !hermon_is_dead(card->dev))
		return;
	WRITE_ONCE(card->state, HERMON_RECOVERING);
	if (time_after(jiffies, card->start_time + SHORT_LIFE))
		card->short_lives = 0;
	else
		card->short_lives++;

	if (card->short_lives >= MAX_SHORT_LIVES)
		hermon_err(card, "giving up: the card keeps dying\n");
	else if (restart(card))
		hermon_err(card, "giving up: the card cannot be restarted\n");
	else
		return;
	WRITE_ONCE(card->state, HERMON_FAILED);
}
