// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules of managed steering. Firmware keeps them in the MGM, in a way that is not public, so
 * the driver counts each as a whole entry. Half of the entries are for multicast groups and the
 * interfaces' addresses. A quarter is for flows, which are the rules that programs ask for.
 * The rest is for ethtool's rules, promiscuous modes, and a rule that is to replace another.
 */

#include "core/fw.h"
#include "rule.h"

static size_t hermon_append_layer(void *mailbox, size_t len, const struct hermon_layer *head)
{
	size_t size = head->dwords * sizeof(__be32);

	/* The layer begins with its head, and is longer than that. */
	unsafe_memcpy(mailbox + len, head, size, "the length is that of the whole layer");
	return len + size;
}

static int hermon_rule_give(struct hermon_dev *dev, const struct hermon_rule *rule, u64 *handle,
			    u32 run, bool quiet)
{
	struct hermon_rule packed = { .header = rule->header };
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_FLOW_ATTACH, .in = &packed, .run = run, .quiet = quiet,
	};
	int err;

	cmd.in_len = hermon_append_layer(&packed, sizeof(rule->header), &rule->link.eth.head);
	cmd.in_len = hermon_append_layer(&packed, cmd.in_len, &rule->ipv4.head);
	cmd.in_len = hermon_append_layer(&packed, cmd.in_len, &rule->l4.head);
	cmd.in_mod = cmd.in_len / sizeof(__be32);
	err = hermon_cmd(dev, &cmd);
	if (!err)
		*handle = cmd.out_param;
	return err;
}

/**
 * hermon_rule_attach() - give firmware a rule that is not a program's
 * @dev: a device with managed steering
 * @rule: the rule
 * @handle: gets its handle
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_rule_attach(struct hermon_dev *dev, const struct hermon_rule *rule, u64 *handle)
{
	return hermon_rule_give(dev, rule, handle, 0, false);
}

/**
 * hermon_rule_detach() - undo hermon_rule_attach()
 * @dev: the device
 * @handle: the rule's handle
 *
 * If the rule stayed, the next QP with its QP's number would get its frames. So a refusal
 * is a fatal error.
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_rule_detach(struct hermon_dev *dev, u64 handle)
{
	hermon_cmd_destroy(dev, 0, HERMON_CMD_FLOW_DETACH, 0, handle);
}

/**
 * hermon_rule_replace() - put one rule in the place of another
 * @dev: the device
 * @rule: the new rule
 * @handle: has the old rule's handle, and gets the new one's
 *
 * The new rule is attached first, so that no frame is lost. If firmware has no room for
 * both, the old one goes first.
 *
 * Context: Sleeps.
 * Return: As hermon_cmd(). The old rule is gone in any case.
 */
int hermon_rule_replace(struct hermon_dev *dev, const struct hermon_rule *rule, u64 *handle)
{
	u64 old = *handle;
	int err = hermon_rule_give(dev, rule, handle, 0, true);

	hermon_rule_detach(dev, old);
	return err ? hermon_rule_attach(dev, rule, handle) : 0;
}

/**
 * hermon_flow_check_steering() - make sure that flows can be had, and say why if not
 * @dev: the device
 *
 * Context: Any.
 * Return: 0 or -EOPNOTSUPP.
 */
int hermon_flow_check_steering(struct hermon_dev *dev)
{
	if (hermon_has_managed_steering(dev))
		return 0;
	hermon_warn_ratelimited(dev, "flow rules need %s\n", dev->caps.managed_steering ?
				"the devlink parameter managed_steering, and a reload" :
				"managed steering, which this card's firmware lacks");
	return -EOPNOTSUPP;
}

/**
 * hermon_flow_attach() - give firmware a rule that a program has asked for
 * @dev: a device with managed steering
 * @run: the run of firmware of the program's context
 * @rule: the rule
 * @handle: gets its handle
 *
 * Context: Sleeps.
 * Return: -ENOMEM if there are too many flows; otherwise as hermon_cmd().
 */
int hermon_flow_attach(struct hermon_dev *dev, u32 run, const struct hermon_rule *rule, u64 *handle)
{
	int err;

	if (!atomic_add_unless(&dev->flows, 1, dev->profile.tables[HERMON_MGM].entries / 4))
		return -ENOMEM;
	err = hermon_rule_give(dev, rule, handle, run, true);
	if (err)
		atomic_dec(&dev->flows);
	return err;
}

/**
 * hermon_flow_detach() - undo hermon_flow_attach()
 * @dev: the device
 * @run: as there
 * @handle: the rule's handle
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_flow_detach(struct hermon_dev *dev, u32 run, u64 handle)
{
	hermon_cmd_destroy(dev, run, HERMON_CMD_FLOW_DETACH, 0, handle);
	atomic_dec(&dev->flows);
}
