# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The emulator acts as a card that "hermonctl report" has described.

guest "--driver mlx4 --card emu/tests/odd.report" report
guest "--driver hermon --card emu/tests/odd.report" report
