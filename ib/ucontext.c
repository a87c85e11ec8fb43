// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process's context: its UAR, and the pages of the card that it may map. The ABI is
 * mlx4's, so that rdma-core's mlx4 provider works unchanged.
 */
#include <linux/iopoll.h>
#include <rdma/mlx4-abi.h>

#include "eq.h"
#include "ib/ucontext.h"

/* The page offsets that the provider passes to mmap(). */
enum hermon_ib_mmap_page { MMAP_UAR, MMAP_BLUEFLAME, MMAP_CLOCK = 3 };

#define to_hucontext(p)	container_of(p, struct hermon_ib_ucontext, ibucontext)

#define OPEN_POLL_US	(20 * USEC_PER_MSEC)
#define OPEN_WAIT_US	(30 * USEC_PER_SEC)

static bool hermon_ib_restart_is_due(const struct hermon_ib_dev *idev)
{
	const struct hermon_dev *dev = idev->dev;

	return READ_ONCE(dev->doorbells_off) && !READ_ONCE(idev->gives_up) &&
	       READ_ONCE(dev->history->state) != HERMON_FAILED && !fatal_signal_pending(current);
}

/* A program that has heard of a fatal error may open the device again at once. */
static int hermon_ib_wait_for_firmware(struct hermon_ib_dev *idev)
{
	bool due;

	read_poll_timeout(hermon_ib_restart_is_due, due, !due, OPEN_POLL_US, OPEN_WAIT_US, false,
			  idev);
	return READ_ONCE(idev->dev->doorbells_off) ? -EIO : 0;
}

int hermon_ib_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata)
{
	struct hermon_ib_ucontext *context = to_hucontext(ibucontext);
	struct hermon_ib_dev *idev = to_idev(ibucontext->device);
	struct hermon_dev *dev = idev->dev;
	struct mlx4_ib_alloc_ucontext_resp resp = {
		.dev_caps = dev->caps.cqe_size > HERMON_ENTRY_SIZE ?
			    MLX4_USER_DEV_CAP_LARGE_CQE : 0,
		.qp_tab_size = dev->profile.tables[HERMON_QPC].entries,
		.bf_reg_size = dev->caps.bf_reg_size,
		.bf_regs_per_page = dev->caps.bf_regs_per_page,
		.cqe_size = dev->caps.cqe_size,
	};
	int err;

	if (!hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	err = hermon_ib_wait_for_firmware(idev);
	if (err)
		return err;
	context->run = READ_ONCE(dev->run);
	mutex_init(&context->db_lock);
	mutex_init(&context->wqn_lock);
	xa_init(&context->db_pages);
	err = hermon_ib_udata_out(udata, &resp, sizeof(resp), sizeof(resp));
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->uars, &context->uar_page);
	if (err)
		return err;
	mutex_lock(&idev->contexts_lock);
	list_add(&context->link, &idev->contexts);
	mutex_unlock(&idev->contexts_lock);
	return 0;
}

void hermon_ib_dealloc_ucontext(struct ib_ucontext *ibucontext)
{
	struct hermon_ib_dev *idev = to_idev(ibucontext->device);
	struct hermon_dev *dev = idev->dev;

	mutex_lock(&idev->contexts_lock);
	list_del(&to_hucontext(ibucontext)->link);
	mutex_unlock(&idev->contexts_lock);
	/*
	 * The UAR is no longer mapped: a mapping holds the device file open, and when
	 * the device is removed, ib_core zaps the mappings before it calls this.
	 */
	hermon_pool_free(dev, &dev->uars, to_hucontext(ibucontext)->uar_page);
	hermon_eq_prune(dev);
}

/* ib_core does all the work. But without this operation, removal would wait for processes. */
void hermon_ib_disassociate_ucontext(struct ib_ucontext *ibucontext)
{
}

/*
 * Takes the card's pages out of every process. ib_core answers the next access with a page of
 * ordinary memory. Unlike ib_core's own way, this needs no process's mmap_lock, whose holder may
 * be waiting for a disk behind this card.
 */
void hermon_ib_revoke_mappings(struct hermon_ib_dev *idev)
{
	struct hermon_ib_ucontext *context;

	mutex_lock(&idev->contexts_lock);
	list_for_each_entry(context, &idev->contexts, link)
		if (READ_ONCE(context->mapping))
			unmap_mapping_range(context->mapping, 0, 0, true);
	mutex_unlock(&idev->contexts_lock);
}

/*
 * The clock shares its page with other registers. The user_clock capability says that those
 * in the same 4 KiB are safe for a process to read. A larger host page would expose more.
 */
bool hermon_ib_clock_is_mappable(const struct hermon_dev *dev)
{
	return dev->caps.core_clock_khz && dev->caps.user_clock && dev->caps.clock.mapped &&
	       PAGE_SIZE == HERMON_PAGE_SIZE;
}

int hermon_ib_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma)
{
	struct hermon_dev *dev = to_hdev(ibucontext->device);
	phys_addr_t addr = pci_resource_start(dev->pdev, HERMON_BAR_UAR) +
			   ((phys_addr_t)to_hucontext(ibucontext)->uar_page << PAGE_SHIFT);
	pgprot_t prot = pgprot_noncached(vma->vm_page_prot);
	int err;

	WRITE_ONCE(to_hucontext(ibucontext)->mapping, vma->vm_file->f_mapping);
	if (!hermon_run_goes_on(dev, to_hucontext(ibucontext)->run))
		return -EIO;
	switch (vma->vm_pgoff) {
	case MMAP_UAR:
		break;
	case MMAP_BLUEFLAME:
		if (!dev->caps.bf_reg_size)
			return -EINVAL;
		/* The BlueFlame pages follow the UARs, in the same order. */
		addr += (phys_addr_t)dev->caps.uar_mib * SZ_1M;
		prot = pgprot_writecombine(vma->vm_page_prot);
		break;
	case MMAP_CLOCK:
		if (!hermon_ib_clock_is_mappable(dev))
			return -EINVAL;
		if (vma->vm_flags & (VM_WRITE | VM_EXEC))
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
		addr = pci_resource_start(dev->pdev, dev->caps.clock.bar) + dev->caps.clock.offset;
		break;
	default:
		return -EINVAL;
	}
	err = rdma_user_mmap_io(ibucontext, vma, PHYS_PFN(addr), PAGE_SIZE, prot, NULL);
	/* That may have slept through a restart, which finds no mapping until this returns. */
	if (!err && !hermon_run_goes_on(dev, to_hucontext(ibucontext)->run))
		zap_special_vma_range(vma, vma->vm_start, PAGE_SIZE);
	return err;
}
