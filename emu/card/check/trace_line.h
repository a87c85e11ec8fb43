/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a line of the trace, for the modules that know a mailbox's or a WQE's layout. The caller
 * checks first that card->trace is set.
 */
#ifndef EMU_CARD_CHECK_TRACE_LINE_H
#define EMU_CARD_CHECK_TRACE_LINE_H

#include "emu/card/chip/state.h"

/**
 * struct trace_field - a named field of a structure in hw/
 * @name: as printed
 * @offset: of the big-endian member that holds the field
 * @bytes: the size of that member
 * @mask: the field's bits in that member, or 0 for all of them
 * @varies: printed with "@": an address, object number, counter or page size, which two drivers
 *   that do the same thing may still choose differently
 * @inner: the member's own layout, if it is a structure
 *
 * A layout is an array of fields that ends with one without a name. Printing a field clears its
 * bits, so a field without a mask gets only the bits that earlier fields have left.
 */
struct trace_field {
	const char *name;
	u16 offset, bytes;
	u64 mask;
	bool varies;
	const struct trace_field *inner;
};

/* Initializers for the fields of the structure that the macro THIS names. */
#define AT(member)			offsetof(THIS, member), sizeof_field(THIS, member)
#define VALUE(member)			{ #member, AT(member) }
#define VARIES(member)			{ #member, AT(member), 0, true }
#define BITS(name, member, mask)	{ #name, AT(member), mask }
#define BITS_VARY(name, member, mask)	{ #name, AT(member), mask, true }
#define INNER(member, layout)		{ #member, AT(member), .inner = layout }

void trace_begin(const struct card *card, const char *kind, const char *name);
/* Prints " PREFIXNAME=VALUE", unless the value is zero. */
void trace_value(const struct card *card, const char *prefix, const char *name, u64 value,
		 bool varies);
/* Prints the fields of @layout, which may be NULL, and then all other set bits by offset. */
void trace_bytes(const struct card *card, const char *prefix, const struct trace_field *layout,
		 const void *data, size_t len);
void trace_end(const struct card *card);

/* Writes a whole line with the contents of config space. @moment names the occasion. */
void trace_config(const struct card *card, const char *moment);
const char *trace_service_name(u32 service);

#endif
