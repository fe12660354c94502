/* The body that routes one `token`. An expert's rank is the number of those that beat it, so ties and
 * NaN give distinct ids. The kernel includes order.inc, and defines:
 *   EACH(i, count)                  a loop that the token's threads share
 *   ALL_SUM(v), ALL_MAX(v), SYNC()  over those threads
 *   GET(i), PUT(i, v)               room for experts + expert_groups floats */
#define LOGIT(e) load(logits, token * experts + e)
#define SCORE(e) (sigmoid != 0 ? 1.0f / (1.0f + exp(-LOGIT(e))) : exp(LOGIT(e) - top) / total)
/* Of element i among `count` from `first` on; it stops counting at `most`. */
#define FIND_RANK(first, i, count, most) \
    int rank = 0; \
    uint own = order_key(GET(first + i)); \
    for (int other = 0; other < count && rank < most; other++) { \
        uint key = order_key(GET(first + other)); \
        rank += key > own || (key == own && other < i) ? 1 : 0; \
    }

int size = experts / expert_groups;
float top = -INFINITY, total = 0.0f, chosen_total = 0.0f;
EACH(e, experts)
    top = fmax(top, LOGIT(e));
top = ALL_MAX(top);
EACH(e, experts)
    total += exp(LOGIT(e) - top);
total = ALL_SUM(total);
EACH(e, experts)
    PUT(e, SCORE(e) + (biased != 0 ? load(bias, e) : 0.0f));
SYNC();

EACH(g, (expert_groups > 1 ? expert_groups : 0)) {
    float best = -INFINITY, second = -INFINITY;
    for (int e = g * size; e < (g + 1) * size; e++) {
        second = fmax(second, fmin(best, GET(e)));
        best = fmax(best, GET(e));
    }
    PUT(experts + g, biased != 0 && size > 1 ? best + second : best);
}
SYNC();
EACH(g, (expert_groups > 1 ? expert_groups : 0)) {
    FIND_RANK(experts, g, expert_groups, kept_groups)
    for (int e = 0; e < (rank < kept_groups ? 0 : size); e++)
        PUT(g * size + e, -INFINITY);
}
SYNC();

EACH(e, experts) {
    FIND_RANK(0, e, experts, k)
    if (rank < k) {
        store(ids, token * k + rank, e);
        chosen_total += SCORE(e);
    }
}
chosen_total = ALL_SUM(chosen_total);
SYNC();
EACH(i, k) {
    int e = load(ids, token * k + i);
    store(weights, token * k + i, SCORE(e) * scale / (renormalize != 0 ? chosen_total : 1.0f));
}
