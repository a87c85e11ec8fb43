// SPDX-License-Identifier: GPL-2.0-only
/*
 * The EEPROM of a made-up cable: passive copper of 2 m, or an active optical cable of 30 m. Its
 * module is an SFP+ (SFF-8472) or a QSFP+ (SFF-8436), as the card's cages are. Either has 256 bytes
 * at one I2C address, and an optical SFP+ has its monitors at the next address.
 */
#include "emu/card/chip/state.h"
#include "emu/card/port/module.h"
#include "emu/card/port/port.h"
#include "emu/ib/mad.h"
#include "hw/eth.h"

#define EEPROM_SIZE		256
#define I2C_ADDRESS		0x50
#define ID_SFP			0x03
#define ID_QSFP_PLUS		0x0d
#define QSFP_FLAT_MEMORY	BIT(2)
#define QSFP_LANES		4
#define TEMPERATURE		0x2980		/* 41.5 degrees C */
#define MILLIWATT		10000

static void put_text(u8 *at, size_t len, const char *text)
{
	memset(at, ' ', len);
	memcpy(at, text, strlen(text));
}

/* The last byte of a block is the sum of the others. */
static void put_checksum(u8 *block, size_t len)
{
	for (size_t i = 0; i < len - 1; i++)
		block[len - 1] += block[i];
}

static void fill_sfp_monitors(u8 *monitors)
{
	store_be(monitors + 96, 2, TEMPERATURE);
	store_be(monitors + 102, 2, MILLIWATT);
	store_be(monitors + 104, 2, MILLIWATT / 2);
}

/* The last lane gets little light, so that a reader cannot take one lane for all. */
static void fill_qsfp_monitors(u8 *eeprom)
{
	store_be(eeprom + 22, 2, TEMPERATURE);
	for (int lane = 0; lane < QSFP_LANES; lane++) {
		store_be(eeprom + 34 + 2 * lane, 2, MILLIWATT / (lane < QSFP_LANES - 1 ? 2 : 10));
		store_be(eeprom + 50 + 2 * lane, 2, MILLIWATT);
	}
}

static void make_optical(u8 *eeprom, u8 *id, bool sfp)
{
	id[2] = 0x23;			/* the connector: none that can be separated */
	id[18] = 30;
	put_text(id + 40, 16, "OPTICAL-30M");
	if (sfp) {
		id[8] = 0x08;		/* an active cable */
		id[92] = 0x68;		/* it has monitors, which it calibrates itself */
	} else {
		id[3] = 0x01;		/* a 40G active cable */
		id[19] = 0;		/* 850 nm VCSEL */
		id[92] = 0x0c;		/* it measures the light that it receives and sends */
		fill_qsfp_monitors(eeprom);
	}
}

static void fill_eeprom(u8 *eeprom, bool sfp, bool optical)
{
	/* The serial ID has the same layout in both. A QSFP has it in its upper half. */
	u8 *id = sfp ? eeprom : eeprom + EEPROM_SIZE / 2;

	eeprom[0] = sfp ? ID_SFP : ID_QSFP_PLUS;
	id[0] = eeprom[0];
	id[2] = 0x21;			/* the connector: a copper pigtail */
	id[12] = 103;			/* the signalling rate, in units of 100 MBd */
	id[18] = 2;			/* the length, in metres */
	if (sfp) {
		id[1] = 0x04;		/* it has a serial ID */
		id[8] = 0x04;		/* a passive cable */
	} else {
		eeprom[2] = QSFP_FLAT_MEMORY;
		id[3] = 0x08;		/* 40GBASE-CR4 */
		id[19] = 0xa0;		/* copper, without an equalizer */
	}
	put_text(id + 20, 16, "hermon-emu");
	put_text(id + 40, 16, "COPPER-2M");
	if (optical)
		make_optical(eeprom, id, sfp);
	put_text(id + 56, 2, "A1");
	put_checksum(id, 64);
	put_text(id + 68, 16, "0001");
	put_text(id + 84, 8, "200101");
	put_checksum(id + 64, 32);
}

static u16 module_error(u8 error)
{
	return FIELD_PREP(HERMON_MODULE_ERROR, error) | MAD_BAD_VALUE;
}

u16 module_read(struct card *card, unsigned int port, struct hermon_module_info *info)
{
	u32 offset = be16(info->offset), len = be16(info->length);
	bool sfp = card->model->has_sfp_cages, optical = card->has_optical_cable[port];
	bool monitors = sfp && optical && info->i2c_address == I2C_ADDRESS + 1;
	u8 eeprom[EEPROM_SIZE] = {};

	if (!port_cable(card, port))
		return module_error(HERMON_MODULE_NO_CABLE);
	if (info->i2c_address != I2C_ADDRESS && !monitors)
		return module_error(HERMON_MODULE_BAD_ADDRESS);
	if (info->page)
		return module_error(HERMON_MODULE_BAD_PAGE);
	if (len > sizeof(info->data) || offset + len > sizeof(eeprom))
		return module_error(HERMON_MODULE_BAD_OFFSET);
	if (monitors)
		fill_sfp_monitors(eeprom);
	else
		fill_eeprom(eeprom, sfp, optical);
	memcpy(info->data, eeprom + offset, len);
	return MAD_OK;
}
