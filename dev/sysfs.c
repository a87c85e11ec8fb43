// SPDX-License-Identifier: GPL-2.0-only
/* The driver's files in the directory of the PCI function. Documentation/ABI describes them. */
#include <linux/sfp.h>

#include "cable.h"
#include "dev/port_types.h"
#include "dev/sysfs.h"

#define I2C_MODULE	0x50
#define I2C_MONITORS	0x51
#define I2C_SIZE	256

/* The RDMA device has this file too, but a card that does not start has no RDMA device. */
static ssize_t hermon_state_show(struct device *device, struct device_attribute *attr, char *buf)
{
	const struct hermon_card *card = dev_get_drvdata(device);

	return sysfs_emit(buf, "%s\n", hermon_state_name(&card->history));
}
static DEVICE_ATTR_RO(hermon_state);

static ssize_t hermon_last_recovery_show(struct device *device, struct device_attribute *attr,
					 char *buf)
{
	const struct hermon_card *card = dev_get_drvdata(device);

	return sysfs_emit(buf, "%s\n", hermon_last_recovery(&card->history));
}
static DEVICE_ATTR_RO(hermon_last_recovery);

struct hermon_port_file {
	struct device_attribute attr;
	u32 number;
	ssize_t (*show)(struct hermon_card *card, u32 number, char *buf);
};

static struct hermon_port_file *to_port_file(struct device_attribute *attr)
{
	return container_of(attr, struct hermon_port_file, attr);
}

static ssize_t hermon_show_type(struct hermon_card *card, u32 number, char *buf)
{
	const struct hermon_port_choice *choice = &card->choices[number - 1];

	if (choice->requested == HERMON_PORT_TYPE_AUTO)
		return sysfs_emit(buf, "auto (%s)\n", hermon_port_type_name(choice->type));
	return sysfs_emit(buf, "%s\n", hermon_port_type_name(choice->type));
}

static ssize_t hermon_show_supported(struct hermon_card *card, u32 number, char *buf)
{
	struct hermon_port *port = hermon_port(card->dev, number);
	enum hermon_port_type types = hermon_port_supported_types(port);

	if (types != HERMON_PORT_TYPE_AUTO)
		return sysfs_emit(buf, "%s\n", hermon_port_type_name(types));
	return sysfs_emit(buf, "ib eth%s\n", hermon_port_can_sense(port) ? " auto" : "");
}

static ssize_t hermon_show_cable(struct hermon_card *card, u32 number, char *buf)
{
	enum hermon_port_type type = hermon_port_sense(hermon_port(card->dev, number));

	return sysfs_emit(buf, "%s\n", type ? hermon_port_type_name(type) : "unknown");
}

static ssize_t hermon_show_eeprom(struct hermon_card *card, u32 number, char *buf)
{
	struct hermon_port *port = hermon_port(card->dev, number);
	int err;

	err = hermon_cable_read(port, I2C_MODULE, 0, 0, buf, I2C_SIZE);
	if (err)
		return err;
	if (buf[SFP_PHYS_ID] != SFF8024_ID_SFP || !(buf[SFP_DIAGMON] & SFP_DIAGMON_DDM))
		return I2C_SIZE;
	err = hermon_cable_read(port, I2C_MONITORS, 0, 0, buf + I2C_SIZE, I2C_SIZE);
	return err ? I2C_SIZE : 2 * I2C_SIZE;
}

static ssize_t hermon_port_file_show(struct device *device, struct device_attribute *attr,
				     char *buf)
{
	const struct hermon_port_file *file = to_port_file(attr);
	struct hermon_card *card = dev_get_drvdata(device);
	ssize_t ret = -ENODEV;

	hermon_card_lock(card);
	if (card->dev && file->number <= card->dev->caps.num_ports)
		ret = file->show(card, file->number, buf);
	hermon_card_unlock(card);
	return ret;
}

static ssize_t hermon_store_type(struct device *device, struct device_attribute *attr,
				 const char *buf, size_t count)
{
	struct hermon_card *card = dev_get_drvdata(device);
	enum hermon_port_type type = HERMON_PORT_TYPE_IB;
	int err;

	while (!sysfs_streq(buf, hermon_port_type_name(type)))
		if (++type > HERMON_PORT_TYPE_AUTO)
			return -EINVAL;
	hermon_card_lock(card);
	err = hermon_request_port_type(card, to_port_file(attr)->number, type);
	hermon_card_unlock(card);
	return err ?: count;
}

#define PORT_FILE(name, number, mode, show, store)					\
	((struct hermon_port_file) {							\
		__ATTR(name, mode, hermon_port_file_show, store), number, show		\
	})

/* The type's file has mlx4's name and format, because owners' boot scripts write to it. */
static struct attribute *hermon_pci_attrs[] = {
	&dev_attr_hermon_state.attr,
	&dev_attr_hermon_last_recovery.attr,
	&PORT_FILE(mlx4_port1, 1, 0644, hermon_show_type, hermon_store_type).attr.attr,
	&PORT_FILE(mlx4_port2, 2, 0644, hermon_show_type, hermon_store_type).attr.attr,
	&PORT_FILE(hermon_port1_supported, 1, 0444, hermon_show_supported, NULL).attr.attr,
	&PORT_FILE(hermon_port2_supported, 2, 0444, hermon_show_supported, NULL).attr.attr,
	&PORT_FILE(hermon_port1_cable, 1, 0444, hermon_show_cable, NULL).attr.attr,
	&PORT_FILE(hermon_port2_cable, 2, 0444, hermon_show_cable, NULL).attr.attr,
	&PORT_FILE(hermon_port1_eeprom, 1, 0400, hermon_show_eeprom, NULL).attr.attr,
	&PORT_FILE(hermon_port2_eeprom, 2, 0400, hermon_show_eeprom, NULL).attr.attr,
	NULL
};

static umode_t hermon_pci_attr_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	struct device_attribute *dev_attr = container_of(attr, struct device_attribute, attr);
	const struct hermon_card *card = dev_get_drvdata(kobj_to_dev(kobj));

	if (dev_attr->show == hermon_port_file_show &&
	    to_port_file(dev_attr)->number > card->num_ports)
		return 0;
	return attr->mode;
}

static const struct attribute_group hermon_pci_group = {
	.attrs = hermon_pci_attrs,
	.is_visible = hermon_pci_attr_mode,
};

const struct attribute_group *hermon_pci_groups[] = { &hermon_pci_group, NULL };
