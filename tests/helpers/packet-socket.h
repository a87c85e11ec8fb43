/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw sockets on two interfaces, one of them in another network namespace. */
#ifndef TESTS_PACKET_SOCKET_H
#define TESTS_PACKET_SOCKET_H

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ether.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT_MS	10000
#define BROADCAST	"ff:ff:ff:ff:ff:ff"

static inline int open_interface(const char *name)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ALL),
		.sll_ifindex = if_nametoindex(name),
	};
	int fd = socket(AF_PACKET, SOCK_RAW, 0), on = 1;

	if (fd < 0 || !address.sll_ifindex || bind(fd, (void *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &on, sizeof(on)))
		err(1, "%s", name);
	return fd;
}

static inline void enter_namespace(const char *name)
{
	char *path;

	if (asprintf(&path, "/run/netns/%s", name) < 0 || setns(open(path, O_RDONLY), CLONE_NEWNET))
		err(1, "%s", name);
}

/* A @vlan of 0 means no tag. */
static inline void send_frame(int fd, const char *mac, int vlan, int type)
{
	uint16_t frame[ETH_ZLEN] = { [3] = htons(0x0200), [5] = htons(0xfe) };
	uint16_t *at = &frame[ETH_ALEN];

	if (!ether_aton_r(mac, (void *)frame))
		errx(1, "%s is no MAC address", mac);
	if (vlan) {
		*at++ = htons(ETH_P_8021Q);
		*at++ = htons(vlan);
	}
	*at = htons(type);
	if (send(fd, frame, sizeof(frame), 0) < 0)
		err(1, "send");
}

struct arrival {
	int type;
	int vlan;			/* the kernel has taken the tag out of the frame */
	struct timespec stamps[3];	/* of SO_TIMESTAMPING; the last is the card's */
};

/* @flags is 0, or MSG_ERRQUEUE for the timestamp of a frame that was sent. */
static inline struct arrival receive_frame(int fd, int flags)
{
	struct arrival arrival = {};
	struct ether_header header;
	char control[512];
	struct msghdr message = {
		.msg_iov = &(struct iovec) { &header, sizeof(header) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};

	if (poll(&(struct pollfd) { fd, flags ? 0 : POLLIN, 0 }, 1, TIMEOUT_MS) < 1)
		errx(1, "nothing arrives");
	if (recvmsg(fd, &message, flags) < 0)
		err(1, "recvmsg");
	for (struct cmsghdr *c = CMSG_FIRSTHDR(&message); c; c = CMSG_NXTHDR(&message, c)) {
		if (c->cmsg_level == SOL_PACKET && c->cmsg_type == PACKET_AUXDATA)
			arrival.vlan = ((struct tpacket_auxdata *)CMSG_DATA(c))->tp_vlan_tci;
		if (c->cmsg_level == SOL_SOCKET && c->cmsg_type == SO_TIMESTAMPING)
			memcpy(arrival.stamps, CMSG_DATA(c), sizeof(arrival.stamps));
	}
	arrival.type = ntohs(header.ether_type);
	return arrival;
}

#endif
