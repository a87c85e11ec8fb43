# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The options of this run, as tools/lab wrote them down.

driver='' kernel='' card='' cards='' cpus='' memory='' append='' timeout='' sm='' share=''
command=() KERNEL_ROOT=''
# shellcheck source=/dev/null
. /lab/job
