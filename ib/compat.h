/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The RDMA core's helpers, as the newest kernel has them, for kernels that do not.
 * compat_ops.h adapts the verbs whose signatures have changed.
 */
#ifndef HERMON_IB_COMPAT_H
#define HERMON_IB_COMPAT_H

#include <linux/mm.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#ifdef HAVE_RDMA_ITER
#include <rdma/iter.h>
#endif

#ifndef HAVE_DMAH
struct ib_dmah;
#endif

#ifndef HAVE_UMEM_GET_VA
#define ib_umem_get_va		ib_umem_get
#endif

#ifndef HAVE_ZAP_SPECIAL
#define zap_special_vma_range	zap_vma_ptes
#endif

#ifndef HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#ifndef ib_copy_validate_udata_in
/* A newer library may send a longer request, as long as all that it adds is zero. */
static inline int hermon_ib_copy_udata_in(struct ib_udata *udata, void *req, size_t size,
					  size_t min_size)
{
	int err;

	if (udata->inlen < min_size)
		return -EINVAL;
	err = copy_struct_from_user(req, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

#define ib_copy_validate_udata_in(udata, req, last_member)	\
	hermon_ib_copy_udata_in(udata, &(req), sizeof(req), offsetofend(typeof(req), last_member))
#endif

#endif
