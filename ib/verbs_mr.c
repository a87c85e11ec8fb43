// SPDX-License-Identifier: GPL-2.0-only
/* Memory regions and windows: one MPT each, and for most regions a range of MTTs. */
#include <linux/random.h>

#include "ib/objects.h"

/* The bits of a key beyond its index are free, and make it hard to guess or to reuse. */
static int alloc_key(struct hermon_dev *dev, u32 *index, u32 *key)
{
	int err = hermon_pool_alloc(dev, &dev->mpts, index);

	if (err)
		return err;
	*key = rol32((get_random_u32() & -dev->mpts.end) | *index, 8);
	hermon_pressure_changed(dev);
	return 0;
}

static void free_key(struct hermon_dev *dev, u32 index)
{
	hermon_pool_free(dev, &dev->mpts, index);
	hermon_pressure_changed(dev);
}

static int give_mpt(struct hermon_dev *dev, u32 index, u32 key, struct hermon_mpt *mpt)
{
	mpt->key = cpu_to_be32(ror32(key, 8));
	return hermon_fw_give(dev, HERMON_CMD_SW2HW_MPT, index, mpt, sizeof(*mpt));
}

/* A region that is live as soon as the card has it. Without @mtt, it is physical. */
static struct hermon_mpt region_mpt(struct ib_pd *pd, int access, const struct hermon_mtt *mtt,
				    u64 iova, u64 length)
{
	u64 offset = mtt ? hermon_mtt_offset(mtt) : 0;

	return (struct hermon_mpt) {
		.flags = cpu_to_be32(FIELD_PREP(HERMON_MPT_STATUS, HERMON_MPT_SW_OWNS) |
				     HERMON_MPT_MIO | HERMON_MPT_REGION | hermon_rights(access) |
				     (access & IB_ACCESS_MW_BIND ? HERMON_MPT_BIND : 0) |
				     (mtt ? 0 : HERMON_MPT_PHYSICAL)),
		.pd = cpu_to_be32(to_hpd(pd)->pdn | HERMON_MPT_INVALIDATE),
		.start = cpu_to_be64(iova),
		.length = cpu_to_be64(length),
		.mtt_hi = cpu_to_be32(upper_32_bits(offset)),
		.mtt_lo = cpu_to_be32(lower_32_bits(offset)),
		.page_shift = cpu_to_be32(mtt ? mtt->page_shift : HERMON_PAGE_SHIFT),
	};
}

static size_t list_size(const struct hermon_mr *mr)
{
	/* kmalloc() aligns a power of two to itself, so the list stays within one page. */
	return max_t(size_t, roundup_pow_of_two(mr->max_list_len * sizeof(*mr->list)),
		     HERMON_WQEBB_SIZE);
}

static void free_mr(struct hermon_dev *dev, struct hermon_mr *mr)
{
	if (mr->kind == HERMON_MR_USER)
		hermon_ring_free(dev, mr->pages);
	if (mr->kind == HERMON_MR_FAST) {
		hermon_mtt_free(dev, &mr->mtt);
		dma_unmap_single(&dev->pdev->dev, mr->list_bus, list_size(mr), DMA_TO_DEVICE);
		kfree(mr->list);
	}
	kfree(mr);
}

/* @sign is 1 for a region that comes, and -1 for one that goes. */
static void count_mr(struct hermon_dev *dev, const struct hermon_mr *mr, s64 sign)
{
	hermon_count(dev, HERMON_USED_MRS, sign);
	if (mr->kind == HERMON_MR_FAST)
		hermon_count(dev, HERMON_USED_FAST_MRS, sign);
	if (mr->kind == HERMON_MR_USER)
		hermon_count(dev, HERMON_REGISTERED_BYTES, sign * mr->pages->umem->length);
}

/* The last step of making any region. Frees @mr if it fails. */
static struct ib_mr *enable(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt mpt)
{
	int err = alloc_key(dev, &mr->index, &mr->ibmr.lkey);

	if (err)
		goto free;
	err = give_mpt(dev, mr->index, mr->ibmr.lkey, &mpt);
	if (err)
		goto free_key;
	mr->ibmr.rkey = mr->ibmr.lkey;
	mr->on_card = true;
	count_mr(dev, mr, 1);
	return &mr->ibmr;

free_key:
	free_key(dev, mr->index);
free:
	free_mr(dev, mr);
	return ERR_PTR(err);
}

/* Fails only while windows are bound. */
static int disable(struct hermon_dev *dev, struct hermon_mr *mr)
{
	int err = mr->on_card ? hermon_fw_take_back(dev, HERMON_CMD_HW2SW_MPT, mr->index, 0) : 0;

	mr->on_card = err;
	return err;
}

int hermon_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibmr->device);
	struct hermon_mr *mr = to_hmr(ibmr);
	int err = disable(dev, mr);

	if (err)
		return err;
	count_mr(dev, mr, -1);
	free_key(dev, mr->index);
	free_mr(dev, mr);
	return 0;
}

struct ib_mr *hermon_get_dma_mr(struct ib_pd *pd, int access)
{
	struct hermon_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	return enable(to_hdev(pd->device), mr, region_mpt(pd, access, NULL, 0, U64_MAX));
}

static struct hermon_ring *pin(struct hermon_dev *dev, u64 start, u64 length, u64 iova, int access)
{
	if (!length || length > hermon_max_mr_size(dev) || length > SIZE_MAX ||
	    iova + (length - 1) < iova)
		return ERR_PTR(-EINVAL);
	if (access & IB_ACCESS_ON_DEMAND)
		return ERR_PTR(-EOPNOTSUPP);
	return hermon_ring_pin(dev, start, length, iova, access, HERMON_MAX_PAGE_SHIFT);
}

static struct hermon_mpt user_mpt(struct ib_pd *pd, int access, const struct hermon_ring *pages)
{
	return region_mpt(pd, access, &pages->mtt, pages->umem->iova, pages->umem->length);
}

static void set_pages(struct hermon_mr *mr, struct hermon_ring *pages, int access)
{
	mr->pages = pages;
	mr->access = access;
	mr->mtts = pages->mtt.extent.count;
	mr->ibmr.page_size = BIT(pages->mtt.page_shift);
}

struct ib_mr *hermon_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 HERMON_WITH_DMAH(struct ib_udata *udata))
{
	struct hermon_dev *dev = to_hdev(pd->device);
	struct hermon_ring *pages = pin(dev, start, length, iova, access);
	struct hermon_mr *mr;

	if (IS_ERR(pages))
		return ERR_CAST(pages);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr) {
		hermon_ring_free(dev, pages);
		return ERR_PTR(-ENOMEM);
	}
	mr->kind = HERMON_MR_USER;
	set_pages(mr, pages, access);
	return enable(dev, mr, user_mpt(pd, access, pages));
}

static int replace_mpt(struct hermon_dev *dev, struct hermon_mr *mr, struct hermon_mpt mpt)
{
	struct hermon_mpt old = user_mpt(mr->ibmr.pd, mr->access, mr->pages);
	int err = disable(dev, mr);

	if (err)
		return err;
	err = give_mpt(dev, mr->index, mr->ibmr.lkey, &mpt);
	mr->on_card = !err || !give_mpt(dev, mr->index, mr->ibmr.lkey, &old);
	return err;
}

/* The key stays. All that can fail comes first, so a failure leaves the region as it was. */
struct ib_mr *hermon_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibmr->device);
	struct hermon_mr *mr = to_hmr(ibmr);
	struct hermon_ring *old = mr->pages, *pages = old;
	const struct ib_umem *umem = pages->umem;
	int err;

	if (flags & ~IB_MR_REREG_SUPPORTED)
		return ERR_PTR(-EOPNOTSUPP);
	if (!(flags & IB_MR_REREG_PD))
		pd = ibmr->pd;
	if (!(flags & IB_MR_REREG_ACCESS))
		access = mr->access;

	if (flags & IB_MR_REREG_TRANS)
		pages = pin(dev, start, length, iova, access);
	else if (ib_access_writable(access) && !umem->writable)
		/* Pages that were pinned for reading may be shared ones, such as the zero page. */
		pages = umem->owning_mm == current->mm ?
			pin(dev, umem->address, umem->length, umem->iova, access) :
			ERR_PTR(-EACCES);
	if (IS_ERR(pages))
		return ERR_CAST(pages);

	err = replace_mpt(dev, mr, user_mpt(pd, access, pages));
	if (!err) {
		hermon_count(dev, HERMON_REGISTERED_BYTES, (s64)pages->umem->length - umem->length);
		set_pages(mr, pages, access);
	}
	if (pages != old)
		hermon_ring_free(dev, err ? pages : old);
	return err ? ERR_PTR(err) : NULL;
}

static int alloc_list(struct hermon_dev *dev, struct hermon_mr *mr)
{
	int err = -ENOMEM;

	mr->list = kzalloc(list_size(mr), GFP_KERNEL);
	if (!mr->list)
		return err;
	mr->list_bus = dma_map_single(&dev->pdev->dev, mr->list, list_size(mr), DMA_TO_DEVICE);
	if (dma_mapping_error(&dev->pdev->dev, mr->list_bus))
		goto free;
	/* Real cards have only ever been told of a power of two. */
	err = hermon_mtt_alloc(dev, &mr->mtt, roundup_pow_of_two(mr->max_list_len));
	if (err)
		goto unmap;
	return 0;

unmap:
	dma_unmap_single(&dev->pdev->dev, mr->list_bus, list_size(mr), DMA_TO_DEVICE);
free:
	kfree(mr->list);
	return err;
}

/* The card fills this kind of region's MTTs itself, from the list that a WQE points to. */
struct ib_mr *hermon_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	struct hermon_dev *dev = to_hdev(pd->device);
	struct hermon_mpt mpt;
	struct hermon_mr *mr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG || !max_pages || max_pages > HERMON_MAX_FAST_REG_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_list_len = max_pages;
	err = alloc_list(dev, mr);
	if (err) {
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->kind = HERMON_MR_FAST;
	mr->mtts = mr->mtt.extent.count;

	mpt = region_mpt(pd, 0, &mr->mtt, 0, 0);
	mpt.flags = cpu_to_be32(FIELD_PREP(HERMON_MPT_STATUS, HERMON_MPT_FREE) | HERMON_MPT_MIO |
				HERMON_MPT_REGION);
	mpt.pd |= cpu_to_be32(HERMON_MPT_FAST_REG | HERMON_MPT_REMOTE_OK);
	mpt.max_mtts = cpu_to_be32(mr->mtt.extent.count);
	return enable(dev, mr, mpt);
}

static int list_page(struct ib_mr *ibmr, u64 addr)
{
	struct hermon_mr *mr = to_hmr(ibmr);

	if (unlikely(mr->list_len == mr->max_list_len))
		return -ENOMEM;
	mr->list[mr->list_len++] = cpu_to_be64(addr | HERMON_MTT_PRESENT);
	return 0;
}

int hermon_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	struct device *device = &to_hdev(ibmr->device)->pdev->dev;
	struct hermon_mr *mr = to_hmr(ibmr);
	size_t size = list_size(mr);
	int mapped;

	mr->list_len = 0;
	dma_sync_single_for_cpu(device, mr->list_bus, size, DMA_TO_DEVICE);
	mapped = ib_sg_to_pages(ibmr, sg, nents, offset, list_page);
	/* The list is in memory before the WQE that points to it can be posted. */
	dma_sync_single_for_device(device, mr->list_bus, size, DMA_TO_DEVICE);
	return mapped;
}

/* Only the provider binds windows, and it does so without the kernel. */
int hermon_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct hermon_mpt mpt = { .pd = cpu_to_be32(to_hpd(ibmw->pd)->pdn) };
	struct hermon_dev *dev = to_hdev(ibmw->device);
	struct hermon_mw *mw = to_hmw(ibmw);
	int err;

	if (ibmw->type == IB_MW_TYPE_2 && (dev->caps.mm_flags & HERMON_BMME_MW_TYPE2)) {
		mpt.flags = cpu_to_be32(FIELD_PREP(HERMON_MPT_STATUS, HERMON_MPT_FREE));
		mpt.qpn = cpu_to_be32(HERMON_MPT_TYPE2);
		mpt.pd |= cpu_to_be32(HERMON_MPT_INVALIDATE);
	} else if (ibmw->type != IB_MW_TYPE_1 || !(dev->caps.flags & HERMON_CAP_MW)) {
		return -EOPNOTSUPP;
	}

	err = alloc_key(dev, &mw->index, &ibmw->rkey);
	if (err)
		return err;
	err = give_mpt(dev, mw->index, ibmw->rkey, &mpt);
	if (err)
		free_key(dev, mw->index);
	else
		hermon_count(dev, HERMON_USED_MWS, 1);
	return err;
}

int hermon_dealloc_mw(struct ib_mw *ibmw)
{
	struct hermon_dev *dev = to_hdev(ibmw->device);

	hermon_fw_take_back(dev, HERMON_CMD_HW2SW_MPT, to_hmw(ibmw)->index, 0);
	free_key(dev, to_hmw(ibmw)->index);
	hermon_count(dev, HERMON_USED_MWS, -1);
	return 0;
}
