/* SPDX-License-Identifier: GPL-2.0-only */
/* A card as a PCI device that a VMM reaches over the vfio-user protocol. */
#ifndef EMU_SERVER_VFIO_H
#define EMU_SERVER_VFIO_H

#include "emu/card/chip/state.h"
#include "emu/card/model/model.h"
#include "emu/link/link.h"
#include "emu/server/server.h"

/* Creates a card as card_create() does, and listens at @path for its VMM. */
struct card *vfio_serve_card(struct server_set *set, const char *path, struct fabric *fabric,
			     const struct card_model *model, unsigned int index);

#endif
