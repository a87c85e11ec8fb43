// SPDX-License-Identifier: GPL-2.0-only
/* The devlink parameters that size the tables and choose the steering. Each takes a reload. */
#include "dev/compat.h"
#include "dev/devlink_params.h"

#define PARAM_MINIMAL		(DEVLINK_PARAM_GENERIC_ID_MAX + 1)
#define PARAM_MGM_ENTRY_SIZE	(PARAM_MINIMAL + 1)
#define PARAM_MANAGED_STEERING	(PARAM_MINIMAL + 2)
#define PARAM_ENTRIES		(PARAM_MINIMAL + 3)	/* plus the table's id */

/*
 * Tries the size together with those that the card runs with now. If it clashes with another
 * new value, the reload finds that out.
 */
static int hermon_validate_entries(struct hermon_card *card, enum hermon_table_id table,
				   u32 entries, struct netlink_ext_ack *extack)
{
	struct hermon_profile_params params = card->params;
	struct hermon_profile profile;
	struct hermon_range range;
	int err;

	if (entries && !is_power_of_2(entries)) {
		NL_SET_ERR_MSG_MOD(extack, "a size is a power of two, or 0 for the default");
		return -EINVAL;
	}
	/* A card that has not started has not told its limits. */
	if (!card->dev)
		return 0;
	params.entries[table] = entries;
	range = hermon_table_range(&card->dev->caps, table);
	err = hermon_make_profile(&profile, &card->dev->caps, &params, hermon_ram_bytes());
	if (err == -ERANGE)
		NL_SET_ERR_MSG_FMT_MOD(extack, "on this card the table has %u to %u entries",
				       range.min, range.max);
	else if (err)
		NL_SET_ERR_MSG_FMT_MOD(extack, "the tables would exceed the card's %llu MiB of ICM",
				       card->dev->caps.max_icm_size >> 20);
	return err;
}

static int hermon_validate_mgm_entry_size(u32 size, struct netlink_ext_ack *extack)
{
	if (!size || (is_power_of_2(size) && size >= HERMON_MIN_MGM_ENTRY_SIZE &&
		      size <= HERMON_MAX_MGM_ENTRY_SIZE))
		return 0;
	NL_SET_ERR_MSG_FMT_MOD(extack, "the size is a power of two from %u to %u, or 0",
			       HERMON_MIN_MGM_ENTRY_SIZE, HERMON_MAX_MGM_ENTRY_SIZE);
	return -EINVAL;
}

static int hermon_validate_steering(struct hermon_card *card, bool managed,
				    struct netlink_ext_ack *extack)
{
	if (!managed || !card->dev || card->dev->caps.managed_steering)
		return 0;
	NL_SET_ERR_MSG_MOD(extack, "this card's firmware has no managed steering");
	return -EOPNOTSUPP;
}

int hermon_validate_param(struct devlink *devlink, u32 id, union devlink_param_value *value,
			  struct netlink_ext_ack *extack)
{
	switch (id) {
	case PARAM_MINIMAL:
		return 0;
	case PARAM_MANAGED_STEERING:
		return hermon_validate_steering(devlink_priv(devlink), value->vbool, extack);
	case PARAM_MGM_ENTRY_SIZE:
		return hermon_validate_mgm_entry_size(value->vu32, extack);
	default:
		return hermon_validate_entries(devlink_priv(devlink), id - PARAM_ENTRIES,
					       value->vu32, extack);
	}
}

#define PARAM(id, name, type)								\
	DEVLINK_PARAM_DRIVER(id, name, DEVLINK_PARAM_TYPE_##type,			\
			     BIT(DEVLINK_PARAM_CMODE_DRIVERINIT), NULL, NULL, HERMON_VALIDATE_PARAM)

static const struct devlink_param hermon_params[] = {
	PARAM(PARAM_MINIMAL, "minimal_profile", BOOL),
	PARAM(PARAM_ENTRIES + HERMON_QPC, "qpc_entries", U32),
	PARAM(PARAM_ENTRIES + HERMON_CQC, "cqc_entries", U32),
	PARAM(PARAM_ENTRIES + HERMON_SRQC, "srqc_entries", U32),
	PARAM(PARAM_ENTRIES + HERMON_DMPT, "dmpt_entries", U32),
	PARAM(PARAM_ENTRIES + HERMON_MTT, "mtt_entries", U32),
	PARAM(PARAM_ENTRIES + HERMON_MGM, "mgm_entries", U32),
	PARAM(PARAM_MGM_ENTRY_SIZE, "mgm_entry_size", U32),
	PARAM(PARAM_MANAGED_STEERING, "managed_steering", BOOL),
};

/* Copies the values that an administrator has set to card->params. */
void hermon_devlink_params_read(struct hermon_card *card)
{
	struct devlink *devlink = priv_to_devlink(card);
	union devlink_param_value value;
	size_t i;

	devl_assert_locked(devlink);
	for (i = 0; i < ARRAY_SIZE(hermon_params); i++) {
		u32 id = hermon_params[i].id;

		if (devl_param_driverinit_value_get(devlink, id, &value))
			continue;
		if (id == PARAM_MINIMAL)
			card->params.minimal = value.vbool;
		else if (id == PARAM_MANAGED_STEERING)
			card->params.managed_steering = value.vbool;
		else if (id == PARAM_MGM_ENTRY_SIZE)
			card->params.mgm_entry_size = value.vu32;
		else
			card->params.entries[id - PARAM_ENTRIES] = value.vu32;
	}
}

/* Every size starts as 0, for the default, and minimal_profile as card->params has it. */
int hermon_devlink_params_register(struct hermon_card *card)
{
	struct devlink *devlink = priv_to_devlink(card);
	size_t i;
	int err;

	err = devlink_params_register(devlink, hermon_params, ARRAY_SIZE(hermon_params));
	if (err)
		return err;
	devl_lock(devlink);
	for (i = 0; i < ARRAY_SIZE(hermon_params); i++) {
		union devlink_param_value value = {};

		if (hermon_params[i].id == PARAM_MINIMAL)
			value.vbool = card->params.minimal;
		devl_param_driverinit_value_set(devlink, hermon_params[i].id, &value);
	}
	devl_unlock(devlink);
	return 0;
}

void hermon_devlink_params_unregister(struct hermon_card *card)
{
	devlink_params_unregister(priv_to_devlink(card), hermon_params, ARRAY_SIZE(hermon_params));
}
