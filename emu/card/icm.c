// SPDX-License-Identifier: GPL-2.0-only
/*
 * ICM: the card's own address space, which the driver backs with host pages.
 *
 * MTTs, MPTs and multicast groups really live there. Queue contexts are in a
 * format that no driver reads, so the emulator keeps those to itself and only
 * insists that their pages are mapped.
 */
#include "chip.h"

#define PAGES_PER_DIR	512
#define MAPPED		BIT_ULL(0)

/* Real cards allow more. This keeps the page map within what a host can spare. */
#define MAX_ICM_SIZE	BIT_ULL(38)
#define MAX_LOG_PAGES	19

/* Stock mlx4 maps contexts for every system EQ, past the end that it announced. */
#define OVERHANG	(256 * 1024)

static u64 icm_pages(const struct card *card)
{
	return card->chip.icm ? (card->chip.icm_size + OVERHANG) / HERMON_PAGE_SIZE : 0;
}

static u64 *page_slot(struct card *card, u64 page)
{
	u64 *dir = page < icm_pages(card) ? card->chip.icm[page / PAGES_PER_DIR] : NULL;

	return dir ? &dir[page % PAGES_PER_DIR] : NULL;
}

static bool page_is_mapped(struct card *card, u64 page)
{
	u64 *slot = page_slot(card, page);

	return slot && *slot;
}

void icm_release(struct card *card)
{
	for (u64 i = 0; i < DIV_ROUND_UP(icm_pages(card), PAGES_PER_DIR); i++)
		free(card->chip.icm[i]);
	free(card->chip.icm);
	card->chip.icm = NULL;
	card->chip.aux_pages = 0;
}

enum hermon_status cmd_set_icm_size(struct card *card, struct command *cmd)
{
	struct chip *chip = &card->chip;

	if (chip->aux_pages)
		return HERMON_STAT_BAD_SYS_STATE;
	if (cmd->in > MIN(be64(card->cap.max_icm_size), MAX_ICM_SIZE))
		return HERMON_STAT_OVER_LIMIT;
	icm_release(card);
	chip->icm_size = cmd->in;
	chip->icm = xcalloc((cmd->in + OVERHANG) / HERMON_PAGE_SIZE / PAGES_PER_DIR + 1,
			    sizeof(*chip->icm));
	chip->aux_wanted = DIV_ROUND_UP(cmd->in, 512 * HERMON_PAGE_SIZE) +
			   card->model->extra_aux_pages;
	cmd->out = chip->aux_wanted;
	return HERMON_STAT_OK;
}

static u64 record_pages(const struct hermon_map_record *record)
{
	return BIT_ULL(be64(record->bus_addr) & HERMON_MAP_LOG_PAGES);
}

static u64 record_bus_addr(const struct hermon_map_record *record)
{
	return be64(record->bus_addr) & ~HERMON_MAP_LOG_PAGES;
}

/* Checks a command's list of blocks, and adds their pages to *pages. */
enum hermon_status count_mapped_pages(struct card *card, struct command *cmd, u64 *pages)
{
	const struct hermon_map_record *record = (void *)cmd->box;
	u64 sum = 0;

	if (!cmd->in_mod || cmd->in_mod > HERMON_MAP_RECORDS)
		return HERMON_STAT_BAD_PARAM;
	for (u32 i = 0; i < cmd->in_mod; i++, record++) {
		u64 len, addr = record_bus_addr(record);
		u8 byte;

		if ((be64(record->bus_addr) & HERMON_MAP_LOG_PAGES) > MAX_LOG_PAGES)
			return HERMON_STAT_BAD_PARAM;
		len = record_pages(record) * HERMON_PAGE_SIZE;
		if (addr % len)
			return HERMON_STAT_BAD_PARAM;
		if (!dma_read(card, addr, &byte, 1) || !dma_read(card, addr + len - 1, &byte, 1))
			return HERMON_STAT_INTERNAL;
		sum += record_pages(record);
	}
	*pages += sum;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_map_icm_aux(struct card *card, struct command *cmd)
{
	if (!card->chip.icm)
		return HERMON_STAT_BAD_SYS_STATE;
	return count_mapped_pages(card, cmd, &card->chip.aux_pages);
}

enum hermon_status cmd_unmap_icm_aux(struct card *card, struct command *cmd)
{
	icm_release(card);
	return HERMON_STAT_OK;
}

static u64 record_first_page(const struct hermon_map_record *record)
{
	return be64(record->icm_addr) / HERMON_PAGE_SIZE;
}

static enum hermon_status map_block(struct card *card, const struct hermon_map_record *record)
{
	u64 first = record_first_page(record), end = first + record_pages(record);
	u64 addr = record_bus_addr(record);

	if (be64(record->icm_addr) % HERMON_PAGE_SIZE || end > icm_pages(card))
		return HERMON_STAT_BAD_PARAM;
	for (u64 page = first; page < end; page++)
		if (page_is_mapped(card, page))
			return HERMON_STAT_ICM_ERROR;

	for (u64 page = first; page < end; page++, addr += HERMON_PAGE_SIZE) {
		if (!page_slot(card, page))
			card->chip.icm[page / PAGES_PER_DIR] = xcalloc(PAGES_PER_DIR, sizeof(u64));
		*page_slot(card, page) = addr | MAPPED;
	}
	return HERMON_STAT_OK;
}

static void unmap_pages(struct card *card, u64 first, u64 count)
{
	for (u64 page = first; page < MIN(first + count, icm_pages(card)); page++)
		if (page_slot(card, page))
			*page_slot(card, page) = 0;
}

/* Maps all of the blocks or none. */
enum hermon_status cmd_map_icm(struct card *card, struct command *cmd)
{
	const struct hermon_map_record *records = (void *)cmd->box;
	enum hermon_status status;
	u64 pages = 0;
	u32 done = 0;

	if (!card->chip.icm || card->chip.aux_pages < card->chip.aux_wanted)
		return HERMON_STAT_BAD_SYS_STATE;
	status = count_mapped_pages(card, cmd, &pages);
	while (!status && done < cmd->in_mod) {
		status = map_block(card, &records[done]);
		done += !status;
	}
	while (status && done--)
		unmap_pages(card, record_first_page(&records[done]), record_pages(&records[done]));
	return status;
}

/* Stock mlx4 always names a whole chunk, so only the first page has to be mapped. */
enum hermon_status cmd_unmap_icm(struct card *card, struct command *cmd)
{
	u64 first = cmd->in / HERMON_PAGE_SIZE;

	if (cmd->in % HERMON_PAGE_SIZE || !page_is_mapped(card, first))
		return HERMON_STAT_BAD_PARAM;
	unmap_pages(card, first, cmd->in_mod);
	return HERMON_STAT_OK;
}

bool icm_is_mapped(struct card *card, u64 addr, u64 len)
{
	u64 pages = len ? DIV_ROUND_UP(addr % HERMON_PAGE_SIZE + len, HERMON_PAGE_SIZE) : 0;

	for (u64 i = 0; i < pages; i++)
		if (!page_is_mapped(card, addr / HERMON_PAGE_SIZE + i))
			return false;
	return true;
}

static bool icm_copy(struct card *card, u64 addr, u8 *buf, size_t len, bool write)
{
	while (len) {
		size_t part = MIN(len, HERMON_PAGE_SIZE - addr % HERMON_PAGE_SIZE);
		u64 *slot = page_slot(card, addr / HERMON_PAGE_SIZE), bus;

		if (!slot || !*slot) {
			misuse(card, "ICM address %#lx is needed and not mapped", addr);
			return false;
		}
		bus = (*slot & ~MAPPED) + addr % HERMON_PAGE_SIZE;
		if (!(write ? dma_write(card, bus, buf, part) : dma_read(card, bus, buf, part)))
			return false;
		addr += part;
		buf += part;
		len -= part;
	}
	return true;
}

bool icm_read(struct card *card, u64 addr, void *buf, size_t len)
{
	return icm_copy(card, addr, buf, len, false);
}

bool icm_write(struct card *card, u64 addr, const void *buf, size_t len)
{
	return icm_copy(card, addr, (u8 *)buf, len, true);
}

u64 table_addr(const struct card *card, enum table_id id, u32 index)
{
	const struct table *table = &card->chip.tables[id];

	return table->base + (u64)index * table->entry_size;
}

/* Whether a driver may hand over that entry. */
enum hermon_status table_check(struct card *card, enum table_id id, u32 index)
{
	const struct table *table = &card->chip.tables[id];

	if (index >= table->entries)
		return HERMON_STAT_BAD_INDEX;
	if (index < table->reserved)
		return HERMON_STAT_BAD_RESOURCE;
	if (!icm_is_mapped(card, table_addr(card, id, index), table->entry_size))
		return HERMON_STAT_ICM_ERROR;
	return HERMON_STAT_OK;
}

/* The same for a queue, which also has an entry in its part of the cMPT. */
enum hermon_status queue_check(struct card *card, enum table_id id, enum hermon_cmpt_part part,
			       u32 index)
{
	u64 size = be16(card->cap.cmpt_size), entry = ((u64)part << HERMON_CMPT_LOG_PART) + index;
	enum hermon_status status = table_check(card, id, index);

	if (!status && !icm_is_mapped(card, be64(card->chip.hca.cmpt_base) + entry * size, size))
		return HERMON_STAT_ICM_ERROR;
	return status;
}
