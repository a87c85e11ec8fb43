/* SPDX-License-Identifier: GPL-2.0-only */
/* Multicast groups, and with B0 steering Ethernet addresses, in the multicast group table (MGM). */
#ifndef HERMON_MCG_H
#define HERMON_MCG_H

#include "core/device.h"

#define HERMON_MGID_SIZE	16

/**
 * struct hermon_mcg_key - what the HCA finds a group by
 * @mgid: an MGID, or for Ethernet a struct hermon_b0_key
 * @protocol: HERMON_MGM_INFINIBAND or HERMON_MGM_ETHERNET
 * @port: the port of the QP that is to be attached, or 0; only managed steering needs it
 */
struct hermon_mcg_key {
	u8 mgid[HERMON_MGID_SIZE];
	u8 protocol;
	u8 port;
};

/**
 * struct hermon_mcg_table - the driver's copy of the MGM
 * @lock: protects every group and both counts; held across commands
 * @groups: how many groups exist; may be read without @lock
 * @members: how many QPs are attached to them, in all; likewise
 * @rules: under managed steering, the members; the buckets then stay empty
 * @num_buckets: how many of the MGM's first entries are hash buckets
 * @buckets: for each bucket, its groups in the order of the HCA's chain
 */
struct hermon_mcg_table {
	struct mutex lock;		/* protects the groups */
	atomic_t groups, members;
	struct list_head rules;
	u32 num_buckets;
	struct list_head buckets[];
};

int hermon_mcg_init(struct hermon_dev *dev);
void hermon_mcg_cleanup(struct hermon_dev *dev);
int hermon_mcg_attach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn,
		      bool block_loopback);
int hermon_mcg_detach(struct hermon_dev *dev, const struct hermon_mcg_key *key, u32 qpn);
void hermon_mcg_replace(struct hermon_dev *dev, u32 old_qpn, u32 new_qpn);
int hermon_mcg_replay(struct hermon_dev *dev);
u32 hermon_mcg_list_others(struct hermon_dev *dev, u32 port, u32 qpn, u64 *macs, u32 max);

#endif
