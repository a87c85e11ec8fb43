// SPDX-License-Identifier: GPL-2.0-only
/* Resetting the chip. */
#include "emu/card/chip/state.h"
#include "emu/card/fw/hca.h"
#include "emu/card/fw/hcr.h"
#include "emu/card/fw/reset.h"
#include "emu/card/mem/area.h"
#include "emu/card/mem/icm.h"
#include "emu/card/pci/config.h"

void chip_reset(struct card *card)
{
	hcr_abandon(card);
	hca_stop(card);
	icm_release(card);
	area_forget(&card->chip.fw_area);
	card->chip = (struct chip) { .state = FW_BOOT };
	pci_reset(card);
}
