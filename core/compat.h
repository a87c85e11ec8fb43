/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs from Linux 6.1 to 7.3. Kbuild defines HAVE_* by looking at the headers. */
#ifndef HERMON_COMPAT_H
#define HERMON_COMPAT_H

#include <linux/mm.h>
#include <linux/pci.h>
#include <net/devlink.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#ifdef HAVE_RDMA_ITER
#include <rdma/iter.h>
#endif

#ifdef HAVE_KUNIT_EXPORT
#include <kunit/visibility.h>
#else
#define EXPORT_SYMBOL_IF_KUNIT(symbol)	static_assert(sizeof(#symbol))
#endif

/* The name of a symbol namespace was once bare, and is now a string. */
#ifdef HAVE_BARE_NAMESPACE
#define HERMON_IMPORT_NS(name)		MODULE_IMPORT_NS(name)
#else
#define HERMON_IMPORT_NS(name)		MODULE_IMPORT_NS(#name)
#endif

#ifndef PCI_IRQ_INTX
#define PCI_IRQ_INTX			PCI_IRQ_LEGACY
#endif

#ifndef HAVE_UMEM_GET_VA
#define ib_umem_get_va			ib_umem_get
#endif

#ifndef HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* create_cq gets the attribute bundle, or on older kernels the udata inside it. */
#define HERMON_CQ_TAKES_UDATA							\
	__same_type(((struct ib_device *)NULL)->ops.create_cq,			\
		    int (*)(struct ib_cq *, const struct ib_cq_init_attr *, struct ib_udata *))

#define hermon_cq_args								\
	typeof(*__builtin_choose_expr(HERMON_CQ_TAKES_UDATA, (struct ib_udata *)NULL,	\
				      (struct uverbs_attr_bundle *)NULL))

static inline struct ib_udata *hermon_cq_udata(void *args)
{
	if (!args || HERMON_CQ_TAKES_UDATA)
		return args;
	return &((struct uverbs_attr_bundle *)args)->driver_udata;
}

/* reg_user_mr has gained a DMA handle, which is NULL for a driver that cannot make one. */
#ifdef HAVE_DMAH
#define HERMON_WITH_DMAH(udata)		struct ib_dmah *dmah, udata
#else
#define HERMON_WITH_DMAH(udata)		udata
#endif

#ifdef HAVE_PRE_DESTROY_CQ
#define HERMON_PRE_DESTROY_CQ(op)	.pre_destroy_cq = (op),
#else
#define HERMON_PRE_DESTROY_CQ(op)
#endif

/* Newer kernels resize user CQs alone. */
#ifdef HAVE_RESIZE_USER_CQ
#define hermon_cqe_count		unsigned int
#else
#define hermon_cqe_count		int
#define resize_user_cq			resize_cq
#endif

/* A devlink parameter's value was once passed as a copy, and is now passed by address. */
#ifdef HAVE_DEVLINK_VALUE_COPY
#define HERMON_PARAM_ARG(name)		union devlink_param_value name
#define hermon_param_received(arg)	(&(arg))
#define hermon_param_passed(value)	(value)
#else
#define HERMON_PARAM_ARG(name)		union devlink_param_value *name
#define hermon_param_received(arg)	(arg)
#define hermon_param_passed(value)	(&(value))
#endif

#ifndef HAVE_DEVL_PARAMS
#define devl_param_driverinit_value_get	devlink_param_driverinit_value_get
#define devl_param_driverinit_value_set	devlink_param_driverinit_value_set
#endif

/* How soon a reporter may recover again was once an argument. We want no such wait. */
#ifdef HAVE_DEVLINK_GRACE_IN_OPS
#define hermon_reporter_create			devlink_health_reporter_create
#else
#define hermon_reporter_create(devlink, ops, priv) \
	devlink_health_reporter_create(devlink, ops, 0, priv)
#endif

/* The core now finds these two out for itself. */
#ifdef HAVE_DEVLINK_FEATURES
#define hermon_allow_reload(devlink)	devlink_set_features(devlink, DEVLINK_F_RELOAD)
#else
#define hermon_allow_reload(devlink)	((void)(devlink))
#endif

#ifdef HAVE_DEVLINK_DRIVER_NAME
#define hermon_put_driver_name(req)	devlink_info_driver_name_put(req, KBUILD_MODNAME)
#else
#define hermon_put_driver_name(req)	((void)(req), 0)
#endif

/* Where netlink cannot carry a formatted reason, the log does. */
#ifndef NL_SET_ERR_MSG_FMT_MOD
#define NL_SET_ERR_MSG_FMT_MOD(extack, fmt, ...)				\
	do {									\
		pr_notice(KBUILD_MODNAME ": " fmt "\n", __VA_ARGS__);		\
		NL_SET_ERR_MSG_MOD(extack, "the kernel's log has the reason");	\
	} while (0)
#endif

#endif
