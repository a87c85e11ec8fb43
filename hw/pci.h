/* SPDX-License-Identifier: GPL-2.0-only */
/* The PCI ids of the cards that ib_hermon drives and that hermonctl looks for. */
#ifndef HERMON_HW_PCI_H
#define HERMON_HW_PCI_H

#define HERMON_PCI_VENDOR	0x15b3

/*
 * X(device id, model) for each physical function that can have an InfiniBand port.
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
	X(0x1003, "ConnectX-3")			\
	X(0x1007, "ConnectX-3 Pro")

#endif
