// SPDX-License-Identifier: GPL-2.0-only
/*
 * RoCE on an Ethernet port. A QP names its source MAC, VLAN and GID by indexes into the port's
 * tables, which are read anew for each packet.
 */

#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/port/eth.h"
#include "emu/card/port/roce.h"
#include "emu/card/port/steering.h"
#include "emu/eth/frame.h"
#include "emu/eth/roce.h"
#include "emu/link/link.h"
#include "hw/roce.h"

static struct eth_port *qp_eth_port(const struct qp *qp)
{
	return &qp->card->eth_ports[qp_port(qp)];
}

static u64 path_smac(const struct eth_settings *set, const struct hermon_path *path)
{
	return be64(set->macs.macs[FIELD_GET(HERMON_PATH_SMAC_INDEX, path->grh_path_bits)]);
}

static u32 path_vlan(const struct eth_settings *set, const struct hermon_path *path)
{
	return be32(set->vlan_table.vlans[path->vlan_index % HERMON_ETH_TABLE_SIZE]);
}

static u8 context_version(const struct hermon_qpc *ctx)
{
	return FIELD_GET(HERMON_QPC_ROCE_VERSION, ctx->rlkey);
}

static const char *connection_fault(const struct eth_settings *set, const struct hermon_qpc *ctx)
{
	const struct hermon_path *path = &ctx->path;
	bool tagged = path->flags & HERMON_PATH_HAS_VLAN;

	if (!(path->force & HERMON_PATH_FORCE_PRIORITY) ||
	    tagged != !!(path->force & HERMON_PATH_FORCE_VLAN))
		return "does not force its priority, or its VLAN";
	if (tagged && (path->vlan_index < HERMON_FIRST_VLAN_INDEX ||
		       !(path_vlan(set, path) & HERMON_VLAN_VALID)))
		return "names an unused entry of the VLAN table";
	return NULL;
}

static const char *path_fault(struct qp *qp, const struct hermon_qpc *ctx)
{
	const struct hermon_path *path = &ctx->path;
	const struct eth_settings *set = &qp->card->eth_ports[path_port(path)].set;
	u8 link_type = FIELD_GET(HERMON_PATH_LINK_TYPE, path->timeout);

	if (!port_runs_ethernet(qp->card, path_port(path)))
		return NULL;
	if (context_version(ctx) != HERMON_ROCE_V1 &&
	    (context_version(ctx) != HERMON_ROCE_V2 || !card_has_roce_v2(qp->card)))
		return "has a version of RoCE that the card lacks";
	if (qp->service == HERMON_ST_MLX)
		return path->force & HERMON_PATH_OWN_SMAC ? NULL : "lets the card set QP1's source";
	if (link_type != HERMON_PATH_LINK_ETHERNET || !(path->grh_path_bits & HERMON_HAS_GRH))
		return "lacks the link type of Ethernet, or the GRH bit";
	if (!(path_smac(set, path) & HERMON_MAC_VALID))
		return "names an unused entry of the MAC table";
	return qp_is_datagram(qp) ? NULL : connection_fault(set, ctx);
}

void roce_check_path(struct qp *qp, const struct hermon_qpc *ctx)
{
	const char *fault = path_fault(qp, ctx);

	if (fault)
		violate(qp->card, V_ROCE_PATH, "the path of QP %#x %s", qp->qpn, fault);
}

static const struct hermon_roce_addr *set_addresses(const struct qp *qp, struct headers *h,
						    u8 sgid_index, const u8 *dgid, const u8 *dmac)
{
	const struct eth_settings *set = &qp_eth_port(qp)->set;
	const struct hermon_roce_addr *source = &set->gids[sgid_index % HERMON_ETH_TABLE_SIZE];

	h->vl = 0;
	h->has_grh = true;
	memcpy(h->sgid, source->gid, GID_SIZE);
	memcpy(h->dgid, dgid, GID_SIZE);
	h->link.smac = path_smac(set, &qp->ctx.path) & MAC_BROADCAST;
	h->link.dmac = load_be(dmac, ETH_ALEN);
	h->link.udp_source = be16(qp->ctx.udp_source_port);
	h->link.udp_destination = be16(qp->card->chip.config_dev.roce_udp_port);
	return source;
}

void roce_address_connection(const struct qp *qp, struct headers *h)
{
	const struct hermon_path *path = &qp->ctx.path;

	set_addresses(qp, h, path->sgid_index, path->dgid, path->dmac);
	h->flow = be32(path->flow);
	h->hop_limit = path->hop_limit;
	h->link.v2 = context_version(&qp->ctx) == HERMON_ROCE_V2;
	h->link.tagged = path->flags & HERMON_PATH_HAS_VLAN;
	h->link.tag = (path_vlan(&qp_eth_port(qp)->set, path) & VLAN_ID) |
		      FIELD_PREP(VLAN_PRIORITY,
				 FIELD_GET(HERMON_SCHED_PRIORITY, path->sched_queue));
}

/*
 * No driver gives a UD QP a version, so it must be that of the GID. mlx4's kernel address vectors
 * lack the GRH bit, and also the bit for a tag, without which the provider's tag is junk.
 */
void roce_address_datagram(const struct qp *qp, const struct hermon_ud_seg *ud, struct headers *h)
{
	const struct hermon_av *av = &ud->av;

	h->link.v2 = set_addresses(qp, h, av->sgid_index, av->dgid, ud->l2.dmac)->version;
	h->flow = be32(av->flow);
	h->hop_limit = av->hop_limit;
	h->link.tagged = be32(av->port_pd) & HERMON_AV_HAS_VLAN;
	h->link.tag = be16(ud->l2.tag);
}

void roce_describe_source(const struct qp *qp, const struct headers *h, struct hermon_cqe *cqe)
{
	cqe->qpn = to_be32(h->link.tagged ? HERMON_CQE_CTAG : 0);
	cqe->sl_slid = to_be32(FIELD_PREP(HERMON_CQE_TAG, h->link.tag));
	if (qp_is_datagram(qp))
		store_be((u8 *)cqe + HERMON_CQE_SMAC_OFFSET, ETH_ALEN, h->link.smac);
}

static const char *raw_fault(const struct qp *qp, const struct send_wqe *wqe,
			     const struct packet *pkt)
{
	u64 dmac = (u64)FIELD_GET(HERMON_WQE_MAC_HIGH, wqe->flags) << 32 | be32(wqe->ctrl.imm);
	struct headers h;

	if (!roce_parse(pkt, &h))
		return "is not a whole RoCE packet";
	if (wqe->flags & HERMON_WQE_NO_ICRC)
		return "asks for no ICRC";
	if (dmac != h.link.dmac)
		return "has another destination than its control segment";
	if (h.link.v2 != (context_version(&qp->ctx) == HERMON_ROCE_V2))
		return "has another version of RoCE than its QP";
	return NULL;
}

struct packet *roce_take_raw(struct qp *qp, const struct send_wqe *wqe, const u8 *bytes, u32 len)
{
	struct packet *pkt = frame_alloc(len);
	const char *fault;

	memcpy(pkt->data, bytes, len);
	fault = raw_fault(qp, wqe, pkt);
	if (!fault)
		return pkt;
	violate(qp->card, V_SPECIAL_QP, "a packet of QP %#x %s", qp->qpn, fault);
	free(pkt);
	return NULL;
}

/* The switch returns no frame to its sender, so the port loops back whatever is for itself. */
void roce_send(struct qp *qp, struct packet *pkt, bool force_loopback)
{
	struct eth_port *port = qp_eth_port(qp);
	u64 dmac = frame_destination(pkt->data);

	roce_seal(pkt);
	if (port->is_open && (force_loopback || mac_index(&port->set, dmac) >= 0)) {
		link_loop_back(&port->link, pkt);
		return;
	}
	if (port->is_open && mac_is_multicast(dmac))
		link_loop_back(&port->link, packet_from_bytes(pkt->data, pkt->len));
	eth_port_send(port, pkt);
}

static bool has_gid(const struct eth_settings *set, const struct headers *h)
{
	for (int i = 0; i < HERMON_ETH_TABLE_SIZE; i++)
		if (!memcmp(set->gids[i].gid, h->dgid, GID_SIZE) &&
		    !!set->gids[i].version == h->link.v2)
			return !gid_is_zero(h->dgid);
	return false;
}

bool roce_accept(struct eth_port *port, const struct packet *pkt, struct headers *h)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	const struct eth_settings *set = &port->set;
	u16 udp_port = be16(port->card->chip.config_dev.roce_udp_port);

	if (!card_has(port->card, HERMON_CAP_ROCE) || pkt->damaged || !roce_parse(pkt, h) ||
	    !vlan_passes(set, &frame))
		return false;
	if (h->link.v2 && (!set->roce_v2 || !udp_port || h->link.udp_destination != udp_port))
		return false;
	return h->multicast || (mac_index(set, h->link.dmac) >= 0 && has_gid(set, h));
}
