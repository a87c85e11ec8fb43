/* SPDX-License-Identifier: GPL-2.0-only */
/* Receive-side scaling: an RSS QP passes each frame on to one of its member QPs. */
#ifndef EMU_CARD_TRANSPORT_RSS_H
#define EMU_CARD_TRANSPORT_RSS_H

#include "emu/card/queue/qp.h"
#include "emu/link/packet.h"

/* For RST2INIT_QP of an RSS QP. Its members must be ready to receive by then. */
enum hermon_status rss_check(struct qp *qp);
/* Returns the number of the member that gets @pkt, and in @hash the hash for its CQE. */
u32 rss_choose(const struct qp *qp, const struct packet *pkt, u32 *hash);

#endif
