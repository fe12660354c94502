#include "reference/probabilities.h"
#include "reference/ranking.h"

#include <string.h>

enum { TOKENS, EXPERTS, K, RENORMALIZE, SIGMOID, BIASED, EXPERT_GROUPS, KEPT_GROUPS, SCALE };
enum { LOGITS, BIAS };
enum { WEIGHTS, IDS };

/* Where the likeliest expert need not be chosen, or its score can underflow, the chosen scores
 * might sum to 0. So those logits stay moderate. Some biases are low enough to make a choice
 * negative. */
static void adjust_input(const op_case *c, const op_stretch *stretch) {
    bool is_bounded = op_int(c, SIGMOID) || op_int(c, BIASED);
    for (int64_t i = 0; i < stretch->count; i++) {
        double *value = &stretch->values[i];
        if (stretch->tensor == BIAS)
            *value = op_int(c, BIASED) ? *value / 4 - (c->pattern == PATTERN_SIGNED) : 0;
        else if (is_bounded)
            *value = fmax(-12, fmin(*value, 12));
        else if (c->pattern == PATTERN_SHIFTED)
            *value += (stretch->first + i) / op_int(c, EXPERTS) % 2 ? 100 : -150;
    }
}

/* Values by which some are chosen, and how far f32 arithmetic may move each. */
typedef struct {
    double *values, *errors;
} contest;

/* One token. */
typedef struct {
    int64_t experts, groups, group_size;
    double *scores, *noise; /* the noise is relative */
    contest of_experts, of_groups;
} routing;

static void score_experts(const op_case *c, int64_t token, const routing *r) {
    op_read(c, LOGITS, token * r->experts, r->experts, r->scores);
    if (op_int(c, BIASED))
        op_read(c, BIAS, 0, r->experts, r->of_experts.values);
    double top = row_maximum(r->scores, r->experts);
    for (int64_t e = 0; e < r->experts; e++) {
        double x = r->scores[e];
        double reach = op_int(c, SIGMOID) ? 4 * fabs(x) : 4 * (top - x) + 3 * fabs(top);
        r->noise[e] = fmin(F32_ROUNDOFF * (8 + (isfinite(x) ? reach : 0)), NOISE_CAP);
        if (op_int(c, SIGMOID))
            r->scores[e] = 1 / (1 + exp(-x));
    }
    if (!op_int(c, SIGMOID))
        row_to_probabilities(c, r->scores, r->experts, top);
    /* 0.5 + tanh(x / 2) / 2 is a sigmoid too, so its choices may err by an absolute amount. */
    double least_error = op_int(c, SIGMOID) ? 4 * F32_ROUNDOFF : 1e-37;
    double sum_error = op_int(c, BIASED) ? 6 * F32_ROUNDOFF * sqrt((double)r->experts) : 0;
    for (int64_t e = 0; e < r->experts; e++) {
        double choice = r->of_experts.values[e] += r->scores[e];
        r->of_experts.errors[e] = r->scores[e] * (r->noise[e] + sum_error) +
                                  2 * F32_ROUNDOFF * fabs(choice) + least_error;
    }
}

/* A group counts its best expert, or with a bias its best two. */
static void score_groups(const op_case *c, const routing *r) {
    for (int64_t g = 0; r->groups > 1 && g < r->groups; g++) {
        ranked *order = rank_values(r->of_experts.values + g * r->group_size, r->group_size);
        for (int64_t i = 0; i < least(1 + op_int(c, BIASED), r->group_size); i++) {
            r->of_groups.values[g] += order[i].value;
            r->of_groups.errors[g] += r->of_experts.errors[g * r->group_size + order[i].index];
        }
        free(order);
    }
}

/* Release it with free(r.scores). */
static routing read_token(const op_case *c, int64_t token) {
    int64_t n = op_int(c, EXPERTS), groups = op_int(c, EXPERT_GROUPS);
    double *all = op_alloc(6 * n);
    routing r = {n,
                 groups,
                 n / groups,
                 all,
                 all + n,
                 {all + 2 * n, all + 3 * n},
                 {all + 4 * n, all + 5 * n}};
    score_experts(c, token, &r);
    score_groups(c, &r);
    return r;
}

/* What turns the scores of valid `ids` into their weights. */
static double weight_factor(const op_case *c, const routing *r, const double *ids) {
    double total = 0;
    for (int64_t i = 0; i < op_int(c, K); i++)
        total += r->scores[(int64_t)ids[i]];
    return op_real(c, SCALE) / (op_int(c, RENORMALIZE) ? total : 1);
}

static void choose(const op_case *c, const routing *r, double *ids) {
    ranked *groups = rank_values(r->of_groups.values, r->groups);
    ranked *experts = rank_values(r->of_experts.values, r->experts);
    bool *is_kept = (void *)op_alloc(r->groups);
    for (int64_t i = 0; i < op_int(c, KEPT_GROUPS); i++)
        is_kept[groups[i].index] = true;
    for (int64_t i = 0, chosen = 0; chosen < op_int(c, K); i++)
        if (is_kept[experts[i].index / r->group_size])
            ids[chosen++] = (double)experts[i].index;
    free(is_kept);
    free(experts);
    free(groups);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t k = op_int(c, K);
    for (int64_t token = first; token < end; token++) {
        routing r = read_token(c, token);
        double *ids = out[IDS].value + (token - first) * k;
        choose(c, &r, ids);
        double factor = weight_factor(c, &r, ids);
        for (int64_t i = 0; i < k; i++)
            out[WEIGHTS].value[(token - first) * k + i] = r.scores[(int64_t)ids[i]] * factor;
        free(r.scores);
    }
}

static bool surely_beats(contest among, int64_t a, int64_t b) {
    return among.values[a] - among.errors[a] > among.values[b] + among.errors[b];
}

/* Adds the groups that beat one in `is_kept`, and those that too few can rival to be left out. */
static bool complete_groups(const routing *r, int64_t kept_groups, bool *is_kept) {
    int64_t count = 0;
    for (int64_t g = 0; g < r->groups; g++) {
        int64_t rivals = 0;
        for (int64_t other = 0; other < r->groups; other++) {
            bool beats = surely_beats(r->of_groups, g, other);
            rivals += other != g && !beats;
            is_kept[g] |= beats && is_kept[other];
        }
        is_kept[g] |= rivals < kept_groups;
        count += is_kept[g];
    }
    return count <= kept_groups;
}

/* Whether the ids are distinct experts. If so, marks each that no expert left out surely beats. */
static bool verify_ids(const op_case *c, const routing *r, const double *ids, bool *right) {
    int64_t k = op_int(c, K), valid = 0, rival = -1;
    bool *is_chosen = (void *)op_alloc(r->experts), *is_kept = is_chosen + r->experts;
    for (int64_t i = 0; i < k; i++) {
        right[i] = is_index(ids[i], r->experts) && !is_chosen[(int64_t)ids[i]];
        if (right[i])
            is_chosen[(int64_t)ids[i]] = is_kept[(int64_t)ids[i] / r->group_size] = true;
        valid += right[i];
    }
    bool groups_fit = complete_groups(r, op_int(c, KEPT_GROUPS), is_kept);
    double best = -INFINITY;
    for (int64_t e = 0; e < r->experts; e++) {
        double at_least = r->of_experts.values[e] - r->of_experts.errors[e];
        if (!is_chosen[e] && is_kept[e / r->group_size] && at_least > best)
            rival = e, best = at_least;
    }
    for (int64_t i = 0; valid == k && i < k; i++)
        right[i] =
            groups_fit && (rival < 0 || !surely_beats(r->of_experts, rival, (int64_t)ids[i]));
    free(is_chosen);
    return valid == k;
}

/* Against the weights of the kernel's own ids. */
static void verify_weights(const op_case *c, const routing *r, const double *ids,
                           const double *weights, bool *right) {
    double factor = weight_factor(c, r, ids);
    double limit = 1e-5 + 2 * c->output_roundoff + 6 * F32_ROUNDOFF * sqrt((double)r->experts);
    bool is_f16 = c->output_roundoff > F32_ROUNDOFF && c->output_roundoff < BF16_ROUNDOFF;
    double floor = is_f16 ? F16_SMALLEST_NORMAL : 1e-30;
    for (int64_t i = 0; i < op_int(c, K); i++) {
        int64_t e = (int64_t)ids[i];
        double wanted = r->scores[e] * factor;
        right[i] = isnan(wanted) || fabs(weights[i] - wanted) <=
                                        (limit + 2 * r->noise[e]) * larger(fabs(wanted), floor);
    }
}

static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *answers) {
    int64_t k = op_int(c, K);
    for (int64_t token = first, at = 0; token < end; token++, at += k) {
        routing r = read_token(c, token);
        const double *ids = answers[IDS].value + at;
        bool *right = answers[WEIGHTS].right + at;
        if (verify_ids(c, &r, ids, answers[IDS].right + at))
            verify_weights(c, &r, ids, answers[WEIGHTS].value + at, right);
        else /* so that the ids get the blame */
            memset(right, true, (size_t)k);
        free(r.scores);
    }
}

static const char MOE_ROUTE_STARTER[] =
    "int token = global_id(0), last_id = -1;\n"
    "if (token >= tokens)\n"
    "    return;\n"
    "int first = token * experts;\n"
    "float top = 0.0f, last = 0.0f, total = 0.0f;\n"
    "for (int rank = 0; rank < k; rank++) {\n"
    "    float best = 0.0f;\n"
    "    int id = -1;\n"
    "    for (int e = 0; e < experts; e++) {\n"
    "        float v = logits[first + e];\n"
    "        bool is_left = rank == 0 || v < last || (v == last && e > last_id);\n"
    "        if (is_left && (id < 0 || v > best)) {\n"
    "            best = v;\n"
    "            id = e;\n"
    "        }\n"
    "    }\n"
    "    top = rank == 0 ? best : top;\n"
    "    total += exp(best - top);\n"
    "    ids[token * k + rank] = id < 0 ? rank : id;\n"
    "    last = best;\n"
    "    last_id = id;\n"
    "}\n"
    "for (int i = token * k; i < (token + 1) * k; i++) {\n"
    "    int id = ids[i];\n"
    "    weights[i] = exp(logits[first + id] - top) / total;\n"
    "}\n";

OP_DEFINE(moe_route) = {
    .name = "moe_route",
    .summary = "the k best experts of each token, and their weights",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"tokens", OP_SIZE, .model_sizes = "32, 8192"},
            {"experts", OP_SIZE, .model_sizes = "8, 60, 128, 144, 256, 384"},
            {"k", OP_SIZE, .model_sizes = "2, 4, 8"},
            {"renormalize", OP_OPTION, "1", .trials = "renormalize = 0"},
            {"sigmoid", OP_OPTION, "0", .trials = "sigmoid = 1"},
            {"biased", OP_OPTION, "0", .trials = "biased = 1"},
            {"expert_groups", OP_OPTION, "1", .trials = "expert_groups = 2; expert_groups = 8"},
            {"kept_groups", OP_OPTION, "cdiv(expert_groups, 2)", .trials = "kept_groups = 1"},
            {"scale", OP_REAL_OPTION, "1.0", .trials = "scale = 2.5"},
        },
    .require = "renormalize <= 1 && sigmoid <= 1 && biased <= 1 && kept_groups >= 1 && "
               "kept_groups <= expert_groups && experts % expert_groups == 0 && k >= 1 && "
               "k * expert_groups <= kept_groups * experts",
    .inputs = {{"logits", "tokens, experts", .role = OP_DATA},
               {"bias", "experts", .role = OP_WEIGHT, .dtype = "f32"}},
    .outputs = {{"weights", "tokens, k", .verified = true},
                {"ids", "tokens, k", .dtype = "i32", .verified = true}},
    .flops = "(5 + k) * tokens * experts",
    .tolerance = {0.9999, 1e-5},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) |
                OP_PATTERN(ZEROS) | OP_PATTERN(MASKED),
    .advisory_patterns = OP_PATTERN(MASKED_ROWS) | OP_PATTERN(NAN),
    .edge_cases =
        "tokens = 9, experts = 8, k = 8; tokens = 33, experts = 60, k = 4, pattern = zeros;"
        "tokens = 33, experts = 8, k = 4, pattern = large;"
        "tokens = 16, experts = 144, k = 6, pattern = shifted;"
        "tokens = 16, experts = 32, k = 4, pattern = masked;"
        "tokens = 33, experts = 160, k = 6, expert_groups = 8, kept_groups = 3, renormalize = 0;"
        "tokens = 33, experts = 256, k = 8, sigmoid = 1, biased = 1, expert_groups = 8,"
        "scale = 2.5, pattern = signed",
    .example = "tokens = 64, experts = 128, k = 8",
    .adjust_input = adjust_input,
    .rows = "tokens",
    .compute = compute,
    .verify = verify,
    .starter = {"global: tokens", "tokens * experts < 2e9 && k * experts < 4e6", MOE_ROUTE_STARTER},
    .synonyms = {{"moe_route", "topksoftmax topkgating groupedtopk"},
                 {"logits", "input gatingoutput routerlogits"},
                 {"weights", "topkweights"},
                 {"ids", "indices topkids topkindices"},
                 {"tokens", "numtokens numrows"},
                 {"experts", "numexperts nexperts"},
                 {"k", "topk"}},
};
