# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ethtool on a ConnectX-3 Pro. The cases that are called E and a number are owners' reports.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

KEY=$(printf '%02x:' {1..40}) KEY=${KEY%:}

# shown OPTION REGEX: in what "ethtool OPTION" prints after the maximums, if it has any.
shown() {
	local out

	out=$(ethtool "$1" "$ETH")
	contains "${out#*Current hardware settings}" "$2"
}

# change OPTION WORD...: and the port works afterwards.
change() {
	ethtool "$1" "$ETH" "${@:2}"
	wait_carrier "$ETH"
	pings 56 $NIC_IP
}

identity() {
	shown -i "^driver: $([[ $DRIVER == mlx4 ]] && echo mlx4_en || echo ib_hermon)$"
	shown -i '^firmware-version: 2.42.5000$'
	shown -i "^bus-info: $PCI_A$"
	shown -P "^Permanent address: 06:02:c9:00:01:0$PORT$"
	equal "$(<"/sys/class/net/$ETH/phys_port_id")" "0602c9030000010$PORT"
	contains "$(devlink port show "pci/$PCI_A/$PORT")" "type eth.* netdev $ETH"
}

has_speed() { [[ $(cat "/sys/class/net/$ETH/speed") == "$1" ]]; }

lower_speed() {
	contains "$(ethtool "$ETH" | tr -d '\n')" 'Supported link modes:.*40000baseCR4.*56000baseCR4'
	eventually 10 has_speed 56000
	change -s speed 40000 autoneg off
	eventually 10 has_speed 40000
	lab-emu cable 0 "$PORT" pull
	lab-emu cable 0 "$PORT" plug
	wait_carrier "$ETH"
	eventually 10 has_speed 40000
	not ethtool -s "$ETH" speed 25000 autoneg off
	eventually 10 has_speed 40000
}

ring_sizes() {
	change -G rx 256 tx 64
	shown -g '^RX:\s+256$'
	shown -g '^TX:\s+64$'
	transfers 1
	change -G rx 1000 tx 1024
	shown -g '^RX:\s+1024$'
}

channels() {
	change -L rx 1 tx 1
	shown -l '^RX:\s+1$'
	equal "$(cd "/sys/class/net/$ETH/queues" && echo *)" 'rx-0 tx-0'
	transfers 1
	change -L rx 2 tx 2
	grows ethtool_statistic rx1_packets 20 many_flows
}

interrupts() { awk '/hermon-comp|mlx4-[0-9]/ { n += $2 + $3 } END { print n }' /proc/interrupts; }

# With a long time and a large count, 50 frames that come together raise one interrupt.
moderation() {
	local before

	change -C adaptive-rx off rx-usecs 60000 rx-frames 500
	shown -c '^rx-usecs:\s+60000$'
	contains "$(ping -c 1 $NIC_IP)" 'time=([6-9][0-9]\.|[0-9]{3})'
	before=$(interrupts)
	grows netdev_statistic rx_packets 50 lab-emu frames 0 "$PORT" plain 50
	(($(interrupts) - before < 10)) || fail "$(($(interrupts) - before)) interrupts"
	change -C adaptive-rx on rx-usecs 16 rx-frames 44
	shown -c '^Adaptive RX: on'
}

# A change between few frames and many makes net_dim() try another moderation.
adapts() {
	local tracing=/sys/kernel/debug/tracing

	echo >$tracing/trace
	echo 1 >$tracing/events/hermon/hermon_cmd/enable
	far ping -q -f -c 600 $ETH_IP
	transfers 1
	echo 0 >$tracing/events/hermon/hermon_cmd/enable
	contains "$(<$tracing/trace)" ' MODIFY_CQ '
}

pause_frames() { ethtool -I -a "$ETH" | awk '$1 == "rx_pause_frames:" { print $2 }'; }

pause() {
	local before

	shown -a '^RX:\s+on$'
	before=$(pause_frames)
	lab-emu frames 0 "$PORT" pause 7
	eventually 10 at_least $((before + 7)) pause_frames
	change -A rx off tx off
	shown -a '^RX:\s+off$'
	lab-emu frames 0 "$PORT" pause 7
	sleep 0.5
	change -A rx on tx on
	equal "$(pause_frames)" $((before + 7))
}

# Without "xfrm none", this ethtool sends a value that Linux 6.1 refuses.
rss() {
	local before

	change -X xfrm none hkey "$KEY"
	shown -x "^$KEY$"
	change -X xfrm none equal 1
	before=$(ethtool_statistic rx1_packets)
	grows ethtool_statistic rx0_packets 128 many_flows
	equal "$(ethtool_statistic rx1_packets)" "$before"
	not ethtool -X "$ETH" xfrm none weight 1 3
	change -X xfrm none default hfunc xor
	shown -x 'xor: on'
	grows ethtool_statistic rx1_packets 20 many_flows
	change -X xfrm none hfunc toeplitz
}

timestamps() {
	shown -T 'hardware-receive'
	vlan_up 100
	build/timestamps "$ETH" far $NIC
	wait_carrier "$ETH"
	shown -k '^rx-vlan-offload: on'
	pings 56 10.2.0.2
	vlan_down
}

module() {
	shown -m 'Vendor PN\s+: COPPER-2M'
	lab-emu cable 0 "$PORT" optical
	shown -m 'Module temperature\s+: 41.50 degrees C'
	shown -m '(Rcvr|Receiver) signal av.*: 0.5000 mW'
	lab-emu cable 0 "$PORT" copper
	lab-emu cable 0 "$PORT" pull
	not ethtool -m "$ETH"
	lab-emu cable 0 "$PORT" plug
	wait_carrier "$ETH"
}

led_is() { [[ $(lab-emu led 0 "$PORT") == "$1" ]]; }

beacon() {
	ethtool -p "$ETH" 3 &
	eventually 10 led_is blinks
	wait $!
	led_is steady
}

self_test() {
	contains "$(ethtool -t "$ETH" offline)" 'result is PASS'
	wait_carrier "$ETH"
	contains "$(hermonctl selftest "$PCI_A" || :)" "^  port $PORT: Ethernet Link Test: ok$"
	lab-emu cable 0 "$PORT" pull
	eventually 10 not has_carrier
	contains "$(ethtool -t "$ETH" online || :)" 'result is FAIL'
	lab-emu cable 0 "$PORT" plug
	wait_carrier "$ETH"
}

# group_statistic NAME
group_statistic() { ethtool -S "$ETH" --all-groups | awk -v name="$1:" '$1 == name { print $2 }'; }

standard_groups() {
	grows group_statistic eth-mac-BroadcastFramesReceivedOK 9 lab-emu frames 0 "$PORT" plain 9
	grows group_statistic eth-mac-FrameCheckSequenceErrors 9 lab-emu frames 0 "$PORT" bad-fcs 9
	grows group_statistic rmon-etherStatsUndersizePkts 9 lab-emu frames 0 "$PORT" runt 9
	grows group_statistic eth-ctrl-MACControlFramesReceived 9 lab-emu frames 0 "$PORT" pause 9
	grows group_statistic tx-rmon-etherStatsPkts512to1023Octets 20 pings 700 $NIC_IP
}

link_changes() { echo "$(<"/sys/class/net/$ETH/carrier_changes")"; }

# The pings come every 10 ms, and each must be answered, once and in order.
changes_lose_nothing() {
	local changes words pinger

	changes=$(link_changes)
	far ping -i 0.01 $ETH_IP >/tmp/pings &
	for words in '-G rx 128 tx 128' '-L rx 4 tx 3' "-X xfrm none hkey $KEY" '-K rxvlan off' '-K rxvlan on' \
		'-L rx 2 tx 2' '-G rx 1024 tx 1024'; do
		# shellcheck disable=SC2086 # several words
		ethtool ${words%% *} "$ETH" ${words#* }
	done
	ip link set "$ETH" mtu 9000
	ip link set "$ETH" mtu 1500
	pinger=$(ip netns pids far)
	kill -INT "$pinger"
	wait
	awk -F 'icmp_seq=| ttl' '/bytes from/ && $2 != ++n { exit 1 } END { exit n < 20 }' /tmp/pings ||
		fail "$(</tmp/pings)"
	equal "$(link_changes)" "$changes" "the count of carrier changes"
}

failure_keeps_the_old_rings() {
	lab-emu fail 0 RTR2RTS_QP:2 1
	not ethtool -G "$ETH" rx 256
	shown -g '^RX:\s+1024$'
	refused 'Invalid argument' ethtool -L "$ETH" rx 3
	contains "$(dmesg)" 'receive rings must be a power of two'
	transfers 1
}

first_vector() { awk -F : "/hermon-comp0@pci:$PCI_A/ { print \$1 + 0 }" /proc/interrupts; }

# The first vector starts on CPU 0.
affinity_lasts() {
	equal "$(<"/sys/class/net/$ETH/queues/tx-1/xps_cpus")" 2
	echo 1 >"/proc/irq/$(first_vector)/smp_affinity_list"
	ethtool -L "$ETH" rx 1
	ethtool -G "$ETH" rx 512
	ip link set "$ETH" down
	ip link set "$ETH" up
	devlink dev reload "pci/$PCI_A"
	equal "$(<"/proc/irq/$(first_vector)/smp_affinity_list")" 1
	echo 0 >"/proc/irq/$(first_vector)/smp_affinity_list"
	change -L rx 2
}

settings_outlast_firmware() {
	eventually 10 has_speed 40000
	shown -g '^RX:\s+512$'
	shown -x "^$KEY$"
	change -G rx 1024
	change -s autoneg on advertise 0x11000000
}

ethernet_up
check "-i and -P, the port's id, and devlink's port" identity
check "E6: a lower speed takes effect, and outlasts a replug" lower_speed
check "-g and -G" ring_sizes
check "-l and -L" channels
check "-c and -C" moderation
check "-a and -A, and the count of pause frames" pause
check "-x and -X" rss
check "-T, and timestamps by the PTP clock" timestamps
check "-m" module
check "-p" beacon
check "-t, and hermonctl selftest" self_test
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en does not do this"
check "adaptive moderation follows the traffic" adapts
check "the standard groups of -S" standard_groups
check "changes of rings, channels, RSS, features and MTU lose no frame" changes_lose_nothing
check "a change that fails leaves the old rings running" failure_keeps_the_old_rings
check "E5: an interrupt's affinity outlasts new rings and new firmware" affinity_lasts
check "E6: the speed, the rings and the RSS key outlast firmware" settings_outlast_firmware
ethernet_down
