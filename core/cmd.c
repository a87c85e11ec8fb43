// SPDX-License-Identifier: GPL-2.0-only
/*
 * The host command register (HCR). Until the command EQ exists, commands run one at a
 * time and are polled. After that, several run at once and complete by event.
 *
 * Each command context owns its two mailboxes, and callers' data is copied to and from
 * them. So a command never allocates memory, and if firmware writes the output of a
 * command that has timed out, that write cannot land in the caller's memory.
 */
#include <linux/dmapool.h>
#include <linux/iopoll.h>

#include "core/device.h"
#include "core/trace.h"

#define TIMEOUT_MS		60000
#define HCR_SPIN_US		100
#define HCR_POLL_US		100
/* How often a command that waits for its event checks for a fatal error. */
#define FATAL_ERROR_POLL	(HZ / 10)

#define NAME_ROW(name, value)		{ value, #name },
#define TEXT_ROW(name, value, text)	{ value, #name ", " text },

struct hermon_name {
	unsigned int value;
	const char *text;
};

/* @row is the start of a table whose last row has no text. */
static const char *hermon_find_name(const struct hermon_name *row, unsigned int value)
{
	while (row->text && row->value != value)
		row++;
	return row->text;
}

/**
 * hermon_cmd_name() - the name of a command, for the log
 * @op: any opcode
 *
 * Context: Any.
 * Return: A constant string.
 */
const char *hermon_cmd_name(enum hermon_command op)
{
	static const struct hermon_name names[] = { HERMON_COMMANDS(NAME_ROW) {} };

	return hermon_find_name(names, op) ?: "an unknown command";
}

/**
 * hermon_status_text() - the name and meaning of a command's status, for the log
 * @status: any status
 *
 * Context: Any.
 * Return: A constant string.
 */
const char *hermon_status_text(enum hermon_status status)
{
	static const struct hermon_name texts[] = { HERMON_STATUSES(TEXT_ROW) {} };

	return hermon_find_name(texts, status) ?: "unknown status";
}

static int hermon_status_to_errno(enum hermon_status status)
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

static unsigned int hermon_cmd_timeout_ms(const struct hermon_cmd *cmd)
{
	return cmd->timeout_ms ?: TIMEOUT_MS;
}

static bool hermon_hcr_is_free(const struct hermon_cmdif *cmdif, u32 ctrl)
{
	/*
	 * The go bit reads 0 both before firmware has seen a command and after it has
	 * taken it. Only in the second case does the toggle bit match the one we wrote.
	 */
	return !(ctrl & HERMON_HCR_GO) && !!(ctrl & HERMON_HCR_TOGGLE) == cmdif->toggle;
}

static bool hermon_hcr_wait_is_over(const struct hermon_dev *dev, u32 ctrl)
{
	/* A card that has left the bus reads as all ones. */
	return hermon_hcr_is_free(&dev->cmdif, ctrl) || ctrl == U32_MAX ||
	       hermon_has_fatal_error(dev);
}

/* Waits until firmware has released the HCR, and leaves its control dword in @last_ctrl. */
static int hermon_hcr_wait(struct hermon_dev *dev, const struct hermon_cmd *cmd, u32 *last_ctrl)
{
	void __iomem *reg = dev->pci->ctrl_bar + HERMON_REG_HCR + HERMON_HCR_CTRL;
	u32 ctrl;

	lockdep_assert_held(&dev->cmdif.hcr_lock);
	/* Spin first: firmware usually takes a command sooner than the shortest sleep ends. */
	if (read_poll_timeout(hermon_read, ctrl, hermon_hcr_wait_is_over(dev, ctrl), 0,
			      HCR_SPIN_US, false, reg))
		read_poll_timeout(hermon_read, ctrl, hermon_hcr_wait_is_over(dev, ctrl),
				  HCR_POLL_US, hermon_cmd_timeout_ms(cmd) * USEC_PER_MSEC, false,
				  reg);
	*last_ctrl = ctrl;
	if (hermon_hcr_is_free(&dev->cmdif, ctrl))
		return 0;
	hermon_set_fatal_error(dev, "%s: %s", hermon_cmd_name(cmd->op),
			       ctrl == U32_MAX ? "the card has left the bus" :
						 "the command register stays busy");
	return -EIO;
}

static int hermon_hcr_post(struct hermon_dev *dev, const struct hermon_cmd_context *context,
			   const struct hermon_cmd *cmd, bool event)
{
	void __iomem *hcr = dev->pci->ctrl_bar + HERMON_REG_HCR;
	u64 in = cmd->in ? context->in.bus : cmd->in_param;
	u64 out = cmd->out ? context->out.bus : 0;
	u32 token = event ? context->token : HERMON_HCR_TOKEN_POLLED;
	u32 ctrl;
	int err;

	lockdep_assert_held(&dev->cmdif.hcr_lock);
	if (!hermon_run_goes_on(dev, cmd->run ?: dev->run) ||
	    (READ_ONCE(dev->restarter) && dev->restarter != current))
		return -EIO;
	err = hermon_hcr_wait(dev, cmd, &ctrl);
	if (err)
		return err;

	/*
	 * The barrier in hermon_write() makes the mailbox visible to the HCA first, and
	 * also any queue buffer or MTT that the mailbox points to.
	 */
	dev->cmdif.toggle = !dev->cmdif.toggle;
	hermon_write(upper_32_bits(in), hcr + HERMON_HCR_IN_HI);
	hermon_write(lower_32_bits(in), hcr + HERMON_HCR_IN_LO);
	hermon_write(cmd->in_mod, hcr + HERMON_HCR_IN_MOD);
	hermon_write(upper_32_bits(out), hcr + HERMON_HCR_OUT_HI);
	hermon_write(lower_32_bits(out), hcr + HERMON_HCR_OUT_LO);
	hermon_write(FIELD_PREP(HERMON_HCR_TOKEN_MASK, token), hcr + HERMON_HCR_TOKEN);
	hermon_write(HERMON_HCR_GO | FIELD_PREP(HERMON_HCR_EVENT, event) |
		     FIELD_PREP(HERMON_HCR_TOGGLE, dev->cmdif.toggle) |
		     FIELD_PREP(HERMON_HCR_OP_MOD, cmd->op_mod) | cmd->op, hcr + HERMON_HCR_CTRL);
	return 0;
}

static int hermon_cmd_run_polled(struct hermon_dev *dev, struct hermon_cmd_context *context,
				 struct hermon_cmd *cmd)
{
	void __iomem *hcr = dev->pci->ctrl_bar + HERMON_REG_HCR;
	u32 ctrl;
	int err;

	mutex_lock(&dev->cmdif.hcr_lock);
	err = hermon_hcr_post(dev, context, cmd, false);
	if (err)
		goto unlock;
	err = hermon_hcr_wait(dev, cmd, &ctrl);
	if (err)
		goto unlock;
	cmd->status = FIELD_GET(HERMON_HCR_STATUS, ctrl);
	cmd->out_param = (u64)hermon_read(hcr + HERMON_HCR_OUT_HI) << 32 |
			 hermon_read(hcr + HERMON_HCR_OUT_LO);
unlock:
	mutex_unlock(&dev->cmdif.hcr_lock);
	return err;
}

/**
 * hermon_cmd_event() - complete the command that an EQE reports
 * @dev: the device
 * @eqe: an event of type HERMON_EV_COMMAND, whose token may be any value
 *
 * Context: Any.
 */
void hermon_cmd_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u16 token = be16_to_cpu(eqe->cmd.token);
	struct hermon_cmd_context *context = &dev->cmdif.contexts[token % HERMON_CMD_CONTEXTS];
	unsigned long flags;
	bool awaited;

	spin_lock_irqsave(&dev->cmdif.lock, flags);
	awaited = context->cmd && context->token == token;
	if (awaited) {
		context->cmd->status = eqe->cmd.status;
		context->cmd->out_param = (u64)be32_to_cpu(eqe->cmd.out_hi) << 32 |
					  be32_to_cpu(eqe->cmd.out_lo);
		context->cmd = NULL;
		complete(&context->done);
	}
	spin_unlock_irqrestore(&dev->cmdif.lock, flags);
	if (!awaited)
		hermon_warn_ratelimited(dev, "ignoring a command event with unknown token %#x\n",
					token);
}

/* Gives the context a new token, whose event is to complete @cmd. With NULL, no event will. */
static void hermon_cmd_await(struct hermon_cmdif *cmdif, struct hermon_cmd_context *context,
			     struct hermon_cmd *cmd)
{
	spin_lock_irq(&cmdif->lock);
	/* A token's low bits are the context's index. The rest tell this use from earlier ones. */
	context->token += HERMON_CMD_CONTEXTS;
	context->cmd = cmd;
	reinit_completion(&context->done);
	spin_unlock_irq(&cmdif->lock);
}

static int hermon_cmd_wait_for_event(struct hermon_dev *dev, struct hermon_cmd_context *context,
				     const struct hermon_cmd *cmd)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(hermon_cmd_timeout_ms(cmd));

	while (!wait_for_completion_timeout(&context->done, FATAL_ERROR_POLL)) {
		if (hermon_has_fatal_error(dev))
			return -EIO;
		if (!time_after(jiffies, deadline))
			continue;
		if (cmd->may_time_out)
			return -ETIMEDOUT;
		hermon_set_fatal_error(dev, "no interrupt came to complete %s",
				       hermon_cmd_name(cmd->op));
		return -EIO;
	}
	return 0;
}

static int hermon_cmd_run_by_event(struct hermon_dev *dev, struct hermon_cmd_context *context,
				   struct hermon_cmd *cmd)
{
	int err;

	hermon_cmd_await(&dev->cmdif, context, cmd);
	mutex_lock(&dev->cmdif.hcr_lock);
	err = hermon_hcr_post(dev, context, cmd, true);
	mutex_unlock(&dev->cmdif.hcr_lock);
	if (!err)
		err = hermon_cmd_wait_for_event(dev, context, cmd);
	/* A late event must not write to @cmd, which is on the caller's stack. */
	if (err)
		hermon_cmd_await(&dev->cmdif, context, NULL);
	return err;
}

static struct hermon_cmd_context *hermon_cmd_get_context(struct hermon_cmdif *cmdif)
{
	struct hermon_cmd_context *context = cmdif->contexts;

	/* This wait is bounded: each holder of a context puts it within a command's timeout. */
	down(&cmdif->free_contexts);
	spin_lock_irq(&cmdif->lock);
	while (context->busy)
		context++;
	context->busy = true;
	spin_unlock_irq(&cmdif->lock);
	return context;
}

static void hermon_cmd_put_context(struct hermon_cmdif *cmdif, struct hermon_cmd_context *context)
{
	spin_lock_irq(&cmdif->lock);
	context->busy = false;
	spin_unlock_irq(&cmdif->lock);
	up(&cmdif->free_contexts);
}

/**
 * hermon_cmd() - run a firmware command, and wait for its result
 * @dev: the device
 * @cmd: the command; its status and out_param are filled in
 *
 * A command that does not complete is a fatal error. After a fatal error, commands
 * fail at once and log nothing. So does one about an object of an earlier run of firmware.
 *
 * Context: Sleeps. Allocates no memory.
 * Return: 0; -EIO after a fatal error; -ETIMEDOUT if @cmd allows that; or, if
 * firmware refuses the command, the negative errno that is closest to its status.
 */
int hermon_cmd(struct hermon_dev *dev, struct hermon_cmd *cmd)
{
	struct hermon_cmd_context *context = hermon_cmd_get_context(&dev->cmdif);
	ktime_t start = ktime_get();
	int err;

	cmd->status = HERMON_STAT_OK;
	if (cmd->in)
		memcpy_and_pad(context->in.cpu, HERMON_MAILBOX_SIZE, cmd->in, cmd->in_len, 0);
	if (cmd->out)
		memset(context->out.cpu, 0, cmd->out_len);
	if (dev->cmdif.use_events)
		err = hermon_cmd_run_by_event(dev, context, cmd);
	else
		err = hermon_cmd_run_polled(dev, context, cmd);
	if (!err && !cmd->status && cmd->out)
		memcpy(cmd->out, context->out.cpu, cmd->out_len);
	hermon_cmd_put_context(&dev->cmdif, context);

	trace_hermon_cmd(dev, cmd, err, ktime_get() - start);
	atomic64_inc(&dev->cmdif.total);
	if (err || cmd->status)
		atomic64_inc(&dev->cmdif.failed);
	if (cmd->status && !cmd->quiet)
		hermon_warn_ratelimited(dev, "firmware %u.%u.%u refused %s for %#x: %s (%#x)\n",
					dev->caps.fw_major, dev->caps.fw_minor,
					dev->caps.fw_subminor, hermon_cmd_name(cmd->op),
					cmd->in_mod, hermon_status_text(cmd->status), cmd->status);
	if (err)
		return err;
	return hermon_status_to_errno(cmd->status);
}

static unsigned int hermon_cmd_max_outstanding(const struct hermon_dev *dev)
{
	return dev->cmdif.use_events ? min_t(u32, dev->caps.max_commands, HERMON_CMD_CONTEXTS) : 1;
}

/**
 * hermon_cmd_use_events() - choose how commands complete
 * @dev: the device
 * @on: true for several at a time, by event; false for one at a time, polled
 *
 * Context: Sleeps until the commands that are running have completed. Only the code
 * that starts or stops the HCA calls this.
 */
void hermon_cmd_use_events(struct hermon_dev *dev, bool on)
{
	unsigned int n;

	for (n = hermon_cmd_max_outstanding(dev); n; n--)
		down(&dev->cmdif.free_contexts);
	dev->cmdif.use_events = on;
	for (n = hermon_cmd_max_outstanding(dev); n; n--)
		up(&dev->cmdif.free_contexts);
}

/**
 * hermon_cmd_sync() - wait for the command that is using the HCR right now, if there is one
 * @dev: the device
 *
 * Context: Sleeps.
 */
void hermon_cmd_sync(struct hermon_dev *dev)
{
	mutex_lock(&dev->cmdif.hcr_lock);
	mutex_unlock(&dev->cmdif.hcr_lock);
}

/**
 * hermon_cmd_cleanup() - free the mailboxes
 * @dev: a device on which no command is running
 *
 * Context: Sleeps.
 */
void hermon_cmd_cleanup(struct hermon_dev *dev)
{
	struct hermon_cmdif *cmdif = &dev->cmdif;
	int i;

	for (i = 0; i < HERMON_CMD_CONTEXTS; i++) {
		struct hermon_cmd_context *context = &cmdif->contexts[i];

		if (context->in.cpu)
			dma_pool_free(cmdif->mailboxes, context->in.cpu, context->in.bus);
		if (context->out.cpu)
			dma_pool_free(cmdif->mailboxes, context->out.cpu, context->out.bus);
	}
	dma_pool_destroy(cmdif->mailboxes);
}

/**
 * hermon_cmd_init() - allocate the mailboxes, and start out with polled commands
 * @dev: a device whose card has just been reset
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_cmd_init(struct hermon_dev *dev)
{
	struct hermon_cmdif *cmdif = &dev->cmdif;
	int i;

	spin_lock_init(&cmdif->lock);
	mutex_init(&cmdif->hcr_lock);
	sema_init(&cmdif->free_contexts, hermon_cmd_max_outstanding(dev));
	cmdif->mailboxes = dma_pool_create("hermon_mailbox", &dev->pdev->dev, HERMON_MAILBOX_SIZE,
					   HERMON_MAILBOX_SIZE, 0);
	if (!cmdif->mailboxes)
		return -ENOMEM;

	for (i = 0; i < HERMON_CMD_CONTEXTS; i++) {
		struct hermon_cmd_context *context = &cmdif->contexts[i];

		init_completion(&context->done);
		context->token = i;
		context->in.cpu = dma_pool_zalloc(cmdif->mailboxes, GFP_KERNEL, &context->in.bus);
		context->out.cpu = dma_pool_zalloc(cmdif->mailboxes, GFP_KERNEL, &context->out.bus);
		if (!context->in.cpu || !context->out.cpu) {
			hermon_cmd_cleanup(dev);
			return -ENOMEM;
		}
	}
	return 0;
}
