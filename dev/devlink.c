// SPDX-License-Identifier: GPL-2.0-only
/* devlink: what the card is, the sizes of its tables, and the reload that applies them. */
#include <linux/crash_dump.h>

#include "ib/objects.h"

#define PARAM_MINIMAL		(DEVLINK_PARAM_GENERIC_ID_MAX + 1)
#define PARAM_MGM_ENTRY_SIZE	(PARAM_MINIMAL + 1)
#define PARAM_ENTRIES		(PARAM_MINIMAL + 2)	/* plus the table's id */

/* Tries the size with the others as they are now. Any other clash shows at the reload. */
static int validate_entries(struct devlink *devlink, u32 id, HERMON_PARAM_ARG(value),
			    struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);
	u32 entries = hermon_param_received(value)->vu32;
	struct hermon_wishes wishes = card->wishes;
	struct hermon_profile profile;
	struct hermon_range can;
	int err;

	if (entries && !is_power_of_2(entries)) {
		NL_SET_ERR_MSG_MOD(extack, "a size is a power of two, or 0 for the default");
		return -EINVAL;
	}
	if (!card->dev)
		return 0;
	wishes.entries[id - PARAM_ENTRIES] = entries;
	can = hermon_table_range(&card->dev->caps, id - PARAM_ENTRIES);
	err = hermon_make_profile(&profile, &card->dev->caps, &wishes, hermon_ram());
	if (err == -ERANGE)
		NL_SET_ERR_MSG_FMT_MOD(extack, "on this card the table has %u to %u entries",
				       can.least, can.most);
	else if (err)
		NL_SET_ERR_MSG_FMT_MOD(extack, "the tables would exceed the card's %llu MiB of ICM",
				       card->dev->caps.max_icm_size >> 20);
	return err;
}

static int validate_mgm_entry_size(struct devlink *devlink, u32 id, HERMON_PARAM_ARG(value),
				   struct netlink_ext_ack *extack)
{
	u32 size = hermon_param_received(value)->vu32;

	if (!size || (is_power_of_2(size) && size >= HERMON_MIN_MGM_ENTRY_SIZE &&
		      size <= HERMON_MAX_MGM_ENTRY_SIZE))
		return 0;
	NL_SET_ERR_MSG_FMT_MOD(extack, "the size is a power of two from %u to %u, or 0",
			       HERMON_MIN_MGM_ENTRY_SIZE, HERMON_MAX_MGM_ENTRY_SIZE);
	return -EINVAL;
}

#define PARAM(id, name, type, validate)							\
	DEVLINK_PARAM_DRIVER(id, name, DEVLINK_PARAM_TYPE_##type,			\
			     BIT(DEVLINK_PARAM_CMODE_DRIVERINIT), NULL, NULL, validate)
#define ENTRIES(name, table)	PARAM(PARAM_ENTRIES + (table), name, U32, validate_entries)

static const struct devlink_param params[] = {
	PARAM(PARAM_MINIMAL, "minimal_profile", BOOL, NULL),
	ENTRIES("qpc_entries", HERMON_QPC),
	ENTRIES("cqc_entries", HERMON_CQC),
	ENTRIES("srqc_entries", HERMON_SRQC),
	ENTRIES("dmpt_entries", HERMON_DMPT),
	ENTRIES("mtt_entries", HERMON_MTT),
	ENTRIES("mgm_entries", HERMON_MGM),
	PARAM(PARAM_MGM_ENTRY_SIZE, "mgm_entry_size", U32, validate_mgm_entry_size),
};

static void read_params(struct devlink *devlink, struct hermon_wishes *wishes)
{
	const struct devlink_param *param;
	union devlink_param_value value;

	for (param = params; param < params + ARRAY_SIZE(params); param++) {
		if (devl_param_driverinit_value_get(devlink, param->id, &value))
			continue;
		if (param->id == PARAM_MINIMAL)
			wishes->minimal = value.vbool;
		else if (param->id == PARAM_MGM_ENTRY_SIZE)
			wishes->mgm_entry_size = value.vu32;
		else
			wishes->entries[param->id - PARAM_ENTRIES] = value.vu32;
	}
}

static int reload_down(struct devlink *devlink, bool netns_change,
		       enum devlink_reload_action action, enum devlink_reload_limit limit,
		       struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);

	if (netns_change) {
		NL_SET_ERR_MSG_MOD(extack, "use \"rdma dev set DEVICE netns\" to move the device");
		return -EOPNOTSUPP;
	}
	WRITE_ONCE(card->state, HERMON_STARTING);
	hermon_device_stop(card);
	return 0;
}

static int reload_up(struct devlink *devlink, enum devlink_reload_action action,
		     enum devlink_reload_limit limit, u32 *done, struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);
	struct hermon_wishes old = card->wishes;
	int err;

	*done = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT);
	hermon_recovery_forget(card);
	read_params(devlink, &card->wishes);
	err = hermon_pci_reset(card) ?: hermon_device_start(card);
	if (!err)
		return 0;

	/* Only by trying does one learn what firmware, or the host's memory, will not bear. */
	card->wishes = old;
	if (hermon_pci_reset(card) || hermon_device_start(card)) {
		WRITE_ONCE(card->state, HERMON_FAILED);
		NL_SET_ERR_MSG_MOD(extack, "the card does not start; the kernel's log says why");
	} else {
		NL_SET_ERR_MSG_FMT_MOD(extack, "%s; running with the old sizes",
				       err == -ENOMEM ? "out of memory or table entries" :
							"the card refused (see dmesg)");
	}
	return err;
}

static int info_get(struct devlink *devlink, struct devlink_info_req *req,
		    struct netlink_ext_ack *extack)
{
	struct hermon_card *card = devlink_priv(devlink);
	char id[8], revision[12], firmware[IB_FW_VERSION_NAME_MAX];
	struct hermon_dev *dev = card->dev;
	int err;

	snprintf(id, sizeof(id), "MT%u", card->pdev->device);
	err = hermon_put_driver_name(req) ?:
	      devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_ASIC_ID, id);
	if (err || !dev)
		return err;
	snprintf(revision, sizeof(revision), "%x", dev->hw_rev);
	ib_get_device_fw_str(&dev->ibdev, firmware);
	return devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_ASIC_REV,
					      revision) ?:
	       devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_FW_PSID,
					      dev->caps.board_id) ?:
	       devlink_info_version_running_put(req, DEVLINK_INFO_VERSION_GENERIC_FW, firmware);
}

static const struct devlink_ops ops = {
	.reload_actions = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT),
	.reload_down = reload_down,
	.reload_up = reload_up,
	.info_get = info_get,
};

/* The card is devlink's private data, and devlink's lock orders its starts and stops. */
struct hermon_card *hermon_card_alloc(struct pci_dev *pdev)
{
	struct devlink *devlink = devlink_alloc(&ops, sizeof(struct hermon_card), &pdev->dev);
	const struct devlink_param *param;
	struct hermon_card *card;

	if (!devlink)
		return NULL;
	if (devlink_params_register(devlink, params, ARRAY_SIZE(params))) {
		devlink_free(devlink);
		return NULL;
	}
	hermon_allow_reload(devlink);
	card = devlink_priv(devlink);
	card->pdev = pdev;
	card->wishes.minimal = is_kdump_kernel();

	devl_lock(devlink);
	for (param = params; param < params + ARRAY_SIZE(params); param++) {
		union devlink_param_value value = {};

		if (param->id == PARAM_MINIMAL)
			value.vbool = card->wishes.minimal;
		devl_param_driverinit_value_set(devlink, param->id, hermon_param_passed(value));
	}
	devl_unlock(devlink);
	return card;
}

void hermon_card_free(struct hermon_card *card)
{
	devlink_params_unregister(priv_to_devlink(card), params, ARRAY_SIZE(params));
	devlink_free(priv_to_devlink(card));
}
