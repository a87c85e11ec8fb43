// SPDX-License-Identifier: GPL-2.0-only
#include "hermon.h"

#define CREATE_TRACE_POINTS
#include "trace.h"
