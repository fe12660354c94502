/* The gradients of attention. With the probabilities p = exp(score - lse), a score's gradient is
 * ds = p (dout . v - dout . o). Then dq = ds k, dk = ds' q and dv = p' dout. */
#include "reference/portable_math.h"
#include "reference/products.h"
#include "reference/scoring.h"

#include <stdlib.h>

enum { BATCH, HEADS, Q_LEN, KV_LEN, DIM, KV_HEADS, CAUSAL, SCALE, WINDOW, SOFTCAP, BASE2 };
enum { Q, K, V, O, LSE, DOUT };
enum { DQ, DK, DV };
enum { MOST_ROWS = 64 }; /* of a block */

#define BASE_ERROR 1e-5
#define ROUNDOFFS 4

/* Some queries that share their keys, and the first `keys` of those, which are all that they see.
 */
typedef struct {
    const op_case *c;
    int64_t first, rows, keys, dim;
    int64_t cache; /* the element at which the keys and values start */
} block;

static int64_t rows_per_cache(const op_case *c) {
    return op_int(c, HEADS) / op_int(c, KV_HEADS) * op_int(c, Q_LEN);
}

static int64_t own_key(const op_case *c, int64_t row) {
    return row % op_int(c, Q_LEN) + op_int(c, KV_LEN) - op_int(c, Q_LEN);
}

static int64_t first_key(const op_case *c, int64_t row) {
    int64_t window = op_int(c, WINDOW);
    return window && own_key(c, row) >= window ? own_key(c, row) + 1 - window : 0;
}

static int64_t end_key(const op_case *c, int64_t row) {
    return op_int(c, CAUSAL) ? own_key(c, row) + 1 : op_int(c, KV_LEN);
}

static block block_at(const op_case *c, int64_t first, int64_t end) {
    int64_t cache = first / rows_per_cache(c),
            most = least(MOST_ROWS, 1 + (1 << 18) / op_int(c, KV_LEN));
    block b = {c, first, .dim = op_int(c, DIM),
               .cache = cache * op_int(c, KV_LEN) * op_int(c, DIM)};
    b.rows = least(least(end, (cache + 1) * rows_per_cache(c)) - first, most);
    for (int64_t row = first; row < first + b.rows; row++)
        b.keys = end_key(c, row) > b.keys ? end_key(c, row) : b.keys;
    return b;
}

/* Each of these adds to `sums`, and the squares of its terms to `squares`. */

/* [rows, keys]: the dot products of rows of q or dout with keys or values. */
static void dot_with_cache(const block *b, int of_rows, int of_keys, double *sums,
                           double *squares) {
    product p = {{of_rows, .stride = b->dim},
                 {of_keys, b->cache, b->dim, .transposed = true},
                 b->first,
                 b->first + b->rows,
                 b->keys,
                 b->dim};
    product_accumulate(b->c, &p, sums, squares);
}

/* [rows, dim]: weights[rows, keys] times the keys or values. */
static void mix_cache(const block *b, const double *weights, int input, double *sums,
                      double *squares) {
    product p = {{.stride = b->keys, .values = weights},
                 {input, b->cache, .stride = b->dim},
                 0,
                 b->rows,
                 b->dim,
                 b->keys};
    product_accumulate(b->c, &p, sums, squares);
}

/* [keys, dim]: the transpose of weights[rows, keys] times the rows of q or dout. */
static void mix_rows(const block *b, const double *weights, int input, double *sums,
                     double *squares) {
    product p = {{.stride = b->keys, .transposed = true, .values = weights},
                 {input, b->first * b->dim, .stride = b->dim},
                 0,
                 b->keys,
                 b->dim,
                 b->rows};
    product_accumulate(b->c, &p, sums, squares);
}

static double score_of(const op_case *c, double dot) {
    double cap = op_real(c, SOFTCAP), score = dot * op_real(c, SCALE);
    return cap > 0 ? cap * portable_tanh(score / cap) : score;
}

/* Inputs */

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (c->pattern == PATTERN_SHIFTED && (stretch->tensor == Q || stretch->tensor == K))
        shift_scores(c, stretch, op_int(c, DIM), stretch->tensor == Q);
    if (stretch->tensor == Q && (op_int(c, DIM) <= SHORT_ROW || c->pattern == PATTERN_ZEROS))
        stretch_keep_from_zero(stretch);
}

/* Turns a query's dot products into probabilities, and returns their log-sum-exp. */
static double weigh_row(const block *b, int64_t row, double *dots) {
    int64_t first = first_key(b->c, row), end = end_key(b->c, row);
    for (int64_t j = 0; j < b->keys; j++)
        dots[j] = j >= first && j < end ? score_of(b->c, dots[j]) : -INFINITY;
    double top = row_maximum(dots, b->keys), total = 0;
    for (int64_t j = 0; j < b->keys; j++)
        total += dots[j] = portable_exp(dots[j] - top);
    for (int64_t j = 0; j < b->keys; j++)
        dots[j] /= total;
    return top + portable_log(total);
}

static void forward(const op_case *c, int64_t first, int64_t end, double *const *saved) {
    for (int64_t row = first; row < end;) {
        block b = block_at(c, row, end);
        double *p = op_alloc(b.rows * (2 * b.keys + b.dim)), *unread = p + b.rows * b.keys;
        dot_with_cache(&b, Q, K, p, unread);
        for (int64_t i = 0; i < b.rows; i++)
            saved[LSE][row + i - first] =
                weigh_row(&b, row + i, p + i * b.keys) / lse_unit(op_int(c, BASE2));
        mix_cache(&b, p, V, saved[O] + (row - first) * b.dim, unread);
        free(p);
        row += b.rows;
    }
}

/* The reference */

/* A block's four matrices [rows, keys]. Each arrives with what the comment says. */
typedef struct {
    double *p;       /* q . k */
    double *p_size;  /* the squares of its terms */
    double *ds;      /* dout . v */
    double *ds_size; /* the squares of its terms */
} pairs;

typedef struct {
    double noise;       /* of the probabilities */
    double shared_size; /* of an error of dout . o, which all the query's keys have alike */
} row_errors;

/* Puts the scores in the place of the dot products, and returns the noise of their weights. */
static double score_row(const op_case *c, double lse, double *dots, const double *squares,
                        int64_t count) {
    double largest_square = 0, cap = op_real(c, SOFTCAP);
    for (int64_t j = 0; j < count; j++) {
        largest_square = larger(largest_square, larger(squares[j], dots[j] * dots[j]));
        dots[j] *= op_real(c, SCALE);
    }
    double largest = sqrt(largest_square) * fabs(op_real(c, SCALE));
    return F32_ROUNDOFF * ((12 + 4 * sqrt(op_real(c, DIM))) * largest + 4 * fabs(lse)) +
           (cap > 0 ? cap_scores(c, cap, dots, count) : 0);
}

/* dout . o, and the root of its summed squares. */
static double dot_with_output(const block *b, int64_t row, double *size) {
    double *dout = op_alloc(2 * b->dim), *o = dout + b->dim, sum = 0, squares = 0;
    op_read(b->c, DOUT, row * b->dim, b->dim, dout);
    op_read(b->c, O, row * b->dim, b->dim, o);
    for (int64_t d = 0; d < b->dim; d++) {
        sum += dout[d] * o[d];
        squares += dout[d] * o[d] * dout[d] * o[d];
    }
    free(dout);
    *size = sqrt(squares);
    return sum;
}

/* A factor that is subnormal in the dtype rounds as the smallest normal does, or is lost whole. */
static double rounded_size(const op_case *c, double size) {
    double lost = size / c->roundoff;
    return larger(size, lost < c->floor ? lost : c->floor);
}

/* The two dot products of ds cancel, but they are rounded only to f32, and `fine` is the size that
 * this has beside the limit. A kernel may also form dout . o anew, as the mean of dout . v, and
 * then differs by `gap`, which comes from the rounding of o. */
static row_errors differentiate_row(const block *b, int64_t row, pairs at) {
    const op_case *c = b->c;
    int64_t first = first_key(c, row), end = end_key(c, row);
    double lse = 0, delta_size = 0, delta = dot_with_output(b, row, &delta_size);
    op_read(c, LSE, row, 1, &lse);
    lse *= lse_unit(op_int(c, BASE2));
    double noise = score_row(c, lse, at.p + first, at.p_size + first, end - first);
    double cap = op_real(c, SOFTCAP), total = 0, gap = 0, spread = 0, lost = 0;
    for (int64_t j = first; j < end; j++) {
        double p = at.p_size[j] = exp(at.p[j] - lse), term = p * (at.ds[j] - delta);
        total += p, gap += term, spread += term * term, lost += absorbed(p, 1);
    }
    noise += has_plain_pattern(c) ? 0 : lost;
    double limit = larger(BASE_ERROR, ROUNDOFFS * c->output_roundoff + noise);
    double fine = F32_ROUNDOFF * (8 + 4 * sqrt((double)(b->dim + end - first))) / limit;
    double shared = 2 * fabs(total > 0 ? gap / total : 0) / limit + sqrt(spread) +
                    fine * (fabs(delta) + delta_size);
    double factor = op_real(c, SCALE);
    for (int64_t j = 0; j < b->keys; j++) {
        if (j < first || j >= end) {
            at.p[j] = at.p_size[j] = at.ds[j] = at.ds_size[j] = 0;
            continue;
        }
        double slope = cap > 0 ? 1 - at.p[j] * at.p[j] / (cap * cap) : 1;
        double size = fabs(at.ds[j] - delta) + fine * (fabs(at.ds[j]) + sqrt(at.ds_size[j]));
        at.p[j] = at.p_size[j];
        at.p_size[j] = rounded_size(c, at.p[j]);
        at.ds[j] = factor * slope * at.p[j] * (at.ds[j] - delta);
        at.ds_size[j] = rounded_size(c, fabs(factor) * cap_slope_size(c, slope, limit) *
                                            at.p_size[j] * (size + shared));
    }
    return (row_errors){isfinite(noise) ? noise : 0, fabs(factor) * shared};
}

/* Sets the block's rows of `dq`, and adds to dk and dv, whose scales are still squared. Returns the
 * largest noise. */
static double differentiate(const block *b, op_output dq, const op_output *dk,
                            const op_output *dv) {
    int64_t count = b->rows * b->keys;
    double *p = op_alloc(4 * count + (2 * b->rows + b->keys) * b->dim), largest_noise = 0;
    double *mean_key = p + 4 * count, *unread = mean_key + b->rows * b->dim;
    pairs all = {p, p + count, p + 2 * count, p + 3 * count};
    dot_with_cache(b, Q, K, all.p, all.p_size);
    dot_with_cache(b, DOUT, V, all.ds, all.ds_size);
    row_errors errors[MOST_ROWS] = {{0}};
    for (int64_t i = 0, at = 0; i < b->rows; i++, at += b->keys)
        errors[i] = differentiate_row(
            b, b->first + i, (pairs){all.p + at, all.p_size + at, all.ds + at, all.ds_size + at});
    mix_cache(b, all.ds, K, dq.value, unread);
    mix_cache(b, all.ds_size, K, unread, dq.scale);
    mix_cache(b, all.p, K, mean_key, unread);
    mix_rows(b, all.ds, Q, dk->value, unread);
    mix_rows(b, all.ds_size, Q, unread, dk->scale);
    mix_rows(b, all.p, DOUT, dv->value, has_narrow_range(b->c) ? unread : dv->scale);
    if (has_narrow_range(b->c))
        mix_rows(b, all.p_size, DOUT, unread, dv->scale);
    for (int64_t i = 0; i < b->rows * b->dim; i++) {
        const row_errors *e = &errors[i / b->dim];
        dq.scale[i] = sqrt(dq.scale[i]) + e->shared_size * fabs(mean_key[i]);
        dq.noise[i] = e->noise;
        largest_noise = larger(largest_noise, e->noise);
    }
    free(p);
    return largest_noise;
}

static op_output output_from(const op_output *out, int64_t index) {
    return (op_output){out->value + index, out->scale + index, out->noise + index, NULL};
}

/* FlashAttention and cuDNN round each query head's part of dk and dv to the dtype, and add them up
 * afterwards. That costs one of the limit's ROUNDOFFS, so a part counts as a term of half its size.
 * `before` has the sums without this head's part, and gets those with it. */
static void allow_rounded_part(const op_output *gradient, double *before, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double half = (gradient->value[i] - before[i]) / 2;
        gradient->scale[i] += half * half;
        before[i] = gradient->value[i];
    }
}

/* A row of the reference is one KV head of one sequence, with all its queries. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t dim = op_int(c, DIM), size = op_int(c, KV_LEN) * dim, queries = rows_per_cache(c);
    bool rounds_parts = queries > op_int(c, Q_LEN) && c->output_roundoff > F32_ROUNDOFF;
    int64_t part = rounds_parts ? op_int(c, Q_LEN) : queries;
    for (int64_t cache = first; cache < end; cache++) {
        op_output dk = output_from(&out[DK], (cache - first) * size);
        op_output dv = output_from(&out[DV], (cache - first) * size);
        double noise = 0, *before = rounds_parts ? op_alloc(2 * size) : NULL;
        for (int64_t row = cache * queries; row < (cache + 1) * queries;) {
            block b = block_at(c, row, (row / part + 1) * part);
            op_output dq = output_from(&out[DQ], (row - first * queries) * dim);
            noise = larger(noise, differentiate(&b, dq, &dk, &dv));
            row += b.rows;
            if (rounds_parts && row % part == 0) {
                allow_rounded_part(&dk, before, size);
                allow_rounded_part(&dv, before + size, size);
            }
        }
        free(before);
        product_take_roots(dk.scale, size);
        product_take_roots(dv.scale, size);
        for (int64_t i = 0; i < size; i++)
            dk.noise[i] = dv.noise[i] = noise;
    }
}

static const char ATTENTION_BACKWARD_STARTER[] =
    "int i = global_id(0), queries = batch * heads * q_len;\n"
    "if (i >= queries + batch * kv_heads * kv_len)\n"
    "    return;\n"
    "bool of_q = i < queries; // one thread for each query, and then one for each key\n"
    "int own = of_q ? i : i - queries, n = heads / kv_heads * q_len; // n queries share their "
    "keys\n"
    "float factor = rsqrt(float(dim)), sums[512]; // for dq or dk, and then for dv\n"
    "for (int d = 0; d < 2 * dim; d++)\n"
    "    sums[d] = 0.0f;\n"
    "for (int j = 0; j < (of_q ? kv_len : n); j++) {\n"
    "    int row = of_q ? own : own / kv_len * n + j, key = of_q ? own / n * kv_len + j : own;\n"
    "    int at = row * dim, s = (key - row) * dim, gap = key % kv_len - row % q_len;\n"
    "    float score = 0.0f, slope = 0.0f;\n"
    "    for (int a = at; a < at + dim; a++) {\n"
    "        score += q[a] * k[a + s];\n"
    "        slope += dout[a] * (v[a + s] - o[a]);\n"
    "    }\n"
    "    float p = causal != 0 && gap > kv_len - q_len ? 0.0f : exp(score * factor - "
    "lse[row]);\n"
    "    for (int a = at; a < at + dim; a++) {\n"
    "        sums[a - at] += p * slope * (of_q ? k[a + s] : q[a]);\n"
    "        sums[dim + a - at] += p * dout[a];\n"
    "    }\n"
    "}\n"
    "for (int d = 0; of_q && d < dim; d++)\n"
    "    dq[own * dim + d] = sums[d] * factor;\n"
    "for (int d = 0; !of_q && d < dim; d++) {\n"
    "    dk[own * dim + d] = sums[d] * factor;\n"
    "    dv[own * dim + d] = sums[dim + d];\n"
    "}\n";

#define OF_QUERIES "batch, heads, q_len, dim"
#define OF_KEYS "batch, kv_heads, kv_len, dim"
/* The keys behind the window. */
#define HIDDEN_FROM_LAST "(window > 0 ? max(kv_len - window, 0) : 0)"
#define HIDDEN_FROM_ALL "(window > 0 ? max(kv_len - q_len - window, 0) : 0)"

OP_DEFINE(attention_backward) = {
    .name = "attention_backward",
    .summary = "the gradients of attention for q, k and v, from its output and log-sum-exp",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"batch", OP_SIZE, .model_sizes = "4, 8"},
            {"heads", OP_SIZE, .model_sizes = "12, 32"},
            {"q_len", OP_SIZE, .model_sizes = "128, 512, 1024"},
            {"kv_len", OP_SIZE, .model_sizes = "512, 1024, 4096"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},
            {"kv_heads", OP_OPTION, "heads",
             .trials = "kv_heads = 1; kv_heads = 2, heads = 6; kv_heads = 3, heads = 12"},
            {"causal", OP_OPTION, "0",
             .trials = "causal = 1, kv_len = max(kv_len, q_len); causal = 1, kv_len = q_len"},
            SCALE_OPTION("dim"),
            WINDOW_OPTION,
            SOFTCAP_OPTION,
            BASE2_OPTION,
        },
    .require = "kv_heads >= 1 && heads % max(kv_heads, 1) == 0 && causal <= 1 && "
               "(causal == 0 || q_len <= kv_len) && kv_len >= 1 && softcap >= 0 && base2 <= 1",
    .inputs = {{"q", OF_QUERIES, OP_DATA, .forward = OP_FORWARD_READ},
               {"k", OF_KEYS, OP_WEIGHT, .forward = OP_FORWARD_READ},
               {"v", OF_KEYS, OP_WEIGHT, .forward = OP_FORWARD_READ},
               {"o", OF_QUERIES, OP_WEIGHT, .forward = OP_FORWARD_SAVED},
               {"lse", "batch, heads, q_len", OP_WEIGHT, "f32", .forward = OP_FORWARD_SAVED},
               {"dout", OF_QUERIES, .role = OP_WEIGHT}},
    .outputs = {{"dq", .shape = OF_QUERIES}, {"dk", .shape = OF_KEYS}, {"dv", .shape = OF_KEYS}},
    /* Five products, as FlashAttention counts them. */
    .flops =
        "5 * batch * heads * dim * (q_len * (2 * kv_len - causal * (q_len - 1)) - " HIDDEN_FROM_LAST
        " * (" HIDDEN_FROM_LAST " + 1) + " HIDDEN_FROM_ALL " * (" HIDDEN_FROM_ALL " + 1))",
    /* A kernel need not read o, nor the keys that no query sees. */
    .bytes = "batch * dim * (3 * heads * q_len + 2 * kv_heads * (2 * kv_len - " HIDDEN_FROM_ALL
             ")) * dtype_size",
    .tolerance = {0.9999, BASE_ERROR},
    .terms = "max(kv_len, heads / max(kv_heads, 1) * q_len)",
    .roundoffs = ROUNDOFFS, /* p and ds are rounded to the dtype */
    .factor_roundoffs = ROUNDOFFS - 1,
    .has_noise = true,
    .inexact = true,
    .patterns = ATTENTION_PATTERNS & ~OP_PATTERN(LARGE),
    .edge_cases =
        "batch = 1, heads = 2, q_len = 3, kv_len = 128, dim = 64, causal = 1, pattern = normal;"
        "batch = 1, heads = 1, q_len = 130, kv_len = 130, dim = 32, causal = 1, pattern = peaked;"
        "batch = 1, heads = 1, q_len = 70, kv_len = 167, dim = 16, causal = 1, pattern = shifted;"
        "batch = 1, heads = 2, q_len = 4, kv_len = 77, dim = 64, pattern = shifted;"
        "batch = 1, heads = 2, q_len = 37, kv_len = 1, dim = 16, pattern = shifted;"
        "batch = 1, heads = 2, q_len = 37, kv_len = 5, dim = 64, pattern = normal;"
        "batch = 1, heads = 1, q_len = 2, kv_len = 4096, dim = 8, pattern = positive;"
        "batch = 1, heads = 1, q_len = 4096, kv_len = 3, dim = 8, pattern = positive;"
        "batch = 2, heads = 6, kv_heads = 2, q_len = 19, kv_len = 33, dim = 32, causal = 1",
    .example = "batch = 1, heads = 4, q_len = 64, kv_len = 128, dim = 64",
    .adjust_input = adjust_input,
    .forward = forward,
    .rows = "batch * kv_heads",
    .compute = compute,
    .starter = {"global: batch * (heads * q_len + kv_heads * kv_len)",
                "dim <= 256 && batch * heads * (q_len + kv_len) * dim < 2e9",
                ATTENTION_BACKWARD_STARTER},
    .synonyms = {{"attention_backward", "attnbwd attnbackward flashbwd flashattnbwd"},
                 {"dout", "do gradout gradoutput"},
                 {"lse", "l softmaxlse logsumexp"},
                 {"q_len", "seqlenq"},
                 {"causal", "iscausal"},
                 {"scale", "softmaxscale smscale"}},
};
