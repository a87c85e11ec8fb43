/* SPDX-License-Identifier: GPL-2.0-only */
/* A card as its host and the fabric see it. */
#ifndef EMU_CARD_H
#define EMU_CARD_H

#include "../fabric/node.h"
#include "../host.h"
#include "model.h"
#include "violation.h"

#define CARD_CONFIG_SIZE	4096
#define CARD_CAP_MSIX		0x9c
#define CARD_MAX_VECTORS	256

struct card;

/* How every card behaves. The tests leave both off, unless they are about them. */
extern struct temper {
	bool unkind;	/* it takes the liberties that a real card may, at random moments */
	bool delays;	/* firmware takes as long as a real card's */
} temper;

void temper_seed(u64 seed);

/* If set, all that drivers do to their cards is written there. */
extern FILE *record_file;

void record_mark(const char *name);

struct card *card_create(const struct card_model *model, unsigned int index, struct host *host);
void card_destroy(struct card *card);
/* As at power-on: unlike the chip's own reset, this also frees the ownership semaphore. */
void card_power_cycle(struct card *card);

struct ib_port *card_port(struct card *card, unsigned int number);
u32 card_uar_bar_size(const struct card *card);
unsigned int card_vectors(const struct card *card);
/* How often each has happened, by enum violation. The caller may clear them. */
unsigned long *card_violations(struct card *card);
unsigned long card_violation_total(const struct card *card);
/* Changes what QUERY_DEV_CAP answers. False while firmware is running. */
bool card_patch_cap(struct card *card, u8 offset, u8 value);
/* As the firmware's LINK_TYPE setting does. False while firmware is running. */
bool card_set_ethernet(struct card *card, unsigned int port, bool ethernet);
/* The next such command is not carried out, and ends with @status. False if it is unknown. */
bool card_fail_command(struct card *card, const char *name, u8 status);
/* Firmware fills its error buffer, and does nothing more until it is reset. */
void card_crash(struct card *card);

/* The caller keeps accesses inside the config space or BAR. */
void card_config_read(struct card *card, u32 offset, u8 *data, u32 len);
void card_config_write(struct card *card, u32 offset, const u8 *data, u32 len);
void card_bar_read(struct card *card, unsigned int bar, u32 offset, u8 *data, u32 len);
void card_bar_write(struct card *card, unsigned int bar, u32 offset, const u8 *data, u32 len);

#endif
