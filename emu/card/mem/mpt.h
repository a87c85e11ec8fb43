/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory keys: regions and windows, and the checks on every access through them. */
#ifndef EMU_CARD_MEM_MPT_H
#define EMU_CARD_MEM_MPT_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "hw/ring.h"

/**
 * struct accessor - on whose behalf memory is accessed
 * @pd: the key must belong to this PD
 * @qpn: a type 2 window must be bound to this QP
 * @privileged: the QP may use the reserved lkey
 */
struct accessor {
	u32 pd, qpn;
	bool privileged;
};

command_handler cmd_sw2hw_mpt, cmd_hw2sw_mpt, cmd_sync_tpt;

/**
 * key_resolve() - check an access through a key, and translate it
 * @card: the card
 * @who: the PD and QP that make the access
 * @key: an lkey or rkey
 * @addr: the virtual address
 * @len: length in bytes
 * @right: the HERMON_MPT_* access flag that is needed
 * @span: receives the memory at @addr; valid until the card next runs a command or WQE
 *
 * Return: false if the key, PD, bounds or access rights do not allow it.
 */
bool key_resolve(struct card *card, const struct accessor *who, u32 key, u64 addr, u64 len,
		 u32 right, struct span *span);

/* Whether the key is that of a region whose addresses are bus addresses. */
bool key_is_physical(struct card *card, const struct accessor *who, u32 key);

/* Each executes the work request of that name, and returns false if it fails. */
bool key_fast_register(struct card *card, const struct accessor *who,
		       const struct hermon_fast_reg_seg *seg);
bool key_bind(struct card *card, const struct accessor *who, const struct hermon_bind_seg *seg);
bool key_invalidate(struct card *card, const struct accessor *who, u32 key);

/* Raises a violation if a new object names one of firmware's PDs. */
void check_pd(struct card *card, u32 pd);
void mpt_release_all(struct card *card);

#endif
