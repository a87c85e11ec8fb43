// SPDX-License-Identifier: GPL-2.0-only
/* Finds the problems in the result of survey(), and gives advice for each. */
#include "hermonctl.h"

#define NEAR_LIMIT_PERCENT	90

struct finder {
	struct json_object *problems;
	struct json_object *card;	/* the card being checked, or NULL for the whole machine */
};

static void problem(struct finder *f, const char *id, const char *text, const char *advice)
{
	struct json_object *name = member(f->card, "device") ?: member(f->card, "address");
	struct json_object *entry = check_alloc(json_object_new_object());

	json_object_object_add(entry, "id", json_object_new_string(id));
	json_object_object_add(entry, "card", json_object_get(member(f->card, "address")));
	if (name)
		text = format("%s: %s", json_object_get_string(name), text);
	json_object_object_add(entry, "problem", json_object_new_string(text));
	json_object_object_add(entry, "advice", json_object_new_string(advice));
	json_object_array_add(f->problems, entry);
}

static bool has_text(struct json_object *object, const char *key, const char *value)
{
	return !strcmp(text_of(object, key), value);
}

static void check_driver(struct finder *f)
{
	const char *address = text_of(f->card, "address"), *driver = text_of(f->card, "driver");

	if (!member(f->card, "driver"))
		problem(f, "no_driver", "no driver is bound to the card",
			"Run \"modprobe " DRIVER "\". If it is loaded already, see dmesg.");
	else if (!has_text(f->card, "driver", DRIVER))
		problem(f, has_text(f->card, "driver", "mlx4_core") ? "mlx4" : "other_driver",
			format("the card is bound to %s", driver),
			format("To switch, which stops all its traffic: hermonctl use hermon %s",
			       address));
	else if (has_text(f->card, "state", "failed"))
		problem(f, "failed", "the card has failed, and could not be restarted",
			format("dmesg says why. \"devlink dev reload pci/%s\" tries again.",
			       address));
	if (number_of(f->card, "recoveries"))
		problem(f, "recovered",
			format("%s (recoveries: %s), %s",
			       "the card was restarted after an error or a reset",
			       text_of(f->card, "recoveries"),
			       has_text(f->card, "last_recovery", "in-place") ?
			       "and kept its RDMA device" : "with a new RDMA device"),
			"See dmesg for the reason, and check the card's cooling and firmware.");
}

static void check_warnings(struct finder *f)
{
	if (number_of(f->card, "overheatings"))
		problem(f, "overheated",
			format("the card has overheated (warnings: %s)",
			       text_of(f->card, "overheatings")),
			"It is built for a server's airflow. Clean its heat sink, or point a fan at it.");
	if (number_of(f->card, "cable_faults"))
		problem(f, "cable_fault",
			format("firmware has found a faulty or unsupported cable (reports: %s)",
			       text_of(f->card, "cable_faults")),
			"dmesg names the port of a faulty cable. Reseat or replace the cable.");
}

static void check_pcie(struct finder *f, struct json_object *pcie)
{
	double speed = json_object_get_double(member(pcie, "speed_gts"));
	double max_speed = json_object_get_double(member(pcie, "max_speed_gts"));
	unsigned int width = number_of(pcie, "width"), max_width = number_of(pcie, "max_width");

	if (speed && width && (speed < max_speed || width < max_width))
		problem(f, "slow_pcie",
			format("the PCIe link is %g GT/s x%u, and the card can do %g GT/s x%u",
			       speed, width, max_speed, max_width),
			"Move the card to a faster or wider slot, or check the slot's BIOS settings.");
}

static const char *long_name(const char *type)
{
	return strcmp(type, "eth") ? "InfiniBand" : "Ethernet";
}

static bool has_wrong_cable(struct json_object *port)
{
	return (has_text(port, "cable", "ib") || has_text(port, "cable", "eth")) &&
	       !has_text(port, "cable", text_of(port, "type"));
}

static void check_interface(struct finder *f, const char *port, struct json_object *interface)
{
	const char *name = text_of(interface, "name");

	if (!interface)
		return;
	if (!number_of(interface, "up"))
		problem(f, "interface_down", format("%s runs Ethernet, and %s is down", port, name),
			format("The port has no link until then: ip link set %s up", name));
	else if (!number_of(interface, "carrier"))
		problem(f, "cable_down", format("%s has no link", port),
			"If it should have one, check the cable, and that the other end is on, runs Ethernet and allows the same speed.");
	if (number_of(interface, "rx_crc_errors"))
		problem(f, "crc_errors",
			format("%s has received %s frames with a bad CRC", port,
			       text_of(interface, "rx_crc_errors")),
			"If the count goes on rising, reseat or replace the cable, or choose a lower speed with \"ethtool -s\".");
}

static void check_port(struct finder *f, struct json_object *port)
{
	const char *name = format("port %s", text_of(port, "port"));

	if (has_wrong_cable(port))
		problem(f, "wrong_cable",
			format("%s is set to %s, and its cable leads to %s", name,
			       long_name(text_of(port, "type")), long_name(text_of(port, "cable"))),
			format("%s: devlink port set pci/%s/%s type auto",
			       "To follow the cable, which restarts the card",
			       text_of(f->card, "address"), text_of(port, "port")));
	else if (has_text(port, "link_layer", "Ethernet"))
		check_interface(f, name, member(port, "interface"));
	else if (has_text(port, "state", "DOWN") && has_text(port, "physical_state", "Disabled"))
		problem(f, "port_disabled", format("%s has been disabled", name),
			"Enable it with ibportstate, or reload the driver.");
	else if (has_text(port, "state", "DOWN"))
		problem(f, "cable_down", format("%s has no link", name),
			"If it should have one, check the cable, and that the other end is on and set to InfiniBand.");
	else if (has_text(port, "state", "INIT") || has_text(port, "state", "ARMED"))
		problem(f, "no_sm",
			format("%s has a link, but no subnet manager has set it up", name),
			"Start opensm on one machine of the fabric, or the switch's subnet manager.");
}

static void check_usage(struct finder *f, struct json_object *usage)
{
	static const struct {
		const char *kind, *things, *parameter;
	} kinds[] = {
		{ "qp", "QPs", "qpc_entries" },
		{ "cq", "CQs", "cqc_entries" },
		{ "srq", "SRQs", "srqc_entries" },
		{ "mr", "memory regions", "dmpt_entries" },
		{ "mtt", "MTT entries for registered memory", "mtt_entries" },
		{ "mcast_grp", "multicast groups", "mgm_entries" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct json_object *kind = member(usage, kinds[i].kind);
		u64 used = number_of(kind, "used"), limit = number_of(kind, "limit");

		if (limit && 100 * used >= NEAR_LIMIT_PERCENT * limit)
			problem(f, "near_limit",
				format("%s of %s %s are in use", text_of(kind, "used"),
				       text_of(kind, "limit"), kinds[i].things),
				format("%s For more, raise the devlink parameter %s and reload.",
				       "\"rdma resource\" shows who uses them.",
				       kinds[i].parameter));
	}
}

/* Registered memory counts against RLIMIT_MEMLOCK, and MPI programs register much of theirs. */
static void check_memlock(struct finder *f, struct json_object *machine)
{
	u64 limit = number_of(machine, "memlock_bytes");

	if (member(machine, "memlock_bytes") && limit < number_of(machine, "ram_bytes") / 2)
		problem(f, "low_memlock",
			format("the memlock limit lets an ordinary program register only %llu KiB",
			       (unsigned long long)limit >> 10),
			"Put \"* - memlock unlimited\" in /etc/security/limits.conf, or LimitMEMLOCK=infinity in a service.");
}

struct json_object *find_problems(struct json_object *machine)
{
	struct finder f = { check_alloc(json_object_new_array()) };
	struct json_object *card, *port;

	for_each_item(card, member(machine, "cards")) {
		f.card = card;
		check_driver(&f);
		check_warnings(&f);
		check_pcie(&f, member(card, "pcie"));
		for_each_item(port, member(card, "ports"))
			check_port(&f, port);
		check_usage(&f, member(card, "usage"));
	}
	f.card = NULL;
	check_memlock(&f, machine);
	return f.problems;
}
