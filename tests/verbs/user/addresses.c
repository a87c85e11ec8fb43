// SPDX-License-Identifier: GPL-2.0-only
/* GRHs, service levels and keys; and LIDs and partitions under a differently configured SM. */
#include <netinet/ip.h>

#include "fixture.h"

#define LEN	1000
#define LMC	2
#define PREFIX	0xfec0000000000077
#define NEXT_IS_BTH	0x1b

/* Full membership of these partitions: every port, no port, and only port 1 of card A. */
enum { PKEY_FULL = 0x11, PKEY_LIMITED, PKEY_MIXED, FULL_MEMBER = 0x8000 };

static struct ibv_wc send_datagram(struct pair *p, u32 qkey)
{
	struct ibv_send_wr *wr = request(p, IBV_WR_SEND, 0, LEN);
	struct ibv_wc wc;

	wr->wr.ud.remote_qkey = qkey;
	scramble(a->buf, LEN);
	perform(p, wr, IBV_WC_SUCCESS);
	wc = expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
	expect_crossed(b->buf + GRH_SIZE, a->buf, LEN);
	return wc;
}

/* An IPv4 header fills the last 20 bytes of the room for a GRH. */
static const struct iphdr *ipv4_header(const struct ibv_grh *grh)
{
	return (const struct iphdr *)(grh + 1) - 1;
}

void expect_route(const struct ibv_grh *grh, union ibv_gid source, union ibv_gid destination)
{
	const struct iphdr *ip = ipv4_header(grh);

	if (over_ipv4()) {
		expect_same(&ip->saddr, source.raw + 12, sizeof(ip->saddr));
		expect_same(&ip->daddr, destination.raw + 12, sizeof(ip->daddr));
	} else {
		expect_same(&grh->sgid, &source, sizeof(source));
		expect_same(&grh->dgid, &destination, sizeof(destination));
	}
}

/* Consumers tell this header from a GRH by its version and its checksum. */
static void expect_ipv4_header(const struct iphdr *ip, const struct ibv_global_route *sent)
{
	const u32 udp = 8, bth = 12, deth = 8, icrc = 4;
	u16 words[sizeof(*ip) / 2];
	u32 sum = 0;

	require(ip->version == 4 && ip->ihl == 5);
	require_eq(ip->protocol, IPPROTO_UDP);
	require_eq(ip->tos, sent->traffic_class);
	require_eq(ip->ttl, sent->hop_limit);
	require_eq(be16toh(ip->tot_len), sizeof(*ip) + udp + bth + deth + LEN + icrc);
	memcpy(words, ip, sizeof(words));
	for (int i = 0; i < ARRAY_SIZE(words); i++)
		sum += words[i];
	require_eq(sum % 0xffff, 0);
}

static void grh_on_datagrams(long unused)
{
	struct pair *p = plan(IBV_QPT_UD), *back;
	const struct ibv_global_route *sent = &p->tx.attr.ah_attr.grh;
	struct ibv_grh *grh = (void *)b->buf;
	struct ibv_wc wc;

	add_grh(&p->tx, b);
	post_receive(&join(p)->rx, 0, GRH_SIZE + LEN);
	wc = send_datagram(p, QKEY);
	require(wc.wc_flags & IBV_WC_GRH);
	expect_route(grh, gid_of(a, 1).gid, sent->dgid);
	if (over_ipv4()) {
		expect_ipv4_header(ipv4_header(grh), sent);
	} else {
		require_eq(be32toh(grh->version_tclass_flow), 0x65cabcde);
		require_eq(grh->next_hdr, roce_version == 2 ? IPPROTO_UDP : NEXT_IS_BTH);
		require_eq(grh->hop_limit, sent->hop_limit);
	}

	back = reversed(p);
	back->tx.ah = made(ibv_create_ah_from_wc(b->pd, &wc, grh, 1));
	back->tx.attr.ah_attr.is_global = 1;
	exchange(back, IBV_WR_SEND, LEN);
}

/* The GRH shows only in the port's byte counter. */
static void grh_on_connections(long type)
{
	const u32 packets = 200, mtu = 1024;
	struct pair *p = plan(type);
	u64 before = device_number(b, "ports/1/counters/port_rcv_data");

	add_grh(&p->tx, b);
	add_grh(&p->rx, a);
	exchange(join(p), IBV_WR_SEND, packets * mtu);
	require((device_number(b, "ports/1/counters/port_rcv_data") - before) * 4 >
		packets * (mtu + GRH_SIZE));
	exchange(p, type == IBV_QPT_RC ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE_WITH_IMM, 5000);
}

static void service_levels(long type)
{
	for (u8 sl = 0; sl < 16; sl += 3) {
		struct pair *p = plan(type);
		struct ibv_wc wc;

		p->tx.attr.ah_attr.sl = sl;
		wc = exchange(join(p), IBV_WR_SEND, LEN);
		require_eq(wc.sl, sl);
		require_eq(wc.slid, port_of(a, 1).lid);
	}
}

static void qkeys(long unused)
{
	struct ibv_port_attr before = port_of(b, 1);
	struct pair *p = joined(IBV_QPT_UD);

	post_receive(&p->rx, 0, GRH_SIZE + LEN);
	for (int bit = 0; bit < 3; bit++) {
		struct ibv_send_wr *wr = request(p, IBV_WR_SEND, 0, LEN);

		wr->wr.ud.remote_qkey ^= 1 << 15 * bit;
		perform(p, wr, IBV_WC_SUCCESS);
	}
	expect_no_wc(&p->rx);
	/* The counter is part of PortInfo, which a RoCE port lacks. */
	if (!roce_version)
		require_eq(port_of(b, 1).qkey_viol_cntr, before.qkey_viol_cntr + 3);
	require_eq(port_of(b, 1).bad_pkey_cntr, before.bad_pkey_cntr);
	/* The top bit asks for the sending QP's own key. */
	send_datagram(p, 1U << 31);
}

const struct test_case address_cases[] = {
	{ "UD: a GRH arrives whole, and can be answered", grh_on_datagrams },
	{ "RC: a path with a GRH", grh_on_connections, IBV_QPT_RC },
	{ "UC: a path with a GRH", grh_on_connections, IBV_QPT_UC },
	{ "RC: completions tell the SL and the source", service_levels, IBV_QPT_RC, NEEDS_LIDS },
	{ "UD: completions tell the SL and the source", service_levels, IBV_QPT_UD, NEEDS_LIDS },
	{ "a wrong Q_Key is dropped and counted", qkeys },
	{}
};

static int pkey_index(struct side *side, u16 pkey)
{
	int index = ibv_get_pkey_index(side->ctx, 1, htobe16(pkey | FULL_MEMBER));

	return index >= 0 ? index : ibv_get_pkey_index(side->ctx, 1, htobe16(pkey));
}

static bool is_reconfigured(struct side *side)
{
	struct ibv_port_attr port = port_of(side, 1);
	union ibv_gid gid;

	succeeds(ibv_query_gid(side->ctx, 1, 0, &gid));
	return port.lmc == LMC && port.state == IBV_PORT_ACTIVE &&
	       be64toh(gid.global.subnet_prefix) == PREFIX && pkey_index(side, PKEY_MIXED) > 0;
}

/* A new prefix shows only in the GID table: ib_core keeps that event to itself. */
static void new_sm(long unused)
{
	const u32 changes = 1 << IBV_EVENT_LID_CHANGE | 1 << IBV_EVENT_PKEY_CHANGE |
			    1 << IBV_EVENT_CLIENT_REREGISTER;
	FILE *partitions = made(fopen("/tmp/partitions.conf", "w"));
	struct side *twin = second_context(a);
	union ibv_gid gid;

	succeeds(ibv_query_gid(a->ctx, 1, 0, &gid));
	fprintf(partitions, "Default=0x7fff, ipoib: ALL=full;\n");
	fprintf(partitions, "a=%#x: ALL=full;\nb=%#x: ALL=limited;\n", PKEY_FULL, PKEY_LIMITED);
	fprintf(partitions, "c=%#x: ALL=limited, %#lx=full;\n", PKEY_MIXED,
		be64toh(gid.global.interface_id));
	succeeds(fclose(partitions));
	shell("echo subnet_prefix %#lx >/tmp/opensm.conf", PREFIX);
	shell("lab-sm stop && lab-sm start -F /tmp/opensm.conf -P /tmp/partitions.conf --lmc %d",
	      LMC);

	/* The SM gave its own port LID 1, which cannot stay under an LMC. */
	expect_port_events(a, 1, changes);
	expect_port_events(twin, 1, changes);
	wait_until(is_reconfigured(a) && is_reconfigured(b));
	shell("lab-wait active");
	exchange_all(joined(IBV_QPT_RC), LEN);
}

static void path_bits(long type)
{
	require(is_reconfigured(b));
	for (u8 bits = 0; bits < 1 << LMC; bits++) {
		u8 source_bits = (1 << LMC) - 1 - bits;
		struct pair *p = plan(type);
		struct ibv_wc wc;

		p->tx.attr.ah_attr.dlid += bits;
		p->tx.attr.ah_attr.src_path_bits = source_bits;
		p->rx.attr.ah_attr.dlid += source_bits;
		p->rx.attr.ah_attr.src_path_bits = bits;
		wc = exchange(join(p), IBV_WR_SEND, LEN);
		require_eq(wc.dlid_path_bits, bits);
		require_eq(wc.slid, port_of(a, 1).lid + source_bits);
		if (type == IBV_QPT_RC)
			require_eq(query(&p->tx).ah_attr.src_path_bits, source_bits);
	}
}

static struct pair *in_partitions(enum ibv_qp_type type, u16 from, u16 to)
{
	struct pair *p = plan(type);

	p->tx.attr.pkey_index = pkey_index(a, from);
	p->rx.attr.pkey_index = pkey_index(b, to);
	/* One packet, and so one violation. */
	p->tx.attr.retry_cnt = 0;
	p->tx.attr.timeout = 14;
	return join(p);
}

static void expect_shut_out(enum ibv_qp_type type, u16 from, u16 to)
{
	struct pair *p = in_partitions(type, from, to);
	u32 before = port_of(b, 1).bad_pkey_cntr;

	post_receive(&p->rx, 0, GRH_SIZE + LEN);
	perform(p, request(p, IBV_WR_SEND, 0, LEN),
		type == IBV_QPT_RC ? IBV_WC_RETRY_EXC_ERR : IBV_WC_SUCCESS);
	expect_no_wc(&p->rx);
	require_eq(port_of(b, 1).bad_pkey_cntr, before + 1);
}

static void pkeys(long type)
{
	struct pair *p = in_partitions(type, PKEY_MIXED, PKEY_MIXED);

	exchange(in_partitions(type, PKEY_FULL, PKEY_FULL), IBV_WR_SEND, LEN);
	exchange(p, IBV_WR_SEND, LEN);
	exchange(reversed(p), IBV_WR_SEND, LEN);
	require_eq(query(&p->rx).pkey_index, p->rx.attr.pkey_index);
	expect_shut_out(type, PKEY_FULL, PKEY_MIXED);
	expect_shut_out(type, PKEY_LIMITED, PKEY_LIMITED);
}

/* The first case leaves the subnet as the others need it. */
const struct test_case subnet_cases[] = {
	{ "every context learns of new LIDs, GIDs and P_Keys", new_sm, NEEDS_SM },
	{ "RC: path bits under an LMC", path_bits, IBV_QPT_RC, NEEDS_LIDS },
	{ "UD: path bits under an LMC", path_bits, IBV_QPT_UD, NEEDS_LIDS },
	{ "UD: a GRH carries the new prefix", grh_on_datagrams, NEEDS_SM },
	{ "RC: a wrong P_Key is dropped and counted", pkeys, IBV_QPT_RC, NEEDS_PKEYS },
	{ "UC: a wrong P_Key is dropped and counted", pkeys, IBV_QPT_UC, NEEDS_PKEYS },
	{ "UD: a wrong P_Key is dropped and counted", pkeys, IBV_QPT_UD, NEEDS_PKEYS },
	{}
};
