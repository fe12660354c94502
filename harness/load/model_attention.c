/* The cases of a layer's attention, as a server with a paged cache runs it. */
#include "harness/load/model_step.h"

#include <math.h>

enum { PAGE_SIZE = 16, LATENT_PAGE_SIZE = 64 };

static const char FP8_CACHE[] = "    types: {k: f8e4m3, v: f8e4m3}\n";

static const char *join(model_step s, const char *first, const char *second) {
    return arena_format(&s.out->pool, "%s%s", first, second);
}

/* The sequences of a batch share their positions, so they count as more heads. */
static void add_rotation(model_step s, const char *what, long long heads, long long dim) {
    const model_rope *rope = s.layer->windowed ? &s.m->window_rope : &s.m->rope;
    arena *pool = &s.out->pool;
    long long turned = rope->dim;
    if (!turned)
        return;
    const char *name = join(s, what, " rotation");
    const char *rows = arena_format(pool, "tokens: %lld, heads: %lld", s.queries, s.batch * heads);
    const char *angles =
        arena_format(pool, "pos: %lld, theta: %.9g", s.keys - s.queries, rope->theta);
    if (dim % 2) /* which `rope` lacks, and whose last channel never turns */
        dim = turned;
    step_add(s, name, "rope", "%s, dim: %lld, %s%s%s", rows, dim, angles,
             turned < dim ? arena_format(pool, ", rotary_dim: %lld", turned) : "", rope->scaling);
    step_add(step_uncounted(s), join(s, name, ", plain"), "rope", "%s, dim: %lld, %s", rows, turned,
             angles);
}

static long long pages_of_sequence(model_step s, long long page_size) {
    return (s.keys + page_size - 1) / page_size;
}

/* With a page to spare, as the ops' tables need if no two sequences are to overlap. */
static const char *describe_pages(model_step s, long long page_size) {
    return arena_format(&s.out->pool, "pages: %lld, page_size: %lld",
                        s.batch * pages_of_sequence(s, page_size) + 1, page_size);
}

/* A single sequence always reaches its last page. Those of a batch would be uneven. */
static const char *describe_lengths(model_step s) {
    return s.batch > 1 ? arena_format(&s.out->pool, ", min_len: %lld", s.keys) : "";
}

/* A window that holds every key changes nothing. */
static bool has_window(model_step s) {
    return s.layer->windowed && s.keys > s.m->window;
}

static const char *describe_scores(model_step s) {
    text out = {0};
    if (s.m->score_scale > 0)
        text_printf(&out, ", scale: %.9g", s.m->score_scale);
    if (has_window(s))
        text_printf(&out, ", window: %lld", (long long)s.m->window);
    if (s.m->softcap > 0)
        text_printf(&out, ", softcap: %.9g", s.m->softcap);
    if (s.m->sinks)
        text_append(&out, ", has_sinks: 1");
    return text_finish(&out, &s.out->pool);
}

static void add_contiguous(model_step s, const char *what, long long keys, const char *options) {
    const model *m = s.m;
    step_add(s, what, "attention",
             "batch: %lld, heads: %lld, kv_heads: %lld, q_len: %lld, kv_len: %lld, dim: %lld, "
             "causal: 1%s",
             s.batch, (long long)m->heads, (long long)m->kv_heads, s.queries, keys,
             (long long)MAX(m->head_dim, m->latent.value_dim), options);
}

static void add_paged(model_step s, const char *what, const char *options) {
    const model *m = s.m;
    step_add(s, what, "paged_attention",
             "seqs: %lld, heads: %lld, kv_heads: %lld, dim: %lld, %s, max_pages: %lld%s", s.batch,
             (long long)m->heads, (long long)m->kv_heads, (long long)m->head_dim,
             describe_pages(s, PAGE_SIZE), pages_of_sequence(s, PAGE_SIZE), options);
}

/* A prefill attends to the keys that it has just made, and not to the cache. */
static void add_scores(model_step s) {
    const char *what = has_window(s) ? "attention in the window" : "attention";
    model_step cached = s;
    cached.more = s.m->fp8_cache ? FP8_CACHE : NULL;
    step_add(cached, "append to the cache", "kv_append",
             "tokens: %lld, kv_heads: %lld, dim: %lld, %s", s.tokens, (long long)s.m->kv_heads,
             (long long)s.m->head_dim, describe_pages(s, PAGE_SIZE));
    if (s.is_decode) {
        add_paged(cached, what, join(s, describe_lengths(s), describe_scores(s)));
        add_paged(step_uncounted(s), "attention, plain", "");
        add_contiguous(step_uncounted(s), join(s, what, ", without pages"),
                       has_window(s) ? s.m->window : s.keys, "");
    } else {
        add_contiguous(s, what, s.keys, describe_scores(s));
        add_contiguous(step_uncounted(s), "attention, plain", s.keys, "");
    }
}

static void add_heads(model_step s, const char *what, long long heads) {
    if (s.m->qk_norm)
        step_add_norm(s, join(s, what, " norm"), s.tokens * heads, s.m->head_dim);
    add_rotation(s, what, heads, s.m->head_dim);
}

static void add_grouped_queries(model_step s) {
    const model *m = s.m;
    long long q_width = m->heads * m->head_dim, kv_width = m->kv_heads * m->head_dim;
    step_add_linear(s, (model_linear){m->fused_qkv ? "q, k and v" : "q", WEIGHTS_QUERY, s.tokens,
                                      m->hidden, q_width + (m->fused_qkv ? 2 * kv_width : 0),
                                      .bias = m->qkv_bias});
    if (!m->fused_qkv)
        step_add_linear(s, (model_linear){"k and v", WEIGHTS_KEY_VALUE, s.tokens, m->hidden,
                                          kv_width, m->qkv_bias, .copies = 2,
                                          .shares_input = s.layer->schemes[WEIGHTS_QUERY]});
    add_heads(s, "q", m->heads);
    add_heads(s, "k", m->kv_heads);
    add_scores(s);
}

/* Latent attention */

static void add_latent_inputs(model_step s) {
    const model *m = s.m;
    long long q_rank = m->latent.q_rank, kv_rank = m->latent.kv_rank, turned = m->rope.dim;
    if (q_rank) {
        step_add_linear(s, (model_linear){"q down", WEIGHTS_QUERY_DOWN, s.tokens, m->hidden, q_rank,
                                          .bias = m->qkv_bias});
        step_add_norm(s, "q norm", s.tokens, q_rank);
    }
    step_add_linear(s, (model_linear){"q", WEIGHTS_QUERY, s.tokens, q_rank ? q_rank : m->hidden,
                                      .to = m->heads * m->head_dim});
    step_add_linear(
        s, (model_linear){
               "latent", WEIGHTS_LATENT_DOWN, s.tokens, m->hidden, kv_rank + turned, m->qkv_bias,
               .shares_input = s.layer->schemes[q_rank ? WEIGHTS_QUERY_DOWN : WEIGHTS_QUERY]});
    step_add_norm(s, "latent norm", s.tokens, kv_rank);
    add_rotation(s, "q", m->heads, turned);
    add_rotation(s, "k", 1, turned);
    /* The two halves of a row stand for the key and the value. */
    step_add(s, "append to the cache", "kv_append", "tokens: %lld, kv_heads: 1, dim: %lld, %s",
             s.tokens, (kv_rank + turned + 1) / 2, describe_pages(s, LATENT_PAGE_SIZE));
}

/* Servers keep the weights of these two products unquantised. */
static void add_latent_decode(model_step s) {
    const model *m = s.m;
    long long heads = m->heads, rank = m->latent.kv_rank;
    step_add(s, "q into the latent", "matmul", "batch: %lld, m: %lld, n: %lld, k: %lld", heads,
             s.batch, rank, (long long)m->latent.plain_dim);
    step_add(s, "attention", "mla_decode",
             "seqs: %lld, heads: %lld, dim: %lld, rope_dim: %lld, %s, max_pages: %lld%s, "
             "scale: %.9g",
             s.batch, heads, rank, (long long)m->rope.dim, describe_pages(s, LATENT_PAGE_SIZE),
             pages_of_sequence(s, LATENT_PAGE_SIZE), describe_lengths(s),
             m->score_scale > 0 ? m->score_scale : 1 / sqrt((double)m->head_dim));
    step_add(s, "values from the latent", "matmul", "batch: %lld, m: %lld, n: %lld, k: %lld", heads,
             s.batch, (long long)m->latent.value_dim, rank);
}

static void add_latent_prefill(model_step s) {
    const model_latent *latent = &s.m->latent;
    step_add_linear(s, (model_linear){"k and v", WEIGHTS_KEY_VALUE, s.tokens, latent->kv_rank,
                                      .to = s.m->heads * (latent->plain_dim + latent->value_dim)});
    add_contiguous(s, "attention", s.keys, describe_scores(s));
    add_contiguous(step_uncounted(s), "attention, plain", s.keys, "");
}

void step_add_attention(model_step s) {
    const model *m = s.m;
    long long value_dim = m->latent.kv_rank ? m->latent.value_dim : m->head_dim;
    if (m->latent.kv_rank) {
        add_latent_inputs(s);
        (s.is_decode ? add_latent_decode : add_latent_prefill)(s);
    } else {
        add_grouped_queries(s);
    }
    step_add_linear(s, (model_linear){"attention output", WEIGHTS_OUTPUT, s.tokens,
                                      m->heads * value_dim, m->hidden, .bias = m->output_bias});
}
