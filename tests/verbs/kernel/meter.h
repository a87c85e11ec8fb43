/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KVERBS_METER_H
#define KVERBS_METER_H

#include <linux/timex.h>

#include "kverbs.h"

struct kv_cost {
	u64 instructions, fences;
	u32 calls, items;
};

extern u64 kv_fences;
extern struct kv_cost kv_interrupts;

/* Adds to @cost what @call takes, with interrupts off, to deal with that many items. */
#define KV_MEASURE(cost, count, call) do {			\
	unsigned long flags_;					\
	u64 fences_, start_, end_;				\
								\
	local_irq_save(flags_);					\
	fences_ = READ_ONCE(kv_fences);				\
	barrier();						\
	start_ = get_cycles();					\
	call;							\
	end_ = get_cycles();					\
	barrier();						\
	(cost)->instructions += end_ - start_;			\
	(cost)->fences += READ_ONCE(kv_fences) - fences_;	\
	(cost)->items += (count);				\
	WRITE_ONCE((cost)->calls, (cost)->calls + 1);		\
	local_irq_restore(flags_);				\
} while (0)

void kv_meter_init(struct dentry *dir);
void kv_meter_exit(void);
void kv_report(const struct kv_cost *cost, const char *verb, const char *variant, int batch);
void kv_time_interrupts(struct kv_card *card);

#endif
