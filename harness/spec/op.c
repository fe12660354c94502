#include "harness/spec/op.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

extern const op_definition *const OP_DEFINITIONS[];

const char *const PATTERN_NAMES[PATTERN_COUNT] = {
    "signed", "positive", "normal", "exact",       "peaked",    "outliers", "shifted", "large",
    "tiny",   "zeros",    "masked", "masked_rows", "saturated", "huge",     "inf",     "nan",
};

static const char *const SHARED_SLOT_NAMES[SLOT_COUNT - OP_MAX_PARAMS] = {
    "dtype_size", "is_f32",    "is_f16",     "is_bf16", "is_f64",  "subgroup_size", "compute_units",
    "max_shared", "max_local", "max_groups", "has_f16", "has_f64", "cuda_arch",
};

static struct {
    arena pool;
    op_spec *ops;
    size_t count;
} catalogue;

int op_param_index(const op_spec *op, const char *name) {
    int slot = op_slot_index(op, name);
    return slot < OP_MAX_PARAMS ? slot : -1;
}

int op_tensor_index(const op_spec *op, const char *name) {
    for (int i = 0; i < op->tensor_count; i++)
        if (string_equal(op->tensors[i].def->name, name))
            return i;
    return -1;
}

const char *op_slot_name(const op_spec *op, int slot) {
    return slot < OP_MAX_PARAMS ? op->def->params[slot].name
                                : SHARED_SLOT_NAMES[slot - OP_MAX_PARAMS];
}

int op_slot_index(const op_spec *op, const char *name) {
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (string_equal(op_slot_name(op, slot), name))
            return slot;
    return -1;
}

/* A definition is part of the program, so a mistake in it ends the program. */
_Noreturn static void reject(const op_spec *op, const char *problem, const char *detail) {
    fprintf(stderr, "tlbench: the op %s is ill defined: %s%s\n", op->name, problem, detail);
    _exit(3);
}

static const expr *resolve(void *context, const char *name, tl_error *err) {
    int slot = op_slot_index(context, name);
    if (slot >= 0 && slot < SLOT_SUBGROUP_SIZE)
        return expr_slot(&catalogue.pool, slot);
    error_set(err, "unknown name '%s'", name);
    return NULL;
}

static const expr *parse(op_spec *op, const char *source) {
    if (!source)
        return NULL;
    tl_error err;
    expr_names names = {.pool = &catalogue.pool, .resolve = resolve, .context = op};
    const expr *e = expr_parse(&names, source, op->name, &err);
    if (!e)
        reject(op, err.message, "");
    return e;
}

static string_list split(const char *source, char separator) {
    string_list pieces = {0};
    if (source)
        string_split(&catalogue.pool, source, separator, &pieces);
    pieces.count -= pieces.count && !*pieces.items[pieces.count - 1];
    return pieces;
}

static assignments parse_assignments(op_spec *op, const char *source) {
    assignments out = {.pattern = -1};
    string_list pieces = split(source, ',');
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i], *equals = strchr(piece, '=');
        if (!equals || out.count == OP_MAX_PARAMS)
            reject(op, "not an assignment: ", piece);
        const char *name = string_trim(&catalogue.pool, piece, (size_t)(equals - piece));
        const char *value = string_trim(&catalogue.pool, equals + 1, strlen(equals + 1));
        op_pattern pattern = PATTERN_SIGNED;
        tl_error err;
        if (string_equal(name, "pattern") && pattern_parse(value, &pattern, &err)) {
            out.pattern = (int)pattern;
            continue;
        }
        if ((out.params[out.count] = op_param_index(op, name)) < 0)
            reject(op, "cannot assign ", piece);
        out.values[out.count++] = parse(op, value);
    }
    free(pieces.items);
    return out;
}

static assignments_list parse_trials(op_spec *op, const char *source) {
    assignments_list out = {0};
    string_list pieces = split(source, ';');
    for (size_t i = 0; i < pieces.count; i++)
        ARRAY_PUSH(&out, parse_assignments(op, pieces.items[i]));
    free(pieces.items);
    return out;
}

static void add_param(op_spec *op, const op_param *def) {
    int index = op->param_count++;
    param_spec *param = &op->params[index];
    *param = (param_spec){
        .def = def, .value = parse(op, def->value), .trials = parse_trials(op, def->trials)};
    if (def->kind != OP_SIZE && !param->value)
        reject(op, "no value for ", def->name);
    if (def->kind != OP_DERIVED)
        *(def->kind == OP_SIZE ? &op->sizes : &op->options) |= PARAM_BIT(index);
    string_list sizes = split(def->model_sizes, ',');
    for (size_t i = 0; i < sizes.count; i++)
        ARRAY_PUSH(&param->model_sizes, strtoll(sizes.items[i], NULL, 10));
    free(sizes.items);
}

static void add_tensors(op_spec *op, const op_tensor *defs) {
    for (const op_tensor *def = defs; def < defs + OP_MAX_TENSORS && def->name; def++) {
        tensor_spec *tensor = &op->tensors[op->tensor_count++];
        string_list dims = split(def->shape, ',');
        tl_error err;
        if (dims.count < 1 || dims.count > OP_MAX_RANK)
            reject(op, "bad shape for ", def->name);
        *tensor = (tensor_spec){.def = def, .rank = (int)dims.count, .has_own_dtype = def->dtype};
        for (size_t i = 0; i < dims.count; i++)
            tensor->dims[i] = parse(op, dims.items[i]);
        if (def->dtype && !dtype_parse(def->dtype, &tensor->dtype, &err))
            reject(op, err.message, "");
        free(dims.items);
    }
}

static void add_dtypes(op_spec *op) {
    string_list names = split(op->def->dtypes, ',');
    for (size_t i = names.count; i-- > 0;) {
        tl_error err;
        if (!dtype_parse(names.items[i], &op->default_dtype, &err))
            reject(op, err.message, "");
        op->dtypes |= 1U << op->default_dtype;
    }
    free(names.items);
}

static void load(op_spec *op, const op_definition *def) {
    *op = (op_spec){.def = def, .name = def->name};
    if (!def->dtypes || !def->flops || !def->rows || !def->compute || !def->example)
        reject(op, "dtypes, flops, rows, compute and example are required", "");
    add_dtypes(op);
    while (op->param_count < OP_MAX_PARAMS && def->params[op->param_count].name)
        add_param(op, &def->params[op->param_count]);
    add_tensors(op, def->inputs);
    op->input_count = op->tensor_count;
    add_tensors(op, def->outputs);
    expr_clauses(parse(op, def->require), &op->require);
    op->flops = parse(op, def->flops);
    op->bytes = parse(op, def->bytes);
    op->terms = parse(op, def->terms);
    op->rows = parse(op, def->rows);
    op->edge_cases = parse_trials(op, def->edge_cases);
    op->example = parse_assignments(op, def->example);
}

static void load_catalogue(void) {
    while (OP_DEFINITIONS[catalogue.count])
        catalogue.count++;
    catalogue.ops = arena_alloc(&catalogue.pool, catalogue.count, sizeof(op_spec));
    for (size_t i = 0; i < catalogue.count; i++)
        load(&catalogue.ops[i], OP_DEFINITIONS[i]);
}

const op_spec *op_catalogue(size_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_catalogue);
    *count = catalogue.count;
    return catalogue.ops;
}

const op_spec *op_find(const char *name, tl_error *err) {
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    for (size_t i = 0; i < count; i++)
        if (string_equal(ops[i].name, name))
            return &ops[i];
    string_list names = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&names, ops[i].name);
    error_unknown_name(err, "op", name, names.items, names.count);
    free(names.items);
    return NULL;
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

void slots_set_dtype(number *slots, dtype type) {
    slots[SLOT_DTYPE_SIZE] = number_integer((int64_t)DTYPES[type].size);
    slots[SLOT_IS_F32] = number_integer(type == DTYPE_F32);
    slots[SLOT_IS_F16] = number_integer(type == DTYPE_F16);
    slots[SLOT_IS_BF16] = number_integer(type == DTYPE_BF16);
    slots[SLOT_IS_F64] = number_integer(type == DTYPE_F64);
}

void slots_set_device(number *slots, const device_info *device) {
    const int64_t *groups = device->max_groups;
    slots[SLOT_SUBGROUP_SIZE] = number_integer(device->subgroup_size);
    slots[SLOT_COMPUTE_UNITS] = number_integer(device->compute_units);
    slots[SLOT_MAX_SHARED] = number_integer(device->max_shared);
    slots[SLOT_MAX_LOCAL] = number_integer(device->max_local);
    slots[SLOT_MAX_GROUPS] = number_integer(MIN(groups[0], INT32_MAX));
    slots[SLOT_HAS_F16] = number_integer(device->has_f16);
    slots[SLOT_HAS_F64] = number_integer(device->has_f64);
    slots[SLOT_CUDA_ARCH] = number_integer(string_starts_with(device->arch, "sm_")
                                               ? strtol(device->arch + strlen("sm_"), NULL, 10)
                                               : 0);
}
