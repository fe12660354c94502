/* Requests and answers are lines of JSON on a socket. Tensors cross as doubles in shared memory. */
#include "harness/load/python_op.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/python_server.h"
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

/* The two descriptors are those that op_host.py and op_arrays.py expect. */
enum { HOST_SOCKET = 3, HOST_MEMORY = 4, START_SECONDS = 300, GRAIN = 1 << 16 };
const char *const PYTHON_FUNCTION_NAMES[PYTHON_COUNT] = {"reference", "scale", "adjust", "verify",
                                                         "unused",    "flops", "bytes"};
/* Of python/, each after those that it imports. */
static const char *const MODULES[] = {"fresh_imports",
                                      "op_mistakes",
                                      "op_description",
                                      "op_arrays",
                                      "op_nans",
                                      "problem_modes",
                                      "op_products",
                                      "op_calls",
                                      "op_backward",
                                      "problem_files",
                                      "problem_signature",
                                      "constant_weights",
                                      "problem_builds",
                                      "problem_weights",
                                      "problem_constants",
                                      "problem_sizes",
                                      "problem_kernelbench",
                                      "problem_workloads",
                                      "problem_definition",
                                      "problem_op",
                                      "op_host"};

struct python_op {
    pthread_mutex_t lock;
    pid_t pid; /* 0 once it has ended; `last_words` says how */
    tl_error last_words;
    int socket, memory_fd;
    double *memory;
    size_t bytes;
    bool has[PYTHON_COUNT], uses_torch;
    json_t *problem;
};

/* Out of the way of the descriptors that the child gets. */
static int move_up(int fd) {
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, HOST_MEMORY + 1);
    if (fd >= 0)
        close(fd);
    return moved;
}

static int start_interpreter(python_op *host, const char *const *argv, int socket) {
    const int fds[] = {STDERR_FILENO, STDERR_FILENO, socket, host->memory_fd};
    if (python_server_exists())
        return python_server_spawn(&host->pid, argv, fds, COUNT_OF(fds));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, HOST_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, host->memory_fd, HOST_MEMORY);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int problem = posix_spawnp(&host->pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool spawn(arena *pool, python_op *host, const char *path, const char *part, tl_error *err) {
    enum { FIXED_ARGS = 5 };
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    const char *script = arena_format(pool, "%s\nstart(sys.argv[3:], *sys.argv[1:3])\n",
                                      embedded_find("python/embedded_modules.py")->data);
    const char *argv[FIXED_ARGS + 2 * COUNT_OF(MODULES) + 1] = {python, "-c", script, path,
                                                                part ? part : ""};
    for (size_t i = 0; i < COUNT_OF(MODULES); i++) {
        argv[FIXED_ARGS + 2 * i] = MODULES[i];
        argv[FIXED_ARGS + 2 * i + 1] =
            embedded_find(arena_format(pool, "python/%s.py", MODULES[i]))->data;
    }
    int ends[2];
    if ((host->memory_fd = move_up(memfd_create("tlbench-op", MFD_CLOEXEC))) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (ends[1] = move_up(ends[1])) < 0)
        return error_set(err, "cannot make a channel to Python: %s", strerror(errno));
    host->socket = ends[0];
    int problem = start_interpreter(host, argv, ends[1]);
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

static bool lists(const json_t *answer, const char *key, const char *name) {
    const json_t *list = json_object_get(answer, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (string_equal(json_string_value(json_array_get(list, i)), name))
            return true;
    return false;
}

python_op *python_op_start(arena *pool, const char *path, const char *part, op_definition *def,
                           tl_error *err) {
    python_op *host = arena_alloc(pool, 1, sizeof(*host));
    pthread_mutex_init(&host->lock, NULL);
    json_t *description =
        spawn(pool, host, path, part, err) ? receive(host, START_SECONDS, err) : NULL;
    bool ok = description && python_definition_read(pool, description, def, err);
    for (int i = 0; i < PYTHON_COUNT; i++)
        host->has[i] = lists(description, "functions", PYTHON_FUNCTION_NAMES[i]);
    host->uses_torch = json_get_flag(description, "uses_torch");
    host->problem = json_incref(json_object_get(description, "problem"));
    json_decref(description);
    return ok ? host : NULL;
}

bool python_op_has(const python_op *host, python_function function) {
    return host && host->has[function];
}

bool python_op_uses_torch(const python_op *host) {
    return host && host->uses_torch;
}

const json_t *python_op_problem(const python_op *host) {
    return host->problem;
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
    return json_pack("{ss so sb sb ss}", "name", c->op->tensors[tensor].def->name, "shape", dims,
                     "is_input", is_input, "is_float", DTYPES[shape->dtype].is_float, "dtype",
                     DTYPES[shape->dtype].name);
}

/* The inputs lie end to end, and then the outputs. An updated tensor is among both. */
static bool send_request(python_op *host, const python_call *call) {
    static const char *const PRECISIONS[] = {"f64", "f32", "own"};
    const test_case *c = call->c;
    json_t *params = json_pack("{ss}", "dtype", DTYPES[c->dtype].name), *tensors = json_array();
    for (int i = 0; i < c->op->param_count; i++)
        json_object_set_new(params, op_variable_name(c->op, i),
                            c->params[i].is_real ? json_real(c->params[i].real)
                                                 : json_integer(c->params[i].integer));
    FOR_EACH_TENSOR (i, c->op->inputs)
        json_array_append_new(tensors, describe_tensor(c, i, true));
    for (int slot = 0; slot < c->op->output_count; slot++)
        json_array_append_new(tensors, describe_tensor(c, c->op->output_order[slot], false));
    json_t *request = json_pack(
        "{ss so so ss sb sb sI}", "function", PYTHON_FUNCTION_NAMES[call->function], "params",
        params, "tensors", tensors, "precision", PRECISIONS[call->precision], "quiet", call->quiet,
        "refuses_nans", call->refuses_nans, "seed", (json_int_t)(call->view->seed >> 1));
    text line = {0};
    json_append(&line, request, JSON_COMPACT);
    text_append(&line, "\n");
    bool sent = fd_write_all(host->socket, line.data, line.length);
    text_free(&line);
    json_decref(request);
    return sent;
}

static size_t bytes_of(const test_case *c, int tensor) {
    return (size_t)c->tensors[tensor].count * sizeof(double);
}

/* The memory has a second half, laid out like the first, for the bits of 64-bit integers. */
static void *bits_beside(const test_case *c, const double *at) {
    return (double *)at + c->elements;
}

static void put_tensors(python_op *host, const python_call *call) {
    const test_case *c = call->c;
    double *at = host->memory;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        parallel_for(c->tensors[i].count, GRAIN, widen_range,
                     &(widening){&call->view->inputs[i], at});
        if (dtype_is_wide_integer(c->tensors[i].dtype))
            memcpy(bits_beside(c, at), call->view->inputs[i].data, bytes_of(c, i));
        at += c->tensors[i].count;
    }
    for (int slot = 0; call->function == PYTHON_VERIFY && slot < c->op->output_count; slot++) {
        int i = c->op->output_order[slot];
        memcpy(at, call->tensors[i], bytes_of(c, i));
        if (call->bits[i])
            memcpy(bits_beside(c, at), call->bits[i], bytes_of(c, i));
        at += c->tensors[i].count;
    }
}

/* Copies a tensor if it is among those `taken`, and returns where the next one lies. */
static const double *take_tensor(const python_call *call, int tensor, unsigned taken,
                                 const double *at) {
    if (taken & TENSOR_BIT(tensor) && call->tensors[tensor])
        memcpy(call->tensors[tensor], at, bytes_of(call->c, tensor));
    if (taken & TENSOR_BIT(tensor) && call->bits[tensor])
        memcpy(call->bits[tensor], bits_beside(call->c, at), bytes_of(call->c, tensor));
    return at + call->c->tensors[tensor].count;
}

static void take_answer(const python_op *host, const json_t *answer, python_call *call) {
    const op_spec *op = call->c->op;
    bool gives_inputs = call->function == PYTHON_ADJUST || call->function == PYTHON_UNUSED;
    call->given = call->verified = 0;
    call->amount = json_number_value(json_object_get(answer, "amount"));
    for (int i = 0; i < op->tensor_count; i++) {
        call->given |= lists(answer, "given", op->tensors[i].def->name) ? TENSOR_BIT(i) : 0;
        call->verified |= lists(answer, "verified", op->tensors[i].def->name) ? TENSOR_BIT(i) : 0;
    }
    const double *at = host->memory;
    FOR_EACH_TENSOR (i, op->inputs)
        at = take_tensor(call, i, gives_inputs ? call->given : 0, at);
    for (int slot = 0; slot < op->output_count; slot++)
        at = take_tensor(call, op->output_order[slot], gives_inputs ? 0 : call->given, at);
}

static bool exchange(python_op *host, python_call *call, tl_error *err) {
    if (!host->pid)
        return error_set(err, "%s", host->last_words.message);
    if (!reserve(host, 2 * (size_t)MAX(call->c->elements, 1) * sizeof(double), err))
        return false;
    put_tensors(host, call);
    if (!send_request(host, call))
        return bury(host, 0, err);
    json_t *answer = receive(host, call->seconds, err);
    if (!answer)
        return false;
    take_answer(host, answer, call);
    json_decref(answer);
    return true;
}

bool python_op_call(python_op *host, python_call *call, tl_error *err) {
    pthread_mutex_lock(&host->lock);
    bool ok = exchange(host, call, err);
    pthread_mutex_unlock(&host->lock);
    return ok;
}
