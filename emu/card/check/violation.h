/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Mistakes of a driver that a real card would not tolerate. Documentation/strict.rst explains
 * each.
 */
#ifndef EMU_CARD_CHECK_VIOLATION_H
#define EMU_CARD_CHECK_VIOLATION_H

#include "emu/base/util.h"

struct card;

#define VIOLATION_LIST(X) \
	X(HEADER_NOT_RESTORED, "header-not-restored") \
	X(NO_BUS_MASTER, "no-bus-master") \
	X(SEMAPHORE_BEFORE_RUN, "semaphore-before-run") \
	X(UNKNOWN_REGISTER, "unknown-register") \
	X(NARROW_ACCESS, "narrow-access") \
	X(HCR_BUSY, "hcr-busy") \
	X(HCR_TOGGLE, "hcr-toggle") \
	X(MAILBOX_UNALIGNED, "mailbox-unaligned") \
	X(MAILBOX_CHANGED, "mailbox-changed") \
	X(TOKEN_REUSED, "token-reused") \
	X(TOO_MANY_COMMANDS, "too-many-commands") \
	X(BAD_COMMAND, "bad-command") \
	X(START_ORDER, "start-order") \
	X(FIRMWARE_MEMORY_CHANGED, "firmware-memory-changed") \
	X(BLOCK_UNALIGNED, "block-unaligned") \
	X(TABLE_UNALIGNED, "table-unaligned") \
	X(ICM_UNMAPPED, "icm-unmapped") \
	X(ICM_IN_USE, "icm-in-use") \
	X(RESERVED_INDEX, "reserved-index") \
	X(RESERVED_MTT, "reserved-mtt") \
	X(MTT_INVALID, "mtt-invalid") \
	X(MTT_CHANGED, "mtt-changed") \
	X(MPT_CHANGED, "mpt-changed") \
	X(RING_NOT_CLEARED, "ring-not-cleared") \
	X(RECORD_NOT_ZEROED, "record-not-zeroed") \
	X(STAMP_MISSING, "stamp-missing") \
	X(WQE_WRITTEN_LATE, "wqe-written-late") \
	X(WQE_MALFORMED, "wqe-malformed") \
	X(EMPTY_SEGMENT, "empty-segment") \
	X(WEAK_ORDER, "weak-order") \
	X(FAST_REG, "fast-reg") \
	X(FOREIGN_UAR, "foreign-uar") \
	X(RESERVED_LKEY, "reserved-lkey") \
	X(FOREIGN_ADDRESS, "foreign-address") \
	X(RECORD_UNALIGNED, "record-unaligned") \
	X(RECORD_STALE, "record-stale") \
	X(DOORBELL_HALVES, "doorbell-halves") \
	X(BLUEFLAME, "blueflame") \
	X(QUEUE_FULL, "queue-full") \
	X(COUNTER_AHEAD, "counter-ahead") \
	X(STILL_IN_USE, "still-in-use") \
	X(SPECIAL_QP, "special-qp") \
	X(MULTICAST_CHAIN, "multicast-chain") \
	X(DMA_UNMAPPED, "dma-unmapped") \
	X(NO_FRESH_RESET, "no-fresh-reset") \
	X(EQ_GONE, "eq-gone") \
	X(EQ_NUMBER, "eq-number") \
	X(RING_PAGE_SIZE, "ring-page-size") \
	X(OP_REQUIRED_UNMAPPED, "op-required-unmapped") \
	X(PORT_TYPE, "port-type") \
	X(STEERING, "steering") \
	X(ROCE_PATH, "roce-path") \
	X(RSS_MEMBERS, "rss-members") \
	X(SHORT_RECEIVE, "short-receive") \
	X(STAMP_OVER_TAG, "timestamp-over-tag")

#define DEFINE_VIOLATION(id, name)	V_##id,

enum violation { VIOLATION_LIST(DEFINE_VIOLATION) VIOLATIONS };

/* Release it with free(). */
struct violation_log *violation_log_create(void);

const char *violation_name(enum violation kind);

/**
 * violate() - count and log a violation
 * @card: the card
 * @kind: which one
 * @fmt: printf format for the details; the running command's name is added
 * @...: its arguments
 *
 * The card keeps running. The caller decides whether the operation also fails.
 */
__printf(3, 4) void violate(struct card *card, enum violation kind, const char *fmt, ...);

/* The counts so far, indexed by enum violation. The caller may clear them. */
unsigned long *card_violations(struct card *card);
unsigned long card_violation_total(const struct card *card);

#endif
