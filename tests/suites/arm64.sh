# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job and the verbs suites on Debian's arm64 kernel with pages of 16 KiB.

guest "--kernel arm64 --driver none --append DRIVER=hermon" machine smoke
guest "--kernel arm64" kverbs verbs
