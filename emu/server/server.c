// SPDX-License-Identifier: GPL-2.0-only
/* Listening, accepting and the main loop. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "emu/base/loop.h"
#include "emu/server/server.h"

static void remove_sockets(int status, void *arg)
{
	struct server_set *set = arg;
	struct server *server;

	SLIST_FOREACH(server, &set->servers, link)
		unlink(server->path);
}

/* Removes a socket that a killed run has left behind. A live socket, or any other file, stays. */
static void remove_if_stale(const struct sockaddr_un *addr)
{
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	struct stat st;

	if (!lstat(addr->sun_path, &st) && S_ISSOCK(st.st_mode) &&
	    connect(probe, (const struct sockaddr *)addr, sizeof(*addr)) && errno == ECONNREFUSED)
		unlink(addr->sun_path);
	close(probe);
}

void server_listen(struct server_set *set, struct server *server, const char *path)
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
	if (!set->count++)
		on_exit(remove_sockets, set);
	SLIST_INSERT_HEAD(&set->servers, server, link);
}

bool server_send(struct server *server, const void *data, size_t len)
{
	return send(server->client, data, len, MSG_NOSIGNAL) == (ssize_t)len;
}

static void serve(struct server *server)
{
	/* Without a timeout, a client that has stopped reading would block all the cards. */
	const struct timeval send_timeout = { .tv_sec = 2 };

	if (server->client < 0) {
		server->client = accept(server->listener, NULL, NULL);
		setsockopt(server->client, SOL_SOCKET, SO_SNDTIMEO, &send_timeout,
			   sizeof(send_timeout));
	} else if (!server->readable(server)) {
		close(server->client);
		server->client = -1;
		server->hung_up(server);
	}
}

static void update_time(struct loop *loop)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	loop->now = now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Returns a descriptor that becomes readable on SIGINT or SIGTERM. */
static int open_stop_signals(void)
{
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, 0);
	if (fd < 0)
		err(EXIT_FAILURE, "signalfd");
	return fd;
}

void server_run(struct server_set *set, struct loop *loop)
{
	struct pollfd *fds = xcalloc(set->count + 1, sizeof(*fds)), *stop = &fds[set->count];
	struct server *server;

	*stop = (struct pollfd) { .fd = open_stop_signals(), .events = POLLIN };
	/* A VMM could pass a broken pipe as an interrupt's eventfd. */
	signal(SIGPIPE, SIG_IGN);

	update_time(loop);
	while (!stop->revents) {
		u64 wait = loop_step(loop);
		struct timespec timeout = { wait / NS_PER_S, wait % NS_PER_S };
		struct pollfd *fd = fds;

		SLIST_FOREACH(server, &set->servers, link) {
			fd->fd = server->client < 0 ? server->listener : server->client;
			fd++->events = POLLIN;
		}
		if (ppoll(fds, set->count + 1, wait == LOOP_IDLE ? NULL : &timeout, NULL) < 0 &&
		    errno != EINTR)
			err(EXIT_FAILURE, "ppoll");
		update_time(loop);
		fd = fds;
		SLIST_FOREACH(server, &set->servers, link)
			if (fd++->revents)
				serve(server);
	}
	close(stop->fd);
	free(fds);
}
