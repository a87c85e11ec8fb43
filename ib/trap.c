// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending firmware's traps to the SM. The agents that do it must not outlive
 * the core's MAD layer, which also goes and comes when a device changes network
 * namespace. Only clients hear of that, so this is one.
 */
#include "ib/objects.h"

static void trap_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	rdma_destroy_ah(wc->send_buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(wc->send_buf);
}

/* Firmware repeats a trap until the SM answers, so one that fails here is only late. */
static void send_trap(struct ib_mad_agent *agent, u32 qpn, const struct ib_mad *trap)
{
	struct rdma_ah_attr to_sm = { .type = RDMA_AH_ATTR_TYPE_IB };
	struct ib_mad_send_buf *buf;
	struct ib_port_attr port;
	struct ib_ah *ah;

	if (hermon_query_port(agent->device, agent->port_num, &port) || !port.sm_lid)
		return;
	rdma_ah_set_port_num(&to_sm, agent->port_num);
	rdma_ah_set_dlid(&to_sm, port.sm_lid);
	rdma_ah_set_sl(&to_sm, port.sm_sl);
	ah = rdma_create_ah(agent->qp->pd, &to_sm, RDMA_CREATE_AH_SLEEPABLE);
	if (IS_ERR(ah))
		return;

	buf = ib_create_send_mad(agent, qpn, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	if (!IS_ERR(buf)) {
		buf->ah = ah;
		memcpy(buf->mad, trap, HERMON_MAD_SIZE);
		if (!ib_post_send_mad(buf, NULL))
			return;
		ib_free_send_mad(buf);
	}
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

void hermon_forward_trap(struct hermon_port *port, u32 qpn, const struct ib_mad *trap)
{
	mutex_lock(&port->mad_lock);
	if (port->trap_agents[qpn])
		send_trap(port->trap_agents[qpn], qpn, trap);
	mutex_unlock(&port->mad_lock);
}

/* Swapped under the lock and unregistered outside it: that waits for hermon_process_mad(). */
static void set_trap_agent(struct hermon_port *port, u32 qpn, struct ib_mad_agent *agent)
{
	mutex_lock(&port->mad_lock);
	swap(port->trap_agents[qpn], agent);
	mutex_unlock(&port->mad_lock);
	if (agent)
		ib_unregister_mad_agent(agent);
}

static void remove_agents(struct ib_device *ibdev)
{
	u32 number;

	rdma_for_each_port(ibdev, number) {
		set_trap_agent(hermon_port(to_hdev(ibdev), number), 0, NULL);
		set_trap_agent(hermon_port(to_hdev(ibdev), number), 1, NULL);
	}
}

/*
 * The MAD layer is removed after this client. It frees the agents that send our answers
 * while it still receives requests, and an answer in that moment uses a freed agent.
 */
static void remove_device(struct ib_device *ibdev, void *unused)
{
	u32 number;

	rdma_for_each_port(ibdev, number)
		WRITE_ONCE(hermon_port(to_hdev(ibdev), number)->closing, true);
	remove_agents(ibdev);
}

static int add_agents(struct ib_device *ibdev)
{
	struct ib_mad_agent *agent;
	u32 number, qpn;

	if (ibdev->ops.query_port != hermon_query_port)
		return -EOPNOTSUPP;
	rdma_for_each_port(ibdev, number) {
		for (qpn = 0; qpn <= 1 && rdma_cap_ib_mad(ibdev, number); qpn++) {
			agent = ib_register_mad_agent(ibdev, number, qpn ? IB_QPT_GSI : IB_QPT_SMI,
						      NULL, 0, trap_sent, NULL, NULL, 0);
			if (IS_ERR(agent)) {
				ibdev_warn(ibdev, "traps will not reach the SM: %pe\n", agent);
				remove_agents(ibdev);
				return PTR_ERR(agent);
			}
			set_trap_agent(hermon_port(to_hdev(ibdev), number), qpn, agent);
		}
	}
	return 0;
}

struct ib_client hermon_trap_client = {
	.name = "hermon_traps",
	.add = add_agents,
	.remove = remove_device,
};
