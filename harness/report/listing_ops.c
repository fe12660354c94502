#include "harness/report/listing_ops.h"

#include "harness/report/layout.h"

#include <stdio.h>

static const char *const PARAM_KINDS[] = {[OP_SIZE] = "size",
                                          [OP_OPTION] = "option",
                                          [OP_REAL_OPTION] = "option",
                                          [OP_DERIVED] = "derived"};

json_t *listing_dtypes_json(unsigned set) {
    json_t *names = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(names, json_string(DTYPES[__builtin_ctz(set)].name));
    return names;
}

const char *listing_dtypes_text(arena *pool, unsigned set) {
    text names = {0};
    dtypes_format(set, &names);
    return text_finish(&names, pool);
}

/* `listed` is the op's inputs or its outputs. An updated tensor is described among the inputs. */
static const op_tensor *tensor_at(const op_spec *op, const op_tensor *listed, int place) {
    if (place == OP_MAX_TENSORS || !listed[place].name)
        return NULL;
    return op->tensors[op_tensor_index(op, listed[place].name)].def;
}

static json_t *tensors_json(const op_spec *op, const op_tensor *listed) {
    json_t *all = json_array();
    const op_tensor *t = NULL;
    for (int i = 0; (t = tensor_at(op, listed, i)); i++)
        json_array_append_new(all, json_pack("{ss ss ss? sb}", "name", t->name, "shape", t->shape,
                                             "dtype", t->dtype, "optional", t->optional));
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

static double error_limit(const tolerance *t) {
    return t->exact ? 0 : MAX(t->table, t->honest);
}

static json_t *tolerances_json(const listed_op *listed) {
    json_t *all = json_object();
    for (unsigned left = listed->example_dtypes; left; left &= left - 1) {
        const tolerance *t = &listed->tolerances[__builtin_ctz(left)];
        json_object_set_new(all, DTYPES[__builtin_ctz(left)].name,
                            json_pack("{sb sf sf}", "exact", t->exact, "error", error_limit(t),
                                      "correlation", t->correlation));
    }
    return all;
}

json_t *listing_op_json(const listed_op *listed) {
    const op_spec *op = listed->op;
    const op_definition *def = op->def;
    return json_pack(
        "{ss ss so so so so ss? so so so ss?}", "name", op->name, "summary", def->summary, "inputs",
        tensors_json(op, op->def->inputs), "outputs", tensors_json(op, op->def->outputs), "params",
        params_json(op), "dtypes", listing_dtypes_json(op->dtypes), "require", def->require,
        "tolerances", tolerances_json(listed), "patterns", patterns_json(def->patterns),
        "advisory_patterns", patterns_json(def->advisory_patterns), "example", def->example);
}

static const char *format_tensors(arena *pool, const op_spec *op, const op_tensor *listed,
                                  bool with_shapes) {
    text out = {0};
    const op_tensor *tensor = NULL;
    for (int i = 0; (tensor = tensor_at(op, listed, i)); i++) {
        text_separate(&out, ", ");
        text_append(&out, tensor->name);
        if (with_shapes && tensor->dtype)
            text_printf(&out, " %s", tensor->dtype);
        if (with_shapes)
            text_printf(&out, "[%s]", tensor->shape);
        text_append(&out, tensor->optional ? " (optional)" : "");
    }
    return text_finish(&out, pool);
}

static const char *format_params(arena *pool, const op_spec *op, unsigned params) {
    text out = {0};
    for (int i = 0; i < op->param_count; i++) {
        const op_param *param = &op->def->params[i];
        if (!(params & PARAM_BIT(i)))
            continue;
        text_separate(&out, ", ");
        text_append(&out, param->name);
        if (param->value && *param->value)
            text_printf(&out, "=%s", param->value);
    }
    return text_finish(&out, pool);
}

static const char *format_patterns(arena *pool, unsigned set) {
    text names = {0};
    patterns_format(set, &names);
    return text_finish(&names, pool);
}

static void print_field(const char *label, const char *value, text *out) {
    char padded[16];
    snprintf(padded, sizeof(padded), "  %-10s", label);
    if (value && *value)
        layout_beside(out, padded, value);
}

static void print_tolerances(arena *pool, const listed_op *listed, text *out) {
    const char *label = "tolerance";
    bool limited = false;
    for (unsigned left = listed->example_dtypes; left; left &= left - 1) {
        const tolerance *t = &listed->tolerances[__builtin_ctz(left)];
        const char *rule = t->exact
                               ? "an exact match"
                               : arena_format(pool, "error under %s, correlation at least %g",
                                              format_error(error_limit(t)).text, t->correlation);
        print_field(label, arena_format(pool, "%s: %s", DTYPES[__builtin_ctz(left)].name, rule),
                    out);
        label = "";
        limited |= !t->exact;
    }
    if (limited)
        print_field("", "at the example's sizes; longer sums and hard inputs may widen it", out);
}

static void print_in_full(arena *pool, const listed_op *listed, text *out) {
    const op_spec *op = listed->op;
    layout_line(out, 0, "%s: %s", op->name, op->def->summary);
    print_field("inputs", format_tensors(pool, op, op->def->inputs, true), out);
    print_field("outputs", format_tensors(pool, op, op->def->outputs, true), out);
    print_field("sizes", format_params(pool, op, op->sizes), out);
    print_field("options", format_params(pool, op, op->options), out);
    print_field("derived", format_params(pool, op, ~(op->sizes | op->options)), out);
    print_field("requires", op->def->require, out);
    print_field("dtypes", listing_dtypes_text(pool, op->dtypes), out);
    print_field("example", op->def->example, out);
    print_tolerances(pool, listed, out);
    print_field("patterns", format_patterns(pool, op->def->patterns), out);
    print_field("advisory", format_patterns(pool, op->def->advisory_patterns), out);
}

static void print_briefly(arena *pool, const listed_op *listed, text *out) {
    enum { NAME_WIDTH = 22 };
    const op_spec *op = listed->op;
    layout_line(out, 0, "%-*s%s -> %s  (%s)", NAME_WIDTH, op->name,
                format_tensors(pool, op, op->def->inputs, false),
                format_tensors(pool, op, op->def->outputs, false),
                listing_dtypes_text(pool, op->dtypes));
    layout_line(out, NAME_WIDTH, "%s%s%s", format_params(pool, op, op->sizes),
                op->options ? ", " : "", format_params(pool, op, op->options));
}

void listing_print_ops(const listing *list, bool in_full, text *out) {
    arena pool = {0};
    for (size_t i = 0; i < list->count; i++)
        (in_full ? print_in_full : print_briefly)(&pool, &list->ops[i], out);
    if (!in_full)
        layout_line(out, 0, "`tlbench list ops --op NAME` adds shapes, tolerances and patterns.");
    arena_free(&pool);
}
