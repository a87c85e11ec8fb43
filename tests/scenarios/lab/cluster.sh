# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Many hosts, each under its name.

read -ra NAMES <<<"$LAB_NAMES"

names() {
	equal ${#NAMES[@]} "$LAB_HOSTS"
	equal "$(lab-all hostname | sort -V | xargs)" "$LAB_NAMES"
	equal "$(lab-peer "${NAMES[-1]}" 'hostname | rev')" "$(rev <<<"${NAMES[-1]}")"
	equal "$(cd /etc && lab-all pwd | sort -u)" /etc
	# shellcheck disable=SC2016 # each host's shell expands it
	not lab-all sh -c '[ "$(hostname)" != lab3 ]'
}

pings() {
	local before

	before=$(counter "$A" 1 port_rcv_packets)
	lab-all sh -ec "for name in lab lab2 ${NAMES[-1]}; do ping -q -c 1 -w 60 \$name; done"
	at_least $((before + LAB_HOSTS)) counter "$A" 1 port_rcv_packets
}

check "each of $LAB_HOSTS hosts runs commands under its name" names
check "they reach each other by name, over IPoIB" pings
