#include "backends/shared/wgsl/outline.h"

#include "backends/shared/glsl/tokens.h"
#include "backends/shared/toolchain/toolchain.h"
#include "backends/shared/wgpu/context.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    arena *pool;
    const wgsl_text *code;
    const kernel_source *source;
    token_list tokens;
    wgsl_outline *out;
    string_list entries;
    bool *is_spec_taken;
    tl_error *err;
} reader;

typedef struct {
    const token *start, *keyword; /* the attributes lie between them */
} declaration;

const token *wgsl_attribute_end(const token *at) {
    at = token_next(token_next(at));
    return token_is(at, "(") ? token_next(tokens_seek(at + 1, ")")) : at;
}

/* The attribute's name, or NULL. */
static const token *find_attribute(declaration of, const char *name) {
    for (const token *at = of.start; at < of.keyword; at = wgsl_attribute_end(at))
        if (token_is(at + 1, name))
            return at + 1;
    return NULL;
}

static bool refuse(const reader *in, const token *at, const char *what) {
    wgsl_place place = wgsl_place_of(in->code, at->line);
    return error_set_kind(in->err, ERROR_UNSUPPORTED, "%s:%d: %s", place.file, place.number, what);
}

const token *wgsl_outline_find(const wgsl_outline *outline, const char *before, const char *name) {
    for (const token *at = outline->tokens; at->kind != TOKEN_END; at++)
        if (!at->depth && token_is(at, before) && token_is(at + 1, name) &&
            token_among(at + 2, ": = {"))
            return at + 1;
    return NULL;
}

static bool read_number(const reader *in, const token *attribute, uint32_t *out) {
    size_t first = (size_t)(attribute + 2 - in->tokens.items);
    int64_t value = 0;
    bool is_known =
        glsl_token_integer(&in->tokens, first, glsl_token_seek(&in->tokens, first, ",)"), &value);
    *out = (uint32_t)value;
    return is_known || refuse(in, attribute,
                              "@group, @binding and @id can only be sums and products of numbers "
                              "and of earlier constants");
}

static bool read_variable(const reader *in, declaration of) {
    const token *group = find_attribute(of, "group"), *binding = find_attribute(of, "binding");
    const token *space = of.keyword + 2;
    if (!group || !binding || !token_is(of.keyword + 1, "<") ||
        !token_among(space, "storage uniform"))
        return true; /* a texture or a sampler, which only matters if the entry uses it */
    wgsl_resource found = {.name = token_next(tokens_seek(space, ">"))->text,
                           .type = token_is(space, "uniform")          ? WGPU_BINDING_UNIFORM
                                   : token_is(space + 2, "read_write") ? WGPU_BINDING_STORAGE
                                                                       : WGPU_BINDING_READ_ONLY};
    if (!read_number(in, group, &found.group) || !read_number(in, binding, &found.binding))
        return false;
    ARENA_PUSH(in->pool, &in->out->resources, found);
    return found.group < WGSL_MOST_GROUPS || refuse(in, group, "only groups 0 to 3 can be bound");
}

static void set_override(const reader *in, const char *key, double value) {
    ARENA_PUSH(in->pool, &in->out->overrides,
               (wgpu_constant){.key = wgpu_string_of(key), .value = value});
}

static bool read_override(const reader *in, declaration of) {
    const token *attribute = find_attribute(of, "id");
    const char *name = of.keyword[1].text;
    uint32_t id = 0;
    if (attribute && !read_number(in, attribute, &id))
        return false;
    const char *key = attribute ? arena_format(in->pool, "%u", id) : name;
    for (size_t i = 0; attribute && i < in->source->constant_count; i++) {
        if (in->source->constants[i].id == id) {
            set_override(in, key, in->source->constants[i].value);
            return in->is_spec_taken[i] = true;
        }
    }
    for (size_t i = 0; i < in->source->macro_count; i++) {
        const source_macro *macro = &in->source->macros[i];
        if (!string_equal(macro->name, name))
            continue;
        char *end = NULL;
        set_override(in, key, strtod(macro->value, &end));
        if (end == macro->value || end[strspn(end, "iuf")])
            return error_set_kind(in->err, ERROR_BUILD, "the override %s takes a number, not '%s'",
                                  name, macro->value);
    }
    return true;
}

static void read_function(reader *in, declaration of) {
    const token *name = of.keyword + 1;
    if (!find_attribute(of, "compute"))
        return;
    ARENA_PUSH(in->pool, &in->entries, name->text);
    if (in->source->entry && !token_is(name, in->source->entry))
        return;
    in->out->entry = name->text;
    in->out->entry_start = of.start;
    in->out->entry_name = name;
}

static bool read_declarations(reader *in) {
    for (const token *at = in->out->tokens; at->kind != TOKEN_END; at = token_next(at)) {
        if (at->depth)
            continue;
        declaration next = {.start = at};
        while (token_is(at, "@"))
            at = wgsl_attribute_end(at);
        next.keyword = at;
        if (token_is(at, "fn"))
            read_function(in, next);
        if ((token_is(at, "var") && !read_variable(in, next)) ||
            (token_is(at, "override") && !read_override(in, next)))
            return false;
    }
    return true;
}

static int compare_resources(const void *left, const void *right) {
    const wgsl_resource *a = left, *b = right;
    return a->group != b->group ? (int)a->group - (int)b->group
                                : (a->binding > b->binding) - (a->binding < b->binding);
}

/* Variables for different entries may share a binding. */
static void number_tensors(wgsl_outline *out) {
    wgsl_resource *all = out->resources.items, *last = NULL;
    if (!all)
        return;
    qsort(all, out->resources.count, sizeof(*all), compare_resources);
    for (size_t i = 0; i < out->resources.count; i++) {
        if (all[i].type == WGPU_BINDING_UNIFORM)
            continue;
        all[i].tensor = last ? last->tensor + (compare_resources(last, &all[i]) != 0) : 0;
        last = &all[i];
    }
}

static bool is_letter(const token *at) {
    return at->kind == TOKEN_NAME || at->kind == TOKEN_NUMBER ||
           (unsigned char)*at->text > SCHAR_MAX;
}

/* A name may hold any letters, and the lexer gives those outside ASCII a byte at a time. */
static token_list read_tokens(arena *pool, const char *code) {
    token_list pieces = tokens_of(pool, code), tokens = {0};
    tl_error ignored; /* the compiler has matched the braces */
    tokens_measure_depths(&pieces, &ignored);
    FOR_EACH (piece, pieces) {
        token *last = tokens.count ? &tokens.items[tokens.count - 1] : NULL;
        if (last && last->end == piece.start && is_letter(last) && is_letter(&piece)) {
            last->text = arena_format(pool, "%s%s", last->text, piece.text);
            last->end = piece.end;
        } else {
            ARENA_PUSH(pool, &tokens, piece);
        }
    }
    free(pieces.items);
    return tokens;
}

bool wgsl_outline_read(arena *pool, const wgsl_text *code, const kernel_source *source,
                       wgsl_outline *out, tl_error *err) {
    size_t chosen = 0;
    reader in = {.pool = pool,
                 .code = code,
                 .source = source,
                 .tokens = read_tokens(pool, code->code),
                 .out = out,
                 .is_spec_taken = arena_alloc(pool, source->constant_count, sizeof(bool)),
                 .err = err};
    *out = (wgsl_outline){.tokens = in.tokens.items};
    if (!read_declarations(&in) || !entry_choose(source->entry, &in.entries, &chosen, err))
        return false;
    for (size_t i = 0; i < source->constant_count; i++)
        if (!in.is_spec_taken[i])
            return error_set_kind(err, ERROR_BUILD, "the shader has no override with @id(%u)",
                                  source->constants[i].id);
    number_tensors(out);
    return true;
}
