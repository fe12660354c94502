#include "harness/worker/sensors.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/library.h"
#include "base/parallel.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NVML_CLOCK_SM = 1, NVML_CLOCK_MEM = 2 };
/* A card is awake near the highest clock that it has shown; at first, near its rated one, which
 * consumer cards never reach. */
static const double AWAKE_SHARE = 0.95, REACHABLE_SHARE = 0.85;

typedef struct {
    int (*init)(void);
    int (*find)(const char *uuid, void **card);
    int (*clock)(void *card, int which, unsigned *mhz);
    int (*rated_clock)(void *card, int which, unsigned *mhz);
    int (*reasons)(void *card, unsigned long long *bits);
} nvml_api;

/* Of NVML's nvmlClocksThrottleReason bits; being idle or at a set clock slows nothing down. */
static const struct {
    unsigned long long bits;
    const char *name;
} REASONS[] = {{0x04 | 0x80, "power"}, {0x20 | 0x40, "heat"}, {0x08, "hardware"}};

static nvml_api nvml;
static void *card;
static unsigned working_mhz;

static void *find_card(const device_info *info) {
    static const library_symbol SYMBOLS[] = {
        {"nvmlInit_v2", offsetof(nvml_api, init), false},
        {"nvmlDeviceGetHandleByUUID", offsetof(nvml_api, find), false},
        {"nvmlDeviceGetClockInfo", offsetof(nvml_api, clock), false},
        {"nvmlDeviceGetMaxClockInfo", offsetof(nvml_api, rated_clock), false},
        {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(nvml_api, reasons), false},
    };
    tl_error absent;
    void *library = library_open((const char *[]){"libnvidia-ml.so.1", NULL}, &absent),
         *handle = NULL;
    if (!library || !library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &nvml, &absent) ||
        nvml.init() != 0)
        return NULL;
    text uuid = {0};
    text_append(&uuid, "GPU");
    for (size_t i = 0; i < sizeof(info->uuid); i++)
        text_printf(&uuid, i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x",
                    info->uuid[i]);
    bool found = nvml.find(uuid.data, &handle) == 0;
    text_free(&uuid);
    return found ? handle : NULL;
}

void sensors_prepare(const device_info *info) {
    unsigned rated = 0;
    if (card || info->on_cpu)
        return;
    card = find_card(info);
    if (card && nvml.rated_clock(card, NVML_CLOCK_SM, &rated) == 0)
        working_mhz = (unsigned)(REACHABLE_SHARE * rated);
}

static void add_reason(timing *t, const char *name) {
    size_t used = strlen(t->throttle);
    if (!strstr(t->throttle, name))
        snprintf(t->throttle + used, sizeof(t->throttle) - used, "%s%s", used ? ", " : "", name);
}

bool sensors_card_dozes(void) {
    unsigned core = 0;
    unsigned long long bits = 0;
    if (!card || nvml.clock(card, NVML_CLOCK_SM, &core) != 0)
        return false;
    working_mhz = MAX(working_mhz, core);
    if (core >= AWAKE_SHARE * working_mhz || nvml.reasons(card, &bits) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (bits & REASONS[i].bits)
            return false;
    return true;
}

void sensors_accept_clock(void) {
    unsigned core = 0;
    if (card && nvml.clock(card, NVML_CLOCK_SM, &core) == 0)
        working_mhz = core;
}

void sensors_read_card(timing *t) {
    unsigned core = 0, memory = 0;
    unsigned long long bits = 0;
    if (!card)
        return;
    if (nvml.clock(card, NVML_CLOCK_SM, &core) == 0 &&
        nvml.clock(card, NVML_CLOCK_MEM, &memory) == 0)
        t->core_mhz = (int)core, t->memory_mhz = (int)memory;
    if (nvml.reasons(card, &bits) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (bits & REASONS[i].bits)
            add_reason(t, REASONS[i].name);
    if (core < AWAKE_SHARE * working_mhz && !t->throttle[0])
        add_reason(t, "idle");
}

double sensors_waited_ns(void) {
    DIR *threads = opendir("/proc/self/task");
    double total = 0;
    text figures = {0};
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        char path[320];
        tl_error gone;
        snprintf(path, sizeof(path), "/proc/self/task/%s/schedstat", entry->d_name);
        text_clear(&figures);
        if (entry->d_name[0] != '.' && file_read(path, 256, &figures, &gone))
            total += strtod(strchrnul(figures.data, ' '), NULL); /* the second figure */
    }
    if (threads)
        closedir(threads);
    text_free(&figures);
    return total;
}

typedef struct {
    int threads;
    atomic_int arrived;
    atomic_llong spent_ns;
    pthread_t caller;
    double callers_ns;
} pace_run;

/* Short chains that overlap only as far as the core looks ahead, which a sibling thread halves. */
static void keep_pace(void *context, int64_t first, int64_t end) {
    enum { CHAINS = 4000, LINKS = 20, MOST_WAIT_NS = 150000 };
    volatile float seed = 1, sink = 0;
    pace_run *run = context;
    run->arrived++;
    /* Else one thread would take all the turns before the others wake. */
    for (double until = clock_ns() + MOST_WAIT_NS;
         run->arrived < run->threads && clock_ns() < until;)
        sched_yield();
    double start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int chain = 0; chain < CHAINS; chain++) {
        float value = seed;
        for (int link = 0; link < LINKS; link++)
            value = value * 0.5F + 1;
        sink = value;
    }
    double spent_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    run->spent_ns += (long long)spent_ns;
    if (pthread_equal(pthread_self(), run->caller))
        run->callers_ns = spent_ns;
    (void)sink, (void)first, (void)end;
}

double sensors_pace_ns(void) {
    pace_run run = {.threads = parallel_thread_count(), .caller = pthread_self()};
    parallel_for(run.threads, 1, keep_pace, &run);
    /* A kernel of one thread ran on the caller's core, whose trouble the mean would hide. */
    return MAX((double)run.spent_ns / run.threads, run.callers_ns);
}
