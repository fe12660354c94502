#include "reference/ranking.h"

enum { ROWS, VOCAB, TEMPERATURE, TOP_K, TOP_P, SORTED };
enum { LOGITS, COINS };

/* A model's probabilities fall off as a power of their rank. Were they flat, a large vocabulary's
 * would be smaller than the rounding of their sum, and any neighbour of a token would do. */
static void add_heavy_tail(const op_case *c, const op_stretch *stretch) {
    int64_t vocab = op_int(c, VOCAB);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        int rarity = __builtin_clzll(op_mix(stretch->random[i], 1) | 1);
        if (index / vocab % 4 == 1 && index % vocab == vocab - 1)
            rarity = 64 - __builtin_clzll((uint64_t)vocab);
        stretch->values[i] += 1.25 * rarity;
    }
}

/* Multiples of 2^-24, so that none rounds to 1. Two rows in eight get the ends of the range. */
static void draw_uniform(const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t turn = (stretch->first + i) % 8;
        uint64_t steps = turn == 2 ? 0 : turn == 3 ? 0xFFFFFF : stretch->random[i] >> 40;
        stretch->values[i] = (double)steps * 0x1p-24;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == COINS) {
        draw_uniform(stretch);
        return;
    }
    if (c->pattern == PATTERN_SHIFTED)
        for (int64_t i = 0; i < stretch->count; i++)
            stretch->values[i] += (stretch->first + i) / op_int(c, VOCAB) % 2 ? 100 : -150;
    add_heavy_tail(c, stretch);
}

/* One row. Its tokens are ranked, and `weights` are their unnormalised probabilities by rank. */
typedef struct {
    ranked *order;
    double *weights;
    int64_t vocab, top_k;
    double uniform, top_p;
    double tie;   /* logits this close may give one probability in f32 */
    double slack; /* the error of an f32 sum of the weights, as a share of it */
} distribution;

static distribution read_row(const op_case *c, int64_t row) {
    int64_t vocab = op_int(c, VOCAB), top_k = op_int(c, TOP_K);
    bool is_greedy = op_real(c, TEMPERATURE) == 0;
    double temperature = is_greedy ? 1 : op_real(c, TEMPERATURE);
    distribution d = {.weights = op_alloc(vocab),
                      .vocab = vocab,
                      .top_k = is_greedy   ? 1
                               : top_k > 0 ? least(top_k, vocab)
                                           : vocab,
                      .top_p = op_real(c, TOP_P)};
    op_read(c, COINS, row, 1, &d.uniform);
    op_read(c, LOGITS, row * vocab, vocab, d.weights);
    d.order = rank_values(d.weights, vocab);
    double top = d.order[0].value, total = 0, lost = 0;
    for (int64_t i = 0; i < vocab; i++)
        total += d.weights[i] = exp((d.order[i].value - top) / temperature);
    for (int64_t i = 0; i < d.top_k; i++)
        lost += absorbed(d.weights[i] / total, 1);
    d.tie = is_greedy ? 0 : 4 * F32_ROUNDOFF * (fabs(top) + 16 * temperature);
    d.slack = 1e-5 + 6 * F32_ROUNDOFF * sqrt((double)d.top_k) + d.tie / temperature + lost;
    return d;
}

static void distribution_free(distribution *d) {
    free(d->order);
    free(d->weights);
}

static double weight_of_first(const distribution *d, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += d->weights[i];
    return total;
}

/* The fewest of the first `count` ranks that hold `share` of their weight, and at least one. */
static int64_t nucleus(const distribution *d, int64_t count, double share) {
    double wanted = share * weight_of_first(d, count), total = d->weights[0];
    int64_t kept = 1;
    while (kept < count && (total < wanted || share >= 1))
        total += d->weights[kept++];
    return kept;
}

static int64_t draw_token(const distribution *d, bool sorted) {
    int64_t kept = nucleus(d, d->top_k, d->top_p), place = 0;
    double *in_turn = op_alloc(d->vocab), left = d->uniform * weight_of_first(d, kept);
    for (int64_t i = 0; i < kept; i++)
        in_turn[sorted ? i : d->order[i].index] = d->weights[i];
    for (int64_t i = 0; i < d->vocab && left >= 0; i++) {
        place = in_turn[i] > 0 ? i : place;
        left -= in_turn[i];
    }
    free(in_turn);
    return sorted ? d->order[place].index : place;
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    for (int64_t row = first; row < end; row++) {
        distribution d = read_row(c, row);
        out->value[row - first] = (double)draw_token(&d, op_int(c, SORTED));
        distribution_free(&d);
    }
}

static bool are_tied(const distribution *d, int64_t a, int64_t b) {
    return fabs(d->order[a].value - d->order[b].value) <= d->tie;
}

/* The first `count` ranks, and those that tie with the last of them. */
static int64_t with_ties(const distribution *d, int64_t count) {
    int64_t more = count;
    while (more < d->vocab && are_tied(d, count - 1, more))
        more++;
    return more;
}

/* The first `count` ranks, but for those that tie with the next. */
static int64_t without_ties(const distribution *d, int64_t count) {
    int64_t fewer = count;
    while (count < d->vocab && fewer > 0 && are_tied(d, fewer - 1, count))
        fewer--;
    return fewer;
}

/* Every right kernel keeps the first `sure` ranks, and none keeps more than `possible`. The token
 * is right if its stretch of the running sum can hold the uniform number, with those in between
 * kept or dropped as suits it. */
static bool may_draw(const distribution *d, int64_t token, bool sorted) {
    int64_t sure = without_ties(d, nucleus(d, d->top_k, d->top_p - d->slack));
    int64_t possible = with_ties(d, nucleus(d, with_ties(d, d->top_k), d->top_p + d->slack));
    int64_t rank = 0;
    while (rank < possible && d->order[rank].index != token)
        rank++;
    if (rank == possible || d->order[rank].value == -INFINITY)
        return false;
    double own = d->weights[rank], sure_before = 0, sure_after = 0, may_before = 0, may_after = 0;
    for (int64_t i = 0; i < possible; i++) {
        double weight = i == rank ? 0 : d->weights[i];
        bool is_either = sorted && are_tied(d, i, rank);
        bool is_before = sorted ? i < rank : d->order[i].index < token;
        if (i < sure && !is_either)
            *(is_before ? &sure_before : &sure_after) += weight;
        else {
            may_before += is_before || is_either ? weight : 0;
            may_after += !is_before || is_either ? weight : 0;
        }
    }
    double certain = sure_before + own + sure_after;
    return sure_before <= (d->uniform + d->slack) * (certain + may_after) &&
           sure_before + may_before + own >= (d->uniform - d->slack) * (certain + may_before);
}

/* A row with NaN, +inf or nothing but -inf has no distribution, and any token will do. */
static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *ids) {
    for (int64_t row = first; row < end; row++) {
        distribution d = read_row(c, row);
        double token = ids->value[row - first];
        ids->right[row - first] =
            is_index(token, d.vocab) &&
            (!isfinite(d.order[0].value) || may_draw(&d, (int64_t)token, op_int(c, SORTED)));
        distribution_free(&d);
    }
}

static const char SAMPLE_STARTER[] = "int row = global_id(0);\n"
                                     "if (row >= rows)\n"
                                     "    return;\n"
                                     "int first = row * vocab, token = 0;\n"
                                     "float top = logits[first], total = 0.0f;\n"
                                     "for (int i = 0; i < vocab; i++)\n"
                                     "    top = fmax(top, logits[first + i]);\n"
                                     "for (int i = 0; i < vocab; i++)\n"
                                     "    total += exp(logits[first + i] - top);\n"
                                     "float wanted = coins[row] * total, passed = 0.0f;\n"
                                     "for (int i = 0; i < vocab && passed <= wanted; i++) {\n"
                                     "    float weight = exp(logits[first + i] - top);\n"
                                     "    token = weight > 0.0f ? i : token;\n"
                                     "    passed += weight;\n"
                                     "}\n"
                                     "ids[row] = token;\n";

OP_DEFINE(sample) = {
    .name = "sample",
    .summary = "a token for each row of logits, by temperature, top-k and top-p",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"rows", OP_SIZE, .model_sizes = "32, 256"},
            {"vocab", OP_SIZE, .model_sizes = "32000, 128256, 262144"},
            {"temperature", OP_REAL_OPTION, "1.0",
             .trials = "temperature = 0.6; temperature = 1.25; temperature = 0.0"},
            {"top_k", OP_OPTION, "0", .trials = "top_k = 1; top_k = 3; top_k = 50"},
            {"top_p", OP_REAL_OPTION, "1.0", .trials = "top_p = 0.9; top_p = 0.5"},
            {"sorted", OP_OPTION, "0", .trials = "sorted = 1"},
        },
    .require = "vocab >= 1 && temperature >= 0 && top_p >= 0 && top_p <= 1 && sorted <= 1",
    .inputs = {{"logits", "rows, vocab", .role = OP_DATA}, {"coins", "rows", .dtype = "f32"}},
    .ranges = {{"coins", "0.0", "1.0"}},
    .outputs = {{"ids", "rows", .dtype = "i32", .verified = true}},
    .flops = "5 * rows * vocab",
    .tolerance = {0.9999, 0},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(SHIFTED) | OP_PATTERN(ZEROS) |
                OP_PATTERN(MASKED),
    .advisory_patterns = OP_PATTERN(MASKED_ROWS) | OP_PATTERN(NAN),
    .edge_cases = "rows = 200, vocab = 37, pattern = masked;"
                  "rows = 64, vocab = 1031, pattern = masked;"
                  "rows = 32, vocab = 300, pattern = shifted;"
                  "rows = 300, vocab = 20, top_k = 3, pattern = signed;"
                  "rows = 300, vocab = 40, top_p = 0.8, pattern = normal;"
                  "rows = 300, vocab = 40, top_k = 4, top_p = 0.8, pattern = normal;"
                  "rows = 16, vocab = 7, top_k = 1073741824; rows = 16, vocab = 70, top_p = 0.0;"
                  "rows = 16, vocab = 100, temperature = 0.01, pattern = peaked;"
                  "rows = 8, vocab = 70001, pattern = normal",
    .example = "rows = 64, vocab = 1000",
    .adjust_input = adjust_input,
    .rows = "rows",
    .compute = compute,
    .verify = verify,
    .starter = {"global: rows", "rows * vocab < 2e9", SAMPLE_STARTER},
    .synonyms = {{"sample", "sampling"},
                 {"coins", "coin uniform uniformsamples u rand"},
                 {"ids", "tokens samples tokenids"},
                 {"rows", "batch batchsize"},
                 {"vocab", "vocabsize d n"},
                 {"temperature", "temp"}},
};
