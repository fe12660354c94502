#include "harness/cases/own_calls.h"

#include "base/isolate.h"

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
