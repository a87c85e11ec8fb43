// SPDX-License-Identifier: GPL-2.0-only
/* A context, the objects in it and the events that it gets. */
#include <netinet/in.h>
#include <poll.h>

#include "fixture.h"

#define PORT_EVENTS	(1 << IBV_EVENT_PORT_ACTIVE | 1 << IBV_EVENT_PORT_ERR | \
			 1 << IBV_EVENT_LID_CHANGE | 1 << IBV_EVENT_PKEY_CHANGE | \
			 1 << IBV_EVENT_SM_CHANGE | 1 << IBV_EVENT_CLIENT_REREGISTER | \
			 1 << IBV_EVENT_GID_CHANGE)

struct side *open_side(struct ibv_device *device)
{
	struct side *side = made(calloc(1, sizeof(*side)));

	side->ctx = made(ibv_open_device(device));
	succeeds(ibv_query_device(side->ctx, &side->limits));
	side->pd = made(ibv_alloc_pd(side->ctx));
	side->channel = made(ibv_create_comp_channel(side->ctx));
	side->cq = new_cq(side, CQ_SIZE);
	use_region(side, new_region(side, BUF_SIZE, FULL_ACCESS));
	return side;
}

struct side *second_context(struct side *side)
{
	return open_side(side->ctx->device);
}

void use_region(struct side *side, struct ibv_mr *mr)
{
	side->buf = mr->addr;
	side->iova = (uintptr_t)mr->addr;
	side->lkey = mr->lkey;
	side->rkey = mr->rkey;
}

struct ibv_mr *new_region(struct side *side, size_t len, int access)
{
	return made(ibv_reg_mr(side->pd, map_memory(len), len, access));
}

struct ibv_cq *new_cq(struct side *side, int entries)
{
	return made(ibv_create_cq(side->ctx, entries, NULL, side->channel, 0));
}

struct ibv_srq *new_srq(struct side *side, u32 wrs, u32 sges)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = wrs, .max_sge = sges } };

	return made(ibv_create_srq(side->pd, &init));
}

struct ibv_port_attr port_of(struct side *side, int port)
{
	struct ibv_port_attr attr;

	succeeds(ibv_query_port(side->ctx, port, &attr));
	return attr;
}

/* The GID that the cases use on that port. */
struct ibv_gid_entry gid_of(struct side *side, int port)
{
	u32 type = roce_version == 1 ? IBV_GID_TYPE_ROCE_V1 : IBV_GID_TYPE_ROCE_V2;
	struct ibv_gid_entry entry = {};
	int err;

	if (!roce_version) {
		succeeds(ibv_query_gid(side->ctx, port, 0, &entry.gid));
		return entry;
	}
	for (u32 index = 0;; index++) {
		err = ibv_query_gid_ex(side->ctx, port, index, &entry, 0);
		if (err && err != ENODATA)
			fail("port %d has no address for RoCE v%d", port, roce_version);
		if (!err && entry.gid_type == type && !IN6_IS_ADDR_LINKLOCAL(&entry.gid))
			return entry;
	}
}

/* Whether packets have an IPv4 header. Version 1 puts even an IPv4 address in a GRH. */
bool over_ipv4(void)
{
	union ibv_gid gid;

	if (roce_version != 2)
		return false;
	gid = gid_of(a, 1).gid;
	return IN6_IS_ADDR_V4MAPPED(&gid);
}

static bool readable(int fd, int seconds)
{
	return poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, seconds * 1000) > 0;
}

void expect_cq_event(struct side *side, struct ibv_cq *cq)
{
	struct ibv_cq *got;
	void *context;

	require(readable(side->channel->fd, PATIENCE));
	succeeds(ibv_get_cq_event(side->channel, &got, &context));
	ibv_ack_cq_events(got, 1);
	require(got == cq);
}

void expect_no_cq_event(struct side *side)
{
	settle();
	require(!readable(side->channel->fd, 0));
}

static bool next_event(struct side *side, int seconds, struct ibv_async_event *event)
{
	if (!readable(side->ctx->async_fd, seconds))
		return false;
	succeeds(ibv_get_async_event(side->ctx, event));
	ibv_ack_async_event(event);
	return true;
}

/* The SM may cause a port's event at any time, so those are passed over. */
static bool next_object_event(struct side *side, int seconds, struct ibv_async_event *event)
{
	while (next_event(side, seconds, event))
		if (!(PORT_EVENTS & 1 << event->event_type))
			return true;
	return false;
}

void expect_event(struct side *side, enum ibv_event_type type, void *object)
{
	struct ibv_async_event event;

	if (!next_object_event(side, PATIENCE, &event))
		fail("no event '%s'", ibv_event_type_str(type));
	if (event.event_type != type)
		fail("event '%s', not '%s'", ibv_event_type_str(event.event_type),
		     ibv_event_type_str(type));
	require(event.element.qp == object);
}

/* Waits for an event of each type whose bit is set, in any order. */
void expect_port_events(struct side *side, int port, u32 types)
{
	struct ibv_async_event event;

	while (types) {
		if (!next_event(side, PATIENCE, &event))
			fail("no event '%s'", ibv_event_type_str(ffs(types) - 1));
		require(PORT_EVENTS & 1 << event.event_type);
		if (event.element.port_num == port)
			types &= ~(1 << event.event_type);
	}
}

void expect_no_event(struct side *side)
{
	struct ibv_async_event event;

	if (next_object_event(side, 0, &event))
		fail("a stray event '%s'", ibv_event_type_str(event.event_type));
}
