/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What older kernels lack, of the interfaces that every layer uses. The code is written
 * for the newest kernel. Kbuild defines HAVE_* by looking at the kernel's headers.
 */
#ifndef HERMON_CORE_COMPAT_H
#define HERMON_CORE_COMPAT_H

#include <linux/build_bug.h>
#include <linux/module.h>
#include <linux/pci.h>

#ifdef HAVE_KUNIT_EXPORT
#include <kunit/visibility.h>
#else
#define EXPORT_SYMBOL_IF_KUNIT(symbol)	static_assert(sizeof(#symbol))
#endif

/* Older kernels take the name of a symbol namespace bare, and newer ones as a string. */
#ifdef HAVE_BARE_NAMESPACE
#define HERMON_IMPORT_NS(name)		MODULE_IMPORT_NS(name)
#else
#define HERMON_IMPORT_NS(name)		MODULE_IMPORT_NS(#name)
#endif

#ifndef PCI_IRQ_INTX
#define PCI_IRQ_INTX			PCI_IRQ_LEGACY
#endif

#endif
