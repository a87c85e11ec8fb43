// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two ends of a session. Each stream sends one frame and then waits for
 * FRAME_MORE, so a reader that stalls holds up no other session.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "peer.h"

#define SECOND_HOST	"lab2"
#define STREAMS		3

static struct stream {
	int fd;			/* -1 once the stream has ended */
	bool outgoing;
	bool busy;		/* waits for FRAME_MORE, or holds data to write */
	struct frame held;
	size_t written;
} streams[STREAMS];

static void send_signal(int sock, enum frame_type type, int arg)
{
	struct frame frame = { .type = type, .arg = arg };

	frame_send(sock, &frame);
}

static void end_stream(struct stream *stream)
{
	/* This process keeps its own stderr, to say what went wrong. */
	if (stream->fd != STDERR_FILENO)
		close(stream->fd);
	stream->fd = -1;
}

static void read_stream(int sock, struct stream *stream)
{
	struct frame frame = { .type = FRAME_DATA, .arg = stream - streams };
	ssize_t got = read(stream->fd, frame.payload, MAX_PAYLOAD);

	if (got < 0 && errno == EAGAIN)
		return;
	frame.len = got < 0 ? 0 : got;
	frame_send(sock, &frame);
	stream->busy = true;
	if (!frame.len)
		end_stream(stream);
}

static void write_stream(int sock, struct stream *stream)
{
	ssize_t put = write(stream->fd, stream->held.payload + stream->written,
			    stream->held.len - stream->written);

	if (put < 0 && errno != EAGAIN) {
		/* A command may ignore its input, but output must not vanish in silence. */
		if (stream != &streams[STDIN_FILENO])
			err(PEER_FAILED, "cannot write the command's output");
		end_stream(stream);
	}
	if (put > 0)
		stream->written += put;
	if (stream->written == stream->held.len) {
		stream->busy = false;
		send_signal(sock, FRAME_MORE, stream - streams);
	}
}

static void take_frame(const struct frame *frame)
{
	struct stream *stream = &streams[frame->arg % STREAMS];

	stream->busy = frame->type == FRAME_DATA;
	if (!stream->busy)
		return;
	stream->held = *frame;
	stream->written = 0;
	if (!frame->len)
		end_stream(stream);
}

/*
 * Moves data until the session ends. Returns the status in FRAME_EXIT, or 0
 * when the output has ended and @pidfd is ready, or -1 if the other end has gone.
 */
static int pump(int sock, int pidfd)
{
	struct pollfd fds[STREAMS + 2] = { [STREAMS] = { .fd = sock, .events = POLLIN } };
	struct pollfd *link = &fds[STREAMS], *child = link + 1;
	struct frame frame;

	child->events = POLLIN;
	do {
		for (int i = 0; i < STREAMS; i++) {
			fds[i].fd = streams[i].outgoing != streams[i].busy ? streams[i].fd : -1;
			fds[i].events = streams[i].outgoing ? POLLIN : POLLOUT;
		}
		child->fd = streams[STDOUT_FILENO].fd < 0 && streams[STDERR_FILENO].fd < 0 ?
			    pidfd : -1;
		if (poll(fds, STREAMS + 2, -1) < 0)
			return -1;
		for (int i = 0; i < STREAMS; i++) {
			if (fds[i].revents && streams[i].outgoing)
				read_stream(sock, &streams[i]);
			else if (fds[i].revents)
				write_stream(sock, &streams[i]);
		}
		if (!link->revents)
			continue;
		if (!frame_receive(sock, &frame))
			return -1;
		if (frame.type == FRAME_EXIT)
			return frame.arg;
		take_frame(&frame);
	} while (!child->revents);
	return 0;
}

static void execute(struct frame *start)
{
	static char *words[MAX_PAYLOAD + 1];

	for (size_t at = 0, n = 0; at < start->len; at += strlen(start->payload + at) + 1)
		words[n++] = start->payload + at;
	setsid();
	execvp(words[0], words);
	err(errno == ENOENT ? 127 : 126, "%s", words[0]);
}

int session_serve(int sock)
{
	int pipes[STREAMS][2], status;
	struct frame start;
	pid_t pid;

	if (!frame_receive(sock, &start))
		return PEER_FAILED;
	for (int i = 0; i < STREAMS; i++)
		if (pipe2(pipes[i], O_CLOEXEC))
			err(PEER_FAILED, "pipe");
	pid = fork();
	if (pid < 0)
		err(PEER_FAILED, "fork");
	for (int i = 0; i < STREAMS; i++) {
		bool output = i != STDIN_FILENO;

		if (!pid)
			dup2(pipes[i][output], i);
		close(pipes[i][output]);
		streams[i] = (struct stream) { .fd = pipes[i][!output], .outgoing = output };
	}
	if (!pid)
		execute(&start);

	signal(SIGPIPE, SIG_IGN);
	fcntl(streams[STDIN_FILENO].fd, F_SETFL, O_NONBLOCK);
	if (pump(sock, pidfd_open(pid, 0))) {
		/* The first, in case the child has not made its process group yet. */
		kill(pid, SIGKILL);
		kill(-pid, SIGKILL);
	}
	waitpid(pid, &status, 0);
	send_signal(sock, FRAME_EXIT,
		    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	return 0;
}

static void add_word(struct frame *start, const char *word, char end)
{
	size_t len = strlen(word);

	if (start->len + len >= MAX_PAYLOAD)
		errx(PEER_FAILED, "the command is longer than %d bytes", MAX_PAYLOAD);
	memcpy(start->payload + start->len, word, len);
	start->len += len;
	start->payload[start->len++] = end;
}

static bool is_host_name(const char *word)
{
	return !strncmp(word, "lab", 3) && word[3] && !word[3 + strspn(word + 3, "0123456789")];
}

static int session_request(char **words)
{
	bool like_rsh = words[1] && is_host_name(words[0]);
	const char *host = like_rsh ? words[0] : SECOND_HOST;
	struct frame start = { .type = FRAME_START };
	int sock, status;

	if (like_rsh) {
		add_word(&start, "bash", '\0');
		add_word(&start, "-c", '\0');
		words++;
	}
	for (; *words; words++)
		add_word(&start, *words, like_rsh && words[1] ? ' ' : '\0');
	for (int i = 0; i < STREAMS; i++) {
		/* A stream that the caller closed must not become the socket. */
		if (fcntl(i, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
		streams[i] = (struct stream) { .fd = i, .outgoing = i == STDIN_FILENO };
	}
	sock = peer_connect(host);
	frame_send(sock, &start);
	status = pump(sock, -1);
	if (status < 0)
		errx(PEER_FAILED, "lost the host %s", host);
	return status;
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "--relay"))
		relay(argv[2], argv[3]);
	if (argc == 3 && !strcmp(argv[1], "--serve"))
		relay(argv[2], NULL);
	if (argc > 1 && argv[1][0] != '-')
		return session_request(argv + 1);
	fputs("usage: lab-peer COMMAND [ARGUMENT...]\n"
	      "       lab-peer HOST SHELL-TEXT...\n", stderr);
	return PEER_FAILED;
}
