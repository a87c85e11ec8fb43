/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs of the XDP tests agree on, and their way to bpf(2), which needs no library. */
#ifndef TESTS_XDP_COMMON_H
#define TESTS_XDP_COMMON_H

#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A test frame comes from the first of these addresses, and its reply from the second. */
#define TEST_MAC	"\x02\0\0\0\0\xfe"
#define REPLY_MAC	"\x02\0\0\0\0\xfd"

/* The metadata that a program puts before a frame. Each error is 0 or a negative errno. */
struct hints {
	uint64_t ns;
	uint32_t hash, hash_type;
	uint16_t tag_protocol, tag;
	int32_t ns_error, hash_error, tag_error;
};

static inline int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* The kernel demands that the rest of the union is zero, which an initializer does not promise. */
static inline union bpf_attr *cleared(union bpf_attr *attr)
{
	return memset(attr, 0, sizeof(*attr));
}

static inline int open_pinned(const char *path)
{
	union bpf_attr attr;

	cleared(&attr)->pathname = (uintptr_t)path;
	return bpf(BPF_OBJ_GET, &attr);
}

/* If @word is NAME=VALUE, returns VALUE. If it is only NAME, returns "". Otherwise NULL. */
static inline const char *value_of(const char *word, const char *name)
{
	size_t len = strlen(name);

	if (strncmp(word, name, len) || (word[len] && word[len] != '='))
		return NULL;
	return word + len + !!word[len];
}

/* The number that one of @words gives @name, or 1 if that has none, or else @otherwise. */
static inline int option(char **words, const char *name, int otherwise)
{
	for (; *words; words++) {
		const char *value = value_of(*words, name);

		if (value)
			return *value ? atoi(value) : 1;
	}
	return otherwise;
}

static inline void make_reply(uint8_t *frame)
{
	memcpy(frame, frame + 6, 6);
	memcpy(frame + 6, REPLY_MAC, 6);
}

#endif
