// SPDX-License-Identifier: GPL-2.0-only
/*
 * xdp-program PATH STEP...
 *
 * Assembles a BPF program from steps, and pins it at PATH for "ip link" or "tc". So the tests need
 * no compiler for BPF. The program passes all but test frames, and aborts if a step fails.
 *
 *   all		treat every frame as a test frame
 *   frags		take frames of several buffers
 *   reply		address the frame to its sender
 *   head=-14|14	add a copy of the Ethernet header, or remove the 14 bytes after it
 *   tail=BYTES		lengthen or shorten the frame
 *   mark		put a mark in the metadata
 *   hints=INTERFACE	put a struct hints there
 *   return=VERDICT	end with that number
 *   redirect=INTERFACE	end with a redirect
 *   sockets=PATH	end with a redirect to the queue's socket, in a map that is pinned there
 *   demand-mark	be a program for tc that drops a test frame without the mark
 */
#include <err.h>
#include <fcntl.h>
#include <linux/btf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <net/if.h>
#include <stddef.h>
#include <stdio.h>

#include "xdp-common.h"

#define MARK		0x6d61726b
#define MAX_QUEUES	32
#define MAX_BTF		(32 << 20)
#define HINT(member)	((int)offsetof(struct hints, member) - (int)sizeof(struct hints))
#define FIELD(member)	(is_tc ? offsetof(struct __sk_buff, member) : \
				 offsetof(struct xdp_md, member))

enum { R0, R1, R2, R3, R4, R5, CONTEXT, STACK = 10 };

static struct bpf_insn code[256];
static union bpf_attr program;
static bool is_tc;

static void emit(int op, int dst, int src, int offset, int imm)
{
	if (program.insn_cnt == sizeof(code) / sizeof(*code))
		errx(2, "too many steps");
	code[program.insn_cnt++] = (struct bpf_insn) { op, dst, src, offset, imm };
}

static void set(int dst, int imm)
{
	emit(BPF_ALU64 | BPF_MOV | BPF_K, dst, 0, 0, imm);
}

static void point(int dst, int src, int offset)
{
	emit(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0);
	if (offset)
		emit(BPF_ALU64 | BPF_ADD | BPF_K, dst, 0, 0, offset);
}

static void load(int size, int dst, int src, int offset)
{
	emit(BPF_LDX | BPF_MEM | size, dst, src, offset, 0);
}

static void store(int size, int dst, int offset, int src)
{
	emit(BPF_STX | BPF_MEM | size, dst, src, offset, 0);
}

static void leave(void)
{
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

/* Ends with @verdict unless the comparison @op holds. */
static void require(int op, int dst, int src, int imm, int verdict)
{
	emit(op, dst, src, 2, imm);
	set(R0, verdict);
	leave();
}

/* Points R1 to the context's field @start, and requires @len bytes before the field @end. */
static void reach(int start, int end, int len, int verdict)
{
	load(BPF_W, R1, CONTEXT, start);
	load(BPF_W, R2, CONTEXT, end);
	point(R3, R1, len);
	require(BPF_JMP | BPF_JLE | BPF_X, R3, R2, 0, verdict);
}

static void call(int helper)
{
	emit(BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

/* Calls a helper that takes the context and @number, and perhaps R3 and R4. */
static void must_call(int helper, int number)
{
	point(R1, CONTEXT, 0);
	set(R2, number);
	call(helper);
	require(BPF_JMP | BPF_JEQ | BPF_K, R0, 0, 0, XDP_ABORTED);
}

static int32_t dword(const char *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static void pass_others(int verdict)
{
	reach(FIELD(data), FIELD(data_end), ETH_HLEN, verdict);
	load(BPF_W, R2, R1, ETH_ALEN + 2);
	require(BPF_JMP32 | BPF_JEQ | BPF_K, R2, 0, dword(TEST_MAC + 2), verdict);
}

static void reply(void)
{
	reach(FIELD(data), FIELD(data_end), ETH_HLEN, XDP_ABORTED);
	for (int at = 0; at < ETH_ALEN; at += 2) {
		load(BPF_H, R2, R1, ETH_ALEN + at);
		store(BPF_H, R1, at, R2);
	}
	emit(BPF_ST | BPF_MEM | BPF_W, R1, 0, ETH_ALEN, dword(REPLY_MAC));
	emit(BPF_ST | BPF_MEM | BPF_W, R1, 0, ETH_ALEN + 2, dword(REPLY_MAC + 2));
}

static void copy_header(int helper)
{
	point(R3, STACK, -16);
	set(R4, ETH_HLEN);
	must_call(helper, 0);
}

static void move_head(int bytes)
{
	copy_header(BPF_FUNC_xdp_load_bytes);
	must_call(BPF_FUNC_xdp_adjust_head, bytes);
	copy_header(BPF_FUNC_xdp_store_bytes);
}

/* Points R1 to @len new bytes of metadata. */
static void add_metadata(int len)
{
	must_call(BPF_FUNC_xdp_adjust_meta, -len);
	reach(FIELD(data_meta), FIELD(data), len, XDP_ABORTED);
}

/* The bytes that follow a type's common part. */
static size_t btf_extra(const struct btf_type *type)
{
	static const uint8_t once[NR_BTF_KINDS] = {
		[BTF_KIND_INT] = 4, [BTF_KIND_ARRAY] = 12, [BTF_KIND_VAR] = 4,
		[BTF_KIND_DECL_TAG] = 4,
	}, each[NR_BTF_KINDS] = {
		[BTF_KIND_STRUCT] = 12, [BTF_KIND_UNION] = 12, [BTF_KIND_ENUM] = 8,
		[BTF_KIND_FUNC_PROTO] = 8, [BTF_KIND_DATASEC] = 12, [BTF_KIND_ENUM64] = 12,
	};
	unsigned int kind = BTF_INFO_KIND(type->info);

	if (kind >= NR_BTF_KINDS)
		errx(1, "the kernel's BTF has the unknown kind %u", kind);
	return once[kind] + each[kind] * BTF_INFO_VLEN(type->info);
}

static int kernel_function(const char *name)
{
	static struct btf_header *btf;
	const char *types, *names;
	int id = 1;

	if (!btf) {
		FILE *file = fopen("/sys/kernel/btf/vmlinux", "r");

		btf = malloc(MAX_BTF);
		if (!file || !btf || !fread(btf, 1, MAX_BTF, file) || !feof(file))
			err(1, "the kernel's BTF");
	}
	types = (char *)btf + btf->hdr_len + btf->type_off;
	names = (char *)btf + btf->hdr_len + btf->str_off;
	for (size_t at = 0; at < btf->type_len; id++) {
		const struct btf_type *type = (const void *)(types + at);

		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC &&
		    !strcmp(names + type->name_off, name))
			return id;
		at += sizeof(*type) + btf_extra(type);
	}
	errx(1, "the kernel has no %s", name);
}

/* The arguments and the result are at these offsets from the top of the stack. */
static void ask(const char *function, int first, int second, int error)
{
	point(R1, CONTEXT, 0);
	point(R2, STACK, first);
	point(R3, STACK, second);
	emit(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, kernel_function(function));
	store(BPF_W, STACK, error, R0);
}

static void add_hints(int interface)
{
	const int size = sizeof(struct hints);

	program.prog_flags |= BPF_F_XDP_DEV_BOUND_ONLY;
	program.prog_ifindex = interface;
	for (int at = 0; at < size; at += 8)
		emit(BPF_ST | BPF_MEM | BPF_DW, STACK, 0, at - size, 0);
	ask("bpf_xdp_metadata_rx_timestamp", HINT(ns), 0, HINT(ns_error));
	ask("bpf_xdp_metadata_rx_hash", HINT(hash), HINT(hash_type), HINT(hash_error));
	ask("bpf_xdp_metadata_rx_vlan_tag", HINT(tag_protocol), HINT(tag), HINT(tag_error));
	add_metadata(size);
	for (int at = 0; at < size; at += 8) {
		load(BPF_DW, R2, STACK, at - size);
		store(BPF_DW, R1, at, R2);
	}
}

static void pin(int fd, const char *path)
{
	union bpf_attr attr;

	cleared(&attr)->pathname = (uintptr_t)path;
	attr.bpf_fd = fd;
	unlink(path);
	if (bpf(BPF_OBJ_PIN, &attr))
		err(1, "%s", path);
}

static void to_sockets(const char *path)
{
	int map = open_pinned(path);
	union bpf_attr attr;

	if (map < 0) {
		cleared(&attr)->map_type = BPF_MAP_TYPE_XSKMAP;
		attr.key_size = sizeof(int);
		attr.value_size = sizeof(int);
		attr.max_entries = MAX_QUEUES;
		map = bpf(BPF_MAP_CREATE, &attr);
		pin(map, path);
	}
	emit(BPF_LD | BPF_IMM | BPF_DW, R1, BPF_PSEUDO_MAP_FD, 0, map);
	emit(0, 0, 0, 0, 0);
	load(BPF_W, R2, CONTEXT, offsetof(struct xdp_md, rx_queue_index));
	set(R3, XDP_PASS);
	call(BPF_FUNC_redirect_map);
}

static int interface(const char *name)
{
	return if_nametoindex(name) ?: atoi(name);
}

static void add_step(const char *word)
{
	const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";

	if (value_of(word, "frags")) {
		program.prog_flags |= BPF_F_XDP_HAS_FRAGS;
	} else if (value_of(word, "reply")) {
		reply();
	} else if (value_of(word, "head")) {
		move_head(atoi(value));
	} else if (value_of(word, "tail")) {
		must_call(BPF_FUNC_xdp_adjust_tail, atoi(value));
	} else if (value_of(word, "mark")) {
		add_metadata(sizeof(int32_t));
		emit(BPF_ST | BPF_MEM | BPF_W, R1, 0, 0, MARK);
	} else if (value_of(word, "hints")) {
		add_hints(interface(value));
	} else if (value_of(word, "return")) {
		set(R0, atoi(value));
	} else if (value_of(word, "redirect")) {
		set(R1, interface(value));
		set(R2, 0);
		call(BPF_FUNC_redirect);
	} else if (value_of(word, "sockets")) {
		to_sockets(value);
	} else if (value_of(word, "demand-mark")) {
		reach(FIELD(data_meta), FIELD(data), sizeof(int32_t), TC_ACT_SHOT);
		load(BPF_W, R2, R1, 0);
		require(BPF_JMP32 | BPF_JEQ | BPF_K, R2, 0, MARK, TC_ACT_SHOT);
		set(R0, TC_ACT_OK);
	} else if (!value_of(word, "all")) {
		errx(2, "there is no step %s", word);
	}
}

int main(int argc, char **argv)
{
	static char log[1 << 16];
	int fd;

	if (argc < 3)
		errx(2, "usage: xdp-program PATH STEP...");
	is_tc = option(argv + 2, "demand-mark", 0);
	point(CONTEXT, R1, 0);
	if (!option(argv + 2, "all", 0))
		pass_others(is_tc ? TC_ACT_OK : XDP_PASS);
	for (int n = 2; n < argc; n++)
		add_step(argv[n]);
	leave();

	program.prog_type = is_tc ? BPF_PROG_TYPE_SCHED_CLS : BPF_PROG_TYPE_XDP;
	program.insns = (uintptr_t)code;
	program.license = (uintptr_t)"GPL";
	program.log_level = 1;
	program.log_buf = (uintptr_t)log;
	program.log_size = sizeof(log);
	fd = bpf(BPF_PROG_LOAD, &program);
	if (fd < 0)
		err(1, "%sthe program", log);
	pin(fd, argv[1]);
	return 0;
}
