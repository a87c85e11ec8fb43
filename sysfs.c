// SPDX-License-Identifier: GPL-2.0-only
/* Files under /sys/class/infiniband/DEVICE. Documentation/ABI describes them. */
#include "objects.h"

static struct hermon_dev *from_device(struct device *device)
{
	return rdma_device_to_drv_device(device, struct hermon_dev, ibdev);
}

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "MT%u\n", from_device(device)->pdev->device);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", from_device(device)->hw_rev);
}
static DEVICE_ATTR_RO(hw_rev);

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", from_device(device)->caps.board_id);
}
static DEVICE_ATTR_RO(board_id);

static struct attribute *device_attrs[] = {
	&dev_attr_hca_type.attr, &dev_attr_hw_rev.attr, &dev_attr_board_id.attr, NULL
};

const struct attribute_group hermon_device_group = { .attrs = device_attrs };

enum table_file { SHOW_ENTRY_SIZE, SHOW_ENTRIES, SHOW_RESERVED, SHOW_MAPPED, TABLE_FILES };

struct table_attr {
	struct kobj_attribute attr;
	struct hermon_table *table;
	unsigned int parts;		/* the cMPT is shown as one table */
	enum table_file file;
};

struct hermon_icm_dir {
	struct kobject *kobj;
	struct table_dir {
		struct attribute_group group;
		struct attribute *attrs[TABLE_FILES + 1];
		struct table_attr files[TABLE_FILES];
	} tables[HERMON_CMPT + 1];
};

static ssize_t table_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct table_attr *a = container_of(attr, struct table_attr, attr);
	struct hermon_table *table;
	u64 value = 0;

	if (a->file == SHOW_ENTRY_SIZE)
		return sysfs_emit(buf, "%u\n", a->table->layout->entry_size);
	for (table = a->table; table < a->table + a->parts; table++) {
		mutex_lock(&table->lock);
		value += a->file == SHOW_ENTRIES ? table->layout->entries :
			 a->file == SHOW_RESERVED ? table->layout->reserved : table->mapped_bytes;
		mutex_unlock(&table->lock);
	}
	return sysfs_emit(buf, "%llu\n", value);
}

static int add_table(struct hermon_dev *dev, enum hermon_table_id id)
{
	static const char * const tables[] = {
		[HERMON_QPC] = "qpc",	[HERMON_ALTC] = "altc",	[HERMON_AUXC] = "auxc",
		[HERMON_CQC] = "cqc",	[HERMON_SRQC] = "srqc",	[HERMON_RDMARC] = "rdmarc",
		[HERMON_EQC] = "eqc",	[HERMON_MTT] = "mtt",	[HERMON_DMPT] = "dmpt",
		[HERMON_MGM] = "mgm",	[HERMON_CMPT] = "cmpt",
	};
	static const char * const files[] = { "entry_size", "entries", "reserved", "mapped_bytes" };
	struct table_dir *dir = &dev->icm_dir->tables[id];
	enum table_file file;

	for (file = 0; file < TABLE_FILES; file++) {
		dir->files[file] = (struct table_attr) {
			.attr = { { .name = files[file], .mode = 0444 }, .show = table_show },
			.table = &dev->tables[id],
			.parts = id == HERMON_CMPT ? HERMON_CMPT_PARTS : 1,
			.file = file,
		};
		dir->attrs[file] = &dir->files[file].attr.attr;
		sysfs_attr_init(dir->attrs[file]);
	}
	dir->group = (struct attribute_group) { .name = tables[id], .attrs = dir->attrs };
	return sysfs_create_group(dev->icm_dir->kobj, &dir->group);
}

void hermon_sysfs_remove(struct hermon_dev *dev)
{
	/* Removes all below it too, and waits for readers. */
	kobject_del(dev->icm_dir->kobj);
	kobject_put(dev->icm_dir->kobj);
	kvfree(dev->icm_dir);
}

/* The core takes one flat group from a driver, so directories are added after registration. */
int hermon_sysfs_add(struct hermon_dev *dev)
{
	int id, err;

	dev->icm_dir = kvzalloc(sizeof(*dev->icm_dir), GFP_KERNEL);
	if (!dev->icm_dir)
		return -ENOMEM;
	dev->icm_dir->kobj = kobject_create_and_add("icm", &dev->ibdev.dev.kobj);
	err = dev->icm_dir->kobj ? 0 : -ENOMEM;
	for (id = 0; !err && id <= HERMON_CMPT; id++)
		err = add_table(dev, id);
	if (err)
		hermon_sysfs_remove(dev);
	return err;
}
