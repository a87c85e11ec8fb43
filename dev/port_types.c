// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changing a port's type, on request or because its cable has been moved. That restarts the card:
 * INIT_HCA fixes the steering that Ethernet needs, and ib_core fixes each port's protocol when a
 * device is registered. An Ethernet interface on the other port loses its link for that time.
 */
#include "dev/devlink_ports.h"
#include "dev/port_types.h"

#define SENSE_INTERVAL	(3 * HZ)

const char *hermon_port_type_name(enum hermon_port_type type)
{
	static const char * const names[] = {
		[HERMON_PORT_TYPE_NONE] = "none",
		[HERMON_PORT_TYPE_IB] = "ib",
		[HERMON_PORT_TYPE_ETH] = "eth",
		[HERMON_PORT_TYPE_AUTO] = "auto",
	};

	return names[type];
}

static bool hermon_card_is_running(const struct hermon_card *card)
{
	return card->dev && !hermon_has_fatal_error(card->dev);
}

/* If the card does not start with the new types, it is started with the old ones. */
static int hermon_apply_port_types(struct hermon_card *card, const struct hermon_port_choice *new)
{
	struct hermon_port_choice old[HERMON_MAX_PORTS];
	bool restart = false;
	u32 i;
	int err;

	for (i = 0; i < HERMON_MAX_PORTS; i++) {
		old[i] = card->choices[i];
		card->choices[i] = new[i];
		card->wanted_types[i] = HERMON_PORT_TYPE_NONE;
		if (new[i].type == old[i].type)
			continue;
		hermon_info(&card->pci, "restarting the card to change port %u from %s to %s\n",
			    i + 1, hermon_port_type_name(old[i].type),
			    hermon_port_type_name(new[i].type));
		restart = true;
	}
	if (!restart)
		return 0;

	hermon_card_set_state(card, HERMON_STARTING);
	hermon_card_stop(card);
	err = hermon_card_start(card, false);
	if (!err)
		return 0;
	/* Following the cable again would fail again, every few seconds. */
	for (i = 0; i < HERMON_MAX_PORTS; i++) {
		card->choices[i] = old[i];
		if (new[i].type != old[i].type)
			card->choices[i].requested = old[i].type;
	}
	hermon_err(&card->pci, "the card does not start so; going back to the old types\n");
	hermon_card_restart(card, false);
	return err;
}

/* Neither devlink nor sysfs can carry a message, so the reason goes to the log. */
static int hermon_refuse_type(struct hermon_card *card, u32 number, enum hermon_port_type type,
			      const char *reason)
{
	hermon_warn(&card->pci, "port %u cannot be set to %s: %s\n", number,
		    hermon_port_type_name(type), reason);
	return -EOPNOTSUPP;
}

/* The caller holds devlink's lock. */
int hermon_request_port_type(struct hermon_card *card, u32 number, enum hermon_port_type type)
{
	struct hermon_port_choice new[HERMON_MAX_PORTS], *choice = &new[number - 1];
	u32 other = HERMON_MAX_PORTS - number;
	enum hermon_port_type supported;
	struct hermon_port *port;

	devl_assert_locked(priv_to_devlink(card));
	if (!hermon_card_is_running(card) || number > card->dev->caps.num_ports)
		return hermon_refuse_type(card, number, type, "the card is not running");
	port = hermon_port(card->dev, number);
	supported = hermon_port_supported_types(port);
	if (type & ~supported)
		return hermon_refuse_type(card, number, type, supported == HERMON_PORT_TYPE_IB ?
					  "it supports only InfiniBand" :
					  "it supports only Ethernet");
	if (type == HERMON_PORT_TYPE_AUTO && !hermon_port_can_sense(port))
		return hermon_refuse_type(card, number, type, "this card cannot sense its cables");

	memcpy(new, card->choices, sizeof(new));
	choice->requested = type;
	choice->type = type == HERMON_PORT_TYPE_AUTO ? hermon_port_sense(port) ?: port->type : type;
	if (hermon_port_types_clash(card->dev, new)) {
		card->wanted_types[number - 1] = type;
		if (card->wanted_types[other] != type)
			return hermon_refuse_type(card, number, type,
						  "both ports must have the same type; set the other too, and both will change");
		new[other] = *choice;
	}
	hermon_start_sensing(card);
	return hermon_apply_port_types(card, new);
}

int hermon_devlink_port_type_set(struct devlink_port *port, enum devlink_port_type type)
{
	static const enum hermon_port_type types[] = {
		[DEVLINK_PORT_TYPE_AUTO] = HERMON_PORT_TYPE_AUTO,
		[DEVLINK_PORT_TYPE_ETH] = HERMON_PORT_TYPE_ETH,
		[DEVLINK_PORT_TYPE_IB] = HERMON_PORT_TYPE_IB,
	};

	if (type >= ARRAY_SIZE(types) || !types[type])
		return -EINVAL;
	return hermon_request_port_type(devlink_priv(port->devlink), port->index, types[type]);
}

#ifdef HAVE_DEVLINK_PORT_OPS
const struct devlink_port_ops hermon_devlink_port_ops = {
	.port_type_set = hermon_devlink_port_type_set,
};
#endif

/* Returns false if no port is to follow its cable. A port that has a link costs no command. */
static bool hermon_follow_cables(struct hermon_card *card)
{
	struct hermon_port_choice new[HERMON_MAX_PORTS];
	bool any = false, moved = false;
	u32 i;

	memcpy(new, card->choices, sizeof(new));
	for (i = 0; i < HERMON_MAX_PORTS; i++) {
		if (new[i].requested != HERMON_PORT_TYPE_AUTO)
			continue;
		any = true;
		if (hermon_card_is_running(card) && i < card->dev->caps.num_ports)
			new[i].type = hermon_port_sense(&card->dev->ports[i]) ?: new[i].type;
		moved |= new[i].type != card->choices[i].type;
	}
	if (moved)
		hermon_apply_port_types(card, new);
	return any;
}

static void hermon_sense_work(struct work_struct *work)
{
	struct hermon_card *card = container_of(work, struct hermon_card, sense_work.work);

	hermon_card_lock(card);
	if (hermon_follow_cables(card))
		hermon_start_sensing(card);
	hermon_card_unlock(card);
}

void hermon_start_sensing(struct hermon_card *card)
{
	if (READ_ONCE(card->recovery_enabled))
		queue_delayed_work(system_freezable_wq, &card->sense_work, SENSE_INTERVAL);
}

/* The caller has disabled recovery, and does not hold devlink's lock. */
void hermon_stop_sensing(struct hermon_card *card)
{
	/* Wait for a request that has seen recovery enabled, and is about to queue the work. */
	hermon_card_lock(card);
	hermon_card_unlock(card);
	cancel_delayed_work_sync(&card->sense_work);
}

/* @initial is the module parameter port_type_array. */
void hermon_port_types_init(struct hermon_card *card, const unsigned int *initial)
{
	u32 i;

	INIT_DELAYED_WORK(&card->sense_work, hermon_sense_work);
	for (i = 0; i < HERMON_MAX_PORTS; i++) {
		if (initial[i] < HERMON_PORT_TYPE_AUTO)
			card->choices[i].type = initial[i];
		else
			hermon_warn(&card->pci, "ignoring %u in port_type_array: a type is 0, 1 or 2\n",
				    initial[i]);
	}
}
