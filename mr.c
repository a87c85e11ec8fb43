// SPDX-License-Identifier: GPL-2.0-only
/* Memory regions and windows, as the HCA sees them: their keys, MPTs and commands. */
#include <linux/random.h>

#include "core/fw.h"
#include "mr.h"

/* A key is its MPT's key field, rotated left by this many bits. */
#define KEY_ROTATION	8

/**
 * hermon_region_mpt() - build the MPT of a region that is valid as soon as it is created
 * @pdn: its protection domain
 * @access: a mask of the HERMON_MPT_* access flags and HERMON_MPT_BIND
 * @mtt: its page list, or NULL for a region whose addresses are bus addresses
 * @iova: the address of its first byte, as work requests give it
 * @length: bytes
 *
 * Context: Any.
 * Return: The MPT, without its key.
 */
struct hermon_mpt hermon_region_mpt(u32 pdn, u32 access, const struct hermon_mtt *mtt, u64 iova,
				    u64 length)
{
	u64 offset = mtt ? hermon_mtt_offset(mtt) : 0;

	return (struct hermon_mpt) {
		.flags = cpu_to_be32(FIELD_PREP(HERMON_MPT_STATUS, HERMON_MPT_SW_OWNS) |
				     HERMON_MPT_MIO | HERMON_MPT_REGION | access |
				     (mtt ? 0 : HERMON_MPT_PHYSICAL)),
		.pd = cpu_to_be32(pdn | HERMON_MPT_INVALIDATE),
		.start = cpu_to_be64(iova),
		.length = cpu_to_be64(length),
		.mtt_hi = cpu_to_be32(upper_32_bits(offset)),
		.mtt_lo = cpu_to_be32(lower_32_bits(offset)),
		.page_shift = cpu_to_be32(mtt ? mtt->page_shift : HERMON_PAGE_SHIFT),
	};
}

/**
 * hermon_fast_reg_mpt() - build the MPT of a region that work requests will register
 * @pdn: its protection domain
 * @mtt: an empty page list, which the HCA fills in at each registration
 *
 * Context: Any.
 * Return: The MPT, without its key.
 */
struct hermon_mpt hermon_fast_reg_mpt(u32 pdn, const struct hermon_mtt *mtt)
{
	struct hermon_mpt mpt = hermon_region_mpt(pdn, 0, mtt, 0, 0);

	be32p_replace_bits(&mpt.flags, HERMON_MPT_FREE, HERMON_MPT_STATUS);
	mpt.pd |= cpu_to_be32(HERMON_MPT_FAST_REG | HERMON_MPT_REMOTE_OK);
	mpt.max_mtts = cpu_to_be32(mtt->range.count);
	return mpt;
}

/**
 * hermon_window_mpt() - build the MPT of a memory window that is not bound
 * @pdn: its protection domain
 * @type2: it is of type 2, and not of type 1
 *
 * Context: Any.
 * Return: The MPT, without its key.
 */
struct hermon_mpt hermon_window_mpt(u32 pdn, bool type2)
{
	struct hermon_mpt mpt = { .pd = cpu_to_be32(pdn) };

	if (type2) {
		mpt.flags = cpu_to_be32(FIELD_PREP(HERMON_MPT_STATUS, HERMON_MPT_FREE));
		mpt.qpn = cpu_to_be32(HERMON_MPT_TYPE2);
		mpt.pd |= cpu_to_be32(HERMON_MPT_INVALIDATE);
	}
	return mpt;
}

static int hermon_mr_alloc_key(struct hermon_dev *dev, struct hermon_mr *mr)
{
	int err;

	err = hermon_pool_alloc(dev, &dev->mpts, &mr->index);
	if (err)
		return err;
	/* The bits above the index are random, which makes a key hard to guess or to reuse. */
	mr->key = rol32((get_random_u32() & ~(dev->mpts.end - 1)) | mr->index, KEY_ROTATION);
	hermon_reg_pressure_changed(dev);
	return 0;
}

static void hermon_mr_free_key(struct hermon_dev *dev, struct hermon_mr *mr)
{
	hermon_pool_free(dev, &dev->mpts, mr->index);
	hermon_reg_pressure_changed(dev);
}

static int hermon_sw2hw_mpt(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt *mpt)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SW2HW_MPT,
		.in_mod = mr->index,
		.in = mpt,
		.in_len = sizeof(*mpt),
		.run = mr->run,
	};
	int err;

	mpt->key = cpu_to_be32(ror32(mr->key, KEY_ROTATION));
	err = hermon_cmd(dev, &cmd);
	if (err)
		return err;
	mr->hw_owned = true;
	return 0;
}

static int hermon_hw2sw_mpt(struct hermon_dev *dev, struct hermon_mr *mr)
{
	int err;

	if (!mr->hw_owned)
		return 0;
	err = hermon_cmd_destroy(dev, mr->run, HERMON_CMD_HW2SW_MPT, mr->index, 0);
	if (err)
		return err;
	mr->hw_owned = false;
	return 0;
}

/**
 * hermon_mr_create() - give a region or window a key, and hand its MPT to the HCA
 * @dev: the device
 * @mr: is filled in
 * @mpt: from hermon_region_mpt(), hermon_fast_reg_mpt() or hermon_window_mpt();
 *	 its key is filled in
 * @user_run: for a process, the run of firmware of its context; 0 for the kernel
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_mr_create(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt *mpt,
		     u32 user_run)
{
	int err;

	INIT_LIST_HEAD(&mr->link);
	mr->run = user_run ?: READ_ONCE(dev->run);
	err = hermon_mr_alloc_key(dev, mr);
	if (err)
		return err;
	err = hermon_sw2hw_mpt(dev, mr, mpt);
	if (!err && !user_run) {
		mr->mpt = *mpt;
		mutex_lock(&dev->mr_lock);
		/* A replay that has begun since the command may have passed the list already. */
		if (hermon_run_goes_on(dev, mr->run))
			list_add_tail(&mr->link, &dev->kept_mrs);
		else
			err = -EIO;
		mutex_unlock(&dev->mr_lock);
	}
	if (err)
		hermon_mr_free_key(dev, mr);
	return err;
}

/**
 * hermon_mr_replay_all() - give new firmware the kernel's regions
 * @dev: a device whose HCA has been opened again
 *
 * A region for fast registration comes back as free, so no key that a peer has for it works.
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_mr_replay_all(struct hermon_dev *dev)
{
	struct hermon_mr *mr;
	int err = 0;

	mutex_lock(&dev->mr_lock);
	list_for_each_entry(mr, &dev->kept_mrs, link) {
		if (err || mr->run == dev->run)
			continue;
		mr->run = dev->run;
		mr->hw_owned = false;
		err = hermon_sw2hw_mpt(dev, mr, &mr->mpt);
	}
	mutex_unlock(&dev->mr_lock);
	return err;
}

/**
 * hermon_mr_replace() - give a region another MPT under the same key
 * @dev: the device
 * @mr: the region
 * @mpt: the new MPT
 * @old_mpt: its present MPT, which is put back if the HCA refuses the new one
 *
 * Context: Sleeps.
 * Return: 0; -EBUSY if windows are bound to the region; or the error of SW2HW_MPT.
 */
int hermon_mr_replace(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt *mpt,
		      struct hermon_mpt *old_mpt)
{
	int err;

	err = hermon_hw2sw_mpt(dev, mr);
	if (err)
		return err;
	err = hermon_sw2hw_mpt(dev, mr, mpt);
	if (err)
		hermon_sw2hw_mpt(dev, mr, old_mpt);
	return err;
}

/**
 * hermon_mr_destroy() - take an MPT back from the HCA, and free its key
 * @dev: the device
 * @mr: the region or window
 *
 * Context: Sleeps. Allocates no memory.
 * Return: 0, after which the region's pages and page list may be freed; or -EBUSY if
 * windows are bound to it.
 */
int hermon_mr_destroy(struct hermon_dev *dev, struct hermon_mr *mr)
{
	int err;

	mutex_lock(&dev->mr_lock);
	list_del_init(&mr->link);
	mutex_unlock(&dev->mr_lock);
	err = hermon_hw2sw_mpt(dev, mr);
	if (err)
		return err;
	hermon_mr_free_key(dev, mr);
	return 0;
}
