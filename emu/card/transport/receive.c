// SPDX-License-Identifier: GPL-2.0-only
/* Finding the QPs that a received packet is for, and checking its path and keys. */
#include "emu/card/chip/state.h"
#include "emu/card/port/mcast.h"
#include "emu/card/port/roce.h"
#include "emu/card/port/rules.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "emu/card/transport/datagram.h"
#include "emu/card/transport/receive.h"
#include "emu/card/transport/requester.h"
#include "emu/card/transport/responder.h"
#include "emu/eth/roce.h"
#include "emu/ib/headers.h"
#include "emu/ib/mad.h"
#include "emu/link/packet.h"
#include "hw/ctx.h"

/*
 * Returns false unless the packet comes by the QP's path. On the way, this does the QP's part in
 * automatic path migration: the peer's MigReq bit arms the QP, or moves it to its alternate path.
 */
static bool check_path(struct qp *qp, unsigned int port, const struct headers *h)
{
	if (qp_mig_state(qp) == HERMON_MIG_ARMED && h->mig_req) {
		if (!wire_came_by(qp->card, &qp->ctx.alt_path, port, h)) {
			event_for_queue(qp->card, HERMON_EV_MIGRATION_FAILED, qp->qpn);
			return false;
		}
		qp_migrate(qp);
	}
	if (!wire_came_by(qp->card, &qp->ctx.path, port, h))
		return false;
	if (qp_mig_state(qp) == HERMON_MIG_REARM && !h->mig_req)
		qp_set_mig_state(qp, HERMON_MIG_ARMED);
	return true;
}

static void deliver(struct qp *qp, unsigned int port, const struct packet *pkt,
		    const struct headers *h)
{
	int pkey_index = 0;

	if (!qp || qp->state < HERMON_QP_RTR || qp->state == HERMON_QP_ERR ||
	    (h->opcode & OPCODE_TRANSPORT) != qp_transport(qp) ||
	    !(qp_is_datagram(qp) ? qp_port(qp) == port : check_path(qp, port, h)))
		return;
	if (h->dest_qp) {
		pkey_index = wire_check_pkey(qp, h);
		if (pkey_index < 0) {
			wire_report_bad_key(qp, TRAP_BAD_PKEY, h);
			return;
		}
		if (qp_is_datagram(qp) && h->qkey != be32(qp->ctx.qkey)) {
			wire_report_bad_key(qp, TRAP_BAD_QKEY, h);
			return;
		}
	}

	wire_count_received(qp, pkt);
	if (qp_is_datagram(qp))
		datagram_receive(qp, h, pkey_index);
	else if (h->traits & IS_REQUEST)
		responder_receive(qp, h);
	else
		requester_receive(qp, h);
}

/* Fills @members as the multicast table has them, whichever kind of steering there is. */
static unsigned int find_members(struct card *card, unsigned int port, const u8 *mgid, u32 *members)
{
	u64 buf[HERMON_PAGE_SIZE / sizeof(u64)];
	const struct hermon_mgm *group;
	unsigned int count = 0;

	if (has_managed_steering(card))
		return rules_find_members(card, port, mgid, members);
	group = mcast_find(card, mgid, HERMON_MGM_INFINIBAND, buf);
	for (; group && count < (be32(group->members) & HERMON_24BIT); count++)
		members[count] = be32(group->qpn[count]);
	return count;
}

static bool deliver_multicast(struct card *card, unsigned int port, const struct packet *pkt,
			      const struct headers *h)
{
	u32 members[MAX_STEERED_QPS];
	unsigned int count;

	if (card->chip.state != FW_READY || !h->has_grh || h->dest_qp != QPN_MULTICAST)
		return false;
	count = find_members(card, port, h->dgid, members);
	for (unsigned int i = 0; i < count; i++) {
		u32 qpn = members[i] & HERMON_24BIT;
		struct qp *qp = qp_find(card, qpn);

		if (qp && qp->service == HERMON_ST_UD &&
		    !(pkt->looped && qpn == h->src_qp && (members[i] & HERMON_MGM_NO_LOOPBACK)))
			deliver(qp, port, pkt, h);
	}
	return count;
}

static struct qp *find_destination(struct card *card, unsigned int port, const struct headers *h)
{
	u32 special = card->chip.special_qpn;
	struct qp *qp;

	/* The special QPs are QP0 of ports 1 and 2, and then QP1 of ports 1 and 2. */
	if (h->dest_qp <= 1)
		return special ? qp_find(card, special + 2 * h->dest_qp + port - 1) : NULL;
	qp = qp_find(card, h->dest_qp);
	return qp && qp->service != HERMON_ST_MLX ? qp : NULL;
}

void transport_receive(struct card *card, unsigned int port, const struct packet *pkt,
		       const struct headers *h)
{
	if (!h->multicast)
		deliver(find_destination(card, port, h), port, pkt, h);
	else
		deliver_multicast(card, port, pkt, h);
}

bool transport_receive_roce(struct eth_port *port, const struct packet *pkt)
{
	struct card *card = port->card;
	struct headers h;

	if (!roce_accept(port, pkt, &h))
		return false;
	if (!roce_icrc_is_good(pkt))
		return true;
	if (h.multicast)
		return deliver_multicast(card, port->number, pkt, &h);
	/* RoCE has no QP0. */
	if (h.dest_qp)
		deliver(find_destination(card, port->number, &h), port->number, pkt, &h);
	return true;
}
