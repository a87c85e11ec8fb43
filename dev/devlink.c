// SPDX-License-Identifier: GPL-2.0-only
/* devlink's operations on a card: "devlink dev info" and "devlink dev reload". */
#include "dev/compat.h"
#include "dev/devlink.h"
#include "dev/devlink_params.h"
#include "dev/devlink_ports.h"
#include "dev/port_types.h"
#include "dev/recovery.h"

static int hermon_reload_down(struct devlink *devlink, bool netns_change,
			      enum devlink_reload_action action, enum devlink_reload_limit limit,
			      struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);

	if (netns_change) {
		NL_SET_ERR_MSG_MOD(extack, "use \"rdma dev set DEVICE netns\" to move the device");
		return -EOPNOTSUPP;
	}
	hermon_card_set_state(card, HERMON_STARTING);
	hermon_card_stop(card);
	hermon_devlink_ports_remove(card);
	return 0;
}

static int hermon_reload_up(struct devlink *devlink, enum devlink_reload_action action,
			    enum devlink_reload_limit limit, u32 *actions_performed,
			    struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);
	struct hermon_profile_params old_params = card->params;
	int err;

	*actions_performed = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT);
	hermon_recovery_mark_healthy(card);
	hermon_devlink_params_read(card);
	err = hermon_card_start(card, false);
	if (!err)
		return 0;

	/* Valid sizes can still be too much for firmware or for memory. Go back to the old ones. */
	card->params = old_params;
	if (hermon_card_start(card, false)) {
		hermon_recovery_mark_failed(card);
		NL_SET_ERR_MSG_MOD(extack, "the card does not start; the kernel's log says why");
	} else {
		NL_SET_ERR_MSG_FMT_MOD(extack, "%s; running with the old sizes",
				       err == -ENOMEM ? "out of memory or table entries" :
							"the card refused (see dmesg)");
	}
	return err;
}

/* The versions that only running firmware tells. */
static int hermon_put_firmware_versions(struct hermon_card *card, struct devlink_info_req *req)
{
	const struct hermon_caps *caps = &card->dev->caps;
	char text[40];
	int err;

	snprintf(text, sizeof(text), "%x", hermon_ib_hw_rev(card->idev));
	err = devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_ASIC_REV, text);
	if (err)
		return err;
	err = devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_FW_PSID,
					     caps->board_id);
	if (err)
		return err;
	snprintf(text, sizeof(text), "%u.%u.%u", caps->fw_major, caps->fw_minor, caps->fw_subminor);
	return devlink_info_version_running_put(req, DEVLINK_INFO_VERSION_GENERIC_FW, text);
}

static int hermon_info_get(struct devlink *devlink, struct devlink_info_req *req,
			   struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);
	char id[8];
	int err;

	err = hermon_compat_put_driver_name(req);
	if (err)
		return err;
	snprintf(id, sizeof(id), "MT%u", card->pci.pdev->device);
	err = devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_ASIC_ID, id);
	if (err)
		return err;
	return card->dev ? hermon_put_firmware_versions(card, req) : 0;
}

const struct devlink_ops hermon_devlink_ops = {
	.reload_actions = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT),
	.reload_down = hermon_reload_down,
	.reload_up = hermon_reload_up,
	.info_get = hermon_info_get,
#ifndef HAVE_DEVLINK_PORT_OPS
	.port_type_set = hermon_devlink_port_type_set,
#endif
};
