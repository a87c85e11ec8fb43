/* SPDX-License-Identifier: GPL-2.0-only */
/* The structures of hw/ as tables of named fields, for record.c. */
#ifndef EMU_LAYOUT_H
#define EMU_LAYOUT_H

#include "chip.h"

/* A layout is a list of these, and ends with one that has no name. */
struct field {
	const char *name;
	u16 offset, bytes;
	u64 mask;			/* 0 for all its bits */
	bool aside;			/* an address, a number, a counter or a page size */
	const struct field *inner;
};

struct command_layout {
	enum hermon_command opcode;
	u32 number;			/* the bits of the input modifier that are set aside */
	const struct field *mailbox;
	bool has_address;		/* as its immediate input */
	const struct field *item;	/* of the list that the mailbox holds */
	u16 item_size, list_at;
};

struct doorbell_layout {
	const char *name;
	const struct field *fields;
	bool is_eq;			/* its place says which EQ it is for */
};

struct memory_op_layout {
	const struct field *fields;
	size_t size;
};

extern const struct field qp_layout[], ctrl_layout[], invalidating_ctrl_layout[], xrc_ctrl_layout[];
extern const struct field ud_layout[], raddr_layout[], data_layout[], link_layout[];
extern const struct field header_layout[], global_header_layout[], block_layout[];

/* These give an empty layout for what they do not know. */
const struct command_layout *command_layout(u16 opcode);
const struct doorbell_layout *doorbell_layout(u32 offset);
const struct memory_op_layout *memory_op_layout(enum hermon_send_op op);

#endif
