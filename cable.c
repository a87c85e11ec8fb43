// SPDX-License-Identifier: GPL-2.0-only
/* Reads the EEPROM in a cable's module, by an SMP of the vendor's to the port's own agent. */
#include "cable.h"
#include "core/fw.h"
#include "hw/eth.h"

/* A LID-routed SMP, with only the fields that the Get of a module's EEPROM needs. */
struct hermon_module_smp {
	u8 base_version, mgmt_class, class_version, method;
	__be16 status;
	u8 unused1[10];
	__be16 attr_id;
	u8 unused2[46];
	struct hermon_module_info info;
};

static int hermon_cable_read_piece(struct hermon_port *port, struct hermon_module_info *info)
{
	/* The versions, the class of LID-routed SMPs and the method Get all have the number 1. */
	struct hermon_module_smp smp = {
		.base_version = 1,
		.mgmt_class = 1,
		.class_version = 1,
		.method = 1,
		.attr_id = cpu_to_be16(HERMON_ATTR_MODULE_INFO),
		.info = *info,
	};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MAD_IFC,
		.op_mod = HERMON_MAD_IFC_NO_MKEY | HERMON_MAD_IFC_NO_BKEY,
		.in_mod = port->number,
		.in = &smp,
		.in_len = sizeof(smp),
		.out = &smp,
		.out_len = sizeof(smp),
	};
	int err;

	err = hermon_cmd(port->dev, &cmd);
	if (err)
		return err;
	memcpy(info->data, smp.info.data, sizeof(info->data));
	switch (be16_get_bits(smp.status, HERMON_MODULE_ERROR)) {
	case HERMON_MODULE_NO_CABLE:
	case HERMON_MODULE_NO_EEPROM:
		return -ENODEV;
	case HERMON_MODULE_BAD_PAGE:
	case HERMON_MODULE_BAD_OFFSET:
	case HERMON_MODULE_BAD_ADDRESS:
		return -EINVAL;
	default:
		return smp.status ? -EIO : 0;
	}
}

/**
 * hermon_cable_read() - read from the EEPROM in a cable's module
 * @port: the port
 * @i2c_address: 0x50, or 0x51 for the monitors of an SFP+
 * @page: the page, for offsets from 128 on
 * @offset: where to start
 * @data: gets the bytes
 * @len: how many; they must end by offset 256
 *
 * Context: Sleeps.
 * Return: 0; -ENODEV if no cable with an EEPROM is plugged in; -EINVAL if the EEPROM has no
 * such address, page or offset; or another negative errno.
 */
int hermon_cable_read(struct hermon_port *port, u8 i2c_address, u8 page, u32 offset, u8 *data,
		      u32 len)
{
	u32 done, piece;
	int err;

	for (done = 0; done < len; done += piece) {
		struct hermon_module_info info = {
			.i2c_address = i2c_address,
			.page = page,
			.offset = cpu_to_be16(offset + done),
		};

		piece = min_t(u32, len - done, sizeof(info.data));
		info.length = cpu_to_be16(piece);
		err = hermon_cable_read_piece(port, &info);
		if (err)
			return err;
		memcpy(data + done, info.data, piece);
	}
	return 0;
}
