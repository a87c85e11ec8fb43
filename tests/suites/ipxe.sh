# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's iPXE boots over IPoIB from a host that runs ib_hermon.

guest "--hosts 2 --cards 1 --driver hermon,ipxe --packages dnsmasq-base" ipxe
