#include "harness/draft/signature.h"

#include "source/includes.h"

#include <stdlib.h>
#include <string.h>

static const token *find_word(const token *at, const token *end, const char *words) {
    while (at < end && !token_among(at, words))
        at++;
    return at;
}

/* Attributes follow the name. A parameter that is a position is no argument. */
static void read_metal_param(const signature_file *file, const token *first, const token *end,
                             signature *out) {
    const token *attributes = first + 1;
    while (attributes < end && !(token_is(attributes, "[") && token_is(attributes + 1, "[")))
        attributes++;
    const token *place =
        find_word(attributes, end, "thread_position_in_grid threadgroup_position_in_grid");
    if (find_word(first, attributes, "* &") < attributes) {
        signature_add_param(file, first, attributes, &out->params);
    } else if (place < end && (!out->position || out->positions_threads)) {
        out->position = attributes - 1;
        out->positions_threads = token_is(place, "thread_position_in_grid");
    }
}

/* `at` follows the opening bracket. */
static void read_formals(const signature_file *file, const token *at, bool of_template,
                         signature *out) {
    for (bool more = true; more;) {
        const token *end = signature_seek(at, ", >");
        if (end > at && of_template)
            ARRAY_PUSH(&out->template_params, signature_formal(file, at, end));
        else if (end > at && file->language == LANGUAGE_METAL)
            read_metal_param(file, at, end, out);
        else if (end > at && !(end == at + 1 && token_is(at, "void")))
            signature_add_param(file, at, end, &out->params);
        more = token_is(end, ",");
        at = token_next(end);
    }
}

static void read_template(const signature_file *file, const token *open, signature *out) {
    read_formals(file, open + 1, true, out);
    for (size_t i = 0; i < out->template_params.count; i++) {
        formal *f = &out->template_params.items[i];
        bool is_type = string_starts_with(f->declaration, "typename") ||
                       string_starts_with(f->declaration, "class");
        f->kind = is_type ? FORMAL_TYPE : FORMAL_CONSTANT;
    }
}

static void read_group_size(const signature_file *file, const token *name, signature *out) {
    const token *at = name + 2;
    out->fixes_local = token_is(name, "reqd_work_group_size");
    for (int d = 0; d < (out->fixes_local ? 3 : 1); d++) {
        const token *end = tokens_seek(at, ",");
        out->local[d] =
            end == at + 1 ? signature_constant(file, at) : tokens_spell(file->pool, at, end);
        at = token_next(end);
    }
}

/* Reads the declaration from `first` to its body's brace, if it is a kernel's. */
static void read_function(signature_file *file, const token *first, const token *brace,
                          const char *scope) {
    bool is_cxx = file->language == LANGUAGE_CUDA || file->language == LANGUAGE_HIP;
    bool is_kernel = false;
    const token *name = NULL, *angle = NULL;
    signature found = {.scope = scope, .body = brace, .body_end = tokens_seek(brace + 1, "}")};
    for (const token *at = first; at < brace; at++) {
        is_kernel |= token_among(at, is_cxx ? "__global__" : "__kernel kernel");
        if (token_is(at, "template") && token_is(at + 1, "<"))
            angle = at + 1;
        if (token_among(at, "__launch_bounds__ reqd_work_group_size") && token_is(at + 1, "("))
            read_group_size(file, at, &found);
    }
    for (const token *at = first; (at = tokens_seek(at, "( {")) < brace && token_is(at, "(");) {
        if (at > first && at[-1].kind == TOKEN_NAME && !string_starts_with(at[-1].text, "__") &&
            !token_among(at - 1, "noexcept requires"))
            name = at - 1;
        at = token_next(tokens_seek(at + 1, ")"));
    }
    if (!is_kernel || !name)
        return;
    found.name = name->text;
    read_formals(file, name + 2, false, &found);
    if (angle)
        read_template(file, angle, &found);
    ARRAY_PUSH(&file->kernels, found);
}

static void read_functions(signature_file *file) {
    string_list scopes = {0};
    ARRAY_PUSH(&scopes, "");
    for (const token *first = file->code.items; first->kind != TOKEN_END;) {
        const token *end = tokens_seek(first, "; {"), *word = tokens_seek(first, "namespace ; {");
        const char *scope = scopes.items[scopes.count - 1];
        if (!token_is(end, "{")) {
            scopes.count -= token_is(end, "}") && scopes.count > 1;
        } else if (word < end) {
            const char *own = tokens_spell(file->pool, word + 1, end);
            ARRAY_PUSH(&scopes, arena_format(file->pool, "%s%s%s", scope, own, *own ? "::" : ""));
        } else if (end > first && end[-1].kind == TOKEN_LITERAL) { /* extern "C" */
            ARRAY_PUSH(&scopes, scope);
        } else {
            read_function(file, first, end, scope);
            /* Unlike counting braces, depths survive an #if whose branches each open one. */
            int depth = end->depth;
            do
                end++;
            while (end->kind != TOKEN_END && !(token_is(end, "}") && end->depth <= depth));
        }
        first = token_next(end);
    }
    free(scopes.items);
}

void signatures_read(arena *pool, language source, const char *path, const char *contents,
                     signature_file *out) {
    source_file file = {path, contents, 0};
    tl_error ignored; /* faulty text still serves, and the compiler will name the fault */
    *out = (signature_file){.pool = pool, .language = source};
    if (source == LANGUAGE_PORTABLE)
        includes_follow(&(include_rules){0}, pool, &file, &out->all);
    else
        tokens_add_file(pool, &file, &out->all);
    tokens_finish(&file, &out->all);
    tokens_measure_depths(&out->all, &ignored);
    out->code = tokens_outside_directives(&out->all);
    if (source == LANGUAGE_GLSL)
        signatures_read_shader(out);
    else if (source == LANGUAGE_WGSL)
        signatures_read_wgsl(out);
    else
        read_functions(out);
}

void signatures_free(signature_file *file) {
    for (size_t i = 0; i < file->kernels.count; i++) {
        free(file->kernels.items[i].params.items);
        free(file->kernels.items[i].template_params.items);
    }
    free(file->kernels.items);
    free(file->all.items);
    free(file->code.items);
}
