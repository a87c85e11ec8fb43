// SPDX-License-Identifier: GPL-2.0-only
/* The wire format, against bytes laid out from the specification's header tables. */
#include "emu/ib/lrh.h"
#include "rig/test.h"

#define BYTES(text)	text, sizeof(text) - 1
#define COMMON		.vl = 1, .sl = 2, .dlid = 0x0304, .slid = 0x0506, .pkey = 0x8007, \
			.dest_qp = 0x08090a, .psn = 0x0b0c0d
#define ICRC		"\0\0\0\0"

static const struct sample {
	struct headers h;
	const char *payload, *bytes;
	u32 len;
} samples[] = {
	{
		{ COMMON, .opcode = OP_WRITE_ONLY_IMM, .solicited = true, .ack_req = true,
		  .addr = 0x1112131415161718, .rkey = 0x21222324, .dma_len = 1, .imm = 0x31323334 },
		"z",
		BYTES("\x10\x22\x03\x04\0\x0c\x05\x06"
		      "\x0b\xb0\x80\x07\0\x08\x09\x0a\x80\x0b\x0c\x0d"
		      "\x11\x12\x13\x14\x15\x16\x17\x18\x21\x22\x23\x24\0\0\0\x01"
		      "\x31\x32\x33\x34z\0\0\0" ICRC)
	}, {
		{ COMMON, .opcode = OP_ATOMIC_ACK, .mig_req = true, .syndrome = 0x1f,
		  .msn = 0x111213, .original = 0x2122232425262728 },
		"",
		BYTES("\x10\x22\x03\x04\0\x09\x05\x06"
		      "\x12\x40\x80\x07\0\x08\x09\x0a\0\x0b\x0c\x0d"
		      "\x1f\x11\x12\x13\x21\x22\x23\x24\x25\x26\x27\x28" ICRC)
	}, {
		{ COMMON, .opcode = TRANSPORT_UD | OP_SEND_ONLY, .has_grh = true,
		  .flow = 0x1234567, .hop_limit = 9, .sgid = "the source's GID",
		  .dgid = "the target's GID", .qkey = 0x11121314, .src_qp = 0x212223 },
		"wxyz",
		BYTES("\x10\x23\x03\x04\0\x13\x05\x06"
		      "\x61\x23\x45\x67\0\x1c\x1b\x09the source's GIDthe target's GID\x64"
		      "\0\x80\x07\0\x08\x09\x0a\0\x0b\x0c\x0d"
		      "\x11\x12\x13\x14\0\x21\x22\x23wxyz" ICRC)
	},
};

static bool parses(const u8 *bytes, u32 len)
{
	struct packet *pkt = packet_from_bytes(bytes, len);
	struct headers h;
	bool ok = lrh_parse(pkt, &h);

	if (ok)
		assert_in_range(h.payload + h.len - pkt->data, LRH_SIZE, len - ICRC_SIZE);
	free(pkt);
	return ok;
}

TEST(building_gives_the_bytes_of_the_specification)
{
	for_each(s, samples) {
		u8 *payload;
		struct packet *pkt = lrh_build(&s->h, strlen(s->payload), &payload);

		memcpy(payload, s->payload, strlen(s->payload));
		assert_int_equal(pkt->len, s->len);
		assert_memory_equal(pkt->data, s->bytes, s->len);
		free(pkt);
	}
}

TEST(parsing_gives_the_fields_back)
{
	for_each(s, samples) {
		struct packet *pkt = packet_from_bytes((const u8 *)s->bytes, s->len);
		struct headers h;

		assert_true(lrh_parse(pkt, &h));
		assert_memory_equal(&h, &s->h, offsetof(struct headers, traits));
		assert_int_equal(h.len, strlen(s->payload));
		assert_memory_equal(h.payload, s->payload, h.len);
		free(pkt);
	}
}

TEST(short_packets_and_unknown_opcodes_are_refused)
{
	static const u8 unknown[] = {
		0x15, TRANSPORT_UC | OP_READ, TRANSPORT_UD | OP_SEND_FIRST, 0xc4
	};
	u8 bytes[128];

	for_each(s, samples) {
		memcpy(bytes, s->bytes, s->len);
		assert_false(parses(bytes, s->len - 4));
		for (u32 len = 0; len < s->len - roundup(strlen(s->payload), 4); len++) {
			bytes[5] = len / 4;
			assert_false(parses(bytes, len));
		}
	}
	memcpy(bytes, samples->bytes, samples->len);
	for_each(opcode, unknown) {
		bytes[LRH_SIZE] = *opcode;
		assert_false(parses(bytes, samples->len));
	}
}

TEST(random_bytes_never_give_a_payload_outside_the_packet)
{
	unsigned int accepted = 0;
	u8 bytes[128];

	for (int n = 0; n < 20000; n++) {
		u32 words = random_below(sizeof(bytes) / 4);

		fill_random(bytes, sizeof(bytes));
		store_be(bytes + 4, 2, words);
		accepted += parses(bytes, 4 * words);
	}
	assert_in_range(accepted, 500, 10000);
}
