/* SPDX-License-Identifier: GPL-2.0-only */
/* Protection domains and XRC domains. */
#ifndef HERMON_IB_PD_H
#define HERMON_IB_PD_H

#include "ib/ib_dev.h"

/**
 * struct hermon_ib_pd - a protection domain
 * @ibpd: ib_core's part
 * @pdn: its number
 */
struct hermon_ib_pd {
	struct ib_pd ibpd;
	u32 pdn;
};

/**
 * struct hermon_ib_xrcd - an XRC domain
 * @ibxrcd: ib_core's part
 * @xrcdn: its number
 * @pdn: a protection domain for its target QPs
 * @cq: a CQ for them
 *
 * The context of a target QP must name a PD and a CQ, although the QP uses those of
 * the SRQ that each request names.
 */
struct hermon_ib_xrcd {
	struct ib_xrcd ibxrcd;
	u32 xrcdn, pdn;
	struct ib_cq *cq;
};

#define to_hpd(p)	container_of(p, struct hermon_ib_pd, ibpd)
#define to_hxrcd(p)	container_of(p, struct hermon_ib_xrcd, ibxrcd)

int hermon_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int hermon_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int hermon_ib_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata);
int hermon_ib_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata);

#endif
