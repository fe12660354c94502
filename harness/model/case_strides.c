#include "harness/model/case_strides.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Like ops, the expressions that cases point to live as long as the process. */
static arena given_strides;
static pthread_mutex_t giving = PTHREAD_MUTEX_INITIALIZER;

static const char *after_opening(const char *name) {
    if (!string_starts_with(name, "stride"))
        return NULL;
    name += strlen("stride");
    name += strspn(name, " ");
    return *name == '(' ? name + 1 : NULL;
}

bool stride_is_meant(const char *name) {
    return after_opening(name) != NULL;
}

static bool find_tensor(const op_spec *op, const char *name, int *tensor, tl_error *err) {
    const char *names[MAX_TENSORS];
    for (int i = 0; i < op->tensor_count; i++)
        names[i] = op->tensors[i].def->name;
    return (*tensor = op_tensor_index(op, name)) >= 0 ||
           error_unknown_name(err, "tensor", name, names, (size_t)op->tensor_count);
}

bool stride_parse(const op_spec *op, const char *name, stride_id *out, tl_error *err) {
    char tensor[64], digits[8];
    int length = 0;
    const char *inside = after_opening(name);
    if (!inside || sscanf(inside, " %63[^, ] , %7[-0-9] )%n", tensor, digits, &length) != 2 ||
        !length || inside[length] || !digits[digits[0] == '-'] || strchr(digits + 1, '-'))
        return error_set(err,
                         "a stride names a tensor and a dimension, as in stride(%s, 0), not %s",
                         op->tensors[0].def->name, name);
    if (!find_tensor(op, tensor, &out->tensor, err))
        return false;
    const tensor_spec *spec = &op->tensors[out->tensor];
    int dim = (int)strtol(digits, NULL, 10);
    out->dim = dim < 0 ? dim + spec->rank : dim;
    return (out->dim >= 0 && out->dim < spec->rank) ||
           error_set(err, "%s is [%s], so it has no dimension %d: they count from 0", tensor,
                     spec->def->shape, dim);
}

stride_name stride_format(const op_spec *op, stride_id id) {
    stride_name name;
    snprintf(name.text, sizeof(name.text), "stride(%s,%d)", op->tensors[id.tensor].def->name,
             id.dim);
    return name;
}

static const expr *resolve(void *context, const char *name, tl_error *err) {
    const test_case *c = context;
    int variable = op_variable_index(c->op, name);
    if (variable >= 0 && variable < VARIABLE_SUBGROUP_SIZE)
        return expr_variable(&given_strides, variable);
    error_set(err, "'%s' is not a parameter of %s", name, c->op->name);
    return NULL;
}

bool case_set_stride(test_case *c, const char *name, const char *value, tl_error *err) {
    stride_id id = {0};
    if (!stride_parse(c->op, name, &id, err))
        return false;
    expr_names names = {.pool = &given_strides, .resolve = resolve, .context = c};
    pthread_mutex_lock(&giving);
    const expr *given = expr_parse(&names, value, NULL, err);
    pthread_mutex_unlock(&giving);
    c->stride_rules[id.tensor][id.dim] = (stride_rule){.given = given};
    return given || error_prefix(err, "%s=%s", name, value);
}

bool case_gives_strides(const test_case *c, int tensor) {
    for (int d = 0; d < OP_MAX_RANK; d++)
        if (c->stride_rules[tensor][d].given)
            return true;
    return false;
}

/* `room` is what the dimensions inside this one take. */
static bool follow_rule(const stride_rule *rule, int64_t room, const number *variables,
                        int64_t *stride, tl_error *err) {
    if (rule->given)
        return expr_eval_integer(rule->given, variables, 0, stride, err);
    *stride = rule->multiple ? ROUND_UP(room * rule->factor + rule->gap, rule->multiple) : room;
    return true;
}

static bool follow_rules(test_case *c, int tensor, const number *variables, tl_error *err) {
    tensor_shape *shape = &c->tensors[tensor];
    int64_t room = 1, extent = 0;
    for (int place = shape->rank; place-- > 0; room = MAX(room, extent)) {
        int d = place + c->stride_rules[tensor][place].swapped_with;
        if (!follow_rule(&c->stride_rules[tensor][d], room, variables, &shape->strides[d], err))
            return error_prefix(err, "%s", stride_format(c->op, (stride_id){tensor, d}).text);
        if (__builtin_mul_overflow(shape->strides[d], MAX(shape->dims[d], 1), &extent) ||
            extent > MOST_ELEMENTS)
            return error_set(err, "with its strides, %s would pass the limit of 2^40 elements",
                             c->op->tensors[tensor].def->name);
    }
    return true;
}

static bool lies_packed(const tensor_shape *shape) {
    int64_t packed = 1;
    for (int d = shape->rank; d-- > 0; packed *= shape->dims[d])
        if (shape->dims[d] > 1 && shape->strides[d] != packed)
            return !shape->count;
    return true;
}

static bool rows_fill_bytes(const tensor_shape *shape) {
    int last = shape->rank - 1, bits = DTYPES[shape->dtype].bits;
    bool fill = shape->strides[last] == 1 && shape->dims[last] * bits % 8 == 0;
    for (int d = 0; d < last; d++)
        fill &= shape->strides[d] * bits % 8 == 0;
    return fill || bits >= 8;
}

/* What is wrong with a tensor's strides, or NULL. */
static const char *find_fault(const test_case *c, int tensor) {
    if (!rows_fill_bytes(&c->tensors[tensor]))
        return "its elements share bytes, so each row must be packed and take whole bytes";
    strided layout = case_strided(c, tensor);
    if (strided_overlaps(&layout))
        return "its dimensions would overlap";
    if (case_distinct_share(c, tensor) == 1)
        return NULL;
    return c->op->outputs & TENSOR_BIT(tensor) ? "a tensor that is written cannot be broadcast"
           : c->files[tensor]                  ? "a tensor from a file cannot be broadcast"
                                               : NULL;
}

bool case_lay_out(test_case *c, int tensor, const number *variables, tl_error *err) {
    tensor_shape *shape = &c->tensors[tensor];
    if (!follow_rules(c, tensor, variables, err))
        return false;
    shape->is_strided = !lies_packed(shape);
    const char *fault = shape->is_strided ? find_fault(c, tensor) : NULL;
    if (!fault)
        return true;
    text both = {0};
    dims_format(shape->dims, shape->rank, &both);
    text_append(&both, " cannot have the strides ");
    dims_format(shape->strides, shape->rank, &both);
    error_set(err, "%s%s: %s", c->op->tensors[tensor].def->name, both.data, fault);
    text_free(&both);
    return false;
}

unsigned case_changed_strides(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    unsigned changed = 0;
    for (int d = 0; d < shape->rank; d++)
        if (shape->strides[d] != stride_usual(shape->rank, shape->dims, shape->strides, d))
            changed |= 1U << d;
    return changed;
}

void case_format_strides(const test_case *c, const char *separator, bool is_first, text *out) {
    for (int i = 0; i < c->op->tensor_count; i++) {
        for (unsigned left = case_changed_strides(c, i); left; left &= left - 1) {
            stride_id id = {i, __builtin_ctz(left)};
            text_printf(out, "%s%s=%" PRId64, is_first ? "" : separator,
                        stride_format(c->op, id).text, c->tensors[i].strides[id.dim]);
            is_first = false;
        }
    }
}

bool case_is_strided(const test_case *c) {
    for (int i = 0; i < c->op->tensor_count; i++)
        if (c->tensors[i].is_strided)
            return true;
    return false;
}

double case_distinct_share(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    double share = 1;
    for (int d = 0; d < shape->rank; d++)
        share /= shape->strides[d] ? 1 : (double)MAX(shape->dims[d], 1);
    return share;
}

strided case_strided(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    return strided_new(shape->rank, shape->dims, shape->strides, DTYPES[shape->dtype].bits);
}
