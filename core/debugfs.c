// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware's raw answers to the capability queries, in debugfs. The files stay until the
 * module is unloaded, so that "hermonctl report" also works for a card whose probe has failed.
 */
#include <linux/debugfs.h>

#include "core/debugfs.h"

static const struct {
	const char *name;
	enum hermon_command op;
	u32 in_mod;
} hermon_queries[] = {
	{ "query_fw",		HERMON_CMD_QUERY_FW },
	{ "query_dev_cap",	HERMON_CMD_QUERY_DEV_CAP },
	{ "query_port1",	HERMON_CMD_QUERY_PORT, 1 },
	{ "query_port2",	HERMON_CMD_QUERY_PORT, 2 },
	{ "query_func",		HERMON_CMD_QUERY_FUNC },
	{ "query_hca",		HERMON_CMD_QUERY_HCA },
	{ "query_adapter",	HERMON_CMD_QUERY_ADAPTER },
};

/* The files of one PCI address. QUERY_HCA has the longest answer. */
struct hermon_saved_mailboxes {
	struct list_head link;
	u64 address;
	struct debugfs_blob_wrapper blobs[ARRAY_SIZE(hermon_queries)];
	u8 data[ARRAY_SIZE(hermon_queries)][sizeof(struct hermon_init_hca)];
};

static struct dentry *hermon_debugfs_root;
static DEFINE_MUTEX(hermon_debugfs_lock);	/* protects hermon_debugfs_cards */
static LIST_HEAD(hermon_debugfs_cards);

/**
 * hermon_debugfs_save() - keep firmware's answer to a query, if the query has a file
 * @pci: a function for which hermon_debugfs_add() has succeeded
 * @op: the query's opcode
 * @in_mod: its input modifier
 * @raw: its output mailbox
 * @len: bytes at @raw
 *
 * Context: While the HCA is being started.
 */
void hermon_debugfs_save(struct hermon_pci *pci, enum hermon_command op, u32 in_mod,
			 const void *raw, size_t len)
{
	struct hermon_saved_mailboxes *saved = pci->mailboxes;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hermon_queries); i++) {
		if (hermon_queries[i].op != op || hermon_queries[i].in_mod != in_mod)
			continue;
		len = min(len, sizeof(saved->data[i]));
		memcpy(saved->data[i], raw, len);
		saved->blobs[i].size = len;
	}
}

static struct hermon_saved_mailboxes *hermon_debugfs_find_or_create(struct pci_dev *pdev)
{
	struct hermon_saved_mailboxes *saved;
	struct dentry *dir;
	size_t i;

	lockdep_assert_held(&hermon_debugfs_lock);
	list_for_each_entry(saved, &hermon_debugfs_cards, link)
		if (saved->address == hermon_pci_address(pdev))
			return saved;

	saved = kzalloc(sizeof(*saved), GFP_KERNEL);
	if (!saved)
		return NULL;
	saved->address = hermon_pci_address(pdev);
	list_add(&saved->link, &hermon_debugfs_cards);
	dir = debugfs_create_dir(pci_name(pdev), hermon_debugfs_root);
	for (i = 0; i < ARRAY_SIZE(hermon_queries); i++) {
		saved->blobs[i].data = saved->data[i];
		debugfs_create_blob(hermon_queries[i].name, 0400, dir, &saved->blobs[i]);
	}
	return saved;
}

/**
 * hermon_debugfs_add() - give a function its files, each empty until its query is answered
 * @pci: the function that is being probed
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_debugfs_add(struct hermon_pci *pci)
{
	size_t i;

	mutex_lock(&hermon_debugfs_lock);
	pci->mailboxes = hermon_debugfs_find_or_create(pci->pdev);
	mutex_unlock(&hermon_debugfs_lock);
	if (!pci->mailboxes)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(hermon_queries); i++)
		pci->mailboxes->blobs[i].size = 0;
	return 0;
}

/**
 * hermon_debugfs_init() - create the module's directory
 *
 * Context: Module load.
 */
void hermon_debugfs_init(void)
{
	hermon_debugfs_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

/**
 * hermon_debugfs_cleanup() - remove the module's directory, with every card's files
 *
 * Context: Module unload.
 */
void hermon_debugfs_cleanup(void)
{
	struct hermon_saved_mailboxes *saved, *next;

	debugfs_remove(hermon_debugfs_root);
	list_for_each_entry_safe(saved, next, &hermon_debugfs_cards, link)
		kfree(saved);
}
