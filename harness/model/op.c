#include "harness/model/op.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

double *op_alloc(int64_t count) {
    return xcalloc((size_t)count, sizeof(double));
}

const char *const PATTERN_NAMES[PATTERN_COUNT] = {
    "signed",    "positive", "normal", "exact", "peaked", "outliers",
    "shifted",   "large",    "tiny",   "zeros", "masked", "masked_rows",
    "saturated", "huge",     "inf",    "nan",   "ties",
};

static const char *const SHARED_VARIABLE_NAMES[VARIABLE_COUNT - OP_MAX_PARAMS] = {
    "dtype_size",    "is_f32",           "is_f16",     "is_bf16",      "is_f64",     NULL,
    "subgroup_size", "compute_units",    "max_shared", "max_local",    "max_groups", "has_f16",
    "has_f64",       "has_matrix_units", "cuda_arch",  "cuda_version",
};

int op_param_index(const op_spec *op, const char *name) {
    int variable = op_variable_index(op, name);
    return variable < OP_MAX_PARAMS ? variable : -1;
}

int op_tensor_index(const op_spec *op, const char *name) {
    for (int i = 0; i < op->tensor_count; i++)
        if (string_equal(op->tensors[i].def->name, name))
            return i;
    return -1;
}

const char *op_variable_name(const op_spec *op, int variable) {
    return variable < OP_MAX_PARAMS ? op->def->params[variable].name
                                    : SHARED_VARIABLE_NAMES[variable - OP_MAX_PARAMS];
}

int op_variable_index(const op_spec *op, const char *name) {
    for (int variable = 0; variable < VARIABLE_STRIDES; variable++)
        if (string_equal(op_variable_name(op, variable), name))
            return variable;
    return -1;
}

bool op_parse_dtype(const op_spec *op, const char *name, dtype *out, tl_error *err) {
    if (!dtype_parse(name, out, err))
        return false;
    if (op->dtypes & 1U << *out)
        return true;
    text known = {0};
    dtypes_format(op->dtypes, &known);
    error_set(err, "%s has no dtype %s; it has %s", op->name, DTYPES[*out].name,
              text_string(&known));
    text_free(&known);
    return false;
}

bool pattern_parse(const char *name, op_pattern *out, tl_error *err) {
    for (int i = 0; i < PATTERN_COUNT; i++) {
        if (strcasecmp(name, PATTERN_NAMES[i]) == 0) {
            *out = (op_pattern)i;
            return true;
        }
    }
    return error_unknown_name(err, "pattern", name, PATTERN_NAMES, PATTERN_COUNT);
}

void dtypes_format(unsigned set, text *out) {
    for (int i = 0; i < DTYPE_COUNT; i++)
        if (set >> i & 1)
            text_printf(out, "%s%s", DTYPES[i].name, set >> (i + 1) ? ", " : "");
}

void patterns_format(unsigned set, text *out) {
    for (int i = 0; i < PATTERN_COUNT; i++)
        if (set >> i & 1)
            text_printf(out, "%s%s", PATTERN_NAMES[i], set >> (i + 1) ? ", " : "");
}

void variables_set_dtype(number *variables, dtype type) {
    variables[VARIABLE_DTYPE_SIZE] = dtype_shares_bytes(type)
                                         ? number_real(DTYPES[type].bits / 8.0)
                                         : number_integer((int64_t)DTYPES[type].size);
    variables[VARIABLE_IS_F32] = number_integer(type == DTYPE_F32);
    variables[VARIABLE_IS_F16] = number_integer(type == DTYPE_F16);
    variables[VARIABLE_IS_BF16] = number_integer(type == DTYPE_BF16);
    variables[VARIABLE_IS_F64] = number_integer(type == DTYPE_F64);
}

void variables_set_device(number *variables, const device_info *device) {
    const int64_t *groups = device->max_groups;
    variables[VARIABLE_SUBGROUP_SIZE] = number_integer(device->subgroup_size);
    variables[VARIABLE_COMPUTE_UNITS] = number_integer(device->compute_units);
    variables[VARIABLE_MAX_SHARED] = number_integer(device->max_shared);
    variables[VARIABLE_MAX_LOCAL] = number_integer(device->max_local);
    variables[VARIABLE_MAX_GROUPS] = number_integer(MIN(groups[0], INT32_MAX));
    variables[VARIABLE_HAS_F16] = number_integer(device->has_f16);
    variables[VARIABLE_HAS_F64] = number_integer(device->has_f64);
    variables[VARIABLE_HAS_MATRIX_UNITS] = number_integer(device->has_matrix_units);
    variables[VARIABLE_CUDA_VERSION] = number_integer(device->cuda_version);
    variables[VARIABLE_CUDA_ARCH] = number_integer(
        string_starts_with(device->arch, "sm_") ? strtol(device->arch + strlen("sm_"), NULL, 10)
                                                : 0);
}
