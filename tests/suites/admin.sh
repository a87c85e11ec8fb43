# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What an administrator sees and sets.

guest "--driver hermon" sysfs trace hermonctl rdma-tool devlink
