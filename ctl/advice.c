// SPDX-License-Identifier: GPL-2.0-only
/* What is wrong with the machine that a survey shows, and what to do about it. */
#include "hermonctl.h"

#define HIGH_PERCENT	90

struct finder {
	struct json_object *problems;
	struct json_object *card;	/* NULL for the machine as a whole */
};

static void problem(struct finder *f, const char *id, const char *text, const char *advice)
{
	struct json_object *name = member(f->card, "device") ?: member(f->card, "address");
	struct json_object *entry = must(json_object_new_object());

	json_object_object_add(entry, "id", json_object_new_string(id));
	json_object_object_add(entry, "card", json_object_get(member(f->card, "address")));
	if (name)
		text = format("%s: %s", json_object_get_string(name), text);
	json_object_object_add(entry, "problem", json_object_new_string(text));
	json_object_object_add(entry, "advice", json_object_new_string(advice));
	json_object_array_add(f->problems, entry);
}

static bool is(struct json_object *object, const char *key, const char *value)
{
	return !strcmp(text_of(object, key), value);
}

static void check_driver(struct finder *f)
{
	const char *address = text_of(f->card, "address"), *driver = text_of(f->card, "driver");

	if (!member(f->card, "driver"))
		problem(f, "no_driver", "no driver has the card",
			"Run \"modprobe " DRIVER "\". If that is loaded, dmesg says why.");
	else if (!is(f->card, "driver", DRIVER))
		problem(f, is(f->card, "driver", "mlx4_core") ? "mlx4" : "other_driver",
			format("%s holds the card", driver),
			format("To switch, which stops all its traffic: hermonctl use hermon %s",
			       address));
	else if (is(f->card, "state", "failed"))
		problem(f, "failed", "the card has failed, and could not be restarted",
			format("dmesg says why. \"devlink dev reload pci/%s\" tries again.",
			       address));
	if (number_of(f->card, "recoveries"))
		problem(f, "recovered",
			format("the card has died and been restarted (%s in all)",
			       text_of(f->card, "recoveries")),
			"See dmesg for the reason, and check the card's cooling and firmware.");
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
			"Move the card to a faster or wider slot, or check the slot in the machine's setup.");
}

static void check_port(struct finder *f, struct json_object *port)
{
	const char *name = format("port %s", text_of(port, "port"));

	if (is(port, "link_layer", "Ethernet"))
		problem(f, "ethernet",
			format("%s is set to Ethernet, which " DRIVER " leaves unused", name),
			format("For InfiniBand, run \"mstconfig -d %s set LINK_TYPE_P%s=1\" %s",
			       text_of(f->card, "address"), text_of(port, "port"),
			       "(mstflint 4.25 or older) and reboot."));
	else if (is(port, "state", "DOWN") && is(port, "physical_state", "Disabled"))
		problem(f, "port_disabled", format("%s has been disabled", name),
			"Enable it with ibportstate, or reload the driver.");
	else if (is(port, "state", "DOWN"))
		problem(f, "cable_down", format("%s has no link", name),
			"If it should have one, check the cable, and that the other end is on and set to InfiniBand.");
	else if (is(port, "state", "INIT") || is(port, "state", "ARMED"))
		problem(f, "no_sm",
			format("%s has a link, but no subnet manager has set it up", name),
			"Start opensm on one machine of the fabric, or the switch's own manager.");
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

		if (limit && 100 * used >= HIGH_PERCENT * limit)
			problem(f, "near_limit",
				format("%s of %s %s are in use", text_of(kind, "used"),
				       text_of(kind, "limit"), kinds[i].things),
				format("%s For more, raise the devlink parameter %s and reload.",
				       "\"rdma resource\" shows who has them.",
				       kinds[i].parameter));
	}
}

/* Registered memory counts as locked, and MPI programs register much of what they use. */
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
	struct finder f = { must(json_object_new_array()) };
	struct json_object *card, *port;

	for_each_item(card, member(machine, "cards")) {
		f.card = card;
		check_driver(&f);
		check_pcie(&f, member(card, "pcie"));
		for_each_item(port, member(card, "ports"))
			check_port(&f, port);
		check_usage(&f, member(card, "usage"));
	}
	f.card = NULL;
	check_memlock(&f, machine);
	return f.problems;
}
