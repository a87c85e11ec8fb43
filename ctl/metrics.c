// SPDX-License-Identifier: GPL-2.0-only
/* hermonctl metrics: what node_exporter cannot find in sysfs, for its textfile collector. */
#include "hermonctl.h"

/* printable() has left only ASCII, of which Prometheus wants these two escaped in a label. */
static void print_label(const char *text)
{
	for (; *text; text++)
		printf(strchr("\\\"", *text) ? "\\%c" : "%c", *text);
}

static void print_sample(const char *name, const struct card *card, u64 value)
{
	printf("hermon_%s{address=\"%s\",device=\"", name, card->address);
	print_label(printable(card->name ?: ""));
	printf("\"} %llu\n", (unsigned long long)value);
}

static bool is_ours(const struct card *card)
{
	return card->driver && !strcmp(card->driver, DRIVER);
}

static bool is_running(const struct card *card)
{
	return !strcmp(read_text(card->pci_dir, "hermon_state") ?: "", "running");
}

int print_metrics(const struct card *cards, size_t count)
{
	static const struct {
		const char *name, *help;
	} counters[] = {
		{ "recoveries", "Restarts after a fatal error or a PCI reset." },
		{ "overheatings", "Firmware's warnings of heat." },
		{ "cable_faults", "Firmware's reports of a faulty or unsupported cable." },
	};
	const struct card *card, *end = cards + count;

	puts("# HELP hermon_running Whether the card's firmware runs.");
	puts("# TYPE hermon_running gauge");
	for (card = cards; card < end; card++)
		if (is_ours(card))
			print_sample("running", card, is_running(card));
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		const char *name = format("%s_total", counters[i].name);
		const char *file = format("hw_counters/%s", counters[i].name);

		printf("# HELP hermon_%s %s\n", name, counters[i].help);
		printf("# TYPE hermon_%s counter\n", name);
		for (card = cards; card < end; card++)
			if (is_ours(card) && card->rdma_dir)
				print_sample(name, card, read_number(card->rdma_dir, file));
	}
	return EXIT_SUCCESS;
}
