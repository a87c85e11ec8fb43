# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A W=1 build of the driver, and checkpatch on what has changed.

# The C files that differ from where this branch left CHECK_BASE, with those that git does not know.
changed_files() {
	local base

	base=$(git merge-base HEAD "${CHECK_BASE:-main}") &&
		git diff --name-only --diff-filter=d "$base" -- '*.[ch]' &&
		git ls-files --others --exclude-standard -- '*.[ch]'
}

check_changes() {
	local name="warnings: checkpatch passes the changed files" list files

	if ! list=$(changed_files); then
		printf '1..1\nok - %s # SKIP %s\n' "$name" "git cannot tell what has changed"
	elif [[ -z $list ]]; then
		printf '1..1\nok - %s # SKIP %s\n' "$name" "no C file has changed"
	else
		mapfile -t files <<<"$list"
		one_check "$name" tools/lab exec -- tools/checkpatch "${files[@]}"
	fi
}

beside "compiling the driver" one_check "warnings: the driver compiles with W=1" tools/lab build
step "checkpatch" check_changes
