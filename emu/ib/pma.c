// SPDX-License-Identifier: GPL-2.0-only
/* The performance management agent: PortCounters and PortCountersExtended. */
#include "emu/ib/mad.h"
#include "emu/ib/pma.h"
#include "emu/ib/port.h"

#define PMA_CLASS_PORT_INFO	0x01
#define PMA_COUNTERS		0x12
#define PMA_COUNTERS_EXTENDED	0x1d
#define PMA_CAP_EXTENDED	BIT(9)
#define PMA_CAP_XMIT_WAIT	BIT(12)
#define COUNTER_SELECT2		18

/*
 * Where a counter lies in the attribute, in bits, and its bit in CounterSelect. CounterSelect2
 * counts as bits 16 and up.
 */
struct counter_field {
	const char *name;
	enum port_counter counter;
	u16 start;
	u8 bits, select_bit;
};

static const struct counter_field basic[] = {
	{ "SymbolErrorCounter",		  CTR_SYMBOL_ERRORS,	 32, 16,  0 },
	{ "LinkErrorRecoveryCounter",	  CTR_LINK_RECOVERIES,	 48,  8,  1 },
	{ "LinkDownedCounter",		  CTR_LINK_DOWNED,	 56,  8,  2 },
	{ "PortRcvErrors",		  CTR_RCV_ERRORS,	 64, 16,  3 },
	{ "PortRcvRemotePhysicalErrors",  CTR_REMOTE_ERRORS,	 80, 16,  4 },
	{ "PortRcvSwitchRelayErrors",	  CTR_RELAY_ERRORS,	 96, 16,  5 },
	{ "PortXmitDiscards",		  CTR_XMIT_DISCARDS,	112, 16,  6 },
	{ "PortXmitConstraintErrors",	  CTR_XMIT_CONSTRAINT,	128,  8,  7 },
	{ "PortRcvConstraintErrors",	  CTR_RCV_CONSTRAINT,	136,  8,  8 },
	{ "LocalLinkIntegrityErrors",	  CTR_LINK_INTEGRITY,	152,  4,  9 },
	{ "ExcessiveBufferOverrunErrors", CTR_BUFFER_OVERRUNS,	156,  4, 10 },
	{ "QP1Dropped",			  CTR_QP1_DROPPED,	160, 16, 17 },
	{ "VL15Dropped",		  CTR_VL15_DROPPED,	176, 16, 11 },
	{ "PortXmitData",		  CTR_XMIT_WORDS,	192, 32, 12 },
	{ "PortRcvData",		  CTR_RCV_WORDS,	224, 32, 13 },
	{ "PortXmitPkts",		  CTR_XMIT_PACKETS,	256, 32, 14 },
	{ "PortRcvPkts",		  CTR_RCV_PACKETS,	288, 32, 15 },
	{ "PortXmitWait",		  CTR_XMIT_WAIT,	320, 32, 16 },
	{}
};

static const struct counter_field extended[] = {
	{ "PortXmitData",		  CTR_XMIT_WORDS,	 64, 64, 0 },
	{ "PortRcvData",		  CTR_RCV_WORDS,	128, 64, 1 },
	{ "PortXmitPkts",		  CTR_XMIT_PACKETS,	192, 64, 2 },
	{ "PortRcvPkts",		  CTR_RCV_PACKETS,	256, 64, 3 },
	{ "PortUnicastXmitPkts",	  CTR_XMIT_UNICAST,	320, 64, 4 },
	{ "PortUnicastRcvPkts",		  CTR_RCV_UNICAST,	384, 64, 5 },
	{ "PortMulticastXmitPkts",	  CTR_XMIT_MULTICAST,	448, 64, 6 },
	{ "PortMulticastRcvPkts",	  CTR_RCV_MULTICAST,	512, 64, 7 },
	{}
};

static int find_counter(const struct counter_field *field, const char *name)
{
	for (; field->name; field++)
		if (!strcasecmp(field->name, name))
			return field->counter;
	return -1;
}

int pma_find_counter(const char *name)
{
	return MAX(find_counter(basic, name), find_counter(extended, name));
}

/* A ramp needs no timer: it catches up whenever somebody looks. */
static void advance_ramps(struct ib_port *port)
{
	struct port_wiring *wiring = &port->wiring;
	u64 now = port->node->fabric->loop->now;

	for (int i = 0; i < PORT_COUNTERS; i++) {
		unsigned __int128 rate = wiring->ramps[i];
		unsigned __int128 sum = port->counters[i] + rate * now / NS_PER_S -
					rate * wiring->ramped / NS_PER_S;

		port->counters[i] = MIN(sum, UINT64_MAX);
	}
	wiring->ramped = now;
}

void pma_set_counter(struct ib_port *port, enum port_counter counter, u64 value)
{
	advance_ramps(port);
	port->counters[counter] = value;
}

void pma_ramp_counter(struct ib_port *port, enum port_counter counter, u64 per_second)
{
	advance_ramps(port);
	port->wiring.ramps[counter] = per_second;
}

/* Counters saturate; they do not wrap. @data has zeroes in the field's place. */
static void store_counter(u8 *data, const struct counter_field *field, u64 value)
{
	value = MIN(value, UINT64_MAX >> (64 - field->bits));
	if (field->bits < 8)
		data[field->start / 8] |= value << (field->start % 8 ? 0 : 4);
	else
		store_be(data + field->start / 8, field->bits / 8, value);
}

static u16 pma_counters(struct ib_port *port, struct mad *mad, const struct counter_field *field,
			bool set)
{
	u8 *data = mad->perf_data, number = data[1];
	u32 clear = set ? load_be(data + 2, 2) | data[COUNTER_SELECT2] << 16 : 0;

	if (number > port->node->num_ports)
		return MAD_BAD_VALUE;
	if (number || port->node->type == NODE_SWITCH)
		port = &port->node->ports[number];

	memset(data + 4, 0, sizeof(mad->perf_data) - 4);
	advance_ramps(port);
	for (; field->name; field++) {
		if (clear & BIT(field->select_bit))
			port->counters[field->counter] = 0;
		store_counter(data, field, port->counters[field->counter]);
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
		store_be(mad->perf_data + 2, 2,
			 PMA_CAP_XMIT_WAIT | (port->node->narrow_counters ? 0 : PMA_CAP_EXTENDED));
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
