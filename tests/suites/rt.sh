# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job and the verbs suites on Debian's PREEMPT_RT kernel.

guest "--kernel rt --driver none --append DRIVER=hermon" machine smoke
guest "--kernel rt" kverbs verbs
