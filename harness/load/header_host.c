/* What the header of a host function says, or leaves to be read from the source. */
#include "harness/load/header.h"

#include "base/file.h"
#include "source/tokens.h"
#include "source/torch_extension.h"

#include <stdlib.h>
#include <string.h>

/* An extension whose header launches no kernel is called as Python would call it. */
static void read_extension(const node *header, kernel_text *source) {
    bool launches = node_get(header, "groups") || node_get(header, "global") ||
                    node_get(header, "launch") || node_get(header, "local");
    if ((source->language != LANGUAGE_CUDA && source->language != LANGUAGE_CPP) || launches ||
        code_has_name(source->text, "tlbench_call") || !source_is_torch_extension(source->text))
        return;
    bool needs_card =
        source->language == LANGUAGE_CUDA || code_has_name(source->text, "__global__");
    source->usual_backend = needs_card ? "cuda" : "cpu";
    source->language = LANGUAGE_PYTHON;
}

static bool includes_sycl_header(const char *code) {
    arena pool = {0};
    token_list tokens = tokens_of(&pool, code);
    bool found = false;
    for (const token *at = tokens.items; at->kind != TOKEN_END; at++)
        found |= at->directive && string_equal(at->directive, "include") &&
                 strstr(at->text, "tlbench_sycl");
    free(tokens.items);
    arena_free(&pool);
    return found;
}

bool header_read_host(const node *header, kernel *k, tl_error *err) {
    read_extension(header, &k->source);
    if (k->source.language == LANGUAGE_CPP && includes_sycl_header(k->source.text))
        k->source.language = LANGUAGE_SYCL;
    const node *host = node_get(header, "host"), *compiler = node_get(header, "compiler");
    language *source = &k->source.language;
    number truth = number_integer(0);
    if (host && (!node_text(host, "host", err) || !expr_constant(host->text, &truth, err)))
        return error_set(err, "%s: host is true or false", host->where);
    if (number_value(truth) != 0 && LANGUAGES[*source].with_host)
        *source = LANGUAGES[*source].with_host;
    if (host && (number_value(truth) != 0) != language_is_host(*source))
        return error_set(err, "%s: 'host' is for .cu and .hip files", host->where);
    if (compiler && !LANGUAGES[*source].compiler.extension)
        return error_set(err, "%s: 'compiler' is for the source of a host function",
                         compiler->where);
    return !compiler || (k->source.compiler = node_text(compiler, "compiler", err));
}

static bool is_static(const token *first, const token *name) {
    for (const token *at = name; at > first && !token_among(--at, "; { }");)
        if (token_is(at, "static") && at->directive == name->directive)
            return true;
    return false;
}

/* Those written `NAME(const tlbench_call *call) {`, but for static ones. */
static void list_c_functions(arena *pool, const char *code, string_list *names) {
    token_list tokens = tokens_of(pool, code);
    for (const token *at = tokens.items; at->kind != TOKEN_END; at++) {
        if (at->kind != TOKEN_NAME || !token_is(at + 1, "(") || !token_is(at + 2, "const") ||
            !token_is(at + 3, "tlbench_call"))
            continue;
        const token *close = tokens_seek(at + 2, ", )");
        if (token_is(close, ")") && token_among(close + 1, "{ try noexcept") &&
            !is_static(tokens.items, at))
            ARRAY_PUSH(names, at->text);
    }
    free(tokens.items);
}

/* Those at the top level, but for private ones and those that Triton or Numba compile. */
static void list_python_functions(arena *pool, const char *code, string_list *names) {
    bool compiled = false;
    for (const char *line = code; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (*line == '@')
            compiled |= memmem(line, strcspn(line, "\n"), "jit", strlen("jit")) != NULL;
        if (!string_starts_with(line, "def "))
            continue;
        const char *name = line + strlen("def ");
        if (!compiled && *name != '_')
            ARRAY_PUSH(names, string_trim(pool, name, strcspn(name, "(\n")));
        compiled = false;
    }
}

/* C does not mangle names, so a call of a function with parameters of its own would only crash. */
static bool check_c_entry(arena *pool, const char *code, const kernel_stage *stage, tl_error *err) {
    token_list tokens = tokens_of(pool, code);
    bool is_wrong = false, is_right = false;
    for (const token *at = tokens.items; at->kind != TOKEN_END; at++) {
        if (!token_is(at, stage->entry) || !token_is(at + 1, "(") || at->directive)
            continue;
        const token *close = tokens_seek(at + 2, ")");
        if (token_is(close, ")") && token_is(close + 1, "{"))
            *(tokens_seek(at + 2, ",") < close ? &is_wrong : &is_right) = true;
    }
    free(tokens.items);
    return is_right || !is_wrong ||
           error_set(err,
                     "%s: %s takes parameters of its own, but tlbench calls it as "
                     "'int f(const tlbench_call *)', so wrap it in such a function",
                     stage->where, stage->entry);
}

bool header_find_host_entry(header_scope *scope, kernel_stage *stage, tl_error *err) {
    const kernel *k = scope->k;
    if (stage->entry && k->source.language == LANGUAGE_C && !k->builtin)
        return check_c_entry(scope->pool, k->source.text, stage, err);
    if (stage->entry || !language_is_host(k->source.language) || k->builtin ||
        k->source.language == LANGUAGE_FUTHARK) /* whose compiler lists them */
        return true;
    string_list names = {0};
    text listed = {0};
    if (LANGUAGES[k->source.language].form == FORM_PYTHON_TEXT)
        list_python_functions(scope->pool, k->source.text, &names);
    else if (!language_is_binary(k->source.language))
        list_c_functions(scope->pool, k->source.text, &names);
    for (size_t i = 0; i < names.count; i++)
        text_printf(&listed, "%s%s", i ? ", " : ": one of ", names.items[i]);
    stage->entry = names.count == 1 ? names.items[0] : NULL;
    free(names.items);
    const char *choices = text_finish(&listed, scope->pool);
    return stage->entry || error_set(err, "%s: the header needs 'entry', the function to call%s",
                                     stage->where, choices);
}

bool header_python_args(header_scope *scope, const kernel_stage *stage, string_list *words,
                        tl_error *err) {
    const char *opening = arena_format(scope->pool, "\ndef %s(", stage->entry);
    const char *start = strstr(scope->k->source.text, opening);
    if (!start && source_is_torch_extension(scope->k->source.text))
        return error_set(err, "%s: the header needs 'args', which are those of %s", stage->where,
                         stage->entry);
    if (!start)
        return error_set(
            err, "%s: %s has no line that starts with '%s'; correct 'entry', or give 'args'",
            stage->where, scope->k->source.path, opening + 1);
    text inside = {0};
    int depth = 1;
    for (const char *c = start + strlen(opening); *c && (depth += (*c == '(') - (*c == ')')); c++)
        if (*c == '#')
            c += strcspn(c, "\n") - 1;
        else
            text_append_bytes(&inside, *c == '\n' ? " " : c, 1);
    string_list parameters = {0};
    string_split(scope->pool, text_finish(&inside, scope->pool), ',', &parameters);
    for (size_t i = 0; i < parameters.count && *parameters.items[i] != '*'; i++) {
        const char *written = parameters.items[i];
        const char *name = string_trim(scope->pool, written, strcspn(written, ":="));
        tl_error unknown;
        if (!*name || *name == '/')
            continue;
        if (strchr(written, '=') && kernel_buffer_index(scope->k, name) < 0 &&
            !header_expr(scope, name, stage->where, &unknown))
            break; /* it keeps its default */
        ARRAY_PUSH(words, name);
    }
    free(parameters.items);
    return true;
}
