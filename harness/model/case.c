#include "harness/model/case.h"

#include "harness/model/case_strides.h"

#include <inttypes.h>

test_case case_new(const op_spec *op, uint64_t seed) {
    return (test_case){.op = op,
                       .dtype = op->default_dtype,
                       .pattern = (op_pattern)__builtin_ctz(op->def->patterns),
                       .seed = seed};
}

static number typed(const test_case *c, int param, number value) {
    bool is_real = c->op->params[param].def->kind == OP_REAL_OPTION;
    return is_real ? number_real(number_value(value)) : value;
}

void case_set(test_case *c, int param, number value) {
    c->params[param] = typed(c, param, value);
    c->given |= PARAM_BIT(param);
}

static bool unknown_param(const op_spec *op, const char *name, tl_error *err) {
    const char *names[OP_MAX_PARAMS];
    for (int i = 0; i < op->param_count; i++)
        names[i] = op_variable_name(op, i);
    error_unknown_name(err, "parameter", name, names, (size_t)op->param_count);
    return error_prefix(err, "%s", op->name);
}

bool case_set_text(test_case *c, const char *name, const char *value, tl_error *err) {
    if (stride_is_meant(name))
        return case_set_stride(c, name, value, err);
    int param = op_param_index(c->op, name);
    if (param < 0)
        return unknown_param(c->op, name, err);
    op_param_kind kind = c->op->params[param].def->kind;
    if (kind == OP_DERIVED)
        return error_set(err, "%s follows from the other parameters and cannot be set", name);
    number n;
    if (!expr_constant(value, &n, err))
        return error_prefix(err, "%s=%s", name, value);
    int64_t integer = 0;
    if (kind == OP_REAL_OPTION && !isfinite(number_value(n)))
        return error_set(err, "%s must be finite, not %s", name, value);
    bool is_signed = c->op->params[param].def->is_signed;
    if (kind != OP_REAL_OPTION && (!number_to_integer(n, &integer) || (integer < 0 && !is_signed)))
        return error_set(err, "%s must be a whole number%s, not %s", name,
                         is_signed ? "" : " of at least 0", value);
    if (kind != OP_REAL_OPTION && integer > 0 && integer < 1000 && string_ends_with(value, ".000"))
        return error_set(err, "%s=%s could be %d or %d000: write it without the point", name, value,
                         (int)integer, (int)integer);
    case_set(c, param, kind == OP_REAL_OPTION ? n : number_integer(integer));
    return true;
}

bool case_assign(test_case *c, const assignments *list, unsigned allowed, tl_error *err) {
    number variables[VARIABLE_COUNT], value;
    for (int i = 0; i < list->count; i++) {
        if (!(allowed & PARAM_BIT(list->params[i])))
            continue;
        /* A derived value may be undefined while the case is half made; then it is not read. */
        case_resolve(c, variables, err);
        if (!expr_eval(list->values[i], variables, &value, err))
            return false;
        case_set(c, list->params[i], value);
    }
    if (list->pattern >= 0)
        c->pattern = (op_pattern)list->pattern;
    return true;
}

static void set_own_variables(const test_case *c, number *variables) {
    for (int i = 0; i < VARIABLE_STRIDES; i++)
        variables[i] = i < OP_MAX_PARAMS ? c->params[i] : number_integer(0);
    variables_set_dtype(variables, c->dtype);
}

void case_variables(const test_case *c, const device_info *device, number *variables) {
    set_own_variables(c, variables);
    for (int i = VARIABLE_STRIDES; i < VARIABLE_COUNT; i++) {
        stride_id id = stride_of_variable(i);
        variables[i] = number_integer(c->tensors[id.tensor].strides[id.dim]);
    }
    if (device)
        variables_set_device(variables, device);
}

bool case_resolve(test_case *c, number *variables, tl_error *err) {
    set_own_variables(c, variables);
    for (int i = 0; i < c->op->param_count; i++) {
        const expr *value = c->op->params[i].value;
        if (!value || c->given & PARAM_BIT(i))
            continue;
        number n;
        if (!expr_eval(value, variables, &n, err))
            return false;
        variables[i] = c->params[i] = typed(c, i, n);
    }
    return true;
}

unsigned case_changed_options(const test_case *c) {
    number variables[VARIABLE_COUNT], usual;
    unsigned changed = 0;
    tl_error ignored;
    set_own_variables(c, variables);
    for (int i = 0; i < c->op->param_count; i++) {
        if (c->op->options & c->given & PARAM_BIT(i) &&
            (!expr_eval(c->op->params[i].value, variables, &usual, &ignored) ||
             number_value(usual) != number_value(c->params[i])))
            changed |= PARAM_BIT(i);
    }
    return changed;
}

void case_format_params(const test_case *c, const char *separator, text *out) {
    unsigned shown = c->op->sizes | case_changed_options(c);
    for (int i = 0; i < c->op->param_count; i++) {
        if (!(shown & PARAM_BIT(i)))
            continue;
        text_printf(out, "%s=", op_variable_name(c->op, i));
        number_format(c->params[i], out);
        if (shown >> (i + 1))
            text_append(out, separator);
    }
    case_format_strides(c, separator, !shown, out);
}

digest case_digest(const test_case *c) {
    const case_options *o = &c->options;
    text all = {0};
    text_printf(&all, "%s %d %d %" PRIu64 " %d %d %d %" PRId64 " %" PRId64 " %d %a %d %a ",
                c->op->name, c->dtype, c->pattern, c->seed, o->large, o->untimed, o->unaligned,
                o->launches, o->workers, o->has_error, o->tolerance.error, o->has_correlation,
                o->tolerance.correlation);
    case_format_params(c, ",", &all);
    tensor_types_format(c->op, &c->types, c->dtype, &all);
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i])
            text_printf(&all, " %d:%s", i, digest_hex(c->files[i]->hash).hex);
    text_append(&all, o->ends ? " ends" : "");
    if (o->name)
        text_printf(&all, " named %s", o->name);
    digest sum = {0};
    digest_add(&sum, all.data, all.length);
    text_free(&all);
    return sum;
}

bool case_has_output(const test_case *c) {
    FOR_EACH_TENSOR (i, c->op->outputs)
        if (c->tensors[i].count)
            return true;
    return false;
}

bool case_is_timed(const test_case *c) {
    for (unsigned left = c->op->sizes; left; left &= left - 1)
        if (!c->params[__builtin_ctz(left)].integer)
            return false;
    return !c->options.untimed && case_has_output(c);
}

double case_cost(const test_case *c) {
    enum { PER_ELEMENT = 32 }; /* drawing, copying and comparing it */
    return c->flops + PER_ELEMENT * (double)c->elements;
}

double case_guess_steps(const test_case *c, double threads) {
    return threads + c->flops / 64 + (double)c->elements / 8;
}
