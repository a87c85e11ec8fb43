# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Open MPI and Slurm on four hosts, and 16 hosts that reach each other by name.

guest "--hosts 4 --packages 'openmpi-bin netpipe-openmpi slurm-wlm munge'" cluster cluster-jobs
wait
guest "--hosts 16 --memory 512M --driver hermon,mlx4,hermon" cluster
