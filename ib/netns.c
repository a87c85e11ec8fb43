// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping a card's RDMA device in its network namespace when the device is replaced.
 * In exclusive mode, a new device in the first namespace would be open to other users.
 */
#include <net/net_namespace.h>

#include "ib/objects.h"

/* The core tells a driver nothing of a move, but adds the device to each client again. */
static int note_namespace(struct ib_device *ibdev)
{
	if (ibdev->ops.query_port == hermon_query_port)
		WRITE_ONCE(to_hdev(ibdev)->card->net_cookie,
			   read_pnet(&ibdev->coredev.rdma_net)->net_cookie);
	/* So that the core does not call this client when the device goes. */
	return -EOPNOTSUPP;
}

struct ib_client hermon_netns_client = {
	.name = "hermon_netns",
	.add = note_namespace,
};

/*
 * Puts a device that is not yet registered in the namespace of its predecessor, and
 * returns that namespace, held. The caller puts it after the registration.
 *
 * The card keeps a cookie and no reference, which would stop the namespace from being
 * deleted. When a namespace goes, the core moves its devices to the first; so do we.
 */
struct net *hermon_restore_namespace(struct hermon_dev *dev)
{
	struct net *net, *found = NULL;

	rcu_read_lock();
	for_each_net_rcu(net)
		if (net->net_cookie == READ_ONCE(dev->card->net_cookie))
			found = maybe_get_net(net);
	rcu_read_unlock();
	if (!found)
		found = get_net(&init_net);
	write_pnet(&dev->ibdev.coredev.rdma_net, found);
	return found;
}
