// SPDX-License-Identifier: GPL-2.0-only
/* The fake host, register access, commands and bring-up. */
#include <linux/pci_regs.h>
#include <sys/mman.h>

#include "queues.h"

/* Hands out a page at most, as a host behind an IOMMU would. */
static void *find_memory(struct host *host, u64 addr, size_t *len, bool write)
{
	if (addr - RAM_BUS >= RAM_SIZE)
		return NULL;
	*len = MIN(*len, PAGE - addr % PAGE);
	return container_of(host, struct machine, host)->ram + (addr - RAM_BUS);
}

static void count_interrupt(struct host *host, unsigned int vector)
{
	container_of(host, struct machine, host)->interrupts[vector]++;
}

static void machine_destroy(void *arg)
{
	struct machine *m = arg;
	bool violated = was_violated(m);

	/* Packets under way, and the far ends of its cables, still point at the card. */
	card_power_cycle(m->card);
	pass_time(10 * NS_PER_MS);
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++) {
		if (card_port(m->card, n)->link.peer)
			card_port(m->card, n)->link.peer->peer = NULL;
		if (card_eth_port(m->card, n)->link.peer)
			card_eth_port(m->card, n)->link.peer->peer = NULL;
	}
	card_destroy(m->card);
	munmap(m->ram, RAM_SIZE);
	free(m);
	test_expect(!violated, "there was a violation");
}

struct machine *machine_create(unsigned int index)
{
	return machine_with_card(index, "cx3pro");
}

struct machine *machine_with_card(unsigned int index, const char *model)
{
	struct machine *m = xcalloc(1, sizeof(*m));

	m->host = (struct host) { find_memory, count_interrupt };
	m->ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	m->card = card_create(card_model_find(model), index, &m->host, &test_fabric);
	test_defer(machine_destroy, m);
	m->inbox = ram_alloc(m, PAGE);
	m->outbox = ram_alloc(m, PAGE);
	return m;
}

void *ram_alloc(struct machine *m, size_t len)
{
	size_t align = PAGE, at;

	while (align < len)
		align *= 2;
	at = roundup(m->used, align);
	m->used = at + len;
	assert_true(m->used <= RAM_SIZE);
	return m->ram + at;
}

bool was_violated(struct machine *m)
{
	unsigned long before = m->violations;

	m->violations = card_violation_total(m->card);
	return m->violations != before;
}

bool violation_is_covered[VIOLATIONS];

void expect_violation(struct machine *m, enum violation kind)
{
	unsigned long *counts = card_violations(m->card);
	char line[64];

	for (int other = 0; other < VIOLATIONS; other++)
		if (other == kind ? !counts[other] : counts[other])
			fail_msg("%s has happened %lu times", violation_name(other), counts[other]);
	snprintf(line, sizeof(line), "violation %s: ", violation_name(kind));
	assert_true(was_logged(line));
	counts[kind] = 0;
	m->violations = 0;
}

u32 config_read(struct machine *m, u32 offset, u32 len)
{
	u32 value = 0;

	card_config_read(m->card, offset, (u8 *)&value, len);
	return le32toh(value);
}

void config_write(struct machine *m, u32 offset, u32 len, u32 value)
{
	value = htole32(value);
	card_config_write(m->card, offset, (u8 *)&value, len);
}

u32 reg_read(struct machine *m, u32 offset)
{
	u8 bytes[4];

	card_bar_read(m->card, HERMON_BAR_CTRL, offset, bytes, sizeof(bytes));
	return load_be(bytes, sizeof(bytes));
}

static void bar_write(struct machine *m, unsigned int bar, u32 offset, u32 value)
{
	__be32 word = to_be32(value);

	card_bar_write(m->card, bar, offset, (u8 *)&word, sizeof(word));
}

void reg_write(struct machine *m, u32 offset, u32 value)
{
	bar_write(m, HERMON_BAR_CTRL, offset, value);
}

void uar_write(struct machine *m, u32 uar, u32 offset, u32 value)
{
	bar_write(m, HERMON_BAR_UAR, uar * PAGE + offset, value);
	settle();
}

void command_post(struct machine *m, u32 ctrl, u32 in_mod, u64 in, u64 out, u16 token)
{
	const u32 words[] = { in >> 32, in, in_mod, out >> 32, out, (u32)token << 16 };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		reg_write(m, HERMON_REG_HCR + 4 * i, words[i]);
	m->toggle ^= HERMON_HCR_TOGGLE;
	reg_write(m, HERMON_REG_HCR + HERMON_HCR_CTRL, ctrl | m->toggle | HERMON_HCR_GO);
	settle();
}

u8 command(struct machine *m, u16 opcode, u8 op_mod, u32 in_mod, u64 in)
{
	unsigned long before = card_violation_total(m->card);
	u32 ctrl;

	command_post(m, FIELD_PREP(HERMON_HCR_OP_MOD, op_mod) | opcode, in_mod, in,
		     bus(m, m->outbox), HERMON_HCR_TOKEN_POLLED);
	for (int ms = 0;
	     ms < 5000 && (reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) & HERMON_HCR_GO); ms++)
		pass_time(NS_PER_MS);
	ctrl = reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL);
	assert_int_equal(ctrl & (HERMON_HCR_GO | HERMON_HCR_TOGGLE), m->toggle);
	m->result = (u64)reg_read(m, HERMON_REG_HCR + HERMON_HCR_OUT_HI) << 32 |
		    reg_read(m, HERMON_REG_HCR + HERMON_HCR_OUT_LO);
	/* The caller sees the status, so a failure is no surprise. */
	if (ctrl & HERMON_HCR_STATUS)
		m->violations += card_violation_total(m->card) - before;
	return FIELD_GET(HERMON_HCR_STATUS, ctrl);
}

u64 mailbox(struct machine *m, const void *data, size_t len)
{
	memset(m->inbox, 0, PAGE);
	return bus(m, memcpy(m->inbox, data, len));
}

u8 map_block(struct machine *m, u16 opcode, u64 icm, u64 bus_addr, unsigned int log_pages)
{
	struct hermon_map_entry record = { to_be64(icm), to_be64(bus_addr | log_pages) };

	return command(m, opcode, 0, 1, BOX(m, record));
}

static u8 *map_new(struct machine *m, u16 opcode, u64 icm, size_t len)
{
	u8 *block = ram_alloc(m, len);

	assert_ok(map_block(m, opcode, icm, bus(m, block), __builtin_ctz(len / PAGE)));
	return block;
}

void enable_pci(struct machine *m)
{
	config_write(m, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	m->toggle = 0;
}

void start_firmware(struct machine *m)
{
	map_new(m, HERMON_CMD_MAP_FA, 0, 2048 * PAGE);
	assert_ok(FW(m, RUN_FW, 0, 0, 0));
}

void map_tables(struct machine *m)
{
	assert_ok(FW(m, SET_ICM_SIZE, 0, 0, TABLE_BASE(NUM_TABLES)));
	map_new(m, HERMON_CMD_MAP_ICM_AUX, 0, 2048 * PAGE);
	map_new(m, HERMON_CMD_MAP_ICM_AUX, 0, CHUNK);
	for (u64 part = 0; part < HERMON_CMPT_PARTS; part++)
		map_new(m, HERMON_CMD_MAP_ICM, part << 30, CHUNK);
	for (int table = 0; table < NUM_TABLES; table++)
		m->tables[table] = map_new(m, HERMON_CMD_MAP_ICM, TABLE_BASE(table), CHUNK);

	m->hca = (struct hermon_init_hca) {
		.version = HERMON_INIT_HCA_VERSION,
		.flags = to_be32(HERMON_HCA_AV_PORT_CHECK | HERMON_HCA_IPOIB_CSUM),
		.qpc_base_log = to_be64(TABLE_BASE(QPC) | LOG_QPS),
		.altc_base = to_be64(TABLE_BASE(ALTC)),
		.auxc_base = to_be64(TABLE_BASE(AUXC)),
		.rdmarc_base_log = to_be64(TABLE_BASE(RDMARC) | 4),
		.srqc_base_log = to_be64(TABLE_BASE(SRQC) | 7),
		.cqc_base_log = to_be64(TABLE_BASE(CQC) | LOG_CQS),
		.eqc_base_log = to_be64(TABLE_BASE(EQC) | 6),
		.dmpt_base = to_be64(TABLE_BASE(DMPT)),
		.log_mpts = LOG_MPTS,
		.windows = HERMON_HCA_WINDOWS,
		.mtt_base = to_be64(TABLE_BASE(MTT)),
		.mgm_base = to_be64(TABLE_BASE(MGM)),
		.log_mgm_size = __builtin_ctz(MGM_SIZE),
		.log_mgms = LOG_MGMS,
		.log_mgm_hash = LOG_MGMS - 1,
	};
}

void start_hca(struct machine *m)
{
	/* The first entries that firmware does not reserve. */
	m->next_mtt = 64;
	m->next_mpt = 256;
	m->next_eqn = 8;
	m->next_cqn = 128;
	m->next_qpn = SPECIAL_QPN + HERMON_SPECIAL_QPS;

	assert_ok(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)));
	eq_create(m, &m->events, 8, ASYNC_VECTOR);
	assert_ok(FW(m, MAP_EQ, 0, m->events.number, UINT64_MAX));
	assert_ok(FW(m, CONF_SPECIAL_QP, 0, SPECIAL_QPN, 0));
}

struct machine *machine_boot(unsigned int index)
{
	return machine_boot_card(index, "cx3pro");
}

struct machine *machine_boot_card(unsigned int index, const char *model)
{
	struct machine *m = machine_with_card(index, model);

	enable_pci(m);
	start_firmware(m);
	map_tables(m);
	start_hca(m);
	return m;
}
