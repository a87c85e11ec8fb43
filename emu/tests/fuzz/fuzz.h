/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EMU_FUZZ_H
#define EMU_FUZZ_H

#include "emu/base/util.h"

void fuzz_messages(const u8 *data, size_t len);

#endif
