// SPDX-License-Identifier: GPL-2.0-only
/*
 * Event queues, and which CQs get which.
 *
 * An EQ that overflows stops for good, and cannot be resized. An armed CQ has
 * one event outstanding at most, so an EQ needs an entry for each of its CQs.
 * But a process can re-arm out of turn and overflow an EQ of any size. So on each
 * vector the kernel and every user have EQs of their own, made when first needed
 * and larger each time. Only when EQ numbers run short do they share one, which
 * has room for every CQ on the card.
 */
#include <linux/cred.h>
#include <linux/sched/mm.h>

#include "hermon.h"

#define ASYNC_ENTRIES		1024
#define FIRST_ENTRIES		512
#define GROWTH			8
/* With fewer EQs than this, vectors are worth more than keeping users apart. */
#define PLENTY_OF_EQS		32
#define INTERRUPT_TEST_MS	3000

static struct hermon_eq *add_eq(struct hermon_irq *irq, u64 owner, u32 entries, u32 max_cqs)
{
	struct hermon_eq *eq = kzalloc(sizeof(*eq), GFP_KERNEL);
	struct hermon_dev *dev = irq->dev;
	struct hermon_eqc ctx = {
		.flags = cpu_to_be32(FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED)),
		.log_entries = ilog2(entries),
		.vector = irq - dev->irqs,
	};
	int err;

	if (!eq)
		return ERR_PTR(-ENOMEM);
	eq->owner = owner;
	eq->max_cqs = max_cqs;
	eq->eqes = (struct hermon_reader) { .entries = entries, .stride = dev->caps.eqe_size };
	err = hermon_reader_alloc(dev, &eq->eqes);
	if (err)
		goto free_eq;
	err = hermon_pool_alloc(dev, &dev->eqs, &eq->eqn);
	if (err)
		goto free_ring;
	ctx.ring = hermon_ring_addr(eq->eqes.ring);
	err = hermon_fw_give(dev, HERMON_CMD_SW2HW_EQ, eq->eqn, &ctx, sizeof(ctx));
	if (err)
		goto free_number;

	eq->doorbell = dev->uar_bar + eq->eqn / HERMON_EQS_PER_UAR * HERMON_PAGE_SIZE +
		       HERMON_UAR_EQ + eq->eqn % HERMON_EQS_PER_UAR * HERMON_EQ_DB_STRIDE;
	hermon_write(HERMON_EQ_DB_ARM, eq->doorbell);
	hlist_add_tail_rcu(&eq->link, &irq->eqs);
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
	hermon_fw_take_back(dev, HERMON_CMD_HW2SW_EQ, eq->eqn, 0);
	hlist_del_rcu(&eq->link);
	hermon_irq_sync(dev);
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
	hermon_ring_free(dev, eq->eqes.ring);
	kfree(eq);
}

static struct hermon_eq *find_or_add(struct hermon_irq *irq, u64 owner)
{
	struct hermon_dev *dev = irq->dev;
	u32 all_cqs = hermon_pool_size(&dev->cqs), entries = FIRST_ENTRIES;
	u32 largest = roundup_pow_of_two(all_cqs + HERMON_EQ_BUDGET);
	/* A number for each vector's shared EQ, which is never full, and one for the kernel's. */
	u32 kept = dev->num_comp_vectors * (owner == HERMON_EQ_KERNEL ? 1 : 2);
	struct hermon_eq *eq, *shared = NULL;

	hlist_for_each_entry(eq, &irq->eqs, link) {
		if (eq->owner == HERMON_EQ_ANYONE)
			shared = eq;
		if (eq->owner != owner || eq == dev->async_eq)
			continue;
		if (eq->cqs < eq->max_cqs)
			return eq;
		entries = max(entries, eq->eqes.entries * GROWTH);
	}
	if (hermon_pool_size(&dev->eqs) - atomic_read(&dev->eqs.used) <= kept)
		return shared ?: add_eq(irq, HERMON_EQ_ANYONE, largest, all_cqs);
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

/* Also waits until no handler is working on the CQ, which the caller has hidden. */
void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq)
{
	hermon_irq_sync(dev);
	mutex_lock(&dev->eq_lock);
	eq->cqs--;
	mutex_unlock(&dev->eq_lock);
}

static void remove_eqs(struct hermon_dev *dev, bool all)
{
	struct hlist_node *next;
	struct hermon_irq *irq;
	struct hermon_eq *eq;

	mutex_lock(&dev->eq_lock);
	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		hlist_for_each_entry_safe(eq, next, &irq->eqs, link)
			if (all || (eq->owner != HERMON_EQ_KERNEL && !eq->cqs))
				remove_eq(dev, eq);
	mutex_unlock(&dev->eq_lock);
}

/* For when a process leaves. Until then, a CQ that comes and goes costs no EQ commands. */
void hermon_eq_prune(struct hermon_dev *dev)
{
	remove_eqs(dev, false);
}

static void remove_all(struct hermon_dev *dev)
{
	remove_eqs(dev, true);
	hermon_irq_cleanup(dev);
}

void hermon_eq_cleanup(struct hermon_dev *dev)
{
	hermon_cmd_use_events(dev, false);
	hermon_fw_do(dev, HERMON_CMD_MAP_EQ, HERMON_MAP_EQ_UNMAP | dev->async_eq->eqn,
		     hermon_async_events(dev));
	remove_all(dev);
}

int hermon_eq_init(struct hermon_dev *dev)
{
	u32 cpus = dev->card->wishes.minimal ? 1 : num_online_cpus();
	u32 eqs = hermon_pool_size(&dev->eqs) - 1;
	struct hermon_cmd test = {
		.op = HERMON_CMD_NOP,
		.in_mod = HERMON_NOP_AT_ONCE,
		.timeout_ms = INTERRUPT_TEST_MS,
	};
	int err;

	mutex_init(&dev->eq_lock);
	/* An EQ on each vector for the kernel, for a user, and to share. */
	err = hermon_irq_init(dev, min(cpus, eqs >= PLENTY_OF_EQS ? eqs / 3 : eqs));
	if (err)
		return err;
	dev->async_eq = add_eq(dev->irqs, HERMON_EQ_KERNEL, ASYNC_ENTRIES, 0);
	err = PTR_ERR_OR_ZERO(dev->async_eq) ?:
	      hermon_fw_do(dev, HERMON_CMD_MAP_EQ, dev->async_eq->eqn, hermon_async_events(dev));
	if (err) {
		remove_all(dev);
		return err;
	}

	/* Broken interrupt routing should show now, and not as a minute's wait later. */
	hermon_cmd_use_events(dev, true);
	err = hermon_cmd(dev, &test);
	if (err)
		hermon_eq_cleanup(dev);
	return err;
}
