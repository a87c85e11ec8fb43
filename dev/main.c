// SPDX-License-Identifier: GPL-2.0-only
/* ib_hermon: binding to a card, and letting go of it. */
#include <linux/module.h>

#include "ib/objects.h"

/* Physical functions that can have an InfiniBand port. */
static const struct pci_device_id hermon_ids[] = {
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_SDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_DDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_QDR) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_DDR_GEN2) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_HERMON_QDR_GEN2) },
	/* Whatever its name, this one is a ConnectX-2 VPI. "CONNECTX2" has only Ethernet. */
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX_EN_5_GEN2) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX3) },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_MELLANOX_CONNECTX3_PRO) },
	{}
};

#ifndef HERMON_NO_ALIASES
MODULE_DEVICE_TABLE(pci, hermon_ids);
#endif

static int hermon_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct hermon_card *card;
	int err;

	/* A driver_override can bring any device here. */
	if (!pci_match_id(hermon_ids, pdev))
		return -ENODEV;
	card = hermon_card_alloc(pdev);
	if (!card)
		return -ENOMEM;
	pci_set_drvdata(pdev, card);
	err = hermon_recovery_init(card);
	if (err)
		goto free_card;
	err = hermon_debugfs_add(card) ?: hermon_pci_open(card);
	if (err)
		goto cleanup_recovery;
	devl_lock(priv_to_devlink(card));
	err = hermon_pci_reset(card) ?: hermon_device_start(card);
	devl_unlock(priv_to_devlink(card));
	if (err)
		goto close_pci;
	devlink_register(priv_to_devlink(card));
	hermon_recovery_enable(card);
	return 0;

close_pci:
	hermon_pci_close(card);
cleanup_recovery:
	hermon_recovery_cleanup(card);
free_card:
	hermon_card_free(card);
	return err;
}

static void hermon_shutdown(struct pci_dev *pdev)
{
	struct hermon_card *card = pci_get_drvdata(pdev);

	/* A card can still be pulled out after the shutdown. */
	if (!card->config)
		return;
	hermon_recovery_disable(card);
	devlink_unregister(priv_to_devlink(card));
	devl_lock(priv_to_devlink(card));
	hermon_device_stop(card);
	devl_unlock(priv_to_devlink(card));
	hermon_pci_close(card);
}

static void hermon_remove(struct pci_dev *pdev)
{
	struct hermon_card *card = pci_get_drvdata(pdev);

	hermon_shutdown(pdev);
	hermon_recovery_cleanup(card);
	hermon_card_free(card);
}

static struct pci_driver hermon_driver = {
	.name = KBUILD_MODNAME,
	.id_table = hermon_ids,
	.probe = hermon_probe,
	.remove = hermon_remove,
	/* The next kernel must find the card quiet, and not owned. */
	.shutdown = hermon_shutdown,
	.err_handler = &hermon_pci_error_handlers,
	.driver.pm = pm_sleep_ptr(&hermon_pm_ops),
	.dev_groups = hermon_pci_groups,
};

static int __init hermon_init(void)
{
	int err;

	err = ib_register_client(&hermon_trap_client);
	if (err)
		return err;
	err = ib_register_client(&hermon_netns_client);
	if (err)
		goto unregister_traps;
	hermon_debugfs_init();
	err = pci_register_driver(&hermon_driver);
	if (err)
		goto cleanup_debugfs;
	return 0;

cleanup_debugfs:
	hermon_debugfs_cleanup();
	ib_unregister_client(&hermon_netns_client);
unregister_traps:
	ib_unregister_client(&hermon_trap_client);
	return err;
}
module_init(hermon_init);

static void __exit hermon_exit(void)
{
	pci_unregister_driver(&hermon_driver);
	hermon_debugfs_cleanup();
	ib_unregister_client(&hermon_netns_client);
	ib_unregister_client(&hermon_trap_client);
}
module_exit(hermon_exit);

MODULE_DESCRIPTION("InfiniBand driver for Mellanox ConnectX, ConnectX-2 and ConnectX-3");
MODULE_LICENSE("GPL");
