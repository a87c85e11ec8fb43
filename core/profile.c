// SPDX-License-Identifier: GPL-2.0-only
/*
 * From capabilities to an ICM layout. These functions touch no card and keep no state.
 *
 * A table costs ICM address space, and one byte of firmware's auxiliary area for every
 * 512 of its own. It gets host pages only as it is used, so the sizes can be generous.
 * The exceptions are the EQC and MGM tables, which have all their pages from the start.
 */
#include <linux/bitfield.h>

#include "core/compat.h"
#include "core/profile.h"
#include "hw/ctx.h"

#define DEFAULT_READS_PER_QP	16
#define MAX_MTTS		BIT(31)
/* Bit 23 of a QPN marks an XRC target QP. */
#define MAX_QPS			BIT(23)

/* Minimal tables have room for IPoIB and an NVMe-oF disk with a queue on each of 32 CPUs. */
static const struct {
	u32 usual, minimal;
} hermon_default_sizes[] = {
	[HERMON_QPC]	= { BIT(18), 256 },
	[HERMON_CQC]	= { BIT(16), 256 },
	[HERMON_SRQC]	= { BIT(16), 256 },
	[HERMON_DMPT]	= { BIT(19), BIT(13) },
	[HERMON_MTT]	= { BIT(22), BIT(22) },
	[HERMON_MGM]	= { BIT(12), 256 },
};

/* Groups whose MGIDs hash alike are chained in the entries after the buckets. */
#define MGM_BUCKETS		256
/* Room for 56 QPs in a group. */
#define MGM_ENTRY_SIZE		256
#define MAX_MGMS		BIT(17)
#define MIN_MGMS		16

/* rdma-core's mlx4 provider needs a QP table of at least this size. */
#define MIN_ENTRIES		256
/* Firmware writes its reserved MTTs and the driver the rest. They must not share a cache line. */
#define MTTS_PER_LINE		32

static void hermon_set_table(struct hermon_profile *p, enum hermon_table_id id, u32 entry_size,
			     u32 entries, u32 reserved)
{
	p->tables[id] = (struct hermon_table_layout) {
		.entry_size = entry_size,
		.entries = entries,
		.reserved = reserved,
		/* mlx4, iPXE and illumos all map more than firmware's reserved entries. */
		.pinned = min(reserved + 1, entries),
		.size = max_t(u64, (u64)entry_size * entries, PAGE_SIZE),
	};
}

static void hermon_set_cmpt(struct hermon_profile *p, const struct hermon_caps *caps,
			    enum hermon_table_id id, enum hermon_table_id queues)
{
	hermon_set_table(p, id, caps->cmpt_entry_size, p->tables[queues].entries,
			 p->tables[queues].reserved);
	p->tables[id].pinned = p->tables[queues].pinned;
	p->tables[id].size = (u64)caps->cmpt_entry_size << HERMON_CMPT_LOG_PART;
}

static u32 hermon_special_qpn(const struct hermon_caps *caps)
{
	return ALIGN(caps->reserved_qps, HERMON_SPECIAL_QPS);
}

static u32 hermon_reserved_mtts(const struct hermon_caps *caps)
{
	return ALIGN(caps->reserved_mtts, MTTS_PER_LINE);
}

/* The minimum leaves the driver at least as many entries as firmware reserves. */
static struct hermon_range hermon_size_range(u32 reserved, u32 most)
{
	return (struct hermon_range) { min(max_t(u32, 2 * reserved, MIN_ENTRIES), most), most };
}

/**
 * hermon_table_range() - the sizes that a table can have on this card
 * @caps: the card's capabilities
 * @id: the table
 *
 * Context: Any.
 * Return: The range, or zeroes for a table whose size follows from another's.
 */
struct hermon_range hermon_table_range(const struct hermon_caps *caps, enum hermon_table_id id)
{
	switch (id) {
	case HERMON_QPC:
		return hermon_size_range(hermon_special_qpn(caps),
					 min_t(u32, caps->max_qps, MAX_QPS));
	case HERMON_CQC:
		/* The shared EQ must hold an event from every CQ, with room to spare. */
		return hermon_size_range(caps->reserved_cqs,
					 min(caps->max_cqs, caps->max_eqes / 2));
	case HERMON_SRQC:
		return hermon_size_range(caps->reserved_srqs, caps->max_srqs);
	case HERMON_DMPT:
		return hermon_size_range(caps->reserved_mrws, caps->max_mpts);
	case HERMON_MTT:
		return hermon_size_range(hermon_reserved_mtts(caps), MAX_MTTS);
	case HERMON_MGM:
		return (struct hermon_range) { MIN_MGMS, min_t(u32, caps->max_mcgs, MAX_MGMS) };
	default:
		return (struct hermon_range) {};
	}
}

static u32 hermon_choose_size(const struct hermon_caps *caps,
			      const struct hermon_profile_params *params, enum hermon_table_id id,
			      u64 ram_bytes, unsigned int halvings)
{
	struct hermon_range range = hermon_table_range(caps, id);
	u64 entries = params->minimal ? hermon_default_sizes[id].minimal :
					hermon_default_sizes[id].usual;

	if (params->entries[id])
		return params->entries[id];
	/* Four MTTs for each page of RAM: the largest region, half the table, is twice RAM. */
	if (id == HERMON_MTT && !params->minimal)
		entries = max(entries, 4 * BIT_ULL(order_base_2(ram_bytes >> PAGE_SHIFT)));
	return clamp_t(u64, entries >> halvings, range.min, range.max);
}

static void hermon_size_tables(struct hermon_profile *p, const struct hermon_caps *caps,
			       const u32 *count, u32 mgm_entry_size)
{
	u32 eqs = caps->sys_eqs ? roundup_pow_of_two(caps->sys_eqs) : caps->end_eq;
	u32 qps = count[HERMON_QPC], mgms = count[HERMON_MGM];
	int id;

	p->special_qpn = hermon_special_qpn(caps);
	p->reads_per_qp = min_t(u32, DEFAULT_READS_PER_QP, caps->max_resp_rd);
	p->mcast_groups = mgms / 2;
	p->qps_per_group = min_t(u32, caps->max_qps_per_mcg,
				 (mgm_entry_size - sizeof(struct hermon_mgm)) / sizeof(__be32));
	p->mcast_members = p->mcast_groups * p->qps_per_group;
	if (p->steering == HERMON_STEERING_MANAGED) {
		p->qps_per_group = min(p->qps_per_group, caps->max_qps_per_rule);
		p->mcast_members = p->mcast_groups;
	}

	hermon_set_table(p, HERMON_QPC, caps->qpc_entry_size, qps, caps->reserved_qps);
	hermon_set_table(p, HERMON_ALTC, caps->altc_entry_size, qps, caps->reserved_qps);
	hermon_set_table(p, HERMON_AUXC, caps->auxc_entry_size, qps, caps->reserved_qps);
	hermon_set_table(p, HERMON_RDMARC, caps->rdmarc_entry_size * p->reads_per_qp, qps,
			 caps->reserved_qps);
	hermon_set_table(p, HERMON_CQC, caps->cqc_entry_size, count[HERMON_CQC],
			 caps->reserved_cqs);
	hermon_set_table(p, HERMON_SRQC, caps->srqc_entry_size, count[HERMON_SRQC],
			 caps->reserved_srqs);
	hermon_set_table(p, HERMON_DMPT, caps->dmpt_entry_size, count[HERMON_DMPT],
			 caps->reserved_mrws);
	hermon_set_table(p, HERMON_MTT, caps->mtt_entry_size, count[HERMON_MTT],
			 hermon_reserved_mtts(caps));
	/* Firmware may use any of the system EQs, so the whole table is pinned. */
	hermon_set_table(p, HERMON_EQC, caps->eqc_entry_size, eqs, eqs);
	hermon_set_table(p, HERMON_MGM, mgm_entry_size, mgms, min_t(u32, MGM_BUCKETS, mgms / 2));

	/* INIT_HCA may clear every MGM entry, so the whole table is pinned. */
	p->tables[HERMON_MGM].pinned = mgms;
	/* After CONF_SPECIAL_QP, firmware may look at QP0's context before QP0 is created. */
	for (id = HERMON_QPC; id <= HERMON_RDMARC; id++)
		p->tables[id].pinned = p->special_qpn + HERMON_SPECIAL_QPS;

	hermon_set_cmpt(p, caps, HERMON_QP_CMPT, HERMON_QPC);
	hermon_set_cmpt(p, caps, HERMON_SRQ_CMPT, HERMON_SRQC);
	hermon_set_cmpt(p, caps, HERMON_CQ_CMPT, HERMON_CQC);
	hermon_set_cmpt(p, caps, HERMON_EQ_CMPT, HERMON_EQC);
}

/*
 * Each table must be aligned to its size. The sizes are powers of two, so laying the tables
 * end to end from the largest down does that. The four parts of the cMPT count as one table.
 */
static void hermon_place_tables(struct hermon_profile *p)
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

/**
 * hermon_make_profile() - size the tables, and lay them out in ICM
 * @profile: is filled in
 * @caps: the card's capabilities
 * @params: the sizes that an administrator has set
 * @ram_bytes: the host's memory, which sets the default size of the MTT
 *
 * The tables whose size @params leaves open are halved until all tables fit in the
 * ICM that the card can address.
 *
 * Context: Any.
 * Return: 0; -ERANGE if a requested size is out of range or no power of two; or
 * -ENOSPC if the tables cannot be made to fit.
 */
int hermon_make_profile(struct hermon_profile *profile, const struct hermon_caps *caps,
			const struct hermon_profile_params *params, u64 ram_bytes)
{
	u32 mgm_entry_size = params->mgm_entry_size ?: MGM_ENTRY_SIZE;
	u32 count[ARRAY_SIZE(hermon_default_sizes)];
	unsigned int halvings, id;

	for (id = 0; id < ARRAY_SIZE(count); id++) {
		struct hermon_range range = hermon_table_range(caps, id);
		u32 size = params->entries[id];

		if (size && (!is_power_of_2(size) || size < range.min || size > range.max))
			return -ERANGE;
	}
	profile->minimal = params->minimal;
	profile->steering = HERMON_STEERING_A0;
	if (params->managed_steering && caps->managed_steering) {
		profile->steering = HERMON_STEERING_MANAGED;
		/* Firmware may put as many QPs in an entry as it has said that a rule can have. */
		mgm_entry_size = max_t(u32, HERMON_MIN_MGM_ENTRY_SIZE,
				       roundup_pow_of_two(sizeof(struct hermon_mgm) +
							  caps->max_qps_per_rule * sizeof(__be32)));
	}
	for (halvings = 0; halvings < BITS_PER_TYPE(u32); halvings++) {
		for (id = 0; id < ARRAY_SIZE(count); id++)
			count[id] = hermon_choose_size(caps, params, id, ram_bytes, halvings);
		hermon_size_tables(profile, caps, count, mgm_entry_size);
		hermon_place_tables(profile);
		if (profile->icm_size <= caps->max_icm_size)
			return 0;
	}
	return -ENOSPC;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_make_profile);

static __be64 hermon_base_and_log(const struct hermon_table_layout *t)
{
	return cpu_to_be64(t->base | ilog2(t->entries));
}

static void hermon_describe_mgm(const struct hermon_profile *profile, struct hermon_init_hca *hca)
{
	const struct hermon_table_layout *mgm = &profile->tables[HERMON_MGM];

	if (profile->steering == HERMON_STEERING_MANAGED) {
		hca->flags |= cpu_to_be32(HERMON_HCA_FLOW_STEERING);
		hca->rules_base = cpu_to_be64(mgm->base);
		hca->log_rule_size = ilog2(mgm->entry_size);
		hca->log_rules = ilog2(mgm->entries);
		hca->eth_rules.protocols = HERMON_RULES_TCP_UDP;
		hca->eth_rules.l2_addresses = cpu_to_be16(HERMON_RULES_L2_ADDRESSES);
		hca->ipoib_rules = hca->eth_rules;
		return;
	}
	hca->mgm_base = cpu_to_be64(mgm->base);
	hca->log_mgm_size = ilog2(mgm->entry_size);
	hca->log_mgm_hash = ilog2(mgm->reserved);
	hca->log_mgms = ilog2(mgm->entries);
	hca->steering = profile->steering == HERMON_STEERING_B0 ? HERMON_HCA_STEERING_B0 : 0;
}

/**
 * hermon_profile_to_init_hca() - build the input mailbox of INIT_HCA
 * @profile: the layout
 * @caps: the card's capabilities
 * @hca: is filled in
 *
 * Context: Any.
 */
void hermon_profile_to_init_hca(const struct hermon_profile *profile,
				const struct hermon_caps *caps, struct hermon_init_hca *hca)
{
	const struct hermon_table_layout *t = profile->tables;
	u32 flags = HERMON_HCA_AV_PORT_CHECK;

	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		flags |= HERMON_HCA_BIG_ENDIAN_HOST;
	if (caps->flags & HERMON_CAP_IPOIB_CSUM)
		flags |= HERMON_HCA_IPOIB_CSUM;
	if (caps->flags & HERMON_CAP_COUNTERS)
		flags |= HERMON_HCA_COUNTERS;

	*hca = (struct hermon_init_hca) {
		.version = HERMON_INIT_HCA_VERSION,
		.cache_line = FIELD_PREP(HERMON_HCA_LOG_LINE, ilog2(cache_line_size()) - 4) |
			      HERMON_HCA_LINE_VALID,
		.flags = cpu_to_be32(flags),
		.events = cpu_to_be32(caps->cable_event ? HERMON_HCA_CABLE_EVENT : 0),
		/* When the HCA writes a whole cache line, the host need not read it first. */
		.entry_sizes = cpu_to_be32((caps->flags & HERMON_CAP_CQE64 ? HERMON_HCA_CQE64 : 0) |
					   (caps->flags & HERMON_CAP_EQE64 ? HERMON_HCA_EQE64 : 0)),
		.qpc_base_log = hermon_base_and_log(&t[HERMON_QPC]),
		.srqc_base_log = hermon_base_and_log(&t[HERMON_SRQC]),
		.cqc_base_log = hermon_base_and_log(&t[HERMON_CQC]),
		.eqc_base_log = hermon_base_and_log(&t[HERMON_EQC]) |
				cpu_to_be64(caps->sys_eqs ? HERMON_LOG_EQS_SYSTEM : 0),
		.sys_eqs = cpu_to_be16(caps->sys_eqs),
		.altc_base = cpu_to_be64(t[HERMON_ALTC].base),
		.auxc_base = cpu_to_be64(t[HERMON_AUXC].base),
		.rdmarc_base_log = cpu_to_be64(t[HERMON_RDMARC].base |
					       ilog2(profile->reads_per_qp)),
		.dmpt_base = cpu_to_be64(t[HERMON_DMPT].base),
		.windows = hermon_has_windows(caps) ? HERMON_HCA_WINDOWS : 0,
		.log_mpts = ilog2(t[HERMON_DMPT].entries),
		.mtt_base = cpu_to_be64(t[HERMON_MTT].base),
		.cmpt_base = cpu_to_be64(t[HERMON_CMPT].base),
		.log_uars = ilog2(caps->uar_mib) + ilog2(SZ_1M) - HERMON_PAGE_SHIFT,
	};
	hermon_describe_mgm(profile, hca);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_profile_to_init_hca);
