#include "harness/model/case.h"

#include "harness/model/case_files.h"

#include <inttypes.h>

enum { TENSOR_ALIGN = 256 };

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
    int param = op_param_index(c->op, name);
    if (param < 0)
        return unknown_param(c->op, name, err);
    op_param_kind kind = c->op->params[param].def->kind;
    if (kind == OP_DERIVED)
        return error_set(err, "%s follows from the other parameters and cannot be set", name);
    number n;
    if (!expr_constant(value, &n, err))
        return error_prefix(err, "%s=%s", name, value);
    int64_t integer = 0, least = kind == OP_SIZE;
    if (kind == OP_REAL_OPTION && !isfinite(number_value(n)))
        return error_set(err, "%s must be finite, not %s", name, value);
    if (kind != OP_REAL_OPTION && (!number_to_integer(n, &integer) || integer < least))
        return error_set(err, "%s must be a whole number of at least %d, not %s", name, (int)least,
                         value);
    if (kind != OP_REAL_OPTION && integer && integer < 1000 && string_ends_with(value, ".000"))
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

void case_variables(const test_case *c, const device_info *device, number *variables) {
    for (int i = 0; i < VARIABLE_COUNT; i++)
        variables[i] = i < OP_MAX_PARAMS ? c->params[i] : number_integer(0);
    variables_set_dtype(variables, c->dtype);
    if (device)
        variables_set_device(variables, device);
}

bool case_resolve(test_case *c, number *variables, tl_error *err) {
    case_variables(c, NULL, variables);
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

static bool check_given(const test_case *c, tl_error *err) {
    text missing = {0};
    for (int i = 0; i < c->op->param_count; i++) {
        if (c->op->sizes & ~c->given & PARAM_BIT(i)) {
            text_separate(&missing, ", ");
            text_append(&missing, op_variable_name(c->op, i));
        }
    }
    bool ok =
        !missing.length || error_set(err, "%s needs a value for %s", c->op->name, missing.data);
    text_free(&missing);
    return ok;
}

static bool check_constraints(const test_case *c, const number *variables, tl_error *err) {
    for (size_t i = 0; i < c->op->require.count; i++) {
        const expr *clause = c->op->require.items[i];
        number holds;
        if (!expr_eval(clause, variables, &holds, err))
            return false;
        if (number_value(holds) == 0) {
            text message = {0};
            text_printf(&message, "%s requires %s", c->op->name, clause->source);
            case_describe_files(c, &message);
            error_set(err, "%s", message.data);
            text_free(&message);
            return false;
        }
    }
    return true;
}

static bool bound_values(const tensor_spec *spec, const number *variables, tensor_shape *shape,
                         tl_error *err) {
    number low, high;
    if (!expr_eval(spec->low, variables, &low, err) ||
        !expr_eval(spec->high, variables, &high, err))
        return false;
    shape->low = number_value(low);
    shape->high = number_value(high);
    bool held = DTYPES[shape->dtype].is_float
                    ? isfinite(dtype_round(shape->dtype, MAX(-shape->low, shape->high)))
                    : dtype_round(shape->dtype, shape->low) == shape->low &&
                          dtype_round(shape->dtype, shape->high) == shape->high;
    return (held && shape->low <= shape->high) ||
           error_set(err, "the range of %s, %g to %g, is empty or does not fit %s", spec->def->name,
                     shape->low, shape->high, DTYPES[shape->dtype].name);
}

static bool shape_tensor(test_case *c, int index, const number *variables, tl_error *err) {
    const tensor_spec *spec = &c->op->tensors[index];
    tensor_shape *shape = &c->tensors[index];
    *shape = (tensor_shape){
        .dtype = spec->has_own_dtype ? spec->dtype : c->dtype, .rank = spec->rank, .count = 1};
    for (int d = 0; d < spec->rank; d++) {
        if (!expr_eval_integer(spec->dims[d], variables, 1, &shape->dims[d], err))
            return false;
        if (__builtin_mul_overflow(shape->count, shape->dims[d], &shape->count) ||
            shape->count > MOST_ELEMENTS)
            return error_set(err, "%s: the tensor %s would pass the limit of 2^40 elements",
                             c->op->name, spec->def->name);
    }
    size_t *total = index < c->op->input_count ? &c->input_bytes : &c->output_bytes;
    shape->bytes = (size_t)shape->count * DTYPES[shape->dtype].size;
    shape->offset = *total;
    *total += ROUND_UP(shape->bytes, TENSOR_ALIGN);
    c->elements += shape->count;
    c->bytes += (double)shape->bytes;
    return !spec->low || bound_values(spec, variables, shape, err);
}

static bool check_rows(const test_case *c, tl_error *err) {
    for (int i = c->op->input_count; i < c->op->tensor_count; i++)
        if (c->tensors[i].count % c->rows)
            return error_set(
                err, "%s: its rows, %" PRId64 ", do not divide the %" PRId64 " elements of %s",
                c->op->name, c->rows, c->tensors[i].count, c->op->tensors[i].def->name);
    return true;
}

/* Work can pass 64 bits, so it is counted in reals where integers fail. */
static bool eval_work(const expr *e, const number *variables, double *out, tl_error *err) {
    number reals[VARIABLE_COUNT], value;
    for (int i = 0; i < VARIABLE_COUNT; i++)
        reals[i] = number_real(number_value(variables[i]));
    if (!expr_eval(e, reals, &value, err) && !expr_eval(e, variables, &value, err))
        return false;
    *out = number_value(value);
    return true;
}

bool case_complete(test_case *c, tl_error *err) {
    const op_spec *op = c->op;
    number variables[VARIABLE_COUNT];
    if (!check_given(c, err) || !case_resolve(c, variables, err) ||
        !check_constraints(c, variables, err))
        return false;
    c->input_bytes = c->output_bytes = 0;
    c->elements = c->terms = 0;
    c->bytes = 0;
    for (int i = 0; i < op->tensor_count; i++)
        if (!shape_tensor(c, i, variables, err))
            return false;
    return eval_work(op->flops, variables, &c->flops, err) &&
           (!op->bytes || eval_work(op->bytes, variables, &c->bytes, err)) &&
           (!op->terms || expr_eval_integer(op->terms, variables, 0, &c->terms, err)) &&
           expr_eval_integer(op->rows, variables, 1, &c->rows, err) && check_rows(c, err) &&
           case_check_files(c, err);
}

unsigned case_changed_options(const test_case *c) {
    number variables[VARIABLE_COUNT], usual;
    unsigned changed = 0;
    tl_error ignored;
    case_variables(c, NULL, variables);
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
}

digest case_digest(const test_case *c) {
    const case_options *o = &c->options;
    text all = {0};
    text_printf(&all, "%s %d %d %" PRIu64 " %d %d %d %" PRId64 " %" PRId64 " %d %a %d %a ",
                c->op->name, c->dtype, c->pattern, c->seed, o->large, o->untimed, o->unaligned,
                o->launches, o->workers, o->has_error, o->tolerance.error, o->has_correlation,
                o->tolerance.correlation);
    case_format_params(c, ",", &all);
    for (int i = 0; i < c->op->input_count; i++)
        if (c->files[i])
            text_printf(&all, " %d:%s", i, digest_hex(c->files[i]->hash).hex);
    if (o->name)
        text_printf(&all, " named %s", o->name);
    digest sum = {0};
    digest_add(&sum, all.data, all.length);
    text_free(&all);
    return sum;
}

double case_cost(const test_case *c) {
    enum { PER_ELEMENT = 32 }; /* drawing, copying and comparing it */
    return c->flops + PER_ELEMENT * (double)c->elements;
}
