#include "harness/judge/verify_search.h"

#include <math.h>
#include <string.h>

/* A copy with `value` for all that was rejected. A float of 0 in a smaller output may be a scale
 * that `verify` divides by, so that becomes a little more. */
static answer replace_rejected(const answer *a, double value) {
    const tensor_shape *shapes = a->reference->c->tensors;
    int64_t rejected_count = shapes[answer_first_rejected(a)].count;
    answer other = answer_new(a->reference);
    FOR_EACH_TENSOR (i, a->reference->c->op->outputs) {
        bool is_verified = expected_verified(a->reference) & TENSOR_BIT(i);
        double zero =
            DTYPES[shapes[i].dtype].is_float && shapes[i].count < rejected_count ? 1e-30 : 0;
        for (int64_t at = 0; at < shapes[i].count; at++)
            other.values[i][at] = is_verified && !a->right[i][at] ? value
                                  : a->values[i][at] == 0         ? zero
                                                                  : a->values[i][at];
    }
    return other;
}

/* If `verify` fails, it has accepted nothing. */
static void submit(const answer *a) {
    tl_error ignored;
    bool ran = answer_verify(a, true, &ignored);
    FOR_EACH_TENSOR (i, ran ? 0 : expected_verified(a->reference))
        memset(a->right[i], false, (size_t)a->reference->c->tensors[i].count);
}

static answer answer_with(const answer *a, double value) {
    answer other = replace_rejected(a, value);
    submit(&other);
    return other;
}

/* A test whose limit has become infinite accepts an absurd value too, and shows nothing. */
bool verify_wants_zero(const answer *a) {
    answer zeroed = answer_with(a, 0), absurd = answer_with(a, 1e20);
    bool wants = false;
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            wants |= zeroed.right[i][at] && !absurd.right[i][at] && !a->right[i][at] &&
                     a->values[i][at] != 0;
    answer_free(&zeroed);
    answer_free(&absurd);
    return wants;
}

static int64_t count_rejected(const answer *a, int tensor) {
    int64_t rejected = 0;
    for (int64_t at = 0; at < a->reference->c->tensors[tensor].count; at++)
        rejected += !a->right[tensor][at];
    return rejected;
}

/* A few results lie at the end of the range by chance, and rounding may take those over it. So
 * every rejected element must want `end`, with one sign or the other. */
static bool all_want(const answer *a, int tensor, double end) {
    answer high = answer_with(a, end), low = answer_with(a, -end);
    bool all = true;
    for (int64_t at = 0; at < a->reference->c->tensors[tensor].count; at++)
        all &= a->right[tensor][at] || high.right[tensor][at] != low.right[tensor][at];
    answer_free(&high);
    answer_free(&low);
    return all;
}

/* Each rejected element tries a value of its own, so a few calls cover the upper octaves of the
 * range in steps that are finer than an f16's tolerance. The first call gives each the end of the
 * range, which an element that truly overflows would sooner accept than anything lower. */
static bool some_want_less(const answer *a, int tensor, double largest) {
    enum { OCTAVES = 10, MOST_CALLS = 16, ENOUGH_GUESSES = 1 << 14 };
    const double golden_ratio = 0.6180339887498949;
    int64_t count = a->reference->c->tensors[tensor].count, guesses = 0;
    answer at_end = replace_rejected(a, 0), guessed = replace_rejected(a, 0);
    bool found = false;
    for (int call = 0; call <= MOST_CALLS && guesses < ENOUGH_GUESSES && !found; call++) {
        const answer *tried = call ? &guessed : &at_end;
        for (int64_t at = 0; at < count; at++) {
            if (a->right[tensor][at])
                continue;
            double octaves = call ? OCTAVES * fmod((double)++guesses * golden_ratio, 1) : 0;
            tried->values[tensor][at] = copysign(largest * exp2(-octaves), a->values[tensor][at]);
        }
        submit(tried);
        for (int64_t at = 0; at < count; at++)
            found |= !a->right[tensor][at] && tried->right[tensor][at] &&
                     !at_end.right[tensor][at] && fabs(a->values[tensor][at]) >= largest;
    }
    answer_free(&at_end);
    answer_free(&guessed);
    return found;
}

bool verify_wants_held_value(const answer *a, int tensor) {
    enum { FEW = 8, WORTH_GUESSING = 128 };
    double largest = dtype_largest(a->reference->c->tensors[tensor].dtype);
    int64_t rejected = count_rejected(a, tensor);
    return rejected >= FEW &&
           (all_want(a, tensor, largest) || all_want(a, tensor, INFINITY) ||
            (rejected >= WORTH_GUESSING && largest < 0x1p32 && some_want_less(a, tensor, largest)));
}
