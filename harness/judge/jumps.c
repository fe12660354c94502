#include "harness/judge/jumps.h"

#include <stdlib.h>

/* How far honest f32 arithmetic may be from the reference, as a nudge of the inputs. */
static const double NEAR = 0x1p-18;
static const double F64_NOISE = 32 * 0x1p-53;
/* No smooth reference moves by this many times a nudge's size and its slope. */
enum { SUDDEN = 8 };
enum { NEAR_PAIRS = 6, WIDE_PAIRS = 2 };

static bool is_sudden(const studied_output *o, int64_t at, double movement, double size) {
    double smooth = o->is_float ? MAX(o->scale[at], o->slope[at]) : o->slope[at];
    return movement > SUDDEN * size * smooth + F64_NOISE * (o->noise[at] + fabs(o->value[at]));
}

/* The lines may all have left a tie on the same side, which a nudge and its opposite cannot. */
static void mark_exact_jumps(study *s) {
    uint64_t key = study_key(s);
    for (int turn = 0; turn < 4; turn++) {
        nudge tiny = {.key = key, .size = turn % 2 ? -STUDY_STEP : STUDY_STEP, .by_size = turn / 2};
        bool ran = study_try(s, &tiny, PYTHON_IN_F64);
        FOR_EACH_TENSOR (i, s->outputs) {
            const studied_output *o = &s->of[i];
            for (int64_t at = 0; at < o->count; at++) {
                double movement = fmax(o->jolt[at], ran ? fabs(o->run[at] - o->value[at]) : 0);
                if (is_sudden(o, at, movement, STUDY_STEP))
                    o->jumps[at] = JUMP_EXACT;
            }
        }
    }
}

static int64_t count_exact(const studied_output *o) {
    int64_t count = 0;
    for (int64_t at = 0; at < o->count; at++)
        count += o->jumps[at] == JUMP_EXACT;
    return count;
}

static bool flips(const studied_output *o, const double *before) {
    for (int64_t at = 0; at < o->count; at++)
        if (o->jumps[at] == JUMP_EXACT && is_sudden(o, at, fabs(o->run[at] - before[at]), NEAR))
            return true;
    return false;
}

/* Runs the reference with all inputs times one factor, and then times nearly the same. That keeps a
 * tie of x / max(x), where rounding errors then decide, and one of x > y, where they do not. Gives
 * those of the outputs in `open` that rounding errors have flipped. */
static unsigned flipped_by_rounding(study *s, unsigned open, double *const *before) {
    double common = -op_uniform(study_key(s)) / 2 - 0x1p-10;
    unsigned flipped = 0;
    if (!study_try(s, &(nudge){.common = common}, PYTHON_IN_F64))
        return 0;
    FOR_EACH_TENSOR (i, open)
        memcpy(before[i], s->of[i].run, (size_t)s->of[i].count * sizeof(double));
    if (study_try(s, &(nudge){.common = common + 0x1p-44 / 3}, PYTHON_IN_F64))
        FOR_EACH_TENSOR (i, open)
            flipped |= flips(&s->of[i], before[i]) ? TENSOR_BIT(i) : 0;
    return flipped;
}

/* The outputs whose jumps are seen to follow inexact steps. One tie flips in about a fifth of the
 * tries, so the fewer there are, the more tries it takes. */
static unsigned find_inexact(study *s, unsigned declared) {
    enum { LEAST_TRIES = 4, MOST_TRIES = 64, CHANCES = 192 };
    double *before[MAX_TENSORS] = {0};
    unsigned open = 0, inexact = 0;
    int64_t tries = 0;
    FOR_EACH_TENSOR (i, s->outputs & ~declared) {
        int64_t ties = count_exact(&s->of[i]);
        if (!ties)
            continue;
        open |= TENSOR_BIT(i);
        before[i] = op_alloc(s->of[i].count);
        tries = MAX(tries, MIN(LEAST_TRIES + CHANCES / ties, MOST_TRIES));
    }
    for (; tries > 0 && inexact != open; tries--)
        inexact |= flipped_by_rounding(s, open & ~inexact, before);
    FOR_EACH_TENSOR (i, open)
        free(before[i]);
    return inexact;
}

/* What to make of an element that a nudge has moved. */
typedef enum { ADMIT_INEXACT, ADMIT_ALL, MARK } response;

static void respond(const studied_output *o, double size, response how) {
    for (int64_t at = 0; at < o->count; at++) {
        double movement = fabs(o->run[at] - o->value[at]);
        bool sudden = is_sudden(o, at, movement, size) || (!o->is_float && movement > 0);
        if (sudden && o->jumps[at] == JUMP_NONE)
            o->jumps[at] = JUMP_BESIDE;
        if (movement < INFINITY &&
            (how == ADMIT_ALL || (how == ADMIT_INEXACT && sudden && o->jumps[at] != JUMP_EXACT)))
            study_admit(o, at, o->run[at]);
    }
}

/* Each nudge comes with its opposite, so that one of the two crosses a jump that is in reach. */
static void look_around(study *s, nudge change, int pairs, unsigned outputs, response how) {
    double size = change.size;
    for (int turn = 0; outputs && turn < 2 * pairs; turn++) {
        change.key = turn % 2 ? change.key : study_key(s);
        change.by_size = turn / 2 % 2;
        change.size = turn % 2 ? -size : size;
        if (study_try(s, &change, PYTHON_IN_F64))
            FOR_EACH_TENSOR (i, outputs)
                respond(&s->of[i], size, how);
    }
}

void jumps_find(study *s) {
    unsigned declared = 0;
    double roundoff = 0;
    FOR_EACH_TENSOR (i, s->outputs)
        declared |= s->c->op->tensors[i].def->ties ? TENSOR_BIT(i) : 0;
    FOR_EACH_TENSOR (i, s->inputs)
        roundoff = MAX(roundoff, MIN(DTYPES[s->c->tensors[i].dtype].roundoff, 0x1p-8));
    mark_exact_jumps(s);
    unsigned inexact = find_inexact(s, declared);
    FOR_EACH_TENSOR (i, inexact)
        memset(s->of[i].jumps, JUMP_NONE, (size_t)s->of[i].count);
    nudge near = {.size = NEAR, .spares_neighbours = s->c->pattern == PATTERN_TIES && !inexact};
    nudge wide = {.size = MAX(NEAR, 1.5 * roundoff)};
    look_around(s, near, NEAR_PAIRS, s->outputs & ~declared, ADMIT_INEXACT);
    look_around(s, wide, WIDE_PAIRS, s->outputs & ~declared, MARK);
    look_around(s, wide, 2 * NEAR_PAIRS, declared, ADMIT_ALL);
}
