/* SPDX-License-Identifier: GPL-2.0-only */
/* Work queue entries, as the card holds them once it has fetched them. */
#ifndef EMU_CARD_QUEUE_WQE_H
#define EMU_CARD_QUEUE_WQE_H

#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "hw/ring.h"

#define MAX_WQE_SIZE	1024

static_assert(sizeof_field(struct sg_list, sges) / sizeof(struct sge) * HERMON_SEG_SIZE ==
	      MAX_WQE_SIZE);

/**
 * struct send_wqe - a send WQE, from its fetch until its completion
 * @index: its position in the SQ, which the CQE reports
 * @size: in bytes
 * @op: the opcode
 * @traits: of its packets, from enum trait; 0 for a datagram or a memory operation, which is
 *   executed in one step
 * @flags: of the control segment
 * @fenced: it waits for earlier reads and atomics
 * @syndrome: its error, which is reported once all earlier WQEs have completed
 * @started: the requester has begun to execute it
 * @first_psn: the first PSN assigned to it
 * @packets: how many PSNs it takes
 * @raddr: the remote address segment
 * @atomic: the atomic segment
 * @masks: the masks of a masked compare-and-swap
 * @ud: the datagram segment
 * @lso: the LSO segment
 * @memory_op: the segment of a fast registration, local invalidation or bind
 * @data: the data segments
 * @link: in the requester's list
 * @ctrl: the control segment
 * @bytes: a copy of the whole WQE
 *
 * The pointers to segments point into @bytes, and are NULL if the opcode has no such segment.
 */
struct send_wqe {
	u16 index, size;
	enum hermon_send_op op;
	unsigned int traits;
	u32 flags;
	bool fenced;
	enum hermon_syndrome syndrome;
	bool started;
	u32 first_psn, packets;

	const struct hermon_raddr_seg *raddr;
	const struct hermon_atomic_seg *atomic;
	const struct hermon_mask_seg *masks;
	const struct hermon_ud_seg *ud;
	const struct hermon_lso_seg *lso;
	const void *memory_op;
	struct sg_list data;

	TAILQ_ENTRY(send_wqe) link;
	union {
		struct hermon_ctrl_seg ctrl;
		u8 bytes[MAX_WQE_SIZE] __attribute__((aligned(8)));
	};
};

/**
 * struct recv_wqe - a receive WQE, from an RQ or an SRQ
 * @index: its position in the queue, which the CQE reports
 * @cqn: the CQ that it completes to
 * @xrc_srqn: with XRC, the SRQ that it came from
 * @who: for its lkeys; with an SRQ, this has the SRQ's PD
 * @data: its buffers
 */
struct recv_wqe {
	u16 index;
	u32 cqn;
	u32 xrc_srqn;
	struct accessor who;
	struct sg_list data;
};

#endif
