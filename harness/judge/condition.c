#include "harness/judge/condition.h"

#include "harness/model/case_strides.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_TERMS = 3, LARGEST_MODULUS = 4096 };
/* A term counts if this many failures would share it by chance less than once in 10,000 tries. */
static const double LEAST_SURPRISE = 9.2;

typedef enum {
    NOT_MULTIPLE,
    MULTIPLE,
    AT_LEAST,
    ABOVE,
    AT_MOST,
    CHANGED,
    DTYPE_AMONG,
    PATTERN_AMONG,
    UNALIGNED,
    STRIDE_CHANGED,
    STRIDE_ZERO,
    STRIDE_NOT_MULTIPLE
} test_kind;

typedef struct {
    test_kind kind;
    int param;     /* or a stride's variable */
    int64_t value; /* a modulus, a bound or a set */
} test;

typedef ARRAY(const test_case *) case_refs;

typedef struct {
    case_refs failing, passing; /* the passing ones that meet all terms so far */
    test best;
    size_t fewest;
} inquiry;

static bool stride_meets(const test_case *c, test t) {
    stride_id id = stride_of_variable(t.param);
    int64_t stride = c->tensors[id.tensor].strides[id.dim];
    return t.kind == STRIDE_CHANGED ? case_changed_strides(c, id.tensor) >> id.dim & 1
           : t.kind == STRIDE_ZERO  ? stride == 0
                                    : stride % t.value != 0;
}

static bool meets(const test_case *c, test t) {
    if (t.param >= VARIABLE_STRIDES)
        return stride_meets(c, t);
    int64_t value = c->params[t.param].integer;
    switch (t.kind) {
    case NOT_MULTIPLE: return value % t.value != 0;
    case MULTIPLE: return value % t.value == 0;
    case AT_LEAST: return value >= t.value;
    case ABOVE: return value > t.value;
    case AT_MOST: return value <= t.value;
    case CHANGED: return case_changed_options(c) & PARAM_BIT(t.param);
    case DTYPE_AMONG: return t.value >> c->dtype & 1;
    case PATTERN_AMONG: return t.value >> c->pattern & 1;
    default: return c->options.unaligned;
    }
}

static size_t count_meeting(const case_refs *cases, test t) {
    size_t count = 0;
    for (size_t i = 0; i < cases->count; i++)
        count += meets(cases->items[i], t);
    return count;
}

static void weigh(inquiry *q, test t) {
    size_t passing = count_meeting(&q->passing, t);
    if (passing < q->fewest && count_meeting(&q->failing, t) == q->failing.count)
        q->best = t, q->fewest = passing;
}

static void weigh_size(inquiry *q, int param) {
    int64_t least = INT64_MAX, most = 0;
    for (size_t i = 0; i < q->failing.count; i++) {
        least = MIN(least, q->failing.items[i]->params[param].integer);
        most = MAX(most, q->failing.items[i]->params[param].integer);
    }
    for (int64_t modulus = 2; modulus <= LARGEST_MODULUS; modulus *= 2) {
        weigh(q, (test){NOT_MULTIPLE, param, modulus});
        weigh(q, (test){MULTIPLE, param, modulus});
    }
    weigh(q, (test){AT_LEAST, param, least});
    weigh(q, (test){AT_MOST, param, most});
}

static void weigh_strides(inquiry *q, const op_spec *op) {
    enum { WIDEST_VECTOR = 16 };
    for (int i = 0; i < op->tensor_count; i++) {
        for (int d = 0; d < op->tensors[i].rank; d++) {
            int variable = stride_variable((stride_id){i, d});
            test changed = {STRIDE_CHANGED, variable, 0};
            if (!count_meeting(&q->failing, changed))
                continue;
            weigh(q, changed);
            weigh(q, (test){STRIDE_ZERO, variable, 0});
            for (int64_t modulus = 2; modulus <= WIDEST_VECTOR; modulus *= 2)
                weigh(q, (test){STRIDE_NOT_MULTIPLE, variable, modulus});
        }
    }
}

static void weigh_all(inquiry *q, const op_spec *op) {
    int64_t dtypes = 0, patterns = 0;
    for (size_t i = 0; i < q->failing.count; i++) {
        dtypes |= 1 << q->failing.items[i]->dtype;
        patterns |= 1 << q->failing.items[i]->pattern;
    }
    weigh(q, (test){UNALIGNED, 0, 0});
    weigh(q, (test){DTYPE_AMONG, 0, dtypes});
    if (__builtin_popcountll(patterns & OP_PLAIN_PATTERNS) < 2 &&
        __builtin_popcountll(patterns) <= 4)
        weigh(q, (test){PATTERN_AMONG, 0, patterns});
    for (unsigned left = op->options; left; left &= left - 1)
        weigh(q, (test){CHANGED, __builtin_ctz(left), 0});
    for (unsigned left = op->sizes; left; left &= left - 1)
        weigh_size(q, __builtin_ctz(left));
    weigh_strides(q, op);
}

static void describe(const op_spec *op, test t, text *out) {
    static const char *const FORMATS[] = {"%s %% %" PRId64 " != 0", "%s %% %" PRId64 " == 0",
                                          "%s >= %" PRId64, "%s > %" PRId64, "%s <= %" PRId64};
    const char *name = op_variable_name(op, t.param);
    text_separate(out, " and ");
    if (t.param >= VARIABLE_STRIDES) {
        text_append(out, stride_format(op, stride_of_variable(t.param)).text);
        if (t.kind == STRIDE_NOT_MULTIPLE)
            text_printf(out, " %% %" PRId64 " != 0", t.value);
        else
            text_append(out, t.kind == STRIDE_ZERO ? " == 0" : " is not the packed one");
    } else if (t.kind == AT_MOST && !t.value) {
        text_printf(out, "%s == 0", name);
    } else if (t.kind <= AT_MOST) {
        text_printf(out, FORMATS[t.kind], name, t.value);
    } else if (t.kind == CHANGED) {
        text_printf(out, "%s != %s", name, op->params[t.param].def->value);
    } else if (t.kind == UNALIGNED) {
        text_append(out, "the buffers are unaligned (declare what it needs with 'align')");
    } else {
        text_append(out, t.kind == DTYPE_AMONG ? "the dtype is " : "the pattern is ");
        (t.kind == DTYPE_AMONG ? dtypes_format : patterns_format)((unsigned)t.value, out);
    }
}

/* The sizes between the largest that has passed and the least that has failed may fail too. */
static test lower_to_passing(const inquiry *q, test bound) {
    int64_t passed = 0;
    FOR_EACH (c, q->passing)
        if (!meets(c, bound))
            passed = MAX(passed, c->params[bound.param].integer);
    return passed + 1 == bound.value ? bound : (test){ABOVE, bound.param, passed};
}

void condition_find(const judged_case_list *judged, const result_cause *cause, unsigned shrunk,
                    text *out) {
    inquiry q = {0};
    for (const judged_case *o = judged->items; o < judged->items + judged->count; o++) {
        if (o->status == STATUS_PASS)
            ARRAY_PUSH(&q.passing, o->c);
        else if (cause_equal(&o->cause, cause))
            ARRAY_PUSH(&q.failing, o->c);
    }
    for (int term = 0; term < MOST_TERMS && q.failing.count && q.passing.count; term++) {
        const op_spec *op = q.failing.items[0]->op;
        size_t before = q.fewest = q.passing.count;
        weigh_all(&q, op);
        double failing = (double)q.failing.count;
        if (failing * log((failing + (double)before) / (failing + (double)q.fewest)) <
            LEAST_SURPRISE)
            break;
        if (q.best.kind == AT_LEAST && !(shrunk & PARAM_BIT(q.best.param)))
            q.best = lower_to_passing(&q, q.best);
        describe(op, q.best, out);
        q.passing.count = 0;
        for (size_t i = 0; i < before; i++)
            if (meets(q.passing.items[i], q.best))
                q.passing.items[q.passing.count++] = q.passing.items[i];
    }
    free(q.failing.items);
    free(q.passing.items);
}
