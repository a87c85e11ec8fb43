// SPDX-License-Identifier: GPL-2.0-only
/*
 * The firmware area and the auxiliary area. Real firmware keeps its code and state there. The
 * emulator writes a canary into every page, to notice if the host uses one for anything else.
 */
#include "emu/card/check/stress.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/area.h"
#include "emu/card/pci/dma.h"

/* Far more pages than firmware asks for. This limits the memory that a guest can make us use. */
#define MAX_TRACKED	BIT(18)

static u64 canary_value(u64 page)
{
	return (page + 1) * 0x9e3779b97f4a7c15;
}

static u64 canary_addr(u64 page)
{
	return page + (canary_value(page) >> 55) * sizeof(u64);
}

void area_add(struct card *card, struct area *area, u64 addr, u64 pages)
{
	u64 first = MIN(area->pages, MAX_TRACKED), end = MIN(area->pages + pages, MAX_TRACKED);

	area->pages += pages;
	if (!area->page)
		area->page = xcalloc(MAX_TRACKED, sizeof(*area->page));
	for (u64 n = first; n < end; n++, addr += HERMON_PAGE_SIZE) {
		u64 canary = canary_value(addr);

		area->page[n] = addr;
		dma_write(card, canary_addr(addr), &canary, sizeof(canary));
	}
}

/* Rewrites a damaged canary, which corrupts the page for its new user just as firmware would. */
static bool page_is_intact(struct card *card, u64 page)
{
	u64 canary = canary_value(page), found;

	if (!dma_read(card, canary_addr(page), &found, sizeof(found)))
		return false;
	if (found == canary)
		return true;
	violate(card, V_FIRMWARE_MEMORY_CHANGED, "the host wrote to the page at bus address %#lx",
		page);
	dma_write(card, canary_addr(page), &canary, sizeof(canary));
	return false;
}

void area_visit(struct card *card, const struct area *area)
{
	if (area->pages)
		page_is_intact(card, area->page[stress_below(card, MIN(area->pages, MAX_TRACKED))]);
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
