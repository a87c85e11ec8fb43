// SPDX-License-Identifier: GPL-2.0-only
/* Shorthands for the forms that nearly every firmware command has. */
#include "core/device.h"
#include "core/fw.h"

/**
 * hermon_cmd_imm() - run a command that has no mailbox
 * @dev: the device
 * @op: the opcode
 * @in_mod: the input modifier
 * @in_param: the immediate input
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_cmd_imm(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, u64 in_param)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .in_param = in_param };

	return hermon_cmd(dev, &cmd);
}

/**
 * hermon_cmd_in() - run a command that has an input mailbox
 * @dev: the device
 * @op: the opcode
 * @in_mod: the input modifier
 * @in: the content of the mailbox, in any memory
 * @len: bytes at @in
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_cmd_in(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, const void *in,
		  size_t len)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .in = in, .in_len = len };

	return hermon_cmd(dev, &cmd);
}

/**
 * hermon_cmd_out() - run a command that has an output mailbox
 * @dev: the device
 * @op: the opcode
 * @in_mod: the input modifier
 * @out: gets the content of the mailbox, if the command succeeds
 * @len: bytes at @out
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_cmd_out(struct hermon_dev *dev, enum hermon_command op, u32 in_mod, void *out,
		   size_t len)
{
	struct hermon_cmd cmd = { .op = op, .in_mod = in_mod, .out = out, .out_len = len };

	return hermon_cmd(dev, &cmd);
}

/**
 * hermon_cmd_query() - read the context of a queue
 * @dev: the device
 * @op: the opcode
 * @queue: the queue
 * @out: gets the context, if the command succeeds
 * @len: bytes at @out
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_cmd_query(struct hermon_dev *dev, enum hermon_command op,
		     const struct hermon_queue *queue, void *out, size_t len)
{
	struct hermon_cmd cmd = {
		.op = op, .in_mod = queue->number, .run = queue->run, .out = out, .out_len = len,
	};

	return hermon_cmd(dev, &cmd);
}

/* The opcode modifier which tells @op not to write the object's context to a mailbox. */
static u8 hermon_no_mailbox_op_mod(enum hermon_command op)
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

/**
 * hermon_cmd_destroy() - take an object or a piece of memory back from the HCA
 * @dev: the device
 * @run: as in struct hermon_cmd
 * @op: one of HW2SW_*, 2RST_QP, FLOW_DETACH, UNMAP_* and CLOSE_HCA
 * @in_mod: the input modifier
 * @in_param: the immediate input
 *
 * If firmware refuses, the HCA could go on using the memory. So a refusal is a
 * fatal error, which stops DMA, and the call then succeeds all the same.
 *
 * Context: Sleeps.
 * Return: 0, after which the memory may be freed. The only failure is -EBUSY, from
 * HW2SW_MPT for a region that has windows bound.
 */
int hermon_cmd_destroy(struct hermon_dev *dev, u32 run, enum hermon_command op, u32 in_mod,
		       u64 in_param)
{
	struct hermon_cmd cmd = {
		.op = op,
		.op_mod = hermon_no_mailbox_op_mod(op),
		.in_mod = in_mod,
		.in_param = in_param,
		.run = run,
		.quiet = true,
	};

	/* A failure without a status means that the HCA no longer has the object. */
	if (!hermon_cmd(dev, &cmd) || !cmd.status)
		return 0;
	if (op == HERMON_CMD_HW2SW_MPT && cmd.status == HERMON_STAT_HAS_WINDOWS)
		return -EBUSY;
	hermon_set_fatal_error(dev, "firmware refused %s for %#x: %s (%#x)", hermon_cmd_name(op),
			       in_mod, hermon_status_text(cmd.status), cmd.status);
	return 0;
}

/* log2 of the largest piece of @dma that starts at @offset and is aligned to its own length. */
static unsigned int hermon_map_piece_shift(const struct hermon_dma *dma, size_t offset)
{
	size_t in_block = offset & (BIT(dma->shift) - 1);

	return min_t(unsigned int, ilog2(dma->size - offset),
		     __ffs64(hermon_dma_bus(dma, offset) | in_block | BIT(dma->shift)));
}

/**
 * hermon_cmd_map() - give host memory to firmware
 * @dev: the device
 * @op: MAP_FA, MAP_ICM_AUX or MAP_ICM
 * @dma: the memory
 * @icm_addr: for MAP_ICM, the ICM address of the memory's first byte
 *
 * Memory in many blocks takes several commands. If one fails after an earlier one
 * has succeeded, that is a fatal error, so the memory may be freed after any failure.
 *
 * Context: Sleeps.
 * Return: -ENOMEM, or as hermon_cmd().
 */
int hermon_cmd_map(struct hermon_dev *dev, enum hermon_command op, const struct hermon_dma *dma,
		   u64 icm_addr)
{
	struct hermon_map_entry *entries = kmalloc(HERMON_MAILBOX_SIZE, GFP_KERNEL);
	size_t offset = 0, mapped;
	int err = 0;

	if (!entries)
		return -ENOMEM;
	for (mapped = 0; !err && mapped < dma->size; mapped = offset) {
		u32 n;

		for (n = 0; n < HERMON_MAP_ENTRIES && offset < dma->size; n++) {
			unsigned int shift = hermon_map_piece_shift(dma, offset);

			entries[n].icm_addr = cpu_to_be64(op == HERMON_CMD_MAP_ICM ?
							  icm_addr + offset : 0);
			entries[n].bus_addr = cpu_to_be64(hermon_dma_bus(dma, offset) |
							  (shift - HERMON_PAGE_SHIFT));
			offset += BIT(shift);
		}
		err = hermon_cmd_in(dev, op, n, entries, n * sizeof(*entries));
		if (err && mapped)
			hermon_set_fatal_error(dev, "%s failed after mapping a part of the memory",
					       hermon_cmd_name(op));
	}
	kfree(entries);
	return err;
}
