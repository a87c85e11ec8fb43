/* SPDX-License-Identifier: GPL-2.0-only */
/* The device's features and limits, as verbs state them. */
#ifndef HERMON_IB_QUERY_DEVICE_H
#define HERMON_IB_QUERY_DEVICE_H

#include "ib/ib_dev.h"
#include "port.h"

#define HERMON_IB_FW_VER(major, minor, subminor)	\
	((u64)(major) << 32 | (minor) << 16 | (subminor))

static inline u64 hermon_ib_fw_ver(const struct hermon_caps *caps)
{
	return HERMON_IB_FW_VER(caps->fw_major, caps->fw_minor, caps->fw_subminor);
}

static inline bool hermon_ib_has_fast_reg(const struct hermon_caps *caps)
{
	const u32 needed = HERMON_BMME_LOCAL_INV | HERMON_BMME_REMOTE_INV | HERMON_BMME_FAST_REG;

	return (caps->bmme_flags & needed) == needed;
}

/* The mlx4 ABI has no other hash function for processes. */
static inline bool hermon_ib_has_rss(const struct hermon_dev *dev)
{
	return hermon_has_eth_port(dev) && dev->caps.rss_toeplitz && dev->caps.max_rss_members > 1;
}

int hermon_ib_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			   struct ib_udata *udata);
void hermon_ib_get_dev_fw_str(struct ib_device *ibdev, char *str);

#endif
