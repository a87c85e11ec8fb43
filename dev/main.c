// SPDX-License-Identifier: GPL-2.0-only
/* ib_hermon: the module, and its binding to a PCI function. */
#include <linux/crash_dump.h>
#include <linux/module.h>

#include "core/debugfs.h"
#include "dev/compat.h"
#include "dev/devlink.h"
#include "dev/devlink_params.h"
#include "dev/port_types.h"
#include "dev/recovery.h"
#include "dev/suspend.h"
#include "dev/sysfs.h"
#include "hw/pci.h"

#define HERMON_PCI_ID(id, model)	{ PCI_DEVICE(HERMON_PCI_VENDOR, id) },

static const struct pci_device_id hermon_ids[] = { HERMON_PCI_DEVICES(HERMON_PCI_ID) {} };

#ifndef HERMON_NO_ALIASES
MODULE_DEVICE_TABLE(pci, hermon_ids);
#endif

/*
 * This is a module parameter, and not left to devlink, because the root file system may be
 * behind the port. It has the name and the meaning of mlx4_core's, so that it can be passed on.
 */
static unsigned int hermon_port_types[HERMON_MAX_PORTS];
module_param_array_named(port_type_array, hermon_port_types, uint, NULL, 0444);
MODULE_PARM_DESC(port_type_array,
		 "For each port that supports both types: 0 firmware's default, 1 InfiniBand, 2 Ethernet");

static struct hermon_card *hermon_card_alloc(struct pci_dev *pdev)
{
	struct hermon_card *card;
	struct devlink *devlink;

	devlink = devlink_alloc(&hermon_devlink_ops, sizeof(*card), &pdev->dev);
	if (!devlink)
		return NULL;
	hermon_compat_allow_reload(devlink);
	card = devlink_priv(devlink);
	card->pci.pdev = pdev;
	card->params.minimal = is_kdump_kernel();
	hermon_port_types_init(card, hermon_port_types);
	if (hermon_devlink_params_register(card)) {
		devlink_free(devlink);
		return NULL;
	}
	return card;
}

static void hermon_card_free(struct hermon_card *card)
{
	hermon_devlink_params_unregister(card);
	devlink_free(priv_to_devlink(card));
}

static int hermon_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct hermon_card *card;
	int err;

	/* With driver_override, the PCI core offers the driver any device. */
	if (!pci_match_id(hermon_ids, pdev))
		return -ENODEV;
	card = hermon_card_alloc(pdev);
	if (!card)
		return -ENOMEM;
	pci_set_drvdata(pdev, card);
	err = hermon_recovery_init(card);
	if (err)
		goto err_free_card;
	err = hermon_debugfs_add(&card->pci);
	if (err)
		goto err_cleanup_recovery;
	err = hermon_pci_open(&card->pci);
	if (err)
		goto err_cleanup_recovery;

	hermon_card_lock(card);
	err = hermon_card_start(card, false);
	if (err)
		hermon_card_shut_down(card);
	hermon_card_unlock(card);
	if (err)
		goto err_close_pci;
	devlink_register(priv_to_devlink(card));
	hermon_recovery_enable(card);
	hermon_start_sensing(card);
	return 0;

err_close_pci:
	hermon_pci_close(&card->pci);
err_cleanup_recovery:
	hermon_recovery_cleanup(card);
err_free_card:
	hermon_card_free(card);
	return err;
}

static void hermon_shutdown(struct pci_dev *pdev)
{
	struct hermon_card *card = pci_get_drvdata(pdev);

	/* hermon_remove() calls this again if the card is unplugged after the shutdown. */
	if (!card->pci.config)
		return;
	hermon_recovery_disable(card);
	hermon_stop_sensing(card);
	devlink_unregister(priv_to_devlink(card));
	hermon_card_lock(card);
	hermon_card_shut_down(card);
	hermon_card_unlock(card);
	hermon_pci_close(&card->pci);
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
	/* After a kexec, the next kernel must find the card quiet and without an owner. */
	.shutdown = hermon_shutdown,
	.err_handler = &hermon_pci_error_handlers,
	.driver.pm = pm_sleep_ptr(&hermon_pm_ops),
	.dev_groups = hermon_pci_groups,
};

static int __init hermon_init(void)
{
	int err;

	err = hermon_ib_init();
	if (err)
		return err;
	hermon_debugfs_init();
	err = pci_register_driver(&hermon_driver);
	if (err) {
		hermon_debugfs_cleanup();
		hermon_ib_cleanup();
	}
	return err;
}
module_init(hermon_init);

static void __exit hermon_exit(void)
{
	pci_unregister_driver(&hermon_driver);
	hermon_debugfs_cleanup();
	hermon_ib_cleanup();
}
module_exit(hermon_exit);

MODULE_DESCRIPTION("InfiniBand and Ethernet driver for Mellanox ConnectX, ConnectX-2 and ConnectX-3");
MODULE_LICENSE("GPL");
