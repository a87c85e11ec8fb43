/* SPDX-License-Identifier: GPL-2.0-only */
/* The PCI ids of the cards that ib_hermon drives and that hermonctl looks for. */
#ifndef HERMON_HW_PCI_H
#define HERMON_HW_PCI_H

#define HERMON_PCI_VENDOR		0x15b3
#define HERMON_PCI_CONNECTX3		0x1003
#define HERMON_PCI_CONNECTX3_PRO	0x1007

/*
 * X(device id, model) for each physical function. Cards that have only Ethernet are called EN.
 * Those of the ConnectX-3 have no id of their own.
 *
 * 0x6746 is a ConnectX-2 with InfiniBand, although Linux's pci_ids.h calls it
 * CONNECTX_EN_5_GEN2. The id that pci_ids.h calls CONNECTX2 is an Ethernet-only card.
 */
#define HERMON_PCI_DEVICES(X)			\
	X(0x6340, "ConnectX")			\
	X(0x634a, "ConnectX")			\
	X(0x6354, "ConnectX")			\
	X(0x6732, "ConnectX or ConnectX-2")	\
	X(0x673c, "ConnectX or ConnectX-2")	\
	X(0x6746, "ConnectX-2")			\
	X(0x6368, "ConnectX EN")		\
	X(0x6372, "ConnectX EN")		\
	X(0x6750, "ConnectX or ConnectX-2 EN")	\
	X(0x675a, "ConnectX EN")		\
	X(0x6764, "ConnectX EN")		\
	X(0x676e, "ConnectX-2 EN")		\
	X(HERMON_PCI_CONNECTX3, "ConnectX-3")	\
	X(HERMON_PCI_CONNECTX3_PRO, "ConnectX-3 Pro")

#endif
