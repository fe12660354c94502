#include "harness/draft/signature.h"

#include "source/includes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIAS_STEPS = 4 };

/* An integer argument is passed in 64 bits or in 32. */
static const char LONG_WORDS[] = "long ulong size_t ssize_t ptrdiff_t int64_t uint64_t";
static const char INT_WORDS[] =
    "int uint unsigned short ushort char uchar bool int8_t uint8_t int16_t uint16_t int32_t "
    "uint32_t ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 i8 u8";

/* Like tokens_seek, where < and > are brackets too. */
static const token *seek_in_types(const token *at, const char *stops) {
    for (int angles = 0;; at++) {
        at = tokens_seek(at, "< > , =");
        if (!token_among(at, "< > , =") || (!angles && token_among(at, stops)))
            return at;
        angles += token_is(at, "<") - (angles && token_is(at, ">"));
    }
}

/* The first token of what a #define, a typedef, a `using` or a constant gives the name. */
static const token *find_definition(const signature_file *file, const char *name) {
    const token *start = file->all.items;
    for (const token *at = start; at->kind != TOKEN_END; at++) {
        if (token_is(at, "typedef") && token_is(tokens_seek(at, ";") - 1, name))
            return at + 1;
        if (at - start < 2 || !token_is(at, name))
            continue;
        if (at->directive && token_is(at - 1, "define"))
            return at + 1;
        if (token_is(at + 1, "=") &&
            (token_is(at - 1, "using") || token_among(at - 2, "const constexpr")))
            return at + 2;
    }
    return NULL;
}

const char *signature_constant(const signature_file *file, const token *name) {
    const char *spelling = name->text;
    const token *at = name;
    for (int i = 0; i < MOST_ALIAS_STEPS && at && at->kind == TOKEN_NAME; i++)
        at = find_definition(file, at->text);
    bool is_whole = at && at->kind == TOKEN_NUMBER &&
                    (at == name || !token_among(at + 1, "* / + - <") || at[1].line != at->line);
    return is_whole ? arena_format(file->pool, "%lld", strtoll(at->text, NULL, 0)) : spelling;
}

static bool has_word(const token *first, const token *end, const char *words) {
    for (const token *at = first; words && at < end; at++)
        if (token_among(at, words))
            return true;
    return false;
}

static bool read_type(const signature_file *file, const token *first, const token *end, int steps,
                      dtype *out) {
    for (*out = 0; *out < DTYPE_COUNT; ++*out)
        if (has_word(first, end, DTYPES[*out].source_words))
            return true;
    bool is_long = has_word(first, end, LONG_WORDS);
    *out = is_long ? DTYPE_I64 : DTYPE_I32;
    if (is_long || has_word(first, end, INT_WORDS))
        return true;
    for (const token *at = first; steps && at < end; at++) {
        const token *alias = at->kind == TOKEN_NAME ? find_definition(file, at->text) : NULL;
        const token *last = alias;
        while (last && last->kind != TOKEN_END && last->line == alias->line && !token_is(last, ";"))
            last++;
        if (alias && read_type(file, alias, last, steps - 1, out))
            return true;
    }
    return false;
}

formal signature_formal(const signature_file *file, const token *first, const token *end) {
    const token *equals = seek_in_types(first, "= , >"), *name = NULL;
    formal f = {.kind = FORMAL_SCALAR};
    if (equals < end) {
        f.preset = equals + 2 == end ? signature_constant(file, equals + 1)
                                     : tokens_spell(file->pool, equals + 1, end);
        end = equals;
    }
    f.declaration = tokens_spell(file->pool, first, end);
    bool pointer = false, local = false, portable = file->language == LANGUAGE_PORTABLE;
    for (const token *at = first; at < end && !(pointer && token_is(at - 1, "[")); at++) {
        f.read_only |= !pointer && (token_among(at, "const __constant constant readonly") ||
                                    (portable && at == first && token_is(at, "in")));
        f.write_only |=
            token_is(at, "writeonly") || (portable && at == first && token_is(at, "out"));
        local |= file->language == LANGUAGE_OPENCL && token_among(at, "__local local");
        pointer |= token_among(at, "* [");
        if (token_is(at, "__attribute__") && token_is(at + 1, "("))
            at = tokens_seek(at + 2, ")");
        else if (at > first && at->kind == TOKEN_NAME &&
                 !token_among(at, "const restrict __restrict __restrict__"))
            name = at;
    }
    f.kind = local ? FORMAL_SHARED : pointer ? FORMAL_BUFFER : FORMAL_SCALAR;
    f.name = name ? name->text : "unnamed";
    f.has_type = read_type(file, first, name ? name : end, MOST_ALIAS_STEPS, &f.type);
    return f;
}

/* `at` follows the opening bracket. */
static void read_formals(const signature_file *file, const token *at, formal_list *out) {
    for (bool more = true; more;) {
        const token *end = seek_in_types(at, ", >");
        if (end > at && !(end == at + 1 && token_is(at, "void")))
            ARRAY_PUSH(out, signature_formal(file, at, end));
        more = token_is(end, ",");
        at = token_next(end);
    }
}

static void read_template(const signature_file *file, const token *open, signature *out) {
    read_formals(file, open + 1, &out->template_params);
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
    read_formals(file, name + 2, &found.params);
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
