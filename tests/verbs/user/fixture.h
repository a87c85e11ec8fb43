/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What every case starts with. A case runs in a process of its own, with card
 * A open as @a and card B as @b. It ends at its first failure, and leaves
 * freeing to the exit of that process.
 */
#ifndef VERBS_FIXTURE_H
#define VERBS_FIXTURE_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define KIB		1024UL
#define MIB		(1024 * KIB)
#define PAGE		(4 * KIB)
#define HUGE_PAGE	(2 * MIB)

#define BUF_SIZE	MIB
#define CQ_SIZE		1023
#define QUEUE_DEPTH	64
#define MAX_PIECES	64
#define GRH_SIZE	40
#define QKEY		0x1234abcd
#define ROUTE_HOP_LIMIT	64	/* ib_core gives a connected RoCE QP the route's, always */
#define PATIENCE	60	/* seconds that anything may take on a busy host */

#define REMOTE_ACCESS	(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_ATOMIC)
#define FULL_ACCESS	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND | REMOTE_ACCESS)

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

struct test_case {
	const char *name;
	void (*run)(long arg);
	long arg;
	bool hermon_only;
	bool maps_clock;
	const char *not_on_roce;	/* why a RoCE port skips the case */
};

#define NEEDS_LIDS	.not_on_roce = "RoCE has no LIDs"
#define NEEDS_PKEYS	.not_on_roce = "RoCE has only the default P_Key"
#define NEEDS_SM	.not_on_roce = "RoCE has no SM"
#define NEEDS_MIGRATION	.not_on_roce = "RoCE has no path migration"

/* One context on a card. */
struct side {
	struct ibv_context *ctx;
	struct ibv_device_attr limits;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;

	/* The memory that requests use, and its address and keys as the card knows them. */
	u8 *buf;
	u64 iova;
	u32 lkey, rkey;
};

/* A QP, and the attributes that it is to get. */
struct end {
	struct side *side;
	struct ibv_qp_init_attr_ex init;
	struct ibv_qp_attr attr;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_srq *srq;
};

struct pair {
	struct end tx, rx;
};

extern struct side *a, *b;
extern bool on_hermon;
/* The RoCE version that the cases use, or 0 if port 1 is InfiniBand. */
extern int roce_version;
/* Bytes that the case has seen arrive from the other card. The ports must have counted them. */
extern u64 bytes_crossed;

/* Each list of cases ends with an empty one. */
extern const struct test_case transfer_cases[], atomic_cases[], srq_cases[], xrc_cases[];
extern const struct test_case region_cases[], window_cases[], cq_cases[], timestamp_cases[];
extern const struct test_case state_cases[], error_cases[], event_cases[], address_cases[];
extern const struct test_case cable_cases[], subnet_cases[], multicast_cases[], loss_cases[];
extern const struct test_case size_cases[], variant_cases[], count_cases[], cost_cases[];
extern const struct test_case usage_cases[], pressure_cases[], careless_cases[], race_cases[];
extern const struct test_case bench_cases[], fragment_cases[], flood_cases[], roce_cases[];
extern const struct test_case vlan_cases[], gid_cases[];

/* check.c */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *fmt, ...);
/* Sets a text for any later failure to print, such as a loop's position. */
__attribute__((format(printf, 1, 2))) void note(const char *fmt, ...);
void check_equal(long long got, long long wanted, const char *what);
void *check_made(void *object, const char *what);
void check_refused(const void *object, int error, const char *what);
void expect_same(const void *got, const void *wanted, size_t len);
void expect_crossed(const void *got, const void *wanted, size_t len);
double now(void);
bool be_patient(double start, const char *what);
u64 random_number(void);
void scramble(void *buf, size_t len);

#define require(condition)	((condition) ? (void)0 : fail("false: %s", #condition))
#define require_eq(got, wanted)	check_equal(got, wanted, #got)
#define succeeds(call)		check_equal(call, 0, #call)
#define made(call)		((typeof(call))check_made(call, #call))
#define refused(call, error)	check_refused(call, error, #call)
#define wait_until(condition) \
	for (double since = now(); !(condition) && be_patient(since, #condition);)

/* machine.c */
__attribute__((format(printf, 1, 2))) void shell(const char *fmt, ...);
__attribute__((format(printf, 2, 3))) u64 device_number(struct side *side, const char *fmt, ...);
void provoked(const char *violation);
u64 labelled_number(FILE *file, const char *label);
u64 pinned_kib(void);
void *map_memory(size_t len);
u8 *map_huge(size_t len);

/* side.c */
struct side *open_side(struct ibv_device *device);
struct side *second_context(struct side *side);
void use_region(struct side *side, struct ibv_mr *mr);
struct ibv_mr *new_region(struct side *side, size_t len, int access);
struct ibv_cq *new_cq(struct side *side, int entries);
struct ibv_srq *new_srq(struct side *side, u32 wrs, u32 sges);
struct ibv_port_attr port_of(struct side *side, int port);
struct ibv_gid_entry gid_of(struct side *side, int port);
bool over_ipv4(void);
void expect_cq_event(struct side *side, struct ibv_cq *cq);
void expect_no_cq_event(struct side *side);
void expect_event(struct side *side, enum ibv_event_type type, void *object);
void expect_port_events(struct side *side, int port, u32 types);
void expect_no_event(struct side *side);

/* pair.c */
void aim(struct end *end, int port, struct side *peer, int peer_port);
struct pair *plan_between(struct side *from, struct side *to, enum ibv_qp_type type);
struct pair *plan(enum ibv_qp_type type);
void share_receives(struct end *end, struct ibv_srq *srq);
void add_grh(struct end *end, struct side *peer);
void create_qps(struct pair *p);
int try_step(struct end *end, enum ibv_qp_state state);
void raise_to(struct end *end, enum ibv_qp_state state);
void modify(struct end *end, enum ibv_qp_state state, int mask);
struct ibv_qp_attr query(struct end *end);
struct pair *join(struct pair *p);
struct pair *joined(enum ibv_qp_type type);
struct pair *reversed(struct pair *p);

/* work.c */
struct ibv_sge piece(struct side *side, size_t offset, u32 len);
struct ibv_send_wr *request(struct pair *p, enum ibv_wr_opcode op, size_t offset, u32 len);
void post(struct pair *p, struct ibv_send_wr *wr);
int try_receive(struct end *end, u64 id, struct ibv_sge *list, int pieces);
void post_receive(struct end *end, size_t offset, u32 len);
struct ibv_wc next_wc(struct ibv_cq *cq);
struct ibv_wc expect_wc(struct end *end, u64 id, enum ibv_wc_status status);
struct ibv_wc perform(struct pair *p, struct ibv_send_wr *wr, enum ibv_wc_status status);
void post_behind_read(struct pair *p, u32 len, struct ibv_send_wr *wr);
void expect_no_wc(struct end *end);
void expect_access(enum ibv_wr_opcode op, u64 addr, u32 rkey, enum ibv_wc_status status);
void settle(void);

/* raw.c: each returns an errno. */
struct queue_memory {
	u64 buf, db;
};

int raw_create_cq(struct queue_memory at, u32 entries);
int raw_create_qp(struct queue_memory at, u32 receives, u32 sges, u8 log_sends, u8 log_stride);
int raw_create_srq(struct queue_memory at);
int raw_destroy_cq(u32 handle);

/* exchange.c */
struct ibv_wc exchange_list(struct pair *p, enum ibv_wr_opcode op, u32 len, int pieces, int flags);
struct ibv_wc exchange(struct pair *p, enum ibv_wr_opcode op, u32 len);
void exchange_all(struct pair *p, u32 len);

/* addresses.c */
void expect_route(const struct ibv_grh *grh, union ibv_gid source, union ibv_gid destination);

/* cables.c */
void arm_migration(struct pair *p, u16 lid);
void migrate(struct end *end);
void expect_on_alternate(struct pair *p);

/* multicast.c */
int try_attach(struct ibv_qp *qp, u32 group);
int try_detach(struct ibv_qp *qp, u32 group);
void expect_member(struct pair *p, u32 group);

/* Cases that more than one list has. */
void resize_under_traffic(long unused);
void entries_have_size(long bytes);
void fill_cq(long entries);

#endif
