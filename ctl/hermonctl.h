/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HERMONCTL_H
#define HERMONCTL_H

#include <err.h>
#include <errno.h>
#include <json-c/json.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(fmt, first)	__attribute__((format(printf, fmt, first)))
#define __noreturn		__attribute__((noreturn))

#define EXIT_USAGE	2
#define DRIVER		"ib_hermon"
#define SETTINGS_DIR	"/etc/hermon"
#define CHOICES_DIR	SETTINGS_DIR "/cards"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

struct card {
	const char *address;		/* on the PCI bus */
	const char *model;
	const char *driver;		/* or NULL */
	const char *name;		/* of its RDMA device, or NULL */
	const char *pci_dir, *rdma_dir;
};

/* fail.c: as errx(), and with errors_as_json also prints the message as JSON on stdout. */
extern bool errors_as_json;
__printf(2, 3) __noreturn void fail(int status, const char *fmt, ...);

/* text.c. The program is short-lived, so strings are never freed. */
void *must(void *allocated);
__printf(1, 2) char *format(const char *fmt, ...);
const char *printable(const char *text);
/* -1, with errno set, if the file cannot be read. */
ssize_t read_bytes(const char *dir, const char *file, void *buf, size_t size);
/* Printable, and without the final newline. NULL if the file cannot be read. */
const char *read_text(const char *dir, const char *file);
u64 read_number(const char *dir, const char *file);
/* Returns an errno. */
int write_text(const char *dir, const char *file, const char *text);
/* The paths that match, and then NULL. */
char **find_paths(const char *dir, const char *pattern);

/* cards.c */
size_t list_cards(struct card **cards);
/* Those that @wanted names, or all. Ends the program if there is none. */
size_t find_cards(const char *wanted, struct card **cards);
const char *driver_of(const char *pci_dir);

/* identity.c */
struct identity {
	const char *serial;		/* NULL if the card has no serial number */
	const char *slot;		/* its slot and PCI ids, and then any serial number */
};

struct identity identify(const struct card *card);

/* choices.c. The functions that change a choice set errno if they fail. */
bool has_choices(const char *dir);
struct choices *open_choices(const char *dir);
/* True if a file of release 1.0 has been renamed. */
bool migrate_choices(const struct choices *choices);
bool is_chosen(const struct choices *choices, const char *address);
/* Returns the path of the card's file, or NULL. */
const char *add_choice(const struct choices *choices, const char *address);
bool drop_choice(const struct choices *choices, const char *address);
bool drop_all_choices(const struct choices *choices);

/* survey.c: all that status tells, as JSON, which advice.c and status.c then read. */
struct json_object *survey(const struct card *cards, size_t count);
struct json_object *member(struct json_object *object, const char *key);
const char *text_of(struct json_object *object, const char *key);
u64 number_of(struct json_object *object, const char *key);

#define for_each_item(item, array)							\
	for (size_t item##_n = 0;							\
	     (array) && ((item) = json_object_array_get_idx(array, item##_n)); item##_n++)

/* advice.c */
struct json_object *find_problems(struct json_object *machine);

/* status.c */
void print_json(struct json_object *object);
int print_status(const struct card *cards, size_t count, bool json);

/* selftest.c: each line that it prints begins with @prefix, and names neither card nor host. */
bool run_selftest(const struct card *card, FILE *out, const char *prefix);

/* programs.c: with @output NULL, the program's goes to ours. */
bool run_program(const char * const *argv, struct json_object **output);
#define ARGV(...) ((const char * const []) { __VA_ARGS__, NULL })

/* users.c: a line for each thing that would lose the card. NULL if there is none. */
const char *list_users(const struct card *card);

/* use.c */
struct choice {
	bool hermon, persist, force;
	bool all_cards;			/* no card was named */
};

int use_driver(const struct card *cards, size_t count, const struct choice *choice);

/* report.c */
int write_report(const struct card *card, const char *path);

#endif
