# SPDX-License-Identifier: GPL-2.0-only
# Programs that run in a guest. The lab builds them before each run.

VERBS_OBJECTS := $(patsubst %.c,build/obj/%.o,$(wildcard tests/verbs/*.c))
# Without inlining and at a fixed address, so that a failure can name the lines that led to it.
VERBS_FLAGS := -std=gnu11 -D_GNU_SOURCE -Og -g -fno-pie -Wall -Wextra -Werror -Wshadow \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers -Wno-sign-compare

build/obj/tests/verbs/%.o: tests/verbs/%.c $(wildcard tests/verbs/*.h)
	@mkdir -p $(@D)
	$(CC) $(VERBS_FLAGS) -c -o $@ $<

build/verbs-test: $(VERBS_OBJECTS)
	$(CC) -no-pie -o $@ $^ -libverbs -lmlx4 -pthread

build/ledger: tests/ledger.c
	$(CC) $(VERBS_FLAGS) -no-pie -o $@ $<

build/each-verb: tests/each-verb.c
	$(CC) $(VERBS_FLAGS) -no-pie -o $@ $< -libverbs

guest-programs: build/verbs-test build/ledger build/each-verb

# What iPXE boots. With -N it is one segment at 1 MiB, so its header is near the start of the file.
guest-programs: build/ipxe/cksum
build/ipxe/cksum: tests/ipxe/cksum.c
	@mkdir -p $(@D)
	$(CC) -m32 -Os -Wall -Wextra -Werror -ffreestanding -nostdlib -static -fno-pie -no-pie \
		-Wl,-N,-Ttext=0x100000,--build-id=none,--no-warn-rwx-segments -o $@ $<
