// SPDX-License-Identifier: GPL-2.0-only
/*
 * verbs-test DRIVER CARD_A CARD_B GROUP[:TEXT]...
 *
 * Runs the cases of each group, or those with TEXT in their names, and prints
 * TAP. What a case prints comes before its result. The exit status is 0 if a
 * case has passed and none has failed.
 *
 * If port 1 is Ethernet, the cases use each port's first GID that is not
 * link-local, of the version in ROCE_VERSION: 1, or by default 2.
 */
#include <ctype.h>
#include <sys/wait.h>

#include "fixture.h"

#define CASE_SECONDS	300
#define SCALE_SECONDS	3600

struct side *a, *b;
bool on_hermon;
int roce_version;
u64 bytes_crossed;

static const struct group {
	const char *name;
	const struct test_case *cases;
	unsigned int seconds;
} groups[] = {
	{ "transfers", transfer_cases },
	{ "atomics", atomic_cases },
	{ "srq", srq_cases },
	{ "xrc", xrc_cases },
	{ "regions", region_cases },
	{ "windows", window_cases },
	{ "cq", cq_cases },
	{ "timestamps", timestamp_cases },
	{ "states", state_cases },
	{ "errors", error_cases },
	{ "events", event_cases },
	{ "addresses", address_cases },
	{ "cables", cable_cases },
	{ "subnet", subnet_cases },
	{ "multicast", multicast_cases },
	{ "loss", loss_cases },
	{ "roce", roce_cases },
	{ "vlan", vlan_cases },
	{ "gids", gid_cases },
	{ "sizes", size_cases },
	{ "variant", variant_cases },
	{ "usage", usage_cases },
	{ "pressure", pressure_cases },
	{ "careless", careless_cases },
	{ "floods", flood_cases },
	{ "bench", bench_cases, SCALE_SECONDS },
	{ "races", race_cases, SCALE_SECONDS },
	{ "fragments", fragment_cases, SCALE_SECONDS },
	{ "counts", count_cases, SCALE_SECONDS },
	{ "costs", cost_cases, SCALE_SECONDS },
};

static struct ibv_device *cards[2];
static int planned, reported, passed, failed;

static struct ibv_device *find_card(struct ibv_device **list, const char *name)
{
	for (; *list; list++)
		if (!strcmp(ibv_get_device_name(*list), name))
			return *list;
	fail("there is no device %s", name);
}

/* Asks sysfs, so that only the process of a case ever has a context. */
static bool starts_with_ethernet(struct ibv_device *card)
{
	char link_layer[16] = "", path[2 * IBV_SYSFS_PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/ports/1/link_layer", card->ibdev_path);
	file = made(fopen(path, "r"));
	require_eq(fscanf(file, "%15s", link_layer), 1);
	fclose(file);
	return !strcmp(link_layer, "Ethernet");
}

static u64 bytes_counted(struct side *side)
{
	u8 link_layer = roce_version ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
	u64 words = 0;

	for (int port = 1; port <= side->limits.phys_port_cnt; port++)
		if (port_of(side, port).link_layer == link_layer)
			words += device_number(side, "ports/%d/counters/port_xmit_data", port) +
				 device_number(side, "ports/%d/counters/port_rcv_data", port);
	return words * 4;
}

static void run_case(const struct test_case *test)
{
	u64 at_a, at_b;

	a = open_side(cards[0]);
	b = open_side(cards[1]);
	at_a = bytes_counted(a);
	at_b = bytes_counted(b);
	test->run(test->arg);

	note("after the case");
	require(bytes_counted(a) - at_a >= bytes_crossed);
	require(bytes_counted(b) - at_b >= bytes_crossed);
	expect_no_event(a);
	expect_no_event(b);
}

/* For "make parity": marks the start of the case in the emulator's record. */
static void label_record(const struct group *group, const struct test_case *test)
{
	char name[64];

	if (!getenv("MARK"))
		return;
	snprintf(name, sizeof(name), "%s/%ld/%s", group->name, test - group->cases, test->name);
	for (char *at = name; *at; at++)
		if (!isalnum(*at) && *at != '/')
			*at = '-';
	shell("lab-emu mark %s", name);
}

static bool passes(const struct group *group, const struct test_case *test)
{
	pid_t child = fork();
	int status;

	require(child >= 0);
	if (!child) {
		label_record(group, test);
		alarm((group->seconds ?: CASE_SECONDS) * atoi(getenv("LAB_SLOWNESS") ?: "1"));
		run_case(test);
		exit(0);
	}
	require_eq(waitpid(child, &status, 0), child);
	if (WIFSIGNALED(status))
		printf("# %s\n", strsignal(WTERMSIG(status)));
	return !status;
}

static void plan_case(const struct group *group, const struct test_case *test)
{
	planned++;
}

static void report_case(const struct group *group, const struct test_case *test)
{
	const char *skip = roce_version ? test->not_on_roce : NULL;
	double start = now();
	bool ok;

	if (test->hermon_only && !on_hermon)
		skip = "only ib_hermon promises this";
	if (test->maps_clock && getpagesize() != PAGE)
		skip = "the clock is mapped only with pages of 4 KiB";
	if (skip) {
		printf("ok %d - %s: %s # SKIP %s\n", ++reported, group->name, test->name, skip);
		return;
	}
	ok = passes(group, test);
	passed += ok;
	failed += !ok;
	printf("%s %d - %s: %s # time=%.1fs\n", ok ? "ok" : "not ok", ++reported, group->name,
	       test->name, now() - start);
}

/* Calls @visit for each case that @filter selects, and ends the program if there is none. */
static void visit_cases(const char *filter,
			void (*visit)(const struct group *group, const struct test_case *test))
{
	size_t len = strcspn(filter, ":");
	const char *text = filter[len] ? filter + len + 1 : "";
	bool found = false;

	for (const struct group *group = groups; group < groups + ARRAY_SIZE(groups); group++) {
		if (strlen(group->name) != len || strncmp(group->name, filter, len))
			continue;
		for (const struct test_case *test = group->cases; test->name; test++) {
			if (!strstr(test->name, text))
				continue;
			found = true;
			visit(group, test);
		}
	}
	if (!found) {
		printf("Bail out! No case matches '%s'\n", filter);
		exit(2);
	}
}

int main(int argc, char **argv)
{
	struct ibv_device **list;

	if (argc < 5) {
		fprintf(stderr, "usage: verbs-test hermon|mlx4 CARD_A CARD_B GROUP[:TEXT]...\n");
		return 2;
	}
	setlinebuf(stdout);
	on_hermon = !strcmp(argv[1], "hermon");
	for (int i = 4; i < argc; i++)
		visit_cases(argv[i], plan_case);
	printf("1..%d\n", planned);

	list = made(ibv_get_device_list(NULL));
	cards[0] = find_card(list, argv[2]);
	cards[1] = find_card(list, argv[3]);
	if (starts_with_ethernet(cards[0]))
		roce_version = atoi(getenv("ROCE_VERSION") ?: "2");
	for (int i = 4; i < argc; i++)
		visit_cases(argv[i], report_case);
	return failed || !passed;
}
