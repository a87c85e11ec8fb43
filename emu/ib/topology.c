// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a fabric from a file in ibnetdiscover's format:
 *
 *   switchguid=0x2c90300001000(2c90300001000)
 *   Switch 36 "S-0002c90300001000"  # "leaf" enhanced port 0 lid 2 lmc 0
 *   [1] "H-0002c90300002000"[1](2c90300002001)  # "node1 HCA-1" lid 7 4xFDR
 *
 * What follows "#" matters too: it has the descriptions, the LIDs and the rates.
 */
#include <ctype.h>
#include <errno.h>
#include <search.h>
#include <stdarg.h>

#include "emu/ib/lrh.h"
#include "emu/ib/rate.h"
#include "emu/ib/topology.h"

#define BLANKS			" \t\r\n"
#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define MAX_NAME		64
/* For nodes to which the file gives no GUID. It is locally administered. */
#define FIRST_MADE_UP_GUID	0x0602c90400000000
#define DEFAULT_RATE		((struct link_rate) { 4, SPEED_FDR })

/* A cable can name a node that comes later, so all are connected at the end. */
struct cable {
	struct topology_node *node;
	u8 number, peer_number;
	char peer[MAX_NAME + 1];
	u64 peer_guid;
	struct link_rate rate;
	unsigned int line;
};

/**
 * struct reader - the state of topology_read()
 * @topology: the result so far
 * @error: has the number of the current line
 * @at: the rest of that line
 * @next: what lines such as "caguid=" have said about the next node
 * @by_name: a tsearch() tree of the nodes
 * @by_guid: another
 * @cables: as many as the file has lines for ports
 * @num_cables: their number
 * @num_ports: of all nodes
 */
struct reader {
	struct topology *topology;
	struct file_error *error;
	char *at;
	struct topology_node next;
	void *by_name, *by_guid;
	struct cable *cables;
	unsigned int num_cables, num_ports;
};

static __printf(2, 3) bool refuse(struct reader *r, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(r->error->text, sizeof(r->error->text), fmt, args);
	va_end(args);
	/* The message quotes the file, and goes to a terminal. */
	for (char *at = r->error->text; *at; at++)
		if (iscntrl((unsigned char)*at))
			*at = '?';
	return false;
}

/* Each take*() function skips blanks, and then moves past what it looks for, if that is there. */
static bool take(struct reader *r, const char *text)
{
	r->at += strspn(r->at, BLANKS);
	if (strncasecmp(r->at, text, strlen(text)))
		return false;
	r->at += strlen(text);
	return true;
}

static bool take_number(struct reader *r, int base, u64 max, u64 *value)
{
	char *start = r->at + strspn(r->at, BLANKS);

	errno = 0;
	*value = strtoull(start, &r->at, base);
	return isxdigit((unsigned char)*start) && r->at != start && !errno && *value <= max;
}

static bool take_name(struct reader *r, char name[MAX_NAME + 1])
{
	size_t len = take(r, "\"") ? strcspn(r->at, "\"") : 0;

	if (!len || len > MAX_NAME || !r->at[len])
		return refuse(r, "expected a node's name of 1 to %d bytes, between two \"",
			      MAX_NAME);
	snprintf(name, len + 1, "%s", r->at);
	r->at += len + 1;
	return true;
}

/* "(GUID)" is optional, and @guid stays as it is without it. */
static bool take_port_guid(struct reader *r, u64 *guid)
{
	if (take(r, "(") && !(take_number(r, 16, UINT64_MAX, guid) && take(r, ")")))
		return refuse(r, "expected a port's GUID, in hexadecimal, between ( and )");
	return true;
}

/* "[NUMBER]", and then perhaps "[ext NUMBER]", which is the label on a chassis, and "(GUID)". */
static bool take_port(struct reader *r, u8 *number, u64 *guid)
{
	u64 value;

	if (!take(r, "[") || !take_number(r, 10, NODE_MAX_PORTS, &value) || !value || !take(r, "]"))
		return refuse(r, "expected a port's number from 1 to %d, between [ and ]",
			      NODE_MAX_PORTS);
	*number = value;
	if (take(r, "[ext") && !(take_number(r, 10, UINT64_MAX, &value) && take(r, "]")))
		return refuse(r, "expected a number and ] after [ext");
	return take_port_guid(r, guid);
}

static bool take_end(struct reader *r)
{
	return take(r, "#") || !*r->at || refuse(r, "unexpected text: %.40s", r->at);
}

/* A LID that no port can have is as good as none. */
static u16 take_lid(struct reader *r)
{
	u64 lid;

	return take(r, "lid") && take_number(r, 10, LID_MULTICAST - 1, &lid) ? lid : 0;
}

/* Moves past the description in a comment. It may have quotation marks of its own. */
static void take_description(struct reader *r, char *description)
{
	char *first = strchr(r->at, '"'), *last = strrchr(r->at, '"');

	if (first == last)
		return;
	if (description)
		snprintf(description, MIN(last - first, SMP_DATA_SIZE + 1), "%s", first + 1);
	r->at = last + 1;
}

/* ibnetdiscover writes question marks for a width or a speed that is newer than itself. */
static bool take_rate(struct reader *r, struct link_rate *rate)
{
	char *word;

	while ((word = strtok_r(r->at, BLANKS, &r->at))) {
		size_t digits = strspn(word, "0123456789");

		if (!digits || tolower((unsigned char)word[digits]) != 'x' || strchr(word, '?') ||
		    (digits == 1 && *word == '0'))
			continue;
		return rate_parse(word, rate) ||
		       refuse(r, "%.20s is not a width and a speed, such as 4xFDR", word);
	}
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct topology_node *)a)->name,
		      ((const struct topology_node *)b)->name);
}

static int compare_guids(const void *a, const void *b)
{
	u64 x = ((const struct topology_node *)a)->guid;
	u64 y = ((const struct topology_node *)b)->guid;

	return (x > y) - (x < y);
}

static bool add_to_tree(struct reader *r, struct topology_node *node, void **tree,
			int (*compare)(const void *a, const void *b), const char *key)
{
	struct topology_node **found = tsearch(node, tree, compare);

	if (!found)
		return refuse(r, "out of memory");
	return *found == node ||
	       refuse(r, "the node on line %u has the same %s", (*found)->line, key);
}

static void fill_in_guids(struct topology_node *node)
{
	bool is_switch = node->type == NODE_SWITCH;

	if (!node->guid && !node_name_to_guid(node->name, &node->guid))
		node->guid = FIRST_MADE_UP_GUID + node->index * (NODE_MAX_PORTS + 2);
	node->system_guid = node->system_guid ?: node->guid;
	for (unsigned int n = 0; n <= node->num_ports; n++)
		node->ports[n].guid = node->guid + (is_switch ? 0 : n);
}

static bool read_node(struct reader *r, enum node_type type)
{
	struct topology *topology = r->topology;
	struct topology_node *node;
	char name[MAX_NAME + 1];
	u64 num_ports;

	if (!take_number(r, 10, NODE_MAX_PORTS, &num_ports) || !num_ports)
		return refuse(r, "expected the node's number of ports, from 1 to %d",
			      NODE_MAX_PORTS);
	if (!take_name(r, name) || !take_end(r))
		return false;
	r->num_ports += num_ports;
	if (topology->num_nodes == TOPOLOGY_MAX_NODES || r->num_ports > TOPOLOGY_MAX_PORTS)
		return refuse(r, "a fabric has at most %d nodes and %d ports", TOPOLOGY_MAX_NODES,
			      TOPOLOGY_MAX_PORTS);

	node = xmalloc(sizeof(*node));
	*node = r->next;
	r->next = (struct topology_node) {};
	node->name = strcpy(xmalloc(strlen(name) + 1), name);
	node->type = type;
	node->line = r->error->line;
	node->index = topology->num_nodes++;
	node->num_ports = num_ports;
	node->ports = xcalloc(num_ports + 1, sizeof(*node->ports));
	topology->nodes[node->index] = node;
	fill_in_guids(node);

	snprintf(node->description, sizeof(node->description), "%s", name);
	take_description(r, node->description);
	node->enhanced = take(r, "enhanced");
	if ((node->enhanced || take(r, "base")) && take(r, "port 0"))
		node->ports[0].lid = take_lid(r);
	return add_to_tree(r, node, &r->by_name, compare_names, "name") &&
	       add_to_tree(r, node, &r->by_guid, compare_guids, "GUID");
}

static bool has_port(struct reader *r, const struct topology_node *node, unsigned int number)
{
	return number <= node->num_ports ||
	       refuse(r, "\"%s\" has no port %u: line %u gives it %u", node->name, number,
		      node->line, node->num_ports);
}

static bool read_cable(struct reader *r)
{
	struct cable cable = { .line = r->error->line };
	struct topology_port *port;
	u64 guid = 0;

	if (!r->topology->num_nodes)
		return refuse(r, "this port comes before any Switch, Ca or Rt line");
	cable.node = r->topology->nodes[r->topology->num_nodes - 1];
	if (!take_port(r, &cable.number, &guid) || !has_port(r, cable.node, cable.number) ||
	    !take_name(r, cable.peer) || !take_port(r, &cable.peer_number, &cable.peer_guid) ||
	    !take_end(r))
		return false;
	port = &cable.node->ports[cable.number];
	if (port->line)
		return refuse(r, "line %u has port %u already", port->line, cable.number);
	port->line = cable.line;
	if (cable.node->type != NODE_SWITCH) {
		port->guid = guid ?: port->guid;
		port->lid = take_lid(r);
	}
	take_description(r, NULL);
	if (!take_rate(r, &cable.rate))
		return false;
	r->cables[r->num_cables++] = cable;
	return true;
}

static bool read_id(struct reader *r, u64 max, u64 *value)
{
	u64 unused;

	if (!take_number(r, 16, max, value))
		return refuse(r, "expected a hexadecimal number up to %#lx after the =", max);
	return take_port_guid(r, &unused) && take_end(r);
}

/* The headings of "ibnetdiscover --grouping", and its complaints about nodes that do not answer. */
static bool take_remark(struct reader *r)
{
	return take(r, "#") || !*r->at || take(r, "Chassis ") || take(r, "Non-Chassis Nodes") ||
	       take(r, "Hostname:") || take(r, "ibwarn:") ||
	       (strstr(r->at, ".c:") && strcspn(r->at, ";") < strcspn(r->at, BLANKS));
}

static bool read_line(struct reader *r)
{
	u64 value = 0;
	bool ok;

	take(r, BYTE_ORDER_MARK);
	if (take_remark(r))
		return true;
	if (*r->at == '[')
		return read_cable(r);
	if (take(r, "switchguid=") || take(r, "caguid=") || take(r, "rtguid="))
		return read_id(r, UINT64_MAX, &r->next.guid);
	if (take(r, "sysimgguid="))
		return read_id(r, UINT64_MAX, &r->next.system_guid);
	if (take(r, "vendid=")) {
		ok = read_id(r, GENMASK(23, 0), &value);
		r->next.vendor = value;
		return ok;
	}
	if (take(r, "devid=")) {
		ok = read_id(r, UINT16_MAX, &value);
		r->next.device = value;
		return ok;
	}
	if (take(r, "Switch"))
		return read_node(r, NODE_SWITCH);
	if (take(r, "Ca") || take(r, "Hca"))
		return read_node(r, NODE_CA);
	if (take(r, "Rt"))
		return read_node(r, NODE_ROUTER);
	return refuse(r, "ibnetdiscover writes no such line: %.40s", r->at);
}

/* Returns the line's length, without its end; or -1 at the end of the file. */
static int get_line(FILE *file, char line[TOPOLOGY_MAX_LINE + 2])
{
	int len = 0, byte = 0;

	while (len <= TOPOLOGY_MAX_LINE && (byte = getc_unlocked(file)) != EOF && byte != '\n')
		line[len++] = byte;
	line[len] = '\0';
	return byte == EOF && !len ? -1 : len;
}

/* A paste may begin with a prompt and the command, so all that precedes the header is ignored. */
static bool read_lines(struct reader *r, FILE *file)
{
	struct file_error before_header = {};
	char line[TOPOLOGY_MAX_LINE + 2];
	int len;

	while ((len = get_line(file, line)) >= 0) {
		if (++r->error->line > TOPOLOGY_MAX_LINES)
			return refuse(r, "a file has at most %d lines", TOPOLOGY_MAX_LINES);
		if (len > TOPOLOGY_MAX_LINE)
			return refuse(r, "there is no newline within %d bytes", TOPOLOGY_MAX_LINE);
		if (strlen(line) != len)
			return refuse(r, "this is not text in ASCII or UTF-8: it has a zero byte");
		if (strstr(line, "# Topology file:"))
			before_header.line = 0;
		r->at = line;
		if (!read_line(r) && !before_header.line)
			before_header = *r->error;
		if (before_header.line && r->topology->num_nodes)
			break;
	}
	if (before_header.line) {
		*r->error = before_header;
		return false;
	}
	r->error->line = MAX(r->error->line, 1);
	if (ferror(file))
		return refuse(r, "%m");
	return r->topology->num_nodes || refuse(r, "the file has no Switch, Ca or Rt line");
}

static bool plug_in(struct reader *r, struct topology_node *node, u8 number,
		    struct topology_node *peer, u8 peer_number, struct link_rate rate)
{
	struct topology_port *port = &node->ports[number];

	if (port->peer && (port->peer != peer || port->peer_number != peer_number))
		return refuse(r, "line %u connects \"%s\"[%u] to \"%s\"[%u]", port->line,
			      node->name, number, port->peer->name, port->peer_number);
	port->peer = peer;
	port->peer_number = peer_number;
	port->line = r->error->line;
	/* The ends differ if the link was trained again while ibnetdiscover ran. */
	port->rate = rate_min(port->rate, rate);
	return true;
}

static bool connect_cable(struct reader *r, struct cable *cable)
{
	struct topology_node key = { .name = cable->peer }, *peer;
	struct topology_node **found = tfind(&key, &r->by_name, compare_names);

	r->error->line = cable->line;
	if (!found)
		return refuse(r, "no Switch, Ca or Rt line has the name \"%s\"", cable->peer);
	peer = *found;
	if (!has_port(r, peer, cable->peer_number))
		return false;
	if (peer == cable->node && cable->peer_number == cable->number)
		return refuse(r, "both ends of this cable are in one port");
	if (cable->peer_guid && peer->type != NODE_SWITCH)
		peer->ports[cable->peer_number].guid = cable->peer_guid;
	return plug_in(r, cable->node, cable->number, peer, cable->peer_number, cable->rate) &&
	       plug_in(r, peer, cable->peer_number, cable->node, cable->number, cable->rate);
}

static void keep_node(void *node)
{
}

bool topology_read(struct topology *topology, FILE *file, struct file_error *error)
{
	/* The host backs only those pages of the two arrays that are written. */
	struct reader r = {
		.topology = topology,
		.error = error,
		.cables = xmalloc(TOPOLOGY_MAX_PORTS * sizeof(*r.cables)),
	};
	bool ok;

	*topology = (struct topology) { xmalloc(TOPOLOGY_MAX_NODES * sizeof(*topology->nodes)) };
	*error = (struct file_error) {};
	ok = read_lines(&r, file);
	for (unsigned int i = 0; ok && i < r.num_cables; i++)
		ok = connect_cable(&r, &r.cables[i]);
	for (unsigned int i = 0; i < topology->num_nodes; i++)
		for (unsigned int n = 1; n <= topology->nodes[i]->num_ports; n++)
			if (!topology->nodes[i]->ports[n].rate.lanes)
				topology->nodes[i]->ports[n].rate = DEFAULT_RATE;
	tdestroy(r.by_name, keep_node);
	tdestroy(r.by_guid, keep_node);
	free(r.cables);
	return ok;
}

void topology_free(struct topology *topology)
{
	for (unsigned int i = 0; i < topology->num_nodes; i++) {
		free(topology->nodes[i]->name);
		free(topology->nodes[i]->ports);
		free(topology->nodes[i]);
	}
	free(topology->nodes);
}
