/* SPDX-License-Identifier: GPL-2.0-only */
/* The inside of a card, short of its queue pairs (qp.h). */
#ifndef EMU_CHIP_H
#define EMU_CHIP_H

#include "../../hw/ctx.h"
#include "../../hw/regs.h"
#include "../../hw/ring.h"
#include "card.h"

#define MAX_EQS		256	/* a CQ names its EQ in one byte */
#define MAX_COUNTERS	256

enum fw_state {
	FW_BOOT		= BIT(0),
	FW_RUNNING	= BIT(1),	/* after RUN_FW */
	FW_READY	= BIT(2),	/* after INIT_HCA */
};

enum table_id { T_QPC, T_ALTC, T_AUXC, T_RDMARC, T_SRQC, T_CQC, T_EQC, T_DMPT, T_MGM, TABLES };

struct table {
	u64 base;
	u32 entry_size, entries, reserved;
};

struct mtt_range {
	u64 offset;		/* of the first entry, in bytes */
	u64 count;
};

/* Consecutive bytes as the card addresses them: by way of MTTs, or straight on the bus. */
struct span {
	bool physical;
	u8 page_shift;
	struct mtt_range mtts;	/* a ring holds its own; a key's are its region's */
	u64 offset;		/* from the first page, or the bus address */
};

/* Who is asking for memory. */
struct accessor {
	u32 pd, qpn;
	bool privileged;	/* may use the reserved lkey */
};

struct command {
	u64 in, out;
	u32 in_mod;
	u16 opcode;
	u8 op_mod;
	u16 token;
	bool by_event;
	enum hermon_status refusal;	/* for a fault in how it was given */
	enum command_fault fault;
	u16 in_len;			/* bytes of the input mailbox that have been read */
	/* A copy of the input mailbox, and then the output. */
	u8 box[HERMON_MAILBOX_SIZE] __attribute__((aligned(8)));
};

/* Host memory that is firmware's own. */
struct area {
	u64 pages;
	u64 *page;
};

struct icm_page {
	u64 bus;		/* 0 while it is not mapped; else bit 0 is set */
	u32 users;		/* objects that have an entry here */
	struct mtt_page *mtts;
};

struct if_counter {
	u64 rx_packets, rx_bytes, tx_packets, tx_bytes;
};

/* What the chip forgets when it is reset. */
struct chip {
	u32 hcr[HERMON_HCR_SIZE / 4];
	bool flash_locked, crashed;
	bool rung;			/* the doorbell BAR has been written to */
	bool used_early;		/* a BAR was used before the reset had ended */
	bool line;			/* INTx is asserted */
	bool stopping;			/* objects go without being taken back, or checked */
	u64 reset_time;			/* 0 unless the driver has reset it */
	u16 control_before_reset;	/* PCIe's device control */

	LIST_HEAD(, held_command) held_commands;
	u16 last_token;
	struct uar **uars;

	enum fw_state state;
	struct area fw_area, aux_area;
	u64 aux_wanted;
	u64 icm_size;
	struct icm_page **icm;		/* in two levels */
	u64 cached_mtt_pages;

	struct hermon_init_hca hca;
	struct table tables[TABLES];
	struct hermon_config_dev config_dev;
	u32 special_qpn;
	bool holds_special_qps, holds_mcast_table;	/* their pages of ICM */

	struct eq *eqs[MAX_EQS];
	u8 event_eq[HERMON_EVENT_TYPES];
	u64 mapped_events;
	struct cq **cqs;
	struct srq **srqs;
	struct qp **qps;
	u8 *mpt_owner;
	struct cached_mpt **mpts;

	LIST_HEAD(, qp) failed_qps;
	struct timer failed_timer;
	u64 failed_interval;

	u32 diag[HERMON_MAX_PORTS + 1][HERMON_DIAG_SIZE / 4];	/* 0: the whole card */
	struct if_counter counters[MAX_COUNTERS];
};

#define ANY_COMMAND	0

struct faults {
	struct awaited_fault {
		u16 opcode;
		unsigned int countdown;
		enum command_fault kind;
		u8 status;
		u16 struck;
	} command;
	bool absent, flash_jammed, events_blank, msix_lost, late_events, stray_cqes;
	u32 interrupt_us;
	bool late[CARD_MAX_VECTORS];
	struct timer interrupt_timer;
};

struct card {
	const struct card_model *model;
	unsigned int index;
	struct host *host;
	struct hermon_query_fw_out fw;
	struct hermon_query_dev_cap_out cap;
	struct hermon_query_port_out port_caps[HERMON_MAX_PORTS + 1];
	struct faults faults;
	unsigned long violations[VIOLATIONS];
	struct log_limit violation_logs[VIOLATIONS];
	const struct command *running;	/* the command that firmware is carrying out, or NULL */
	char objection[128];		/* what is wrong with that command */

	u8 config[CARD_CONFIG_SIZE];
	bool owned;
	struct chip chip;

	struct ib_node node;
	struct ib_port ports[HERMON_MAX_PORTS + 1];
	struct hermon_ext_port_info ext_info[HERMON_MAX_PORTS + 1];
};

/* A command's handler returns its status. */
typedef enum hermon_status handler(struct card *card, struct command *cmd);

/* card.c */
__printf(3, 4) void violate(struct card *card, enum violation kind, const char *fmt, ...);
void chip_reset(struct card *card);
void diag_count(struct card *card, unsigned int port, enum hermon_diag counter);
u64 chip_clock(const struct card *card);

/* temper.c */
u32 temper_below(u32 limit);
bool unkind_once_in(u32 times);

/* fault.c */
void fault_strike(struct card *card, struct command *cmd);
void fault_corrupt(void *answer, size_t len);
bool fault_takes_interrupt(struct card *card, unsigned int vector);
void fault_post_strays(struct card *card, u32 qpn, u32 send_cqn, u32 recv_cqn);

/* record.c */
#define RECORD_BLUEFLAME	HERMON_PAGE_SIZE	/* in place of a doorbell's offset */
void record_register(const struct card *card, bool write, u32 offset, u32 value);
void record_doorbell(const struct card *card, u32 uar, u32 offset, u32 value);
void record_command(struct card *card, const struct command *cmd);

/* pci.c */
void pci_reset(struct card *card);
bool pci_decodes_memory(const struct card *card);
bool pci_is_master(const struct card *card);
u16 pci_device_control(const struct card *card);
bool dma_read(struct card *card, u64 addr, void *buf, size_t len);
bool dma_write(struct card *card, u64 addr, const void *buf, size_t len);
void pci_interrupt(struct card *card, unsigned int vector);

/* doorbell.c */
void uar_bar_write(struct card *card, u32 offset, u32 value);
void uar_gains_qp(struct card *card, u32 number);
void uar_release_all(struct card *card);

/* hcr.c */
void hcr_write(struct card *card, u32 offset, u32 value);
void hcr_abandon(struct card *card);

/* cmd.c */
const char *command_name(u16 opcode);
int command_opcode(const char *name);
/* Says which field of the running command is wrong, for the log. Returns @status. */
__printf(3, 4) enum hermon_status refuse(struct card *card, enum hermon_status status,
					 const char *fmt, ...);
#define bad_param(card, ...)	refuse(card, HERMON_STAT_BAD_PARAM, __VA_ARGS__)
void command_fetch(struct card *card, struct command *cmd);
enum hermon_status command_run(struct card *card, struct command *cmd);

/* area.c */
void area_add(struct card *card, struct area *area, u64 addr, u64 pages);
void area_visit(struct card *card, const struct area *area);
void area_return(struct card *card, struct area *area);
void area_forget(struct area *area);

/* firmware.c */
handler cmd_query_fw, cmd_map_fa, cmd_unmap_fa, cmd_run_fw, cmd_query_dev_cap, cmd_query_func;
handler cmd_query_adapter, cmd_mod_stat_cfg, cmd_config_dev, cmd_init_hca, cmd_query_hca;
handler cmd_close_hca, cmd_nop, cmd_diag_rprt, cmd_query_if_stat;
void hca_stop(struct card *card);

/* icm.c */
handler cmd_set_icm_size, cmd_map_icm_aux, cmd_unmap_icm_aux, cmd_map_icm, cmd_unmap_icm;
enum hermon_status map_area(struct card *card, struct command *cmd, struct area *area);
struct icm_page *icm_page(struct card *card, u64 addr);
void icm_release(struct card *card);
bool icm_is_mapped(struct card *card, u64 addr, u64 len);
void icm_hold(struct card *card, u64 addr, u64 len, int change);
bool icm_read(struct card *card, u64 addr, void *buf, size_t len);
bool icm_write(struct card *card, u64 addr, const void *buf, size_t len);
enum hermon_status icm_check_ready(struct card *card);
const char *table_name(enum table_id id);
u64 table_addr(const struct card *card, enum table_id id, u32 index);
enum hermon_status table_check(struct card *card, enum table_id id, u32 index);
enum hermon_status queue_check(struct card *card, enum table_id id, enum hermon_cmpt_part part,
			       u32 index);
void table_hold(struct card *card, enum table_id id, u32 index, int change);
void queue_hold(struct card *card, enum table_id id, enum hermon_cmpt_part part, u32 index,
		int change);

/* mtt.c */
handler cmd_write_mtt;
bool mtt_hold(struct card *card, struct mtt_range *range, unsigned int page_shift);
void mtt_release(struct card *card, struct mtt_range *range);
void mtt_forget(struct card *card, struct mtt_range *range);
bool mtt_lookup(struct card *card, const struct mtt_range *range, u64 index, u64 *page);
bool mtt_write(struct card *card, const struct mtt_range *range, const __be64 *entries, u32 count);

/* span.c */
bool span_read(struct card *card, const struct span *span, u64 at, void *buf, size_t len);
bool span_write(struct card *card, const struct span *span, u64 at, const void *buf, size_t len);
bool span_of_ring(struct card *card, const struct hermon_buf_addr *addr, u32 offset, u64 len,
		  struct span *span);
void check_page_size(struct card *card, const struct span *ring, unsigned int max_shift);
bool check_record(struct card *card, __be64 addr, size_t size);
void check_domain(struct card *card, u32 pd);

/* mpt.c */
handler cmd_sw2hw_mpt, cmd_hw2sw_mpt, cmd_sync_tpt;
bool key_resolve(struct card *card, const struct accessor *who, u32 key, u64 addr, u64 len,
		 u32 right, struct span *span);
bool key_fast_register(struct card *card, const struct accessor *who,
		       const struct hermon_fast_reg_seg *seg);
bool key_bind(struct card *card, const struct accessor *who, const struct hermon_bind_seg *seg);
bool key_invalidate(struct card *card, const struct accessor *who, u32 key);
void mpt_release_all(struct card *card);

/* eq.c */
handler cmd_sw2hw_eq, cmd_hw2sw_eq, cmd_query_eq, cmd_map_eq;
void eq_doorbell(struct card *card, unsigned int eqn, u32 value);
void eq_post(struct card *card, unsigned int eqn, struct hermon_eqe *eqe);
void event_post(struct card *card, struct hermon_eqe *eqe);
void event_for_queue(struct card *card, enum hermon_event type, u32 number);
void eq_hold(struct card *card, unsigned int eqn, int change);
void eq_release_all(struct card *card);

/* A ring of CQEs or EQEs, which the card fills. */
struct out_ring {
	struct span span;
	u32 entries, stride, producer;
};

/* out_ring.c */
bool out_ring_init(struct card *card, struct out_ring *ring, const struct hermon_buf_addr *addr,
		   __be32 page_offset, unsigned int log_entries, bool wide);
bool out_ring_clear(struct card *card, const struct out_ring *ring, u8 filler);
bool out_ring_put(struct card *card, struct out_ring *ring, const void *entry);

/* cq.c */
handler cmd_sw2hw_cq, cmd_hw2sw_cq, cmd_query_cq, cmd_modify_cq;
bool cq_exists(const struct card *card, u32 cqn);
bool cq_is_half_empty(struct card *card, u32 cqn);
void cq_doorbell(struct card *card, u32 uar, u32 command, u32 consumer);
bool cq_post(struct card *card, u32 cqn, struct hermon_cqe *cqe, bool solicited);
void cq_hold(struct card *card, u32 cqn, int change);
void cq_release_all(struct card *card);

/* mcast.c */
handler cmd_mgid_hash, cmd_read_mcg, cmd_write_mcg;
bool mcast_start(struct card *card);
void mcast_stop(struct card *card);
const struct hermon_mgm *mcast_find(struct card *card, const u8 *gid, void *buf);

/* port.c */
handler cmd_query_port, cmd_init_port, cmd_close_port, cmd_set_port, cmd_set_node;
handler cmd_mad_ifc, cmd_mad_demux;
void ports_init(struct card *card);
void ports_reset(struct card *card);

static inline bool card_has(const struct card *card, u64 flag)
{
	return be64(card->cap.flags) & flag;
}

static inline u32 system_eqs(const struct card *card)
{
	return be16(card->cap.sys_eqs) & HERMON_SYS_EQS;
}

static inline unsigned int card_num_ports(const struct card *card)
{
	return MIN(card->cap.ports & HERMON_NIBBLE_LO, HERMON_MAX_PORTS);
}

/* Atomics work in the byte order that the driver declared. Converts in place, either way. */
static inline u8 *host_order(const struct card *card, u64 *value)
{
	bool big = be32(card->chip.hca.flags) & HERMON_HCA_BIG_ENDIAN_HOST;

	*value = big ? htobe64(*value) : htole64(*value);
	return (u8 *)value;
}

static inline struct card *port_card(struct ib_port *port)
{
	return container_of(port->node, struct card, node);
}

#endif
