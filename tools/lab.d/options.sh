# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the other parts of the lab read the options
# The lab's command line.

readonly DRIVERS='hermon|mlx4|none|installed' MODELS='cx|cx2|cx3|cx3en|cx3pro'
readonly MAX_HOSTS=16 MAX_CARDS=64 MIN_MIB=256
PROGRAM=${0##*/}
[[ $PROGRAM != lab ]] || PROGRAM=tools/lab

# Those that job.sh gives to the scripts in the lab's root and in the guests.
readonly JOB_OPTIONS=(driver kernel card cards cpus memory append timeout sm ip share hosts iommu
	icount systemd suspend secure_boot ipxe emu ethernet nic topology attach)
driver=hermon kernel=6.12 card=cx3pro cards='' cpus='' memory='' append='' timeout='' sm=yes ip=yes
hosts=1 iommu=no icount=no systemd=no suspend=no secure_boot=no ipxe=no nic=no
ethernet='' emu='' share='' topology='' attach=() packages=() command=()
# With --kernel FILE or DIR, that path. kernel is then "deb" or "tree".
own_kernel=''

usage() {
	cat <<-EOF
	Usage: $PROGRAM run [OPTION...] [-- COMMAND...]
	       $PROGRAM exec [--kernel NAME] [--packages "A B"] -- COMMAND...
	       $PROGRAM build [--kernel NAME]
	       $PROGRAM cross

	run   boots a fabric, and runs COMMAND as root on its first host, in this directory;
	      or gives a shell there
	exec  runs COMMAND on this machine, with the guests' programs and libraries
	build compiles ib_hermon against that kernel, with W=1 and -Werror
	cross compiles ib_hermon for arm64 and 32-bit PowerPC

	Software:
	  --packages "A B"           more Debian packages, by name or as .deb files
	  --kernel NAME|FILE|DIR     Debian's 6.1, 6.12 (the default), latest, rt or arm64;
	                             debug; or your own, as a .deb or a build tree
	  --driver hermon|mlx4|none  default hermon; with none, no driver or SM starts
	  --driver installed         the ib_hermon that --packages has installed
	  --driver A,B...            one for each host; the last serves the rest
	  --driver A,ipxe            the second host boots Debian's iPXE, for lab-ipxe
	  --append "KERNEL ARGS"
	  --systemd                  boot with systemd and udev, which load the drivers
	  --no-sm                    do not start OpenSM
	  --no-ip                    give the hosts no addresses
	  --share DIR                appears at /share
	  --timeout SECONDS          default 600, or none for a shell

	Fabric:
	  --hosts N                  1 to $MAX_HOSTS, called lab, lab2, lab3...
	  --topology FILE            switches and nodes, in ibnetdiscover's format
	  --attach "NODE..."         the adapters in that file that the cards replace
	  --cards N                  a host; default 2, or 1 with a topology or over two hosts
	  --card MODEL|FILE          cx, cx2, cx3, cx3en, cx3pro (the default), or a file
	                             from hermonctl report
	  --ethernet 1|2|1,2         cable those ports of every card to the Ethernet switch
	  --nic                      give the first host a virtio NIC on that switch
	  --emu "OPTIONS"            more options for hermon-emu: --delays, --ports 1...

	Each host:
	  --cpus N                   default 2, or 1 with over two hosts
	  --memory SIZE              default 2G, or 1G with over two hosts
	  --iommu                    put the cards behind a strict IOMMU
	  --icount                   one CPU, whose clock counts instructions; no KVM
	  --suspend                  let the guest suspend to RAM, with lab-suspend
	  --secure-boot              boot by UEFI Secure Boot, with ib_hermon signed
	EOF
}

# expect OPTION VALUE REGEX DESCRIPTION
expect() { [[ $2 =~ ^($3)$ ]] || die "$1 takes $4, not '$2'"; }

add_packages() {
	local words word

	read -rd '' -a words <<<"$1" || true
	[[ $1 != *.deb || ! -f $1 ]] || words=("$1")
	for word in "${words[@]}"; do
		if [[ $word == *.deb ]]; then
			[[ -f $word ]] || die "--packages: there is no file '$word'"
			word=$(realpath -- "$word")
		else
			expect --packages "$word" '[a-z0-9][a-z0-9+.:-]+' "Debian package names"
		fi
		packages+=("$word")
	done
}

set_kernel() {
	own_kernel=''
	if [[ $1 =~ ^(6\.1|6\.12|latest|rt|arm64|debug)$ ]]; then
		kernel=$1
		return
	elif [[ $1 == *.deb && -f $1 ]]; then
		kernel=deb
	elif [[ -d $1 ]]; then
		kernel=tree
	else
		die "--kernel takes 6.1, 6.12, latest, rt, arm64, debug, a .deb or a build tree, not '$1'"
	fi
	own_kernel=$(realpath -- "$1")
}

# Sets memory in MiB.
set_memory() {
	expect --memory "$1" '[1-9][0-9]{0,6}[MGmg]?' "a size such as 512M or 4G"
	memory=${1%[MGmg]}
	[[ $1 != *[Gg] ]] || memory=$((memory * 1024))
	((memory >= MIN_MIB)) || die "--memory $1 is too little: a guest needs ${MIN_MIB}M"
}

# set_option OPTION VALUE
set_option() {
	local words

	case $1 in
	--driver) expect "$1" "$2" "($DRIVERS)((,($DRIVERS))*|,ipxe)" \
			"hermon, mlx4, none or installed, and for the second host also ipxe"
		driver=$2 ;;
	--hosts) expect "$1" "$2" '[1-9]|1[0-6]' "1 to $MAX_HOSTS"; hosts=$2 ;;
	--kernel) set_kernel "$2" ;;
	--card) [[ $2 =~ ^($MODELS)$ || -f $2 ]] ||
			die "--card takes cx, cx2, cx3, cx3en, cx3pro or a file from hermonctl report, not '$2'"
		card=$2 ;;
	--topology) [[ -r $2 && ! -d $2 ]] || die "--topology: cannot read '$2'"; topology=$2 ;;
	--attach) read -rd '' -a words <<<"$2" || true; attach+=("${words[@]}") ;;
	--ethernet) expect "$1" "$2" '1|2|1,2|2,1' "1, 2 or 1,2"; ethernet=$2 ;;
	--cards) expect "$1" "$2" '[1-8]' "1 to 8"; cards=$2 ;;
	--cpus) expect "$1" "$2" '[1-9]|[1-5][0-9]|6[0-4]' "1 to 64"; cpus=$2 ;;
	--memory) set_memory "$2" ;;
	--timeout) expect "$1" "$2" '[1-9][0-9]*' "whole seconds"; timeout=$2 ;;
	--append) append+=" $2" ;;
	--emu) emu+=" $2" ;;
	--share) [[ -d $2 ]] || die "--share: '$2' is not a directory"; share=$(realpath -- "$2") ;;
	--packages) add_packages "$2" ;;
	esac
}

parse_options() {
	local -A flags=([--no-sm]=sm=no [--no-ip]=ip=no [--nic]=nic=yes [--iommu]=iommu=yes
		[--suspend]=suspend=yes [--icount]=icount=yes [--systemd]=systemd=yes
		[--secure-boot]=secure_boot=yes)
	local valued='driver|hosts|kernel|cards?|topology|attach|ethernet|cpus|memory|timeout|append'

	valued+='|emu|share|packages'
	while (($#)); do
		case $1 in
		--) shift; break ;;
		-h | --help) usage; exit ;;
		--*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
		esac
		[[ $1 =~ ^--($valued)$ || ($1 && ${flags[$1]:-}) ]] ||
			die "unknown option '$1': the command comes after --; see $PROGRAM --help"
		[[ $mode == run || $1 =~ ^--(packages|kernel)$ ]] || die "$mode has no option $1"
		if [[ ${flags[$1]:-} ]]; then
			declare -g "${flags[$1]}"
			shift
		else
			(($# > 1)) || die "$1 needs a value"
			set_option "$1" "$2"
			shift 2
		fi
	done
	command=("$@")
}

choose_defaults() {
	[[ $icount == no || ${cpus:=1} == 1 ]] || die "--icount counts one CPU only: leave out --cpus"
	((hosts <= 2)) || : "${cards:=1}" "${cpus:=1}" "${memory:=1024}"
	[[ -z $topology ]] || : "${cards:=1}"
	: "${cards:=2}" "${cpus:=2}" "${memory:=2048}" "${timeout:=$((${#command[@]} ? 600 : 0))}"
	[[ $card != cx3en || ${ethernet:=1,2} == *,* ]] || die "both ports of a cx3en are Ethernet"
}

refuse_conflicts() {
	local commas=${driver//[^,]/}

	[[ $mode != exec || ${#command[@]} -gt 0 ]] || die "exec needs a command after --"
	[[ $mode != build || ${#command[@]} == 0 ]] || die "build takes no command"
	[[ $mode != exec || ! $kernel =~ ^(debug|tree)$ ]] || die "exec has no $kernel kernel"
	((${#commas} < hosts)) ||
		die "--driver $driver names $((${#commas} + 1)) drivers: add --hosts $((${#commas} + 1))"
	[[ $driver != *,ipxe || $hosts == 2 ]] || die "iPXE is the second of two hosts"
	((hosts * cards <= MAX_CARDS)) || die "the emulator has room for $MAX_CARDS cards"
	[[ $driver != *installed* || $driver != *hermon* ]] || die "all hosts have the same ib_hermon"
	[[ $driver != *installed* || ! $kernel =~ ^(debug|tree|arm64)$ ]] ||
		die "nothing installs into the $kernel kernel"
	[[ $systemd == no || ($hosts == 1 && ${#command[@]} -gt 0) ]] ||
		die "--systemd needs a command, and one host"
	[[ $suspend == no || $kernel != 6.1 ]] || die "--suspend needs a kernel later than 6.1"
	[[ $topology || ${#attach[@]} == 0 ]] || die "--attach needs --topology"
	[[ $secure_boot == no || $kernel =~ ^(6\.1|6\.12|latest|rt)$ ]] ||
		die "--secure-boot needs a kernel that Debian has signed for x86-64"
	[[ $kernel != arm64 || "$iommu$suspend$systemd${packages[*]}" == nonono && $driver != *ipxe ]] ||
		die "--kernel arm64 has no --iommu, --suspend, --systemd, --packages or iPXE"
}

# Sets mode, command and the options.
parse_command_line() {
	mode=${1:-}
	case $mode in
	run | exec | build) shift ;;
	cross) (($# == 1)) || die "cross takes no options"; return ;;
	-h | --help | help) usage; exit ;;
	'') usage >&2; exit "$LAB_FAILED" ;;
	*) die "there is no command '$mode'; see $PROGRAM --help" ;;
	esac
	parse_options "$@"
	choose_defaults
	refuse_conflicts
	# iPXE's machine boots only on request, so for all else there is one host.
	[[ $driver != *,ipxe ]] || { driver=${driver%,*} hosts=1 ipxe=yes; packages+=(ipxe); }
	[[ $secure_boot == no ]] || packages+=(ovmf shim-signed grub-efi-amd64-signed python3-virt-firmware)
	[[ $kernel != deb ]] || packages=("$own_kernel" "${packages[@]}")
}
