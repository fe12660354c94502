/* From an op's definition to its parsed form. A user may have written it, so all is checked. */
#include "harness/model/op.h"
#include "harness/model/structure.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

typedef struct {
    arena *pool;
    op_spec *op;
    tl_error *err;
} parser;

static bool check_name(const parser *p, const char *what, const char *name) {
    size_t length = 0;
    while (name && (isalnum((unsigned char)name[length]) || name[length] == '_'))
        length++;
    return (length && length <= LONGEST_NAME && !name[length] && !isdigit((unsigned char)*name)) ||
           error_set(p->err, "the name of %s must be an identifier of up to %d letters, not '%s'",
                     what, LONGEST_NAME, name ? name : "");
}

/* Parameters, tensors and the harness's names meet in a kernel's header. */
static bool check_new_name(const parser *p, const char *what, const char *name, int own_variable) {
    if (!check_name(p, what, name))
        return false;
    bool taken = op_tensor_index(p->op, name) >= 0;
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        taken |= variable != own_variable && string_equal(op_variable_name(p->op, variable), name);
    return !taken || error_set(p->err, "the name '%s' is taken", name);
}

static const expr *resolve(void *context, const char *name, tl_error *err) {
    const parser *p = context;
    int variable = op_variable_index(p->op, name);
    if (variable >= 0 && variable < VARIABLE_SUBGROUP_SIZE)
        return expr_variable(p->pool, variable);
    error_set(err, "unknown name '%s'", name);
    return NULL;
}

/* Without a source, `out` is NULL. */
static bool parse(parser *p, const char *field, const char *source, const expr **out) {
    expr_names names = {.pool = p->pool, .resolve = resolve, .context = p};
    const char *where = arena_format(p->pool, "%s: %s", p->op->name, field);
    *out = source ? expr_parse(&names, source, where, p->err) : NULL;
    return *out || !source;
}

static string_list split(const parser *p, const char *source, char separator) {
    string_list pieces = {0};
    if (source)
        string_split(p->pool, source, separator, &pieces);
    pieces.count -= pieces.count && !*pieces.items[pieces.count - 1];
    return pieces;
}

static bool add_assignment(parser *p, const char *field, const char *piece, assignments *out) {
    const char *equals = strchr(piece, '=');
    if (!equals || out->count == OP_MAX_PARAMS)
        return error_set(p->err, "%s: '%s' is not an assignment", field, piece);
    const char *name = string_trim(p->pool, piece, (size_t)(equals - piece));
    const char *value = string_trim(p->pool, equals + 1, strlen(equals + 1));
    if (string_equal(name, "pattern")) {
        op_pattern pattern = PATTERN_SIGNED;
        bool known = pattern_parse(value, &pattern, p->err);
        out->pattern = (int)pattern;
        return known || error_prefix(p->err, "%s", field);
    }
    int param = out->params[out->count] = op_param_index(p->op, name);
    if (param < 0 || p->op->def->params[param].kind == OP_DERIVED)
        return error_set(p->err, "%s: '%s' is not a size or an option", field, name);
    return parse(p, field, value, &out->values[out->count++]);
}

static bool parse_assignments(parser *p, const char *field, const char *source, assignments *out) {
    string_list pieces = split(p, source, ',');
    bool ok = true;
    *out = (assignments){.pattern = -1};
    for (size_t i = 0; ok && i < pieces.count; i++)
        ok = add_assignment(p, field, pieces.items[i], out);
    free(pieces.items);
    return ok;
}

static bool parse_trials(parser *p, const char *field, const char *source, assignments_list *out) {
    string_list pieces = split(p, source, ';');
    bool ok = true;
    out->items = arena_alloc(p->pool, pieces.count, sizeof(assignments));
    for (; ok && out->count < pieces.count; out->count++)
        ok = parse_assignments(p, field, pieces.items[out->count], &out->items[out->count]);
    free(pieces.items);
    return ok;
}

static bool parse_model_sizes(parser *p, const op_param *def, integer_list *out) {
    string_list sizes = split(p, def->model_sizes, ',');
    bool ok = true;
    out->items = arena_alloc(p->pool, sizes.count, sizeof(int64_t));
    for (; ok && out->count < sizes.count; out->count++) {
        char *end = NULL;
        int64_t size = out->items[out->count] = strtoll(sizes.items[out->count], &end, 10);
        ok = (!*end && size >= 1 && size <= INT32_MAX) ||
             error_set(p->err, "the sizes of %s must be whole numbers from 1 to 2^31 - 1, not '%s'",
                       def->name, sizes.items[out->count]);
    }
    free(sizes.items);
    return ok;
}

static bool add_param(parser *p, int index) {
    const op_param *def = &p->op->def->params[index];
    param_spec *param = &p->op->params[index];
    param->def = def;
    if (!check_new_name(p, "a parameter", def->name, index) ||
        !parse(p, def->name, def->value, &param->value) ||
        !parse_trials(p, "trials", def->trials, &param->trials) ||
        !parse_model_sizes(p, def, &param->model_sizes))
        return false;
    if ((def->kind == OP_SIZE) != !param->value)
        return error_set(
            p->err, "%s: every parameter but a size needs a value, and no size has one", def->name);
    if (param->value && (param->value->variables & PARAM_VARIABLES) >> index)
        return error_set(p->err, "the value of %s may only use the parameters before it",
                         def->name);
    if (def->kind != OP_DERIVED)
        *(def->kind == OP_SIZE ? &p->op->sizes : &p->op->options) |= PARAM_BIT(index);
    return true;
}

static bool add_tensor(parser *p, const op_tensor *def, tensor_role role) {
    if (!check_new_name(p, "a tensor", def->name, -1))
        return false;
    if (p->op->tensor_count == MAX_TENSORS)
        return error_set(p->err, "it has more than the limit of %d tensors", MAX_TENSORS);
    tensor_spec *tensor = &p->op->tensors[p->op->tensor_count++];
    string_list dims = split(p, def->shape, ',');
    *tensor = (tensor_spec){.def = def,
                            .role = role,
                            .output_slot = -1,
                            .rank = (int)dims.count,
                            .has_own_dtype = def->dtype};
    bool ok =
        (dims.count >= 1 && dims.count <= OP_MAX_RANK) ||
        error_set(p->err, "the shape of %s must have 1 to %d dimensions", def->name, OP_MAX_RANK);
    for (size_t i = 0; ok && i < dims.count; i++)
        ok = parse(p, arena_format(p->pool, "the shape of %s", def->name), dims.items[i],
                   &tensor->dims[i]);
    free(dims.items);
    return ok && (!def->dtype || dtype_parse(def->dtype, &tensor->dtype, p->err) ||
                  error_prefix(p->err, "%s", def->name));
}

static bool add_inputs(parser *p, const op_tensor *defs) {
    for (const op_tensor *def = defs; def < defs + OP_MAX_TENSORS && def->name; def++) {
        if (def->optional)
            return error_set(p->err, "the input %s cannot be optional; a header can pin it",
                             def->name);
        if (!add_tensor(p, def, ROLE_READ))
            return false;
        p->op->inputs |= TENSOR_BIT(p->op->tensor_count - 1);
    }
    return defs->name || error_set(p->err, "it has no inputs");
}

/* Whether `again` is empty, or `first` but for spaces. */
static bool repeats(const char *first, const char *again) {
    if (!again || !*again)
        return true;
    for (; first; first++, again++) {
        first += strspn(first, " "), again += strspn(again, " ");
        if (*first != *again || !*first)
            return *first == *again;
    }
    return false;
}

static bool mark_updated(parser *p, tensor_spec *input, const op_tensor *again) {
    input->role = ROLE_UPDATED;
    return (repeats(input->def->shape, again->shape) && repeats(input->def->dtype, again->dtype) &&
            !again->optional) ||
           error_set(p->err,
                     "%s is an input and an output, so it is updated in place: it has one shape "
                     "and one type, and is not optional",
                     again->name);
}

static bool add_outputs(parser *p, const op_tensor *defs) {
    op_spec *op = p->op;
    bool has_required = false;
    for (const op_tensor *def = defs; def < defs + OP_MAX_TENSORS && def->name; def++) {
        int index = op_tensor_index(op, def->name);
        bool is_input = index >= 0 && op->tensors[index].role == ROLE_READ;
        if (is_input ? !mark_updated(p, &op->tensors[index], def)
                     : !add_tensor(p, def, ROLE_WRITTEN))
            return false;
        index = is_input ? index : op->tensor_count - 1;
        op->outputs |= TENSOR_BIT(index);
        op->tensors[index].output_slot = op->output_count;
        op->output_order[op->output_count++] = index;
        op->verified |= def->verified ? TENSOR_BIT(index) : 0;
        has_required |= !def->optional;
    }
    if (!op->verified != !op->def->verify)
        return error_set(p->err, "it needs both a function in .verify and an output that is "
                                 ".verified, or neither");
    return has_required ||
           error_set(p->err, "it has no outputs%s", defs->name ? " that are not optional" : "");
}

static bool add_ranges(parser *p, const op_range *ranges) {
    for (const op_range *range = ranges; range < ranges + OP_MAX_TENSORS && range->input; range++) {
        int input = op_tensor_index(p->op, range->input);
        if (input < 0 || !(p->op->inputs & TENSOR_BIT(input)) || !range->low || !range->high)
            return error_set(p->err, "ranges: '%s' is not an input, or lacks an end", range->input);
        if (!parse(p, "ranges", range->low, &p->op->tensors[input].low) ||
            !parse(p, "ranges", range->high, &p->op->tensors[input].high))
            return false;
    }
    return true;
}

static bool add_tolerances(parser *p, const op_output_tolerance *list) {
    for (const op_output_tolerance *own = list; own < list + OP_MAX_TENSORS && own->output; own++) {
        int output = op_tensor_index(p->op, own->output);
        if (output < 0 || !(p->op->outputs & TENSOR_BIT(output)))
            return error_set(p->err, "'%s' has a tolerance, but is not an output", own->output);
        if (!(own->tolerance.error >= 0 && own->tolerance.error < 0.05 &&
              own->tolerance.correlation <= 1))
            return error_set(
                p->err,
                "the tolerance of %s needs a correlation of at most 1 and an error under 0.05",
                own->output);
        p->op->tensors[output].tolerance = &own->tolerance;
    }
    return true;
}

/* What a structure needs of the sizes becomes part of what the op requires. */
static bool add_structures(parser *p) {
    FOR_EACH_TENSOR (i, p->op->inputs) {
        tensor_spec *tensor = &p->op->tensors[i];
        structure_text found;
        const expr *need = NULL;
        if (!tensor->def->structure)
            continue;
        const char *field = arena_format(p->pool, "the structure of %s", tensor->def->name);
        if (!structure_read(p->pool, p->op, i, &found, p->err))
            return error_prefix(p->err, "%s", field);
        tensor->structure = found.kind;
        tensor->summed = found.summed;
        if (!parse(p, field, found.low, &tensor->low) ||
            !parse(p, field, found.high, &tensor->high) || !parse(p, field, found.need, &need))
            return false;
        expr_clauses(need, &p->op->require);
    }
    return true;
}

/* Each row of a tensor starts on a byte. */
static bool require_even_rows(parser *p, tensor_spec *tensor) {
    const expr *width = tensor->dims[tensor->rank - 1], *clause = NULL;
    const char *rule = arena_format(
        p->pool, width->kind == EXPR_VARIABLE ? "%s %% 2 == 0" : "(%s) %% 2 == 0", width->source);
    bool may_share = false;
    for (dtype type = 0; type < DTYPE_COUNT; type++)
        may_share |= dtype_shares_bytes(type) &&
                     (tensor->has_own_dtype ? type == tensor->dtype : p->op->dtypes >> type & 1);
    if (!parse(p, "a shape", rule, &tensor->has_even_rows))
        return false;
    if (!may_share)
        return true;
    if (!parse(p, "a shape",
               tensor->has_own_dtype ? rule : arena_format(p->pool, "dtype_size >= 1 || %s", rule),
               &clause))
        return false;
    ARRAY_PUSH(&p->op->require, clause);
    return true;
}

static bool add_dtypes(parser *p) {
    string_list names = split(p, p->op->def->dtypes, ',');
    bool ok = names.count || error_set(p->err, "it has no dtypes");
    for (size_t i = names.count; ok && i-- > 0;) {
        ok = dtype_parse(names.items[i], &p->op->default_dtype, p->err);
        p->op->dtypes |= 1U << p->op->default_dtype;
    }
    free(names.items);
    return ok;
}

static bool add_formulas(parser *p) {
    op_spec *op = p->op;
    const op_definition *def = op->def;
    const expr *require = NULL;
    if (!def->flops || !def->rows || !def->example)
        return error_set(p->err, "it does not give its %s",
                         !def->flops  ? "flops"
                         : !def->rows ? "rows"
                                      : "example");
    bool ok = parse(p, "require", def->require, &require) &&
              parse(p, "flops", def->flops, &op->flops) &&
              parse(p, "bytes", def->bytes, &op->bytes) &&
              parse(p, "terms", def->terms, &op->terms) && parse(p, "rows", def->rows, &op->rows) &&
              parse_trials(p, "edge_cases", def->edge_cases, &op->edge_cases) &&
              parse_assignments(p, "example", def->example, &op->example);
    expr_clauses(ok ? require : NULL, &op->require);
    for (int i = 0; ok && i < op->tensor_count; i++)
        ok = require_even_rows(p, &op->tensors[i]);
    return ok;
}

static bool check_old_output(parser *p) {
    const op_spec *op = p->op;
    const char *factor = op->def->old_output_factor;
    if (!factor)
        return true;
    int param = op_param_index(op, factor), first = op->output_order[0];
    if (param < 0 || op->params[param].def->kind != OP_REAL_OPTION)
        return error_set(p->err, "old_output_factor must name a real option, and %s is none",
                         factor);
    return !(op->inputs & TENSOR_BIT(first) || op->tensors[first].def->verified) ||
           error_set(p->err, "with old_output_factor, %s can be neither an input nor verified",
                     op->tensors[first].def->name);
}

bool op_spec_parse(arena *pool, const op_definition *def, op_spec *op, tl_error *err) {
    parser p = {pool, op, err};
    *op = (op_spec){.def = def, .name = def->name};
    if (!check_name(&p, "an op", def->name) || !add_dtypes(&p))
        return false;
    while (op->param_count < OP_MAX_PARAMS && def->params[op->param_count].name)
        if (!add_param(&p, op->param_count++))
            return false;
    return add_inputs(&p, def->inputs) && add_outputs(&p, def->outputs) &&
           add_ranges(&p, def->ranges) && add_tolerances(&p, def->output_tolerances) &&
           add_formulas(&p) && add_structures(&p) && check_old_output(&p);
}
