/* SPDX-License-Identifier: GPL-2.0-only */
/* Firmware commands, through the host command register (HCR). */
#ifndef HERMON_CORE_CMD_H
#define HERMON_CORE_CMD_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/semaphore.h>

#include "core/dma.h"
#include "hw/cmd.h"
#include "hw/ring.h"

/* The most commands that are outstanding at once. */
#define HERMON_CMD_CONTEXTS	8

/**
 * struct hermon_cmd - one firmware command and its result
 * @op: the opcode
 * @op_mod: the opcode modifier
 * @in_mod: the input modifier
 * @in_param: the immediate input, unless @in is set
 * @in: if set, the content of the input mailbox, which is padded with zeroes
 * @out: if set, gets the content of the output mailbox when the command succeeds
 * @in_len: bytes at @in
 * @out_len: bytes at @out
 * @run: the run of firmware that has the command's object; 0 if any run will do
 * @timeout_ms: 0 for the default, a minute
 * @quiet: do not log a refusal, because the caller expects one or logs it
 * @may_time_out: a missing completion event gives -ETIMEDOUT, and is no fatal error
 * @status: output: firmware's status
 * @out_param: output: the immediate result
 */
struct hermon_cmd {
	enum hermon_command op;
	u8 op_mod;
	u32 in_mod;
	u64 in_param;
	const void *in;
	void *out;
	size_t in_len, out_len;
	u32 run;
	unsigned int timeout_ms;
	bool quiet;
	bool may_time_out;

	enum hermon_status status;
	u64 out_param;
};

/**
 * struct hermon_cmd_context - what an outstanding command needs
 * @in: its input mailbox
 * @out: its output mailbox
 * @cmd: the command, while its completion event is awaited
 * @done: completed by that event
 * @token: identifies the command in that event
 * @busy: a caller of hermon_cmd() is using this context
 */
struct hermon_cmd_context {
	struct hermon_dma_block in, out;
	struct hermon_cmd *cmd;
	struct completion done;
	u16 token;
	bool busy;
};

/**
 * struct hermon_cmdif - the command interface
 * @free_contexts: counts the contexts that may be taken
 * @lock: protects the cmd, token and busy members of @contexts
 * @contexts: one for each command that can be outstanding
 * @mailboxes: the pool that the contexts' mailboxes come from
 * @hcr_lock: protects the HCR and @toggle
 * @toggle: the toggle bit of the last command that was posted
 * @use_events: commands complete by event, and are not polled
 * @total: how many commands have been run
 * @failed: how many of those have failed
 */
struct hermon_cmdif {
	struct semaphore free_contexts;
	spinlock_t lock;		/* protects contexts */
	struct hermon_cmd_context contexts[HERMON_CMD_CONTEXTS];
	struct dma_pool *mailboxes;
	struct mutex hcr_lock;		/* protects the HCR */
	bool toggle;
	bool use_events;
	atomic64_t total, failed;
};

int hermon_cmd_init(struct hermon_dev *dev);
void hermon_cmd_cleanup(struct hermon_dev *dev);
void hermon_cmd_use_events(struct hermon_dev *dev, bool on);
void hermon_cmd_sync(struct hermon_dev *dev);
void hermon_cmd_event(struct hermon_dev *dev, const struct hermon_eqe *eqe);
int hermon_cmd(struct hermon_dev *dev, struct hermon_cmd *cmd);
const char *hermon_cmd_name(enum hermon_command op);
const char *hermon_status_text(enum hermon_status status);

#endif
