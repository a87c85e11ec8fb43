// SPDX-License-Identifier: GPL-2.0-only
/* Adding and removing the RDMA device, and listening to the HCA on its behalf. */
#include <net/net_namespace.h>

#include "ib/dispatch.h"
#include "ib/netns.h"
#include "ib/pause.h"
#include "ib/port_event.h"
#include "ib/smp.h"
#include "ib/sysfs.h"
#include "ib/trap.h"
#include "ib/verbs.h"
#include "ib/verbs_port.h"

static_assert(HERMON_IB_NAME_MAX == IB_DEVICE_NAME_MAX);

static int hermon_ib_dev_event(struct notifier_block *listener, unsigned long event, void *data)
{
	struct hermon_ib_dev *idev = container_of(listener, struct hermon_ib_dev, listener);

	switch (event) {
	case HERMON_DEV_EVENT_FATAL:
		queue_work(idev->dev->wq, &idev->pause_work);
		return NOTIFY_OK;
	case HERMON_DEV_EVENT_PORT_UP:
	case HERMON_DEV_EVENT_PORT_DOWN:
	case HERMON_DEV_EVENT_PORT_MGMT:
	case HERMON_DEV_EVENT_CARRIER:
		hermon_ib_port_event(idev, event, data);
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

static void hermon_ib_stop_listening(struct hermon_ib_dev *idev)
{
	atomic_notifier_chain_unregister(&idev->dev->events, &idev->listener);
	cancel_work_sync(&idev->pause_work);
}

/* Firmware gives the node's GUIDs, revision and description only in answer to SMPs. */
static int hermon_ib_query_node(struct hermon_ib_dev *idev)
{
	struct ib_device *ibdev = &idev->ibdev;
	u32 port = idev->first_ib_port ?: 1;
	struct ib_node_info node;
	int err;

	err = hermon_ib_smp_get(idev->dev, port, IB_SMP_ATTR_NODE_INFO, 0, &node, sizeof(node));
	if (err)
		return err;
	idev->sys_image_guid = node.sys_guid;
	idev->hw_rev = be32_to_cpu(node.revision);
	idev->vendor_id = node.vendor_id[0] << 16 | node.vendor_id[1] << 8 | node.vendor_id[2];
	ibdev->node_guid = node.node_guid;
	return hermon_ib_smp_get(idev->dev, port, IB_SMP_ATTR_NODE_DESC, 0, ibdev->node_desc,
				 sizeof(ibdev->node_desc));
}

/* A device that replaces another takes its name, unless that has been taken meanwhile. */
static int hermon_ib_register_by_name(struct hermon_ib_dev *idev)
{
	struct net *net = hermon_ib_restore_namespace(idev);
	struct device *dma_device = &idev->dev->pdev->dev;
	const char *name = idev->identity->name;
	int err = -ENFILE;

	/* ib_core would take a name with a percent sign for a format. */
	if (*name && !strchr(name, '%'))
		err = ib_register_device(&idev->ibdev, name, dma_device);
	if (err == -ENFILE)
		err = ib_register_device(&idev->ibdev, "hermon_%d", dma_device);
	put_net(net);
	return err;
}

static int hermon_ib_register(struct hermon_ib_dev *idev)
{
	int err;

	err = hermon_ib_query_node(idev);
	if (err)
		return err;
	hermon_ib_set_ops(idev);
	err = hermon_ib_register_by_name(idev);
	if (err)
		return err;
	err = hermon_ib_sysfs_add(idev);
	if (err) {
		ib_unregister_device(&idev->ibdev);
		return err;
	}
	hermon_ib_start_dispatch(idev);
	return 0;
}

static struct hermon_ib_dev *hermon_ib_alloc(struct hermon_dev *dev,
					     struct hermon_ib_identity *identity)
{
	struct hermon_ib_dev *idev = ib_alloc_device(hermon_ib_dev, ibdev);

	if (!idev)
		return NULL;
	idev->dev = dev;
	idev->identity = identity;
	idev->listener.notifier_call = hermon_ib_dev_event;
	INIT_WORK(&idev->pause_work, hermon_ib_pause_work);
	mutex_init(&idev->counter_lock);
	INIT_LIST_HEAD(&idev->counter_sets);
	mutex_init(&idev->contexts_lock);
	INIT_LIST_HEAD(&idev->contexts);
	/* A registration waits for its consumers, and no restart can come before its end. */
	idev->gives_up = true;
	spin_lock_init(&idev->desc_lock);
	spin_lock_init(&idev->event_lock);

	idev->ibdev.node_type = RDMA_NODE_IB_CA;
	idev->ibdev.phys_port_cnt = dev->caps.num_ports;
	idev->ibdev.num_comp_vectors = dev->num_comp_vectors;
	idev->ibdev.local_dma_lkey = dev->caps.reserved_lkey;
	idev->ibdev.dev.parent = &dev->pdev->dev;
	return idev;
}

/**
 * hermon_ib_add() - register an RDMA device for an HCA
 * @dev: a running HCA, whose Ethernet ports have their interfaces
 * @identity: what the card's last RDMA device has left, or zeroes; must outlive the new one
 *
 * Context: Sleeps. Kernel consumers such as IPoIB attach before this returns.
 * Return: The device, or an ERR_PTR().
 */
struct hermon_ib_dev *hermon_ib_add(struct hermon_dev *dev, struct hermon_ib_identity *identity)
{
	struct hermon_ib_dev *idev = hermon_ib_alloc(dev, identity);
	int err;

	if (!idev)
		return ERR_PTR(-ENOMEM);
	err = hermon_ib_ports_init(idev);
	if (err)
		goto err_dealloc;
	/* Listen for as long as there are consumers: they may need a flush at any time. */
	atomic_notifier_chain_register(&dev->events, &idev->listener);
	err = hermon_ib_register(idev);
	if (err)
		goto err_stop_listening;
	/* If firmware has stopped meanwhile, the datagram QPs are lost already. */
	mutex_lock(&dev->fatal_lock);
	WRITE_ONCE(idev->gives_up, dev->fatal_error);
	mutex_unlock(&dev->fatal_lock);

	ibdev_info(&idev->ibdev, "MT%u with firmware %u.%u.%u, %u ports, %u completion vectors%s\n",
		   dev->pdev->device, dev->caps.fw_major, dev->caps.fw_minor, dev->caps.fw_subminor,
		   dev->caps.num_ports, dev->num_comp_vectors,
		   dev->profile.minimal ? ", minimal profile" : "");
	return idev;

err_stop_listening:
	hermon_ib_stop_listening(idev);
	hermon_ib_ports_cleanup(idev);
err_dealloc:
	ib_dealloc_device(&idev->ibdev);
	return ERR_PTR(err);
}

/**
 * hermon_ib_remove() - unregister an RDMA device, and destroy all its objects
 * @idev: the device; its HCA may have had a fatal error
 *
 * Context: Sleeps. Waits for kernel consumers to detach, but for no process.
 */
void hermon_ib_remove(struct hermon_ib_dev *idev)
{
	/* After a fatal error, consumers cannot detach until all their requests are flushed. */
	smp_store_mb(idev->gives_up, true);
	if (hermon_has_fatal_error(idev->dev))
		queue_work(idev->dev->wq, &idev->pause_work);
	flush_work(&idev->pause_work);
	hermon_ib_sysfs_remove(idev);
	hermon_ib_stop_dispatch(idev);
	ib_unregister_device(&idev->ibdev);
	strscpy(idev->identity->name, idev->ibdev.name, sizeof(idev->identity->name));

	hermon_ib_stop_listening(idev);
	hermon_ib_ports_cleanup(idev);
	ib_dealloc_device(&idev->ibdev);
}

/**
 * hermon_ib_device() - the device as ib_core and devlink know it
 * @idev: the device
 *
 * Context: Any.
 * Return: Its struct ib_device.
 */
struct ib_device *hermon_ib_device(struct hermon_ib_dev *idev)
{
	return &idev->ibdev;
}

/**
 * hermon_ib_hw_rev() - the chip's revision, as its NodeInfo gives it
 * @idev: the device
 *
 * Context: Any.
 * Return: The revision.
 */
u32 hermon_ib_hw_rev(const struct hermon_ib_dev *idev)
{
	return idev->hw_rev;
}

/**
 * hermon_ib_init() - register the driver's two clients with ib_core
 *
 * Context: Module load, before any device is added.
 * Return: 0 or a negative errno.
 */
int hermon_ib_init(void)
{
	int err;

	err = ib_register_client(&hermon_ib_trap_client);
	if (err)
		return err;
	err = ib_register_client(&hermon_ib_netns_client);
	if (err)
		ib_unregister_client(&hermon_ib_trap_client);
	return err;
}

/**
 * hermon_ib_cleanup() - undo hermon_ib_init()
 *
 * Context: Module unload, after every device has been removed.
 */
void hermon_ib_cleanup(void)
{
	ib_unregister_client(&hermon_ib_netns_client);
	ib_unregister_client(&hermon_ib_trap_client);
}
