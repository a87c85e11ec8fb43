// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping the program, and talking to its sockets. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

#define PATIENCE_S	30
#define MAX_FDS		32

static char directory[32];
static int directory_fd;
static fd_set kept;
static pid_t child;

static void spawn(void)
{
	char path[PATH_MAX] = "";

	assert_true(readlink("/proc/self/exe", path, sizeof(path) - 32) > 0);
	strcpy(strrchr(path, '/'), "/sanitized/hermon-emu");
	child = fork();
	assert_true(child >= 0);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(openat(directory_fd, "log", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
		if (!chdir(directory))
			execl(path, path, "--socket", "card0", "--socket", "card1",
			      "--control", "control", NULL);
		_exit(127);
	}
}

static int end_child(int signal)
{
	int status = -1;

	kill(child, signal);
	waitpid(child, &status, 0);
	return status;
}

static void program_stop(void *arg)
{
	bool clean = end_child(SIGTERM) == 0;
	char text[8192] = "";

	if (read(keep_fd(openat(directory_fd, "log", O_RDONLY)), text, sizeof(text) - 1) > 0)
		fputs(text, stderr);
	unlinkat(directory_fd, "log", 0);
	for (int fd = 0; fd < FD_SETSIZE; fd++)
		if (FD_ISSET(fd, &kept))
			client_close(fd);
	test_expect(clean, "the program did not exit with status 0");
	test_expect(!rmdir(directory), "the program left its sockets behind");
}

void program_start(void)
{
	strcpy(directory, "/tmp/emu-tests.XXXXXX");
	assert_non_null(mkdtemp(directory));
	directory_fd = keep_fd(open(directory, O_DIRECTORY | O_CLOEXEC));
	spawn();
	test_defer(program_stop, NULL);
}

void program_restart(void)
{
	end_child(SIGKILL);
	spawn();
}

unsigned int program_open_files(void)
{
	unsigned int count = 0;
	char path[32];
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/fd", child);
	dir = opendir(path);
	assert_non_null(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

int keep_fd(int fd)
{
	assert_in_range(fd, 0, FD_SETSIZE - 1);
	FD_SET(fd, &kept);
	return fd;
}

void client_close(int fd)
{
	FD_CLR(fd, &kept);
	close(fd);
}

int client_connect(const char *name)
{
	int fd = keep_fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
	const struct timeval patience = { .tv_sec = PATIENCE_S };
	struct sockaddr_un addr = { .sun_family = AF_UNIX };

	snprintf(addr.sun_path, sizeof(addr.sun_path), "%s/%s", directory, name);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	for (int tries = 0; connect(fd, (struct sockaddr *)&addr, sizeof(addr)); tries++) {
		assert_true(tries < PATIENCE_S * 500);
		usleep(2000);
	}
	return fd;
}

void client_send(int fd, const void *data, size_t len, const int *fds, size_t num_fds)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(MAX_FDS * sizeof(int))];
	} control = { .header = { CMSG_LEN(num_fds * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct iovec iov = { (void *)data, len };
	struct msghdr msg = { .msg_iov = &iov, .msg_iovlen = 1 };

	if (num_fds) {
		memcpy(CMSG_DATA(&control.header), fds, num_fds * sizeof(int));
		msg.msg_control = &control;
		msg.msg_controllen = control.header.cmsg_len;
	}
	assert_int_equal(sendmsg(fd, &msg, MSG_NOSIGNAL), len);
}

bool client_receive(int fd, void *buf, size_t len)
{
	ssize_t got = len ? recv(fd, buf, len, MSG_WAITALL) : 0;

	assert_true(got >= 0 || errno == ECONNRESET);
	return got == len;
}

const char *control_ask(int fd, const char *text)
{
	static char answer[1024];

	client_send(fd, text, strlen(text), NULL, 0);
	for (char *at = answer; at < answer + sizeof(answer); at++) {
		assert_true(client_receive(fd, at, 1));
		if (*at == '\n') {
			*at = '\0';
			return answer;
		}
	}
	fail_msg("the answer has no end");
	return NULL;
}
