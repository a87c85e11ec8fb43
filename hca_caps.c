// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware's answers, decoded into struct hermon_caps. The rest of the driver
 * sizes memory and indexes arrays by these values, so each has a range.
 *
 * Few real cards' answers are public, and a range may be wrong for the others.
 * So a value outside its range is logged and clamped. It fails the probe only
 * where mlx4 could not drive the card either.
 */
#include <linux/ctype.h>
#include <linux/if_ether.h>

#include "core/debugfs.h"
#include "core/device.h"
#include "core/fw.h"
#include "hca_caps.h"
#include "hw/eth.h"

#define NO_BAD_CAP		((struct hermon_bad_cap) {})
#define BAD_CAP(name, number)	((struct hermon_bad_cap) { name, number })

enum hermon_field_kind {
	PLAIN	= 0,
	LOG	= BIT(0),	/* firmware sends log2 of the value */
	POWER	= BIT(1),	/* the value must be a power of two */
	VITAL	= BIT(2),	/* no other value can stand in, so a bad one fails the probe */
};

/**
 * struct hermon_field - how to decode one u32 of struct hermon_caps
 * @name: its name, for the log
 * @from: its offset in the mailbox
 * @bytes: its size there
 * @to: its offset in the decoded struct
 * @mask: which bits of those bytes it has
 * @kind: a mask of enum hermon_field_kind
 * @min: the least value that the driver can use
 * @max: the greatest
 */
struct hermon_field {
	const char *name;
	u16 from, bytes, to;
	u32 mask;
	unsigned int kind;
	u32 min, max;
};

#define FIELD(raw, member, decoded, name, ...)					\
	{ #name, offsetof(struct raw, member), sizeof_field(struct raw, member),	\
	  offsetof(struct decoded, name), __VA_ARGS__ }
#define FW(name, member, ...)	\
	FIELD(hermon_query_fw_out, member, hermon_caps, name, __VA_ARGS__)
#define CAP(name, member, ...)	\
	FIELD(hermon_query_dev_cap_out, member, hermon_caps, name, __VA_ARGS__)
#define PORT(name, member, ...)	\
	FIELD(hermon_query_port_out, member, hermon_port_caps, name, __VA_ARGS__)

/* Short names for the columns of the tables: first the masks, and then kinds with ranges. */
#define ALL	U32_MAX
#define HI	HERMON_NIBBLE_HI
#define LO	HERMON_NIBBLE_LO
#define LOG5	HERMON_LOG5
#define LOG6	HERMON_LOG6
#define ANY	PLAIN, 0, U32_MAX
#define QUEUES	LOG, 256, BIT(24)
#define ENTRY	VITAL | POWER, 1, HERMON_PAGE_SIZE

static const struct hermon_field hermon_fw_fields[] = {
	FW(fw_major,		major,		ALL, ANY),
	FW(fw_minor,		minor,		ALL, ANY),
	FW(fw_subminor,		subminor,	ALL, ANY),
	/* Revision 2 has another INIT_PORT and no QUERY_PORT, which the driver does not support. */
	FW(cmd_interface_rev,	cmd_if_rev,	ALL, VITAL, 3, 3),
	FW(max_commands,	log_max_cmds,	ALL, LOG, 1, BIT(15)),
	FW(fw_pages,		pages,		ALL, VITAL, 1, U16_MAX),
	FW(catas_dwords,	catas_dwords,	ALL, PLAIN, 1, 1024),
};

static const struct hermon_field hermon_dev_fields[] = {
	CAP(num_ports,		ports,		LO, VITAL, 1, HERMON_MAX_PORTS),
	CAP(bmme_flags,		bmme_flags,	ALL, ANY),
	CAP(reserved_lkey,	reserved_lkey,	ALL, ANY),
	CAP(static_rates,	static_rates,	ALL, ANY),
	CAP(timestamps,		timestamps,	HERMON_DEV_CAP_TIMESTAMPS, ANY),
	CAP(user_clock,		user_clock,	HERMON_DEV_CAP_USER_CLOCK, ANY),
	CAP(mad_demux,		mad_demux,	HERMON_DEV_CAP_MAD_DEMUX, ANY),
	CAP(sl2vl_event,	events,		HERMON_DEV_CAP_SL2VL_EVENT, ANY),
	CAP(blueflame,		blueflame,	HERMON_DEV_CAP_BLUEFLAME, ANY),
	CAP(diag_per_port,	diagnostics,	HERMON_DEV_CAP_DIAG_PER_PORT, ANY),
	CAP(cable_event,	diagnostics,	HERMON_DEV_CAP_CABLE_EVENT, ANY),
	CAP(sw_cq_init,		flags2,		HERMON_DEV_CAP_SW_CQ_INIT, ANY),
	CAP(rss_toeplitz,	rss,		HERMON_DEV_CAP_RSS_TOEPLITZ, ANY),
	CAP(rss_xor,		rss,		HERMON_DEV_CAP_RSS_XOR, ANY),
	CAP(beacon,		beacon,		HERMON_DEV_CAP_BEACON, ANY),
	CAP(ptys,		eth_flags,	HERMON_DEV_CAP_PTYS, ANY),
	CAP(pause_stats,	flags2,		HERMON_DEV_CAP_PAUSE_STATS, ANY),
	CAP(ets,		diagnostics,	HERMON_DEV_CAP_ETS, ANY),
	CAP(managed_steering,	steering,	HERMON_DEV_CAP_MANAGED_STEERING, ANY),
	CAP(copy_rules,		steering,	HERMON_DEV_CAP_COPY_RULES, ANY),
	CAP(max_qps_per_rule,	max_qps_per_rule, ALL, ANY),
	CAP(max_rss_members,	rss,		LO, LOG, 1, BIT(15)),
	CAP(ack_delay,		ack_delay,	LOG5, ANY),
	CAP(min_page_size,	log_min_page,	ALL, VITAL | LOG, 1, HERMON_PAGE_SIZE),
	CAP(max_msg_size,	log_max_msg,	LOG5, LOG, 1, BIT(31)),
	CAP(max_lso_size,	log_max_lso,	LOG5, LOG, 1, BIT(31)),
	CAP(uar_mib,		log_uar_mib,	LOG6, VITAL | LOG, 1, 2048),

	CAP(max_qps,		log_max_qps,	LOG5, QUEUES),
	CAP(max_srqs,		log_max_srqs,	LOG5, QUEUES),
	CAP(max_cqs,		log_max_cqs,	LOG5, QUEUES),
	CAP(max_mpts,		log_max_mpts,	LOG6, QUEUES),
	CAP(max_pds,		log_max_pds,	LOG6, LOG, 16, BIT(24)),
	CAP(max_xrcds,		log_max_xrcds,	LOG5, LOG, 1, BIT(24)),
	CAP(max_mcgs,		log_max_mcgs,	ALL, LOG, 16, BIT(26)),
	CAP(max_eqs,		log_max_eqs,	LO, LOG, 2, BIT(15)),
	CAP(sys_eqs,		sys_eqs,	HERMON_SYS_EQS, ANY),
	CAP(max_counters,	max_counters,	ALL, ANY),

	CAP(reserved_qps,	log_rsvd_qps,	LO, LOG, 1, BIT(15)),
	CAP(reserved_srqs,	log_rsvd_srqs,	HI, LOG, 1, BIT(15)),
	CAP(reserved_cqs,	log_rsvd_cqs,	LO, LOG, 1, BIT(15)),
	CAP(reserved_eqs,	log_rsvd_eqs,	LO, LOG, 1, BIT(15)),
	CAP(reserved_mtts,	log_rsvd_mtts,	HI, LOG, 1, BIT(15)),
	/* MPTs 0 and 1 must stay unused: their keys could be 0 and HERMON_INVALID_LKEY. */
	CAP(reserved_mrws,	log_rsvd_mpts,	LO, LOG, 2, BIT(15)),
	CAP(reserved_uars,	rsvd_uars,	HI, ANY),
	CAP(reserved_pds,	rsvd_pds,	HI, ANY),
	CAP(reserved_xrcds,	rsvd_xrcds,	HI, ANY),

	/* The upper bounds are the most that the fields of contexts and WQEs can express. */
	CAP(max_qp_wqes,	log_max_qp_wqes, ALL, LOG, 64, BIT(15)),
	CAP(max_srq_wqes,	log_max_srq_wqes, ALL, LOG, 1, BIT(15)),
	CAP(max_cqes,		log_max_cqes,	ALL, LOG, 2, BIT(23)),
	CAP(max_eqes,		log_max_eqes,	ALL, LOG, BIT(17), BIT(31)),
	CAP(max_qps_per_mcg,	log_max_qps_per_mcg, ALL, LOG, 1, BIT(24)),
	CAP(max_init_rd,	log_max_init_rd, LOG6, LOG, 1, 128),
	CAP(max_resp_rd,	log_max_resp_rd, LOG6, LOG, 1, 128),
	CAP(max_sq_sge,		max_sq_sge,	ALL, PLAIN, 4, 62),
	CAP(max_sq_desc_size,	max_sq_desc,	ALL, PLAIN, 256, 1008),
	CAP(max_rq_sge,		max_rq_sge,	ALL, POWER, 2, 128),
	CAP(max_rq_desc_size,	max_rq_desc,	ALL, POWER, 32, 2048),

	CAP(qpc_entry_size,	qpc_size,	ALL, ENTRY),
	CAP(altc_entry_size,	altc_size,	ALL, ENTRY),
	CAP(auxc_entry_size,	auxc_size,	ALL, ENTRY),
	CAP(rdmarc_entry_size,	rdmarc_size,	ALL, ENTRY),
	CAP(cqc_entry_size,	cqc_size,	ALL, ENTRY),
	CAP(srqc_entry_size,	srqc_size,	ALL, ENTRY),
	CAP(eqc_entry_size,	eqc_size,	ALL, ENTRY),
	CAP(cmpt_entry_size,	cmpt_size,	ALL, ENTRY),
	CAP(dmpt_entry_size,	dmpt_size,	ALL, VITAL | POWER, sizeof(struct hermon_mpt),
	    HERMON_PAGE_SIZE),
	/* The driver writes MTT entries itself, so it must know their format. */
	CAP(mtt_entry_size,	mtt_size,	ALL, VITAL, sizeof(__be64), sizeof(__be64)),
};

static const struct hermon_field hermon_blueflame_fields[] = {
	CAP(bf_reg_size,	log_bf_reg_size, LOG5, LOG, 2 * HERMON_WQEBB_SIZE, 4096),
	CAP(bf_regs_per_page,	log_bf_regs_per_page, LOG6, LOG, 1, BIT(15)),
};

static const struct hermon_field hermon_ib_port_fields[] = {
	PORT(mtu,	mtu,		LO, PLAIN, HERMON_MTU_256, HERMON_MTU_4096),
	PORT(gids,	log_gids_pkeys,	HI, LOG, 1, HERMON_MAX_GIDS),
	PORT(pkeys,	log_gids_pkeys,	LO, LOG, 1, HERMON_MAX_PKEYS),
	PORT(vls,	vls,		LO, PLAIN, 1, 15),
};

static const struct hermon_field hermon_eth_port_fields[] = {
	PORT(eth_mtu,	eth_mtu,	ALL, PLAIN, ETH_DATA_LEN, HERMON_MAX_ETH_MTU),
	PORT(macs,	log_vlans_macs,	LO, LOG, 2, HERMON_ETH_TABLE_SIZE),
	PORT(vlans,	log_vlans_macs,	HI, LOG, 1, HERMON_ETH_TABLE_SIZE),
};

static void hermon_note_clamped(struct hermon_caps *caps, const char *field, u64 reported)
{
	if (caps->num_clamped < HERMON_MAX_CLAMPED)
		caps->clamped[caps->num_clamped++] = BAD_CAP(field, reported);
}

/* Clamps caps->FIELD to a range that depends on other fields. */
#define CLAMP_CAP(caps, field, least, most)	\
	hermon_clamp_cap(caps, #field, &(caps)->field, least, most)

static void hermon_clamp_cap(struct hermon_caps *caps, const char *name, u32 *value, u32 least,
			     u32 most)
{
	if (*value >= least && *value <= most)
		return;
	hermon_note_clamped(caps, name, *value);
	*value = clamp(*value, least, most);
}

/* Fills in @decoded, which is @caps or a part of it, from the mailbox @raw. */
static struct hermon_bad_cap hermon_decode_fields(struct hermon_caps *caps, void *decoded,
						  const void *raw, const struct hermon_field *f,
						  size_t n)
{
	for (; n--; f++) {
		u64 value = 0;
		u32 usable;
		int i;

		for (i = 0; i < f->bytes; i++)
			value = value << 8 | ((const u8 *)raw)[f->from + i];
		value = (value & f->mask) >> __ffs(f->mask);
		if (f->kind & LOG)
			value = BIT_ULL(min_t(u64, value, 63));

		usable = clamp_t(u64, value, f->min, f->max);
		if (f->kind & POWER)
			usable = rounddown_pow_of_two(usable);
		if (usable != value && (f->kind & VITAL))
			return BAD_CAP(f->name, value);
		if (usable != value)
			hermon_note_clamped(caps, f->name, value);
		*(u32 *)(decoded + f->to) = usable;
	}
	return NO_BAD_CAP;
}

static struct hermon_bar_addr hermon_decode_bar_addr(u8 bar, __be64 offset, u32 len)
{
	struct hermon_bar_addr addr = { .bar = FIELD_GET(HERMON_FW_BAR, bar) * 2 };
	u64 at = be64_to_cpu(offset);
	u32 mapped = 0;

	if (addr.bar == HERMON_BAR_CTRL)
		mapped = HERMON_BAR_CTRL_SIZE;
	else if (addr.bar == HERMON_BAR_UAR)
		mapped = HERMON_UAR_MAPPED;
	addr.offset = at;
	addr.mapped = IS_ALIGNED(at, sizeof(u32)) && at < mapped && len <= mapped - at;
	return addr;
}

/**
 * hermon_decode_fw() - decode the answer to QUERY_FW
 * @caps: is filled in
 * @raw: the mailbox
 *
 * Context: Any.
 * Return: The value that makes the card unusable, if there is one.
 */
struct hermon_bad_cap hermon_decode_fw(struct hermon_caps *caps,
				       const struct hermon_query_fw_out *raw)
{
	struct hermon_bad_cap bad;

	bad = hermon_decode_fields(caps, caps, raw, hermon_fw_fields, ARRAY_SIZE(hermon_fw_fields));
	if (bad.field)
		return bad;
	caps->catas_buffer = hermon_decode_bar_addr(raw->catas_bar, raw->catas_offset,
						    caps->catas_dwords * sizeof(u32));
	if (!caps->catas_buffer.mapped)
		hermon_note_clamped(caps, "catas_buffer", be64_to_cpu(raw->catas_offset));
	caps->clear_int = hermon_decode_bar_addr(raw->clr_int_bar, raw->clr_int_offset,
						 sizeof(u64));
	if (!caps->clear_int.mapped)
		hermon_note_clamped(caps, "clear_int", be64_to_cpu(raw->clr_int_offset));
	/* On a card with no clock these bytes are reserved, so a bad address is not logged. */
	caps->clock = hermon_decode_bar_addr(raw->clock_bar, raw->clock_offset, sizeof(u64));
	return NO_BAD_CAP;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_fw);

/* The driver needs two EQs: one for commands and async events, and one for completions. */
static struct hermon_bad_cap hermon_set_eq_range(struct hermon_caps *caps, u32 first, u32 end)
{
	caps->first_eq = first;
	caps->end_eq = min_t(u32, end, caps->sys_eqs ? HERMON_MAX_EQS : HERMON_MAX_LEGACY_EQS);
	return first + 2 <= caps->end_eq ? NO_BAD_CAP : BAD_CAP("reserved_eqs", first);
}

/* Checks the values of QUERY_DEV_CAP against each other, and against the UAR BAR. */
static struct hermon_bad_cap hermon_cross_check(struct hermon_caps *caps, u64 uar_bar_size)
{
	const u64 essential = HERMON_CAP_RC | HERMON_CAP_UD;
	u64 uar_size = (u64)caps->uar_mib * SZ_1M;
	u32 first_eq;

	if (uar_size > uar_bar_size)
		return BAD_CAP("uar_mib", caps->uar_mib);
	if ((caps->flags & essential) != essential)
		hermon_note_clamped(caps, "flags", caps->flags);

	/* mlx4 sizes these tables without reading the maxima, so real cards may report anything. */
	CLAMP_CAP(caps, max_qps, 2 * caps->reserved_qps, U32_MAX);
	CLAMP_CAP(caps, max_srqs, 2 * caps->reserved_srqs, U32_MAX);
	CLAMP_CAP(caps, max_cqs, 2 * caps->reserved_cqs, U32_MAX);
	CLAMP_CAP(caps, max_mpts, 2 * caps->reserved_mrws, U32_MAX);
	if (caps->flags & HERMON_CAP_XRC)
		CLAMP_CAP(caps, max_xrcds, caps->reserved_xrcds + 2, U32_MAX);
	CLAMP_CAP(caps, max_rq_sge, 0, caps->max_rq_desc_size / HERMON_SEG_SIZE);
	/* The reserved L_Key bypasses translation. Do without it if a region could get that key. */
	if ((caps->bmme_flags & HERMON_BMME_RESERVED_LKEY) &&
	    caps->reserved_lkey >> 8 >= caps->reserved_mrws) {
		hermon_note_clamped(caps, "reserved_lkey", caps->reserved_lkey);
		caps->bmme_flags &= ~HERMON_BMME_RESERVED_LKEY;
	}

	/* BlueFlame pages follow the UARs. A firmware setting can leave no room for them. */
	if (2 * uar_size > uar_bar_size)
		caps->bf_reg_size = 0;
	if (caps->sys_eqs)
		return NO_BAD_CAP;
	/* A reserved UAR holds the doorbells of four EQs, so those EQs are unusable too. */
	first_eq = max(caps->reserved_eqs, caps->reserved_uars * HERMON_EQS_PER_UAR);
	return hermon_set_eq_range(caps, first_eq, caps->max_eqs);
}

/**
 * hermon_decode_dev_cap() - decode the answer to QUERY_DEV_CAP
 * @caps: is filled in
 * @raw: the mailbox
 * @uar_bar_size: the size of the BAR that must hold the UARs
 *
 * Context: Any.
 * Return: The value that makes the card unusable, if there is one.
 */
struct hermon_bad_cap hermon_decode_dev_cap(struct hermon_caps *caps,
					    const struct hermon_query_dev_cap_out *raw,
					    u64 uar_bar_size)
{
	struct hermon_bad_cap bad;

	bad = hermon_decode_fields(caps, caps, raw, hermon_dev_fields,
				   ARRAY_SIZE(hermon_dev_fields));
	if (bad.field)
		return bad;
	caps->bf_reg_size = 0;
	caps->bf_regs_per_page = 0;
	if (caps->blueflame)
		hermon_decode_fields(caps, caps, raw, hermon_blueflame_fields,
				     ARRAY_SIZE(hermon_blueflame_fields));

	caps->flags = be64_to_cpu(raw->flags);
	/* INIT_HCA asks for entries of 64 bytes wherever they are offered. */
	caps->cqe_size = HERMON_ENTRY_SIZE << !!(caps->flags & HERMON_CAP_CQE64);
	caps->eqe_size = HERMON_ENTRY_SIZE << !!(caps->flags & HERMON_CAP_EQE64);
	caps->max_icm_size = be64_to_cpu(raw->max_icm_size);
	if (!(caps->flags & HERMON_CAP_COUNTERS))
		caps->max_counters = 0;
	if (caps->flags & HERMON_CAP_OLD_ETS)
		caps->ets = true;
	/* A logarithm of 0 means that the card has no LSO. */
	if (caps->max_lso_size == 1)
		caps->max_lso_size = 0;
	/* Firmware 2.6 claims more BlueFlame registers than a page holds. */
	if (caps->bf_reg_size)
		caps->bf_regs_per_page = min(caps->bf_regs_per_page,
					     HERMON_PAGE_SIZE / caps->bf_reg_size);
	return hermon_cross_check(caps, uar_bar_size);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_dev_cap);

/**
 * hermon_decode_port() - decode the answer to QUERY_PORT
 * @caps: is filled in
 * @number: the port's number
 * @raw: the mailbox
 *
 * Context: Any.
 */
void hermon_decode_port(struct hermon_caps *caps, u32 number,
			const struct hermon_query_port_out *raw)
{
	struct hermon_port_caps *port = &caps->ports[number - 1];

	port->supports_ib = raw->type & HERMON_PORT_CAN_IB;
	port->supports_eth = !!(raw->type & HERMON_PORT_CAN_ETH);
	port->suggests_eth = raw->type & HERMON_PORT_SUGGESTS_ETH;
	port->default_sense = raw->type & HERMON_PORT_DEFAULT_SENSE;
	if (port->supports_ib)
		hermon_decode_fields(caps, port, raw, hermon_ib_port_fields,
				     ARRAY_SIZE(hermon_ib_port_fields));
	if (port->supports_eth) {
		hermon_decode_fields(caps, port, raw, hermon_eth_port_fields,
				     ARRAY_SIZE(hermon_eth_port_fields));
		port->mac = be64_to_cpu(raw->mac);
	}
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_port);

/**
 * hermon_decode_func() - decode the answer to QUERY_FUNC
 * @caps: is filled in; it has system EQs
 * @raw: the mailbox
 *
 * Context: Any.
 * Return: The value that makes the card unusable, if there is one.
 */
struct hermon_bad_cap hermon_decode_func(struct hermon_caps *caps,
					 const struct hermon_query_func_out *raw)
{
	u32 end = be16_to_cpu(raw->max_eqs);

	hermon_clamp_cap(caps, "max_eqs", &end, 0, caps->sys_eqs);
	return hermon_set_eq_range(caps, be16_to_cpu(raw->rsvd_eqs), end);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_func);

/**
 * hermon_decode_adapter() - decode the answer to QUERY_ADAPTER
 * @caps: is filled in
 * @raw: the mailbox
 *
 * Context: Any.
 */
void hermon_decode_adapter(struct hermon_caps *caps, const struct hermon_query_adapter_out *raw)
{
	bool topspin = be16_to_cpu(raw->vsd_sig1) == HERMON_VSD_TOPSPIN &&
		       be16_to_cpu(raw->vsd_tail[7]) == HERMON_VSD_TOPSPIN;
	int i;

	/* The board id is shown on terminals, so replace whatever is not printable. */
	for (i = 0; i < HERMON_BOARD_ID_LEN; i++) {
		char c = topspin ? raw->topspin_id[i] : raw->board_id[i ^ 3];

		caps->board_id[i] = !c || (isascii(c) && isprint(c)) ? c : '?';
	}
	caps->inta_pin = raw->inta_pin;
	CLAMP_CAP(caps, inta_pin, 0, 63);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_adapter);

/**
 * hermon_decode_hca() - decode the answer to QUERY_HCA
 * @caps: is filled in
 * @asked: the input of INIT_HCA
 * @taken: the output of QUERY_HCA
 *
 * Only the clock's frequency is used. The table bases should repeat those of INIT_HCA,
 * but only one real card is known to do so, so a difference is merely logged.
 *
 * Context: Any.
 */
void hermon_decode_hca(struct hermon_caps *caps, const struct hermon_init_hca *asked,
		       const struct hermon_init_hca *taken)
{
#define ECHO(member)	{ #member, offsetof(struct hermon_init_hca, member) }
	static const struct {
		const char *name;
		size_t offset;
	} bases[] = {
		ECHO(qpc_base_log), ECHO(srqc_base_log), ECHO(cqc_base_log), ECHO(mgm_base),
		ECHO(dmpt_base), ECHO(mtt_base),
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bases); i++) {
		const __be64 *want = (const void *)asked + bases[i].offset;
		const __be64 *got = (const void *)taken + bases[i].offset;

		if (*want != *got)
			hermon_note_clamped(caps, bases[i].name, be64_to_cpup(got));
	}
	caps->core_clock_khz = be16_to_cpu(taken->clock_mhz) * 1000;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_hca);

static void hermon_log_clamped(struct hermon_dev *dev, struct hermon_caps *caps,
			       enum hermon_command op)
{
	const struct hermon_bad_cap *odd;

	for (odd = caps->clamped; odd < caps->clamped + caps->num_clamped; odd++)
		hermon_warn(dev, "%s reports an unexpected %s: %llu (%#llx); adjusted or ignored\n",
			    hermon_cmd_name(op), odd->field, odd->value, odd->value);
	/* A restart in place compares all bytes of @caps. */
	memset(caps->clamped, 0, sizeof(caps->clamped));
	caps->num_clamped = 0;
}

static int hermon_check_decoded(struct hermon_dev *dev, struct hermon_caps *caps,
				enum hermon_command op, struct hermon_bad_cap bad)
{
	hermon_log_clamped(dev, caps, op);
	if (!bad.field)
		return 0;
	hermon_err(dev, "%s reports an impossible or unsupported %s: %llu (%#llx)\n",
		   hermon_cmd_name(op), bad.field, bad.value, bad.value);
	return -ENODEV;
}

/* The answer is saved before it is checked, so that a card that is refused can be reported. */
static int hermon_query_and_save(struct hermon_dev *dev, enum hermon_command op, u32 in_mod,
				 void *raw, size_t len)
{
	int err = hermon_cmd_out(dev, op, in_mod, raw, len);

	if (!err)
		hermon_debugfs_save(dev->pci, op, in_mod, raw, len);
	return err;
}

/**
 * hermon_query_fw() - ask for firmware's version, its memory and its registers
 * @dev: a device that takes commands; this is the one query that works before RUN_FW
 * @caps: is filled in
 *
 * Context: Sleeps.
 * Return: -ENODEV if the answer makes the card unusable; otherwise as hermon_cmd().
 */
int hermon_query_fw(struct hermon_dev *dev, struct hermon_caps *caps)
{
	struct hermon_query_fw_out raw;
	int err;

	err = hermon_query_and_save(dev, HERMON_CMD_QUERY_FW, 0, &raw, sizeof(raw));
	if (err)
		return err;
	return hermon_check_decoded(dev, caps, HERMON_CMD_QUERY_FW, hermon_decode_fw(caps, &raw));
}

static int hermon_query_port(struct hermon_dev *dev, struct hermon_caps *caps, u32 number)
{
	struct hermon_query_port_out raw;
	int err;

	err = hermon_query_and_save(dev, HERMON_CMD_QUERY_PORT, number, &raw, sizeof(raw));
	if (err)
		return err;
	hermon_decode_port(caps, number, &raw);
	hermon_log_clamped(dev, caps, HERMON_CMD_QUERY_PORT);
	return 0;
}

/**
 * hermon_query_caps() - ask for the capabilities of the HCA and its ports, which size ICM
 * @dev: a device whose firmware runs
 * @caps: is filled in
 *
 * Context: Sleeps.
 * Return: As hermon_query_fw().
 */
int hermon_query_caps(struct hermon_dev *dev, struct hermon_caps *caps)
{
	struct hermon_query_dev_cap_out raw;
	struct hermon_bad_cap bad;
	u32 port;
	int err;

	err = hermon_query_and_save(dev, HERMON_CMD_QUERY_DEV_CAP, 0, &raw, sizeof(raw));
	if (err)
		return err;
	bad = hermon_decode_dev_cap(caps, &raw, pci_resource_len(dev->pdev, HERMON_BAR_UAR));
	err = hermon_check_decoded(dev, caps, HERMON_CMD_QUERY_DEV_CAP, bad);
	for (port = 1; !err && port <= caps->num_ports; port++)
		err = hermon_query_port(dev, caps, port);
	return err;
}

static int hermon_query_eq_range(struct hermon_dev *dev, struct hermon_caps *caps)
{
	struct hermon_query_func_out raw;
	int err;

	err = hermon_query_and_save(dev, HERMON_CMD_QUERY_FUNC, 0, &raw, sizeof(raw));
	if (err)
		return err;
	return hermon_check_decoded(dev, caps, HERMON_CMD_QUERY_FUNC,
				    hermon_decode_func(caps, &raw));
}

/* If firmware refuses QUERY_HCA, the card works without timestamps. */
static void hermon_query_clock(struct hermon_dev *dev, struct hermon_caps *caps,
			       const struct hermon_init_hca *asked)
{
	struct hermon_init_hca raw;

	if (hermon_query_and_save(dev, HERMON_CMD_QUERY_HCA, 0, &raw, sizeof(raw)))
		return;
	hermon_decode_hca(caps, asked, &raw);
	hermon_log_clamped(dev, caps, HERMON_CMD_QUERY_HCA);
}

static int hermon_query_adapter(struct hermon_dev *dev, struct hermon_caps *caps)
{
	struct hermon_query_adapter_out raw;
	int err;

	err = hermon_query_and_save(dev, HERMON_CMD_QUERY_ADAPTER, 0, &raw, sizeof(raw));
	if (err)
		return err;
	hermon_decode_adapter(caps, &raw);
	hermon_log_clamped(dev, caps, HERMON_CMD_QUERY_ADAPTER);
	return 0;
}

/**
 * hermon_query_open_hca() - ask for what firmware tells only after INIT_HCA
 * @dev: a device whose HCA is open
 * @caps: is filled in
 * @asked: the input of INIT_HCA
 *
 * Context: Sleeps.
 * Return: As hermon_query_fw().
 */
int hermon_query_open_hca(struct hermon_dev *dev, struct hermon_caps *caps,
			  const struct hermon_init_hca *asked)
{
	int err;

	if (caps->sys_eqs) {
		err = hermon_query_eq_range(dev, caps);
		if (err)
			return err;
	}
	if (caps->timestamps)
		hermon_query_clock(dev, caps, asked);
	return hermon_query_adapter(dev, caps);
}
