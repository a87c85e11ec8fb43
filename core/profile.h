/* SPDX-License-Identifier: GPL-2.0-only */
/* How many of each object the driver provides for, and where their tables lie in ICM. */
#ifndef HERMON_PROFILE_H
#define HERMON_PROFILE_H

#include "hca_caps.h"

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
	/* The four parts of the cMPT, in the card's order. */
	HERMON_CMPT,
	HERMON_QP_CMPT = HERMON_CMPT + HERMON_CMPT_QP,
	HERMON_SRQ_CMPT = HERMON_CMPT + HERMON_CMPT_SRQ,
	HERMON_CQ_CMPT = HERMON_CMPT + HERMON_CMPT_CQ,
	HERMON_EQ_CMPT = HERMON_CMPT + HERMON_CMPT_EQ,
	HERMON_TABLES
};

struct hermon_table_layout {
	u64 base, size;		/* size is a power of two, and base a multiple of it */
	u32 entry_size, entries;
	u32 reserved;		/* the first entries, which are never allocated */
	u32 pinned;		/* the first entries, which have memory while the card runs */
};

struct hermon_profile {
	struct hermon_table_layout tables[HERMON_TABLES];
	u64 icm_size;
	u32 reads_per_qp;
	u32 special_qpn;
	u32 mcast_groups;	/* that fit however they hash */
	u32 qps_per_group;
};

/* What an administrator may choose. */
struct hermon_wishes {
	bool minimal;
	u32 entries[HERMON_MGM + 1];	/* of the tables that have a range; 0 leaves it open */
	u32 mgm_entry_size;		/* 0 for the default */
};

#define HERMON_MIN_MGM_ENTRY_SIZE	128
#define HERMON_MAX_MGM_ENTRY_SIZE	4096

struct hermon_range {
	u32 least, most;
};

struct hermon_range hermon_table_range(const struct hermon_caps *caps, enum hermon_table_id id);
int hermon_make_profile(struct hermon_profile *profile, const struct hermon_caps *caps,
			const struct hermon_wishes *wishes, u64 ram_bytes);
void hermon_profile_to_hca(const struct hermon_profile *profile, const struct hermon_caps *caps,
			   struct hermon_init_hca *hca);

#endif
