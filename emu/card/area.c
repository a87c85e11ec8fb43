// SPDX-License-Identifier: GPL-2.0-only
/*
 * The firmware area and the auxiliary area. Firmware keeps its own state there,
 * so it marks every page, and notices when the host has used one for anything else.
 */
#include "chip.h"

/* Far more than firmware asks for. This bounds what a guest can make the emulator hold. */
#define MAX_TRACKED	BIT(18)

static u64 mark_of(u64 page)
{
	return (page + 1) * 0x9e3779b97f4a7c15;
}

static u64 place_in(u64 page)
{
	return page + (mark_of(page) >> 55) * sizeof(u64);
}

void area_add(struct card *card, struct area *area, u64 addr, u64 pages)
{
	u64 first = MIN(area->pages, MAX_TRACKED), end = MIN(area->pages + pages, MAX_TRACKED);

	area->pages += pages;
	if (!area->page)
		area->page = xcalloc(MAX_TRACKED, sizeof(*area->page));
	for (u64 n = first; n < end; n++, addr += HERMON_PAGE_SIZE) {
		u64 mark = mark_of(addr);

		area->page[n] = addr;
		dma_write(card, place_in(addr), &mark, sizeof(mark));
	}
}

/* Marking it again spoils the data of whoever has it now, as firmware would. */
static bool page_is_intact(struct card *card, u64 page)
{
	u64 mark = mark_of(page), found;

	if (!dma_read(card, place_in(page), &found, sizeof(found)))
		return false;
	if (found == mark)
		return true;
	violate(card, V_FIRMWARE_MEMORY_CHANGED, "the page at bus address %#lx", page);
	dma_write(card, place_in(page), &mark, sizeof(mark));
	return false;
}

void area_visit(struct card *card, const struct area *area)
{
	if (area->pages)
		page_is_intact(card, area->page[temper_below(MIN(area->pages, MAX_TRACKED))]);
}

void area_forget(struct area *area)
{
	free(area->page);
	*area = (struct area) {};
}

void area_return(struct card *card, struct area *area)
{
	for (u64 n = 0; n < MIN(area->pages, MAX_TRACKED); n++)
		if (!page_is_intact(card, area->page[n]))
			break;
	area_forget(area);
}
