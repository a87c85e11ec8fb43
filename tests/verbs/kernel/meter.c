// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the benchmarks measure with. Under "tools/lab run --icount" the cycle
 * counter counts instructions. Fences are counted by a kprobe on each.
 */
#include <linux/debugfs.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/kprobes.h>
#include <linux/pci.h>
#include <linux/tracepoint.h>

#include "meter.h"

#define MAX_FENCES	512

u64 kv_fences;
struct kv_cost kv_interrupts;

static struct kprobe probes[MAX_FENCES];
static unsigned int num_probes;

static int count_fence(struct kprobe *probe, struct pt_regs *regs)
{
	kv_fences++;
	return 0;
}

/* Each write names one instruction: "MODULE:FUNCTION OFFSET". */
static ssize_t add_fence(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	struct kprobe *probe = &probes[num_probes];
	char *text, *offset;
	int err;

	if (num_probes == MAX_FENCES || len > KSYM_NAME_LEN)
		return -ENOSPC;
	text = memdup_user_nul(buf, len);
	if (IS_ERR(text))
		return PTR_ERR(text);
	offset = text;
	*probe = (struct kprobe) { .pre_handler = count_fence };
	probe->symbol_name = strsep(&offset, " ");
	err = kstrtouint(offset ?: "", 0, &probe->offset) ?: register_kprobe(probe);
	if (err)
		kfree(text);
	num_probes += !err;
	return err ?: len;
}

static const struct file_operations fence_fops = { .owner = THIS_MODULE, .write = add_fence };

/* Less what reading the counter costs. */
static u64 net_instructions(const struct kv_cost *cost)
{
	struct kv_cost idle = {};

	KV_MEASURE(&idle, 1, barrier());
	return cost->instructions - cost->calls * idle.instructions;
}

void kv_report(const struct kv_cost *cost, const char *verb, const char *variant, int batch)
{
	kv_figure("%s/%s/%d %llu %llu %u\n", verb, variant, batch, net_instructions(cost),
		  cost->fences, cost->items);
}

static irq_handler_t real_handler;

static irqreturn_t timed_handler(int irq, void *data)
{
	irq_handler_t handler = real_handler;
	irqreturn_t result;

	KV_MEASURE(&kv_interrupts, 1, result = handler(irq, data));
	return result;
}

static void set_handlers(struct kv_card *card, bool timed)
{
	struct pci_dev *pdev = to_pci_dev(card->dev->dma_device);
	int vector, irq;

	/* The first vector is for commands. */
	for (vector = 1; (irq = pci_irq_vector(pdev, vector)) > 0; vector++) {
		struct irqaction *action = irq_data_to_desc(irq_get_irq_data(irq))->action;

		if (action && timed)
			real_handler = action->handler;
		if (action)
			WRITE_ONCE(action->handler, timed ? timed_handler : real_handler);
		synchronize_irq(irq);
	}
}

/* A driver may leave an event to a softirq: mlx4 to a tasklet, and ib_hermon to irq_poll. */
static bool is_for_drivers(unsigned int softirq)
{
	return softirq == TASKLET_SOFTIRQ || softirq == IRQ_POLL_SOFTIRQ;
}

/* One is enough, since --icount allows only one CPU. */
static struct kv_cost at_softirq_entry;

static void softirq_begins(void *unused, unsigned int softirq)
{
	at_softirq_entry.fences = kv_fences;
	at_softirq_entry.instructions = get_cycles();
}

static void softirq_ends(void *unused, unsigned int softirq)
{
	u64 end = get_cycles();
	unsigned long flags;

	if (!is_for_drivers(softirq))
		return;
	local_irq_save(flags);
	kv_interrupts.instructions += end - at_softirq_entry.instructions;
	kv_interrupts.fences += kv_fences - at_softirq_entry.fences;
	local_irq_restore(flags);
}

static struct tracepoint *softirq_entry, *softirq_exit;

/* The kernel does not export these two. */
static void note_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "softirq_entry"))
		softirq_entry = tracepoint;
	if (!strcmp(tracepoint->name, "softirq_exit"))
		softirq_exit = tracepoint;
}

static int start_timing(struct kv_card *card)
{
	int err;

	for_each_kernel_tracepoint(note_tracepoint, NULL);
	if (!card->dev || !softirq_entry || !softirq_exit)
		return -ENODEV;
	/* This fails if the interrupts are being timed already. */
	err = tracepoint_probe_register(softirq_entry, softirq_begins, NULL);
	if (err)
		return err;
	err = tracepoint_probe_register(softirq_exit, softirq_ends, NULL);
	if (err) {
		tracepoint_probe_unregister(softirq_entry, softirq_begins, NULL);
		return err;
	}
	kv_interrupts = (struct kv_cost) {};
	set_handlers(card, true);
	return 0;
}

static int stop_timing(void *card)
{
	set_handlers(card, false);
	tracepoint_probe_unregister(softirq_exit, softirq_ends, NULL);
	tracepoint_probe_unregister(softirq_entry, softirq_begins, NULL);
	return 0;
}

/*
 * Until the case ends, the handlers of the card's completion vectors add to
 * kv_interrupts, and so do the softirqs that they may raise.
 */
void kv_time_interrupts(struct kv_card *card)
{
	kv_ok(start_timing(card));
	kv_own(card, stop_timing);
}

/* The same for a process, on card A, for as long as it has the file "interrupts" open. */
static int interrupts_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%llu %llu %u\n", net_instructions(&kv_interrupts), kv_interrupts.fences,
		   kv_interrupts.items);
	return 0;
}

static int interrupts_open(struct inode *inode, struct file *file)
{
	int err = start_timing(&kv_a);

	if (err)
		return err;
	err = single_open(file, interrupts_show, NULL);
	if (err)
		stop_timing(&kv_a);
	return err;
}

static int interrupts_release(struct inode *inode, struct file *file)
{
	stop_timing(&kv_a);
	return single_release(inode, file);
}

static const struct file_operations interrupts_fops = {
	.owner = THIS_MODULE,
	.open = interrupts_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = interrupts_release,
};

void kv_meter_init(struct dentry *dir)
{
	debugfs_create_file("fences", 0200, dir, NULL, &fence_fops);
	debugfs_create_file("interrupts", 0400, dir, NULL, &interrupts_fops);
}

void kv_meter_exit(void)
{
	while (num_probes--) {
		unregister_kprobe(&probes[num_probes]);
		kfree(probes[num_probes].symbol_name);
	}
	tracepoint_synchronize_unregister();
}
