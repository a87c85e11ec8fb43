// SPDX-License-Identifier: GPL-2.0-only
/* A cable between two ports that have no link layer, carrying bytes that are not InfiniBand. */
#include "rig/test.h"

struct end {
	struct link_port link;
	unsigned int changes, packets;
	char last[8];
};

static void end_receive(struct link_port *port, struct packet *pkt)
{
	struct end *end = container_of(port, struct end, link);

	end->packets++;
	memcpy(end->last, pkt->data, pkt->len);
	free(pkt);
}

static void end_state_changed(struct link_port *port)
{
	container_of(port, struct end, link)->changes++;
}

static void connect_ends(struct end *a, struct end *b)
{
	static const struct link_ops ops = { end_receive, end_state_changed };

	*a = (struct end) { .link = { .ops = &ops, .fabric = &test_fabric } };
	*b = *a;
	link_connect(&a->link, &b->link);
	link_enable(&a->link, true);
	assert_false(a->link.up || b->link.up);
	link_enable(&b->link, true);
	assert_true(a->link.up && b->link.up);
}

static void send_hello(struct end *from, unsigned int flags)
{
	link_send(&from->link, packet_from_bytes((const u8 *)"hello", sizeof("hello")), flags);
}

TEST(a_cable_carries_any_bytes_until_it_is_pulled)
{
	struct end a, b;

	connect_ends(&a, &b);
	send_hello(&a, 0);
	settle();
	assert_string_equal(b.last, "hello");

	send_hello(&a, 0);
	link_plug(&b.link, false);
	settle();
	assert_int_equal(b.packets, 1);
	assert_int_equal(a.changes, 2);
	assert_int_equal(b.changes, 2);
}

TEST(only_lossy_packets_suffer_faults)
{
	struct end a, b;

	connect_ends(&a, &b);
	test_fabric.fault_rates.drop = 1000000;
	send_hello(&a, LINK_LOSSY);
	send_hello(&a, 0);
	settle();
	assert_int_equal(b.packets, 1);
	assert_int_equal(test_fabric.fault_counts.drop, 1);
}
