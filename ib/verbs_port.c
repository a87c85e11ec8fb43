// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ports: their setup, their attributes and their events. Firmware keeps the
 * attributes, and gives them as answers to SMPs.
 */
#include <rdma/ib_pma.h>

#include "ib/objects.h"

#define MAX_VLS			8
#define LINK_LOCAL_PREFIX	0xfe80000000000000ULL

/* Bits of hermon_port.cached */
#define CACHED_PREFIX		0
#define CACHED_GUIDS		1
#define CACHED_PKEYS		(CACHED_GUIDS + HERMON_MAX_GIDS / HERMON_GUID_BLOCK)

static_assert(CACHED_PKEYS + HERMON_MAX_PKEYS / HERMON_PKEY_BLOCK <= BITS_PER_LONG);

#define PORT_INFO_LMC		GENMASK(2, 0)
#define PORT_INFO_TIMEOUT	GENMASK(4, 0)
#define EXT_SPEED_FDR		1

/* struct ib_port_info ends before the extended speeds. */
union port_info {
	struct ib_port_info base;
	struct {
		u8 skipped[62];
		u8 ext_speed_active_supported;
	};
};

/* Tools expect every port to have a rate, a GID and a P_Key, even if none is valid. */
static const struct ib_port_attr down_port = {
	.state = IB_PORT_DOWN,
	.phys_state = IB_PORT_PHYS_STATE_DISABLED,
	.max_mtu = IB_MTU_256,
	.active_mtu = IB_MTU_256,
	.active_width = IB_WIDTH_1X,
	.active_speed = IB_SPEED_SDR,
	.gid_tbl_len = 1,
	.pkey_tbl_len = 1,
};

static u8 high(u8 byte) { return FIELD_GET(HERMON_NIBBLE_HI, byte); }
static u8 low(u8 byte) { return FIELD_GET(HERMON_NIBBLE_LO, byte); }

/* Puts a Get to one of the port's own agents. -ENODATA if it has no such attribute. */
static int ask_agent(struct hermon_dev *dev, u32 port, struct ib_mad_hdr *mad)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MAD_IFC,
		.op_mod = HERMON_MAD_IFC_NO_MKEY | HERMON_MAD_IFC_NO_BKEY,
		.in_mod = port,
		.in = mad,
		.in_len = HERMON_MAD_SIZE,
		.out = mad,
		.out_len = HERMON_MAD_SIZE,
	};
	int err = hermon_cmd(dev, &cmd);

	if (err)
		return err;
	return mad->status ? -ENODATA : 0;
}

int hermon_smp_get(struct hermon_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data,
		   size_t len)
{
	struct ib_smp smp = { .attr_id = attribute, .attr_mod = cpu_to_be32(modifier) };
	int err;

	ib_init_query_mad(&smp);
	err = ask_agent(dev, port, (struct ib_mad_hdr *)&smp);
	if (!err)
		memcpy(data, smp.data, len);
	return err;
}

/* The core asks the same, to choose the counters that sysfs shows. */
static u32 counter_bits(struct hermon_dev *dev)
{
	const __be16 wide = IB_PMA_CLASS_CAP_EXT_WIDTH | IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF;
	struct ib_pma_mad mad = {
		.mad_hdr = {
			.base_version = IB_MGMT_BASE_VERSION,
			.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
			.class_version = 1,
			.method = IB_MGMT_METHOD_GET,
			.attr_id = IB_PMA_CLASS_PORT_INFO,
		},
	};
	const struct ib_class_port_info *info = (const void *)mad.data;

	return !ask_agent(dev, dev->caps.first_ib_port, &mad.mad_hdr) &&
	       (info->capability_mask & wide) ? 64 : 32;
}

static int get_port_info(struct hermon_dev *dev, u32 number, union port_info *info)
{
	return hermon_smp_get(dev, number, IB_SMP_ATTR_PORT_INFO, number, info, sizeof(*info));
}

static u16 active_speed(struct hermon_dev *dev, u32 number, const union port_info *info)
{
	u16 speed = high(info->base.linkspeedactive_enabled);
	struct hermon_ext_port_info ext;

	/* Without a link, firmware may report several speeds at once. */
	if (low(info->base.linkspeed_portstate) == IB_PORT_DOWN || !is_power_of_2(speed))
		return IB_SPEED_SDR;
	if ((be32_to_cpu(info->base.cap_mask) & IB_PORT_EXTENDED_SPEEDS_SUP) &&
	    high(info->ext_speed_active_supported) == EXT_SPEED_FDR)
		return IB_SPEED_FDR;
	/* To PortInfo, FDR10 is QDR. */
	if (speed == IB_SPEED_QDR &&
	    !hermon_smp_get(dev, number, cpu_to_be16(HERMON_ATTR_EXT_PORT_INFO), number, &ext,
			    sizeof(ext)) && (ext.active & HERMON_SPEED_FDR10))
		return IB_SPEED_FDR10;
	return speed;
}

static void set_fixed_attrs(struct hermon_dev *dev, u32 number, struct ib_port_attr *attr)
{
	attr->gid_tbl_len = dev->caps.ports[number - 1].gids;
	attr->pkey_tbl_len = dev->caps.ports[number - 1].pkeys;
	attr->max_msg_sz = dev->caps.max_msg_size;
}

int hermon_query_port(struct ib_device *ibdev, u32 number, struct ib_port_attr *attr)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	const struct ib_port_info *base;
	union port_info info;
	int err;

	if (!hermon_port_is_ib(dev, number)) {
		*attr = down_port;
		return 0;
	}
	err = get_port_info(dev, number, &info);
	/* The core passes IB_EVENT_PORT_ERR on to consumers only if it can query the port. */
	if (err && hermon_is_dead(dev)) {
		*attr = down_port;
		set_fixed_attrs(dev, number, attr);
		return 0;
	}
	if (err)
		return err;
	base = &info.base;
	attr->state = low(base->linkspeed_portstate);
	attr->phys_state = high(base->portphysstate_linkdown);
	attr->lid = be16_to_cpu(base->lid);
	attr->lmc = base->mkeyprot_resv_lmc & PORT_INFO_LMC;
	attr->sm_lid = be16_to_cpu(base->sm_lid);
	attr->sm_sl = low(base->neighbormtu_mastersmsl);
	attr->subnet_timeout = base->clientrereg_resv_subnetto & PORT_INFO_TIMEOUT;
	attr->port_cap_flags = be32_to_cpu(base->cap_mask);
	attr->active_width = base->link_width_active;
	attr->active_speed = active_speed(dev, number, &info);
	attr->active_mtu = high(base->neighbormtu_mastersmsl);
	attr->max_mtu = low(base->inittypereply_mtucap);
	attr->init_type_reply = high(base->inittypereply_mtucap);
	attr->max_vl_num = high(base->vlcap_inittype);
	attr->bad_pkey_cntr = be16_to_cpu(base->pkey_violations);
	attr->qkey_viol_cntr = be16_to_cpu(base->qkey_violations);
	set_fixed_attrs(dev, number, attr);
	return 0;
}

/*
 * The core reads tables an entry at a time, and firmware gives a block. The
 * bit is set before the read, so a change that overtakes the read clears it.
 */
static int cache(struct hermon_dev *dev, struct hermon_port *port, unsigned int bit,
		 __be16 attribute, u32 modifier, void *data, size_t len)
{
	int err;

	lockdep_assert_held(&port->lock);
	if (test_and_set_bit(bit, &port->cached))
		return 0;
	err = hermon_smp_get(dev, port->number, attribute, modifier, data, len);
	/* The agent's table may be shorter than QUERY_PORT says. Blocks past its end are empty. */
	if (err == -ENODATA && attribute != IB_SMP_ATTR_PORT_INFO && modifier) {
		memset(data, 0, len);
		return 0;
	}
	if (err)
		clear_bit(bit, &port->cached);
	return err;
}

int hermon_query_gid(struct ib_device *ibdev, u32 number, int index, union ib_gid *gid)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	struct hermon_port *port = hermon_port(dev, number);
	u32 block = index / HERMON_GUID_BLOCK;
	int err;

	*gid = (union ib_gid) {};
	/* ib_srpt refuses the whole device if any port lacks a first GID. */
	if (!hermon_port_is_ib(dev, number)) {
		gid->global.subnet_prefix = cpu_to_be64(LINK_LOCAL_PREFIX);
		gid->global.interface_id = ibdev->node_guid;
		return 0;
	}
	if (index < 0 || index >= dev->caps.ports[number - 1].gids)
		return -EINVAL;
	mutex_lock(&port->lock);
	err = cache(dev, port, CACHED_PREFIX, IB_SMP_ATTR_PORT_INFO, number, &port->keys,
		    sizeof(port->keys)) ?:
	      cache(dev, port, CACHED_GUIDS + block, IB_SMP_ATTR_GUID_INFO, block,
		    &port->guids[block * HERMON_GUID_BLOCK], IB_SMP_DATA_SIZE);
	gid->global.subnet_prefix = port->keys.prefix;
	gid->global.interface_id = port->guids[index];
	mutex_unlock(&port->lock);
	return err;
}

int hermon_query_pkey(struct ib_device *ibdev, u32 number, u16 index, u16 *pkey)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	struct hermon_port *port = hermon_port(dev, number);
	u32 block = index / HERMON_PKEY_BLOCK;
	int err;

	*pkey = 0;
	if (!hermon_port_is_ib(dev, number))
		return 0;
	if (index >= dev->caps.ports[number - 1].pkeys)
		return -EINVAL;
	mutex_lock(&port->lock);
	err = cache(dev, port, CACHED_PKEYS + block, IB_SMP_ATTR_PKEY_TABLE, block,
		    &port->pkeys[block * HERMON_PKEY_BLOCK], IB_SMP_DATA_SIZE);
	*pkey = be16_to_cpu(port->pkeys[index]);
	mutex_unlock(&port->lock);
	return err;
}

static int set_port(struct hermon_dev *dev, struct hermon_port *port, u32 flags, u32 cap_mask,
		    bool can_do_with_less)
{
	struct hermon_set_port in = { cpu_to_be32(flags), cpu_to_be32(cap_mask) };
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_PORT,
		.in_mod = port->number,
		.in = &in,
		.in_len = sizeof(in),
		.quiet = true,
	};
	int err = hermon_cmd(dev, &cmd);

	if (!err)
		port->cap_mask = cap_mask;
	else if (cmd.status && !(err == -ENOSPC && can_do_with_less))
		hermon_warn(dev, "firmware %u.%u.%u refused SET_PORT for port %u: %s (%#x)\n",
			    dev->caps.fw_major, dev->caps.fw_minor, dev->caps.fw_subminor,
			    port->number, hermon_status_text(cmd.status), cmd.status);
	return err;
}

int hermon_modify_port(struct ib_device *ibdev, u32 number, int mask, struct ib_port_modify *attr)
{
	struct hermon_dev *dev = to_hdev(ibdev);
	struct hermon_port *port = hermon_port(dev, number);
	int err;

	if ((mask & ~IB_PORT_RESET_QKEY_CNTR) || !hermon_port_is_ib(dev, number))
		return -EOPNOTSUPP;
	mutex_lock(&port->lock);
	err = set_port(dev, port, mask ? HERMON_SET_PORT_CLEAR_QKEY : 0,
		       (port->cap_mask | attr->set_port_cap_mask) & ~attr->clr_port_cap_mask,
		       false);
	mutex_unlock(&port->lock);
	return err;
}

/* The core can take events only from a device that it knows, and is not taking apart. */
void hermon_announce(struct hermon_dev *dev, u32 number, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &dev->ibdev,
		.event = type,
		.element.port_num = number,
	};
	unsigned long flags;

	spin_lock_irqsave(&dev->announce_lock, flags);
	if (dev->announcing)
		ib_dispatch_event(&event);
	else
		dev->missed_events[number] |= BIT(type);
	spin_unlock_irqrestore(&dev->announce_lock, flags);
}

static void set_sl2vl(struct hermon_port *port, const u8 *table)
{
	__be64 packed;

	memcpy(&packed, table, sizeof(packed));
	atomic64_set(&port->sl2vl, be64_to_cpu(packed));
}

/* A port that has no such table sends all on VL 0. */
static void read_sl2vl(struct work_struct *work)
{
	struct hermon_port *port = container_of(work, struct hermon_port, sl2vl_work);
	u8 table[sizeof(u64)];

	if (!hermon_smp_get(port->dev, port->number, IB_SMP_ATTR_SL_TO_VL_TABLE, 0, table,
			    sizeof(table)))
		set_sl2vl(port, table);
}

/* The SM has set an attribute, as firmware reports it or mad.c has seen. Never sleeps. */
void hermon_port_changed(struct hermon_dev *dev, u32 number, u8 attribute, u32 changed,
			 const u8 *sl2vl)
{
	struct hermon_port *port = hermon_port(dev, number);

	xchg(&port->cached, 0);
	if (attribute == HERMON_MGMT_EV_SL2VL)
		set_sl2vl(port, sl2vl);
	if (attribute == HERMON_MGMT_EV_PKEYS)
		hermon_announce(dev, number, IB_EVENT_PKEY_CHANGE);
	if (attribute != HERMON_MGMT_EV_PORT_INFO)
		changed = attribute == HERMON_MGMT_EV_GUIDS ? HERMON_CHANGED_PREFIX : 0;

	if (changed & HERMON_CHANGED_PREFIX)
		hermon_announce(dev, number, IB_EVENT_GID_CHANGE);
	if (changed & HERMON_CHANGED_LID)
		hermon_announce(dev, number, IB_EVENT_LID_CHANGE);
	if (changed & (HERMON_CHANGED_SM_LID | HERMON_CHANGED_SM_SL))
		hermon_announce(dev, number, IB_EVENT_SM_CHANGE);
	if (changed & HERMON_CHANGED_REREGISTER)
		hermon_announce(dev, number, IB_EVENT_CLIENT_REREGISTER);
}

static void port_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u32 number = hermon_event_subject(eqe);

	if (!number || number > dev->caps.num_ports || !hermon_port_is_ib(dev, number))
		return;
	if (eqe->type == HERMON_EV_PORT_MGMT) {
		hermon_port_changed(dev, number, eqe->subtype, be32_to_cpu(eqe->mgmt.changed),
				    eqe->mgmt.sl2vl);
		return;
	}
	xchg(&hermon_port(dev, number)->cached, 0);
	/* Firmware that answers SMPs by itself may change this table with no event or MAD. */
	if (eqe->subtype != HERMON_PORT_EV_DOWN && dev->caps.mad_demux && !dev->caps.sl2vl_event)
		queue_work(dev->wq, &hermon_port(dev, number)->sl2vl_work);
	hermon_announce(dev, number, eqe->subtype == HERMON_PORT_EV_DOWN ? IB_EVENT_PORT_ERR :
									   IB_EVENT_PORT_ACTIVE);
}

/* MTU and VLs share the port's buffers, and some firmware has too few for all of both. */
static int set_mtu_and_vls(struct hermon_dev *dev, struct hermon_port *port, u32 cap_mask)
{
	const struct hermon_port_caps *caps = &dev->caps.ports[port->number - 1];
	u32 vls = rounddown_pow_of_two(min_t(u32, caps->vls, MAX_VLS));
	int err = -ENOSPC;

	for (; vls && err == -ENOSPC; vls /= 2)
		err = set_port(dev, port, HERMON_SET_PORT_NEW_MTU | HERMON_SET_PORT_NEW_VLS |
			       FIELD_PREP(HERMON_SET_PORT_MTU, caps->mtu) |
			       FIELD_PREP(HERMON_SET_PORT_VLS, vls), cap_mask, vls > 1);
	return err;
}

static int init_port(struct hermon_dev *dev, struct hermon_port *port, u32 number)
{
	union port_info info;
	int err;

	port->dev = dev;
	port->number = number;
	INIT_WORK(&port->sl2vl_work, read_sl2vl);
	mutex_init(&port->lock);
	mutex_init(&port->mad_lock);
	if (!hermon_port_is_ib(dev, number)) {
		hermon_info(dev, "port %u is set to Ethernet, and is left unused\n", number);
		return 0;
	}
	err = get_port_info(dev, number, &info) ?:
	      set_mtu_and_vls(dev, port, be32_to_cpu(info.base.cap_mask));
	if (err)
		return err;
	port->snooped = info.base;
	read_sl2vl(&port->sl2vl_work);
	return 0;
}

int hermon_ports_init(struct hermon_dev *dev)
{
	u32 count = dev->caps.num_ports, number;
	int err = 0;

	dev->ports = kvcalloc(count, sizeof(*dev->ports), GFP_KERNEL);
	if (!dev->ports)
		return -ENOMEM;
	dev->ibdev.phys_port_cnt = count;
	spin_lock_init(&dev->announce_lock);
	for (number = 1; !err && number <= count; number++)
		err = init_port(dev, hermon_port(dev, number), number);
	if (err) {
		kvfree(dev->ports);
		return err;
	}
	dev->caps.counter_bits = counter_bits(dev);
	/* Pairs with hermon_dispatch_event(): the handler finds the ports whole. */
	smp_store_release(&dev->port_event, port_event);
	return 0;
}

void hermon_ports_cleanup(struct hermon_dev *dev)
{
	u32 number;

	WRITE_ONCE(dev->port_event, NULL);
	hermon_irq_sync(dev);
	for (number = 1; number <= dev->caps.num_ports; number++)
		cancel_work_sync(&hermon_port(dev, number)->sl2vl_work);
	kvfree(dev->ports);
}

/* The SM can configure a port while the device is still being registered. */
void hermon_set_announcing(struct hermon_dev *dev, bool on)
{
	unsigned int type;
	u32 number;

	spin_lock_irq(&dev->announce_lock);
	dev->announcing = on;
	spin_unlock_irq(&dev->announce_lock);
	for (number = 0; on && number <= dev->ibdev.phys_port_cnt; number++)
		for_each_set_bit(type, &dev->missed_events[number], BITS_PER_LONG)
			hermon_announce(dev, number, type);
}
