/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The HCA, and the state that all layers share about it.
 * Documentation/architecture.rst gives the lock order and the lifetimes.
 */
#ifndef HERMON_CORE_DEVICE_H
#define HERMON_CORE_DEVICE_H

#include <linux/bitfield.h>
#include <linux/notifier.h>
#include <linux/workqueue.h>

#include "core/caps.h"
#include "core/cmd.h"
#include "core/compat.h"
#include "core/dma.h"
#include "core/icm.h"
#include "core/mtt.h"
#include "core/pci.h"
#include "core/pool.h"
#include "core/profile.h"

#define HERMON_CAUSE_LEN	192

enum hermon_state { HERMON_STARTING, HERMON_RUNNING, HERMON_RECOVERING, HERMON_FAILED };

/**
 * struct hermon_history - what is remembered of a card from one run of firmware to the next
 * @state: as sysfs shows it; written under devlink's lock
 * @recoveries: how often the card has been restarted after an error; likewise
 * @in_place: the last of those has kept the RDMA device; likewise
 * @failures: how many fatal errors it has had
 * @earlier_recoveries: @recoveries at the time of the last fatal error
 * @overheatings: how often firmware has warned of heat; written by the command EQ's handler
 * @cable_faults: how often it has reported a bad or unsupported cable; likewise
 * @cause: the text of the last fatal error
 * @first_cause: the text of the first
 */
struct hermon_history {
	enum hermon_state state;
	unsigned int recoveries;
	bool in_place;
	unsigned int failures;
	unsigned int earlier_recoveries;
	unsigned int overheatings, cable_faults;
	char cause[HERMON_CAUSE_LEN];
	char first_cause[HERMON_CAUSE_LEN];
};

/**
 * enum hermon_dev_event - what the notifier chain of a struct hermon_dev reports
 * @HERMON_DEV_EVENT_FATAL: the HCA has had a fatal error, and its DMA has stopped
 * @HERMON_DEV_EVENT_PORT_UP: a port has become active
 * @HERMON_DEV_EVENT_PORT_DOWN: a port has gone down
 * @HERMON_DEV_EVENT_PORT_MGMT: the subnet manager has set an attribute of a port
 * @HERMON_DEV_EVENT_PRESSURE: hermon_reg_pressure() has crossed its threshold, either way
 * @HERMON_DEV_EVENT_OP_REQUIRED: firmware has a request for the host; see op_request.c
 * @HERMON_DEV_EVENT_GROUPS: such a request has changed the multicast groups
 * @HERMON_DEV_EVENT_CARRIER: the carrier of an Ethernet port's interface has changed
 *
 * The port events come with a struct hermon_port_event. The chain is atomic: a
 * listener may be called in an interrupt handler, and must not sleep.
 */
enum hermon_dev_event {
	HERMON_DEV_EVENT_FATAL,
	HERMON_DEV_EVENT_PORT_UP,
	HERMON_DEV_EVENT_PORT_DOWN,
	HERMON_DEV_EVENT_PORT_MGMT,
	HERMON_DEV_EVENT_PRESSURE,
	HERMON_DEV_EVENT_OP_REQUIRED,
	HERMON_DEV_EVENT_GROUPS,
	HERMON_DEV_EVENT_CARRIER,
};

/**
 * struct hermon_dev - the HCA, for as long as its capabilities and its tables stay the same
 * @pci: the PCI function, which outlives this struct
 * @history: likewise
 * @pdev: a copy of @pci->pdev
 * @uar_bar: a copy of @pci->uar_bar, which saves a load when a CQ is armed
 * @caps: what firmware has reported
 * @profile: the sizes and ICM addresses of the tables
 * @run: counts the starts of firmware, from 1. An object notes the run that has it.
 * @fatal_error: set once DMA has stopped; no command reaches the HCA until the next run
 * @doorbells_off: set with @fatal_error, until the next run has all the CQs that were kept
 * @restarting: a restart in place is under way, for which verbs had better wait
 * @restarter: while firmware is being started again, the only task that may give commands
 * @eqs_off: firmware is being started again, and does not have the EQs yet
 * @fatal_lock: makes hermon_set_fatal_error() return only once DMA has stopped
 * @events: the listeners for enum hermon_dev_event
 * @wq: for every layer's work items; it makes progress during memory reclaim
 * @cmdif: the command interface
 * @fw_area: the memory given to firmware with MAP_FA
 * @aux_area: the memory given with MAP_ICM_AUX
 * @dma_bytes: all coherent memory that hermon_dma_alloc() has handed out
 * @icm_lock: is read-locked to map or unmap a chunk, and write-locked while firmware restarts
 * @tables: the ICM tables, by enum hermon_table_id
 * @qps: QP numbers
 * @cqs: CQ numbers
 * @srqs: SRQ numbers
 * @mpts: indexes of the dMPT
 * @eqs: EQ numbers
 * @mgms: indexes of the MGM entries that follow the hash buckets
 * @pds: protection domains
 * @xrcds: XRC domains
 * @uars: UARs for processes, in units of a host page
 * @mtts: ranges of the MTT table
 * @db_pool: the kernel's doorbell records
 * @doorbell_lock: keeps the two halves of a CQ doorbell together on a 32-bit machine
 * @irqs: the interrupt vectors; the first is for commands and async events
 * @num_irqs: how many there are
 * @num_comp_vectors: how many of the last ones take completion events
 * @eq_lock: protects the adding and removing of EQs, and each EQ's count of CQs
 * @cmd_eq: gets command completions, port events and firmware's warnings
 * @async_eq: gets the events of QPs, CQs and SRQs; is @cmd_eq on a card with two EQs
 * @eq_overruns: how often an EQ has lost events
 * @ports: the ports, from port 1
 * @mcg: the multicast groups
 * @op_requests: serves firmware's requests to edit those
 * @mr_lock: protects @kept_mrs
 * @kept_mrs: the kernel's regions, which each run of firmware gets
 * @flows: how many rules of managed steering users have
 */
struct hermon_dev {
	struct hermon_pci *pci;
	struct hermon_history *history;
	struct pci_dev *pdev;
	void __iomem *uar_bar;
	struct hermon_caps caps;
	struct hermon_profile profile;

	u32 run;
	bool fatal_error, doorbells_off, restarting, eqs_off;
	struct task_struct *restarter;
	struct mutex fatal_lock;	/* protects the setting of fatal_error */
	struct atomic_notifier_head events;
	struct workqueue_struct *wq;

	struct hermon_cmdif cmdif;
	struct hermon_dma fw_area, aux_area;
	atomic64_t dma_bytes;
	struct rw_semaphore icm_lock;
	struct hermon_table tables[HERMON_TABLES];
	struct hermon_pool qps, cqs, srqs, mpts, eqs, mgms, pds, xrcds, uars;
	struct hermon_mtt_table mtts;
	struct dma_pool *db_pool;
	raw_spinlock_t doorbell_lock;

	struct hermon_irq *irqs;
	unsigned int num_irqs, num_comp_vectors;

	/* These belong to the layer above, and core/ never looks into them. */
	struct mutex eq_lock;
	struct hermon_eq *cmd_eq, *async_eq;
	atomic64_t eq_overruns;
	struct hermon_port *ports;
	struct hermon_mcg_table *mcg;
	struct hermon_op_requests *op_requests;
	struct mutex mr_lock;		/* protects kept_mrs */
	struct list_head kept_mrs;
	atomic_t flows;
};

static inline bool hermon_has_fatal_error(const struct hermon_dev *dev)
{
	return unlikely(READ_ONCE(dev->fatal_error));
}

/* Whether firmware takes everyone's commands. */
static inline bool hermon_is_running(const struct hermon_dev *dev)
{
	/* Pairs with hermon_dev_begin_run(), which sets the restarter before it clears this. */
	return !smp_load_acquire(&dev->fatal_error) && !READ_ONCE(dev->restarter);
}

/* Whether firmware still has the objects that it was given in that @run. */
static inline bool hermon_run_goes_on(const struct hermon_dev *dev, u32 run)
{
	/* Likewise for the run. */
	return !smp_load_acquire(&dev->fatal_error) && READ_ONCE(dev->run) == run;
}

/* The caller has checked @addr->mapped. */
static inline void __iomem *hermon_reg(struct hermon_dev *dev, const struct hermon_bar_addr *addr)
{
	return (addr->bar == HERMON_BAR_CTRL ? dev->pci->ctrl_bar : dev->uar_bar) + addr->offset;
}

static inline void __iomem *hermon_kernel_uar(struct hermon_dev *dev)
{
	return dev->uar_bar + HERMON_KERNEL_UAR * HERMON_PAGE_SIZE;
}

static inline void hermon_notify(struct hermon_dev *dev, enum hermon_dev_event event, void *data)
{
	atomic_notifier_call_chain(&dev->events, event, data);
}

struct hermon_dev *hermon_dev_alloc(struct hermon_pci *pci, struct hermon_history *history);
void hermon_dev_free(struct hermon_dev *dev);
__printf(2, 3) void hermon_set_fatal_error(struct hermon_dev *dev, const char *fmt, ...);
void hermon_dev_stop_run(struct hermon_dev *dev);
void hermon_dev_begin_run(struct hermon_dev *dev);
bool hermon_dev_allow_doorbells(struct hermon_dev *dev);
void hermon_wait_for_restart(struct hermon_dev *dev);
const char *hermon_last_recovery(const struct hermon_history *history);
const char *hermon_state_name(const struct hermon_history *history);

#endif
