// SPDX-License-Identifier: GPL-2.0-only
/*
 * ICM: the card's own address space, which the driver backs with host pages.
 *
 * MTTs, MPTs and multicast groups are really stored there. No driver reads queue contexts from
 * ICM, so the emulator keeps them in its own memory. It only overwrites their entries, and checks
 * that their pages stay mapped.
 */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/area.h"
#include "emu/card/mem/icm.h"
#include "emu/card/pci/dma.h"
#include "hw/cmd.h"

#define PAGES_PER_DIR	512
#define MAPPED		BIT_ULL(0)

/* Real cards allow more. This limits the size of the emulator's page table. */
#define MAX_ICM_SIZE	BIT_ULL(38)
#define MAX_LOG_PAGES	19

/* Stock mlx4 maps a context for every system EQ, even beyond the size that it gave SET_ICM_SIZE. */
#define ICM_SLACK	(256 * 1024)

static u64 icm_pages(const struct card *card)
{
	return card->chip.icm ? (card->chip.icm_size + ICM_SLACK) / HERMON_PAGE_SIZE : 0;
}

static struct icm_page *page_slot(struct card *card, u64 page)
{
	struct icm_page *dir = page < icm_pages(card) ? card->chip.icm[page / PAGES_PER_DIR] : NULL;

	return dir ? &dir[page % PAGES_PER_DIR] : NULL;
}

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
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "issued after MAP_ICM_AUX");
	if (cmd->in > MIN(be64(card->cap.max_icm_size), MAX_ICM_SIZE))
		return refuse(card, HERMON_STAT_OVER_LIMIT, "in_param is %#lx bytes", cmd->in);
	icm_release(card);
	chip->icm_size = cmd->in;
	chip->icm = xcalloc((cmd->in + ICM_SLACK) / HERMON_PAGE_SIZE / PAGES_PER_DIR + 1,
			    sizeof(*chip->icm));
	chip->aux_wanted = DIV_ROUND_UP(cmd->in, 512 * HERMON_PAGE_SIZE) +
			   card->model->extra_aux_pages;
	cmd->out = chip->aux_wanted;
	return HERMON_STAT_OK;
}

static u64 entry_pages(const struct hermon_map_entry *entry)
{
	return BIT_ULL(be64(entry->bus_addr) & HERMON_MAP_LOG_PAGES);
}

static u64 entry_bus_addr(const struct hermon_map_entry *entry)
{
	return be64(entry->bus_addr) & ~HERMON_MAP_LOG_PAGES;
}

static enum hermon_status check_blocks(struct card *card, const struct command *cmd)
{
	const struct hermon_map_entry *entry = (void *)cmd->mailbox;

	if (!cmd->in_mod || cmd->in_mod > HERMON_MAP_ENTRIES)
		return bad_param(card, "in_mod is not a valid number of blocks");
	for (u32 i = 0; i < cmd->in_mod; i++, entry++) {
		u64 len, addr = entry_bus_addr(entry);
		u8 byte;

		if ((be64(entry->bus_addr) & HERMON_MAP_LOG_PAGES) > MAX_LOG_PAGES)
			return bad_param(card, "log_pages of block %u is too large", i);
		len = entry_pages(entry) * HERMON_PAGE_SIZE;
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
	const struct hermon_map_entry *entries = (void *)cmd->mailbox;
	enum hermon_status status = check_blocks(card, cmd);

	for (u32 i = 0; !status && i < cmd->in_mod; i++)
		area_add(card, area, entry_bus_addr(&entries[i]), entry_pages(&entries[i]));
	return status;
}

enum hermon_status cmd_map_icm_aux(struct card *card, struct command *cmd)
{
	if (!card->chip.icm)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "issued before SET_ICM_SIZE");
	return map_area(card, cmd, &card->chip.aux_area);
}

enum hermon_status cmd_unmap_icm_aux(struct card *card, struct command *cmd)
{
	area_return(card, &card->chip.aux_area);
	icm_release(card);
	return HERMON_STAT_OK;
}

static u64 entry_first_page(const struct hermon_map_entry *entry)
{
	return be64(entry->icm_addr) / HERMON_PAGE_SIZE;
}

static enum hermon_status map_block(struct card *card, const struct hermon_map_entry *entry)
{
	u64 first = entry_first_page(entry), end = first + entry_pages(entry);
	u64 addr = entry_bus_addr(entry);

	if (be64(entry->icm_addr) % HERMON_PAGE_SIZE || end > icm_pages(card))
		return bad_param(card, "icm_addr %#lx is unaligned, or its block leaves ICM",
				 be64(entry->icm_addr));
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
		violate(card, V_ICM_IN_USE, "live objects use the pages at ICM address %#lx",
			first * HERMON_PAGE_SIZE);
}

enum hermon_status icm_check_ready(struct card *card)
{
	const struct chip *chip = &card->chip;

	if (!chip->icm)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE, "issued before SET_ICM_SIZE");
	if (chip->aux_area.pages < chip->aux_wanted)
		return refuse(card, HERMON_STAT_BAD_SYS_STATE,
			      "MAP_ICM_AUX has given %lu of %lu pages", chip->aux_area.pages,
			      chip->aux_wanted);
	return HERMON_STAT_OK;
}

/* Maps all of the blocks or none. */
enum hermon_status cmd_map_icm(struct card *card, struct command *cmd)
{
	const struct hermon_map_entry *entries = (void *)cmd->mailbox;
	enum hermon_status status;
	u32 done = 0;

	status = icm_check_ready(card);
	if (status)
		return status;
	status = check_blocks(card, cmd);
	while (!status && done < cmd->in_mod) {
		status = map_block(card, &entries[done]);
		done += !status;
	}
	while (status && done--)
		unmap_pages(card, entry_first_page(&entries[done]), entry_pages(&entries[done]));
	return status;
}

/* Stock mlx4 unmaps a whole chunk even if it mapped less, so only the first page must be mapped. */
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
			violate(card, V_ICM_UNMAPPED, "access to ICM address %#lx", addr);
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

void icm_hold(struct card *card, u64 addr, u64 len, int change)
{
	for (u64 at = addr; at < addr + len; at += HERMON_PAGE_SIZE - at % HERMON_PAGE_SIZE)
		icm_page(card, at)->users += change;
}
