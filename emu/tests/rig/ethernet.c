// SPDX-License-Identifier: GPL-2.0-only
/* The small driver's Ethernet side, and the far end of its cable. */
#include "ethernet.h"
#include "storm.h"

#define OWN_MAC		0x020000000001ULL
#define PEER_MAC	0x020000000002ULL

static void tap_receive(struct link_port *link, struct packet *pkt)
{
	struct tap *tap = container_of(link, struct tap, link);

	tap->frames++;
	tap->last_len = pkt->len;
	memcpy(tap->last, pkt->data, pkt->len);
	free(pkt);
}

static void tap_link_changed(struct link_port *link)
{
}

static void tap_detach(void *arg)
{
	struct tap *tap = arg;

	link_enable(&tap->link, false);
	pass_time(10 * NS_PER_MS);
	if (tap->link.peer)
		tap->link.peer->peer = NULL;
	free(tap);
}

struct tap *tap_attach(struct link_port *port)
{
	static const struct link_ops ops = { tap_receive, tap_link_changed };
	struct tap *tap = xcalloc(1, sizeof(*tap));

	tap->link = (struct link_port) { .ops = &ops, .fabric = &test_fabric, .enabled = true };
	link_connect(&tap->link, port);
	test_defer(tap_detach, tap);
	return tap;
}

void tap_send(struct tap *tap, const void *frame, u32 len)
{
	struct packet *pkt;

	if (!tap->link.up)
		return;
	pkt = frame_alloc(len);
	memcpy(pkt->data, frame, len);
	link_send(&tap->link, pkt, 0);
	settle();
}

u8 set_eth(struct machine *m, enum hermon_eth_setting setting, const void *in, size_t len)
{
	return FW(m, SET_PORT, HERMON_SET_PORT_ETH, FIELD_PREP(HERMON_ETH_SETTING, setting) | 1,
		  mailbox(m, in, len));
}

static struct machine *start_with_tap(struct tap **tap, bool managed_steering)
{
	struct machine *m = machine_create(0);

	card_set_port_types(m->card, 1, HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH);
	*tap = tap_attach(&card_eth_port(m->card, 1)->link);
	enable_pci(m);
	start_firmware(m);
	map_tables(m);
	if (managed_steering) {
		m->hca.flags |= to_be32(HERMON_HCA_FLOW_STEERING);
		m->hca.rules_base = m->hca.mgm_base;
		m->hca.log_mgm_hash = 0;
		m->hca.log_rule_size = 10;
		m->hca.log_rules = 5;
	}
	start_hca(m);
	return m;
}

struct machine *machine_with_tap(struct tap **tap)
{
	return start_with_tap(tap, false);
}

struct machine *machine_with_rules(struct tap **tap)
{
	struct machine *m = start_with_tap(tap, true);

	open_roce(m);
	return m;
}

const struct hermon_roce_addr roce_gids[] = {
	{ { 0xfe, 0x80, [15] = 1 } },
	{ { [10] = 0xff, 0xff, 10, 0, 0, 1 }, .version = HERMON_ROCE_V2 },
	{ { 0xfd, [15] = 1 }, .is_ipv6 = true, .version = HERMON_ROCE_V2 },
};

void open_roce(struct machine *m)
{
	struct hermon_eth_general general = {
		.valid = to_be32(HERMON_GENERAL_MAX_FRAME | HERMON_GENERAL_ROCE_MODE),
		.mode = HERMON_MODE_ROCE_V1_V2,
		.max_frame = to_be16(MAX_FRAME),
	};
	struct hermon_config_dev config = {
		.update = to_be32(HERMON_CONFIG_ROCE_PORT), .roce_udp_port = to_be16(4791),
	};
	struct hermon_mac_table macs = { { to_be64(HERMON_MAC_VALID | OWN_MAC) } };
	struct hermon_roce_addr gids[HERMON_ETH_TABLE_SIZE] = {};

	memcpy(gids, roce_gids, sizeof(roce_gids));
	assert_ok(FW(m, CONFIG_DEV, HERMON_CONFIG_DEV_SET, 0, BOX(m, config)));
	assert_ok(set_eth(m, HERMON_ETH_GENERAL, &general, sizeof(general)));
	assert_ok(set_eth(m, HERMON_ETH_MAC_TABLE, &macs, sizeof(macs)));
	assert_ok(set_eth(m, HERMON_ETH_ROCE_ADDRS, gids, sizeof(gids)));
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
}

void roce_qp_prepare(struct machine *m, struct test_qp *qp, enum hermon_service service,
		     enum hermon_roce_version version)
{
	struct hermon_path *path = &qp->ctx.path;

	qp_prepare(m, qp, service);
	qp->ctx.rlkey |= FIELD_PREP(HERMON_QPC_ROCE_VERSION, version);
	path->timeout |= HERMON_PATH_LINK_ETHERNET;
	path->force = HERMON_PATH_FORCE_PRIORITY;
	path->grh_path_bits = HERMON_HAS_GRH;
	path->hop_limit = 64;
	path->sgid_index = version == HERMON_ROCE_V2;
	memcpy(path->dgid, roce_gids[path->sgid_index].gid, sizeof(path->dgid));
	store_be(path->dmac, ETH_ALEN, PEER_MAC);
}

u32 reflect_last_frame(const struct tap *tap, u8 *frame)
{
	memcpy(frame, tap->last, tap->last_len);
	store_be(frame, ETH_ALEN, OWN_MAC);
	store_be(frame + ETH_ALEN, ETH_ALEN, PEER_MAC);
	return tap->last_len;
}

#define LAYER(name, type)	{ sizeof(struct type) / 4, .id = to_be16(HERMON_LAYER_##name) }

struct test_rule tcp_rule(u32 qpn, u16 priority)
{
	return (struct test_rule) {
		{ to_be16(priority), .port = 1, .qpn = to_be32(qpn) },
		{ LAYER(ETH, hermon_eth_layer), .dmac = { [5] = 2 }, .dmac_mask = { [5] = 0xff } },
		{ LAYER(IPV4, hermon_ipv4_layer), .src = to_be32(66 << 24),
		  .src_mask = to_be32(0xff000000) },
		{ LAYER(TCP, hermon_l4_layer), .dst = to_be16(1766), .dst_mask = to_be16(0xffff) },
	};
}

u8 attach_rule(struct machine *m, const struct test_rule *rule)
{
	return FW(m, FLOW_ATTACH, 0, sizeof(*rule) / sizeof(__be32), BOX(m, *rule));
}

void open_ethernet(struct machine *m, u32 qpn)
{
	struct hermon_eth_general general = {
		.valid = to_be32(HERMON_GENERAL_MAX_FRAME),
		.max_frame = to_be16(MAX_FRAME),
	};
	struct hermon_eth_receive_qp a0 = {
		.unicast = to_be32(HERMON_A0_PROMISC | qpn),
		.multicast = to_be32(FIELD_PREP(HERMON_A0_MCAST_MODE, HERMON_A0_MCAST_ALL) | qpn),
	};

	assert_ok(set_eth(m, HERMON_ETH_GENERAL, &general, sizeof(general)));
	assert_ok(set_eth(m, HERMON_ETH_RECEIVE_QP, &a0, sizeof(a0)));
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
}

void eth_qp_prepare(struct machine *m, struct test_qp *qp)
{
	qp_prepare(m, qp, HERMON_ST_MLX);
	qp->ctx.mtu_msg = HERMON_QPC_MTU | HERMON_QPC_LOG_MSG;
	qp->ctx.path.timeout = HERMON_PATH_LINK_ETHERNET;
}

struct hermon_rss *rss_prepare(struct machine *m, struct test_qp *qp, u32 first, u32 log_members)
{
	struct hermon_rss *rss = (void *)((u8 *)&qp->ctx + HERMON_RSS_OFFSET);

	eth_qp_prepare(m, qp);
	qp->ctx.flags |= to_be32(HERMON_QPC_RSS);
	*rss = (struct hermon_rss) {
		.members = to_be32(FIELD_PREP(HERMON_RSS_LOG_MEMBERS, log_members) | first),
		.default_qpn = to_be32(first),
		.function = HERMON_RSS_TOEPLITZ,
		.fields = HERMON_RSS_IPV4 | HERMON_RSS_TCP4,
	};
	return rss;
}

void write_tcp_frame(u8 *frame, u32 len)
{
	static const u8 headers[TCP_HEADERS] = {
		2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1, 0x08, 0x00,
		0x45, 0, 0, 0, 0, 0, 0, 0, 64, 6, 0, 0, 66, 9, 149, 187, 161, 142, 100, 80,
		0x0a, 0xea, 0x06, 0xe6, 0, 0, 0, 0, 0, 0, 0, 0, 0x50, 0x10,
	};

	memcpy(frame, headers, sizeof(headers));
	store_be(frame + ETH_HLEN + 2, 2, len - ETH_HLEN);
	fill_random(frame + sizeof(headers), len - sizeof(headers));
}

void try_command(struct machine *m, u16 opcode, u8 op_mod, u32 in_mod, u64 in)
{
	command_post(m, opcode | FIELD_PREP(HERMON_HCR_OP_MOD, op_mod), in_mod, in,
		     bus(m, m->outbox), 0);
}

void try_restart(struct test_qp *qp, bool mutated)
{
	static const u16 steps[] = {
		HERMON_CMD_RST2INIT_QP, HERMON_CMD_INIT2RTR_QP, HERMON_CMD_RTR2RTS_QP,
	};
	struct hermon_qp_mailbox box = { .qpc = qp->ctx };

	if (mutated)
		mutate(&box.qpc, sizeof(box.qpc));
	try_command(qp->m, HERMON_CMD_2RST_QP, HERMON_2RST_NO_MAILBOX, qp->qpn, 0);
	sq_clear(qp);
	qp->sends = 0;
	qp->receives = 0;
	*qp->db_record = 0;
	for_each(step, steps)
		try_command(qp->m, *step, 0, qp->qpn, BOX(qp->m, box));
}
