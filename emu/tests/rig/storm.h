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
void ethernet_storm(struct choices script);
void roce_storm(struct choices script);
void count_completions(struct ring *cq);
/* Whatever has happened, a reset must give back a card that works. */
void end_storm(struct machine *machine);
u32 odd_number(void);
void mutate(void *object, size_t len);

#endif
