/* SPDX-License-Identifier: GPL-2.0-only */
/* How many of each object the driver provides for, and where their tables lie in ICM. */
#ifndef HERMON_CORE_PROFILE_H
#define HERMON_CORE_PROFILE_H

#include <linux/mm.h>

#include "core/caps.h"

enum hermon_table_id {
	HERMON_QPC,
	HERMON_ALTC,
	HERMON_AUXC,
	HERMON_RDMARC,
	HERMON_CQC,
	HERMON_SRQC,
	HERMON_EQC,
	HERMON_MTT,
	HERMON_DMPT,
	HERMON_MGM,
	/* The four parts of the cMPT, in the order that the HCA expects. */
	HERMON_CMPT,
	HERMON_QP_CMPT = HERMON_CMPT + HERMON_CMPT_QP,
	HERMON_SRQ_CMPT = HERMON_CMPT + HERMON_CMPT_SRQ,
	HERMON_CQ_CMPT = HERMON_CMPT + HERMON_CMPT_CQ,
	HERMON_EQ_CMPT = HERMON_CMPT + HERMON_CMPT_EQ,
	HERMON_TABLES
};

/**
 * struct hermon_table_layout - one table in ICM
 * @base: its ICM address, a multiple of @size
 * @size: the address space that it takes, a power of two
 * @entry_size: bytes in an entry
 * @entries: how many entries it has, a power of two
 * @reserved: how many of the first entries are never allocated
 * @pinned: how many of the first entries have host memory for as long as firmware runs
 */
struct hermon_table_layout {
	u64 base, size;
	u32 entry_size, entries;
	u32 reserved;
	u32 pinned;
};

/* How the HCA finds the QPs for an Ethernet frame. net/filter.c describes the three. */
enum hermon_steering { HERMON_STEERING_A0, HERMON_STEERING_B0, HERMON_STEERING_MANAGED };

/**
 * struct hermon_profile - the layout of ICM, and the limits that follow from it
 * @tables: by enum hermon_table_id
 * @icm_size: the address space of all tables
 * @reads_per_qp: how many RDMA reads and atomics a QP can have outstanding as responder
 * @special_qpn: the first of the HERMON_SPECIAL_QPS numbers that hold QP0 and QP1
 * @mcast_groups: how many multicast groups fit, however their MGIDs hash
 * @qps_per_group: how many QPs fit in an MGM entry
 * @mcast_members: how many QPs fit in all groups together
 * @minimal: this is the minimal profile
 * @steering: managed or A0; the caller of hermon_make_profile() may make the latter B0
 */
struct hermon_profile {
	struct hermon_table_layout tables[HERMON_TABLES];
	u64 icm_size;
	u32 reads_per_qp;
	u32 special_qpn;
	u32 mcast_groups;
	u32 qps_per_group;
	u32 mcast_members;
	bool minimal;
	enum hermon_steering steering;
};

/**
 * struct hermon_profile_params - what an administrator has set through devlink
 * @minimal: use small defaults and one completion vector, as for a kdump kernel
 * @managed_steering: steer by rules, if the card can
 * @entries: the size of each table that has a hermon_table_range(); 0 for the default
 * @mgm_entry_size: bytes in an MGM entry; 0 for the default
 */
struct hermon_profile_params {
	bool minimal;
	bool managed_steering;
	u32 entries[HERMON_MGM + 1];
	u32 mgm_entry_size;
};

#define HERMON_MIN_MGM_ENTRY_SIZE	128
#define HERMON_MAX_MGM_ENTRY_SIZE	4096

/**
 * struct hermon_range - the sizes that a table can have
 * @min: the fewest entries
 * @max: the most
 */
struct hermon_range {
	u32 min, max;
};

static inline u64 hermon_ram_bytes(void)
{
	return (u64)totalram_pages() << PAGE_SHIFT;
}

struct hermon_range hermon_table_range(const struct hermon_caps *caps, enum hermon_table_id id);
int hermon_make_profile(struct hermon_profile *profile, const struct hermon_caps *caps,
			const struct hermon_profile_params *params, u64 ram_bytes);
void hermon_profile_to_init_hca(const struct hermon_profile *profile,
				const struct hermon_caps *caps, struct hermon_init_hca *hca);

#endif
