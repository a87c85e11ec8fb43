# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon's RoCE ports in one guest: GIDs, state, events, priorities and restarts.

guest "--ethernet 2 --nic" roce-ports
