// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicast groups. The card looks them up in a chained hash table, whose hash
 * it chooses and whose chains the driver keeps. With a copy of each entry here,
 * nothing is read back, and leaving a group needs no memory.
 */
#include "ib/objects.h"

struct group {
	struct list_head chain;		/* in the card's order; the first is in the bucket */
	u32 index, members;
	struct hermon_mgm *entry;
};

struct hermon_mcast {
	struct mutex lock;		/* everything; held across commands */
	u32 num_buckets;
	struct list_head buckets[];
};

int hermon_mcast_init(struct hermon_dev *dev)
{
	u32 n = dev->profile.tables[HERMON_MGM].reserved;

	dev->mcast = kvzalloc(struct_size(dev->mcast, buckets, n), GFP_KERNEL);
	if (!dev->mcast)
		return -ENOMEM;
	mutex_init(&dev->mcast->lock);
	dev->mcast->num_buckets = n;
	while (n--)
		INIT_LIST_HEAD(&dev->mcast->buckets[n]);
	return 0;
}

static void free_group(struct hermon_dev *dev, struct group *group)
{
	if (group->index >= dev->mcast->num_buckets)
		hermon_pool_free(dev, &dev->mgms, group->index);
	hermon_count(dev, HERMON_USED_GROUPS, -1);
	list_del(&group->chain);
	kfree(group->entry);
	kfree(group);
}

/* Groups are left only if a kernel consumer destroyed a QP that was still attached. */
void hermon_mcast_cleanup(struct hermon_dev *dev)
{
	struct group *group, *next;
	u32 n;

	for (n = 0; n < dev->mcast->num_buckets; n++)
		list_for_each_entry_safe(group, next, &dev->mcast->buckets[n], chain)
			free_group(dev, group);
	kvfree(dev->mcast);
}

static int write_group(struct hermon_dev *dev, struct group *group, u32 index, u32 next)
{
	group->entry->next = be32_encode_bits(next, HERMON_MGM_NEXT);
	group->entry->members = cpu_to_be32(group->members);
	return hermon_fw_give(dev, HERMON_CMD_WRITE_MCG, index, group->entry,
			      struct_size(group->entry, qpn, group->members));
}

static u32 next_index(struct list_head *bucket, struct group *group)
{
	return list_is_last(&group->chain, bucket) ? 0 : list_next_entry(group, chain)->index;
}

static struct group *find_group(struct list_head *bucket, const union ib_gid *gid)
{
	struct group *group;

	list_for_each_entry(group, bucket, chain)
		if (!memcmp(group->entry->gid, gid, sizeof(*gid)))
			return group;
	return NULL;
}

static __be32 *find_member(struct group *group, const struct hermon_qp *qp)
{
	u32 i;

	for (i = 0; group && i < group->members; i++)
		if (be32_get_bits(group->entry->qpn[i], HERMON_24BIT) == qp->queue.number)
			return &group->entry->qpn[i];
	return NULL;
}

static struct list_head *bucket_for(struct hermon_dev *dev, const union ib_gid *gid)
{
	struct hermon_cmd cmd = { .op = HERMON_CMD_MGID_HASH, .in = gid, .in_len = sizeof(*gid) };
	int err = hermon_cmd(dev, &cmd);
	u16 hash = cmd.out_param;

	if (err)
		return ERR_PTR(err);
	if (hash >= dev->mcast->num_buckets) {
		hermon_warn(dev, "MGID_HASH gave %u, which is no bucket\n", hash);
		return ERR_PTR(-EIO);
	}
	return &dev->mcast->buckets[hash];
}

static struct group *add_group(struct hermon_dev *dev, struct list_head *bucket,
			       const union ib_gid *gid)
{
	struct group *group;
	int err = -ENOMEM;

	if (atomic64_read(&dev->usage[HERMON_USED_GROUPS]) == dev->profile.mcast_groups)
		return ERR_PTR(err);
	group = kzalloc(sizeof(*group), GFP_KERNEL);
	if (!group)
		return ERR_PTR(err);
	group->index = bucket - dev->mcast->buckets;
	group->entry = kzalloc(dev->profile.tables[HERMON_MGM].entry_size, GFP_KERNEL);
	if (group->entry)
		err = list_empty(bucket) ? 0 : hermon_pool_alloc(dev, &dev->mgms, &group->index);
	if (err) {
		kfree(group->entry);
		kfree(group);
		return ERR_PTR(err);
	}
	memcpy(group->entry->gid, gid, sizeof(*gid));
	list_add_tail(&group->chain, bucket);
	hermon_count(dev, HERMON_USED_GROUPS, 1);
	return group;
}

static int join(struct hermon_dev *dev, struct list_head *bucket, struct group *group,
		const struct hermon_qp *qp)
{
	bool blocked = qp->create_flags & IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	int err;

	if (group->members == dev->profile.qps_per_group)
		return -ENOMEM;
	group->entry->qpn[group->members++] =
		cpu_to_be32(qp->queue.number | (blocked ? HERMON_MGM_NO_LOOPBACK : 0));
	err = write_group(dev, group, group->index, next_index(bucket, group));
	/* A new entry is whole before anything points to it. */
	if (!err && group->members == 1 && !list_is_first(&group->chain, bucket)) {
		struct group *before = list_prev_entry(group, chain);

		err = write_group(dev, before, before->index, group->index);
	}
	if (!err)
		hermon_count(dev, HERMON_USED_MEMBERS, 1);
	else if (!--group->members)
		free_group(dev, group);
	return err;
}

int hermon_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hermon_dev *dev = to_hdev(ibqp->device);
	struct list_head *bucket = bucket_for(dev, gid);
	struct group *group;
	int err = 0;

	if (IS_ERR(bucket))
		return PTR_ERR(bucket);
	mutex_lock(&dev->mcast->lock);
	group = find_group(bucket, gid) ?: add_group(dev, bucket, gid);
	if (IS_ERR(group))
		err = PTR_ERR(group);
	else if (!find_member(group, to_hqp(ibqp)))
		err = join(dev, bucket, group, to_hqp(ibqp));
	mutex_unlock(&dev->mcast->lock);
	return err;
}

/* Each case is one write, so the card never sees a broken chain. */
static int rewrite(struct hermon_dev *dev, struct list_head *bucket, struct group *group)
{
	struct group *other;

	if (!group->members)
		memset(group->entry->gid, 0, sizeof(group->entry->gid));
	if (group->members || list_is_singular(bucket))
		return write_group(dev, group, group->index, next_index(bucket, group));
	if (!list_is_first(&group->chain, bucket)) {
		other = list_prev_entry(group, chain);
		return write_group(dev, other, other->index, next_index(bucket, group));
	}
	/* An empty bucket would hide its chain, so the second group moves in. */
	other = list_next_entry(group, chain);
	swap(group->index, other->index);
	return write_group(dev, other, other->index, next_index(bucket, other));
}

/* Searches every bucket, because a dead card gives no hash and the QP must still get out. */
int hermon_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hermon_dev *dev = to_hdev(ibqp->device);
	struct hermon_mcast *mcast = dev->mcast;
	struct list_head *bucket = mcast->buckets;
	struct group *group = NULL;
	__be32 *member;

	mutex_lock(&mcast->lock);
	for (; bucket < mcast->buckets + mcast->num_buckets; bucket++) {
		group = find_group(bucket, gid);
		if (group)
			break;
	}
	member = find_member(group, to_hqp(ibqp));
	if (member) {
		*member = group->entry->qpn[--group->members];
		hermon_count(dev, HERMON_USED_MEMBERS, -1);
		/* The QP's number will be used again, by someone who must not get this group. */
		if (rewrite(dev, bucket, group))
			hermon_kill(dev, "it will not take a QP out of a multicast group");
		if (!group->members)
			free_group(dev, group);
	}
	mutex_unlock(&mcast->lock);
	return member ? 0 : -EINVAL;
}
