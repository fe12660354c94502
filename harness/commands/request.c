#include "harness/commands/request.h"

#include "base/clock.h"
#include "reference/op.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SEED = 1 };
static const double DEFAULT_THRESHOLD = 0.05, LARGEST_THRESHOLD = 100;

const char *request_database(const common_request *common) {
    const char *chosen = getenv("TLBENCH_DB");
    return common->database ? common->database : chosen && *chosen ? chosen : "tlbench.db";
}

void request_warn(const common_request *common, const char *format, ...) {
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    if (common->listener.warn)
        common->listener.warn(common->listener.context, line);
}

bool request_seed(const common_request *common, seed_request wanted, uint64_t *out, tl_error *err) {
    *out = wanted.kind == SEED_GIVEN ? wanted.value : DEFAULT_SEED;
    if (wanted.kind == SEED_DEFAULT && wanted.value)
        return error_set(err, "the seed %" PRIu64 " is not marked as given", wanted.value);
    if (wanted.kind == SEED_RANDOM) {
        uint64_t process = (uint64_t)time(NULL) * 1000003 + (uint64_t)getpid();
        *out = op_mix(process, (uint64_t)clock_ns()) >> 32;
        request_warn(common, "the seed is %" PRIu64, *out);
    }
    return *out <= LARGEST_SEED || error_set(err, "the seed %" PRIu64 " is above 2^53 - 1", *out);
}

bool request_threshold(const gate_request *gate, double *out, tl_error *err) {
    *out = gate->has_threshold ? gate->threshold : DEFAULT_THRESHOLD;
    if (!gate->has_threshold && gate->threshold != 0)
        return error_set(err, "the threshold %g%% is not marked as given", 100 * gate->threshold);
    return (*out >= 0 && *out <= LARGEST_THRESHOLD) ||
           error_set(err, "--threshold takes a percentage such as 5%%, not '%g%%'", 100 * *out);
}

bool request_check_time(const char *what, double seconds, tl_error *err) {
    return (seconds >= 0 && seconds < LONGEST_TIME_S) ||
           error_set(err, "the %s cannot be %g seconds", what, seconds);
}
