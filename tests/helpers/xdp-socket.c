// SPDX-License-Identifier: GPL-2.0-only
/*
 * xdp-socket INTERFACE QUEUE MAP [OPTION...]
 *
 * Puts an AF_XDP socket in the pinned MAP, prints "ready", and sends each frame back as a reply.
 * After SIGTERM it prints how many it has received, and fails unless all that it has sent have
 * been given back, in order.
 *
 *   copy		have the kernel copy frames; otherwise the driver must not
 *   either		leave that choice to the kernel
 *   frames=N, size=N	so many frames, of that many bytes
 *   headroom=N		in each frame
 *   tail=N		change the length of each reply
 *   hints		print the struct hints before each frame
 *   sink		send nothing, and never sleep on the socket
 *   no-wakeup		do not use XDP_USE_NEED_WAKEUP, and never wake the receive ring
 *   busy		busy-poll
 */
#include <err.h>
#include <errno.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "xdp-common.h"

/* No ring can overflow, since there are at most this many frames. */
#define ENTRIES		4096
#define PAUSE_US	100
#define LAST_TRIES	10000

struct ring {
	uint32_t *producer, *consumer;
	void *entries;
};

static struct ring fill, completion, rx, tx;
static atomic_int stopped;
static int fd, size, tail;
static bool hints, sink;
static uint8_t *memory;

static void stop(int signal)
{
	stopped = signal;
}

static void set_option(int level, int name, int value)
{
	if (setsockopt(fd, level, name, &value, sizeof(value)))
		err(1, "option %d", name);
}

static struct ring map_ring(int name, off_t place, const struct xdp_ring_offset *offsets)
{
	bool has_lengths = name == XDP_RX_RING || name == XDP_TX_RING;
	size_t stride = has_lengths ? sizeof(struct xdp_desc) : sizeof(uint64_t);
	void *start;

	set_option(SOL_XDP, name, ENTRIES);
	start = mmap(NULL, offsets->desc + ENTRIES * stride, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		     place);
	if (start == MAP_FAILED)
		err(1, "mmap");
	return (struct ring) {
		start + offsets->producer, start + offsets->consumer, start + offsets->desc,
	};
}

static bool has_entry(const struct ring *ring)
{
	return __atomic_load_n(ring->producer, __ATOMIC_ACQUIRE) != *ring->consumer;
}

static void advance(uint32_t *counter)
{
	__atomic_store_n(counter, *counter + 1, __ATOMIC_RELEASE);
}

static struct xdp_desc *desc_at(const struct ring *ring, uint32_t counter)
{
	return (struct xdp_desc *)ring->entries + counter % ENTRIES;
}

static uint64_t *address_at(const struct ring *ring, uint32_t counter)
{
	return (uint64_t *)ring->entries + counter % ENTRIES;
}

static void offer(uint64_t address)
{
	*address_at(&fill, *fill.producer) = address - address % size;
	advance(fill.producer);
}

static void open_socket(const char *interface, int queue, char **options)
{
	int frames = option(options, "frames", 2048);
	struct xdp_umem_reg umem = {
		.len = frames * size, .chunk_size = size,
		.headroom = option(options, "headroom", 0),
	};
	struct sockaddr_xdp address = {
		.sxdp_family = AF_XDP,
		.sxdp_flags = (option(options, "copy", 0) ? XDP_COPY :
			       option(options, "either", 0) ? 0 : XDP_ZEROCOPY) |
			      (option(options, "no-wakeup", 0) ? 0 : XDP_USE_NEED_WAKEUP),
		.sxdp_ifindex = if_nametoindex(interface),
		.sxdp_queue_id = queue,
	};
	struct xdp_mmap_offsets offsets;

	memory = mmap(NULL, umem.len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	umem.addr = (uintptr_t)memory;
	fd = socket(AF_XDP, SOCK_RAW, 0);
	if (fd < 0 || setsockopt(fd, SOL_XDP, XDP_UMEM_REG, &umem, sizeof(umem)) ||
	    getsockopt(fd, SOL_XDP, XDP_MMAP_OFFSETS, &offsets, &(socklen_t) { sizeof(offsets) }))
		err(1, "AF_XDP");
	fill = map_ring(XDP_UMEM_FILL_RING, XDP_UMEM_PGOFF_FILL_RING, &offsets.fr);
	completion = map_ring(XDP_UMEM_COMPLETION_RING, XDP_UMEM_PGOFF_COMPLETION_RING,
			      &offsets.cr);
	rx = map_ring(XDP_RX_RING, XDP_PGOFF_RX_RING, &offsets.rx);
	tx = map_ring(XDP_TX_RING, XDP_PGOFF_TX_RING, &offsets.tx);
	for (int n = 0; n < frames; n++)
		offer(n * size);
	if (option(options, "busy", 0)) {
		set_option(SOL_SOCKET, SO_PREFER_BUSY_POLL, 1);
		set_option(SOL_SOCKET, SO_BUSY_POLL, 20);
		set_option(SOL_SOCKET, SO_BUSY_POLL_BUDGET, 256);
	}
	if (bind(fd, (void *)&address, sizeof(address)))
		err(1, "bind");
}

static void join_map(const char *path, int queue)
{
	union bpf_attr attr;

	cleared(&attr)->map_fd = open_pinned(path);
	attr.key = (uintptr_t)&queue;
	attr.value = (uintptr_t)&fd;
	if (bpf(BPF_MAP_UPDATE_ELEM, &attr))
		err(1, "%s", path);
}

static void print_hints(const uint8_t *frame)
{
	struct hints h;

	memcpy(&h, frame - sizeof(h), sizeof(h));
	printf("hash %d %08x %#x time %d %lu tag %d %#x %u\n", h.hash_error, h.hash, h.hash_type,
	       h.ns_error, h.ns, h.tag_error, be16toh(h.tag_protocol), h.tag);
}

static void receive_frames(void)
{
	for (; has_entry(&rx); advance(rx.consumer)) {
		struct xdp_desc desc = *desc_at(&rx, *rx.consumer);

		if (hints)
			print_hints(memory + desc.addr);
		if (sink) {
			offer(desc.addr);
			continue;
		}
		make_reply(memory + desc.addr);
		desc.len += tail;
		*desc_at(&tx, *tx.producer) = desc;
		advance(tx.producer);
	}
}

/* Returns true if every frame that has been sent is back. */
static bool send_frames(void)
{
	if (*completion.consumer == *tx.producer)
		return true;
	/* This fails while the interface is down, or if the kernel wants to be called again. */
	if (sendto(fd, NULL, 0, MSG_DONTWAIT, NULL, 0) && errno != ENETDOWN && errno != EAGAIN)
		err(1, "sendto");
	for (; has_entry(&completion); advance(completion.consumer)) {
		uint64_t address = *address_at(&completion, *completion.consumer);

		if (*completion.consumer == *tx.producer ||
		    address != desc_at(&tx, *completion.consumer)->addr)
			errx(1, "completion %u is wrong", *completion.consumer);
		/* If the card has not read the frame yet, its receiver will notice this. */
		memset(memory + address, 0xee, 32);
		offer(address);
	}
	return *completion.consumer == *tx.producer;
}

int main(int argc, char **argv)
{
	char **options = argv + 4;
	bool sleeps;

	if (argc < 4)
		errx(2, "usage: xdp-socket INTERFACE QUEUE MAP [OPTION...]");
	size = option(options, "size", 2048);
	tail = option(options, "tail", 0);
	hints = option(options, "hints", 0);
	sink = option(options, "sink", 0);
	sleeps = !sink && !option(options, "no-wakeup", 0);
	signal(SIGTERM, stop);
	setlinebuf(stdout);
	open_socket(argv[1], atoi(argv[2]), options);
	join_map(argv[3], atoi(argv[2]));
	puts("ready");

	while (!stopped) {
		receive_frames();
		if (!send_frames() || !sleeps)
			usleep(PAUSE_US);
		else
			poll(&(struct pollfd) { fd, POLLIN, 0 }, 1, 1000);
	}
	for (int tries = 0; !send_frames(); tries++) {
		if (tries == LAST_TRIES)
			errx(1, "%u frames are not back", *tx.producer - *completion.consumer);
		usleep(PAUSE_US);
	}
	printf("received %u\n", *rx.consumer);
	return 0;
}
