#include "harness/judge/unread.h"

#include "base/isolate.h"
#include "harness/cases/inputs.h"
#include "harness/judge/own_evaluation.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SEARCHED = 1 << 13, MOST_TRIES = 48 };

typedef struct {
    int64_t first, end;
} stretch;

typedef struct {
    const test_case *c;
    const char *inputs;
    unsigned candidates;
    bool *marks[MAX_TENSORS];   /* of the candidates, in shared memory */
    char *changed;              /* a copy of the inputs */
    own_evaluation plain, next; /* on the inputs, and on that copy */
} search;

/* Puts `value` into all that is marked at once, for two elements may stand in for each other. */
static bool outputs_stay(search *s, double value) {
    tl_error ignored;
    memcpy(s->changed, s->inputs, s->c->input_bytes);
    FOR_EACH_TENSOR (i, s->candidates)
        unused_fill(&s->c->tensors[i], s->marks[i], value, s->changed);
    bool stay = own_evaluate(&s->next, &ignored);
    FOR_EACH_TENSOR (i, s->c->op->outputs)
        stay = stay && memcmp(s->plain.whole[i].value, s->next.whole[i].value,
                              (size_t)s->c->tensors[i].count * sizeof(double)) == 0;
    return stay;
}

/* A max() or a comparison reads a NaN and drops it, but not all of the others. */
static bool mark_if_unread(search *s, int input, stretch part) {
    double huge = s->plain.view.huge;
    size_t count = (size_t)(part.end - part.first);
    memset(s->marks[input] + part.first, true, count);
    bool is_unread = outputs_stay(s, NAN) && outputs_stay(s, huge) && outputs_stay(s, -huge) &&
                     outputs_stay(s, 0);
    memset(s->marks[input] + part.first, is_unread, count);
    return is_unread;
}

/* Halves what is read, the longest first, and between rows while there are several. An input that
 * is not read at all may be a help for kernels, as a saved statistic is. */
static void search_input(search *s, int input) {
    const tensor_shape *shape = &s->c->tensors[input];
    int64_t row = shape->dims[shape->rank - 1];
    stretch queue[MOST_TRIES + 1] = {{0, shape->count}};
    for (int next = 0, count = 1; next < count; next++) {
        stretch part = queue[next];
        int64_t length = part.end - part.first, unit = length > row ? row : 1;
        int64_t middle = part.first + length / unit / 2 * unit;
        if (mark_if_unread(s, input, part)) {
            memset(s->marks[input] + part.first, next > 0, (size_t)length);
        } else if (length > 1 && count < MOST_TRIES) {
            queue[count++] = (stretch){part.first, middle};
            queue[count++] = (stretch){middle, part.end};
        }
    }
}

static own_evaluation evaluation_new(const test_case *c, const void *inputs) {
    own_evaluation e = {.c = c, .view = inputs_view(c, inputs), .quiet = true};
    FOR_EACH_TENSOR (i, c->op->outputs)
        e.whole[i].value = op_alloc(c->tensors[i].count);
    return e;
}

/* A reference that is not finite here shows no change, and `verify` may read what it does not. */
static bool can_tell(const own_evaluation *plain) {
    bool can = plain->given == plain->c->op->outputs && !plain->verified;
    FOR_EACH_TENSOR (i, plain->c->op->outputs)
        for (int64_t at = 0; can && at < plain->c->tensors[i].count; at++)
            can = isfinite(plain->whole[i].value[at]);
    return can;
}

static bool search_inputs(void *context, tl_error *err) {
    search *s = context;
    s->plain = evaluation_new(s->c, s->inputs);
    s->next = evaluation_new(s->c, s->changed);
    bool ok = own_evaluate(&s->plain, err);
    FOR_EACH_TENSOR (i, ok && can_tell(&s->plain) ? s->candidates : 0)
        search_input(s, i);
    FOR_EACH_TENSOR (i, s->c->op->outputs)
        free(s->plain.whole[i].value), free(s->next.whole[i].value);
    return ok;
}

static unsigned candidates_of(const test_case *c) {
    unsigned floats = 0;
    int64_t elements = 0;
    if (!unused_is_sought(c) || !case_has_output(c))
        return 0;
    FOR_EACH_TENSOR (i, c->op->inputs | c->op->outputs) {
        elements += c->tensors[i].count;
        if (dtype_has_nan(c->tensors[i].dtype) && c->tensors[i].count && !c->files[i])
            floats |= TENSOR_BIT(i);
    }
    return elements <= MOST_SEARCHED ? floats & ~c->op->outputs : 0;
}

void unread_poison(const test_case *c, unsigned pinned, void *inputs, unused_elements *out) {
    search s = {.c = c, .inputs = inputs, .candidates = candidates_of(c) & ~pinned};
    if (!s.candidates)
        return;
    op_case view = inputs_view(c, inputs);
    tl_error ignored; /* a reference that fails on these inputs is reported when they are judged */
    s.changed = isolate_share(c->input_bytes);
    FOR_EACH_TENSOR (i, s.candidates)
        s.marks[i] = isolate_share((size_t)c->tensors[i].count);
    bool ok = own_take_step(c, &view, search_inputs, &s, sizeof(s), &ignored);
    FOR_EACH_TENSOR (i, s.candidates) {
        if (ok)
            unused_poison_marked(c, i, s.marks[i], false, inputs, out);
        isolate_unshare(s.marks[i], (size_t)c->tensors[i].count);
    }
    isolate_unshare(s.changed, c->input_bytes);
}
