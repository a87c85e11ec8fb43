// SPDX-License-Identifier: GPL-2.0-only
/* UD QPs, and the special QPs whose headers software writes. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/sg.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/rq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/transport/datagram.h"
#include "emu/card/transport/ethernet.h"
#include "emu/card/transport/offload.h"
#include "emu/ib/headers.h"
#include "emu/link/packet.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/* IPoIB's header begins with the type of its payload. */
#define IPOIB_HEADER	4

static bool datagram_headers(struct qp *qp, const struct send_wqe *wqe, struct headers *h)
{
	const struct hermon_av *av = &wqe->ud->av;
	u32 port_pd = be32(av->port_pd), qkey = be32(wqe->ud->qkey);

	wire_headers(qp, h);
	h->opcode |= wqe->op == HERMON_OP_SEND_IMM ? OP_SEND_ONLY_IMM : OP_SEND_ONLY;
	wire_address_datagram(qp, wqe->ud, h);
	h->solicited = wqe->flags & HERMON_WQE_SOLICITED;
	h->dest_qp = be32(wqe->ud->qpn);
	h->src_qp = qp->qpn;
	h->qkey = qkey & HERMON_QKEY_USE_OWN ? be32(qp->ctx.qkey) : qkey;
	h->imm = be32(wqe->ctrl.imm);

	if ((port_pd & HERMON_24BIT) == qp->who.pd &&
	    (FIELD_GET(HERMON_AV_PORT, port_pd) == qp_port(qp) ||
	     !(be32(qp->card->chip.hca.flags) & HERMON_HCA_AV_PORT_CHECK)))
		return true;
	violate(qp->card, V_FOREIGN_ADDRESS, "an address vector has another PD or port than QP %#x",
		qp->qpn);
	return false;
}

/* Applies the offloads to packet number @index of a WQE. False if its LSO header is not TCP's. */
static bool ipoib_offload(struct qp *qp, const struct send_wqe *wqe, u8 *frame, u32 len, u32 index,
			  bool last)
{
	u32 lso = wqe->lso ? be32(wqe->lso->mss_len) : 0;
	u32 header_len = FIELD_GET(HERMON_LSO_HEADER_LEN, lso);
	u16 type;

	if (len < IPOIB_HEADER)
		return !wqe->lso;
	type = load_be(frame, 2);
	frame += IPOIB_HEADER;
	len -= IPOIB_HEADER;
	if (wqe->lso && (header_len < IPOIB_HEADER ||
			 !offload_segment(type, frame, header_len - IPOIB_HEADER, len, index,
					  FIELD_GET(HERMON_LSO_MSS, lso), last)))
		return false;
	if (be32(qp->card->chip.hca.flags) & HERMON_HCA_IPOIB_CSUM)
		offload_checksum(type, frame, len, wqe->flags & HERMON_WQE_IP_CSUM,
				 wqe->flags & HERMON_WQE_L4_CSUM);
	return true;
}

/* With LSO, each packet has the WQE's header and the next MSS bytes. Without, there is one. */
enum hermon_syndrome datagram_send(struct qp *qp, const struct send_wqe *wqe)
{
	u32 lso = wqe->lso ? be32(wqe->lso->mss_len) : 0, total = wqe->data.len, sent = 0;
	u32 header_len = FIELD_GET(HERMON_LSO_HEADER_LEN, lso);
	u32 mss = wqe->lso ? FIELD_GET(HERMON_LSO_MSS, lso) : total;
	struct headers h;

	if (qp->is_ethernet)
		return ethernet_send(qp, wqe);
	if (qp->service == HERMON_ST_MLX)
		return wire_send_raw(qp, wqe);
	if (!datagram_headers(qp, wqe, &h) || (wqe->lso && !mss))
		return HERMON_SYN_LOCAL_QP_OP;
	if (header_len + mss > qp_mtu(qp) ||
	    (wqe->lso && (total > BIT(qp->card->cap.log_max_lso & HERMON_LOG5) ||
			  total / mss > MAX_LSO_PACKETS)))
		return HERMON_SYN_LOCAL_LENGTH;

	for (u32 index = 0; !index || sent < total; index++) {
		u32 len = MIN(mss, total - sent);
		enum hermon_syndrome syndrome = HERMON_SYN_NONE;
		struct packet *pkt;
		u8 *frame;

		h.psn = qp->req.sending;
		pkt = wire_build(qp, &h, header_len + len, &frame);
		if (wqe->lso)
			memcpy(frame, wqe->lso->header, header_len);
		if (!sg_gather(qp->card, &qp->who, &wqe->data, sent, frame + header_len, len))
			syndrome = HERMON_SYN_LOCAL_PROT;
		else if (!ipoib_offload(qp, wqe, frame, header_len + len, index,
					sent + len == total))
			syndrome = HERMON_SYN_LOCAL_QP_OP;
		if (syndrome) {
			free(pkt);
			return syndrome;
		}
		wire_send(qp, pkt);
		sent += len;
		qp->req.sending = psn_add(h.psn, 1);
		qp->req.acked = qp->req.sending;
		qp->req.sent = qp->req.sending;
		qp->req.assigned = qp->req.sending;
	}
	return HERMON_SYN_NONE;
}

void datagram_receive(struct qp *qp, const struct headers *h, unsigned int pkey_index)
{
	struct recv_wqe *wqe = rq_take(qp, 0);
	struct hermon_cqe cqe = {
		.imm = to_be32(h->traits & HAS_IMM ? h->imm : pkey_index),
		.source = to_be32((h->has_grh ? HERMON_CQE_GRH : 0) | h->src_qp),
		.len = to_be32(GRH_SIZE + h->len),
		.owner_op = h->traits & HAS_IMM ? HERMON_RECV_SEND_IMM : HERMON_RECV_SEND,
	};
	bool fits;
	u16 sum;

	if (!wqe) {
		wire_count_drop(qp, h);
		return;
	}
	fits = GRH_SIZE + h->len <= wqe->data.len;
	if (!fits ||
	    (h->grh && !sg_scatter(qp->card, &wqe->who, &wqe->data, GRH_SIZE - h->grh_len, h->grh,
				   h->grh_len)) ||
	    !sg_scatter(qp->card, &wqe->who, &wqe->data, GRH_SIZE, h->payload, h->len)) {
		qp_fail(qp);
		rq_fail(qp, wqe, fits ? HERMON_SYN_LOCAL_PROT : HERMON_SYN_LOCAL_LENGTH);
		return;
	}
	if (qp->service == HERMON_ST_UD && !qp_is_roce(qp) && h->len >= IPOIB_HEADER &&
	    (be32(qp->card->chip.hca.flags) & HERMON_HCA_IPOIB_CSUM))
		cqe.ip_status = to_be32(offload_verify(load_be(h->payload, 2),
						       h->payload + IPOIB_HEADER,
						       h->len - IPOIB_HEADER, &sum));
	if (be32(cqe.ip_status) & HERMON_CQE_L4_OK)
		cqe.checksum = to_be16(UINT16_MAX);
	wire_describe_source(qp, h, &cqe);
	rq_complete(qp, wqe, &cqe, h->solicited);
}
