// SPDX-License-Identifier: GPL-2.0-only
/* Framing for QPs: LIDs, SLs and VLs, P_Keys, loopback and the counter sets. roce.c has RoCE's. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/sg.h"
#include "emu/card/port/port.h"
#include "emu/card/port/roce.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/eth/roce.h"
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/ib/sma.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

static struct ib_port *qp_ib_port(const struct qp *qp)
{
	return &qp->card->ports[qp_port(qp)];
}

static void set_grh(struct ib_port *port, struct headers *h, u8 sgid_index, u8 hop_limit,
		    __be32 flow, const u8 *dgid)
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
	return be16(qp_ib_port(qp)->pkeys[qp->ctx.path.pkey_index & HERMON_PKEY_INDEX]);
}

void wire_headers(const struct qp *qp, struct headers *h)
{
	const struct hermon_path *path = &qp->ctx.path;
	u8 sl = FIELD_GET(HERMON_SCHED_SL, path->sched_queue);
	struct ib_port *port = qp_ib_port(qp);

	*h = (struct headers) {
		.vl = port_sl_to_vl(port, sl),
		.sl = sl,
		.dlid = be16(path->dlid),
		.slid = be16(port->info.lid) | (path->grh_path_bits & port_lmc_mask(port)),
		.opcode = qp_transport(qp),
		.mig_req = qp_mig_state(qp) == HERMON_MIG_MIGRATED,
		.pkey = qp_pkey(qp),
		.dest_qp = be32(qp->ctx.remote_qpn),
	};
	if (qp_is_roce(qp))
		roce_address_connection(qp, h);
	else if (path->grh_path_bits & HERMON_HAS_GRH)
		set_grh(port, h, path->sgid_index, path->hop_limit, path->flow, path->dgid);
}

void wire_address_datagram(const struct qp *qp, const struct hermon_ud_seg *ud, struct headers *h)
{
	const struct hermon_av *av = &ud->av;
	struct ib_port *port = qp_ib_port(qp);

	if (qp_is_roce(qp)) {
		roce_address_datagram(qp, ud, h);
		return;
	}
	h->sl = FIELD_GET(HERMON_FLOW_SL, be32(av->flow));
	h->vl = port_sl_to_vl(port, h->sl);
	h->dlid = be16(av->dlid);
	h->slid = be16(port->info.lid) | (av->grh_path_bits & port_lmc_mask(port));
	h->has_grh = false;
	if (av->grh_path_bits & HERMON_HAS_GRH)
		set_grh(port, h, av->sgid_index, av->hop_limit, av->flow, av->dgid);
}

struct packet *wire_build(const struct qp *qp, const struct headers *h, u32 len, u8 **payload)
{
	return qp_is_roce(qp) ? roce_build(h, len, payload) : lrh_build(h, len, payload);
}

static struct if_counter *qp_counter(struct qp *qp)
{
	return &qp->card->chip.counters[qp->ctx.path.counter];
}

void wire_count_sent(struct qp *qp, const struct packet *pkt)
{
	qp_counter(qp)->tx_packets++;
	qp_counter(qp)->tx_bytes += pkt->len;
}

void wire_send(struct qp *qp, struct packet *pkt)
{
	struct ib_port *port = qp_ib_port(qp);
	u16 dlid = packet_dlid(pkt);

	wire_count_sent(qp, pkt);
	if (qp_is_roce(qp)) {
		roce_send(qp, pkt, false);
		return;
	}
	/* The SM forbids an SL by mapping it to VL 15, and packets on it are discarded. */
	if (packet_vl(pkt) == VL_MANAGEMENT && qp->service != HERMON_ST_MLX) {
		port->counters[CTR_XMIT_DISCARDS]++;
		free(pkt);
	} else if (port_has_lid(port, dlid)) {
		link_loop_back(&port->link, pkt);
	} else {
		/*
		 * The switch does not return a multicast packet to its sender, so loop a copy
		 * back.
		 */
		if (lid_is_multicast(dlid))
			link_loop_back(&port->link, packet_from_bytes(pkt->data, pkt->len));
		port_send(port, pkt);
	}
}

enum hermon_syndrome wire_send_raw(struct qp *qp, const struct send_wqe *wqe)
{
	u8 bytes[MAX_PACKET_SIZE];
	struct ib_port *port = qp_ib_port(qp);
	u32 len = wqe->data.len;

	if (wqe->data.len < LRH_SIZE + ICRC_SIZE || wqe->data.len > sizeof(bytes))
		return HERMON_SYN_LOCAL_LENGTH;
	if (!sg_gather(qp->card, &qp->who, &wqe->data, 0, bytes, len))
		return HERMON_SYN_LOCAL_PROT;
	if (qp_is_roce(qp)) {
		struct packet *pkt = roce_take_raw(qp, wqe, bytes, len);

		if (!pkt)
			return HERMON_SYN_LOCAL_QP_OP;
		wire_count_sent(qp, pkt);
		roce_send(qp, pkt, wqe->flags & HERMON_WQE_FORCE_LOOPBACK);
		return HERMON_SYN_NONE;
	}
	if (load_be(bytes + 2, 2) != FIELD_GET(HERMON_WQE_MLX_DLID, be32(wqe->ctrl.imm)) ||
	    (nibble_hi(bytes[0]) == VL_MANAGEMENT) != !!(wqe->flags & HERMON_WQE_MLX_VL15)) {
		violate(qp->card, V_SPECIAL_QP, "a WQE of QP %#x and its LRH differ in DLID or VL",
			qp->qpn);
		return HERMON_SYN_LOCAL_QP_OP;
	}
	if ((wqe->flags & HERMON_WQE_MLX_VL15) && qp->qpn % HERMON_SPECIAL_QPS >= HERMON_MAX_PORTS)
		violate(qp->card, V_SPECIAL_QP, "QP %#x sends on VL 15, and is not a QP0", qp->qpn);
	if (!(wqe->flags & HERMON_WQE_MLX_KEEP_SLID))
		store_be(bytes + 6, 2, be16(port->info.lid) | (bytes[7] & port_lmc_mask(port)));
	wire_send(qp, packet_from_bytes(bytes, len));
	return HERMON_SYN_NONE;
}

static bool pkeys_match(u16 a, u16 b)
{
	return (a & ~PKEY_FULL_MEMBER) && !((a ^ b) & ~PKEY_FULL_MEMBER) &&
	       ((a | b) & PKEY_FULL_MEMBER);
}

/* QP1 accepts any P_Key in its port's table. Any other QP accepts only its own. */
int wire_check_pkey(struct qp *qp, const struct headers *h)
{
	if (qp->service != HERMON_ST_MLX)
		return pkeys_match(qp_pkey(qp), h->pkey) ?
		       (int)(qp->ctx.path.pkey_index & HERMON_PKEY_INDEX) : -1;
	for (int i = 0; i < PORT_PKEYS; i++)
		if (pkeys_match(be16(qp_ib_port(qp)->pkeys[i]), h->pkey))
			return i;
	return -1;
}

void wire_report_bad_key(struct qp *qp, u16 trap, const struct headers *h)
{
	if (!qp_is_roce(qp))
		agent_bad_key(qp_ib_port(qp), trap, h);
}

bool wire_came_by(const struct card *card, const struct hermon_path *path, unsigned int port,
		  const struct headers *h)
{
	if (path_port(path) != port)
		return false;
	return port_runs_ethernet(card, port) ? !memcmp(path->dgid, h->sgid, GID_SIZE) :
						be16(path->dlid) == h->slid;
}

void wire_describe_source(const struct qp *qp, const struct headers *h, struct hermon_cqe *cqe)
{
	u16 path_bits = h->dlid & port_lmc_mask(qp_ib_port(qp));

	if (qp_is_roce(qp)) {
		roce_describe_source(qp, h, cqe);
		return;
	}
	cqe->source |= to_be32(FIELD_PREP(HERMON_CQE_PATH_BITS, path_bits));
	cqe->sl_slid = to_be32(FIELD_PREP(HERMON_CQE_SL, h->sl) | h->slid);
}

void wire_count_received(struct qp *qp, const struct packet *pkt)
{
	qp_counter(qp)->rx_packets++;
	qp_counter(qp)->rx_bytes += pkt->len;
}

void wire_count_drop(struct qp *qp, const struct headers *h)
{
	if (h->vl == VL_MANAGEMENT)
		qp_ib_port(qp)->counters[CTR_VL15_DROPPED]++;
	else
		qp_count(qp, HERMON_DIAG_RQ_UD_DROPPED);
}

/* QP0 uses VL 15, and no other QP does. Only QP0 takes packets for the permissive LID. */
static bool port_accepts_unicast(const struct ib_port *port, const struct headers *h)
{
	bool for_qp0 = !h->dest_qp;

	return for_qp0 == (h->vl == VL_MANAGEMENT) &&
	       (port_has_lid(port, h->dlid) || (for_qp0 && h->dlid == LID_PERMISSIVE));
}

void wire_receive(struct ib_port *port, struct packet *pkt)
{
	struct card *card = port_card(port);
	struct headers h;

	if (!lrh_parse(pkt, &h))
		port->counters[CTR_RCV_ERRORS]++;
	else if (h.multicast || port_accepts_unicast(port, &h))
		card->receive(card, port->number, pkt, &h);
	free(pkt);
}
