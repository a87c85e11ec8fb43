// SPDX-License-Identifier: GPL-2.0-only
/*
 * The card has a counter of 48 bits that cannot be set or steered, so the PTP clock is arithmetic
 * on it. A reset stops the counter. The clock then runs on the host's time until firmware is back.
 */
#include <linux/clocksource.h>

#include "net/clock.h"
#include "net/net_compat.h"

#define COUNTER_BITS		48
/* The conversion overflows if the counter goes unread for longer than the second of these. */
#define READ_SECONDS		10
#define MAX_UNREAD_SECONDS	60
#define MAX_ADJUSTMENT_PPB	10000000
#define SCALED_PPM_ONE		(1000000LL << 16)

static struct hermon_clock *to_clock(struct ptp_clock_info *info)
{
	return container_of(info, struct hermon_clock, info);
}

static u64 hermon_clock_read_counter(hermon_cyclecounter_t *cycles)
{
	struct hermon_dev *dev = container_of(cycles, struct hermon_clock, cycles)->dev;
	void __iomem *reg = hermon_reg(dev, &dev->caps.clock);
	u32 before = hermon_read(reg), low = hermon_read(reg + sizeof(u32));
	u32 high = hermon_read(reg);

	/* If the low half has wrapped meanwhile, it will not do so again for seconds. */
	if (high != before)
		low = hermon_read(reg + sizeof(u32));
	return (u64)high << 32 | low;
}

/*
 * After a fatal error the chip may be in reset, when its BARs must not be touched. The lock
 * makes this an RCU reader, for which the reset waits.
 */
static bool hermon_clock_is_counting(const struct hermon_clock *clock)
{
	return clock->dev && !hermon_has_fatal_error(clock->dev);
}

static u64 hermon_clock_now(struct hermon_clock *clock)
{
	u64 host = ktime_get_boottime_ns();

	if (hermon_clock_is_counting(clock))
		clock->offset = timecounter_read(&clock->time) - host;
	return host + clock->offset;
}

static void hermon_clock_set(struct hermon_clock *clock, u64 ns)
{
	clock->offset = ns - ktime_get_boottime_ns();
	if (hermon_clock_is_counting(clock))
		timecounter_init(&clock->time, &clock->cycles, ns);
}

static void hermon_clock_set_rate(struct hermon_clock *clock)
{
	clock->cycles.mult = clock->nominal_mult +
			     div64_s64((s64)clock->nominal_mult * clock->scaled_ppm,
				       SCALED_PPM_ONE);
}

static int hermon_clock_gettime(struct ptp_clock_info *info, struct timespec64 *ts,
				struct ptp_system_timestamp *system)
{
	struct hermon_clock *clock = to_clock(info);
	u64 ns;

	write_seqlock_irq(&clock->lock);
	ptp_read_system_prets(system);
	ns = hermon_clock_now(clock);
	ptp_read_system_postts(system);
	write_sequnlock_irq(&clock->lock);
	*ts = ns_to_timespec64(ns);
	return 0;
}

static int hermon_clock_settime(struct ptp_clock_info *info, const struct timespec64 *ts)
{
	struct hermon_clock *clock = to_clock(info);

	write_seqlock_irq(&clock->lock);
	hermon_clock_set(clock, timespec64_to_ns(ts));
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static int hermon_clock_adjtime(struct ptp_clock_info *info, s64 delta)
{
	struct hermon_clock *clock = to_clock(info);

	write_seqlock_irq(&clock->lock);
	timecounter_adjtime(&clock->time, delta);
	clock->offset += delta;
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static int hermon_clock_adjfine(struct ptp_clock_info *info, long scaled_ppm)
{
	struct hermon_clock *clock = to_clock(info);

	write_seqlock_irq(&clock->lock);
	/* The cycles so far count at the old rate. */
	hermon_clock_now(clock);
	clock->scaled_ppm = scaled_ppm;
	hermon_clock_set_rate(clock);
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static long hermon_clock_keep_up(struct ptp_clock_info *info)
{
	struct timespec64 unused;

	hermon_clock_gettime(info, &unused, NULL);
	return READ_SECONDS * HZ;
}

/* The time in a CQE of a CQ that has timestamps. netpoll may call this in an interrupt. */
ktime_t hermon_clock_cqe_time(struct hermon_clock *clock, const struct hermon_cqe *cqe)
{
	u16 low = cqe->clock_lo[0] << 8 | cqe->clock_lo[1];
	/* When the low part is 0, the HCA has not yet carried into the high part. */
	u64 cycles = ((u64)be32_to_cpu(cqe->sl_slid) + !low) << 16 | low, ns;
	unsigned int seq;

	do {
		seq = read_seqbegin(&clock->lock);
		ns = timecounter_cyc2time(&clock->time, cycles);
	} while (read_seqretry(&clock->lock, seq));
	return ns_to_ktime(ns);
}

void hermon_clock_init(struct hermon_clock *clock)
{
	clock->info = (struct ptp_clock_info) {
		.owner = THIS_MODULE,
		.name = KBUILD_MODNAME,
		.max_adj = MAX_ADJUSTMENT_PPB,
		.adjfine = hermon_clock_adjfine,
		.adjtime = hermon_clock_adjtime,
		.gettimex64 = hermon_clock_gettime,
		.settime64 = hermon_clock_settime,
		.do_aux_work = hermon_clock_keep_up,
	};
	seqlock_init(&clock->lock);
	clock->cycles.read = hermon_clock_read_counter;
	clock->cycles.mask = CYCLECOUNTER_MASK(COUNTER_BITS);
	hermon_clock_set(clock, ktime_get_real_ns());
}

/* Registers the clock when a run of firmware first has one. */
int hermon_clock_attach(struct hermon_clock *clock, struct hermon_dev *dev)
{
	struct ptp_clock *ptp;
	u64 now;

	if (!dev->caps.core_clock_khz || !dev->caps.clock.mapped)
		return 0;
	if (!clock->ptp) {
		ptp = ptp_clock_register(&clock->info, &dev->pdev->dev);
		if (IS_ERR_OR_NULL(ptp))
			return PTR_ERR_OR_ZERO(ptp);
		clock->ptp = ptp;
		ptp_schedule_worker(ptp, READ_SECONDS * HZ);
	}

	write_seqlock_irq(&clock->lock);
	now = hermon_clock_now(clock);
	clocks_calc_mult_shift(&clock->nominal_mult, &clock->cycles.shift, dev->caps.core_clock_khz,
			       NSEC_PER_MSEC, MAX_UNREAD_SECONDS * MSEC_PER_SEC);
	/* Leave the multiplier room for an adjustment. */
	clock->nominal_mult >>= 1;
	clock->cycles.shift--;
	hermon_clock_set_rate(clock);
	clock->dev = dev;
	hermon_clock_set(clock, now);
	write_sequnlock_irq(&clock->lock);
	return 0;
}

void hermon_clock_detach(struct hermon_clock *clock)
{
	write_seqlock_irq(&clock->lock);
	hermon_clock_now(clock);
	clock->dev = NULL;
	write_sequnlock_irq(&clock->lock);
}

void hermon_clock_cleanup(struct hermon_clock *clock)
{
	if (clock->ptp)
		ptp_clock_unregister(clock->ptp);
	clock->ptp = NULL;
}
