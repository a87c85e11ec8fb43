// SPDX-License-Identifier: GPL-2.0-only
/* The control socket: splits its input into lines, and sends an answer to each. */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "emu/server/commands.h"
#include "emu/server/control.h"
#include "emu/server/server.h"
#include "emu/world.h"

#define MAX_LINE	256

struct control {
	struct server server;
	struct world *world;
	char line[MAX_LINE];
	size_t filled;
};

static bool control_answer(struct control *control)
{
	char out[CONTROL_ANSWER_SIZE] = "", text[2 * CONTROL_ANSWER_SIZE];
	const char *error = "the line is too long";

	if (control->filled < sizeof(control->line)) {
		control->line[control->filled] = '\0';
		error = control_execute(control->world, control->line, out);
	}
	control->filled = 0;
	snprintf(text, sizeof(text), "%s%s\n", error ? "error: " : "ok", error ?: out);
	return server_send(&control->server, text, strlen(text));
}

static bool control_readable(struct server *server)
{
	struct control *control = container_of(server, struct control, server);
	char bytes[MAX_LINE];
	ssize_t got = recv(server->client, bytes, sizeof(bytes), MSG_DONTWAIT);

	for (ssize_t i = 0; i < got; i++) {
		if (bytes[i] == '\n' && !control_answer(control))
			return false;
		if (bytes[i] != '\n' && control->filled < sizeof(control->line))
			control->line[control->filled++] = bytes[i];
	}
	return got > 0 || (got < 0 && errno == EAGAIN);
}

static void control_hung_up(struct server *server)
{
	container_of(server, struct control, server)->filled = 0;
}

void control_serve(struct server_set *set, const char *path, struct world *world)
{
	struct control *control = xcalloc(1, sizeof(*control));

	control->world = world;
	control->server.readable = control_readable;
	control->server.hung_up = control_hung_up;
	server_listen(set, &control->server, path);
}
