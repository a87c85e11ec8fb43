// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware's answers as they came, in debugfs. They stay until the module goes,
 * so that the owner of a card that the probe has refused can still report it.
 */
#include <linux/debugfs.h>

#include "core/device.h"

static const struct {
	const char *name;
	enum hermon_command op;
	u32 in_mod;
} queries[] = {
	{ "query_fw",		HERMON_CMD_QUERY_FW },
	{ "query_dev_cap",	HERMON_CMD_QUERY_DEV_CAP },
	{ "query_port1",	HERMON_CMD_QUERY_PORT, 1 },
	{ "query_port2",	HERMON_CMD_QUERY_PORT, 2 },
	{ "query_func",		HERMON_CMD_QUERY_FUNC },
	{ "query_hca",		HERMON_CMD_QUERY_HCA },
	{ "query_adapter",	HERMON_CMD_QUERY_ADAPTER },
};

struct hermon_answers {
	struct list_head link;
	u64 address;
	struct debugfs_blob_wrapper blobs[ARRAY_SIZE(queries)];
	u8 data[ARRAY_SIZE(queries)][sizeof(struct hermon_init_hca)];
};

static struct dentry *root;
static DEFINE_MUTEX(all_lock);
static LIST_HEAD(all);

void hermon_debugfs_keep(struct hermon_card *card, enum hermon_command op, u32 in_mod,
			 const void *raw, size_t len)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(queries); i++) {
		if (queries[i].op != op || queries[i].in_mod != in_mod)
			continue;
		len = min(len, sizeof(card->answers->data[i]));
		memcpy(card->answers->data[i], raw, len);
		card->answers->blobs[i].size = len;
	}
}

static struct hermon_answers *find_or_make(struct pci_dev *pdev)
{
	struct hermon_answers *answers;
	struct dentry *dir;
	size_t i;

	list_for_each_entry(answers, &all, link)
		if (answers->address == hermon_pci_address(pdev))
			return answers;
	answers = kzalloc(sizeof(*answers), GFP_KERNEL);
	if (!answers)
		return NULL;
	answers->address = hermon_pci_address(pdev);
	list_add(&answers->link, &all);
	dir = debugfs_create_dir(pci_name(pdev), root);
	for (i = 0; i < ARRAY_SIZE(queries); i++) {
		answers->blobs[i].data = answers->data[i];
		debugfs_create_blob(queries[i].name, 0400, dir, &answers->blobs[i]);
	}
	return answers;
}

/* Each file is empty until its query has been answered. */
int hermon_debugfs_add(struct hermon_card *card)
{
	size_t i;

	mutex_lock(&all_lock);
	card->answers = find_or_make(card->pdev);
	mutex_unlock(&all_lock);
	if (!card->answers)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(queries); i++)
		card->answers->blobs[i].size = 0;
	return 0;
}

void hermon_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void hermon_debugfs_cleanup(void)
{
	struct hermon_answers *answers, *next;

	debugfs_remove(root);
	list_for_each_entry_safe(answers, next, &all, link)
		kfree(answers);
}
