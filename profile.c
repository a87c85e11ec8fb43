// SPDX-License-Identifier: GPL-2.0-only
/*
 * From capabilities to an ICM layout, with no card and no state.
 *
 * A table costs address space, and one byte of firmware's auxiliary memory for
 * every 512. Its pages come only with use, so the sizes can be generous.
 */
#include "hermon.h"

#define WANT_QPS		BIT(18)
#define WANT_CQS		BIT(16)
#define WANT_SRQS		BIT(16)
#define WANT_MPTS		BIT(19)
#define WANT_READS_PER_QP	16
#define WANT_MCAST_GROUPS	8192
#define MIN_MTTS		BIT(21)
#define MAX_MTTS		BIT(31)

/* The hash buckets are always mapped, so they are few. Collisions chain beyond them. */
#define MGM_BUCKETS		256
#define MGM_ENTRY_SIZE		1024

/* The provider's table of QPs has at least this many slots. */
#define MIN_ENTRIES		256
/* Firmware writes its MTTs and the driver the rest: keep them out of one cache line. */
#define MTTS_PER_LINE		32

static void set_table(struct hermon_profile *p, enum hermon_table_id id, u32 entry_size,
		      u32 entries, u32 reserved)
{
	p->tables[id] = (struct hermon_table_layout) {
		.entry_size = entry_size,
		.entries = entries,
		.reserved = reserved,
		.size = max_t(u64, (u64)entry_size * entries, PAGE_SIZE),
	};
}

static void set_cmpt(struct hermon_profile *p, const struct hermon_caps *caps,
		     enum hermon_table_id id, enum hermon_table_id queues)
{
	set_table(p, id, caps->cmpt_entry_size, p->tables[queues].entries,
		  p->tables[queues].reserved);
	p->tables[id].size = (u64)caps->cmpt_entry_size << HERMON_CMPT_LOG_PART;
}

/* Never so few that firmware's reserved entries would be all there is. */
static u32 choose(u32 wanted, unsigned int halvings, u32 reserved, u32 most)
{
	return min(max3(wanted >> halvings, 2 * reserved, (u32)MIN_ENTRIES), most);
}

static void size_tables(struct hermon_profile *p, const struct hermon_caps *caps, u64 ram_bytes,
			unsigned int halvings)
{
	/* Half the MTTs cover twice RAM in one region. The rest are for all else. */
	u64 ram_mtts = clamp_t(u64, 4 * (ram_bytes >> PAGE_SHIFT), MIN_MTTS, MAX_MTTS);
	u32 reserved_mtts = ALIGN(caps->reserved_mtts, MTTS_PER_LINE);
	u32 eqs = caps->sys_eqs ? roundup_pow_of_two(caps->sys_eqs) : caps->end_eq;
	u32 mgms = choose(2 * WANT_MCAST_GROUPS, halvings, MGM_BUCKETS, caps->max_mcgs);
	u32 qps;

	p->special_qpn = ALIGN(caps->reserved_qps, HERMON_SPECIAL_QPS);
	p->reads_per_qp = min_t(u32, WANT_READS_PER_QP, caps->max_resp_rd);
	p->mcast_groups = mgms / 2;
	p->qps_per_group = min_t(u32, caps->max_qps_per_mcg,
				 (MGM_ENTRY_SIZE - sizeof(struct hermon_mgm)) / sizeof(__be32));
	qps = choose(WANT_QPS, halvings, p->special_qpn, caps->max_qps);

	set_table(p, HERMON_QPC, caps->qpc_entry_size, qps, caps->reserved_qps);
	set_table(p, HERMON_ALTC, caps->altc_entry_size, qps, caps->reserved_qps);
	set_table(p, HERMON_AUXC, caps->auxc_entry_size, qps, caps->reserved_qps);
	set_table(p, HERMON_RDMARC, caps->rdmarc_entry_size * p->reads_per_qp, qps,
		  caps->reserved_qps);
	set_table(p, HERMON_CQC, caps->cqc_entry_size,
		  choose(WANT_CQS, halvings, caps->reserved_cqs, caps->max_cqs),
		  caps->reserved_cqs);
	set_table(p, HERMON_SRQC, caps->srqc_entry_size,
		  choose(WANT_SRQS, halvings, caps->reserved_srqs, caps->max_srqs),
		  caps->reserved_srqs);
	set_table(p, HERMON_DMPT, caps->dmpt_entry_size,
		  choose(WANT_MPTS, halvings, caps->reserved_mrws, caps->max_mpts),
		  caps->reserved_mrws);
	set_table(p, HERMON_MTT, caps->mtt_entry_size,
		  choose(roundup_pow_of_two(ram_mtts), halvings, reserved_mtts, MAX_MTTS),
		  reserved_mtts);
	/* Firmware may use any system EQ, and looks in any bucket. */
	set_table(p, HERMON_EQC, caps->eqc_entry_size, eqs, eqs);
	set_table(p, HERMON_MGM, MGM_ENTRY_SIZE, mgms, min_t(u32, MGM_BUCKETS, mgms / 2));

	set_cmpt(p, caps, HERMON_QP_CMPT, HERMON_QPC);
	set_cmpt(p, caps, HERMON_SRQ_CMPT, HERMON_SRQC);
	set_cmpt(p, caps, HERMON_CQ_CMPT, HERMON_CQC);
	set_cmpt(p, caps, HERMON_EQ_CMPT, HERMON_EQC);
}

/* Powers of two, laid end to end from the largest down, are each aligned to their size. */
static void place_tables(struct hermon_profile *p)
{
	struct hermon_table_layout *t;
	int id, part;
	u64 size;

	p->icm_size = 0;
	for (size = BIT_ULL(63); size; size /= 2) {
		for (id = 0; id <= HERMON_CMPT; id++) {
			int parts = id == HERMON_CMPT ? HERMON_CMPT_PARTS : 1;

			t = &p->tables[id];
			for (part = 0; t->size * parts == size && part < parts; part++) {
				t[part].base = p->icm_size;
				p->icm_size += t->size;
			}
		}
	}
}

/* Halves every table until the whole fits in the ICM that the card can address. */
int hermon_make_profile(struct hermon_profile *profile, const struct hermon_caps *caps,
			u64 ram_bytes)
{
	unsigned int halvings;

	for (halvings = 0; halvings < BITS_PER_TYPE(u32); halvings++) {
		size_tables(profile, caps, ram_bytes, halvings);
		place_tables(profile);
		if (profile->icm_size <= caps->max_icm_size)
			return 0;
	}
	return -ENOSPC;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_make_profile);

static __be64 base_and_count(const struct hermon_table_layout *t)
{
	return cpu_to_be64(t->base | ilog2(t->entries));
}

void hermon_profile_to_hca(const struct hermon_profile *profile, const struct hermon_caps *caps,
			   struct hermon_init_hca *hca)
{
	const u64 steering = HERMON_CAP_UC_STEERING | HERMON_CAP_MC_STEERING;
	const struct hermon_table_layout *t = profile->tables;
	bool windows = (caps->flags & HERMON_CAP_MW) || (caps->mm_flags & HERMON_MM_MW_TYPE2);
	u32 flags = HERMON_HCA_AV_PORT_CHECK;

	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		flags |= HERMON_HCA_BIG_ENDIAN_HOST;
	if (caps->flags & HERMON_CAP_IPOIB_CSUM)
		flags |= HERMON_HCA_IPOIB_CSUM;

	*hca = (struct hermon_init_hca) {
		.version = HERMON_INIT_HCA_VERSION,
		.cache_line = FIELD_PREP(HERMON_HCA_LOG_LINE, ilog2(cache_line_size()) - 4) |
			      HERMON_HCA_LINE_VALID,
		.flags = cpu_to_be32(flags),
		/* An entry that fills a cache line spares the host a read before each write. */
		.entry_sizes = cpu_to_be32((caps->flags & HERMON_CAP_CQE64 ? HERMON_HCA_CQE64 : 0) |
					   (caps->flags & HERMON_CAP_EQE64 ? HERMON_HCA_EQE64 : 0)),
		.qpc_base_log = base_and_count(&t[HERMON_QPC]),
		.srqc_base_log = base_and_count(&t[HERMON_SRQC]),
		.cqc_base_log = base_and_count(&t[HERMON_CQC]),
		.eqc_base_log = base_and_count(&t[HERMON_EQC]) |
				cpu_to_be64(caps->sys_eqs ? HERMON_LOG_EQS_SYSTEM : 0),
		.sys_eqs = cpu_to_be16(caps->sys_eqs),
		.altc_base = cpu_to_be64(t[HERMON_ALTC].base),
		.auxc_base = cpu_to_be64(t[HERMON_AUXC].base),
		.rdmarc_base_log = cpu_to_be64(t[HERMON_RDMARC].base |
					       ilog2(profile->reads_per_qp)),
		.mgm_base = cpu_to_be64(t[HERMON_MGM].base),
		.log_mgm_size = ilog2(t[HERMON_MGM].entry_size),
		.log_mgm_hash = ilog2(t[HERMON_MGM].reserved),
		.log_mgms = ilog2(t[HERMON_MGM].entries),
		.steering = (caps->flags & steering) == steering ? HERMON_HCA_STEERING_B0 : 0,
		.dmpt_base = cpu_to_be64(t[HERMON_DMPT].base),
		.windows = windows ? HERMON_HCA_WINDOWS : 0,
		.log_mpts = ilog2(t[HERMON_DMPT].entries),
		.mtt_base = cpu_to_be64(t[HERMON_MTT].base),
		.cmpt_base = cpu_to_be64(t[HERMON_CMPT].base),
		.log_uars = ilog2(caps->uar_mib) + ilog2(SZ_1M) - HERMON_PAGE_SHIFT,
	};
}
EXPORT_SYMBOL_IF_KUNIT(hermon_profile_to_hca);
