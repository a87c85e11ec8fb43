// SPDX-License-Identifier: GPL-2.0-only
/* A port that runs Ethernet: training its link, and checking and counting its frames. */
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/eth.h"
#include "emu/card/queue/eq.h"
#include "emu/eth/frame.h"
#include "emu/link/link.h"
#include "hw/eth.h"

/* From INIT_PORT to the link, in the log of a real ConnectX-3 Pro. */
#define TRAINING_MS	3400

static unsigned int mode_speed(enum hermon_link_mode mode)
{
	static const u16 speeds[32] = { HERMON_LINK_MODES(HERMON_LINK_SPEED) };

	return speeds[mode];
}

static void link_changed(struct link_port *link)
{
	struct eth_port *port = container_of(link, struct eth_port, link);
	struct hermon_eqe eqe = {
		.type = HERMON_EV_PORT,
		.subtype = link->up ? HERMON_PORT_EV_ACTIVE : HERMON_PORT_EV_DOWN,
		.port.number = port->number << 4,
	};
	unsigned int fastest = 0;

	/* The switch has every mode. */
	for (unsigned int mode = 0; mode < 32; mode++) {
		if ((port->set.allowed_modes & BIT(mode)) && mode_speed(mode) > fastest) {
			fastest = mode_speed(mode);
			port->mode = mode;
		}
	}
	event_post(port->card, &eqe);
}

static void training_ended(struct timer *timer)
{
	link_enable(&container_of(timer, struct eth_port, training)->link, true);
}

void eth_port_power(struct eth_port *port, bool on)
{
	/* mlx4 opens a port that is open already. */
	if (on == port->is_open)
		return;
	port->is_open = on;
	timer_stop(&port->training);
	if (on && port->card->real_delays)
		timer_start(&port->training, TRAINING_MS * NS_PER_MS);
	else
		link_enable(&port->link, on);
}

static u8 speed_code(const struct eth_port *port)
{
	if (!port->link.up)
		return HERMON_SPEED_OTHER;
	switch (mode_speed(port->mode)) {
	case 1000:
		return HERMON_SPEED_1G;
	case 10000:
		return HERMON_SPEED_10G_XFI;
	case 40000:
		return HERMON_SPEED_40G;
	case 56000:
		return HERMON_SPEED_56G;
	default:
		return HERMON_SPEED_OTHER;
	}
}

void eth_port_describe(const struct eth_port *port, struct hermon_query_port_out *out)
{
	out->eth_speed = speed_code(port);
	out->mac = to_be64(port->mac);
	if (port->link.up)
		out->type |= HERMON_PORT_LINK_UP;
	if (!(port->card->cap.eth_flags & HERMON_DEV_CAP_PTYS) || port->set.forced)
		return;
	out->mtu |= HERMON_PORT_NEGOTIATES;
	if (port->link.up)
		out->type |= HERMON_PORT_NEGOTIATED;
}

/* A write takes effect when the link is next trained, which is why mlx4 restarts the port. */
static enum hermon_status write_ptys(struct eth_port *port, const struct hermon_ptys *ptys)
{
	u32 allowed = be32(ptys->allowed);

	if (!allowed || (allowed & ~port->card->model->link_modes))
		return bad_param(port->card, "allowed %#x is empty, or has an unknown mode",
				 allowed);
	port->set.allowed_modes = allowed;
	port->set.forced = ptys->flags & HERMON_PTYS_FORCED;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_access_reg(struct card *card, struct command *cmd)
{
	struct hermon_access_reg *reg = (void *)cmd->mailbox;
	struct eth_port *port = find_eth_port(card, reg->ptys.port);
	struct hermon_ptys *ptys = &reg->ptys;

	if (!(card->cap.eth_flags & HERMON_DEV_CAP_PTYS))
		return refuse(card, HERMON_STAT_BAD_OP, "QUERY_DEV_CAP does not offer PTYS");
	if (be16(reg->header) != HERMON_REG_HEADER || reg->class != HERMON_REG_CLASS ||
	    be16(reg->id) != HERMON_REG_PTYS || be16(reg->length) != HERMON_REG_PTYS_LENGTH ||
	    (reg->method != HERMON_REG_READ && reg->method != HERMON_REG_WRITE))
		return bad_param(card, "the header is not that of a read or a write of PTYS");
	if (!port || ptys->protocol != HERMON_PTYS_ETHERNET)
		return bad_param(card, "port and protocol name no Ethernet port");
	if (reg->method == HERMON_REG_WRITE)
		return write_ptys(port, ptys);

	ptys->flags = HERMON_PTYS_CAN_FORCE | (port->set.forced ? HERMON_PTYS_FORCED : 0);
	ptys->supported = to_be32(card->model->link_modes);
	ptys->allowed = to_be32(port->set.allowed_modes);
	ptys->active = to_be32(port->link.up ? BIT(port->mode) : 0);
	ptys->partner = port->link.up && !port->set.forced ? ptys->supported : 0;
	return HERMON_STAT_OK;
}

static void count64(__be64 *counter, u64 amount)
{
	*counter = to_be64(be64(*counter) + amount);
}

static void count32(__be32 *counter)
{
	*counter = to_be32(be32(*counter) + 1);
}

static enum hermon_stats_row length_row(const struct eth_port *port, u32 len)
{
	static const u16 longest[] = { 64, 127, 255, 511, 1023, 1518, 1522, 1548 };
	enum hermon_stats_row row = HERMON_ROW_64;

	if (len > port->set.max_frame)
		return HERMON_ROW_GIANT;
	while (row < ARRAY_SIZE(longest) && len > longest[row])
		row++;
	return row;
}

static enum hermon_stats_row address_row(u64 mac)
{
	if (mac == MAC_BROADCAST)
		return HERMON_ROW_BROADCAST;
	return mac_is_multicast(mac) ? HERMON_ROW_MULTICAST : HERMON_ROW_UNICAST;
}

/* Counts a frame that is not too short. Returns false if it is too long. */
static bool count_frame(struct eth_port *port, const struct packet *pkt, bool sent)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	u32 column = frame.tag_type ? FIELD_GET(VLAN_PRIORITY, frame.tag) : HERMON_COLUMN_UNTAGGED;
	enum hermon_stats_row size = length_row(port, pkt->len + ETH_FCS_LEN);
	enum hermon_stats_row kind = address_row(frame_destination(pkt->data));
	struct hermon_eth_stats *s = &port->set.stats;
	struct hermon_stats_frames *frames = sent ? &s->tx_frames[column] : &s->rx_frames[column];

	count64(sent ? &s->tx_rows[size][column] : &s->rx_rows[size][column], 1);
	if (size == HERMON_ROW_GIANT)
		return false;
	count64(sent ? &s->tx_rows[kind][column] : &s->rx_rows[kind][column], 1);
	count64(sent ? &s->tx_octets[column].octets : &s->rx_octets[column].octets,
		pkt->len + ETH_FCS_LEN);
	count64(&frames->frames, 1);
	count64(&frames->tagged, !!frame.tag_type);
	return true;
}

void eth_port_send(struct eth_port *port, struct packet *pkt)
{
	if (port->link.up && count_frame(port, pkt, true)) {
		link_send(&port->link, pkt, LINK_CAPTURE);
		return;
	}
	count32(&port->set.stats.tx_dropped);
	free(pkt);
}

/* A pause frame that is not PFC counts for every priority. */
static void count_pause(u64 *counters, u8 priorities)
{
	for (int n = 0; n < HERMON_PRIORITIES; n++)
		counters[n] += !!(priorities & BIT(n));
}

void eth_port_overflow(struct eth_port *port, const struct frame *frame)
{
	u8 pfc = port->set.tx_pfc & BIT(FIELD_GET(VLAN_PRIORITY, frame->tag));

	count32(&port->set.stats.rx_overflow);
	if ((!port->set.tx_pause && !pfc) || !port->link.up)
		return;
	count_pause(port->set.tx_pauses, pfc ?: UINT8_MAX);
	link_send(&port->link, frame_pause(port->mac, pfc), LINK_CAPTURE);
}

static void accept_pause(struct eth_settings *set, const struct packet *pkt)
{
	u8 priorities = frame_paused_priorities(pkt->data);

	count64(&set->stats.rx_control, 1);
	if (priorities)
		count_pause(set->rx_pauses, priorities & set->rx_pfc);
	else if (set->rx_pause)
		count_pause(set->rx_pauses, UINT8_MAX);
}

/* Counts a frame from the cable, and returns whether it is whole and for the host. */
static bool accept_frame(struct eth_port *port, const struct packet *pkt)
{
	struct hermon_eth_stats *stats = &port->set.stats;

	count32(&stats->rx_all);
	if (pkt->len < ETH_ZLEN) {
		count32(pkt->damaged ? &stats->rx_fragments : &stats->rx_runts);
		return false;
	}
	if (pkt->damaged) {
		count32(&stats->rx_crc);
		return port->set.ignore_fcs && pkt->len + ETH_FCS_LEN <= port->set.max_frame;
	}
	if (load_be(pkt->data + FRAME_TYPE_AT, 2) == ETH_P_PAUSE) {
		accept_pause(&port->set, pkt);
		return false;
	}
	if (count_frame(port, pkt, false))
		return true;
	count64(&stats->rx_too_long, 1);
	count32(&stats->rx_dropped_length);
	return false;
}

static void link_receive(struct link_port *link, struct packet *pkt)
{
	struct eth_port *port = container_of(link, struct eth_port, link);

	if (pkt->looped || accept_frame(port, pkt))
		port->card->receive_frame(port, pkt);
	free(pkt);
}

static enum hermon_status dump_pause_stats(struct eth_port *port, struct command *cmd)
{
	struct hermon_pause_stats *out = (void *)cmd->mailbox;

	if (!(be32(port->card->cap.flags2) & HERMON_DEV_CAP_PAUSE_STATS))
		return bad_param(port->card, "QUERY_DEV_CAP does not offer pause counters");
	for (int priority = 0; priority < HERMON_PRIORITIES; priority++) {
		out->priorities[priority].rx_frames = to_be64(port->set.rx_pauses[priority]);
		out->priorities[priority].tx_frames = to_be64(port->set.tx_pauses[priority]);
	}
	if (cmd->in_mod & HERMON_STATS_CLEAR) {
		memset(port->set.rx_pauses, 0, sizeof(port->set.rx_pauses));
		memset(port->set.tx_pauses, 0, sizeof(port->set.tx_pauses));
	}
	return HERMON_STAT_OK;
}

enum hermon_status cmd_dump_eth_stats(struct card *card, struct command *cmd)
{
	struct eth_port *port = find_eth_port(card, cmd->in_mod &
						    ~(HERMON_STATS_CLEAR | HERMON_STATS_PAUSE));

	if (!port)
		return bad_param(card, "in_mod names no Ethernet port");
	if (cmd->in_mod & HERMON_STATS_PAUSE)
		return dump_pause_stats(port, cmd);
	memcpy(cmd->mailbox, &port->set.stats, sizeof(port->set.stats));
	if (cmd->in_mod & HERMON_STATS_CLEAR)
		memset(&port->set.stats, 0, sizeof(port->set.stats));
	return HERMON_STAT_OK;
}

void eth_port_reset(struct eth_port *port)
{
	eth_port_power(port, false);
	port->set = (struct eth_settings) { .allowed_modes = port->card->model->link_modes };
}

void eth_port_init(struct card *card, unsigned int number, struct fabric *fabric)
{
	static const struct link_ops ops = {
		.receive = link_receive,
		.state_changed = link_changed,
		.capture = ETH_CAPTURE_FORMAT,
	};
	struct eth_port *port = &card->eth_ports[number];
	u64 guid = card->node.guid + number;

	port->link = (struct link_port) { .ops = &ops, .fabric = fabric };
	port->card = card;
	port->number = number;
	/* As on real cards, the MAC is the port's GUID without its middle two bytes. */
	port->mac = guid >> 40 << 24 | (guid & HERMON_24BIT);
	timer_init(&port->training, card->loop, training_ended);
}
