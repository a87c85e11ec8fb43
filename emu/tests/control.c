// SPDX-License-Identifier: GPL-2.0-only
/* The control socket's grammar. The tests of vfio-user see what its commands do to a card. */
#include "rig/program.h"

TEST(good_commands_get_ok)
{
	static const char *const lines[] = {
		"cable 1 2 pull\n", "cable 1 2 plug\n", "drop 2.5\n", "duplicate 100%\n",
		" \tdelay 0\r\n", "seed 0xffffffffffffffff\n", "cap 0 0xff 255\n",
		"port 1 2 eth\n", "age 0 1 99\n", "fail 0 nop 6\n", "crash 1\n",
		"hang 0 any:3\n", "corrupt 1 QUERY_FW\n", "interrupts 0 drop\n", "interrupts 0 9\n",
		"flash 0 busy\n", "junk 0 64\n", "vanish 1\n", "appear 1\n",
		"interrupts 0 drop-msix\n", "warn 0 ecc\n", "warn 1 unsupported-cable\n",
		"late-events 0 on\n", "stray-cqes 1 off\n", "guids 0 32\n", "counters 0 32\n",
		"rate 0 1 1xsdr\n", "rate hermon-emu 1 full\n", "flap 1 1 10\n", "flap 1 1 0\n",
		"power S-0200000000000100 off\n", "power 0x200000000000100 on\n",
		"set 0 1 PortXmitWait 5\n", "ramp hermon-emu 8 PortMulticastRcvPkts 1\n",
	};
	int fd;

	program_start();
	fd = client_connect("control");
	for_each(line, lines)
		assert_string_equal(control_ask(fd, *line), "ok");
	assert_string_equal(control_ask(fd, "violations\n"), "ok");
}

TEST(bad_commands_get_an_error)
{
	static const char *const lines[] = {
		"\n", "dance\n", "cable\n", "cable 2 1 pull\n", "cable 0 0 pull\n",
		"cable 0 3 pull\n", "cable 0 1 cut\n", "cable 0 1 pull a b c d e f\n", "drop 101\n",
		"drop -1\n", "drop nan\n", "seed -1\n", "seed 18446744073709551616\n",
		"cap 0 256 0\n", "cap 0 0 256\n", "cap x 0 0\n", "violations 1\n", "%s%n\xff\n",
		"port 0 3 ib\n", "port 0 1 fc\n", "age 0 0 1\n", "age 0 1 x\n", "fail 0 DANCE 1\n",
		"fail 0 NOP 256\n", "fail 2 NOP 1\n", "crash 2\n", "forgive all\n",
		"fail 0 NOP 0\n", "hang 0 NOP:0\n", "hang 0 NOP:\n", "corrupt 0 :1\n", "struck 2\n",
		"interrupts 0 -1\n", "flash 0 on\n", "junk 0 65\n", "vanish 2\n",
		"warn 0 fire\n", "warn 2 ecc\n", "late-events 0 1\n", "stray-cqes 2 on\n",
		"guids 0 0\n", "guids 0 129\n", "counters 0 16\n", "frames 0 1 odd 1\n",
		"frames 0 1 runt 100001\n", "stall 0 soon\n", "bmc 0 1 join\n", "led 0 3\n",
		"rate 0 1 3xSDR\n", "rate hermon-emu 8 1xSDR\n", "flap 0 1 1\n", "power 0 off\n",
		"power hermon off\n", "crash hermon-emu\n", "crash MT4103\n", "set 0 1 Errors 1\n",
		"ramp 0 1 VL15Dropped -1\n", "cable hermon-emu 9 pull\n",
		"cable hermon-emu 1 eth\n",
	};
	char endless[5000] = "violations";
	int fd;

	program_start();
	fd = client_connect("control");
	for_each(line, lines)
		assert_memory_equal(control_ask(fd, *line), "error: ", 7);
	memset(endless + 10, ' ', sizeof(endless) - 10);
	client_send(fd, endless, sizeof(endless), NULL, 0);
	assert_string_equal(control_ask(fd, "\n"), "error: the line is too long");
	assert_string_equal(control_ask(fd, "violations\n"), "ok");
}

TEST(half_a_line_goes_with_its_client)
{
	int fd;

	program_start();
	fd = client_connect("control");
	assert_string_equal(control_ask(fd, "seed 1\nviol"), "ok");
	assert_string_equal(control_ask(fd, "ations\nseed "), "ok");
	client_close(fd);
	assert_string_equal(control_ask(client_connect("control"), "violations\n"), "ok");
}

TEST(the_sockets_of_a_killed_run_are_taken_over)
{
	program_start();
	assert_string_equal(control_ask(client_connect("control"), "seed 1\n"), "ok");
	program_restart();
	assert_string_equal(control_ask(client_connect("control"), "seed 1\n"), "ok");
}
