/* SPDX-License-Identifier: GPL-2.0-only */
/* A process's context on the device. */
#ifndef HERMON_IB_UCONTEXT_H
#define HERMON_IB_UCONTEXT_H

#include "ib/ib_dev.h"

/**
 * struct hermon_ib_ucontext - what a process gets when it opens the device
 * @ibucontext: ib_core's part
 * @run: the run of firmware in which it was opened, and after which it can only destroy
 * @link: in the device's contexts
 * @mapping: where its mappings of the card are listed, once it has any
 * @uar_page: the host page of the UAR BAR through which it rings doorbells
 * @db_lock: protects @db_pages, and the count of users in each
 * @db_pages: the pinned pages that hold its doorbell records, by page number
 * @wqn_lock: protects @open_range
 * @open_range: the reserved numbers from which its next WQ gets one, or NULL
 */
struct hermon_ib_ucontext {
	struct ib_ucontext ibucontext;
	u32 run;
	struct list_head link;
	struct address_space *mapping;
	u32 uar_page;
	struct mutex db_lock;		/* protects db_pages */
	struct xarray db_pages;
	struct mutex wqn_lock;		/* protects open_range */
	struct hermon_ib_wqn_range *open_range;
};

static inline struct hermon_ib_ucontext *hermon_ib_udata_context(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct hermon_ib_ucontext, ibucontext);
}

/* The run of firmware of a verb's caller, or 0 if that is the kernel. */
static inline u32 hermon_ib_user_run(struct ib_udata *udata)
{
	return udata ? hermon_ib_udata_context(udata)->run : 0;
}

/* For a verb that creates something: refuses an old context, and has the kernel wait. */
static inline int hermon_ib_begin_verb(struct hermon_dev *dev, struct ib_udata *udata)
{
	if (udata)
		return hermon_run_goes_on(dev, hermon_ib_user_run(udata)) ? 0 : -EIO;
	hermon_wait_for_restart(dev);
	return 0;
}

/*
 * The result of a verb by which a kernel consumer sets up a connection. If a crash has cut the verb
 * short, the consumer is to try again. NFS does so after -ENETDOWN, but passes -EIO to programs.
 */
static inline int hermon_ib_end_verb(struct hermon_dev *dev, struct ib_udata *udata, int err)
{
	enum hermon_state state = READ_ONCE(dev->history->state);

	if (err != -EIO || udata || state == HERMON_FAILED)
		return err;
	return state != HERMON_RUNNING || hermon_has_fatal_error(dev) ? -ENETDOWN : err;
}

/* The UAR of a verb's caller, as QP and CQ contexts number UARs: in pages of 4 KiB. */
static inline u32 hermon_ib_uar(struct ib_udata *udata)
{
	if (!udata)
		return HERMON_KERNEL_UAR;
	return hermon_ib_udata_context(udata)->uar_page << (PAGE_SHIFT - HERMON_PAGE_SHIFT);
}

/* For a verb whose request has no part for the driver. A newer library may add only zeroes. */
static inline bool hermon_ib_udata_is_empty(struct ib_udata *udata)
{
	return !udata || !udata->inlen || ib_is_udata_cleared(udata, 0, udata->inlen);
}

/*
 * Gives a process as much of @resp as it has room for, which must be at least @min_size
 * bytes: the size that the response had in the first version of the ABI. Does nothing
 * for a kernel consumer, which has no @udata.
 */
static inline int hermon_ib_udata_out(struct ib_udata *udata, void *resp, size_t size,
				      size_t min_size)
{
	if (!udata)
		return 0;
	if (udata->outlen < min_size)
		return -EINVAL;
	return ib_copy_to_udata(udata, resp, min(size, udata->outlen));
}

int hermon_ib_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata);
void hermon_ib_dealloc_ucontext(struct ib_ucontext *ibucontext);
void hermon_ib_disassociate_ucontext(struct ib_ucontext *ibucontext);
int hermon_ib_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma);
void hermon_ib_revoke_mappings(struct hermon_ib_dev *idev);
bool hermon_ib_clock_is_mappable(const struct hermon_dev *dev);

#endif
