// SPDX-License-Identifier: GPL-2.0-only
/*
 * timestamps INTERFACE NAMESPACE PEER
 *
 * Turns the interface's timestamps on, and exchanges frames with PEER in the named network
 * namespace. Each stamp must lie between two readings of /dev/ptp0, and a tag must not get lost
 * under a stamp. The interface must have VLAN 100.
 */
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <time.h>

#include "packet-socket.h"

#define VLAN		100
#define FD_TO_CLOCK(fd)	(~(fd) * 8 + 3)

static clockid_t card_clock;

static int64_t to_ns(struct timespec time)
{
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int64_t now(void)
{
	struct timespec time;

	if (clock_gettime(card_clock, &time))
		err(1, "/dev/ptp0");
	return to_ns(time);
}

static void check_stamp(const char *what, int64_t before, struct arrival frame)
{
	int64_t stamp = to_ns(frame.stamps[2]), after = now();

	if (stamp < before || stamp > after)
		errx(1, "%s at %ld, which is not between %ld and %ld", what, stamp, before, after);
}

static void set_timestamps(int fd, const char *name, int tx_type, int rx_filter)
{
	struct hwtstamp_config config = { 0, tx_type, rx_filter };
	struct ifreq request = { .ifr_data = (void *)&config };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	if (ioctl(fd, SIOCSHWTSTAMP, &request))
		err(1, "SIOCSHWTSTAMP");
}

int main(int argc, char **argv)
{
	int wanted = SOF_TIMESTAMPING_TX_HARDWARE | SOF_TIMESTAMPING_RX_HARDWARE |
		     SOF_TIMESTAMPING_RAW_HARDWARE, own, peer;
	struct arrival frame;
	int64_t before;

	if (argc != 4)
		errx(2, "usage: timestamps INTERFACE NAMESPACE PEER");
	card_clock = FD_TO_CLOCK(open("/dev/ptp0", O_RDONLY));
	own = open_interface(argv[1]);
	set_timestamps(own, argv[1], HWTSTAMP_TX_ON, HWTSTAMP_FILTER_ALL);
	if (setsockopt(own, SOL_SOCKET, SO_TIMESTAMPING, &wanted, sizeof(wanted)))
		err(1, "SO_TIMESTAMPING");
	enter_namespace(argv[2]);
	peer = open_interface(argv[3]);
	/* mlx4_en restarts its port for the change. */
	poll(NULL, 0, 2000);

	before = now();
	send_frame(own, BROADCAST, 0, ETH_P_802_EX1);
	check_stamp("sent", before, receive_frame(own, MSG_ERRQUEUE));
	before = now();
	send_frame(peer, BROADCAST, VLAN, ETH_P_802_EX1);
	while ((frame = receive_frame(own, 0)).type != ETH_P_802_EX1)
		;
	check_stamp("received", before, frame);
	if (frame.vlan != VLAN)
		errx(1, "the frame came with VLAN %d", frame.vlan);
	set_timestamps(own, argv[1], HWTSTAMP_TX_OFF, HWTSTAMP_FILTER_NONE);
	return 0;
}
