#include "harness/engine/worker_client.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/host.h"
#include "base/python_server.h"
#include "base/read_log.h"
#include "harness/worker/shortage.h"
#include "source/compiler/shared_object.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20, GENTLE_SECONDS = 30, SMALLEST_MAPPING = 4 << 20 };
/* What a compiler or a driver may ask for between two looks at a worker under a ulimit. */
enum { HEADROOM = 256 << 20, MS_BETWEEN_LOOKS = 50 };

/* Also under a tool that starts it for us; and the same binary even if the file is replaced. */
static const char *own_program(arena *pool, bool wrapped) {
    char path[PATH_MAX];
    ssize_t length = wrapped ? readlink("/proc/self/exe", path, sizeof(path)) : -1;
    return length > 0 ? arena_copy(pool, path, (size_t)length) : "/proc/self/exe";
}

const char *worker_library(void) {
    const char *path = getenv("TLBENCH_WORKER_LIBRARY");
    return path && *path ? path : NULL;
}

static void add_python_command(arena *pool, string_list *argv) {
    static const char SCRIPT[] = "import sys\n"
                                 "sys.path[:] = filter(None, sys.path)\n"
                                 "import ctypes\n"
                                 "ctypes.PyDLL(sys.argv.pop()).worker_serve()\n";
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    const char *const words[] = {strchr(python, '/') ? path_absolute(pool, python) : python,
                                 "-uXutf8", "-c", SCRIPT, worker_library()};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ARRAY_PUSH(argv, words[i]);
}

/* Returns the program to start. */
static const char *make_command(arena *pool, const worker_client *w, const sanitizer_tool *tool,
                                string_list *argv) {
    for (size_t i = 0; tool && i < tool->wrapper.count; i++)
        ARRAY_PUSH(argv, tool->wrapper.items[i]);
    bool is_plain = !argv->count && !w->is_in_python;
    if (w->is_in_python) {
        add_python_command(pool, argv);
    } else {
        ARRAY_PUSH(argv, is_plain ? "tlbench" : own_program(pool, true));
        ARRAY_PUSH(argv, WORKER_COMMAND);
    }
    ARRAY_PUSH(argv, NULL);
    return is_plain ? own_program(pool, false) : argv->items[0];
}

static int spawn_warm(worker_client *w, int socket, int output) {
    _Static_assert(WORKER_SOCKET == 3, "the socket follows the standard streams");
    const int fds[] = {output, output, socket};
    arena pool = {0};
    string_list argv = {0};
    make_command(&pool, w, NULL, &argv);
    int problem = python_server_spawn(&w->pid, argv.items, fds, COUNT_OF(fds));
    free(argv.items);
    arena_free(&pool);
    return problem;
}

static int spawn(worker_client *w, const sanitizer_tool *tool, int socket, int output) {
    if (w->is_in_python && python_server_exists() && !tool && !w->tree && !w->read_log)
        return spawn_warm(w, socket, output);
    arena pool = {0};
    string_list argv = {0}, variables = {0};
    const char *program = make_command(&pool, w, tool, &argv);
    for (size_t i = 0; tool && i < tool->environment.count; i++)
        ARRAY_PUSH(&variables, tool->environment.items[i]);
    if (w->tree) {
        const char *folder = tree_copy_environment(&pool, w->tree, &variables);
        ARRAY_PUSH(&variables, arena_format(&pool, WORKER_FOLDER_VARIABLE "=%s", folder));
    } else if (w->read_log) {
        read_log_environment(&pool, w->read_log, getenv("LD_PRELOAD"), &variables);
    }
    size_t overrides = variables.count;
    for (char **variable = environ; *variable; variable++) {
        bool overridden = false;
        for (size_t i = 0; i < overrides; i++)
            overridden |= strncmp(*variable, variables.items[i], strcspn(*variable, "=") + 1) == 0;
        if (!overridden)
            ARRAY_PUSH(&variables, *variable);
    }
    ARRAY_PUSH(&variables, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* A group of its own: Ctrl-C is the harness's to handle, and one kill ends its children. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int problem = posix_spawnp(&w->pid, program, &actions, &attributes, (char *const *)argv.items,
                               (char *const *)variables.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(argv.items);
    free(variables.items);
    arena_free(&pool);
    return problem;
}

bool worker_start(worker_client *w, const sanitizer_tool *tool, tl_error *err) {
    int sockets[2] = {-1, -1}, pipes[2] = {-1, -1}, problem = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
        pipe2(pipes, O_CLOEXEC) != 0 || fcntl(pipes[0], F_SETFL, O_NONBLOCK) != 0)
        problem = errno ? errno : EIO;
    else
        problem = spawn(w, tool, sockets[1], pipes[1]);
    close(sockets[1]);
    close(pipes[1]);
    w->socket = sockets[0];
    w->pipe = pipes[0];
    w->timed_out = w->touched_bad_memory = w->is_near_ulimit = false;
    w->memory_kills = host_memory_kills();
    if (!problem)
        return true;
    close(w->socket);
    close(w->pipe);
    w->pid = 0;
    return error_set_kind(err, problem == ENOMEM ? ERROR_NO_MEMORY : ERROR_FAILED,
                          "cannot start a worker: %s", strerror(problem));
}

/* False at the end of the pipe. */
static bool read_output(worker_client *w) {
    char block[1 << 14];
    ssize_t got = 0;
    for (int turn = 0; turn < 64 && (got = read(w->pipe, block, sizeof(block))) > 0; turn++) {
        for (ssize_t i = 0; i < got; i++)
            block[i] = block[i] ? block[i] : ' ';
        if (w->output.length < MOST_OUTPUT)
            text_append_bytes(&w->output, block, (size_t)got);
    }
    return got != 0;
}

/* Keeps reading the output. True once the socket has something to say, or its end. */
static bool wait_for_socket(worker_client *w, double seconds) {
    double deadline = clock_ns() + seconds * 1e9;
    struct pollfd watched[] = {{.fd = w->socket, .events = POLLIN},
                               {.fd = w->pipe, .events = POLLIN}};
    for (double left; (left = deadline - clock_ns()) > 0;) {
        size_t room = host_room_under_ulimits(w->pid);
        double most_ms = room == SIZE_MAX ? 1e9 : MS_BETWEEN_LOOKS;
        w->is_near_ulimit |= room < HEADROOM;
        if (poll(watched, COUNT_OF(watched), (int)MIN(left / 1e6 + 1, most_ms)) <= 0)
            continue;
        if (watched[1].revents && !read_output(w))
            watched[1].fd = -1;
        if (watched[0].revents)
            return true;
    }
    return false;
}

static void wait_for_output_end(worker_client *w, double seconds) {
    struct pollfd watched = {.fd = w->pipe, .events = POLLIN};
    for (double deadline = clock_ns() + seconds * 1e9; clock_ns() < deadline && read_output(w);)
        poll(&watched, 1, 100);
}

/* Returns how it ended, as waitpid says. */
static int reap(worker_client *w, double patience_s) {
    int status = 0;
    if (w->tree)
        read_log_add_mappings(w->tree->log, w->pid);
    else if (w->read_log)
        read_log_add_mappings(w->read_log, w->pid);
    shutdown(w->socket, SHUT_WR);
    wait_for_output_end(w, patience_s);
    kill(-w->pid, SIGKILL);
    while (waitpid(w->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    read_output(w);
    close(w->socket);
    close(w->pipe);
    w->pid = 0;
    return status;
}

void worker_stop(worker_client *w, bool gently) {
    if (w->pid)
        reap(w, gently ? GENTLE_SECONDS : 0);
}

void worker_free(worker_client *w) {
    worker_stop(w, false);
    text_free(&w->output);
    text_free(&w->reply.body);
}

/* Whether the system has killed any process for lack of memory since the last look. */
static bool saw_memory_kill(worker_client *w) {
    size_t before = w->memory_kills;
    w->memory_kills = host_memory_kills();
    return w->memory_kills > before;
}

static bool report_death(worker_client *w, tl_error *err) {
    int status = reap(w, 1);
    w->timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    w->touched_bad_memory =
        WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS);
    if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_OUT_OF_MEMORY)
        return error_set_kind(err, ERROR_NO_MEMORY, "the worker ran out of memory");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && saw_memory_kill(w))
        return error_set_kind(err, ERROR_NO_MEMORY,
                              "the system ran out of memory and killed the worker");
    if (!WIFSIGNALED(status))
        return error_set_kind(err, ERROR_LOST, "the worker exited with code %d",
                              WEXITSTATUS(status));
    return error_set_kind(err, ERROR_LOST, "the worker died: %s", strsignal(WTERMSIG(status)));
}

static bool exchange(worker_client *w, message_type type, const void *body, size_t length, int fd,
                     double seconds, void *reply, size_t reply_bytes, tl_error *err) {
    text_clear(&w->reply.body);
    if (!w->pid)
        return error_set_kind(err, ERROR_LOST, "the worker is not running");
    if (!message_send(w->socket, type, body, length, fd))
        return report_death(w, err);
    if (!wait_for_socket(w, seconds)) {
        worker_stop(w, false);
        w->timed_out = true;
        return error_set_kind(err, ERROR_LOST, "the worker did not answer in %.0f s", seconds);
    }
    const text *answer = &w->reply.body;
    bool ok = message_receive(w->socket, &w->reply), failed = w->reply.type == REPLY_ERROR;
    if (w->reply.fd >= 0)
        close(w->reply.fd);
    if (!ok || (!failed && w->reply.type != REPLY_DONE) ||
        answer->length < (failed ? sizeof(*err) : reply_bytes)) {
        text_clear(&w->reply.body);
        return report_death(w, err);
    }
    if (failed) {
        memcpy(err, answer->data, sizeof(*err));
        err->message[sizeof(err->message) - 1] = '\0';
    } else if (reply_bytes) {
        memcpy(reply, answer->data, reply_bytes);
    }
    return !failed;
}

bool worker_call(worker_client *w, message_type type, const void *body, size_t length, int fd,
                 double seconds, void *reply, size_t reply_bytes, tl_error *err) {
    if (exchange(w, type, body, length, fd, seconds, reply, reply_bytes, err))
        return true;
    bool is_blamed = !error_is_skip(err) && !w->timed_out;
    if (is_blamed && w->is_near_ulimit)
        error_record(err, ERROR_NO_MEMORY,
                     "the worker was near its ulimit on memory, which may be why: %s",
                     err->message);
    else if (is_blamed && type == REQUEST_BUILD && saw_memory_kill(w)) /* of its compiler */
        error_record(err, ERROR_NO_MEMORY, "the system ran out of memory, which may be why: %s",
                     err->message);
    if (err->kind == ERROR_NO_MEMORY)
        worker_stop(w, false);
    return false;
}

const char *worker_reply_text(const worker_client *w, size_t reply_bytes) {
    size_t skipped = w->reply.type == REPLY_ERROR ? sizeof(tl_error) : reply_bytes;
    return w->reply.body.length > skipped ? w->reply.body.data + skipped : "";
}

bool shared_memory_reserve(shared_memory *r, size_t bytes, tl_error *err) {
    static atomic_uint_least64_t serials;
    if (r->data && bytes <= r->bytes)
        return true;
    shared_memory_free(r);
    bytes =
        MAX(bytes + bytes / 2, SMALLEST_MAPPING); /* pages cost nothing until they are touched */
    int fd = memfd_create("tlbench-tensors", MFD_CLOEXEC);
    void *data = fd >= 0 && ftruncate(fd, (off_t)bytes) == 0
                     ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
    if (data == MAP_FAILED) {
        error_set_kind(err, ERROR_NO_MEMORY, "cannot get %zu MiB of host memory: %s", bytes >> 20,
                       strerror(errno));
        if (fd >= 0)
            close(fd);
        return false;
    }
    *r = (shared_memory){data, bytes, fd, ++serials};
    return true;
}

void shared_memory_free(shared_memory *r) {
    if (r->data) {
        munmap(r->data, r->bytes);
        close(r->fd);
    }
    *r = (shared_memory){0};
}
