// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes the EEPROM of a cable's module: SFF-8472 for an SFP+, and SFF-8436 for a QSFP+. The
 * driver gives the 256 bytes at I2C address 0x50, and then those at 0x51 if the module has any.
 */
#include <math.h>

#include "hermonctl.h"

#define BANK_SIZE		256
#define ID_SFP			0x03
#define ID_QSFP			0x0c
#define ID_QSFP_PLUS		0x0d
#define ID_QSFP28		0x11

/* The serial ID has the same layout in both. A QSFP has it in its upper half. */
#define QSFP_SERIAL_ID		128
#define ID_CABLE_METRES		18
#define ID_VENDOR		20
#define ID_PART			40
#define ID_TEXT_SIZE		16

#define SFP_CABLE_TYPE		8
#define SFP_IS_CABLE		0x0c
#define SFP_MONITORS		92
#define SFP_IS_CALIBRATED	0x60
#define SFP_TEMPERATURE		(BANK_SIZE + 96)
#define SFP_TX_POWER		(BANK_SIZE + 102)
#define SFP_RX_POWER		(BANK_SIZE + 104)

#define QSFP_LANES		4
#define QSFP_TEMPERATURE	22
#define QSFP_RX_POWER		34
#define QSFP_TX_POWER		50
#define QSFP_CONNECTOR		130
#define QSFP_NO_CONNECTOR	0x23
#define QSFP_TECHNOLOGY		147
#define QSFP_FIRST_COPPER	0xa0
#define QSFP_MONITORS		220
#define QSFP_HAS_TX_POWER	0x04

static unsigned int word_at(const u8 *at)
{
	return at[0] << 8 | at[1];
}

static const char *text_at(const u8 *at)
{
	int len = ID_TEXT_SIZE;

	while (len && at[len - 1] == ' ')
		len--;
	return printable(format("%.*s", len, at));
}

static void add_temperature(struct json_object *module, const u8 *at)
{
	add(module, "celsius", json_object_new_double((int16_t)word_at(at) / 256.0));
}

/* The unit is 0.1 microwatts. No light at all has no logarithm, and is shown as one unit. */
static void add_light(struct json_object *module, const char *key, const u8 *at, int lanes)
{
	struct json_object *levels = add(module, key, json_object_new_array());

	for (int lane = 0; lane < lanes; lane++) {
		double dbm = 10 * log10(word_at(at + 2 * lane) ?: 1) - 40;

		json_object_array_add(levels, json_object_new_double_s(dbm, format("%.2f", dbm)));
	}
}

static void decode_sfp(struct json_object *module, const u8 *eeprom, size_t size)
{
	if (eeprom[SFP_CABLE_TYPE] & SFP_IS_CABLE)
		add_number(module, "length_m", eeprom[ID_CABLE_METRES]);
	if (size < 2 * BANK_SIZE || (eeprom[SFP_MONITORS] & SFP_IS_CALIBRATED) != SFP_IS_CALIBRATED)
		return;
	add_temperature(module, eeprom + SFP_TEMPERATURE);
	add_light(module, "rx_dbm", eeprom + SFP_RX_POWER, 1);
	add_light(module, "tx_dbm", eeprom + SFP_TX_POWER, 1);
}

static void decode_qsfp(struct json_object *module, const u8 *eeprom)
{
	bool copper = eeprom[QSFP_TECHNOLOGY] >= QSFP_FIRST_COPPER;

	/* A transceiver gives its reach there, and does not know the length of its fibre. */
	if (copper || eeprom[QSFP_CONNECTOR] == QSFP_NO_CONNECTOR)
		add_number(module, "length_m", eeprom[QSFP_SERIAL_ID + ID_CABLE_METRES]);
	if (copper)
		return;
	add_temperature(module, eeprom + QSFP_TEMPERATURE);
	add_light(module, "rx_dbm", eeprom + QSFP_RX_POWER, QSFP_LANES);
	if (eeprom[QSFP_MONITORS] & QSFP_HAS_TX_POWER)
		add_light(module, "tx_dbm", eeprom + QSFP_TX_POWER, QSFP_LANES);
}

void survey_module(struct json_object *port, const struct card *card, int number)
{
	const char *file = format("hermon_port%d_eeprom", number);
	u8 eeprom[2 * BANK_SIZE], *id = eeprom;
	ssize_t size = read_bytes(card->pci_dir, file, eeprom, sizeof(eeprom));
	struct json_object *module;

	if (size < BANK_SIZE)
		return;
	if (eeprom[0] == ID_QSFP || eeprom[0] == ID_QSFP_PLUS || eeprom[0] == ID_QSFP28)
		id += QSFP_SERIAL_ID;
	else if (eeprom[0] != ID_SFP)
		return;
	module = add(port, "module", json_object_new_object());
	add_text(module, "vendor", text_at(id + ID_VENDOR));
	add_text(module, "part", text_at(id + ID_PART));
	if (eeprom[0] == ID_SFP)
		decode_sfp(module, eeprom, size);
	else
		decode_qsfp(module, eeprom);
}
