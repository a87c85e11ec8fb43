// SPDX-License-Identifier: GPL-2.0-only
/*
 * The server side of vfio-user, as docs/interop/vfio-user.rst in QEMU has it.
 * Numbers are in the host's byte order. The VMM keeps the MSI-X table itself.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/vfio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../hw/regs.h"
#include "guest_memory.h"
#include "server.h"
#include "vfio.h"

#define MAX_FDS		16
#define MAX_TRANSFER	4096
#define MAX_MESSAGE	16384
#define CAPABILITIES	"{\"capabilities\":{\"max_msg_fds\":16,\"max_data_xfer_size\":4096," \
			"\"write_multiple\":true}}"

enum message_type {
	MSG_VERSION = 1, MSG_DMA_MAP, MSG_DMA_UNMAP, MSG_DEVICE_INFO, MSG_REGION_INFO,
	MSG_IRQ_INFO = 7, MSG_SET_IRQS, MSG_READ, MSG_WRITE, MSG_RESET = 13, MSG_WRITE_MANY = 15,
};

#define FLAG_REPLY	BIT(0)
#define FLAG_NO_REPLY	BIT(4)
#define FLAG_ERROR	BIT(5)

struct header {
	u16 id, type;
	u32 size, flags, error;
};

struct access {
	u64 offset;
	u32 region, count;
};

/* A request, which its handler turns into the reply. */
struct message {
	struct header header;
	union {
		struct { u16 major, minor; char json[sizeof(CAPABILITIES)]; } version;
		struct { u32 size, flags; u64 offset, addr, len; } map;
		struct { u32 size, flags; u64 addr, len; } unmap;
		struct { u32 size, flags, regions, irqs; } device;
		struct { u32 size, flags, index, cap_offset; u64 len, offset; } region;
		struct { u32 size, flags, index, count; } irq;
		struct { u32 size, flags, index, start, count; } set_irqs;
		struct { struct access access; u8 data[MAX_TRANSFER]; };
		struct {
			u64 count;
			struct { struct access access; u8 data[8]; } writes[MAX_MESSAGE / 24];
		} many;
	};
	size_t len;			/* of the body: first the request's, then the reply's */
};

struct slot {
	struct server server;
	struct host host;
	struct card *card;
	struct guest_memory memory;

	int intx, vectors[CARD_MAX_VECTORS];	/* eventfds, or -1 */
	bool pending[CARD_MAX_VECTORS];

	u8 input[2 * MAX_MESSAGE];
	size_t filled;
	int fds[MAX_FDS];
	size_t num_fds;
	size_t fds_at;			/* they belong to the message with this byte of input */
};

static void *slot_memory(struct host *host, u64 addr, size_t *len, bool write)
{
	return guest_memory_find(&container_of(host, struct slot, host)->memory, addr, len, write);
}

/* The VMM hands over a vector's eventfd only when the guest first unmasks it. */
static void slot_interrupt(struct host *host, unsigned int vector)
{
	struct slot *slot = container_of(host, struct slot, host);
	int fd = slot->vectors[vector] >= 0 ? slot->vectors[vector] : slot->intx;

	slot->pending[vector] = fd < 0;
	if (fd >= 0)
		eventfd_write(fd, 1);
}

static void replace_fd(int *fd, int with)
{
	if (*fd >= 0)
		close(*fd);
	*fd = with;
}

static u64 region_size(struct slot *slot, u32 index)
{
	return index == HERMON_BAR_CTRL ? HERMON_BAR_CTRL_SIZE :
	       index == HERMON_BAR_UAR ? card_uar_bar_size(slot->card) :
	       index == VFIO_PCI_CONFIG_REGION_INDEX ? CARD_CONFIG_SIZE : 0;
}

static u32 irq_count(struct slot *slot, u32 index)
{
	return index == VFIO_PCI_MSIX_IRQ_INDEX ? card_vectors(slot->card) :
	       index == VFIO_PCI_INTX_IRQ_INDEX;
}

static int access_region(struct slot *slot, const struct access *a, u8 *data, size_t room,
			 bool write)
{
	u64 size = region_size(slot, a->region);

	if (a->count > room || a->offset >= size || a->count > size - a->offset)
		return -EINVAL;
	if (a->region == VFIO_PCI_CONFIG_REGION_INDEX && write)
		card_config_write(slot->card, a->offset, data, a->count);
	else if (a->region == VFIO_PCI_CONFIG_REGION_INDEX)
		card_config_read(slot->card, a->offset, data, a->count);
	else if (write)
		card_bar_write(slot->card, a->region, a->offset, data, a->count);
	else
		card_bar_read(slot->card, a->region, a->offset, data, a->count);
	return 0;
}

static int on_version(struct slot *slot, struct message *m)
{
	if (m->version.major)
		return -ENOTSUP;
	m->version.minor = 0;
	memcpy(m->version.json, CAPABILITIES, sizeof(CAPABILITIES));
	m->len = 2 * sizeof(u16) + sizeof(CAPABILITIES);
	return 0;
}

/* A range that comes without a descriptor is ROM or another device, and out of reach. */
static int on_dma_map(struct slot *slot, struct message *m)
{
	m->len = 0;
	if (!slot->num_fds)
		return 0;
	return guest_memory_map(&slot->memory, m->map.addr, m->map.len, slot->fds[0],
				m->map.offset, m->map.flags & VFIO_DMA_MAP_FLAG_WRITE);
}

static int on_dma_unmap(struct slot *slot, struct message *m)
{
	u64 last = m->unmap.addr + m->unmap.len - 1;

	if (m->unmap.flags == VFIO_DMA_UNMAP_FLAG_ALL)
		guest_memory_unmap(&slot->memory, 0, UINT64_MAX);
	else if (!m->unmap.flags && m->unmap.len && last >= m->unmap.addr)
		guest_memory_unmap(&slot->memory, m->unmap.addr, last);
	else
		return -EINVAL;
	m->len = sizeof(m->unmap);
	return 0;
}

static int on_device_info(struct slot *slot, struct message *m)
{
	m->len = sizeof(m->device);
	m->device.size = m->len;
	m->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	m->device.regions = VFIO_PCI_NUM_REGIONS;
	m->device.irqs = VFIO_PCI_NUM_IRQS;
	return 0;
}

static int on_region_info(struct slot *slot, struct message *m)
{
	m->len = sizeof(m->region);
	m->region.size = m->len;
	m->region.len = region_size(slot, m->region.index);
	m->region.flags = m->region.len ?
			  VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0;
	m->region.cap_offset = 0;
	m->region.offset = 0;
	return m->region.index < VFIO_PCI_NUM_REGIONS ? 0 : -EINVAL;
}

static int on_irq_info(struct slot *slot, struct message *m)
{
	m->len = sizeof(m->irq);
	m->irq.size = m->len;
	m->irq.flags = VFIO_IRQ_INFO_EVENTFD;
	m->irq.count = irq_count(slot, m->irq.index);
	return m->irq.index < VFIO_PCI_NUM_IRQS ? 0 : -EINVAL;
}

/* A write to a full eventfd, or to a pipe that poses as one, must not stop every card. */
static int copy_eventfd(int fd)
{
	return fcntl(fd, F_SETFL, O_NONBLOCK) ? -1 : dup(fd);
}

static int on_set_irqs(struct slot *slot, struct message *m)
{
	u32 start = m->set_irqs.start, count = m->set_irqs.count, flags = m->set_irqs.flags;
	bool msix = m->set_irqs.index == VFIO_PCI_MSIX_IRQ_INDEX;
	u32 total = irq_count(slot, m->set_irqs.index);
	int *fds = msix ? slot->vectors : &slot->intx;

	m->len = 0;
	if (start > total || count > total - start || (slot->num_fds && slot->num_fds != count))
		return -EINVAL;
	/* The VMM lowers INTx at any access, even before the guest has seen it, and unmasks. */
	if ((flags & VFIO_IRQ_SET_ACTION_UNMASK) && slot->intx >= 0 &&
	    card_asserts_line(slot->card))
		eventfd_write(slot->intx, 1);
	if (!(flags & VFIO_IRQ_SET_ACTION_TRIGGER))
		return 0;
	if (!(flags & VFIO_IRQ_SET_DATA_EVENTFD)) {
		if (count)
			return -ENOTSUP;
		start = 0;
		count = total;
	}
	for (u32 i = 0; i < count; i++) {
		replace_fd(&fds[start + i], i < slot->num_fds ? copy_eventfd(slot->fds[i]) : -1);
		if (msix && slot->pending[start + i])
			slot_interrupt(&slot->host, start + i);
	}
	return 0;
}

static int on_read(struct slot *slot, struct message *m)
{
	m->len = sizeof(m->access) + m->access.count;
	return access_region(slot, &m->access, m->data, sizeof(m->data), false);
}

static int on_write(struct slot *slot, struct message *m)
{
	size_t room = MIN(m->len - sizeof(m->access), sizeof(m->data));

	m->len = sizeof(m->access);
	return access_region(slot, &m->access, m->data, room, true);
}

static int on_write_many(struct slot *slot, struct message *m)
{
	int error = 0;

	if (m->many.count > (m->len - sizeof(m->many.count)) / sizeof(*m->many.writes))
		return -EINVAL;
	for (u64 i = 0; !error && i < m->many.count; i++)
		error = access_region(slot, &m->many.writes[i].access, m->many.writes[i].data,
				      sizeof(m->many.writes[i].data), true);
	m->len = sizeof(m->many.count);
	return error;
}

static int on_reset(struct slot *slot, struct message *m)
{
	card_power_cycle(slot->card);
	memset(slot->pending, 0, sizeof(slot->pending));
	m->len = 0;
	return 0;
}

static const struct {
	int (*handle)(struct slot *slot, struct message *m);
	size_t min_len;
} handlers[] = {
#define BODY(member)	sizeof_field(struct message, member)
	[MSG_VERSION]		= { on_version, 2 * sizeof(u16) },
	[MSG_DMA_MAP]		= { on_dma_map, BODY(map) },
	[MSG_DMA_UNMAP]		= { on_dma_unmap, BODY(unmap) },
	[MSG_DEVICE_INFO]	= { on_device_info, BODY(device) },
	[MSG_REGION_INFO]	= { on_region_info, BODY(region) },
	[MSG_IRQ_INFO]		= { on_irq_info, BODY(irq) },
	[MSG_SET_IRQS]		= { on_set_irqs, BODY(set_irqs) },
	[MSG_READ]		= { on_read, BODY(access) },
	[MSG_WRITE]		= { on_write, BODY(access) },
	[MSG_RESET]		= { on_reset, 0 },
	[MSG_WRITE_MANY]	= { on_write_many, BODY(many.count) },
};

static bool handle(struct slot *slot, const u8 *bytes, size_t size)
{
	struct message m;
	u16 type;
	int error;

	memcpy(&m, bytes, size);
	m.len = size - sizeof(m.header);
	type = m.header.type;
	if (type >= ARRAY_SIZE(handlers) || !handlers[type].handle)
		error = -ENOTSUP;
	else
		error = m.len < handlers[type].min_len ? -EINVAL : handlers[type].handle(slot, &m);
	if (error)
		log_line("%s: vfio-user message %u: %s", slot->server.path, type, strerror(-error));
	if (m.header.flags & FLAG_NO_REPLY)
		return true;

	m.header.size = sizeof(m.header) + (error ? 0 : m.len);
	m.header.flags = FLAG_REPLY | (error ? FLAG_ERROR : 0);
	m.header.error = -error;
	return server_send(&slot->server, &m, m.header.size);
}

static void close_fds(struct slot *slot)
{
	while (slot->num_fds)
		close(slot->fds[--slot->num_fds]);
}

static bool receive(struct slot *slot)
{
	union {
		struct cmsghdr align;
		char bytes[CMSG_SPACE(sizeof(slot->fds))];
	} control;
	struct iovec iov = { slot->input + slot->filled, sizeof(slot->input) - slot->filled };
	struct msghdr msg = {
		.msg_iov = &iov, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	ssize_t got = recvmsg(slot->server.client, &msg, MSG_DONTWAIT);
	struct cmsghdr *cmsg;

	if (got <= 0)
		return got < 0 && errno == EAGAIN;
	slot->filled += got;
	/* A read stops after the data that descriptors came with. */
	cmsg = CMSG_FIRSTHDR(&msg);
	if (cmsg && cmsg->cmsg_level == SOL_SOCKET && cmsg->cmsg_type == SCM_RIGHTS) {
		close_fds(slot);
		slot->num_fds = (cmsg->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(slot->fds, CMSG_DATA(cmsg), slot->num_fds * sizeof(int));
		slot->fds_at = slot->filled - 1;
	}
	return true;
}

static bool readable(struct server *server)
{
	struct slot *slot = container_of(server, struct slot, server);
	struct header header;
	bool ok = receive(slot);
	size_t at = 0;

	while (ok && slot->filled - at >= sizeof(header)) {
		size_t later_fds = 0;

		memcpy(&header, slot->input + at, sizeof(header));
		if (header.size < sizeof(header) || header.size > MAX_MESSAGE) {
			log_line("%s: a message of %u bytes is not vfio-user; hanging up",
				 server->path, header.size);
			return false;
		}
		if (header.size > slot->filled - at)
			break;
		if (slot->fds_at >= at + header.size) {
			later_fds = slot->num_fds;
			slot->num_fds = 0;
		}
		ok = handle(slot, slot->input + at, header.size);
		close_fds(slot);
		slot->num_fds = later_fds;
		at += header.size;
	}
	memmove(slot->input, slot->input + at, slot->filled - at);
	slot->filled -= at;
	slot->fds_at -= MIN(at, slot->fds_at);
	return ok;
}

/* The machine is gone. The card waits, unpowered, for the next. */
static void hung_up(struct server *server)
{
	struct slot *slot = container_of(server, struct slot, server);

	card_power_cycle(slot->card);
	guest_memory_unmap(&slot->memory, 0, UINT64_MAX);
	replace_fd(&slot->intx, -1);
	for (int i = 0; i < CARD_MAX_VECTORS; i++)
		replace_fd(&slot->vectors[i], -1);
	memset(slot->pending, 0, sizeof(slot->pending));
	close_fds(slot);
	slot->filled = 0;
}

struct card *vfio_serve_card(const struct card_model *model, unsigned int index, const char *path)
{
	struct slot *slot = xcalloc(1, sizeof(*slot));

	slot->server.readable = readable;
	slot->server.hung_up = hung_up;
	slot->host = (struct host) { slot_memory, slot_interrupt };
	slot->intx = -1;
	memset(slot->vectors, -1, sizeof(slot->vectors));
	slot->card = card_create(model, index, &slot->host);
	server_listen(&slot->server, path);
	return slot->card;
}
