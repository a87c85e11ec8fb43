/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * lab-peer runs commands on the other hosts. Each command is a session between two
 * processes, one on the first host and one on the other. For each pair of hosts, a
 * relay on either carries the frames of all sessions over one virtio-serial port.
 */
#ifndef LAB_PEER_H
#define LAB_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As rsh and ssh do, to tell their own failures from the command's. */
#define PEER_FAILED	255
#define MAX_PAYLOAD	16384

enum frame_type {
	FRAME_START,	/* the command's words, each with its NUL */
	FRAME_DATA,	/* for stream @arg; an empty one ends the stream */
	FRAME_MORE,	/* stream @arg may send its next FRAME_DATA */
	FRAME_EXIT,	/* @arg is the exit status */
	FRAME_CLOSE,	/* between relays: the session's process has gone */
};

struct frame {
	uint32_t session;
	uint8_t type, arg;
	uint16_t len;
	char payload[MAX_PAYLOAD];
};

#define FRAME_HEADER	offsetof(struct frame, payload)

/* relay.c */
int peer_connect(const char *host);
/* On the first host, @host is the one that the port leads to. On the others it is NULL. */
void relay(const char *port_path, const char *host);
bool frame_send(int sock, const struct frame *frame);
bool frame_receive(int sock, struct frame *frame);

/* session.c */
int session_serve(int sock);

#endif
