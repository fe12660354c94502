#include "harness/worker/server.h"

#include "base/clock.h"
#include "harness/worker/build_message.h"
#include "harness/worker/card_lock.h"
#include "harness/worker/context_choice.h"
#include "harness/worker/peaks.h"
#include "harness/worker/sampler.h"
#include "harness/worker/shortage.h"
#include "harness/worker/sparse_launch.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    const backend *api;
    open_options options;
    device_info devices[MAX_DEVICES];
    size_t device_count;
    workbench bench;
    probes probes;
    loaded_job jobs[MOST_LOADED_JOBS];
    stopwatch watches[MOST_LOADED_JOBS];
    message request;
    text reply, log;
} server;

static atomic_bool busy;

static bool serve_list(server *s, tl_error *err) {
    const list_request *request = (const list_request *)s->request.body.data;
    s->options = request->options;
    if (!(s->api = backend_find(request->backend, err)) ||
        !s->api->enumerate(&s->options, s->devices, &s->device_count, err))
        return false;
    text_append_bytes(&s->reply, s->devices, s->device_count * sizeof(device_info));
    return true;
}

static bool apply_own_watchdog(device_info *info, tl_error *err) {
    const char *given = getenv("TLBENCH_WATCHDOG");
    if (!given || !*given || info->on_cpu)
        return true;
    char *end = NULL;
    info->watchdog_s = strtod(given, &end);
    return (!*end && isfinite(info->watchdog_s) && info->watchdog_s >= 0) ||
           error_set(err, "TLBENCH_WATCHDOG must be a number of seconds, or 0 for none, not '%s'",
                     given);
}

static bool serve_open(server *s, tl_error *err) {
    const open_request *request = (const open_request *)s->request.body.data;
    int index = request->index;
    if (index < 0 || (size_t)index >= s->device_count)
        return error_set_kind(err, ERROR_UNAVAILABLE, "there is no device %s:%d", s->api->name,
                              index);
    /* Making a context takes time from the card. */
    card_lock lock = card_lock_take(&s->devices[index], CARD_SHARED);
    device *dev = s->api->open(index, &s->options, err);
    card_lock_release(lock);
    if (dev && request->chooses_context) {
        lock = card_lock_take(&dev->info, CARD_ALONE);
        dev = context_choose(dev, &s->options, err);
        card_lock_release(lock);
    }
    if (!dev || !apply_own_watchdog(&dev->info, err))
        return false;
    s->bench = (workbench){.dev = dev, .pool = {.dev = dev, .exact = s->options.sanitize}};
    s->probes = (probes){.bench = &s->bench};
    text_append_bytes(&s->reply, &dev->info, sizeof(dev->info));
    return true;
}

static void unmap(workbench *bench, tensor_set role) {
    if (bench->mapped[role])
        munmap(bench->mapped[role], bench->mapped_bytes[role]);
    bench->mapped[role] = NULL;
}

/* Inputs are mapped read-only: a wild kernel cannot change what it is judged against. */
static bool serve_map(server *s, tl_error *err) {
    const map_request *request = (const map_request *)s->request.body.data;
    workbench *bench = &s->bench;
    unmap(bench, request->role);
    int access = request->role == SET_OUTPUTS ? PROT_READ | PROT_WRITE : PROT_READ;
    void *memory = mmap(NULL, request->bytes, access, MAP_SHARED, s->request.fd, 0);
    bench->mapped[request->role] = memory == MAP_FAILED ? NULL : memory;
    bench->mapped_bytes[request->role] = request->bytes;
    return memory != MAP_FAILED ||
           error_set_kind(err, ERROR_NO_MEMORY, "cannot map %zu MiB of tensors: %s",
                          request->bytes >> 20, strerror(errno));
}

static bool compile_for_arch(server *s, const build_request *request, const kernel_source *source,
                             function_info *info, tl_error *err) {
    const backend *api = backend_find(request->backend, err);
    device_info target = {0};
    if (!api || !api->describe_arch || !api->describe_arch(request->arch, &target))
        return error_set(err, "%s cannot compile for %s", request->backend, request->arch);
    return backend_compile(api, &target, source, info, &s->log, err);
}

static bool serve_build(server *s, tl_error *err) {
    static build_reply reply;
    arena pool = {0};
    build_request request;
    kernel_source source;
    double start = clock_ns();
    bool ok = build_message_unpack(&pool, &s->request.body, &request, &source, err);
    if (ok && request.arch[0]) {
        ok = compile_for_arch(s, &request, &source, &reply.info, err);
    } else if (ok) {
        device_function *function = device_build(s->bench.dev, &source, &reply.info, &s->log, err);
        reply.function = (int)s->bench.functions.count;
        if ((ok = function != NULL))
            ARRAY_PUSH(&s->bench.functions, function);
    }
    reply.compile_ns = clock_ns() - start;
    text_append_bytes(&s->reply, &reply, sizeof(reply));
    arena_free(&pool);
    return ok;
}

static void release_job(server *s, int index) {
    stopwatch_free(&s->watches[index]);
    loaded_job_release(&s->jobs[index]);
}

static bool serve_release(server *s) {
    for (int i = 0; i < MOST_LOADED_JOBS; i++)
        release_job(s, i);
    pool_trim(&s->bench.pool, 0);
    for (tensor_set role = 0; role < SET_COUNT; role++)
        unmap(&s->bench, role);
    return true;
}

static bool serve_setup(server *s) {
    const setup_request *request = (const setup_request *)s->request.body.data;
    for (int i = 0; i < MOST_LOADED_JOBS; i++)
        if (i == request->job_index || request->job_index == 0)
            release_job(s, i);
    loaded_job *chosen = &s->jobs[request->job_index];
    chosen->bench = &s->bench;
    memcpy(&chosen->job, &request->job, s->request.body.length - offsetof(setup_request, job));
    return true;
}

static bool serve_launch(server *s, tl_error *err) {
    const launch_request *request = (const launch_request *)s->request.body.data;
    launch_report report = {0};
    card_lock lock = card_lock_take(&s->bench.dev->info, CARD_SHARED);
    s->bench.dev->loops_to_spare = s->request.type == REQUEST_LAUNCH ? request->loops_to_spare : 0;
    int index = *(const int *)s->request.body.data;
    bool ok = s->request.type == REQUEST_LAUNCH
                  ? loaded_job_launch(&s->jobs[index], request, &report, err)
                  : loaded_job_collect(&s->jobs[index], &report, err) &&
                        in_place_watch_end(&s->watches[index].in_place, &report.written_late, err);
    s->bench.dev->loops_to_spare = 0;
    card_lock_release(lock);
    text_append_bytes(&s->reply, &report, sizeof(report));
    if (ok && s->jobs[index].counts)
        text_append(&s->reply, s->jobs[index].counts);
    return ok;
}

static bool serve_sparse_launch(server *s, tl_error *err) {
    const launch_request *request = (const launch_request *)s->request.body.data;
    size_t count = (s->request.body.length - sizeof(*request)) / sizeof(job_page);
    launch_report report = {0};
    text_append_bytes(&s->reply, &report, sizeof(report));
    bool ok = sparse_launch(&s->jobs[request->job_index], request, (const job_page *)(request + 1),
                            count, &report, &s->reply, err);
    memcpy(s->reply.data, &report, sizeof(report));
    return ok;
}

static bool serve_timing(server *s, tl_error *err) {
    const timing_request *request = (const timing_request *)s->request.body.data;
    int index = *(const int *)s->request.body.data;
    stopwatch *watch = &s->watches[index];
    double began_ns = clock_ns();
    bool ok = s->request.type == REQUEST_START_TIMING
                  ? stopwatch_start(watch, &s->jobs[index], &s->probes, request, err)
              : s->request.type == REQUEST_SAMPLE      ? stopwatch_sample(watch, err)
              : s->request.type == REQUEST_FIND_SPIKES ? stopwatch_find_spikes(watch, err)
              : s->request.type == REQUEST_TRY_REPEATS ? stopwatch_try_repeats(watch, err)
                                                       : stopwatch_end(watch, err);
    watch->report.clock_ns[0] = began_ns;
    watch->report.clock_ns[1] = clock_ns();
    text_append_bytes(&s->reply, &watch->report, sizeof(watch->report));
    return ok;
}

static bool serve_probes(server *s, tl_error *err) {
    device_peaks ceiling = {0};
    card_lock lock = card_lock_take(&s->bench.dev->info, CARD_ALONE);
    bool ok =
        probes_prepare(&s->probes, err) && peaks_get(&s->probes, &s->probes.peaks, err) &&
        (s->request.type != REQUEST_CEILING || peaks_measure_ceiling(&s->probes, &ceiling, err));
    card_lock_release(lock);
    text_append_bytes(&s->reply, &ceiling, sizeof(ceiling));
    return ok;
}

static bool serve_advise(server *s, tl_error *err) {
    const advice_request *request = (const advice_request *)s->request.body.data;
    const backend *api = backend_find(request->backend, err);
    if (api && api->advise)
        api->advise(request->has_problem ? &request->problem : NULL, &s->reply);
    return api != NULL;
}

static bool serve(server *s, tl_error *err) {
    switch (s->request.type) {
    case REQUEST_LIST: return serve_list(s, err);
    case REQUEST_OPEN: return s->api ? serve_open(s, err) : error_set(err, "no backend is loaded");
    case REQUEST_MAP: return serve_map(s, err);
    case REQUEST_BUILD: return serve_build(s, err);
    case REQUEST_SETUP: return serve_setup(s);
    case REQUEST_PROBES:
    case REQUEST_CEILING: return serve_probes(s, err);
    case REQUEST_LAUNCH:
    case REQUEST_COLLECT: return serve_launch(s, err);
    case REQUEST_LAUNCH_SPARSE: return serve_sparse_launch(s, err);
    case REQUEST_START_TIMING:
    case REQUEST_SAMPLE:
    case REQUEST_FIND_SPIKES:
    case REQUEST_TRY_REPEATS:
    case REQUEST_END_TIMING: return serve_timing(s, err);
    case REQUEST_RELEASE: return serve_release(s);
    case REQUEST_ADVISE: return serve_advise(s, err);
    case REQUEST_POOL:
        text_append_bytes(&s->reply, &s->bench.pool.figures, sizeof(pool_figures));
        return true;
    default: return error_set(err, "unknown request %d", s->request.type);
    }
}

/* A worker stuck in a kernel reads no request, yet must not outlive the harness. */
static void *watch_harness(void *unused) {
    struct pollfd socket = {.fd = WORKER_SOCKET, .events = POLLRDHUP};
    while (poll(&socket, 1, -1) < 0 && errno == EINTR)
        continue;
    while (!busy)
        usleep(10000);
    if (getpgrp() == getpid())
        kill(0, SIGKILL); /* with any compiler that it has started */
    _exit(1);
    return unused;
}

/* Before glibc 2.29, posix_spawn cannot do this for the harness. */
static void enter_folder(void) {
    const char *folder = getenv(WORKER_FOLDER_VARIABLE);
    if (folder && chdir(folder) != 0) {
        fprintf(stderr, "tlbench: cannot enter %s: %s\n", folder, strerror(errno));
        _exit(2);
    }
    unsetenv(WORKER_FOLDER_VARIABLE);
}

_Noreturn void worker_serve(void) {
    static server s;
    pthread_t watcher;
    shortage_watch();
    if (fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC) != 0 ||
        pthread_create(&watcher, NULL, watch_harness, NULL) != 0) {
        fputs("tlbench: a worker is started by the harness, not by hand\n", stderr);
        _exit(2);
    }
    enter_folder();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* crashes are routine here */
    prctl(PR_SET_PDEATHSIG,
          SIGCONT); /* a paused worker must wake to see that the harness is gone */
    while (message_receive(WORKER_SOCKET, &s.request)) {
        tl_error err = {0};
        busy = true;
        text_clear(&s.reply);
        text_clear(&s.log);
        errno = 0;
        bool ok = serve(&s, &err);
        if (!ok) {
            shortage_excuse(&err);
            text_clear(&s.reply);
            text_append_bytes(&s.reply, &err, sizeof(err));
        }
        text_append_bytes(&s.reply, s.log.data, MIN(s.log.length, 1 << 20));
        if (s.request.fd >= 0)
            close(s.request.fd);
        fflush(NULL); /* what kernels and drivers printed belongs to this request */
        busy = false;
        if (!message_send(WORKER_SOCKET, ok ? REPLY_DONE : REPLY_ERROR, s.reply.data,
                          s.reply.length, -1))
            break;
    }
    if (s.options.sanitize && s.bench.dev) /* some tools report only now */
        s.api->close(s.bench.dev);
    fflush(NULL);
    _exit(0); /* the system frees a device faster than its driver does */
}
