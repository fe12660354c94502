/* From an `entry` to a symbol.
 *
 * The source is compiled with an empty marker kernel whose template arguments are the entry's type
 * and address. That instantiates the entry, and the marker's mangled name then spells out which
 * kernel is meant and what its parameters are, for an extern "C" kernel too. Where the marker
 * cannot be used (binaries, overloads, a name without its namespace), names are compared. */
#include "backends/shared/cxx/cxx.h"
#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

#define MARKER "tlbench_entry"

/* The name of the first kernel in the text, or NULL. */
static const char *guess_entry(arena *pool, const char *code) {
    token_list tokens = tokens_of(pool, code);
    const token *at = tokens.items;
    const char *name = NULL;
    while (at->kind != TOKEN_END && !token_is(at, "__global__"))
        at++;
    for (; at->kind != TOKEN_END && !name; at = token_next(at)) {
        if (token_is(at, "("))
            at = tokens_seek(at + 1, ")");
        else if (at->kind == TOKEN_NAME && token_is(at + 1, "(") &&
                 !string_starts_with(at->text, "__"))
            name = at->text;
    }
    free(tokens.items);
    return name;
}

const char *entry_marker(arena *pool, const kernel_source *source, language target) {
    if (source->language != LANGUAGE_CUDA && source->language != LANGUAGE_HIP)
        return "";
    const char *entry = source->entry ? cxx_demangle(pool, source->entry).name : NULL;
    if (!entry && strstr(source->text, "\"C\""))
        entry = guess_entry(pool, source->text);
    if (!entry || string_ends_with(entry, ")"))
        return "";
    /* From clang 18 on, a function template's parameter of dependent type is mangled with `Tn`,
     * which libstdc++ 12 cannot read. A class template's is not. */
    if (target == LANGUAGE_HIP)
        return arena_format(pool,
                            "#line 1 \"" ENTRY_FILE "\"\n"
                            "template <class tlbench_type, tlbench_type> struct tlbench_named;\n"
                            "template <class> __global__ void " MARKER "() {}\n"
                            "template __global__ void " MARKER
                            "<tlbench_named<decltype(&%s), &%s>>();\n",
                            entry, entry);
    return arena_format(pool,
                        "#line 1 \"" ENTRY_FILE "\"\n"
                        "template <class tlbench_type, tlbench_type> __global__ void " MARKER
                        "() {}\n"
                        "template __global__ void " MARKER "<decltype(&%s), &%s>();\n",
                        entry, entry);
}

typedef struct {
    const kernel_record *record;
    cxx_name spelled;
    bool marked;
} candidate;

typedef ARRAY(candidate) candidate_list;

static bool starts_with_name(const char *string, const char *name) {
    return string_starts_with(string, name) && string[strlen(name)] &&
           strchr("(>", string[strlen(name)]);
}

/* The marker holds `<void (*)(PARAMS), &NAME>`, or has `&([void ]NAME(PARAMS))` at its end. */
static void apply_marker(arena *pool, const char *marker, candidate_list *all) {
    const char *open = strstr(marker, "(*)(");
    const char *close = open ? cxx_closing_bracket(open + 3) : "";
    const char *address = strchr(close, '&');
    if (!open || !address++)
        return;
    const char *inner = address + (*address == '(');
    inner += string_starts_with(inner, "void ") ? strlen("void ") : 0;
    for (size_t i = 0; i < all->count; i++) {
        candidate *next = &all->items[i];
        next->marked = starts_with_name(address, next->spelled.name) ||
                       starts_with_name(inner, next->spelled.name);
        if (next->marked)
            next->spelled.params = arena_copy(pool, open + 4, (size_t)(close - open - 4));
    }
}

static void list_candidates(arena *pool, const kernel_list *kernels, candidate_list *all) {
    const char *marker = NULL;
    for (size_t i = 0; i < kernels->count; i++) {
        const kernel_record *record = &kernels->items[i];
        cxx_name spelled = cxx_demangle(pool, record->symbol);
        if (string_starts_with(record->symbol, "_Z13" MARKER "I"))
            marker = spelled.name;
        else
            ARRAY_PUSH(all, (candidate){record, spelled, false});
    }
    if (marker)
        apply_marker(pool, marker, all);
}

/* Without white space and `const`, and with the macros of `source` (or NULL) expanded. */
static const char *normalise(arena *pool, const char *name, const kernel_source *source) {
    text out = {0};
    lexer in = lexer_open(name);
    for (lexeme piece; (piece = lexer_next(&in)).kind != TOKEN_END;) {
        const char *word = lexeme_text(pool, piece);
        for (size_t i = 0; source && i < source->macro_count; i++)
            if (string_equal(word, source->macros[i].name))
                word = source->macros[i].value;
        if (!string_equal(word, "const"))
            text_append(&out, string_equal(word, "half") ? "__half" : word);
    }
    text_replace_all(&out, " ", "");
    return text_finish(&out, pool);
}

static const char *signature(arena *pool, const candidate *kernel) {
    const cxx_name *spelled = &kernel->spelled;
    return spelled->params ? arena_format(pool, "%s(%s)", spelled->name, spelled->params)
                           : spelled->name;
}

static bool ends_in_name(arena *pool, const char *qualified, const char *name) {
    return string_equal(qualified, name) ||
           string_ends_with(qualified, arena_format(pool, "::%s", name));
}

/* How well the source's entry names the kernel: 0 if not at all. */
static int match(arena *pool, const kernel_source *source, const candidate *kernel) {
    if (!source->entry || string_equal(source->entry, kernel->record->symbol))
        return 5;
    if (kernel->marked)
        return 4;
    const char *entry = normalise(pool, source->entry, source);
    const char *name = normalise(pool, kernel->spelled.name, NULL);
    if (string_equal(name, entry))
        return 3;
    if (ends_in_name(pool, name, entry) ||
        ends_in_name(pool, normalise(pool, signature(pool, kernel), NULL), entry))
        return 2;
    return ends_in_name(pool, arena_copy(pool, name, strcspn(name, "<")), entry);
}

static function_info describe(arena *pool, const candidate *kernel) {
    function_info info = kernel->record->info;
    string_copy(info.entry, sizeof(info.entry), kernel->spelled.name);
    if (kernel->spelled.params)
        cxx_describe_params(pool, kernel->spelled.params, &info);
    return info;
}

static bool first_buffer_holds(arena *pool, const candidate *kernel, dtype type) {
    function_info info = describe(pool, kernel);
    for (int i = 0; i < MIN(info.param_count, MAX_ARGS); i++)
        if (info.params[i].has_element)
            return info.params[i].element == type;
    return false;
}

/* Keeps the kernels that the entry names best. Among overloads the case's dtype decides. */
static void narrow(arena *pool, const kernel_source *source, const candidate_list *all,
                   candidate_list *best) {
    int top = 1;
    for (size_t i = 0; i < all->count; i++) {
        const candidate *next = &all->items[i];
        int score = 2 * match(pool, source, next);
        score += score && source->entry && first_buffer_holds(pool, next, source->dtype);
        if (score > top)
            best->count = 0;
        if (score >= top)
            ARRAY_PUSH(best, *next);
        top = MAX(top, score);
    }
}

static bool explain_none(const kernel_source *source, const candidate_list *all,
                         const char *marker_error, tl_error *err) {
    static const char *const UNKNOWN[] = {"is undefined", "undeclared", "has no member",
                                          "no member named", NULL};
    static const char HINT[] = "a template needs all its arguments, as in `entry: gemm<64, float>`";
    const char *entry = source->entry;
    if (entry && marker_error &&
        (strchr(entry, '<') || !all->count || !string_contains_any(marker_error, UNKNOWN))) {
        const char *reason = strstr(marker_error, "error: ");
        bool hinted = !string_contains_any(marker_error, UNKNOWN);
        return error_set_kind(err, ERROR_BUILD, "entry '%s' names no kernel: %s%s%s", entry,
                              reason ? reason + strlen("error: ") : marker_error,
                              hinted ? "; " : "", hinted ? HINT : "");
    }
    if (!all->count && source->language != LANGUAGE_CUBIN && strstr(source->text, "template"))
        return error_set_kind(err, ERROR_BUILD, "the source defines no kernel; %s", HINT);
    string_list names = {0};
    size_t ignored = 0;
    for (size_t i = 0; i < all->count; i++)
        ARRAY_PUSH(&names, all->items[i].spelled.name);
    entry_choose(entry, &names, &ignored, err);
    free(names.items);
    return false;
}

static bool explain_many(arena *pool, const char *entry, const candidate_list *best,
                         tl_error *err) {
    string_list names = {0};
    size_t ignored = 0;
    for (size_t i = 0; i < best->count; i++)
        ARRAY_PUSH(&names, entry ? signature(pool, &best->items[i]) : best->items[i].spelled.name);
    entry_choose(NULL, &names, &ignored, err);
    free(names.items);
    return entry && error_prefix(err, "entry '%s' is ambiguous", entry);
}

bool entry_resolve(arena *pool, const kernel_source *source, const kernel_list *kernels,
                   const char *marker_error, compiled_kernel *out, tl_error *err) {
    candidate_list all = {0}, best = {0};
    list_candidates(pool, kernels, &all);
    narrow(pool, source, &all, &best);
    bool ok = best.count == 1;
    if (ok) {
        function_info info = describe(pool, best.items);
        string_copy(info.compiler, sizeof(info.compiler), out->info.compiler);
        info.from_cache = out->info.from_cache;
        out->info = info;
        text_append(&out->symbol, best.items->record->symbol);
    } else if (best.count) {
        explain_many(pool, source->entry, &best, err);
    } else {
        explain_none(source, &all, marker_error, err);
    }
    if (ok && out->info.param_count > MAX_ARGS)
        ok = error_set_kind(err, ERROR_BUILD, "the kernel has %d parameters; the limit is %d",
                            out->info.param_count, MAX_ARGS);
    free(all.items);
    free(best.items);
    return ok;
}
