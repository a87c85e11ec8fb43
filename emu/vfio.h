/* SPDX-License-Identifier: GPL-2.0-only */
/* A card in a PCI slot that a VMM reaches over the vfio-user protocol. */
#ifndef EMU_VFIO_H
#define EMU_VFIO_H

#include "card/card.h"

struct card *vfio_serve_card(const struct card_model *model, unsigned int index, const char *path);

#endif
