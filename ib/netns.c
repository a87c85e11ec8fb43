// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping a card's RDMA device in its network namespace when the device is replaced.
 * In exclusive mode, a new device in the initial namespace would be open to other users.
 */
#include <net/net_namespace.h>

#include "ib/netns.h"
#include "ib/verbs_port.h"

/*
 * ib_core does not tell a driver that its device has moved to another namespace. But it
 * then adds the device to every client again, so the driver registers a client to find out.
 */
static int hermon_ib_note_namespace(struct ib_device *ibdev)
{
	if (hermon_ib_is_our_device(ibdev))
		WRITE_ONCE(to_idev(ibdev)->identity->net_cookie,
			   read_pnet(&ibdev->coredev.rdma_net)->net_cookie);
	/* Decline every device, so that ib_core needs no remove() from this client. */
	return -EOPNOTSUPP;
}

struct ib_client hermon_ib_netns_client = {
	.name = "hermon_netns",
	.add = hermon_ib_note_namespace,
};

/*
 * Puts a device that is not yet registered in the namespace of the device that it replaces.
 * Returns that namespace with a reference, which the caller puts after the registration.
 *
 * Between two devices only a cookie is kept, because a reference would stop the namespace
 * from being deleted. If it has been, the device goes to the initial namespace, which is
 * also where ib_core moves the devices of a namespace that is deleted.
 */
struct net *hermon_ib_restore_namespace(struct hermon_ib_dev *idev)
{
	struct net *net, *found = NULL;

	rcu_read_lock();
	for_each_net_rcu(net)
		if (net->net_cookie == READ_ONCE(idev->identity->net_cookie))
			found = maybe_get_net(net);
	rcu_read_unlock();
	if (!found)
		found = get_net(&init_net);
	write_pnet(&idev->ibdev.coredev.rdma_net, found);
	return found;
}
