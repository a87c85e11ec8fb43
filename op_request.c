// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware has QPs of its own, such as one for a management controller that shares the port.
 * With B0 steering they get frames only through the MGM, which the host maintains. So firmware
 * raises an OP_REQUIRED event, and the host fetches the request, carries it out and answers.
 */
#include "hw/eth.h"
#include "mcg.h"
#include "op_request.h"

/**
 * struct hermon_op_requests - the requests that firmware has announced
 * @dev: the device
 * @listener: hears of each
 * @pending: how many have yet to be fetched
 * @work: serves one
 */
struct hermon_op_requests {
	struct hermon_dev *dev;
	struct notifier_block listener;
	atomic_t pending;
	struct work_struct work;
};

static int hermon_carry_out_request(struct hermon_dev *dev, const struct hermon_op_req *request)
{
	const struct hermon_mgm *group = (const void *)(request + 1);
	u32 members = be32_to_cpu(group->members), count = members & HERMON_24BIT, i;
	struct hermon_mcg_key key = { .protocol = FIELD_GET(HERMON_MGM_PROTOCOL, members) };
	int err = 0;

	if (be16_get_bits(request->type, HERMON_OP_REQ_TYPE) != HERMON_OP_REQ_MCG ||
	    sizeof(*request) + struct_size(group, qpn, count) > HERMON_MAILBOX_SIZE)
		return -EINVAL;
	memcpy(key.mgid, group->gid, sizeof(key.mgid));
	for (i = 0; !err && i < count; i++) {
		u32 qpn = be32_get_bits(group->qpn[i], HERMON_24BIT);

		if (members & HERMON_OP_REQ_DETACH)
			err = hermon_mcg_detach(dev, &key, qpn);
		else
			err = hermon_mcg_attach(dev, &key, qpn, false);
	}
	return err;
}

/* A restart waits for this, so it must not wait for a disk behind this card. */
static void hermon_serve_request(struct hermon_dev *dev)
{
	struct hermon_cmd answer = { .op = HERMON_CMD_GET_OP_REQ, .op_mod = HERMON_OP_REQ_DONE };
	struct hermon_cmd get = {
		.op = HERMON_CMD_GET_OP_REQ,
		.op_mod = HERMON_OP_REQ_GET,
		.out = kmalloc(HERMON_MAILBOX_SIZE, GFP_NOIO),
		.out_len = HERMON_MAILBOX_SIZE,
	};
	int err;

	if (get.out && !hermon_cmd(dev, &get)) {
		err = hermon_carry_out_request(dev, get.out);
		if (err)
			hermon_warn_ratelimited(dev, "cannot edit a multicast group for firmware: %pe\n",
						ERR_PTR(err));
		answer.in_mod = abs(err);
		hermon_cmd(dev, &answer);
		atomic_notifier_call_chain(&dev->events, HERMON_DEV_EVENT_GROUPS, NULL);
	}
	kfree(get.out);
}

static void hermon_op_request_work(struct work_struct *work)
{
	struct hermon_op_requests *requests = container_of(work, typeof(*requests), work);

	hermon_serve_request(requests->dev);
	if (atomic_dec_return(&requests->pending))
		queue_work(requests->dev->wq, work);
}

static int hermon_op_request_event(struct notifier_block *listener, unsigned long event, void *data)
{
	struct hermon_op_requests *requests = container_of(listener, typeof(*requests), listener);

	if (event != HERMON_DEV_EVENT_OP_REQUIRED)
		return NOTIFY_DONE;
	if (atomic_inc_return(&requests->pending) == 1)
		queue_work(requests->dev->wq, &requests->work);
	return NOTIFY_OK;
}

/**
 * hermon_op_requests_init() - start serving firmware's requests, if it can have any
 * @dev: a device whose table of groups is set up, and whose events are not mapped yet
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_op_requests_init(struct hermon_dev *dev)
{
	struct hermon_op_requests *requests;

	if (dev->profile.steering != HERMON_STEERING_B0)
		return 0;
	requests = kzalloc(sizeof(*requests), GFP_KERNEL);
	if (!requests)
		return -ENOMEM;
	requests->dev = dev;
	requests->listener.notifier_call = hermon_op_request_event;
	INIT_WORK(&requests->work, hermon_op_request_work);
	atomic_notifier_chain_register(&dev->events, &requests->listener);
	dev->op_requests = requests;
	return 0;
}

/**
 * hermon_op_requests_forget() - drop the requests of firmware that has stopped
 * @dev: a device whose EQs are paused
 *
 * Context: Sleeps.
 */
void hermon_op_requests_forget(struct hermon_dev *dev)
{
	if (!dev->op_requests)
		return;
	cancel_work_sync(&dev->op_requests->work);
	atomic_set(&dev->op_requests->pending, 0);
}

/**
 * hermon_op_requests_cleanup() - stop serving firmware's requests
 * @dev: the device
 *
 * Context: Sleeps.
 */
void hermon_op_requests_cleanup(struct hermon_dev *dev)
{
	struct hermon_op_requests *requests = dev->op_requests;

	if (!requests)
		return;
	atomic_notifier_chain_unregister(&dev->events, &requests->listener);
	cancel_work_sync(&requests->work);
	kfree(requests);
}
