/* SPDX-License-Identifier: GPL-2.0-only */
/* Unix sockets that serve one client at a time, and the main loop that waits on them. */
#ifndef EMU_SERVER_SERVER_H
#define EMU_SERVER_SERVER_H

#include "emu/base/loop.h"

/**
 * struct server - a listening socket and its client
 * @readable: called when the client has sent something; returns false to hang up
 * @hung_up: called once the connection is closed
 * @client: the connection, or -1
 * @path: of the socket
 * @listener: the listening socket
 * @link: in its server_set
 */
struct server {
	bool (*readable)(struct server *server);
	void (*hung_up)(struct server *server);
	int client;

	const char *path;
	int listener;

	SLIST_ENTRY(server) link;
};

/* All of a program's servers. It starts zeroed, and must stay valid while exit() runs. */
struct server_set {
	SLIST_HEAD(, server) servers;
	size_t count;
};

/* Ends the program if it cannot listen. The socket is removed at exit. */
void server_listen(struct server_set *set, struct server *server, const char *path);
/* Returns false unless the client has taken all of @data. */
bool server_send(struct server *server, const void *data, size_t len);
/* Serves the sockets and runs @loop in real time, until SIGINT or SIGTERM. */
void server_run(struct server_set *set, struct loop *loop);

#endif
