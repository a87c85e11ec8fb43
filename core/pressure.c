// SPDX-License-Identifier: GPL-2.0-only
/* How near registration is to running out of keys or MTTs, and waking those who watch that. */
#include "core/device.h"

#define HIGH_PERCENT	90

u32 hermon_max_mtt(const struct hermon_dev *dev)
{
	return dev->profile.tables[HERMON_MTT].entries - dev->profile.tables[HERMON_MTT].reserved;
}

/* In percent, rounded down. */
unsigned int hermon_pressure(struct hermon_dev *dev)
{
	u64 mtts = atomic64_read(&dev->usage[HERMON_USED_MTTS]);
	u64 keys = atomic_read(&dev->mpts.used);

	return max(div_u64(100 * mtts, hermon_max_mtt(dev)),
		   div_u64(100 * keys, hermon_pool_size(&dev->mpts)));
}

void hermon_pressure_changed(struct hermon_dev *dev)
{
	bool high, crossed;

	spin_lock(&dev->pressure_lock);
	high = hermon_pressure(dev) >= HIGH_PERCENT;
	crossed = high != dev->under_pressure;
	dev->under_pressure = high;
	spin_unlock(&dev->pressure_lock);
	if (crossed)
		sysfs_notify(&dev->ibdev.dev.kobj, "usage", "reg_pressure");
}
