# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. Included by the top-level Makefile.

PREFIX ?= /usr/local
# udev searches /usr/local, but DKMS, dracut and initramfs-tools do not. So with the default
# PREFIX, their files go to /usr and /etc.
SYSTEM_PREFIX := $(if $(filter /usr/local,$(PREFIX)),/usr,$(PREFIX))
UDEVDIR ?= $(PREFIX)/lib/udev
SRCDIR ?= $(SYSTEM_PREFIX)/src/hermon-$(VERSION)
DRACUTDIR ?= $(SYSTEM_PREFIX)/lib/dracut/modules.d/95hermon-nvmf
LABDIR := $(PREFIX)/share/hermon-lab
HOOKDIR ?= $(if $(filter /usr/local,$(PREFIX)),/etc,$(PREFIX)/share)/initramfs-tools/hooks

# Each word is SOURCE:MODE:TARGET.
INSTALLED := \
	build/hermonctl:755:$(PREFIX)/sbin/hermonctl \
	ctl/hermonctl.8:644:$(PREFIX)/share/man/man8/hermonctl.8 \
	build/hermon-emu:755:$(PREFIX)/bin/hermon-emu \
	emu/hermon-emu.1:644:$(PREFIX)/share/man/man1/hermon-emu.1 \
	packaging/60-hermon.rules:644:$(UDEVDIR)/rules.d/60-hermon.rules \
	packaging/hermon-choose:755:$(UDEVDIR)/hermon-choose \
	build/hermon-chosen:755:$(UDEVDIR)/hermon-chosen \
	packaging/initramfs-hook:755:$(HOOKDIR)/hermon \
	packaging/nvmf/initramfs-hook:755:$(HOOKDIR)/hermon-nvmf \
	packaging/nvmf/initramfs-script:755:$(dir $(HOOKDIR))scripts/local-top/hermon-nvmf \
	packaging/nvmf/module-setup.sh:755:$(DRACUTDIR)/module-setup.sh \
	$(foreach file,dkms.conf $(DRIVER_FILES),$(file):644:$(SRCDIR)/$(file))

# The lab builds the emulator, hermonctl and the driver itself, for its guests' Debian.
LAB_FILES = Makefile dkms.conf tools/lab tools/driver-files $(DRIVER_FILES) \
	$(shell find tools/lab.d ctl emu -path emu/tests -prune -o -type f -print)

# $(call field,N,WORD): the Nth field of such a word.
field = $(word $(1),$(subst :, ,$(2)))

define newline


endef

.PHONY: install install-lab uninstall deb

install-lab: ## install only hermon-lab, which needs no compiler; DESTDIR, PREFIX
	@rm -rf "$(DESTDIR)$(LABDIR)"
	@install -d "$(DESTDIR)$(LABDIR)/build" "$(DESTDIR)$(PREFIX)/bin"
	@cp --parents -t "$(DESTDIR)$(LABDIR)" $(LAB_FILES)
	@chmod -R u=rwX,go=rX "$(DESTDIR)$(LABDIR)"
	@ln -sf ../share/hermon-lab/tools/lab "$(DESTDIR)$(PREFIX)/bin/hermon-lab"
	@install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man1" tools/hermon-lab.1

install: install-lab build/hermonctl build/hermon-chosen build/hermon-emu ## install the tools, and the source for DKMS; DESTDIR, PREFIX
	$(foreach item,$(INSTALLED),@install -D -m $(call field,2,$(item)) $(call field,1,$(item)) \
		"$(DESTDIR)$(call field,3,$(item))"$(newline))
	@sed -i 's|@UDEVDIR@|$(UDEVDIR)|g' "$(DESTDIR)$(HOOKDIR)/hermon" \
		"$(DESTDIR)$(UDEVDIR)/rules.d/60-hermon.rules"
	@test -n "$(DESTDIR)" || echo "To build the module: dkms install hermon/$(VERSION)"

uninstall: ## remove the files that "make install" installed
	@rm -f $(foreach item,$(INSTALLED),"$(DESTDIR)$(call field,3,$(item))")
	@rm -f "$(DESTDIR)$(PREFIX)/bin/hermon-lab" "$(DESTDIR)$(PREFIX)/share/man/man1/hermon-lab.1"
	@rm -rf "$(DESTDIR)$(SRCDIR)" "$(DESTDIR)$(LABDIR)"
	@test ! -d "$(DESTDIR)$(DRACUTDIR)" || rmdir "$(DESTDIR)$(DRACUTDIR)"

deb: ## write the packages hermon-dkms, hermon-emu and hermon-lab to build/, for this system
	@packaging/build-debs
