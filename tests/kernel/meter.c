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

void kv_meter_init(struct dentry *dir)
{
	debugfs_create_file("fences", 0200, dir, NULL, &fence_fops);
}

void kv_meter_exit(void)
{
	while (num_probes--) {
		unregister_kprobe(&probes[num_probes]);
		kfree(probes[num_probes].symbol_name);
	}
}

void kv_report(const struct kv_cost *cost, const char *verb, const char *variant, int batch)
{
	struct kv_cost idle = {};

	KV_MEASURE(&idle, 1, barrier());
	kv_figure("%s/%s/%d %llu %llu %u\n", verb, variant, batch,
		  cost->instructions - cost->calls * idle.instructions, cost->fences, cost->items);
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

static int restore_handlers(void *card)
{
	set_handlers(card, false);
	return 0;
}

/* Until the case ends, the handlers of the card's completion vectors add to kv_interrupts. */
void kv_time_interrupts(struct kv_card *card)
{
	kv_interrupts = (struct kv_cost) {};
	set_handlers(card, true);
	kv_own(card, restore_handlers);
}
