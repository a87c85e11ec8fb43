// SPDX-License-Identifier: GPL-2.0-only
/*
 * xdp-frames RECEIVER NAMESPACE SENDER MAC [OPTION...]
 *
 * Sends test frames to MAC from the interface SENDER in the named network namespace. It fails
 * unless the interface RECEIVER gets each of them, in order, with every byte as expected. If
 * RECEIVER is "-", SENDER must be promiscuous and get replies. The frames are UDP, from 10.1.0.2 to
 * port 9 of 10.1.0.99, which nobody has. The source port starts at 1000, and rises with each burst.
 *
 *   count=N, burst=N	so many frames, and so many of them at once
 *   min=N, max=N	their lengths are spread over this range, and include both ends
 *   vlan=ID		they have a tag, which is expected to be stripped
 *   head=N, tail=N	expect what these steps of xdp-program do
 *   lost		expect none to arrive before another frame that follows them
 *   flood		send for ever, and expect nothing
 */
#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include "packet-socket.h"
#include "xdp-common.h"

#define MAX_FRAME	16384
#define TAG_SIZE	4

static int count, burst, min, max, vlan, head, tail;
static struct ether_addr destination;

static uint16_t checksum(const uint8_t *bytes, size_t len)
{
	uint32_t sum = 0;

	for (size_t at = 0; at < len; at += 2)
		sum += bytes[at] << 8 | bytes[at + 1];
	sum = (sum >> 16) + (sum & 0xffff);
	return htons(~(sum + (sum >> 16)));
}

static int make_frame(uint8_t *frame, int number)
{
	int len = min + (long)(max - min) * number / (count > 1 ? count - 1 : 1);
	struct ether_header ether = { .ether_type = htons(ETH_P_IP) };
	struct iphdr ip = {
		.version = 4, .ihl = 5, .ttl = 1, .protocol = IPPROTO_UDP,
		.tot_len = htons(len - ETH_HLEN),
		.saddr = inet_addr("10.1.0.2"), .daddr = inet_addr("10.1.0.99"),
	};
	struct udphdr udp = {
		.source = htons(1000 + number / burst), .dest = htons(9),
		.len = htons(len - ETH_HLEN - sizeof(ip)),
	};
	uint32_t state = number;

	for (int at = 0; at < len; at++) {
		state = state * 1664525 + 1013904223;
		frame[at] = state >> 24;
	}
	memcpy(ether.ether_dhost, &destination, ETH_ALEN);
	memcpy(ether.ether_shost, TEST_MAC, ETH_ALEN);
	ip.check = checksum((uint8_t *)&ip, sizeof(ip));
	memcpy(mempcpy(mempcpy(frame, &ether, ETH_HLEN), &ip, sizeof(ip)), &udp, sizeof(udp));
	return len;
}

/* A frame that is not @is_test comes from REPLY_MAC, so programs pass it. */
static void send_number(int fd, int number, bool is_test)
{
	uint16_t tag[] = { htons(ETH_P_8021Q), htons(vlan) };
	uint8_t frame[MAX_FRAME];
	int len = make_frame(frame, number);

	if (!is_test)
		memcpy(frame + ETH_ALEN, REPLY_MAC, ETH_ALEN);
	if (vlan) {
		memmove(frame + 2 * ETH_ALEN + TAG_SIZE, frame + 2 * ETH_ALEN, len - 2 * ETH_ALEN);
		memcpy(frame + 2 * ETH_ALEN, tag, TAG_SIZE);
		len += TAG_SIZE;
	}
	while (send(fd, frame, len, 0) < 0)
		if (errno != ENOBUFS)
			err(1, "send");
}

static bool has_source(const uint8_t *frame, const char *mac)
{
	return !memcmp(frame + ETH_ALEN, mac, ETH_ALEN);
}

static int receive(int fd, uint8_t *frame, int number)
{
	int len;

	do {
		if (poll(&(struct pollfd) { fd, POLLIN, 0 }, 1, TIMEOUT_MS) < 1)
			errx(1, "frame %d does not arrive", number);
		len = recv(fd, frame, MAX_FRAME, 0);
		if (len < 0)
			err(1, "recv");
	} while (!has_source(frame, TEST_MAC) && !has_source(frame, REPLY_MAC));
	return len;
}

static void expect(int fd, int number, bool is_reply)
{
	uint8_t space[MAX_FRAME] = {}, got[MAX_FRAME], *sent = space + ETH_HLEN;
	int len = make_frame(sent, number), got_len = receive(fd, got, number);
	uint8_t *wanted = sent + head;

	if (is_reply)
		make_reply(sent);
	memmove(wanted, sent, ETH_HLEN);
	len += tail - head;
	if (is_reply && len < ETH_ZLEN) {
		memset(wanted + len, 0, ETH_ZLEN - len);
		len = ETH_ZLEN;
	}
	if (got_len != len)
		errx(1, "frame %d has %d bytes, not %d", number, got_len, len);
	for (int at = 0; at < len; at++)
		if (got[at] != wanted[at])
			errx(1, "byte %d of frame %d is %#x, not %#x", at, number, got[at],
			     wanted[at]);
}

/* A socket for one protocol gets a frame only after tc has seen it, and none that is sent. */
static int open_receiver(const char *name)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = if_nametoindex(name),
	};
	int fd = socket(AF_PACKET, SOCK_RAW, 0), space = 8 << 20;

	if (fd < 0 || !address.sll_ifindex || bind(fd, (void *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &space, sizeof(space)))
		err(1, "%s", name);
	return fd;
}

int main(int argc, char **argv)
{
	bool is_reply = argc > 1 && !strcmp(argv[1], "-"), lost, flood;
	char **options = argv + 5;
	uint8_t frame[MAX_FRAME];
	int receiver = -1, sender;

	if (argc < 5 || !ether_aton_r(argv[4], &destination))
		errx(2, "usage: xdp-frames RECEIVER NAMESPACE SENDER MAC [OPTION...]");
	count = option(options, "count", 200);
	burst = option(options, "burst", 8);
	min = option(options, "min", ETH_ZLEN);
	max = option(options, "max", ETH_FRAME_LEN);
	vlan = option(options, "vlan", 0);
	head = option(options, "head", 0);
	tail = option(options, "tail", 0);
	lost = option(options, "lost", 0);
	flood = option(options, "flood", 0);

	if (!is_reply)
		receiver = open_receiver(argv[1]);
	enter_namespace(argv[2]);
	if (is_reply)
		receiver = open_receiver(argv[3]);
	sender = open_interface(argv[3]);
	for (int n = 0; flood; n = (n + 1) % count) {
		send_number(sender, n, true);
		if (n % burst == 0)
			usleep(2000);
	}
	for (int first = 0; first < count; first += burst) {
		int end = first + burst < count ? first + burst : count;

		for (int n = first; n < end; n++)
			send_number(sender, n, true);
		for (int n = first; !lost && n < end; n++)
			expect(receiver, n, is_reply);
		if (!lost)
			continue;
		send_number(sender, first, false);
		receive(receiver, frame, first);
		if (has_source(frame, TEST_MAC))
			errx(1, "a frame has arrived");
	}
	return 0;
}
