/* SPDX-License-Identifier: GPL-2.0-only */
/* MSI-X and INTx. */
#ifndef EMU_CARD_PCI_IRQ_H
#define EMU_CARD_PCI_IRQ_H

#include "emu/card/chip/state.h"

/* In place of a delay for interrupts: lose them all. */
#define INTERRUPTS_NEVER	UINT32_MAX

/* Sends that MSI-X message, or asserts INTx while MSI-X is off. Injected faults apply. */
void pci_interrupt(struct card *card, unsigned int vector);
bool pci_intx_asserted(const struct card *card);

#endif
