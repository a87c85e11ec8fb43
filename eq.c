// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating and destroying EQs, and choosing one for each CQ.
 *
 * An EQ cannot be resized. An armed CQ has at most one event outstanding, so an EQ
 * needs an entry for each of its CQs. Completion EQs are therefore made on a vector
 * when they are first needed, each larger than its owner's last one. Every owner has
 * EQs to itself, because a process that re-arms out of turn can fill an EQ of any size.
 */
#include <linux/sched/mm.h>

#include "core/fw.h"
#include "eq.h"
#include "eq_overrun.h"
#include "eq_poll.h"
#include "event.h"

#define COMMAND_ENTRIES		512
/* Enough for 8,000 QPs that fail together, each with two events, before any is read. */
#define MAX_ASYNC_ENTRIES	16384
/* An owner's first completion EQ on a vector has this many entries, and the next 8 times more. */
#define FIRST_ENTRIES		512
#define GROWTH			8
/* With fewer EQNs than this, each becomes a vector's shared EQ, and users are not kept apart. */
#define PLENTY_OF_EQS		32
#define INTERRUPT_TEST_MS	3000

static bool hermon_eq_is_deferred(u64 owner)
{
	return owner != HERMON_EQ_KERNEL && owner != HERMON_EQ_COMMANDS;
}

static struct hlist_head *hermon_eq_list(struct hermon_irq *irq, u64 owner)
{
	return hermon_eq_is_deferred(owner) ? &irq->deferred_eqs : &irq->eqs;
}

/*
 * eq_poll.c notices an overrun by the type of an entry that it has not read yet. SW2HW_EQ
 * may have filled the ring with anything, so give each entry the type that means "read".
 */
static void hermon_eq_mark_entries_read(struct hermon_eq *eq)
{
	struct hermon_eqe *eqe;
	u32 n;

	for (n = 0; n < eq->eqes.entries; n++) {
		eqe = hermon_cursor_at(&eq->eqes, n);
		eqe->type = HERMON_ENTRY_FILL;
	}
}

static int hermon_sw2hw_eq(struct hermon_dev *dev, const struct hermon_eq *eq)
{
	u32 flags = hermon_eq_is_deferred(eq->owner) ? HERMON_EQC_OVERRUN_IGNORE : 0;
	struct hermon_eqc ctx = {
		.flags = cpu_to_be32(flags | FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED)),
		.log_entries = ilog2(eq->eqes.entries),
		.vector = eq->irq - dev->irqs,
		.ring = hermon_buf_addr(&eq->buf),
	};

	return hermon_cmd_in(dev, HERMON_CMD_SW2HW_EQ, eq->eqn, &ctx, sizeof(ctx));
}

static struct hermon_eq *hermon_eq_create(struct hermon_irq *irq, u64 owner, u32 entries,
					  u32 max_cqs)
{
	struct hermon_eq *eq = kzalloc(sizeof(*eq), GFP_KERNEL);
	struct hermon_dev *dev = irq->dev;
	int err;

	if (!eq)
		return ERR_PTR(-ENOMEM);
	eq->irq = irq;
	eq->owner = owner;
	eq->max_cqs = max_cqs;
	eq->eqes = (struct hermon_cursor) { &eq->buf, entries, dev->caps.eqe_size };
	INIT_WORK(&eq->overrun_work, hermon_eq_overrun_work);
	INIT_WORK(&eq->recheck_work, hermon_eq_recheck_work);
	err = hermon_buf_alloc(dev, &eq->buf, (size_t)entries * dev->caps.eqe_size, PAGE_SHIFT);
	if (err)
		goto err_free_eq;
	hermon_cursor_start(&eq->eqes);
	/* Other drivers use only the lowest EQNs, so only those are proven on real cards. */
	err = hermon_pool_alloc_lowest(dev, &dev->eqs, &eq->eqn);
	if (err)
		goto err_free_buf;
	err = hermon_sw2hw_eq(dev, eq);
	if (err)
		goto err_free_eqn;
	if (hermon_eq_is_deferred(owner))
		hermon_eq_mark_entries_read(eq);

	eq->doorbell = dev->uar_bar + eq->eqn / HERMON_EQS_PER_UAR * HERMON_PAGE_SIZE +
		       HERMON_UAR_EQ + eq->eqn % HERMON_EQS_PER_UAR * HERMON_EQ_DB_STRIDE;
	spin_lock_irq(&irq->lock);
	/* After a fatal error the chip may be in reset, when its BARs must not be touched. */
	if (!hermon_has_fatal_error(dev))
		hermon_eq_arm(eq);
	hlist_add_tail_rcu(&eq->link, hermon_eq_list(irq, owner));
	spin_unlock_irq(&irq->lock);
	return eq;

err_free_eqn:
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
err_free_buf:
	hermon_buf_free(dev, &eq->buf);
err_free_eq:
	kfree(eq);
	return ERR_PTR(err);
}

static void hermon_eq_destroy(struct hermon_dev *dev, struct hermon_eq *eq)
{
	/* No doorbell may follow HW2SW_EQ, so first stop all that could arm the EQ. */
	spin_lock_irq(&eq->irq->lock);
	hlist_del_rcu(&eq->link);
	spin_unlock_irq(&eq->irq->lock);
	hermon_irq_sync(eq->irq);
	cancel_work_sync(&eq->overrun_work);
	cancel_work_sync(&eq->recheck_work);

	hermon_cmd_destroy(dev, 0, HERMON_CMD_HW2SW_EQ, eq->eqn, 0);
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
	hermon_buf_free(dev, &eq->buf);
	kfree(eq);
}

static bool hermon_eqn_is_left_for(struct hermon_dev *dev, u64 owner)
{
	/*
	 * One EQN for each vector is held back for the shared EQ. A user must also leave
	 * one for each vector to the kernel.
	 */
	u32 held_back = dev->num_comp_vectors * (owner == HERMON_EQ_KERNEL ? 1 : 2);

	return hermon_pool_size(&dev->eqs) - atomic_read(&dev->eqs.used) > held_back;
}

static struct hermon_eq *hermon_eq_find_or_create(struct hermon_irq *irq, u64 owner)
{
	struct hermon_dev *dev = irq->dev;
	u32 all_cqs = hermon_pool_size(&dev->cqs), entries = FIRST_ENTRIES;
	u32 full_size = roundup_pow_of_two(all_cqs + HERMON_EQ_BUDGET);
	struct hermon_eq *eq;

	lockdep_assert_held(&dev->eq_lock);
	hlist_for_each_entry(eq, hermon_eq_list(irq, owner), link) {
		if (eq->owner != owner)
			continue;
		if (eq->cqs < eq->max_cqs)
			return eq;
		entries = max(entries, eq->eqes.entries * GROWTH);
	}
	if (!hermon_eqn_is_left_for(dev, owner)) {
		hlist_for_each_entry(eq, &irq->deferred_eqs, link)
			if (eq->owner == HERMON_EQ_SHARED)
				return eq;
		return hermon_eq_create(irq, HERMON_EQ_SHARED, full_size, all_cqs);
	}
	if (entries >= full_size)
		return hermon_eq_create(irq, owner, full_size, all_cqs);
	/* Two entries for each CQ, because the event of a destroyed CQ may still be unread. */
	return hermon_eq_create(irq, owner, entries, (entries - HERMON_EQ_BUDGET) / 2);
}

/**
 * hermon_eq_get() - find or create an EQ that has room for one more CQ
 * @dev: the device
 * @comp_vector: below the device's num_comp_vectors
 * @owner: HERMON_EQ_KERNEL, or a number that identifies the CQ's user
 *
 * Context: Sleeps. Starts no I/O to reclaim memory.
 * Return: The EQ, or an ERR_PTR().
 */
struct hermon_eq *hermon_eq_get(struct hermon_dev *dev, unsigned int comp_vector, u64 owner)
{
	struct hermon_irq *irq = &dev->irqs[dev->num_irqs - dev->num_comp_vectors + comp_vector];
	unsigned int noio_flags;
	struct hermon_eq *eq;

	/* Reclaim's I/O may wait for a storage consumer that needs eq_lock to disconnect. */
	noio_flags = memalloc_noio_save();
	mutex_lock(&dev->eq_lock);
	eq = hermon_eq_find_or_create(irq, owner);
	if (!IS_ERR(eq))
		eq->cqs++;
	mutex_unlock(&dev->eq_lock);
	memalloc_noio_restore(noio_flags);
	return eq;
}

/**
 * hermon_eq_put() - undo hermon_eq_get()
 * @dev: the device
 * @eq: the EQ
 *
 * An EQ without CQs stays until hermon_eq_prune(), so that creating and destroying
 * one CQ over and over costs no EQ commands.
 *
 * Context: Sleeps.
 */
void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq)
{
	mutex_lock(&dev->eq_lock);
	eq->cqs--;
	mutex_unlock(&dev->eq_lock);
}

static void hermon_eq_destroy_unused(struct hermon_dev *dev, struct hlist_head *eqs)
{
	struct hlist_node *next;
	struct hermon_eq *eq;

	mutex_lock(&dev->eq_lock);
	hlist_for_each_entry_safe(eq, next, eqs, link)
		if (!eq->cqs && eq != dev->cmd_eq && eq != dev->async_eq)
			hermon_eq_destroy(dev, eq);
	mutex_unlock(&dev->eq_lock);
}

/**
 * hermon_eq_prune() - destroy every user's EQ and shared EQ that has no CQs
 * @dev: the device
 *
 * Context: Sleeps.
 */
void hermon_eq_prune(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		hermon_eq_destroy_unused(dev, &irq->deferred_eqs);
}

/* With only two EQNs, one is needed for completions, and the command EQ takes async events. */
static bool hermon_has_own_async_eq(const struct hermon_dev *dev)
{
	return hermon_pool_size(&dev->eqs) > 2;
}

/* Room for every async event that all queues could have outstanding at once, up to @limit. */
static u32 hermon_async_entries(const struct hermon_dev *dev, u32 limit)
{
	u32 most = 2 * dev->qps.end + dev->cqs.end + 2 * dev->srqs.end;

	return min_t(u32, roundup_pow_of_two(most), limit);
}

/* Creates an EQ on the first vector, stores it in @eq, and has the HCA send it @events. */
static int hermon_start_mapped_eq(struct hermon_dev *dev, struct hermon_eq **eq, u64 owner,
				  u32 entries, u64 events)
{
	struct hermon_eq *new = hermon_eq_create(&dev->irqs[0], owner, entries, 0);
	int err;

	if (IS_ERR(new))
		return PTR_ERR(new);
	WRITE_ONCE(*eq, new);
	err = hermon_cmd_imm(dev, HERMON_CMD_MAP_EQ, new->eqn, events);
	if (err) {
		hermon_eq_destroy(dev, new);
		WRITE_ONCE(*eq, NULL);
	}
	return err;
}

static void hermon_stop_mapped_eq(struct hermon_dev *dev, struct hermon_eq **eq, u64 events)
{
	hermon_cmd_imm(dev, HERMON_CMD_MAP_EQ, HERMON_MAP_EQ_UNMAP | (*eq)->eqn, events);
	hermon_eq_destroy(dev, *eq);
	WRITE_ONCE(*eq, NULL);
}

/* The events that go to the command EQ. */
static u64 hermon_cmd_eq_events(const struct hermon_dev *dev)
{
	if (hermon_has_own_async_eq(dev))
		return hermon_dev_event_mask(dev);
	return hermon_dev_event_mask(dev) | hermon_queue_event_mask();
}

static int hermon_start_mapped_eqs(struct hermon_dev *dev)
{
	int err;

	if (!hermon_has_own_async_eq(dev)) {
		/* Recovery from an overrun takes commands, so their EQ must never overrun. */
		err = hermon_start_mapped_eq(dev, &dev->cmd_eq, HERMON_EQ_COMMANDS,
					     hermon_async_entries(dev, dev->caps.max_eqes),
					     hermon_cmd_eq_events(dev));
		WRITE_ONCE(dev->async_eq, dev->cmd_eq);
		return err;
	}

	err = hermon_start_mapped_eq(dev, &dev->cmd_eq, HERMON_EQ_COMMANDS, COMMAND_ENTRIES,
				     hermon_cmd_eq_events(dev));
	if (err)
		return err;
	err = hermon_start_mapped_eq(dev, &dev->async_eq, HERMON_EQ_ASYNC,
				     hermon_async_entries(dev, MAX_ASYNC_ENTRIES),
				     hermon_queue_event_mask());
	if (err)
		hermon_stop_mapped_eq(dev, &dev->cmd_eq, hermon_cmd_eq_events(dev));
	return err;
}

static void hermon_stop_events(struct hermon_dev *dev)
{
	hermon_cmd_use_events(dev, false);
	if (hermon_has_own_async_eq(dev))
		hermon_stop_mapped_eq(dev, &dev->async_eq, hermon_queue_event_mask());
	hermon_stop_mapped_eq(dev, &dev->cmd_eq, hermon_cmd_eq_events(dev));
	WRITE_ONCE(dev->async_eq, NULL);
	hermon_irq_cleanup(dev);
}

/* Broken interrupt routing should show at once, and not as a later command's long timeout. */
static int hermon_test_interrupt(struct hermon_dev *dev)
{
	struct hermon_cmd nop = {
		.op = HERMON_CMD_NOP,
		.in_mod = HERMON_NOP_AT_ONCE,
		.timeout_ms = INTERRUPT_TEST_MS,
		/* After MSI-X, INTx is still to be tried. */
		.may_time_out = dev->pdev->msix_enabled,
	};

	return hermon_cmd(dev, &nop);
}

/*
 * MAP_EQ is always a polled command, as in the other drivers. Returns -ETIMEDOUT, with the
 * HCA still usable, if MSI-X interrupts do not arrive.
 */
static int hermon_start_events(struct hermon_dev *dev, unsigned int comp_vectors,
			       unsigned int irq_types)
{
	int err;

	err = hermon_irq_init(dev, comp_vectors, irq_types, &hermon_eq_handlers);
	if (err)
		return err;
	err = hermon_start_mapped_eqs(dev);
	if (err) {
		hermon_irq_cleanup(dev);
		return err;
	}
	hermon_cmd_use_events(dev, true);
	err = hermon_test_interrupt(dev);
	if (err)
		hermon_stop_events(dev);
	return err;
}

static int hermon_visit_eqs(struct hermon_dev *dev, int (*visit)(struct hermon_eq *eq))
{
	struct hermon_irq *irq;
	struct hermon_eq *eq;
	int err = 0;

	lockdep_assert_held(&dev->eq_lock);
	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++) {
		hlist_for_each_entry(eq, &irq->eqs, link)
			err = err ? err : visit(eq);
		hlist_for_each_entry(eq, &irq->deferred_eqs, link)
			err = err ? err : visit(eq);
	}
	return err;
}

/* In the state HERMON_EQ_OVERRUN only overrun_work reads the ring, and that is cancelled. */
static int hermon_eq_stop_reading(struct hermon_eq *eq)
{
	spin_lock_irq(&eq->irq->lock);
	eq->state = HERMON_EQ_OVERRUN;
	spin_unlock_irq(&eq->irq->lock);
	cancel_work_sync(&eq->overrun_work);
	cancel_work_sync(&eq->recheck_work);
	eq->state = HERMON_EQ_OVERRUN;
	return 0;
}

static int hermon_eq_give_again(struct hermon_eq *eq)
{
	int err;

	hermon_cursor_start(&eq->eqes);
	err = hermon_sw2hw_eq(eq->irq->dev, eq);
	if (err)
		return err;
	if (hermon_eq_is_deferred(eq->owner))
		hermon_eq_mark_entries_read(eq);
	spin_lock_irq(&eq->irq->lock);
	eq->state = HERMON_EQ_IDLE;
	eq->empty_at = 0;
	eq->lost_events = false;
	hermon_eq_arm(eq);
	spin_unlock_irq(&eq->irq->lock);
	return 0;
}

/**
 * hermon_eq_pause() - stop reading the EQs, and drop the events that are left in them
 * @dev: a device that has had a fatal error
 *
 * Context: Sleeps. The caller holds eq_lock from here to the end of hermon_eq_replay().
 */
void hermon_eq_pause(struct hermon_dev *dev)
{
	hermon_visit_eqs(dev, hermon_eq_stop_reading);
}

/**
 * hermon_eq_replay() - give new firmware every EQ, and have commands complete by event again
 * @dev: a device whose HCA has been opened again
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_eq_replay(struct hermon_dev *dev)
{
	int err;

	err = hermon_visit_eqs(dev, hermon_eq_give_again);
	if (err)
		return err;
	WRITE_ONCE(dev->eqs_off, false);
	err = hermon_cmd_imm(dev, HERMON_CMD_MAP_EQ, dev->cmd_eq->eqn, hermon_cmd_eq_events(dev));
	if (!err && hermon_has_own_async_eq(dev))
		err = hermon_cmd_imm(dev, HERMON_CMD_MAP_EQ, dev->async_eq->eqn,
				     hermon_queue_event_mask());
	if (err)
		return err;
	hermon_cmd_use_events(dev, true);
	return hermon_test_interrupt(dev);
}

/**
 * hermon_eq_cleanup() - destroy every EQ, free the interrupts, and poll commands again
 * @dev: a device that has no CQs left
 *
 * Context: Sleeps.
 */
void hermon_eq_cleanup(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	hermon_eq_prune(dev);
	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		hermon_eq_destroy_unused(dev, &irq->eqs);
	hermon_stop_events(dev);
}

/**
 * hermon_eq_init() - set up interrupts, the command EQ and the async EQ
 * @dev: a device whose HCA is open, and whose allocators are set up
 *
 * From here on, commands complete by event.
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_eq_init(struct hermon_dev *dev)
{
	u32 cpus = dev->profile.minimal ? 1 : num_online_cpus();
	u32 eqns = hermon_pool_size(&dev->eqs) - (hermon_has_own_async_eq(dev) ? 2 : 1);
	/* If there are plenty, leave each vector three EQNs: the kernel's, a user's, and shared. */
	u32 comp_vectors = min(cpus, eqns >= PLENTY_OF_EQS ? eqns / 3 : eqns);
	int err;

	mutex_init(&dev->eq_lock);
	err = hermon_start_events(dev, comp_vectors, PCI_IRQ_MSIX | PCI_IRQ_INTX);
	if (err != -ETIMEDOUT)
		return err;
	hermon_warn(dev, "MSI-X interrupts do not arrive; trying INTx\n");
	return hermon_start_events(dev, 0, PCI_IRQ_INTX);
}
