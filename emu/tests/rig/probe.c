// SPDX-License-Identifier: GPL-2.0-only
/* The probe, and the little of a subnet manager that tests need. */
#include "emu/ib/sma.h"
#include "probe.h"

static struct ib_node node;
static struct ib_port ports[2];
static STAILQ_HEAD(, packet) received = STAILQ_HEAD_INITIALIZER(received);

static void keep(struct ib_port *port, struct packet *pkt)
{
	STAILQ_INSERT_TAIL(&received, pkt, link);
}

static void go_active(struct ib_port *port, enum port_state old)
{
	if (port_state(port) == PORT_INIT)
		port_set_state(port, PORT_ACTIVE);
}

static void probe_detach(void *arg)
{
	port_power(&ports[1], false);
	if (ports[1].link.peer)
		ports[1].link.peer->peer = NULL;
	ports[1].link.peer = NULL;
	probe_drain();
}

void probe_attach(struct ib_port *port)
{
	static const struct node_ops ops = { .receive = keep, .state_changed = go_active };

	node = (struct ib_node) { .ops = &ops, .type = NODE_CA, .num_ports = 1, .ports = ports };
	node.fabric = &test_fabric;
	node.speed = SPEED_DDR;
	port_reset(&node, 1, 0);
	port_power(&ports[1], true);
	link_connect(&ports[1].link, &port->link);
	test_defer(probe_detach, NULL);
}

void probe_queue(struct headers *h, const void *payload, u32 len)
{
	struct packet *pkt;
	u8 *room;

	h->slid = h->slid ?: PROBE_LID;
	h->dlid = h->dlid ?: CARD_LID;
	h->pkey = h->pkey ?: PKEY_DEFAULT;
	pkt = lrh_build(h, len, &room);
	if (len)
		memcpy(room, payload, len);
	port_send(&ports[1], pkt);
}

void probe_send(struct headers *h, const void *payload, u32 len)
{
	probe_queue(h, payload, len);
	settle();
}

void inject(struct test_qp *qp, struct headers *h, const void *payload, u32 len)
{
	h->dest_qp = qp->qpn;
	h->src_qp = PROBE_QPN;
	h->qkey = h->qkey ?: QKEY;
	h->mig_req = true;
	probe_send(h, payload, len);
}

void inject_ack(struct test_qp *qp, u32 psn, u8 syndrome)
{
	inject(qp, HEADERS(.opcode = OP_ACK, .psn = psn, .syndrome = syndrome), NULL, 0);
}

static struct packet *take(void)
{
	static struct packet *current;

	free(current);
	current = STAILQ_FIRST(&received);
	if (current)
		STAILQ_REMOVE_HEAD(&received, link);
	return current;
}

const struct headers *probe_take(void)
{
	const struct packet *pkt = take();
	static struct headers h;

	if (!pkt)
		return NULL;
	assert_true(lrh_parse(pkt, &h));
	return &h;
}

unsigned int probe_drain(void)
{
	unsigned int count = 0;

	while (take())
		count++;
	return count;
}

const struct headers *expect_packet(u8 opcode, u32 psn, u32 len)
{
	const struct headers *h = probe_take();

	assert_non_null(h);
	assert_int_equal(h->opcode, opcode);
	assert_int_equal(h->psn, psn);
	assert_int_equal(h->len, len);
	return h;
}

void expect_ack(u32 psn, u8 syndrome)
{
	u8 got = expect_packet(OP_ACK, psn, 0)->syndrome;

	/* The rest of a positive acknowledgment is a credit count. */
	assert_int_equal(got & AETH_KIND ? got : AETH_ACK, syndrome);
}

struct mad mad_request(u8 class, u8 method, u16 attribute, u32 modifier)
{
	return (struct mad) {
		.base_version = 1, .class = class, .class_version = 1, .method = method,
		.attribute = to_be16(attribute), .modifier = to_be32(modifier),
	};
}

struct mad directed_request(u8 method, u16 attribute, u32 modifier, u8 hops)
{
	struct mad mad = mad_request(MAD_CLASS_SMP_DIRECTED, method, attribute, modifier);

	mad.dr_slid = to_be16(LID_PERMISSIVE);
	mad.dr_dlid = to_be16(LID_PERMISSIVE);
	mad.hop_ptr = 1;
	mad.hop_count = hops;
	mad.initial_path[1] = 1;
	return mad;
}

void probe_send_mad(const struct mad *mad, u16 dlid)
{
	bool general = !mad_is_smp(mad);

	probe_send(HEADERS(.opcode = TRANSPORT_UD | OP_SEND_ONLY, .dlid = dlid,
			   .vl = general ? 0 : VL_MANAGEMENT, .qkey = general ? QKEY_GSI : 0,
			   .dest_qp = general, .src_qp = general), mad, sizeof(*mad));
}

struct mad expect_mad(void)
{
	struct mad mad;

	memcpy(&mad, expect_packet(TRANSPORT_UD | OP_SEND_ONLY, 0, sizeof(mad))->payload,
	       sizeof(mad));
	return mad;
}

u16 agent_ask(struct machine *m, struct mad *mad)
{
	if (m == THE_SWITCH) {
		probe_send_mad(mad, mad->hop_count ? LID_PERMISSIVE : SWITCH_LID);
		*mad = expect_mad();
	} else {
		assert_ok(FW(m, MAD_IFC, 0, 1, BOX(m, *mad)));
		memcpy(mad, m->outbox, sizeof(*mad));
	}
	assert_int_equal(mad->method, MAD_GET_RESPONSE);
	return be16(mad->status) & ~SMP_DIRECTION;
}

u16 smp(struct machine *m, u8 method, u16 attribute, u32 modifier, void *data)
{
	struct mad mad = directed_request(method, attribute, modifier, m == THE_SWITCH);
	u16 status;

	if (method == MAD_SET)
		memcpy(mad.data, data, SMP_DATA_SIZE);
	status = agent_ask(m, &mad);
	memcpy(data, mad.data, SMP_DATA_SIZE);
	return status;
}

struct port_info port_info_of(struct machine *m, unsigned int port)
{
	struct port_info info;

	assert_int_equal(smp(m, MAD_GET, SMP_PORT_INFO, port, &info), MAD_OK);
	set_nibble_lo(&info.speeds_state, PORT_NO_CHANGE);
	set_nibble_hi(&info.phys_default, 0);
	return info;
}

u16 port_move(struct machine *m, unsigned int port, enum port_state state)
{
	struct port_info info = port_info_of(m, port);

	set_nibble_lo(&info.speeds_state, state);
	return smp(m, MAD_SET, SMP_PORT_INFO, port, &info);
}

void port_set_lid(struct machine *m, unsigned int port, u16 lid)
{
	struct port_info info = port_info_of(m, port);

	info.lid = to_be16(lid);
	info.sm_lid = to_be16(PROBE_LID);
	assert_int_equal(smp(m, MAD_SET, SMP_PORT_INFO, port, &info), MAD_OK);
}

void port_activate(struct machine *m, unsigned int port)
{
	assert_int_equal(port_move(m, port, PORT_ARMED), MAD_OK);
	assert_int_equal(port_move(m, port, PORT_ACTIVE), MAD_OK);
}

static void bring_up(struct machine *m, u16 lid)
{
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
	port_set_lid(m, 1, lid);
	port_activate(m, 1);
	ring_drain(&m->events);
}

struct machine *machine_with_probe(void)
{
	struct machine *m = machine_boot(0);

	probe_attach(card_port(m->card, 1));
	bring_up(m, CARD_LID);
	return m;
}

void probe_connect(struct test_qp *qp)
{
	qp_connect(qp, PROBE_LID, PROBE_QPN);
}

struct machine *qp_with_probe(struct test_qp *qp, enum hermon_service service)
{
	qp_prepare(machine_with_probe(), qp, service);
	probe_connect(qp);
	return qp->m;
}

struct subnet test_subnet;

static void remove_subnet(void *arg)
{
	test_fabric.fault_rates = (struct link_faults) {};
	pass_time(10 * NS_PER_MS);
	subnet_destroy(&test_subnet);
}

struct ib_node *switch_with_probe(void)
{
	struct ib_node *sw = subnet_of_one_switch(&test_subnet, &test_fabric, 8);

	test_defer(remove_subnet, NULL);
	probe_attach(&sw->ports[PROBE_PORT]);
	port_activate(THE_SWITCH, PROBE_PORT);
	return sw;
}

void subnet_with_probe(const char *text, unsigned int index, unsigned int port)
{
	FILE *file = fmemopen((void *)text, strlen(text), "r");
	struct ib_node *none[16] = {};
	struct topology topology;
	struct file_error error;

	if (!topology_read(&topology, file, &error))
		fail_msg("line %u: %s", error.line, error.text);
	fclose(file);
	assert_true(topology.num_nodes <= ARRAY_SIZE(none));
	subnet_build(&test_subnet, &test_fabric, &topology, none);
	topology_free(&topology);
	test_defer(remove_subnet, NULL);
	probe_attach(&test_subnet.nodes[index]->ports[port]);
}

struct machine *machine_on_switch(struct ib_node *sw, unsigned int index)
{
	struct machine *m = machine_boot(index);

	link_connect(&card_port(m->card, 1)->link, &sw->ports[1 + index].link);
	bring_up(m, CARD_LID + index);
	port_activate(THE_SWITCH, 1 + index);
	return m;
}

void switch_program(void)
{
	u8 info[SMP_DATA_SIZE] = { [7] = PROBE_LID }, table[SMP_DATA_SIZE];

	memset(table, 0xff, sizeof(table));
	table[CARD_LID] = 1;
	table[CARD_LID + 1] = 2;
	table[SWITCH_LID] = 0;
	table[PROBE_LID] = PROBE_PORT;
	port_set_lid(THE_SWITCH, 0, SWITCH_LID);
	assert_int_equal(smp(THE_SWITCH, MAD_SET, SMP_LINEAR_TABLE, 0, table), MAD_OK);
	assert_int_equal(smp(THE_SWITCH, MAD_SET, SMP_SWITCH_INFO, 0, info), MAD_OK);
}
