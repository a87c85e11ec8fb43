// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

MODULE_DESCRIPTION("InfiniBand driver for Mellanox ConnectX, ConnectX-2 and ConnectX-3");
MODULE_LICENSE("GPL");
