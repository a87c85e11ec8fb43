// SPDX-License-Identifier: GPL-2.0-only
/* The driver's files under /sys/class/infiniband/DEVICE. Documentation/ABI describes them. */
#include "ib/sysfs.h"
#include "mcg.h"

static struct hermon_ib_dev *hermon_ib_from_device(struct device *device)
{
	return rdma_device_to_drv_device(device, struct hermon_ib_dev, ibdev);
}

/* DEVICE_ATTR_RO() would demand a function without the driver's prefix. */
#define HERMON_IB_ATTR_RO(name)						\
	struct device_attribute hermon_ib_attr_##name =			\
		__ATTR(name, 0444, hermon_ib_##name##_show, NULL)

static ssize_t hermon_ib_hca_type_show(struct device *device, struct device_attribute *attr,
				       char *buf)
{
	return sysfs_emit(buf, "MT%u\n", hermon_ib_from_device(device)->dev->pdev->device);
}

static ssize_t hermon_ib_hw_rev_show(struct device *device, struct device_attribute *attr,
				     char *buf)
{
	return sysfs_emit(buf, "%x\n", hermon_ib_from_device(device)->hw_rev);
}

static ssize_t hermon_ib_board_id_show(struct device *device, struct device_attribute *attr,
				       char *buf)
{
	return sysfs_emit(buf, "%s\n", hermon_ib_from_device(device)->dev->caps.board_id);
}

static ssize_t hermon_ib_state_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  hermon_state_name(hermon_ib_from_device(device)->dev->history));
}

static HERMON_IB_ATTR_RO(hca_type);
static HERMON_IB_ATTR_RO(hw_rev);
static HERMON_IB_ATTR_RO(board_id);
static HERMON_IB_ATTR_RO(state);

static struct attribute *hermon_ib_device_attrs[] = {
	&hermon_ib_attr_hca_type.attr,
	&hermon_ib_attr_hw_rev.attr,
	&hermon_ib_attr_board_id.attr,
	&hermon_ib_attr_state.attr,
	NULL
};

const struct attribute_group hermon_ib_device_group = { .attrs = hermon_ib_device_attrs };

static ssize_t hermon_ib_flags_show(struct device *device, struct device_attribute *attr, char *buf)
{
#define FLAG(name, flag)	{ #name, HERMON_CAP_##flag }
#define BMME(name, flag)	{ #name, 0, HERMON_BMME_##flag }
	static const struct {
		const char *name;
		u64 flag;
		u32 bmme_flag;
	} known[] = {
		FLAG(rc, RC), FLAG(uc, UC), FLAG(ud, UD), FLAG(xrc, XRC), FLAG(srq, SRQ),
		FLAG(ipoib_csum, IPOIB_CSUM), FLAG(pkey_counter, PKEY_COUNTER),
		FLAG(qkey_counter, QKEY_COUNTER), FLAG(dpdp, DPDP),
		FLAG(big_lso_header, BIG_LSO_HEADER), FLAG(mw, MW), FLAG(apm, APM),
		FLAG(atomic, ATOMIC), FLAG(av_port_check, AV_PORT_CHECK), FLAG(ud_mcast, UD_MCAST),
		FLAG(uc_steering, UC_STEERING), FLAG(mc_steering, MC_STEERING),
		FLAG(counters, COUNTERS), FLAG(port_mgmt_event, PORT_MGMT_EVENT),
		FLAG(roce, ROCE), BMME(roce_v2, ROCE_V2),
		FLAG(eqe64, EQE64), FLAG(cqe64, CQE64),
		BMME(mw_type2, MW_TYPE2), BMME(mw_type2b, MW_TYPE2B),
		BMME(local_inv, LOCAL_INV), BMME(remote_inv, REMOTE_INV),
		BMME(reserved_lkey, RESERVED_LKEY), BMME(fast_reg, FAST_REG),
	};
	const struct hermon_caps *caps = &hermon_ib_from_device(device)->dev->caps;
	int len = 0, i;

	for (i = 0; i < ARRAY_SIZE(known); i++)
		if ((caps->flags & known[i].flag) || (caps->bmme_flags & known[i].bmme_flag))
			len += sysfs_emit_at(buf, len, "%s%s", len ? " " : "", known[i].name);
	return len + sysfs_emit_at(buf, len, "\n");
}

static HERMON_IB_ATTR_RO(flags);

/*
 * The most inline data that a process can have on every type of QP. A UD WQE has the least
 * room, and the data needs a header of one dword in each WQEBB.
 */
static u32 hermon_ib_max_inline_data(const struct hermon_dev *dev)
{
	u32 room = round_down(dev->caps.max_sq_desc_size, HERMON_SEG_SIZE) -
		   sizeof(struct hermon_ctrl_seg) - sizeof(struct hermon_ud_seg);

	return room - DIV_ROUND_UP(room, HERMON_WQEBB_SIZE) * sizeof(__be32);
}

/*
 * The files that hold one number each: X(name, value). hermon_ib_number() computes the
 * values, so they may use its variables.
 */
#define CAP(X, name)	X(name, dev->caps.name)
#define CAPS_FILES(X)									\
	CAP(X, cmd_interface_rev) CAP(X, max_commands) CAP(X, fw_pages) CAP(X, num_ports)	\
	X(dpdp, !!(dev->caps.flags & HERMON_CAP_DPDP))					\
	CAP(X, qpc_entry_size) CAP(X, altc_entry_size) CAP(X, auxc_entry_size)		\
	CAP(X, rdmarc_entry_size) CAP(X, cqc_entry_size) CAP(X, srqc_entry_size)	\
	CAP(X, eqc_entry_size) CAP(X, mtt_entry_size) CAP(X, dmpt_entry_size)		\
	CAP(X, cmpt_entry_size)								\
	CAP(X, reserved_qps) CAP(X, reserved_srqs) CAP(X, reserved_cqs)			\
	CAP(X, reserved_eqs) CAP(X, reserved_mtts) CAP(X, reserved_mrws)		\
	CAP(X, reserved_uars) CAP(X, reserved_pds) CAP(X, reserved_lkey)		\
	CAP(X, max_qps) CAP(X, max_srqs) CAP(X, max_cqs) CAP(X, max_eqs)		\
	CAP(X, max_mpts) CAP(X, max_pds) CAP(X, max_mcgs) CAP(X, max_icm_size)		\
	CAP(X, max_sq_desc_size) CAP(X, max_rq_desc_size) CAP(X, core_clock_khz)	\
	CAP(X, cqe_size) CAP(X, eqe_size)						\
	X(counter_bits, idev->counter_bits)

/* Most come from ib_core's copy of query_device, so that they cannot differ from verbs. */
#define LIMIT(X, name)	X(name, limits->name)
#define LIMITS_FILES(X)									\
	LIMIT(X, max_qp) LIMIT(X, max_qp_wr) LIMIT(X, max_send_sge)			\
	LIMIT(X, max_recv_sge) LIMIT(X, max_sge_rd) LIMIT(X, max_qp_rd_atom)		\
	LIMIT(X, max_res_rd_atom) LIMIT(X, max_qp_init_rd_atom)				\
	LIMIT(X, max_srq) LIMIT(X, max_srq_wr) LIMIT(X, max_srq_sge)			\
	LIMIT(X, max_cq) LIMIT(X, max_cqe)						\
	LIMIT(X, max_mr) LIMIT(X, max_mw) LIMIT(X, max_mr_size)				\
	LIMIT(X, max_pd) LIMIT(X, max_ah) LIMIT(X, max_pkeys) LIMIT(X, max_mcast_grp)	\
	LIMIT(X, max_mcast_qp_attach) LIMIT(X, max_total_mcast_qp_attach)		\
	X(max_sge,			limits->max_send_sge)				\
	X(max_fast_reg_pages,		limits->max_fast_reg_page_list_len)		\
	X(max_inline_data,		hermon_ib_max_inline_data(dev))			\
	X(max_eq,			hermon_pool_size(&dev->eqs))			\
	X(max_mtt,			hermon_max_mtts(dev))				\
	X(num_comp_vectors,		dev->num_comp_vectors)

#define USAGE_FILES(X)									\
	X(cur_qp,			atomic_read(&dev->qps.used))			\
	X(cur_cq,			atomic_read(&dev->cqs.used))			\
	X(cur_srq,			atomic_read(&dev->srqs.used))			\
	X(cur_eq,			atomic_read(&dev->eqs.used))			\
	X(cur_pd,			atomic_read(&dev->pds.used))			\
	X(cur_ah,			atomic64_read(&usage[HERMON_USED_AHS]))		\
	X(cur_mr,			atomic64_read(&usage[HERMON_USED_MRS]))		\
	X(cur_fast_reg_mr,		atomic64_read(&usage[HERMON_USED_FAST_MRS]))	\
	X(cur_mw,			atomic64_read(&usage[HERMON_USED_MWS]))		\
	X(cur_mtt,			atomic64_read(&dev->mtts.used))			\
	X(cur_mcast_grp,		atomic_read(&dev->mcg->groups))			\
	X(cur_qp_attached_mcast_grp,	atomic_read(&dev->mcg->members))		\
	X(registered_bytes,		atomic64_read(&usage[HERMON_REGISTERED_BYTES]))	\
	X(memory_bytes,			atomic64_read(&dev->dma_bytes))			\
	X(aux_bytes,			dev->aux_area.size)				\
	X(reg_pressure,			hermon_reg_pressure(dev))			\
	X(largest_free_mtt,		hermon_mtt_largest_free(dev))

#define NUMBER_FILES(X)			CAPS_FILES(X) LIMITS_FILES(X) USAGE_FILES(X)
#define NUMBER_ID(name, value)		HERMON_FILE_##name,
#define NUMBER_CASE(name, value)	case HERMON_FILE_##name: { number = (value); break; }

enum hermon_ib_number_id { NUMBER_FILES(NUMBER_ID) };

static u64 hermon_ib_number(struct hermon_ib_dev *idev, enum hermon_ib_number_id id)
{
	const struct ib_device_attr *limits = &idev->ibdev.attrs;
	const atomic64_t *usage = idev->usage;
	struct hermon_dev *dev = idev->dev;
	u64 number = 0;

	switch (id) {
	NUMBER_FILES(NUMBER_CASE)
	}
	return number;
}

struct hermon_ib_number_file {
	struct device_attribute attr;
	enum hermon_ib_number_id id;
};

static ssize_t hermon_ib_number_show(struct device *device, struct device_attribute *attr,
				     char *buf)
{
	enum hermon_ib_number_id id = container_of(attr, struct hermon_ib_number_file, attr)->id;

	return sysfs_emit(buf, "%llu\n", hermon_ib_number(hermon_ib_from_device(device), id));
}

#define NUMBER_FILE(name)								\
	((struct hermon_ib_number_file) {						\
		__ATTR(name, 0444, hermon_ib_number_show, NULL), HERMON_FILE_##name	\
	})
#define NUMBER_ATTR(name, value)	&NUMBER_FILE(name).attr.attr,
#define DIRECTORY(dir, ...)								\
	(&(const struct attribute_group) {						\
		.name = #dir, .attrs = (struct attribute *[]) { __VA_ARGS__ NULL }	\
	})

static const struct attribute_group *hermon_ib_number_groups[] = {
	DIRECTORY(caps, &hermon_ib_attr_flags.attr, CAPS_FILES(NUMBER_ATTR)),
	DIRECTORY(limits, LIMITS_FILES(NUMBER_ATTR)),
	DIRECTORY(usage, USAGE_FILES(NUMBER_ATTR)),
	NULL
};

/* A file in icm/TABLE. */
struct hermon_ib_table_file {
	struct kobj_attribute attr;
	enum hermon_table_id id;
	enum { SHOW_ENTRY_SIZE, SHOW_ENTRIES, SHOW_RESERVED, SHOW_MAPPED } what;
};

static ssize_t hermon_ib_table_show(struct kobject *icm_dir, struct kobj_attribute *attr, char *buf)
{
	struct hermon_ib_table_file *file = container_of(attr, struct hermon_ib_table_file, attr);
	struct hermon_dev *dev = hermon_ib_from_device(kobj_to_dev(icm_dir->parent))->dev;
	const struct hermon_table *table = &dev->tables[file->id];
	/* The four parts of the cMPT are shown as one table. */
	int parts = file->id == HERMON_CMPT ? HERMON_CMPT_PARTS : 1;
	u64 value = 0;

	if (file->what == SHOW_ENTRY_SIZE)
		return sysfs_emit(buf, "%u\n", table->layout->entry_size);
	for (; parts--; table++) {
		if (file->what == SHOW_ENTRIES)
			value += table->layout->entries;
		else if (file->what == SHOW_RESERVED)
			value += table->layout->reserved;
		else
			value += READ_ONCE(table->mapped_bytes);
	}
	return sysfs_emit(buf, "%llu\n", value);
}

#define TABLE_FILE(name, id, what)							\
	((struct hermon_ib_table_file) { __ATTR(name, 0444, hermon_ib_table_show, NULL), id, what })
#define TABLE_ATTR(name, id, what)	&TABLE_FILE(name, id, what).attr.attr,
#define TABLE(name, id)									\
	DIRECTORY(name, TABLE_ATTR(entry_size, id, SHOW_ENTRY_SIZE)			\
			TABLE_ATTR(entries, id, SHOW_ENTRIES)				\
			TABLE_ATTR(reserved, id, SHOW_RESERVED)				\
			TABLE_ATTR(mapped_bytes, id, SHOW_MAPPED))

static const struct attribute_group *hermon_ib_table_groups[] = {
	TABLE(qpc, HERMON_QPC), TABLE(altc, HERMON_ALTC), TABLE(auxc, HERMON_AUXC),
	TABLE(rdmarc, HERMON_RDMARC), TABLE(cqc, HERMON_CQC), TABLE(srqc, HERMON_SRQC),
	TABLE(eqc, HERMON_EQC), TABLE(mtt, HERMON_MTT), TABLE(dmpt, HERMON_DMPT),
	TABLE(mgm, HERMON_MGM), TABLE(cmpt, HERMON_CMPT), NULL
};

static int hermon_ib_pressure_event(struct notifier_block *listener, unsigned long event,
				    void *data)
{
	struct hermon_ib_dev *idev = container_of(listener, typeof(*idev), pressure_listener);

	if (event != HERMON_DEV_EVENT_PRESSURE)
		return NOTIFY_DONE;
	sysfs_notify_dirent(idev->pressure_file);
	return NOTIFY_OK;
}

/* sysfs_notify() sleeps while it looks a file up, and a listener must not. */
static struct kernfs_node *hermon_ib_get_pressure_file(struct kobject *top)
{
	struct kernfs_node *dir = sysfs_get_dirent(top->sd, "usage"), *file;

	if (!dir)
		return NULL;
	file = sysfs_get_dirent(dir, "reg_pressure");
	sysfs_put(dir);
	return file;
}

/* ib_core takes only one flat group from a driver, so directories are added once registered. */
int hermon_ib_sysfs_add(struct hermon_ib_dev *idev)
{
	struct kobject *top = &idev->ibdev.dev.kobj;
	int err;

	idev->icm_dir = kobject_create_and_add("icm", top);
	if (!idev->icm_dir)
		return -ENOMEM;
	err = sysfs_create_groups(idev->icm_dir, hermon_ib_table_groups);
	if (err)
		goto err_put;
	err = sysfs_create_groups(top, hermon_ib_number_groups);
	if (err)
		goto err_put;

	idev->pressure_file = hermon_ib_get_pressure_file(top);
	if (!idev->pressure_file) {
		err = -ENOENT;
		goto err_remove;
	}
	idev->pressure_listener.notifier_call = hermon_ib_pressure_event;
	atomic_notifier_chain_register(&idev->dev->events, &idev->pressure_listener);
	/* udev has been told of the device already, and its rules may have missed these files. */
	kobject_uevent(top, KOBJ_CHANGE);
	return 0;

err_remove:
	sysfs_remove_groups(top, hermon_ib_number_groups);
err_put:
	kobject_put(idev->icm_dir);
	return err;
}

void hermon_ib_sysfs_remove(struct hermon_ib_dev *idev)
{
	atomic_notifier_chain_unregister(&idev->dev->events, &idev->pressure_listener);
	sysfs_put(idev->pressure_file);
	sysfs_remove_groups(&idev->ibdev.dev.kobj, hermon_ib_number_groups);
	/* This also removes the tables' directories, and waits for their readers. */
	kobject_del(idev->icm_dir);
	kobject_put(idev->icm_dir);
}
