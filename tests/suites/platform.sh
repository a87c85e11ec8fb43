# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Suspend, isolated CPUs, fatal errors with INTx, and shared EQs.

guest "--driver mlx4 --suspend" suspend
guest "--driver hermon --suspend" suspend
guest "--driver hermon --cpus 4 --no-sm --append 'isolcpus=1 irqaffinity=0-2'" affinity
guest "--driver hermon --card cx2 --append 'pci=nomsi MACHINE=cx2+intx'" intx-death
# This card has so few EQs that all users and the kernel share one on each vector.
guest "--driver hermon --card cx3 --append MACHINE=cx3" floods
