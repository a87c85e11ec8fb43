# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The options of this run, as tools/lab wrote them down. kernel.sh explains those in capitals.

mode='' driver='' kernel='' card='' cards='' cpus='' memory='' append='' timeout='' sm='' ip=''
hosts='' iommu='' icount='' systemd='' suspend='' secure_boot='' ipxe='' emu='' ethernet='' nic=''
share='' topology='' attach=() window='' workdir='' command=() with_driver='' release=''
KERNEL_NAME='' KERNEL_ROOT='' GUEST_ROOT=''
# shellcheck source=/dev/null
. /lab/job

# By a host's number: its name, and where it leaves its logs and its status.
NAMES=([1]=lab) RESULTS=([1]=/lab)
for ((number = 2; number <= hosts; number++)); do
	NAMES[number]=lab$number RESULTS[number]=/lab/lab$number
done
# How long one boot of iPXE may take.
readonly IPXE_SECONDS=900
