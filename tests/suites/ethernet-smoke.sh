# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon's Ethernet against a virtio NIC: traffic, XDP, ethtool, faults and port types.

# The check of suspend is in the suite "ethernet": the virtio NIC sometimes sends nothing after one.
guest "--cards 1 --ethernet 2 --nic --no-sm" eth-traffic xdp eth-settings eth-faults port-types
