// SPDX-License-Identifier: GPL-2.0-only
/* The verbs for memory regions and windows. */
#include "ib/pd.h"
#include "ib/ucontext.h"
#include "ib/verbs_mr.h"

static struct hermon_mpt hermon_ib_region_mpt(struct ib_pd *pd, int access,
					      const struct hermon_mtt *mtt, u64 iova, u64 length)
{
	u32 flags = hermon_ib_mpt_access(access);

	if (access & IB_ACCESS_MW_BIND)
		flags |= HERMON_MPT_BIND;
	return hermon_region_mpt(to_hpd(pd)->pdn, flags, mtt, iova, length);
}

static size_t hermon_ib_page_list_size(const struct hermon_ib_mr *mr)
{
	/*
	 * The HCA needs the list aligned to 64 bytes and inside one page. kmalloc() aligns
	 * a size that is a power of two to itself, which gives both.
	 */
	return max_t(size_t, roundup_pow_of_two(mr->max_list_len * sizeof(*mr->list)),
		     HERMON_WQEBB_SIZE);
}

static void hermon_ib_free_mr(struct hermon_dev *dev, struct hermon_ib_mr *mr)
{
	if (mr->kind == HERMON_MR_USER)
		hermon_ib_buf_put(dev, mr->pages);
	if (mr->kind == HERMON_MR_FAST) {
		hermon_mtt_free(dev, &mr->mtt);
		dma_unmap_single(&dev->pdev->dev, mr->list_bus, hermon_ib_page_list_size(mr),
				 DMA_TO_DEVICE);
		kfree(mr->list);
	}
	kfree(mr);
}

/* @sign is 1 for a region that has been created, and -1 for one that is destroyed. */
static void hermon_ib_count_mr(struct ib_device *ibdev, const struct hermon_ib_mr *mr, s64 sign)
{
	hermon_ib_count(ibdev, HERMON_USED_MRS, sign);
	if (mr->kind == HERMON_MR_FAST)
		hermon_ib_count(ibdev, HERMON_USED_FAST_MRS, sign);
	if (mr->kind == HERMON_MR_USER)
		hermon_ib_count(ibdev, HERMON_REGISTERED_BYTES, sign * mr->pages->umem->length);
}

/* The last step in creating a region of any kind. Frees @mr if it fails. */
static struct ib_mr *hermon_ib_enable_mr(struct ib_device *ibdev, struct hermon_ib_mr *mr,
					 struct hermon_mpt mpt, struct ib_udata *udata)
{
	int err;

	err = hermon_ib_begin_verb(to_hdev(ibdev), udata);
	if (!err)
		err = hermon_mr_create(to_hdev(ibdev), &mr->hw, &mpt, hermon_ib_user_run(udata));
	if (err) {
		hermon_ib_free_mr(to_hdev(ibdev), mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->hw.key;
	mr->ibmr.rkey = mr->hw.key;
	hermon_ib_count_mr(ibdev, mr, 1);
	return &mr->ibmr;
}

int hermon_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibmr->device);
	struct hermon_ib_mr *mr = to_hmr(ibmr);
	int err;

	err = hermon_mr_destroy(dev, &mr->hw);
	if (err)
		return err;
	hermon_ib_count_mr(ibmr->device, mr, -1);
	hermon_ib_free_mr(dev, mr);
	return 0;
}

struct ib_mr *hermon_ib_get_dma_mr(struct ib_pd *pd, int access)
{
	struct hermon_ib_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->kind = HERMON_MR_DMA;
	return hermon_ib_enable_mr(pd->device, mr,
				   hermon_ib_region_mpt(pd, access, NULL, 0, U64_MAX), NULL);
}

static struct hermon_ib_buf *hermon_ib_pin_region(struct ib_device *ibdev, u64 start, u64 length,
						  u64 iova, int access)
{
	if (!length || length > hermon_ib_max_mr_size(to_hdev(ibdev)) || length > SIZE_MAX ||
	    iova + (length - 1) < iova)
		return ERR_PTR(-EINVAL);
	if (access & IB_ACCESS_ON_DEMAND)
		return ERR_PTR(-EOPNOTSUPP);
	return hermon_ib_buf_pin(ibdev, start, length, iova, access, HERMON_MAX_PAGE_SHIFT);
}

static struct hermon_mpt hermon_ib_user_mpt(struct ib_pd *pd, int access,
					    const struct hermon_ib_buf *pages)
{
	return hermon_ib_region_mpt(pd, access, &pages->hw.mtt, pages->umem->iova,
				    pages->umem->length);
}

static void hermon_ib_set_pages(struct hermon_ib_mr *mr, struct hermon_ib_buf *pages, int access)
{
	mr->pages = pages;
	mr->access = access;
	mr->num_mtts = pages->hw.mtt.range.count;
	mr->ibmr.page_size = BIT(pages->hw.mtt.page_shift);
}

/* @dmah is always NULL, because the driver does not offer the verb that creates one. */
struct ib_mr *hermon_ib_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				    struct ib_dmah *dmah, struct ib_udata *udata)
{
	struct hermon_ib_buf *pages;
	struct hermon_ib_mr *mr;

	if (!hermon_ib_udata_is_empty(udata))
		return ERR_PTR(-EOPNOTSUPP);
	pages = hermon_ib_pin_region(pd->device, start, length, iova, access);
	if (IS_ERR(pages))
		return ERR_CAST(pages);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr) {
		hermon_ib_buf_put(to_hdev(pd->device), pages);
		return ERR_PTR(-ENOMEM);
	}
	mr->kind = HERMON_MR_USER;
	hermon_ib_set_pages(mr, pages, access);
	return hermon_ib_enable_mr(pd->device, mr, hermon_ib_user_mpt(pd, access, pages), udata);
}

/* The region's pages for a new @access: the present ones, or the same addresses pinned again. */
static struct hermon_ib_buf *hermon_ib_pages_for_access(struct hermon_ib_mr *mr, int access)
{
	const struct ib_umem *umem = mr->pages->umem;

	if (!ib_access_writable(access) || umem->writable)
		return mr->pages;
	/*
	 * Pages that were pinned for reading may be shared ones, such as the zero page, so
	 * they must be pinned again for writing. Only their own process can do that.
	 */
	if (umem->owning_mm != current->mm)
		return ERR_PTR(-EACCES);
	return hermon_ib_pin_region(mr->ibmr.device, umem->address, umem->length, umem->iova,
				    access);
}

/*
 * The key stays. The new pages are pinned first, so a failure leaves the region as it was. Only
 * if firmware refuses the old MPT as well is the region invalid until it is deregistered.
 */
struct ib_mr *hermon_ib_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length,
				      u64 iova, int access, struct ib_pd *pd,
				      struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibmr->device);
	struct hermon_ib_mr *mr = to_hmr(ibmr);
	struct hermon_ib_buf *old = mr->pages, *pages;
	struct hermon_mpt mpt, old_mpt;
	int err;

	if ((flags & ~IB_MR_REREG_SUPPORTED) || !hermon_ib_udata_is_empty(udata))
		return ERR_PTR(-EOPNOTSUPP);
	if (!(flags & IB_MR_REREG_PD))
		pd = ibmr->pd;
	if (!(flags & IB_MR_REREG_ACCESS))
		access = mr->access;
	if (flags & IB_MR_REREG_TRANS)
		pages = hermon_ib_pin_region(ibmr->device, start, length, iova, access);
	else
		pages = hermon_ib_pages_for_access(mr, access);
	if (IS_ERR(pages))
		return ERR_CAST(pages);

	mpt = hermon_ib_user_mpt(pd, access, pages);
	old_mpt = hermon_ib_user_mpt(ibmr->pd, mr->access, old);
	err = hermon_mr_replace(dev, &mr->hw, &mpt, &old_mpt);
	if (err) {
		if (pages != old)
			hermon_ib_buf_put(dev, pages);
		return ERR_PTR(err);
	}
	hermon_ib_count(ibmr->device, HERMON_REGISTERED_BYTES,
			(s64)pages->umem->length - old->umem->length);
	hermon_ib_set_pages(mr, pages, access);
	if (pages != old)
		hermon_ib_buf_put(dev, old);
	/* NULL tells ib_core that the region is still the same struct ib_mr. */
	return NULL;
}

static int hermon_ib_alloc_page_list(struct hermon_dev *dev, struct hermon_ib_mr *mr)
{
	size_t size = hermon_ib_page_list_size(mr);
	int err;

	mr->list = kzalloc(size, GFP_KERNEL);
	if (!mr->list)
		return -ENOMEM;
	mr->list_bus = dma_map_single(&dev->pdev->dev, mr->list, size, DMA_TO_DEVICE);
	if (dma_mapping_error(&dev->pdev->dev, mr->list_bus)) {
		err = -ENOMEM;
		goto err_free;
	}
	/* Round up: real cards are known to take only powers of two for an MPT's max_mtts. */
	err = hermon_mtt_alloc(dev, &mr->mtt, roundup_pow_of_two(mr->max_list_len));
	if (err)
		goto err_unmap;
	return 0;

err_unmap:
	dma_unmap_single(&dev->pdev->dev, mr->list_bus, size, DMA_TO_DEVICE);
err_free:
	kfree(mr->list);
	return err;
}

struct ib_mr *hermon_ib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	struct hermon_ib_mr *mr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG || !max_pages || max_pages > HERMON_MAX_FAST_REG_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_list_len = max_pages;
	err = hermon_ib_alloc_page_list(to_hdev(pd->device), mr);
	if (err) {
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->kind = HERMON_MR_FAST;
	mr->num_mtts = mr->mtt.range.count;
	return hermon_ib_enable_mr(pd->device, mr, hermon_fast_reg_mpt(to_hpd(pd)->pdn, &mr->mtt),
				   NULL);
}

static int hermon_ib_set_page(struct ib_mr *ibmr, u64 addr)
{
	struct hermon_ib_mr *mr = to_hmr(ibmr);

	if (unlikely(mr->list_len == mr->max_list_len))
		return -ENOMEM;
	mr->list[mr->list_len++] = cpu_to_be64(addr | HERMON_MTT_PRESENT);
	return 0;
}

int hermon_ib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			unsigned int *offset)
{
	struct device *dma_device = ibmr->device->dma_device;
	struct hermon_ib_mr *mr = to_hmr(ibmr);
	size_t size = hermon_ib_page_list_size(mr);
	int mapped;

	mr->list_len = 0;
	dma_sync_single_for_cpu(dma_device, mr->list_bus, size, DMA_TO_DEVICE);
	mapped = ib_sg_to_pages(ibmr, sg, nents, offset, hermon_ib_set_page);
	/* The list must be in memory before the WQE that points to it can be posted. */
	dma_sync_single_for_device(dma_device, mr->list_bus, size, DMA_TO_DEVICE);
	return mapped;
}

/* Only processes use windows. They bind them with work requests, without the kernel. */
int hermon_ib_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibmw->device);
	bool type1 = ibmw->type == IB_MW_TYPE_1 && (dev->caps.flags & HERMON_CAP_MW);
	bool type2 = ibmw->type == IB_MW_TYPE_2 && (dev->caps.bmme_flags & HERMON_BMME_MW_TYPE2);
	struct hermon_mpt mpt = hermon_window_mpt(to_hpd(ibmw->pd)->pdn, type2);
	struct hermon_ib_mw *mw = to_hmw(ibmw);
	int err;

	if ((!type1 && !type2) || !hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	err = hermon_mr_create(dev, &mw->hw, &mpt, hermon_ib_user_run(udata));
	if (err)
		return err;
	ibmw->rkey = mw->hw.key;
	hermon_ib_count(ibmw->device, HERMON_USED_MWS, 1);
	return 0;
}

int hermon_ib_dealloc_mw(struct ib_mw *ibmw)
{
	struct hermon_dev *dev = to_hdev(ibmw->device);
	struct hermon_mr *mw = &to_hmw(ibmw)->hw;

	/* Only a region can have windows. After a fatal error, the second attempt succeeds. */
	if (hermon_mr_destroy(dev, mw)) {
		hermon_set_fatal_error(dev, "firmware takes window %#x for a region", mw->index);
		hermon_mr_destroy(dev, mw);
	}
	hermon_ib_count(ibmw->device, HERMON_USED_MWS, -1);
	return 0;
}
