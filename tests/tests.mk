# SPDX-License-Identifier: GPL-2.0-only
# The tests' targets, and the programs that run in a guest. Included by the top-level Makefile.

.PHONY: check smoke test parity bench fuzz guest-programs

check: ## the quick tests, with no guest: a W=1 build, checkpatch, the emulator's tests
	@tests/run warnings emulator comparison runners

smoke: test-smoke ## boot one guest, and run the main job: ping-pong, IPoIB and NVMe-oF

test: ## the tests that a change must pass, on ib_hermon and on mlx4
	@tests/run

test-%: ## run one suite, such as test-debug; "tests/run --list" shows them all
	@tests/run $*

parity: test-parity ## compare, bit by bit, what ib_hermon and mlx4 do to the card

bench: test-bench ## measure what ib_hermon and mlx4 cost their host; writes build/bench.json

fuzz: test-fuzz ## fuzz each of the emulator's parsers for FUZZ_SECONDS (600)

# The lab builds guest-programs before each run.

VERBS_OBJECTS := $(patsubst %.c,build/obj/%.o,$(wildcard tests/verbs/user/*.c))
# Without inlining and at a fixed address, so that a failure can name the lines that led to it.
VERBS_FLAGS := $(USER_FLAGS) -Werror -Og -g -fno-pie

build/obj/tests/verbs/user/%.o: tests/verbs/user/%.c $(wildcard tests/verbs/user/*.h)
	@mkdir -p $(@D)
	$(CC) $(VERBS_FLAGS) -c -o $@ $<

build/verbs-test: $(VERBS_OBJECTS)
	$(CC) -no-pie -o $@ $^ -libverbs -lmlx4 -pthread

build/frames build/timestamps: tests/helpers/packet-socket.h
build/ledger build/frames build/timestamps: build/%: tests/helpers/%.c
	$(CC) $(VERBS_FLAGS) -no-pie -o $@ $<

build/each-verb: $(wildcard tests/helpers/each-verb*)
	$(CC) $(VERBS_FLAGS) -no-pie -o $@ $(filter %.c,$^) -libverbs -lmlx4

build/after-crash: tests/helpers/after-crash.c
	$(CC) $(VERBS_FLAGS) -no-pie -o $@ $< -libverbs

guest-programs: build/after-crash
guest-programs: build/verbs-test build/ledger build/frames build/timestamps build/each-verb

XDP_HELPERS := build/xdp-program build/xdp-frames build/xdp-socket
guest-programs: $(XDP_HELPERS)
$(XDP_HELPERS): build/%: tests/helpers/%.c tests/helpers/xdp-common.h tests/helpers/packet-socket.h
	$(CC) $(VERBS_FLAGS) -O2 -no-pie -o $@ $<

# What iPXE boots. With -N it is one segment at 1 MiB, so its header is near the start of the file.
guest-programs: $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),build/ipxe/cksum)
build/ipxe/cksum: tests/helpers/multiboot-cksum.c
	@mkdir -p $(@D)
	$(CC) -m32 -Os -Wall -Wextra -Werror -ffreestanding -nostdlib -static -fno-pie -no-pie \
		-Wl,-N,-Ttext=0x100000,--build-id=none,--no-warn-rwx-segments -o $@ $<
