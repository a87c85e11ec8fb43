// SPDX-License-Identifier: GPL-2.0-only
/* A card's Ethernet interfaces, under either driver: finding them, and asking them with ethtool. */
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "hermonctl.h"

/* The kernel writes as many entries as it has by then, so leave room for more rings. */
#define SPARE_ENTRIES	4096

const char *interface_dir(const struct card *card, int port)
{
	for (char **dir = find_paths(card->pci_dir, "net/*"); *dir; dir++)
		if (read_number(*dir, "type") == ARPHRD_ETHER &&
		    read_number(*dir, "dev_port") == (u64)port - 1)
			return *dir;
	return NULL;
}

/* Sets errno if it fails. */
static bool ask_ethtool(const char *dir, void *request)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0), result;
	struct ifreq ifreq = { .ifr_data = request };

	snprintf(ifreq.ifr_name, sizeof(ifreq.ifr_name), "%s", basename(dir));
	result = ioctl(fd, SIOCETHTOOL, &ifreq);
	close(fd);
	return !result;
}

void refresh_statistics(const char *dir)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ethtool_stats *stats;

	if (!ask_ethtool(dir, &info))
		return;
	stats = check_alloc(calloc(info.n_stats + SPARE_ENTRIES, sizeof(*stats->data)));
	stats->cmd = ETHTOOL_GSTATS;
	ask_ethtool(dir, stats);
}

/* Runs only the driver's online tests, which interrupt no traffic. */
bool test_interface(const char *dir, FILE *out, const char *prefix)
{
	struct ethtool_gstrings *names = check_alloc(calloc(SPARE_ENTRIES, ETH_GSTRING_LEN));
	struct ethtool_test *test = check_alloc(calloc(SPARE_ENTRIES, sizeof(*test->data)));

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_TEST;
	test->cmd = ETHTOOL_TEST;
	if (!ask_ethtool(dir, names) || !ask_ethtool(dir, test)) {
		fprintf(out, "%sEthernet: FAILED: %m\n", prefix);
		return false;
	}
	for (u32 i = 0; i < names->len && i < test->len; i++)
		fprintf(out, "%sEthernet %.*s: %s\n", prefix, ETH_GSTRING_LEN,
			(char *)names->data + i * ETH_GSTRING_LEN, test->data[i] ? "FAILED" : "ok");
	return !(test->flags & ETH_TEST_FL_FAILED);
}
