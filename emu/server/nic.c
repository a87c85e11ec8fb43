// SPDX-License-Identifier: GPL-2.0-only
/*
 * A port of the Ethernet switch on a socket. In both directions, a frame is its length as a
 * big-endian dword and then its bytes, without the FCS.
 */
#include <errno.h>
#include <sys/socket.h>

#include "emu/eth/frame.h"
#include "emu/link/link.h"
#include "emu/server/nic.h"
#include "emu/server/server.h"

#define LENGTH_SIZE	4
/* QEMU sends no longer frame. Beyond MAX_FRAME_SIZE, they are read and dropped. */
#define MAX_LENGTH	(65536 + 4096)
/* Frames wait here while the client is slow, and are dropped when this is full. */
#define OUTPUT_SIZE	(4 << 20)
#define RETRY_US	500

struct nic {
	struct server server;
	struct link_port link;
	u8 input[2 * (LENGTH_SIZE + MAX_LENGTH)];
	size_t input_len;
	u8 output[OUTPUT_SIZE];
	size_t output_start, output_end;
	struct task flush;
	struct timer retry;
};

/* Never blocks, because all the cards would wait. */
static void nic_flush(struct task *task)
{
	struct nic *nic = container_of(task, struct nic, flush);
	ssize_t sent = send(nic->server.client, nic->output + nic->output_start,
			    nic->output_end - nic->output_start, MSG_NOSIGNAL | MSG_DONTWAIT);

	if (sent > 0)
		nic->output_start += sent;
	if (nic->output_start < nic->output_end && (sent >= 0 || errno == EAGAIN)) {
		timer_start(&nic->retry, RETRY_US * NS_PER_US);
		return;
	}
	nic->output_start = 0;
	nic->output_end = 0;
}

static void nic_retry(struct timer *timer)
{
	task_queue(&container_of(timer, struct nic, retry)->flush);
}

static void nic_receive(struct link_port *link, struct packet *pkt)
{
	struct nic *nic = container_of(link, struct nic, link);
	u8 *at = nic->output + nic->output_end;

	if (nic->server.client >= 0 && LENGTH_SIZE + pkt->len <= OUTPUT_SIZE - nic->output_end) {
		store_be(at, LENGTH_SIZE, pkt->len);
		memcpy(at + LENGTH_SIZE, pkt->data, pkt->len);
		nic->output_end += LENGTH_SIZE + pkt->len;
		task_queue(&nic->flush);
	}
	free(pkt);
}

static void nic_send(struct nic *nic, const u8 *data, u32 len)
{
	struct packet *pkt;

	if (len < ETH_HLEN || len > MAX_FRAME_SIZE)
		return;
	pkt = frame_alloc(len);
	memcpy(pkt->data, data, len);
	link_send(&nic->link, pkt, LINK_CAPTURE);
}

static bool nic_readable(struct server *server)
{
	struct nic *nic = container_of(server, struct nic, server);
	ssize_t got = recv(server->client, nic->input + nic->input_len,
			   sizeof(nic->input) - nic->input_len, MSG_DONTWAIT);
	size_t at = 0;

	if (got <= 0)
		return got < 0 && errno == EAGAIN;
	nic->input_len += got;
	while (nic->input_len - at >= LENGTH_SIZE) {
		u32 len = load_be(nic->input + at, LENGTH_SIZE);

		if (len > MAX_LENGTH)
			return false;
		if (nic->input_len - at < LENGTH_SIZE + len)
			break;
		nic_send(nic, nic->input + at + LENGTH_SIZE, len);
		at += LENGTH_SIZE + len;
	}
	nic->input_len -= at;
	memmove(nic->input, nic->input + at, nic->input_len);
	return true;
}

static void nic_hung_up(struct server *server)
{
	struct nic *nic = container_of(server, struct nic, server);

	nic->input_len = 0;
	nic->output_start = 0;
	nic->output_end = 0;
}

static void nic_link_changed(struct link_port *link)
{
}

void nic_serve(struct server_set *set, const char *path, struct link_port *switch_port)
{
	static const struct link_ops ops = {
		.receive = nic_receive,
		.state_changed = nic_link_changed,
		.capture = ETH_CAPTURE_FORMAT,
	};
	struct fabric *fabric = switch_port->fabric;
	struct nic *nic = xcalloc(1, sizeof(*nic));

	nic->link = (struct link_port) { .ops = &ops, .fabric = fabric, .enabled = true };
	task_init(&nic->flush, fabric->loop, nic_flush);
	timer_init(&nic->retry, fabric->loop, nic_retry);
	link_connect(&nic->link, switch_port);
	nic->server.readable = nic_readable;
	nic->server.hung_up = nic_hung_up;
	server_listen(set, &nic->server, path);
}
