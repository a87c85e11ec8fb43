// SPDX-License-Identifier: GPL-2.0-only
/* The two BARs: registers, doorbells and BlueFlame. Everything is decoded by the dword. */
#include "qp.h"

#define REG_HARDWARE_ID		0xf0014
#define CONFIG_HARDWARE_ID	0x5c

static bool within(u64 offset, u64 start, u64 len)
{
	return offset >= start && offset - start < len;
}

static u32 take_semaphore(bool *taken)
{
	bool was_taken = *taken;

	*taken = true;
	return was_taken;
}

/* After a crash, it holds what a real card's owner has posted. */
static u32 read_error_buffer(const struct card *card, u32 offset)
{
	static const u32 dump[] = {
		0x00328f6f, 0, 0x20070000, 0, 0x00328f3c, 0x0014004a, 0x00340000, 0x44, 0x804, 0x804,
	};

	return card->chip.crashed && offset / 4 < ARRAY_SIZE(dump) ? dump[offset / 4] : 0;
}

static u32 read_register(struct card *card, u32 offset)
{
	const struct hermon_query_fw *fw = &card->fw;

	if (within(offset, HERMON_REG_HCR, HERMON_HCR_SIZE))
		return card->chip.hcr[(offset - HERMON_REG_HCR) / 4];
	if (within(offset, be64(fw->err_buf_offset), be32(fw->err_buf_dwords) * 4))
		return read_error_buffer(card, offset - be64(fw->err_buf_offset));
	if (within(offset, be64(fw->clock_offset), 8))
		return chip_clock(card) >> (offset == be64(fw->clock_offset) ? 32 : 0);

	switch (offset) {
	case HERMON_REG_OWNER:
		return take_semaphore(&card->owned);
	case HERMON_REG_FLASH_SEM:
		return take_semaphore(&card->chip.flash_locked);
	case REG_HARDWARE_ID:
		return card->model->config[CONFIG_HARDWARE_ID / 4];
	default:
		misuse(card, "read of unknown register %#x", offset);
		return 0;
	}
}

static void write_hcr(struct card *card, u32 offset, u32 value)
{
	u32 changed = card->chip.hcr[offset / 4] ^ value;

	card->chip.hcr[offset / 4] = value;
	if (offset != HERMON_HCR_CTRL || !(value & HERMON_HCR_GO))
		return;
	if (!(changed & HERMON_HCR_TOGGLE))
		misuse(card, "a command has the same toggle bit as the one before");
	if (!card->chip.crashed)
		hcr_execute(card);
}

static void write_register(struct card *card, u32 offset, u32 value)
{
	if (within(offset, HERMON_REG_HCR, HERMON_HCR_SIZE)) {
		write_hcr(card, offset - HERMON_REG_HCR, value);
	} else if (offset == HERMON_REG_OWNER) {
		card->owned = value;
	} else if (offset == HERMON_REG_FLASH_SEM) {
		card->chip.flash_locked = value;
	} else if (offset == HERMON_REG_RESET && (value & HERMON_RESET_GO)) {
		chip_reset(card);
	} else if (!within(offset, be64(card->fw.clr_int_offset), 8)) {
		/* The host lowers INTx itself at any access, so clearing it needs no more. */
		misuse(card, "write to unknown register %#x", offset);
	}
}

static void write_doorbell(struct card *card, u32 uar, u32 offset, u32 value)
{
	u32 eq = (offset - HERMON_UAR_EQ) / HERMON_EQ_DB_STRIDE;

	if (offset == HERMON_UAR_SEND)
		qp_doorbell(card, uar, FIELD_GET(HERMON_SEND_DB_QPN, value));
	else if (offset == HERMON_UAR_CQ)
		card->chip.cq_doorbell = value;
	else if (offset == HERMON_UAR_CQ + 4)
		cq_doorbell(card, uar, card->chip.cq_doorbell, value);
	else if (eq < HERMON_EQS_PER_UAR && !(offset % HERMON_EQ_DB_STRIDE))
		eq_doorbell(card, uar * HERMON_EQS_PER_UAR + eq, value);
	else
		misuse(card, "write to offset %#x of UAR %u, which is no doorbell", offset, uar);
}

/*
 * A card may ignore a BlueFlame copy and fetch the WQE, which is complete in
 * the ring by then. This one always does, so only the QP number matters.
 */
static void write_blueflame(struct card *card, u32 uar, u32 offset, u32 value)
{
	u32 half = MAX(BIT(card->cap.log_bf_reg_size & HERMON_LOG5) / 2, HERMON_BLOCK_SIZE);

	if (!(card->cap.blueflame & HERMON_DEV_CAP_BLUEFLAME))
		misuse(card, "BlueFlame write on a card without BlueFlame");
	else if (offset % half == offsetof(struct hermon_ctrl_seg, size))
		qp_doorbell(card, uar, FIELD_GET(HERMON_WQE_BF_QPN, value));
}

static void write_uar_bar(struct card *card, u32 offset, u32 value)
{
	u64 uars = BIT_ULL(MIN(card->cap.log_uar_mib & HERMON_LOG6, 8) + 20 - HERMON_PAGE_SHIFT);
	u32 page = offset / HERMON_PAGE_SIZE;

	/* A process may ring late, after its card has been reset. */
	if (card->chip.state != FW_READY || card->chip.crashed)
		return;
	if (page < uars)
		write_doorbell(card, page, offset % HERMON_PAGE_SIZE, value);
	else
		write_blueflame(card, page - uars, offset % HERMON_PAGE_SIZE, value);
}

static bool accepts(struct card *card, unsigned int bar, u32 offset, u32 len)
{
	if (!pci_decodes_memory(card))
		return false;
	if ((offset | len) % 4) {
		misuse(card, "%u-byte access at %#x of BAR %u is not in whole dwords",
		       len, offset, bar);
		return false;
	}
	return true;
}

void card_bar_read(struct card *card, unsigned int bar, u32 offset, u8 *data, u32 len)
{
	memset(data, 0xff, len);
	if (!accepts(card, bar, offset, len))
		return;
	if (bar != HERMON_BAR_CTRL) {
		misuse(card, "read at %#x of the doorbell BAR", offset);
		return;
	}
	for (u32 at = 0; at < len; at += 4)
		store_be(data + at, 4, read_register(card, offset + at));
}

void card_bar_write(struct card *card, unsigned int bar, u32 offset, const u8 *data, u32 len)
{
	if (!accepts(card, bar, offset, len))
		return;
	for (u32 at = 0; at < len; at += 4) {
		if (bar == HERMON_BAR_CTRL)
			write_register(card, offset + at, load_be(data + at, 4));
		else
			write_uar_bar(card, offset + at, load_be(data + at, 4));
	}
}
