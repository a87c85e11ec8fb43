/* SPDX-License-Identifier: GPL-2.0-only */
/* A card as its host and the fabric see it. fault.h adds the faults that can be injected. */
#ifndef EMU_CARD_CARD_H
#define EMU_CARD_CARD_H

#include <stdio.h>

#include "emu/card/check/violation.h"
#include "emu/card/model/model.h"
#include "emu/card/pci/host.h"
#include "emu/ib/port.h"
#include "emu/link/link.h"

struct card;

/**
 * card_create() - make a card, in its power-on state and with no cables
 * @model: the kind of card; it must outlive the card
 * @index: a number that no other card has. The GUIDs and the random stream depend on it.
 * @host: the machine that the card sits in
 * @fabric: the fabric that its ports will be cabled into
 *
 * Return: the card, with stress, real delays and the trace off, and the seed 0.
 */
struct card *card_create(const struct card_model *model, unsigned int index, struct host *host,
			 struct fabric *fabric);

/* No cable and no packet in flight may still point at the card's ports. */
void card_destroy(struct card *card);
/* As at power-on. Unlike a reset of the chip, this also frees the ownership semaphore. */
void card_power_cycle(struct card *card);

/* Restarts the card's random choices. */
void card_seed(struct card *card, u64 seed);
/* Under stress, the card does at random moments what a real card may do but seldom does. */
void card_set_stress(struct card *card, bool on);
/* With real delays, resets and commands take as long as on a real card. */
void card_set_real_delays(struct card *card, bool on);
/* Traces the driver's operations to @file. NULL stops that. */
void card_set_trace(struct card *card, FILE *file);
/* Changes a byte of the answer to QUERY_DEV_CAP. Returns false while firmware is running. */
bool card_patch_cap(struct card *card, u8 offset, u8 value);
/*
 * Sets the first byte of the answer to QUERY_PORT, as LINK_TYPE in flash does: the types that the
 * port supports, and how to choose. Returns false while firmware is running.
 */
bool card_set_port_types(struct card *card, unsigned int port, u8 types);
u8 card_port_types(const struct card *card, unsigned int port);

/* A port has a side for each type, with a link of its own. At most one is plugged in. */
struct ib_port *card_port(struct card *card, unsigned int number);
struct eth_port *card_eth_port(struct card *card, unsigned int number);
u32 card_uar_bar_size(const struct card *card);
unsigned int card_vectors(const struct card *card);
/* INTx is a level: it is asserted from an interrupt until the driver clears it. */
bool card_asserts_intx(const struct card *card);

/* The host's accesses. The caller checks that each lies inside config space or the BAR. */
void card_config_read(struct card *card, u32 offset, u8 *data, u32 len);
void card_config_write(struct card *card, u32 offset, const u8 *data, u32 len);
void card_bar_read(struct card *card, unsigned int bar, u32 offset, u8 *data, u32 len);
void card_bar_write(struct card *card, unsigned int bar, u32 offset, const u8 *data, u32 len);

#endif
