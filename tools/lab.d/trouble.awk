# SPDX-License-Identifier: GPL-2.0-only
# Prints the first report in a kernel log that must fail the run, with its trace.
#
# One report is excused. Verbs allow two memory regions in one page, and rping has them.
# ib_umem_get() then maps that page twice, for any driver, and DMA debugging objects.

/Kernel panic|WARNING:|BUG:|Oops:|UBSAN:|INFO: (task|rcu|trying|possible)|rcu: INFO/ {
	if (lines)
		exit
	report = $0
	lines = 1
	overlap = /WARNING:.* add_dma_entry\+/
	next
}

!lines { next }

overlap && /\] +ib_umem_get\+/ {
	lines = 0
	next
}

/end trace/ || ++lines > 100 { exit }

# A frame with a question mark is a leftover on the stack.
!/\] +\? / { report = report "\n" $0 }

END {
	if (lines)
		print report
}
