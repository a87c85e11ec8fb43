# SPDX-License-Identifier: GPL-2.0-only
# hermonctl, and hermon-chosen, which shares some of its files. Included by the top-level Makefile.

CTL_SOURCES := $(wildcard ctl/*.c)
CHOSEN_SOURCES := $(addprefix ctl/,chosen.c choices.c identity.c cards.c text.c fail.c)
CTL_DEFINES := -DHERMON_VERSION='"$(VERSION)"'
CTL_FLAGS := $(USER_FLAGS) $(CTL_DEFINES)
CTL_CFLAGS ?= -O2 -g

build/obj/ctl/%.o: ctl/%.c $(wildcard ctl/*.h) hw/pci.h dkms.conf
	@mkdir -p $(@D)
	$(CC) $(CTL_FLAGS) $(CTL_CFLAGS) -c -o $@ $<

build/hermon-chosen: $(CHOSEN_SOURCES:%.c=build/obj/%.o)
	$(CC) $(CTL_CFLAGS) $(LDFLAGS) -o $@ $^

build/hermonctl: $(filter-out %/chosen.o,$(CTL_SOURCES:%.c=build/obj/%.o)) | build/hermon-chosen
	$(CC) $(CTL_CFLAGS) $(LDFLAGS) -o $@ $^ -libverbs -ljson-c -lm

.PHONY: ctl-check
ctl-check:
	$(CC) $(CTL_FLAGS) -Werror -fsyntax-only $(CTL_SOURCES)
	echo $(CTL_SOURCES) | xargs -n 1 $(USER_SPARSE) $(CTL_DEFINES)
	mandoc -T lint -W warning ctl/hermonctl.8 emu/hermon-emu.1 tools/hermon-lab.1
