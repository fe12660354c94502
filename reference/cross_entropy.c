#include "reference/far_end.h"
#include "reference/scoring.h"

#include <stdlib.h>

enum { ROWS, VOCAB, IGNORE_INDEX, HAS_IGNORED, MEAN, SMOOTHING, Z_LOSS, LOGIT_SCALE, SOFTCAP };
enum { LOGITS, LABELS, DLOSS };
enum { LOSS, DLOGITS };

#define BASE_ERROR 1e-5
#define ROUNDOFFS 3

/* Inputs */

/* The last row of vast logits counts, and has the last label. */
static bool ends_far(const op_case *c, int64_t row) {
    return is_vast(c->inputs[LOGITS].count) && row == op_int(c, ROWS) - 1;
}

/* The second row, and one in eight of the later ones. In `masked_rows`, those without a logit. */
static bool is_ignored(const op_case *c, int64_t row) {
    if (!op_int(c, HAS_IGNORED))
        return false;
    if (c->pattern == PATTERN_ZEROS)
        return true;
    if (c->pattern == PATTERN_MASKED_ROWS)
        return row % 2 == 0;
    if (ends_far(c, row))
        return false;
    return row == 1 || (row > 1 && op_mix(~c->seed, (uint64_t)row) % 8 == 0);
}

static bool has_leaders(const op_case *c) {
    return c->pattern == PATTERN_OUTLIERS || c->pattern == PATTERN_LARGE;
}

static bool has_masks(const op_case *c) {
    return c->pattern == PATTERN_MASKED || c->pattern == PATTERN_MASKED_ROWS;
}

/* Half of the labels are the last token, the first, or the place of the row's leader. */
static int64_t draw_label(const op_case *c, int64_t row, uint64_t random) {
    int64_t vocab = op_int(c, VOCAB);
    const int64_t special[] = {vocab - 1, 0, leading_position(c, row, vocab)};
    uint64_t kind = ends_far(c, row) ? 0 : op_mix(random, 0) % 6;
    return kind < 3 && row > 0 ? special[kind] : (int64_t)(op_mix(random, 1) % (uint64_t)vocab);
}

/* Where logits are masked, they and the labels must agree on a token that is not. */
static int64_t agreed_label(const op_case *c, int64_t row) {
    return draw_label(c, row, op_mix(c->seed, (uint64_t)row));
}

static void adjust_labels(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t row = stretch->first + i;
        stretch->values[i] = (double)(is_ignored(c, row) ? op_int(c, IGNORE_INDEX)
                                      : has_masks(c)     ? agreed_label(c, row)
                                                         : draw_label(c, row, stretch->random[i]));
    }
}

static void put_logit(const op_stretch *stretch, int64_t index, double value) {
    if (index >= stretch->first && index < stretch->first + stretch->count)
        stretch->values[index - stretch->first] = value;
}

/* A leader leaves the other tokens a probability that underflows, but they still have a loss. */
static void adjust_logits(const op_case *c, const op_stretch *stretch) {
    static const double SHIFTS[] = {-1e4, 100, 1e4, -200};
    int64_t vocab = op_int(c, VOCAB), end = stretch->first + stretch->count;
    stretch_weigh_edges(c, stretch, vocab, 0.69 * (63 - __builtin_clzll((uint64_t)vocab)) - 0.5);
    for (int64_t row = stretch->first / vocab; row * vocab < end; row++) {
        if (has_leaders(c) && row % 4 != 3)
            put_logit(stretch, row * vocab + leading_position(c, row, vocab),
                      c->pattern == PATTERN_LARGE ? 256 : 1280);
        if (has_masks(c) && !is_ignored(c, row))
            put_logit(stretch, row * vocab + agreed_label(c, row), 0.5);
    }
    for (int64_t i = 0; c->pattern == PATTERN_SHIFTED && i < stretch->count; i++) {
        uint64_t row = (uint64_t)((stretch->first + i) / vocab);
        double shift = SHIFTS[(row + c->seed % 4) % 4];
        if (op_real(c, SOFTCAP) > 0) /* far beyond the cap there would be no gradient */
            shift = copysign(op_real(c, SOFTCAP), shift);
        stretch->values[i] = shift + 2 * op_normal(stretch->random[i]);
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == LOGITS)
        adjust_logits(c, stretch);
    else if (stretch->tensor == LABELS)
        adjust_labels(c, stretch);
}

/* The reference */

static int64_t count_kept(const op_case *c) {
    int64_t kept = 0;
    for (int64_t row = 0; row < op_int(c, ROWS); row++)
        kept += (int64_t)op_read_integer(c, LABELS, row) != op_int(c, IGNORE_INDEX);
    return kept;
}

typedef struct {
    int64_t label;
    double share;   /* of the row in the whole loss */
    double *scores; /* the logits, scaled and capped */
    double top, lse;
    double noise; /* of every probability, and so the error of `lse` */
} scored_row;

/* Leaves the probabilities in `p`. */
static void score_row(const op_case *c, int64_t row, scored_row *r, double *p) {
    int64_t vocab = op_int(c, VOCAB);
    op_read(c, LOGITS, row * vocab, vocab, r->scores);
    for (int64_t i = 0; i < vocab; i++)
        r->scores[i] *= op_real(c, LOGIT_SCALE);
    r->noise = op_real(c, SOFTCAP) > 0 ? cap_scores(c, op_real(c, SOFTCAP), r->scores, vocab) : 0;
    r->top = row_maximum(r->scores, vocab);
    for (int64_t i = 0; i < vocab; i++)
        p[i] = r->scores[i];
    r->noise += 4 * F32_ROUNDOFF * fabs(r->top) + row_to_probabilities(c, p, vocab, r->top);
    r->lse = isnan(p[0]) ? NAN : r->top - log(row_maximum(p, vocab));
}

/* A relative error of the sum is an absolute one of the loss, however small that is. */
static void put_loss(const op_case *c, const scored_row *r, const op_output *loss, int64_t at) {
    double smoothing = op_real(c, SMOOTHING), z_loss = op_real(c, Z_LOSS), total = 0, sizes = 0;
    for (int64_t i = 0; smoothing > 0 && i < op_int(c, VOCAB); i++) {
        total += r->scores[i];
        sizes += fabs(r->scores[i]);
    }
    double value = (1 - smoothing) * (r->lse - r->scores[r->label]) +
                   smoothing * (r->lse - total / op_real(c, VOCAB)) + z_loss * r->lse * r->lse;
    double size = isfinite(value) ? larger(1, value) : 1;
    /* Shifted scores are all but equal, which is the worst case of a serial sum. */
    double drift = c->pattern == PATTERN_SHIFTED ? op_real(c, VOCAB) / 4 : 0;
    double mean_error = F32_ROUNDOFF * larger(6 * sqrt(op_real(c, VOCAB)), drift) * sizes;
    double error =
        r->noise * (2 + 2 * z_loss * fabs(r->lse)) + smoothing * mean_error / op_real(c, VOCAB);
    loss->value[at] = r->share * value;
    loss->scale[at] = r->share * size;
    loss->noise[at] = isfinite(error) ? error / size : 0;
}

/* Turns the probabilities in `out.value` into gradients. At the label p - 1 cancels. */
static void put_gradients(const op_case *c, const scored_row *r, double dloss, op_output out) {
    double smoothing = op_real(c, SMOOTHING), cap = op_real(c, SOFTCAP);
    double factor = dloss * r->share * op_real(c, LOGIT_SCALE);
    double pull = 2 * op_real(c, Z_LOSS) * r->lse;
    double limit = larger(BASE_ERROR, ROUNDOFFS * c->roundoff);
    for (int64_t i = 0; i < op_int(c, VOCAB); i++) {
        double p = out.value[i], below = r->top - r->scores[i];
        double target = smoothing / op_real(c, VOCAB) + (i == r->label ? 1 - smoothing : 0);
        double slope = cap > 0 ? 1 - r->scores[i] * r->scores[i] / (cap * cap) : 1;
        double size = larger(p * (1 + fabs(pull)) + target, c->floor);
        out.value[i] = factor * slope * (p * (1 + pull) - target);
        out.scale[i] = fabs(factor) * cap_slope_size(c, slope, limit) * size;
        double noise = (r->noise + 4 * F32_ROUNDOFF * below) * p * (1 + fabs(pull)) / size;
        out.noise[i] = isfinite(noise) ? noise : 0;
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t vocab = op_int(c, VOCAB);
    scored_row r = {.share = op_int(c, MEAN) ? 1 / larger(1, (double)count_kept(c)) : 1,
                    .scores = op_alloc(vocab)};
    for (int64_t row = first; row < end; row++) {
        int64_t at = (row - first) * vocab;
        const op_output *all = &out[DLOGITS];
        double dloss = 0;
        r.label = (int64_t)op_read_integer(c, LABELS, row);
        if (r.label == op_int(c, IGNORE_INDEX))
            continue;
        if (r.label < 0 || r.label >= vocab) { /* from a file */
            out[LOSS].value[row - first] = NAN;
            continue;
        }
        op_read(c, DLOSS, row, 1, &dloss);
        score_row(c, row, &r, all->value + at);
        put_loss(c, &r, &out[LOSS], row - first);
        put_gradients(c, &r, dloss,
                      (op_output){all->value + at, all->scale + at, all->noise + at, NULL});
    }
    free(r.scores);
}

/* An ignored row is written, but need not be read. */
static void count_work(const op_case *c, op_work *work) {
    double kept = (double)count_kept(c) / larger(1, op_real(c, ROWS));
    work->flops *= kept;
    work->bytes *= (1 + kept) / 2;
}

static const char CROSS_ENTROPY_STARTER[] =
    "int row = global_id(0);\n"
    "if (row >= rows)\n"
    "    return;\n"
    "int first = row * vocab, end = first + vocab, label = labels[row];\n"
    "if (label == ignore_index) {\n"
    "    loss[row] = 0.0f;\n"
    "    for (int i = first; i < end; i++)\n"
    "        dlogits[i] = 0.0f;\n"
    "    return;\n"
    "}\n"
    "float top = logits[first], total = 0.0f;\n"
    "for (int i = first; i < end; i++)\n"
    "    top = fmax(top, logits[i]);\n"
    "for (int i = first; i < end; i++)\n"
    "    total += exp(logits[i] - top);\n"
    "loss[row] = top - logits[first + label] + log(total);\n"
    "for (int i = first; i < end; i++) {\n"
    "    float p = exp(logits[i] - top) / total;\n"
    "    dlogits[i] = dloss[row] * (i == first + label ? p - 1.0f : p);\n"
    "}\n";

OP_DEFINE(cross_entropy) = {
    .name = "cross_entropy",
    .summary = "loss = -log(softmax(logits)[label]) for each row, and its gradient",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"rows", OP_SIZE, .model_sizes = "32, 1024, 8192"},
            {"vocab", OP_SIZE, .model_sizes = "1000, 32000, 50257, 128256, 151936"},
            {"ignore_index", OP_OPTION, "-100", .trials = "ignore_index = -1; ignore_index = 1",
             .is_signed = true},
            {"has_ignored", OP_OPTION, "1", .trials = "has_ignored = 0"},
            {"mean", OP_OPTION, "0", .trials = "mean = 1", .extra = true},
            {"label_smoothing", OP_REAL_OPTION, "0.0", .trials = "label_smoothing = 0.1"},
            {"z_loss", OP_REAL_OPTION, "0.0", .trials = "z_loss = 1e-4; z_loss = 0.01",
             .extra = true},
            {"logit_scale", OP_REAL_OPTION, "1.0", .trials = "logit_scale = 0.7"},
            {"softcap", OP_REAL_OPTION, "0.0", .trials = "softcap = 2.0; softcap = 30.0"},
        },
    .require = "vocab >= 1 && has_ignored <= 1 && mean <= 1 && label_smoothing >= 0 && "
               "label_smoothing < 1 && z_loss >= 0 && logit_scale > 0 && softcap >= 0",
    .inputs = {{"logits", "rows, vocab", .role = OP_DATA},
               {"labels", "rows", .dtype = "i32"},
               {"dloss", "rows", OP_WEIGHT, .dtype = "f32"}},
    .ranges = {{"labels", "has_ignored ? min(ignore_index, 0) : 0",
                "max(vocab - 1, has_ignored * ignore_index)"},
               {"dloss", "-2", "2"}},
    .outputs = {{"loss", "rows", .dtype = "f32"}, {"dlogits", .shape = "rows, vocab"}},
    .flops = "8 * rows * vocab",
    .tolerance = {0.9999, BASE_ERROR},
    .terms = "vocab",
    .roundoffs = ROUNDOFFS, /* Liger stores the gradient, and multiplies it by dloss later */
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) |
                OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) | OP_PATTERN(ZEROS) | OP_PATTERN(MASKED),
    .advisory_patterns = OP_PATTERN(MASKED_ROWS) | OP_PATTERN(NAN),
    .edge_cases =
        "rows = 9, vocab = 33, pattern = shifted; rows = 9, vocab = 4099, pattern = shifted;"
        "rows = 12, vocab = 257, pattern = large; rows = 5, vocab = 100, pattern = zeros;"
        "rows = 16, vocab = 40, pattern = masked; rows = 8, vocab = 8195, pattern = masked;"
        "rows = 64, vocab = 1000, pattern = outliers;"
        "rows = 64, vocab = 7, pattern = normal;"
        "rows = 5, vocab = 70001, pattern = normal",
    .example = "rows = 64, vocab = 1000",
    .adjust_input = adjust_input,
    .rows = "rows",
    .compute = compute,
    .count_work = count_work,
    .starter = {"global: rows", "rows * vocab < 2e9", CROSS_ENTROPY_STARTER},
    .synonyms = {{"cross_entropy", "xentropy classifier celoss"},
                 {"labels", "target targets label"},
                 {"loss", "losses"},
                 {"dloss", "dlosses gradloss gradoutput"},
                 {"dlogits", "gradlogits gradinput"},
                 {"vocab", "v vocabsize ncols classes numclasses"},
                 {"label_smoothing", "smoothing"},
                 {"z_loss", "lsesquarescale"}},
};
