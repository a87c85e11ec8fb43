# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The Debian 13 root: building it, adding packages to it and entering it.

readonly KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
readonly ARM64_PACKAGES=(kmod iproute2 iputils-ping procps pciutils ethtool mount rdma-core
	ibverbs-providers ibverbs-utils rdmacm-utils infiniband-diags perftest opensm nvme-cli fio
	libibverbs-dev libjson-c-dev)
# For the next layer: a file that its script finds in /tmp/input. For in_root(): more mounts.
INPUT='' MOUNTS=()

need_host_tools() {
	local missing=() install

	command -v mmdebstrap >/dev/null || missing+=(mmdebstrap)
	command -v bwrap >/dev/null || missing+=(bubblewrap)
	((EUID == 0)) || command -v newuidmap >/dev/null || missing+=(uidmap)
	# Early Debian 12 keyrings lack the keys that sign Debian 13.
	compgen -G '/usr/share/keyrings/debian-archive-trixie-*' >/dev/null ||
		missing+=(debian-archive-keyring)
	((${#missing[@]})) || return 0

	install="apt-get update && apt-get install -y ${missing[*]}"
	((EUID == 0)) || die "please run: sudo sh -c '$install'"
	mkdir -p "$CACHE"
	step "installing ${missing[*]}" "$CACHE/host.log" \
		env DEBIAN_FRONTEND=noninteractive sh -c "$install"
}

# The archive that this machine's apt uses for Debian itself.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' |
		grep -m 1 -v '^mirror+file:' ||
		grep -shom 1 '^https\?://[^[:space:]]*' /etc/apt/mirrors/debian.list
}

base_packages() { grep -v '^#' "$LAB/packages" | xargs -n 1 | sort -u; }

build_base_root() {
	local dir=$1 mirror=${HERMON_LAB_MIRROR:-}
	# QEMU gained vfio-user in 10.1, after Debian 13 froze.
	local pin='Package: qemu-* seabios\nPin: release n=trixie-backports\nPin-Priority: 990\n'

	[[ $mirror ]] || mirror=$(debian_mirror) || true
	[[ $mirror ]] || { apt-get update; mirror=$(debian_mirror); } || {
		echo "apt knows no Debian mirror: run apt-get update, or set HERMON_LAB_MIRROR"
		return 1
	}
	rm -rf "$dir" && mkdir "$dir" || return
	# By way of tar, so that whoever runs the lab owns every file and can delete it.
	mmdebstrap --variant=apt --format=tar --keyring="$KEYRING" \
		--include="$(base_packages | paste -sd,)" --skip=cleanup/apt/lists \
		--setup-hook="printf '$pin' >\"\$1/etc/apt/preferences.d/qemu\"" \
		trixie - "deb $mirror trixie main" "deb $mirror trixie-backports main" |
		tar -x -C "$dir" --no-same-owner --exclude='./dev/*' || return
	mkdir "$dir"/{hermon,share,lab,cache}
}

# extend_root DIR BASE SCRIPT [ARG...]: a copy of BASE, in which SCRIPT has run with $apt at hand.
extend_root() {
	local dir=$1 base=$2 top

	rm -rf "$dir" && mkdir "$dir" || return
	# dpkg replaces files in /usr and never edits them, so links are safe there.
	for top in "$base"/*; do
		if [[ $top == */usr ]]; then cp -al "$top" "$dir"; else cp -a "$top" "$dir"; fi ||
			return
	done
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$dir/usr/sbin/policy-rc.d"
	sandbox --bind "$dir" / -- --ro-bind-try /etc/resolv.conf /etc/resolv.conf \
		${INPUT:+--ro-bind "$INPUT" "/tmp/input/${INPUT##*/}"} --setenv DEBIAN_FRONTEND noninteractive \
		--setenv apt 'apt-get -y -o APT::Sandbox::User=root --no-install-recommends' \
		--setenv http_proxy "${http_proxy:-}" --setenv https_proxy "${https_proxy:-}" \
		fakeroot sh -ec "$3; \$apt clean" sh "${@:4}"
}

# add_layer NAME TITLE SCRIPT [ARG...]: ROOT becomes a root that extends it.
add_layer() {
	local below=$ROOT

	ROOT+=-$1
	once "$ROOT" "adding $2 (once)" extend_root "$below" "${@:3}"
}

# Each root has one kernel. Debian 12's brings the compiler that built it.
# shellcheck disable=SC2016 # the root's shell expands them
add_kernel() {
	local install='$apt update
		$apt install --allow-downgrades "$@" linux-image-amd64/$suite linux-headers-amd64/$suite
		$apt purge "~i ~n^linux-[a-z]*-6[.]12[.]"'

	case $1 in
	6.1) add_layer 6.1 "Debian 12's kernel" 'suite=bookworm
		sed -n "s/ trixie / $suite /p" /etc/apt/sources.list >/etc/apt/sources.list.d/$suite.list
		printf "Package: *\nPin: release n=$suite\nPin-Priority: 100\n" >/etc/apt/preferences.d/$suite
		'"$install" ;;
	latest) add_layer latest "Debian's newest kernel" "suite=trixie-backports; $install" \
		-t trixie-backports ;;
	rt) add_layer rt "Debian's PREEMPT_RT kernel" '$apt update
		$apt install linux-image-rt-amd64 linux-headers-rt-amd64
		$apt purge "~i ~n^linux-image-6[.].*-amd64 !~n-rt-"' ;;
	arm64) INPUT=$LAB/add-arm64 add_layer "arm64-$(digest <"$LAB/add-arm64")" \
		"Debian for arm64, with its kernel for pages of 16 KiB" '$apt update
		$apt install qemu-system-arm gcc-aarch64-linux-gnu
		/tmp/input/add-arm64 "$@"' "${ARM64_PACKAGES[@]}" ;;
	esac
}

# add_named_packages NAME...
# shellcheck disable=SC2016 # the root's shell expands it
add_named_packages() {
	local layer name

	layer=$(printf '%s\n' "$@" | sort -u | digest)
	[[ -d $ROOT-$layer ]] || for name; do
		in_root apt-cache showpkg "$name" 2>/dev/null | grep -x "Package: ${name%:*}" >/dev/null ||
			die "--packages: Debian 13 has no package '$name'"
	done
	add_layer "$layer" "$*" '$apt update; $apt install "$@"' "$@"
}

# prepare_root KERNEL [PACKAGE|DEB_FILE...]: sets BASE_ROOT and ROOT, and builds them if need be.
# shellcheck disable=SC2016 # the root's shell expands them
prepare_root() {
	local names=() word problem

	BASE_ROOT=$CACHE/root-$(base_packages | digest)
	ROOT=$BASE_ROOT
	once "$ROOT" "building the Debian 13 root (once, a few minutes)" build_base_root
	problem=$(in_root true 2>&1) || die "this machine allows no sandbox: ${problem%%$'\n'*}"
	add_kernel "$1"
	for word in "${@:2}"; do [[ $word == *.deb ]] || names+=("$word"); done
	((${#names[@]} == 0)) || add_named_packages "${names[@]}"
	# One by one, so that a later file can upgrade an earlier one.
	for word in "${@:2}"; do
		[[ $word != *.deb ]] || INPUT=$word add_layer "$(digest <"$word")" "${word##*/}" \
			'$apt update; $apt install /tmp/input/*'
	done
}

# sandbox ROOT_OPTION... -- [BWRAP OPTION...] COMMAND...
# The PID namespace dies with this script, and takes every process with it.
sandbox() {
	local options=(--unshare-pid --unshare-ipc --die-with-parent)

	((EUID == 0)) || options+=(--unshare-user --uid 0 --gid 0)
	while [[ $1 != -- ]]; do options+=("$1"); shift; done
	bwrap "${options[@]}" --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run \
		--clearenv --setenv PATH /usr/sbin:/usr/bin --setenv HOME /tmp \
		--setenv LANG C.UTF-8 --setenv TERM "${TERM:-dumb}" "${@:2}"
}

# in_root [BWRAP OPTION...] COMMAND...: in START_DIR or else the lab's source, with no network.
# The root is mounted piece by piece, which leaves room for a user's directory under its own path.
in_root() {
	local pieces=() top

	for top in usr etc var boot opt srv sys arm64; do
		[[ ! -d $ROOT/$top ]] || pieces+=(--ro-bind "$ROOT/$top" "/$top")
	done
	for top in bin sbin lib lib64; do pieces+=(--symlink "usr/$top" "/$top"); done
	sandbox "${pieces[@]}" -- --unshare-net "${MOUNTS[@]}" --ro-bind "$CACHE" /cache \
		--setenv LAB_ROOT_ON_HOST "$ROOT" --chdir "${START_DIR:-/hermon}" "$@"
}
