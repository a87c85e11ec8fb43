# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The suites "kverbs" and "verbs" on ib_hermon alone, in one guest.

guest "--driver hermon" kverbs verbs
