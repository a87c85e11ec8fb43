/* SPDX-License-Identifier: GPL-2.0-only */
/* A card whose first port runs Ethernet, and the far end of that port's cable. */
#ifndef EMU_TEST_ETHERNET_H
#define EMU_TEST_ETHERNET_H

#include "emu/eth/frame.h"
#include "hw/flow.h"
#include "hw/roce.h"
#include "queues.h"

#define MAX_FRAME	1526

/* One end of an Ethernet cable, which keeps what it receives. */
struct tap {
	struct link_port link;
	unsigned int frames;		/* how many have arrived */
	u8 last[MAX_FRAME_SIZE];
	u32 last_len;
};

/* A tap lasts until its test ends. */
struct tap *tap_attach(struct link_port *port);
void tap_send(struct tap *tap, const void *frame, u32 len);

u8 set_eth(struct machine *m, enum hermon_eth_setting setting, const void *in, size_t len);
/* A running card with A0 steering. Its first port supports both types, and is still closed. */
struct machine *machine_with_tap(struct tap **tap);
/* Opens that port, and has all its frames steered to @qpn. */
void open_ethernet(struct machine *m, u32 qpn);
/* Opens that port for RoCE, with one MAC address and these GIDs: v1, v2 on IPv4 and v2 on IPv6. */
extern const struct hermon_roce_addr roce_gids[3];
void open_roce(struct machine *m);
/* The QP's peer has the QP's own GID, and is behind the tap. */
void roce_qp_prepare(struct machine *m, struct test_qp *qp, enum hermon_service service,
		     enum hermon_roce_version version);
/* Copies the tap's last frame, addressed to the port that sent it, and returns its length. */
u32 reflect_last_frame(const struct tap *tap, u8 *frame);

/* A running card with managed steering. Its first port is open, as by open_roce(). */
struct machine *machine_with_rules(struct tap **tap);

struct test_rule {
	struct hermon_rule_header header;
	struct hermon_eth_layer eth;
	struct hermon_ipv4_layer ip;
	struct hermon_l4_layer tcp;
};

/* A rule for the frames of write_tcp_frame(). */
struct test_rule tcp_rule(u32 qpn, u16 priority);
u8 attach_rule(struct machine *m, const struct test_rule *rule);

/* For storms: neither minds a refusal. */
void try_command(struct machine *m, u16 opcode, u8 op_mod, u32 in_mod, u64 in);
void try_restart(struct test_qp *qp, bool mutated);

void eth_qp_prepare(struct machine *m, struct test_qp *qp);
/* Makes @qp an RSS QP, whose members are the 2^@log_members QPs from @first on. */
struct hermon_rss *rss_prepare(struct machine *m, struct test_qp *qp, u32 first, u32 log_members);

/* A TCP segment from 66.9.149.187:2794 to 161.142.100.80:1766, with no checksums. */
#define TCP_HEADERS	54
void write_tcp_frame(u8 *frame, u32 len);

#endif
