/* A model's cases, as a suite's text. */
#include "harness/load/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_PROMPT = 512, USUAL_CONTEXT = 4096 };

/* A prefill or a decode step. */
typedef struct {
    const model *m;
    const char *name, *dtypes;
    long long batch, queries, keys, tokens;
    text *out;
} step;

static void add(const step *s, const char *what, const char *op, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A case that is there already is left out. */
static void add(const step *s, const char *what, const char *op, const char *format, ...) {
    char params[256], rest[384];
    va_list args;
    va_start(args, format);
    vsnprintf(params, sizeof(params), format, args);
    va_end(args);
    snprintf(rest, sizeof(rest), "    op: %s\n    dtype: [%s]\n    params: {%s}\n", op, s->dtypes,
             params);
    if (!strstr(text_string(s->out), rest))
        text_printf(s->out, "  - name: %s %s\n%s", s->name, what, rest);
}

static void add_linear(const step *s, const char *what, long long rows, long long from,
                       long long to, bool bias) {
    if (bias)
        add(s, what, "dense", "m: %lld, n: %lld, k: %lld", rows, to, from);
    else if (rows == 1)
        add(s, what, "matvec", "m: %lld, k: %lld", to, from);
    else
        add(s, what, "matmul", "m: %lld, n: %lld, k: %lld, trans_b: 1", rows, to, from);
}

static void add_norm(const step *s, const char *what, long long rows, long long cols) {
    add(s, what, s->m->layernorm ? "layernorm" : "rmsnorm", "rows: %lld, cols: %lld, eps: %.9g",
        rows, cols, s->m->eps);
}

/* The sequences of a batch share their positions, so they count as more heads. */
static void add_heads(const step *s, const char *what, long long heads) {
    const model *m = s->m;
    const double thetas[] = {m->theta, m->local_theta};
    char name[32];
    snprintf(name, sizeof(name), "%s norm", what);
    if (m->qk_norm)
        add_norm(s, name, s->tokens * heads, m->head_dim);
    snprintf(name, sizeof(name), "%s rotation", what);
    for (size_t i = 0; m->rotary_dim && i < COUNT_OF(thetas) && thetas[i] > 0; i++)
        add(s, name, "rope", "tokens: %lld, heads: %lld, dim: %lld, pos: %lld, theta: %.9g",
            s->queries, s->batch * heads, (long long)m->rotary_dim, s->keys - s->queries,
            thetas[i]);
}

static void add_attention(const step *s, const char *what, long long keys) {
    const model *m = s->m;
    add(s, what, "attention",
        "batch: %lld, heads: %lld, kv_heads: %lld, q_len: %lld, kv_len: %lld, dim: %lld, causal: 1",
        s->batch, (long long)m->heads, (long long)m->kv_heads, s->queries, keys,
        (long long)m->head_dim);
}

static void add_attention_block(const step *s) {
    const model *m = s->m;
    long long q_width = m->heads * m->head_dim, kv_width = m->kv_heads * m->head_dim;
    bool windowed = m->window && s->queries == 1 && s->keys > m->window;
    add_norm(s, "norm", s->tokens, m->hidden);
    if (m->fused_qkv) {
        add_linear(s, "q, k and v", s->tokens, m->hidden, q_width + 2 * kv_width, m->qkv_bias);
    } else {
        add_linear(s, "q", s->tokens, m->hidden, q_width, m->qkv_bias);
        add_linear(s, "k and v", s->tokens, m->hidden, kv_width, m->qkv_bias);
    }
    add_heads(s, "q", m->heads);
    add_heads(s, "k", m->kv_heads);
    if (!windowed || !m->all_windowed)
        add_attention(s, "attention", s->keys);
    if (windowed)
        add_attention(s, "attention in the window", m->window);
    add_linear(s, "attention output", s->tokens, q_width, m->hidden, m->output_bias);
    add(s, "residual", "add", "n: %lld", s->tokens * m->hidden);
}

static void add_mlp(const step *s) {
    const model *m = s->m;
    bool gated = m->mlp != MLP_PLAIN, fused_gate = gated && string_equal(m->activation, "silu");
    add_linear(s, gated ? "gate and up" : "up", s->tokens, m->hidden,
               m->mlp == MLP_GATED_FUSED ? 2 * m->inner : m->inner, m->mlp_bias);
    if (m->activation)
        add(s, "activation", fused_gate ? "silu_mul" : m->activation, "n: %lld",
            s->tokens * m->inner);
    if (gated && !fused_gate)
        add(s, "gating", "mul", "n: %lld", s->tokens * m->inner);
    add_linear(s, "down", s->tokens, m->inner, m->hidden, m->mlp_bias);
}

static void write_uncovered(const model *m, text *out) {
    text_append(out, "uncovered:\n");
    for (size_t i = 0; i < m->uncovered.count; i++) {
        text_append(out, "  - \"");
        for (const char *c = m->uncovered.items[i]; *c; c++) /* part of it comes from the config */
            text_append_bytes(out, *c < ' ' || *c > '~' || strchr("\"\\", *c) ? "?" : c, 1);
        text_append(out, "\"\n");
    }
}

bool model_write_suite(const model *m, model_use use, text *out, tl_error *err) {
    long long longest = m->positions ? m->positions : USUAL_CONTEXT,
              batch = use.batch ? use.batch : 1;
    long long prompt = use.prompt ? use.prompt : MIN(USUAL_PROMPT, longest);
    long long context = use.context ? use.context : MIN(USUAL_CONTEXT, longest);
    if (batch * prompt > INT32_MAX)
        return error_set(err, "batch times prompt must be under 2^31");
    const char *dtypes = use.dtypes ? use.dtypes : m->dtype;
    const step steps[] = {{m, "prefill", dtypes, batch, prompt, prompt, batch * prompt, out},
                          {m, "decode", dtypes, batch, 1, context, batch, out}};
    text_printf(out,
                "description: A layer of %s at batch %lld, for a prompt of %lld tokens and a "
                "context of %lld\n",
                m->type, batch, prompt, context);
    write_uncovered(m, out);
    text_append(out, "cases:\n");
    for (const step *s = steps; s < steps + COUNT_OF(steps); s++) {
        add_attention_block(s);
        add_mlp(s);
    }
    add_linear(&steps[1], "logits", batch, m->hidden, m->vocabulary, m->head_bias);
    add(&steps[1], "probabilities", "softmax", "rows: %lld, cols: %lld", batch,
        (long long)m->vocabulary);
    return true;
}
