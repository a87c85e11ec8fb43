// SPDX-License-Identifier: GPL-2.0-only
/* hermonctl use: binds cards to ib_hermon or mlx4_core. packaging/hermon-choose does so at boot. */
#include <signal.h>
#include <unistd.h>

#include "hermonctl.h"

#define MLX4		"mlx4_core"

static bool is_bound_to(const char *pci_dir, const char *driver)
{
	return !strcmp(driver_of(pci_dir) ?: "", driver);
}

/* Prints what switching to @driver would interrupt. Returns true if that is nothing. */
static bool check_unused(const struct card *card, const char *driver)
{
	const char *users = list_users(card);

	if (card->driver && !is_bound_to(card->pci_dir, MLX4) &&
	    !is_bound_to(card->pci_dir, DRIVER))
		users = format("%s  whatever uses it through %s\n", users ?: "",
			       printable(card->driver));
	printf("%s: switching to %s would interrupt%s%s", card->address, driver,
	       users ? ":\n" : " nothing.\n", users ?: "");
	return !users;
}

/* driver_override is set first, so that no other driver can take the card while it is unbound. */
static bool rebind(const struct card *card, const char *driver)
{
	int error = write_text(card->pci_dir, "driver_override", driver);

	if (!error && driver_of(card->pci_dir))
		error = write_text(card->pci_dir, "driver/unbind", card->address);
	if (!error)
		error = write_text("/sys/bus/pci", "drivers_probe", card->address);
	if (error)
		warnx("%s: %s", card->address, strerror(error));
	return is_bound_to(card->pci_dir, driver);
}

/* mlx4 has its Ethernet in a module of its own, which nothing else may load. */
static bool restore_ports_for(const struct card *card, const struct port_state *ports)
{
	if (is_bound_to(card->pci_dir, MLX4) && (ports[0].name || ports[1].name))
		run_program(ARGV("modprobe", "mlx4_en"), NULL);
	return restore_ports(card, ports);
}

/* If @driver does not take the card, gives it back to its old driver and returns false. */
static bool switch_card(const struct card *card, const char *driver)
{
	const char *override = read_text(card->pci_dir, "driver_override") ?: "(null)";
	const struct port_state ports[] = { read_port_state(card, 1), read_port_state(card, 2) };

	if (is_bound_to(card->pci_dir, driver) || rebind(card, driver)) {
		printf("%s: bound to %s.\n", card->address, driver);
		return restore_ports_for(card, ports);
	}
	warnx("%s: %s failed to probe the card; dmesg says why", card->address, driver);
	if (card->driver && rebind(card, card->driver)) {
		warnx("%s: bound to %s again", card->address, printable(card->driver));
		restore_ports_for(card, ports);
	} else {
		warnx("%s: no driver is bound to the card", card->address);
	}
	write_text(card->pci_dir, "driver_override", strcmp(override, "(null)") ? override : "\n");
	return false;
}

static bool store_choice(const struct choices *choices, const struct card *card, bool hermon)
{
	const char *path = hermon ? add_choice(choices, card->address) : NULL;

	if (hermon ? !path : !drop_choice(choices, card->address)) {
		warn("%s: cannot change " CHOICES_DIR, card->address);
		return false;
	}
	printf("%s: this choice will also apply at each boot.\n", card->address);
	if (path)
		printf("%s: the choice is stored as %s\n", card->address, path);
	return true;
}

/*
 * The initramfs has a copy of the choices, which must be renewed. A system without initramfs-tools
 * has no copy, so a missing update-initramfs is no error: the udev rule on the real root switches
 * the card later in the boot.
 */
static bool update_initramfs(void)
{
	if (run_program(ARGV("update-initramfs", "-u", "-k", "all"), NULL) || errno == ENOENT)
		return true;
	warnx("the initramfs still has the old choice: run \"update-initramfs -u -k all\"");
	return false;
}

static void note_if_temporary(const struct choices *choices, const struct card *card, bool hermon)
{
	if (hermon != (choices && is_chosen(choices, card->address)))
		printf("%s: this choice lasts until the next boot, unless you add --persist.\n",
		       card->address);
}

int use_driver(const struct card *cards, size_t count, const struct use_options *options)
{
	const char *module = options->hermon ? DRIVER : "mlx4_ib";
	const char *driver = options->hermon ? DRIVER : MLX4;
	bool all_unused = true, need_module = false, done = true, migrated = false;
	const struct choices *choices = NULL;
	const struct card *card;

	if (geteuid())
		errx(EXIT_FAILURE, "only root can change a card's driver");
	setlinebuf(stdout);
	for (card = cards; card < cards + count; card++) {
		if (is_bound_to(card->pci_dir, driver))
			continue;
		all_unused &= check_unused(card, driver);
		need_module = true;
	}
	if (!all_unused && !options->force)
		errx(EXIT_FAILURE, "nothing has changed: stop these users, or add --force");
	if (need_module && !run_program(ARGV("modprobe", module), NULL))
		errx(EXIT_FAILURE, "nothing has changed: %s cannot be loaded", module);

	/* The user may be logged in through the card. Finish even if the terminal is lost. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	/* open_choices() may have to read each card's VPD, so call it only if it is needed. */
	if (options->persist || has_choices(CHOICES_DIR)) {
		choices = open_choices(CHOICES_DIR);
		migrated = migrate_choices(choices);
	}
	for (card = cards; card < cards + count; card++) {
		if (!switch_card(card, driver))
			done = false;
		else if (options->persist)
			done &= store_choice(choices, card, options->hermon);
		else
			note_if_temporary(choices, card, options->hermon);
	}
	/* "use mlx4 --persist" without a card also forgets cards that are not in the machine. */
	if (done && options->persist && options->all_cards && !options->hermon &&
	    !drop_all_choices(choices)) {
		warn("cannot empty " CHOICES_DIR);
		done = false;
	}
	if (options->persist || migrated)
		done &= update_initramfs();
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
