# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IP between the two cards.

# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh

ipoib_up "$A" "$B" far
check "ping" crosses "$A" "$B" $((20 * 2000)) pings 2000
check "ping in fragments" crosses "$B" "$A" $((20 * 30000)) pings 30000
check "8 MiB over TCP" crosses "$A" "$B" $((8 << 20)) copies_over_tcp 8
ipoib_down
