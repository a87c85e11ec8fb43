/* SPDX-License-Identifier: GPL-2.0-only */
/* Management datagrams (IBA volume 1, chapters 13, 14 and 16). */
#ifndef EMU_IB_MAD_H
#define EMU_IB_MAD_H

#include "emu/base/util.h"

#define MAD_CLASS_SMP		0x01
#define MAD_CLASS_PERF		0x04
#define MAD_CLASS_SMP_DIRECTED	0x81

#define MAD_GET			0x01
#define MAD_SET			0x02
#define MAD_TRAP		0x05
#define MAD_TRAP_REPRESS	0x07
#define MAD_GET_RESPONSE	0x81

#define MAD_OK			0x0000
#define MAD_BAD_VERSION		0x0004
#define MAD_BAD_METHOD		0x0008
#define MAD_BAD_ATTRIBUTE	0x000c
#define MAD_BAD_VALUE		0x001c
#define SMP_DIRECTION		0x8000

#define SMP_NOTICE		0x02
#define SMP_NODE_DESC		0x10
#define SMP_NODE_INFO		0x11
#define SMP_SWITCH_INFO		0x12
#define SMP_GUID_INFO		0x14
#define SMP_PORT_INFO		0x15
#define SMP_PKEY_TABLE		0x16
#define SMP_SL2VL_TABLE		0x17
#define SMP_VL_ARBITRATION	0x18
#define SMP_LINEAR_TABLE	0x19
#define SMP_MULTICAST_TABLE	0x1b

#define TRAP_LINK_CHANGE	128
#define TRAP_LOCAL_CHANGE	144
#define TRAP_BAD_MKEY		256
#define TRAP_BAD_PKEY		257
#define TRAP_BAD_QKEY		258
#define TRAP_DETAILS_SIZE	54

#define SMP_DATA_SIZE		64
#define SMP_MAX_HOPS		63

/* Laid out as a directed-route SMP. Other classes put their data in the same place. */
struct mad {
	u8 base_version, class, class_version, method;
	__be16 status;
	u8 hop_ptr, hop_count;
	__be64 tid;
	__be16 attribute, rsvd12;
	__be32 modifier;
	__be64 mkey;
	__be16 dr_slid, dr_dlid;
	u8 rsvd24[28];
	union {
		u8 perf_data[192];
		struct {
			u8 data[SMP_DATA_SIZE];
			u8 initial_path[64], return_path[64];
		};
	};
};

static_assert(sizeof(struct mad) == 256);

enum port_state { PORT_NO_CHANGE, PORT_DOWN, PORT_INIT, PORT_ARMED, PORT_ACTIVE };
enum phys_state { PHYS_POLLING = 2, PHYS_DISABLED = 3, PHYS_LINK_UP = 5 };

#define PORT_SPEEDS_UP_TO_QDR	7

#define PORT_CAP_TRAPS		BIT(3)
#define PORT_CAP_SL_MAP		BIT(6)
#define PORT_CAP_SYSTEM_GUID	BIT(11)
#define PORT_CAP_EXT_SPEEDS	BIT(14)
#define PORT_CAP_MASK2		BIT(15)

#define PORT_CAP2_WIDTH_2X	BIT(4)
#define PORT_CAP2_HDR		BIT(5)
#define PORT_CAP2_NDR		BIT(10)
#define PORT_CAP2_EXT_SPEEDS2	BIT(11)
#define PORT_CAP2_XDR		BIT(12)

/* A member named after two fields holds them in its two nibbles, unless a mask follows it. */
struct port_info {
	__be64 mkey, prefix;
	__be16 lid, sm_lid;
	__be32 cap_mask;
	__be16 diag_code, mkey_lease;
	u8 local_port, width_enabled, width_supported, width_active;
	u8 speeds_state, phys_default;
	u8 protect_lmc;
#define PORT_MKEY_PROTECT	GENMASK(7, 6)
#define PORT_LMC		GENMASK(2, 0)
	u8 speed_enabled, mtu_smsl, vlcap_init;
	u8 vl_high_limit, vl_high_cap, vl_low_cap, reply_mtucap;
	u8 stall_hoq, opvls_enforce;
	__be16 mkey_violations, pkey_violations, qkey_violations;
	u8 guid_cap;
	u8 rereg_timeout;
#define PORT_REREGISTER		BIT(7)
	u8 response_time, error_limits;
	u8 rsvd36[2];
	u8 ext_speeds2;
#define PORT_EXT2_ACTIVE	GENMASK(6, 5)
#define PORT_EXT2_SUPPORTED	GENMASK(4, 3)
#define PORT_EXT2_ENABLED	GENMASK(2, 0)
	u8 rsvd39[3];
	__be16 cap_mask2;
	u8 ext_speed_supported, ext_enabled;
};

static_assert(sizeof(struct port_info) == SMP_DATA_SIZE);

static inline u8 nibble_hi(u8 byte) { return byte >> 4; }
static inline u8 nibble_lo(u8 byte) { return byte & 0xf; }
static inline void set_nibble_hi(u8 *byte, u8 v) { *byte = (*byte & 0x0f) | v << 4; }
static inline void set_nibble_lo(u8 *byte, u8 v) { *byte = (*byte & 0xf0) | v; }

static inline bool mad_is_smp(const struct mad *mad)
{
	return mad->class == MAD_CLASS_SMP || mad->class == MAD_CLASS_SMP_DIRECTED;
}

#endif
