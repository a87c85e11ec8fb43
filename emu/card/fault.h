/* SPDX-License-Identifier: GPL-2.0-only */
/* Faults that can be injected into a card. A setting lasts through any reset. */
#ifndef EMU_CARD_FAULT_H
#define EMU_CARD_FAULT_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/hcr.h"
#include "emu/card/pci/irq.h"

struct card;

/**
 * card_fault_command() - arm a fault for a later command, in place of any that is armed
 * @card: the card
 * @name: the command's name, or "any"
 * @nth: which matching command triggers the fault, from 1
 * @kind: what happens to that command
 * @status: its status, for COMMAND_FAILS
 *
 * Return: false if no command has that name.
 */
bool card_fault_command(struct card *card, const char *name, unsigned int nth,
			enum command_fault kind, u8 status);

/* Disarms the fault. Returns the name of the command that triggered it, or "none". */
const char *card_fault_triggered(struct card *card);

/* Delays interrupts by up to @max_us. With INTERRUPTS_NEVER they are lost; 0 ends the fault. */
void card_delay_interrupts(struct card *card, u32 max_us);
/* Events interrupt but no EQE is written, as seen after a reset of firmware 2.9.1000. */
void card_blank_events(struct card *card, bool blank);
/* MSI-X messages never arrive, as behind some broken bridges. INTx still works. */
void card_lose_msix(struct card *card, bool lost);
/* HW2SW_CQ raises one last completion event for its CQ, just before it completes. */
void card_send_late_events(struct card *card, bool on);
/* 2RST_QP puts a CQE that names its QP into each CQ that the QP does not use. */
void card_send_stray_cqes(struct card *card, bool on);

/* An Ethernet QP whose doorbell is rung sends nothing more: the next one, each one, or none. */
void card_stall_sends(struct card *card, enum send_stall stall);

enum odd_frame { FRAME_PLAIN, FRAME_RUNT, FRAME_GIANT, FRAME_BAD_FCS, FRAME_PAUSE };

/* Has the switch send the port a pause frame, or a broadcast of an experimental type. */
void card_receive_odd_frame(struct eth_port *port, enum odd_frame kind);

enum card_warning { WARN_TEMPERATURE, WARN_ECC, WARN_BAD_CABLE, WARN_UNSUPPORTED_CABLE };

/* Raises that event, if the driver has asked for it. */
void card_warn(struct card *card, enum card_warning warning);
/* Holds the flash semaphore, which a driver takes before a reset, as a flash tool would. */
void card_jam_flash(struct card *card, bool jammed);
/* An absent card reads as all ones. It comes back as at power-on. */
void card_set_present(struct card *card, bool present);
/* A hidden card reads as all ones too, but keeps its state for when it comes back. */
void card_set_hidden(struct card *card, bool hidden);
/* Posts @count entries of random bytes to each EQ and CQ. */
void card_post_junk(struct card *card, unsigned int count);

/* Sets the GuidCap of both ports. QUERY_PORT still reports a table of 128 GUIDs. */
void card_set_guid_cap(struct card *card, u8 guids);
/* With narrow counters, the PMA does not support PortCountersExtended. */
void card_set_narrow_counters(struct card *card, bool narrow);

#endif
