// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicast groups. The HCA looks an MGID up in a chained hash table, the MGM. Firmware
 * computes the hash, and the driver maintains the chains. The driver keeps a copy of each
 * entry, so it never needs READ_MCG, and detaching a QP needs no memory.
 */
#include <linux/etherdevice.h>
#include <linux/sched/mm.h>

#include "core/fw.h"
#include "hw/eth.h"
#include "mcg_rules.h"
#include "rule.h"

/**
 * struct hermon_mcg - a multicast group
 * @chain: in its bucket's list
 * @index: its MGM entry: the bucket itself for the first group of a chain, and
 *	   otherwise one from the device's mgms pool
 * @members: how many QPs are attached
 * @protocol: as in struct hermon_mcg_key
 * @entry: the copy of its MGM entry
 */
struct hermon_mcg {
	struct list_head chain;
	u32 index, members;
	u8 protocol;
	struct hermon_mgm *entry;
};

/**
 * hermon_mcg_init() - set up an empty table of groups
 * @dev: a device whose HCA is open
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_mcg_init(struct hermon_dev *dev)
{
	u32 n = dev->profile.tables[HERMON_MGM].reserved;

	dev->mcg = kvzalloc(struct_size(dev->mcg, buckets, n), GFP_KERNEL);
	if (!dev->mcg)
		return -ENOMEM;
	mutex_init(&dev->mcg->lock);
	INIT_LIST_HEAD(&dev->mcg->rules);
	dev->mcg->num_buckets = n;
	while (n--)
		INIT_LIST_HEAD(&dev->mcg->buckets[n]);
	return 0;
}

static void hermon_mcg_free(struct hermon_dev *dev, struct hermon_mcg *group)
{
	if (group->index >= dev->mcg->num_buckets)
		hermon_pool_free(dev, &dev->mgms, group->index);
	atomic_dec(&dev->mcg->groups);
	list_del(&group->chain);
	kfree(group->entry);
	kfree(group);
}

/**
 * hermon_mcg_cleanup() - free the table of groups
 * @dev: a device that has no QPs left
 *
 * Groups are left over if firmware has asked for them, or if a kernel consumer has
 * destroyed a QP without detaching it.
 *
 * Context: Sleeps.
 */
void hermon_mcg_cleanup(struct hermon_dev *dev)
{
	struct hermon_mcg *group, *next;
	u32 n;

	for (n = 0; n < dev->mcg->num_buckets; n++)
		list_for_each_entry_safe(group, next, &dev->mcg->buckets[n], chain)
			hermon_mcg_free(dev, group);
	hermon_mcg_rules_cleanup(dev);
	kvfree(dev->mcg);
}

/* Writes the group's MGM entry, with @next as the index of the entry that follows it. */
static int hermon_mcg_write(struct hermon_dev *dev, struct hermon_mcg *group, u32 next)
{
	lockdep_assert_held(&dev->mcg->lock);
	group->entry->next = be32_encode_bits(next, HERMON_MGM_NEXT);
	group->entry->members = cpu_to_be32(group->members) |
				be32_encode_bits(group->protocol, HERMON_MGM_PROTOCOL);
	return hermon_cmd_in(dev, HERMON_CMD_WRITE_MCG, group->index, group->entry,
			     struct_size(group->entry, qpn, group->members));
}

/* An index of 0 ends a chain. */
static u32 hermon_mcg_next_index(struct list_head *bucket, struct hermon_mcg *group)
{
	return list_is_last(&group->chain, bucket) ? 0 : list_next_entry(group, chain)->index;
}

static struct hermon_mcg *hermon_mcg_find(struct list_head *bucket,
					  const struct hermon_mcg_key *key)
{
	struct hermon_mcg *group;

	list_for_each_entry(group, bucket, chain)
		if (group->protocol == key->protocol &&
		    !memcmp(group->entry->gid, key->mgid, HERMON_MGID_SIZE))
			return group;
	return NULL;
}

static __be32 *hermon_mcg_find_member(struct hermon_mcg *group, u32 qpn)
{
	u32 i;

	for (i = 0; i < group->members; i++)
		if (be32_get_bits(group->entry->qpn[i], HERMON_24BIT) == qpn)
			return &group->entry->qpn[i];
	return NULL;
}

static struct list_head *hermon_mcg_bucket(struct hermon_dev *dev, const struct hermon_mcg_key *key)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MGID_HASH,
		.op_mod = key->protocol == HERMON_MGM_ETHERNET ? HERMON_MGID_HASH_ETHERNET : 0,
		.in = key->mgid,
		.in_len = HERMON_MGID_SIZE,
	};
	u16 hash;
	int err;

	err = hermon_cmd(dev, &cmd);
	if (err)
		return ERR_PTR(err);
	hash = cmd.out_param;
	if (hash >= dev->mcg->num_buckets) {
		hermon_warn_ratelimited(dev, "MGID_HASH returned %u, but there are only %u buckets\n",
					hash, dev->mcg->num_buckets);
		return ERR_PTR(-EIO);
	}
	return &dev->mcg->buckets[hash];
}

/* Appends a group with no members to the driver's chain. The HCA is not told yet. */
static struct hermon_mcg *hermon_mcg_alloc(struct hermon_dev *dev, struct list_head *bucket,
					   const struct hermon_mcg_key *key)
{
	struct hermon_mcg *group;
	int err = -ENOMEM;

	lockdep_assert_held(&dev->mcg->lock);
	if (atomic_read(&dev->mcg->groups) == dev->profile.mcast_groups)
		return ERR_PTR(-ENOMEM);
	group = kzalloc(sizeof(*group), GFP_KERNEL);
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->entry = kzalloc(dev->profile.tables[HERMON_MGM].entry_size, GFP_KERNEL);
	if (!group->entry)
		goto err_free;
	if (list_empty(bucket)) {
		group->index = bucket - dev->mcg->buckets;
	} else {
		err = hermon_pool_alloc(dev, &dev->mgms, &group->index);
		if (err)
			goto err_free;
	}
	memcpy(group->entry->gid, key->mgid, HERMON_MGID_SIZE);
	group->protocol = key->protocol;
	list_add_tail(&group->chain, bucket);
	atomic_inc(&dev->mcg->groups);
	return group;

err_free:
	kfree(group->entry);
	kfree(group);
	return ERR_PTR(err);
}

/* If this fails, and the group is new, the group is freed. */
static int hermon_mcg_add_member(struct hermon_dev *dev, struct list_head *bucket,
				 struct hermon_mcg *group, u32 member)
{
	int err;

	if (group->members == dev->profile.qps_per_group)
		return -ENOMEM;
	group->entry->qpn[group->members++] = cpu_to_be32(member);
	err = hermon_mcg_write(dev, group, hermon_mcg_next_index(bucket, group));
	/* A new entry is linked into the HCA's chain only after it has been written. */
	if (!err && group->members == 1 && !list_is_first(&group->chain, bucket))
		err = hermon_mcg_write(dev, list_prev_entry(group, chain), group->index);
	if (err) {
		if (!--group->members)
			hermon_mcg_free(dev, group);
		return err;
	}
	atomic_inc(&dev->mcg->members);
	return 0;
}

/**
 * hermon_mcg_attach() - have a QP receive the packets that are sent to a group
 * @dev: the device
 * @key: the group
 * @qpn: the QP; attaching it a second time does nothing
 * @block_loopback: the QP is not to receive the packets that it sends itself
 *
 * Context: Sleeps.
 * Return: 0; -ENOMEM if the table or the group is full; or another negative errno.
 */
int hermon_mcg_attach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn,
		      bool block_loopback)
{
	struct list_head *bucket;
	struct hermon_mcg *group;
	unsigned int noio_flags;
	int err = 0;

	if (hermon_has_managed_steering(dev)) {
		mutex_lock(&dev->mcg->lock);
		err = hermon_mcg_rules_attach(dev, key, qpn, block_loopback);
		mutex_unlock(&dev->mcg->lock);
		return err;
	}
	bucket = hermon_mcg_bucket(dev, key);
	if (IS_ERR(bucket))
		return PTR_ERR(bucket);
	/* Reclaim's I/O may wait for IPoIB, which needs the lock to leave a group. */
	noio_flags = memalloc_noio_save();
	mutex_lock(&dev->mcg->lock);
	group = hermon_mcg_find(bucket, key);
	if (!group)
		group = hermon_mcg_alloc(dev, bucket, key);
	if (IS_ERR(group))
		err = PTR_ERR(group);
	else if (!hermon_mcg_find_member(group, qpn))
		err = hermon_mcg_add_member(dev, bucket, group,
					    qpn | (block_loopback ? HERMON_MGM_NO_LOOPBACK : 0));
	mutex_unlock(&dev->mcg->lock);
	memalloc_noio_restore(noio_flags);
	return err;
}

/*
 * Tells the HCA that a group has lost a member, and unlinks the group if that was its last.
 * Each case takes a single WRITE_MCG, so the HCA never sees a broken chain.
 */
static int hermon_mcg_write_removal(struct hermon_dev *dev, struct list_head *bucket,
				    struct hermon_mcg *group)
{
	u32 next = hermon_mcg_next_index(bucket, group);
	struct hermon_mcg *second;

	if (group->members)
		return hermon_mcg_write(dev, group, next);
	if (list_is_singular(bucket)) {
		memset(group->entry->gid, 0, sizeof(group->entry->gid));
		return hermon_mcg_write(dev, group, 0);
	}
	if (!list_is_first(&group->chain, bucket))
		return hermon_mcg_write(dev, list_prev_entry(group, chain), next);
	/*
	 * The HCA stops at an empty bucket, and would miss the rest of the chain. So the second
	 * group moves into the bucket, and its old entry is freed along with @group.
	 */
	second = list_next_entry(group, chain);
	swap(group->index, second->index);
	return hermon_mcg_write(dev, second, hermon_mcg_next_index(bucket, second));
}

static int hermon_mcg_remove_member(struct hermon_dev *dev, struct list_head *bucket,
				    struct hermon_mcg *group, u32 qpn)
{
	__be32 *member = hermon_mcg_find_member(group, qpn);

	if (!member)
		return -EINVAL;
	*member = group->entry->qpn[--group->members];
	atomic_dec(&dev->mcg->members);
	/* If the QPN stayed in the group, the next QP with that number would get its packets. */
	if (hermon_mcg_write_removal(dev, bucket, group))
		hermon_set_fatal_error(dev, "WRITE_MCG failed while detaching QP %#x", qpn);
	if (!group->members)
		hermon_mcg_free(dev, group);
	return 0;
}

/**
 * hermon_mcg_detach() - undo hermon_mcg_attach()
 * @dev: the device
 * @key: the group
 * @qpn: the QP
 *
 * Context: Sleeps. Allocates no memory.
 * Return: 0, also after a fatal error; or -EINVAL if the QP is not attached.
 */
int hermon_mcg_detach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct hermon_mcg *group;
	int err = -EINVAL;
	u32 n;

	mutex_lock(&table->lock);
	if (hermon_has_managed_steering(dev))
		err = hermon_mcg_rules_detach(dev, key, qpn);
	/* Search every bucket, because MGID_HASH fails after a fatal error. */
	for (n = 0; n < table->num_buckets; n++) {
		group = hermon_mcg_find(&table->buckets[n], key);
		if (group) {
			err = hermon_mcg_remove_member(dev, &table->buckets[n], group, qpn);
			break;
		}
	}
	mutex_unlock(&table->lock);
	return err;
}

/**
 * hermon_mcg_replace() - put one QP in the place of another, in every group
 * @dev: the device
 * @old_qpn: the QP to detach
 * @new_qpn: a QP that is in no group
 *
 * Each MGM entry changes with one command, so each packet goes to exactly one of the two QPs.
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_mcg_replace(struct hermon_dev *dev, u32 old_qpn, u32 new_qpn)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct list_head *bucket;
	struct hermon_mcg *group;
	__be32 *member;

	mutex_lock(&table->lock);
	hermon_mcg_rules_replace(dev, old_qpn, new_qpn);
	for (bucket = table->buckets; bucket < table->buckets + table->num_buckets; bucket++) {
		list_for_each_entry(group, bucket, chain) {
			member = hermon_mcg_find_member(group, old_qpn);
			if (!member)
				continue;
			be32p_replace_bits(member, new_qpn, HERMON_24BIT);
			if (hermon_mcg_write(dev, group, hermon_mcg_next_index(bucket, group)))
				hermon_set_fatal_error(dev, "WRITE_MCG failed for QP %#x", old_qpn);
		}
	}
	mutex_unlock(&table->lock);
}

/**
 * hermon_mcg_replay() - give new firmware every group
 * @dev: a device whose HCA has been opened again, and whose ports are closed
 *
 * Context: Sleeps. The caller holds the table's lock.
 * Return: As hermon_cmd().
 */
int hermon_mcg_replay(struct hermon_dev *dev)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct list_head *bucket;
	struct hermon_mcg *group;
	int err;

	for (bucket = table->buckets; bucket < table->buckets + table->num_buckets; bucket++) {
		/* An entry is linked into the HCA's chain only after it has been written. */
		list_for_each_entry_reverse(group, bucket, chain) {
			err = hermon_mcg_write(dev, group, hermon_mcg_next_index(bucket, group));
			if (err)
				return err;
		}
	}
	return hermon_mcg_rules_replay(dev);
}

/**
 * hermon_mcg_list_others() - list the Ethernet groups of a port that have other members than one QP
 * @dev: the device
 * @port: the port's number
 * @qpn: that QP
 * @macs: gets the groups' addresses
 * @max: how many fit there
 *
 * Context: Sleeps.
 * Return: How many it has listed.
 */
u32 hermon_mcg_list_others(struct hermon_dev *dev, u32 port, u32 qpn, u64 *macs, u32 max)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct hermon_mcg *group;
	u32 count = 0, n;

	mutex_lock(&table->lock);
	for (n = 0; n < table->num_buckets; n++) {
		list_for_each_entry(group, &table->buckets[n], chain) {
			const struct hermon_b0_key *key = (const void *)group->entry->gid;
			bool alone = group->members == 1 && hermon_mcg_find_member(group, qpn);

			if (count < max && group->protocol == HERMON_MGM_ETHERNET &&
			    key->port == port && !alone)
				macs[count++] = ether_addr_to_u64(key->mac);
		}
	}
	mutex_unlock(&table->lock);
	return count;
}
