/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory regions and windows, as verbs see them. */
#ifndef HERMON_IB_VERBS_MR_H
#define HERMON_IB_VERBS_MR_H

#include "ib/umem.h"
#include "mr.h"

/**
 * struct hermon_ib_mr - a memory region
 * @ibmr: ib_core's part
 * @hw: its key and MPT
 * @kind: a DMA region, a process's region, or one for fast registration
 * @num_mtts: the length of its page list, which restrack reads without following pointers
 * @pages: of a process's region: its pinned pages
 * @access: likewise: its IB_ACCESS_* flags
 * @mtt: for fast registration: the page list that the HCA fills in
 * @list: likewise: the pages to register, which the WQE points to
 * @list_bus: the address of @list for the HCA
 * @list_len: how many pages @list has now
 * @max_list_len: how many it has room for
 */
struct hermon_ib_mr {
	struct ib_mr ibmr;
	struct hermon_mr hw;
	enum { HERMON_MR_DMA, HERMON_MR_USER, HERMON_MR_FAST } kind;
	u32 num_mtts;
	union {
		struct {
			struct hermon_ib_buf *pages;
			int access;
		};
		struct {
			struct hermon_mtt mtt;
			__be64 *list;
			dma_addr_t list_bus;
			u32 list_len, max_list_len;
		};
	};
};

/**
 * struct hermon_ib_mw - a memory window
 * @ibmw: ib_core's part
 * @hw: its first key and its MPT
 */
struct hermon_ib_mw {
	struct ib_mw ibmw;
	struct hermon_mr hw;
};

#define to_hmr(p)	container_of(p, struct hermon_ib_mr, ibmr)
#define to_hmw(p)	container_of(p, struct hermon_ib_mw, ibmw)

/*
 * A page list is aligned to its size, and firmware has the first MTT entries. So the
 * longest list is the upper half of the table.
 */
static inline u64 hermon_ib_max_mr_size(const struct hermon_dev *dev)
{
	return (u64)dev->profile.tables[HERMON_MTT].entries / 2 * PAGE_SIZE;
}

/* IB_ACCESS_* flags, as an MPT has them. */
static inline u32 hermon_ib_mpt_access(int access)
{
	return HERMON_MPT_LOCAL_READ |
	       (access & IB_ACCESS_LOCAL_WRITE ? HERMON_MPT_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? HERMON_MPT_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? HERMON_MPT_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? HERMON_MPT_ATOMIC : 0);
}

struct ib_mr *hermon_ib_get_dma_mr(struct ib_pd *pd, int access);
struct ib_mr *hermon_ib_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				    struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *hermon_ib_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length,
				      u64 iova, int access, struct ib_pd *pd,
				      struct ib_udata *udata);
struct ib_mr *hermon_ib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages);
int hermon_ib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			unsigned int *offset);
int hermon_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);
int hermon_ib_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata);
int hermon_ib_dealloc_mw(struct ib_mw *ibmw);

#endif
