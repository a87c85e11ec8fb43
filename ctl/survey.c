// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the state of the cards from sysfs into a JSON object. A string that cannot be read is
 * null and a number is 0. A member that does not apply to the card's driver is left out.
 */
#include <glob.h>
#include <net/if.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hermonctl.h"

#define FIRMWARE_PAGE	4096

struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

const char *text_of(struct json_object *object, const char *key)
{
	return json_object_get_string(member(object, key)) ?: "unknown";
}

u64 number_of(struct json_object *object, const char *key)
{
	return json_object_get_uint64(member(object, key));
}

struct json_object *add(struct json_object *object, const char *key, struct json_object *value)
{
	json_object_object_add(object, key, check_alloc(value));
	return value;
}

void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key,
			       text ? check_alloc(json_object_new_string(text)) : NULL);
}

void add_number(struct json_object *object, const char *key, u64 number)
{
	add(object, key, json_object_new_uint64(number));
}

static struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = check_alloc(json_object_new_object());

	json_object_array_add(array, object);
	return object;
}

/* Returns "ACTIVE" for a file that reads "4: ACTIVE". */
static const char *read_state(const char *dir, const char *file)
{
	const char *text = read_text(dir, file);

	return text && strchr(text, ' ') ? strchr(text, ' ') + 1 : text;
}

static void survey_pcie(struct json_object *pcie, const char *dir)
{
	const char *speed = read_text(dir, "current_link_speed") ?: "0";
	const char *max_speed = read_text(dir, "max_link_speed") ?: "0";

	add(pcie, "speed_gts", json_object_new_double(strtod(speed, NULL)));
	add_number(pcie, "width", read_number(dir, "current_link_width"));
	add(pcie, "max_speed_gts", json_object_new_double(strtod(max_speed, NULL)));
	add_number(pcie, "max_width", read_number(dir, "max_link_width"));
}

static void survey_interface(struct json_object *interface, const char *dir)
{
	const char *speed = read_text(dir, "speed") ?: "0";

	refresh_statistics(dir);
	add_text(interface, "name", printable(basename(dir)));
	add_text(interface, "address", read_text(dir, "address"));
	add(interface, "up", json_object_new_boolean(read_number(dir, "flags") & IFF_UP));
	add(interface, "carrier", json_object_new_boolean(read_number(dir, "carrier")));
	/* An unknown speed reads as -1. */
	add_number(interface, "speed_mbps", MAX(atoi(speed), 0));
	add_number(interface, "rx_crc_errors", read_number(dir, "statistics/rx_crc_errors"));
}

static void survey_port_type(struct json_object *port, const struct card *card, int number)
{
	const char *supported = read_text(card->pci_dir, format("hermon_port%d_supported", number));
	struct port_state state = read_port_state(card, number);
	const char *dir = interface_dir(card, number);

	add_text(port, "type", state.type);
	add_text(port, "requested_type", state.requested);
	if (supported) {
		add_text(port, "supported_types", supported);
		add_text(port, "cable",
			 read_text(card->pci_dir, format("hermon_port%d_cable", number)));
	}
	if (dir)
		survey_interface(add(port, "interface", json_object_new_object()), dir);
}

static void survey_ports(struct json_object *ports, const struct card *card)
{
	for (int number = 1;; number++) {
		const char *dir = format("%s/ports/%d", card->rdma_dir, number);
		struct json_object *port;

		if (access(dir, F_OK))
			return;
		port = append_object(ports);
		add_number(port, "port", number);
		add_text(port, "link_layer", read_text(dir, "link_layer"));
		add_text(port, "state", read_state(dir, "state"));
		add_text(port, "physical_state", read_state(dir, "phys_state"));
		add_text(port, "rate", read_text(dir, "rate"));
		add_number(port, "lid", read_number(dir, "lid"));
		add_number(port, "sm_lid", read_number(dir, "sm_lid"));
		survey_port_type(port, card, number);
		survey_module(port, card, number);
	}
}

static void survey_usage(struct json_object *usage, const char *dir)
{
	static const char * const kinds[] = { "qp", "cq", "srq", "pd", "mr", "mtt", "mcast_grp" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct json_object *kind = add(usage, kinds[i], json_object_new_object());

		add_number(kind, "used", read_number(dir, format("usage/cur_%s", kinds[i])));
		add_number(kind, "limit", read_number(dir, format("limits/max_%s", kinds[i])));
	}
}

static void survey_memory(struct json_object *memory, const char *dir)
{
	u64 firmware = read_number(dir, "caps/fw_pages") * FIRMWARE_PAGE;
	u64 aux = read_number(dir, "usage/aux_bytes"), icm = 0, held;
	glob_t tables = {};

	glob(format("%s/icm/*", dir), GLOB_NOESCAPE, NULL, &tables);
	for (size_t i = 0; i < tables.gl_pathc; i++)
		icm += read_number(tables.gl_pathv[i], "mapped_bytes");
	/* A table may shrink between the reads. Keep the total at least the sum of its parts. */
	held = read_number(dir, "usage/memory_bytes");
	held = MAX(held, firmware + aux + icm);
	add_number(memory, "held_bytes", held);
	add_number(memory, "firmware_bytes", firmware);
	add_number(memory, "aux_bytes", aux);
	add_number(memory, "table_bytes", icm);
	add_number(memory, "queue_bytes", held - firmware - aux - icm);
	add_number(memory, "registered_bytes", read_number(dir, "usage/registered_bytes"));
	add_number(memory, "reg_pressure", read_number(dir, "usage/reg_pressure"));
}

static void survey_card(struct json_object *out, const struct card *card)
{
	bool ours = card->driver && !strcmp(card->driver, DRIVER);
	const char *dir = card->rdma_dir;

	add_text(out, "address", card->address);
	add_text(out, "model", card->model);
	add_text(out, "driver", card->driver ? printable(card->driver) : NULL);
	add_text(out, "device", card->name ? printable(card->name) : NULL);
	if (ours)
		add_text(out, "state", read_text(card->pci_dir, "hermon_state") ?: "starting");
	survey_pcie(add(out, "pcie", json_object_new_object()), card->pci_dir);
	if (!dir)
		return;
	add_text(out, "hca_type", read_text(dir, "hca_type"));
	add_text(out, "hw_rev", read_text(dir, "hw_rev"));
	add_text(out, "board_id", read_text(dir, "board_id"));
	add_text(out, "firmware", read_text(dir, "fw_ver"));
	add_text(out, "description", read_text(dir, "node_desc"));
	survey_ports(add(out, "ports", json_object_new_array()), card);
	if (!ours)
		return;
	add_number(out, "recoveries", read_number(dir, "hw_counters/recoveries"));
	add_number(out, "overheatings", read_number(dir, "hw_counters/overheatings"));
	add_number(out, "cable_faults", read_number(dir, "hw_counters/cable_faults"));
	add_text(out, "last_recovery", read_text(card->pci_dir, "hermon_last_recovery"));
	survey_usage(add(out, "usage", json_object_new_object()), dir);
	survey_memory(add(out, "memory", json_object_new_object()), dir);
}

struct json_object *survey(const struct card *cards, size_t count)
{
	struct json_object *machine = check_alloc(json_object_new_object());
	struct json_object *list = add(machine, "cards", json_object_new_array());
	struct rlimit memlock;

	for (size_t i = 0; i < count; i++)
		survey_card(append_object(list), &cards[i]);
	add_number(machine, "ram_bytes", (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
	if (!getrlimit(RLIMIT_MEMLOCK, &memlock) && memlock.rlim_cur != RLIM_INFINITY)
		add_number(machine, "memlock_bytes", memlock.rlim_cur);
	else
		add_text(machine, "memlock_bytes", NULL);
	return machine;
}
