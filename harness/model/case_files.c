#include "harness/model/case_files.h"

#include <string.h>

bool case_has_files(const test_case *c) {
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i])
            return true;
    return false;
}

unsigned case_stored_dtype(const test_case *c, unsigned choices) {
    unsigned found = 0;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        dtype type = DTYPE_F32;
        tl_error no_such_dtype;
        if (c->files[i] && !c->op->tensors[i].has_own_dtype && !(c->types.given >> i & 1) &&
            dtype_parse(c->files[i]->layout.type->name, &type, &no_such_dtype))
            found |= 1U << type;
    }
    return found & (found - 1) ? 0 : found & choices;
}

/* A file's dimension as a tensor of `rank` sees it: missing leading ones are 1, and extra leading
 * ones are folded into the first. */
static int64_t stored_dim(const tensor_layout *layout, int rank, int d) {
    int at = d + layout->rank - rank;
    int64_t dim = at < 0 ? 1 : layout->dims[at];
    for (int before = 0; d == 0 && before < at; before++)
        dim *= layout->dims[before];
    return dim;
}

/* The PARAM_BITs of the sizes and options that `e` depends on, through derived parameters and
 * defaults too. */
static unsigned roots_of(const test_case *c, const expr *e) {
    unsigned variables = (unsigned)(e->variables & PARAM_VARIABLES);
    for (int i = c->op->param_count; i-- > 0;)
        if (variables & ~c->given & PARAM_BIT(i) && c->op->params[i].value)
            variables |= (unsigned)(c->op->params[i].value->variables & PARAM_VARIABLES);
    return variables & (c->op->sizes | c->op->options);
}

static double value_with(test_case c, const expr *e, int param, int64_t setting) {
    number variables[VARIABLE_COUNT], value;
    tl_error ignored;
    if (param >= 0)
        case_set(&c, param, number_integer(setting));
    case_resolve(&c, variables, &ignored);
    return expr_eval(e, variables, &value, &ignored) ? number_value(value) : INFINITY;
}

/* The first setting at which `e`, which grows with it, reaches `target`. */
static int64_t first_reaching(const test_case *c, const expr *e, int param, int64_t target) {
    int64_t low = 1, high = MOST_ELEMENTS;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (value_with(*c, e, param, middle) >= (double)target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Where several settings give the dimension, as with cdiv(k, 4), this takes the roundest. Where
 * none does, it takes a near one, which case_check_files then rejects. */
static void solve(test_case *c, const expr *e, int param, int64_t dim) {
    int64_t low = first_reaching(c, e, param, dim);
    int64_t setting = MAX(first_reaching(c, e, param, dim + 1) - 1, low);
    while ((setting & (setting - 1)) >= low)
        setting &= setting - 1;
    case_set(c, param, number_integer(setting));
}

typedef enum {
    CLUE_SIZE,    /* the dimension is a size */
    CLUE_FORMULA, /* it depends on one size that is still open, perhaps as an option's default */
    CLUE_OPTION,  /* it is an option */
    CLUE_COUNT
} clue;

static bool use_dim(test_case *c, const expr *e, int64_t dim, clue kind) {
    unsigned open = ~c->given & c->op->sizes;
    while (e->kind == EXPR_CHOOSE && !(roots_of(c, e->operands[0]) & open))
        e = e->operands[value_with(*c, e->operands[0], -1, 0) != 0 ? 1 : 2];
    unsigned unknown = kind == CLUE_FORMULA       ? roots_of(c, e) & open
                       : e->kind != EXPR_VARIABLE ? 0
                       : kind == CLUE_SIZE        ? (unsigned)e->variables & open
                                           : (unsigned)e->variables & ~c->given & c->op->options;
    if (!unknown || unknown & (unknown - 1))
        return false;
    solve(c, e, __builtin_ctz(unknown), dim);
    return true;
}

static bool use_clue(test_case *c, clue kind) {
    FOR_EACH_TENSOR (i, c->op->inputs) {
        const tensor_spec *spec = &c->op->tensors[i];
        for (int d = 0; c->files[i] && d < spec->rank; d++)
            if (use_dim(c, spec->dims[d], stored_dim(&c->files[i]->layout, spec->rank, d), kind))
                return true;
    }
    return false;
}

void case_infer_params(test_case *c) {
    for (clue kind = 0; kind < CLUE_COUNT;)
        kind = use_clue(c, kind) ? 0 : kind + 1;
}

static bool has_shape(const test_case *c, int input) {
    const tensor_shape *shape = &c->tensors[input];
    for (int d = 0; d < shape->rank; d++)
        if (shape->dims[d] != stored_dim(&c->files[input]->layout, shape->rank, d))
            return false;
    return true;
}

static bool misfit(const test_case *c, int input, tl_error *err) {
    const tensor_file *file = c->files[input];
    const op_tensor *def = c->op->tensors[input].def;
    text message = {0};
    text_printf(&message, "%s has the shape ", file->source);
    dims_format(file->layout.dims, file->layout.rank, &message);
    text_printf(&message, ", but %s's %s is [%s], which is ", c->op->name, def->name, def->shape);
    dims_format(c->tensors[input].dims, c->tensors[input].rank, &message);
    text_append(&message, " for ");
    case_format_params(c, ",", &message);
    if (dtype_shares_bytes(c->tensors[input].dtype) && !file->stated)
        text_printf(&message, "; if its elements are packed, write %s@%s", file->source,
                    DTYPES[c->tensors[input].dtype].name);
    error_set(err, "%s", message.data);
    text_free(&message);
    return false;
}

void case_describe_files(const test_case *c, text *message) {
    if (!case_has_files(c))
        return;
    text_append(message, ", but has ");
    case_format_params(c, ",", message);
    FOR_EACH_TENSOR (i, c->op->inputs) {
        const op_tensor *def = c->op->tensors[i].def;
        if (!c->files[i])
            continue;
        text_printf(message, "; %s is [%s], and %s has the shape ", def->name, def->shape,
                    c->files[i]->source);
        dims_format(c->files[i]->layout.dims, c->files[i]->layout.rank, message);
    }
}

static bool check_values(const test_case *c, int input, tl_error *err) {
    const tensor_file *file = c->files[input];
    const tensor_shape *shape = &c->tensors[input];
    const dtype_info *type = &DTYPES[shape->dtype];
    const char *name = c->op->tensors[input].def->name;
    if (!type->is_float && file->layout.type->is_float)
        return error_set(err, "%s holds %s, but %s's %s takes integers (%s)", file->source,
                         file->layout.type->name, c->op->name, name, type->name);
    const dtype_info *stored = file->layout.type;
    if (type->is_float && !stored->is_float && stored->bits == DTYPES[DTYPE_BF16].bits &&
        !file->stated)
        return error_set(err,
                         "%s holds %s, which is also how bf16 is saved; write %s@bf16 for that, or "
                         "%s@%s if they are integers",
                         file->source, stored->name, file->source, file->source, stored->name);
    bool may_be_bits = !stored->is_float && !stored->is_bool && !file->stated &&
                       dtype_is_coarse(shape->dtype) && stored->bits == 8;
    if (may_be_bits)
        return error_set(err, "%s holds %s; write %s@%s if those are the bits of %s", file->source,
                         stored->name, file->source, type->name, type->name);
    const double ends[] = {file->least, file->most};
    for (const double *end = ends; end < ends + COUNT_OF(ends); end++) {
        if (!dtype_reaches(shape->dtype, *end))
            return error_set(err, "%s holds %.10g, which is beyond %s, the type of %s here",
                             file->source, *end, type->name, name);
        if (!type->is_float && c->op->tensors[input].low &&
            (*end < shape->low || *end > shape->high))
            return error_set(err, "%s holds %.0f, but %s's %s ranges from %.0f to %.0f",
                             file->source, *end, c->op->name, name, shape->low, shape->high);
    }
    return true;
}

bool case_check_files(const test_case *c, tl_error *err) {
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i] && !(has_shape(c, i) ? check_values(c, i, err) : misfit(c, i, err)))
            return false;
    return c->pattern != PATTERN_EXACT || !case_has_files(c) ||
           error_set(err, "the pattern 'exact' draws every input, so it cannot go with a file");
}
