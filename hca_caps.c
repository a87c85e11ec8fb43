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

#include "core/device.h"

#define GOOD			((struct hermon_bad_cap) {})
#define BAD(name, number)	((struct hermon_bad_cap) { name, number })

enum field_kind {
	PLAIN	= 0,
	LOG	= BIT(0),	/* firmware sends log2 of the value */
	POWER	= BIT(1),	/* the value must be a power of two */
	VITAL	= BIT(2),	/* no other value can stand in, so a bad one fails the probe */
};

struct field {
	const char *name;
	u16 from, bytes, to;
	u32 mask;
	unsigned int kind;
	u32 min, max;
};

#define FIELD(raw, member, cooked, name, ...)					\
	{ #name, offsetof(struct raw, member), sizeof_field(struct raw, member),	\
	  offsetof(struct cooked, name), __VA_ARGS__ }
#define FW(name, member, ...)	FIELD(hermon_query_fw_out, member, hermon_caps, name, __VA_ARGS__)
#define CAP(name, member, ...)	FIELD(hermon_query_dev_cap_out, member, hermon_caps, name, __VA_ARGS__)
#define PORT(name, member, ...)	\
	FIELD(hermon_query_port_out, member, hermon_port_caps, name, __VA_ARGS__)

#define ALL	U32_MAX
#define HI	HERMON_NIBBLE_HI
#define LO	HERMON_NIBBLE_LO
#define LOG5	HERMON_LOG5
#define LOG6	HERMON_LOG6
#define ANY	PLAIN, 0, U32_MAX
#define QUEUES	LOG, 256, BIT(24)
#define ENTRY	VITAL | POWER, 1, HERMON_PAGE_SIZE

static const struct field fw_fields[] = {
	FW(fw_major,		major,		ALL, ANY),
	FW(fw_minor,		minor,		ALL, ANY),
	FW(fw_subminor,		subminor,	ALL, ANY),
	/* Revision 2 brought ports up in another way. */
	FW(cmd_interface_rev,	cmd_if_rev,	ALL, VITAL, 3, 3),
	FW(max_commands,	log_max_cmds,	ALL, LOG, 1, BIT(15)),
	FW(fw_pages,		pages,		ALL, VITAL, 1, U16_MAX),
	FW(error_buffer_dwords,	catas_dwords,	ALL, PLAIN, 1, 1024),
};

static const struct field dev_fields[] = {
	CAP(num_ports,		ports,		LO, VITAL, 1, HERMON_MAX_PORTS),
	CAP(mm_flags,		mm_flags,	ALL, ANY),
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
	/* Keys of index 0 and 1 have a meaning of their own. */
	CAP(reserved_mrws,	log_rsvd_mpts,	LO, LOG, 2, BIT(15)),
	CAP(reserved_uars,	rsvd_uars,	HI, ANY),
	CAP(reserved_pds,	rsvd_pds,	HI, ANY),
	CAP(reserved_xrcds,	rsvd_xrcds,	HI, ANY),

	/* The upper bounds are what contexts and WQEs have room to say. */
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
	/* The driver writes these itself. */
	CAP(mtt_entry_size,	mtt_size,	ALL, VITAL, sizeof(__be64), sizeof(__be64)),
};

static const struct field blueflame_fields[] = {
	CAP(bf_reg_size,	log_bf_reg_size, LOG5, LOG, 2 * HERMON_WQEBB_SIZE, 4096),
	CAP(bf_regs_per_page,	log_bf_regs_per_page, LOG6, LOG, 1, BIT(15)),
};

static const struct field port_fields[] = {
	PORT(mtu,	mtu,		LO, PLAIN, IB_MTU_256, IB_MTU_4096),
	PORT(gids,	log_gids_pkeys,	HI, LOG, 1, HERMON_MAX_GIDS),
	PORT(pkeys,	log_gids_pkeys,	LO, LOG, 1, HERMON_MAX_PKEYS),
	PORT(vls,	vls,		LO, PLAIN, 1, 15),
};

static void note_clamped(struct hermon_caps *caps, const char *field, u64 reported)
{
	if (caps->num_clamped < HERMON_MAX_CLAMPED)
		caps->clamped[caps->num_clamped++] = BAD(field, reported);
}

/* Clamps caps->FIELD to a range that depends on other fields. */
#define CLAMP_CAP(caps, field, least, most)	\
	clamp_cap(caps, #field, &(caps)->field, least, most)

static void clamp_cap(struct hermon_caps *caps, const char *name, u32 *value, u32 least, u32 most)
{
	if (*value >= least && *value <= most)
		return;
	note_clamped(caps, name, *value);
	*value = clamp(*value, least, most);
}

/* Fills in @cooked, which is @caps or a part of it, from the mailbox @raw. */
static struct hermon_bad_cap decode(struct hermon_caps *caps, void *cooked, const void *raw,
				    const struct field *f, size_t n)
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
			return BAD(f->name, value);
		if (usable != value)
			note_clamped(caps, f->name, value);
		*(u32 *)(cooked + f->to) = usable;
	}
	return GOOD;
}

static void decode_place(const struct hermon_caps *caps, struct hermon_place *place, u8 bar,
			 __be64 offset, u32 len)
{
	u64 at = be64_to_cpu(offset);
	u32 mapped;

	place->bar = FIELD_GET(HERMON_FW_BAR, bar) * 2;
	place->offset = at;
	mapped = place->bar == HERMON_BAR_CTRL ? caps->ctrl_mapped :
		 place->bar == HERMON_BAR_UAR ? caps->uar_mapped : 0;
	place->mapped = IS_ALIGNED(at, sizeof(u32)) && at < mapped && len <= mapped - at;
}

struct hermon_bad_cap hermon_decode_fw(struct hermon_caps *caps, const struct hermon_query_fw_out *raw)
{
	struct hermon_bad_cap bad = decode(caps, caps, raw, fw_fields, ARRAY_SIZE(fw_fields));

	if (bad.field)
		return bad;
	decode_place(caps, &caps->error_buffer, raw->catas_bar, raw->catas_offset,
		     caps->error_buffer_dwords * sizeof(u32));
	if (!caps->error_buffer.mapped)
		note_clamped(caps, "error_buffer", be64_to_cpu(raw->catas_offset));
	decode_place(caps, &caps->clear_int, raw->clr_int_bar, raw->clr_int_offset, sizeof(u64));
	if (!caps->clear_int.mapped)
		note_clamped(caps, "clear_int", be64_to_cpu(raw->clr_int_offset));
	/* On a card with no clock these bytes are reserved, so a bad place is not worth a line. */
	decode_place(caps, &caps->clock, raw->clock_bar, raw->clock_offset, sizeof(u64));
	return GOOD;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_fw);

/* At least one EQ for events and commands, and one for completions. */
static struct hermon_bad_cap set_eq_range(struct hermon_caps *caps, u32 first, u32 end)
{
	caps->first_eq = first;
	caps->end_eq = min_t(u32, end, caps->sys_eqs ? HERMON_MAX_EQS : HERMON_MAX_LEGACY_EQS);
	return first + 2 <= caps->end_eq ? GOOD : BAD("reserved_eqs", first);
}

static struct hermon_bad_cap cross_check(struct hermon_caps *caps)
{
	const u64 essential = HERMON_CAP_RC | HERMON_CAP_UD;
	u64 uar_size = (u64)caps->uar_mib * SZ_1M;

	if (uar_size > caps->uar_bar_size)
		return BAD("uar_mib", caps->uar_mib);
	if ((caps->flags & essential) != essential)
		note_clamped(caps, "flags", caps->flags);

	/* mlx4 sizes these tables without reading the maxima, so real cards may report anything. */
	CLAMP_CAP(caps, max_qps, 2 * caps->reserved_qps, U32_MAX);
	CLAMP_CAP(caps, max_srqs, 2 * caps->reserved_srqs, U32_MAX);
	CLAMP_CAP(caps, max_cqs, 2 * caps->reserved_cqs, U32_MAX);
	CLAMP_CAP(caps, max_mpts, 2 * caps->reserved_mrws, U32_MAX);
	if (caps->flags & HERMON_CAP_XRC)
		CLAMP_CAP(caps, max_xrcds, caps->reserved_xrcds + 2, U32_MAX);
	CLAMP_CAP(caps, max_rq_sge, 0, caps->max_rq_desc_size / HERMON_SEG_SIZE);
	/* Do without the key that bypasses translation, if some region could be given it too. */
	if ((caps->mm_flags & HERMON_BMME_RESERVED_LKEY) &&
	    caps->reserved_lkey >> 8 >= caps->reserved_mrws) {
		note_clamped(caps, "reserved_lkey", caps->reserved_lkey);
		caps->mm_flags &= ~HERMON_BMME_RESERVED_LKEY;
	}

	/* BlueFlame pages follow the UARs. A firmware setting can leave no room for them. */
	if (2 * uar_size > caps->uar_bar_size)
		caps->bf_reg_size = 0;
	if (caps->sys_eqs)
		return GOOD;
	/* A reserved UAR takes the doorbells of four EQs with it. */
	return set_eq_range(caps, max(caps->reserved_eqs, caps->reserved_uars * HERMON_EQS_PER_UAR),
			    caps->max_eqs);
}

struct hermon_bad_cap hermon_decode_dev_cap(struct hermon_caps *caps,
					    const struct hermon_query_dev_cap_out *raw)
{
	struct hermon_bad_cap bad = decode(caps, caps, raw, dev_fields, ARRAY_SIZE(dev_fields));

	if (bad.field)
		return bad;
	caps->bf_reg_size = 0;
	caps->bf_regs_per_page = 0;
	if (caps->blueflame)
		decode(caps, caps, raw, blueflame_fields, ARRAY_SIZE(blueflame_fields));

	caps->flags = be64_to_cpu(raw->flags);
	/* INIT_HCA asks for entries of 64 bytes wherever they are offered. */
	caps->cqe_size = HERMON_ENTRY_SIZE << !!(caps->flags & HERMON_CAP_CQE64);
	caps->eqe_size = HERMON_ENTRY_SIZE << !!(caps->flags & HERMON_CAP_EQE64);
	caps->max_icm_size = be64_to_cpu(raw->max_icm_size);
	if (!(caps->flags & HERMON_CAP_COUNTERS))
		caps->max_counters = 0;
	if (caps->max_lso_size == 1)
		caps->max_lso_size = 0;
	/* Firmware 2.6 claims more registers than a page holds. */
	if (caps->bf_reg_size)
		caps->bf_regs_per_page = min(caps->bf_regs_per_page,
					     HERMON_PAGE_SIZE / caps->bf_reg_size);
	return cross_check(caps);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_dev_cap);

void hermon_decode_port(struct hermon_caps *caps, u32 number, const struct hermon_query_port_out *raw)
{
	struct hermon_port_caps *port = &caps->ports[number - 1];

	port->can_ib = raw->type & HERMON_PORT_CAN_IB;
	if (!port->can_ib)
		return;
	decode(caps, port, raw, port_fields, ARRAY_SIZE(port_fields));
	if (!caps->first_ib_port)
		caps->first_ib_port = number;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_port);

struct hermon_bad_cap hermon_decode_func(struct hermon_caps *caps,
					 const struct hermon_query_func_out *raw)
{
	u32 end = be16_to_cpu(raw->max_eqs);

	clamp_cap(caps, "max_eqs", &end, 0, caps->sys_eqs);
	return set_eq_range(caps, be16_to_cpu(raw->rsvd_eqs), end);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_func);

void hermon_decode_adapter(struct hermon_caps *caps, const struct hermon_query_adapter_out *raw)
{
	bool topspin = be16_to_cpu(raw->vsd_sig1) == HERMON_VSD_TOPSPIN &&
		       be16_to_cpu(raw->vsd_tail[7]) == HERMON_VSD_TOPSPIN;
	int i;

	/* It ends up on terminals, so keep it printable. */
	for (i = 0; i < HERMON_BOARD_ID_LEN; i++) {
		char c = topspin ? raw->topspin_id[i] : raw->board_id[i ^ 3];

		caps->board_id[i] = !c || (isascii(c) && isprint(c)) ? c : '?';
	}
	caps->inta_pin = raw->inta_pin;
	CLAMP_CAP(caps, inta_pin, 0, 63);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_adapter);

/*
 * Only the clock's rate is taken from this answer. One real card is known to repeat
 * the table bases below, so a difference there is worth a line in the log, and no more.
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
			note_clamped(caps, bases[i].name, be64_to_cpup(got));
	}
	caps->core_clock_khz = be16_to_cpu(taken->clock_mhz) * 1000;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_decode_hca);

static void log_clamped(struct hermon_dev *dev, enum hermon_command op)
{
	struct hermon_caps *caps = &dev->caps;
	const struct hermon_bad_cap *odd;

	for (odd = caps->clamped; odd < caps->clamped + caps->num_clamped; odd++)
		dev_warn(&dev->pdev->dev, "%s reports an unexpected %s: %llu (%#llx); going on\n",
			 hermon_cmd_name(op), odd->field, odd->value, odd->value);
	caps->num_clamped = 0;
}

static int verdict(struct hermon_dev *dev, enum hermon_command op, struct hermon_bad_cap bad)
{
	log_clamped(dev, op);
	if (!bad.field)
		return 0;
	hermon_err(dev, "%s reports an impossible or unsupported %s: %llu (%#llx)\n",
		   hermon_cmd_name(op), bad.field, bad.value, bad.value);
	return -ENODEV;
}

/* Each answer is kept as it came, before it is judged: a refused card most needs reporting. */
static int ask(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, void *raw, size_t len)
{
	int err = hermon_fw_query(dev, op, in_mod, raw, len);

	if (!err)
		hermon_debugfs_keep(dev->card, op, in_mod, raw, len);
	return err;
}

/* The one query that works before firmware runs. */
int hermon_query_fw(struct hermon_dev *dev)
{
	const enum hermon_command op = HERMON_CMD_QUERY_FW;
	struct hermon_query_fw_out raw;

	return ask(dev, op, 0, &raw, sizeof(raw)) ?:
	       verdict(dev, op, hermon_decode_fw(&dev->caps, &raw));
}

static int query_port(struct hermon_dev *dev, u32 number)
{
	struct hermon_query_port_out raw;
	int err;

	err = ask(dev, HERMON_CMD_QUERY_PORT, number, &raw, sizeof(raw));
	if (err)
		return err;
	hermon_decode_port(&dev->caps, number, &raw);
	log_clamped(dev, HERMON_CMD_QUERY_PORT);
	if ((raw.type & HERMON_PORT_CAN_IB) && (raw.type & HERMON_PORT_CAN_ETH))
		hermon_info(dev, "port %u is started as InfiniBand; firmware suggests %s%s\n",
			    number, raw.type & HERMON_PORT_SUGGESTS_ETH ? "Ethernet" : "InfiniBand",
			    raw.type & HERMON_PORT_DEFAULT_SENSE ? ", or sensing the cable" : "");
	return 0;
}

/* All that sizes ICM. */
int hermon_query_caps(struct hermon_dev *dev)
{
	const enum hermon_command op = HERMON_CMD_QUERY_DEV_CAP;
	struct hermon_query_dev_cap_out raw;
	u32 port;
	int err;

	err = ask(dev, op, 0, &raw, sizeof(raw)) ?:
	      verdict(dev, op, hermon_decode_dev_cap(&dev->caps, &raw));
	for (port = 1; !err && port <= dev->caps.num_ports; port++)
		err = query_port(dev, port);
	return err;
}

static int query_eq_range(struct hermon_dev *dev)
{
	struct hermon_query_func_out raw;
	int err;

	err = ask(dev, HERMON_CMD_QUERY_FUNC, 0, &raw, sizeof(raw));
	if (err)
		return err;
	return verdict(dev, HERMON_CMD_QUERY_FUNC, hermon_decode_func(&dev->caps, &raw));
}

/* If firmware refuses, the card works without timestamps. */
static void query_clock(struct hermon_dev *dev, const struct hermon_init_hca *asked)
{
	struct hermon_init_hca raw;

	if (ask(dev, HERMON_CMD_QUERY_HCA, 0, &raw, sizeof(raw)))
		return;
	hermon_decode_hca(&dev->caps, asked, &raw);
	log_clamped(dev, HERMON_CMD_QUERY_HCA);
}

static int query_adapter(struct hermon_dev *dev)
{
	struct hermon_query_adapter_out raw;
	int err;

	err = ask(dev, HERMON_CMD_QUERY_ADAPTER, 0, &raw, sizeof(raw));
	if (err)
		return err;
	hermon_decode_adapter(&dev->caps, &raw);
	log_clamped(dev, HERMON_CMD_QUERY_ADAPTER);
	return 0;
}

/* What firmware tells only after INIT_HCA. */
int hermon_query_running(struct hermon_dev *dev, const struct hermon_init_hca *asked)
{
	int err = dev->caps.sys_eqs ? query_eq_range(dev) : 0;

	if (err)
		return err;
	if (dev->caps.timestamps)
		query_clock(dev, asked);
	return query_adapter(dev);
}
