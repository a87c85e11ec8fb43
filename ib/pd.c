// SPDX-License-Identifier: GPL-2.0-only
/* Protection and XRC domains. To the card, both are only numbers that must match. */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"

int hermon_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibpd->device);
	struct mlx4_ib_alloc_pd_resp resp = {};
	struct hermon_pd *pd = to_hpd(ibpd);
	int err;

	err = hermon_pool_alloc(dev, &dev->pds, &pd->pdn);
	if (err)
		return err;
	resp.pdn = pd->pdn;
	err = hermon_udata_out(udata, &resp, sizeof(resp), sizeof(resp.pdn));
	if (err)
		hermon_pool_free(dev, &dev->pds, pd->pdn);
	return err;
}

int hermon_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibpd->device);

	hermon_pool_free(dev, &dev->pds, to_hpd(ibpd)->pdn);
	return 0;
}

int hermon_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	static const struct ib_cq_init_attr smallest = { .cqe = 1 };
	struct hermon_dev *dev = to_hdev(ibxrcd->device);
	struct hermon_xrcd *xrcd = to_hxrcd(ibxrcd);
	int err;

	err = hermon_pool_alloc(dev, &dev->xrcds, &xrcd->xrcdn);
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->pds, &xrcd->pdn);
	if (err)
		goto free_xrcdn;
	xrcd->cq = ib_create_cq(&dev->ibdev, NULL, NULL, NULL, &smallest);
	err = PTR_ERR_OR_ZERO(xrcd->cq);
	if (err)
		goto free_pdn;
	return 0;

free_pdn:
	hermon_pool_free(dev, &dev->pds, xrcd->pdn);
free_xrcdn:
	hermon_pool_free(dev, &dev->xrcds, xrcd->xrcdn);
	return err;
}

int hermon_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibxrcd->device);
	struct hermon_xrcd *xrcd = to_hxrcd(ibxrcd);

	ib_destroy_cq(xrcd->cq);
	hermon_pool_free(dev, &dev->pds, xrcd->pdn);
	hermon_pool_free(dev, &dev->xrcds, xrcd->xrcdn);
	return 0;
}
