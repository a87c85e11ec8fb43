# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon's Ethernet against a virtio NIC: traffic, XDP, ethtool, faults and port types.

guest "--cards 1 --ethernet 2 --nic --no-sm --suspend" \
	eth-traffic xdp eth-settings eth-faults port-types
