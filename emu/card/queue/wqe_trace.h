/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace's line for each WQE that the card fetches. */
#ifndef EMU_CARD_QUEUE_WQE_TRACE_H
#define EMU_CARD_QUEUE_WQE_TRACE_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "hw/ring.h"

void trace_send(const struct qp *qp, const struct send_wqe *wqe);
/* @link is NULL without an SRQ. @count includes the segment that terminates a short list. */
void trace_receive(const struct qp *qp, const struct hermon_srq_next_seg *link,
		   const struct hermon_data_seg *segs, unsigned int count);

#endif
