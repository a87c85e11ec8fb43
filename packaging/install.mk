# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. Included by the top-level Makefile.

PREFIX ?= /usr/local
# udev searches /usr/local, but DKMS and initramfs-tools do not. So with the default PREFIX, the
# source goes to /usr/src and the hook to /etc.
UDEVDIR ?= $(PREFIX)/lib/udev
SRCDIR ?= $(if $(filter /usr/local,$(PREFIX)),/usr,$(PREFIX))/src/hermon-$(VERSION)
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
	$(foreach file,dkms.conf $(DRIVER_FILES),$(file):644:$(SRCDIR)/$(file))

# $(call field,N,WORD): the Nth field of such a word.
field = $(word $(1),$(subst :, ,$(2)))

define newline


endef

.PHONY: install uninstall deb

install: build/hermonctl build/hermon-chosen build/hermon-emu ## install the tools, and the source for DKMS; DESTDIR, PREFIX
	$(foreach item,$(INSTALLED),@install -D -m $(call field,2,$(item)) $(call field,1,$(item)) \
		"$(DESTDIR)$(call field,3,$(item))"$(newline))
	@sed -i 's|@UDEVDIR@|$(UDEVDIR)|g' "$(DESTDIR)$(HOOKDIR)/hermon" \
		"$(DESTDIR)$(UDEVDIR)/rules.d/60-hermon.rules"
	@test -n "$(DESTDIR)" || echo "To build the module: dkms install hermon/$(VERSION)"

uninstall: ## remove the files that "make install" installed
	@rm -f $(foreach item,$(INSTALLED),"$(DESTDIR)$(call field,3,$(item))")
	@test ! -d "$(DESTDIR)$(SRCDIR)" || rm -r "$(DESTDIR)$(SRCDIR)"

deb: ## write build/hermon-dkms_*.deb and build/hermon-emu_*.deb, for this system
	@packaging/build-debs
