/* Checking a case against its op's rules, and working out its shapes and its work. */
#include "harness/model/case.h"
#include "harness/model/case_files.h"
#include "harness/model/case_strides.h"

#include <inttypes.h>

enum { TENSOR_ALIGN = 256 };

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
    bool is_float = DTYPES[shape->dtype].is_float;
    bool held =
        dtype_reaches(shape->dtype, shape->low) && dtype_reaches(shape->dtype, shape->high) &&
        (is_float || (floor(shape->low) == shape->low && floor(shape->high) == shape->high));
    if (held && !is_float && MAX(-shape->low, shape->high) >= LEAST_INEXACT_INTEGER &&
        shape->high - shape->low < LEAST_INEXACT_INTEGER)
        return error_set(err, "the range of %s lies beyond 2^53, so it must be at least that wide",
                         spec->def->name);
    return (held && shape->low <= shape->high) ||
           error_set(err, "the range of %s, %g to %g, is empty or does not fit %s", spec->def->name,
                     shape->low, shape->high, DTYPES[shape->dtype].name);
}

/* Counts a tensor among the inputs or the outputs, and returns its offset there. */
static size_t append_tensor(test_case *c, int index, size_t *total) {
    const tensor_shape *shape = &c->tensors[index];
    size_t offset = *total;
    *total += ROUND_UP(MAX(shape->bytes, 1), TENSOR_ALIGN);
    c->elements += c->op->tensors[index].def->extra ? 0 : shape->count;
    c->bytes += c->op->tensors[index].def->optional ? 0 : (double)shape->bytes;
    return offset;
}

static bool shape_tensor(test_case *c, int index, const number *variables, tl_error *err) {
    const tensor_spec *spec = &c->op->tensors[index];
    tensor_shape *shape = &c->tensors[index];
    *shape = (tensor_shape){.role = spec->role,
                            .dtype = tensor_type(c->op, &c->types, c->dtype, index),
                            .rank = spec->rank,
                            .count = 1};
    for (int d = 0; d < spec->rank; d++) {
        if (!expr_eval_integer(spec->dims[d], variables, 0, &shape->dims[d], err))
            return false;
        if (__builtin_mul_overflow(shape->count, shape->dims[d], &shape->count) ||
            shape->count > MOST_ELEMENTS)
            return error_set(err, "%s: the tensor %s would pass the limit of 2^40 elements",
                             c->op->name, spec->def->name);
    }
    if (dtype_shares_bytes(shape->dtype) && shape->dims[spec->rank - 1] % 2)
        return error_set(err, "%s is %s, two to a byte, so it requires %s", spec->def->name,
                         DTYPES[shape->dtype].name, spec->has_even_rows->source);
    shape->bytes = dtype_bytes(shape->dtype, shape->count);
    if (c->op->inputs & TENSOR_BIT(index))
        shape->input_offset = append_tensor(c, index, &c->input_bytes);
    if (c->op->outputs & TENSOR_BIT(index))
        shape->output_offset = append_tensor(c, index, &c->output_bytes);
    return case_lay_out(c, index, variables, err) &&
           (!spec->low || !shape->count || bound_values(spec, variables, shape, err));
}

static bool check_rows(const test_case *c, tl_error *err) {
    FOR_EACH_TENSOR (i, c->op->outputs)
        if (c->rows ? c->tensors[i].count % c->rows : c->tensors[i].count)
            return error_set(
                err, "%s: its rows, %" PRId64 ", do not divide the %" PRId64 " elements of %s",
                c->op->name, c->rows, c->tensors[i].count, c->op->tensors[i].def->name);
    return true;
}

/* Work can pass 64 bits, so it is counted in reals where integers fail. */
static bool eval_work(const expr *e, const number *variables, double *out, tl_error *err) {
    number reals[VARIABLE_COUNT], value;
    for (int i = 0; i < VARIABLE_STRIDES; i++)
        reals[i] = number_real(number_value(variables[i]));
    if (!expr_eval(e, reals, &value, err) && !expr_eval(e, variables, &value, err))
        return false;
    *out = number_value(value);
    return true;
}

/* Of all tensors, if they had the op's own types. */
static double usual_bytes(const test_case *c) {
    size_t bytes = 0;
    for (int i = 0; i < c->op->tensor_count; i++)
        if (!c->op->tensors[i].def->optional)
            bytes += dtype_bytes(tensor_type(c->op, &(tensor_types){0}, c->dtype, i),
                                 c->tensors[i].count);
    return (double)MAX(bytes, 1);
}

/* A broadcast tensor's repeats need not be read. */
static bool count_bytes(test_case *c, const number *variables, tl_error *err) {
    double each_once = c->bytes;
    if (c->op->bytes && !eval_work(c->op->bytes, variables, &c->bytes, err))
        return false;
    if (c->op->bytes && c->retyped) /* the op's formula knows only its own */
        c->bytes *= each_once / usual_bytes(c);
    double repeats = 0;
    FOR_EACH_TENSOR (i, c->op->inputs)
        repeats += (double)c->tensors[i].bytes * (1 - case_distinct_share(c, i));
    c->bytes = repeats < c->bytes ? c->bytes - repeats : c->bytes;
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
    c->retyped = tensor_types_differ(op, &c->types, NULL, c->dtype);
    return eval_work(op->flops, variables, &c->flops, err) && count_bytes(c, variables, err) &&
           (!op->terms || expr_eval_integer(op->terms, variables, 0, &c->terms, err)) &&
           expr_eval_integer(op->rows, variables, 0, &c->rows, err) && check_rows(c, err) &&
           case_check_files(c, err);
}
