// SPDX-License-Identifier: GPL-2.0-only
/* PCI config space. */
#include <linux/pci_regs.h>

#include "emu/card/chip/state.h"
#include "emu/card/model/model.h"
#include "emu/card/pci/config.h"
#include "hw/regs.h"

/* The offsets of the capabilities, which are the same on every model. */
#define CAP_PM		0x40
#define CAP_VPD		0x48
#define CAP_EXPRESS	0x60
#define CAP_MSIX	CARD_CAP_MSIX
#define CAP_ARI		0x100
#define CAP_SERIAL	0x148
#define CAP_AER		0x154

#define POWER_D3HOT	3

static const u32 writable[CARD_CONFIG_SIZE / 4] = {
	[PCI_COMMAND / 4] = PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY |
			    PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE,
	[PCI_CACHE_LINE_SIZE / 4] = 0xff,
	[PCI_BASE_ADDRESS_0 / 4] = -HERMON_BAR_CTRL_SIZE,
	[PCI_BASE_ADDRESS_1 / 4] = UINT32_MAX,
	[PCI_BASE_ADDRESS_3 / 4] = UINT32_MAX,
	[PCI_INTERRUPT_LINE / 4] = 0xff,
	[(CAP_PM + PCI_PM_CTRL) / 4] = PCI_PM_CTRL_STATE_MASK,
	[CAP_VPD / 4] = 0xffff0000,
	[(CAP_EXPRESS + PCI_EXP_DEVCTL) / 4] = 0xffff,
	[(CAP_EXPRESS + PCI_EXP_LNKCTL) / 4] = 0x03cb,
	[(CAP_EXPRESS + PCI_EXP_DEVCTL2) / 4] = 0x001f,
	[CAP_MSIX / 4] = (u32)(PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL) << 16,
	[(CAP_AER + PCI_ERR_UNCOR_MASK) / 4] = UINT32_MAX,
	[(CAP_AER + PCI_ERR_UNCOR_SEVER) / 4] = UINT32_MAX,
	[(CAP_AER + PCI_ERR_COR_MASK) / 4] = UINT32_MAX,
};

static u16 config16(const struct card *card, unsigned int offset)
{
	return card->config[offset] | card->config[offset + 1] << 8;
}

static void set_config32(struct card *card, unsigned int offset, u32 value)
{
	for (int i = 0; i < 4; i++)
		card->config[offset + i] = value >> 8 * i;
}

static void add_extended(struct card *card, unsigned int offset, u16 id, u32 next)
{
	set_config32(card, offset, next << 20 | 1 << 16 | id);
}

void pci_reset(struct card *card)
{
	memset(card->config, 0, sizeof(card->config));
	for (size_t i = 0; i < ARRAY_SIZE(card->model->config); i++)
		set_config32(card, 4 * i, card->model->config[i]);
	add_extended(card, CAP_ARI, PCI_EXT_CAP_ID_ARI, card->model->has_aer ? CAP_SERIAL : 0);
	if (!card->model->has_aer)
		return;
	add_extended(card, CAP_SERIAL, PCI_EXT_CAP_ID_DSN, CAP_AER);
	add_extended(card, CAP_AER, PCI_EXT_CAP_ID_ERR, 0);
	set_config32(card, CAP_SERIAL + 4, card->node.guid);
	set_config32(card, CAP_SERIAL + 8, card->node.guid >> 32);
}

/* The VPD holds only the product's name, and is read-only. An access completes at once. */
static void access_vpd(struct card *card)
{
	enum { TAG_NAME = 0x82, TAG_END = 0x78 };
	size_t name_len = strlen(card->model->description);
	u16 addr = config16(card, CAP_VPD + PCI_VPD_ADDR);
	u8 vpd[128] = { TAG_NAME, name_len };

	memcpy(vpd + 3, card->model->description, name_len);
	vpd[3 + name_len] = TAG_END;
	memcpy(card->config + CAP_VPD + PCI_VPD_DATA, vpd + MIN(addr, sizeof(vpd) - 4), 4);
	card->config[CAP_VPD + PCI_VPD_ADDR + 1] ^= PCI_VPD_ADDR_F >> 8;
}

void pci_config_read(struct card *card, u32 offset, u8 *data, u32 len)
{
	if (card->faults.absent)
		memset(data, 0xff, len);
	else
		memcpy(data, card->config + offset, len);
}

static bool is_in_d3(const struct card *card)
{
	return (config16(card, CAP_PM + PCI_PM_CTRL) & PCI_PM_CTRL_STATE_MASK) == POWER_D3HOT;
}

static void leave_d3(struct card *card)
{
	if (!(config16(card, CAP_PM + PCI_PM_CTRL) & PCI_PM_CTRL_NO_SOFT_RESET))
		pci_reset(card);
}

/* Clears the bit that initiates an FLR. True if it was set, and this model supports FLR. */
static bool take_flr_request(struct card *card)
{
	if (!(pci_device_control(card) & PCI_EXP_DEVCTL_BCR_FLR))
		return false;
	card->config[CAP_EXPRESS + PCI_EXP_DEVCTL + 1] &= ~(PCI_EXP_DEVCTL_BCR_FLR >> 8);
	return card->model->config[(CAP_EXPRESS + PCI_EXP_DEVCAP) / 4] & PCI_EXP_DEVCAP_FLR;
}

enum pci_side_effect pci_config_write(struct card *card, u32 offset, const u8 *data, u32 len)
{
	bool was_in_d3 = is_in_d3(card);

	if (card->faults.absent)
		return PCI_NO_EFFECT;
	for (u32 at = offset; at < offset + len; at++) {
		u32 bits = at / 4 == PCI_BASE_ADDRESS_2 / 4 ? -card->model->uar_bar_size :
							      writable[at / 4];
		u8 mask = bits >> 8 * (at % 4);

		card->config[at] = (card->config[at] & ~mask) | (*data++ & mask);
		if (at == CAP_VPD + PCI_VPD_ADDR + 1)
			access_vpd(card);
	}
	if (was_in_d3 && !is_in_d3(card))
		leave_d3(card);
	if (take_flr_request(card))
		return PCI_FUNCTION_RESET;
	return !was_in_d3 && is_in_d3(card) ? PCI_ENTERED_D3HOT : PCI_NO_EFFECT;
}

unsigned int pci_vectors(const struct card *card)
{
	return (config16(card, CAP_MSIX + PCI_MSIX_FLAGS) & PCI_MSIX_FLAGS_QSIZE) + 1;
}

bool pci_decodes_memory(const struct card *card)
{
	return (config16(card, PCI_COMMAND) & PCI_COMMAND_MEMORY) && !card->faults.absent &&
	       !is_in_d3(card);
}

u16 pci_device_control(const struct card *card)
{
	return config16(card, CAP_EXPRESS + PCI_EXP_DEVCTL);
}

bool pci_is_master(const struct card *card)
{
	return (config16(card, PCI_COMMAND) & PCI_COMMAND_MASTER) && !card->chip.catas &&
	       !card->faults.absent;
}

bool pci_msix_enabled(const struct card *card)
{
	return config16(card, CAP_MSIX + PCI_MSIX_FLAGS) & PCI_MSIX_FLAGS_ENABLE;
}
