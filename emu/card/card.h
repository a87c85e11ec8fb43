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
/* INTx is a level: from an interrupt until the driver clears it. */
bool card_asserts_line(const struct card *card);
/* How often each has happened, by enum violation. The caller may clear them. */
unsigned long *card_violations(struct card *card);
unsigned long card_violation_total(const struct card *card);
/* Changes what QUERY_DEV_CAP answers. False while firmware is running. */
bool card_patch_cap(struct card *card, u8 offset, u8 value);
/* As the firmware's LINK_TYPE setting does. False while firmware is running. */
bool card_set_ethernet(struct card *card, unsigned int port, bool ethernet);
/* Sets the GuidCap of both ports. QUERY_PORT goes on reporting a table of 128. */
void card_set_guid_cap(struct card *card, u8 guids);
/* Whether the performance agent has only the counters of up to 32 bits. */
void card_set_narrow_counters(struct card *card, bool narrow);
/* Firmware fills its error buffer, and does nothing more until it is reset. */
void card_crash(struct card *card);

enum command_fault {
	COMMAND_WORKS,
	COMMAND_FAILS,		/* it is not carried out, and ends with a given status */
	COMMAND_HANGS,		/* it never ends */
	COMMAND_CORRUPTS,	/* it is carried out, and some bits of its answer are flipped */
};

/* Awaits the @nth command of that name, or of "any", in place of any earlier fault. */
bool card_fault_command(struct card *card, const char *name, unsigned int nth,
			enum command_fault kind, u8 status);
/* Ends that wait. Returns the name of the command that the fault struck, or "none". */
const char *card_fault_struck(struct card *card);

#define INTERRUPTS_NEVER	UINT32_MAX

void card_delay_interrupts(struct card *card, u32 max_us);
/* Events interrupt, and are never written, as after a reset of firmware 2.9.1000. */
void card_blank_events(struct card *card, bool blank);
/* MSI-X messages never arrive, as behind some broken bridges. INTx still works. */
void card_lose_msix(struct card *card, bool lost);
/* HW2SW_CQ raises one last completion event for its CQ, just before it completes. */
void card_send_late_events(struct card *card, bool on);
/* 2RST_QP puts a CQE that names its QP into each CQ that the QP does not use. */
void card_send_stray_cqes(struct card *card, bool on);

enum card_warning { WARN_TEMPERATURE, WARN_ECC, WARN_BAD_CABLE, WARN_UNSUPPORTED_CABLE };

/* Raises that event, if the driver has asked for it. */
void card_warn(struct card *card, enum card_warning warning);
/* Keeps the semaphore that a reset needs, as a flash tool would. */
void card_jam_flash(struct card *card, bool jammed);
/* An absent card reads as all ones. It comes back as at power-on. */
void card_set_present(struct card *card, bool present);
/* The same, but it forgets nothing: so it stays as its driver had it, whatever that does. */
void card_set_hidden(struct card *card, bool hidden);
/* Gives each EQ and CQ that many entries of seeded nonsense. */
void card_post_junk(struct card *card, unsigned int count);

/* The caller keeps accesses inside the config space or BAR. */
void card_config_read(struct card *card, u32 offset, u8 *data, u32 len);
void card_config_write(struct card *card, u32 offset, const u8 *data, u32 len);
void card_bar_read(struct card *card, unsigned int bar, u32 offset, u8 *data, u32 len);
void card_bar_write(struct card *card, unsigned int bar, u32 offset, const u8 *data, u32 len);

#endif
