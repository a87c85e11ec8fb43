// SPDX-License-Identifier: GPL-2.0-only
/* The relay: many local sockets on one side, the port to the other host on the other. */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "peer.h"

/*
 * A session has at most four frames under way in one direction, and the port
 * queues 128, so the two relays never wait for each other. Further sessions
 * wait their turn in the listener's backlog.
 */
#define MAX_SESSIONS	32
#define OPEN_TRIES	600
#define OPEN_PAUSE_US	100000

enum { PORT = MAX_SESSIONS, LISTENER, NUM_FDS };

static struct pollfd fds[NUM_FDS];
/* Never used twice, so that a late frame cannot reach the slot's next session. */
static uint32_t session_ids[MAX_SESSIONS];

bool frame_send(int sock, const struct frame *frame)
{
	return send(sock, frame, FRAME_HEADER + frame->len, MSG_NOSIGNAL) > 0;
}

bool frame_receive(int sock, struct frame *frame)
{
	ssize_t got = recv(sock, frame, sizeof(*frame), 0);

	/* If the other end left frames unread, one error comes ahead of its last words. */
	if (got < 0)
		got = recv(sock, frame, sizeof(*frame), 0);
	return got > 0;
}

static struct sockaddr_un address_of(const char *host)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/run/lab-peer.%s", host);
	return address;
}

int peer_connect(const char *host)
{
	struct sockaddr_un address = address_of(host);
	int sock = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	if (connect(sock, (const struct sockaddr *)&address, sizeof(address)))
		errx(PEER_FAILED, "works only on the first host, in a run that has the host %s",
		     host);
	return sock;
}

static int listen_for_clients(const char *host)
{
	struct sockaddr_un address = address_of(host);
	int sock = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	if (bind(sock, (const struct sockaddr *)&address, sizeof(address)) ||
	    listen(sock, SOMAXCONN))
		err(PEER_FAILED, "%s", address.sun_path);
	return sock;
}

/* A free slot has the id 0. */
static int find_slot(uint32_t id)
{
	for (int slot = 0; slot < MAX_SESSIONS; slot++)
		if (session_ids[slot] == id)
			return slot;
	return -1;
}

static void set_slot(int slot, uint32_t id, int sock)
{
	if (fds[slot].fd >= 0)
		close(fds[slot].fd);
	fds[slot].fd = sock;
	fds[slot].revents = 0;
	session_ids[slot] = id;
}

static void port_read(void *buf, size_t len)
{
	for (ssize_t got; len; len -= got, buf += got) {
		got = read(fds[PORT].fd, buf, len);
		if (got <= 0)
			errx(PEER_FAILED, "the link to the other host broke");
	}
}

static void port_write(const struct frame *frame)
{
	ssize_t len = FRAME_HEADER + frame->len;

	if (write(fds[PORT].fd, frame, len) != len)
		err(PEER_FAILED, "cannot write to the other host");
}

static int start_session(uint32_t id)
{
	int slot = find_slot(0), pair[2];
	pid_t pid;

	if (slot < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		errx(PEER_FAILED, "no room for a session");
	set_slot(slot, id, pair[0]);
	pid = fork();
	if (!pid) {
		for (int i = 0; i < NUM_FDS; i++)
			close(fds[i].fd);
		signal(SIGCHLD, SIG_DFL);
		exit(session_serve(pair[1]));
	}
	close(pair[1]);
	return slot;
}

static void from_port(void)
{
	struct frame frame;
	int slot;

	port_read(&frame, FRAME_HEADER);
	if (frame.len > MAX_PAYLOAD)
		errx(PEER_FAILED, "the other host sent a broken frame");
	port_read(frame.payload, frame.len);
	slot = frame.type == FRAME_START ? start_session(frame.session) : find_slot(frame.session);
	if (slot < 0)
		return;
	if (frame.type == FRAME_CLOSE)
		set_slot(slot, 0, -1);
	else
		frame_send(fds[slot].fd, &frame);
}

static void from_session(int slot)
{
	struct frame frame;

	if (!frame_receive(fds[slot].fd, &frame))
		frame = (struct frame) { .type = FRAME_CLOSE };
	frame.session = session_ids[slot];
	port_write(&frame);
	if (frame.type == FRAME_CLOSE)
		set_slot(slot, 0, -1);
}

/* Returns to the caller's parent as soon as clients can connect. */
void relay(const char *port_path, const char *host)
{
	uint32_t last_id = 0;

	for (int i = 0; i < NUM_FDS; i++)
		fds[i] = (struct pollfd) { .fd = -1, .events = POLLIN };
	fds[PORT].fd = open(port_path, O_RDWR);
	if (fds[PORT].fd < 0)
		err(PEER_FAILED, "%s", port_path);
	/* A port appears before QEMU has opened its end, and until then it reads as hung up. */
	for (int tries = 0; tries < OPEN_TRIES; tries++) {
		if (!poll(&fds[PORT], 1, 0) || !(fds[PORT].revents & POLLHUP))
			break;
		usleep(OPEN_PAUSE_US);
	}
	if (host)
		fds[LISTENER].fd = listen_for_clients(host);
	if (daemon(true, true))
		err(PEER_FAILED, "daemon");
	signal(SIGCHLD, SIG_IGN);

	while (poll(fds, find_slot(0) < 0 ? LISTENER : NUM_FDS, -1) > 0) {
		if (fds[PORT].revents)
			from_port();
		for (int slot = 0; slot < MAX_SESSIONS; slot++)
			if (fds[slot].revents)
				from_session(slot);
		if (fds[LISTENER].revents)
			set_slot(find_slot(0), ++last_id, accept(fds[LISTENER].fd, NULL, NULL));
		fds[LISTENER].revents = 0;
	}
	err(PEER_FAILED, "poll");
}
