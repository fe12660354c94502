#include "harness/judge/allowances.h"

#include "harness/judge/default_scale.h"

#include <stdlib.h>

/* No allowance that is a guess may hide more than this share of a scale. */
static const double MOST_GUESSED = 0.01;

static void allow_cancellation(const study *s) {
    enum { ROUNDOFFS = 8 }; /* for a kernel takes other steps than the reference */
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; at < o->count; at++)
            study_allow(o, at, ROUNDOFFS * o->roundoff * MAX(o->noise[at], o->slope[at]));
    }
}

/* The most terms that the shapes leave room for. */
static double guess_terms(const test_case *c, int output) {
    int64_t terms = 1;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        terms = MAX(terms, c->tensors[i].count / MAX(c->tensors[output].count, 1));
        for (int d = 0; d < c->tensors[i].rank; d++)
            terms = MAX(terms, c->tensors[i].dims[d]);
    }
    return (double)terms;
}

/* A serial sum errs by the root of its terms where they are random, and by their number where they
 * are alike, or tiny beside a huge one. */
static double error_of_sum(const study *s, int output, double terms) {
    double drift = OP_PLAIN_PATTERNS >> s->c->pattern & 1 ? 0 : terms / 4;
    return MIN(s->of[output].roundoff * MAX(6 * sqrt(terms), drift), MOST_GUESSED);
}

/* Such a sum may be a term that then cancels, as the logarithm of a softmax's denominator does. The
 * noise shows how large those terms are. Plain patterns need none of this, for their sums do not
 * drift. */
static double most_cancellation(const study *s) {
    return OP_PLAIN_PATTERNS >> s->c->pattern & 1 ? 1 : 8;
}

/* An element that moves whenever one input in `one_in` does depends on about so many, or more. It
 * is allowed the error of a sum of its output's `terms`. */
static void allow_sums_of(study *s, unsigned one_in, const double *terms) {
    enum { TRIES = 2 };
    unsigned char *moves[MAX_TENSORS] = {0};
    bool matters = false;
    FOR_EACH_TENSOR (i, s->outputs) {
        moves[i] = xcalloc((size_t)s->of[i].count, 1);
        matters |= s->of[i].limit > 0 &&
                   most_cancellation(s) * error_of_sum(s, i, terms[i]) > s->of[i].limit;
    }
    for (int turn = 0; matters && turn < TRIES; turn++) {
        nudge few = {.key = study_key(s), .size = 0x1p-20, .one_in = one_in};
        matters = study_try(s, &few, PYTHON_IN_F64);
        FOR_EACH_TENSOR (i, s->outputs)
            for (int64_t at = 0; matters && at < s->of[i].count; at++)
                moves[i][at] += s->of[i].run[at] != s->of[i].value[at];
    }
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        double error = error_of_sum(s, i, terms[i]);
        for (int64_t at = 0; at < o->count; at++) {
            double size = MAX(o->scale[at], MIN(o->noise[at], most_cancellation(s) * o->scale[at]));
            if (moves[i][at] == TRIES)
                study_allow(o, at, MIN(error * size, MOST_GUESSED * o->scale[at]));
        }
        free(moves[i]);
    }
}

/* The shapes do not show a sum over several dimensions that every element shares, as in a group's
 * norm. Sparser nudges do. */
static void allow_sums(study *s) {
    enum { STEP = 64, SPARSEST = 1 << 24 };
    double shown[MAX_TENSORS] = {0}, further[MAX_TENSORS] = {0};
    int64_t most = 0;
    FOR_EACH_TENSOR (i, s->outputs)
        shown[i] = s->c->op->terms ? (double)s->c->terms : guess_terms(s->c, i);
    allow_sums_of(s, STEP, shown);
    FOR_EACH_TENSOR (i, s->c->op->terms ? 0 : s->inputs)
        most = MAX(most, MIN(s->c->tensors[i].count, SPARSEST));
    for (unsigned one_in = STEP * STEP; one_in <= most; one_in *= STEP) {
        FOR_EACH_TENSOR (i, s->outputs)
            further[i] = one_in > shown[i] ? one_in : 0;
        allow_sums_of(s, one_in, further);
    }
}

static double largest_in(const study *s, unsigned inputs) {
    double largest = 0;
    FOR_EACH_TENSOR (i, inputs) {
        const op_input *input = &s->base->view.inputs[i];
        for (int64_t at = 0; at < input->count; at++) {
            double size = fabs(dtype_get((dtype)input->type, input->data, at));
            largest = size > largest && size < INFINITY ? size : largest;
        }
    }
    return largest;
}

/* The product of the sizes over 1 that the inputs have at an output element's own place. */
static double gain_at(const study *s, int64_t count, int64_t at) {
    double gain = 1;
    FOR_EACH_TENSOR (i, s->inputs) {
        const op_input *input = &s->base->view.inputs[i];
        double size =
            input->count == count ? fabs(dtype_get((dtype)input->type, input->data, at)) : 1;
        gain *= size > 1 && size < INFINITY ? size : 1;
    }
    return gain;
}

/* Where x (1 + tanh(x)) has run out to 0, a tanh that is one step short of -1 leaves that step
 * times x. The latest run is on tamed inputs, so an element that is 0 there too gets nothing. */
static void allow_spent_tails(const study *s, const studied_output *o) {
    enum { ROUNDOFFS = 4 };
    for (int64_t at = 0; at < o->count; at++)
        if (o->value[at] == 0 && isfinite(o->run[at]))
            study_allow(o, at,
                        MIN(ROUNDOFFS * o->roundoff * gain_at(s, o->count, at),
                            4 * MOST_GUESSED * fabs(o->run[at])));
}

/* An honest 1 + tanh(x) loses every digit far down its tail, where no nudge shows it, so large
 * inputs demand no smaller errors than mild ones do, where the reference has such a tail. And an
 * honest exp(x - logsumexp(x)) keeps the rounding of a large term that cancels in the reference. */
static void allow_large_inputs(study *s) {
    enum { ROUNDOFFS = 4 };
    if (OP_PLAIN_PATTERNS >> s->base->view.pattern & 1)
        return;
    bool tamed = study_try(s, &(nudge){.tames = true}, PYTHON_IN_F64);
    double largest = largest_in(s, s->inputs);
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        double error = MIN(ROUNDOFFS * o->roundoff * largest, MOST_GUESSED);
        if (tamed) {
            default_scale_raise_to_run(o, &s->c->tensors[i]);
            allow_spent_tails(s, o);
        }
        for (int64_t at = 0; at < o->count; at++)
            study_allow(o, at, error * fabs(o->value[at]));
    }
}

/* In a row of one, x - mean(x) is exactly 0 in the reference. An honest kernel may first scale both
 * terms, by as much as 1 / sqrt(eps). Elements that such an input does not move allow for that. */
static void allow_vanished(study *s, int input) {
    const double most_gain = 4096, size = 0x1p-20;
    unsigned all = s->inputs;
    double terms =
        largest_in(s, TENSOR_BIT(input)) * MAX(largest_in(s, all & ~TENSOR_BIT(input)), 1);
    s->inputs = TENSOR_BIT(input);
    bool ran = study_try(s, &(nudge){.key = study_key(s), .size = size}, PYTHON_IN_F64);
    s->inputs = all;
    FOR_EACH_TENSOR (i, ran ? s->outputs : 0) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; at < o->count; at++)
            if (o->run[at] == o->value[at])
                study_allow(o, at, most_gain * o->roundoff * terms);
    }
}

static bool has_rows_of_one(const test_case *c, int tensor) {
    int last = c->tensors[tensor].rank - 1;
    return last > 0 && c->tensors[tensor].dims[last] == 1 &&
           c->op->tensors[tensor].dims[last]->variables;
}

void allowances_add(study *s, bool stays_near) {
    if (!stays_near) {
        allow_sums(s);
        allow_large_inputs(s);
        FOR_EACH_TENSOR (i, s->inputs)
            if (has_rows_of_one(s->c, i))
                allow_vanished(s, i);
    }
    allow_cancellation(s);
}
