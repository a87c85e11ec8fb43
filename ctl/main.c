// SPDX-License-Identifier: GPL-2.0-only
/* hermonctl: the command line. */
#include <getopt.h>

#include "hermonctl.h"

static const char usage[] =
"Usage: hermonctl status [--json] [CARD]      what the cards are, and what is wrong\n"
"       hermonctl selftest [CARD]             verified loopback traffic through each verb\n"
"       hermonctl report [-o FILE] [CARD]     the card as a file that hermon-emu can play\n"
"       hermonctl use hermon|mlx4 [CARD]      give the cards to that driver\n"
"                     [--persist] [--force]   at each boot too; even if they are in use\n"
"\n"
"CARD is an RDMA device, such as hermon_0, or a PCI address. See hermonctl(8).\n";

struct request {
	enum { STATUS, SELFTEST, REPORT, USE } command;
	const char *card, *output;
	bool json;
	struct choice choice;
};

static void parse_command(struct request *r, char **word)
{
	static const char * const commands[] = { "status", "selftest", "report", "use" };

	if (!*word)
		return;
	while (strcmp(*word, commands[r->command]))
		if (++r->command == ARRAY_SIZE(commands))
			errx(EXIT_USAGE, "there is no command '%s'; see --help", printable(*word));
	if (r->command == USE) {
		word++;
		if (!*word || (strcmp(*word, "hermon") && strcmp(*word, "mlx4")))
			errx(EXIT_USAGE, "use takes hermon or mlx4; see --help");
		r->choice.hermon = !strcmp(*word, "hermon");
	}
	r->card = word[1];
	if (r->card && word[2])
		errx(EXIT_USAGE, "unexpected argument '%s'; see --help", printable(word[2]));
}

static struct request parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "output", required_argument, NULL, 'o' },
		{ "persist", no_argument, NULL, 'p' },
		{ "force", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct request r = {};
	int option;

	while ((option = getopt_long(argc, argv, "jo:h", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			r.json = true;
			break;
		case 'o':
			r.output = optarg;
			break;
		case 'p':
			r.choice.persist = true;
			break;
		case 'f':
			r.choice.force = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see --help");
		}
	}
	parse_command(&r, argv + optind);
	if (r.json && r.command != STATUS)
		errx(EXIT_USAGE, "only status takes --json");
	if (r.output && r.command != REPORT)
		errx(EXIT_USAGE, "only report takes --output");
	if ((r.choice.persist || r.choice.force) && r.command != USE)
		errx(EXIT_USAGE, "only use takes --persist and --force");
	return r;
}

static int test_each(const struct card *cards, size_t count)
{
	bool all = true;

	setlinebuf(stdout);
	for (const struct card *card = cards; card < cards + count; card++) {
		const char *name = printable(card->name ?: card->address);
		bool passed;

		printf("%s:\n", name);
		passed = run_selftest(card, stdout, "  ");
		printf("%s: %s\n", name, passed ? "passed" : "NOT PASSED");
		all &= passed;
	}
	return all ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct request r = parse(argc, argv);
	struct card *cards;
	size_t count = find_cards(r.card, &cards);
	int status;

	if (r.command == REPORT && count > 1)
		warnx("reporting the first of %zu cards, %s; name a card for another", count,
		      cards->address);
	status = r.command == STATUS ? print_status(cards, count, r.json) :
		 r.command == USE ? use_driver(cards, count, &r.choice) :
		 r.command == SELFTEST ? test_each(cards, count) : write_report(cards, r.output);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}
