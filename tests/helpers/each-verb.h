/* SPDX-License-Identifier: GPL-2.0-only */
/* What the two parts of each-verb share. */
#ifndef EACH_VERB_H
#define EACH_VERB_H

#include <infiniband/verbs.h>
#include <stdbool.h>

/* Counts and names a call that has not succeeded, and returns @succeeded. */
bool note(bool succeeded, const char *call);

/* made() gives the new object, and done() whether the call succeeded. */
#define made(call)	({ typeof(call) object = (call); note(object, #call); object; })
#define done(call)	note(!(call), #call)

void use_ethernet(struct ibv_pd *pd, int port, bool with_flows);

#endif
