// SPDX-License-Identifier: GPL-2.0-only
/* Where a member has fields with masks, its last field takes the bits that are left. */
#include "layout.h"

#define AT(member)			offsetof(THIS, member), sizeof_field(THIS, member)
#define VALUE(member)			{ #member, AT(member) }
#define ASIDE(member)			{ #member, AT(member), 0, true }
#define BITS(name, member, mask)	{ #name, AT(member), mask }
#define BITS_ASIDE(name, member, mask)	{ #name, AT(member), mask, true }
#define INNER(member, layout)		{ #member, AT(member), .inner = layout }
#define PAGE_BITS			GENMASK(63, HERMON_PAGE_SHIFT)

/* The page size follows the memory that the host happened to have. */
#define THIS struct hermon_buf_addr
static const struct field ring[] = { ASIDE(log_pages), ASIDE(mtt_hi), ASIDE(mtt_lo), {} };

#undef THIS
#define THIS struct hermon_eqc
static const struct field eqc[] = {
	VALUE(flags), VALUE(log_entries), ASIDE(vector), INNER(ring, ring), {}
};

#undef THIS
#define THIS struct hermon_cqc
static const struct field cqc[] = {
	VALUE(flags), BITS_ASIDE(uar, size_uar, HERMON_24BIT),
	BITS(log_entries, size_uar, GENMASK(31, 24)), VALUE(period_us), VALUE(max_count),
	ASIDE(eqn), INNER(ring, ring), ASIDE(db_addr), {}
};

#undef THIS
#define THIS struct hermon_srqc
static const struct field srqc[] = {
	BITS_ASIDE(srqn, size_srqn, HERMON_24BIT), BITS(log_wqes, size_srqn, GENMASK(31, 24)),
	VALUE(log_stride), ASIDE(xrcd), BITS_ASIDE(cqn, cqn, HERMON_24BIT), INNER(ring, ring),
	BITS_ASIDE(pd, pd, HERMON_24BIT), VALUE(limit), ASIDE(db_addr), {}
};

#undef THIS
#define THIS struct hermon_path
static const struct field path[] = {
	VALUE(pkey_index), VALUE(counter), VALUE(grh_path_bits), VALUE(dlid), VALUE(timeout),
	VALUE(sgid_index), VALUE(static_rate), VALUE(hop_limit), VALUE(flow), VALUE(sched_queue), {}
};

#undef THIS
#define THIS struct hermon_qpc
static const struct field qpc[] = {
	VALUE(flags), BITS_ASIDE(pd, pd, HERMON_24BIT), VALUE(mtu_msg), VALUE(rq_size_stride),
	VALUE(sq_size_stride), VALUE(rlkey), BITS_ASIDE(uar, uar, HERMON_24BIT),
	BITS_ASIDE(qpn, qpn, HERMON_24BIT), BITS_ASIDE(remote_qpn, remote_qpn, HERMON_24BIT),
	INNER(path, path), INNER(alt_path, path), VALUE(requester), VALUE(send_psn),
	BITS_ASIDE(send_cqn, send_cqn, HERMON_24BIT), VALUE(responder), VALUE(rnr_psn), ASIDE(xrcd),
	BITS_ASIDE(recv_cqn, recv_cqn, HERMON_24BIT), ASIDE(db_addr), VALUE(qkey),
	BITS_ASIDE(srqn, srqn, HERMON_24BIT), BITS(has_srq, srqn, GENMASK(31, 24)), VALUE(offloads),
	INNER(ring, ring), {}
};

#undef THIS
#define THIS struct hermon_qp_mailbox
const struct field qp_layout[] = { VALUE(opt_param_mask), { "", AT(qpc), .inner = qpc }, {} };

#undef THIS
#define THIS struct hermon_mpt
static const struct field mpt[] = {
	VALUE(flags), VALUE(qpn), ASIDE(key), BITS_ASIDE(pd, pd, HERMON_24BIT),
	BITS(pd_flags, pd, GENMASK(31, 24)), ASIDE(start), VALUE(length), VALUE(parent_key),
	VALUE(windows), ASIDE(mtt_hi), ASIDE(mtt_lo), VALUE(max_mtts), VALUE(page_shift), {}
};

#undef THIS
#define THIS struct hermon_mgm
static const struct field mgm[] = { BITS_ASIDE(next, next, HERMON_MGM_NEXT), VALUE(members), {} };
static const struct field member[] = { { "qpn", 0, 4, HERMON_24BIT, true }, {} };

#undef THIS
#define THIS struct hermon_map_entry
const struct field block_layout[] = {
	BITS_ASIDE(icm_addr, icm_addr, PAGE_BITS), BITS_ASIDE(bus_addr, bus_addr, PAGE_BITS),
	BITS_ASIDE(log_pages, bus_addr, GENMASK(4, 0)), {}
};

#undef THIS
#define THIS struct hermon_init_hca
#define TABLE(name)	BITS_ASIDE(name##_base, name##_base_log, PAGE_BITS), \
			BITS(log_##name, name##_base_log, HERMON_BASE_LOG)
static const struct field init_hca[] = {
	VALUE(version), VALUE(cache_line), VALUE(flags), TABLE(qpc), TABLE(srqc), TABLE(cqc),
	VALUE(entry_sizes), ASIDE(altc_base), ASIDE(auxc_base), TABLE(eqc), VALUE(sys_eqs),
	TABLE(rdmarc), ASIDE(mgm_base), VALUE(log_mgm_size), VALUE(log_mgm_hash), VALUE(steering),
	VALUE(log_mgms), ASIDE(dmpt_base), VALUE(windows), VALUE(log_mpts), ASIDE(mtt_base),
	ASIDE(cmpt_base), VALUE(log_uars), VALUE(log_uar_pages), {}
};

#undef THIS
#define THIS struct hermon_set_port
static const struct field set_port[] = { VALUE(flags), VALUE(cap_mask), {} };

#undef THIS
#define THIS struct mad
static const struct field mad[] = { ASIDE(tid), VALUE(modifier), {} };

#undef THIS
#define THIS struct hermon_mad_ifc
static const struct field mad_ifc[] = {
	INNER(mad, mad), VALUE(qpn), VALUE(src_qpn), VALUE(sl), VALUE(grh_path_bits),
	VALUE(pkey_index), {}
};

#undef THIS
#define THIS struct hermon_ctrl_seg
/* The strict checks hold the owner bit, and BlueFlame's numbers, to account. */
#define CONTROL										\
	BITS_ASIDE(owner, owner_op, HERMON_WQE_OWNER),					\
	BITS_ASIDE(index, owner_op, HERMON_WQE_BF_INDEX), BITS(op, owner_op, 0),	\
	BITS_ASIDE(qpn, size, HERMON_WQE_BF_QPN), VALUE(size)
const struct field ctrl_layout[] = { CONTROL, VALUE(flags), VALUE(imm), {} };
const struct field invalidating_ctrl_layout[] = { CONTROL, VALUE(flags), ASIDE(imm), {} };
const struct field xrc_ctrl_layout[] = {
	CONTROL, BITS_ASIDE(srqn, flags, HERMON_WQE_XRC_SRQN), VALUE(flags), VALUE(imm), {}
};

#undef THIS
#define THIS struct hermon_ud_seg
const struct field ud_layout[] = {
	BITS_ASIDE(pd, av.port_pd, HERMON_24BIT), BITS(port, av.port_pd, GENMASK(31, 24)),
	VALUE(av.grh_path_bits), VALUE(av.dlid), VALUE(av.sgid_index), VALUE(av.static_rate),
	VALUE(av.hop_limit), VALUE(av.flow), BITS_ASIDE(qpn, qpn, HERMON_24BIT), VALUE(qkey), {}
};

#undef THIS
#define THIS struct hermon_raddr_seg
const struct field raddr_layout[] = { ASIDE(addr), ASIDE(rkey), {} };

#undef THIS
#define THIS struct hermon_data_seg
const struct field data_layout[] = { VALUE(len), ASIDE(lkey), ASIDE(addr), {} };

#undef THIS
#define THIS struct hermon_srq_next_seg
const struct field link_layout[] = { ASIDE(next), {} };

#undef THIS
#define THIS struct hermon_fast_reg_seg
static const struct field fast_reg[] = {
	VALUE(rights), ASIDE(key), ASIDE(page_list), ASIDE(start), VALUE(length), VALUE(offset),
	VALUE(page_shift), {}
};

#undef THIS
#define THIS struct hermon_inv_seg
static const struct field invalidate[] = { ASIDE(key), {} };

#undef THIS
#define THIS struct hermon_bind_seg
static const struct field bind[] = {
	VALUE(rights), { "bind_flags", AT(flags) }, ASIDE(key), ASIDE(parent_key), ASIDE(start),
	VALUE(length), {}
};

/* In the BTH, which follows the LRH and any GRH. */
const struct field header_layout[] = { { "psn", LRH_SIZE + 9, 3, 0, true }, {} };
const struct field global_header_layout[] = { { "psn", LRH_SIZE + GRH_SIZE + 9, 3, 0, true }, {} };

#define NUMBER		HERMON_24BIT
#define CMD(name, ...)	{ HERMON_CMD_##name, __VA_ARGS__ }
#define MAP(name)	CMD(name, NUMBER, .item = block_layout, sizeof(struct hermon_map_entry))

const struct command_layout *command_layout(u16 opcode)
{
	static const struct command_layout layouts[] = {
		MAP(MAP_FA), MAP(MAP_ICM_AUX), MAP(MAP_ICM),
		CMD(UNMAP_ICM, NUMBER, .has_address = true), CMD(SET_ICM_SIZE, .has_address = true),
		CMD(INIT_HCA, 0, init_hca), CMD(SET_PORT, 0, set_port), CMD(MAD_IFC, 0, mad_ifc),
		CMD(SW2HW_MPT, NUMBER, mpt), CMD(HW2SW_MPT, NUMBER),
		CMD(SW2HW_EQ, NUMBER, eqc), CMD(HW2SW_EQ, NUMBER), CMD(MAP_EQ, NUMBER),
		CMD(QUERY_EQ, NUMBER), CMD(QUERY_CQ, NUMBER),
		CMD(SW2HW_CQ, NUMBER, cqc), CMD(HW2SW_CQ, NUMBER), CMD(MODIFY_CQ, NUMBER, cqc),
		CMD(SW2HW_SRQ, NUMBER, srqc), CMD(HW2SW_SRQ, NUMBER), CMD(QUERY_SRQ, NUMBER),
		CMD(ARM_SRQ, NUMBER), CMD(CONF_SPECIAL_QP, NUMBER), CMD(QUERY_QP, NUMBER),
		CMD(RST2INIT_QP, NUMBER, qp_layout), CMD(INIT2INIT_QP, NUMBER, qp_layout),
		CMD(INIT2RTR_QP, NUMBER, qp_layout), CMD(RTR2RTS_QP, NUMBER, qp_layout),
		CMD(RTS2RTS_QP, NUMBER, qp_layout), CMD(SQERR2RTS_QP, NUMBER, qp_layout),
		CMD(RTS2SQD_QP, NUMBER, qp_layout), CMD(SQD2SQD_QP, NUMBER, qp_layout),
		CMD(SQD2RTS_QP, NUMBER, qp_layout), CMD(2ERR_QP, NUMBER, qp_layout),
		CMD(2RST_QP, NUMBER, qp_layout), CMD(QUERY_IF_STAT, NUMBER), CMD(READ_MCG, NUMBER),
		CMD(WRITE_MCG, NUMBER, mgm, .item = member, sizeof(__be32),
		    sizeof(struct hermon_mgm)),
		{}
	};
	const struct command_layout *layout = layouts;

	while (layout->opcode && layout->opcode != opcode)
		layout++;
	return layout;
}

const struct doorbell_layout *doorbell_layout(u32 offset)
{
	static const struct field send[] = { { "qpn", 0, 4, HERMON_SEND_DB_QPN, true }, {} };
	static const struct field arm[] = {
		{ "sequence", 0, 4, HERMON_CQ_ARM_SEQ, true }, { "cqn", 0, 4, HERMON_24BIT, true },
		{ "command", 0, 4 }, {}
	};
	static const struct field counter[] = { { "consumer", 0, 4, HERMON_24BIT, true }, {} };
	static const struct field eq[] = {
		{ "arm", 0, 4, HERMON_EQ_DB_ARM }, { "consumer", 0, 4, HERMON_24BIT, true }, {}
	};
	static const struct field copy[] = { { "bytes", 0, 4 }, {} };
	static const struct doorbell_layout layouts[] = {
		{ "send", send }, { "cq", arm }, { "cq-counter", counter }, { "blueflame", copy },
		{ "eq", eq, .is_eq = true }, { "unknown" },
	};

	return &layouts[offset == HERMON_UAR_SEND ? 0 : offset == HERMON_UAR_CQ ? 1 :
			offset == HERMON_UAR_CQ + 4 ? 2 : offset == RECORD_BLUEFLAME ? 3 :
			offset >= HERMON_UAR_EQ ? 4 : 5];
}

const struct memory_op_layout *memory_op_layout(enum hermon_send_op op)
{
	static const struct memory_op_layout layouts[HERMON_WQE_OP + 1] = {
		[HERMON_OP_FAST_REG] = { fast_reg, sizeof(struct hermon_fast_reg_seg) },
		[HERMON_OP_LOCAL_INV] = { invalidate, sizeof(struct hermon_inv_seg) },
		[HERMON_OP_BIND] = { bind, sizeof(struct hermon_bind_seg) },
	};

	return &layouts[op];
}
