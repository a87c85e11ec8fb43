// SPDX-License-Identifier: GPL-2.0-only
/*
 * An Ethernet port, as verbs see it. The interface owns the port: it opens it, and its carrier and
 * MTU are the port's state and MTU. Firmware's agents know nothing of it, so the driver answers
 * for them.
 */

#include <linux/ethtool.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_pma.h>

#include "core/fw.h"
#include "ib/qp_counter.h"
#include "ib/roce_gid.h"
#include "ib/roce_port.h"
#include "port_eth.h"
#include "port_tables.h"
#include "qp.h"

static int hermon_ib_set_udp_port(struct hermon_dev *dev)
{
	struct hermon_config_dev config = {
		.update = cpu_to_be32(HERMON_CONFIG_ROCE_PORT),
		.roce_udp_port = cpu_to_be16(ROCE_V2_UDP_DPORT),
	};

	if (!hermon_has_roce_v2(&dev->caps))
		return 0;
	return hermon_cmd_in(dev, HERMON_CMD_CONFIG_DEV, 0, &config, sizeof(config));
}

/* This precedes the device's registration, which fills the GID table. */
int hermon_ib_eth_init_port(struct hermon_ib_port *port)
{
	struct hermon_dev *dev = port->idev->dev;
	int err;

	mutex_init(&port->roce.gid_lock);
	spin_lock_init(&port->roce.retired_lock);
	err = ib_device_set_netdev(&port->idev->ibdev, hermon_port(dev, port->number)->netdev,
				   port->number);
	if (err)
		return err;
	return hermon_ib_set_udp_port(dev);
}

int hermon_ib_eth_replay_port(struct hermon_ib_port *port)
{
	struct hermon_dev *dev = port->idev->dev;
	int err;

	err = hermon_port_replay_tables(hermon_port(dev, port->number));
	if (err || !hermon_port_is_roce(dev, port->number))
		return err;
	err = hermon_ib_set_udp_port(dev);
	if (err)
		return err;
	return hermon_ib_replay_gids(port);
}

/* Without RoCE the port keeps the one made-up GID of verbs_port.c. */
void hermon_ib_eth_get_immutable(const struct hermon_dev *dev, u32 number,
				 struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
	if (!hermon_port_is_roce(dev, number))
		return;
	immutable->core_cap_flags |= RDMA_CORE_PORT_IBA_ROCE;
	if (hermon_has_roce_v2(&dev->caps))
		immutable->core_cap_flags |= RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	immutable->gid_tbl_len = HERMON_ETH_TABLE_SIZE;
}

/* Verbs state a rate as InfiniBand's lanes, so each speed gets the nearest such rate. */
static void hermon_ib_eth_set_rate(struct ib_port_attr *attr, u32 speed)
{
	attr->active_width = IB_WIDTH_4X;
	switch (speed) {
	case SPEED_56000:
		attr->active_speed = IB_SPEED_FDR;
		break;
	case SPEED_40000:
		attr->active_speed = IB_SPEED_QDR;
		break;
	case SPEED_20000:
		attr->active_speed = IB_SPEED_DDR;
		break;
	default:
		attr->active_width = IB_WIDTH_1X;
		attr->active_speed = speed == SPEED_10000 ? IB_SPEED_QDR : IB_SPEED_SDR;
	}
}

/* @attr is that of a port that is down. */
int hermon_ib_eth_query_port(struct hermon_dev *dev, u32 number, struct ib_port_attr *attr)
{
	struct hermon_port *port = hermon_port(dev, number);
	struct hermon_query_port_out out;
	int err;

	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = iboe_get_mtu(READ_ONCE(port->netdev->mtu)) ?: IB_MTU_256;
	attr->max_msg_sz = dev->caps.max_msg_size;
	attr->max_vl_num = 1;
	if (hermon_port_is_roce(dev, number)) {
		attr->port_cap_flags = IB_PORT_CM_SUP;
		attr->ip_gids = true;
		attr->gid_tbl_len = HERMON_ETH_TABLE_SIZE;
	}
	if (!netif_running(port->netdev) || !netif_carrier_ok(port->netdev))
		return 0;
	err = hermon_port_query(port, &out);
	/* ib_core passes IB_EVENT_PORT_ERR on only if it can then query the port. */
	if (err)
		return hermon_is_running(dev) ? err : 0;
	attr->state = IB_PORT_ACTIVE;
	attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	hermon_ib_eth_set_rate(attr, hermon_port_speed(&out));
	return 0;
}

/* InfiniBand's counters stop at their limit, and count data in units of four bytes. */
static __be32 hermon_ib_narrow(__be64 counter)
{
	return cpu_to_be32(min_t(u64, be64_to_cpu(counter), U32_MAX));
}

static __be64 hermon_ib_words(__be64 bytes)
{
	return cpu_to_be64(be64_to_cpu(bytes) / 4);
}

static void hermon_ib_fill_counters(const struct hermon_if_stat *stat, struct ib_pma_mad *answer,
				    bool extended)
{
	struct ib_pma_portcounters_ext *wide = (void *)answer->data;
	struct ib_pma_portcounters *narrow = (void *)answer->data;

	if (extended) {
		wide->port_xmit_data = hermon_ib_words(stat->tx_bytes);
		wide->port_rcv_data = hermon_ib_words(stat->rx_bytes);
		wide->port_xmit_packets = stat->tx_packets;
		wide->port_rcv_packets = stat->rx_packets;
	} else {
		narrow->port_xmit_data = hermon_ib_narrow(hermon_ib_words(stat->tx_bytes));
		narrow->port_rcv_data = hermon_ib_narrow(hermon_ib_words(stat->rx_bytes));
		narrow->port_xmit_packets = hermon_ib_narrow(stat->tx_packets);
		narrow->port_rcv_packets = hermon_ib_narrow(stat->rx_packets);
	}
}

/* Answers the requests by which ib_core reads the port's counters for sysfs. */
int hermon_ib_eth_process_mad(struct hermon_ib_dev *idev, u32 number, const struct ib_mad *in,
			      struct ib_mad *out)
{
	struct ib_pma_mad *answer = (struct ib_pma_mad *)out;
	struct ib_class_port_info *info = (void *)answer->data;
	__be16 attribute = in->mad_hdr.attr_id;
	struct hermon_dev *dev = idev->dev;
	struct hermon_if_stat stat;

	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT || !hermon_has_verbs_counters(dev))
		return IB_MAD_RESULT_FAILURE;
	memset(answer->data, 0, sizeof(answer->data));
	if (attribute == IB_PMA_CLASS_PORT_INFO) {
		info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF;
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	}
	if ((attribute != IB_PMA_PORT_COUNTERS && attribute != IB_PMA_PORT_COUNTERS_EXT) ||
	    hermon_cmd_out(dev, HERMON_CMD_QUERY_IF_STAT, hermon_verbs_counter(number), &stat,
			   sizeof(stat)))
		return IB_MAD_RESULT_FAILURE;
	hermon_ib_add_qp_counts(idev, number, &stat);
	hermon_ib_fill_counters(&stat, answer, attribute == IB_PMA_PORT_COUNTERS_EXT);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
