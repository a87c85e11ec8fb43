# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# NFS over RDMA: the server on card A, the client on card B. Needs nfs-kernel-server.

readonly EXPORT=/tmp/export MOUNT=/tmp/nfs NFS_PORT=20049

serve() {
	modprobe -a nfsd rpcrdma
	mkdir $EXPORT $MOUNT
	mount -t tmpfs export $EXPORT
	mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -o rw,fsid=0,insecure,no_root_squash,no_subtree_check "$IP_B:$EXPORT"
	rpc.mountd --no-nfs-version 3
	rpc.nfsd --no-nfs-version 3 --rdma=$NFS_PORT 4
	echo Y >/proc/fs/nfsd/v4_end_grace
}

# The client has a namespace of its own, or it would reach the server through one card.
attach() {
	assert_bound
	nsenter --net=/run/netns/far mount -t nfs -o vers=4.2,proto=rdma,port=$NFS_PORT "$IP_A:/" $MOUNT
	contains "$(</proc/mounts)" "$MOUNT nfs4 .*proto=rdma"
}

large_file_verifies() {
	local DISK=$MOUNT/large

	truncate -s 16M $DISK
	crosses "$A" "$B" $((16 << 20)) crosses "$B" "$A" $((16 << 20)) fio_verify 16M
	cmp $DISK $EXPORT/large
}

# Small files travel inside the RPC messages, and larger ones by RDMA.
odd_sizes_arrive() {
	local size

	for size in 1 1000 4095 4097 70001 1048577; do
		head -c $size /dev/urandom >$EXPORT/out.$size
		dd if=$MOUNT/out.$size of=$MOUNT/copy.$size bs=2M status=none
		cmp $EXPORT/out.$size $EXPORT/copy.$size
	done
}

# The reply is too long for a send, so the server uses an RDMA write.
long_directory_lists() {
	mkdir $EXPORT/many
	touch $EXPORT/many/file-with-a-long-name-{1..500}
	diff <(ls $EXPORT/many) <(ls $MOUNT/many)
}

shut_down() {
	umount $MOUNT
	rpc.nfsd 0
	exportfs -ua
}

ipoib_up "$A" "$B" far
serve
check "the client mounts" attach
check "fio verifies a file" large_file_verifies
check "files of odd sizes" crosses "$B" "$A" $((1 << 20)) odd_sizes_arrive
check "a long directory" crosses "$A" "$B" 10000 long_directory_lists
check "both ends shut down" shut_down
ipoib_down
