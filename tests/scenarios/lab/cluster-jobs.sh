# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Open MPI and Slurm on four hosts. Needs openmpi-bin, netpipe-openmpi, slurm-wlm and munge.

sent_by_lab4() { lab-peer lab4 'cat /sys/class/infiniband/*/ports/1/counters/port_xmit_data'; }

mpi() {
	local mpirun=(mpirun --allow-run-as-root --mca plm_rsh_agent lab-peer --bind-to none) before

	equal "$("${mpirun[@]}" --host "${LAB_NAMES// /,}" hostname | sort | xargs)" "$LAB_NAMES"
	before=$(sent_by_lab4)
	contains "$("${mpirun[@]}" --host lab3,lab4 --mca pml ucx --mca btl self \
		--mca pml_ucx_tls any --mca pml_ucx_devices any -x UCX_TLS=ud_verbs,self \
		-x "UCX_NET_DEVICES=$A:1" NPopenmpi -i -n 2 -u 131072 -o /tmp/netpipe.out 2>&1)" \
		' 98305 bytes .*Integrity check passed'
	at_least $((before + 131072 / 4)) sent_by_lab4
}

is_idle() { [[ $(sinfo --noheader --format='%D %t') == "$LAB_HOSTS idle" ]]; }

# The commands are those of Documentation/lab.rst.
slurm() {
	sed -n '/^Slurm$/,/^Topologies$/s/^    //p' Documentation/lab.rst >/tmp/start-slurm
	bash -e /tmp/start-slurm
	eventually 120 is_idle
	equal "$(srun --nodes "$LAB_HOSTS" hostname | sort | xargs)" "$LAB_NAMES"
}

LIMIT=400 check "Open MPI starts on every host, and passes data between the last two" mpi
LIMIT=400 check "Slurm runs a job on every host" slurm
