/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory regions and windows, as the HCA sees them: a key, and an entry in the dMPT. */
#ifndef HERMON_MR_H
#define HERMON_MR_H

#include "core/device.h"

/**
 * struct hermon_mr - a memory region or window
 * @key: its L_Key and R_Key
 * @index: its entry in the dMPT
 * @run: the run of firmware that has it, or last had it
 * @link: for the kernel's region, in the device's kept_mrs
 * @mpt: likewise its first MPT, which each new run of firmware gets
 * @hw_owned: the HCA has its MPT. This is false only if hermon_mr_replace() could
 *	      install neither the new MPT nor the old one.
 */
struct hermon_mr {
	u32 key, index, run;
	struct list_head link;
	struct hermon_mpt mpt;
	bool hw_owned;
};

struct hermon_mpt hermon_region_mpt(u32 pdn, u32 access, const struct hermon_mtt *mtt, u64 iova,
				    u64 length);
struct hermon_mpt hermon_fast_reg_mpt(u32 pdn, const struct hermon_mtt *mtt);
struct hermon_mpt hermon_window_mpt(u32 pdn, bool type2);
int hermon_mr_create(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt *mpt,
		     u32 user_run);
int hermon_mr_replay_all(struct hermon_dev *dev);
int hermon_mr_replace(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt *mpt,
		      struct hermon_mpt *old_mpt);
int hermon_mr_destroy(struct hermon_dev *dev, struct hermon_mr *mr);

#endif
