/* SPDX-License-Identifier: GPL-2.0-only */
/* Verbs objects, and the functions of the layers that work on them. */
#ifndef HERMON_OBJECTS_H
#define HERMON_OBJECTS_H

#include <rdma/ib_mad.h>
#include <rdma/ib_pack.h>
#include <rdma/ib_smi.h>

#include "core/device.h"

struct hermon_ucontext {
	struct ib_ucontext ibucontext;
	u32 uar_page;
	struct mutex lock;		/* record_pages */
	struct xarray record_pages;
};

/* A doorbell record: the counter in host memory that the card reads a queue's state from. */
struct hermon_record {
	dma_addr_t bus;
	void *cpu;			/* the kernel's own */
	struct hermon_record_page *page;	/* or a process's */
};

struct hermon_pd {
	struct ib_pd ibpd;
	u32 pdn;
};

/* The context of an XRC target QP wants a PD and a CQ, though it uses those of the SRQs. */
struct hermon_xrcd {
	struct ib_xrcd ibxrcd;
	u32 xrcdn, pdn;
	struct ib_cq *cq;
};

struct hermon_ah {
	struct ib_ah ibah;
	struct hermon_av av;
};

struct hermon_mr {
	struct ib_mr ibmr;
	u32 index, mtts;
	bool on_card;
	union {
		struct {			/* a user's */
			struct hermon_ring *pages;
			int access;
		};
		struct {			/* for fast registration */
			struct hermon_mtt mtt;
			__be64 *list;
			dma_addr_t list_bus;
			u32 list_len, max_list_len;
		};
	};
	enum { HERMON_MR_DMA, HERMON_MR_USER, HERMON_MR_FAST } kind;
};

struct hermon_mw {
	struct ib_mw ibmw;
	u32 index;
};

struct hermon_cq {
	struct ib_cq ibcq;
	spinlock_t lock;		/* polling, and all up to the next comment */
	struct hermon_reader cqes;	/* of a user's, only the ring and its shape */
	struct hermon_qp *last_qp;	/* of the last CQE, unless last_qpn is HERMON_NO_QPN */
	__be32 last_qpn;
#define HERMON_NO_QPN	cpu_to_be32(U32_MAX)
	struct hermon_ring *other_ring;	/* in a resize: the new ring, and then the old one */
	u32 new_entries;		/* 0 once the rings are swapped */
	struct list_head send_queues, recv_queues;

	/* The arming sequence advances with each event, in the interrupt handler. */
	u32 sequence;
	bool armed;
	struct hermon_record record;
	struct hermon_queue queue;
	unsigned int comp_vector;
	struct mutex resize_lock;	/* keeps resizes and purges apart */
	struct work_struct flush_work;	/* stands in for interrupts once the card is dead */
	bool user, destroying;
	bool error_reported;		/* under the async EQ's irq->lock */
	char owner[TASK_COMM_LEN];
	pid_t pid;
};

struct hermon_srq_slot {
	struct hermon_srq_next_seg *wqe;
	u64 wr_id;
	struct hermon_srq_slot *next;	/* free after this one; itself while it is posted */
};

struct hermon_srq {
	struct ib_srq ibsrq;
	spinlock_t lock;		/* all up to the blank line */
	u32 posted;
	struct hermon_srq_slot *slots;
	struct hermon_srq_slot *first_free, *last_free;	/* the last is never posted */

	struct hermon_ring *ring;
	u32 wqes, shift, max_sge;
	struct hermon_record record;
	struct hermon_queue queue;
	struct mutex limit_lock;	/* keeps ARM_SRQ apart from a recheck */
	bool limit_armed, limit_inferred;
};

/* A ring may lie in many blocks of memory, so each WQE's address is worked out beforehand. */
struct hermon_slot {
	void *wqe;
	u64 wr_id;
};

/* One side of a QP. For a user's QP only its shape is kept. */
struct hermon_wq {
	spinlock_t lock;		/* posting: head, and the slots from there on */
	u32 head;
	u32 tail;			/* written under the CQ's lock, and read without it */
	u32 wqes, shift, offset;
	u32 max_wrs, max_sge;
	u32 mask;			/* wqes - 1 */
	struct hermon_slot *slots;
	struct list_head cq_link;
};

#define HERMON_SEND_FLAGS	(IB_SEND_FENCE | IB_SEND_SIGNALED | IB_SEND_SOLICITED)

struct hermon_qp {
	struct ib_qp ibqp;
	struct hermon_wq sq, rq;
	struct hermon_ring *ring;
	void __iomem *doorbell;
	u32 doorbell_word;		/* for writel(), so already swapped */
	struct hermon_control {
		__be32 size, flags;
	} controls[HERMON_SEND_FLAGS + 1];	/* what each mix of those sets in a WQE */
	struct hermon_queue queue;	/* its number is the card's, also for QP0 and QP1 */
	struct hermon_record record;

	enum hermon_service service;
	struct hermon_cq *send_cq, *recv_cq;
	u32 send_cqn, recv_cqn;		/* the core may show a QP after its CQs have gone */
	u32 pdn, xrcdn, uar;
	u32 create_flags;
	bool user, no_prefetch, signal_all;

	struct mutex lock;		/* transitions, and what they remember */
	enum ib_qp_state state;
	u8 port, sl;			/* a path migration also changes these, without the lock */
	u8 alt_port, alt_sl, resp_depth;
	bool link_up;			/* QP0 only */
	int access;

	/* For the headers of QP0 and QP1. The PSN is under the send queue's lock. */
	u16 pkey_index;
	u32 qkey, psn;

	/* These have a bit for each enum hermon_event. */
	unsigned long events;		/* yet to be delivered to the consumer */
	unsigned long awaited_events;	/* the card may still raise them */
	unsigned long inferred_events;	/* delivered after an EQ overrun, and never received */
	u32 first_rq_psn;		/* tells whether a QP in RTR has received anything */
	struct work_struct event_work;
};

/* The headers of a packet from QP0 or QP1, and what its WQE must repeat of them. */
struct hermon_special {
	u8 headers[IB_LRH_BYTES + IB_GRH_BYTES + IB_BTH_BYTES + IB_DETH_BYTES + sizeof(__be32)];
	size_t len;
	u32 flags;
	u16 dlid;
};

#define HERMON_GUID_BLOCK	8
#define HERMON_PKEY_BLOCK	32

struct hermon_port {
	u32 number;
	struct mutex lock;		/* all up to the blank line; held across commands */
	u32 cap_mask;
	unsigned long cached;		/* a bit for each block below; events clear them all */
	struct {
		__be64 mkey, prefix;
	} keys;				/* the start of PortInfo */
	__be64 guids[HERMON_MAX_GIDS];
	__be16 pkeys[HERMON_MAX_PKEYS];

	struct mutex mad_lock;		/* all up to the blank line */
	struct ib_mad_agent *trap_agents[2];	/* on QP0 and QP1 */
	struct ib_port_info snooped;

	bool closing;			/* the MAD layer is about to go: answer nothing */
	atomic64_t sl2vl;
	struct work_struct sl2vl_work;	/* reads the table again */
	struct hermon_dev *dev;
};

#define to_hucontext(p)	container_of(p, struct hermon_ucontext, ibucontext)
#define to_hpd(p)	container_of(p, struct hermon_pd, ibpd)
#define to_hxrcd(p)	container_of(p, struct hermon_xrcd, ibxrcd)
#define to_hah(p)	container_of(p, struct hermon_ah, ibah)
#define to_hmr(p)	container_of(p, struct hermon_mr, ibmr)
#define to_hmw(p)	container_of(p, struct hermon_mw, ibmw)
#define to_hcq(p)	container_of(p, struct hermon_cq, ibcq)
#define to_hsrq(p)	container_of(p, struct hermon_srq, ibsrq)
#define to_hqp(p)	container_of(p, struct hermon_qp, ibqp)

static inline struct hermon_port *hermon_port(struct hermon_dev *dev, u32 number)
{
	return &dev->ports[number - 1];
}

/* An Ethernet port is shown to the core, so that port numbers stay true, and is always down. */
static inline bool hermon_port_is_ib(const struct hermon_dev *dev, u32 number)
{
	return dev->caps.ports[number - 1].can_ib;
}

static inline struct hermon_slot *hermon_slot(const struct hermon_wq *wq, u32 n)
{
	return &wq->slots[n & wq->mask];
}

/* After a migration, later transitions must start from what was the alternate path. */
static inline void hermon_qp_use_alt_path(struct hermon_qp *qp)
{
	if (!READ_ONCE(qp->alt_port))
		return;
	WRITE_ONCE(qp->port, qp->alt_port);
	WRITE_ONCE(qp->sl, qp->alt_sl);
}

static inline struct hermon_cqe *hermon_cqe_at(const struct hermon_cq *cq, u32 n)
{
	return hermon_entry_at(cq->cqes.ring, n, cq->cqes.entries, cq->cqes.stride);
}

/* Send slots that stay empty, because the card reads that far ahead. */
static inline u32 hermon_sq_spare(u32 shift)
{
	return (HERMON_SQ_PREFETCH >> shift) + 1;
}

static inline u32 hermon_max_qp_wr(const struct hermon_dev *dev)
{
	return dev->caps.max_qp_wqes - hermon_sq_spare(HERMON_WQEBB_SHIFT);
}

/* Verbs have one limit for both sides. */
static inline u32 hermon_max_sge(const struct hermon_dev *dev)
{
	return min(dev->caps.max_sq_sge, dev->caps.max_rq_sge);
}

/* Half the MTTs: the largest aligned range there is, as firmware has the first few. */
static inline u64 hermon_max_mr_size(const struct hermon_dev *dev)
{
	return (u64)dev->profile.tables[HERMON_MTT].entries / 2 * PAGE_SIZE;
}

static inline bool hermon_has_lso(const struct hermon_dev *dev)
{
	/* The first silicon, revision A0, gets it wrong. */
	return dev->caps.max_lso_size && (dev->caps.flags & HERMON_CAP_BIG_LSO_HEADER) &&
	       dev->hw_rev != 0xa0;
}

/* Rights as an MPT states them. */
static inline u32 hermon_rights(int access)
{
	return HERMON_MPT_LOCAL_READ |
	       (access & IB_ACCESS_LOCAL_WRITE ? HERMON_MPT_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? HERMON_MPT_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? HERMON_MPT_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? HERMON_MPT_ATOMIC : 0);
}

/* ucontext.c */
int hermon_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata);
void hermon_dealloc_ucontext(struct ib_ucontext *ibucontext);
int hermon_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma);
bool hermon_clock_is_mappable(const struct hermon_dev *dev);
u32 hermon_uar_of(struct ib_udata *udata);
int hermon_udata_in(struct ib_udata *udata, void *request, size_t len);
int hermon_udata_out(struct ib_udata *udata, void *response, size_t len, size_t least);
int hermon_record_get(struct hermon_dev *dev, struct hermon_record *record, struct ib_udata *udata,
		      u64 addr, size_t len);
int hermon_record_read(const struct hermon_record *record, void *to, size_t len);
void hermon_record_put(struct hermon_dev *dev, struct hermon_record *record);

/* pd.c */
int hermon_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int hermon_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int hermon_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata);
int hermon_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata);

/* ah.c */
int hermon_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int hermon_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int hermon_destroy_ah(struct ib_ah *ibah, u32 flags);
void hermon_encode_av(const struct hermon_dev *dev, const struct rdma_ah_attr *attr,
		      struct hermon_av *av);
void hermon_decode_av(const struct hermon_av *av, struct rdma_ah_attr *attr);

/* mr.c */
struct ib_mr *hermon_get_dma_mr(struct ib_pd *pd, int access);
struct ib_mr *hermon_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 HERMON_WITH_DMAH(struct ib_udata *udata));
struct ib_mr *hermon_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata);
struct ib_mr *hermon_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages);
int hermon_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset);
int hermon_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);
int hermon_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata);
int hermon_dealloc_mw(struct ib_mw *ibmw);

/* cq_event.c */
void hermon_cq_init_events(struct hermon_cq *cq);
int hermon_cq_stop_events(struct ib_cq *ibcq);
void hermon_cq_cancel_work(struct hermon_cq *cq);

/* cq.c */
int hermon_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr, hermon_cq_args *args);
int hermon_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int hermon_modify_cq(struct ib_cq *ibcq, u16 count, u16 period);
int hermon_resize_cq(struct ib_cq *ibcq, hermon_cqe_count cqes, struct ib_udata *udata);
void hermon_cq_swap_rings(struct hermon_cq *cq);
void hermon_cq_add_qp(struct hermon_cq *cq, struct hermon_qp *qp);
void hermon_cq_purge(struct hermon_cq *cq, struct hermon_qp *qp);

/* Tells the card how far the consumer has read. Under the CQ's lock. */
static inline void hermon_cq_consumed(struct hermon_cq *cq)
{
	struct hermon_cq_db *record = cq->record.cpu;

	/* Reads of the entries must be over before the card may write them again. */
	virt_store_release(&record->set_ci, cpu_to_be32(cq->cqes.consumer & HERMON_24BIT));
}

/* srq.c */
int hermon_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int hermon_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata);
int hermon_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int hermon_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);
bool hermon_srq_release(struct hermon_srq *srq, u32 index, u64 *wr_id);

/* qp_event.c */
void hermon_qp_init_events(struct hermon_qp *qp);
void hermon_qp_await(struct hermon_qp *qp, enum hermon_event type, bool awaited);

/* qp.c */
int hermon_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int hermon_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);
void hermon_qp_prepare(struct hermon_qp *qp);
void hermon_qp_reset(struct hermon_qp *qp);
int hermon_set_link(struct hermon_qp *qp, bool up);

/* qp_modify.c */
int hermon_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);
int hermon_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init);

/* mcast.c */
int hermon_mcast_init(struct hermon_dev *dev);
void hermon_mcast_cleanup(struct hermon_dev *dev);
int hermon_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int hermon_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

/* port.c */
int hermon_ports_init(struct hermon_dev *dev);
void hermon_ports_cleanup(struct hermon_dev *dev);
int hermon_query_port(struct ib_device *ibdev, u32 number, struct ib_port_attr *attr);
int hermon_modify_port(struct ib_device *ibdev, u32 number, int mask, struct ib_port_modify *attr);
int hermon_query_gid(struct ib_device *ibdev, u32 number, int index, union ib_gid *gid);
int hermon_query_pkey(struct ib_device *ibdev, u32 number, u16 index, u16 *pkey);
int hermon_smp_get(struct hermon_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data,
		   size_t len);
void hermon_port_changed(struct hermon_dev *dev, u32 number, u8 attribute, u32 changed,
			 const u8 *sl2vl);
void hermon_announce(struct hermon_dev *dev, u32 number, enum ib_event_type type);
void hermon_set_announcing(struct hermon_dev *dev, bool on);

/* post.c and post_sqp.c */
int hermon_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);
int hermon_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);
int hermon_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);
int hermon_special_headers(struct hermon_qp *qp, const struct ib_ud_wr *wr,
			   struct hermon_special *out);

/* poll.c */
int hermon_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc);
int hermon_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

/* trap.c */
extern struct ib_client hermon_trap_client;
void hermon_forward_trap(struct hermon_port *port, u32 qpn, const struct ib_mad *trap);

/* mad.c */
int hermon_process_mad(struct ib_device *ibdev, int flags, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index);
int hermon_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr);

/* sysfs.c */
extern const struct attribute_group hermon_device_group;
extern const struct attribute_group *hermon_pci_groups[];
int hermon_sysfs_add(struct hermon_dev *dev);
void hermon_sysfs_remove(struct hermon_dev *dev);

/* stats.c */
extern const struct ib_device_ops hermon_stats_ops;

/* restrack.c */
extern const struct ib_device_ops hermon_restrack_ops;

/* health.c */
int hermon_health_start(struct hermon_dev *dev);
void hermon_health_stop(struct hermon_dev *dev);

/* netns.c */
extern struct ib_client hermon_netns_client;
struct net *hermon_restore_namespace(struct hermon_dev *dev);

/* verbs.c */
int hermon_register(struct hermon_dev *dev);
void hermon_unregister(struct hermon_dev *dev);

/* device.c. The caller holds devlink's lock. */
int hermon_device_start(struct hermon_card *card);
void hermon_device_stop(struct hermon_card *card);

/* recovery.c */
extern const struct pci_error_handlers hermon_pci_error_handlers;
extern const struct dev_pm_ops hermon_pm_ops;
int hermon_recovery_init(struct hermon_card *card);
void hermon_recovery_enable(struct hermon_card *card);
void hermon_recovery_disable(struct hermon_card *card);
void hermon_recovery_cleanup(struct hermon_card *card);
void hermon_recovery_forget(struct hermon_card *card);

/* devlink.c */
struct hermon_card *hermon_card_alloc(struct pci_dev *pdev);
void hermon_card_free(struct hermon_card *card);

#endif
