/* SPDX-License-Identifier: GPL-2.0-only */
/* What the two parts of each-verb share. */
#ifndef EACH_VERB_H
#define EACH_VERB_H

#include <infiniband/verbs.h>
#include <stdbool.h>

extern int failures;

/* Both count a call that fails. made() gives the new object, and done() whether it succeeded. */
#define made(call)	({ typeof(call) object = (call); failures += !object; object; })
#define done(call)	({ int error = (call); failures += !!error; !error; })

void use_ethernet(struct ibv_pd *pd, int port, bool with_flows);

#endif
