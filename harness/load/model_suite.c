/* A model's cases, as a suite's text. */
#include "harness/load/model_step.h"

#include <string.h>

enum { USUAL_PROMPT = 512, USUAL_CONTEXT = 4096, USUAL_TOP_K = 50 };

static const char *const TOTAL_NAMES[TOTAL_NONE] = {"prefill layer", "decode layer",
                                                    "decode outside the layers"};

/* Adds a half's output to the residual, and normalises that for the next. */
static void add_residual_norm(model_step s) {
    const model *m = s.m;
    step_add(m->layernorm ? s : step_uncounted(s), "residual", "add", "n: %lld",
             s.tokens * m->hidden);
    if (m->layernorm)
        step_add_norm(s, "norm", s.tokens, m->hidden);
    else
        step_add(s, "residual and norm", "add_rmsnorm", "rows: %lld, cols: %lld, eps: %.9g%s",
                 s.tokens, (long long)m->hidden, m->eps, m->gemma ? ", weight_offset: 1.0" : "");
}

static void add_layer(model_step s) {
    const model *m = s.m;
    step_add_attention(s);
    if (m->norms == NORMS_PARALLEL)
        step_add(s, "residual", "add", "n: %lld", s.tokens * m->hidden);
    else
        add_residual_norm(s);
    step_add_mlp(s);
    add_residual_norm(s);
    if (m->norms == NORMS_AROUND)
        step_add_norm(step_times(s, 2), "norm", s.tokens, m->hidden);
}

/* The norm before the first layer; that before the head is the last layer's. */
static void add_start(model_step s) {
    const model *m = s.m;
    const char *lookup = "embedding";
    long long hidden = m->hidden;
    step_add(s, "embeddings", lookup, "tokens: %lld, vocab: %lld, dim: %lld", s.tokens,
             (long long)m->vocabulary, hidden);
    if (m->learned_positions) {
        step_add(s, "positions", lookup, "tokens: %lld, vocab: %lld, dim: %lld", s.tokens,
                 (long long)m->positions, hidden);
        step_add(s, "residual", "add", "n: %lld", s.tokens * hidden);
    }
    if (m->gemma)
        step_add(s, "scale of embeddings", "mul", "n: %lld", s.tokens * hidden);
    step_add_norm(s, "norm", s.tokens, hidden);
}

static void add_head(model_step s) {
    long long vocabulary = s.m->vocabulary, top_k = MIN(USUAL_TOP_K, vocabulary);
    step_add_linear(s, (model_linear){"logits", WEIGHTS_HEAD, s.batch, s.m->hidden, vocabulary,
                                      .bias = s.m->head_bias});
    step_add(s, "sampling", "sample",
             "rows: %lld, vocab: %lld, temperature: 0.7, top_k: %lld, top_p: 0.9", s.batch,
             vocabulary, top_k);
    step_add(step_uncounted(s), "probabilities", "softmax", "rows: %lld, cols: %lld", s.batch,
             vocabulary);
    step_add(step_uncounted(s), "likeliest tokens", "topk", "rows: %lld, cols: %lld, k: %lld",
             s.batch, vocabulary, top_k);
}

static void add_step(model_step s) {
    s.total = s.is_decode ? TOTAL_DECODE_LAYER : TOTAL_PREFILL_LAYER;
    for (s.layer = s.m->layers; s.layer < s.m->layers + s.m->layer_count; s.layer++)
        add_layer(s);
    s.layer = s.m->layers;
    s.total = s.is_decode ? TOTAL_DECODE_ENDS : TOTAL_NONE;
    add_start(s);
    if (s.is_decode)
        add_head(s);
}

static void write_uncovered(string_list lines, text *out) {
    FOR_EACH (line, lines) {
        text_append(out, "  - \"");
        for (const char *c = line; *c; c++) /* part of it comes from the config */
            text_append_bytes(out, *c < ' ' || *c > '~' || strchr("\"\\", *c) ? "?" : c, 1);
        text_append(out, "\"\n");
    }
}

static void write_counts(const model *m, const model_case *c, text *out) {
    const char *before = "    counts: {";
    for (model_total total = 0; total < TOTAL_NONE; total++) {
        long long layers = total == TOTAL_DECODE_ENDS ? 1 : m->layer_count, uses = c->uses[total];
        if (!uses)
            continue;
        text_printf(out, "%s%s: ", before, TOTAL_NAMES[total]);
        if (uses % layers)
            text_printf(out, "%lld / %lld.0", uses, layers);
        else
            text_printf(out, "%lld", uses / layers);
        before = ", ";
    }
    text_append(out, *before == ',' ? "}\n" : "");
}

static void write_cases(const model *m, const model_cases *all, const char *dtypes, text *out) {
    if (m->uncovered.count || all->uncovered.count)
        text_append(out, "uncovered:\n");
    write_uncovered(m->uncovered, out);
    write_uncovered(all->uncovered, out);
    text_append(out, "cases:\n");
    FOR_EACH (c, all->cases) {
        text_printf(out, "  - name: %s\n    op: %s\n", c.name, c.op);
        if (!c.has_own_dtype)
            text_printf(out, "    dtype: [%s]\n", dtypes);
        text_printf(out, "    params: {%s}\n%s", c.params, c.more);
        write_counts(m, &c, out);
    }
}

/* So that no product of sizes overflows. */
static bool fits(const model *m, long long tokens) {
    const model_experts *e = &m->experts;
    double width = (double)m->heads * (double)(m->head_dim + m->latent.value_dim) +
                   (double)(m->hidden + m->inner + e->inner + e->shared_inner);
    return (double)MAX(tokens * MAX(e->chosen, 1), m->hidden) * width < 0x1p58;
}

bool model_write_suite(const model *m, model_use use, text *out, tl_error *err) {
    long long longest = m->positions ? m->positions : USUAL_CONTEXT,
              batch = use.batch ? use.batch : 1;
    long long prompt = use.prompt ? use.prompt : MIN(USUAL_PROMPT, longest);
    long long context = use.context ? use.context : MIN(USUAL_CONTEXT, longest);
    if (batch * prompt > INT32_MAX)
        return error_set(err, "batch times prompt must be under 2^31");
    if (!fits(m, batch * prompt))
        return error_set(err, "the model's tensors would be too large for any device");
    model_cases all = {0};
    model_step s = {.m = m, .batch = batch, .times = 1, .out = &all};
    s.name = "prefill", s.queries = s.keys = prompt, s.tokens = batch * prompt;
    add_step(s);
    s.name = "decode", s.is_decode = true, s.queries = 1, s.keys = context, s.tokens = batch;
    add_step(s);
    if ((m->rope.is_dynamic || m->window_rope.is_dynamic) && MAX(prompt, context) > longest)
        step_leave_out(s, "RoPE's scaled frequencies (dynamic): the cases use plain ones");
    text_printf(out,
                "description: A layer of %s at batch %lld, for a prompt of %lld tokens and a "
                "context of %lld\n",
                m->type, batch, prompt, context);
    write_cases(m, &all, use.dtypes ? use.dtypes : m->dtype, out);
    arena_free(&all.pool);
    return true;
}
