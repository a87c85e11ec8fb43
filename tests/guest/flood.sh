# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A program without privileges floods an EQ. This fails: see the README's limits.

# shellcheck source=tests/guest/verbs-lib.sh
. tests/guest/verbs-lib.sh

chmod 666 /dev/infiniband/uverbs*
cases flood
