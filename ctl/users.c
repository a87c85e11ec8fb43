// SPDX-License-Identifier: GPL-2.0-only
/* Lists the interfaces, processes and kernel modules that use a card, under either driver. */
#include <net/if.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "hermonctl.h"

static void add_line(const char **lines, const char *user)
{
	const char *line = format("  %s\n", user);

	if (!strstr(*lines, line))
		*lines = format("%s%s", *lines, line);
}

static void add_interfaces(const char **lines, const struct card *card)
{
	for (char **dir = find_paths(card->pci_dir, "net/*"); *dir; dir++)
		if (read_number(*dir, "flags") & IFF_UP)
			add_line(lines,
				 format("the network interface %s", printable(basename(*dir))));
}

static const char *describe_process(int pid)
{
	const char *name = read_text("/proc", format("%d/comm", pid));

	return format("the process %s (%d)", name ?: "?", pid);
}

/* Finds processes by their open device nodes, because a subnet manager has no QP of its own. */
static void add_processes(const char **lines, const struct card *card)
{
	char **nodes = find_paths(card->pci_dir, "infiniband_*/*");

	for (char **fd = find_paths("/proc", "[0-9]*/fd/*"); *fd; fd++) {
		int pid = atoi(*fd + strlen("/proc/"));
		const char *number;
		struct stat file;

		if (stat(*fd, &file) || !S_ISCHR(file.st_mode))
			continue;
		number = format("%u:%u", major(file.st_rdev), minor(file.st_rdev));
		for (char **node = nodes; *node; node++)
			if (!strcmp(read_text(*node, "dev") ?: "", number))
				add_line(lines, describe_process(pid));
	}
}

/* QP0 and QP1 always exist, and an IPoIB interface that is down keeps a QP in RESET. */
static bool is_in_use(struct json_object *resource)
{
	const char *type = text_of(resource, "type"), *state = text_of(resource, "state");

	return strcmp(type, "SMI") && strcmp(type, "GSI") && strcmp(state, "RESET");
}

/* Adds the owners of the card's QPs or CM ids, which also finds users in other namespaces. */
static void add_resources(const char **lines, const struct card *card, const char *kind)
{
	const char * const *argv = ARGV("rdma", "-j", "resource", "show", kind, "link", card->name);
	struct json_object *resources, *resource;

	if (!run_program(argv, &resources) || !json_object_is_type(resources, json_type_array)) {
		add_line(lines, "perhaps other users: \"rdma resource\" (iproute2) failed");
		return;
	}
	for_each_item(resource, resources) {
		const char *owner = printable(text_of(resource, "comm"));

		if (!is_in_use(resource))
			continue;
		if (member(resource, "pid"))
			add_line(lines,
				 format("the process %s (%s)", owner, text_of(resource, "pid")));
		else
			add_line(lines, format("the kernel's %s", owner));
	}
}

const char *list_users(const struct card *card)
{
	const char *lines = "";

	if (*find_paths(card->pci_dir, "virtfn*"))
		add_line(&lines, "its virtual functions");
	add_interfaces(&lines, card);
	if (card->name) {
		add_processes(&lines, card);
		add_resources(&lines, card, "qp");
		add_resources(&lines, card, "cm_id");
	}
	return *lines ? lines : NULL;
}
