# SPDX-License-Identifier: GPL-2.0-only
# The emulator and its unit tests. Included by the top-level Makefile.

EMU_SOURCES := $(filter-out emu/tests/%,$(wildcard emu/*.c emu/*/*.c emu/card/*/*.c))
EMU_TESTS := $(wildcard emu/tests/*.c emu/tests/rig/*.c)
EMU_CPPFLAGS := -I. -DHERMON_VERSION='"$(VERSION)"'
EMU_FLAGS := $(USER_FLAGS) $(EMU_CPPFLAGS) -fno-strict-aliasing
# checkpatch allows no mixed-case name, not even a library's.
EMU_FLAGS += -Dcmocka_test=CMUnitTest
EMU_CFLAGS ?= -O2 -g
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

EMU_OBJECTS := $(EMU_SOURCES:%.c=build/obj/%.o)
EMU_SANITIZED_OBJECTS := $(EMU_SOURCES:%.c=build/sanitized/%.o)
EMU_TEST_OBJECTS := $(EMU_TESTS:%.c=build/sanitized/%.o)

build/obj/emu/%.o: emu/%.c
	@mkdir -p $(@D)
	$(CC) $(EMU_FLAGS) $(EMU_CFLAGS) -MMD -MP -c -o $@ $<

# Optimizing the tests would take longer than running them.
$(EMU_TEST_OBJECTS): SANITIZERS += -O0

build/sanitized/emu/%.o: emu/%.c
	@mkdir -p $(@D)
	$(CC) $(EMU_FLAGS) $(SANITIZERS) -MMD -MP -c -o $@ $<

# main.c prints the version that dkms.conf gives.
build/obj/emu/main.o build/sanitized/emu/main.o: dkms.conf

build/hermon-emu: $(EMU_OBJECTS)
	$(CC) $(EMU_CFLAGS) $(LDFLAGS) -o $@ $^

build/sanitized/hermon-emu: $(EMU_SANITIZED_OBJECTS)
	$(CC) $(SANITIZERS) -o $@ $^

# The tests of the sockets run the whole program.
build/emu-tests: $(filter-out %/emu/main.o,$(EMU_SANITIZED_OBJECTS)) $(EMU_TEST_OBJECTS) \
		| build/sanitized/hermon-emu
	$(CC) $(SANITIZERS) -o $@ $^ -lcmocka

# libFuzzer needs clang. messages.c includes vfio.c, and replaces server.c.
EMU_FUZZERS := $(wildcard emu/tests/fuzz/*.c)
FUZZ_SOURCES := $(filter-out emu/main.c emu/server/%,$(EMU_SOURCES)) emu/server/guest_memory.c \
	$(addprefix emu/tests/rig/,machine.c probe.c queues.c storm.c test.c) \
	$(addprefix emu/tests/rig/,ethernet.c ethernet_storm.c roce_storm.c) $(EMU_FUZZERS)

build/fuzz/emu/%.o: emu/%.c
	@mkdir -p $(@D)
	clang $(EMU_FLAGS) -w $(SANITIZERS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

build/emu-fuzz: $(FUZZ_SOURCES:%.c=build/fuzz/%.o)
	clang $(SANITIZERS) -fsanitize=fuzzer -o $@ $^ -lcmocka

-include $(FUZZ_SOURCES:%.c=build/fuzz/%.d)
-include $(EMU_OBJECTS:.o=.d) $(EMU_SANITIZED_OBJECTS:.o=.d) $(EMU_TEST_OBJECTS:.o=.d)

.PHONY: emu-check
emu-check:
	$(CC) $(EMU_FLAGS) -Werror -fsyntax-only $(EMU_SOURCES) $(EMU_TESTS) $(EMU_FUZZERS)
	echo $(EMU_SOURCES) | xargs -n 1 $(USER_SPARSE) $(EMU_CPPFLAGS)
	emu/check-layers
