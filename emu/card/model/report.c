// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making a model from a card's report. Documentation/report.rst gives the format. Rows come in a
 * fixed order and each has a checksum, so a line that is lost or garbled in the mail is an error
 * and never yields a different card.
 */
#include <ctype.h>
#include <errno.h>
#include <linux/pci_regs.h>
#include <stdarg.h>
#include <stdio.h>

#include "emu/card/model/model.h"
#include "emu/card/model/report.h"
#include "hw/cmd.h"

#define REPORT_VERSION	2
#define ROW_WORDS	4
#define MAX_FIELDS	(ROW_WORDS + 3)
#define SUM_MODULUS	65521
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define BLANKS		" \t\r\n\v\f"

struct reader {
	FILE *file;
	unsigned int line;
	char text[256];
	char *field[MAX_FIELDS + 1];
	int fields;			/* 0 at the end of the file */
	bool failed;
	struct file_error *error;
};

static __printf(2, 3) void reader_fail(struct reader *r, const char *fmt, ...)
{
	va_list args;

	if (r->failed)
		return;
	va_start(args, fmt);
	vsnprintf(r->error->text, sizeof(r->error->text), fmt, args);
	va_end(args);
	r->failed = true;
}

/* Reads a line in lower case, without its comment. Returns false at the end of the file. */
static bool read_line(struct reader *r)
{
	bool comment = false;
	size_t len = 0;
	int c = getc(r->file);

	if (c != EOF || !r->line)
		r->line++;
	for (; c != EOF && c != '\n' && c != '\r' && !r->failed; c = getc(r->file)) {
		comment |= c == '#';
		if (!c)
			reader_fail(r, "this is not plain text; save it as ASCII or UTF-8");
		else if (!comment && len == sizeof(r->text) - 1)
			reader_fail(r, "the line is too long");
		else if (!comment)
			r->text[len++] = tolower(c);
	}
	r->text[len] = '\0';
	if (c == '\r') {
		c = getc(r->file);
		if (c != '\n')
			ungetc(c, r->file);
		return true;
	}
	if (ferror(r->file))
		reader_fail(r, "%s", strerror(errno));
	return c != EOF || len;
}

/* For the no-break spaces that mail programs insert, and the byte order mark that editors add. */
static void blank_out(char *text, const char *sequence)
{
	while ((text = strstr(text, sequence)))
		memset(text, ' ', strlen(sequence));
}

static void next_row(struct reader *r)
{
	char *rest;

	for (r->fields = 0; !r->fields && !r->failed && read_line(r);) {
		blank_out(r->text, BYTE_ORDER_MARK);
		blank_out(r->text, "\xc2\xa0");
		while (r->fields <= MAX_FIELDS &&
		       (r->field[r->fields] = strtok_r(r->fields ? NULL : r->text, BLANKS, &rest)))
			r->fields++;
	}
}

static bool row_is(const struct reader *r, const char *name, int fields)
{
	return r->fields == fields && !strcmp(r->field[0], name);
}

static bool parse_hex(const char *text, size_t digits, u32 *value)
{
	*value = strtoul(text, NULL, 16);
	return strlen(text) == digits && strspn(text, "0123456789abcdef") == digits;
}

/* Parses the current row into @words. It must have this @name and @offset. */
static void take_row(struct reader *r, const char *name, u32 offset, u32 *words, int count)
{
	u64 sum = offset;
	const char *last;
	u32 given;

	if (!r->fields)
		reader_fail(r, "the report ends here, before '%s %02x'", name, offset);
	else if (r->fields < 2 || !row_is(r, name, r->fields) ||
		 !parse_hex(r->field[1], 2, &given) || given != offset)
		reader_fail(r, "expected '%s %02x'; a line is damaged, missing or out of place",
			    name, offset);
	else if (r->fields != count + 3)
		reader_fail(r, "expected %d number%s and a sum after '%s %02x'", count,
			    count > 1 ? "s" : "", name, offset);
	if (r->failed)
		return;

	for (int i = 0; i < count; i++) {
		if (!parse_hex(r->field[2 + i], 8, &words[i]))
			reader_fail(r, "number %d is not 8 hexadecimal digits", i + 1);
		sum += (u64)(i + 2) * words[i];
	}
	last = r->field[2 + count];
	if (strcmp(last, "sum=any") && (strncmp(last, "sum=", 4) ||
					!parse_hex(last + 4, 4, &given) ||
					given != sum % SUM_MODULUS))
		reader_fail(r,
			    "the sum is wrong; if you changed this line yourself, write sum=any");
}

/* Reads the rows of one part. Returns false on an error, or if the report has "none" for it. */
static bool read_part(struct reader *r, const char *name, u32 offset, u32 *words, int count)
{
	for (int at = 0; at < count && !r->failed; at += ROW_WORDS) {
		next_row(r);
		if (!at && row_is(r, name, 2) && !strcmp(r->field[1], "none"))
			return false;
		take_row(r, name, offset + 4 * at, words + at, MIN(count - at, ROW_WORDS));
	}
	return !r->failed;
}

/* Returns the version of the format. */
static unsigned long read_header(struct reader *r)
{
	unsigned long version;

	next_row(r);
	if (!row_is(r, "hermon-report", 2) || r->field[1][strspn(r->field[1], "0123456789")]) {
		reader_fail(r, "a report begins with 'hermon-report %d'", REPORT_VERSION);
		return 0;
	}
	version = strtoul(r->field[1], NULL, 10);
	if (!version || version > REPORT_VERSION)
		reader_fail(r, "this is version %.9s of the format, and only 1 to %d are known",
			    r->field[1], REPORT_VERSION);
	return version;
}

/* Only these fields identify a card. The rest of config space is the state of a running machine. */
static void read_pci(struct reader *r, struct card_model *model)
{
	enum { LINK_CAP = 0x6c, LINK_STATUS = 0x70, MSIX = CARD_CAP_MSIX, MELLANOX = 0x15b3 };
	static const struct {
		u32 offset, mask;
	} dwords[] = {
		{ PCI_VENDOR_ID, UINT32_MAX },
		{ PCI_CLASS_REVISION, UINT32_MAX },
		{ PCI_SUBSYSTEM_VENDOR_ID, UINT32_MAX },
		{ LINK_CAP, PCI_EXP_LNKCAP_SLS | PCI_EXP_LNKCAP_MLW },
		{ LINK_STATUS, (PCI_EXP_LNKSTA_CLS | PCI_EXP_LNKSTA_NLW) << 16 },
		{ MSIX, PCI_MSIX_FLAGS_QSIZE << 16 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(dwords); i++) {
		u32 offset = dwords[i].offset, mask = dwords[i].mask, value;

		if (!read_part(r, "pci_config", offset, &value, 1))
			continue;
		if (offset == PCI_VENDOR_ID && (u16)value != MELLANOX)
			reader_fail(r, "this is not a Mellanox card");
		/* The emulator supports no more vectors than this. */
		if (offset == MSIX)
			value = MIN(value & mask, (CARD_MAX_VECTORS - 1) << 16);
		model->config[offset / 4] = (model->config[offset / 4] & ~mask) | (value & mask);
	}
	if (model->config[0] != card_models->config[0])
		snprintf(model->description, sizeof(model->description), "MT%u",
			 model->config[0] >> 16);

	read_part(r, "uar_bar_size", 0, &model->uar_bar_size, 1);
	if (model->uar_bar_size < 1 << 20 || model->uar_bar_size > 1 << 28 ||
	    !powerof2(model->uar_bar_size))
		reader_fail(r, "the size must be a power of two from 1 to 256 MiB");
}

static void read_mailboxes(struct reader *r, struct card_model *model)
{
	u32 w[4];

	read_part(r, "query_fw", 0, model->query_fw, ARRAY_SIZE(model->query_fw));
	read_part(r, "query_dev_cap", 0, model->dev_cap, ARRAY_SIZE(model->dev_cap));
	read_part(r, "query_port1", 0, model->query_port[0], ARRAY_SIZE(model->query_port[0]));
	read_part(r, "query_port2", 0, model->query_port[1], ARRAY_SIZE(model->query_port[1]));
	if (read_part(r, "query_func", 0, w, 3)) {
		model->func_rsvd_eqs = w[1] >> 16;
		model->func_max_eqs = w[1];
		model->func_rsvd_uars = w[2] & HERMON_NIBBLE_LO;
	}
	if (read_part(r, "query_hca", offsetof(struct hermon_init_hca, clock_mhz), w, 1))
		model->clock_mhz = w[0] >> 16;
	if (read_part(r, "query_adapter", offsetof(struct hermon_query_adapter_out, inta_pin), w,
		      1))
		model->inta_pin = w[0] >> 24;
	if (read_part(r, "query_adapter", offsetof(struct hermon_query_adapter_out, board_id), w,
		      4))
		for (int i = 0; i < HERMON_BOARD_ID_LEN; i++)
			model->board_id[i] = w[i / 4] >> 8 * (i % 4);
}

/* A port is cabled as it was running. Version 1 has no such row, and only ran InfiniBand. */
static void read_port_types(struct reader *r, struct card_model *model)
{
	u32 words[HERMON_MAX_PORTS];

	if (read_part(r, "port_types", 0, words, HERMON_MAX_PORTS))
		for (int i = 0; i < HERMON_MAX_PORTS; i++)
			model->runs_ethernet[i] = (u8)words[i] == HERMON_PORT_CAN_ETH;
}

bool card_model_read(struct card_model *model, FILE *file, struct file_error *error)
{
	struct reader r = { .file = file, .error = error };
	unsigned long version;

	*model = *card_models;
	version = read_header(&r);
	read_pci(&r, model);
	read_mailboxes(&r, model);
	if (version > 1)
		read_port_types(&r, model);
	next_row(&r);
	if (!row_is(&r, "end", 1))
		reader_fail(&r, "expected 'end'");
	next_row(&r);
	if (r.fields)
		reader_fail(&r, "there is text after 'end'");
	error->line = r.line;
	return !r.failed;
}
