/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers at fixed places in the two BARs. QUERY_FW locates the others. */
#ifndef HERMON_HW_REGS_H
#define HERMON_HW_REGS_H

#include "types.h"

#define HERMON_BAR_CTRL			0
#define HERMON_BAR_CTRL_SIZE		0x100000
#define HERMON_BAR_UAR			2

/* OWNER and FLASH_SEM are semaphores: a read that returns zero has taken one. */
#define HERMON_REG_HCR			0x80680
#define HERMON_REG_OWNER		0x8069c
#define HERMON_REG_RESET		0xf0010
#define HERMON_REG_FLASH_SEM		0xf03fc

#define HERMON_RESET_GO			BIT(0)

/* The host command register (HCR), as offsets from HERMON_REG_HCR. Access whole dwords only. */
#define HERMON_HCR_IN_HI		0x00
#define HERMON_HCR_IN_LO		0x04
#define HERMON_HCR_IN_MOD		0x08
#define HERMON_HCR_OUT_HI		0x0c
#define HERMON_HCR_OUT_LO		0x10
#define HERMON_HCR_TOKEN		0x14
#define HERMON_HCR_CTRL			0x18
#define HERMON_HCR_SIZE			0x1c

#define HERMON_HCR_TOKEN_MASK		GENMASK(31, 16)
#define HERMON_HCR_TOKEN_POLLED		0xffff

#define HERMON_HCR_STATUS		GENMASK(31, 24)
#define HERMON_HCR_GO			BIT(23)
#define HERMON_HCR_EVENT		BIT(22)
#define HERMON_HCR_TOGGLE		BIT(21)
#define HERMON_HCR_OP_MOD		GENMASK(15, 12)
#define HERMON_HCR_OPCODE		GENMASK(11, 0)

/* Doorbells, as offsets into a UAR page. */
#define HERMON_UAR_SEND			0x14
#define HERMON_UAR_CQ			0x20
#define HERMON_UAR_EQ			0x800

#define HERMON_SEND_DB_QPN		GENMASK(31, 8)

/*
 * Arming a CQ writes these bits twice. In the doorbell record's arm word, the low 24 bits
 * are the consumer index. In the UAR doorbell they are the CQN, and the consumer index
 * follows as a second dword.
 */
#define HERMON_CQ_ARM_SEQ		GENMASK(29, 28)
#define HERMON_CQ_ARM_CMD		GENMASK(26, 24)
#define HERMON_CQ_ARM_SOLICITED		1
#define HERMON_CQ_ARM_ANY		2

/* The doorbell of EQ n is in UAR page n / 4, so no process may be given the lowest UARs. */
#define HERMON_EQS_PER_UAR		4
#define HERMON_EQ_DB_STRIDE		8
#define HERMON_EQ_DB_ARM		BIT(31)
#define HERMON_EQ_UARS			128

#endif
