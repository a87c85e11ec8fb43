// SPDX-License-Identifier: GPL-2.0-only
/* Moving cards between ib_hermon and mlx4_core. packaging/hermon-choose does the same at boot. */
#include <signal.h>
#include <unistd.h>

#include "hermonctl.h"

#define MLX4		"mlx4_core"

static bool has(const char *pci_dir, const char *driver)
{
	return !strcmp(driver_of(pci_dir) ?: "", driver);
}

/* mlx4 has a file for each port's type, and may have no RDMA device. */
static bool runs_ethernet(const struct card *card, int port)
{
	const char *type = read_text(card->pci_dir, format("mlx4_port%d", port));

	return type && strstr(type, "eth");
}

/* Says what switching would interrupt. True if nothing. */
static bool is_free(const struct card *card, const char *driver)
{
	const char *users = list_users(card);

	for (int port = 1; port <= 2; port++)
		if (runs_ethernet(card, port))
			users = format("%s  Ethernet on port %d, which " DRIVER " does not do\n",
				       users ?: "", port);
	if (card->driver && !has(card->pci_dir, MLX4) && !has(card->pci_dir, DRIVER))
		users = format("%s  whatever uses it through %s\n", users ?: "",
			       printable(card->driver));
	printf("%s: moving it to %s interrupts%s%s", card->address, driver,
	       users ? ":\n" : " nothing.\n", users ?: "");
	return !users;
}

/* With an override, no other driver can take the card while it has none. */
static bool rebind(const struct card *card, const char *driver)
{
	int error = write_text(card->pci_dir, "driver_override", driver);

	if (!error && driver_of(card->pci_dir))
		error = write_text(card->pci_dir, "driver/unbind", card->address);
	error = error ?: write_text("/sys/bus/pci", "drivers_probe", card->address);
	if (error)
		warnx("%s: %s", card->address, strerror(error));
	return has(card->pci_dir, driver);
}

static bool move(const struct card *card, const char *driver)
{
	const char *override = read_text(card->pci_dir, "driver_override") ?: "(null)";

	if (has(card->pci_dir, driver) || rebind(card, driver)) {
		printf("%s: %s has it.\n", card->address, driver);
		return true;
	}
	warnx("%s: %s has declined it, and dmesg says why", card->address, driver);
	if (card->driver && rebind(card, card->driver))
		warnx("%s: %s has it again", card->address, printable(card->driver));
	else
		warnx("%s: no driver has it", card->address);
	write_text(card->pci_dir, "driver_override", strcmp(override, "(null)") ? override : "\n");
	return false;
}

static bool remember(const struct choices *choices, const struct card *card, bool hermon)
{
	const char *path = hermon ? add_choice(choices, card->address) : NULL;

	if (hermon ? !path : !drop_choice(choices, card->address)) {
		warn("%s: cannot change " CHOICES_DIR, card->address);
		return false;
	}
	printf("%s: and will at each boot.\n", card->address);
	if (path)
		printf("%s: the choice is the file %s\n", card->address, path);
	return true;
}

/* The initramfs has a copy of the choices. With one that has none, udev switches later. */
static bool update_initramfs(void)
{
	if (run_program(ARGV("update-initramfs", "-u", "-k", "all"), NULL) || errno == ENOENT)
		return true;
	warnx("the initramfs still has the old choice: run \"update-initramfs -u -k all\"");
	return false;
}

static void warn_if_for_now(const struct choices *choices, const struct card *card, bool hermon)
{
	if (hermon != (choices && is_chosen(choices, card->address)))
		printf("%s: that lasts until the next boot, unless you add --persist.\n",
		       card->address);
}

int use_driver(const struct card *cards, size_t count, const struct choice *choice)
{
	const char *module = choice->hermon ? DRIVER : "mlx4_ib";
	const char *driver = choice->hermon ? DRIVER : MLX4;
	bool all_free = true, loaded = true, done = true, migrated = false;
	const struct choices *choices = NULL;
	const struct card *card;

	if (geteuid())
		errx(EXIT_FAILURE, "only root can change a card's driver");
	setlinebuf(stdout);
	for (card = cards; card < cards + count; card++) {
		if (has(card->pci_dir, driver))
			continue;
		all_free &= is_free(card, driver);
		loaded = false;
	}
	if (!all_free && !choice->force)
		errx(EXIT_FAILURE, "nothing has changed: stop those first, or add --force");
	if (!loaded && !run_program(ARGV("modprobe", module), NULL))
		errx(EXIT_FAILURE, "nothing has changed: %s cannot be loaded", module);

	/* The switch may cut off the terminal that asked for it, and must not end half done. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	/* Identifying the cards may read their product data, so it is done only if needed. */
	if (choice->persist || has_choices(CHOICES_DIR)) {
		choices = open_choices(CHOICES_DIR);
		migrated = migrate_choices(choices);
	}
	for (card = cards; card < cards + count; card++) {
		if (!move(card, driver))
			done = false;
		else if (choice->persist)
			done &= remember(choices, card, choice->hermon);
		else
			warn_if_for_now(choices, card, choice->hermon);
	}
	/* Going back with every card also covers those that are out of the machine just now. */
	if (done && choice->persist && choice->all_cards && !choice->hermon &&
	    !drop_all_choices(choices)) {
		warn("cannot empty " CHOICES_DIR);
		done = false;
	}
	if (choice->persist || migrated)
		done &= update_initramfs();
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
