// SPDX-License-Identifier: GPL-2.0-only
/* hermonctl: the command line. */
#include <getopt.h>

#include "hermonctl.h"

static const char usage[] =
"Usage: hermonctl status [--json] [CARD]    show the cards and any problems\n"
"       hermonctl metrics [CARD]            print counters for node_exporter\n"
"       hermonctl selftest [CARD]           test each verb with loopback traffic\n"
"       hermonctl report [-o FILE] [CARD]   describe a card for hermon-emu --card\n"
"       hermonctl use hermon|mlx4 [CARD]    bind the cards to that driver\n"
"                     [--persist]           and do so at each boot\n"
"                     [--force]             even if the cards are in use\n"
"       hermonctl --help | --version\n"
"\n"
"CARD is an RDMA device, such as hermon_0, or a PCI address. See hermonctl(8).\n";

/*
 * Long options that take no value have codes above those of all short options, so that
 * option_error() can tell "--json=yes" from an unknown short option.
 */
enum { LONG_JSON = UCHAR_MAX + 1, LONG_PERSIST, LONG_FORCE, LONG_HELP, LONG_VERSION };

struct request {
	enum { STATUS, SELFTEST, REPORT, USE, METRICS } command;
	const char *card, *output;
	bool json, help, version;
	struct use_options use;
};

static void parse_command(struct request *r, char **word)
{
	static const char * const commands[] = { "status", "selftest", "report", "use", "metrics" };

	if (!*word)
		return;
	while (strcmp(*word, commands[r->command]))
		if (++r->command == ARRAY_SIZE(commands))
			fail(EXIT_USAGE, "there is no command '%s'; see --help", printable(*word));
	if (r->command == USE) {
		word++;
		if (!*word || (strcmp(*word, "hermon") && strcmp(*word, "mlx4")))
			fail(EXIT_USAGE, "use takes hermon or mlx4; see --help");
		r->use.hermon = !strcmp(*word, "hermon");
	}
	r->card = word[1];
	r->use.all_cards = !r->card;
	if (r->card && word[2])
		fail(EXIT_USAGE, "unexpected argument '%s'; see --help", printable(word[2]));
}

/* Describes the option that getopt_long() has just refused by returning @result. */
static const char *option_error(int result, char **argv)
{
	const char *word = argv[optind - 1];

	if (result == ':')
		return format("'%s' needs a value", printable(word));
	if (!optopt)
		return format("there is no option '%s'", printable(word));
	if (optopt >= LONG_JSON)
		return format("the option in '%s' takes no value", printable(word));
	return format("there is no option '-%s'", printable(format("%c", optopt)));
}

static __noreturn void flush_and_exit(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	exit(status);
}

/* Answers --help or --version: prints @text, or with @json the object { @key: @value }. */
static __noreturn void print_and_exit(bool json, const char *key, const char *value,
				      const char *text)
{
	struct json_object *object = check_alloc(json_object_new_object());

	json_object_object_add(object, key, check_alloc(json_object_new_string(value)));
	if (json)
		print_json(object);
	else
		fputs(text, stdout);
	flush_and_exit(EXIT_SUCCESS);
}

static struct request parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, LONG_JSON },
		{ "output", required_argument, NULL, 'o' },
		{ "persist", no_argument, NULL, LONG_PERSIST },
		{ "force", no_argument, NULL, LONG_FORCE },
		{ "help", no_argument, NULL, LONG_HELP },
		{ "version", no_argument, NULL, LONG_VERSION },
		{}
	};
	struct request r = {};
	const char *error = NULL;
	int option;

	/* Report a bad option only after reading all options, because a later one may be --json. */
	while ((option = getopt_long(argc, argv, ":jo:h", options, NULL)) != -1) {
		switch (option) {
		case 'j':
		case LONG_JSON:
			r.json = true;
			break;
		case 'o':
			r.output = optarg;
			break;
		case LONG_PERSIST:
			r.use.persist = true;
			break;
		case LONG_FORCE:
			r.use.force = true;
			break;
		case 'h':
		case LONG_HELP:
			r.help |= !error;
			break;
		case LONG_VERSION:
			r.version |= !error;
			break;
		default:
			error = error ?: option_error(option, argv);
			r.json |= optopt == LONG_JSON;
		}
	}
	errors_as_json = r.json;
	if (r.help)
		print_and_exit(r.json, "usage", usage, usage);
	if (r.version)
		print_and_exit(r.json, "version", HERMON_VERSION, "hermonctl " HERMON_VERSION "\n");
	if (error)
		fail(EXIT_USAGE, "%s; see --help", error);
	parse_command(&r, argv + optind);
	if (r.json && r.command != STATUS)
		fail(EXIT_USAGE, "only status takes --json");
	if (r.output && r.command != REPORT)
		fail(EXIT_USAGE, "only report takes --output");
	if ((r.use.persist || r.use.force) && r.command != USE)
		fail(EXIT_USAGE, "only use takes --persist and --force");
	return r;
}

static int selftest_cards(const struct card *cards, size_t count)
{
	bool all_passed = true;

	setlinebuf(stdout);
	for (const struct card *card = cards; card < cards + count; card++) {
		const char *name = printable(card->name ?: card->address);
		bool passed;

		printf("%s:\n", name);
		passed = run_selftest(card, stdout, "  ");
		printf("%s: %s\n", name, passed ? "passed" : "NOT PASSED");
		all_passed &= passed;
	}
	return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct request r = parse(argc, argv);
	struct card *cards;
	size_t count = find_cards(r.card, &cards);
	int status;

	if (r.command == REPORT && count > 1)
		warnx("reporting the first of %zu cards, %s; name a card to report another", count,
		      cards->address);
	if (r.command == STATUS)
		status = print_status(cards, count, r.json);
	else if (r.command == METRICS)
		status = print_metrics(cards, count);
	else if (r.command == SELFTEST)
		status = selftest_cards(cards, count);
	else if (r.command == REPORT)
		status = write_report(cards, r.output);
	else
		status = use_driver(cards, count, &r.use);
	flush_and_exit(status);
}
