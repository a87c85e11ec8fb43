# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# iPXE on the older generations, and with stock drivers at both ends.

for card in cx cx2 cx3; do
	guest "--hosts 2 --cards 1 --card $card --driver hermon,ipxe --packages dnsmasq-base" ipxe
done
guest "--hosts 2 --cards 1 --emu --delays --driver mlx4,ipxe --packages dnsmasq-base" ipxe
