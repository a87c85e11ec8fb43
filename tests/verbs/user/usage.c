// SPDX-License-Identifier: GPL-2.0-only
/* The files under usage/ and limits/ in sysfs, against what a process really does and gets. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fixture.h"

#define SLICE	(64 * PAGE)

/* What hold_everything() adds to each file. Queue buffers take MTTs too, so that is a minimum. */
static const struct {
	const char *name;
	u64 more;
	bool or_more;
} files[] = {
	{ "cur_pd", 1 }, { "cur_cq", 2 }, { "cur_srq", 1 }, { "cur_qp", 3 }, { "cur_mr", 2 },
	{ "cur_mw", 2 }, { "cur_fast_reg_mr", 0 }, { "cur_eq", 0 },
	{ "cur_mcast_grp", 2 }, { "cur_qp_attached_mcast_grp", 3 },
	{ "registered_bytes", BUF_SIZE + 5 * PAGE + 1 },
	{ "cur_mtt", 6, true },
};

static void hold_everything(struct ibv_device *device)
{
	struct side *side = open_side(device);
	struct pair *p = join(plan_between(side, side, IBV_QPT_UD));
	struct ibv_mr *mr = new_region(side, PAGE, FULL_ACCESS);
	struct ibv_qp *third = made(ibv_create_qp_ex(side->ctx, &p->tx.init));

	succeeds(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, map_memory(6 * PAGE),
			      5 * PAGE + 1, 0));
	new_cq(side, 1);
	new_srq(side, 1, 1);
	made(ibv_alloc_mw(side->pd, IBV_MW_TYPE_1));
	made(ibv_alloc_mw(side->pd, IBV_MW_TYPE_2));
	succeeds(try_attach(p->tx.qp, 1));
	succeeds(try_attach(p->rx.qp, 1));
	succeeds(try_attach(third, 2));
}

static void counts_survive_a_kill(long unused)
{
	u64 before[ARRAY_SIZE(files)], value;
	pid_t child;
	int status;

	for (int i = 0; i < ARRAY_SIZE(files); i++)
		before[i] = device_number(b, "usage/%s", files[i].name);
	child = fork();
	if (!child) {
		hold_everything(b->ctx->device);
		raise(SIGSTOP);
	}
	require(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		value = device_number(b, "usage/%s", files[i].name) - before[i];
		if (value != files[i].more && !(files[i].or_more && value > files[i].more)) {
			kill(child, SIGKILL);
			fail("%s rose by %lu, not %lu", files[i].name, value, files[i].more);
		}
	}
	kill(child, SIGKILL);
	require_eq(waitpid(child, &status, 0), child);
	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		note("%s after the kill", files[i].name);
		require_eq(device_number(b, "usage/%s", files[i].name), before[i]);
	}
}

static void most_inline_data(long type)
{
	u32 limit = device_number(a, "limits/max_inline_data");
	struct pair *p = plan(type);

	p->tx.init.cap.max_inline_data = limit;
	exchange_list(join(p), IBV_WR_SEND_WITH_IMM, limit, 1, IBV_SEND_INLINE);
}

/* One page over and over, so that no two are neighbours and each takes an MTT. */
static u8 *scattered_memory(size_t len)
{
	u8 *buf = map_memory(len);
	int fd = memfd_create("pages", 0);

	succeeds(ftruncate(fd, PAGE));
	for (size_t at = 0; at < len; at += PAGE)
		made(mmap(buf + at, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0));
	return buf;
}

static void twice_ram(long unused)
{
	const size_t size = 128 * MIB;
	u64 ram = (u64)sysconf(_SC_PHYS_PAGES) * PAGE, start, mtts;
	u8 *buf = map_memory(size);
	struct ibv_mr *mr = NULL;

	start = device_number(b, "usage/registered_bytes");
	mtts = device_number(b, "usage/cur_mtt");
	for (u64 sum = 0; sum < 2 * ram; sum += size)
		mr = made(ibv_reg_mr(b->pd, buf, size, FULL_ACCESS));
	require(device_number(b, "usage/registered_bytes") - start >= 2 * ram);
	require(device_number(b, "usage/cur_mtt") - mtts >= 2 * ram / PAGE);
	use_region(b, mr);
	b->buf += size - BUF_SIZE;
	b->iova += size - BUF_SIZE;
	exchange_all(joined(IBV_QPT_RC), 10000);
}

const struct test_case usage_cases[] = {
	{ "live counts rise, and return after kill -9", counts_survive_a_kill,
	  .hermon_only = true },
	{ "RC: max_inline_data", most_inline_data, IBV_QPT_RC, .hermon_only = true },
	{ "UD: max_inline_data", most_inline_data, IBV_QPT_UD, .hermon_only = true },
	{ "twice the machine's RAM can be registered", twice_ram, .hermon_only = true },
	{}
};

/* A reading also makes poll() wait for the next change. */
static int read_pressure(int fd)
{
	char text[16] = "";

	require(pread(fd, text, sizeof(text) - 1, 0) > 0);
	return atoi(text);
}

static bool is_woken(int fd, int seconds)
{
	return poll(&(struct pollfd) { .fd = fd, .events = POLLPRI }, 1, seconds * 1000) > 0;
}

static int open_pressure(void)
{
	char path[2 * IBV_SYSFS_PATH_MAX];

	sprintf(path, "%s/usage/reg_pressure", b->ctx->device->ibdev_path);
	return open(path, O_RDONLY);
}

/* Another process, asleep in poll() from the start, however long the tables take to fill. */
static pid_t start_watcher(void)
{
	int fd = open_pressure();
	pid_t child;

	require(read_pressure(fd) < 90);
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(!is_woken(fd, -1));
	}
	return child;
}

/* Card B must have small tables. Large regions run it out of MTTs, and small ones of keys. */
static void under_pressure(long size)
{
	const char *used = size == SLICE ? "usage/cur_mtt" : "usage/cur_mr";
	u64 limit = device_number(b, size == SLICE ? "limits/max_mtt" : "limits/max_mr");
	struct ibv_mr **regions = made(calloc(b->limits.max_mr + 1, sizeof(*regions)));
	int fd = open_pressure(), count = 0, pressure = read_pressure(fd), status;
	struct pair *p = joined(IBV_QPT_RC);
	u8 *buf = scattered_memory(size);
	pid_t watcher = start_watcher();

	while ((regions[count] = ibv_reg_mr(b->pd, buf, size, FULL_ACCESS))) {
		bool woken = is_woken(fd, 0), was_high = pressure >= 90;

		pressure = read_pressure(fd);
		note("%d regions, at %d%%", ++count, pressure);
		require_eq(woken, !was_high && pressure >= 90);
	}
	require_eq(errno, ENOMEM);
	require_eq(pressure, 100 * device_number(b, "%s", used) / limit);
	require(pressure >= 98);
	require(size != SLICE || device_number(b, "usage/largest_free_mtt") < SLICE / PAGE);
	wait_until(waitpid(watcher, &status, WNOHANG) == watcher);
	require_eq(status, 0);

	succeeds(ibv_dereg_mr(regions[count / 2]));
	require(device_number(b, "usage/largest_free_mtt") >= size / PAGE);
	regions[count / 2] = made(ibv_reg_mr(b->pd, buf, size, FULL_ACCESS));
	use_region(b, regions[count / 2]);
	exchange_all(p, 1000);

	while (!is_woken(fd, 0)) {
		require(read_pressure(fd) >= 90);
		succeeds(ibv_dereg_mr(regions[--count]));
	}
	require(read_pressure(fd) < 90);
}

const struct test_case pressure_cases[] = {
	{ "MTTs run out: poll() wakes, ENOMEM, and room again", under_pressure, SLICE,
	  .hermon_only = true },
	{ "keys run out: poll() wakes, ENOMEM, and room again", under_pressure, PAGE,
	  .hermon_only = true },
	{}
};
