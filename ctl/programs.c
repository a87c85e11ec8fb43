// SPDX-License-Identifier: GPL-2.0-only
/* Runs the system's tools. No shell is used, because a device's name may contain any character. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hermonctl.h"

bool run_program(const char * const *argv, struct json_object **output)
{
	posix_spawn_file_actions_t actions;
	int ends[2], status, error;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		err(EXIT_FAILURE, "cannot make a pipe");
	posix_spawn_file_actions_init(&actions);
	if (output)
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	fflush(stdout);
	error = posix_spawnp(&child, argv[0], &actions, NULL, (char * const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (output)
		*output = error ? NULL : json_object_from_fd(ends[0]);
	close(ends[0]);
	errno = error;
	return !error && waitpid(child, &status, 0) == child && !status;
}
