// SPDX-License-Identifier: GPL-2.0-only
/*
 * ledger write|count|check DISK FILE
 *
 * "write" fills the disk's blocks over and over, until it is killed or a write
 * fails, and notes in FILE which writes were acknowledged. "count" prints how
 * many were. "check" requires each block to hold the last of them, or else
 * parts of the one write that was still under way.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WRITERS		4
#define BLOCKS		64
#define WORDS		8192

static struct {
	uint32_t tried, acknowledged;
} *ledger;

static uint64_t data[WORDS] __attribute__((aligned(4096)));

static uint64_t word_of(int block, uint32_t round, int word)
{
	return (uint64_t)round << 32 | (block * WORDS + word);
}

static int keep_writing(int disk, int first)
{
	for (int block = first; ; block = (block + WRITERS) % BLOCKS) {
		uint32_t round = ++ledger[block].tried;

		for (int word = 0; word < WORDS; word++)
			data[word] = word_of(block, round, word);
		if (pwrite(disk, data, sizeof(data), block * sizeof(data)) != sizeof(data))
			return 1;
		ledger[block].acknowledged = round;
	}
}

static void check_block(int disk, int block)
{
	if (pread(disk, data, sizeof(data), block * sizeof(data)) != sizeof(data))
		err(1, "block %d", block);
	for (int word = 0; word < WORDS; word++) {
		uint32_t round = data[word] >> 32;

		if (data[word] != word_of(block, round, word) ||
		    round < ledger[block].acknowledged || round > ledger[block].tried)
			errx(1, "word %d of block %d is %#lx after write %u was acknowledged", word,
			     block, data[word], ledger[block].acknowledged);
	}
}

int main(int argc, char **argv)
{
	unsigned long count = 0;
	int disk, file;

	if (argc != 4)
		errx(2, "usage: ledger write|count|check DISK FILE");
	/* Opening a disk whose link is down may block, and counting does not need it. */
	disk = !strcmp(argv[1], "count") ? 0 : open(argv[2], O_RDWR | O_DIRECT);
	file = open(argv[3], O_RDWR | O_CREAT, 0600);
	if (disk < 0 || file < 0 || ftruncate(file, BLOCKS * sizeof(*ledger)))
		err(2, "%s or %s", argv[2], argv[3]);
	ledger = mmap(NULL, BLOCKS * sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (ledger == MAP_FAILED)
		err(2, "%s", argv[3]);

	if (!strcmp(argv[1], "write")) {
		for (int n = 0; n < WRITERS; n++)
			if (!fork())
				return keep_writing(disk, n);
		while (wait(NULL) > 0)
			continue;
		return 1;
	}
	for (int block = 0; block < BLOCKS; block++) {
		count += ledger[block].acknowledged;
		if (!strcmp(argv[1], "check") && ledger[block].acknowledged)
			check_block(disk, block);
	}
	printf("%lu\n", count);
	return !count;
}
