/* The signatures of a WGSL file's entries: its storage buffers in order, and then its uniforms. */
#include "harness/draft/signature.h"

#include <stdlib.h>

enum { BINDINGS_IN_GROUP = 1 << 10, DEEPEST_TYPE = 8 };

/* The name in a declaration that starts with one of the `keywords`, or NULL. */
static const token *find_declared(const signature_file *file, const char *keywords,
                                  const token *name) {
    for (const token *at = file->code.items; at->kind != TOKEN_END; at++)
        if (!at->depth && token_among(at, keywords) && token_is(at + 1, name->text))
            return at + 1;
    return NULL;
}

/* The first argument of an attribute among the tokens up to `end`, or NULL. */
static const token *attribute(const token *at, const token *end, const char *name) {
    for (; at < end; at++)
        if (token_is(at, "@") && token_is(at + 1, name))
            return token_next(at + 2);
    return NULL;
}

/* `vec3u` and `vec3<u32>` give u32, and their lanes. */
static int read_element(const signature_file *file, const token *type, formal *out) {
    int lanes = 1;
    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        const char *name = type->text;
        const token *alias = find_declared(file, "alias", type);
        if (string_matches(name, "^vec[234][fhiu]?$", 0)) {
            lanes = name[3] - '0';
            name = name[4] == 'h' ? "f16" : arena_format(file->pool, "%s32", name + 4);
        }
        tl_error unknown;
        if ((out->has_type = dtype_parse(name, &out->type, &unknown)) ||
            (!alias && !token_is(token_next(type), "<")))
            break;
        type = token_next(token_next(alias ? alias : type));
    }
    return lanes;
}

/* `name` is followed by a colon and its type. */
static void read_scalars(const signature_file *file, const token *name, int depth,
                         formal_list *out) {
    const token *type = token_next(name + 1), *record = find_declared(file, "struct", type);
    if (record && depth < DEEPEST_TYPE) {
        for (const token *at = token_next(record);
             token_is(at = tokens_seek(token_next(at), ":"), ":");)
            read_scalars(file, at - 1, depth + 1, out);
        return;
    }
    formal f = {.kind = FORMAL_SCALAR};
    for (int lane = 0, lanes = read_element(file, type, &f); lane < lanes; lane++) {
        f.name = lanes > 1 ? arena_format(file->pool, "%s_%d", name->text, lane) : name->text;
        f.declaration = arena_format(file->pool, "%s: %s", f.name, type->text);
        ARRAY_PUSH(out, f);
    }
}

static void read_variable(const signature_file *file, const token *first, const token *keyword,
                          formal_list *buffers, formal_list *scalars) {
    const token *space = token_next(keyword + 1), *name = token_next(tokens_seek(space, "> ;"));
    const token *group = attribute(first, keyword, "group"),
                *binding = attribute(first, keyword, "binding");
    if (!token_is(token_next(name), ":"))
        return;
    if (token_among(space, "uniform immediate"))
        read_scalars(file, name, 0, scalars);
    if (!token_is(space, "storage") || !group || !binding)
        return;
    formal f = {FORMAL_BUFFER, name->text, tokens_spell(file->pool, keyword, name + 1),
                .read_only = !token_is(space + 2, "read_write"),
                .order = (uint16_t)strtol(group->text, NULL, 0) * BINDINGS_IN_GROUP +
                         (uint16_t)strtol(binding->text, NULL, 0)};
    read_element(file, token_next(name + 1), &f);
    signature_insert_in_order(buffers, f);
}

/* Gives the parameters that are built in the dialect's names, which the grid is guessed from. */
static void rename_ids(signature_file *file, const token *keyword, const signature *entry) {
    static const char *const NAMES[][2] = {{"global_invocation_id", "global_id"},
                                           {"workgroup_id", "group_id"},
                                           {"local_invocation_id", "local_id"}};
    token *body = file->code.items + (entry->body - file->code.items);
    for (const token *at = keyword; at + 2 < body; at++)
        for (size_t i = 0; i < COUNT_OF(NAMES); i++)
            for (token *use = body; token_is(at, NAMES[i][0]) && use < entry->body_end; use++)
                use->text = token_is(use, at[2].text) ? NAMES[i][1] : use->text;
}

static void read_entry(signature_file *file, const token *first, const token *keyword) {
    const token *size = attribute(first, keyword, "workgroup_size");
    const token *body = tokens_seek(keyword, "{");
    if (!size || !token_is(body, "{"))
        return;
    signature entry = {keyword[1].text, "", .fixes_local = true, .body = body,
                       .body_end = tokens_seek(body + 1, "}")};
    for (int d = 0; d < 3 && !token_is(size, ")"); d++) {
        const token *end = tokens_seek(size, ",");
        const token *named = end == size + 1 ? find_declared(file, "const override", size) : NULL;
        const token *equals = named ? tokens_seek(named, "= ;") : end;
        entry.local[d] = token_is(equals, "=")
                             ? tokens_spell(file->pool, equals + 1, tokens_seek(equals, ";"))
                             : tokens_spell(file->pool, size, end);
        size = end + token_is(end, ",");
    }
    rename_ids(file, keyword, &entry);
    ARRAY_PUSH(&file->kernels, entry);
}

void signatures_read_wgsl(signature_file *file) {
    formal_list buffers = {0}, scalars = {0};
    for (const token *first = file->code.items; first->kind != TOKEN_END;) {
        const token *end = tokens_seek(first, "; {"), *keyword = tokens_seek(first, "var fn ; {");
        if (token_is(keyword, "var") && token_is(keyword + 1, "<"))
            read_variable(file, first, keyword, &buffers, &scalars);
        else if (token_is(keyword, "fn"))
            read_entry(file, first, keyword);
        first = token_next(token_is(end, "{") ? tokens_seek(end + 1, "}") : end);
    }
    for (size_t i = 0; i < file->kernels.count; i++) {
        FOR_EACH (f, buffers)
            ARRAY_PUSH(&file->kernels.items[i].params, f);
        FOR_EACH (f, scalars)
            ARRAY_PUSH(&file->kernels.items[i].params, f);
    }
    free(buffers.items);
    free(scalars.items);
}
