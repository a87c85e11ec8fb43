# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What only ib_hermon promises: odd firmware, removal under load, and a card that dies.

guest "--driver hermon" probe death
