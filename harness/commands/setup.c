#include "harness/commands/setup.h"

#include "base/json.h"
#include "base/python_server.h"
#include "harness/worker/protocol.h"
#include "harness/worker/server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

bool commands_set_up(int argc, char **argv) {
    /* A closed standard stream must not be taken by the database or a worker's socket. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return false;
    json_set_alloc_funcs(xmalloc, free); /* else a result could silently lose a field */
    if (argc == 2 && string_equal(argv[1], WORKER_COMMAND))
        worker_serve();
    python_server_adopt();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file's limit is an error with a message */
    signal(SIGCHLD, SIG_DFL);
    return true;
}
