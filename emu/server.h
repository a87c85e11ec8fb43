/* SPDX-License-Identifier: GPL-2.0-only */
/* Unix sockets that serve one client at a time, and the loop that waits on them. */
#ifndef EMU_SERVER_H
#define EMU_SERVER_H

#include "util.h"

struct server {
	/* Called when the client has sent something. False hangs up. */
	bool (*readable)(struct server *server);
	void (*hung_up)(struct server *server);
	int client;			/* -1 while there is none */

	const char *path;
	int listener;

	SLIST_ENTRY(server) link;
};

/* Ends the program if it cannot. The socket is removed at exit. */
void server_listen(struct server *server, const char *path);
bool server_send(struct server *server, const void *data, size_t len);
/* Runs sockets, tasks and timers until SIGINT or SIGTERM. */
void server_run(void);

#endif
