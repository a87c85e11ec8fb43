// SPDX-License-Identifier: GPL-2.0-only
/* The verbs for ports, and setting the ports up. */
#include "ib/port_event.h"
#include "ib/roce_port.h"
#include "ib/smp.h"
#include "ib/verbs_port.h"

#define LINK_LOCAL_PREFIX	0xfe80000000000000ULL

/* Entries in one SMP of GUIDInfo, and of the P_Key table. */
#define GUIDS_PER_BLOCK		8
#define PKEYS_PER_BLOCK		32

/* Bits of hermon_ib_port.cached */
#define CACHED_PORT_INFO	0
#define CACHED_GUIDS		1
#define CACHED_PKEYS		(CACHED_GUIDS + HERMON_MAX_GIDS / GUIDS_PER_BLOCK)

static_assert(CACHED_PKEYS + HERMON_MAX_PKEYS / PKEYS_PER_BLOCK <= BITS_PER_LONG);

#define PORT_INFO_LMC		GENMASK(2, 0)
#define PORT_INFO_TIMEOUT	GENMASK(4, 0)
#define EXT_SPEED_FDR		1

/* Many bytes of PortInfo hold two fields of four bits. */
#define HIGH(byte)		FIELD_GET(HERMON_NIBBLE_HI, byte)
#define LOW(byte)		FIELD_GET(HERMON_NIBBLE_LO, byte)

/* struct ib_port_info ends before the extended link speeds. */
union hermon_ib_port_info {
	struct ib_port_info base;
	struct {
		u8 skipped[62];
		u8 ext_speed_active_supported;
	};
};

/* Tools expect every port to have a rate, a GID and a P_Key, even if none is valid. */
static const struct ib_port_attr hermon_ib_down_port = {
	.state = IB_PORT_DOWN,
	.phys_state = IB_PORT_PHYS_STATE_DISABLED,
	.max_mtu = IB_MTU_256,
	.active_mtu = IB_MTU_256,
	.active_width = IB_WIDTH_1X,
	.active_speed = IB_SPEED_SDR,
	.gid_tbl_len = 1,
	.pkey_tbl_len = 1,
};

int hermon_ib_get_port_immutable(struct ib_device *ibdev, u32 number,
				 struct ib_port_immutable *immutable)
{
	const struct hermon_dev *dev = to_hdev(ibdev);

	if (!hermon_port_is_ib(dev, number)) {
		immutable->gid_tbl_len = hermon_ib_down_port.gid_tbl_len;
		immutable->pkey_tbl_len = hermon_ib_down_port.pkey_tbl_len;
		if (hermon_port_is_eth(dev, number))
			hermon_ib_eth_get_immutable(dev, number, immutable);
		return 0;
	}
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	immutable->gid_tbl_len = dev->caps.ports[number - 1].gids;
	immutable->pkey_tbl_len = dev->caps.ports[number - 1].pkeys;
	return 0;
}

enum rdma_link_layer hermon_ib_get_link_layer(struct ib_device *ibdev, u32 number)
{
	/* ib_core also asks about ports that a QP's context, and so firmware, has named. */
	if (!rdma_is_port_valid(ibdev, number))
		return IB_LINK_LAYER_UNSPECIFIED;
	return hermon_port_is_ib(to_hdev(ibdev), number) ? IB_LINK_LAYER_INFINIBAND :
							   IB_LINK_LAYER_ETHERNET;
}

static int hermon_ib_get_port_info(struct hermon_dev *dev, u32 number,
				   union hermon_ib_port_info *info)
{
	return hermon_ib_smp_get(dev, number, IB_SMP_ATTR_PORT_INFO, number, info, sizeof(*info));
}

static u16 hermon_ib_active_speed(struct hermon_dev *dev, u32 number,
				  const union hermon_ib_port_info *info)
{
	u16 speed = HIGH(info->base.linkspeedactive_enabled);
	struct hermon_ext_port_info ext;

	/* Without a link, firmware may report several speeds at once. */
	if (LOW(info->base.linkspeed_portstate) == IB_PORT_DOWN || !is_power_of_2(speed))
		return IB_SPEED_SDR;
	if ((be32_to_cpu(info->base.cap_mask) & IB_PORT_EXTENDED_SPEEDS_SUP) &&
	    HIGH(info->ext_speed_active_supported) == EXT_SPEED_FDR)
		return IB_SPEED_FDR;
	/* PortInfo reports FDR10 as QDR. Only Mellanox's own attribute tells them apart. */
	if (speed == IB_SPEED_QDR &&
	    !hermon_ib_smp_get(dev, number, cpu_to_be16(HERMON_ATTR_EXT_PORT_INFO), number, &ext,
			       sizeof(ext)) &&
	    (ext.active & HERMON_SPEED_FDR10))
		return IB_SPEED_FDR10;
	return speed;
}

static void hermon_ib_decode_port_info(const struct ib_port_info *info, struct ib_port_attr *attr)
{
	attr->state = LOW(info->linkspeed_portstate);
	attr->phys_state = HIGH(info->portphysstate_linkdown);
	attr->lid = be16_to_cpu(info->lid);
	attr->lmc = info->mkeyprot_resv_lmc & PORT_INFO_LMC;
	attr->sm_lid = be16_to_cpu(info->sm_lid);
	attr->sm_sl = LOW(info->neighbormtu_mastersmsl);
	attr->subnet_timeout = info->clientrereg_resv_subnetto & PORT_INFO_TIMEOUT;
	attr->port_cap_flags = be32_to_cpu(info->cap_mask);
	attr->active_width = info->link_width_active;
	attr->active_mtu = HIGH(info->neighbormtu_mastersmsl);
	attr->max_mtu = LOW(info->inittypereply_mtucap);
	attr->init_type_reply = HIGH(info->inittypereply_mtucap);
	attr->max_vl_num = HIGH(info->vlcap_inittype);
	attr->bad_pkey_cntr = be16_to_cpu(info->pkey_violations);
	attr->qkey_viol_cntr = be16_to_cpu(info->qkey_violations);
}

int hermon_ib_query_port(struct ib_device *ibdev, u32 number, struct ib_port_attr *attr)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	union hermon_ib_port_info info;
	int err;

	if (!hermon_port_is_ib(dev, number)) {
		*attr = hermon_ib_down_port;
		if (hermon_port_is_eth(dev, number))
			return hermon_ib_eth_query_port(dev, number, attr);
		return 0;
	}
	err = hermon_ib_get_port_info(dev, number, &info);
	if (!err) {
		hermon_ib_decode_port_info(&info.base, attr);
		attr->active_speed = hermon_ib_active_speed(dev, number, &info);
	} else if (!hermon_is_running(dev)) {
		/* ib_core passes IB_EVENT_PORT_ERR on only if it can then query the port. */
		*attr = hermon_ib_down_port;
	} else {
		return err;
	}
	attr->gid_tbl_len = dev->caps.ports[number - 1].gids;
	attr->pkey_tbl_len = dev->caps.ports[number - 1].pkeys;
	attr->max_msg_sz = dev->caps.max_msg_size;
	return 0;
}

/*
 * ib_core reads the GID and P_Key tables one entry at a time, and firmware gives a whole
 * block for each command. So this reads a block into @data, unless its @bit is set already.
 */
static int hermon_ib_cache_block(struct hermon_ib_port *port, unsigned int bit, __be16 attr_id,
				 u32 attr_mod, void *data, size_t len)
{
	int err;

	lockdep_assert_held(&port->cache_lock);
	/* Set the bit before the read, so that an event that comes during the read clears it. */
	if (test_and_set_bit(bit, &port->cached))
		return 0;
	err = hermon_ib_smp_get(port->idev->dev, port->number, attr_id, attr_mod, data, len);
	/* The agent's table may be shorter than QUERY_PORT says. Blocks past its end are empty. */
	if (err == -ENODATA && attr_id != IB_SMP_ATTR_PORT_INFO && attr_mod) {
		memset(data, 0, len);
		return 0;
	}
	if (err)
		clear_bit(bit, &port->cached);
	return err;
}

int hermon_ib_query_gid(struct ib_device *ibdev, u32 number, int index, union ib_gid *gid)
{
	struct hermon_ib_port *port = hermon_ib_port(to_idev(ibdev), number);
	struct hermon_dev *dev = to_hdev(ibdev);
	u32 block = index / GUIDS_PER_BLOCK;
	int err;

	/* ib_srpt refuses the whole device if a port that has no RoCE lacks a first GID. */
	if (!hermon_port_is_ib(dev, number)) {
		gid->global.subnet_prefix = cpu_to_be64(LINK_LOCAL_PREFIX);
		gid->global.interface_id = ibdev->node_guid;
		return 0;
	}
	if (index < 0 || index >= dev->caps.ports[number - 1].gids)
		return -EINVAL;

	mutex_lock(&port->cache_lock);
	err = hermon_ib_cache_block(port, CACHED_PORT_INFO, IB_SMP_ATTR_PORT_INFO, number,
				    &port->port_info, sizeof(port->port_info));
	if (!err)
		err = hermon_ib_cache_block(port, CACHED_GUIDS + block, IB_SMP_ATTR_GUID_INFO,
					    block, &port->guids[block * GUIDS_PER_BLOCK],
					    IB_SMP_DATA_SIZE);
	gid->global.subnet_prefix = port->port_info.gid_prefix;
	gid->global.interface_id = port->guids[index];
	mutex_unlock(&port->cache_lock);
	return err;
}

/* Writes @pkey only with the answer: IPoIB passes the P_Key that it is sending with. */
int hermon_ib_query_pkey(struct ib_device *ibdev, u32 number, u16 index, u16 *pkey)
{
	struct hermon_ib_port *port = hermon_ib_port(to_idev(ibdev), number);
	struct hermon_dev *dev = to_hdev(ibdev);
	u32 block = index / PKEYS_PER_BLOCK;
	int err;

	if (!hermon_port_is_ib(dev, number)) {
		*pkey = hermon_port_is_roce(dev, number) ? IB_DEFAULT_PKEY_FULL : 0;
		return 0;
	}
	if (index >= dev->caps.ports[number - 1].pkeys)
		return -EINVAL;

	mutex_lock(&port->cache_lock);
	err = hermon_ib_cache_block(port, CACHED_PKEYS + block, IB_SMP_ATTR_PKEY_TABLE, block,
				    &port->pkeys[block * PKEYS_PER_BLOCK], IB_SMP_DATA_SIZE);
	if (!err)
		*pkey = be16_to_cpu(port->pkeys[index]);
	mutex_unlock(&port->cache_lock);
	return err;
}

int hermon_ib_modify_port(struct ib_device *ibdev, u32 number, int mask,
			  struct ib_port_modify *attr)
{
	struct hermon_dev *dev = to_hdev(ibdev);

	/* The CM announces itself on every port, but a RoCE port has nobody to tell. */
	if (hermon_port_is_roce(dev, number) && !mask)
		return 0;
	if ((mask & ~IB_PORT_RESET_QKEY_CNTR) || !hermon_port_is_ib(dev, number))
		return -EOPNOTSUPP;
	return hermon_port_change_cap_mask(hermon_port(dev, number), attr->set_port_cap_mask,
					   attr->clr_port_cap_mask, mask & IB_PORT_RESET_QKEY_CNTR);
}

static int hermon_ib_init_port(struct hermon_ib_dev *idev, u32 number)
{
	struct hermon_ib_port *port = hermon_ib_port(idev, number);
	struct hermon_dev *dev = idev->dev;
	union hermon_ib_port_info info;
	int err;

	port->idev = idev;
	port->number = number;
	mutex_init(&port->cache_lock);
	mutex_init(&port->mad_lock);
	hermon_ib_port_init_events(port);
	if (hermon_port_is_eth(dev, number))
		return hermon_ib_eth_init_port(port);
	if (!hermon_port_is_ib(dev, number))
		return 0;
	if (!idev->first_ib_port)
		idev->first_ib_port = number;

	err = hermon_ib_get_port_info(dev, number, &info);
	if (err)
		return err;
	hermon_port(dev, number)->cap_mask = be32_to_cpu(info.base.cap_mask);
	err = hermon_port_setup_ib(hermon_port(dev, number));
	if (err)
		return err;
	port->snooped = info.base;
	hermon_ib_read_sl2vl(port);
	return 0;
}

int hermon_ib_ports_init(struct hermon_ib_dev *idev)
{
	u32 number;
	int err;

	idev->ports = kvcalloc(idev->ibdev.phys_port_cnt, sizeof(*idev->ports), GFP_KERNEL);
	if (!idev->ports)
		return -ENOMEM;
	rdma_for_each_port(&idev->ibdev, number) {
		err = hermon_ib_init_port(idev, number);
		if (err) {
			kvfree(idev->ports);
			return err;
		}
	}
	if (idev->first_ib_port)
		idev->counter_bits = hermon_ib_query_counter_bits(idev->dev, idev->first_ib_port);
	return 0;
}

static int hermon_ib_replay_port(struct hermon_ib_port *port)
{
	struct hermon_port *hw = hermon_port(port->idev->dev, port->number);
	union hermon_ib_port_info info;
	int err;

	if (hermon_port_is_eth(hw->dev, port->number))
		return hermon_ib_eth_replay_port(port);
	if (!hermon_port_is_ib(hw->dev, port->number))
		return 0;
	err = hermon_ib_get_port_info(hw->dev, port->number, &info);
	if (err)
		return err;
	/* The port is closed, so no SMP comes that would use this. */
	port->snooped = info.base;
	WRITE_ONCE(port->was_reset, true);
	hermon_ib_read_sl2vl(port);
	return hermon_port_setup_ib(hw);
}

int hermon_ib_ports_replay(struct hermon_ib_dev *idev)
{
	u32 number;
	int err;

	rdma_for_each_port(&idev->ibdev, number) {
		err = hermon_ib_replay_port(hermon_ib_port(idev, number));
		if (err)
			return err;
	}
	return 0;
}

/* The caller has unregistered the listener, so no work item can be queued again. */
void hermon_ib_ports_cleanup(struct hermon_ib_dev *idev)
{
	u32 number;

	rdma_for_each_port(&idev->ibdev, number)
		hermon_ib_port_cancel_work(hermon_ib_port(idev, number));
	kvfree(idev->ports);
}
