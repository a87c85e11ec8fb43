# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# libFuzzer on each of the emulator's parsers. This is "make fuzz".
# Corpora and findings stay in build/fuzz.

with_clang() { tools/lab exec --packages "clang libclang-rt-dev" -- "$@"; }

# fuzz TARGET
fuzz() {
	local dir=build/fuzz/$1 status

	mkdir -p "$dir"
	[[ $1 != cards ]] || cp emu/tests/odd.report "$dir"
	[[ $1 != topologies ]] || cp emu/tests/mixed.topology "$dir"
	with_clang env FUZZ_TARGET="$1" build/emu-fuzz -max_total_time="${FUZZ_SECONDS:-600}" \
		-timeout=60 -len_control=0 -artifact_prefix="$dir-" "$dir" &>"$dir.log"
	status=$?
	if ((status)); then tail -n 60 "$dir.log"; else grep DONE "$dir.log"; fi
	return $status
}

# Removed first, so that an old program cannot run in place of one that does not build.
rm -f build/emu-fuzz
step "building the fuzzers" one_check "fuzz: the targets build" \
	with_clang make -s -j"$(nproc)" build/emu-fuzz
for target in messages mailboxes wqes packets frames roce cards topologies; do
	beside "fuzzing $target" one_check "fuzz: $target" fuzz $target
done
