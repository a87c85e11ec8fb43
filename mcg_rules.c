// SPDX-License-Identifier: GPL-2.0-only
/* Under managed steering the MGM is firmware's, and each member of a group takes a rule. */

#include <linux/etherdevice.h>

#include "mcg_rules.h"
#include "rule.h"

/**
 * struct hermon_mcg_member - one QP in one group
 * @link: in the table's list
 * @key: the group
 * @qpn: the QP
 * @block_loopback: as for hermon_mcg_attach()
 * @handle: of its rule
 */
struct hermon_mcg_member {
	struct list_head link;
	struct hermon_mcg_key key;
	u32 qpn;
	bool block_loopback;
	u64 handle;
};

static struct hermon_rule hermon_member_rule(const struct hermon_mcg_member *member)
{
	struct hermon_rule rule = hermon_new_rule(HERMON_RULE_MATCH, HERMON_PRIORITY_ADDRESSES,
						  member->key.port, member->qpn,
						  member->block_loopback ? 0 :
						  HERMON_RULE_LOOPBACK);

	if (member->key.protocol == HERMON_MGM_ETHERNET) {
		struct hermon_eth_layer *eth = hermon_rule_layer(&rule.link.eth, HERMON_LAYER_ETH);

		memcpy(eth->dmac, ((struct hermon_b0_key *)member->key.mgid)->mac, ETH_ALEN);
		eth_broadcast_addr(eth->dmac_mask);
	} else {
		struct hermon_ib_layer *ib = hermon_rule_layer(&rule.link.ib, HERMON_LAYER_IB);

		memcpy(ib->dgid, member->key.mgid, sizeof(ib->dgid));
		memset(ib->dgid_mask, 0xff, sizeof(ib->dgid_mask));
	}
	return rule;
}

/* Returns the member that is @qpn, or NULL. @others gets how many others the group has. */
static struct hermon_mcg_member *hermon_member_find(struct hermon_mcg_table *table,
						    const struct hermon_mcg_key *key, u32 qpn,
						    u32 *others)
{
	struct hermon_mcg_member *member, *found = NULL;

	lockdep_assert_held(&table->lock);
	*others = 0;
	list_for_each_entry(member, &table->rules, link) {
		if (member->key.protocol != key->protocol ||
		    memcmp(member->key.mgid, key->mgid, sizeof(key->mgid)))
			continue;
		if (member->qpn == qpn)
			found = member;
		else
			++*others;
	}
	return found;
}

/**
 * hermon_mcg_rules_attach() - hermon_mcg_attach() under managed steering
 * @dev: the device
 * @key: the group
 * @qpn: the QP
 * @block_loopback: as there
 *
 * Context: Sleeps. The caller holds the table's lock.
 * Return: As there; -EINVAL if the key has no port.
 */
int hermon_mcg_rules_attach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn,
			    bool block_loopback)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct hermon_mcg_member *member;
	struct hermon_rule rule;
	u32 others;
	int err;

	if (!key->port)
		return -EINVAL;
	if (hermon_member_find(table, key, qpn, &others))
		return 0;
	if (others == dev->profile.qps_per_group ||
	    atomic_read(&table->members) == dev->profile.mcast_members)
		return -ENOMEM;
	member = kmalloc(sizeof(*member), GFP_NOIO);
	if (!member)
		return -ENOMEM;
	*member = (struct hermon_mcg_member) {
		.key = *key, .qpn = qpn, .block_loopback = block_loopback,
	};
	rule = hermon_member_rule(member);
	err = hermon_rule_attach(dev, &rule, &member->handle);
	if (err) {
		kfree(member);
		return err;
	}
	list_add(&member->link, &table->rules);
	atomic_inc(&table->members);
	atomic_add(!others, &table->groups);
	return 0;
}

/**
 * hermon_mcg_rules_detach() - hermon_mcg_detach() under managed steering
 * @dev: the device
 * @key: the group
 * @qpn: the QP
 *
 * Context: Sleeps. The caller holds the table's lock.
 * Return: As there.
 */
int hermon_mcg_rules_detach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn)
{
	struct hermon_mcg_table *table = dev->mcg;
	struct hermon_mcg_member *member;
	u32 others;

	member = hermon_member_find(table, key, qpn, &others);
	if (!member)
		return -EINVAL;
	hermon_rule_detach(dev, member->handle);
	list_del(&member->link);
	kfree(member);
	atomic_dec(&table->members);
	atomic_sub(!others, &table->groups);
	return 0;
}

/**
 * hermon_mcg_rules_replace() - hermon_mcg_replace() under managed steering
 * @dev: the device
 * @old_qpn: the QP to detach
 * @new_qpn: the QP to attach
 *
 * A rule cannot be changed. So a frame that comes just then can reach both QPs.
 *
 * Context: Sleeps. The caller holds the table's lock.
 */
void hermon_mcg_rules_replace(struct hermon_dev *dev, u32 old_qpn, u32 new_qpn)
{
	struct hermon_mcg_member *member;

	lockdep_assert_held(&dev->mcg->lock);
	list_for_each_entry(member, &dev->mcg->rules, link) {
		struct hermon_rule rule;

		if (member->qpn != old_qpn)
			continue;
		member->qpn = new_qpn;
		rule = hermon_member_rule(member);
		if (hermon_rule_replace(dev, &rule, &member->handle))
			hermon_set_fatal_error(dev, "FLOW_ATTACH failed for QP %#x", new_qpn);
	}
}

/**
 * hermon_mcg_rules_replay() - hermon_mcg_replay() under managed steering
 * @dev: the device
 *
 * Context: Sleeps. The caller holds the table's lock.
 * Return: As there.
 */
int hermon_mcg_rules_replay(struct hermon_dev *dev)
{
	struct hermon_mcg_member *member;
	int err;

	lockdep_assert_held(&dev->mcg->lock);
	list_for_each_entry(member, &dev->mcg->rules, link) {
		struct hermon_rule rule = hermon_member_rule(member);

		err = hermon_rule_attach(dev, &rule, &member->handle);
		if (err)
			return err;
	}
	return 0;
}

/**
 * hermon_mcg_rules_cleanup() - forget the members that nobody has detached
 * @dev: a device that has no QPs left
 *
 * Context: Any.
 */
void hermon_mcg_rules_cleanup(struct hermon_dev *dev)
{
	struct hermon_mcg_member *member, *next;

	list_for_each_entry_safe(member, next, &dev->mcg->rules, link)
		kfree(member);
}
