// SPDX-License-Identifier: GPL-2.0-only
/* The card's reads and writes of host memory. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/dma.h"
#include "emu/card/pci/host.h"

static bool dma_copy(struct card *card, u64 addr, u8 *buf, size_t len, bool write)
{
	if (!pci_is_master(card))
		return false;
	while (len) {
		size_t part = len;
		void *memory = card->host->memory(card->host, addr, &part, write);

		if (!memory) {
			violate(card, V_DMA_UNMAPPED, "%s bus address %#lx",
				write ? "write to" : "read from", addr);
			return false;
		}
		memcpy(write ? memory : buf, write ? buf : memory, part);
		addr += part;
		buf += part;
		len -= part;
	}
	/* The guest's CPUs run concurrently, and must see this transfer before the next one. */
	__atomic_thread_fence(__ATOMIC_ACQ_REL);
	return true;
}

bool dma_read(struct card *card, u64 addr, void *buf, size_t len)
{
	return dma_copy(card, addr, buf, len, false);
}

bool dma_write(struct card *card, u64 addr, const void *buf, size_t len)
{
	return dma_copy(card, addr, (u8 *)buf, len, true);
}
