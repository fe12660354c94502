#include "harness/model/result.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const STATUS_NAMES[STATUS_COUNT] = {"pass",    "fail",        "crash",
                                                "timeout", "build_error", "skip"};

result result_new(const test_case *c, const kernel *k, const device_info *device) {
    return (result){.c = c,
                    .k = k,
                    .device = device,
                    .status = STATUS_SKIP,
                    .work = c ? (op_work){c->flops, c->bytes} : (op_work){0},
                    .max_rel_error = NAN,
                    .error_limit = NAN,
                    .correlation = NAN,
                    .correlation_limit = NAN,
                    .compile_ns = NAN,
                    .upload_ns = NAN,
                    .download_ns = NAN,
                    .wall_ns = NAN,
                    .limit_share = NAN};
}

void result_free(result *r) {
    text_free(&r->reason);
    text_free(&r->detail);
    text_free(&r->warnings);
    text_free(&r->reproduce);
    text_free(&r->error_map);
    text_free(&r->counts);
}

void result_set(result *r, result_status status, cause_kind cause, const char *format, ...) {
    char reason[2048]; /* the arguments may point into the old reason */
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    r->status = status;
    if (r->cause.kind != cause)
        r->cause = (result_cause){.kind = cause};
    if (status == STATUS_PASS) /* a failure may be told again in other words */
        text_clear(&r->error_map);
    text_clear(&r->reason);
    text_append(&r->reason, reason);
    if (status != STATUS_PASS)
        r->time.count = 0;
}

void result_warn(result *r, const char *format, ...) {
    char warning[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(warning, sizeof(warning), format, args);
    va_end(args);
    if (strstr(text_string(&r->warnings), warning))
        return;
    text_separate(&r->warnings, "\n");
    text_append(&r->warnings, warning);
}

result_status status_parse(const char *name) {
    const string_list names = {.items = (const char **)STATUS_NAMES, .count = STATUS_COUNT};
    int status = string_list_find(&names, name);
    return status < 0 ? STATUS_FAIL : (result_status)status;
}

bool status_is_failure(result_status status) {
    return status != STATUS_PASS && status != STATUS_SKIP;
}
