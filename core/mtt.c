// SPDX-License-Identifier: GPL-2.0-only
/* Ranges of the MTT table, and how close memory registration is to running out. */
#include "core/device.h"

#define HIGH_PRESSURE_PERCENT	90

/**
 * hermon_mtt_table_init() - make every MTT entry free, except those of firmware
 * @dev: a device whose profile has been made
 *
 * Context: Any.
 */
void hermon_mtt_table_init(struct hermon_dev *dev)
{
	const struct hermon_table_layout *layout = &dev->profile.tables[HERMON_MTT];

	mutex_init(&dev->mtts.lock);
	spin_lock_init(&dev->mtts.pressure_lock);
	hermon_extents_init(&dev->mtts.ranges, layout->reserved, layout->entries);
}

/**
 * hermon_max_mtts() - how many MTT entries the driver can allocate in all
 * @dev: the device
 *
 * Context: Any.
 * Return: The number of entries.
 */
u32 hermon_max_mtts(const struct hermon_dev *dev)
{
	return dev->profile.tables[HERMON_MTT].entries - dev->profile.tables[HERMON_MTT].reserved;
}

/**
 * hermon_mtt_largest_free() - the longest page list that could be allocated now
 * @dev: the device
 *
 * Context: Sleeps.
 * Return: The number of entries.
 */
u32 hermon_mtt_largest_free(struct hermon_dev *dev)
{
	u32 count;

	mutex_lock(&dev->mtts.lock);
	count = hermon_extent_largest(&dev->mtts.ranges);
	mutex_unlock(&dev->mtts.lock);
	return count;
}

/**
 * hermon_reg_pressure() - how full the fuller of the MTT and the dMPT is
 * @dev: the device
 *
 * Context: Any.
 * Return: A percentage, rounded down.
 */
unsigned int hermon_reg_pressure(struct hermon_dev *dev)
{
	u64 mtts = atomic64_read(&dev->mtts.used);
	u64 mpts = atomic_read(&dev->mpts.used);

	return max(div_u64(100 * mtts, hermon_max_mtts(dev)),
		   div_u64(100 * mpts, hermon_pool_size(&dev->mpts)));
}

/**
 * hermon_reg_pressure_changed() - send HERMON_DEV_EVENT_PRESSURE if it is due
 * @dev: a device on which MTTs or an MPT have just been allocated or freed
 *
 * Context: Process context.
 */
void hermon_reg_pressure_changed(struct hermon_dev *dev)
{
	struct hermon_mtt_table *mtts = &dev->mtts;
	bool high, crossed;

	spin_lock(&mtts->pressure_lock);
	high = hermon_reg_pressure(dev) >= HIGH_PRESSURE_PERCENT;
	crossed = high != mtts->high_pressure;
	mtts->high_pressure = high;
	spin_unlock(&mtts->pressure_lock);
	if (crossed)
		hermon_notify(dev, HERMON_DEV_EVENT_PRESSURE, NULL);
}

static void hermon_mtt_free_range(struct hermon_dev *dev, struct hermon_mtt *mtt)
{
	mutex_lock(&dev->mtts.lock);
	hermon_extent_free(&dev->mtts.ranges, &mtt->range);
	mutex_unlock(&dev->mtts.lock);
}

/**
 * hermon_mtt_alloc() - allocate a page list, and map its ICM
 * @dev: the device
 * @mtt: gets its range; the caller sets its page_shift
 * @count: how many pages it is to hold
 *
 * Context: Sleeps.
 * Return: 0; -ENOMEM if MTTs or memory have run out; or the error of MAP_ICM.
 */
int hermon_mtt_alloc(struct hermon_dev *dev, struct hermon_mtt *mtt, size_t count)
{
	int err;

	if (count > dev->profile.tables[HERMON_MTT].entries)
		return -ENOMEM;
	mutex_lock(&dev->mtts.lock);
	err = hermon_extent_alloc(&dev->mtts.ranges, &mtt->range, count);
	mutex_unlock(&dev->mtts.lock);
	if (err)
		return err;
	err = hermon_table_get(dev, HERMON_MTT, mtt->range.start, count);
	if (err) {
		hermon_mtt_free_range(dev, mtt);
		return err;
	}
	atomic64_add(count, &dev->mtts.used);
	hermon_reg_pressure_changed(dev);
	return 0;
}

/**
 * hermon_mtt_free() - free a page list
 * @dev: the device
 * @mtt: a page list that the HCA no longer uses
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_mtt_free(struct hermon_dev *dev, struct hermon_mtt *mtt)
{
	hermon_table_put(dev, HERMON_MTT, mtt->range.start, mtt->range.count);
	hermon_mtt_free_range(dev, mtt);
	atomic64_sub(mtt->range.count, &dev->mtts.used);
	hermon_reg_pressure_changed(dev);
}
