// SPDX-License-Identifier: GPL-2.0-only
/* QPs that send and receive Ethernet frames: tags, checksums, segmentation and loopback. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "emu/card/port/eth.h"
#include "emu/card/port/rules.h"
#include "emu/card/port/steering.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/rq.h"
#include "emu/card/transport/ethernet.h"
#include "emu/card/transport/offload.h"
#include "emu/card/transport/receive.h"
#include "emu/card/transport/rss.h"
#include "emu/eth/frame.h"
#include "hw/eth.h"

/* mlx4 pads shorter frames to this length. */
#define MIN_FRAME_IN_WQE	17
/* mlx4 sends this much in one WQE, although QUERY_DEV_CAP offers a quarter of it. */
#define MAX_LSO_SIZE		(512 * 1024)

static bool strips_tag(const struct qp *qp, const struct eth_port *port, const struct frame *frame)
{
	return !(be32(qp->ctx.offloads) & HERMON_QPC_KEEP_TAGS) &&
	       (frame->tag_type == ETH_P_8021Q || (frame->tag_type && port->set.stags));
}

/* Returns the length that @out has got: the frame, less a tag or plus its FCS as the QP asks. */
static u32 shape_frame(const struct qp *qp, const struct packet *pkt, bool strip, u8 *out)
{
	u32 skip = strip ? VLAN_TAG_SIZE : 0, len = pkt->len - skip, fcs;

	memcpy(out, pkt->data, FRAME_TYPE_AT);
	memcpy(out + FRAME_TYPE_AT, pkt->data + FRAME_TYPE_AT + skip, len - FRAME_TYPE_AT);
	if (!(be32(qp->ctx.offloads) & HERMON_QPC_KEEP_FCS))
		return len;
	fcs = htole32(frame_fcs(pkt->data, pkt->len) ^ pkt->damaged);
	memcpy(out + len, &fcs, sizeof(fcs));
	return len + sizeof(fcs);
}

/* The card is in checksum mode 0, in which a CQE has the sum but no verdict on TCP or UDP. */
static struct hermon_cqe describe_frame(const struct eth_port *port, const struct packet *pkt,
					const struct frame *frame)
{
	struct hermon_cqe cqe = { .owner_op = HERMON_RECV_SEND };
	u16 sum;
	u32 status = offload_verify(frame->type, pkt->data + frame->header_len,
				    pkt->len - frame->header_len, &sum);

	cqe.ip_status = to_be32((status & ~HERMON_CQE_L4_OK) |
				(pkt->damaged ? HERMON_CQE_BAD_FCS : 0));
	cqe.checksum = to_be16(sum);
	if (frame->tag_type == ETH_P_8021Q)
		cqe.qpn = to_be32(HERMON_CQE_CTAG);
	else if (frame->tag_type && port->set.stags)
		cqe.qpn = to_be32(HERMON_CQE_STAG);
	if (cqe.qpn)
		cqe.sl_slid = to_be32(FIELD_PREP(HERMON_CQE_TAG, frame->tag));
	return cqe;
}

static void deliver(struct qp *qp, struct eth_port *port, const struct packet *pkt, u32 hash)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	struct hermon_cqe cqe = describe_frame(port, pkt, &frame);
	struct recv_wqe *wqe = rq_take(qp, 0);
	u8 bytes[MAX_FRAME_SIZE + ETH_FCS_LEN];
	u32 len;

	if (!wqe) {
		eth_port_overflow(port, &frame);
		return;
	}
	/*
	 * mlx4 leaves no room for the FCS of the longest frame, so that is not demanded. Nor is
	 * anything of a process, whose buffers are virtual: it is free to post short ones.
	 */
	if (wqe->data.len + ETH_FCS_LEN < port->set.max_frame &&
	    key_is_physical(qp->card, &wqe->who, wqe->data.sges[0].lkey))
		violate(qp->card, V_SHORT_RECEIVE,
			"a WQE of QP %#x has %lu bytes, and its port accepts frames of %u",
			qp->qpn, wqe->data.len, port->set.max_frame);
	len = shape_frame(qp, pkt, strips_tag(qp, port, &frame), bytes);
	if (len > wqe->data.len) {
		rq_fail(qp, wqe, HERMON_SYN_LOCAL_LENGTH);
		return;
	}
	if (!sg_scatter(qp->card, &wqe->who, &wqe->data, 0, bytes, len)) {
		qp_fail(qp);
		rq_fail(qp, wqe, HERMON_SYN_LOCAL_PROT);
		return;
	}
	cqe.imm = to_be32(hash);
	cqe.len = to_be32(len);
	wire_count_received(qp, pkt);
	rq_complete(qp, wqe, &cqe, false);
}

/* A QP can ask to be spared the multicast of the QPs that share its counter set. */
static bool blocks_loopback(const struct qp *qp, const struct qp *sender, const struct packet *pkt)
{
	const struct hermon_path *path = &qp->ctx.path;

	return sender && mac_is_multicast(frame_destination(pkt->data)) &&
	       (path->flags & HERMON_PATH_CHECK_MCAST_SOURCE) &&
	       (path->control & HERMON_PATH_SOURCE_BY_COUNTER) &&
	       path->counter == sender->ctx.path.counter;
}

static void deliver_to_qpn(struct eth_port *port, u32 qpn, const struct packet *pkt,
			   const struct qp *sender)
{
	struct card *card = port->card;
	struct qp *qp = qp_find(card, qpn);
	u32 hash = 0;

	if (qpn < card->chip.tables[T_QPC].reserved) {
		card->firmware_frames++;
		return;
	}
	if (qp && qp->is_rss && qp->state >= HERMON_QP_RTR) {
		qpn = rss_choose(qp, pkt, &hash);
		qp = qp_find(card, qpn);
	}
	if (qp_takes_frames(qp) && qp_port(qp) == port->number) {
		if (!blocks_loopback(qp, sender, pkt))
			deliver(qp, port, pkt, hash);
	} else if (!has_managed_steering(card) && (!qp || qp->state != HERMON_QP_ERR)) {
		violate(card, V_STEERING, "port %u steers a frame to QP %#x, which cannot take it",
			port->number, qpn);
	}
}

/* Serves the rules of managed steering that get a copy of each frame of this @type. */
static void deliver_copies(struct eth_port *port, enum hermon_rule_type type,
			   const struct packet *pkt)
{
	u32 qpns[MAX_STEERED_QPS];
	unsigned int count = rules_of_type(port, type, qpns);

	for (unsigned int i = 0; i < count; i++)
		deliver_to_qpn(port, qpns[i], pkt, NULL);
}

/* @sender is NULL for a frame from the cable. Returns whether any QP was named for the frame. */
static bool receive(struct eth_port *port, const struct packet *pkt, const struct qp *sender)
{
	u32 qpns[MAX_STEERED_QPS];
	unsigned int count = steer(port, pkt, sender ? sender->qpn : 0, qpns);

	for (unsigned int i = 0; i < count; i++)
		deliver_to_qpn(port, qpns[i], pkt, sender);
	return count;
}

void ethernet_receive(struct eth_port *port, const struct packet *pkt)
{
	bool multicast = mac_is_multicast(frame_destination(pkt->data));

	if (!pkt->looped)
		deliver_copies(port, HERMON_RULE_COPY_RECEIVED, pkt);
	/* Only RoCE loops a packet back through the link, and then it is for no other QP. */
	if (transport_receive_roce(port, pkt) || pkt->looped)
		return;
	deliver_copies(port, multicast ? HERMON_RULE_COPY_MCAST : HERMON_RULE_COPY_UNICAST, pkt);
	receive(port, pkt, NULL);
}

/* A frame can reach its own port only if the control segment forces that, or repeats its MAC. */
static void transmit(struct qp *qp, const struct send_wqe *wqe, struct packet *pkt)
{
	struct eth_port *port = &qp->card->eth_ports[qp_port(qp)];
	bool forced = wqe->flags & HERMON_WQE_FORCE_LOOPBACK;
	u64 mac = (u64)FIELD_GET(HERMON_WQE_MAC_HIGH, wqe->flags) << 32 | be32(wqe->ctrl.imm);
	bool looped = false;

	wire_count_sent(qp, pkt);
	if (port->is_open && pkt->len + ETH_FCS_LEN <= port->set.max_frame)
		deliver_copies(port, HERMON_RULE_COPY_SENT, pkt);
	if (port->is_open && (forced || mac) && pkt->len + ETH_FCS_LEN <= port->set.max_frame)
		looped = receive(port, pkt, qp);
	if (forced || (looped && !mac_is_multicast(mac)))
		free(pkt);
	else
		eth_port_send(port, pkt);
}

/* The type of the tag that the WQE asks the card to insert, or 0. */
static u16 inserted_tag_type(const struct send_wqe *wqe)
{
	u32 size = be32(wqe->ctrl.size);

	if (size & HERMON_WQE_INSERT_STAG)
		return ETH_P_8021AD;
	return size & HERMON_WQE_INSERT_CTAG ? ETH_P_8021Q : 0;
}

/**
 * struct segment - one frame of a send WQE
 * @header_len: bytes that come from the LSO segment, or 0
 * @mss: with LSO, the payload of every frame but the last
 * @index: which frame this is
 * @offset: where its payload starts in the WQE's data
 * @len: bytes of payload
 */
struct segment {
	u32 header_len, mss;
	u32 index, offset, len;
};

static enum hermon_syndrome fill_frame(struct qp *qp, const struct send_wqe *wqe,
				       const struct segment *seg, u8 *bytes)
{
	u32 len = seg->header_len + seg->len;
	struct frame frame;

	if (wqe->lso)
		memcpy(bytes, wqe->lso->header, seg->header_len);
	if (!sg_gather(qp->card, &qp->who, &wqe->data, seg->offset, bytes + seg->header_len,
		       seg->len))
		return HERMON_SYN_LOCAL_PROT;
	frame = frame_parse(bytes, len);
	bytes += frame.header_len;
	len -= frame.header_len;
	if (wqe->lso &&
	    (seg->header_len < frame.header_len ||
	     !offload_segment(frame.type, bytes, seg->header_len - frame.header_len, len,
			      seg->index, seg->mss, seg->offset + seg->len == wqe->data.len))) {
		violate(qp->card, V_WQE_MALFORMED,
			"QP %#x: an LSO segment does not end with a whole TCP header", qp->qpn);
		return HERMON_SYN_LOCAL_QP_OP;
	}
	offload_checksum(frame.type, bytes, len, wqe->flags & HERMON_WQE_IP_CSUM,
			 wqe->flags & HERMON_WQE_L4_CSUM);
	return HERMON_SYN_NONE;
}

static enum hermon_syndrome send_frame(struct qp *qp, const struct send_wqe *wqe,
				       const struct segment *seg)
{
	u16 tag_type = inserted_tag_type(wqe);
	u32 room = tag_type ? VLAN_TAG_SIZE : 0;
	struct packet *pkt = frame_alloc(room + seg->header_len + seg->len);
	enum hermon_syndrome syndrome = fill_frame(qp, wqe, seg, pkt->data + room);

	if (syndrome) {
		free(pkt);
		return syndrome;
	}
	if (tag_type) {
		memmove(pkt->data, pkt->data + room, FRAME_TYPE_AT);
		store_be(pkt->data + FRAME_TYPE_AT, 2, tag_type);
		store_be(pkt->data + FRAME_TYPE_AT + 2, 2,
			 FIELD_GET(HERMON_WQE_TAG, be32(wqe->ctrl.size)));
	}
	transmit(qp, wqe, pkt);
	return HERMON_SYN_NONE;
}

static enum hermon_syndrome check_wqe(struct qp *qp, const struct send_wqe *wqe,
				      const struct segment *seg)
{
	const char *fault = NULL;

	if (wqe->op != (wqe->lso ? HERMON_OP_LSO : HERMON_OP_SEND) || (wqe->lso && !seg->mss))
		return HERMON_SYN_LOCAL_QP_OP;
	if (!(wqe->flags & HERMON_WQE_NO_ICRC))
		fault = "a frame asks for an ICRC, which only RoCE has";
	else if (seg->header_len + MIN(seg->mss, wqe->data.len) < MIN_FRAME_IN_WQE)
		fault = "a frame has fewer than 17 bytes";
	else if (wqe->lso && !(be32(wqe->ctrl.owner_op) & HERMON_WQE_BIG_LSO_HEADER))
		fault = "an LSO WQE does not tell the card to read its header again";
	if (fault) {
		violate(qp->card, V_WQE_MALFORMED, "QP %#x: %s", qp->qpn, fault);
		return HERMON_SYN_LOCAL_QP_OP;
	}
	if (seg->header_len + seg->mss + VLAN_TAG_SIZE > MAX_FRAME_SIZE ||
	    wqe->data.len > MAX_LSO_SIZE || wqe->data.len / seg->mss > MAX_LSO_PACKETS)
		return HERMON_SYN_LOCAL_LENGTH;
	return HERMON_SYN_NONE;
}

enum hermon_syndrome ethernet_send(struct qp *qp, const struct send_wqe *wqe)
{
	u32 lso = wqe->lso ? be32(wqe->lso->mss_len) : 0;
	struct segment seg = {
		.header_len = FIELD_GET(HERMON_LSO_HEADER_LEN, lso),
		.mss = wqe->lso ? FIELD_GET(HERMON_LSO_MSS, lso) : wqe->data.len,
	};
	enum hermon_syndrome syndrome = check_wqe(qp, wqe, &seg);

	for (; !syndrome && (!seg.index || seg.offset < wqe->data.len); seg.index++) {
		seg.len = MIN(seg.mss, wqe->data.len - seg.offset);
		syndrome = send_frame(qp, wqe, &seg);
		seg.offset += seg.len;
	}
	return syndrome;
}
