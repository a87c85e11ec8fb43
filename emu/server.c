// SPDX-License-Identifier: GPL-2.0-only
/* Listening, accepting and the main loop. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"
#include "server.h"

static SLIST_HEAD(, server) servers;
static size_t num_servers;
static sig_atomic_t stopping;

static void remove_sockets(void)
{
	struct server *server;

	SLIST_FOREACH(server, &servers, link)
		unlink(server->path);
}

/* A socket that nobody listens on is left over from a killed run. Anything else stays. */
static void remove_if_stale(const struct sockaddr_un *addr)
{
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	struct stat st;

	if (!lstat(addr->sun_path, &st) && S_ISSOCK(st.st_mode) &&
	    connect(probe, (const struct sockaddr *)addr, sizeof(*addr)) && errno == ECONNREFUSED)
		unlink(addr->sun_path);
	close(probe);
}

void server_listen(struct server *server, const char *path)
{
	struct sockaddr_un addr = { .sun_family = AF_UNIX };

	if (!*path || strlen(path) >= sizeof(addr.sun_path))
		errx(EXIT_FAILURE, "'%s': a socket's path has 1 to %zu bytes", path,
		     sizeof(addr.sun_path) - 1);
	memcpy(addr.sun_path, path, strlen(path));
	remove_if_stale(&addr);
	server->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	if (server->listener < 0 ||
	    bind(server->listener, (struct sockaddr *)&addr, sizeof(addr)) ||
	    listen(server->listener, 1))
		err(EXIT_FAILURE, "cannot listen on %s", path);

	server->path = path;
	server->client = -1;
	if (!num_servers++)
		atexit(remove_sockets);
	SLIST_INSERT_HEAD(&servers, server, link);
}

bool server_send(struct server *server, const void *data, size_t len)
{
	return send(server->client, data, len, MSG_NOSIGNAL) == (ssize_t)len;
}

static void serve(struct server *server)
{
	/* One client that has stopped reading must not stop the other cards for good. */
	const struct timeval patience = { .tv_sec = 2 };

	if (server->client < 0) {
		server->client = accept(server->listener, NULL, NULL);
		setsockopt(server->client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	} else if (!server->readable(server)) {
		close(server->client);
		server->client = -1;
		server->hung_up(server);
	}
}

static void stop(int signal)
{
	stopping = 1;
}

static void update_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	loop_set_time(now.tv_sec * NS_PER_S + now.tv_nsec);
}

void server_run(void)
{
	struct pollfd *fds = xcalloc(num_servers, sizeof(*fds));
	sigset_t blocked, while_waiting;
	struct server *server;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGINT);
	sigaddset(&blocked, SIGTERM);
	sigprocmask(SIG_BLOCK, &blocked, &while_waiting);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	/* A client chooses the descriptors that interrupts are written to. */
	signal(SIGPIPE, SIG_IGN);

	update_time();
	while (!stopping) {
		u64 wait = loop_step();
		struct timespec timeout = { wait / NS_PER_S, wait % NS_PER_S };
		struct pollfd *fd = fds;

		SLIST_FOREACH(server, &servers, link) {
			fd->fd = server->client < 0 ? server->listener : server->client;
			fd++->events = POLLIN;
		}
		if (ppoll(fds, num_servers, wait == LOOP_IDLE ? NULL : &timeout,
			  &while_waiting) < 0 && errno != EINTR)
			err(EXIT_FAILURE, "ppoll");
		update_time();
		fd = fds;
		SLIST_FOREACH(server, &servers, link)
			if (fd++->revents)
				serve(server);
	}
	free(fds);
}
