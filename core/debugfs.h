/* SPDX-License-Identifier: GPL-2.0-only */
/* Firmware's raw answers to the capability queries, in debugfs. */
#ifndef HERMON_CORE_DEBUGFS_H
#define HERMON_CORE_DEBUGFS_H

#include "core/pci.h"
#include "hw/cmd.h"

void hermon_debugfs_init(void);
void hermon_debugfs_cleanup(void);
int hermon_debugfs_add(struct hermon_pci *pci);
void hermon_debugfs_save(struct hermon_pci *pci, enum hermon_command op, u32 in_mod,
			 const void *raw, size_t len);

#endif
