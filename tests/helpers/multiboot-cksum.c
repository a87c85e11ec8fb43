// SPDX-License-Identifier: GPL-2.0-only
/*
 * A Multiboot kernel that prints what cksum(1) would for its first module, and then
 * restarts the machine. Debian's iPXE has no command for checksums, so it boots this.
 */
#include <stdint.h>

#define MULTIBOOT_MAGIC		0x1badb002
#define CKSUM_POLYNOMIAL	0x04c11db7

#define SERIAL_DATA		0x3f8
#define SERIAL_STATUS		0x3fd
#define SERIAL_READY		0x20
#define RESET_CONTROL		0xcf9
#define RESET_HARD		0x06

struct multiboot_module {
	const uint8_t *start, *end;
};

struct multiboot_info {
	uint32_t flags, mem_lower, mem_upper, boot_device, cmdline, mods_count;
	const struct multiboot_module *mods_addr;
};

/* The magic number, no flags, and the word that makes the three add up to zero. */
__attribute__((used)) static const uint32_t header[] = { MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC };

/* The loader passes its information in EBX, and provides no stack. */
asm(".lcomm stack, 4096\n"
	".globl _start\n"
	"_start: mov $stack + 4096, %esp\n"
	"push %ebx\n"
	"call report\n");

static void port_write(uint8_t value, uint16_t port)
{
	asm volatile("outb %0, %1" : : "a"(value), "d"(port));
}

static uint8_t port_read(uint16_t port)
{
	uint8_t value;

	asm volatile("inb %1, %0" : "=a"(value) : "d"(port));
	return value;
}

static void put_char(char c)
{
	while (!(port_read(SERIAL_STATUS) & SERIAL_READY))
		;
	port_write(c, SERIAL_DATA);
}

static void put_number(uint32_t number)
{
	if (number >= 10)
		put_number(number / 10);
	put_char('0' + number % 10);
}

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
	crc ^= (uint32_t)byte << 24;
	for (int bit = 0; bit < 8; bit++)
		crc = crc << 1 ^ (crc >> 31 ? CKSUM_POLYNOMIAL : 0);
	return crc;
}

static void put_cksum(const uint8_t *data, uint32_t length)
{
	uint32_t crc = 0;

	for (uint32_t at = 0; at < length; at++)
		crc = add_byte(crc, data[at]);
	for (uint32_t rest = length; rest; rest >>= 8)
		crc = add_byte(crc, rest);
	put_char('\n');
	put_number(~crc);
	put_char(' ');
	put_number(length);
	put_char('\n');
}

__attribute__((used)) static void report(const struct multiboot_info *info)
{
	if (info->mods_count)
		put_cksum(info->mods_addr->start, info->mods_addr->end - info->mods_addr->start);
	for (;;)
		port_write(RESET_HARD, RESET_CONTROL);
}
