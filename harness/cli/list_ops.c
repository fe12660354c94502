/* list ops: the catalogue, or one op in full. */
#include "harness/cli/list.h"

#include "harness/model/tolerance.h"
#include "harness/report/layout.h"

#include <stdio.h>

static const char *const PARAM_KINDS[] = {[OP_SIZE] = "size",
                                          [OP_OPTION] = "option",
                                          [OP_REAL_OPTION] = "option",
                                          [OP_DERIVED] = "derived"};

static json_t *tensors_json(const op_spec *op, int first, int end) {
    json_t *all = json_array();
    for (const tensor_spec *t = op->tensors + first; t < op->tensors + end; t++)
        json_array_append_new(all, json_pack("{ss ss ss?}", "name", t->def->name, "shape",
                                             t->def->shape, "dtype", t->def->dtype));
    return all;
}

static json_t *params_json(const op_spec *op) {
    json_t *all = json_array();
    for (const op_param *p = op->def->params; p < op->def->params + op->param_count; p++)
        json_array_append_new(all, json_pack("{ss ss ss?}", "name", p->name, "kind",
                                             PARAM_KINDS[p->kind], "value", p->value));
    return all;
}

static json_t *patterns_json(unsigned set) {
    json_t *names = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(names, json_string(PATTERN_NAMES[__builtin_ctz(set)]));
    return names;
}

/* What the example case gets in each dtype, before the allowance for long sums. */
static json_t *tolerances_json(const op_spec *op) {
    json_t *all = json_object();
    tl_error ignored;
    for (unsigned left = op->dtypes; left; left &= left - 1) {
        test_case c = case_new(op, 1);
        c.dtype = (dtype)__builtin_ctz(left);
        if (!case_assign(&c, &op->example, ~0U, &ignored) || !case_complete(&c, &ignored))
            continue;
        tolerance t = tolerance_for(&c, op->input_count, NULL);
        json_object_set_new(all, DTYPES[c.dtype].name,
                            json_pack("{sb sf sf}", "exact", t.exact, "error",
                                      t.exact ? 0 : MAX(t.table, t.honest), "correlation",
                                      t.correlation));
    }
    return all;
}

static json_t *op_json(const op_spec *op) {
    const op_definition *def = op->def;
    return json_pack("{ss ss so so so so ss? so so so ss?}", "name", op->name, "summary",
                     def->summary, "inputs", tensors_json(op, 0, op->input_count), "outputs",
                     tensors_json(op, op->input_count, op->tensor_count), "params", params_json(op),
                     "dtypes", list_dtypes_json(op->dtypes), "require", def->require, "tolerances",
                     tolerances_json(op), "patterns", patterns_json(def->patterns),
                     "advisory_patterns", patterns_json(def->advisory_patterns), "example",
                     def->example);
}

json_t *list_gather_ops(options *o, const op_spec *only, tl_error *err) {
    (void)o, (void)err;
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    json_t *all = json_array();
    for (size_t i = 0; i < (only ? 1 : count); i++)
        json_array_append_new(all, op_json(only ? only : &ops[i]));
    return all;
}

static const char *format_tensors(arena *pool, const json_t *tensors, bool with_shapes) {
    text out = {0};
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        const char *type = json_get_text(tensor, "dtype");
        text_separate(&out, ", ");
        text_append(&out, json_get_text(tensor, "name"));
        if (with_shapes)
            text_printf(&out, "%s%s[%s]", *type ? " " : "", type, json_get_text(tensor, "shape"));
    }
    return text_finish(&out, pool);
}

static const char *format_params(arena *pool, const json_t *op, const char *kind) {
    const json_t *params = json_object_get(op, "params");
    text out = {0};
    for (size_t i = 0; i < json_array_size(params); i++) {
        const json_t *param = json_array_get(params, i);
        const char *value = json_get_text(param, "value");
        if (!string_equal(json_get_text(param, "kind"), kind))
            continue;
        text_separate(&out, ", ");
        text_printf(&out, "%s%s%s", json_get_text(param, "name"), *value ? "=" : "", value);
    }
    return text_finish(&out, pool);
}

static void print_field(const char *label, const char *value, text *out) {
    char padded[16];
    snprintf(padded, sizeof(padded), "  %-10s", label);
    if (*value)
        list_print_beside(padded, value, out);
}

static void print_tolerances(arena *pool, const json_t *op, text *out) {
    const char *type = NULL, *label = "tolerance";
    json_t *t = NULL;
    bool limited = false;
    json_object_foreach (json_object_get(op, "tolerances"), type, t) {
        const char *rule = json_get_flag(t, "exact")
                               ? "an exact match"
                               : arena_format(pool, "error under %s, correlation at least %g",
                                              format_error(json_get_number(t, "error")).text,
                                              json_get_number(t, "correlation"));
        print_field(label, arena_format(pool, "%s: %s", type, rule), out);
        label = "";
        limited |= !json_get_flag(t, "exact");
    }
    if (limited)
        print_field("", "at the example's sizes; longer sums and hard inputs may widen it", out);
}

static void print_in_full(arena *pool, const json_t *op, text *out) {
    layout_line(out, 0, "%s: %s", json_get_text(op, "name"), json_get_text(op, "summary"));
    print_field("inputs", format_tensors(pool, json_object_get(op, "inputs"), true), out);
    print_field("outputs", format_tensors(pool, json_object_get(op, "outputs"), true), out);
    print_field("sizes", format_params(pool, op, "size"), out);
    print_field("options", format_params(pool, op, "option"), out);
    print_field("derived", format_params(pool, op, "derived"), out);
    print_field("requires", json_get_text(op, "require"), out);
    print_field("dtypes", list_join(pool, json_object_get(op, "dtypes")), out);
    print_field("example", json_get_text(op, "example"), out);
    print_tolerances(pool, op, out);
    print_field("patterns", list_join(pool, json_object_get(op, "patterns")), out);
    print_field("advisory", list_join(pool, json_object_get(op, "advisory_patterns")), out);
}

static void print_briefly(arena *pool, const json_t *op, text *out) {
    enum { NAME_WIDTH = 22 };
    const char *choices = format_params(pool, op, "option");
    layout_line(out, 0, "%-*s%s -> %s  (%s)", NAME_WIDTH, json_get_text(op, "name"),
                format_tensors(pool, json_object_get(op, "inputs"), false),
                format_tensors(pool, json_object_get(op, "outputs"), false),
                list_join(pool, json_object_get(op, "dtypes")));
    layout_line(out, NAME_WIDTH, "%s%s%s", format_params(pool, op, "size"), *choices ? ", " : "",
                choices);
}

void list_print_ops(const json_t *items, bool in_full, text *out) {
    arena pool = {0};
    for (size_t i = 0; i < json_array_size(items); i++)
        (in_full ? print_in_full : print_briefly)(&pool, json_array_get(items, i), out);
    if (!in_full)
        layout_line(out, 0, "`tlbench list ops --op NAME` adds shapes, tolerances and patterns.");
    arena_free(&pool);
}
