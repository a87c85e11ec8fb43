// SPDX-License-Identifier: GPL-2.0-only
/*
 * A port's type, and what must be carried over when its card changes drivers: that type, and the
 * name and MAC address of its interface. Both drivers have the files mlx4_port1 and mlx4_port2.
 */
#include "hermonctl.h"

static const char *type_file(int port)
{
	return format("mlx4_port%d", port);
}

/* The file reads "ib", "eth", "auto (ib)" or "auto (eth)". */
struct port_state read_port_state(const struct card *card, int port)
{
	const char *text = read_text(card->pci_dir, type_file(port));
	const char *dir = interface_dir(card, port);
	struct port_state state = {};

	if (!text)
		return state;
	state.type = strstr(text, "eth") ? "eth" : "ib";
	state.requested = strstr(text, "auto") ? "auto" : state.type;
	if (dir) {
		state.name = basename(dir);
		state.mac = read_text(dir, "address");
	}
	return state;
}

static bool differ(const char *wanted, const char *now)
{
	return wanted && strcmp(wanted, now ?: "");
}

static bool restore_interface(const struct card *card, int port, const struct port_state *old)
{
	struct port_state now = read_port_state(card, port);

	if (!old->name)
		return true;
	if (!now.name)
		return false;
	if (differ(old->mac, now.mac) &&
	    !run_program(ARGV("ip", "link", "set", "dev", now.name, "address", old->mac), NULL))
		return false;
	return !differ(old->name, now.name) ||
	       run_program(ARGV("ip", "link", "set", "dev", now.name, "name", old->name), NULL);
}

/* mlx4_core accepts a type only with a newline after it. */
static void write_type(const struct card *card, int port, const char *type)
{
	write_text(card->pci_dir, type_file(port), format("%s\n", type));
}

static void restore_types(const struct card *card, const struct port_state *old)
{
	/* On a card whose ports must match, the first write fails and the second changes both. */
	for (int port = 1; port <= MAX_PORTS; port++)
		if (differ(old[port - 1].type, read_port_state(card, port).type))
			write_type(card, port, old[port - 1].type);
	for (int port = 1; port <= MAX_PORTS; port++)
		if (differ(old[port - 1].requested, read_port_state(card, port).requested))
			write_type(card, port, old[port - 1].requested);
}

bool restore_ports(const struct card *card, const struct port_state *old)
{
	bool done = true;

	restore_types(card, old);
	/* udev may be about to rename a new interface. A system without udev has no udevadm. */
	if (old[0].name || old[1].name)
		run_program(ARGV("udevadm", "settle", "--timeout=30"), NULL);
	for (int port = 1; port <= MAX_PORTS; port++) {
		const struct port_state *state = &old[port - 1];

		if (differ(state->type, read_port_state(card, port).type))
			warnx("%s: port %d could not be set to %s again; dmesg says why",
			      card->address, port, state->type);
		else if (!restore_interface(card, port, state))
			warnx("%s: port %d has not got its interface %s with the address %s back",
			      card->address, port, printable(state->name), state->mac ?: "?");
		else
			continue;
		done = false;
	}
	return done;
}
