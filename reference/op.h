/* How an op is defined: its parameters and tensors, its tolerances, the inputs that stress it and
 * its scalar f64 reference. A file reference/NAME.c includes only this and defines op_NAME, or a
 * family of ops that share their code. It shares nothing with any kernel. A user's op has the same
 * form, and defaults for most fields: see docs/own-ops.md.
 *
 * Strings called "expression" use the language of kernel headers, over the op's parameters. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { OP_MAX_PARAMS = 20, OP_MAX_TENSORS = 12, OP_MAX_RANK = 6, OP_MAX_HINTS = 8 };

/* Parameters */

typedef enum {
    OP_SIZE,        /* an integer that every case gives; 0 only where a user asks for it */
    OP_OPTION,      /* an integer of at least 0 with a default */
    OP_REAL_OPTION, /* a real with a default */
    OP_DERIVED,     /* an integer that follows from the parameters before it */
} op_param_kind;

typedef struct {
    const char *name;
    op_param_kind kind;
    const char *value; /* expression: an option's default, or the derived value */
    /* A size's values in real models: "768, 4096, 14336". `check` tries each, and sweeps the
     * octaves up to the largest. */
    const char *model_sizes;
    /* What `check` tries for an option besides its default, crossed with the other options.
     * Trials are separated by ";" and each is a list of assignments, made in order:
     * "kv_heads = 1; kv_heads = 2, heads = 3 * kv_heads". */
    const char *trials;
    /* An option that few kernels take. A header may give its name another meaning. */
    bool extra;
    bool is_signed; /* of an OP_OPTION: it may be negative */
} op_param;

/* Inputs */

/* What the harness draws for an OP_DATA tensor. A "row" is its last dimension. */
typedef enum {
    PATTERN_SIGNED,      /* uniform in [-1, 1) */
    PATTERN_POSITIVE,    /* uniform in (0, 1] */
    PATTERN_NORMAL,      /* bell-shaped, mean 0, variance 1 */
    PATTERN_EXACT,       /* small integers, sparse enough that `terms` products sum exactly */
    PATTERN_PEAKED,      /* normal, times 8 */
    PATTERN_OUTLIERS,    /* normal; one in 64 is 300 times larger */
    PATTERN_SHIFTED,     /* normal plus 8 or -8, by row */
    PATTERN_LARGE,       /* uniform in [-120, 120): where exp overflows */
    PATTERN_TINY,        /* signed, times 3e-3 or 1e-4 by row: about as small as sqrt(eps) */
    PATTERN_ZEROS,       /* signed; half of the rows, and half of the blocks of 32, are 0 */
    PATTERN_MASKED,      /* normal; most of a row is -inf, scattered or in runs, but never all */
    PATTERN_MASKED_ROWS, /* the same, and every other row is all -inf */
    PATTERN_SATURATED,   /* 1 everywhere; an integer op puts its extremes here */
    PATTERN_HUGE,        /* signed, times op_case.huge */
    PATTERN_INF,         /* signed; a few are +inf or -inf */
    PATTERN_NAN,         /* signed; a few are NaN */
    PATTERN_TIES,        /* numbers of few bits, the types' limits, and their neighbours */
    PATTERN_COUNT
} op_pattern;

#define OP_PATTERN(name) (1U << PATTERN_##name)
#define OP_PLAIN_PATTERNS (OP_PATTERN(SIGNED) | OP_PATTERN(POSITIVE) | OP_PATTERN(NORMAL))

typedef enum {
    OP_DATA,   /* takes the case's pattern */
    OP_WEIGHT, /* takes positive, normal and exact (dense, never 0); else it is signed */
} op_role;

/* What an input of a backward op was to the forward pass. */
typedef enum {
    OP_NOT_FORWARD,
    OP_FORWARD_READ,  /* a saved input depends on it */
    OP_FORWARD_SAVED, /* op_definition.forward computes it */
} op_forward_role;

/* An output with the name of an input is that input, updated in place: {"cache"} says it all.
 * `compute` gives every element of it, and one that it leaves as it was must keep its bits. */
typedef struct {
    const char *name;
    const char *shape; /* expressions, separated by commas */
    op_role role;      /* of an input */
    const char *dtype; /* NULL: the case's */
    bool optional;     /* of an output: a kernel may leave it out. `compute` always gives it */
    bool verified;     /* of an output: `verify` judges it, and `compute` gives one right answer */
    /* Of an output of a user's op: it is rounded or chosen from inexact results, so beside a tie or
     * a threshold either side is right. */
    bool ties;
    /* Of an input, in place of a range. Its arguments are expressions, and a row is the last
     * dimension. NULL, or one of:
     *   permutation                 each row holds each of its own indices
     *   distinct(low, high)         no value comes twice in the tensor
     *   distinct_in_row(low, high)  no value comes twice in a row
     *   sorted(low, high)           each row ascends
     *   lengths(low, high)          very uneven, and often at either end
     *   split(total, least)         such lengths, of at least `least` (or 0); a row sums to `total`
     *   offsets(total, least)       where the parts of such a split start, and then `total`
     *   offsets(INPUT)              0, and then the running sums of an earlier input */
    const char *structure;
    /* Only some kernels take it: an optional output, or an input that is empty unless an option
     * asks for it. Starters leave it out, scratch may have its name, and adding one to an op
     * changes no other input's values.
     */
    bool extra;
    op_forward_role forward;
} op_tensor;

/* Has an input drawn uniformly between two expressions, whatever the pattern. An integer input
 * reaches both ends. */
typedef struct {
    const char *input, *low, *high;
} op_range;

/* A case, as the functions below see it */

typedef struct {
    int64_t integer;
    double real; /* set for every parameter */
} op_value;

typedef struct op_input {
    const void *data; /* as stored, for packed bytes; a kernel may change any other input's type */
    int64_t count;
    int type; /* the harness's business, like `probe` */
    const void *probe;
    void (*read)(const struct op_input *input, int64_t first, int64_t count, double *values);
    double largest; /* the largest finite value of its type */
} op_input;

typedef struct {
    op_value params[OP_MAX_PARAMS];  /* in the order of op_definition.params */
    op_input inputs[OP_MAX_TENSORS]; /* likewise; not yet readable in `adjust_input` */
    const char *dtype;
    double roundoff; /* the dtype's unit roundoff: 2^-24 for f32 */
    /* That of the float to which the first output is rounded, if a kernel gives it another type */
    double output_roundoff;
    op_pattern pattern; /* beside real tensors, `compute` sees PATTERN_OUTLIERS */
    uint64_t seed;      /* differs from case to case */
    double floor;       /* under this the dtype loses digits: 2^-14 for f16, and at least 1e-30 */
    double huge;        /* near the end of the dtype's range: 6e4 for f16, and at most 1e30 */
} op_case;

/* A stretch of one input, already drawn. The harness rounds it to its dtype afterwards. */
typedef struct {
    int tensor;
    int64_t first, count;
    double *values;
    const uint64_t *random; /* the PCG64 output that each value was made from */
} op_stretch;

/* The outputs of rows [first, end), from index 0. All arrays arrive zeroed. */
typedef struct {
    double *value;
    double *scale;  /* what an error is relative to; the harness raises it to |value| and to the
                       dtype's floor, so 0 means |value| */
    double *noise;  /* with `has_noise`: the relative error that honest f32 arithmetic has at this
                       element, over and above rounding the output and summing `terms` terms */
    uint64_t *bits; /* of a user's op's 64-bit integers, else NULL: see op_set_integer */
} op_output;

/* What a kernel gave for rows [first, end) of an output, from index 0. It may be anything at all,
 * so check an index before you use it. */
typedef struct {
    const double *value;
    bool *right;          /* arrives false; only a verified output's counts */
    const uint64_t *bits; /* of 64-bit integers, whose `value` may be rounded; else NULL */
} op_answer;

typedef struct {
    double flops, bytes;
} op_work;

typedef struct {
    double correlation; /* at least */
    double error;       /* under; 0 demands an exact match */
} op_tolerance;

/* Takes the place of both of the op's tolerances for one output. */
typedef struct {
    const char *output;
    op_tolerance tolerance;
} op_output_tolerance;

/* What `tlbench new` knows of an op */

/* A plain kernel, which is translated for each language. Its signature gets the op's tensors, its
 * sizes, and those options and derived values that it names. */
typedef struct {
    const char *launch;  /* the header's line: "global: m * n" or "groups: 1" */
    const char *require; /* expression, or NULL */
    /* In the portable dialect, but with plain x[i] for tensors. WG is the size of a group. */
    const char *body;
} op_starter;

/* Below, `names` are words with spaces between them, in lower case and without underscores. */

typedef struct {
    const char *meaning; /* the op's own name, or a tensor's or parameter's */
    const char *names;   /* what people's kernels call it */
} op_synonyms;

/* An argument that people's kernels take and the op lacks. */
typedef struct {
    const char *names;
    const char *value;  /* expression: the one that makes the kernel compute the op */
    bool scales_output; /* so the kernel reads its output */
} op_usual_arg;

typedef struct {
    const char *name;
    const char *summary; /* one line */
    const char *dtypes;  /* "f32, f16, bf16"; the first is the default */
    op_param params[OP_MAX_PARAMS];
    const char *require; /* expression that every case obeys, or NULL; join clauses with && */
    op_tensor inputs[OP_MAX_TENSORS];
    op_tensor outputs[OP_MAX_TENSORS]; /* with the inputs, at most 16 different tensors */
    op_range ranges[OP_MAX_TENSORS];   /* {{"ids", "0", "vocab - 1"}} */
    const char *gguf_blocks; /* the block format that its u8 input holds: "q4_K"; or NULL */

    const char *flops; /* expression, evaluated in reals */
    const char *bytes; /* the least traffic, with `dtype_size`; NULL: every tensor once */

    op_tolerance tolerance;
    op_tolerance half_tolerance; /* for floats narrower than f32, where it differs */
    const char *terms;           /* expression: the terms in the longest sum; NULL: no sum */
    double roundoffs;            /* unit roundoffs of the output type that are honest; 0 means 2 */
    double factor_roundoffs;     /* those of them that are the dtype's even if the output is f32 */
    bool has_noise;
    bool inexact; /* has a factor such as 1/sqrt(dim), so PATTERN_EXACT need not match exactly */

    unsigned patterns;          /* OP_PATTERNs that an honest f32 kernel passes */
    unsigned advisory_patterns; /* a failure is a warning, unless --strict */
    /* Cases that `check` always tries, written like op_param.trials. Sizes left out are small.
     * "pattern = peaked" picks the pattern. */
    const char *edge_cases;
    const char *example; /* assignments: a case of modest size, for starters and dry runs */

    /* Optional: changes drawn inputs, to poison a cache's tail or to pack blocks. A value may
     * depend only on the case, its index and its `random`, through + - * / and sqrt, so that
     * it is the same on every machine. */
    void (*adjust_input)(const op_case *c, const op_stretch *stretch);

    /* The reference. Every output is `rows` (an expression) equal runs of elements; this computes
     * rows [first, end) of each. Threads call it at once, and the split must not change a bit. */
    const char *rows;
    void (*compute)(const op_case *c, int64_t first, int64_t end, const op_output *outputs);

    /* Optional, for quantisers: whether element `index` of `actual` (the whole output), which
     * differs from the reference's, is right too. Such ops are spared the too-weak test. */
    bool (*accepts)(const op_case *c, int output, int64_t index, const void *actual);

    /* For an op with verified outputs, whose right answers are many: says which elements of rows
     * [first, end) are right, in any order of the rows and on any thread. `answers` has every
     * output. A case counts only if this also rejects an answer that the harness has spoilt. */
    void (*verify)(const op_case *c, int64_t first, int64_t end, const op_answer *answers);

    /* Optional: sets `unused[i]`, which arrives false, where no kernel may use element i of an
     * input. Kernels find poison there, and the other functions 0, or the end of the range nearest
     * to it. */
    void (*unused)(const op_case *c, int input, bool *unused);

    /* Optional, for work that depends on the data. `work` arrives with the values of `flops` and
     * `bytes`; without an expression for the bytes, unused elements are left out of them. */
    void (*count_work)(const op_case *c, op_work *work);

    /* Optional, for `tlbench new`. Without a starter, a new kernel's body is empty. */
    op_starter starter;
    op_synonyms synonyms[OP_MAX_HINTS];
    op_usual_arg usual_args[OP_MAX_HINTS];

    op_output_tolerance output_tolerances[OP_MAX_TENSORS]; /* {{"lse", {0.9999, 1e-4}}} */

    /* Optional: a real option, such as BLAS's "beta". The first output starts with values, and that
     * option times them is added to what `compute` gives. At 0 they are poison, as is usual. */
    const char *old_output_factor;

    /* Optional, for a backward op: computes the OP_FORWARD_SAVED inputs from the OP_FORWARD_READ
     * ones, with the arithmetic that `adjust_input` may use. They have as many rows as the smallest
     * of them has elements. `saved` has, by input, zeroed room for rows [first, end). */
    void (*forward)(const op_case *c, int64_t first, int64_t end, double *const *saved);
} op_definition;

/* Defines an op: `OP_DEFINE(softmax) = {...};` at the start of a line, where the build finds it. */
#define OP_DEFINE(name) const op_definition op_##name

static inline int64_t op_int(const op_case *c, int param) {
    return c->params[param].integer;
}

static inline double op_real(const op_case *c, int param) {
    return c->params[param].real;
}

/* Elements [first, first + count) of an input, exactly as stored. Read runs, not single ones. */
static inline void op_read(const op_case *c, int input, int64_t first, int64_t count,
                           double *values) {
    c->inputs[input].read(&c->inputs[input], first, count, values);
}

/* A double holds integers only up to 2^53. These keep every bit of an i64 or a u64. */

static inline uint64_t op_read_integer(const op_case *c, int input, int64_t index) {
    double value = 0;
    op_read(c, input, index, 1, &value);
    return fabs(value) < 0x1p53 ? (uint64_t)(int64_t)value
                                : ((const uint64_t *)c->inputs[input].data)[index];
}

static inline void op_set_integer(const op_output *output, int64_t index, int64_t value) {
    output->value[index] = (double)value;
    if (output->bits)
        output->bits[index] = (uint64_t)value;
}

static inline void op_set_unsigned(const op_output *output, int64_t index, uint64_t value) {
    op_set_integer(output, index, (int64_t)value);
    output->value[index] = (double)value;
}

/* Zeroed working memory, released with free(). Never NULL. */
double *op_alloc(int64_t count);

/* Random bits for a row or block that several elements must agree on (SplitMix64's mixer). */
static inline uint64_t op_mix(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
}

/* Uniform in [0, 1). */
static inline double op_uniform(uint64_t random) {
    return (double)(int64_t)(random >> 11) * 0x1p-53;
}

/* Mean 0, variance 1, within 3.5: the sum of four uniforms, which needs no libm. */
static inline double op_normal(uint64_t random) {
    uint64_t sum =
        (random & 0xFFFF) + (random >> 16 & 0xFFFF) + (random >> 32 & 0xFFFF) + (random >> 48);
    return ((double)(int64_t)sum - 131070.25) * 2.6428997921303014e-05;
}
