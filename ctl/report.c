// SPDX-License-Identifier: GPL-2.0-only
/*
 * hermonctl report. Documentation/report.rst gives the format. A report has only the parts of
 * config space and of firmware's answers that are listed here, because other parts hold GUIDs and
 * serial numbers.
 */
#include <endian.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "hermonctl.h"

#define FORMAT_VERSION	2
#define DEBUGFS		"/sys/kernel/debug/" DRIVER
#define ROW_WORDS	4
#define SUM_MODULUS	65521
#define UAR_BAR		2

/*
 * The dwords with the vendor and device ids, the class and revision, the subsystem ids, the link
 * capabilities, the link status and MSI-X's table size. Every generation has them at these offsets.
 */
static const u32 config_offsets[] = { 0x00, 0x08, 0x2c, 0x6c, 0x70, 0x9c };

/* Parts of the output mailboxes that the driver keeps in debugfs. @offset is in bytes. */
static const struct {
	const char *name;
	u32 offset, words;
} parts[] = {
	{ "query_fw", 0, 64 },
	{ "query_dev_cap", 0, 64 },
	/* Stop before the MAC address, which is derived from the GUID. */
	{ "query_port1", 0, 4 },
	{ "query_port2", 0, 4 },
	{ "query_func", 0, 3 },
	{ "query_hca", 0x0c, 1 },
	/* The interrupt pin and the board id. Vendor data lies between them, and is left out. */
	{ "query_adapter", 0x10, 1 },
	{ "query_adapter", 0xf0, 4 },
};

static void put_row(FILE *out, const char *name, u32 offset, const u32 *words, u32 count)
{
	u64 sum = offset;

	fprintf(out, "%-13s %02x", name, offset);
	for (u32 i = 0; i < count; i++) {
		fprintf(out, " %08x", words[i]);
		sum += (u64)(i + 2) * words[i];
	}
	fprintf(out, " sum=%04x\n", (u32)(sum % SUM_MODULUS));
}

static u32 uar_bar_size(const struct card *card)
{
	FILE *file = fopen(format("%s/resource", card->pci_dir), "r");
	unsigned long long start, end;

	for (int bar = 0; bar <= UAR_BAR; bar++)
		if (!file || fscanf(file, "%llx %llx %*x", &start, &end) != 2)
			errx(EXIT_FAILURE, "cannot read the BARs of %s", card->address);
	fclose(file);
	return end - start + 1;
}

static void put_pci(FILE *out, const struct card *card)
{
	u32 config[64], word;

	if (read_bytes(card->pci_dir, "config", config, sizeof(config)) != sizeof(config))
		errx(EXIT_FAILURE, "only root can make a report, which needs PCI config space");
	for (size_t i = 0; i < ARRAY_SIZE(config_offsets); i++) {
		word = le32toh(config[config_offsets[i] / 4]);
		put_row(out, "pci_config", config_offsets[i], &word, 1);
	}
	word = uar_bar_size(card);
	put_row(out, "uar_bar_size", 0, &word, 1);
}

static void put_mailboxes(FILE *out, const struct card *card)
{
	const char *dir = format(DEBUGFS "/%s", card->address);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		u32 box[128], first = parts[i].offset / 4, end = first + parts[i].words;
		ssize_t len = read_bytes(dir, parts[i].name, box, sizeof(box));

		if (len < 0)
			err(EXIT_FAILURE, "debugfs must be mounted, and " DRIVER
			    " must have probed the card: %s/%s", dir, parts[i].name);
		if (len < 4 * end) {
			fprintf(out, "%-13s none\n", parts[i].name);
			continue;
		}
		for (u32 n = first; n < end; n++)
			box[n] = be32toh(box[n]);
		for (u32 n = first; n < end; n += ROW_WORDS)
			put_row(out, parts[i].name, 4 * n, box + n, MIN(end - n, ROW_WORDS));
	}
}

/* As SENSE_PORT numbers the types, with 3 for "auto". */
static u32 type_code(const char *type)
{
	if (!type)
		return 0;
	return !strcmp(type, "ib") ? 1 : !strcmp(type, "eth") ? 2 : 3;
}

/* The types that a port supports are in its answer to QUERY_PORT. */
static void put_port_types(FILE *out, const struct card *card)
{
	u32 words[MAX_PORTS];

	for (int port = 1; port <= MAX_PORTS; port++) {
		struct port_state state = read_port_state(card, port);

		words[port - 1] = type_code(state.requested) << 8 | type_code(state.type);
	}
	put_row(out, "port_types", 0, words, MAX_PORTS);
}

static void put_heading(FILE *out, const struct card *card)
{
	struct utsname system;

	fprintf(out, "hermon-report %d\n# %s", FORMAT_VERSION, card->model);
	if (card->rdma_dir)
		fprintf(out, ", firmware %s", read_text(card->rdma_dir, "fw_ver") ?: "unknown");
	fputc('\n', out);
	if (!uname(&system))
		fprintf(out, "# Linux %.40s on %s\n", printable(system.release), system.machine);
	fprintf(out, "# Driver: %s\n", printable(card->driver ?: "none"));
	fputs("# Written by hermonctl " HERMON_VERSION "\n", out);
	fputs("# To emulate this card: hermon-emu --card FILE\n\n", out);
}

/* Builds the report in memory, so that an error on the way leaves any file at @path untouched. */
int write_report(const struct card *card, const char *path)
{
	size_t len;
	char *text;
	FILE *out = check_alloc(open_memstream(&text, &len));

	put_heading(out, card);
	put_pci(out, card);
	put_mailboxes(out, card);
	put_port_types(out, card);
	fputs("\n# Self-test\n", out);
	fprintf(out, "# Self-test result: %s\nend\n",
		run_selftest(card, out, "#   ") ? "passed" : "not passed");
	if (fclose(out))
		check_alloc(NULL);

	out = path ? fopen(path, "w") : stdout;
	if (!out || fwrite(text, 1, len, out) != len || (path && fclose(out)))
		err(EXIT_FAILURE, "cannot write %s", path ?: "the report");
	return EXIT_SUCCESS;
}
