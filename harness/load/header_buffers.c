/* The header's keys about memory: scratch, inplace, accumulate, returns, spare, zero and fill. */
#include "harness/load/header.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 47 };

/* From the last, so that scratch hides an extra tensor of its name. */
int kernel_buffer_index(const kernel *k, const char *name) {
    for (size_t i = k->buffer_count; i-- > 0;)
        if (string_equal(k->buffers[i].name, name))
            return (int)i;
    return -1;
}

/* `among` has a bit for each buffer that will do. */
static bool find_buffer(const kernel *k, const char *name, const char *what, unsigned among,
                        const char *where, int *index, tl_error *err) {
    *index = kernel_buffer_index(k, name);
    if (*index >= 0 && among >> *index & 1)
        return true;
    const char *names[MAX_BUFFERS];
    size_t count = 0;
    for (size_t i = 0; i < k->buffer_count; i++)
        if (among >> i & 1)
            names[count++] = k->buffers[i].name;
    error_unknown_name(err, what, name, names, count);
    return error_prefix(err, "%s", where);
}

/* "f32[cdiv(n, 1024)]", "T[rows, cols]" */
static bool read_scratch_shape(header_scope *scope, const node *value, kernel_buffer *buffer,
                               tl_error *err) {
    const char *open = strchr(value->text, '[');
    if (!open || !string_ends_with(open, "]"))
        return error_set(err, "%s: scratch is written as TYPE[COUNT], such as f32[cdiv(n, 1024)]",
                         value->where);
    const char *type = string_trim(scope->pool, value->text, (size_t)(open - value->text));
    if (string_equal(type, "T") || string_equal(type, "real"))
        buffer->typing = type[0] == 'T' ? SCRATCH_STORAGE : SCRATCH_REAL;
    else if (!dtype_parse(type, &buffer->dtype, err))
        return error_prefix(err, "%s", value->where);
    string_list dims = {0};
    text product = {0};
    string_split(scope->pool, arena_copy(scope->pool, open + 1, strlen(open) - 2), ',', &dims);
    for (size_t i = 0; i < dims.count; i++) {
        text_separate(&product, " * ");
        text_printf(&product, dims.count > 1 ? "(%s)" : "%s", dims.items[i]);
    }
    free(dims.items);
    buffer->count = header_expr(scope, text_finish(&product, scope->pool), value->where, err);
    return buffer->count != NULL;
}

static bool expect_map(const node *header, const char *key, tl_error *err) {
    return !node_get(header, key) || node_expect_map(node_get(header, key), key, err);
}

static bool read_scratch(header_scope *scope, const node *map, tl_error *err) {
    kernel *k = scope->k;
    for (size_t i = 0; map && i < map->count; i++) {
        const char *name = map->keys[i]->text, *where = map->keys[i]->where;
        if (!is_identifier(name) || strlen(name) > LONGEST_NAME)
            return error_set(err, "%s: '%s' is not a name of at most %d characters", where, name,
                             LONGEST_NAME);
        if (kernel_buffer_index(k, name) >= k->op->tensor_count ||
            header_name_is_taken(k->op, name))
            return error_set(err, "%s: '%s' already has a meaning for %s", where, name,
                             k->op->name);
        for (size_t other = 0; other < scope->count; other++)
            if (string_equal(scope->names[other].name, name))
                return error_set(err, "%s: '%s' is also defined at %s", where, name,
                                 scope->names[other].where);
        if (k->buffer_count == MAX_BUFFERS)
            return error_set(err, "%s: more than the limit of %d buffers", where, MAX_BUFFERS);
        kernel_buffer *buffer = &k->buffers[k->buffer_count];
        *buffer =
            (kernel_buffer){.name = name, .role = ROLE_WRITTEN, .same_as = (int)k->buffer_count++};
        if (!node_text(map->items[i], name, err) ||
            !read_scratch_shape(scope, map->items[i], buffer, err))
            return false;
    }
    return true;
}

static bool read_inplace(kernel *k, const node *map, tl_error *err) {
    unsigned read = k->op->inputs & ~k->op->outputs, written = k->op->outputs & ~k->op->inputs;
    for (size_t i = 0; map && i < map->count; i++) {
        const char *where = map->keys[i]->where;
        int output = 0, input = 0;
        if (!node_text(map->items[i], "inplace", err) ||
            !find_buffer(k, map->keys[i]->text, "output", written, where, &output, err) ||
            !find_buffer(k, map->items[i]->text, "input", read, where, &input, err))
            return false;
        FOR_EACH_TENSOR (other, written)
            if (k->buffers[other].same_as == input)
                return error_set(err, "%s: two outputs overwrite %s", where, map->items[i]->text);
        k->buffers[output].same_as = input;
        header_use_buffer(k, output);
    }
    return true;
}

static bool read_spare(header_scope *scope, const node *map, tl_error *err) {
    kernel *k = scope->k;
    for (size_t i = 0; map && i < map->count; i++) {
        const char *where = map->keys[i]->where;
        int index = 0;
        if (!node_text(map->items[i], "spare", err) ||
            !find_buffer(k, map->keys[i]->text, "tensor", ~0U, where, &index, err) ||
            !(k->buffers[index].spare = header_expr(scope, map->items[i]->text, where, err)))
            return false;
    }
    return true;
}

static bool set_fill(header_scope *scope, const char *name, const char *value, const char *where,
                     tl_error *err) {
    kernel *k = scope->k;
    int index = 0;
    if (!find_buffer(k, name, "tensor", ~0U, where, &index, err))
        return false;
    kernel_buffer *buffer = &k->buffers[index];
    if (buffer->fill)
        return error_set(err, "%s: %s is filled twice", where, name);
    if (buffer->role == ROLE_ADDED_TO)
        return error_set(err, "%s: %s is under 'accumulate', so tlbench gives it values to add to",
                         where, name);
    if (header_use_buffer(k, index) != index)
        return error_set(err, "%s: %s is written in place, so filling it would wipe the input",
                         where, name);
    if (!(buffer->fill = header_expr(scope, value, where, err)))
        return false;
    return !(k->op->inputs & TENSOR_BIT(index)) ||
           !(buffer->fill->variables >> VARIABLE_SUBGROUP_SIZE) ||
           error_set(err, "%s: the value of an input cannot depend on the device", where);
}

static bool read_fills(header_scope *scope, const node *zero, const node *fill, tl_error *err) {
    string_list zeroed = {0};
    bool ok = node_words(scope->pool, zero, "zero", &zeroed, err);
    for (size_t i = 0; ok && zero && i < zeroed.count; i++)
        ok = set_fill(scope, zeroed.items[i], "0", zero->where, err);
    free(zeroed.items);
    for (size_t i = 0; ok && fill && i < fill->count; i++)
        ok = node_text(fill->items[i], "fill", err) &&
             set_fill(scope, fill->keys[i]->text, fill->items[i]->text, fill->keys[i]->where, err);
    return ok;
}

bool header_read_buffers(header_scope *scope, const node *header, tl_error *err) {
    return expect_map(header, "scratch", err) && expect_map(header, "fill", err) &&
           read_scratch(scope, node_get(header, "scratch"), err) &&
           expect_map(header, "spare", err) && read_spare(scope, node_get(header, "spare"), err) &&
           read_fills(scope, node_get(header, "zero"), node_get(header, "fill"), err);
}

/* Gives this role to the outputs that a key lists, each of which must be `among`. */
static bool read_roles(arena *pool, const node *header, const char *key, unsigned among,
                       tensor_role role, kernel *k, tl_error *err) {
    const node *value = node_get(header, key);
    string_list names = {0};
    bool ok = node_words(pool, value, key, &names, err);
    for (size_t i = 0; ok && value && i < names.count; i++) {
        int index = 0;
        ok = find_buffer(k, names.items[i], "output", k->op->outputs, value->where, &index, err) &&
             (among & TENSOR_BIT(index) ||
              error_set(err, "%s: %s is written in place, so it cannot be under '%s'", value->where,
                        names.items[i], key));
        if (ok && k->buffers[index].role != ROLE_UPDATED)
            k->buffers[index].role = role;
    }
    free(names.items);
    return ok;
}

/* An optional output is left out until the header passes it, or names it under some key. */
bool header_read_tensors(arena *pool, const node *header, kernel *k, tl_error *err) {
    const node *returns = node_get(header, "returns");
    if (returns && !LANGUAGES[k->source.language].returns_outputs)
        return error_set(err, "%s: 'returns' is for Python and Futhark; pass the output in args",
                         returns->where);
    for (int i = 0; i < k->op->tensor_count; i++) {
        const tensor_spec *spec = &k->op->tensors[i];
        k->buffers[k->buffer_count++] =
            (kernel_buffer){.name = spec->def->name,
                            .role = spec->def->optional ? ROLE_LEFT_OUT : spec->role,
                            .same_as = i};
    }
    if (!expect_map(header, "inplace", err) || !read_inplace(k, node_get(header, "inplace"), err))
        return false;
    unsigned own_buffers = 0;
    FOR_EACH_TENSOR (i, k->op->outputs & ~k->op->inputs)
        own_buffers |= k->buffers[i].same_as == i ? TENSOR_BIT(i) : 0;
    return read_roles(pool, header, "returns", k->op->outputs, ROLE_WRITTEN, k, err) &&
           read_roles(pool, header, "accumulate", own_buffers, ROLE_ADDED_TO, k, err);
}

static bool holds_buffer(const kernel_arg *arg, int buffer) {
    bool found = kernel_arg_has_buffer(arg) && arg->buffer == buffer;
    for (size_t i = 0; i < arg->member_count; i++)
        found |= holds_buffer(&arg->members[i], buffer);
    return found;
}

static bool is_passed(const kernel *k, int buffer, bool seen) {
    for (const kernel_stage *stage = k->stages; stage < k->stages + k->stage_count; stage++)
        for (size_t i = 0; i < stage->arg_count - (seen ? stage->unseen_args : 0); i++)
            if (holds_buffer(&stage->args[i], buffer))
                return true;
    return false;
}

/* An option that few kernels take may empty an output. In any other case, a kernel that does not
 * take that output fails for leaving it unwritten. */
static bool may_be_emptied(const header_scope *scope, int output) {
    const kernel *k = scope->k;
    const tensor_spec *spec = &k->op->tensors[output];
    uint64_t read = 0;
    for (int i = 0; i < spec->rank; i++)
        read |= spec->dims[i]->variables;
    for (unsigned left = k->op->options & (unsigned)(scope->variables_read & read); left;
         left &= left - 1)
        if (k->op->params[__builtin_ctz(left)].def->extra)
            return true;
    return false;
}

bool header_check_outputs(const header_scope *scope, tl_error *err) {
    const kernel *k = scope->k;
    const char *where = k->stages[0].where;
    FOR_EACH_TENSOR (i, k->op->outputs & ~kernel_tensors(k, ROLE_LEFT_OUT)) {
        const kernel_buffer *output = &k->buffers[i];
        if (is_passed(k, output->same_as, output->role == ROLE_ADDED_TO) ||
            may_be_emptied(scope, i))
            continue;
        if (output->role != ROLE_WRITTEN || k->op->tensors[i].def->optional)
            return error_set(err, "%s: args never passes the output %s", where, output->name);
        return error_set(err,
                         "%s: args never passes the output %s; if the kernel overwrites an "
                         "input, say so with 'inplace: {%s: %s}'",
                         where, output->name, output->name, k->buffers[0].name);
    }
    return true;
}

int header_use_buffer(kernel *k, int buffer) {
    if (k->buffers[buffer].role == ROLE_LEFT_OUT)
        k->buffers[buffer].role = ROLE_WRITTEN;
    return k->buffers[buffer].same_as;
}
