// SPDX-License-Identifier: GPL-2.0-only
/* The performance management agent: PortCounters and PortCountersExtended. */
#include "emu/ib/mad.h"
#include "emu/ib/pma.h"
#include "emu/ib/port.h"

#define PMA_CLASS_PORT_INFO	0x01
#define PMA_COUNTERS		0x12
#define PMA_COUNTERS_EXTENDED	0x1d
#define PMA_CAP_EXTENDED	BIT(9)

/*
 * Where a counter lies in the attribute, and its bit in CounterSelect. The tables leave out errors
 * that an emulated link cannot have, so those read as zero.
 */
struct counter_field {
	enum port_counter counter;
	u8 offset, bytes, select_bit;
};

static const struct counter_field basic[] = {
	{ CTR_LINK_DOWNED,	 7, 1,  2 },
	{ CTR_RCV_ERRORS,	 8, 2,  3 },
	{ CTR_RELAY_ERRORS,	12, 2,  5 },
	{ CTR_XMIT_DISCARDS,	14, 2,  6 },
	{ CTR_VL15_DROPPED,	22, 2, 11 },
	{ CTR_XMIT_WORDS,	24, 4, 12 },
	{ CTR_RCV_WORDS,	28, 4, 13 },
	{ CTR_XMIT_PACKETS,	32, 4, 14 },
	{ CTR_RCV_PACKETS,	36, 4, 15 },
	{}
};

static const struct counter_field extended[] = {
	{ CTR_XMIT_WORDS,	 8, 8, 0 },
	{ CTR_RCV_WORDS,	16, 8, 1 },
	{ CTR_XMIT_PACKETS,	24, 8, 2 },
	{ CTR_RCV_PACKETS,	32, 8, 3 },
	{ CTR_XMIT_UNICAST,	40, 8, 4 },
	{ CTR_RCV_UNICAST,	48, 8, 5 },
	{ CTR_XMIT_MULTICAST,	56, 8, 6 },
	{ CTR_RCV_MULTICAST,	64, 8, 7 },
	{}
};

static u16 pma_counters(struct ib_port *port, struct mad *mad, const struct counter_field *field,
			bool set)
{
	u8 *data = mad->perf_data, number = data[1];
	u16 clear = set ? load_be(data + 2, 2) : 0;

	if (number > port->node->num_ports)
		return MAD_BAD_VALUE;
	if (number || port->node->type == NODE_SWITCH)
		port = &port->node->ports[number];

	memset(data + 4, 0, sizeof(mad->perf_data) - 4);
	for (; field->bytes; field++) {
		u64 *value = &port->counters[field->counter];

		if (clear & BIT(field->select_bit))
			*value = 0;
		/* Counters saturate; they do not wrap. */
		store_be(data + field->offset, field->bytes,
			 MIN(*value, UINT64_MAX >> (64 - 8 * field->bytes)));
	}
	return MAD_OK;
}

u16 pma_attribute(struct ib_port *port, struct mad *mad, bool set)
{
	switch (be16(mad->attribute)) {
	case PMA_CLASS_PORT_INFO:
		memset(mad->perf_data, 0, sizeof(mad->perf_data));
		mad->perf_data[0] = 1;
		mad->perf_data[1] = 1;
		if (!port->node->narrow_counters)
			store_be(mad->perf_data + 2, 2, PMA_CAP_EXTENDED);
		mad->perf_data[7] = port->info.response_time;
		return set ? MAD_BAD_ATTRIBUTE : MAD_OK;
	case PMA_COUNTERS:
		return pma_counters(port, mad, basic, set);
	case PMA_COUNTERS_EXTENDED:
		if (port->node->narrow_counters)
			return MAD_BAD_ATTRIBUTE;
		return pma_counters(port, mad, extended, set);
	default:
		return MAD_BAD_ATTRIBUTE;
	}
}
