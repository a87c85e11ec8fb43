// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking the management agents in firmware, on the driver's own behalf. No other command
 * gives a port's state, LID, GIDs or P_Keys.
 */
#include <rdma/ib_pma.h>

#include "ib/smp.h"

/* A MAD_IFC command that passes a MAD to a port's agents, which are not to check its keys. */
struct hermon_cmd hermon_ib_mad_ifc_cmd(u32 port, const void *in, size_t in_len, void *out)
{
	return (struct hermon_cmd) {
		.op = HERMON_CMD_MAD_IFC,
		.op_mod = HERMON_MAD_IFC_NO_MKEY | HERMON_MAD_IFC_NO_BKEY,
		.in_mod = port,
		.in = in,
		.in_len = in_len,
		.out = out,
		.out_len = HERMON_MAD_SIZE,
	};
}

/* Replaces a Get with its answer. Returns -ENODATA if the answer has an error status. */
static int hermon_ib_ask_agent(struct hermon_dev *dev, u32 port, struct ib_mad_hdr *mad)
{
	struct hermon_cmd cmd = hermon_ib_mad_ifc_cmd(port, mad, HERMON_MAD_SIZE, mad);
	int err;

	err = hermon_cmd(dev, &cmd);
	if (err)
		return err;
	return mad->status ? -ENODATA : 0;
}

/* Reads the first @len bytes of an SMP attribute. Returns -ENODATA if there is no such one. */
int hermon_ib_smp_get(struct hermon_dev *dev, u32 port, __be16 attr_id, u32 attr_mod, void *data,
		      size_t len)
{
	struct ib_smp smp = { .attr_id = attr_id, .attr_mod = cpu_to_be32(attr_mod) };
	int err;

	ib_init_query_mad(&smp);
	err = hermon_ib_ask_agent(dev, port, (struct ib_mad_hdr *)&smp);
	if (err)
		return err;
	memcpy(data, smp.data, len);
	return 0;
}

/* The width of the data counters. ib_core decides in the same way which ones sysfs shows. */
u32 hermon_ib_query_counter_bits(struct hermon_dev *dev, u32 port)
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

	if (hermon_ib_ask_agent(dev, port, &mad.mad_hdr))
		return 32;
	return info->capability_mask & wide ? 64 : 32;
}
