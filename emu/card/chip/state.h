/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of a card. This header declares no functions of other modules, and each module's
 * objects are opaque here.
 */
#ifndef EMU_CARD_CHIP_STATE_H
#define EMU_CARD_CHIP_STATE_H

#include <stdio.h>

#include "emu/base/log.h"
#include "emu/base/loop.h"
#include "emu/base/random.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/eth_port.h"
#include "emu/card/model/model.h"
#include "emu/ib/headers.h"
#include "emu/ib/port.h"
#include "emu/link/packet.h"
#include "hw/cmd.h"
#include "hw/regs.h"
#include "hw/ring.h"

#define MAX_EQS		256	/* a CQ context has one byte for its EQ number */
#define MAX_COUNTERS	256

struct host;
struct icm_page;
struct qp;
struct srq;

enum fw_state {
	FW_BOOT		= BIT(0),	/* after a reset or UNMAP_FA */
	FW_RUNNING	= BIT(1),	/* after RUN_FW or CLOSE_HCA */
	FW_READY	= BIT(2),	/* after INIT_HCA */
};

enum table_id { T_QPC, T_ALTC, T_AUXC, T_RDMARC, T_SRQC, T_CQC, T_EQC, T_DMPT, T_MGM, TABLES };

/* A context table in ICM. Its first "reserved" entries belong to firmware. */
struct table {
	u64 base;
	u32 entry_size, entries, reserved;
};

/* Host memory that firmware uses for itself: the firmware area or the auxiliary area. */
struct area {
	u64 pages;
	u64 *page;		/* the bus address of each */
};

/* A counter set, as QUERY_IF_STAT reports it. */
struct if_counter {
	u64 rx_packets, rx_bytes, tx_packets, tx_bytes;
};

/* What firmware has asked of the host with OP_REQUIRED. See steering_request(). */
struct firmware_request {
	struct eth_port *port;		/* NULL if there is no request */
	bool attach;
};

/**
 * struct chip - all the state that a reset of the chip clears
 * @hcr: the command register
 * @flash_locked: the flash semaphore is taken
 * @catas: firmware has had a catastrophic error, and does nothing until a reset
 * @uar_written: the UAR BAR has been written to
 * @used_early: the log already warns that BAR 0 was used before the reset had ended
 * @intx: INTx is asserted
 * @stopping: hca_stop() is destroying objects, so their MTTs are not checked
 * @reset_time: when the driver wrote the reset register; 0 after any other reset
 * @control_before_reset: PCIe Device Control at that moment
 * @deferred_commands: commands that have started and will complete later
 * @last_token: of the latest command
 * @uars: by number; allocated on first use
 * @state: decides which commands are legal
 * @fw_area: from MAP_FA
 * @aux_area: from MAP_ICM_AUX
 * @aux_wanted: the auxiliary pages that SET_ICM_SIZE asked for
 * @icm_size: in bytes, from SET_ICM_SIZE
 * @icm: the two-level page table of ICM; NULL before SET_ICM_SIZE
 * @cached_mtt_pages: pages of ICM that the MTT cache has entries of
 * @hca: INIT_HCA's mailbox
 * @tables: the tables that INIT_HCA declared
 * @config_dev: CONFIG_DEV's settings
 * @special_qpn: the base from CONF_SPECIAL_QP, or 0
 * @holds_special_qps: the ICM pages of the special QPs' contexts are referenced
 * @holds_mcast_table: the ICM pages of the multicast table are referenced
 * @request: the request that the host has yet to answer
 * @rules: those of managed steering, the newest first
 * @num_rules: how many they are
 * @last_handle: of the newest rule that there has been
 * @eqs: by number
 * @event_eq: the EQ that MAP_EQ chose for each type of event
 * @mapped_events: a bit for each valid entry of @event_eq
 * @cqs: by number; allocated by INIT_HCA, like the next four
 * @srqs: by number
 * @qps: by the low bits of the QP number
 * @mpt_owner: an enum mpt_owner for each dMPT entry
 * @mpts: the card's copy of each dMPT entry that it owns
 * @failed_qps: QPs in the error state whose RQs are polled for WQEs to flush
 * @failed_timer: polls @failed_qps
 * @failed_interval: its current period, in nanoseconds
 * @diag: DIAG_RPRT's counters by port; entry 0 is for the whole card
 * @counters: the counter sets that QP contexts select
 */
struct chip {
	u32 hcr[HERMON_HCR_SIZE / 4];
	bool flash_locked;
	bool catas;
	bool uar_written;
	bool used_early;
	bool intx;
	bool stopping;
	u64 reset_time;
	u16 control_before_reset;

	LIST_HEAD(, deferred_command) deferred_commands;
	u16 last_token;
	struct uar **uars;

	enum fw_state state;
	struct area fw_area, aux_area;
	u64 aux_wanted;
	u64 icm_size;
	struct icm_page **icm;
	u64 cached_mtt_pages;

	struct hermon_init_hca hca;
	struct table tables[TABLES];
	struct hermon_config_dev config_dev;
	u32 special_qpn;
	bool holds_special_qps;
	bool holds_mcast_table;
	struct firmware_request request;

	LIST_HEAD(, rule) rules;
	u32 num_rules;
	u64 last_handle;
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

	u32 diag[HERMON_MAX_PORTS + 1][HERMON_DIAG_SIZE / 4];
	struct if_counter counters[MAX_COUNTERS];
};

#define ANY_COMMAND	0
/* In the place of a command's number: the fault applies until it is disarmed. */
#define EACH_COMMAND	UINT32_MAX

/* A fault that waits for a command. */
struct command_trigger {
	u16 opcode;			/* or ANY_COMMAND */
	unsigned int countdown;		/* matching commands up to the one that fails; 0 if idle */
	enum command_fault kind;
	u8 status;			/* for COMMAND_FAILS */
	u16 triggered;			/* the opcode that has triggered it, or 0 */
};

enum send_stall { STALL_NEVER, STALL_ONCE, STALL_ALWAYS };

/* The faults that are switched on. card/fault.h describes each. */
struct faults {
	struct command_trigger command;
	bool absent, flash_jammed, events_blank, msix_lost, late_events, stray_cqes;
	enum send_stall send_stall;
	u32 interrupt_us;		/* the longest delay, or INTERRUPTS_NEVER */
	bool late[CARD_MAX_VECTORS];	/* the vectors that interrupt_timer will deliver */
	struct timer interrupt_timer;
};

/**
 * struct card - one card
 * @model: the kind of card
 * @index: its number in the log, the trace and control commands
 * @host: upcalls for DMA and interrupts
 * @loop: runs its tasks and timers
 * @fw: the answer to QUERY_FW
 * @cap: the answer to QUERY_DEV_CAP, which also sets the card's limits
 * @port_caps: the answers to QUERY_PORT, by port number
 * @faults: injected faults; a reset clears none
 * @stress: at random moments, do what a real card may do but seldom does
 * @real_delays: take as long over resets and commands as real firmware
 * @random: makes the choices for @stress and @faults
 * @trace: for --record; may be NULL
 * @violations: a count for each kind
 * @refusal_log: for refused commands that are not violations
 * @early_access_log: for accesses that come too soon after a reset
 * @running: the command being executed, or NULL
 * @refusal_reason: what refuse() has said about @running
 * @config: PCI config space
 * @owned: the ownership semaphore is taken; this survives a reset of the chip
 * @chip: the rest of the device's state
 * @node: the card as an InfiniBand node
 * @ports: by port number
 * @description: the NodeDescription after a reset
 * @eth_ports: the ports' Ethernet sides, by port number
 * @port_types: HERMON_PORT_CAN_IB or HERMON_PORT_CAN_ETH: what each port runs, by port number
 * @has_optical_cable: by port number; otherwise the cable is copper
 * @firmware_frames: how many frames have been steered to firmware's own QPs
 * @receive: the upcall by which a port hands a parsed packet to the transports
 * @receive_frame: likewise for an Ethernet frame
 */
struct card {
	const struct card_model *model;
	unsigned int index;
	struct host *host;
	struct loop *loop;
	struct hermon_query_fw_out fw;
	struct hermon_query_dev_cap_out cap;
	struct hermon_query_port_out port_caps[HERMON_MAX_PORTS + 1];

	struct faults faults;
	bool stress;
	bool real_delays;
	struct random random;
	FILE *trace;

	struct violation_log *violations;
	struct log_limit refusal_log;
	struct log_limit early_access_log;
	const struct command *running;
	char refusal_reason[128];

	u8 config[CARD_CONFIG_SIZE];
	bool owned;
	struct chip chip;

	struct ib_node node;
	struct ib_port ports[HERMON_MAX_PORTS + 1];
	char description[SMP_DATA_SIZE];
	struct eth_port eth_ports[HERMON_MAX_PORTS + 1];
	u8 port_types[HERMON_MAX_PORTS + 1];
	bool has_optical_cable[HERMON_MAX_PORTS + 1];
	unsigned long firmware_frames;
	void (*receive)(struct card *card, unsigned int port, const struct packet *pkt,
			const struct headers *h);
	void (*receive_frame)(struct eth_port *port, const struct packet *pkt);
};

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

/* Whether the card has a port of this @number, which supports @type: HERMON_PORT_CAN_*. */
static inline bool port_supports(const struct card *card, u32 number, u8 type)
{
	return number && number <= card_num_ports(card) && (card->port_caps[number].type & type);
}

/* A port that supports both types has none until the driver gives it SET_PORT. */
static inline bool port_runs_ethernet(const struct card *card, u32 number)
{
	return card->port_types[number] == HERMON_PORT_CAN_ETH ||
	       !port_supports(card, number, HERMON_PORT_CAN_IB);
}

static inline bool card_has_roce_v2(const struct card *card)
{
	return be32(card->cap.bmme_flags) & HERMON_BMME_ROCE_V2;
}

static inline bool has_managed_steering(const struct card *card)
{
	return be32(card->chip.hca.flags) & HERMON_HCA_FLOW_STEERING;
}

static inline struct eth_port *find_eth_port(struct card *card, u32 number)
{
	return port_supports(card, number, HERMON_PORT_CAN_ETH) ? &card->eth_ports[number] : NULL;
}

#endif
