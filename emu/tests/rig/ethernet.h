/* SPDX-License-Identifier: GPL-2.0-only */
/* A card whose first port runs Ethernet, and the far end of that port's cable. */
#ifndef EMU_TEST_ETHERNET_H
#define EMU_TEST_ETHERNET_H

#include "emu/eth/frame.h"
#include "hw/eth.h"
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
void eth_qp_prepare(struct machine *m, struct test_qp *qp);
/* Makes @qp an RSS QP, whose members are the 2^@log_members QPs from @first on. */
struct hermon_rss *rss_prepare(struct machine *m, struct test_qp *qp, u32 first, u32 log_members);

/* A TCP segment from 66.9.149.187:2794 to 161.142.100.80:1766, with no checksums. */
#define TCP_HEADERS	54
void write_tcp_frame(u8 *frame, u32 len);

#endif
