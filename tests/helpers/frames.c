// SPDX-License-Identifier: GPL-2.0-only
/*
 * frames RECEIVER NAMESPACE SENDER MAC [VLAN]
 *
 * Sends 20 frames to MAC from the interface SENDER in the named network namespace, and prints
 * how many of them the interface RECEIVER gets with the same tag. It does not make RECEIVER
 * promiscuous, so this shows what the card's filters let through.
 */
#include "packet-socket.h"

#define FRAMES		20
#define TYPE_PROBE	ETH_P_802_EX1
/* A broadcast of this type follows the frames, and shows that all have been dealt with. */
#define TYPE_END	(ETH_P_802_EX1 + 1)

int main(int argc, char **argv)
{
	int vlan = argc > 5 ? atoi(argv[5]) : 0, count = 0, receiver, sender;
	struct arrival frame;

	if (argc < 5)
		errx(2, "usage: frames RECEIVER NAMESPACE SENDER MAC [VLAN]");
	receiver = open_interface(argv[1]);
	enter_namespace(argv[2]);
	sender = open_interface(argv[3]);
	for (int n = 0; n < FRAMES; n++)
		send_frame(sender, argv[4], vlan, TYPE_PROBE);
	send_frame(sender, BROADCAST, 0, TYPE_END);
	while ((frame = receive_frame(receiver, 0)).type != TYPE_END)
		count += frame.type == TYPE_PROBE && frame.vlan == vlan;
	printf("%d\n", count);
	return 0;
}
