# SPDX-License-Identifier: GPL-2.0-only

obj-$(CONFIG_INFINIBAND_HERMON) += ib_hermon.o

ib_hermon-y := main.o

# The lab also builds the modules that tests load.
obj-$(HERMON_LAB) += tests/kernel/
