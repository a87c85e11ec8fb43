// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each case is a file in debugfs, kverbs/TOPIC/CASE, and reading it runs the case.
 * The benchmarks are kbench/CASE. A file's content is TAP:
 *
 *   ok 1 - CASE
 *   # 4096 bytes went from A to B
 *   # a benchmark's figures
 *   1..1
 *
 * After "not ok", the comments say what has failed.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/seq_buf.h>
#include <linux/stacktrace.h>

#include "meter.h"

#define PATIENCE	(30 * HZ)
#define SETTLE_MS	20

static char *a = "", *b = "";
module_param(a, charp, 0444);
MODULE_PARM_DESC(a, "name of the first RDMA device");
module_param(b, charp, 0444);
MODULE_PARM_DESC(b, "name of the second RDMA device");
unsigned int kv_roce;
module_param_named(roce, kv_roce, uint, 0444);
MODULE_PARM_DESC(roce, "RoCE version, 1 or 2, if the ports are Ethernet");

static const struct {
	const char *name;
	const struct kv_case *cases;
} topics[] = {
	{ "transfer", kv_transfer_cases },
	{ "ring", kv_ring_cases },
	{ "srq", kv_srq_cases },
	{ "atomic", kv_atomic_cases },
	{ "mr", kv_mr_cases },
	{ "cq", kv_cq_cases },
	{ "state", kv_state_cases },
	{ "datagram", kv_datagram_cases },
	{ "error", kv_error_cases },
	{ "drain", kv_drain_cases },
	{ "limit", kv_limit_cases },
};

/* Held while a case runs, so that its devices stay. */
static DEFINE_MUTEX(case_lock);
static DECLARE_COMPLETION(case_ended);
static char failure_text[2048], figure_text[1024];
static struct seq_buf failures, figures;
static struct dentry *root, *bench_root;

void kv_note_failure(const char *format, ...)
{
	unsigned long callers[6];
	struct va_format message;
	unsigned int count, i;
	va_list args;

	va_start(args, format);
	message = (struct va_format) { format, &args };
	seq_buf_printf(&failures, "%pV\n", &message);
	va_end(args);

	count = stack_trace_save(callers, ARRAY_SIZE(callers), 1);
	for (i = 0; i < count; i++)
		seq_buf_printf(&failures, "  from %pS\n", (void *)callers[i]);
}

void kv_figure(const char *format, ...)
{
	struct va_format line;
	va_list args;

	va_start(args, format);
	line = (struct va_format) { format, &args };
	seq_buf_printf(&figures, "%pV", &line);
	va_end(args);
}

void kv_abort(void)
{
	kthread_complete_and_exit(&case_ended, 0);
}

void kv_pause(unsigned long since, const char *what)
{
	if (time_after(jiffies, since + PATIENCE))
		kv_fail("gave up waiting for %s", what);
	usleep_range(50, 200);
}

/* Call this before checking that something has not happened. A slow machine may hide a failure. */
void kv_settle(void)
{
	msleep(SETTLE_MS);
}

static int case_thread(void *data)
{
	const struct kv_case *c = data;

	kv_assert(kv_a.dev && kv_b.dev);
	kv_set_up();
	if (c->run)
		c->run();
	else
		c->run_on(c->type);
	kv_check_leftovers();
	kv_abort();
}

static void show_as_comments(struct seq_file *file, const char *text)
{
	while (*text) {
		int len = strcspn(text, "\n");

		seq_printf(file, "# %.*s\n", len, text);
		text += len + !!text[len];
	}
}

static void show_result(struct seq_file *file, const struct kv_case *c)
{
	if (seq_buf_used(&failures)) {
		seq_printf(file, "not ok 1 - %s\n", c->name);
		show_as_comments(file, seq_buf_str(&failures));
	} else {
		seq_printf(file, "ok 1 - %s\n# %llu bytes went from A to B\n", c->name, kv_crossed);
		show_as_comments(file, seq_buf_str(&figures));
	}
	seq_puts(file, "1..1\n");
}

static int case_show(struct seq_file *file, void *unused)
{
	struct task_struct *thread;

	mutex_lock(&case_lock);
	seq_buf_init(&failures, failure_text, sizeof(failure_text));
	seq_buf_init(&figures, figure_text, sizeof(figure_text));
	thread = kthread_create(case_thread, file->private, KBUILD_MODNAME);
	if (!IS_ERR(thread)) {
#ifdef CONFIG_FAULT_INJECTION
		thread->fail_nth = xchg(&current->fail_nth, 0);
#endif
		wake_up_process(thread);
		wait_for_completion(&case_ended);
		kv_tear_down();
		show_result(file, file->private);
	}
	mutex_unlock(&case_lock);
	return PTR_ERR_OR_ZERO(thread);
}
DEFINE_SHOW_ATTRIBUTE(case);

static void set_device(struct kv_card *card, struct ib_device *dev)
{
	mutex_lock(&case_lock);
	card->dev = dev;
	mutex_unlock(&case_lock);
}

static struct ib_client client;

/* ib_core offers a client only the devices that have every mandatory op. */
static int add_device(struct ib_device *dev)
{
	const char *name = dev_name(&dev->dev);
	struct kv_card *card = !strcmp(name, a) ? &kv_a : !strcmp(name, b) ? &kv_b : NULL;

	if (!card)
		return -EOPNOTSUPP;
	ib_set_client_data(dev, &client, card);
	set_device(card, dev);
	return 0;
}

static void remove_device(struct ib_device *dev, void *card)
{
	set_device(card, NULL);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static void add_cases(struct dentry *dir, const struct kv_case *c)
{
	for (; c->name; c++)
		debugfs_create_file(c->name, 0400, dir, (void *)c, &case_fops);
}

static int __init kverbs_init(void)
{
	int err, i;

	kv_a.noise = kvmalloc(2 * KV_BUF_SIZE, GFP_KERNEL);
	if (!kv_a.noise)
		return -ENOMEM;
	kv_b.noise = kv_a.noise + KV_BUF_SIZE;
	get_random_bytes(kv_a.noise, 2 * KV_BUF_SIZE);

	err = ib_register_client(&client);
	if (err) {
		kvfree(kv_a.noise);
		return err;
	}

	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(topics); i++)
		add_cases(debugfs_create_dir(topics[i].name, root), topics[i].cases);
	if (kv_roce)
		add_cases(debugfs_create_dir("roce", root), kv_roce_cases);
	bench_root = debugfs_create_dir("kbench", NULL);
	add_cases(bench_root, kv_bench_cases);
	kv_meter_init(bench_root);
	return 0;
}

static void __exit kverbs_exit(void)
{
	debugfs_remove(root);
	debugfs_remove(bench_root);
	kv_meter_exit();
	ib_unregister_client(&client);
	kvfree(kv_a.noise);
}

module_init(kverbs_init);
module_exit(kverbs_exit);
MODULE_DESCRIPTION("Tests of kernel verbs between two RDMA devices");
MODULE_LICENSE("GPL");
