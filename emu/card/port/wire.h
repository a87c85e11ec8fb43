/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Framing: all that the transports need from the link layer of a QP's port.
 *
 * The transports deal in the BTH and what follows it, and reach the port only through these calls.
 * Behind them, the type of the port chooses between InfiniBand and RoCE.
 */
#ifndef EMU_CARD_PORT_WIRE_H
#define EMU_CARD_PORT_WIRE_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/ib/headers.h"
#include "emu/ib/port.h"
#include "emu/link/packet.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/**
 * wire_headers() - start the headers of a packet from a QP
 * @qp: the QP
 * @h: receives the addresses of the primary path, the P_Key, the destination QP and the transport
 *   bits of the opcode. The rest is zeroed for the caller to fill in.
 */
void wire_headers(const struct qp *qp, struct headers *h);

/* Replaces the addresses in @h with those of a UD WQE. */
void wire_address_datagram(const struct qp *qp, const struct hermon_ud_seg *ud, struct headers *h);

/**
 * wire_build() - build a packet for the QP's port, apart from its payload
 * @qp: the QP
 * @h: the packet's headers
 * @len: bytes of payload
 * @payload: returns where the caller must put the payload
 *
 * Return: the packet, for wire_send() or free().
 */
struct packet *wire_build(const struct qp *qp, const struct headers *h, u32 len, u8 **payload);

/* Counts the packet, and sends it or loops it back. The caller no longer owns @pkt. */
void wire_send(struct qp *qp, struct packet *pkt);
/* Sends a WQE of an MLX QP, whose data is a whole packet with headers that software built. */
enum hermon_syndrome wire_send_raw(struct qp *qp, const struct send_wqe *wqe);

/* Parses a packet, passes it to card->receive if it is addressed to this port, and frees it. */
void wire_receive(struct ib_port *port, struct packet *pkt);
/* Whether a packet that arrived on @port came from the far end of @path. */
bool wire_came_by(const struct card *card, const struct hermon_path *path, unsigned int port,
		  const struct headers *h);
/* Returns the index of the P_Key that admits the packet to this QP, or -1. */
int wire_check_pkey(struct qp *qp, const struct headers *h);
/* Counts a bad key and tells the SM. @trap is TRAP_BAD_PKEY or TRAP_BAD_QKEY. */
void wire_report_bad_key(struct qp *qp, u16 trap, const struct headers *h);
/* Adds the packet's link-layer addresses to a receive CQE. */
void wire_describe_source(const struct qp *qp, const struct headers *h, struct hermon_cqe *cqe);
/* These add a packet to the QP's counter set. */
void wire_count_sent(struct qp *qp, const struct packet *pkt);
void wire_count_received(struct qp *qp, const struct packet *pkt);
/* Counts a datagram that is dropped because no receive WQE is posted. */
void wire_count_drop(struct qp *qp, const struct headers *h);

#endif
