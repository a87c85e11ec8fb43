// SPDX-License-Identifier: GPL-2.0-only
/* The subnet management agent that every node has, and its traps. */
#include "emu/base/loop.h"
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/pma.h"
#include "emu/ib/port.h"
#include "emu/ib/rate.h"
#include "emu/ib/sma.h"
#include "hw/cmd.h"

#define FIRST_VENDOR_ATTRIBUTE	0xff00
#define DEFAULT_PREFIX		0xfe80000000000000
#define MTU_4096		5
#define VLS_0_TO_7		4
#define ARBITRATION_ENTRIES	8
#define RESPONSE_TIME		16
#define TRAP_REPEATS		10

static void repeat_trap(struct timer *timer)
{
	struct ib_port *port = container_of(timer, struct ib_port, trap_timer);

	if (port->trap_repeats--)
		timer_start(timer, NS_PER_S);
	port->node->ops->send_trap(port, &port->trap);
}

void port_reset(struct ib_node *node, unsigned int number, u32 cap_mask)
{
	struct ib_port *port = &node->ports[number];
	bool is_switch = node->type == NODE_SWITCH;

	timer_stop(&port->trap_timer);
	*port = (struct ib_port) {
		.node = node,
		.number = number,
		.fdr10_enabled = true,
		.wiring = port->wiring,
		.link = {
			.ops = &ib_link_ops,
			.fabric = node->fabric,
			.peer = port->link.peer,
			.plugged = port->link.plugged,
			.random = port->link.random,
		},
		.info = {
			.prefix = to_be64(DEFAULT_PREFIX),
			.cap_mask = to_be32(cap_mask),
			.lid = to_be16(port->wiring.lid),
			.speeds_state = PORT_DOWN,
			.phys_default = PHYS_POLLING << 4 | PHYS_POLLING,
			.mtu_smsl = MTU_4096 << 4,
			.vlcap_init = VLS_0_TO_7 << 4,
			.vl_high_cap = ARBITRATION_ENTRIES,
			.vl_low_cap = ARBITRATION_ENTRIES,
			.reply_mtucap = MTU_4096,
			.opvls_enforce = VLS_0_TO_7 << 4,
			.guid_cap = is_switch ? !number : node->guid_cap,
			.response_time = RESPONSE_TIME,
		},
		.pkeys = { to_be16(PKEY_DEFAULT) },
		.guids = { to_be64(port->wiring.guid ?: node->guid + (is_switch ? 0 : number)) },
		.sl2vl = { 0x01, 0x23, 0x45, 0x67, 0x01, 0x23, 0x45, 0x67 },
	};
	port->wiring.ramped = node->fabric->loop->now;
	rate_show_supported(&port->info, width_bit(1) | width_bit(4) | node->more_widths,
			    node->speed);
	rate_show_active(&port->info, (struct link_rate) { 4, node->speed });
	timer_init(&port->trap_timer, node->fabric->loop, repeat_trap);
}

void agent_trap(struct ib_port *port, u16 number, const u8 details[TRAP_DETAILS_SIZE])
{
	enum { GENERIC = 0x80, URGENT = 1, SECURITY = 2, INFORMATIONAL = 4 };
	u64 tid;
	u8 *notice;

	port = agent_port(port);
	/*
	 * Bad keys can arrive at wire speed, so they raise no trap while an earlier one is
	 * pending.
	 */
	if (!port->info.sm_lid || (number >= TRAP_BAD_MKEY && port->trap_timer.pending))
		return;
	tid = ++port->node->last_trap_tid;
	port->trap = (struct mad) {
		.base_version = 1, .class = MAD_CLASS_SMP, .class_version = 1,
		.method = MAD_TRAP, .tid = to_be64(tid), .attribute = to_be16(SMP_NOTICE),
		.mkey = port->info.mkey,
	};
	notice = port->trap.data;
	notice[0] = GENERIC | (number == TRAP_LINK_CHANGE ? URGENT :
			       number == TRAP_LOCAL_CHANGE ? INFORMATIONAL : SECURITY);
	store_be(notice + 1, 3, port->node->type);
	store_be(notice + 4, 2, number);
	store_be(notice + 6, 2, be16(port->info.lid));
	memcpy(notice + 10, details, TRAP_DETAILS_SIZE);
	port->trap_repeats = TRAP_REPEATS;
	timer_start(&port->trap_timer, NS_PER_MS);
}

static void count_violation(__be16 *counter)
{
	*counter = to_be16(MIN(be16(*counter) + 1, UINT16_MAX));
}

void agent_bad_key(struct ib_port *port, u16 trap, const struct headers *h)
{
	u8 details[TRAP_DETAILS_SIZE] = {};

	count_violation(trap == TRAP_BAD_PKEY ? &port->info.pkey_violations :
						&port->info.qkey_violations);
	store_be(details + 2, 2, h->slid);
	store_be(details + 4, 2, h->dlid);
	store_be(details + 6, 4, trap == TRAP_BAD_PKEY ? h->pkey : h->qkey);
	store_be(details + 10, 4, (u32)h->sl << 28 | h->src_qp);
	store_be(details + 14, 4, h->dest_qp);
	memcpy(details + 18, h->sgid, GID_SIZE);
	memcpy(details + 34, h->dgid, GID_SIZE);
	agent_trap(port, trap, details);
}

static bool mkey_allows(struct ib_port *port, const struct mad *smp, u16 slid)
{
	struct port_info *info = &agent_port(port)->info;
	u8 details[TRAP_DETAILS_SIZE] = {};

	if (!info->mkey || info->mkey == smp->mkey ||
	    (smp->method == MAD_GET && FIELD_GET(PORT_MKEY_PROTECT, info->protect_lmc) < 2))
		return true;
	count_violation(&info->mkey_violations);
	store_be(details + 2, 2, slid);
	details[6] = smp->method;
	store_be(details + 8, 2, be16(smp->attribute));
	store_be(details + 10, 4, be32(smp->modifier));
	store_be(details + 14, 8, be64(smp->mkey));
	agent_trap(port, TRAP_BAD_MKEY, details);
	return false;
}

static u16 node_info(struct ib_port *port, u8 *data)
{
	const struct ib_node *node = port->node;

	data[0] = 1;
	data[1] = 1;
	data[2] = node->type;
	data[3] = node->num_ports;
	store_be(data + 4, 8, node->system_guid);
	store_be(data + 12, 8, node->guid);
	store_be(data + 20, 8, be64(agent_port(port)->guids[0]));
	store_be(data + 28, 2, PORT_PKEYS);
	store_be(data + 30, 2, node->device);
	store_be(data + 32, 4, node->revision);
	data[36] = port->number;
	store_be(data + 37, 3, node->vendor);
	return MAD_OK;
}

static u16 set_port_states(struct ib_port *port, const struct port_info *want)
{
	enum port_state state = nibble_lo(want->speeds_state);
	u8 phys = nibble_hi(want->phys_default);

	if (state == PORT_INIT || state > PORT_ACTIVE || (state > PORT_DOWN && phys) ||
	    (phys && phys != PHYS_POLLING && phys != PHYS_DISABLED))
		return MAD_BAD_VALUE;
	if (!port->number)
		return MAD_OK;

	if (phys)
		set_nibble_hi(&port->info.phys_default, phys);
	if (phys || state == PORT_DOWN)
		port_retrain(port);
	else if (state == port_state(port) + 1)
		port_set_state(port, state);
	else if (state != PORT_NO_CHANGE && state != port_state(port))
		return MAD_BAD_VALUE;
	return MAD_OK;
}

static u16 set_port_info(struct ib_port *port, const struct port_info *want)
{
	u8 mtu = nibble_hi(want->mtu_smsl), vls = nibble_hi(want->opvls_enforce);
	struct port_info *info = &port->info;

	if (be16(want->lid) >= LID_MULTICAST || be16(want->sm_lid) >= LID_MULTICAST ||
	    mtu > nibble_lo(info->reply_mtucap) || vls > nibble_hi(info->vlcap_init))
		return MAD_BAD_VALUE;

	if (port == agent_port(port)) {
		info->mkey = want->mkey;
		info->prefix = want->prefix;
		info->lid = want->lid;
		info->sm_lid = want->sm_lid;
		info->mkey_lease = want->mkey_lease;
		info->protect_lmc = want->protect_lmc;
		set_nibble_lo(&info->mtu_smsl, nibble_lo(want->mtu_smsl));
		info->rereg_timeout = want->rereg_timeout & ~PORT_REREGISTER;
		info->mkey_violations = want->mkey_violations;
		info->pkey_violations = want->pkey_violations;
		info->qkey_violations = want->qkey_violations;
	}
	/* In the next three fields, zero means "no change". */
	if (want->width_enabled)
		info->width_enabled = want->width_enabled & info->width_supported;
	if (mtu)
		set_nibble_hi(&info->mtu_smsl, mtu);
	if (vls)
		set_nibble_hi(&info->opvls_enforce, vls);
	info->vl_high_limit = want->vl_high_limit;
	info->stall_hoq = want->stall_hoq;
	info->error_limits = want->error_limits;
	return set_port_states(port, want);
}

static u16 port_info(struct ib_port *in, struct mad *smp, bool set)
{
	u32 number = be32(smp->modifier) & ~BIT(31);
	struct port_info info, old;
	struct ib_port *port;
	u16 status = MAD_OK;

	if (number > in->node->num_ports)
		return MAD_BAD_VALUE;
	port = !number && in->node->type != NODE_SWITCH ? in : &in->node->ports[number];
	if (set) {
		old = port->info;
		memcpy(&info, smp->data, sizeof(info));
		status = set_port_info(port, &info);
		if (port->node->ops->was_set)
			port->node->ops->was_set(port, smp, &old, 0);
	}
	info = port->info;
	info.local_port = in->number;
	if (info.mkey != smp->mkey && (info.protect_lmc & PORT_MKEY_PROTECT))
		info.mkey = 0;
	memcpy(smp->data, &info, sizeof(info));
	return status;
}

/* Gets or sets one block of a table. The block has @len bytes, and each entry has @size. */
static u16 table_block(struct ib_port *port, struct mad *smp, bool set, void *table,
		       size_t len, size_t size)
{
	u32 changed = 0;

	for (size_t at = 0; set && at < len; at += size)
		if (memcmp((u8 *)table + at, smp->data + at, size))
			changed |= BIT(at / size);
	if (changed) {
		memcpy(table, smp->data, len);
		if (port->node->ops->was_set)
			port->node->ops->was_set(port, smp, &port->info, changed);
	}
	memcpy(smp->data, table, len);
	return MAD_OK;
}

/* On a switch, the attribute modifier selects the port. On an HCA, the receiving port is meant. */
static struct ib_port *named_port(struct ib_port *in, u8 number)
{
	if (in->node->type != NODE_SWITCH)
		return in;
	return number <= in->node->num_ports ? &in->node->ports[number] : NULL;
}

static u16 ext_port_info(struct ib_port *in, struct mad *smp, bool set)
{
	struct hermon_ext_port_info *info = (void *)smp->data;
	struct ib_port *port = named_port(in, be32(smp->modifier));

	if (in->node->vendor != VENDOR_MELLANOX || in->node->speed < SPEED_FDR10)
		return MAD_BAD_ATTRIBUTE;
	if (!port)
		return MAD_BAD_VALUE;
	if (set)
		port->fdr10_enabled = info->enabled & HERMON_SPEED_FDR10;
	memset(smp->data, 0, sizeof(smp->data));
	info->supported = HERMON_SPEED_FDR10;
	info->enabled = port->fdr10_enabled ? HERMON_SPEED_FDR10 : 0;
	if (port_state(port) != PORT_DOWN && port->speed == SPEED_FDR10)
		info->active = HERMON_SPEED_FDR10;
	return MAD_OK;
}

static u16 sma_attribute(struct ib_port *in, struct mad *smp, bool set)
{
	u32 modifier = be32(smp->modifier), low = modifier & 0xffff, high = modifier >> 16;
	struct ib_port *port;

	switch (be16(smp->attribute)) {
	case SMP_NODE_DESC:
		memcpy(smp->data, in->node->description, SMP_DATA_SIZE);
		return set ? MAD_BAD_ATTRIBUTE : MAD_OK;
	case SMP_NODE_INFO:
		return set ? MAD_BAD_ATTRIBUTE : node_info(in, smp->data);
	case SMP_PORT_INFO:
		return port_info(in, smp, set);
	case SMP_GUID_INFO:
		port = agent_port(in);
		if (modifier >= DIV_ROUND_UP(port->info.guid_cap, 8U))
			return MAD_BAD_VALUE;
		/* The first GUID is read-only. */
		if (!modifier)
			memcpy(smp->data, port->guids, 8);
		return table_block(port, smp, set, port->guids + modifier * 8, SMP_DATA_SIZE, 8);
	case SMP_PKEY_TABLE:
		port = named_port(in, high);
		if (!port || low >= PORT_PKEYS / 32)
			return MAD_BAD_VALUE;
		return table_block(port, smp, set, port->pkeys + low * 32, SMP_DATA_SIZE, 2);
	case SMP_SL2VL_TABLE:
		port = named_port(in, low);
		return port ? table_block(port, smp, set, port->sl2vl, 8, 1) : MAD_BAD_VALUE;
	case SMP_VL_ARBITRATION:
		/* Blocks 1 and 3 begin the low- and the high-priority table. */
		port = named_port(in, low);
		if (!port || (high != 1 && high != 3))
			return MAD_BAD_VALUE;
		return table_block(port, smp, set, port->vl_arbitration[high / 2],
				   SMP_DATA_SIZE, 2);
	case HERMON_ATTR_EXT_PORT_INFO:
		return ext_port_info(in, smp, set);
	default:
		return in->node->ops->attribute ? in->node->ops->attribute(in, smp, set) :
						  MAD_BAD_ATTRIBUTE;
	}
}

bool agent_process(struct ib_port *port, struct mad *mad, bool check_mkey, u16 slid)
{
	bool set = mad->method == MAD_SET;
	u16 status;

	if (mad_is_smp(mad) && check_mkey && !mkey_allows(port, mad, slid))
		return false;
	if (mad->method == MAD_TRAP_REPRESS) {
		if (mad->tid == agent_port(port)->trap.tid)
			timer_stop(&agent_port(port)->trap_timer);
		return false;
	}
	if (mad->method == MAD_TRAP || (mad->method & 0x80))
		return false;

	if (mad->base_version != 1) {
		status = MAD_BAD_VERSION;
	} else if (!set && mad->method != MAD_GET) {
		status = MAD_BAD_METHOD;
	} else if (mad_is_smp(mad)) {
		/* The Get of a vendor's attribute may say in its data what it asks for. */
		if (!set && be16(mad->attribute) < FIRST_VENDOR_ATTRIBUTE)
			memset(mad->data, 0, sizeof(mad->data));
		status = sma_attribute(port, mad, set);
	} else {
		status = mad->class == MAD_CLASS_PERF ? pma_attribute(port, mad, set) :
							MAD_BAD_ATTRIBUTE;
	}
	mad->method = MAD_GET_RESPONSE;
	mad->status = to_be16(status);
	return true;
}
