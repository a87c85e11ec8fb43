// SPDX-License-Identifier: GPL-2.0-only
/* INIT_HCA, QUERY_HCA and CLOSE_HCA: the layout of the context tables in ICM. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/hca.h"
#include "emu/card/fw/qp_modify.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/table.h"
#include "emu/card/port/mcast.h"
#include "emu/card/port/port.h"
#include "emu/card/port/rules.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/srq.h"
#include "emu/card/queue/uar.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"

#define MAX_LOG_QUEUES		24
#define MIN_LOG_MGM_SIZE	6

static struct table counted_table(__be64 base_log, __be16 entry_size, u32 reserved)
{
	return (struct table) {
		.base = be64(base_log) & ~HERMON_BASE_LOG,
		.entry_size = be16(entry_size),
		.entries = BIT(be64(base_log) & HERMON_BASE_LOG),
		.reserved = reserved,
	};
}

static void read_tables(struct card *card, const struct hermon_init_hca *hca, struct table *t)
{
	u32 reads_per_qp = BIT(be64(hca->rdmarc_base_log) & HERMON_BASE_LOG_RD);
	const struct hermon_query_dev_cap_out *cap = &card->cap;

	t[T_QPC] = counted_table(hca->qpc_base_log, cap->qpc_size,
				 BIT(nibble_lo(cap->log_rsvd_qps)));
	t[T_SRQC] = counted_table(hca->srqc_base_log, cap->srqc_size,
				  BIT(nibble_hi(cap->log_rsvd_srqs)));
	t[T_CQC] = counted_table(hca->cqc_base_log, cap->cqc_size,
				 BIT(nibble_lo(cap->log_rsvd_cqs)));
	t[T_EQC] = counted_table(hca->eqc_base_log, cap->eqc_size,
				 BIT(nibble_lo(cap->log_rsvd_eqs)));
	if (system_eqs(card) && t[T_EQC].entries == BIT(HERMON_LOG_EQS_SYSTEM)) {
		t[T_EQC].entries = card->model->func_max_eqs;
		t[T_EQC].reserved = card->model->func_rsvd_eqs;
	}

	for (enum table_id id = T_ALTC; id <= T_RDMARC; id++)
		t[id] = t[T_QPC];
	t[T_ALTC].base = be64(hca->altc_base);
	t[T_ALTC].entry_size = be16(cap->altc_size);
	t[T_AUXC].base = be64(hca->auxc_base);
	t[T_AUXC].entry_size = be16(cap->auxc_size);
	t[T_RDMARC].base = be64(hca->rdmarc_base_log) & ~HERMON_BASE_LOG;
	t[T_RDMARC].entry_size = be16(cap->rdmarc_size) * reads_per_qp;

	t[T_DMPT] = (struct table) {
		be64(hca->dmpt_base), be16(cap->dmpt_size), BIT(hca->log_mpts & HERMON_LOG5),
		BIT(nibble_lo(cap->log_rsvd_mpts)),
	};
	t[T_MGM] = (struct table) {
		be64(hca->mgm_base), BIT(hca->log_mgm_size & HERMON_LOG5),
		BIT(hca->log_mgms & HERMON_LOG5),
	};
	if (be32(hca->flags) & HERMON_HCA_FLOW_STEERING)
		t[T_MGM] = (struct table) {
			be64(hca->rules_base), BIT(hca->log_rule_size), BIT(hca->log_rules),
		};
}

/* mlx4 makes an entry large enough for as many QPs as firmware says that a rule can have. */
static enum hermon_status check_managed_steering(struct card *card,
						 const struct hermon_init_hca *hca)
{
	if (!(card->cap.steering & HERMON_DEV_CAP_MANAGED_STEERING))
		return bad_param(card, "QUERY_DEV_CAP does not offer managed steering");
	if (hca->steering || hca->log_mgm_hash)
		return bad_param(card, "managed steering excludes steering and log_mgm_hash");
	if (hca->log_rule_size > HERMON_PAGE_SHIFT ||
	    BIT(hca->log_rule_size) < sizeof(struct hermon_mgm) + 4 * card->cap.max_qps_per_rule)
		return bad_param(card, "log_rule_size is %u", hca->log_rule_size);
	if (hca->log_rules > MAX_LOG_QUEUES)
		return bad_param(card, "log_rules is %u", hca->log_rules);
	return HERMON_STAT_OK;
}

static enum hermon_status check_settings(struct card *card, const struct hermon_init_hca *hca)
{
	u32 sizes = be32(hca->entry_sizes);

	if (hca->version != HERMON_INIT_HCA_VERSION)
		return bad_param(card, "version is %u", hca->version);
	if (hca->log_uar_pages)
		return bad_param(card, "log_uar_pages is not 0");
	if ((sizes & HERMON_HCA_STRIDES) ||
	    ((sizes & HERMON_HCA_CQE64) && !card_has(card, HERMON_CAP_CQE64)) ||
	    ((sizes & HERMON_HCA_EQE64) && !card_has(card, HERMON_CAP_EQE64)))
		return bad_param(card, "entry_sizes %#x is not supported", sizes);
	if (be32(hca->flags) & HERMON_HCA_FLOW_STEERING)
		return check_managed_steering(card, hca);
	if ((hca->steering & HERMON_HCA_STEERING_B0) &&
	    !(card_has(card, HERMON_CAP_UC_STEERING) && card_has(card, HERMON_CAP_MC_STEERING)))
		return bad_param(card, "steering asks for B0, which QUERY_DEV_CAP does not offer");
	if (hca->log_mgm_size < MIN_LOG_MGM_SIZE || hca->log_mgm_size > HERMON_PAGE_SHIFT)
		return bad_param(card, "log_mgm_size is %u", hca->log_mgm_size);
	if (hca->log_mgms > MAX_LOG_QUEUES)
		return bad_param(card, "log_mgms is %u", hca->log_mgms);
	if (hca->log_mgm_hash > MIN(hca->log_mgms, 16))
		return bad_param(card, "log_mgm_hash is %u", hca->log_mgm_hash);
	return HERMON_STAT_OK;
}

static void check_alignment(struct card *card, u64 base, u64 size)
{
	if (size && base % size)
		violate(card, V_TABLE_UNALIGNED, "%#lx bytes at ICM address %#lx", size, base);
}

static enum hermon_status check_tables(struct card *card, const struct table *tables)
{
	const u8 log_max[TABLES] = {
		[T_QPC] = card->cap.log_max_qps, [T_SRQC] = card->cap.log_max_srqs,
		[T_CQC] = card->cap.log_max_cqs, [T_DMPT] = card->cap.log_max_mpts,
		[T_MGM] = card->cap.log_max_mcgs,
	};

	for (const struct table *t = tables; t < tables + TABLES; t++) {
		u64 size = (u64)t->entries * t->entry_size;
		const char *name = table_name(t - tables);
		u8 log = log_max[t - tables] & HERMON_LOG5;

		if (t->entries > BIT(log && log < MAX_LOG_QUEUES ? log : MAX_LOG_QUEUES))
			return refuse(card, HERMON_STAT_OVER_LIMIT, "the %s table has %u entries",
				      name, t->entries);
		if (t->entries < t->reserved)
			return bad_param(card, "the %s table has %u entries, and %u are reserved",
					 name, t->entries, t->reserved);
		/* iPXE aligns a table that is smaller than a page only to the table's size. */
		if (t->base % MIN(MAX(size, 1), HERMON_PAGE_SIZE) ||
		    t->base >= card->chip.icm_size)
			return bad_param(card, "the %s table's base %#lx is unaligned or past ICM",
					 name, t->base);
		/* Stock mlx4 aligns its EQ table for fewer entries than there are system EQs. */
		if (t != &tables[T_EQC] || !system_eqs(card))
			check_alignment(card, t->base, size);
		/* Firmware keeps its own queues in the reserved entries. */
		if (!icm_is_mapped(card, t->base, (u64)t->reserved * t->entry_size))
			return refuse(card, HERMON_STAT_ICM_ERROR,
				      "the reserved entries of the %s table have no memory", name);
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_init_hca(struct card *card, struct command *cmd)
{
	const struct hermon_init_hca *hca = (void *)cmd->mailbox;
	struct chip *chip = &card->chip;
	struct table tables[TABLES];
	enum hermon_status status;

	status = icm_check_ready(card);
	if (status)
		return status;
	status = check_settings(card, hca);
	if (status)
		return status;
	read_tables(card, hca, tables);
	status = check_tables(card, tables);
	if (status)
		return status;

	check_alignment(card, be64(hca->cmpt_base),
			(u64)be16(card->cap.cmpt_size) * HERMON_CMPT_PARTS << HERMON_CMPT_LOG_PART);
	chip->hca = *hca;
	memcpy(chip->tables, tables, sizeof(tables));
	if (!mcast_start(card)) {
		hca_stop(card);
		return HERMON_STAT_ICM_ERROR;
	}
	chip->qps = xcalloc(tables[T_QPC].entries, sizeof(*chip->qps));
	chip->cqs = xcalloc(tables[T_CQC].entries, sizeof(*chip->cqs));
	chip->srqs = xcalloc(tables[T_SRQC].entries, sizeof(*chip->srqs));
	chip->mpt_owner = xcalloc(tables[T_DMPT].entries, sizeof(*chip->mpt_owner));
	chip->mpts = xcalloc(tables[T_DMPT].entries, sizeof(*chip->mpts));
	chip->state = FW_READY;
	return HERMON_STAT_OK;
}

/*
 * mlx4 relies on the clock rate, and its virtual functions on the counts and flags. No driver for
 * real cards uses a base address from this answer. So that none comes to rely on the emulator,
 * only the addresses that a real card has been seen to return are returned.
 */
enum hermon_status cmd_query_hca(struct card *card, struct command *cmd)
{
	const struct hermon_init_hca *given = &card->chip.hca;
	u64 bases = card->model->repeats_bases ? ~HERMON_BASE_LOG : 0;
	__be64 base_log = to_be64(bases | HERMON_BASE_LOG), base = to_be64(bases);

	*(struct hermon_init_hca *)cmd->mailbox = (struct hermon_init_hca) {
		.clock_mhz = to_be16(card->model->clock_mhz),
		.flags = given->flags,
		.entry_sizes = given->entry_sizes,
		.qpc_base_log = given->qpc_base_log & base_log,
		.srqc_base_log = given->srqc_base_log & base_log,
		.cqc_base_log = given->cqc_base_log & base_log,
		.eqc_base_log = given->eqc_base_log & base_log,
		.sys_eqs = given->sys_eqs,
		.rdmarc_base_log = given->rdmarc_base_log & to_be64(HERMON_BASE_LOG_RD),
		.mgm_base = given->mgm_base & base,
		.log_mgm_size = given->log_mgm_size,
		.log_mgm_hash = given->log_mgm_hash,
		.log_mgms = given->log_mgms,
		.steering = given->steering,
		.dmpt_base = given->dmpt_base & base,
		.windows = given->windows,
		.log_mpts = given->log_mpts,
		.mtt_base = given->mtt_base & base,
		.log_uars = given->log_uars,
		.log_uar_pages = given->log_uar_pages,
		.log_rule_size = given->log_rule_size,
		.log_rules = given->log_rules,
	};
	return HERMON_STAT_OK;
}

void hca_stop(struct card *card)
{
	struct chip *chip = &card->chip;

	if (chip->state == FW_READY) {
		chip->stopping = true;
		qp_release_all(card);
		srq_release_all(card);
		cq_release_all(card);
		eq_release_all(card);
		mpt_release_all(card);
		uar_release_all(card);
		rules_release_all(card);
		mcast_stop(card);
		chip->stopping = false;
		chip->state = FW_RUNNING;
	}
	memset(&chip->hca, 0, sizeof(chip->hca));
	memset(chip->tables, 0, sizeof(chip->tables));
	chip->special_qpn = 0;
	chip->request.port = NULL;
	ports_reset(card);
}

enum hermon_status cmd_close_hca(struct card *card, struct command *cmd)
{
	hca_stop(card);
	return HERMON_STAT_OK;
}
