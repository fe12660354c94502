/* Requests and answers are lines of JSON on a socket. Tensors cross as doubles in shared memory. */
#include "harness/load/python_op.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/parallel.h"
#include "source/compiler/shared_object.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The two descriptors are those that op_host.py expects. */
enum { HOST_SOCKET = 3, HOST_MEMORY = 4, START_SECONDS = 300, GRAIN = 1 << 16 };
static const char *const FUNCTION_NAMES[PYTHON_COUNT] = {"reference", "scale", "adjust"};

struct python_op {
    pthread_mutex_t lock;
    pid_t pid; /* 0 once it has ended; `last_words` says how */
    tl_error last_words;
    int socket, memory_fd;
    double *memory;
    size_t bytes;
    bool has[PYTHON_COUNT];
};

/* Out of the way of the descriptors that the child gets. */
static int move_up(int fd) {
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, HOST_MEMORY + 1);
    if (fd >= 0)
        close(fd);
    return moved;
}

static bool spawn(python_op *host, const char *path, tl_error *err) {
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    const char *const argv[] = {python,
                                "-c",
                                embedded_find("python/op_host.py")->data,
                                path,
                                embedded_find("python/fresh_imports.py")->data,
                                NULL};
    int ends[2];
    if ((host->memory_fd = move_up(memfd_create("tlbench-op", MFD_CLOEXEC))) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (ends[1] = move_up(ends[1])) < 0)
        return error_set(err, "cannot make a channel to Python: %s", strerror(errno));
    host->socket = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], HOST_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, host->memory_fd, HOST_MEMORY);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int problem = posix_spawnp(&host->pid, python, &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return !problem || error_set(err, "cannot start %s: %s; TLBENCH_PYTHON names the interpreter",
                                 python, strerror(problem));
}

/* Ends an interpreter that has stopped answering. One that has closed its socket is exiting
 * already, and keeps its own status. */
static bool bury(python_op *host, double waited_seconds, tl_error *err) {
    int status = 0;
    kill(host->pid, SIGKILL);
    while (waitpid(host->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    host->pid = 0;
    if (waited_seconds > 0)
        error_set(err, "did not finish in %.0f s", waited_seconds);
    else if (WIFSIGNALED(status))
        error_set(err, "crashed Python: %s", strsignal(WTERMSIG(status)));
    else
        error_set(err, "ended Python with the exit code %d", WEXITSTATUS(status));
    host->last_words = *err;
    return false;
}

static bool read_line(python_op *host, double seconds, text *line, tl_error *err) {
    double deadline_ns = clock_ns() + seconds * 1e9;
    while (!line->length || line->data[line->length - 1] != '\n') {
        char block[4096];
        double left_ms = (deadline_ns - clock_ns()) / 1e6;
        if (left_ms <= 0)
            return bury(host, seconds, err);
        if (poll(&(struct pollfd){host->socket, POLLIN, 0}, 1, (int)MIN(left_ms + 1, 1e9)) <= 0)
            continue;
        ssize_t got = read(host->socket, block, sizeof(block));
        if (got > 0)
            text_append_bytes(line, block, (size_t)got);
        else if (got == 0 || errno != EINTR)
            return bury(host, 0, err);
    }
    return true;
}

/* The next answer, unless that is an error. */
static json_t *receive(python_op *host, double seconds, tl_error *err) {
    text line = {0};
    json_t *answer = NULL;
    if (read_line(host, seconds, &line, err) && !(answer = json_loads(line.data, 0, NULL)))
        error_set(err, "made Python give an answer that is not JSON");
    text_free(&line);
    if (!json_object_get(answer, "error"))
        return answer;
    error_set(err, "%s", json_get_text(answer, "error"));
    json_decref(answer);
    return NULL;
}

python_op *python_op_start(arena *pool, const char *path, op_definition *def, tl_error *err) {
    python_op *host = arena_alloc(pool, 1, sizeof(*host));
    pthread_mutex_init(&host->lock, NULL);
    json_t *description = spawn(host, path, err) ? receive(host, START_SECONDS, err) : NULL;
    bool ok = description && python_definition_read(pool, description, def, err);
    for (int i = 0; i < PYTHON_COUNT; i++)
        host->has[i] = json_get_flag(description, FUNCTION_NAMES[i]);
    json_decref(description);
    return ok ? host : NULL;
}

bool python_op_has(const python_op *host, python_function function) {
    return host && host->has[function];
}

static bool reserve(python_op *host, size_t bytes, tl_error *err) {
    if (bytes <= host->bytes)
        return true;
    if (host->memory)
        munmap(host->memory, host->bytes);
    void *memory = ftruncate(host->memory_fd, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, host->memory_fd, 0)
                       : MAP_FAILED;
    host->memory = memory == MAP_FAILED ? NULL : memory;
    host->bytes = host->memory ? bytes : 0;
    return host->memory ||
           error_set(err, "cannot get %zu MiB of memory: %s", bytes >> 20, strerror(errno));
}

typedef struct {
    const op_input *input;
    double *values;
} widening;

static void widen_range(void *context, int64_t first, int64_t end) {
    const widening *w = context;
    w->input->read(w->input, first, end - first, w->values + first);
}

static json_t *describe_tensor(const test_case *c, int tensor, bool is_input) {
    const tensor_shape *shape = &c->tensors[tensor];
    json_t *dims = json_array();
    for (int d = 0; d < shape->rank; d++)
        json_array_append_new(dims, json_integer(shape->dims[d]));
    return json_pack("{ss so sb sb}", "name", c->op->tensors[tensor].def->name, "shape", dims,
                     "is_input", is_input, "is_float", DTYPES[shape->dtype].is_float);
}

/* The inputs lie end to end, and then the outputs. An updated tensor is among both. */
static bool send_request(python_op *host, python_function function, const test_case *c) {
    json_t *params = json_pack("{ss}", "dtype", DTYPES[c->dtype].name), *tensors = json_array();
    for (int i = 0; i < c->op->param_count; i++)
        json_object_set_new(params, op_variable_name(c->op, i),
                            c->params[i].is_real ? json_real(c->params[i].real)
                                                 : json_integer(c->params[i].integer));
    FOR_EACH_TENSOR (i, c->op->inputs)
        json_array_append_new(tensors, describe_tensor(c, i, true));
    for (int slot = 0; slot < c->op->output_count; slot++)
        json_array_append_new(tensors, describe_tensor(c, c->op->output_order[slot], false));
    json_t *request = json_pack("{ss so so}", "function", FUNCTION_NAMES[function], "params",
                                params, "tensors", tensors);
    text line = {0};
    json_append(&line, request, JSON_COMPACT);
    text_append(&line, "\n");
    bool sent = fd_write_all(host->socket, line.data, line.length);
    text_free(&line);
    json_decref(request);
    return sent;
}

/* Copies a tensor unless `to` is NULL, and returns where the next one lies. */
static double *take_result(const test_case *c, int tensor, double *at, double *to) {
    if (to)
        memcpy(to, at, (size_t)c->tensors[tensor].count * sizeof(double));
    return at + c->tensors[tensor].count;
}

static bool exchange(python_op *host, python_function function, const test_case *c,
                     const op_case *view, double seconds, double *const *results, tl_error *err) {
    if (!host->pid)
        return error_set(err, "%s", host->last_words.message);
    if (!reserve(host, (size_t)c->elements * sizeof(double), err))
        return false;
    double *at = host->memory;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        parallel_for(c->tensors[i].count, GRAIN, widen_range, &(widening){&view->inputs[i], at});
        at += c->tensors[i].count;
    }
    if (!send_request(host, function, c))
        return bury(host, 0, err);
    json_t *answer = receive(host, seconds, err);
    if (!answer)
        return false;
    json_decref(answer);
    at = host->memory;
    FOR_EACH_TENSOR (i, c->op->inputs)
        at = take_result(c, i, at, function == PYTHON_ADJUST ? results[i] : NULL);
    for (int slot = 0; function != PYTHON_ADJUST && slot < c->op->output_count; slot++)
        at = take_result(c, c->op->output_order[slot], at, results[c->op->output_order[slot]]);
    return true;
}

bool python_op_call(python_op *host, python_function function, const test_case *c,
                    const op_case *view, double seconds, double *const *results, tl_error *err) {
    pthread_mutex_lock(&host->lock);
    bool ok = exchange(host, function, c, view, seconds, results, err);
    pthread_mutex_unlock(&host->lock);
    return ok;
}
