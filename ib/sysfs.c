// SPDX-License-Identifier: GPL-2.0-only
/* Files under /sys/class/infiniband/DEVICE. Documentation/ABI describes them. */
#include "ib/objects.h"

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

static ssize_t show_state(const struct hermon_card *card, char *buf)
{
	static const char * const states[] = {
		[HERMON_STARTING] = "starting",		[HERMON_RUNNING] = "running",
		[HERMON_RECOVERING] = "recovering",	[HERMON_FAILED] = "failed",
	};

	return sysfs_emit(buf, "%s\n", states[READ_ONCE(card->state)]);
}

static ssize_t state_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return show_state(from_device(device)->card, buf);
}
static DEVICE_ATTR_RO(state);

static struct attribute *device_attrs[] = {
	&dev_attr_hca_type.attr, &dev_attr_hw_rev.attr, &dev_attr_board_id.attr,
	&dev_attr_state.attr, NULL
};

const struct attribute_group hermon_device_group = { .attrs = device_attrs };

/* The PCI function has it too, because a card that does not start has no RDMA device. */
static ssize_t hermon_state_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return show_state(dev_get_drvdata(device), buf);
}
static DEVICE_ATTR_RO(hermon_state);

static struct attribute *pci_attrs[] = { &dev_attr_hermon_state.attr, NULL };
static const struct attribute_group pci_group = { .attrs = pci_attrs };
const struct attribute_group *hermon_pci_groups[] = { &pci_group, NULL };

/* A file with one number, which @get works out from the device and @arg. */
struct number {
	struct device_attribute attr;
	u64 (*get)(struct hermon_dev *dev, size_t arg);
	size_t arg;
};

static ssize_t number_show(struct device *device, struct device_attribute *attr, char *buf)
{
	const struct number *number = container_of(attr, struct number, attr);

	return sysfs_emit(buf, "%llu\n", number->get(from_device(device), number->arg));
}

static u64 get_u16(struct hermon_dev *dev, size_t offset)
{
	return *(u16 *)((void *)dev + offset);
}

static u64 get_u32(struct hermon_dev *dev, size_t offset)
{
	return *(u32 *)((void *)dev + offset);
}

static u64 get_u64(struct hermon_dev *dev, size_t offset)
{
	return *(u64 *)((void *)dev + offset);
}

#define NUMBER(name, get, arg)	\
	(&((struct number) { __ATTR(name, 0444, number_show, NULL), get, arg }).attr.attr)
#define IS_WIDE(member, type)	(sizeof_field(struct hermon_dev, member) == sizeof(type))
#define MEMBER(name, member)								\
	NUMBER(name, IS_WIDE(member, u64) ? get_u64 : IS_WIDE(member, u32) ? get_u32 : get_u16, \
	       offsetof(struct hermon_dev, member))

static ssize_t flags_show(struct device *device, struct device_attribute *attr, char *buf)
{
#define FLAG(name, flag)	{ #name, HERMON_CAP_##flag }
#define MM_FLAG(name, flag)	{ #name, 0, HERMON_BMME_##flag }
	static const struct {
		const char *name;
		u64 flag;
		u32 mm_flag;
	} known[] = {
		FLAG(rc, RC), FLAG(uc, UC), FLAG(ud, UD), FLAG(xrc, XRC), FLAG(srq, SRQ),
		FLAG(ipoib_csum, IPOIB_CSUM), FLAG(pkey_counter, PKEY_COUNTER),
		FLAG(qkey_counter, QKEY_COUNTER), FLAG(dpdp, DPDP),
		FLAG(big_lso_header, BIG_LSO_HEADER), FLAG(mw, MW), FLAG(apm, APM),
		FLAG(atomic, ATOMIC), FLAG(av_port_check, AV_PORT_CHECK), FLAG(ud_mcast, UD_MCAST),
		FLAG(uc_steering, UC_STEERING), FLAG(mc_steering, MC_STEERING),
		FLAG(counters, COUNTERS), FLAG(port_mgmt_event, PORT_MGMT_EVENT),
		FLAG(eqe64, EQE64), FLAG(cqe64, CQE64),
		MM_FLAG(mw_type2, MW_TYPE2), MM_FLAG(mw_type2b, MW_TYPE2B),
		MM_FLAG(local_inv, LOCAL_INV), MM_FLAG(remote_inv, REMOTE_INV),
		MM_FLAG(reserved_lkey, RESERVED_LKEY), MM_FLAG(fast_reg, FAST_REG),
	};
	const struct hermon_caps *caps = &from_device(device)->caps;
	int len = 0, i;

	for (i = 0; i < ARRAY_SIZE(known); i++)
		if ((caps->flags & known[i].flag) || (caps->mm_flags & known[i].mm_flag))
			len += sysfs_emit_at(buf, len, "%s%s", len ? " " : "", known[i].name);
	return len + sysfs_emit_at(buf, len, "\n");
}
static DEVICE_ATTR_RO(flags);

static u64 get_flag(struct hermon_dev *dev, size_t flag)
{
	return !!(dev->caps.flags & flag);
}

#define CAP(name)	MEMBER(name, caps.name)

static struct attribute *caps_attrs[] = {
	CAP(cmd_interface_rev), CAP(max_commands), CAP(fw_pages),
	CAP(num_ports), NUMBER(dpdp, get_flag, HERMON_CAP_DPDP), &dev_attr_flags.attr,
	CAP(qpc_entry_size), CAP(altc_entry_size), CAP(auxc_entry_size), CAP(rdmarc_entry_size),
	CAP(cqc_entry_size), CAP(srqc_entry_size), CAP(eqc_entry_size), CAP(mtt_entry_size),
	CAP(dmpt_entry_size), CAP(cmpt_entry_size),
	CAP(reserved_qps), CAP(reserved_srqs), CAP(reserved_cqs), CAP(reserved_eqs),
	CAP(reserved_mtts), CAP(reserved_mrws), CAP(reserved_uars), CAP(reserved_pds),
	CAP(reserved_lkey),
	CAP(max_qps), CAP(max_srqs), CAP(max_cqs), CAP(max_eqs), CAP(max_mpts), CAP(max_pds),
	CAP(max_mcgs), CAP(max_icm_size), CAP(max_sq_desc_size), CAP(max_rq_desc_size),
	CAP(core_clock_khz), CAP(cqe_size), CAP(eqe_size), CAP(counter_bits),
	NULL
};

static const struct hermon_pool *pool_at(struct hermon_dev *dev, size_t offset)
{
	return (void *)dev + offset;
}

static u64 get_pool_size(struct hermon_dev *dev, size_t offset)
{
	return hermon_pool_size(pool_at(dev, offset));
}

static u64 get_max_mtt(struct hermon_dev *dev, size_t unused)
{
	return hermon_max_mtt(dev);
}

/* What a process can have on any kind of QP: UD has the least room. Each block has a header. */
static u64 get_max_inline(struct hermon_dev *dev, size_t unused)
{
	u32 room = round_down(dev->caps.max_sq_desc_size, HERMON_SEG_SIZE) -
		   sizeof(struct hermon_ctrl_seg) - sizeof(struct hermon_ud_seg);

	return room - DIV_ROUND_UP(room, HERMON_WQEBB_SIZE) * sizeof(__be32);
}

/* The core's copy of query_device, so that these are equal to verbs. */
#define LIMIT(name)	MEMBER(name, ibdev.attrs.name)

static struct attribute *limits_attrs[] = {
	LIMIT(max_qp), LIMIT(max_qp_wr), LIMIT(max_send_sge), LIMIT(max_recv_sge),
	MEMBER(max_sge, ibdev.attrs.max_send_sge), LIMIT(max_sge_rd),
	NUMBER(max_inline_data, get_max_inline, 0),
	LIMIT(max_qp_rd_atom), LIMIT(max_res_rd_atom), LIMIT(max_qp_init_rd_atom),
	LIMIT(max_srq), LIMIT(max_srq_wr), LIMIT(max_srq_sge), LIMIT(max_cq), LIMIT(max_cqe),
	NUMBER(max_eq, get_pool_size, offsetof(struct hermon_dev, eqs)),
	MEMBER(num_comp_vectors, num_comp_vectors),
	LIMIT(max_mr), LIMIT(max_mw), LIMIT(max_mr_size), NUMBER(max_mtt, get_max_mtt, 0),
	MEMBER(max_fast_reg_pages, ibdev.attrs.max_fast_reg_page_list_len),
	LIMIT(max_pd), LIMIT(max_ah), LIMIT(max_pkeys),
	LIMIT(max_mcast_grp), LIMIT(max_mcast_qp_attach), LIMIT(max_total_mcast_qp_attach),
	NULL
};

static u64 get_pool_used(struct hermon_dev *dev, size_t offset)
{
	return atomic_read(&pool_at(dev, offset)->used);
}

static u64 get_usage(struct hermon_dev *dev, size_t what)
{
	return atomic64_read(&dev->usage[what]);
}

static u64 get_pressure(struct hermon_dev *dev, size_t unused)
{
	return hermon_pressure(dev);
}

static u64 get_largest_range(struct hermon_dev *dev, size_t unused)
{
	u32 count;

	mutex_lock(&dev->mtt_lock);
	count = hermon_extent_largest(&dev->mtts);
	mutex_unlock(&dev->mtt_lock);
	return count;
}

#define POOL(name, pool)	NUMBER(name, get_pool_used, offsetof(struct hermon_dev, pool))
#define USAGE(name, what)	NUMBER(name, get_usage, HERMON_##what)

static struct attribute *usage_attrs[] = {
	POOL(cur_qp, qps), POOL(cur_cq, cqs), POOL(cur_srq, srqs), POOL(cur_eq, eqs),
	POOL(cur_pd, pds), USAGE(cur_ah, USED_AHS), USAGE(cur_mr, USED_MRS),
	USAGE(cur_fast_reg_mr, USED_FAST_MRS), USAGE(cur_mw, USED_MWS), USAGE(cur_mtt, USED_MTTS),
	USAGE(cur_mcast_grp, USED_GROUPS), USAGE(cur_qp_attached_mcast_grp, USED_MEMBERS),
	USAGE(registered_bytes, REGISTERED_BYTES), USAGE(memory_bytes, DMA_BYTES),
	MEMBER(aux_bytes, aux_area.size),
	NUMBER(reg_pressure, get_pressure, 0), NUMBER(largest_free_mtt, get_largest_range, 0),
	NULL
};

#define GROUP(dir, files)	(&(const struct attribute_group) { .name = #dir, .attrs = files })

static const struct attribute_group *number_groups[] = {
	GROUP(caps, caps_attrs), GROUP(limits, limits_attrs), GROUP(usage, usage_attrs), NULL
};

struct table_file {
	struct kobj_attribute attr;
	enum hermon_table_id id;
	enum { SHOW_ENTRY_SIZE, SHOW_ENTRIES, SHOW_RESERVED, SHOW_MAPPED } what;
};

static ssize_t table_show(struct kobject *icm, struct kobj_attribute *attr, char *buf)
{
	const struct table_file *file = container_of(attr, struct table_file, attr);
	const struct hermon_table *table = &from_device(kobj_to_dev(icm->parent))->tables[file->id];
	/* The cMPT is shown as one table. */
	int parts = file->id == HERMON_CMPT ? HERMON_CMPT_PARTS : 1;
	u64 value = 0;

	if (file->what == SHOW_ENTRY_SIZE)
		return sysfs_emit(buf, "%u\n", table->layout->entry_size);
	for (; parts--; table++)
		value += file->what == SHOW_ENTRIES ? table->layout->entries :
			 file->what == SHOW_RESERVED ? table->layout->reserved :
						       READ_ONCE(table->mapped_bytes);
	return sysfs_emit(buf, "%llu\n", value);
}

#define TABLE_FILE(name, id, what)	\
	(&((struct table_file) { __ATTR(name, 0444, table_show, NULL), id, what }).attr.attr)
#define TABLE(name, id)									\
	GROUP(name, ((struct attribute *[]) {						\
		TABLE_FILE(entry_size, id, SHOW_ENTRY_SIZE),				\
		TABLE_FILE(entries, id, SHOW_ENTRIES),					\
		TABLE_FILE(reserved, id, SHOW_RESERVED),				\
		TABLE_FILE(mapped_bytes, id, SHOW_MAPPED), NULL }))

static const struct attribute_group *table_groups[] = {
	TABLE(qpc, HERMON_QPC), TABLE(altc, HERMON_ALTC), TABLE(auxc, HERMON_AUXC),
	TABLE(rdmarc, HERMON_RDMARC), TABLE(cqc, HERMON_CQC), TABLE(srqc, HERMON_SRQC),
	TABLE(eqc, HERMON_EQC), TABLE(mtt, HERMON_MTT), TABLE(dmpt, HERMON_DMPT),
	TABLE(mgm, HERMON_MGM), TABLE(cmpt, HERMON_CMPT), NULL
};

/* The core takes one flat group from a driver, so directories are added after registration. */
int hermon_sysfs_add(struct hermon_dev *dev)
{
	struct kobject *top = &dev->ibdev.dev.kobj;
	int err;

	dev->icm_dir = kobject_create_and_add("icm", top);
	if (!dev->icm_dir)
		return -ENOMEM;
	err = sysfs_create_groups(dev->icm_dir, table_groups) ?:
	      sysfs_create_groups(top, number_groups);
	if (err)
		kobject_put(dev->icm_dir);
	return err;
}

void hermon_sysfs_remove(struct hermon_dev *dev)
{
	sysfs_remove_groups(&dev->ibdev.dev.kobj, number_groups);
	/* Removes all below it too, and waits for readers. */
	kobject_del(dev->icm_dir);
	kobject_put(dev->icm_dir);
}
