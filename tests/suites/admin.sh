# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What an administrator uses: sysfs, tracepoints, hermonctl, rdma and devlink.

guest "--driver hermon" sysfs trace hermonctl rdma-tool monitoring devlink
