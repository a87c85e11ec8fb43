/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's clock, as a PTP clock and as the source of timestamps. */
#ifndef HERMON_NET_CLOCK_H
#define HERMON_NET_CLOCK_H

#include <linux/ptp_clock_kernel.h>
#include <linux/seqlock.h>
#include <linux/timecounter.h>

#include "core/device.h"

/**
 * struct hermon_clock - a PTP clock that outlives firmware
 * @info: its operations
 * @ptp: the registered clock, or NULL if the card has none or the kernel has no PTP
 * @lock: protects the rest
 * @dev: the device whose counter is read, or NULL while firmware is not running
 * @cycles: converts that counter to nanoseconds
 * @time: adds those up
 * @nominal_mult: the multiplier of @cycles before any adjustment
 * @scaled_ppm: the adjustment
 * @offset: the clock's time minus CLOCK_BOOTTIME, when the counter was last read
 */
struct hermon_clock {
	struct ptp_clock_info info;
	struct ptp_clock *ptp;
	seqlock_t lock;
	struct hermon_dev *dev;
	struct cyclecounter cycles;
	struct timecounter time;
	u32 nominal_mult;
	long scaled_ppm;
	s64 offset;
};

void hermon_clock_init(struct hermon_clock *clock);
int hermon_clock_attach(struct hermon_clock *clock, struct hermon_dev *dev);
void hermon_clock_detach(struct hermon_clock *clock);
void hermon_clock_cleanup(struct hermon_clock *clock);
ktime_t hermon_clock_cqe_time(struct hermon_clock *clock, const struct hermon_cqe *cqe);

#endif
