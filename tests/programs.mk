# SPDX-License-Identifier: GPL-2.0-only
# Programs that run in a guest. The lab builds them before each run.

guest-programs:
