/* SPDX-License-Identifier: GPL-2.0-only */
/* Owner bits, stamps and prefetching in the send queue. @n counts WQEs since RST2INIT. */
#ifndef EMU_CARD_QUEUE_PREFETCH_H
#define EMU_CARD_QUEUE_PREFETCH_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"

/* Reads from @at bytes into slot @n, going on at the ring's start if that passes its end. */
bool sq_read(struct qp *qp, u32 n, u32 at, void *buf, size_t len);
/* Whether the owner bit says that software has posted WQE @n. */
bool sq_is_ready(struct qp *qp, u32 n);
/* At RST2INIT: checks that every slot is stamped, and that none looks posted. */
void sq_check_cleared(struct qp *qp);
/* For when the next WQE is not posted yet: checks the stamps beyond it, and may prefetch it. */
void sq_look_ahead(struct qp *qp);
/* Replaces the WQEBBs of a fetched WQE with prefetched ones. A difference is a violation. */
void sq_use_prefetch(struct qp *qp, struct send_wqe *wqe, u32 n);
/* Whether the ring's WQE @n differs from the copy at @bytes. */
bool sq_slot_differs(struct qp *qp, u32 n, const void *bytes, size_t size);

#endif
