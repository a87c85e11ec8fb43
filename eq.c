// SPDX-License-Identifier: GPL-2.0-only
/*
 * Event queues, and which CQs get which.
 *
 * An EQ cannot be resized, and by default it stops for good when it overflows.
 * An armed CQ has one event outstanding at most, so an EQ needs an entry for each
 * of its CQs. But a process can re-arm out of turn, or make all its QPs fail at
 * once, and so fill an EQ of any size. Two things contain that:
 *
 * - Commands, queues' async events, the kernel's CQs and each user's CQs have
 *   EQs of their own. Completion EQs are made on each vector when first needed,
 *   and larger each time. Only when EQ numbers run short do all CQs of a vector
 *   share one, which has room for every CQ on the card.
 * - An EQ that a user can fill is told to overwrite its oldest entries and go on.
 *   irq.c notices when it has, and overrun.c makes up for the lost events.
 */
#include <linux/cred.h>
#include <linux/sched/mm.h>

#include "core/device.h"

#define COMMAND_ENTRIES		512
/* Enough for 8,000 QPs that fail together, each with two events, before any is read. */
#define MAX_ASYNC_ENTRIES	16384
#define FIRST_ENTRIES		512
#define GROWTH			8
/* With fewer EQs than this, vectors are worth more than keeping users apart. */
#define PLENTY_OF_EQS		32
#define INTERRUPT_TEST_MS	3000

static bool is_deferred(u64 owner)
{
	return owner != HERMON_EQ_KERNEL && owner != HERMON_EQ_COMMANDS;
}

static struct hlist_head *list_for(struct hermon_irq *irq, u64 owner)
{
	return is_deferred(owner) ? &irq->deferred_eqs : &irq->eqs;
}

/* Firmware has just filled the ring in its own way. irq.c needs types that are no event's. */
static void mark_entries_read(struct hermon_reader *eqes)
{
	struct hermon_eqe *eqe;
	u32 n;

	for (n = 0; n < eqes->entries; n++) {
		eqe = hermon_entry_at(eqes->ring, n, eqes->entries, eqes->stride);
		eqe->type = HERMON_ENTRY_FILL;
	}
}

static struct hermon_eq *add_eq(struct hermon_irq *irq, u64 owner, u32 entries, u32 max_cqs)
{
	struct hermon_eq *eq = kzalloc(sizeof(*eq), GFP_KERNEL);
	struct hermon_dev *dev = irq->dev;
	struct hermon_eqc ctx = {
		.flags = cpu_to_be32(FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED) |
				     (is_deferred(owner) ? HERMON_EQC_OVERRUN_IGNORE : 0)),
		.log_entries = ilog2(entries),
		.vector = irq - dev->irqs,
	};
	int err;

	if (!eq)
		return ERR_PTR(-ENOMEM);
	eq->irq = irq;
	eq->owner = owner;
	eq->max_cqs = max_cqs;
	eq->eqes = (struct hermon_reader) { .entries = entries, .stride = dev->caps.eqe_size };
	INIT_WORK(&eq->overrun_work, hermon_eq_overrun_work);
	INIT_WORK(&eq->recheck_work, hermon_eq_recheck_work);
	err = hermon_reader_alloc(dev, &eq->eqes, PAGE_SHIFT);
	if (err)
		goto free_eq;
	/* Low numbers are the ones that other drivers have proven. */
	err = hermon_pool_alloc_lowest(dev, &dev->eqs, &eq->eqn);
	if (err)
		goto free_ring;
	ctx.ring = hermon_buf_addr(eq->eqes.ring);
	err = hermon_fw_give(dev, HERMON_CMD_SW2HW_EQ, eq->eqn, &ctx, sizeof(ctx));
	if (err)
		goto free_number;
	if (is_deferred(owner))
		mark_entries_read(&eq->eqes);

	eq->doorbell = dev->uar_bar + eq->eqn / HERMON_EQS_PER_UAR * HERMON_PAGE_SIZE +
		       HERMON_UAR_EQ + eq->eqn % HERMON_EQS_PER_UAR * HERMON_EQ_DB_STRIDE;
	hermon_eq_arm(eq);
	spin_lock_irq(&irq->lock);
	hlist_add_tail_rcu(&eq->link, list_for(irq, owner));
	spin_unlock_irq(&irq->lock);
	return eq;

free_number:
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
free_ring:
	hermon_ring_free(dev, eq->eqes.ring);
free_eq:
	kfree(eq);
	return ERR_PTR(err);
}

static void remove_eq(struct hermon_dev *dev, struct hermon_eq *eq)
{
	/* All that rings the EQ's doorbell must have finished before the card gives it back. */
	spin_lock_irq(&eq->irq->lock);
	hlist_del_rcu(&eq->link);
	spin_unlock_irq(&eq->irq->lock);
	hermon_vector_sync(eq->irq);
	cancel_work_sync(&eq->overrun_work);
	cancel_work_sync(&eq->recheck_work);

	hermon_fw_take_back(dev, HERMON_CMD_HW2SW_EQ, eq->eqn, 0);
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
	hermon_ring_free(dev, eq->eqes.ring);
	kfree(eq);
}

static struct hermon_eq *find_or_add(struct hermon_irq *irq, u64 owner)
{
	struct hermon_dev *dev = irq->dev;
	u32 all_cqs = hermon_pool_size(&dev->cqs), entries = FIRST_ENTRIES;
	u32 largest = roundup_pow_of_two(all_cqs + HERMON_EQ_BUDGET);
	/* Each vector may yet need a shared EQ. A user must also leave each one for the kernel. */
	u32 kept = dev->num_comp_vectors * (owner == HERMON_EQ_KERNEL ? 1 : 2);
	struct hermon_eq *eq;

	hlist_for_each_entry(eq, list_for(irq, owner), link) {
		if (eq->owner != owner)
			continue;
		if (eq->cqs < eq->max_cqs)
			return eq;
		entries = max(entries, eq->eqes.entries * GROWTH);
	}
	if (hermon_pool_size(&dev->eqs) - atomic_read(&dev->eqs.used) <= kept) {
		hlist_for_each_entry(eq, &irq->deferred_eqs, link)
			if (eq->owner == HERMON_EQ_ANYONE)
				return eq;
		return add_eq(irq, HERMON_EQ_ANYONE, largest, all_cqs);
	}
	if (entries >= largest)
		return add_eq(irq, owner, largest, all_cqs);
	/* Half of what would fit, because an event can outlive its CQ. */
	return add_eq(irq, owner, entries, (entries - HERMON_EQ_BUDGET) / 2);
}

/* Finds an EQ on that vector with room for one more CQ, of the kernel or of the calling @user. */
struct hermon_eq *hermon_eq_get(struct hermon_dev *dev, unsigned int comp_vector, bool user)
{
	struct hermon_irq *irq = &dev->irqs[dev->num_irqs - dev->num_comp_vectors + comp_vector];
	/* Reclaim may be waiting for a consumer that needs this lock to go away. */
	unsigned int scope = memalloc_noio_save();
	struct hermon_eq *eq;

	mutex_lock(&dev->eq_lock);
	eq = find_or_add(irq, user ? __kuid_val(current_uid()) : HERMON_EQ_KERNEL);
	if (!IS_ERR(eq))
		eq->cqs++;
	mutex_unlock(&dev->eq_lock);
	memalloc_noio_restore(scope);
	return eq;
}

void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq)
{
	mutex_lock(&dev->eq_lock);
	eq->cqs--;
	mutex_unlock(&dev->eq_lock);
}

static void remove_unused(struct hermon_dev *dev, struct hlist_head *eqs)
{
	struct hlist_node *next;
	struct hermon_eq *eq;

	mutex_lock(&dev->eq_lock);
	hlist_for_each_entry_safe(eq, next, eqs, link)
		if (!eq->cqs && eq != dev->cmd_eq && eq != dev->async_eq)
			remove_eq(dev, eq);
	mutex_unlock(&dev->eq_lock);
}

/*
 * Destroys users' EQs that have no CQs, when a process closes the device. Until then,
 * a CQ that comes and goes costs no EQ commands.
 */
void hermon_eq_prune(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		remove_unused(dev, &irq->deferred_eqs);
}

static bool has_own_async_eq(const struct hermon_dev *dev)
{
	return hermon_pool_size(&dev->eqs) > 2;
}

/* Room for every event that all queues could have outstanding at once, or else @limit. */
static u32 async_entries(const struct hermon_dev *dev, u32 limit)
{
	u32 most = 2 * dev->qps.end + dev->cqs.end + 2 * dev->srqs.end;

	return min_t(u32, roundup_pow_of_two(most), limit);
}

static void unmap_events(struct hermon_dev *dev, struct hermon_eq *eq, u64 events)
{
	hermon_fw_do(dev, HERMON_CMD_MAP_EQ, HERMON_MAP_EQ_UNMAP | eq->eqn, events);
}

static void stop_cmd_eq(struct hermon_dev *dev)
{
	hermon_cmd_use_events(dev, false);
	unmap_events(dev, dev->cmd_eq, hermon_card_event_mask(dev));
	remove_eq(dev, dev->cmd_eq);
	hermon_irq_cleanup(dev);
}

/* Returns -ETIMEDOUT, with the card still usable, if MSI-X interrupts do not arrive. */
static int start_cmd_eq(struct hermon_dev *dev, unsigned int comp_vectors, unsigned int kinds)
{
	struct hermon_cmd test = {
		.op = HERMON_CMD_NOP,
		.in_mod = HERMON_NOP_AT_ONCE,
		.timeout_ms = INTERRUPT_TEST_MS,
	};
	u32 entries = COMMAND_ENTRIES;
	int err;

	err = hermon_irq_init(dev, comp_vectors, kinds);
	if (err)
		return err;
	/* Catching up after an overrun takes commands, so their own EQ must never overrun. */
	if (!has_own_async_eq(dev))
		entries = async_entries(dev, dev->caps.max_eqes);
	dev->cmd_eq = add_eq(dev->irqs, HERMON_EQ_COMMANDS, entries, 0);
	if (IS_ERR(dev->cmd_eq)) {
		hermon_irq_cleanup(dev);
		return PTR_ERR(dev->cmd_eq);
	}
	err = hermon_fw_do(dev, HERMON_CMD_MAP_EQ, dev->cmd_eq->eqn, hermon_card_event_mask(dev));
	if (!err) {
		/* Broken interrupt routing should show now, and not as a minute's wait later. */
		hermon_cmd_use_events(dev, true);
		test.may_time_out = dev->pdev->msix_enabled;
		err = hermon_cmd(dev, &test);
	}
	if (err)
		stop_cmd_eq(dev);
	return err;
}

static void drop_async_eq(struct hermon_dev *dev)
{
	if (dev->async_eq != dev->cmd_eq)
		remove_eq(dev, dev->async_eq);
	WRITE_ONCE(dev->async_eq, NULL);
}

static int start_async_eq(struct hermon_dev *dev)
{
	struct hermon_eq *eq = dev->cmd_eq;
	int err;

	if (has_own_async_eq(dev))
		eq = add_eq(dev->irqs, HERMON_EQ_ASYNC, async_entries(dev, MAX_ASYNC_ENTRIES), 0);
	if (IS_ERR(eq))
		return PTR_ERR(eq);
	WRITE_ONCE(dev->async_eq, eq);
	err = hermon_fw_do(dev, HERMON_CMD_MAP_EQ, eq->eqn, hermon_queue_event_mask());
	if (err)
		drop_async_eq(dev);
	return err;
}

void hermon_eq_cleanup(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	hermon_eq_prune(dev);
	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		remove_unused(dev, &irq->eqs);
	unmap_events(dev, dev->async_eq, hermon_queue_event_mask());
	drop_async_eq(dev);
	stop_cmd_eq(dev);
}

int hermon_eq_init(struct hermon_dev *dev)
{
	u32 cpus = dev->card->wishes.minimal ? 1 : num_online_cpus();
	u32 eqs = hermon_pool_size(&dev->eqs) - (has_own_async_eq(dev) ? 2 : 1);
	/* Where EQs are plenty, each vector has one for the kernel, for a user, and to share. */
	u32 comp_vectors = min(cpus, eqs >= PLENTY_OF_EQS ? eqs / 3 : eqs);
	int err;

	mutex_init(&dev->eq_lock);
	err = start_cmd_eq(dev, comp_vectors, PCI_IRQ_MSIX | PCI_IRQ_INTX);
	if (err == -ETIMEDOUT) {
		hermon_warn(dev, "MSI-X interrupts do not arrive; trying INTx\n");
		err = start_cmd_eq(dev, 0, PCI_IRQ_INTX);
	}
	if (err)
		return err;
	err = start_async_eq(dev);
	if (err)
		stop_cmd_eq(dev);
	return err;
}
