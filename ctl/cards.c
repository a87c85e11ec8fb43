// SPDX-License-Identifier: GPL-2.0-only
/* Finds cards by their PCI ids, so that a card is found with any driver or with none. */
#include <glob.h>

#include "../hw/pci.h"
#include "hermonctl.h"

#define MODEL(id, name)	{ id, name },

static const struct {
	u32 device_id;
	const char *name;
} models[] = { HERMON_PCI_DEVICES(MODEL) };

/* Returns NULL if the PCI function is not a card that ib_hermon supports. */
static const char *model_of(const char *pci_dir)
{
	u32 device_id;

	if (read_number(pci_dir, "vendor") != HERMON_PCI_VENDOR)
		return NULL;
	device_id = read_number(pci_dir, "device");
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].device_id == device_id)
			return models[i].name;
	return NULL;
}

const char *driver_of(const char *pci_dir)
{
	const char *driver = realpath(format("%s/driver", pci_dir), NULL);

	return driver ? basename(driver) : NULL;
}

static struct card describe_card(const char *dir, const char *model)
{
	struct card card = {
		.address = basename(dir),
		.model = model,
		.driver = driver_of(dir),
		.pci_dir = dir,
	};
	glob_t devices;

	if (!glob(format("%s/infiniband/*", dir), 0, NULL, &devices)) {
		card.rdma_dir = devices.gl_pathv[0];
		card.name = basename(card.rdma_dir);
	}
	return card;
}

/* @wanted is an RDMA device's name or a PCI address, which may leave out domain 0 as in lspci. */
static bool has_name(const struct card *card, const char *wanted)
{
	return (card->name && !strcmp(card->name, wanted)) || !strcasecmp(card->address, wanted) ||
	       !strcasecmp(card->address, format("0000:%s", wanted));
}

size_t list_cards(struct card **cards)
{
	glob_t functions = {};
	size_t count = 0;

	glob("/sys/bus/pci/devices/*", 0, NULL, &functions);
	*cards = check_alloc(calloc(functions.gl_pathc + 1, sizeof(**cards)));
	for (size_t i = 0; i < functions.gl_pathc; i++) {
		const char *model = model_of(functions.gl_pathv[i]);

		if (model)
			(*cards)[count++] = describe_card(functions.gl_pathv[i], model);
	}
	return count;
}

size_t find_cards(const char *wanted, struct card **cards)
{
	size_t all = list_cards(cards), count = 0;

	for (size_t i = 0; i < all; i++)
		if (!wanted || has_name(&(*cards)[i], wanted))
			(*cards)[count++] = (*cards)[i];
	if (!count && wanted)
		fail(EXIT_FAILURE, "no ConnectX card is called '%s'", printable(wanted));
	if (!count)
		fail(EXIT_FAILURE, "this machine has no ConnectX, ConnectX-2 or ConnectX-3 card");
	return count;
}
