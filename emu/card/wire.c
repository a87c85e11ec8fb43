// SPDX-License-Identifier: GPL-2.0-only
/* Between ports and QPs: addressing on the way out, and finding the QP on the way in. */
#include "qp.h"

void set_grh(struct ib_port *port, struct headers *h, u8 sgid_index, u8 hop_limit, __be32 flow,
	     const u8 *dgid)
{
	h->has_grh = true;
	h->flow = be32(flow);
	h->hop_limit = hop_limit;
	memcpy(h->sgid, &port->info.prefix, GID_SIZE / 2);
	memcpy(h->sgid + GID_SIZE / 2, &port->guids[sgid_index % PORT_GUIDS], GID_SIZE / 2);
	memcpy(h->dgid, dgid, GID_SIZE);
}

static u16 qp_pkey(const struct qp *qp)
{
	return be16(qp_port(qp)->pkeys[qp->ctx.path.pkey_index & HERMON_PKEY_INDEX]);
}

/* Fills in all that the QP's context decides. The caller adds the operation. */
void path_headers(const struct qp *qp, struct headers *h)
{
	const struct hermon_path *path = &qp->ctx.path;
	u8 sl = FIELD_GET(HERMON_SCHED_SL, path->sched_queue);
	struct ib_port *port = qp_port(qp);

	*h = (struct headers) {
		.vl = port_sl_to_vl(port, sl),
		.sl = sl,
		.dlid = be16(path->dlid),
		.slid = be16(port->info.lid) | (path->grh_path_bits & port_lmc_mask(port)),
		.opcode = qp_transport(qp),
		.migrated = qp_mig_state(qp) == HERMON_MIG_MIGRATED,
		.pkey = qp_pkey(qp),
		.dest_qp = be32(qp->ctx.remote_qpn),
	};
	if (path->grh_path_bits & HERMON_HAS_GRH)
		set_grh(port, h, path->sgid_index, path->hop_limit, path->flow, path->dgid);
}

static struct if_counter *qp_counter(struct qp *qp)
{
	return &qp->card->chip.counters[qp->ctx.path.counter];
}

void wire_send(struct qp *qp, struct packet *pkt)
{
	struct ib_port *port = qp_port(qp);
	u16 dlid = packet_dlid(pkt);

	qp_counter(qp)->tx_packets++;
	qp_counter(qp)->tx_bytes += pkt->len;
	/* An SL that maps to VL 15 is one that the SM has closed. */
	if (packet_vl(pkt) == VL_MANAGEMENT && qp->service != HERMON_ST_MLX) {
		port->counters[CTR_XMIT_DISCARDS]++;
		free(pkt);
	} else if (port_has_lid(port, dlid)) {
		link_loop_back(port, pkt);
	} else {
		/* A switch never sends a multicast packet back where it came from. */
		if (lid_is_multicast(dlid))
			link_loop_back(port, packet_from_bytes(pkt->data, pkt->len));
		link_send(port, pkt);
	}
}

static bool pkeys_match(u16 a, u16 b)
{
	return (a & ~PKEY_FULL_MEMBER) && !((a ^ b) & ~PKEY_FULL_MEMBER) &&
	       ((a | b) & PKEY_FULL_MEMBER);
}

/* QP1 is in every partition of its port. Returns the index, or -1. */
static int check_pkey(struct qp *qp, const struct headers *h)
{
	if (qp->service != HERMON_ST_MLX)
		return pkeys_match(qp_pkey(qp), h->pkey) ?
		       (int)(qp->ctx.path.pkey_index & HERMON_PKEY_INDEX) : -1;
	for (int i = 0; i < PORT_PKEYS; i++)
		if (pkeys_match(be16(qp_port(qp)->pkeys[i]), h->pkey))
			return i;
	return -1;
}

static bool came_by(struct ib_port *port, const struct hermon_path *path, const struct headers *h)
{
	return path_port(port_card(port), path) == port && be16(path->dlid) == h->slid;
}

/* Follows the peer through path migration. False if the packet is not from the peer. */
static bool check_path(struct qp *qp, struct ib_port *port, const struct headers *h)
{
	if (qp_mig_state(qp) == HERMON_MIG_ARMED && h->migrated) {
		if (!came_by(port, &qp->ctx.alt_path, h)) {
			event_for_queue(qp->card, HERMON_EV_MIGRATION_FAILED, qp->qpn);
			return false;
		}
		qp_migrate(qp);
	}
	if (!came_by(port, &qp->ctx.path, h))
		return false;
	if (qp_mig_state(qp) == HERMON_MIG_REARM && !h->migrated)
		qp_set_mig_state(qp, HERMON_MIG_ARMED);
	return true;
}

static void deliver(struct qp *qp, struct ib_port *port, const struct packet *pkt,
		    const struct headers *h)
{
	int pkey_index = 0;

	if (!qp || qp->state < HERMON_QP_RTR || qp->state == HERMON_QP_ERR ||
	    (h->opcode & OPCODE_TRANSPORT) != qp_transport(qp) ||
	    !(qp_is_datagram(qp) ? qp_port(qp) == port : check_path(qp, port, h)))
		return;
	if (h->dest_qp) {
		pkey_index = check_pkey(qp, h);
		if (pkey_index < 0) {
			agent_bad_key(port, TRAP_BAD_PKEY, h);
			return;
		}
		if (qp_is_datagram(qp) && h->qkey != be32(qp->ctx.qkey)) {
			agent_bad_key(port, TRAP_BAD_QKEY, h);
			return;
		}
	}

	qp_counter(qp)->rx_packets++;
	qp_counter(qp)->rx_bytes += pkt->len;
	if (qp_is_datagram(qp))
		datagram_receive(qp, h, pkey_index);
	else if (h->traits & IS_REQUEST)
		responder_receive(qp, h);
	else
		requester_receive(qp, h);
}

static void deliver_multicast(struct ib_port *port, const struct packet *pkt,
			      const struct headers *h)
{
	u64 buf[HERMON_PAGE_SIZE / sizeof(u64)];
	struct card *card = port_card(port);
	const struct hermon_mgm *group;

	if (!h->has_grh || h->dest_qp != QPN_MULTICAST)
		return;
	group = mcast_find(card, h->dgid, buf);
	for (u32 i = 0; group && i < (be32(group->members) & HERMON_24BIT); i++) {
		u32 member = be32(group->qpn[i]), qpn = member & HERMON_24BIT;
		struct qp *qp = qp_find(card, qpn);

		if (qp && qp->service == HERMON_ST_UD &&
		    !(pkt->looped && qpn == h->src_qp && (member & HERMON_MGM_NO_LOOPBACK)))
			deliver(qp, port, pkt, h);
	}
}

static struct qp *destination(struct ib_port *port, const struct headers *h)
{
	struct card *card = port_card(port);
	u32 special = card->chip.special_qpn;
	struct qp *qp;

	if ((h->vl == VL_MANAGEMENT ? h->dest_qp : !h->dest_qp) ||
	    !(port_has_lid(port, h->dlid) || (!h->dest_qp && h->dlid == LID_PERMISSIVE)))
		return NULL;
	if (h->dest_qp <= 1)
		return special ? qp_find(card, special + 2 * h->dest_qp + port->number - 1) : NULL;
	qp = qp_find(card, h->dest_qp);
	return qp && qp->service != HERMON_ST_MLX ? qp : NULL;
}

void wire_receive(struct ib_port *port, struct packet *pkt)
{
	struct headers h;

	if (!packet_parse(pkt, &h))
		port->counters[CTR_RCV_ERRORS]++;
	else if (!lid_is_multicast(h.dlid))
		deliver(destination(port, &h), port, pkt, &h);
	else if (port_card(port)->chip.state == FW_READY)
		deliver_multicast(port, pkt, &h);
	free(pkt);
}
