// SPDX-License-Identifier: GPL-2.0-only
/* The few shapes that nearly every firmware command has. */
#include "core/device.h"

int hermon_fw_do(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .in_param = in_param };

	return hermon_cmd(dev, &cmd);
}

int hermon_fw_give(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, const void *in,
		   size_t len)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .in = in, .in_len = len };

	return hermon_cmd(dev, &cmd);
}

int hermon_fw_query(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, void *out,
		    size_t len)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .out = out, .out_len = len };

	return hermon_cmd(dev, &cmd);
}

static u8 without_mailbox(enum hermon_command op)
{
	switch (op) {
	case HERMON_CMD_HW2SW_MPT:
	case HERMON_CMD_HW2SW_EQ:
	case HERMON_CMD_HW2SW_CQ:
	case HERMON_CMD_HW2SW_SRQ:
		return HERMON_HW2SW_NO_MAILBOX;
	case HERMON_CMD_2RST_QP:
		return HERMON_2RST_NO_MAILBOX;
	default:
		return 0;
	}
}

/*
 * Makes the card let go of something, so that its memory can be freed. A card
 * that will not is stopped. The one failure is -EBUSY, for a region that still
 * has windows bound.
 */
int hermon_fw_take_back(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param)
{
	struct hermon_cmd cmd = {
		.op = op,
		.op_mod = without_mailbox(op),
		.in_mod = in_mod,
		.in_param = in_param,
		.quiet = true,
	};

	if (!hermon_cmd(dev, &cmd))
		return 0;
	if (op == HERMON_CMD_HW2SW_MPT && cmd.status == HERMON_STAT_HAS_WINDOWS)
		return -EBUSY;
	hermon_kill(dev, "firmware refused %s for %#x: %s (%#x)", hermon_cmd_name(op), in_mod,
		    hermon_status_text(cmd.status), cmd.status);
	return 0;
}

/*
 * MAP_FA, MAP_ICM_AUX or MAP_ICM. After a failure the card holds none of the
 * memory: if it has taken a part, it is stopped.
 */
int hermon_fw_map(struct hermon_dev *dev, enum hermon_command op, const struct hermon_dma *dma,
		  u64 icm_addr)
{
	struct hermon_map_entry *records = kmalloc(HERMON_MAILBOX_SIZE, GFP_KERNEL);
	size_t offset = 0, given = 0;
	int err = records ? 0 : -ENOMEM;

	while (!err && offset < dma->size) {
		u32 n;

		for (n = 0; n < HERMON_MAP_ENTRIES && offset < dma->size; n++) {
			size_t within = offset & (BIT(dma->shift) - 1);
			u64 bus = dma->blocks[offset >> dma->shift].bus + within;
			/* The largest piece that is aligned to its length. */
			unsigned int shift = min_t(unsigned int, ilog2(dma->size - offset),
						   __ffs64(bus | within | BIT(dma->shift)));

			records[n].icm_addr = cpu_to_be64(op == HERMON_CMD_MAP_ICM ?
							  icm_addr + offset : 0);
			records[n].bus_addr = cpu_to_be64(bus | (shift - HERMON_PAGE_SHIFT));
			offset += BIT(shift);
		}
		err = hermon_fw_give(dev, op, n, records, n * sizeof(*records));
		if (err && given)
			hermon_kill(dev, "%s took only a part of its memory", hermon_cmd_name(op));
		given = offset;
	}
	kfree(records);
	return err;
}
