// SPDX-License-Identifier: GPL-2.0-only
/* The vfio-user server, with the test as the VMM. Message bodies are lists of dwords. */
#include <errno.h>
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <linux/vfio.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rig/machine.h"
#include "rig/program.h"

enum {
	VERSION = 1, DMA_MAP, DMA_UNMAP, DEVICE_INFO, REGION_INFO, IRQ_INFO = 7, SET_IRQS,
	REGION_READ, REGION_WRITE, RESET = 13, WRITE_MANY = 15,
};

#define REPLY		BIT(0)
#define NO_REPLY	BIT(4)
#define ERROR		BIT(5)
#define CONFIG		VFIO_PCI_CONFIG_REGION_INDEX
#define MSIX		VFIO_PCI_MSIX_IRQ_INDEX
#define READ_WRITE	(VFIO_DMA_MAP_FLAG_READ | VFIO_DMA_MAP_FLAG_WRITE)
#define EVENTFDS	(VFIO_IRQ_SET_DATA_EVENTFD | VFIO_IRQ_SET_ACTION_TRIGGER)
#define HEADER_SIZE	16
#define IDENTITY	0x100715b3

#define BASE		0x10000000
#define SHARED		(64U << 20)

static struct message {
	u16 id, type;
	u32 size, flags, error;
	u32 body[1100];
} reply;

static int vmm;
static u32 toggle;

#define BODY(...)	((u32[]) { __VA_ARGS__ }), sizeof((u32[]) { __VA_ARGS__ })
#define ASK(type, ...)	ask(type, BODY(__VA_ARGS__), NULL, 0)

/* Returns the error that the reply carries. */
static u32 take_reply(u16 id, u16 type)
{
	assert_true(client_receive(vmm, &reply, HEADER_SIZE));
	assert_in_range(reply.size, HEADER_SIZE, sizeof(reply));
	assert_true(client_receive(vmm, reply.body, reply.size - HEADER_SIZE));
	assert_int_equal(reply.id, id);
	assert_int_equal(reply.type, type);
	assert_int_equal(reply.flags, REPLY | (reply.error ? ERROR : 0));
	return reply.error;
}

static u32 ask(u16 type, const void *body, size_t len, const int *fds, size_t num_fds)
{
	struct message m = { .id = reply.id + 1, .type = type, .size = HEADER_SIZE + len };

	memcpy(m.body, body, len);
	client_send(vmm, &m, m.size, fds, num_fds);
	return take_reply(m.id, type);
}

static u32 peek(u32 region, u32 offset)
{
	assert_int_equal(ASK(REGION_READ, offset, 0, region, 4), 0);
	return region == CONFIG ? le32toh(reply.body[4]) : be32toh(reply.body[4]);
}

static void poke(u32 region, u32 offset, u32 value)
{
	value = region == CONFIG ? htole32(value) : htobe32(value);
	assert_int_equal(ASK(REGION_WRITE, offset, 0, region, 4, value), 0);
}

static void attach(const char *card)
{
	vmm = client_connect(card);
	assert_int_equal(ASK(VERSION, 0), 0);
	poke(CONFIG, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	toggle = 0;
}

static void start(void)
{
	program_start();
	attach("card0");
}

static int new_memory(void)
{
	int fd = keep_fd(memfd_create("guest", MFD_CLOEXEC));

	assert_int_equal(ftruncate(fd, SHARED), 0);
	return fd;
}

static u32 share(int fd, u32 flags, u64 offset, u64 addr, u64 len)
{
	const u64 body[] = { 32 | (u64)flags << 32, offset, addr, len };

	return ask(DMA_MAP, body, sizeof(body), &fd, 1);
}

static u8 run(u32 ctrl, u32 in_mod, u64 in, u32 out)
{
	const u32 words[] = { in >> 32, in, in_mod, 0, out, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		poke(HERMON_BAR_CTRL, HERMON_REG_HCR + 4 * i, words[i]);
	toggle ^= HERMON_HCR_TOGGLE;
	poke(HERMON_BAR_CTRL, HERMON_REG_HCR + HERMON_HCR_CTRL, ctrl | toggle | HERMON_HCR_GO);
	do
		ctrl = peek(HERMON_BAR_CTRL, HERMON_REG_HCR + HERMON_HCR_CTRL);
	while (ctrl & HERMON_HCR_GO);
	return ctrl >> 24;
}

static u8 query_fw_to(u32 addr)
{
	return run(HERMON_CMD_QUERY_FW, 0, 0, addr);
}

/* Runs a command whose mailbox is the first page of @memory. */
static void run_with(int memory, u16 opcode, u32 in_mod, const void *box, size_t len)
{
	assert_int_equal(pwrite(memory, box, len, 0), len);
	assert_ok(run(opcode, in_mod, BASE, 0));
}

static void map_pages(int memory, u16 opcode, u64 icm, u64 offset, unsigned int log_pages)
{
	const struct hermon_map_entry record = {
		to_be64(icm), to_be64((BASE + offset) | log_pages)
	};

	run_with(memory, opcode, 1, &record, sizeof(record));
}

/*
 * The shortest bring-up that gets an interrupt: all tables at one address, and an EQ on vector 2.
 */
static void bring_up_events(int memory)
{
	const struct hermon_init_hca hca = {
		.version = HERMON_INIT_HCA_VERSION,
		.qpc_base_log = to_be64(8), .srqc_base_log = to_be64(8), .log_mpts = 8,
		.cqc_base_log = to_be64(8), .eqc_base_log = to_be64(8), .log_mgm_size = 6,
	};
	const struct hermon_eqc eqc = {
		.flags = to_be32(FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED)),
		.log_entries = 7, .vector = 2, .ring.mtt_lo = to_be32(PAGE),
	};
	const __be64 mtt = to_be64((BASE + PAGE) | HERMON_MTT_PRESENT);

	assert_int_equal(share(memory, READ_WRITE, 0, BASE, SHARED), 0);
	map_pages(memory, HERMON_CMD_MAP_FA, 0, SHARED / 2, 12);
	assert_ok(run(HERMON_CMD_RUN_FW, 0, 0, 0));
	assert_ok(run(HERMON_CMD_SET_ICM_SIZE, 0, BIT_ULL(32), 0));
	map_pages(memory, HERMON_CMD_MAP_ICM_AUX, 0, SHARED / 4, 12);
	map_pages(memory, HERMON_CMD_MAP_ICM, 0, CHUNK, 6);
	map_pages(memory, HERMON_CMD_MAP_ICM, (u64)HERMON_CMPT_EQ << 30, CHUNK, 6);
	run_with(memory, HERMON_CMD_INIT_HCA, 0, &hca, sizeof(hca));
	assert_int_equal(pwrite(memory, &mtt, sizeof(mtt), CHUNK + PAGE), sizeof(mtt));
	run_with(memory, HERMON_CMD_SW2HW_EQ, 8, &eqc, sizeof(eqc));
	assert_ok(run(HERMON_CMD_MAP_EQ, 8, UINT64_MAX, 0));
}

static void cause_interrupt(void)
{
	run(HERMON_HCR_EVENT | HERMON_CMD_NOP, 0, 0, 0);
	/* Longer than a card under stress may defer a command. */
	usleep(2000);
	poke(HERMON_BAR_UAR, 2 * PAGE + HERMON_UAR_EQ, HERMON_EQ_DB_ARM);
}

static u32 set_interrupt(u32 index, u32 vector, int fd)
{
	return ask(SET_IRQS, BODY(20, EVENTFDS, index, vector, 1), &fd, 1);
}

static bool was_signalled(int fd)
{
	eventfd_t count;

	return !eventfd_read(fd, &count);
}

/* The card may take a moment over an interrupt, even once the event is written. */
static void expect_signal(int fd)
{
	struct pollfd waiting = { .fd = fd, .events = POLLIN };

	assert_int_equal(poll(&waiting, 1, 30000), 1);
	assert_true(was_signalled(fd));
}

TEST(it_describes_a_pci_device)
{
	static const u32 sizes[VFIO_PCI_NUM_REGIONS] = { 1 << 20, 0, 8 << 20, [CONFIG] = 4096 };

	start();
	assert_int_equal(ASK(VERSION, 0), 0);
	assert_non_null(strstr((char *)&reply.body[1], "\"capabilities\""));
	assert_int_equal(ASK(DEVICE_INFO, 16, 0, 0, 0), 0);
	assert_int_equal(reply.body[1], VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET);
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		assert_int_equal(ASK(REGION_INFO, 32, 0, i, 0, 0, 0, 0, 0), 0);
		assert_int_equal(reply.body[4], sizes[i]);
	}
	assert_int_equal(ASK(IRQ_INFO, 16, 0, MSIX, 0), 0);
	assert_int_equal(reply.body[3], 128);
	assert_int_equal(peek(CONFIG, 0), IDENTITY);
}

TEST(dma_reaches_only_what_is_shared_for_it)
{
	int memory;
	u8 pages[2];

	start();
	memory = new_memory();
	assert_status(query_fw_to(BASE), INTERNAL);
	assert_int_equal(share(memory, READ_WRITE, 5 * PAGE, BASE, PAGE), 0);
	assert_int_equal(share(memory, VFIO_DMA_MAP_FLAG_READ, 0, BASE - PAGE, PAGE), 0);
	assert_ok(query_fw_to(BASE));
	assert_int_equal(pread(memory, pages, 2, 5 * PAGE), 2);
	assert_int_equal(load_be(pages, 2), 1542);
	assert_status(query_fw_to(BASE - PAGE), INTERNAL);
	assert_status(query_fw_to(BASE + PAGE), INTERNAL);
	assert_int_equal(ASK(DMA_UNMAP, 24, 0, BASE, 0, PAGE, 0), 0);
	assert_status(query_fw_to(BASE), INTERNAL);
	assert_string_equal(control_ask(client_connect("control"), "violations\n"),
			    "ok dma-unmapped=4");
}

TEST(bad_ranges_are_refused)
{
	int memory;

	start();
	memory = new_memory();
	assert_int_equal(share(memory, READ_WRITE, 0, BASE, 0), EINVAL);
	assert_int_equal(share(memory, READ_WRITE, PAGE, BASE, SHARED), EINVAL);
	assert_int_equal(share(memory, READ_WRITE, -(u64)PAGE, BASE, 2 * PAGE), EINVAL);
	assert_int_equal(share(memory, READ_WRITE, 0, -(u64)PAGE, 2 * PAGE), EINVAL);
	assert_int_equal(share(keep_fd(eventfd(0, 0)), READ_WRITE, 0, BASE, PAGE), EINVAL);
	assert_int_equal(share(memory, READ_WRITE, 0, BASE, 2 * PAGE), 0);
	assert_int_equal(share(memory, READ_WRITE, 0, BASE + PAGE, 2 * PAGE), EEXIST);
	assert_int_equal(ASK(DMA_UNMAP, 24, 0, BASE, 0, UINT32_MAX, UINT32_MAX), EINVAL);
	assert_ok(query_fw_to(BASE));
}

TEST(an_interrupt_waits_for_its_eventfd)
{
	int intx, vector;

	start();
	intx = keep_fd(eventfd(0, EFD_NONBLOCK));
	vector = keep_fd(eventfd(0, EFD_NONBLOCK));
	bring_up_events(new_memory());
	cause_interrupt();
	assert_int_equal(set_interrupt(MSIX, 2, vector), 0);
	expect_signal(vector);
	cause_interrupt();
	expect_signal(vector);

	assert_int_equal(ASK(SET_IRQS, 20, VFIO_IRQ_SET_DATA_NONE | VFIO_IRQ_SET_ACTION_TRIGGER,
			     MSIX, 0, 0), 0);
	assert_int_equal(set_interrupt(VFIO_PCI_INTX_IRQ_INDEX, 0, intx), 0);
	cause_interrupt();
	expect_signal(intx);
	assert_false(was_signalled(vector));
}

TEST(a_bad_eventfd_neither_kills_nor_blocks)
{
	int ends[2], full;

	start();
	bring_up_events(new_memory());
	assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
	close(ends[0]);
	assert_int_equal(set_interrupt(MSIX, 2, keep_fd(ends[1])), 0);
	cause_interrupt();

	full = keep_fd(eventfd(0, 0));
	eventfd_write(full, UINT64_MAX - 1);
	assert_int_equal(set_interrupt(MSIX, 2, full), 0);
	cause_interrupt();
}

TEST(control_commands_reach_the_card)
{
	const struct hermon_query_port_out *port = (void *)reply.body;
	int memory, control;

	start();
	memory = new_memory();
	control = client_connect("control");
	bring_up_events(memory);
	assert_string_equal(control_ask(control, "cap 0 0x37 1\n"),
			    "error: unload the driver first");
	assert_ok(run(HERMON_CMD_INIT_PORT, 2, 0, 0));
	for (int up = 0; up < 2; up++) {
		control_ask(control, up ? "cable 0 2 plug\n" : "cable 0 2 pull\n");
		assert_ok(run(HERMON_CMD_QUERY_PORT, 2, 0, BASE));
		assert_int_equal(pread(memory, reply.body, sizeof(*port), 0), sizeof(*port));
		assert_int_equal(!!(port->type & HERMON_PORT_LINK_UP), up);
	}
}

TEST(writes_come_posted_in_bulk_or_in_pieces)
{
	const struct message posted = {
		.type = REGION_WRITE, .size = HEADER_SIZE + 17, .flags = NO_REPLY,
		.body = { PCI_INTERRUPT_LINE, 0, CONFIG, 1, htole32(11) },
	};

	start();
	for (u32 at = 0; at < posted.size; at++)
		client_send(vmm, (const u8 *)&posted + at, 1, NULL, 0);
	assert_int_equal(peek(CONFIG, PCI_INTERRUPT_LINE) & 0xff, 11);
	assert_int_equal(ASK(WRITE_MANY, 2, 0, PCI_INTERRUPT_LINE, 0, CONFIG, 1, htole32(12), 0,
			     PCI_CACHE_LINE_SIZE, 0, CONFIG, 1, htole32(16), 0), 0);
	assert_int_equal(peek(CONFIG, PCI_INTERRUPT_LINE) & 0xff, 12);
	assert_int_equal(peek(CONFIG, PCI_CACHE_LINE_SIZE), 16);
}

TEST(a_reset_or_a_new_vmm_finds_a_fresh_card)
{
	start();
	assert_int_equal(peek(HERMON_BAR_CTRL, HERMON_REG_OWNER), 0);
	assert_int_equal(ask(RESET, "", 0, NULL, 0), 0);
	poke(CONFIG, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	assert_int_equal(peek(HERMON_BAR_CTRL, HERMON_REG_OWNER), 0);
	bring_up_events(new_memory());
	client_send(vmm, "half", 4, NULL, 0);
	client_close(vmm);

	attach("card0");
	assert_int_equal(peek(HERMON_BAR_CTRL, HERMON_REG_OWNER), 0);
	assert_status(run(HERMON_CMD_NOP, 0, 0, 0), BAD_SYS_STATE);
	assert_status(query_fw_to(BASE), INTERNAL);
}

TEST(malformed_requests_get_an_error)
{
	start();
	assert_int_equal(ASK(VERSION, 0x00010001), ENOTSUP);
	assert_int_equal(ASK(0, 0), ENOTSUP);
	assert_int_equal(ASK(0xffff, 0), ENOTSUP);
	assert_int_equal(ASK(DMA_MAP, 32), EINVAL);
	assert_int_equal(ASK(REGION_INFO, 32, 0, 99, 0, 0, 0, 0, 0), EINVAL);
	assert_int_equal(ASK(IRQ_INFO, 16, 0, 99, 0), EINVAL);
	assert_int_equal(ASK(REGION_READ, 4093, 0, CONFIG, 4), EINVAL);
	assert_int_equal(ASK(REGION_READ, UINT32_MAX, UINT32_MAX, CONFIG, 4), EINVAL);
	assert_int_equal(ASK(REGION_READ, 0, 0, HERMON_BAR_CTRL, 4100), EINVAL);
	assert_int_equal(ASK(REGION_READ, 0, 0, 1, 4), EINVAL);
	assert_int_equal(ASK(REGION_WRITE, 0, 0, CONFIG, 8, 0), EINVAL);
	assert_int_equal(ASK(WRITE_MANY, 2, 0, 0, 0, CONFIG, 4, 0, 0), EINVAL);
	assert_int_equal(ASK(WRITE_MANY, 1, 0, 0, 0, CONFIG, 9, 0, 0), EINVAL);
	assert_int_equal(ASK(SET_IRQS, 20, EVENTFDS, MSIX, 127, 2), EINVAL);
	assert_int_equal(ASK(SET_IRQS, 20, EVENTFDS, MSIX, 1, UINT32_MAX), EINVAL);
	assert_int_equal(peek(CONFIG, 0), IDENTITY);
}

TEST(an_impossible_size_ends_only_that_connection)
{
	static const u32 sizes[] = { 0, HEADER_SIZE - 1, 1 << 20, UINT32_MAX };
	int bystander;

	program_start();
	attach("card1");
	bystander = vmm;
	for_each(size, sizes) {
		attach("card0");
		client_send(vmm, &(struct message) { .size = *size }, HEADER_SIZE, NULL, 0);
		assert_false(client_receive(vmm, &reply, 1));
	}
	vmm = bystander;
	assert_int_equal(peek(CONFIG, PCI_COMMAND) & 0xff, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
}

TEST(random_requests_are_answered_and_leak_no_descriptor)
{
	static const u32 likely[] = { 0, 0, 0, 0, 1, 2, 4, CONFIG, EVENTFDS, PAGE, HERMON_REG_HCR };
	unsigned int files, accepted = 0;
	int fds[20];

	start();
	files = program_open_files();
	fds[0] = new_memory();
	for (size_t i = 1; i < ARRAY_SIZE(fds); i++)
		fds[i] = fds[0];
	for (int n = 0; n < 2000; n++) {
		size_t num_fds = random_below(2) ? random_below(2) : random_below(ARRAY_SIZE(fds));
		u32 body[16];

		for (size_t i = 0; i < ARRAY_SIZE(body); i++)
			body[i] = random_below(8) ? likely[random_below(ARRAY_SIZE(likely))] :
						    random_below(BIT_ULL(32));
		accepted += !ask(random_below(17), body, random_below(sizeof(body)), fds, num_fds);
	}
	assert_in_range(accepted, 100, 1900);
	client_close(vmm);
	attach("card0");
	assert_int_equal(program_open_files(), files);
}
