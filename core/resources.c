// SPDX-License-Identifier: GPL-2.0-only
/* Which numbers each allocator hands out, and which ICM tables back them. */
#include <linux/dmapool.h>

#include "core/device.h"
#include "core/resources.h"

#define MAX_PDS		BIT(15)
/* An SRQ context has 16 bits for the XRC domain. */
#define MAX_XRCDS	BIT(16)

/* A pool with a number for each entry of table @id that firmware does not reserve. */
static void hermon_init_table_pool(struct hermon_dev *dev, struct hermon_pool *pool,
				   enum hermon_table_id id, unsigned long more_tables)
{
	const struct hermon_table_layout *table = &dev->profile.tables[id];

	hermon_pool_init(pool, table->reserved, table->entries, BIT(id) | more_tables);
}

static void hermon_init_pools(struct hermon_dev *dev)
{
	const struct hermon_table_layout *tables = dev->profile.tables;
	const struct hermon_caps *caps = &dev->caps;

	hermon_pool_init(&dev->qps, dev->profile.special_qpn + HERMON_SPECIAL_QPS,
			 tables[HERMON_QPC].entries,
			 BIT(HERMON_QPC) | BIT(HERMON_ALTC) | BIT(HERMON_AUXC) |
			 BIT(HERMON_RDMARC) | BIT(HERMON_QP_CMPT));
	hermon_init_table_pool(dev, &dev->cqs, HERMON_CQC, BIT(HERMON_CQ_CMPT));
	hermon_init_table_pool(dev, &dev->srqs, HERMON_SRQC, BIT(HERMON_SRQ_CMPT));
	hermon_init_table_pool(dev, &dev->mpts, HERMON_DMPT, 0);
	/* The MGM and EQC tables always have all their memory, so these two pools map nothing. */
	hermon_pool_init(&dev->mgms, tables[HERMON_MGM].reserved, tables[HERMON_MGM].entries, 0);
	hermon_pool_init(&dev->eqs, caps->first_eq, caps->end_eq, 0);
	hermon_pool_init(&dev->pds, caps->reserved_pds, min_t(u32, caps->max_pds, MAX_PDS), 0);
	/* Ordinary SRQs are put in the first free XRC domain, so no XRC QP may be given it. */
	hermon_pool_init(&dev->xrcds, caps->reserved_xrcds + 1,
			 min_t(u32, caps->max_xrcds, MAX_XRCDS), 0);
	/* A process maps a whole host page, so it is given all the UARs in that page. */
	hermon_pool_init(&dev->uars, HERMON_UAR_MAPPED >> PAGE_SHIFT,
			 caps->uar_mib * (SZ_1M >> PAGE_SHIFT), 0);
}

/**
 * hermon_resources_init() - set up the allocators of numbers, MTTs and doorbell records
 * @dev: a device whose profile has been made
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_resources_init(struct hermon_dev *dev)
{
	hermon_init_pools(dev);
	hermon_mtt_table_init(dev);
	/* Each doorbell record has a cache line to itself, since different CPUs write them. */
	dev->db_pool = dma_pool_create("hermon_db", &dev->pdev->dev, L1_CACHE_BYTES,
				       L1_CACHE_BYTES, 0);
	if (!dev->db_pool || hermon_pool_enable_lookup(&dev->qps) ||
	    hermon_pool_enable_lookup(&dev->cqs) || hermon_pool_enable_lookup(&dev->srqs)) {
		hermon_resources_cleanup(dev);
		return -ENOMEM;
	}
	return 0;
}

/**
 * hermon_resources_cleanup() - free the allocators
 * @dev: a device on which every object has been destroyed
 *
 * Context: Sleeps.
 */
void hermon_resources_cleanup(struct hermon_dev *dev)
{
	struct hermon_pool *pools[] = {
		&dev->qps, &dev->cqs, &dev->srqs, &dev->mpts, &dev->mgms, &dev->eqs, &dev->pds,
		&dev->xrcds, &dev->uars,
	};
	size_t i;

	dma_pool_destroy(dev->db_pool);
	for (i = 0; i < ARRAY_SIZE(pools); i++)
		hermon_pool_cleanup(pools[i]);
}
