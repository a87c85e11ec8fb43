# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the scenarios of "make bench". tests/bench/report.py reads what they leave in /share.

# shellcheck source=tests/guest/loading.sh
. tests/guest/loading.sh

# figure NAME NUMBER...
figure() { echo "$*" >>"/share/$DRIVER.$SCENARIO${MACHINE:+-$MACHINE}.figures"; }
