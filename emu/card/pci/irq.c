// SPDX-License-Identifier: GPL-2.0-only
/* MSI-X and INTx, and the faults that lose or delay them. */
#include "emu/base/loop.h"
#include "emu/card/check/stress.h"
#include "emu/card/check/trace.h"
#include "emu/card/chip/state.h"
#include "emu/card/model/model.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/host.h"
#include "emu/card/pci/irq.h"

static void irq_deliver_delayed(struct timer *timer)
{
	struct card *card = container_of(timer, struct card, faults.interrupt_timer);

	for (unsigned int vector = 0; vector < CARD_MAX_VECTORS; vector++) {
		if (card->faults.late[vector] && pci_is_master(card))
			card->host->interrupt(card->host, vector);
		card->faults.late[vector] = false;
	}
}

/* Returns true if an injected fault has lost the interrupt, or will deliver it later. */
static bool irq_drop_or_delay(struct card *card, unsigned int vector)
{
	struct faults *faults = &card->faults;

	if (!faults->interrupt_us || faults->interrupt_us == INTERRUPTS_NEVER)
		return faults->interrupt_us;
	faults->late[vector] = true;
	timer_init(&faults->interrupt_timer, card->loop, irq_deliver_delayed);
	if (!faults->interrupt_timer.pending)
		timer_start(&faults->interrupt_timer,
			    (1 + stress_below(card, faults->interrupt_us)) * NS_PER_US);
	return true;
}

void pci_interrupt(struct card *card, unsigned int vector)
{
	bool msix = pci_msix_enabled(card);

	/* An MSI-X message is a write to memory, so it needs bus mastering. INTx does not. */
	if (card->faults.absent || (msix && (!pci_is_master(card) || card->faults.msix_lost)) ||
	    irq_drop_or_delay(card, vector))
		return;
	card->chip.intx = !msix;
	trace_interrupt(card, vector, msix);
	card->host->interrupt(card->host, vector);
}

/*
 * The card ignores the INTx-disable bit. INTx also stays up without bus mastering, or in a crash.
 */
bool pci_intx_asserted(const struct card *card)
{
	return card->chip.intx && !card->faults.absent;
}
