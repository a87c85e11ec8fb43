// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stored list of cards that are to be bound to ib_hermon at boot. The directory has an empty
 * file for each chosen card, with one of the card's two names from identity.c: its serial number
 * if no other card in the machine has the same, and otherwise its slot. A card that cannot be
 * identified for certain counts as not chosen, and so goes to mlx4.
 *
 * Release 1.0 named the file by the card's PCI address. migrate_choices() renames such files.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hermonctl.h"

#define ADDRESS_PATTERN	"[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]"

struct choices {
	const char *dir;
	size_t count;			/* the number of cards in the machine, chosen or not */
	struct card *cards;
	struct identity *identities;	/* one for each card */
};

struct choices *open_choices(const char *dir)
{
	struct choices *choices = check_alloc(calloc(1, sizeof(*choices)));

	choices->dir = dir;
	choices->count = list_cards(&choices->cards);
	choices->identities = check_alloc(calloc(choices->count + 1, sizeof(struct identity)));
	for (size_t i = 0; i < choices->count; i++)
		choices->identities[i] = identify(&choices->cards[i]);
	return choices;
}

bool has_choices(const char *dir)
{
	return *find_paths(dir, "*");
}

static const struct identity *identity_at(const struct choices *choices, const char *address)
{
	for (size_t i = 0; i < choices->count; i++)
		if (!strcmp(choices->cards[i].address, address))
			return &choices->identities[i];
	return NULL;
}

static bool has_unique_serial(const struct choices *choices, const struct identity *card)
{
	size_t matches = 0;

	for (size_t i = 0; card->serial && i < choices->count; i++)
		matches += !strcmp(choices->identities[i].serial ?: "", card->serial);
	return matches == 1;
}

static const char *path_of(const struct choices *choices, const char *name)
{
	return format("%s/%s", choices->dir, name);
}

static const char *best_path(const struct choices *choices, const struct identity *card)
{
	return path_of(choices, has_unique_serial(choices, card) ? card->serial : card->slot);
}

static bool file_exists(const struct choices *choices, const char *name)
{
	return name && !access(path_of(choices, name), F_OK);
}

static bool delete_file(const struct choices *choices, const char *name)
{
	return !file_exists(choices, name) || !unlink(path_of(choices, name));
}

/*
 * A file of release 1.0 cannot be renamed while no card is at its address. Any card that is in the
 * machine at that time is not the chosen one, so its name is added to the file. That keeps it from
 * inheriting the choice if a renumbering of the buses later moves it to that address.
 */
static bool is_excluded(const char *path, const struct identity *card)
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

static void exclude_card(const char *path, const struct identity *card)
{
	FILE *file = is_excluded(path, card) ? NULL : fopen(path, "a");

	if (!file)
		return;
	fprintf(file, "%s\n", card->serial ?: card->slot);
	fclose(file);
}

static bool is_chosen_by_address(const struct choices *choices, const char *address)
{
	const struct identity *card = identity_at(choices, address);

	return card && file_exists(choices, address) &&
	       !is_excluded(path_of(choices, address), card);
}

bool migrate_choices(const struct choices *choices)
{
	bool renamed = false;

	for (char **path = find_paths(choices->dir, ADDRESS_PATTERN); *path; path++) {
		const char *address = basename(*path);

		if (!is_chosen_by_address(choices, address)) {
			for (size_t i = 0; i < choices->count; i++)
				exclude_card(*path, &choices->identities[i]);
			continue;
		}
		/* If the directory is read-only, the old file stays and is_chosen() uses it. */
		renamed |= !rename(*path, best_path(choices, identity_at(choices, address)));
	}
	return renamed;
}

bool is_chosen(const struct choices *choices, const char *address)
{
	const struct identity *card = identity_at(choices, address);

	/*
	 * Another process may be renaming an old file just now. Look for the old name before the
	 * new ones: in the other order, both lookups could miss the file.
	 */
	if (is_chosen_by_address(choices, address) || (card && file_exists(choices, card->slot)))
		return true;
	if (!card || !file_exists(choices, card->serial))
		return false;
	if (has_unique_serial(choices, card))
		return true;
	warnx("%s: ignoring the choice %s, because two cards have that serial number", address,
	      card->serial);
	return false;
}

const char *add_choice(const struct choices *choices, const char *address)
{
	const struct identity *card = identity_at(choices, address);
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
	/*
	 * If two cards share the serial number, delete any file of that name. It would choose the
	 * other card as soon as this one was removed from the machine.
	 */
	if (!has_unique_serial(choices, card) && !delete_file(choices, card->serial))
		return NULL;
	return path;
}

bool drop_choice(const struct choices *choices, const char *address)
{
	const struct identity *card = identity_at(choices, address);

	if (!card) {
		errno = ENODEV;
		return false;
	}
	return delete_file(choices, card->serial) && delete_file(choices, card->slot) &&
	       (!is_chosen_by_address(choices, address) || delete_file(choices, address));
}

bool drop_all_choices(const struct choices *choices)
{
	for (char **path = find_paths(choices->dir, "*"); *path; path++)
		if (unlink(*path))
			return false;
	return true;
}
