/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The device, and the two lowest layers: firmware and resources. objects.h has
 * the rest. Documentation/architecture.rst gives lock order and lifetimes.
 */
#ifndef HERMON_H
#define HERMON_H

#include <linux/bitfield.h>
#include <linux/dmapool.h>
#include <linux/idr.h>
#include <linux/io.h>
#include <linux/irq_poll.h>
#include <linux/semaphore.h>
#include <linux/xarray.h>

#include "core/compat.h"
#include "core/extent.h"
#include "hw/ctx.h"
#include "hw/regs.h"
#include "hw/ring.h"
#include "core/profile.h"

#define HERMON_CMD_SLOTS	8
#define HERMON_CAUSE_LEN	192
/* Entries of an EQ that are handled before the card hears of it. Each keeps as many free. */
#define HERMON_EQ_BUDGET	128

/* Coherent memory in blocks of one size, so that none has to be larger than a page. */
struct hermon_dma {
	struct hermon_block {
		void *cpu;
		dma_addr_t bus;
	} *blocks;
	size_t size;
	unsigned int shift;
};

/* One firmware command. A mailbox is used if its pointer is set. */
struct hermon_cmd {
	enum hermon_command op;
	u8 op_mod;
	u32 in_mod;
	u64 in_param;
	const void *in;
	void *out;
	size_t in_len, out_len;
	unsigned int timeout_ms;	/* 0 for the default */
	bool quiet;			/* the caller expects that it may be refused */
	bool may_time_out;		/* a lost event gives -ETIMEDOUT; the card lives on */

	enum hermon_status status;
	u64 out_param;
};

struct hermon_cmd_slot {
	struct hermon_block in, out;
	struct hermon_cmd *cmd;		/* set while its event is awaited */
	struct completion done;
	u16 token;
	bool taken;
};

struct hermon_cmdif {
	struct semaphore free_slots;
	spinlock_t lock;		/* the slots */
	struct hermon_cmd_slot slots[HERMON_CMD_SLOTS];
	struct dma_pool *mailboxes;
	struct mutex hcr_lock;		/* the register and its toggle */
	bool toggle, events;
	atomic64_t given, failed;
};

struct hermon_table {
	const struct hermon_table_layout *layout;
	struct mutex lock;		/* all below; held across commands */
	struct xarray chunks;
	struct hermon_chunk *spare;	/* mapped, and used by nothing */
	unsigned long mapped_bytes;	/* sysfs reads it without the lock */
};

/* What the event dispatcher and the poller know of a CQ, QP or SRQ. */
struct hermon_queue {
	u32 number;
	struct hermon_eq *eq;		/* of a CQ: the one that gets its completion events */
	/* Must not sleep. */
	void (*event)(struct hermon_queue *queue, enum hermon_event type);
	/* Raises the events that @eq may have lost in an overrun. May sleep. */
	void (*recheck)(struct hermon_queue *queue, struct hermon_eq *eq);
};

#define HERMON_LEAF_SIZE	256

struct hermon_leaf {
	struct rcu_head rcu;
	struct hermon_queue __rcu *queues[HERMON_LEAF_SIZE];
	/*
	 * For a kernel QP, the CQs whose pollers may use it, or 0. Each is written under
	 * its CQ's lock. They are kept here because a leaf outlives its QPs, by RCU.
	 */
	struct hermon_pollers {
		u32 send_cqn, recv_cqn;
	} pollers[HERMON_LEAF_SIZE];
	unsigned int users;
};

/* The numbers of one kind of object, and the tables that have an entry for each. */
struct hermon_pool {
	struct ida numbers;
	u32 first, end, next;
	atomic_t used;
	unsigned long tables;
	struct mutex lock;		/* changes to the leaves */
	struct hermon_leaf __rcu **leaves;	/* only for queues */
};

/*
 * The largest page of a region, CQ or QP. EQs and SRQs keep to PAGE_SHIFT, since
 * no driver is known to have given a real card larger pages for those.
 */
#define HERMON_MAX_PAGE_SHIFT	31

struct hermon_mtt {
	struct hermon_extent extent;
	unsigned int page_shift;
};

/* The memory of a queue: either the kernel's, or pinned from a process. */
struct hermon_ring {
	struct hermon_dma dma;
	struct ib_umem *umem;
	struct hermon_mtt mtt;
};

/* The consumer's place in a ring of CQEs or EQEs. */
struct hermon_reader {
	struct hermon_ring *ring;
	u32 entries, stride;
	u32 consumer;
	/* These follow from the above, by hermon_reader_seek(). */
	u32 run_mask;			/* that many entries and one more lie side by side */
	void *next;
	u8 lap;				/* the owner bit that it has, once written */
};

struct hermon_eq {
	struct hlist_node link;		/* on its interrupt */
	struct hermon_reader eqes;
	void __iomem *doorbell;
	struct hermon_irq *irq;
	u32 eqn;

	/* For a deferred EQ, under irq->lock. The state tells who may read the ring. */
	enum {
		HERMON_EQ_IDLE,		/* armed: the interrupt handler */
		HERMON_EQ_POLLING,	/* the softirq */
		HERMON_EQ_OVERRUN,	/* overrun_work */
	} state;
	u32 idle_at;			/* the consumer index when it was last seen empty */
	bool lost_events;
	struct work_struct overrun_work, recheck_work;

	/* Under eq_lock. */
	u64 owner;			/* a user's id, or one of these: */
#define HERMON_EQ_KERNEL	BIT_ULL(32)
#define HERMON_EQ_ANYONE	BIT_ULL(33)	/* shared by all, when EQ numbers run short */
#define HERMON_EQ_COMMANDS	BIT_ULL(34)
#define HERMON_EQ_ASYNC		BIT_ULL(35)
	u32 cqs, max_cqs;
};

/* One interrupt vector. Its lists of EQs change under eq_lock. */
struct hermon_irq {
	struct hermon_dev *dev;
	struct hlist_head eqs;		/* the handler polls these, with no lock */
	struct hlist_head deferred_eqs;	/* the softirq polls these */
	spinlock_t lock;		/* deferred_eqs, and the dispatch of their events */
	struct irq_poll iop;
	unsigned long interrupts, events, deferred_events;
	int irq;
	char name[48];
};

/* Live counts of what has no pool of its own. Posting and polling touch none of them. */
enum hermon_usage {
	HERMON_USED_AHS,
	HERMON_USED_MRS,
	HERMON_USED_FAST_MRS,
	HERMON_USED_MWS,
	HERMON_USED_MTTS,
	HERMON_USED_GROUPS,
	HERMON_USED_MEMBERS,
	HERMON_REGISTERED_BYTES,
	HERMON_DMA_BYTES,
	HERMON_USAGES
};

enum hermon_state { HERMON_STARTING, HERMON_RUNNING, HERMON_RECOVERING, HERMON_FAILED };

/* A PCI function, from probe to removal. Each start of its firmware makes a new hermon_dev. */
struct hermon_card {
	struct pci_dev *pdev;
	void __iomem *ctrl_bar, *uar_bar;
	struct pci_saved_state *config;
	bool needs_reset;		/* it was stopped with host addresses still in it */
	bool in_reset;			/* the INTx handler must keep off the BARs */
	struct hermon_answers *answers;
	struct work_struct recovery;	/* queued at death */
	struct devlink_health_reporter *reporter;
	bool reporting;			/* devlink is registered, and may be told of deaths */
	char cause[HERMON_CAUSE_LEN];	/* of the last death */
	char first_cause[HERMON_CAUSE_LEN];
	unsigned int failures;
	unsigned int earlier_recoveries;	/* before the last death */
	u64 net_cookie;			/* of the namespace that the last device was in */

	/* Written under devlink's lock. */
	struct hermon_dev *dev;
	struct hermon_wishes wishes;
	enum hermon_state state;
	char name[IB_DEVICE_NAME_MAX];	/* that the last device had */
	unsigned long start_time;
	unsigned int short_lives, recoveries;
};

struct hermon_dev {
	struct ib_device ibdev;
	struct hermon_card *card;
	/* Copied from the card, to save the data path a load. */
	struct pci_dev *pdev;
	void __iomem *ctrl_bar, *uar_bar;
	struct hermon_caps caps;
	struct hermon_profile profile;

	/* Once set, the card does no more DMA, and no command reaches it. */
	bool dead;
	struct mutex death_lock;	/* makes every killer wait until that is so */
	struct work_struct *obituary;	/* queued at death, if set */
	struct workqueue_struct *wq;

	struct hermon_cmdif cmd;
	struct hermon_dma fw_area, aux_area;
	struct hermon_table tables[HERMON_TABLES];
	struct hermon_pool qps, cqs, srqs, mpts, eqs, mgms, pds, xrcds, uars;
	struct mutex mtt_lock;		/* mtts */
	struct hermon_extents mtts;
	atomic64_t usage[HERMON_USAGES];
	spinlock_t pressure_lock;	/* under_pressure */
	bool under_pressure;
	struct dma_pool *records;
	raw_spinlock_t doorbell_lock;	/* keeps the halves of a CQ doorbell together, on 32 bits */

	struct hermon_irq *irqs;
	unsigned int num_irqs, num_comp_vectors;
	struct hermon_eq *cmd_eq;	/* commands, ports and firmware's warnings */
	struct hermon_eq *async_eq;	/* queues' events; cmd_eq if the card has only two EQs */
	atomic64_t eq_overruns;
	struct mutex eq_lock;		/* adding and removing EQs, and counting their CQs */
	/* Called with interrupts off. */
	void (*port_event)(struct hermon_dev *dev, const struct hermon_eqe *eqe);

	/* The upper layers keep these to themselves. */
	struct hermon_port *ports;
	struct hermon_mcast *mcast;
	struct hermon_health *health;
	struct kobject *icm_dir;
	u32 vendor_id, hw_rev;
	__be64 system_guid;
	spinlock_t desc_lock;		/* ibdev.node_desc */
	spinlock_t announce_lock;	/* the two below */
	bool announcing;
	unsigned long missed_events[1 + HERMON_MAX_PORTS];	/* the device's, and each port's */
};

#define hermon_err(hdev, ...)	dev_err(&(hdev)->pdev->dev, __VA_ARGS__)
#define hermon_info(hdev, ...)	dev_info(&(hdev)->pdev->dev, __VA_ARGS__)
/* For whatever firmware, the wire or a user can cause again and again. */
#define hermon_warn(hdev, ...)	dev_warn_ratelimited(&(hdev)->pdev->dev, __VA_ARGS__)

static inline struct hermon_dev *to_hdev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hermon_dev, ibdev);
}

static inline bool hermon_is_dead(const struct hermon_dev *dev)
{
	return unlikely(READ_ONCE(dev->dead));
}

static inline void hermon_count(struct hermon_dev *dev, enum hermon_usage what, s64 change)
{
	atomic64_add(change, &dev->usage[what]);
}

static inline u64 hermon_ram(void)
{
	return (u64)totalram_pages() << PAGE_SHIFT;
}

/* Domain, bus, device and function in one number. */
static inline u64 hermon_pci_address(struct pci_dev *pdev)
{
	return (u64)pci_domain_nr(pdev->bus) << 16 | pci_dev_id(pdev);
}

/* Registers are big-endian. Like writel(), a write follows all earlier stores to memory. */
static inline u32 hermon_read(const void __iomem *reg)
{
	return swab32(readl(reg));
}

static inline void hermon_write(u32 value, void __iomem *reg)
{
	writel(swab32(value), reg);
}

static inline void __iomem *hermon_place_addr(struct hermon_dev *dev,
					      const struct hermon_place *place)
{
	return (place->bar == HERMON_BAR_CTRL ? dev->ctrl_bar : dev->uar_bar) + place->offset;
}

/* The kernel's UAR is the first above those that hold EQ doorbells. */
#define HERMON_KERNEL_UAR	HERMON_EQ_UARS
/* Not the whole doorbell BAR: processes map its upper half write-combining. */
#define HERMON_UAR_MAPPED	(HERMON_KERNEL_UAR * HERMON_PAGE_SIZE + PAGE_SIZE)

static inline void __iomem *hermon_kernel_uar(struct hermon_dev *dev)
{
	return dev->uar_bar + HERMON_KERNEL_UAR * HERMON_PAGE_SIZE;
}

static inline void *hermon_dma_at(const struct hermon_dma *dma, size_t offset)
{
	return dma->blocks[offset >> dma->shift].cpu + (offset & (BIT(dma->shift) - 1));
}

/* Entry @n of a CQ or EQ: the last 32 bytes of its slot. */
static inline void *hermon_entry_at(const struct hermon_ring *ring, u32 n, u32 entries, u32 size)
{
	return hermon_dma_at(&ring->dma, (size_t)(n & (entries - 1)) * size) + size -
	       HERMON_ENTRY_SIZE;
}

static inline u8 hermon_last_byte(const u8 *entry)
{
	return READ_ONCE(entry[HERMON_ENTRY_SIZE - 1]);
}

/* The queue, port or command token that an event is about. */
static inline u32 hermon_event_subject(const struct hermon_eqe *eqe)
{
	switch (eqe->type) {
	case HERMON_EV_COMMAND:
		return be16_to_cpu(eqe->cmd.token);
	case HERMON_EV_PORT:
		return FIELD_GET(HERMON_NIBBLE_HI, eqe->port.number);
	case HERMON_EV_PORT_MGMT:
		return eqe->mgmt.port;
	default:
		return be32_to_cpu(eqe->queue.number) & HERMON_24BIT;
	}
}

static inline u64 hermon_mtt_offset(const struct hermon_mtt *mtt)
{
	return (u64)mtt->extent.start * sizeof(__be64);
}

static inline u32 hermon_pool_size(const struct hermon_pool *pool)
{
	return pool->end - pool->first;
}

/* Any number may be asked for. The caller has interrupts off, or holds the pool's lock. */
static inline struct hermon_leaf *hermon_pool_leaf(const struct hermon_pool *pool, u32 number)
{
	if (unlikely(number >= pool->end))
		return NULL;
	return rcu_dereference_raw(pool->leaves[number / HERMON_LEAF_SIZE]);
}

static inline struct hermon_queue *hermon_pool_find(const struct hermon_pool *pool, u32 number)
{
	struct hermon_leaf *leaf = hermon_pool_leaf(pool, number);

	return likely(leaf) ? rcu_dereference_raw(leaf->queues[number % HERMON_LEAF_SIZE]) : NULL;
}

/* Gives the card the consumer index, and asks for an interrupt when there are newer entries. */
static inline void hermon_eq_arm(const struct hermon_eq *eq)
{
	hermon_write(HERMON_EQ_DB_ARM | (eq->eqes.consumer & HERMON_24BIT), eq->doorbell);
}

/* debugfs.c */
void hermon_debugfs_init(void);
void hermon_debugfs_cleanup(void);
int hermon_debugfs_add(struct hermon_card *card);
void hermon_debugfs_keep(struct hermon_card *card, enum hermon_command op, u32 in_mod,
			 const void *raw, size_t len);

/* pci.c */
int hermon_pci_open(struct hermon_card *card);
void hermon_pci_close(struct hermon_card *card);
int hermon_pci_reset(struct hermon_card *card);
__printf(2, 3) void hermon_kill(struct hermon_dev *dev, const char *fmt, ...);

/* cmd.c */
int hermon_cmd_init(struct hermon_dev *dev);
void hermon_cmd_cleanup(struct hermon_dev *dev);
void hermon_cmd_use_events(struct hermon_dev *dev, bool on);
void hermon_cmd_event(struct hermon_dev *dev, const struct hermon_eqe *eqe);
int hermon_cmd(struct hermon_dev *dev, struct hermon_cmd *cmd);
const char *hermon_cmd_name(enum hermon_command op);
const char *hermon_status_text(enum hermon_status status);

/* fw.c */
int hermon_fw_do(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param);
int hermon_fw_give(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, const void *in,
		   size_t len);
int hermon_fw_query(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, void *out,
		    size_t len);
int hermon_fw_take_back(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param);
int hermon_fw_map(struct hermon_dev *dev, enum hermon_command op, const struct hermon_dma *dma,
		  u64 icm_addr);

/* dma.c */
int hermon_dma_alloc(struct hermon_dev *dev, struct hermon_dma *dma, size_t size);
void hermon_dma_free(struct hermon_dev *dev, struct hermon_dma *dma);

/* icm.c */
int hermon_icm_init(struct hermon_dev *dev);
void hermon_icm_cleanup(struct hermon_dev *dev);
int hermon_table_get(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count);
void hermon_table_put(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count);
void *hermon_table_at(struct hermon_dev *dev, enum hermon_table_id id, u32 index, u32 *count);
unsigned long hermon_chunk_of(u64 offset, u64 *start, size_t *size);

/* pool.c */
void hermon_pool_init(struct hermon_pool *pool, u32 first, u32 end, unsigned long tables);
int hermon_pool_make_searchable(struct hermon_pool *pool);
void hermon_pool_cleanup(struct hermon_pool *pool);
int hermon_pool_alloc(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number);
int hermon_pool_alloc_lowest(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number);
int hermon_pool_claim(struct hermon_dev *dev, struct hermon_pool *pool, u32 number);
void hermon_pool_publish(struct hermon_pool *pool, u32 number, struct hermon_queue *queue);
void hermon_pool_hide(struct hermon_pool *pool, u32 number);
void hermon_pool_free(struct hermon_dev *dev, struct hermon_pool *pool, u32 number);
void hermon_pool_for_each(struct hermon_pool *pool,
			  void (*visit)(struct hermon_queue *queue, void *arg), void *arg);

/* pressure.c */
u32 hermon_max_mtt(const struct hermon_dev *dev);
unsigned int hermon_pressure(struct hermon_dev *dev);
void hermon_pressure_changed(struct hermon_dev *dev);

/* mtt.c */
int hermon_mtt_alloc(struct hermon_dev *dev, struct hermon_mtt *mtt, size_t count);
int hermon_mtt_from_dma(struct hermon_dev *dev, struct hermon_mtt *mtt,
			const struct hermon_dma *dma, unsigned int max_page_shift);
int hermon_mtt_from_umem(struct hermon_dev *dev, struct hermon_mtt *mtt, struct ib_umem *umem,
			 u64 iova, unsigned int max_page_shift);
void hermon_mtt_free(struct hermon_dev *dev, struct hermon_mtt *mtt);

/* ring.c */
struct hermon_ring *hermon_ring_alloc(struct hermon_dev *dev, size_t size,
				      unsigned int max_page_shift);
struct hermon_ring *hermon_ring_pin(struct hermon_dev *dev, u64 addr, size_t size, u64 iova,
				    int access, unsigned int max_page_shift);
void hermon_ring_free(struct hermon_dev *dev, struct hermon_ring *ring);
struct hermon_buf_addr hermon_buf_addr(const struct hermon_ring *ring);
int hermon_reader_alloc(struct hermon_dev *dev, struct hermon_reader *reader,
			unsigned int max_page_shift);
void hermon_reader_seek(struct hermon_reader *reader, u32 n);

static inline bool hermon_reader_ready(const struct hermon_reader *reader)
{
	return !((hermon_last_byte(reader->next) ^ reader->lap) & HERMON_ENTRY_OWNER);
}

static inline void hermon_reader_advance(struct hermon_reader *reader)
{
	reader->next += reader->stride;
	if (unlikely(!(++reader->consumer & reader->run_mask)))
		hermon_reader_seek(reader, reader->consumer);
}

/* event.c */
u64 hermon_queue_event_mask(void);
u64 hermon_card_event_mask(const struct hermon_dev *dev);
void hermon_dispatch_event(struct hermon_dev *dev, const struct hermon_eq *eq,
			   const struct hermon_eqe *eqe);

/* irq.c */
int hermon_irq_init(struct hermon_dev *dev, unsigned int comp_vectors, unsigned int kinds);
void hermon_irq_cleanup(struct hermon_dev *dev);
void hermon_eq_consume(struct hermon_eq *eq);
void hermon_drain_async_events(struct hermon_dev *dev);
void hermon_vector_sync(struct hermon_irq *irq);
void hermon_irq_sync(struct hermon_dev *dev);

/* overrun.c */
void hermon_eq_overrun_work(struct work_struct *work);
void hermon_eq_recheck_work(struct work_struct *work);

/* eq.c */
int hermon_eq_init(struct hermon_dev *dev);
void hermon_eq_cleanup(struct hermon_dev *dev);
struct hermon_eq *hermon_eq_get(struct hermon_dev *dev, unsigned int comp_vector, bool user);
void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq);
void hermon_eq_prune(struct hermon_dev *dev);

/* hca.c */
int hermon_hca_start(struct hermon_dev *dev);
void hermon_hca_stop(struct hermon_dev *dev);

#endif
