// SPDX-License-Identifier: GPL-2.0-only
/* ib_hermon: binding to a card, and letting go of it. */
#include <linux/module.h>

#include "objects.h"

static int hermon_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct hermon_dev *dev = ib_alloc_device(hermon_dev, ibdev);
	int err = -ENOMEM;

	if (!dev)
		return err;
	dev->pdev = pdev;
	pci_set_drvdata(pdev, dev);
	/* Storage consumers wait for its flushes and events while memory is being reclaimed. */
	dev->wq = alloc_workqueue("hermon-%s", WQ_UNBOUND | WQ_MEM_RECLAIM, 0, pci_name(pdev));
	if (!dev->wq)
		goto free_dev;
	err = hermon_pci_open(dev);
	if (err)
		goto free_wq;
	err = hermon_hca_start(dev);
	if (err)
		goto close_pci;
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

	ibdev_info(&dev->ibdev, "MT%u with firmware %u.%u.%u, %u ports, %u completion vectors\n",
		   pdev->device, dev->caps.fw_major, dev->caps.fw_minor, dev->caps.fw_subminor,
		   dev->ibdev.phys_port_cnt, dev->num_comp_vectors);
	return 0;

stop_health:
	hermon_health_stop(dev);
cleanup_ports:
	hermon_ports_cleanup(dev);
cleanup_mcast:
	hermon_mcast_cleanup(dev);
stop_hca:
	hermon_hca_stop(dev);
close_pci:
	hermon_pci_close(dev);
free_wq:
	destroy_workqueue(dev->wq);
free_dev:
	ib_dealloc_device(&dev->ibdev);
	return err;
}

static void hermon_remove(struct pci_dev *pdev)
{
	struct hermon_dev *dev = pci_get_drvdata(pdev);

	hermon_unregister(dev);
	hermon_health_stop(dev);
	hermon_ports_cleanup(dev);
	hermon_mcast_cleanup(dev);
	hermon_hca_stop(dev);
	hermon_pci_close(dev);
	destroy_workqueue(dev->wq);
	ib_dealloc_device(&dev->ibdev);
}

/* Physical functions that can have an InfiniBand port. */
static const struct pci_device_id hermon_ids[] = {
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_SDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_DDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_QDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_DDR_GEN2) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_QDR_GEN2) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX2) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX3) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX3_PRO) },
	{}
};
MODULE_DEVICE_TABLE(pci, hermon_ids);

static struct pci_driver hermon_driver = {
	.name = KBUILD_MODNAME,
	.id_table = hermon_ids,
	.probe = hermon_probe,
	.remove = hermon_remove,
	/* The next kernel must find the card quiet, and not owned. */
	.shutdown = hermon_remove,
};
module_pci_driver(hermon_driver);

MODULE_DESCRIPTION("InfiniBand driver for Mellanox ConnectX, ConnectX-2 and ConnectX-3");
MODULE_LICENSE("GPL");
