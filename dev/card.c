// SPDX-License-Identifier: GPL-2.0-only
/* The RDMA device on a card: starting it and stopping it. */
#include "ib/objects.h"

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

	WRITE_ONCE(card->dev, dev);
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
