// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a process shares with the card: its UAR and its doorbell records. The
 * ABI is mlx4's, so that rdma-core's provider works as it is.
 */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"

enum mmap_page { MMAP_UAR, MMAP_BLUEFLAME, MMAP_CLOCK = 3 };

/* The provider packs many records into a page, which is pinned once for all of them. */
struct hermon_record_page {
	struct hermon_ucontext *context;
	struct ib_umem *umem;
	unsigned long index;
	unsigned int users;
};

static struct hermon_ucontext *context_of(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct hermon_ucontext, ibucontext);
}

/* A newer provider may send more, as long as it asks for nothing by it. */
int hermon_udata_in(struct ib_udata *udata, void *request, size_t len)
{
	if (udata->inlen < len)
		return -EINVAL;
	if (udata->inlen > len && !ib_is_udata_cleared(udata, len, udata->inlen - len))
		return -EOPNOTSUPP;
	return ib_copy_from_udata(request, udata, len);
}

int hermon_udata_out(struct ib_udata *udata, void *response, size_t len, size_t least)
{
	if (!udata)
		return 0;
	if (udata->outlen < least)
		return -EINVAL;
	return ib_copy_to_udata(udata, response, min(len, udata->outlen));
}

int hermon_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata)
{
	struct hermon_ucontext *context = to_hucontext(ibucontext);
	struct hermon_dev *dev = to_hdev(ibucontext->device);
	struct mlx4_ib_alloc_ucontext_resp resp = {
		.dev_caps = dev->caps.cqe_size > HERMON_ENTRY_SIZE ?
			    MLX4_USER_DEV_CAP_LARGE_CQE : 0,
		.qp_tab_size = dev->profile.tables[HERMON_QPC].entries,
		.bf_reg_size = dev->caps.bf_reg_size,
		.bf_regs_per_page = dev->caps.bf_regs_per_page,
		.cqe_size = dev->caps.cqe_size,
	};

	if (hermon_is_dead(dev))
		return -EIO;
	mutex_init(&context->lock);
	xa_init(&context->record_pages);
	return hermon_udata_out(udata, &resp, sizeof(resp), sizeof(resp)) ?:
	       hermon_pool_alloc(dev, &dev->uars, &context->uar_page);
}

/* No mapping is left by now: each holds the file open, and removal zaps them first. */
void hermon_dealloc_ucontext(struct ib_ucontext *ibucontext)
{
	struct hermon_dev *dev = to_hdev(ibucontext->device);

	hermon_pool_free(dev, &dev->uars, to_hucontext(ibucontext)->uar_page);
	hermon_eq_prune(dev);
}

/* As contexts number it: in the card's pages. */
u32 hermon_uar_of(struct ib_udata *udata)
{
	return udata ? context_of(udata)->uar_page << (PAGE_SHIFT - HERMON_PAGE_SHIFT) :
		       HERMON_KERNEL_UAR;
}

/* Other registers share the clock's page. Firmware can vouch for those in its 4 KiB. */
bool hermon_clock_is_mappable(const struct hermon_dev *dev)
{
	return dev->caps.core_clock_khz && dev->caps.user_clock && dev->caps.clock.mapped &&
	       PAGE_SIZE == HERMON_PAGE_SIZE;
}

int hermon_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma)
{
	struct hermon_dev *dev = to_hdev(ibucontext->device);
	phys_addr_t addr = pci_resource_start(dev->pdev, HERMON_BAR_UAR) +
			   ((phys_addr_t)to_hucontext(ibucontext)->uar_page << PAGE_SHIFT);
	pgprot_t prot = pgprot_noncached(vma->vm_page_prot);

	switch (vma->vm_pgoff) {
	case MMAP_UAR:
		break;
	case MMAP_BLUEFLAME:
		if (!dev->caps.bf_reg_size)
			return -EINVAL;
		addr += (phys_addr_t)dev->caps.uar_mib * SZ_1M;
		prot = pgprot_writecombine(vma->vm_page_prot);
		break;
	case MMAP_CLOCK:
		if (!hermon_clock_is_mappable(dev))
			return -EINVAL;
		if (vma->vm_flags & (VM_WRITE | VM_EXEC))
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
		addr = pci_resource_start(dev->pdev, dev->caps.clock.bar) + dev->caps.clock.offset;
		break;
	default:
		return -EINVAL;
	}
	return rdma_user_mmap_io(ibucontext, vma, PHYS_PFN(addr), PAGE_SIZE, prot, NULL);
}

static struct hermon_record_page *pin_page(struct hermon_ucontext *context, unsigned long index)
{
	struct hermon_record_page *page = kzalloc(sizeof(*page), GFP_KERNEL);
	int err;

	if (!page)
		return ERR_PTR(-ENOMEM);
	page->context = context;
	page->index = index;
	page->umem = ib_umem_get_va(context->ibucontext.device, index << PAGE_SHIFT, PAGE_SIZE, 0);
	err = PTR_ERR_OR_ZERO(page->umem);
	if (err)
		goto free;
	err = xa_insert(&context->record_pages, index, page, GFP_KERNEL);
	if (err)
		goto unpin;
	return page;

unpin:
	ib_umem_release(page->umem);
free:
	kfree(page);
	return ERR_PTR(err);
}

/* Pins the process's record of @len bytes at @addr. Without @udata, makes a zeroed one. */
int hermon_record_get(struct hermon_dev *dev, struct hermon_record *record, struct ib_udata *udata,
		      u64 addr, size_t len)
{
	struct hermon_ucontext *context = context_of(udata);
	struct hermon_record_page *page;

	if (!udata) {
		record->cpu = dma_pool_zalloc(dev->records, GFP_KERNEL, &record->bus);
		return record->cpu ? 0 : -ENOMEM;
	}
	if (addr > ULONG_MAX || !IS_ALIGNED(addr, len))
		return -EINVAL;

	mutex_lock(&context->lock);
	page = xa_load(&context->record_pages, addr >> PAGE_SHIFT) ?:
	       pin_page(context, addr >> PAGE_SHIFT);
	if (!IS_ERR(page)) {
		page->users++;
		record->page = page;
		record->bus = sg_dma_address(page->umem->sgt_append.sgt.sgl) + offset_in_page(addr);
	}
	mutex_unlock(&context->lock);
	return PTR_ERR_OR_ZERO(page);
}

/* Copies a process's record. Never sleeps. */
int hermon_record_read(const struct hermon_record *record, void *to, size_t len)
{
	return ib_umem_copy_from(to, record->page->umem, offset_in_page(record->bus), len);
}

/* Does nothing to a record that was never got. */
void hermon_record_put(struct hermon_dev *dev, struct hermon_record *record)
{
	struct hermon_record_page *page = record->page;
	struct hermon_ucontext *context;

	if (record->cpu)
		dma_pool_free(dev->records, record->cpu, record->bus);
	if (!page)
		return;

	context = page->context;
	mutex_lock(&context->lock);
	if (!--page->users) {
		xa_erase(&context->record_pages, page->index);
		ib_umem_release(page->umem);
		kfree(page);
	}
	mutex_unlock(&context->lock);
}
