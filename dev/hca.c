// SPDX-License-Identifier: GPL-2.0-only
/* From a card just out of reset to one that takes objects, and back. */
#include <rdma/ib_mad.h>

#include "core/device.h"

#define WANT_PDS	BIT(15)
/* An SRQ's context has 16 bits for it. */
#define MAX_XRCDS	BIT(16)

static void stop_firmware(struct hermon_dev *dev)
{
	hermon_fw_take_back(dev, HERMON_CMD_UNMAP_FA, 0, 0);
	hermon_dma_free(dev, &dev->fw_area);
}

static int start_firmware(struct hermon_dev *dev)
{
	static const struct hermon_stat_cfg small_pages = { .set_page_size = 1 };
	int err;

	err = hermon_query_fw(dev) ?:
	      hermon_dma_alloc(dev, &dev->fw_area, dev->caps.fw_pages * HERMON_PAGE_SIZE) ?:
	      hermon_fw_map(dev, HERMON_CMD_MAP_FA, &dev->fw_area, 0);
	if (err) {
		hermon_dma_free(dev, &dev->fw_area);
		return err;
	}
	err = hermon_fw_do(dev, HERMON_CMD_RUN_FW, 0, 0);
	if (!err) {
		/* Firmware that refuses this is expected to count in 4 KiB pages already. */
		hermon_fw_give(dev, HERMON_CMD_MOD_STAT_CFG, 0, &small_pages, sizeof(small_pages));
		err = hermon_query_caps(dev);
	}
	if (err)
		stop_firmware(dev);
	return err;
}

static int plan(struct hermon_dev *dev)
{
	int err;

	if (!dev->caps.first_ib_port) {
		hermon_err(dev, "every port is set to Ethernet, and this driver is for InfiniBand\n");
		return -ENODEV;
	}
	err = hermon_make_profile(&dev->profile, &dev->caps, &dev->card->wishes, hermon_ram());
	if (err == -ERANGE)
		hermon_err(dev, "the card cannot have the table sizes that were asked for\n");
	else if (err)
		hermon_err(dev, "the tables do not fit in QUERY_DEV_CAP's max_icm_size: %llu\n",
			   dev->caps.max_icm_size);
	return err;
}

static void close_hca(struct hermon_dev *dev)
{
	hermon_fw_take_back(dev, HERMON_CMD_CLOSE_HCA, 0, 0);
}

/*
 * Firmware names the SMPs that it insists on handling itself, and must be told that
 * it may. The length of that list is not public, so the whole mailbox goes back.
 */
static int allow_mad_demux(struct hermon_dev *dev)
{
	struct hermon_cmd get = {
		.op = HERMON_CMD_MAD_DEMUX,
		.op_mod = HERMON_MAD_DEMUX_GET,
		.in_mod = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.out_len = HERMON_MAILBOX_SIZE,
	};
	int err;

	if (!dev->caps.mad_demux)
		return 0;
	get.out = kmalloc(get.out_len, GFP_KERNEL);
	if (!get.out)
		return -ENOMEM;
	err = hermon_cmd(dev, &get);
	if (!err)
		err = hermon_fw_give(dev, get.op, get.in_mod, get.out, get.out_len);
	kfree(get.out);
	return err;
}

static int open_hca(struct hermon_dev *dev)
{
	struct hermon_init_hca *hca = kmalloc(sizeof(*hca), GFP_KERNEL);
	int err;

	if (!hca)
		return -ENOMEM;
	hermon_profile_to_hca(&dev->profile, &dev->caps, hca);
	err = hermon_fw_give(dev, HERMON_CMD_INIT_HCA, 0, hca, sizeof(*hca));
	if (!err) {
		err = hermon_query_running(dev, hca) ?: allow_mad_demux(dev);
		if (err)
			close_hca(dev);
	}
	kfree(hca);
	return err;
}

static void init_table_pool(struct hermon_dev *dev, struct hermon_pool *pool,
			    enum hermon_table_id id, unsigned long more_tables)
{
	const struct hermon_table_layout *table = &dev->profile.tables[id];

	hermon_pool_init(pool, table->reserved, table->entries, BIT(id) | more_tables);
}

static int init_allocators(struct hermon_dev *dev)
{
	const struct hermon_table_layout *tables = dev->profile.tables;
	const struct hermon_caps *caps = &dev->caps;

	hermon_pool_init(&dev->qps, dev->profile.special_qpn + HERMON_SPECIAL_QPS,
			 tables[HERMON_QPC].entries,
			 BIT(HERMON_QPC) | BIT(HERMON_ALTC) | BIT(HERMON_AUXC) |
			 BIT(HERMON_RDMARC) | BIT(HERMON_QP_CMPT));
	init_table_pool(dev, &dev->cqs, HERMON_CQC, BIT(HERMON_CQ_CMPT));
	init_table_pool(dev, &dev->srqs, HERMON_SRQC, BIT(HERMON_SRQ_CMPT));
	init_table_pool(dev, &dev->mpts, HERMON_DMPT, 0);
	hermon_pool_init(&dev->mgms, tables[HERMON_MGM].reserved, tables[HERMON_MGM].entries, 0);
	hermon_pool_init(&dev->eqs, caps->first_eq, caps->end_eq, 0);
	hermon_pool_init(&dev->pds, caps->reserved_pds, min_t(u32, caps->max_pds, WANT_PDS), 0);
	/* The first free domain is for SRQs that have none, so that no XRC QP reaches them. */
	hermon_pool_init(&dev->xrcds, caps->reserved_xrcds + 1,
			 min_t(u32, caps->max_xrcds, MAX_XRCDS), 0);
	/* A process gets a whole host page of UARs, and uses the first. */
	hermon_pool_init(&dev->uars, caps->uar_mapped >> PAGE_SHIFT,
			 caps->uar_mib * (SZ_1M >> PAGE_SHIFT), 0);

	mutex_init(&dev->mtt_lock);
	spin_lock_init(&dev->pressure_lock);
	hermon_extents_init(&dev->mtts, tables[HERMON_MTT].reserved, tables[HERMON_MTT].entries);

	raw_spin_lock_init(&dev->doorbell_lock);
	/* A cache line each, since different CPUs write them. */
	dev->records = dma_pool_create("hermon_record", &dev->pdev->dev, L1_CACHE_BYTES,
				       L1_CACHE_BYTES, 0);
	if (!dev->records)
		return -ENOMEM;
	return hermon_pool_make_searchable(&dev->qps) ?: hermon_pool_make_searchable(&dev->cqs) ?:
	       hermon_pool_make_searchable(&dev->srqs);
}

static void cleanup_allocators(struct hermon_dev *dev)
{
	struct hermon_pool *pools[] = {
		&dev->qps, &dev->cqs, &dev->srqs, &dev->mpts, &dev->mgms, &dev->eqs, &dev->pds,
		&dev->xrcds, &dev->uars,
	};
	size_t i;

	dma_pool_destroy(dev->records);
	for (i = 0; i < ARRAY_SIZE(pools); i++)
		hermon_pool_cleanup(pools[i]);
}

int hermon_hca_start(struct hermon_dev *dev)
{
	int err;

	dev->caps.ctrl_mapped = HERMON_BAR_CTRL_SIZE;
	dev->caps.uar_mapped = HERMON_UAR_MAPPED;
	dev->caps.uar_bar_size = pci_resource_len(dev->pdev, HERMON_BAR_UAR);
	err = hermon_cmd_init(dev);
	if (err)
		return err;
	err = start_firmware(dev);
	if (err)
		goto cleanup_cmd;
	err = plan(dev) ?: hermon_icm_init(dev);
	if (err)
		goto stop_firmware;
	err = open_hca(dev);
	if (err)
		goto cleanup_icm;
	err = init_allocators(dev) ?: hermon_eq_init(dev);
	if (err)
		goto cleanup_allocators;
	err = hermon_fw_do(dev, HERMON_CMD_CONF_SPECIAL_QP, dev->profile.special_qpn, 0);
	if (err)
		goto cleanup_eqs;
	return 0;

cleanup_eqs:
	hermon_eq_cleanup(dev);
cleanup_allocators:
	cleanup_allocators(dev);
	close_hca(dev);
cleanup_icm:
	hermon_icm_cleanup(dev);
stop_firmware:
	stop_firmware(dev);
cleanup_cmd:
	hermon_cmd_cleanup(dev);
	return err;
}

void hermon_hca_stop(struct hermon_dev *dev)
{
	hermon_fw_do(dev, HERMON_CMD_CONF_SPECIAL_QP, 0, 0);
	hermon_eq_cleanup(dev);
	cleanup_allocators(dev);
	close_hca(dev);
	hermon_icm_cleanup(dev);
	stop_firmware(dev);
	hermon_cmd_cleanup(dev);
}
