/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The probe is a port at the far end of a cable. It keeps what it receives and
 * sends what a test makes up, so it can play a faulty peer or a subnet manager.
 */
#ifndef EMU_TEST_PROBE_H
#define EMU_TEST_PROBE_H

#include "emu/ib/lrh.h"
#include "emu/ib/subnet.h"
#include "queues.h"

#define CARD_LID	1		/* a second card has the next */
#define SWITCH_LID	5
#define PROBE_LID	9
#define PROBE_QPN	0x4242
#define PROBE_PORT	3		/* on the switch, whose ports 1 and 2 are for cards */

/* Stands for the switch where a machine's agents could be asked. */
#define THE_SWITCH	NULL

#define HEADERS(...)	(&(struct headers) { __VA_ARGS__ })

void probe_attach(struct ib_port *port);
/* Fields of @h that are zero get the usual LIDs and P_Key. */
void probe_queue(struct headers *h, const void *payload, u32 len);
/* The same, and then lets the packet arrive. */
void probe_send(struct headers *h, const void *payload, u32 len);
/* The same, for that QP and from the peer that probe_connect() gave it. */
void inject(struct test_qp *qp, struct headers *h, const void *payload, u32 len);
void inject_ack(struct test_qp *qp, u32 psn, u8 syndrome);
/* The oldest packet, or NULL. It lasts until the next call. */
const struct headers *probe_take(void);
unsigned int probe_drain(void);
const struct headers *expect_packet(u8 opcode, u32 psn, u32 len);
void expect_ack(u32 psn, u8 syndrome);

struct mad mad_request(u8 class, u8 method, u16 attribute, u32 modifier);
/* A request along the first @hops of its path, as it leaves the probe. */
struct mad directed_request(u8 method, u16 attribute, u32 modifier, u8 hops);
void probe_send_mad(const struct mad *mad, u16 dlid);
struct mad expect_mad(void);
/* Asks a card by MAD_IFC, or the switch by directed route. Returns the MAD's status. */
u16 agent_ask(struct machine *m, struct mad *mad);
/* @data has SMP_DATA_SIZE bytes, and gets the answer. */
u16 smp(struct machine *m, u8 method, u16 attribute, u32 modifier, void *data);
/* PortInfo, ready to be set again without a change of state. */
struct port_info port_info_of(struct machine *m, unsigned int port);
u16 port_move(struct machine *m, unsigned int port, enum port_state state);
void port_set_lid(struct machine *m, unsigned int port, u16 lid);
void port_activate(struct machine *m, unsigned int port);

/* A running card whose first port is active, and cabled to the probe. */
struct machine *machine_with_probe(void);
void probe_connect(struct test_qp *qp);
/* All that, and one QP in RTS. */
struct machine *qp_with_probe(struct test_qp *qp, enum hermon_service service);

/* A switch with the probe on it. Then cards, and last the forwarding table. */
struct ib_node *switch_with_probe(void);
struct machine *machine_on_switch(struct ib_node *sw, unsigned int index);
void switch_program(void);

/* The nodes of switch_with_probe() or of subnet_with_probe(). */
extern struct subnet test_subnet;
/* Builds the topology in @text, and cables the probe to that port of that node. */
void subnet_with_probe(const char *text, unsigned int index, unsigned int port);

#endif
