/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole of hermon-emu as a child process, with its sockets in a directory of its own. */
#ifndef EMU_TEST_PROGRAM_H
#define EMU_TEST_PROGRAM_H

#include "test.h"

/*
 * Serves "card0", "card1" and "control". When the test ends the program gets
 * SIGTERM, and must then exit with status 0 and leave no socket behind.
 */
void program_start(void);
/* Ends it with SIGKILL, and starts another on the sockets that this leaves. */
void program_restart(void);
unsigned int program_open_files(void);

int client_connect(const char *name);
/* Returns @fd, which is closed when the test ends unless client_close() comes first. */
int keep_fd(int fd);
void client_close(int fd);
void client_send(int fd, const void *data, size_t len, const int *fds, size_t num_fds);
/* False if the program hangs up first. */
bool client_receive(int fd, void *buf, size_t len);
/* Sends @text, and returns the next line that comes back. */
const char *control_ask(int fd, const char *text);

#endif
