# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card that comes from its owner's report.

guest "--driver mlx4 --card emu/tests/odd.report" report
guest "--driver hermon --card emu/tests/odd.report" report
