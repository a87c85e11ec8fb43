// SPDX-License-Identifier: GPL-2.0-only
/* The verbs of an Ethernet port: RoCE from each IPv4 address, raw packet QPs, RSS and flows. */
#include <infiniband/mlx4dv.h>
#include <netinet/in.h>

#include "each-verb.h"

#define MAX_GIDS	256
#define LOG_WQS		1
#define ALL_ONES	{ 0xff, 0xff, 0xff, 0xff, 0xff, 0xff }

/* Takes a QP from RESET to @last, with the attributes that @masks names for each state. */
static bool bring_to(struct ibv_qp *qp, enum ibv_qp_state last, struct ibv_qp_attr attr,
		     const int *masks)
{
	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= last; attr.qp_state++)
		if (!done(ibv_modify_qp(qp, &attr, IBV_QP_STATE | masks[attr.qp_state])))
			return false;
	return true;
}

static struct ibv_qp *make_qp(struct ibv_pd *pd, struct ibv_cq *cq, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1 }, .qp_type = type,
	};

	return made(ibv_create_qp(pd, &init));
}

/* The QP's peer is the host numbered 2 on the GID's network, which only has to answer ARP. */
static void use_connection(struct ibv_pd *pd, struct ibv_cq *cq, const struct ibv_gid_entry *gid)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_qp_attr attr = {
		.port_num = gid->port_num, .path_mtu = IBV_MTU_1024, .dest_qp_num = 0x1234,
		.timeout = 14,
		.ah_attr = { { gid->gid, 0x54321, gid->gid_index, 64, 0x68 }, .sl = 3,
			     .is_global = true, .port_num = gid->port_num },
	};
	struct ibv_qp *qp = make_qp(pd, cq, IBV_QPT_RC);
	struct ibv_qp_init_attr init;

	if (!qp)
		return;
	attr.ah_attr.grh.dgid.raw[15] = 2;
	if (bring_to(qp, IBV_QPS_RTS, attr, masks))
		done(ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV, &init));
	done(ibv_destroy_qp(qp));
}

static void use_datagrams(struct ibv_pd *pd, struct ibv_cq *cq, int port)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	const union ibv_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };
	struct ibv_qp *qp = make_qp(pd, cq, IBV_QPT_UD);
	struct ibv_qp_attr attr = { .port_num = port };

	if (!qp)
		return;
	if (bring_to(qp, IBV_QPS_RTS, attr, masks) && done(ibv_attach_mcast(qp, &group, 0)))
		done(ibv_detach_mcast(qp, &group, 0));
	done(ibv_destroy_qp(qp));
}

static void use_flows(struct ibv_qp *qp, int port)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
		struct ibv_flow_spec_ipv4 ip;
		struct ibv_flow_spec_tcp_udp udp;
	} rule = {
		{ .priority = 5, .num_of_specs = 3, .port = port },
		{ IBV_FLOW_SPEC_ETH, sizeof(rule.eth), .val.dst_mac = { 2, [5] = 7 },
		  .mask.dst_mac = ALL_ONES },
		{ IBV_FLOW_SPEC_IPV4, sizeof(rule.ip), .val.dst_ip = 1, .mask.dst_ip = UINT32_MAX },
		{ IBV_FLOW_SPEC_UDP, sizeof(rule.udp), .val.dst_port = 1, .mask.dst_port = 0xffff },
	};

	for (; rule.attr.type <= IBV_FLOW_ATTR_SNIFFER; rule.attr.type++) {
		struct ibv_flow *flow = made(ibv_create_flow(qp, &rule.attr));

		if (flow)
			done(ibv_destroy_flow(flow));
		rule.attr.num_of_specs = 0;
		rule.attr.priority = 0;
	}
}

/* Destroys @qp too, which may be NULL. */
static void use_raw_qp(struct ibv_qp *qp, enum ibv_qp_state last, int port, bool with_flows)
{
	static const int masks[IBV_QPS_RTS + 1] = { [IBV_QPS_INIT] = IBV_QP_PORT };
	struct ibv_qp_attr attr = { .port_num = port };

	if (!qp)
		return;
	if (bring_to(qp, last, attr, masks) && with_flows)
		use_flows(qp, port);
	done(ibv_destroy_qp(qp));
}

static void use_rss(struct ibv_pd *pd, struct ibv_wq **wqs, int port, bool with_flows)
{
	struct ibv_rwq_ind_table_init_attr members = { LOG_WQS, wqs };
	uint8_t key[40] = { 1, 2, 3 };
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_RAW_PACKET, .pd = pd,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.rwq_ind_tbl = made(ibv_create_rwq_ind_table(pd->context, &members)),
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key,
				  IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4 },
	};

	if (!init.rwq_ind_tbl)
		return;
	use_raw_qp(made(ibv_create_qp_ex(pd->context, &init)), IBV_QPS_RTR, port, with_flows);
	done(ibv_destroy_rwq_ind_table(init.rwq_ind_tbl));
}

static void use_wqs(struct ibv_pd *pd, struct ibv_cq *cq, int port, bool with_flows)
{
	struct ibv_wq_attr ready = { IBV_WQ_ATTR_STATE, IBV_WQS_RDY };
	struct ibv_wq *wqs[1 << LOG_WQS];
	int count = 0;

	for (; count < 1 << LOG_WQS; count++) {
		struct ibv_wq_init_attr init = { .max_wr = 4, .max_sge = 1, .pd = pd, .cq = cq };

		wqs[count] = made(ibv_create_wq(pd->context, &init));
		if (!wqs[count])
			break;
		done(ibv_modify_wq(wqs[count], &ready));
	}
	if (count == 1 << LOG_WQS)
		use_rss(pd, wqs, port, with_flows);
	while (count--)
		done(ibv_destroy_wq(wqs[count]));
}

void use_ethernet(struct ibv_pd *pd, int port, bool with_flows)
{
	struct ibv_device_attr_ex device;
	uint8_t log_range = LOG_WQS;
	struct ibv_gid_entry gids[MAX_GIDS];
	ssize_t count = ibv_query_gid_table(pd->context, gids, MAX_GIDS, 0);
	struct ibv_cq *cq = made(ibv_create_cq(pd->context, 1, NULL, NULL, 0));

	if (!cq)
		return;
	done(count < 0);
	for (int i = 0; i < count; i++)
		if (gids[i].port_num == port && IN6_IS_ADDR_V4MAPPED(&gids[i].gid))
			use_connection(pd, cq, &gids[i]);
	use_datagrams(pd, cq, port);
	use_raw_qp(make_qp(pd, cq, IBV_QPT_RAW_PACKET), IBV_QPS_RTS, port, with_flows);
	/* The provider then reserves one range of numbers for all the WQs, as RSS needs. */
	done(mlx4dv_set_context_attr(pd->context, MLX4DV_SET_CTX_ATTR_LOG_WQS_RANGE_SZ,
				     &log_range));
	/* mlx4 offers WQs on every card, but makes none unless the card can keep a frame's FCS. */
	if (done(ibv_query_device_ex(pd->context, NULL, &device)) && device.max_wq_type_rq &&
	    (device.raw_packet_caps & IBV_RAW_PACKET_CAP_SCATTER_FCS))
		use_wqs(pd, cq, port, with_flows);
	done(ibv_destroy_cq(cq));
}
