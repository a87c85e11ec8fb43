// SPDX-License-Identifier: GPL-2.0-only
/*
 * ICM: the card's own address space, which the driver backs with host pages.
 *
 * MTTs, MPTs and multicast groups really live there. Queue contexts are in a
 * format that no driver reads, so the emulator keeps those to itself,
 * scribbles over their entries and insists that their pages stay mapped.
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

static struct icm_page *page_slot(struct card *card, u64 page)
{
	struct icm_page *dir = page < icm_pages(card) ? card->chip.icm[page / PAGES_PER_DIR] : NULL;

	return dir ? &dir[page % PAGES_PER_DIR] : NULL;
}

/* Once a page has been mapped, this finds it until firmware stops. */
struct icm_page *icm_page(struct card *card, u64 addr)
{
	return page_slot(card, addr / HERMON_PAGE_SIZE);
}

static bool page_is_mapped(struct card *card, u64 page)
{
	struct icm_page *slot = page_slot(card, page);

	return slot && slot->bus;
}

void icm_release(struct card *card)
{
	for (u64 i = 0; i < DIV_ROUND_UP(icm_pages(card), PAGES_PER_DIR); i++)
		free(card->chip.icm[i]);
	free(card->chip.icm);
	card->chip.icm = NULL;
	area_forget(&card->chip.aux_area);
}

enum hermon_status cmd_set_icm_size(struct card *card, struct command *cmd)
{
	struct chip *chip = &card->chip;

	if (chip->aux_area.pages)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "it comes after MAP_ICM_AUX");
	if (cmd->in > MIN(be64(card->cap.max_icm_size), MAX_ICM_SIZE))
		return refuse(card, HERMON_STAT_OVER_LIMIT, "in_param is %#lx bytes", cmd->in);
	icm_release(card);
	chip->icm_size = cmd->in;
	chip->icm = xcalloc((cmd->in + OVERHANG) / HERMON_PAGE_SIZE / PAGES_PER_DIR + 1,
			    sizeof(*chip->icm));
	chip->aux_wanted = DIV_ROUND_UP(cmd->in, 512 * HERMON_PAGE_SIZE) +
			   card->model->extra_aux_pages;
	cmd->out = chip->aux_wanted;
	return HERMON_STAT_OK;
}

static u64 record_pages(const struct hermon_map_entry *record)
{
	return BIT_ULL(be64(record->bus_addr) & HERMON_MAP_LOG_PAGES);
}

static u64 record_bus_addr(const struct hermon_map_entry *record)
{
	return be64(record->bus_addr) & ~HERMON_MAP_LOG_PAGES;
}

static enum hermon_status check_blocks(struct card *card, const struct command *cmd)
{
	const struct hermon_map_entry *record = (void *)cmd->box;

	if (!cmd->in_mod || cmd->in_mod > HERMON_MAP_ENTRIES)
		return bad_param(card, "in_mod is no possible count of blocks");
	for (u32 i = 0; i < cmd->in_mod; i++, record++) {
		u64 len, addr = record_bus_addr(record);
		u8 byte;

		if ((be64(record->bus_addr) & HERMON_MAP_LOG_PAGES) > MAX_LOG_PAGES)
			return bad_param(card, "log_pages of block %u is too large", i);
		len = record_pages(record) * HERMON_PAGE_SIZE;
		if (addr % len) {
			violate(card, V_BLOCK_UNALIGNED, "%#lx bytes at bus address %#lx",
				len, addr);
			return HERMON_STAT_BAD_PARAM;
		}
		if (!dma_read(card, addr, &byte, 1) || !dma_read(card, addr + len - 1, &byte, 1))
			return HERMON_STAT_INTERNAL;
	}
	return HERMON_STAT_OK;
}

enum hermon_status map_area(struct card *card, struct command *cmd, struct area *area)
{
	const struct hermon_map_entry *records = (void *)cmd->box;
	enum hermon_status status = check_blocks(card, cmd);

	for (u32 i = 0; !status && i < cmd->in_mod; i++)
		area_add(card, area, record_bus_addr(&records[i]), record_pages(&records[i]));
	return status;
}

enum hermon_status cmd_map_icm_aux(struct card *card, struct command *cmd)
{
	if (!card->chip.icm)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "it comes before SET_ICM_SIZE");
	return map_area(card, cmd, &card->chip.aux_area);
}

enum hermon_status cmd_unmap_icm_aux(struct card *card, struct command *cmd)
{
	area_return(card, &card->chip.aux_area);
	icm_release(card);
	return HERMON_STAT_OK;
}

static u64 record_first_page(const struct hermon_map_entry *record)
{
	return be64(record->icm_addr) / HERMON_PAGE_SIZE;
}

static enum hermon_status map_block(struct card *card, const struct hermon_map_entry *record)
{
	u64 first = record_first_page(record), end = first + record_pages(record);
	u64 addr = record_bus_addr(record);

	if (be64(record->icm_addr) % HERMON_PAGE_SIZE || end > icm_pages(card))
		return bad_param(card, "icm_addr %#lx is unaligned, or its block leaves ICM",
				 be64(record->icm_addr));
	for (u64 page = first; page < end; page++)
		if (page_is_mapped(card, page))
			return refuse(card, HERMON_STAT_ICM_ERROR,
				      "icm_addr %#lx is mapped already", page * HERMON_PAGE_SIZE);

	for (u64 page = first; page < end; page++, addr += HERMON_PAGE_SIZE) {
		if (!page_slot(card, page))
			card->chip.icm[page / PAGES_PER_DIR] = xcalloc(PAGES_PER_DIR,
								       sizeof(struct icm_page));
		page_slot(card, page)->bus = addr | MAPPED;
	}
	return HERMON_STAT_OK;
}

static void unmap_pages(struct card *card, u64 first, u64 count)
{
	bool in_use = false;

	for (u64 page = first; page < MIN(first + count, icm_pages(card)); page++) {
		struct icm_page *slot = page_slot(card, page);

		if (slot) {
			in_use |= slot->users;
			slot->bus = 0;
		}
	}
	if (in_use)
		violate(card, V_ICM_IN_USE, "the pages from ICM address %#lx are unmapped",
			first * HERMON_PAGE_SIZE);
}

enum hermon_status icm_check_ready(struct card *card)
{
	const struct chip *chip = &card->chip;

	if (!chip->icm)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "it comes before SET_ICM_SIZE");
	if (chip->aux_area.pages < chip->aux_wanted)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE,
			      "MAP_ICM_AUX has given %lu of %lu pages", chip->aux_area.pages,
			      chip->aux_wanted);
	return HERMON_STAT_OK;
}

/* Maps all of the blocks or none. */
enum hermon_status cmd_map_icm(struct card *card, struct command *cmd)
{
	const struct hermon_map_entry *records = (void *)cmd->box;
	enum hermon_status status;
	u32 done = 0;

	status = icm_check_ready(card) ?: check_blocks(card, cmd);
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
		return bad_param(card, "in_param %#lx is not the start of a mapped page", cmd->in);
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
		struct icm_page *slot = icm_page(card, addr);
		u64 bus;

		if (!slot || !slot->bus) {
			violate(card, V_ICM_UNMAPPED, "address %#lx is needed", addr);
			return false;
		}
		bus = (slot->bus & ~MAPPED) + addr % HERMON_PAGE_SIZE;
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

const char *table_name(enum table_id id)
{
	static const char *const names[TABLES] = {
		[T_QPC] = "QPC", [T_ALTC] = "ALTC", [T_AUXC] = "AUXC", [T_RDMARC] = "RDMARC",
		[T_SRQC] = "SRQC", [T_CQC] = "CQC", [T_EQC] = "EQC", [T_DMPT] = "dMPT",
		[T_MGM] = "multicast",
	};

	return names[id];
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
		return refuse(card, HERMON_STAT_BAD_INDEX,
			      "index %u is past the %u entries of the %s table", index,
			      table->entries, table_name(id));
	if (index < table->reserved)
		return refuse(card, HERMON_STAT_BAD_RESOURCE,
			      "index %u is among the %u reserved entries of the %s table", index,
			      table->reserved, table_name(id));
	if (!icm_is_mapped(card, table_addr(card, id, index), table->entry_size))
		return refuse(card, HERMON_STAT_ICM_ERROR, "entry %u of the %s table has no memory",
			      index, table_name(id));
	return HERMON_STAT_OK;
}

static u64 cmpt_addr(const struct card *card, enum hermon_cmpt_part part, u32 index)
{
	return be64(card->chip.hca.cmpt_base) +
	       (((u64)part << HERMON_CMPT_LOG_PART) + index) * be16(card->cap.cmpt_size);
}

/* The same for a queue, which also has an entry in its part of the cMPT. */
enum hermon_status queue_check(struct card *card, enum table_id id, enum hermon_cmpt_part part,
			       u32 index)
{
	enum hermon_status status = table_check(card, id, index);

	if (!status &&
	    !icm_is_mapped(card, cmpt_addr(card, part, index), be16(card->cap.cmpt_size)))
		return refuse(card, HERMON_STAT_ICM_ERROR, "the cMPT entry of %s %u has no memory",
			      table_name(id), index);
	return status;
}

/* Counts one user more, or one less, for each page of a range that is mapped. */
void icm_hold(struct card *card, u64 addr, u64 len, int change)
{
	for (u64 at = addr; at < addr + len; at += HERMON_PAGE_SIZE - at % HERMON_PAGE_SIZE)
		icm_page(card, at)->users += change;
}

static void hold_entry(struct card *card, u64 addr, u32 size, int change)
{
	u8 noise[HERMON_WQEBB_SIZE];

	icm_hold(card, addr, size, change);
	if (change > 0 && temper.unkind)
		icm_write(card, addr, memset(noise, 0xa5, sizeof(noise)), MIN(size, sizeof(noise)));
}

/* For an entry that has passed its check: 1 when the card takes it, and -1 when it lets go. */
void table_hold(struct card *card, enum table_id id, u32 index, int change)
{
	hold_entry(card, table_addr(card, id, index), card->chip.tables[id].entry_size, change);
}

void queue_hold(struct card *card, enum table_id id, enum hermon_cmpt_part part, u32 index,
		int change)
{
	table_hold(card, id, index, change);
	hold_entry(card, cmpt_addr(card, part, index), be16(card->cap.cmpt_size), change);
}
