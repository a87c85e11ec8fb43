// SPDX-License-Identifier: GPL-2.0-only
/* The two cards, the objects that a case makes on them, and their events. */
#include <linux/dma-mapping.h>
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "kverbs.h"

#define MAX_EVENTS	32
#define HOP_LIMIT	64
/* Close to the largest PSN, so that it wraps around in most cases. */
#define FIRST_PSN	0xfffff0

struct kv_card kv_a, kv_b;
u64 kv_crossed;

struct owned {
	struct list_head link;
	void *object;
	int (*destroy)(void *object);
};

/* Newest first, which is an order in which they can be destroyed. */
static LIST_HEAD(owned_objects);

static DEFINE_SPINLOCK(event_lock);
static struct seen_event {
	enum ib_event_type type;
	const void *element;	/* NULL if it came with another object's device or context */
} events[MAX_EVENTS];
static unsigned int num_events;

void *kv_own(void *object, int (*destroy)(void *object))
{
	struct owned *owned;

	if (IS_ERR_OR_NULL(object))
		kv_fail("could not make the object for %ps: %ld", destroy, PTR_ERR(object));
	owned = kmalloc(sizeof(*owned), GFP_KERNEL | __GFP_NOFAIL);
	owned->object = object;
	owned->destroy = destroy;
	list_add(&owned->link, &owned_objects);
	return object;
}

static void release(struct owned *owned)
{
	int err = owned->destroy(owned->object);

	if (err)
		kv_note_failure("%ps returned %d", owned->destroy, err);
	list_del(&owned->link);
	kfree(owned);
}

void kv_destroy(void *object)
{
	struct owned *owned;

	list_for_each_entry(owned, &owned_objects, link) {
		if (owned->object == object) {
			release(owned);
			return;
		}
	}
	kv_fail("the fixture does not own that object");
}

static int free_memory(void *memory)
{
	kvfree(memory);
	return 0;
}

void *kv_alloc(size_t count, size_t size)
{
	return kv_own(kvcalloc(count, size, GFP_KERNEL), free_memory);
}

static bool is_for_owner(const struct ib_event *event, void *context)
{
	switch (event->event) {
	case IB_EVENT_CQ_ERR:
		return context == event->element.cq->cq_context &&
		       event->device == event->element.cq->device;
	case IB_EVENT_SRQ_ERR:
	case IB_EVENT_SRQ_LIMIT_REACHED:
		return context == event->element.srq->srq_context &&
		       event->device == event->element.srq->device;
	default:
		return context == event->element.qp->qp_context &&
		       event->device == event->element.qp->device;
	}
}

void kv_record_event(struct ib_event *event, void *context)
{
	struct seen_event seen = {
		.type = event->event,
		.element = is_for_owner(event, context) ? event->element.qp : NULL,
	};
	unsigned long flags;

	spin_lock_irqsave(&event_lock, flags);
	if (num_events < MAX_EVENTS)
		events[num_events++] = seen;
	spin_unlock_irqrestore(&event_lock, flags);
}

bool kv_take_event(enum ib_event_type type, const void *element)
{
	bool found = false;
	unsigned int i;

	spin_lock_irq(&event_lock);
	for (i = 0; !found && i < num_events; i++) {
		found = events[i].type == type && events[i].element == element;
		if (found)
			events[i] = events[--num_events];
	}
	spin_unlock_irq(&event_lock);
	return found;
}

void kv_expect_event(enum ib_event_type type, const void *element)
{
	unsigned long since = jiffies;

	while (!kv_take_event(type, element))
		kv_pause(since, ib_event_msg(type));
}

bool kv_no_event(void)
{
	kv_settle();
	return !READ_ONCE(num_events);
}

static int destroy_pd(void *pd)
{
	return ib_dealloc_pd_user(pd, NULL);
}

struct ib_pd *kv_pd(struct kv_card *card)
{
	return kv_own(ib_alloc_pd(card->dev, 0), destroy_pd);
}

static int destroy_mr(void *mr)
{
	return ib_dereg_mr(mr);
}

/* ib_core makes these only inside ib_alloc_pd(), with no choice of rights. */
struct ib_mr *kv_dma_mr(struct ib_pd *pd, int access)
{
	struct ib_mr *mr = kv_own(pd->device->ops.get_dma_mr(pd, access), destroy_mr);

	mr->device = pd->device;
	mr->pd = pd;
	mr->type = IB_MR_TYPE_DMA;
	mr->dm = NULL;
	mr->sig_attrs = NULL;
	memset(&mr->res, 0, sizeof(mr->res));
	atomic_inc(&pd->usecnt);
	return mr;
}

struct ib_mr *kv_fast_mr(struct kv_card *card, u32 pages)
{
	return kv_own(ib_alloc_mr(card->pd, IB_MR_TYPE_MEM_REG, pages), destroy_mr);
}

static void count_notification(struct ib_cq *cq, void *count)
{
	atomic_inc(count);
}

int kv_notifications(struct ib_cq *cq)
{
	return atomic_read(cq->cq_context);
}

static int destroy_cq(void *cq)
{
	return ib_destroy_cq_user(cq, NULL);
}

struct ib_cq *kv_cq_on(struct kv_card *card, int entries, int vector)
{
	struct ib_cq_init_attr attr = { .cqe = entries, .comp_vector = vector };
	atomic_t *count = kv_alloc(1, sizeof(*count));
	struct ib_cq *cq;

	cq = ib_create_cq(card->dev, count_notification, kv_record_event, count, &attr);
	kv_own(cq, destroy_cq);
	kv_assert(cq->cqe >= entries);
	return cq;
}

struct ib_cq *kv_cq(struct kv_card *card, int entries)
{
	return kv_cq_on(card, entries, 0);
}

static int destroy_srq(void *srq)
{
	return ib_destroy_srq_user(srq, NULL);
}

struct ib_srq *kv_srq(struct kv_card *card, u32 wrs, u32 sges)
{
	struct ib_srq_init_attr init = {
		.event_handler = kv_record_event,
		.srq_context = kv_alloc(1, 1),
		.attr = { .max_wr = wrs, .max_sge = sges },
		.srq_type = IB_SRQT_BASIC,
	};
	struct ib_srq *srq = kv_own(ib_create_srq(card->pd, &init), destroy_srq);

	kv_assert(init.attr.max_wr >= wrs && init.attr.max_sge >= sges);
	return srq;
}

struct roce_address {
	union ib_gid gid;
	u8 index;
	u8 mac[ETH_ALEN];
	u16 vlan;
};

/* The port's first GID of the chosen version that is not link-local. */
static struct roce_address roce_address(const struct kv_card *card, u32 port)
{
	enum ib_gid_type type = kv_roce == 1 ? IB_GID_TYPE_ROCE : IB_GID_TYPE_ROCE_UDP_ENCAP;
	struct roce_address found;

	for (int i = 0; i < card->dev->port_data[port].immutable.gid_tbl_len; i++) {
		const struct ib_gid_attr *attr = rdma_get_gid_attr(card->dev, port, i);
		bool fits;

		if (IS_ERR(attr))
			continue;
		found = (struct roce_address) { attr->gid, i };
		fits = attr->gid_type == type &&
		       !(ipv6_addr_type((struct in6_addr *)&attr->gid) & IPV6_ADDR_LINKLOCAL) &&
		       !rdma_read_gid_l2_fields(attr, &found.vlan, found.mac);
		rdma_put_gid_attr(attr);
		if (fits)
			return found;
	}
	kv_fail("port %u has no address for RoCE v%u", port, kv_roce);
}

/* Whether packets have an IPv4 header. Version 1 puts even an IPv4 address in a GRH. */
bool kv_over_ipv4(void)
{
	return kv_roce == 2 && ipv6_addr_v4mapped((struct in6_addr *)&kv_a.gid);
}

/* A kernel consumer finds the destination's MAC by itself. */
static struct rdma_ah_attr roce_path(const struct kv_card *from, const struct kv_card *to, u32 port)
{
	struct rdma_ah_attr path = { .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = port };
	struct roce_address far = roce_address(to, port);

	rdma_ah_set_grh(&path, &far.gid, 0, roce_address(from, port).index, HOP_LIMIT, 0);
	memcpy(path.roce.dmac, far.mac, ETH_ALEN);
	return path;
}

/* From a port of one card to the port of that number on @to. */
struct rdma_ah_attr kv_path(const struct kv_card *to, u32 port)
{
	struct rdma_ah_attr path = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = port };
	struct ib_port_attr attr;

	kv_ok(ib_query_port(to->dev, port, &attr));
	kv_equal(attr.state, IB_PORT_ACTIVE);
	kv_equal(rdma_protocol_roce(to->dev, port), !!kv_roce);
	if (kv_roce)
		return roce_path(to == &kv_a ? &kv_b : &kv_a, to, port);
	rdma_ah_set_dlid(&path, attr.lid);
	return path;
}

static int destroy_ah(void *ah)
{
	return rdma_destroy_ah_user(ah, RDMA_DESTROY_AH_SLEEPABLE, NULL);
}

struct ib_ah *kv_ah(struct kv_card *card, struct rdma_ah_attr *attr)
{
	return kv_own(rdma_create_ah(card->pd, attr, RDMA_CREATE_AH_SLEEPABLE), destroy_ah);
}

static int destroy_qp(void *qp)
{
	return ib_destroy_qp(qp);
}

struct kv_qp *kv_qp(struct kv_card *card, struct ib_qp_init_attr init)
{
	struct kv_qp *q = kv_alloc(1, sizeof(*q));
	struct ib_qp_cap *cap = &init.cap, asked;

	cap->max_send_wr = cap->max_send_wr ?: KV_DEPTH;
	cap->max_send_sge = cap->max_send_sge ?: 2;
	if (!init.srq) {
		cap->max_recv_wr = cap->max_recv_wr ?: KV_DEPTH;
		cap->max_recv_sge = cap->max_recv_sge ?: 2;
	}
	/* A driver may round a queue up, and the CQ must hold all of it. */
	init.send_cq = init.send_cq ?: kv_cq(card, 2 * max_t(u32, cap->max_send_wr, KV_DEPTH));
	init.recv_cq = init.recv_cq ?: kv_cq(card, 2 * max_t(u32, cap->max_recv_wr, KV_DEPTH));
	init.event_handler = kv_record_event;
	init.qp_context = q;
	asked = *cap;

	q->card = card;
	q->qp = kv_own(ib_create_qp(card->pd, &init), destroy_qp);
	q->cap = *cap;
	kv_assert(cap->max_send_wr >= asked.max_send_wr && cap->max_send_sge >= asked.max_send_sge);
	kv_assert(cap->max_recv_wr >= asked.max_recv_wr && cap->max_recv_sge >= asked.max_recv_sge);
	q->attr = (struct ib_qp_attr) {
		.port_num = 1,
		.qkey = KV_QKEY,
		.qp_access_flags = KV_REMOTE,
		.path_mtu = ib_mtu_int_to_enum(KV_MTU),
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = IB_RNR_TIMER_000_64,
		.timeout = 19,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	return q;
}

static void aim(struct kv_qp *q, struct kv_qp *peer)
{
	q->peer = peer;
	q->attr.dest_qp_num = peer->qp->qp_num;
	q->attr.ah_attr = kv_roce ? roce_path(q->card, peer->card, 1) : kv_path(peer->card, 1);
	if (q->qp->qp_type == IB_QPT_UD)
		q->ah = kv_ah(q->card, &q->attr.ah_attr);
}

/* Makes two QPs each other's peer, and leaves their states alone. */
struct kv_qp *kv_couple(struct kv_qp *a, struct kv_qp *b)
{
	aim(a, b);
	aim(b, a);
	return a;
}

/* Like all that make a pair, returns the QP on card A. */
struct kv_qp *kv_idle_pair(enum ib_qp_type type)
{
	return kv_couple(kv_qp(&kv_a, KV_INIT(type)), kv_qp(&kv_b, KV_INIT(type)));
}

void kv_move(struct kv_qp *q, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = q->attr;

	attr.qp_state = state;
	kv_ok(ib_modify_qp(q->qp, &attr, IB_QP_STATE | mask));
}

/* Takes a step on the way from RESET to RTS, with the attributes that it requires. */
void kv_step(struct kv_qp *q, enum ib_qp_state state)
{
	static const int uc[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	}, rc_also[] = {
		[IB_QPS_RTR] = IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC,
	}, ud[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	};
	enum ib_qp_type type = q->qp->qp_type;

	kv_move(q, state, type == IB_QPT_UD ? ud[state] :
			  type == IB_QPT_UC ? uc[state] : uc[state] | rc_also[state]);
}

void kv_start(struct kv_qp *q)
{
	kv_step(q, IB_QPS_INIT);
	kv_step(q, IB_QPS_RTR);
	kv_step(q, IB_QPS_RTS);
}

struct kv_qp *kv_connect(struct kv_qp *a)
{
	kv_start(a);
	kv_start(a->peer);
	return a;
}

struct kv_qp *kv_pair(enum ib_qp_type type)
{
	return kv_connect(kv_idle_pair(type));
}

struct kv_qp *kv_pair_with(struct ib_qp_init_attr on_a, struct ib_qp_init_attr on_b)
{
	return kv_connect(kv_couple(kv_qp(&kv_a, on_a), kv_qp(&kv_b, on_b)));
}

struct ib_qp_attr kv_query(struct kv_qp *q)
{
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	kv_ok(ib_query_qp(q->qp, &attr, IB_QP_ATTR_STANDARD_BITS, &init));
	return attr;
}

static int free_buffer(void *object)
{
	struct kv_card *card = object;

	if (card->buf)
		dma_free_coherent(card->dev->dma_device, KV_BUF_SIZE, card->buf, card->dma);
	return 0;
}

static void set_up_card(struct kv_card *card)
{
	struct rdma_ah_attr path = kv_path(card, 1);

	card->lid = rdma_ah_get_dlid(&path);
	if (kv_roce) {
		struct roce_address own = roce_address(card, 1);

		card->gid_index = own.index;
		card->vlan = own.vlan;
		memcpy(card->mac, own.mac, ETH_ALEN);
	}
	kv_ok(rdma_query_gid(card->dev, 1, card->gid_index, &card->gid));
	card->buf = dma_alloc_coherent(card->dev->dma_device, KV_BUF_SIZE, &card->dma, GFP_KERNEL);
	kv_own(card, free_buffer);
	kv_assert(card->buf);
	kv_restore(card, 0, KV_BUF_SIZE);
	card->pd = kv_pd(card);
	card->rkey = kv_dma_mr(card->pd, KV_ALL_ACCESS)->rkey;
}

void kv_set_up(void)
{
	kv_crossed = 0;
	num_events = 0;
	set_up_card(&kv_a);
	set_up_card(&kv_b);
}

void kv_check_leftovers(void)
{
	struct owned *owned;

	if (!kv_no_event())
		kv_fail("nothing expected the event '%s'", ib_event_msg(events[0].type));
	list_for_each_entry(owned, &owned_objects, link)
		if (owned->destroy == destroy_cq)
			kv_assert(kv_is_empty(owned->object));
	kv_ok(memcmp(kv_a.buf, kv_a.noise, KV_GRH_AT));
	kv_ok(memcmp(kv_b.buf, kv_b.noise, KV_GRH_AT));
}

void kv_tear_down(void)
{
	while (!list_empty(&owned_objects))
		release(list_first_entry(&owned_objects, struct owned, link));
}
