// SPDX-License-Identifier: GPL-2.0-only
/* Accesses to the two BARs, and the registers of BAR 0. Every access is decoded dword by dword. */
#include "emu/base/log.h"
#include "emu/base/loop.h"
#include "emu/card/card.h"
#include "emu/card/check/trace.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/counters.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/hcr.h"
#include "emu/card/fw/reset.h"
#include "emu/card/pci/config.h"
#include "emu/card/queue/uar.h"
#include "hw/cmd.h"
#include "hw/regs.h"

#define REG_HARDWARE_ID		0xf0014
#define CONFIG_HARDWARE_ID	0x5c

static bool within(u64 offset, u64 start, u64 len)
{
	return offset >= start && offset - start < len;
}

/* Reading a semaphore takes it. The read returns 0 if the semaphore was free. */
static u32 take_semaphore(bool *taken)
{
	bool was_taken = *taken;

	*taken = true;
	return was_taken;
}

/* After a crash, the buffer holds a dump that the owner of a real card has published. */
static u32 read_catas_buffer(const struct card *card, u32 offset)
{
	static const u32 dump[] = {
		0x00328f6f, 0, 0x20070000, 0, 0x00328f3c, 0x0014004a, 0x00340000, 0x44,
		0x804, 0x804,
	};

	return card->chip.catas && offset / 4 < ARRAY_SIZE(dump) ? dump[offset / 4] : 0;
}

static u32 read_register(struct card *card, u32 offset)
{
	const struct hermon_query_fw_out *fw = &card->fw;

	if (within(offset, HERMON_REG_HCR, HERMON_HCR_SIZE))
		return card->chip.hcr[(offset - HERMON_REG_HCR) / 4];
	if (within(offset, be64(fw->catas_offset), be32(fw->catas_dwords) * 4))
		return read_catas_buffer(card, offset - be64(fw->catas_offset));
	if (within(offset, be64(fw->clock_offset), 8))
		return chip_clock(card) >> (offset == be64(fw->clock_offset) ? 32 : 0);

	switch (offset) {
	case HERMON_REG_OWNER:
		return take_semaphore(&card->owned);
	case HERMON_REG_FLASH_SEM:
		return card->faults.flash_jammed || take_semaphore(&card->chip.flash_locked);
	case REG_HARDWARE_ID:
		return card->model->config[CONFIG_HARDWARE_ID / 4];
	default:
		violate(card, V_UNKNOWN_REGISTER, "read of %#x", offset);
		return 0;
	}
}

static void reset_by_register(struct card *card)
{
	u16 control = pci_device_control(card);

	chip_reset(card);
	card->chip.reset_time = card->loop->now ?: 1;
	card->chip.control_before_reset = control;
}

static void write_register(struct card *card, u32 offset, u32 value)
{
	if (within(offset, HERMON_REG_HCR, HERMON_HCR_SIZE))
		hcr_write(card, offset - HERMON_REG_HCR, value);
	else if (offset == HERMON_REG_OWNER)
		card->owned = value;
	else if (offset == HERMON_REG_FLASH_SEM)
		card->chip.flash_locked = value;
	else if (offset == HERMON_REG_RESET && (value & HERMON_RESET_GO))
		reset_by_register(card);
	else
		violate(card, V_UNKNOWN_REGISTER, "write to %#x", offset);
}

static bool clears_interrupt(const struct card *card, unsigned int bar, u32 offset)
{
	return bar == 2 * FIELD_GET(HERMON_FW_BAR, card->fw.clr_int_bar) &&
	       within(offset, be64(card->fw.clr_int_offset), 8);
}

/*
 * mlx4 waits a second after a reset, but iPXE uses the card sooner, so an early access is only a
 * warning. With real delays, the card also ignores that access.
 */
static bool reset_has_ended(struct card *card)
{
	u64 since = card->loop->now - card->chip.reset_time;

	if (!card->chip.reset_time || since >= card->model->delays.reset_ms * NS_PER_MS)
		return true;
	if (!card->chip.used_early)
		log_limited(&card->early_access_log, card->loop,
			    "card %u: warning: a BAR is used %llu ms after a reset", card->index,
			    since / NS_PER_MS);
	card->chip.used_early = true;
	return !card->real_delays;
}

static bool bar_accepts(struct card *card, unsigned int bar, u32 offset, u32 len)
{
	if (!pci_decodes_memory(card)) {
		/*
		 * Only BAR 0 counts, and only after the driver's own reset. A process may ring a
		 * doorbell at any time, and a driver cannot know of a reset by someone else.
		 */
		if (bar == HERMON_BAR_CTRL && card->chip.reset_time && card->chip.state == FW_BOOT)
			violate(card, V_HEADER_NOT_RESTORED,
				"BAR 0 is used while memory decoding is off");
		return false;
	}
	if ((offset | len) % 4) {
		violate(card, V_NARROW_ACCESS, "%u bytes at %#x of BAR %u", len, offset, bar);
		return false;
	}
	return bar != HERMON_BAR_CTRL || reset_has_ended(card);
}

void card_bar_read(struct card *card, unsigned int bar, u32 offset, u8 *data, u32 len)
{
	memset(data, 0xff, len);
	if (!bar_accepts(card, bar, offset, len))
		return;
	if (bar != HERMON_BAR_CTRL) {
		violate(card, V_UNKNOWN_REGISTER, "read at %#x of the doorbell BAR", offset);
		return;
	}
	for (u32 at = offset; at < offset + len; at += 4) {
		u32 value = read_register(card, at);

		if (!within(at, HERMON_REG_HCR, HERMON_HCR_SIZE))
			trace_register(card, false, at, value);
		store_be(data + at - offset, 4, value);
	}
}

void card_bar_write(struct card *card, unsigned int bar, u32 offset, const u8 *data, u32 len)
{
	if (!bar_accepts(card, bar, offset, len))
		return;
	for (u32 at = offset; at < offset + len; at += 4) {
		u32 value = load_be(data + at - offset, 4);

		/* Writes to the HCR are traced as whole commands, not one by one. */
		if (clears_interrupt(card, bar, at))
			trace_clear_int(card, at, value);
		else if (bar == HERMON_BAR_CTRL && !within(at, HERMON_REG_HCR, HERMON_HCR_SIZE))
			trace_register(card, true, at, value);
		if (clears_interrupt(card, bar, at))
			card->chip.intx = false;
		else if (bar == HERMON_BAR_CTRL)
			write_register(card, at, value);
		else
			uar_bar_write(card, at, value);
	}
}
