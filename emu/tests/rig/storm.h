/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EMU_TEST_STORM_H
#define EMU_TEST_STORM_H

#include "probe.h"

enum { AT_MAILBOXES = 1, AT_WQES = 2, AT_PACKETS = 4, AT_ALL = 7 };

/* Completions of all storms so far. */
extern unsigned long storm_successes, storm_failures;

/*
 * Boots a card and feeds it bad input. @script makes the choices; if empty, the test's seed does.
 */
void storm(unsigned int aim, struct choices script);
u32 odd_number(void);
void mutate(void *object, size_t len);

#endif
