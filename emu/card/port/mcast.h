/* SPDX-License-Identifier: GPL-2.0-only */
/* The multicast group table (MGM). */
#ifndef EMU_CARD_PORT_MCAST_H
#define EMU_CARD_PORT_MCAST_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/ctx.h"

command_handler cmd_mgid_hash, cmd_read_mcg, cmd_write_mcg;

/* At INIT_HCA: clears the hash buckets and references the table. False if it cannot write. */
bool mcast_start(struct card *card);
void mcast_stop(struct card *card);
/* Reads the group @gid into @buf, which has room for a page. NULL if it has no members. */
const struct hermon_mgm *mcast_find(struct card *card, const u8 *gid, u32 protocol, void *buf);

#endif
