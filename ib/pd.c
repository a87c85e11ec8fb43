// SPDX-License-Identifier: GPL-2.0-only
/* Protection and XRC domains. The HCA has no context for either, and only compares numbers. */
#include <rdma/mlx4-abi.h>

#include "ib/pd.h"
#include "ib/ucontext.h"

int hermon_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibpd->device);
	struct mlx4_ib_alloc_pd_resp resp = {};
	struct hermon_ib_pd *pd = to_hpd(ibpd);
	int err;

	if (!hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	err = hermon_ib_begin_verb(dev, udata);
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->pds, &pd->pdn);
	if (err)
		return err;
	resp.pdn = pd->pdn;
	err = hermon_ib_udata_out(udata, &resp, sizeof(resp), sizeof(resp.pdn));
	if (err)
		hermon_pool_free(dev, &dev->pds, pd->pdn);
	return err;
}

int hermon_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibpd->device);

	hermon_pool_free(dev, &dev->pds, to_hpd(ibpd)->pdn);
	return 0;
}

int hermon_ib_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	static const struct ib_cq_init_attr smallest = { .cqe = 1 };
	struct hermon_dev *dev = to_hdev(ibxrcd->device);
	struct hermon_ib_xrcd *xrcd = to_hxrcd(ibxrcd);
	int err;

	err = hermon_ib_begin_verb(dev, udata);
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->xrcds, &xrcd->xrcdn);
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->pds, &xrcd->pdn);
	if (err)
		goto err_free_xrcdn;
	xrcd->cq = ib_create_cq(ibxrcd->device, NULL, NULL, NULL, &smallest);
	if (IS_ERR(xrcd->cq)) {
		err = PTR_ERR(xrcd->cq);
		goto err_free_pdn;
	}
	return 0;

err_free_pdn:
	hermon_pool_free(dev, &dev->pds, xrcd->pdn);
err_free_xrcdn:
	hermon_pool_free(dev, &dev->xrcds, xrcd->xrcdn);
	return err;
}

int hermon_ib_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibxrcd->device);
	struct hermon_ib_xrcd *xrcd = to_hxrcd(ibxrcd);

	ib_destroy_cq(xrcd->cq);
	hermon_pool_free(dev, &dev->pds, xrcd->pdn);
	hermon_pool_free(dev, &dev->xrcds, xrcd->xrcdn);
	return 0;
}
