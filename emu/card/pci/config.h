/* SPDX-License-Identifier: GPL-2.0-only */
/* PCI config space. */
#ifndef EMU_CARD_PCI_CONFIG_H
#define EMU_CARD_PCI_CONFIG_H

#include "emu/card/chip/state.h"

/* What a write to config space asks of the rest of the card. */
enum pci_side_effect { PCI_NO_EFFECT, PCI_ENTERED_D3HOT, PCI_FUNCTION_RESET };

/* Gives config space its power-on contents. */
void pci_reset(struct card *card);
void pci_config_read(struct card *card, u32 offset, u8 *data, u32 len);
/* Changes the writable bits. The caller carries out the side effect that is returned. */
enum pci_side_effect pci_config_write(struct card *card, u32 offset, const u8 *data, u32 len);

/* Whether the card answers accesses to its BARs. */
bool pci_decodes_memory(const struct card *card);
/* Whether it can do DMA: bus mastering is on, and the card has neither crashed nor vanished. */
bool pci_is_master(const struct card *card);
bool pci_msix_enabled(const struct card *card);
/* The size of the MSI-X table. */
unsigned int pci_vectors(const struct card *card);
/* The PCIe Device Control register. */
u16 pci_device_control(const struct card *card);

#endif
