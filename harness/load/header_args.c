#include "harness/load/header_args.h"

#include "base/vector_type.h"
#include "harness/load/header.h"
#include "harness/load/header_tensor_map.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16, MOST_ALIGN = TENSOR_MAP_ALIGN, MAPPED_TENSOR_ALIGN = 16 };
static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

typedef struct {
    header_scope *scope;
    const char *where;
    int depth;      /* of the forms round what is being read */
    bool is_member; /* one of them is a struct */
    tl_error *err;
} reader;

/* NAME(PART, ...) */
typedef struct {
    const char *name;
    string_list parts;
} form;

static bool read_arg(reader in, const char *word, kernel_arg *arg);

bool header_has_cast(dtype type) {
    return !dtype_shares_bytes(type);
}

static const language_info *language_of(reader in) {
    return &LANGUAGES[in.scope->k->source.language];
}

/* Whether the bracket that was opened before `rest` closes at its last character. */
static bool closes_at_end(const char *rest) {
    int depth = 1;
    for (; *rest && depth; rest++)
        depth += (*rest == '(') - (*rest == ')');
    return !*rest && !depth;
}

static bool takes_parts(reader in, const form *f, size_t count) {
    return f->parts.count == count ||
           error_set(in.err, "%s: %s(...) takes %zu value%s, not %zu", in.where, f->name, count,
                     count == 1 ? "" : "s", f->parts.count);
}

static bool read_value(reader in, const char *source, kernel_arg *arg) {
    return (arg->value = header_expr(in.scope, source, in.where, in.err)) != NULL;
}

/* "x" or "x + e". `found` is false for anything that does not start with a buffer. */
static bool read_pointer(reader in, const char *word, kernel_arg *arg, bool *found) {
    kernel *k = in.scope->k;
    size_t length = strspn(word, NAME_LETTERS);
    int buffer = kernel_buffer_index(k, arena_copy(in.scope->pool, word, length));
    const char *rest = word + length + strspn(word + length, " ");
    *found = buffer >= 0 && (!*rest || *rest == '+' || *rest == '-');
    if (!*found)
        return true;
    arg->kind = HEADER_ARG_BUFFER;
    arg->buffer = header_use_buffer(k, buffer);
    return !*rest || read_value(in, arena_format(in.scope->pool, "0 %s", rest), arg);
}

static bool read_members(reader in, const form *f, kernel_arg *arg) {
    arg->kind = HEADER_ARG_STRUCT;
    arg->members = arena_alloc(in.scope->pool, f->parts.count, sizeof(kernel_arg));
    in.is_member = true;
    for (; arg->member_count < f->parts.count; arg->member_count++)
        if (!read_arg(in, f->parts.items[arg->member_count], &arg->members[arg->member_count]))
            return false;
    return arg->member_count || error_set(in.err, "%s: %s(...) is empty", in.where, f->name);
}

static bool read_vector(reader in, const form *f, vector_type type, kernel_arg *arg) {
    if (!takes_parts(in, f, (size_t)type.lanes) || !read_members(in, f, arg))
        return false;
    arg->align = vector_type_align(type, language_of(in)->family);
    for (kernel_arg *lane = arg->members; lane < arg->members + type.lanes; lane++) {
        if (lane->kind != HEADER_ARG_SCALAR)
            return error_set(in.err, "%s: %s(...) holds numbers, not '%s'", in.where, f->name,
                             lane->source);
        lane->has_type = true;
        lane->type = type.element;
    }
    return true;
}

static bool read_tensor_map(reader in, const form *f, kernel_arg *arg) {
    language_family family = language_of(in)->family;
    bool found = false;
    if (family != FAMILY_CUDA && family != FAMILY_C)
        return error_set(in.err, "%s: tensor_map(...) is for CUDA", in.where);
    if (f->parts.count && !read_pointer(in, f->parts.items[0], arg, &found))
        return false;
    if (!found)
        return error_set(in.err,
                         "%s: tensor_map(...) starts with a tensor, as in tensor_map(%s, "
                         "box=[64, 128])",
                         in.where, in.scope->k->buffers[0].name);
    arg->kind = HEADER_ARG_TENSOR_MAP;
    in.scope->k->align = MAX(in.scope->k->align, MAPPED_TENSOR_ALIGN);
    return header_read_tensor_map(in.scope, &f->parts, arg, in.err);
}

static bool read_aligned(reader in, const form *f, kernel_arg *arg) {
    number bytes;
    if (!takes_parts(in, f, 2) || !read_arg(in, f->parts.items[1], arg))
        return false;
    if (!expr_constant(f->parts.items[0], &bytes, in.err) || bytes.is_real || bytes.integer < 1 ||
        bytes.integer > MOST_ALIGN || bytes.integer & (bytes.integer - 1))
        return error_set(in.err, "%s: alignas(...) starts with a power of two, up to %d", in.where,
                         MOST_ALIGN);
    arg->align = MAX(arg->align, (size_t)bytes.integer);
    return true;
}

static bool read_pointer_to(reader in, const form *f, kernel_arg *arg) {
    if (in.is_member)
        return error_set(in.err, "%s: pointer_to(...) cannot be part of another argument",
                         in.where);
    in.is_member = true;
    if (!takes_parts(in, f, 1) || !read_members(in, f, arg))
        return false;
    arg->by_pointer = true;
    return true;
}

static bool read_shared(reader in, const form *f, kernel_arg *arg) {
    if (!language_of(in)->has_shared_args)
        return error_set(
            in.err, "%s: shared(bytes) is for OpenCL and Metal; CUDA and HIP use the key 'shared'",
            in.where);
    if (in.is_member)
        return error_set(in.err, "%s: shared(bytes) cannot be part of another argument", in.where);
    arg->kind = HEADER_ARG_SHARED;
    return takes_parts(in, f, 1) && read_value(in, f->parts.items[0], arg);
}

static bool read_zeros(reader in, const form *f, kernel_arg *arg) {
    arg->kind = HEADER_ARG_ZEROS;
    return takes_parts(in, f, 1) && read_value(in, f->parts.items[0], arg);
}

static const struct {
    const char *name;
    bool (*read)(reader in, const form *f, kernel_arg *arg);
} FORMS[] = {{"struct", read_members},  {"tensor_map", read_tensor_map},
             {"alignas", read_aligned}, {"pointer_to", read_pointer_to},
             {"shared", read_shared},   {"zeros", read_zeros}};

static dtype cast_named(const char *name) {
    dtype type = 0;
    while (type < DTYPE_COUNT && !(header_has_cast(type) && string_equal(DTYPES[type].name, name)))
        type++;
    return type;
}

static size_t form_named(const char *name) {
    size_t which = 0;
    while (which < COUNT_OF(FORMS) && !string_equal(FORMS[which].name, name))
        which++;
    return which;
}

/* Anything else before a bracket is a function of expressions. */
static bool is_form(const char *name) {
    vector_type vector;
    return cast_named(name) < DTYPE_COUNT || form_named(name) < COUNT_OF(FORMS) ||
           vector_type_parse(name, strlen(name), &vector);
}

static bool read_named_form(reader in, const form *f, kernel_arg *arg) {
    vector_type vector;
    if (form_named(f->name) < COUNT_OF(FORMS))
        return FORMS[form_named(f->name)].read(in, f, arg);
    if (vector_type_parse(f->name, strlen(f->name), &vector))
        return read_vector(in, f, vector, arg);
    arg->has_type = true;
    arg->type = cast_named(f->name);
    return takes_parts(in, f, 1) && read_value(in, f->parts.items[0], arg);
}

/* `inside` follows the opening bracket. */
static bool read_form(reader in, const char *name, const char *inside, kernel_arg *arg) {
    form f = {name, {0}};
    const char *word = arg->source;
    if (!closes_at_end(inside))
        return error_set(in.err, "%s: in '%s': %s(...) must enclose the whole argument", in.where,
                         word, name);
    if (in.depth++ == DEEPEST)
        return error_set(in.err, "%s: an argument nests deeper than the limit of %d", in.where,
                         DEEPEST);
    string_split(in.scope->pool, arena_copy(in.scope->pool, inside, strlen(inside) - 1), ',',
                 &f.parts);
    f.parts.count -= f.parts.count && !*f.parts.items[f.parts.count - 1];
    bool ok = read_named_form(in, &f, arg);
    free(f.parts.items);
    arg->source = word;
    return ok;
}

static bool read_plain(reader in, const char *word, kernel_arg *arg) {
    bool is_pointer = false;
    if (string_equal(word, "null") || string_equal(word, "NULL") || string_equal(word, "nullptr"))
        arg->kind = HEADER_ARG_NULL;
    else if (!read_pointer(in, word, arg, &is_pointer) ||
             (!is_pointer && !read_value(in, word, arg)))
        return false;
    bool is_opencl = language_of(in)->family == FAMILY_OPENCL;
    return !is_pointer || !in.is_member || !is_opencl ||
           error_set(in.err,
                     "%s: OpenCL cannot pass a buffer inside a struct; make %s an argument "
                     "of its own",
                     in.where, word);
}

static bool read_arg(reader in, const char *word, kernel_arg *arg) {
    size_t length = strspn(word, NAME_LETTERS), gap = strspn(word + length, " ");
    const char *name = arena_copy(in.scope->pool, word, length);
    *arg = (kernel_arg){.kind = HEADER_ARG_SCALAR, .source = word, .where = in.where};
    if (word[length + gap] == '(' && is_form(name))
        return read_form(in, name, word + length + gap + 1, arg);
    return read_plain(in, word, arg);
}

bool header_read_arg(header_scope *scope, const char *word, const char *where, kernel_arg *arg,
                     tl_error *err) {
    reader in = {scope, where, .err = err};
    if (!read_arg(in, word, arg))
        return false;
    bool is_block = arg->kind == HEADER_ARG_STRUCT || arg->kind == HEADER_ARG_ZEROS;
    return !is_block || language_of(in)->family != FAMILY_TORCH ||
           error_set(err, "%s: Python takes tensors and numbers, not '%s'", where, word);
}
