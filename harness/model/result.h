/* A result: one kernel on one case on one device. */
#pragma once

#include "harness/model/cause.h"
#include "harness/model/kernel.h"

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_CRASH,
    STATUS_TIMEOUT,
    STATUS_BUILD_ERROR,
    STATUS_SKIP,
    STATUS_COUNT
} result_status;

extern const char *const STATUS_NAMES[STATUS_COUNT];

enum { MOST_SAMPLES = 200 };

/* Operations a byte above which a kernel is about arithmetic on any current device. */
#define ARITHMETIC_INTENSITY 8

typedef enum { BOUND_UNKNOWN, BOUND_MEMORY, BOUND_ARITHMETIC, BOUND_COUNT } binding_peak;

/* Measured, a second; 0 where unknown. */
typedef struct {
    double bandwidth;        /* bytes read and written by a copy */
    double f32, f64, matrix; /* operations; the last on matrix units, for half types */
} device_peaks;

/* Threads that waited for a core this share of the time that they ran were on a busy machine. */
#define BUSY_WAIT 0.1

/* Nanoseconds for one run of the kernel, all its stages and fills included. */
typedef struct {
    size_t count;
    double samples[MOST_SAMPLES];
    int64_t launches; /* in each sample */
    bool cold;        /* the caches held none of its tensors */
    bool held;        /* the host's queueing was kept out of the time */
    double fill_ns;   /* the share of `zero` and `fill` */
    double floor_ns;  /* what an empty kernel takes on the device; 0 if unknown */
    double spent_ns;  /* on warm-up and sampling, shared out among interleaved kernels */
    device_peaks peaks;
    /* On the CPU: the samples' processor time (lower quartile), and the time that threads spent
     * waiting for a core as a share of the time that they ran. */
    double cpu_ns, waited;
    double pace_ns; /* on the CPU: the processor time of a fixed loop between the samples */
    int core_mhz, memory_mhz; /* 0 if unknown */
    char throttle[32];        /* why the card was slowed down, or "" */
} timing;

typedef struct {
    const test_case *c;
    const kernel *k;
    const device_info *device;
    const char *sanitizer; /* the tool that watched the launch, or NULL */
    int64_t position;      /* in the plan: the order of reports */
    int64_t shard;         /* the one that ran it, from 1; or 0 */

    result_status status;
    result_cause cause;
    text reason;   /* one line */
    text detail;   /* further lines: the diagnosis, or a compiler's log */
    text warnings; /* a line each */
    text reproduce;
    text error_map; /* JSON: where the output is wrong (check/error_map.h) */
    text counts;    /* JSON: what the simulator has counted (counts.h) */

    /* NAN where there is none. */
    double max_rel_error, error_limit, correlation, correlation_limit;
    double compile_ns, upload_ns, download_ns;
    double wall_ns; /* of one of many launches in a row, on the host's clock */
    op_work work;   /* of the case, or of its very inputs where the op counts that */
    digest input_hash;
    timing time;
    binding_peak bound;
    double limit_share;
    bool has_hardware_tiles; /* a portable kernel whose products ran on matrix units */
    bool impossible;
} result;

result result_new(const test_case *c, const kernel *k, const device_info *device);
void result_free(result *r);
/* Sets the status, the cause and the reason. A result that does not pass keeps no time. The
 * cause keeps its subject only if its kind stays. */
void result_set(result *r, result_status status, cause_kind cause, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void result_warn(result *r, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A name that is none of STATUS_NAMES is a failure. */
result_status status_parse(const char *name);
bool status_is_failure(result_status status);
