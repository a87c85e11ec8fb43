// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending firmware's traps to the SM, through MAD agents of the driver's own. Those must not
 * outlive ib_core's MAD layer, which is also removed and added again when a device changes
 * network namespace. Only an ib_client hears of that, so this file registers one.
 */
#include "ib/trap.h"

static void hermon_ib_trap_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	rdma_destroy_ah(wc->send_buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(wc->send_buf);
}

/* Firmware repeats a trap until the SM answers, so a failure here only delays it. */
static void hermon_ib_send_trap(struct ib_mad_agent *agent, u32 qpn, const struct ib_mad *trap)
{
	struct rdma_ah_attr to_sm = { .type = RDMA_AH_ATTR_TYPE_IB };
	struct ib_mad_send_buf *buf;
	struct ib_port_attr port;
	struct ib_ah *ah;

	if (hermon_ib_query_port(agent->device, agent->port_num, &port) || !port.sm_lid)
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

void hermon_ib_forward_trap(struct hermon_ib_port *port, u32 qpn, const struct ib_mad *trap)
{
	mutex_lock(&port->mad_lock);
	if (port->trap_agents[qpn])
		hermon_ib_send_trap(port->trap_agents[qpn], qpn, trap);
	mutex_unlock(&port->mad_lock);
}

static void hermon_ib_set_trap_agent(struct hermon_ib_port *port, u32 qpn,
				     struct ib_mad_agent *agent)
{
	mutex_lock(&port->mad_lock);
	swap(port->trap_agents[qpn], agent);
	mutex_unlock(&port->mad_lock);
	/* Not under mad_lock: this waits for hermon_ib_process_mad(), which takes the lock. */
	if (agent)
		ib_unregister_mad_agent(agent);
}

/* The MAD layer has created a QP: at registration, or after a change of network namespace. */
void hermon_ib_mad_layer_starts(struct hermon_ib_port *port)
{
	WRITE_ONCE(port->mad_closing, false);
}

/*
 * ib_core removes its MAD layer after this client. That layer frees the agents which send our
 * answers while it still receives requests, and an answer in that moment would use a freed
 * agent. So from now on hermon_ib_process_mad() gives none.
 */
static void hermon_ib_trap_remove_device(struct ib_device *ibdev, void *unused)
{
	u32 number;

	rdma_for_each_port(ibdev, number) {
		struct hermon_ib_port *port = hermon_ib_port(to_idev(ibdev), number);

		WRITE_ONCE(port->mad_closing, true);
		/* Unregistering an agent also waits for the request that is being answered. */
		hermon_ib_set_trap_agent(port, 0, NULL);
		hermon_ib_set_trap_agent(port, 1, NULL);
	}
}

static int hermon_ib_trap_add_device(struct ib_device *ibdev)
{
	struct ib_mad_agent *agent;
	u32 number, qpn;

	if (!hermon_ib_is_our_device(ibdev))
		return -EOPNOTSUPP;
	rdma_for_each_port(ibdev, number) {
		for (qpn = 0; qpn <= 1 && rdma_cap_ib_smi(ibdev, number); qpn++) {
			agent = ib_register_mad_agent(ibdev, number, qpn ? IB_QPT_GSI : IB_QPT_SMI,
						      NULL, 0, hermon_ib_trap_sent, NULL, NULL, 0);
			/* Go on, because ib_core calls remove() only after a successful add(). */
			if (IS_ERR(agent)) {
				ibdev_warn(ibdev, "traps will not reach the SM: %pe\n", agent);
				continue;
			}
			hermon_ib_set_trap_agent(hermon_ib_port(to_idev(ibdev), number), qpn,
						 agent);
		}
	}
	return 0;
}

struct ib_client hermon_ib_trap_client = {
	.name = "hermon_traps",
	.add = hermon_ib_trap_add_device,
	.remove = hermon_ib_trap_remove_device,
};
