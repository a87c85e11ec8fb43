/* SPDX-License-Identifier: GPL-2.0-only */
/* devlink's interfaces, as the newest kernel has them, for kernels that do not. */
#ifndef HERMON_DEV_COMPAT_H
#define HERMON_DEV_COMPAT_H

#include <net/devlink.h>

#include "dev/devlink_params.h"

#ifndef HAVE_DEVL_PARAMS
#define devl_param_driverinit_value_get		devlink_param_driverinit_value_get
#endif

/* Older kernels pass a parameter's value as a copy, and newer ones by address. */
#ifdef HAVE_DEVLINK_VALUE_COPY
#ifdef HAVE_DEVL_PARAMS
#define devl_param_driverinit_value_set(devlink, id, value)	\
	devl_param_driverinit_value_set(devlink, id, *(value))
#else
#define devl_param_driverinit_value_set(devlink, id, value)	\
	devlink_param_driverinit_value_set(devlink, id, *(value))
#endif

static inline int hermon_validate_param_compat(struct devlink *devlink, u32 id,
					       union devlink_param_value value,
					       struct netlink_ext_ack *extack)
{
	return hermon_validate_param(devlink, id, &value, extack);
}

#define HERMON_VALIDATE_PARAM	hermon_validate_param_compat
#else
#define HERMON_VALIDATE_PARAM	hermon_validate_param
#endif

/* Older kernels take the time that must pass between two recoveries here. The driver has none. */
#ifndef HAVE_DEVLINK_GRACE_IN_OPS
#define devlink_health_reporter_create(devlink, ops, priv)	\
	devlink_health_reporter_create(devlink, ops, 0, priv)
#endif

/* In older kernels, a port's operations are among those of the whole device. */
#ifndef HAVE_DEVLINK_PORT_OPS
#define devl_port_register_with_ops(devlink, port, index, ops)	\
	devl_port_register(devlink, port, index)
#endif

#ifndef SET_NETDEV_DEVLINK_PORT
#define devlink_port_type_eth_set(port)	devlink_port_type_eth_set(port, NULL)
#endif

/* Older kernels must be told that a driver can reload, and what its name is. */
static inline void hermon_compat_allow_reload(struct devlink *devlink)
{
#ifdef HAVE_DEVLINK_FEATURES
	devlink_set_features(devlink, DEVLINK_F_RELOAD);
#endif
}

static inline int hermon_compat_put_driver_name(struct devlink_info_req *req)
{
#ifdef HAVE_DEVLINK_DRIVER_NAME
	return devlink_info_driver_name_put(req, KBUILD_MODNAME);
#else
	return 0;
#endif
}

/* Where netlink cannot carry a formatted message, the log does. */
#ifndef NL_SET_ERR_MSG_FMT_MOD
#define NL_SET_ERR_MSG_FMT_MOD(extack, fmt, ...)				\
	do {									\
		pr_notice(KBUILD_MODNAME ": " fmt "\n", __VA_ARGS__);		\
		NL_SET_ERR_MSG_MOD(extack, "the kernel's log has the reason");	\
	} while (0)
#endif

#endif
