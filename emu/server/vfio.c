// SPDX-License-Identifier: GPL-2.0-only
/*
 * The server side of vfio-user, as specified by docs/interop/vfio-user.rst in QEMU. Numbers are in
 * the host's byte order. The VMM emulates the MSI-X table itself.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/vfio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "emu/base/log.h"
#include "emu/base/loop.h"
#include "emu/card/card.h"
#include "emu/card/model/model.h"
#include "emu/card/pci/host.h"
#include "emu/link/link.h"
#include "emu/server/guest_memory.h"
#include "emu/server/server.h"
#include "emu/server/vfio.h"
#include "hw/regs.h"

#define MAX_FDS		16
#define MAX_TRANSFER	4096
#define MAX_MESSAGE	16384
#define CAPABILITIES	"{\"capabilities\":{\"max_msg_fds\":16,\"max_data_xfer_size\":4096," \
			"\"write_multiple\":true}}"

enum vfio_user_command {
	VFIO_USER_VERSION			= 1,
	VFIO_USER_DMA_MAP			= 2,
	VFIO_USER_DMA_UNMAP			= 3,
	VFIO_USER_DEVICE_GET_INFO		= 4,
	VFIO_USER_DEVICE_GET_REGION_INFO	= 5,
	VFIO_USER_DEVICE_GET_IRQ_INFO		= 7,
	VFIO_USER_DEVICE_SET_IRQS		= 8,
	VFIO_USER_REGION_READ			= 9,
	VFIO_USER_REGION_WRITE			= 10,
	VFIO_USER_DEVICE_RESET			= 13,
	VFIO_USER_REGION_WRITE_MULTI		= 15,
};

#define VFIO_USER_REPLY		BIT(0)
#define VFIO_USER_NO_REPLY	BIT(4)
#define VFIO_USER_ERROR		BIT(5)

struct vfio_user_header {
	u16 id, type;
	u32 size, flags, error;
};

struct access {
	u64 offset;
	u32 region, count;
};

/* A request, which its handler turns into the reply. */
struct message {
	struct vfio_user_header header;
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

/* One card, and the connection to the VMM that it is plugged into. */
struct vfio_device {
	struct server server;
	struct host host;
	struct card *card;
	struct guest_memory memory;
	struct loop *loop;
	struct log_limit error_log, framing_log;

	int intx, vectors[CARD_MAX_VECTORS];	/* eventfds, or -1 */
	bool pending[CARD_MAX_VECTORS];

	u8 input[2 * MAX_MESSAGE];
	size_t filled;
	int fds[MAX_FDS];
	size_t num_fds;
	size_t fds_at;			/* the offset in input of a byte of the message with fds */
};

static void *vfio_find_memory(struct host *host, u64 addr, size_t *len, bool write)
{
	return guest_memory_find(&container_of(host, struct vfio_device, host)->memory, addr, len,
				 write);
}

/*
 * The VMM sends a vector's eventfd only when the guest first unmasks the vector. An interrupt that
 * comes before that stays pending.
 */
static void vfio_interrupt(struct host *host, unsigned int vector)
{
	struct vfio_device *dev = container_of(host, struct vfio_device, host);
	int fd = dev->vectors[vector] >= 0 ? dev->vectors[vector] : dev->intx;

	dev->pending[vector] = fd < 0;
	if (fd >= 0)
		eventfd_write(fd, 1);
}

static void replace_fd(int *fd, int with)
{
	if (*fd >= 0)
		close(*fd);
	*fd = with;
}

static u64 region_size(struct vfio_device *dev, u32 index)
{
	return index == HERMON_BAR_CTRL ? HERMON_BAR_CTRL_SIZE :
	       index == HERMON_BAR_UAR ? card_uar_bar_size(dev->card) :
	       index == VFIO_PCI_CONFIG_REGION_INDEX ? CARD_CONFIG_SIZE : 0;
}

static u32 irq_count(struct vfio_device *dev, u32 index)
{
	return index == VFIO_PCI_MSIX_IRQ_INDEX ? card_vectors(dev->card) :
	       index == VFIO_PCI_INTX_IRQ_INDEX;
}

static int access_region(struct vfio_device *dev, const struct access *a, u8 *data, size_t room,
			 bool write)
{
	u64 size = region_size(dev, a->region);

	if (a->count > room || a->offset >= size || a->count > size - a->offset)
		return -EINVAL;
	if (a->region == VFIO_PCI_CONFIG_REGION_INDEX && write)
		card_config_write(dev->card, a->offset, data, a->count);
	else if (a->region == VFIO_PCI_CONFIG_REGION_INDEX)
		card_config_read(dev->card, a->offset, data, a->count);
	else if (write)
		card_bar_write(dev->card, a->region, a->offset, data, a->count);
	else
		card_bar_read(dev->card, a->region, a->offset, data, a->count);
	return 0;
}

static int on_version(struct vfio_device *dev, struct message *m)
{
	if (m->version.major)
		return -ENOTSUP;
	m->version.minor = 0;
	memcpy(m->version.json, CAPABILITIES, sizeof(CAPABILITIES));
	m->len = 2 * sizeof(u16) + sizeof(CAPABILITIES);
	return 0;
}

/* A range without a descriptor is ROM or another device's BAR. The card cannot reach it by DMA. */
static int on_dma_map(struct vfio_device *dev, struct message *m)
{
	m->len = 0;
	if (!dev->num_fds)
		return 0;
	return guest_memory_map(&dev->memory, m->map.addr, m->map.len, dev->fds[0],
				m->map.offset, m->map.flags & VFIO_DMA_MAP_FLAG_WRITE);
}

static int on_dma_unmap(struct vfio_device *dev, struct message *m)
{
	u64 last = m->unmap.addr + m->unmap.len - 1;

	if (m->unmap.flags == VFIO_DMA_UNMAP_FLAG_ALL)
		guest_memory_unmap(&dev->memory, 0, UINT64_MAX);
	else if (!m->unmap.flags && m->unmap.len && last >= m->unmap.addr)
		guest_memory_unmap(&dev->memory, m->unmap.addr, last);
	else
		return -EINVAL;
	m->len = sizeof(m->unmap);
	return 0;
}

static int on_device_info(struct vfio_device *dev, struct message *m)
{
	m->len = sizeof(m->device);
	m->device.size = m->len;
	m->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	m->device.regions = VFIO_PCI_NUM_REGIONS;
	m->device.irqs = VFIO_PCI_NUM_IRQS;
	return 0;
}

static int on_region_info(struct vfio_device *dev, struct message *m)
{
	m->len = sizeof(m->region);
	m->region.size = m->len;
	m->region.len = region_size(dev, m->region.index);
	m->region.flags = m->region.len ?
			  VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0;
	m->region.cap_offset = 0;
	m->region.offset = 0;
	return m->region.index < VFIO_PCI_NUM_REGIONS ? 0 : -EINVAL;
}

static int on_irq_info(struct vfio_device *dev, struct message *m)
{
	m->len = sizeof(m->irq);
	m->irq.size = m->len;
	m->irq.flags = VFIO_IRQ_INFO_EVENTFD;
	m->irq.count = irq_count(dev, m->irq.index);
	return m->irq.index < VFIO_PCI_NUM_IRQS ? 0 : -EINVAL;
}

/*
 * Non-blocking, or a write to a full eventfd (or to a pipe sent in its place) would stop all
 * cards.
 */
static int copy_eventfd(int fd)
{
	return fcntl(fd, F_SETFL, O_NONBLOCK) ? -1 : dup(fd);
}

static int on_set_irqs(struct vfio_device *dev, struct message *m)
{
	u32 start = m->set_irqs.start, count = m->set_irqs.count, flags = m->set_irqs.flags;
	bool msix = m->set_irqs.index == VFIO_PCI_MSIX_IRQ_INDEX;
	u32 total = irq_count(dev, m->set_irqs.index);
	int *fds = msix ? dev->vectors : &dev->intx;

	m->len = 0;
	if (start > total || count > total - start || (dev->num_fds && dev->num_fds != count))
		return -EINVAL;
	/*
	 * The VMM deasserts INTx on any access to the card, even before the guest has seen the
	 * interrupt, and then unmasks it. Signal it again if the card still asserts it.
	 */
	if ((flags & VFIO_IRQ_SET_ACTION_UNMASK) && dev->intx >= 0 &&
	    card_asserts_intx(dev->card))
		eventfd_write(dev->intx, 1);
	if (!(flags & VFIO_IRQ_SET_ACTION_TRIGGER))
		return 0;
	if (!(flags & VFIO_IRQ_SET_DATA_EVENTFD)) {
		if (count)
			return -ENOTSUP;
		start = 0;
		count = total;
	}
	for (u32 i = 0; i < count; i++) {
		replace_fd(&fds[start + i], i < dev->num_fds ? copy_eventfd(dev->fds[i]) : -1);
		if (msix && dev->pending[start + i])
			vfio_interrupt(&dev->host, start + i);
	}
	return 0;
}

static int on_read(struct vfio_device *dev, struct message *m)
{
	m->len = sizeof(m->access) + m->access.count;
	return access_region(dev, &m->access, m->data, sizeof(m->data), false);
}

static int on_write(struct vfio_device *dev, struct message *m)
{
	size_t room = MIN(m->len - sizeof(m->access), sizeof(m->data));

	m->len = sizeof(m->access);
	return access_region(dev, &m->access, m->data, room, true);
}

static int on_write_multi(struct vfio_device *dev, struct message *m)
{
	int error = 0;

	if (m->many.count > (m->len - sizeof(m->many.count)) / sizeof(*m->many.writes))
		return -EINVAL;
	for (u64 i = 0; !error && i < m->many.count; i++)
		error = access_region(dev, &m->many.writes[i].access, m->many.writes[i].data,
				      sizeof(m->many.writes[i].data), true);
	m->len = sizeof(m->many.count);
	return error;
}

static int on_reset(struct vfio_device *dev, struct message *m)
{
	card_power_cycle(dev->card);
	memset(dev->pending, 0, sizeof(dev->pending));
	m->len = 0;
	return 0;
}

static const struct {
	int (*handle)(struct vfio_device *dev, struct message *m);
	size_t min_len;
} handlers[] = {
#define BODY(member)	sizeof_field(struct message, member)
	[VFIO_USER_VERSION]			= { on_version, 2 * sizeof(u16) },
	[VFIO_USER_DMA_MAP]			= { on_dma_map, BODY(map) },
	[VFIO_USER_DMA_UNMAP]			= { on_dma_unmap, BODY(unmap) },
	[VFIO_USER_DEVICE_GET_INFO]		= { on_device_info, BODY(device) },
	[VFIO_USER_DEVICE_GET_REGION_INFO]	= { on_region_info, BODY(region) },
	[VFIO_USER_DEVICE_GET_IRQ_INFO]		= { on_irq_info, BODY(irq) },
	[VFIO_USER_DEVICE_SET_IRQS]		= { on_set_irqs, BODY(set_irqs) },
	[VFIO_USER_REGION_READ]			= { on_read, BODY(access) },
	[VFIO_USER_REGION_WRITE]		= { on_write, BODY(access) },
	[VFIO_USER_DEVICE_RESET]		= { on_reset, 0 },
	[VFIO_USER_REGION_WRITE_MULTI]		= { on_write_multi, BODY(many.count) },
};

static bool vfio_handle(struct vfio_device *dev, const u8 *bytes, size_t size)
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
		error = m.len < handlers[type].min_len ? -EINVAL : handlers[type].handle(dev, &m);
	if (error)
		log_limited(&dev->error_log, dev->loop, "%s: vfio-user message %u: %s",
			    dev->server.path, type, strerror(-error));
	if (m.header.flags & VFIO_USER_NO_REPLY)
		return true;

	m.header.size = sizeof(m.header) + (error ? 0 : m.len);
	m.header.flags = VFIO_USER_REPLY | (error ? VFIO_USER_ERROR : 0);
	m.header.error = -error;
	return server_send(&dev->server, &m, m.header.size);
}

static void close_fds(struct vfio_device *dev)
{
	while (dev->num_fds)
		close(dev->fds[--dev->num_fds]);
}

static bool vfio_receive(struct vfio_device *dev)
{
	union {
		struct cmsghdr align;
		char bytes[CMSG_SPACE(sizeof(dev->fds))];
	} control;
	struct iovec iov = { dev->input + dev->filled, sizeof(dev->input) - dev->filled };
	struct msghdr msg = {
		.msg_iov = &iov, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	ssize_t got = recvmsg(dev->server.client, &msg, MSG_DONTWAIT);
	struct cmsghdr *cmsg;

	if (got <= 0)
		return got < 0 && errno == EAGAIN;
	dev->filled += got;
	/*
	 * recvmsg() stops after data that came with descriptors, so they belong to the last byte
	 * read.
	 */
	cmsg = CMSG_FIRSTHDR(&msg);
	if (cmsg && cmsg->cmsg_level == SOL_SOCKET && cmsg->cmsg_type == SCM_RIGHTS) {
		close_fds(dev);
		dev->num_fds = (cmsg->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(dev->fds, CMSG_DATA(cmsg), dev->num_fds * sizeof(int));
		dev->fds_at = dev->filled - 1;
	}
	return true;
}

static bool vfio_readable(struct server *server)
{
	struct vfio_device *dev = container_of(server, struct vfio_device, server);
	struct vfio_user_header header;
	bool ok = vfio_receive(dev);
	size_t at = 0;

	while (ok && dev->filled - at >= sizeof(header)) {
		size_t later_fds = 0;

		memcpy(&header, dev->input + at, sizeof(header));
		if (header.size < sizeof(header) || header.size > MAX_MESSAGE) {
			log_limited(&dev->framing_log, dev->loop,
				    "%s: a message of %u bytes is not vfio-user; hanging up",
				    server->path, header.size);
			return false;
		}
		if (header.size > dev->filled - at)
			break;
		if (dev->fds_at >= at + header.size) {
			later_fds = dev->num_fds;
			dev->num_fds = 0;
		}
		ok = vfio_handle(dev, dev->input + at, header.size);
		close_fds(dev);
		dev->num_fds = later_fds;
		at += header.size;
	}
	memmove(dev->input, dev->input + at, dev->filled - at);
	dev->filled -= at;
	dev->fds_at -= MIN(at, dev->fds_at);
	return ok;
}

/* The VMM has gone. Return the card to its power-on state, ready for the next one. */
static void vfio_hung_up(struct server *server)
{
	struct vfio_device *dev = container_of(server, struct vfio_device, server);

	card_power_cycle(dev->card);
	guest_memory_unmap(&dev->memory, 0, UINT64_MAX);
	replace_fd(&dev->intx, -1);
	for (int i = 0; i < CARD_MAX_VECTORS; i++)
		replace_fd(&dev->vectors[i], -1);
	memset(dev->pending, 0, sizeof(dev->pending));
	close_fds(dev);
	dev->filled = 0;
}

struct card *vfio_serve_card(struct server_set *set, const char *path, struct fabric *fabric,
			     const struct card_model *model, unsigned int index)
{
	struct vfio_device *dev = xcalloc(1, sizeof(*dev));

	dev->server.readable = vfio_readable;
	dev->server.hung_up = vfio_hung_up;
	dev->host = (struct host) { vfio_find_memory, vfio_interrupt };
	dev->intx = -1;
	memset(dev->vectors, -1, sizeof(dev->vectors));
	dev->loop = fabric->loop;
	dev->card = card_create(model, index, &dev->host, fabric);
	server_listen(set, &dev->server, path);
	return dev->card;
}
