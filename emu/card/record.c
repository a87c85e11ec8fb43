// SPDX-License-Identifier: GPL-2.0-only
/*
 * A record of all that a driver does to its card, a line for each deed. Every
 * bit of a mailbox or WQE shows once: in a field, or else by its offset. Zeroes
 * are left out. An "@" marks addresses, object numbers, counters and the sizes of
 * pieces of memory, which two drivers that do the same may still choose differently.
 * The card's interrupts are recorded too, so that a driver's answer can be judged.
 */
#include <linux/pci_regs.h>

#include "layout.h"
#include "qp.h"
#include "record.h"

FILE *record_file;

static void begin(const struct card *card, const char *kind, const char *name)
{
	fprintf(record_file, "%u %s %s", card->index, kind, name);
}

static void put(const char *prefix, const char *name, u64 value, bool aside)
{
	if (value)
		fprintf(record_file, " %s%s=%s%#lx", prefix, name, aside ? "@" : "", value);
}

static void end(void)
{
	fputc('\n', record_file);
}

/* Prints the fields of a layout, and clears their bits in @bytes. */
static void take_fields(const char *prefix, const struct field *f, u8 *bytes, size_t len)
{
	for (; f && f->name; f++) {
		u64 mask = f->mask ?: UINT64_MAX, value;
		char inner[64];

		if (f->offset + f->bytes > len)
			continue;
		if (f->inner) {
			snprintf(inner, sizeof(inner), "%s%s%s", prefix, f->name,
				 *f->name ? "." : "");
			take_fields(inner, f->inner, bytes + f->offset, f->bytes);
			continue;
		}
		value = load_be(bytes + f->offset, f->bytes);
		put(prefix, f->name, FIELD_GET(mask, value), f->aside);
		store_be(bytes + f->offset, f->bytes, value & ~mask);
	}
}

static void put_rest(const char *prefix, const u8 *bytes, size_t len)
{
	char name[24];

	for (size_t at = 0; at < len; at += 4) {
		if (!load_be(bytes + at, MIN(len - at, 4)))
			continue;
		snprintf(name, sizeof(name), "+%#04zx", at);
		put(prefix, name, load_be(bytes + at, MIN(len - at, 4)), false);
	}
}

static void put_bytes(const char *prefix, const struct field *layout, const void *data, size_t len)
{
	u8 bytes[HERMON_MAILBOX_SIZE];

	memcpy(bytes, data, len);
	take_fields(prefix, layout, bytes, len);
	put_rest(prefix, bytes, len);
}

void record_mark(const char *name)
{
	if (!record_file)
		return;
	fprintf(record_file, "- mark %s\n", name);
	fflush(record_file);
}

void record_register(const struct card *card, bool write, u32 offset, u32 value)
{
	char name[16];

	if (!record_file)
		return;
	snprintf(name, sizeof(name), "%#x", offset);
	begin(card, write ? "write" : "read", name);
	put("", "value", value, !write);
	end();
}

/* A write to the register that lowers INTx. Cards have it in either BAR. */
void record_clear(const struct card *card, u32 offset, u32 value)
{
	if (!record_file)
		return;
	begin(card, "write", "clear");
	put("", "offset", offset, false);
	put("", "value", value, false);
	end();
}

void record_interrupt(const struct card *card, unsigned int vector)
{
	u8 msix_flags_high = card->config[CARD_CAP_MSIX + PCI_MSIX_FLAGS + 1];

	if (!record_file)
		return;
	begin(card, "interrupt", msix_flags_high & PCI_MSIX_FLAGS_ENABLE >> 8 ? "msix" : "intx");
	put("", "vector", vector, true);
	end();
}

/*
 * Config space is recorded as a state and not write by write, since the PCI core
 * makes most of the writes. Its dwords are little-endian, unlike all else on the card.
 */
static void record_config(const struct card *card, const char *moment)
{
	char name[24];

	begin(card, "config", moment);
	for (size_t at = 0; at < CARD_CONFIG_SIZE; at += sizeof(u32)) {
		u32 dword;

		memcpy(&dword, card->config + at, sizeof(dword));
		snprintf(name, sizeof(name), "+%#04zx", at);
		put("", name, le32toh(dword), false);
	}
	end();
}

void record_doorbell(const struct card *card, u32 uar, u32 offset, u32 value)
{
	const struct doorbell_layout *layout = doorbell_layout(offset);
	__be32 word = to_be32(value);

	if (!record_file)
		return;
	begin(card, "doorbell", layout->name);
	put("", "uar", uar + 1, true);
	if (layout->is_eq)
		put("", "eqn", uar * HERMON_EQS_PER_UAR +
		    (offset - HERMON_UAR_EQ) / HERMON_EQ_DB_STRIDE, true);
	put_bytes("", layout->fields, &word, sizeof(word));
	end();
}

static const char *service_name(u32 service)
{
	static const char *const names[] = { "RC", "UC", "2", "UD", "4", "5", "XRC", "MLX" };

	return service < ARRAY_SIZE(names) ? names[service] : "unknown";
}

/* With what tells unlike uses of one command apart. */
static void name_command(const struct command *cmd, const struct field *layout, const u8 *box,
			 char *name, size_t size)
{
	const struct hermon_qp_mailbox *qp = (const void *)box;
	const struct mad *mad = (const void *)box;
	const char *op = command_name(cmd->opcode);

	if (layout == qp_layout)
		snprintf(name, size, "%s/%s", op,
			 service_name(FIELD_GET(HERMON_QPC_SERVICE, be32(qp->qpc.flags))));
	else if (cmd->opcode == HERMON_CMD_MAD_IFC)
		snprintf(name, size, "%s/%x/%x/%x", op, mad->class, mad->method,
			 be16(mad->attribute));
	else
		snprintf(name, size, "%s/%u", op, cmd->op_mod);
}

/* What laying the blocks of a MAP command over each other would hide. */
static void put_block_sizes(const struct hermon_map_entry *blocks, u32 count)
{
	u64 first = UINT64_MAX, least = UINT64_MAX, most = 0, pages = 0;

	count = MIN(count, HERMON_MAILBOX_SIZE / sizeof(*blocks));
	if (!count)
		return;
	for (u32 i = 0; i < count; i++) {
		u64 size = BIT_ULL(be64(blocks[i].bus_addr) & HERMON_LOG5);

		first = MIN(first, be64(blocks[i].icm_addr));
		least = MIN(least, size);
		most = MAX(most, size);
		pages += size;
	}
	put("", "icm_addr", first, true);
	put("", "pages", pages, true);
	put("", "least_block", least, true);
	put("", "most_block", most, true);
}

/* A list of blocks, or of a group's members, is as many records laid over each other. */
static void put_list(const struct command_layout *layout, u8 *box, u32 count)
{
	u8 merged[sizeof(struct hermon_map_entry)] = {};
	u8 *item = box + layout->list_at;

	for (; count-- && item < box + HERMON_MAILBOX_SIZE; item += layout->item_size) {
		for (size_t i = 0; i < layout->item_size; i++)
			merged[i] |= item[i];
		memset(item, 0, layout->item_size);
	}
	put_bytes("list.", layout->item, merged, layout->item_size);
}

/* The whole mailbox, also of a command that the emulator runs without it. */
void record_command(struct card *card, const struct command *cmd)
{
	const struct command_layout *layout = command_layout(cmd->opcode);
	bool has_box = cmd->in_len || (layout->mailbox == qp_layout && cmd->in);
	u8 box[HERMON_MAILBOX_SIZE] __attribute__((aligned(8))) = {};
	char name[64];

	if (!record_file)
		return;
	if (has_box)
		dma_read(card, cmd->in, box, sizeof(box));
	/* Firmware starts, interrupts have been set up or are about to go, and firmware stops. */
	if (cmd->opcode == HERMON_CMD_RUN_FW || cmd->opcode == HERMON_CMD_CONF_SPECIAL_QP ||
	    cmd->opcode == HERMON_CMD_UNMAP_FA)
		record_config(card, command_name(cmd->opcode));
	name_command(cmd, has_box ? layout->mailbox : NULL, box, name, sizeof(name));
	begin(card, "command", name);
	put("", "op_mod", cmd->op_mod, false);
	put("", "in_mod", cmd->in_mod & ~layout->number, false);
	put("", "number", cmd->in_mod & layout->number, true);
	put("", "in_param", cmd->in, has_box || layout->has_address);
	put("", "out_param", cmd->out, true);
	put("", "by_event", cmd->by_event, false);
	put("", "token", cmd->token + cmd->by_event, cmd->by_event);
	if (has_box && layout->item == block_layout)
		put_block_sizes((const void *)box, cmd->in_mod);
	if (has_box && layout->item)
		put_list(layout, box, layout->list_at ?
			 be32(((struct hermon_mgm *)box)->members) & HERMON_24BIT : cmd->in_mod);
	if (has_box)
		put_bytes("", layout->mailbox, box, sizeof(box));
	end();
}

static void put_segment(const char *prefix, const struct field *layout, const void *seg, size_t len)
{
	if (seg)
		put_bytes(prefix, layout, seg, len);
}

/* Inline bytes are the consumer's, unless they are the headers of QP0 or QP1. */
static void put_data(const struct qp *qp, const struct send_wqe *wqe)
{
	u8 headers[MAX_HEADERS];
	size_t header_len = 0;
	char prefix[24];

	for (unsigned int i = 0; i < wqe->data.count; i++) {
		const struct sge *sge = &wqe->data.sges[i];

		snprintf(prefix, sizeof(prefix), "sge%u.", i);
		put(prefix, sge->inline_data ? "inline" : "len", sge->len + !!sge->inline_data,
		    false);
		put(prefix, "lkey", sge->lkey, true);
		put(prefix, "addr", sge->addr, true);
		if (qp->service == HERMON_ST_MLX && sge->inline_data &&
		    sge->len <= sizeof(headers) - header_len) {
			memcpy(headers + header_len, sge->inline_data, sge->len);
			header_len += sge->len;
		}
	}
	if (header_len >= LRH_SIZE)
		put_bytes("header.", (headers[1] & 3) == 3 ? global_header_layout : header_layout,
			  headers, header_len);
}

void record_send(const struct qp *qp, const struct send_wqe *wqe)
{
	const struct memory_op_layout *op = memory_op_layout(wqe->op);
	char name[32];

	if (!record_file)
		return;
	snprintf(name, sizeof(name), "%s/%#x", service_name(qp->service), wqe->op);
	begin(qp->card, "send", name);
	put_bytes("", wqe->op == HERMON_OP_SEND_INV ? invalidating_ctrl_layout :
		  qp->service == HERMON_ST_XRC ? xrc_ctrl_layout : ctrl_layout, &wqe->ctrl,
		  sizeof(wqe->ctrl));
	put_segment("ud.", ud_layout, wqe->ud, sizeof(*wqe->ud));
	put_segment("lso.", NULL, wqe->lso, sizeof(*wqe->lso));
	put_segment("remote.", raddr_layout, wqe->raddr, sizeof(*wqe->raddr));
	put_segment("atomic.", NULL, wqe->atomic, sizeof(*wqe->atomic));
	put_segment("masks.", NULL, wqe->masks, sizeof(*wqe->masks));
	put_segment("", op->fields, wqe->memory_op, op->size);
	put_data(qp, wqe);
	end();
}

/* @count includes the segment that ends a short list. */
void record_receive(const struct qp *qp, const struct hermon_srq_next_seg *link,
		    const struct hermon_data_seg *segs, unsigned int count)
{
	char prefix[24];

	if (!record_file)
		return;
	begin(qp->card, "receive", link ? "SRQ" : service_name(qp->service));
	put_segment("link.", link_layout, link, sizeof(*link));
	for (unsigned int i = 0; i < count; i++) {
		bool last = be32(segs[i].lkey) == HERMON_INVALID_LKEY;

		snprintf(prefix, sizeof(prefix), "sge%u.", i);
		put_bytes(prefix, last ? NULL : data_layout, &segs[i], sizeof(*segs));
	}
	end();
}
