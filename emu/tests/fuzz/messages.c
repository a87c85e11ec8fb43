// SPDX-License-Identifier: GPL-2.0-only
/* The input is what a VMM sends, in pieces: a byte of length, whose low bit adds a descriptor. */
#include <sys/mman.h>

#include "../rig/test.h"
#include "emu/server/vfio.c"
#include "fuzz.h"

static struct server *listening;

void server_listen(struct server_set *set, struct server *server, const char *path)
{
	server->path = path;
	listening = server;
}

/* The copy makes the sanitizer look at every byte of the reply. */
bool server_send(struct server *server, const void *data, size_t len)
{
	static u8 reply[sizeof(struct message)];

	assert(len <= sizeof(reply));
	return memcpy(reply, data, len);
}

static void send_piece(int socket, const u8 *data, size_t len, int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(fd))];
	} control = { { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct iovec iov = { (void *)data, len };
	struct msghdr msg = {
		.msg_iov = &iov, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = fd < 0 ? 0 : sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	if (sendmsg(socket, &msg, 0) != len)
		abort();
}

void fuzz_messages(const u8 *data, size_t len)
{
	int ends[2], memory = memfd_create("guest", 0);
	const u8 *end = data + len;

	if (!listening)
		vfio_serve_card(NULL, "fuzz", &test_fabric, card_models, 0);
	if (ftruncate(memory, BIT(20)) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		abort();
	listening->client = ends[0];
	for (size_t piece; end - data > 1; data += 1 + piece) {
		piece = MIN(1 + *data / 2, end - data - 1);
		send_piece(ends[1], data + 1, piece, *data % 2 ? memory : -1);
		if (!listening->readable(listening))
			break;
	}
	listening->hung_up(listening);
	close(ends[0]);
	close(ends[1]);
	close(memory);
}
