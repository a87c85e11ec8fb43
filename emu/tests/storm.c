// SPDX-License-Identifier: GPL-2.0-only
/* Seeded storms. "make fuzz" has the same ones guided by coverage. */
#include "rig/storm.h"

#define DEFAULT_STORMS	60

TEST(bad_guest_values_never_crash_or_hang_a_card)
{
	unsigned long storms = strtoul(getenv("EMU_STORMS") ?: "0", NULL, 0) ?: DEFAULT_STORMS;

	for (unsigned long n = 0; n < storms; n++) {
		storm(AT_ALL, (struct choices) {});
		test_undo();
	}
	/* Otherwise the storm never got past the first check. */
	assert_true(storm_successes > 5 * storms);
	assert_true(storm_failures > 5 * storms);
}

static void run_port_storms(void (*port_storm)(struct choices script))
{
	storm_successes = 0;
	storm_failures = 0;
	for (int n = 0; n < DEFAULT_STORMS; n++) {
		port_storm((struct choices) {});
		test_undo();
	}
	assert_true(storm_successes > 5 * DEFAULT_STORMS);
	assert_true(storm_failures > 5 * DEFAULT_STORMS);
}

TEST(bad_frames_and_wqes_never_crash_or_hang_an_ethernet_port)
{
	run_port_storms(ethernet_storm);
}

TEST(bad_packets_and_rules_never_crash_or_hang_a_roce_port)
{
	run_port_storms(roce_storm);
}

TEST(bad_mads_never_crash_or_hang_the_switch)
{
	unsigned int answers = 0;

	switch_with_probe();
	for (int n = 0; n < 20000; n++) {
		struct mad mad = directed_request(MAD_GET + random_below(2),
						  0x10 + random_below(16), odd_number(),
						  1 + !random_below(4));

		/* Random PortInfo for the probe's own port could take its link down. */
		if (be16(mad.attribute) == SMP_PORT_INFO)
			mad.modifier = to_be32(PROBE_PORT + 1 + random_below(8));
		else
			mutate(&mad, offsetof(struct mad, attribute));
		fill_random(mad.data, sizeof(mad.perf_data));
		probe_send_mad(&mad, LID_PERMISSIVE);
		answers += probe_drain();
	}
	assert_true(answers > 5000);
	assert_int_equal(port_info_of(THE_SWITCH, PROBE_PORT).local_port, PROBE_PORT);
}
