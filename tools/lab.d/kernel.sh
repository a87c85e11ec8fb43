# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # it reads the options, and sets what tools/lab reads
# Getting the guests' kernel ready: one of Debian's, the debug kernel, or the user's own.

# What a guest needs to boot, and to run OpenSM and programs on a card.
readonly NEEDED_CONFIG=(BLK_DEV_INITRD DEVTMPFS TMPFS VIRTIO_PCI VIRTIO_CONSOLE NET_9P_VIRTIO 9P_FS
	OVERLAY_FS CONFIGFS_FS DEBUG_FS MAGIC_SYSRQ SERIAL_8250_CONSOLE MODULES INFINIBAND_USER_MAD
	INFINIBAND_USER_ACCESS INFINIBAND_ADDR_TRANS)

kernel_version() { dpkg-query --admindir="$BASE_ROOT/var/lib/dpkg" -W linux-source-6.12 gcc-14; }

build_debug_kernel() {
	mkdir -p "$1" && in_root --bind "$1" /lab tools/lab.d/build-debug-kernel
}

# check_config FILE
check_config() {
	local needed=("${NEEDED_CONFIG[@]}") missing=() option

	[[ $driver != *mlx4* ]] || needed+=(MLX4_INFINIBAND)
	[[ $driver != *hermon* ]] || needed+=(NET_DEVLINK)
	[[ $ip == no || $hosts == 1 ]] || needed+=(INFINIBAND_IPOIB)
	for option in "${needed[@]}"; do
		grep -qsx "CONFIG_$option=[ym]" "$1" || missing+=("CONFIG_$option")
	done
	((${#missing[@]} == 0)) || die "--kernel: $own_kernel lacks ${missing[*]}"
	[[ $driver != *hermon* ]] || ! grep -qx CONFIG_MLX4_CORE=y "$1" ||
		die "--kernel: mlx4 is built in, and would take the cards: make it a module, or use --driver mlx4"
}

# install_tree DIR: lays the tree's kernel out as an installed one. Earlier copies go, unless a run
# holds their lock.
# shellcheck disable=SC2016 # the root's shell expands it
install_tree() {
	local old

	for old in "$CACHE/$KERNEL_NAME"-????????????; do
		[[ ! -d $old ]] || flock -n "$old" rm -r "$old"
	done
	rm -rf "$1" && mkdir "$1" &&
		in_root --bind "$1" /lab sh -ec '
			make -C /kernel/source O=/kernel/build INSTALL_MOD_PATH=/lab INSTALL_MOD_STRIP=1 \
				modules_install
			install -D /kernel/build/arch/x86/boot/bzImage "/lab/boot/vmlinuz-$0"' "$release"
}

use_tree() {
	local sources=$own_kernel name

	[[ -f $own_kernel/arch/x86/boot/bzImage && -f $own_kernel/modules.order ]] ||
		die "--kernel: $own_kernel has no kernel for x86-64: run \"make bzImage modules\" there"
	check_config "$own_kernel/.config"
	# A tree that was built with O= has a link to its source.
	[[ ! -L $own_kernel/source ]] || sources=$(realpath "$own_kernel/source")
	MOUNTS+=(--ro-bind "$own_kernel" /kernel/build)
	if [[ $sources == "$own_kernel" ]]; then
		MOUNTS+=(--symlink build /kernel/source)
	else
		MOUNTS+=(--ro-bind "$sources" /kernel/source)
	fi
	release=$(<"$own_kernel/include/config/kernel.release")
	KERNEL_NAME=tree-$(digest <<<"$own_kernel")
	name=$KERNEL_NAME-$(find "$own_kernel" \( -name '*.ko' -o -name bzImage \) -printf '%P %T@\n' | digest)
	once "$CACHE/$name" "copying the kernel and its modules" install_tree
	KERNEL_ROOT=/cache/$name KERNEL_DIR=$CACHE/$name
	exec 7<"$KERNEL_DIR"
	flock --shared 7
}

use_deb() {
	local package

	package=$(dpkg-deb --field "$own_kernel" Package)
	release=$(sed -n 's|^/boot/vmlinuz-||p' "$ROOT/var/lib/dpkg/info/$package"{,:amd64}.list 2>/dev/null) ||
		true
	[[ $release ]] || die "--kernel: $own_kernel has no /boot/vmlinuz"
	check_config "$ROOT/boot/config-$release"
	[[ -f $ROOT/lib/modules/$release/modules.dep ]] ||
		die "--kernel: $own_kernel has no modules, or its script has not run depmod"
	KERNEL_NAME=deb-$(digest <<<"$release")
	[[ ! -e $ROOT/lib/modules/$release/build/Makefile && ! -d $ROOT/usr/src/linux-headers-$release ]] ||
		return 0
	[[ $driver != *hermon* ]] ||
		die "ib_hermon needs that kernel's headers: add their .deb to --packages, or use --driver mlx4"
	with_driver=no
}

# Sets:
#   release       the kernel's, as "uname -r" prints it
#   KERNEL_NAME   for the directory of what is built for it
#   KERNEL_ROOT   where its boot/ and lib/ are inside the lab's root, and KERNEL_DIR outside
#   GUEST_ROOT    where the guests' file system is inside the lab's root
#   with_driver   whether the guests get an ib_hermon that is built here
prepare_kernel() {
	local name

	release='' KERNEL_NAME=$kernel KERNEL_ROOT='' KERNEL_DIR=$ROOT GUEST_ROOT='' with_driver=yes
	[[ $driver != *installed* ]] || with_driver=no
	# Somebody who has installed the lab and asks for mlx4 need not wait for ib_hermon to compile.
	[[ -d $SOURCE/tests || $driver =~ hermon|none ]] || with_driver=no
	case $kernel in
	debug)
		name=debug-$({ cat "$LAB/debug.config" "$LAB/build-debug-kernel"; kernel_version; } | digest)
		once "$CACHE/$name" "building the debug kernel (once, 20 to 40 CPU-minutes)" \
			build_debug_kernel
		KERNEL_ROOT=/cache/$name KERNEL_DIR=$CACHE/$name ;;
	arm64) KERNEL_ROOT=/arm64 KERNEL_DIR=$ROOT/arm64 GUEST_ROOT=/arm64 ;;
	tree) use_tree ;;
	deb) use_deb ;;
	esac
	[[ $release ]] || { release=$(echo "$KERNEL_DIR"/boot/vmlinuz-*); release=${release##*/vmlinuz-}; }
}
