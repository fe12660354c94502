/* Starts Python without waiting for its imports, where the Python module runs this program.
 *
 * The module keeps an interpreter that has imported PyTorch and none of the user's code, and names
 * a socket to it in TLBENCH_PYTHON_SERVER. Each request is answered by a fresh fork, which becomes
 * a child of this process. python/tlbench/_fork_server.py is the other end. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { PYTHON_SERVER_DESCRIPTORS = 5 };

/* Takes the socket, if there is one, so that no child gets it. Call it before any is started. */
void python_server_adopt(void);
bool python_server_exists(void);

/* Does what `argv`, a Python with -c and a script, would do, in a process group of its own. The
 * child has no input, and `fds[i]` as its descriptor i + 1. Returns 0 or an errno, as posix_spawn
 * does. Any thread may call this. */
int python_server_spawn(pid_t *pid, const char *const *argv, const int *fds, size_t fd_count);
