// SPDX-License-Identifier: GPL-2.0-only
/*
 * Addresses that come and go under live QPs. These cases need RoCE v2 over
 * IPv4, and add their addresses to the subnet that the cards are in.
 */
#include <arpa/inet.h>
#include <net/if.h>

#include "fixture.h"

#define LEN	500

/* The last bytes of the addresses that the cases add. */
enum { OLD_HOST = 101, NEW_HOST };

struct address {
	union ibv_gid gid;
	char text[INET_ADDRSTRLEN];
	char interface[IF_NAMESIZE];
	int index;
};

/* Returns -1 if card A does not have it. */
static int index_of(const struct address *address)
{
	struct ibv_gid_entry entry;
	int err = 0;

	for (int index = 0; !err || err == ENODATA; index++) {
		err = ibv_query_gid_ex(a->ctx, 1, index, &entry, 0);
		if (!err && entry.gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    !memcmp(&entry.gid, &address->gid, sizeof(entry.gid)))
			return index;
	}
	return -1;
}

/* Gives card A another address, and tells card B's interface its MAC. */
static struct address add_address(u8 host)
{
	struct ibv_gid_entry first = gid_of(a, 1);
	struct address new = { first.gid };
	char far[IF_NAMESIZE];

	require(over_ipv4());
	new.gid.raw[15] = host;
	require(inet_ntop(AF_INET, new.gid.raw + 12, new.text, sizeof(new.text)));
	require(if_indextoname(first.ndev_ifindex, new.interface));
	require(if_indextoname(gid_of(b, 1).ndev_ifindex, far));
	shell("ip address add %s/24 dev %s", new.text, new.interface);
	shell("ip neighbour replace %s dev %s lladdr $(cat /sys/class/net/%s/address)",
	      new.text, far, new.interface);
	wait_until((new.index = index_of(&new)) >= 0);
	return new;
}

static void remove_address(const struct address *address)
{
	shell("ip address delete %s/24 dev %s", address->text, address->interface);
	wait_until(index_of(address) < 0);
}

static struct pair *joined_from(const struct address *address, enum ibv_qp_type type)
{
	struct pair *p = plan(type);

	p->tx.attr.ah_attr.grh.sgid_index = address->index;
	p->rx.attr.ah_attr.grh.dgid = address->gid;
	return join(p);
}

static void expect_sent_from(struct pair *p, const struct address *address)
{
	post_receive(&p->rx, 0, GRH_SIZE + LEN);
	scramble(a->buf, LEN);
	perform(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_SUCCESS);
	expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
	expect_route((void *)b->buf, address->gid, gid_of(b, 1).gid);
	expect_crossed(b->buf + GRH_SIZE, a->buf, LEN);
}

static void second_address(long unused)
{
	struct address added = add_address(OLD_HOST);
	struct pair *bystander = joined(IBV_QPT_RC), *p = joined_from(&added, IBV_QPT_RC);

	exchange_all(p, LEN);
	expect_sent_from(joined_from(&added, IBV_QPT_UD), &added);
	succeeds(ibv_destroy_qp(p->tx.qp));
	remove_address(&added);
	exchange_all(bystander, LEN);
}

static void removal_ends_connections(long type)
{
	struct address added = add_address(OLD_HOST);
	struct pair *bystander = joined(type), *p = joined_from(&added, type);

	exchange(p, IBV_WR_SEND, LEN);
	post_receive(&p->tx, 8, LEN);
	remove_address(&added);
	expect_event(a, IBV_EVENT_QP_FATAL, p->tx.qp);
	require_eq(query(&p->tx).qp_state, IBV_QPS_ERR);
	expect_wc(&p->tx, 8, IBV_WC_WR_FLUSH_ERR);
	perform(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_WR_FLUSH_ERR);
	exchange(bystander, IBV_WR_SEND, LEN);

	/* The QP can start again from an address that is left. */
	modify(&p->tx, IBV_QPS_RESET, 0);
	modify(&p->rx, IBV_QPS_RESET, 0);
	aim(&p->tx, 1, b, 1);
	aim(&p->rx, 1, a, 1);
	exchange(join(p), IBV_WR_SEND, LEN);
}

/* The provider makes a handle without the kernel, so nothing tells ib_core that it is in use. */
static void stale_handle(long unused)
{
	struct address old = add_address(OLD_HOST), new;
	struct pair *p = joined_from(&old, IBV_QPT_UD);
	struct ibv_grh *grh = (void *)b->buf;
	struct ibv_wc wc;

	expect_sent_from(p, &old);
	remove_address(&old);
	new = add_address(NEW_HOST);
	expect_sent_from(joined_from(&new, IBV_QPT_UD), &new);

	scramble(grh, GRH_SIZE);
	post_receive(&p->rx, 0, GRH_SIZE + LEN);
	post(p, request(p, IBV_WR_SEND, 0, LEN));
	next_wc(a->cq);
	settle();
	/* The card may send nothing, or send from the empty entry: GID 0, of version 1. */
	if (ibv_poll_cq(b->cq, 1, &wc)) {
		require_eq(wc.status, IBV_WC_SUCCESS);
		expect_same(&grh->sgid, &(union ibv_gid) {}, sizeof(grh->sgid));
		expect_same(&grh->dgid, &p->tx.attr.ah_attr.grh.dgid, sizeof(grh->dgid));
	}
	remove_address(&new);
}

const struct test_case gid_cases[] = {
	{ "a second address serves, and its removal spares the first's QPs", second_address },
	{ "RC: removing an address ends its connections", removal_ends_connections, IBV_QPT_RC,
	  true },
	{ "UC: removing an address ends its connections", removal_ends_connections, IBV_QPT_UC,
	  true },
	{ "the handle of a removed address never sends from a new one", stale_handle, 0, true },
	{}
};
