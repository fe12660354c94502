#include "harness/cases/own_calls.h"

#include "base/isolate.h"
#include "harness/cases/nudge.h"

#include <inttypes.h>

/* Generous, for a reference may be a loop in Python. */
static const double LEAST_SECONDS = 60, SLOWEST_COST = 1e6;

double own_call_seconds(const test_case *c) {
    return ceil(LEAST_SECONDS + case_cost(c) / SLOWEST_COST);
}

bool own_call_blame(const test_case *c, const char *function, tl_error *err) {
    text shape = {0};
    case_format_params(c, ",", &shape);
    error_set(err, "%s: %s() %s (on %s %s, pattern %s)", c->op->own->source, function, err->message,
              DTYPES[c->dtype].name, text_string(&shape), PATTERN_NAMES[c->pattern]);
    text_free(&shape);
    return false;
}

bool own_call_isolated(const test_case *c, const char *function, void (*body)(void *context),
                       void *context, tl_error *err) {
    return isolate_run(body, context, own_call_seconds(c), err) || own_call_blame(c, function, err);
}

bool own_call_python(python_call *call, tl_error *err) {
    call->seconds = own_call_seconds(call->c);
    call->quiet |= case_is_tentative(call->c);
    return python_op_call(call->c->op->own->host, call, err) ||
           own_call_blame(call->c, PYTHON_FUNCTION_NAMES[call->function], err);
}

bool own_call_c(const test_case *c, const char *function, void (*body)(void *context),
                void *context, tl_error *err) {
    if (c->op->own)
        return own_call_isolated(c, function, body, context, err);
    body(context);
    return true;
}

static void read_checked(const op_input *input, int64_t first, int64_t count, double *values) {
    if (first < 0 || count < 0 || first > input->count - count)
        isolate_fail("read %" PRId64 " elements from index %" PRId64
                     " of an input that has %" PRId64,
                     count, first, input->count);
    dtype_load((dtype)input->type, input->data, first, count, values);
    if (input->probe)
        nudge_apply(input->probe, first, count, values);
}

void own_call_check_reads(const test_case *c, op_case *view) {
    FOR_EACH_TENSOR (i, c->op->own ? c->op->inputs : 0)
        view->inputs[i].read = read_checked;
}
