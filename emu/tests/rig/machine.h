/* SPDX-License-Identifier: GPL-2.0-only */
/* A machine with one card, and a small driver that knows the card only through card.h. */
#ifndef EMU_TEST_MACHINE_H
#define EMU_TEST_MACHINE_H

#include "emu/card/card.h"
#include "emu/card/fault.h"
#include "hw/ctx.h"
#include "hw/regs.h"
#include "hw/ring.h"
#include "test.h"

#define PAGE		HERMON_PAGE_SIZE
#define RAM_BUS		0x500000000ULL
#define RAM_SIZE	(64U << 20)
#define NOWHERE		0x1000000ULL	/* a bus address with no memory */

#define UAR		130
#define PD		7
#define ASYNC_VECTOR	3
#define SPECIAL_QPN	64

/* Each table has 1 MiB of ICM after the cMPT, and the first CHUNK of that is mapped. */
enum { QPC, ALTC, AUXC, RDMARC, SRQC, CQC, EQC, DMPT, MGM, MTT, NUM_TABLES };
#define TABLE_BASE(table)	(BIT_ULL(32) + (table) * BIT_ULL(20))
#define CHUNK			(64 * PAGE)
#define LOG_QPS			10
#define LOG_CQS			8
#define LOG_MPTS		10
#define LOG_MGMS		6
#define MGM_SIZE		128

/* A CQ or an EQ. */
struct ring {
	struct machine *m;
	u32 number, entries, stride, cons_index;
	u8 *slots;
	struct hermon_cq_db *db_record;
};

struct machine {
	struct host host;
	struct card *card;
	u8 *ram;
	size_t used;
	unsigned int interrupts[CARD_MAX_VECTORS];
	unsigned long violations;		/* those that the test expects */

	u32 toggle;
	void *inbox, *outbox;
	u64 result;			/* of the last polled command */
	struct hermon_init_hca hca;
	u8 *tables[NUM_TABLES];
	u32 next_mtt, next_mpt, next_eqn, next_cqn, next_qpn;
	struct ring events;
};

/* A machine lasts until its test ends. The test fails if the card has unexpected violations. */
struct machine *machine_create(unsigned int index);
struct machine *machine_with_card(unsigned int index, const char *model);
/* The steps of bringing a card up, in order, and then all of them at once. */
void enable_pci(struct machine *m);
void start_firmware(struct machine *m);
void map_tables(struct machine *m);
void start_hca(struct machine *m);
struct machine *machine_boot(unsigned int index);
struct machine *machine_boot_card(unsigned int index, const char *model);

/* Zeroed, and aligned to its length rounded up to a power of two. */
void *ram_alloc(struct machine *m, size_t len);
/* True if the card has raised a violation since the last call. */
bool was_violated(struct machine *m);

/* Asserts that the card has raised this violation, and no other, since the last call. */
void expect_violation(struct machine *m, enum violation kind);

/* Says that some test provokes this violation. @name only has to be unique in its file. */
extern bool violation_is_covered[VIOLATIONS];
#define COVERS(kind, name)						\
	__attribute__((constructor)) static void cover_##name(void)	\
	{								\
		violation_is_covered[V_##kind] = true;			\
	}

u32 config_read(struct machine *m, u32 offset, u32 len);
void config_write(struct machine *m, u32 offset, u32 len, u32 value);
u32 reg_read(struct machine *m, u32 offset);
void reg_write(struct machine *m, u32 offset, u32 value);
void uar_write(struct machine *m, u32 uar, u32 offset, u32 value);

/* @ctrl holds the opcode, its modifier and the event bit. */
void command_post(struct machine *m, u32 ctrl, u32 in_mod, u64 in, u64 out, u16 token);
/* Polled, with the output in m->outbox. Returns the status. */
u8 command(struct machine *m, u16 opcode, u8 op_mod, u32 in_mod, u64 in);
/* Copies @data to the input mailbox, and returns its bus address. */
u64 mailbox(struct machine *m, const void *data, size_t len);
u8 map_block(struct machine *m, u16 opcode, u64 icm, u64 bus_addr, unsigned int log_pages);

#define BOX(m, object)		mailbox(m, &(object), sizeof(object))
#define FW(m, name, ...)	command(m, HERMON_CMD_##name, __VA_ARGS__)
#define assert_status(status, name)	assert_int_equal(status, HERMON_STAT_##name)
#define assert_ok(status)		assert_status(status, OK)

static inline u64 bus(const struct machine *m, const void *p)
{
	return RAM_BUS + ((const u8 *)p - m->ram);
}

/* The virtual address of @p in memory regions. It is not a valid bus address. */
static inline u64 iova(const struct machine *m, const void *p)
{
	return bus(m, p) + BIT_ULL(46);
}

#endif
