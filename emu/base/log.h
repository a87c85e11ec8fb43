/* SPDX-License-Identifier: GPL-2.0-only */
/* A log on standard error that a guest cannot flood. */
#ifndef EMU_BASE_LOG_H
#define EMU_BASE_LOG_H

#include "emu/base/loop.h"

/* The lines of one kind of message in the current second. Zero is a valid start. */
struct log_limit {
	u64 second;
	unsigned int lines;
};

/**
 * log_limited() - log a line, unless too many of its kind have been logged this second
 * @limit: one for each kind of message, so that a flood of one kind hides no other
 * @loop: the event loop
 * @fmt: printf format
 * @...: its arguments
 *
 * A guest can cause most messages, and must not be able to fill the host's disk.
 */
__printf(3, 4) void log_limited(struct log_limit *limit, const struct loop *loop,
				const char *fmt, ...);

#endif
