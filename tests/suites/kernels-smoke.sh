# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The suite "smoke" on the oldest and the newest kernel.

for kernel in latest 6.1; do
	guest "--kernel $kernel --driver none --append DRIVER=hermon" smoke
done
