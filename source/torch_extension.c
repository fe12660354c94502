#include "source/torch_extension.h"

#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

static const char *const TORCH_FOLDERS[] = {"torch/", "ATen/", "c10/", "THC/", "pybind11/"};
static const char *const HOST_HEADERS[] = {
    "vector", "iostream", "string",  "sstream",  "stdexcept", "tuple",       "optional",
    "array",  "map",      "memory",  "iomanip",  "chrono",    "functional",  "unordered_map",
    "limits", "utility",  "numeric", "Python.h", "algorithm", "type_traits", "cublas_v2.h"};
static const char *const HOST_PREFIXES[] = {"TORCH_", "PYBIND11_", "AT_",  "C10_CUDA_",
                                            "CHECK_", "cublas",    "cudnn"};
static const char HOST_NAMES[] = "Tensor ScalarType IntArrayRef py pybind11 indexing vector string "
                                 "cout cerr throw main";
static const char DEVICE_MARKS[] = "__global__ __device__ __constant__ __shared__ C10_HOST_DEVICE "
                                   "C10_DEVICE";

static bool has_prefix(const char *name, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (string_starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void blank(const char *start, const char *end) {
    for (char *at = (char *)start; at < end; at++)
        *at = *at == '\n' ? '\n' : ' ';
}

/* Returns whether any is PyTorch's. With `blanks` it overwrites all that are for the host. */
static bool find_host_includes(arena *pool, const char *code, bool blanks) {
    bool found = false;
    for (lexer in = lexer_open(code);; lexer_skip_line(&in)) {
        lexer line = in;
        lexeme first = lexer_next(&line);
        bool angled = false;
        if (first.kind == TOKEN_END)
            return found;
        const char *name = lexeme_is(first, "#") && lexer_accept(&line, "include")
                               ? lexer_file_name(&line, pool, &angled)
                               : NULL;
        bool is_torch = name && has_prefix(name, TORCH_FOLDERS, COUNT_OF(TORCH_FOLDERS));
        bool is_host = is_torch;
        for (size_t i = 0; name && angled && i < COUNT_OF(HOST_HEADERS); i++)
            is_host |= string_equal(name, HOST_HEADERS[i]);
        found |= is_torch;
        if (is_host && blanks)
            blank(first.start, line.at);
    }
}

bool source_is_torch_extension(const char *code) {
    arena pool = {0};
    bool found = find_host_includes(&pool, code, false);
    arena_free(&pool);
    return found;
}

static bool is_for_host(const token *at, const string_list *dropped) {
    bool launches = token_is(at, "<") && token_is(at + 1, "<") && token_is(at + 2, "<");
    bool is_runtime =
        string_starts_with(at->text, "cuda") && at->text[4] >= 'A' && at->text[4] <= 'Z';
    return launches || (at->kind == TOKEN_NAME &&
                        (is_runtime || token_among(at, HOST_NAMES) ||
                         string_list_find(dropped, at->text) >= 0 ||
                         has_prefix(at->text, HOST_PREFIXES, COUNT_OF(HOST_PREFIXES))));
}

/* The last token of the declaration or definition that starts at `first`. A namespace's opening is
 * an item of its own, and so is its closing brace. */
static const token *item_end(const token *first) {
    const token *at = tokens_seek(first, "; {");
    bool opens_scope = token_is(first, "namespace") || token_is(first + 1, "namespace") ||
                       (token_is(first, "extern") && at == first + 2);
    if (!token_is(at, "{") || opens_scope)
        return at;
    at = tokens_seek(at + 1, "}");
    return token_is(token_next(at), ";") ? at + 1 : at;
}

static void drop_if_for_host(const token *first, const token *last, string_list *dropped) {
    bool has_host_name = false;
    for (const token *at = first; at <= last && at->kind != TOKEN_END; at++) {
        if (token_among(at, DEVICE_MARKS))
            return;
        has_host_name |= is_for_host(at, dropped);
    }
    if (!has_host_name || token_is(last, "{"))
        return;
    const token *open = tokens_seek(first, "( = ; {");
    if (token_is(open, "(") && open > first && open[-1].kind == TOKEN_NAME)
        ARRAY_PUSH(dropped, open[-1].text);
    for (const token *at = first; at <= last; at++)
        blank(at->start, at->end);
}

char *torch_extension_device_code(arena *pool, const char *code) {
    char *copy = arena_string(pool, code);
    find_host_includes(pool, copy, true);
    token_list all = tokens_of(pool, copy), tokens = tokens_outside_directives(&all);
    string_list dropped = {0};
    for (const token *first = tokens.items; first->kind != TOKEN_END;) {
        const token *last = item_end(first);
        drop_if_for_host(first, last, &dropped);
        first = token_next(last);
    }
    free(dropped.items);
    free(tokens.items);
    free(all.items);
    return copy;
}
