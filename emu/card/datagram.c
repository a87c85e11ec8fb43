// SPDX-License-Identifier: GPL-2.0-only
/* UD QPs, and the special QPs whose headers software writes. */
#include "qp.h"

/* All of a WQE's packets are built at once. TCP's smallest segments stay within this. */
#define MAX_LSO_PACKETS	8192

static enum hermon_syndrome send_raw(struct qp *qp, const struct send_wqe *wqe)
{
	u8 bytes[sizeof_field(struct packet, data)];
	struct ib_port *port = qp_port(qp);
	u32 len = wqe->data.len;

	if (wqe->data.len < LRH_SIZE + ICRC_SIZE || wqe->data.len > sizeof(bytes))
		return HERMON_SYN_LOCAL_LENGTH;
	if (!sg_gather(qp->card, &qp->who, &wqe->data, 0, bytes, len))
		return HERMON_SYN_LOCAL_PROT;
	if (load_be(bytes + 2, 2) != FIELD_GET(HERMON_WQE_MLX_DLID, be32(wqe->ctrl.imm)) ||
	    (nibble_hi(bytes[0]) == VL_MANAGEMENT) != !!(wqe->flags & HERMON_WQE_MLX_VL15)) {
		violate(qp->card, V_SPECIAL_QP, "a WQE of QP %#x and its LRH differ in DLID or VL",
			qp->qpn);
		return HERMON_SYN_LOCAL_QP_OP;
	}
	if ((wqe->flags & HERMON_WQE_MLX_VL15) && qp->qpn % HERMON_SPECIAL_QPS >= HERMON_MAX_PORTS)
		violate(qp->card, V_SPECIAL_QP, "QP %#x is no QP0, and sends on VL 15", qp->qpn);
	if (!(wqe->flags & HERMON_WQE_MLX_KEEP_SLID))
		store_be(bytes + 6, 2, be16(port->info.lid) | (bytes[7] & port_lmc_mask(port)));
	wire_send(qp, packet_from_bytes(bytes, len));
	return HERMON_SYN_NONE;
}

static bool address(struct qp *qp, const struct send_wqe *wqe, struct headers *h)
{
	const struct hermon_av *av = &wqe->ud->av;
	u32 port_pd = be32(av->port_pd), qkey = be32(wqe->ud->qkey);
	struct ib_port *port = qp_port(qp);

	path_headers(qp, h);
	h->opcode |= wqe->op == HERMON_OP_SEND_IMM ? OP_SEND_ONLY_IMM : OP_SEND_ONLY;
	h->sl = FIELD_GET(HERMON_FLOW_SL, be32(av->flow));
	h->vl = port_sl_to_vl(port, h->sl);
	h->dlid = be16(av->dlid);
	h->slid = be16(port->info.lid) | (av->grh_path_bits & port_lmc_mask(port));
	h->has_grh = false;
	if (av->grh_path_bits & HERMON_HAS_GRH)
		set_grh(port, h, av->sgid_index, av->hop_limit, av->flow, av->dgid);
	h->solicited = wqe->flags & HERMON_WQE_SOLICITED;
	h->dest_qp = be32(wqe->ud->qpn);
	h->src_qp = qp->qpn;
	h->qkey = qkey & HERMON_QKEY_USE_OWN ? be32(qp->ctx.qkey) : qkey;
	h->imm = be32(wqe->ctrl.imm);

	if ((port_pd & HERMON_24BIT) == qp->who.pd &&
	    (FIELD_GET(HERMON_AV_PORT, port_pd) == port->number ||
	     !(be32(qp->card->chip.hca.flags) & HERMON_HCA_AV_PORT_CHECK)))
		return true;
	violate(qp->card, V_FOREIGN_ADDRESS, "its PD or port is not that of QP %#x", qp->qpn);
	return false;
}

/* With LSO, each packet is the WQE's header and the next MSS bytes. Else there is one. */
enum hermon_syndrome datagram_send(struct qp *qp, const struct send_wqe *wqe)
{
	u32 lso = wqe->lso ? be32(wqe->lso->mss_len) : 0, total = wqe->data.len, sent = 0;
	u32 header_len = FIELD_GET(HERMON_LSO_HEADER_LEN, lso);
	u32 mss = wqe->lso ? FIELD_GET(HERMON_LSO_MSS, lso) : total;
	struct headers h;

	if (qp->service == HERMON_ST_MLX)
		return send_raw(qp, wqe);
	if (!address(qp, wqe, &h) || (wqe->lso && !mss))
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
		pkt = packet_build(&h, header_len + len, &frame);
		if (wqe->lso)
			memcpy(frame, wqe->lso->header, header_len);
		if (!sg_gather(qp->card, &qp->who, &wqe->data, sent, frame + header_len, len))
			syndrome = HERMON_SYN_LOCAL_PROT;
		else if (wqe->lso && !offload_segment(frame, header_len, header_len + len, index,
						      mss, sent + len == total))
			syndrome = HERMON_SYN_LOCAL_QP_OP;
		if (syndrome) {
			free(pkt);
			return syndrome;
		}
		if (be32(qp->card->chip.hca.flags) & HERMON_HCA_IPOIB_CSUM)
			offload_checksum(frame, header_len + len, wqe->flags & HERMON_WQE_IP_CSUM,
					 wqe->flags & HERMON_WQE_L4_CSUM);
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
	struct ib_port *port = qp_port(qp);
	struct recv_wqe *wqe = rq_take(qp, 0);
	struct hermon_cqe cqe = {
		.imm = to_be32(h->traits & HAS_IMM ? h->imm : pkey_index),
		.source = to_be32((h->has_grh ? HERMON_CQE_GRH : 0) | h->src_qp |
				  FIELD_PREP(HERMON_CQE_PATH_BITS, h->dlid & port_lmc_mask(port))),
		.sl_slid = to_be32(FIELD_PREP(HERMON_CQE_SL, h->sl) | h->slid),
		.len = to_be32(GRH_SIZE + h->len),
		.owner_op = h->traits & HAS_IMM ? HERMON_RECV_SEND_IMM : HERMON_RECV_SEND,
	};
	bool fits;

	if (!wqe) {
		if (h->vl == VL_MANAGEMENT)
			port->counters[CTR_VL15_DROPPED]++;
		else
			qp_count(qp, HERMON_DIAG_RQ_UD_DROPPED);
		return;
	}
	fits = GRH_SIZE + h->len <= wqe->data.len;
	if (!fits ||
	    (h->grh && !sg_scatter(qp->card, &wqe->who, &wqe->data, 0, h->grh, GRH_SIZE)) ||
	    !sg_scatter(qp->card, &wqe->who, &wqe->data, GRH_SIZE, h->payload, h->len)) {
		qp_fail(qp);
		rq_fail(qp, wqe, fits ? HERMON_SYN_LOCAL_PROT : HERMON_SYN_LOCAL_LENGTH);
		return;
	}
	if (qp->service == HERMON_ST_UD && (be32(qp->card->chip.hca.flags) & HERMON_HCA_IPOIB_CSUM))
		cqe.ip_status = to_be32(offload_verify(h->payload, h->len));
	if (be32(cqe.ip_status) & HERMON_CQE_L4_OK)
		cqe.checksum = to_be16(UINT16_MAX);
	rq_complete(qp, wqe, &cqe, h->solicited);
}
