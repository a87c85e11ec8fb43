/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of hermonctl and hermon-chosen share, grouped by the file that defines it. */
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
#define MAX_PORTS	2
#define DRIVER		"ib_hermon"
#define SETTINGS_DIR	"/etc/hermon"
#define CHOICES_DIR	SETTINGS_DIR "/cards"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

struct card {
	const char *address;		/* PCI address, such as 0000:01:00.0 */
	const char *model;
	const char *driver;		/* the bound PCI driver, or NULL */
	const char *name;		/* the RDMA device's name, or NULL if there is none */
	const char *pci_dir;		/* the PCI function's directory in sysfs */
	const char *rdma_dir;		/* the RDMA device's directory, or NULL */
};

/* fail.c */
extern bool errors_as_json;
/* Like errx(). If errors_as_json is set, it also prints the message as JSON on stdout. */
__printf(2, 3) __noreturn void fail(int status, const char *fmt, ...);

/* text.c. The program is short-lived, so strings are never freed. */
/* Returns @allocated, or exits with "out of memory" if that is NULL. */
void *check_alloc(void *allocated);
__printf(1, 2) char *format(const char *fmt, ...);
/* Returns a copy of @text with backslashes and all but printable ASCII escaped as \xNN. */
const char *printable(const char *text);
/* Returns the number of bytes read, or -1 with errno set. */
ssize_t read_bytes(const char *dir, const char *file, void *buf, size_t size);
/* Returns the text as printable() does, without its final newline, or NULL on an error. */
const char *read_text(const char *dir, const char *file);
/* Returns 0 if the file cannot be read. */
u64 read_number(const char *dir, const char *file);
/* Returns 0 or a positive errno. */
int write_text(const char *dir, const char *file, const char *text);
/* Returns a NULL-terminated array of the paths in @dir that match the glob @pattern. */
char **find_paths(const char *dir, const char *pattern);

/* cards.c */
/* Sets @cards to an array of all supported cards in the machine, and returns their number. */
size_t list_cards(struct card **cards);
/* Like list_cards(), but only the card named @wanted, unless that is NULL. Exits if none. */
size_t find_cards(const char *wanted, struct card **cards);
/* Returns the name of the driver that is bound now, or NULL. */
const char *driver_of(const char *pci_dir);

/* ethernet.c. @dir is an interface's directory in sysfs. */
/* Returns NULL if the port has no Ethernet interface in this network namespace. */
const char *interface_dir(const struct card *card, int port);
/* Has the driver read the port's counters, so that the interface's statistics are current. */
void refresh_statistics(const char *dir);
bool test_interface(const char *dir, FILE *out, const char *prefix);

/* ports.c */
struct port_state {
	const char *type;		/* "ib" or "eth"; NULL if the driver does not say */
	const char *requested;		/* the same, or "auto" */
	const char *name, *mac;		/* of the port's Ethernet interface, or NULL */
};

struct port_state read_port_state(const struct card *card, int port);
/* Makes the card's ports as @old says, which has MAX_PORTS entries. Warns if it cannot. */
bool restore_ports(const struct card *card, const struct port_state *old);

/* identity.c */
struct identity {
	const char *serial;		/* NULL if the card has no serial number */
	const char *slot;		/* the slot, the PCI ids and any serial number */
};

struct identity identify(const struct card *card);

/*
 * choices.c. A choice is a file which says that a card is to be bound to ib_hermon at boot. The
 * functions that add or drop one set errno if they fail.
 */
bool has_choices(const char *dir);
struct choices *open_choices(const char *dir);
/* Renames the files that release 1.0 wrote. Returns true if it renamed any. */
bool migrate_choices(const struct choices *choices);
bool is_chosen(const struct choices *choices, const char *address);
/* Returns the path of the card's file, or NULL. */
const char *add_choice(const struct choices *choices, const char *address);
bool drop_choice(const struct choices *choices, const char *address);
bool drop_all_choices(const struct choices *choices);

/* survey.c: collects the facts for "hermonctl status" in a JSON object, and reads them back. */
struct json_object *survey(const struct card *cards, size_t count);
struct json_object *member(struct json_object *object, const char *key);
/* These return "unknown" and 0 for a member that is missing or null. */
const char *text_of(struct json_object *object, const char *key);
u64 number_of(struct json_object *object, const char *key);
/* These add a member to @object. add() returns @value. */
struct json_object *add(struct json_object *object, const char *key, struct json_object *value);
void add_text(struct json_object *object, const char *key, const char *text);
void add_number(struct json_object *object, const char *key, u64 number);

#define for_each_item(item, array)							\
	for (size_t item##_n = 0;							\
	     (array) && ((item) = json_object_array_get_idx(array, item##_n)); item##_n++)

/* module.c: adds the member "module" to @port, if the cable's EEPROM can be read. */
void survey_module(struct json_object *port, const struct card *card, int number);

/* advice.c: returns a JSON array of the problems that the survey @machine shows. */
struct json_object *find_problems(struct json_object *machine);

/* status.c */
void print_json(struct json_object *object);
int print_status(const struct card *cards, size_t count, bool json);

/* metrics.c */
int print_metrics(const struct card *cards, size_t count);

/* selftest.c: each line begins with @prefix and names no card or host, so a report can have it. */
bool run_selftest(const struct card *card, FILE *out, const char *prefix);

/*
 * programs.c: runs a program, and returns true if it exits with status 0. Its standard output is
 * parsed as JSON into @output, or goes to our own if @output is NULL. errno is ENOENT afterwards
 * if the program is not installed.
 */
bool run_program(const char * const *argv, struct json_object **output);
#define ARGV(...) ((const char * const []) { __VA_ARGS__, NULL })

/* users.c: returns a line for each interface, process or module that uses the card, or NULL. */
const char *list_users(const struct card *card);

/* use.c */
struct use_options {
	bool hermon;			/* switch to ib_hermon, and otherwise to mlx4 */
	bool persist, force;
	bool all_cards;			/* no card was named */
};

int use_driver(const struct card *cards, size_t count, const struct use_options *options);

/* report.c */
int write_report(const struct card *card, const char *path);

#endif
