// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names that identify a card even after the PCI buses have been renumbered. They are needed before
 * any driver is bound, so they come from config space and not from firmware commands. Each name is
 * safe to use as a file name.
 */
#include <ctype.h>
#include <endian.h>
#include <linux/pci_regs.h>

#include "hermonctl.h"

#define CONFIG_SIZE		4096
#define CONFIG_WORDS		(CONFIG_SIZE / 4)
#define FIRST_EXTENDED_CAP	0x100

/* Vital product data (VPD) is a list of resources. The read-only resource is a list of keywords. */
#define VPD_SIZE		512
#define VPD_LARGE_RESOURCE	0x80
#define VPD_READ_ONLY		0x90
#define VPD_HEADER_SIZE		3
#define VPD_MAX_SERIAL		64

/* The Device Serial Number capability, which ConnectX-3 has, written as lspci writes it. */
static const char *pcie_serial(const char *pci_dir)
{
	u32 config[CONFIG_WORDS] = {};
	u32 at = FIRST_EXTENDED_CAP / 4;

	read_bytes(pci_dir, "config", config, sizeof(config));
	/* Limit the steps, because a corrupt capability list may be circular. */
	for (int step = 0; step < CONFIG_WORDS; step++) {
		const char *text = "serial";
		u32 header;
		u64 serial;

		if (at < FIRST_EXTENDED_CAP / 4 || at + 2 >= CONFIG_WORDS)
			break;
		header = le32toh(config[at]);
		if (PCI_EXT_CAP_ID(header) != PCI_EXT_CAP_ID_DSN) {
			at = PCI_EXT_CAP_NEXT(header) / 4;
			continue;
		}
		serial = (u64)le32toh(config[at + 2]) << 32 | le32toh(config[at + 1]);
		if (!serial || serial == UINT64_MAX)
			break;
		for (int shift = 56; shift >= 0; shift -= 8)
			text = format("%s-%02x", text, (u8)(serial >> shift));
		return text;
	}
	return NULL;
}

/* Keeps only letters and digits. A value with no digit from 1 to 9 is taken for a placeholder. */
static const char *vpd_name(const u8 *value, size_t len)
{
	char serial[VPD_MAX_SERIAL + 1] = "";
	size_t kept = 0;

	for (size_t i = 0; i < len && kept < VPD_MAX_SERIAL; i++)
		if (isalnum(value[i]))
			serial[kept++] = value[i];
	return strpbrk(serial, "123456789") ? format("vpd-%s", serial) : NULL;
}

/* The keyword SN of the vital product data, which is the serial number on the card's label. */
static const char *vpd_serial(const char *pci_dir)
{
	u8 vpd[VPD_SIZE];
	ssize_t len = read_bytes(pci_dir, "vpd", vpd, sizeof(vpd)), at = 0;

	while (at + VPD_HEADER_SIZE <= len && (vpd[at] & VPD_LARGE_RESOURCE)) {
		ssize_t end = at + VPD_HEADER_SIZE + (vpd[at + 1] | vpd[at + 2] << 8);

		if (vpd[at] != VPD_READ_ONLY) {
			at = end;
			continue;
		}
		len = end < len ? end : len;
		for (at += VPD_HEADER_SIZE; at + VPD_HEADER_SIZE <= len; at = end) {
			end = at + VPD_HEADER_SIZE + vpd[at + 2];
			if (end <= len && !memcmp(vpd + at, "SN", 2))
				return vpd_name(vpd + at + VPD_HEADER_SIZE, vpd[at + 2]);
		}
		break;
	}
	return NULL;
}

/*
 * The path from the root bus to the card, as a list of device and function numbers. The board's
 * wiring fixes these numbers, whereas the buses behind bridges are numbered anew at each boot.
 */
static const char *slot_of(const struct card *card)
{
	char *path = realpath(card->pci_dir, NULL), *part;
	const char *slot = "slot";

	if (!path)
		return format("slot-%s", card->address);
	while ((part = strsep(&path, "/"))) {
		unsigned int domain, bus, device, function;

		if (sscanf(part, "pci%x:%x", &domain, &bus) == 2)
			slot = format("%s-%04x:%02x", slot, domain, bus);
		else if (sscanf(part, "%x:%x:%x.%x", &domain, &bus, &device, &function) == 4)
			slot = format("%s-%02x.%x", slot, device, function);
	}
	return slot;
}

struct identity identify(const struct card *card)
{
	static const char * const ids[] = {
		"device", "subsystem_vendor", "subsystem_device", "revision"
	};
	const char *dir = card->pci_dir;
	struct identity identity;

	/*
	 * A driver resets the card in its probe, and config space does not answer meanwhile.
	 * Reading driver_override takes the device's lock, and so waits for any probe to end.
	 */
	read_text(dir, "driver_override");
	identity.serial = pcie_serial(dir) ?: vpd_serial(dir);
	identity.slot = format("%s-id", slot_of(card));
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		identity.slot = format("%s-%04x", identity.slot, (u32)read_number(dir, ids[i]));
	if (identity.serial)
		identity.slot = format("%s-%s", identity.slot, identity.serial);
	return identity;
}
