// SPDX-License-Identifier: GPL-2.0-only
/* Buffers and doorbell records that are either a process's, and pinned, or the kernel's. */
#include "ib/ucontext.h"
#include "ib/umem.h"

/* The provider packs many doorbell records into a page, which is pinned once for all of them. */
struct hermon_ib_db_page {
	struct hermon_ib_ucontext *context;
	struct ib_umem *umem;
	unsigned long index;		/* its user address, in pages */
	unsigned int users;
};

/* Writes the page list, with the largest pages that put the memory's first byte at @iova. */
static int hermon_ib_write_mtt(struct hermon_dev *dev, struct hermon_mtt *mtt, struct ib_umem *umem,
			       u64 iova, unsigned int max_page_shift)
{
	unsigned long page_sizes = GENMASK(max_page_shift, HERMON_PAGE_SHIFT);
	unsigned long page_size = ib_umem_find_best_pgsz(umem, page_sizes, iova);
	struct hermon_mtt_writer writer;
	struct ib_block_iter block;
	int err;

	if (!page_size)
		return -EINVAL;
	mtt->page_shift = ilog2(page_size);
	err = hermon_mtt_alloc(dev, mtt, ib_umem_num_dma_blocks(umem, page_size));
	if (err)
		return err;
	writer = hermon_mtt_begin(dev, mtt);
	rdma_umem_for_each_dma_block(umem, &block, page_size)
		hermon_mtt_write(&writer, rdma_block_iter_dma_address(&block));
	return 0;
}

/* Pins @size bytes of the calling process at @addr, and gives them a page list. */
struct hermon_ib_buf *hermon_ib_buf_pin(struct ib_device *ibdev, u64 addr, size_t size, u64 iova,
					int access, unsigned int max_page_shift)
{
	struct hermon_ib_buf *buf;
	int err;

	if (addr > ULONG_MAX)
		return ERR_PTR(-EFAULT);
	buf = kzalloc(sizeof(*buf), GFP_KERNEL);
	if (!buf)
		return ERR_PTR(-ENOMEM);
	buf->umem = ib_umem_get_va(ibdev, addr, size, access);
	if (IS_ERR(buf->umem)) {
		err = PTR_ERR(buf->umem);
		goto err_free;
	}
	err = hermon_ib_write_mtt(to_hdev(ibdev), &buf->hw.mtt, buf->umem, iova, max_page_shift);
	if (err)
		goto err_unpin;
	return buf;

err_unpin:
	ib_umem_release(buf->umem);
err_free:
	kfree(buf);
	return ERR_PTR(err);
}

/*
 * Gets the buffer of a queue. With @udata it is the process's memory at @addr, which must
 * be aligned to a page. Without, it is new and zeroed, and @addr and @access are ignored.
 */
struct hermon_ib_buf *hermon_ib_buf_get(struct ib_device *ibdev, struct ib_udata *udata, u64 addr,
					size_t size, int access, unsigned int max_page_shift)
{
	struct hermon_ib_buf *buf;
	int err;

	if (udata)
		return hermon_ib_buf_pin(ibdev, addr, size, 0, access, max_page_shift);
	buf = kzalloc(sizeof(*buf), GFP_KERNEL);
	if (!buf)
		return ERR_PTR(-ENOMEM);
	err = hermon_buf_alloc(to_hdev(ibdev), &buf->hw, size, max_page_shift);
	if (err) {
		kfree(buf);
		return ERR_PTR(err);
	}
	return buf;
}

/* Writes to a process's buffer, which has been pinned for that. Does not sleep. */
void hermon_ib_buf_write(struct hermon_ib_buf *buf, size_t offset, const void *from, size_t size)
{
	struct sg_table *pages = &buf->umem->sgt_append.sgt;

	sg_pcopy_from_buffer(pages->sgl, pages->orig_nents, from, size,
			     ib_umem_offset(buf->umem) + offset);
}

/* Frees or unpins a buffer of either kind. @buf may be NULL. */
void hermon_ib_buf_put(struct hermon_dev *dev, struct hermon_ib_buf *buf)
{
	if (!buf)
		return;
	hermon_buf_free(dev, &buf->hw);
	ib_umem_release(buf->umem);
	kfree(buf);
}

static struct hermon_ib_db_page *hermon_ib_pin_db_page(struct hermon_ib_ucontext *context,
						       unsigned long index)
{
	struct hermon_ib_db_page *page = kzalloc(sizeof(*page), GFP_KERNEL);
	int err;

	lockdep_assert_held(&context->db_lock);
	if (!page)
		return ERR_PTR(-ENOMEM);
	page->context = context;
	page->index = index;
	page->umem = ib_umem_get_va(context->ibucontext.device, index << PAGE_SHIFT, PAGE_SIZE, 0);
	if (IS_ERR(page->umem)) {
		err = PTR_ERR(page->umem);
		goto err_free;
	}
	err = xa_insert(&context->db_pages, index, page, GFP_KERNEL);
	if (err)
		goto err_unpin;
	return page;

err_unpin:
	ib_umem_release(page->umem);
err_free:
	kfree(page);
	return ERR_PTR(err);
}

/*
 * Gets the doorbell record of a queue. With @udata it is the process's @size bytes at
 * @addr, and @page gets their pinned page. Without, it is new and zeroed.
 */
int hermon_ib_db_get(struct hermon_dev *dev, struct ib_udata *udata, u64 addr, size_t size,
		     struct hermon_db *db, struct hermon_ib_db_page **page)
{
	struct hermon_ib_ucontext *context = hermon_ib_udata_context(udata);
	struct hermon_ib_db_page *found;

	if (!udata)
		return hermon_db_alloc(dev, db);
	/* The alignment also keeps the record inside one page. */
	if (addr > ULONG_MAX || !IS_ALIGNED(addr, size))
		return -EINVAL;

	mutex_lock(&context->db_lock);
	found = xa_load(&context->db_pages, addr >> PAGE_SHIFT);
	if (!found)
		found = hermon_ib_pin_db_page(context, addr >> PAGE_SHIFT);
	if (!IS_ERR(found)) {
		found->users++;
		*page = found;
		db->bus = sg_dma_address(found->umem->sgt_append.sgt.sgl) + offset_in_page(addr);
	}
	mutex_unlock(&context->db_lock);
	return PTR_ERR_OR_ZERO(found);
}

/* Copies a process's doorbell record. Does not sleep. */
int hermon_ib_db_read(const struct hermon_db *db, const struct hermon_ib_db_page *page, void *to,
		      size_t size)
{
	return ib_umem_copy_from(to, page->umem, offset_in_page(db->bus), size);
}

/* Undoes hermon_ib_db_get(). Does nothing if @db and @page are still zeroed. */
void hermon_ib_db_put(struct hermon_dev *dev, struct hermon_db *db, struct hermon_ib_db_page *page)
{
	struct hermon_ib_ucontext *context;

	if (!page) {
		hermon_db_free(dev, db);
		return;
	}
	context = page->context;
	mutex_lock(&context->db_lock);
	if (!--page->users) {
		xa_erase(&context->db_pages, page->index);
		ib_umem_release(page->umem);
		kfree(page);
	}
	mutex_unlock(&context->db_lock);
}
