/* SPDX-License-Identifier: GPL-2.0-only */
/* Shorthands for the forms that nearly every firmware command has. */
#ifndef HERMON_CORE_FW_H
#define HERMON_CORE_FW_H

#include "core/cmd.h"

struct hermon_queue;

int hermon_cmd_imm(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param);
int hermon_cmd_in(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, const void *in,
		  size_t len);
int hermon_cmd_out(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, void *out,
		   size_t len);
int hermon_cmd_query(struct hermon_dev *dev, enum hermon_command op,
		     const struct hermon_queue *queue, void *out, size_t len);
int hermon_cmd_destroy(struct hermon_dev *dev, u32 run, enum hermon_command op, u32 in_mod,
		       u64 in_param);
int hermon_cmd_map(struct hermon_dev *dev, enum hermon_command op, const struct hermon_dma *dma,
		   u64 icm_addr);

#endif
