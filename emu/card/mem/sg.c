// SPDX-License-Identifier: GPL-2.0-only
/* Moving a part of a message out of, or into, the buffers that a WQE lists. */
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "emu/card/mem/span.h"
#include "hw/ctx.h"

static bool sg_copy(struct card *card, const struct accessor *who, const struct sg_list *list,
		    u64 offset, u8 *buf, u32 len, bool write)
{
	u32 right = write ? HERMON_MPT_LOCAL_WRITE : HERMON_MPT_LOCAL_READ;

	for (const struct sge *sge = list->sges; len && sge < list->sges + list->count; sge++) {
		struct span span;
		u32 part;

		if (offset >= sge->len) {
			offset -= sge->len;
			continue;
		}
		part = MIN(len, sge->len - offset);
		if (sge->inline_data && !write)
			memcpy(buf, sge->inline_data + offset, part);
		else if (sge->inline_data ||
			 !key_resolve(card, who, sge->lkey, sge->addr + offset, part, right,
				      &span) ||
			 !(write ? span_write(card, &span, 0, buf, part) :
				   span_read(card, &span, 0, buf, part)))
			return false;
		offset = 0;
		buf += part;
		len -= part;
	}
	return !len;
}

bool sg_gather(struct card *card, const struct accessor *who, const struct sg_list *list,
	       u64 offset, u8 *buf, u32 len)
{
	return sg_copy(card, who, list, offset, buf, len, false);
}

bool sg_scatter(struct card *card, const struct accessor *who, const struct sg_list *list,
		u64 offset, const u8 *buf, u32 len)
{
	return sg_copy(card, who, list, offset, (u8 *)buf, len, true);
}
