// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's way in. FUZZ_TARGET names the parser. */
#include "../rig/storm.h"
#include "emu/card/model/report.h"
#include "emu/ib/subnet.h"
#include "fuzz.h"

int fuzz_one(const u8 *data, size_t len) __asm__("LLVMFuzzerTestOneInput");

/* A file that is accepted must also make a card. */
static void fuzz_card_file(const u8 *data, size_t len)
{
	FILE *file = fmemopen((void *)data, len, "r");
	struct card_model model;
	struct host host = {};
	struct file_error error;

	if (card_model_read(&model, file, &error))
		card_destroy(card_create(&model, 0, &host, &test_fabric));
	fclose(file);
}

/* A file that is accepted must also make a subnet. */
static void fuzz_topology(const u8 *data, size_t len)
{
	FILE *file = fmemopen((void *)data, len, "r");
	struct topology topology;
	struct file_error error;
	struct subnet subnet;

	if (topology_read(&topology, file, &error)) {
		struct ib_node **none = xcalloc(topology.num_nodes, sizeof(*none));

		subnet_build(&subnet, &test_fabric, &topology, none);
		subnet_destroy(&subnet);
		free(none);
	}
	topology_free(&topology);
	fclose(file);
}

int fuzz_one(const u8 *data, size_t len)
{
	const char *target = getenv("FUZZ_TARGET") ?: "";
	struct choices script = { data, len };

	if (!len)
		return 0;
	test_set_up(NULL);
	if (!strcmp(target, "mailboxes"))
		storm(AT_MAILBOXES, script);
	else if (!strcmp(target, "wqes"))
		storm(AT_WQES, script);
	else if (!strcmp(target, "packets"))
		storm(AT_PACKETS, script);
	else if (!strcmp(target, "frames"))
		ethernet_storm(script);
	else if (!strcmp(target, "roce"))
		roce_storm(script);
	else if (!strcmp(target, "messages"))
		fuzz_messages(data, len);
	else if (!strcmp(target, "cards"))
		fuzz_card_file(data, len);
	else if (!strcmp(target, "topologies"))
		fuzz_topology(data, len);
	else
		abort();
	if (test_tear_down(NULL))
		abort();
	return 0;
}
