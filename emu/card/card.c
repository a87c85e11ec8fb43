// SPDX-License-Identifier: GPL-2.0-only
/* A card as its host sees it: creation, settings, power and config space. */
#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/base/random.h"
#include "emu/card/card.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/reset.h"
#include "emu/card/model/model.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/host.h"
#include "emu/card/pci/irq.h"
#include "emu/card/port/port.h"
#include "emu/card/transport/ethernet.h"
#include "emu/card/transport/receive.h"
#include "emu/ib/port.h"
#include "emu/link/link.h"
#include "hw/cmd.h"
#include "hw/regs.h"

/* The HCR's last dword as read from a real card before its first reset. */
#define POWER_ON_JUNK	0x26451463

void card_power_cycle(struct card *card)
{
	chip_reset(card);
	card->owned = false;
	card->chip.hcr[HERMON_HCR_CTRL / 4] = POWER_ON_JUNK;
}

static void fill_mailbox(void *mailbox, const u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		store_be((u8 *)mailbox + 4 * i, 4, words[i]);
}

struct card *card_create(const struct card_model *model, unsigned int index, struct host *host,
			 struct fabric *fabric)
{
	struct card *card = xcalloc(1, sizeof(*card));

	card->model = model;
	card->index = index;
	card->host = host;
	card->loop = fabric->loop;
	card->receive = transport_receive;
	card->receive_frame = ethernet_receive;
	card->violations = violation_log_create();
	card_seed(card, 0);
	fill_mailbox(&card->fw, model->query_fw, ARRAY_SIZE(model->query_fw));
	fill_mailbox(&card->cap, model->dev_cap, ARRAY_SIZE(model->dev_cap));
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		fill_mailbox(&card->port_caps[n], model->query_port[n - 1],
			     ARRAY_SIZE(model->query_port[0]));
	pci_reset(card);
	ports_init(card, fabric);
	card_power_cycle(card);
	return card;
}

void card_destroy(struct card *card)
{
	chip_reset(card);
	timer_stop(&card->faults.interrupt_timer);
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		port_stop_timers(&card->ports[n]);
	free(card->violations);
	free(card);
}

bool card_patch_cap(struct card *card, u8 offset, u8 value)
{
	if (card->chip.state != FW_BOOT && !card->chip.catas)
		return false;
	((u8 *)&card->cap)[offset] = value;
	return true;
}

bool card_set_port_types(struct card *card, unsigned int port, u8 types)
{
	if (card->chip.state != FW_BOOT)
		return false;
	card->port_caps[port].type = types;
	return true;
}

u8 card_port_types(const struct card *card, unsigned int port)
{
	return card->port_caps[port].type;
}

struct eth_port *card_eth_port(struct card *card, unsigned int number)
{
	return &card->eth_ports[number];
}

struct ib_port *card_port(struct card *card, unsigned int number)
{
	return &card->ports[number];
}

void card_seed(struct card *card, u64 seed)
{
	/* Inverted, so that card N and port N of the switch do not draw the same numbers. */
	random_seed(&card->random, ~seed, card->index);
}

void card_set_stress(struct card *card, bool on)
{
	card->stress = on;
}

void card_set_real_delays(struct card *card, bool on)
{
	card->real_delays = on;
}

void card_set_trace(struct card *card, FILE *file)
{
	card->trace = file;
}

u32 card_uar_bar_size(const struct card *card)
{
	return card->model->uar_bar_size;
}

unsigned int card_vectors(const struct card *card)
{
	return pci_vectors(card);
}

bool card_asserts_intx(const struct card *card)
{
	return pci_intx_asserted(card);
}

void card_config_read(struct card *card, u32 offset, u8 *data, u32 len)
{
	pci_config_read(card, offset, data, len);
}

/* In D3hot the card loses firmware and all its objects, but config space must still answer. */
static void card_enter_d3hot(struct card *card)
{
	u8 config[CARD_CONFIG_SIZE];

	memcpy(config, card->config, sizeof(config));
	card_power_cycle(card);
	memcpy(card->config, config, sizeof(config));
}

void card_config_write(struct card *card, u32 offset, const u8 *data, u32 len)
{
	enum pci_side_effect effect = pci_config_write(card, offset, data, len);

	if (effect == PCI_ENTERED_D3HOT)
		card_enter_d3hot(card);
	else if (effect == PCI_FUNCTION_RESET)
		card_power_cycle(card);
}
