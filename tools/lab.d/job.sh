# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The options of this run, as tools/lab wrote them down.

mode='' driver='' kernel='' card='' cards='' cpus='' memory='' append='' timeout='' sm='' share=''
hosts='' iommu='' icount='' systemd='' suspend='' ipxe='' emu='' ethernet='' nic=''
window='' command=() KERNEL_ROOT=''
# Where each host, by number, leaves its logs and its status.
readonly RESULTS=([1]=/lab [2]=/lab/second)
# How long one boot of iPXE may take.
readonly IPXE_SECONDS=300
# shellcheck source=/dev/null
. /lab/job
