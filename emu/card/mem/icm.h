/* SPDX-License-Identifier: GPL-2.0-only */
/* ICM: the card's own address space for its tables, which the driver backs with host pages. */
#ifndef EMU_CARD_MEM_ICM_H
#define EMU_CARD_MEM_ICM_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/cmd.h"

/**
 * struct icm_page - one page of ICM
 * @bus: its bus address with bit 0 set, or 0 while it is not mapped
 * @users: live objects with an entry in it; unmapping it then is a violation
 * @mtts: the MTT cache's copy of its entries, or NULL
 */
struct icm_page {
	u64 bus;
	u32 users;
	struct mtt_page *mtts;
};

command_handler cmd_set_icm_size, cmd_map_icm_aux, cmd_unmap_icm_aux, cmd_map_icm, cmd_unmap_icm;

/* Executes MAP_FA or MAP_ICM_AUX: checks the blocks in the mailbox, and adds them to @area. */
enum hermon_status map_area(struct card *card, struct command *cmd, struct area *area);
/* Refuses the running command unless SET_ICM_SIZE and MAP_ICM_AUX have been completed. */
enum hermon_status icm_check_ready(struct card *card);
/* Forgets all of ICM and the auxiliary area. */
void icm_release(struct card *card);

/* Finds any page that has been mapped since SET_ICM_SIZE, even if it is unmapped now. */
struct icm_page *icm_page(struct card *card, u64 addr);
bool icm_is_mapped(struct card *card, u64 addr, u64 len);

/**
 * icm_hold() - count a user of each page of a range
 * @card: the card
 * @addr: an ICM address; the range must have passed icm_is_mapped()
 * @len: length in bytes
 * @change: 1 to take a reference, -1 to drop it
 */
void icm_hold(struct card *card, u64 addr, u64 len, int change);

/* Both return false if DMA fails or a page is not mapped, which is a violation. */
bool icm_read(struct card *card, u64 addr, void *buf, size_t len);
bool icm_write(struct card *card, u64 addr, const void *buf, size_t len);

#endif
