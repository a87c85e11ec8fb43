/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking firmware what the card can do, and decoding its answers into struct hermon_caps. */
#ifndef HERMON_HCA_CAPS_H
#define HERMON_HCA_CAPS_H

#include "core/caps.h"

struct hermon_dev;

/* The decoders touch nothing but their arguments, so that KUnit can run them without a card. */
struct hermon_bad_cap hermon_decode_fw(struct hermon_caps *caps,
				       const struct hermon_query_fw_out *raw);
struct hermon_bad_cap hermon_decode_dev_cap(struct hermon_caps *caps,
					    const struct hermon_query_dev_cap_out *raw,
					    u64 uar_bar_size);
void hermon_decode_port(struct hermon_caps *caps, u32 number,
			const struct hermon_query_port_out *raw);
struct hermon_bad_cap hermon_decode_func(struct hermon_caps *caps,
					 const struct hermon_query_func_out *raw);
void hermon_decode_adapter(struct hermon_caps *caps, const struct hermon_query_adapter_out *raw);
void hermon_decode_hca(struct hermon_caps *caps, const struct hermon_init_hca *asked,
		       const struct hermon_init_hca *taken);

int hermon_query_fw(struct hermon_dev *dev, struct hermon_caps *caps);
int hermon_query_caps(struct hermon_dev *dev, struct hermon_caps *caps);
int hermon_query_open_hca(struct hermon_dev *dev, struct hermon_caps *caps,
			  const struct hermon_init_hca *asked);

#endif
