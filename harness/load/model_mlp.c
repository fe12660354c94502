/* The cases of a layer's MLP, or of its experts. */
#include "harness/load/model_step.h"

typedef struct {
    const char *prefix; /* of its cases' names */
    weights_role up, down;
    long long rows, inner;
    bool bias;
    void (*add_linear)(model_step s, model_linear l);
} mlp;

static void add_one(model_step s, mlp f) {
    const model *m = s.m;
    arena *pool = &s.out->pool;
    bool gated = m->mlp != MLP_PLAIN, fused_gate = gated && string_equal(m->activation, "silu");
    f.add_linear(
        s, (model_linear){arena_format(pool, "%s%s", f.prefix, gated ? "gate and up" : "up"), f.up,
                          f.rows, m->hidden, m->mlp == MLP_GATED_FUSED ? 2 * f.inner : f.inner,
                          f.bias, .copies = m->mlp == MLP_GATED ? 2 : 1});
    if (m->activation)
        step_add(s, arena_format(pool, "%sactivation", f.prefix),
                 fused_gate ? "silu_mul" : m->activation, "n: %lld", f.rows * f.inner);
    if (gated && !fused_gate)
        step_add(s, arena_format(pool, "%sgating", f.prefix), "mul", "n: %lld", f.rows * f.inner);
    f.add_linear(s, (model_linear){arena_format(pool, "%sdown", f.prefix), f.down, f.rows, f.inner,
                                   m->hidden, .bias = f.bias});
}

/* Rows are gathered into their experts' order and back, as `embedding` gathers them. A single
 * token's need no order. */
static void add_routed_experts(model_step s) {
    const model_experts *e = &s.m->experts;
    long long hidden = s.m->hidden, chosen = e->chosen, rows = s.tokens * chosen;
    step_add_plain_linear(s, (model_linear){"router", .rows = s.tokens, hidden, e->count, e->bias});
    step_add(s, "routing", "moe_route", "tokens: %lld, experts: %lld, k: %lld%s", s.tokens,
             (long long)e->count, chosen, e->routing);
    if (s.tokens > 1) {
        step_leave_out(s, "sorting the tokens' numbers by expert");
        step_add(s, "rows to experts", "embedding", "tokens: %lld, vocab: %lld, dim: %lld", rows,
                 s.tokens, hidden);
    }
    add_one(s, (mlp){"experts ", WEIGHTS_EXPERT_UP, WEIGHTS_EXPERT_DOWN, rows, e->inner, e->bias,
                     step_add_expert_linear});
    if (s.tokens > 1)
        step_add(s, "rows from experts", "embedding", "tokens: %lld, vocab: %lld, dim: %lld", rows,
                 rows, hidden);
    step_add(s, "sum of experts", "weighted_sum", "heads: %lld, kv_len: %lld, dim: %lld", s.tokens,
             chosen, hidden);
}

static void add_shared_experts(model_step s) {
    const model *m = s.m;
    add_one(s, (mlp){"shared expert ", WEIGHTS_SHARED_UP, WEIGHTS_SHARED_DOWN, s.tokens,
                     m->experts.shared_inner, false, step_add_linear});
    step_add(s, "shared expert sum", "add", "n: %lld", s.tokens * m->hidden);
    if (m->experts.shared_gate)
        step_leave_out(s, "the gate of its shared expert");
}

void step_add_mlp(model_step s) {
    if (!s.layer->has_experts) {
        add_one(s, (mlp){"", WEIGHTS_UP, WEIGHTS_DOWN, s.tokens, s.m->inner, s.m->mlp_bias,
                         step_add_linear});
        return;
    }
    add_routed_experts(s);
    if (s.m->experts.shared_inner)
        add_shared_experts(s);
}
