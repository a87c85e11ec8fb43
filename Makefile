# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
USER_SPARSE = sparse -std=gnu11 -D_GNU_SOURCE -Wsparse-error \
	-gcc-base-dir $$($(CC) -print-file-name=) -multiarch-dir $$($(CC) -print-multiarch)
# For every program that runs outside the kernel.
USER_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wmissing-prototypes -Wshadow \
	-Wno-unused-parameter -Wno-missing-field-initializers -Wno-sign-compare

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
DRIVER_FILES := $(shell tools/driver-files)

.PHONY: module emu hermonctl docs demo lint compile_commands.json clean help

module: ## build ib_hermon.ko against KDIR (the default target)
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" CONFIG_INFINIBAND_HERMON=m modules

emu: build/hermon-emu ## build the emulator

hermonctl: build/hermonctl ## build the administrator's tool

demo: ## boot the driver on emulated cards, and run IPoIB and NVMe-oF
	@tools/lab run -- tools/demo

lint: ## run checkpatch, sparse, W=1, shellcheck, flake8, mypy and Sphinx
	@tools/lab exec --packages "flake8 mypy python3-sphinx" -- tools/lint

docs: ## write the manual as HTML to build/html
	@tools/lab exec --packages "flake8 mypy python3-sphinx" -- \
		sphinx-build -qW Documentation build/html

compile_commands.json: ## write the compilation database for clangd
	@mkdir -p build
	@tools/lab exec --packages "bear jq" -- tools/compile-commands "$(CURDIR)" >build/$@
	@mv build/$@ $@

clean: ## remove everything that was built here; the lab's cache stays
	rm -rf build compile_commands.json Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' \) -exec rm {} +

help: ## list these targets
	@sed -n 's/^\([a-z%._-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 23

include emu/emu.mk
include ctl/ctl.mk
# The copy of the source that hermon-lab is installed with has neither.
-include packaging/install.mk tests/tests.mk
