# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The minimal profile, in a real capture kernel.

guest "--driver hermon --append crashkernel=448M" kdump
