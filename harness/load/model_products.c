/* A model's products with weights, in the ops of the weights' format. */
#include "harness/load/model_step.h"

/* The most weights of one case of experts. Many devices have no larger buffer. */
static const double MOST_EXPERT_WEIGHTS = 0x1p30;

static long long divide_up(long long a, long long b) {
    return (a + b - 1) / b;
}

static long long group_or_all(int64_t group, long long all) {
    return group ? group : all;
}

static model_step for_each_copy(model_step s, const model_linear *l) {
    return step_times(s, MAX(l->copies, 1));
}

static const char *name_of(model_step s, const model_linear *l, const char *part) {
    return arena_format(&s.out->pool, "%s %s", l->what, part);
}

/* NULL also where the format's op cannot have this shape. */
static const weight_scheme *scheme_of(model_step s, const model_linear *l) {
    const weight_scheme *w = s.layer->schemes[l->role];
    if (!w || w->format == STORED_FP8 ||
        (w->format == STORED_INT4 ? l->from % 8 == 0 && w->group_k % 8 == 0 : l->from % 32 == 0))
        return w;
    step_leave_out(s, "quantised weights whose rows or groups fill no whole block: the cases use "
                      "the model's dtype");
    return NULL;
}

static void add_product(model_step s, const model_linear *l) {
    if (l->rows == 1)
        step_add(s, l->what, "matvec", "m: %lld, k: %lld", l->to, l->from);
    else
        step_add(s, l->what, "matmul", "m: %lld, n: %lld, k: %lld, trans_b: 1", l->rows, l->to,
                 l->from);
}

/* Only `dense` has a bias of its own. */
static void add_bias(model_step s, const model_linear *l) {
    if (l->bias)
        step_add(for_each_copy(s, l), name_of(s, l, "bias"), "add", "n: %lld", l->rows * l->to);
}

static void add_input_quantiser(model_step s, const model_linear *l, const weight_scheme *w) {
    text options = {0};
    if (w->format != STORED_FP8 || l->shares_input)
        return;
    if (w->group_k)
        text_printf(&options, ", group: %lld", (long long)w->group_k);
    if (!w->group_m)
        text_printf(&options, ", group_rows: %lld", l->rows);
    if (w->scale_ub > 0)
        text_printf(&options, ", scale_ub: %.9g", w->scale_ub);
    step_add(s, name_of(s, l, "input"), "quantize_fp8", "rows: %lld, cols: %lld%s%s%s", l->rows,
             l->from, text_string(&options), w->ue8m0 ? ", ue8m0: 1" : "",
             w->is_static ? ", fixed_scale: 0.003" : "");
    text_free(&options);
}

/* One row reads the blocks themselves, and more rows a copy in the dtype, as in llama.cpp. */
static void add_mxfp4_product(model_step s, const model_linear *l) {
    model_step blocks = s;
    blocks.has_own_dtype = true;
    if (l->rows == 1) {
        step_add(blocks, l->what, "matvec_mxfp4", "m: %lld, k: %lld", l->to, l->from);
        return;
    }
    step_add(blocks, name_of(s, l, "weights"), "dequantize_mxfp4", "n: %lld", l->to * l->from);
    add_product(s, l);
}

static void add_quantised_product(model_step s, const model_linear *l, const weight_scheme *w) {
    long long group = group_or_all(w->group_k, l->from);
    if (w->format == STORED_FP8)
        step_add(s, l->what, "matmul_fp8",
                 "m: %lld, n: %lld, k: %lld, group_m: %lld, group_n: %lld, group_k: %lld", l->rows,
                 l->to, l->from, group_or_all(w->group_m, l->rows), group_or_all(w->group_n, l->to),
                 group);
    else if (w->format == STORED_INT4)
        step_add(s, l->what, "matmul_w4",
                 "m: %lld, n: %lld, k: %lld, group: %lld, packing: %d%s%s%s", l->rows, l->to,
                 l->from, group, w->packing, w->symmetric ? ", symmetric: 1" : "",
                 w->zero_offset ? ", zero_offset: 1" : "", w->act_order ? ", act_order: 1" : "");
    else
        add_mxfp4_product(s, l);
}

void step_add_plain_linear(model_step s, model_linear l) {
    if (l.bias)
        step_add(for_each_copy(s, &l), l.what, "dense", "m: %lld, n: %lld, k: %lld", l.rows, l.to,
                 l.from);
    else
        add_product(for_each_copy(s, &l), &l);
}

void step_add_linear(model_step s, model_linear l) {
    const weight_scheme *w = scheme_of(s, &l);
    if (!w) {
        step_add_plain_linear(s, l);
        return;
    }
    add_input_quantiser(s, &l, w);
    add_quantised_product(for_each_copy(s, &l), &l, w);
    add_bias(s, &l);
}

/* Too many experts for one case are taken in parts, and those without a row are then left out. */
static void add_grouped_product(model_step s, const model_linear *l) {
    long long experts = s.m->experts.count, parts = 1;
    double each = (double)l->from * (double)l->to;
    if ((double)experts * each > MOST_EXPERT_WEIGHTS)
        experts = MIN(experts, l->rows);
    while (parts < experts && (double)divide_up(experts, parts) * each > MOST_EXPERT_WEIGHTS)
        parts = MIN(2 * parts, experts);
    s.more = "    pattern: positive\n"; /* which spreads the rows evenly */
    step_add(step_times(s, parts), l->what, "grouped_matmul",
             "m: %lld, n: %lld, k: %lld, experts: %lld", divide_up(l->rows, parts), l->to, l->from,
             divide_up(experts, parts));
}

/* Each expert that has rows gets as many as the next, or one more. */
static void add_each_expert(model_step s, model_linear l, const weight_scheme *w) {
    long long busy = MIN(s.m->experts.count, l.rows), with_more = l.rows % busy;
    l.rows /= busy;
    add_quantised_product(step_times(s, busy - with_more), &l, w);
    l.rows++;
    if (with_more)
        add_quantised_product(step_times(s, with_more), &l, w);
    step_leave_out(s, "one product for all of its quantised experts: the cases take them in turn");
}

void step_add_expert_linear(model_step s, model_linear l) {
    const weight_scheme *w = scheme_of(s, &l);
    if (w) {
        add_input_quantiser(s, &l, w);
        add_each_expert(for_each_copy(s, &l), l, w);
    } else {
        add_grouped_product(for_each_copy(s, &l), &l);
    }
    add_bias(s, &l);
}
