// SPDX-License-Identifier: GPL-2.0-only
/*
 * hermon-chosen [DIRECTORY]: renames any choices that release 1.0 stored, and prints the PCI
 * address of each card that is to be bound to ib_hermon. packaging/hermon-choose, the initramfs
 * hook and the package's postinst run it. It is separate from hermonctl so that the initramfs
 * needs no library but libc.
 */
#include "hermonctl.h"

int main(int argc, char **argv)
{
	const char *dir = argv[1] ?: CHOICES_DIR;
	struct choices *choices;
	struct card *cards;
	size_t count;

	if (argc > 2 || *dir == '-')
		fail(EXIT_USAGE, "usage: hermon-chosen [DIRECTORY]");
	if (!has_choices(dir))
		return EXIT_SUCCESS;
	choices = open_choices(dir);
	migrate_choices(choices);
	count = list_cards(&cards);
	for (size_t i = 0; i < count; i++)
		if (is_chosen(choices, cards[i].address))
			puts(cards[i].address);
	if (fflush(stdout) || ferror(stdout))
		fail(EXIT_FAILURE, "cannot write the output: %m");
	return EXIT_SUCCESS;
}
