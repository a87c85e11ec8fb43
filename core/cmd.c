// SPDX-License-Identifier: GPL-2.0-only
/*
 * The command register. Until their EQ exists, commands run one at a time
 * and are polled; then several run at once and complete by event.
 *
 * Each slot owns its mailboxes, and callers' data is copied. So a command
 * never allocates, and late DMA for one that timed out lands nowhere harmful.
 */
#include <linux/iopoll.h>

#include "core/device.h"
#include "core/trace.h"

#define TIMEOUT_MS		60000
#define HCR_SPIN_US		100
#define HCR_POLL_US		100
/* How soon a waiting command notices that the card has died. */
#define DEATH_POLL		(HZ / 10)

const char *hermon_cmd_name(enum hermon_command op)
{
#define NAME(name, value)	op == (value) ? #name :
	return HERMON_COMMANDS(NAME) "an unknown command";
}

const char *hermon_status_text(enum hermon_status status)
{
#define TEXT(name, value, text)	status == (value) ? #name ", " text :
	return HERMON_STATUSES(TEXT) "unknown status";
}

static int status_errno(enum hermon_status status)
{
	switch (status) {
	case HERMON_STAT_OK:
		return 0;
	case HERMON_STAT_BAD_OP:
		return -EOPNOTSUPP;
	case HERMON_STAT_BAD_PARAM:
	case HERMON_STAT_BAD_QP_STATE:
	case HERMON_STAT_BAD_RES_STATE:
	case HERMON_STAT_MAD_DROPPED:
		return -EINVAL;
	case HERMON_STAT_BUSY:
	case HERMON_STAT_HAS_WINDOWS:
		return -EBUSY;
	case HERMON_STAT_OVER_LIMIT:
	case HERMON_STAT_TOO_SMALL:
		return -ENOSPC;
	default:
		return -EIO;
	}
}

static unsigned int timeout_ms(const struct hermon_cmd *cmd)
{
	return cmd->timeout_ms ?: TIMEOUT_MS;
}

static bool hcr_is_free(const struct hermon_cmdif *cmdif, u32 ctrl)
{
	/* The toggle tells "done" from "not yet seen", since go reads 0 in both. */
	return !(ctrl & HERMON_HCR_GO) && !!(ctrl & HERMON_HCR_TOGGLE) == cmdif->toggle;
}

static bool hcr_wait_is_over(const struct hermon_dev *dev, u32 ctrl)
{
	return hcr_is_free(&dev->cmd, ctrl) || ctrl == U32_MAX || hermon_is_dead(dev);
}

/* Returns the control word, or a negative errno. */
static s64 wait_for_hcr(struct hermon_dev *dev, const struct hermon_cmd *cmd)
{
	void __iomem *reg = dev->ctrl_bar + HERMON_REG_HCR + HERMON_HCR_CTRL;
	u32 ctrl;

	/* Firmware takes a command out of the register sooner than a sleep would end. */
	if (read_poll_timeout(hermon_read, ctrl, hcr_wait_is_over(dev, ctrl), 0, HCR_SPIN_US,
			      false, reg))
		read_poll_timeout(hermon_read, ctrl, hcr_wait_is_over(dev, ctrl), HCR_POLL_US,
				  timeout_ms(cmd) * USEC_PER_MSEC, false, reg);
	if (hcr_is_free(&dev->cmd, ctrl))
		return ctrl;
	hermon_kill(dev, "%s: %s", hermon_cmd_name(cmd->op),
		    ctrl == U32_MAX ? "it has left the bus" : "the command register stays busy");
	return -EIO;
}

static int post(struct hermon_dev *dev, const struct hermon_cmd_slot *slot,
		const struct hermon_cmd *cmd, bool event)
{
	void __iomem *hcr = dev->ctrl_bar + HERMON_REG_HCR;
	u64 in = cmd->in ? slot->in.bus : cmd->in_param;
	u64 out = cmd->out ? slot->out.bus : 0;
	u32 token = event ? slot->token : HERMON_HCR_TOKEN_POLLED;

	lockdep_assert_held(&dev->cmd.hcr_lock);
	if (hermon_is_dead(dev) || wait_for_hcr(dev, cmd) < 0)
		return -EIO;

	/* These writes follow the mailbox, and any ring or MTT that it names, by their barrier. */
	dev->cmd.toggle = !dev->cmd.toggle;
	hermon_write(upper_32_bits(in), hcr + HERMON_HCR_IN_HI);
	hermon_write(lower_32_bits(in), hcr + HERMON_HCR_IN_LO);
	hermon_write(cmd->in_mod, hcr + HERMON_HCR_IN_MOD);
	hermon_write(upper_32_bits(out), hcr + HERMON_HCR_OUT_HI);
	hermon_write(lower_32_bits(out), hcr + HERMON_HCR_OUT_LO);
	hermon_write(FIELD_PREP(HERMON_HCR_TOKEN_MASK, token), hcr + HERMON_HCR_TOKEN);
	hermon_write(HERMON_HCR_GO | FIELD_PREP(HERMON_HCR_EVENT, event) |
		     FIELD_PREP(HERMON_HCR_TOGGLE, dev->cmd.toggle) |
		     FIELD_PREP(HERMON_HCR_OP_MOD, cmd->op_mod) | cmd->op, hcr + HERMON_HCR_CTRL);
	return 0;
}

static int run_polled(struct hermon_dev *dev, struct hermon_cmd_slot *slot, struct hermon_cmd *cmd)
{
	void __iomem *hcr = dev->ctrl_bar + HERMON_REG_HCR;
	s64 ctrl;

	mutex_lock(&dev->cmd.hcr_lock);
	ctrl = post(dev, slot, cmd, false) ?: wait_for_hcr(dev, cmd);
	if (ctrl >= 0) {
		cmd->status = FIELD_GET(HERMON_HCR_STATUS, (u32)ctrl);
		cmd->out_param = (u64)hermon_read(hcr + HERMON_HCR_OUT_HI) << 32 |
				 hermon_read(hcr + HERMON_HCR_OUT_LO);
	}
	mutex_unlock(&dev->cmd.hcr_lock);
	return ctrl < 0 ? ctrl : 0;
}

void hermon_cmd_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u16 token = hermon_event_subject(eqe);
	struct hermon_cmd_slot *slot = &dev->cmd.slots[token % HERMON_CMD_SLOTS];
	unsigned long flags;
	bool awaited;

	spin_lock_irqsave(&dev->cmd.lock, flags);
	awaited = slot->cmd && slot->token == token;
	if (awaited) {
		slot->cmd->status = eqe->cmd.status;
		slot->cmd->out_param = (u64)be32_to_cpu(eqe->cmd.out_hi) << 32 |
				       be32_to_cpu(eqe->cmd.out_lo);
		slot->cmd = NULL;
		complete(&slot->done);
	}
	spin_unlock_irqrestore(&dev->cmd.lock, flags);
	if (!awaited)
		hermon_warn(dev, "ignoring the completion of no command, token %#x\n", token);
}

static void expect_event(struct hermon_dev *dev, struct hermon_cmd_slot *slot,
			 struct hermon_cmd *cmd)
{
	spin_lock_irq(&dev->cmd.lock);
	/* The low bits name the slot, and the rest tell this use from earlier ones. */
	slot->token += HERMON_CMD_SLOTS;
	slot->cmd = cmd;
	reinit_completion(&slot->done);
	spin_unlock_irq(&dev->cmd.lock);
}

static int run_by_event(struct hermon_dev *dev, struct hermon_cmd_slot *slot,
			struct hermon_cmd *cmd)
{
	unsigned long deadline;
	int err;

	expect_event(dev, slot, cmd);
	mutex_lock(&dev->cmd.hcr_lock);
	err = post(dev, slot, cmd, true);
	mutex_unlock(&dev->cmd.hcr_lock);

	deadline = jiffies + msecs_to_jiffies(timeout_ms(cmd));
	while (!err && !wait_for_completion_timeout(&slot->done, DEATH_POLL)) {
		if (time_after(jiffies, deadline) && cmd->may_time_out)
			err = -ETIMEDOUT;
		else if (time_after(jiffies, deadline))
			hermon_kill(dev, "no interrupt came to complete %s",
				    hermon_cmd_name(cmd->op));
		if (hermon_is_dead(dev))
			err = -EIO;
	}
	if (err)
		expect_event(dev, slot, NULL);
	return err;
}

static struct hermon_cmd_slot *take_slot(struct hermon_cmdif *cmdif)
{
	struct hermon_cmd_slot *slot = cmdif->slots;

	/* Whoever holds a slot gives it back within a command's timeout. */
	down(&cmdif->free_slots);
	spin_lock_irq(&cmdif->lock);
	while (slot->taken)
		slot++;
	slot->taken = true;
	spin_unlock_irq(&cmdif->lock);
	return slot;
}

static void give_slot(struct hermon_cmdif *cmdif, struct hermon_cmd_slot *slot)
{
	spin_lock_irq(&cmdif->lock);
	slot->taken = false;
	spin_unlock_irq(&cmdif->lock);
	up(&cmdif->free_slots);
}

/* Returns -EIO, and logs nothing more, once the card is dead. */
int hermon_cmd(struct hermon_dev *dev, struct hermon_cmd *cmd)
{
	struct hermon_cmd_slot *slot = take_slot(&dev->cmd);
	ktime_t start = ktime_get();
	int err;

	cmd->status = HERMON_STAT_OK;
	if (cmd->in)
		memcpy_and_pad(slot->in.cpu, HERMON_MAILBOX_SIZE, cmd->in, cmd->in_len, 0);
	if (cmd->out)
		memset(slot->out.cpu, 0, cmd->out_len);
	err = dev->cmd.events ? run_by_event(dev, slot, cmd) : run_polled(dev, slot, cmd);
	if (!err && !cmd->status && cmd->out)
		memcpy(cmd->out, slot->out.cpu, cmd->out_len);
	give_slot(&dev->cmd, slot);

	trace_hermon_cmd(dev, cmd, err, ktime_get() - start);
	atomic64_inc(&dev->cmd.given);
	if (err || cmd->status)
		atomic64_inc(&dev->cmd.failed);
	if (cmd->status && !cmd->quiet)
		hermon_warn(dev, "firmware %u.%u.%u refused %s for %#x: %s (%#x)\n",
			    dev->caps.fw_major, dev->caps.fw_minor, dev->caps.fw_subminor,
			    hermon_cmd_name(cmd->op), cmd->in_mod,
			    hermon_status_text(cmd->status), cmd->status);
	return err ?: status_errno(cmd->status);
}

/* For probe and removal, when nothing else gives commands. */
void hermon_cmd_use_events(struct hermon_dev *dev, bool on)
{
	dev->cmd.events = on;
	sema_init(&dev->cmd.free_slots,
		  on ? min_t(u32, dev->caps.max_commands, HERMON_CMD_SLOTS) : 1);
}

void hermon_cmd_cleanup(struct hermon_dev *dev)
{
	struct hermon_cmdif *cmdif = &dev->cmd;
	struct hermon_cmd_slot *slot;

	for (slot = cmdif->slots; slot < cmdif->slots + HERMON_CMD_SLOTS; slot++) {
		if (slot->in.cpu)
			dma_pool_free(cmdif->mailboxes, slot->in.cpu, slot->in.bus);
		if (slot->out.cpu)
			dma_pool_free(cmdif->mailboxes, slot->out.cpu, slot->out.bus);
	}
	dma_pool_destroy(cmdif->mailboxes);
}

int hermon_cmd_init(struct hermon_dev *dev)
{
	struct hermon_cmdif *cmdif = &dev->cmd;
	int i;

	spin_lock_init(&cmdif->lock);
	mutex_init(&cmdif->hcr_lock);
	hermon_cmd_use_events(dev, false);
	cmdif->mailboxes = dma_pool_create("hermon_mailbox", &dev->pdev->dev, HERMON_MAILBOX_SIZE,
					   HERMON_MAILBOX_SIZE, 0);
	if (!cmdif->mailboxes)
		return -ENOMEM;

	for (i = 0; i < HERMON_CMD_SLOTS; i++) {
		struct hermon_cmd_slot *slot = &cmdif->slots[i];

		init_completion(&slot->done);
		slot->token = i;
		slot->in.cpu = dma_pool_zalloc(cmdif->mailboxes, GFP_KERNEL, &slot->in.bus);
		slot->out.cpu = dma_pool_zalloc(cmdif->mailboxes, GFP_KERNEL, &slot->out.bus);
		if (!slot->in.cpu || !slot->out.cpu) {
			hermon_cmd_cleanup(dev);
			return -ENOMEM;
		}
	}
	return 0;
}
