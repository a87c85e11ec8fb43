// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables' sizes and use, for "devlink resource show". A resource counts the entries that
 * consumers can have, without firmware's. It cannot be resized: the parameters do that.
 */
#include "dev/devlink_resources.h"
#include "mcg.h"

static u64 hermon_pool_occupancy(void *priv)
{
	const struct hermon_pool *pool = priv;

	return atomic_read(&pool->used);
}

static u64 hermon_mtt_occupancy(void *priv)
{
	const struct hermon_mtt_table *mtts = priv;

	return atomic64_read(&mtts->used);
}

static u64 hermon_mcg_occupancy(void *priv)
{
	const struct hermon_mcg_table *mcg = priv;

	return atomic_read(&mcg->groups);
}

/* The caller holds devlink's lock, and removes the resources before it stops @dev. */
int hermon_devlink_resources_add(struct devlink *devlink, struct hermon_dev *dev)
{
#define POOL(name, pool)	{ name, hermon_pool_size(pool), hermon_pool_occupancy, pool }
	const struct {
		const char *name;
		u32 size;
		devlink_resource_occ_get_t *occupancy;
		void *priv;
	} tables[] = {
		/* QP0 and QP1 have numbers outside the pool, and count among those in use. */
		{ "qpc", hermon_pool_size(&dev->qps) + 2 * dev->caps.num_ports,
		  hermon_pool_occupancy, &dev->qps },
		POOL("cqc", &dev->cqs),
		POOL("srqc", &dev->srqs),
		POOL("eqc", &dev->eqs),
		POOL("dmpt", &dev->mpts),
		{ "mtt", hermon_max_mtts(dev), hermon_mtt_occupancy, &dev->mtts },
		{ "mgm", dev->profile.mcast_groups, hermon_mcg_occupancy, dev->mcg },
	};
	struct devlink_resource_size_params fixed_size;
	size_t i;
	int err;

	for (i = 0; i < ARRAY_SIZE(tables); i++) {
		/* Id 0 stands for the top of the hierarchy. */
		u64 id = i + 1;

		devlink_resource_size_params_init(&fixed_size, tables[i].size, tables[i].size, 1,
						  DEVLINK_RESOURCE_UNIT_ENTRY);
		err = devl_resource_register(devlink, tables[i].name, tables[i].size, id,
					     DEVLINK_RESOURCE_ID_PARENT_TOP, &fixed_size);
		if (err) {
			devl_resources_unregister(devlink);
			return err;
		}
		devl_resource_occ_get_register(devlink, id, tables[i].occupancy, tables[i].priv);
	}
	return 0;
}

void hermon_devlink_resources_remove(struct devlink *devlink)
{
	devl_resources_unregister(devlink);
}
