// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which cards ib_hermon is to have at boot. The directory of choices has an empty file for each,
 * with one of the card's two names from identity.c: its serial number if no other card in the
 * machine has the same, and otherwise its slot. Where there is doubt, a card is not chosen.
 *
 * Release 1.0 named the file by the card's PCI address. Such a file is renamed when it is met.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hermonctl.h"

#define ADDRESS_PATTERN	"[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]"

struct choices {
	const char *dir;
	size_t count;			/* of all the cards in the machine, chosen or not */
	struct card *cards;
	struct identity *identities;	/* one for each card */
};

struct choices *open_choices(const char *dir)
{
	struct choices *choices = must(calloc(1, sizeof(*choices)));

	choices->dir = dir;
	choices->count = list_cards(&choices->cards);
	choices->identities = must(calloc(choices->count + 1, sizeof(struct identity)));
	for (size_t i = 0; i < choices->count; i++)
		choices->identities[i] = identify(&choices->cards[i]);
	return choices;
}

bool has_choices(const char *dir)
{
	return *find_paths(dir, "*");
}

static const struct identity *card_at(const struct choices *choices, const char *address)
{
	for (size_t i = 0; i < choices->count; i++)
		if (!strcmp(choices->cards[i].address, address))
			return &choices->identities[i];
	return NULL;
}

static bool has_own_serial(const struct choices *choices, const struct identity *card)
{
	size_t bearers = 0;

	for (size_t i = 0; card->serial && i < choices->count; i++)
		bearers += !strcmp(choices->identities[i].serial ?: "", card->serial);
	return bearers == 1;
}

static const char *path_of(const struct choices *choices, const char *name)
{
	return format("%s/%s", choices->dir, name);
}

static const char *best_path(const struct choices *choices, const struct identity *card)
{
	return path_of(choices, has_own_serial(choices, card) ? card->serial : card->slot);
}

static bool exists(const struct choices *choices, const char *name)
{
	return name && !access(path_of(choices, name), F_OK);
}

static bool delete(const struct choices *choices, const char *name)
{
	return !exists(choices, name) || !unlink(path_of(choices, name));
}

/*
 * A file of release 1.0 has to wait while its card is away. The cards that are seen at other
 * addresses meanwhile are listed in the file, so that none of them inherits the choice if a
 * renumbering later brings it to that address.
 */
static bool is_ruled_out(const char *path, const struct identity *card)
{
	FILE *file = fopen(path, "r");
	bool listed = false;
	char name[NAME_MAX + 1];

	while (file && !listed && fscanf(file, "%255s", name) == 1)
		listed = !strcmp(name, card->serial ?: card->slot);
	if (file)
		fclose(file);
	return listed;
}

static void rule_out(const char *path, const struct identity *card)
{
	FILE *file = is_ruled_out(path, card) ? NULL : fopen(path, "a");

	if (!file)
		return;
	fprintf(file, "%s\n", card->serial ?: card->slot);
	fclose(file);
}

static bool is_chosen_by_address(const struct choices *choices, const char *address)
{
	const struct identity *card = card_at(choices, address);

	return card && exists(choices, address) && !is_ruled_out(path_of(choices, address), card);
}

bool migrate_choices(const struct choices *choices)
{
	bool renamed = false;

	for (char **path = find_paths(choices->dir, ADDRESS_PATTERN); *path; path++) {
		const char *address = basename(*path);

		if (!is_chosen_by_address(choices, address)) {
			for (size_t i = 0; i < choices->count; i++)
				rule_out(*path, &choices->identities[i]);
			continue;
		}
		/* If the directory is read-only, the file stays and is_chosen() goes by it. */
		renamed |= !rename(*path, best_path(choices, card_at(choices, address)));
	}
	return renamed;
}

bool is_chosen(const struct choices *choices, const char *address)
{
	const struct identity *card = card_at(choices, address);

	/* The address comes first, since another process may be renaming that file just now. */
	if (is_chosen_by_address(choices, address) || (card && exists(choices, card->slot)))
		return true;
	if (!card || !exists(choices, card->serial))
		return false;
	if (has_own_serial(choices, card))
		return true;
	warnx("%s is not taken for the chosen card, since another card is %s too", address,
	      card->serial);
	return false;
}

const char *add_choice(const struct choices *choices, const char *address)
{
	const struct identity *card = card_at(choices, address);
	const char *path;
	int fd;

	if (!card) {
		errno = ENODEV;
		return NULL;
	}
	path = best_path(choices, card);
	mkdir(SETTINGS_DIR, 0755);
	mkdir(choices->dir, 0755);
	fd = open(path, O_WRONLY | O_CREAT, 0644);
	if (fd < 0 || close(fd))
		return NULL;
	/* A serial number that two cards share would choose the other card once this one left. */
	return has_own_serial(choices, card) || delete(choices, card->serial) ? path : NULL;
}

bool drop_choice(const struct choices *choices, const char *address)
{
	const struct identity *card = card_at(choices, address);

	if (!card) {
		errno = ENODEV;
		return false;
	}
	return delete(choices, card->serial) && delete(choices, card->slot) &&
	       (!is_chosen_by_address(choices, address) || delete(choices, address));
}

bool drop_all_choices(const struct choices *choices)
{
	for (char **path = find_paths(choices->dir, "*"); *path; path++)
		if (unlink(*path))
			return false;
	return true;
}
