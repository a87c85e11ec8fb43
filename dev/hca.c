// SPDX-License-Identifier: GPL-2.0-only
/*
 * From a card just out of reset to an HCA on which objects can be created, and back.
 * Documentation/firmware.rst lists the commands in their order.
 */
#include "core/fw.h"
#include "core/resources.h"
#include "dev/hca.h"
#include "eq.h"
#include "hca_caps.h"
#include "mcg.h"
#include "op_request.h"
#include "port.h"

static void hermon_stop_firmware(struct hermon_dev *dev)
{
	hermon_cmd_destroy(dev, 0, HERMON_CMD_UNMAP_FA, 0, 0);
	hermon_dma_free(dev, &dev->fw_area);
}

static int hermon_map_fw_area(struct hermon_dev *dev)
{
	int err;

	err = hermon_dma_alloc(dev, &dev->fw_area, dev->caps.fw_pages * HERMON_PAGE_SIZE);
	if (err)
		return err;
	err = hermon_cmd_map(dev, HERMON_CMD_MAP_FA, &dev->fw_area, 0);
	if (err)
		hermon_dma_free(dev, &dev->fw_area);
	return err;
}

static int hermon_run_firmware(struct hermon_dev *dev, struct hermon_caps *caps)
{
	static const struct hermon_stat_cfg pages_of_4k = { .set_page_size = 1 };
	int err;

	err = hermon_cmd_imm(dev, HERMON_CMD_RUN_FW, 0, 0);
	if (err)
		return err;
	/* Firmware that refuses this is expected to count in pages of 4 KiB already. */
	hermon_cmd_in(dev, HERMON_CMD_MOD_STAT_CFG, 0, &pages_of_4k, sizeof(pages_of_4k));
	return hermon_query_caps(dev, caps);
}

static int hermon_start_firmware(struct hermon_dev *dev)
{
	int err;

	err = hermon_query_fw(dev, &dev->caps);
	if (err)
		return err;
	err = hermon_map_fw_area(dev);
	if (err)
		return err;
	err = hermon_run_firmware(dev, &dev->caps);
	if (err)
		hermon_stop_firmware(dev);
	return err;
}

/* B0 steering does nothing for InfiniBand. Older firmware has only A0. */
static bool hermon_wants_b0_steering(const struct hermon_dev *dev)
{
	const u64 needed = HERMON_CAP_UC_STEERING | HERMON_CAP_MC_STEERING;

	return hermon_has_eth_port(dev) && (dev->caps.flags & needed) == needed;
}

static int hermon_plan_icm(struct hermon_dev *dev, const struct hermon_profile_params *params)
{
	int err = hermon_make_profile(&dev->profile, &dev->caps, params, hermon_ram_bytes());

	if (dev->profile.steering == HERMON_STEERING_A0 && hermon_wants_b0_steering(dev))
		dev->profile.steering = HERMON_STEERING_B0;
	if (err == -ERANGE)
		hermon_err(dev, "a table size that was set with devlink is out of this card's range\n");
	else if (err)
		hermon_err(dev, "the tables do not fit in QUERY_DEV_CAP's max_icm_size: %llu\n",
			   dev->caps.max_icm_size);
	return err;
}

/*
 * Some firmware insists on handling certain SMPs itself. MAD_DEMUX reads the list of them, and
 * writing the list back allows that. Its length is not public, so the whole mailbox goes back.
 */
static int hermon_allow_mad_demux(struct hermon_dev *dev)
{
	struct hermon_cmd get = {
		.op = HERMON_CMD_MAD_DEMUX,
		.op_mod = HERMON_MAD_DEMUX_GET,
		.in_mod = HERMON_MAD_DEMUX_SMPS,
		.out_len = HERMON_MAILBOX_SIZE,
	};
	int err;

	if (!dev->caps.mad_demux)
		return 0;
	get.out = kmalloc(get.out_len, GFP_KERNEL);
	if (!get.out)
		return -ENOMEM;
	err = hermon_cmd(dev, &get);
	if (!err)
		err = hermon_cmd_in(dev, get.op, get.in_mod, get.out, get.out_len);
	kfree(get.out);
	return err;
}

static void hermon_close_hca(struct hermon_dev *dev)
{
	hermon_cmd_destroy(dev, 0, HERMON_CMD_CLOSE_HCA, 0, 0);
}

static int hermon_open_hca(struct hermon_dev *dev, struct hermon_caps *caps)
{
	struct hermon_init_hca *init_hca = kmalloc(sizeof(*init_hca), GFP_KERNEL);
	int err;

	if (!init_hca)
		return -ENOMEM;
	hermon_profile_to_init_hca(&dev->profile, &dev->caps, init_hca);
	err = hermon_cmd_in(dev, HERMON_CMD_INIT_HCA, 0, init_hca, sizeof(*init_hca));
	if (err)
		goto out;
	err = hermon_query_open_hca(dev, caps, init_hca);
	if (!err)
		err = hermon_allow_mad_demux(dev);
	if (err)
		hermon_close_hca(dev);
out:
	kfree(init_hca);
	return err;
}

/* Sets up the layers that manage the objects of an open HCA. */
static int hermon_init_objects(struct hermon_dev *dev)
{
	int err;

	err = hermon_resources_init(dev);
	if (err)
		return err;
	err = hermon_mcg_init(dev);
	if (err)
		goto err_resources;
	err = hermon_op_requests_init(dev);
	if (err)
		goto err_mcg;
	err = hermon_eq_init(dev);
	if (err)
		goto err_requests;
	err = hermon_cmd_imm(dev, HERMON_CMD_CONF_SPECIAL_QP, dev->profile.special_qpn, 0);
	if (err)
		goto err_eqs;
	return 0;

err_eqs:
	hermon_eq_cleanup(dev);
err_requests:
	hermon_op_requests_cleanup(dev);
err_mcg:
	hermon_mcg_cleanup(dev);
err_resources:
	hermon_resources_cleanup(dev);
	return err;
}

static void hermon_cleanup_objects(struct hermon_dev *dev)
{
	/* A base of 0 means that there are no special QPs. */
	hermon_cmd_imm(dev, HERMON_CMD_CONF_SPECIAL_QP, 0, 0);
	hermon_eq_cleanup(dev);
	hermon_op_requests_cleanup(dev);
	hermon_mcg_cleanup(dev);
	hermon_resources_cleanup(dev);
}

/**
 * hermon_hca_start() - start firmware, give it its memory, and open the HCA
 * @dev: a new device, whose card has just been reset
 * @params: the sizes that an administrator has set
 * @choices: as for hermon_choose_port_types()
 *
 * Context: Sleeps for seconds.
 * Return: 0 or a negative errno.
 */
int hermon_hca_start(struct hermon_dev *dev, const struct hermon_profile_params *params,
		     struct hermon_port_choice *choices)
{
	int err;

	err = hermon_cmd_init(dev);
	if (err)
		return err;
	pci_set_master(dev->pdev);
	err = hermon_start_firmware(dev);
	if (err)
		goto err_cmd;
	err = hermon_ports_init(dev);
	if (err)
		goto err_firmware;
	hermon_choose_port_types(dev, choices);
	err = hermon_plan_icm(dev, params);
	if (err)
		goto err_ports;
	err = hermon_icm_init(dev);
	if (err)
		goto err_ports;
	err = hermon_open_hca(dev, &dev->caps);
	if (err)
		goto err_icm;
	err = hermon_init_objects(dev);
	if (err)
		goto err_close;
	return 0;

err_close:
	hermon_close_hca(dev);
err_icm:
	hermon_icm_cleanup(dev);
err_ports:
	hermon_ports_cleanup(dev);
err_firmware:
	hermon_stop_firmware(dev);
err_cmd:
	pci_clear_master(dev->pdev);
	hermon_cmd_cleanup(dev);
	return err;
}

/* A reset starts whatever firmware is in the flash now, with the settings that are there now. */
static int hermon_check_caps(struct hermon_dev *dev, const struct hermon_caps *caps, int err)
{
	return !err && memcmp(caps, &dev->caps, sizeof(*caps)) ? -ESTALE : err;
}

/* @caps starts as a copy of the device's, and gets the new answers. */
static int hermon_reopen_hca(struct hermon_dev *dev, struct hermon_caps *caps)
{
	int err;

	/* As in a probe, firmware starts with MSI-X off, and that comes on after INIT_HCA. */
	hermon_pci_show_msix(dev->pci, false);
	err = hermon_check_caps(dev, caps, hermon_query_fw(dev, caps));
	if (err)
		return err;
	hermon_dma_clear(&dev->fw_area, dev->fw_area.size);
	err = hermon_cmd_map(dev, HERMON_CMD_MAP_FA, &dev->fw_area, 0);
	if (err)
		return err;
	err = hermon_check_caps(dev, caps, hermon_run_firmware(dev, caps));
	if (err)
		return err;
	err = hermon_icm_replay(dev);
	if (err)
		return err;
	err = hermon_check_caps(dev, caps, hermon_open_hca(dev, caps));
	if (err)
		return err;
	hermon_pci_show_msix(dev->pci, true);
	err = hermon_eq_replay(dev);
	if (err)
		return err;
	err = hermon_cmd_imm(dev, HERMON_CMD_CONF_SPECIAL_QP, dev->profile.special_qpn, 0);
	if (err)
		return err;
	return hermon_mcg_replay(dev);
}

/**
 * hermon_hca_restart() - start firmware again, with the memory, EQs and groups of the last run
 * @dev: a device that has had a fatal error, and whose card has just been reset
 *
 * The three locks keep out whoever would change those meanwhile. Nobody who holds one of them
 * waits for I/O.
 *
 * Context: Sleeps for seconds.
 * Return: 0; or a negative errno, with the device stopped as after a fatal error. That is
 * -ESTALE if the card now has other capabilities.
 */
int hermon_hca_restart(struct hermon_dev *dev)
{
	struct hermon_caps *caps = kmemdup(&dev->caps, sizeof(*caps), GFP_KERNEL);
	u32 number;
	int err;

	if (!caps)
		return -ENOMEM;
	mutex_lock(&dev->eq_lock);
	hermon_eq_pause(dev);
	hermon_op_requests_forget(dev);
	mutex_lock(&dev->mcg->lock);
	down_write(&dev->icm_lock);
	for (number = 1; number <= dev->caps.num_ports; number++) {
		hermon_port(dev, number)->is_open = false;
		hermon_port(dev, number)->is_active = false;
	}
	hermon_dev_begin_run(dev);
	pci_set_master(dev->pdev);
	err = hermon_reopen_hca(dev, caps);
	if (err)
		hermon_dev_stop_run(dev);
	WRITE_ONCE(dev->restarter, NULL);
	up_write(&dev->icm_lock);
	mutex_unlock(&dev->mcg->lock);
	mutex_unlock(&dev->eq_lock);
	kfree(caps);
	return err;
}

/**
 * hermon_hca_stop() - close the HCA, and take all memory back from firmware
 * @dev: a device that has no consumers left; it may have had a fatal error
 *
 * Context: Sleeps.
 */
void hermon_hca_stop(struct hermon_dev *dev)
{
	hermon_cleanup_objects(dev);
	hermon_close_hca(dev);
	hermon_icm_cleanup(dev);
	hermon_ports_cleanup(dev);
	hermon_stop_firmware(dev);
	pci_clear_master(dev->pdev);
	hermon_cmd_cleanup(dev);
}
