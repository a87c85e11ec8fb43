// SPDX-License-Identifier: GPL-2.0-only
/* A card's life: creation, reset, and what it says about its use. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "chip.h"

/* What a real card's command register was found to hold before any reset. */
#define POWER_ON_JUNK	0x26451463

const char *violation_name(enum violation kind)
{
#define NAME(name)	#name,
	static const char *const names[] = { VIOLATION_LIST(NAME) };
	static char name[32];
	size_t i = 0;

	do
		name[i] = names[kind][i] == '_' ? '-' : tolower(names[kind][i]);
	while (name[i++]);
	return name;
}

void violate(struct card *card, enum violation kind, const char *fmt, ...)
{
	char text[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	card->violations[kind]++;
	log_limited(&card->violation_logs[kind], "card %u: violation %s: %s%s%s", card->index,
		    violation_name(kind), card->running ? command_name(card->running->opcode) : "",
		    card->running ? ": " : "", text);
}

unsigned long *card_violations(struct card *card)
{
	return card->violations;
}

unsigned long card_violation_total(const struct card *card)
{
	unsigned long sum = 0;

	for (int kind = 0; kind < VIOLATIONS; kind++)
		sum += card->violations[kind];
	return sum;
}

void diag_count(struct card *card, unsigned int port, enum hermon_diag counter)
{
	card->chip.diag[0][counter / 4]++;
	if (port)
		card->chip.diag[port][counter / 4]++;
}

u64 chip_clock(const struct card *card)
{
	u64 now = loop_now(), mhz = card->model->clock_mhz;

	return now / NS_PER_US * mhz + now % NS_PER_US * mhz / NS_PER_US;
}

void chip_reset(struct card *card)
{
	hcr_abandon(card);
	hca_stop(card);
	icm_release(card);
	area_forget(&card->chip.fw_area);
	card->chip = (struct chip) { .state = FW_BOOT };
	pci_reset(card);
}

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

struct card *card_create(const struct card_model *model, unsigned int index, struct host *host)
{
	struct card *card = xcalloc(1, sizeof(*card));

	card->model = model;
	card->index = index;
	card->host = host;
	fill_mailbox(&card->fw, model->query_fw, ARRAY_SIZE(model->query_fw));
	fill_mailbox(&card->cap, model->dev_cap, ARRAY_SIZE(model->dev_cap));
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		fill_mailbox(&card->port_caps[n], model->query_port[n - 1],
			     ARRAY_SIZE(model->query_port[0]));
	pci_reset(card);
	ports_init(card);
	card_power_cycle(card);
	return card;
}

void card_destroy(struct card *card)
{
	chip_reset(card);
	timer_stop(&card->faults.interrupt_timer);
	free(card);
}

bool card_patch_cap(struct card *card, u8 offset, u8 value)
{
	if (card->chip.state != FW_BOOT)
		return false;
	((u8 *)&card->cap)[offset] = value;
	return true;
}

bool card_set_ethernet(struct card *card, unsigned int port, bool ethernet)
{
	if (card->chip.state != FW_BOOT)
		return false;
	card->port_caps[port].type = ethernet ? HERMON_PORT_CAN_ETH : HERMON_PORT_CAN_IB;
	return true;
}

void card_crash(struct card *card)
{
	card->chip.crashed = true;
	hcr_abandon(card);
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		link_power(&card->ports[n], false);
}

struct ib_port *card_port(struct card *card, unsigned int number)
{
	return &card->ports[number];
}
