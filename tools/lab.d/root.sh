# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The Debian 13 root: building it, adding packages to it and entering it.

readonly KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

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

# build_extended_root DIR BASE PACKAGE...
build_extended_root() {
	local dir=$1 base=$2 top
	shift 2

	rm -rf "$dir" && mkdir "$dir" || return
	# dpkg replaces files in /usr and never edits them, so links are safe there.
	for top in "$base"/*; do
		if [[ $top == */usr ]]; then cp -al "$top" "$dir"; else cp -a "$top" "$dir"; fi ||
			return
	done
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$dir/usr/sbin/policy-rc.d"
	# shellcheck disable=SC2016 # the inner shell expands them
	sandbox --bind "$dir" --ro-bind-try /etc/resolv.conf /etc/resolv.conf \
		--setenv DEBIAN_FRONTEND noninteractive \
		--setenv http_proxy "${http_proxy:-}" --setenv https_proxy "${https_proxy:-}" \
		fakeroot sh -ec 'apt="apt-get -o APT::Sandbox::User=root"
			$apt update; $apt install -y --no-install-recommends "$@"; $apt clean' sh "$@"
}

# prepare_root [PACKAGE...]: sets BASE_ROOT and ROOT, and builds them if need be.
prepare_root() {
	need_host_tools
	BASE_ROOT=$CACHE/root-$(base_packages | digest)
	ROOT=$BASE_ROOT
	once "$ROOT" "building the Debian 13 root (once, a few minutes)" build_base_root
	(($#)) || return 0
	ROOT=$BASE_ROOT-$(printf '%s\n' "$@" | sort -u | digest)
	once "$ROOT" "adding $* (once)" build_extended_root "$BASE_ROOT" "$@"
}

# sandbox --bind|--ro-bind ROOT [BWRAP OPTION...] COMMAND...
# The PID namespace dies with this script, and takes every process with it.
sandbox() {
	local user=()

	((EUID == 0)) || user=(--unshare-user --uid 0 --gid 0)
	bwrap "${user[@]}" --unshare-pid --unshare-ipc --die-with-parent \
		"$1" "$2" / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run \
		--clearenv --setenv PATH /usr/sbin:/usr/bin --setenv HOME /tmp \
		--setenv LANG C.UTF-8 --setenv TERM "${TERM:-dumb}" "${@:3}"
}

# in_root [BWRAP OPTION...] COMMAND...: in the checkout, with no network.
in_root() {
	sandbox --ro-bind "$ROOT" --unshare-net --bind "$CHECKOUT" /hermon \
		--ro-bind "$CACHE" /cache --chdir /hermon "$@"
}
