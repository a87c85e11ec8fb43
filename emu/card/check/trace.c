// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writing the trace. Every set bit of a mailbox or WQE appears exactly once: in a named field, or
 * else by its offset. So two drivers' traces can be compared even in bits that hw/ does not name.
 */
#include <stdio.h>

#include "emu/card/check/trace.h"
#include "emu/card/check/trace_line.h"
#include "emu/card/chip/state.h"
#include "emu/card/model/model.h"
#include "hw/cmd.h"
#include "hw/regs.h"

void trace_begin(const struct card *card, const char *kind, const char *name)
{
	fprintf(card->trace, "%u %s %s", card->index, kind, name);
}

void trace_value(const struct card *card, const char *prefix, const char *name, u64 value,
		 bool varies)
{
	if (value)
		fprintf(card->trace, " %s%s=%s%#lx", prefix, name, varies ? "@" : "", value);
}

void trace_end(const struct card *card)
{
	fputc('\n', card->trace);
}

/* Prints the fields of a layout, and clears their bits in @bytes. */
static void trace_fields(const struct card *card, const char *prefix, const struct trace_field *f,
			 u8 *bytes, size_t len)
{
	for (; f && f->name; f++) {
		u64 mask = f->mask ?: UINT64_MAX, value;
		char inner[64];

		if (f->offset + f->bytes > len)
			continue;
		if (f->inner) {
			snprintf(inner, sizeof(inner), "%s%s%s", prefix, f->name,
				 *f->name ? "." : "");
			trace_fields(card, inner, f->inner, bytes + f->offset, f->bytes);
			continue;
		}
		value = load_be(bytes + f->offset, f->bytes);
		trace_value(card, prefix, f->name, FIELD_GET(mask, value), f->varies);
		store_be(bytes + f->offset, f->bytes, value & ~mask);
	}
}

static void trace_unnamed_bits(const struct card *card, const char *prefix, const u8 *bytes,
			       size_t len)
{
	char name[24];

	for (size_t at = 0; at < len; at += 4) {
		if (!load_be(bytes + at, MIN(len - at, 4)))
			continue;
		snprintf(name, sizeof(name), "+%#04zx", at);
		trace_value(card, prefix, name, load_be(bytes + at, MIN(len - at, 4)), false);
	}
}

void trace_bytes(const struct card *card, const char *prefix, const struct trace_field *layout,
		 const void *data, size_t len)
{
	u8 bytes[HERMON_MAILBOX_SIZE];

	memcpy(bytes, data, len);
	trace_fields(card, prefix, layout, bytes, len);
	trace_unnamed_bits(card, prefix, bytes, len);
}

void trace_mark(FILE *file, const char *name)
{
	if (!file)
		return;
	fprintf(file, "- mark %s\n", name);
	fflush(file);
}

void trace_register(const struct card *card, bool write, u32 offset, u32 value)
{
	char name[16];

	if (!card->trace)
		return;
	snprintf(name, sizeof(name), "%#x", offset);
	trace_begin(card, write ? "write" : "read", name);
	trace_value(card, "", "value", value, !write);
	trace_end(card);
}

/* A write to the clear-interrupt register, which is in BAR 0 or BAR 2 depending on the model. */
void trace_clear_int(const struct card *card, u32 offset, u32 value)
{
	if (!card->trace)
		return;
	trace_begin(card, "write", "clear");
	trace_value(card, "", "offset", offset, false);
	trace_value(card, "", "value", value, false);
	trace_end(card);
}

void trace_interrupt(const struct card *card, unsigned int vector, bool msix)
{
	if (!card->trace)
		return;
	trace_begin(card, "interrupt", msix ? "msix" : "intx");
	trace_value(card, "", "vector", vector, true);
	trace_end(card);
}

/*
 * Config space is traced as a snapshot, because the PCI core makes most of the writes to it, not
 * the driver. Its dwords are little-endian, unlike the rest of the card.
 */
void trace_config(const struct card *card, const char *moment)
{
	char name[24];

	trace_begin(card, "config", moment);
	for (size_t at = 0; at < CARD_CONFIG_SIZE; at += sizeof(u32)) {
		u32 dword;

		memcpy(&dword, card->config + at, sizeof(dword));
		snprintf(name, sizeof(name), "+%#04zx", at);
		trace_value(card, "", name, le32toh(dword), false);
	}
	trace_end(card);
}

struct doorbell_layout {
	const char *name;
	const struct trace_field *fields;
	bool is_eq;			/* the doorbell's offset selects the EQ */
};

static struct doorbell_layout doorbell_layout(u32 offset)
{
	static const struct trace_field send[] = { { "qpn", 0, 4, HERMON_SEND_DB_QPN, true }, {} };
	static const struct trace_field arm[] = {
		{ "sequence", 0, 4, HERMON_CQ_ARM_SEQ, true }, { "cqn", 0, 4, HERMON_24BIT, true },
		{ "command", 0, 4 }, {}
	};
	static const struct trace_field counter[] = {
		{ "consumer", 0, 4, HERMON_24BIT, true }, {}
	};
	static const struct trace_field eq[] = {
		{ "arm", 0, 4, HERMON_EQ_DB_ARM }, { "consumer", 0, 4, HERMON_24BIT, true }, {}
	};
	static const struct trace_field copy[] = { { "bytes", 0, 4 }, {} };

	switch (offset) {
	case HERMON_UAR_SEND:
		return (struct doorbell_layout) { "send", send };
	case HERMON_UAR_CQ:
		return (struct doorbell_layout) { "cq", arm };
	case HERMON_UAR_CQ + 4:
		return (struct doorbell_layout) { "cq-counter", counter };
	case TRACE_BLUEFLAME:
		return (struct doorbell_layout) { "blueflame", copy };
	}
	if (offset >= HERMON_UAR_EQ)
		return (struct doorbell_layout) { "eq", eq, .is_eq = true };
	return (struct doorbell_layout) { "unknown" };
}

void trace_doorbell(const struct card *card, u32 uar, u32 offset, u32 value)
{
	struct doorbell_layout layout = doorbell_layout(offset);
	__be32 word = to_be32(value);

	if (!card->trace)
		return;
	trace_begin(card, "doorbell", layout.name);
	trace_value(card, "", "uar", uar + 1, true);
	if (layout.is_eq)
		trace_value(card, "", "eqn", uar * HERMON_EQS_PER_UAR +
			    (offset - HERMON_UAR_EQ) / HERMON_EQ_DB_STRIDE, true);
	trace_bytes(card, "", layout.fields, &word, sizeof(word));
	trace_end(card);
}

const char *trace_service_name(u32 service)
{
	static const char *const names[] = { "RC", "UC", "2", "UD", "4", "5", "XRC", "MLX" };

	return service < ARRAY_SIZE(names) ? names[service] : "unknown";
}
