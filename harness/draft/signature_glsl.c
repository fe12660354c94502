/* A shader's signature: its bindings in order, and then its push constants or uniforms. */
#include "harness/draft/signature.h"

#include <stdlib.h>
#include <string.h>

/* Scalars sort behind all bindings, and those with a location before the others. */
enum { MOST_BINDINGS = 64, LOCATED = 1 << 10, UNLOCATED = 1 << 20, MOST_LANES = 64 };

/* The value of `key = value` in a declaration's layout, or NULL. */
static const char *layout_value(const signature_file *file, const token *first, const token *end,
                                const char *key) {
    for (const token *at = first; at + 2 < end; at++)
        if (token_is(at, key) && token_is(at + 1, "="))
            return signature_constant(file, at + 2);
    return NULL;
}

void signature_insert_in_order(formal_list *list, formal f) {
    ARRAY_PUSH(list, f);
    for (formal *at = list->items + list->count - 1; at > list->items && at[-1].order > f.order;
         at--) {
        at[0] = at[-1];
        at[-1] = f;
    }
}

static bool has_binding(const formal_list *list, int64_t binding) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].order == binding)
            return true;
    return false;
}

/* `open` is the block's brace. Where it has an instance name, that says more than its member's. */
static void read_buffer(const signature_file *file, const token *first, const token *open,
                        formal_list *params) {
    const char *given = layout_value(file, first, open, "binding");
    const token *after = token_next(tokens_seek(open + 1, "}"));
    formal f = signature_formal(file, open + 1, tokens_seek(open + 1, ";"));
    f.kind = FORMAL_BUFFER;
    f.order = given ? strtol(given, NULL, 10) : 0;
    for (const token *at = first; at < open; at++) {
        f.read_only |= token_is(at, "readonly");
        f.write_only |= token_is(at, "writeonly");
    }
    f.name = after->kind == TOKEN_NAME ? after->text : f.name;
    f.declaration = arena_format(file->pool, "binding %d: %s%s", (int)f.order,
                                 f.read_only ? "readonly " : "", f.name);
    if (f.order < MOST_BINDINGS && !has_binding(params, f.order))
        signature_insert_in_order(params, f);
}

/* "uvec2 size, origin[2];" gives a scalar for each number. */
static void read_scalars(const signature_file *file, const token *first, int64_t order,
                         formal_list *params) {
    if (token_is(first, "layout") && token_is(first + 1, "("))
        first = token_next(tokens_seek(first + 2, ")"));
    first += token_among(first, "highp mediump lowp");
    const char *vector = strstr(first->text, "vec");
    formal f = signature_formal(file, first, tokens_seek(first, "; ,"));
    for (const token *name = token_next(first); name->kind == TOKEN_NAME;) {
        long count = vector ? strtol(vector + strlen("vec"), NULL, 10) : 1;
        if (token_is(name + 1, "["))
            count *= MIN(strtol(signature_constant(file, name + 2), NULL, 10), MOST_LANES);
        for (long i = 0; i < MIN(MAX(count, 1), MOST_LANES); i++) {
            f.kind = FORMAL_SCALAR;
            f.name = count > 1 ? arena_format(file->pool, "%s_%ld", name->text, i) : name->text;
            f.declaration = arena_format(file->pool, "%s %s", first->text, f.name);
            f.order = order;
            signature_insert_in_order(params, f);
        }
        const token *end = tokens_seek(name, "; ,");
        name = token_is(end, ",") ? end + 1 : end;
    }
}

static void read_uniform(const signature_file *file, const token *first, const token *keyword,
                         const token *end, formal_list *params) {
    const char *location = layout_value(file, first, keyword, "location");
    if (!token_is(end, "{"))
        read_scalars(file, keyword + 1, location ? LOCATED + strtol(location, NULL, 10) : UNLOCATED,
                     params);
    for (const token *at = end;
         token_among(at, "{ ;") && token_is(end, "{") && at[1].kind == TOKEN_NAME;
         at = tokens_seek(at + 1, ";"))
        read_scalars(file, at + 1, UNLOCATED, params);
}

static void read_local(const signature_file *file, const token *first, const token *end,
                       signature *shader) {
    static const char *const KEYS[] = {"local_size_x", "local_size_y", "local_size_z"};
    for (int d = 0; d < 3; d++) {
        const char *size = layout_value(file, first, end, KEYS[d]);
        shader->local[d] = size ? size : shader->local[d];
        shader->fixes_local |= size != NULL;
    }
    if (layout_value(file, first, end, "local_size_x_id"))
        shader->fixes_local = false;
}

void signatures_read_shader(signature_file *file) {
    signature shader = {.name = "main", .scope = "", .body = file->code.items};
    bool has_main = false;
    for (const token *first = shader.body; first->kind != TOKEN_END;) {
        const token *end = tokens_seek(first, "; {");
        const token *keyword = tokens_seek(first, "buffer uniform in main ; {");
        if (token_is(keyword, "buffer") && token_is(end, "{"))
            read_buffer(file, first, end, &shader.params);
        else if (token_is(keyword, "uniform"))
            read_uniform(file, first, keyword, end, &shader.params);
        else if (token_is(keyword, "in"))
            read_local(file, first, keyword, &shader);
        has_main |= token_is(keyword, "main");
        first = token_next(token_is(end, "{") ? tokens_seek(end + 1, "}") : end);
    }
    shader.body_end = file->code.items + file->code.count - 1;
    for (size_t i = 0; i < shader.params.count && shader.params.items[i].order < MOST_BINDINGS; i++)
        if (shader.params.items[i].order != (int64_t)i)
            signature_insert_in_order(
                &shader.params,
                (formal){FORMAL_UNBOUND, "", "an unused binding", .order = (int64_t)i});
    if (has_main)
        ARRAY_PUSH(&file->kernels, shader);
    else
        free(shader.params.items);
}
