#include "harness/load/includes.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/python_imports.h"
#include "source/compiler/compiler_options.h"
#include "source/futhark_imports.h"
#include "source/lexer.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_HASHED_LIBRARY = 64 << 20 };

/* The folders and files that a source and its options name. */
typedef struct {
    arena pool;
    include_search search;
    string_list first_headers, library_folders, linked;
} include_search_scope;

static void add_linked_option(include_search_scope *r, const char *word, const char *value) {
    if (string_starts_with(word, "-L"))
        ARRAY_PUSH(&r->library_folders, value);
    else if (string_starts_with(word, "-l"))
        ARRAY_PUSH(&r->linked, arena_format(&r->pool, "-l%s", value));
    else
        string_split(&r->pool, value, ',', &r->linked);
}

static void scope_open(include_search_scope *r, const kernel_text *source, bool builtin) {
    *r = (include_search_scope){.search = {.embedded = builtin, .read = text_file_read}};
    for (size_t i = 0; i < source->include_count; i++)
        ARRAY_PUSH(&r->search.folders, source->include_folders[i]);
    for (size_t i = 0; !builtin && i < source->option_count;) {
        compiler_option option =
            compiler_option_read(source->options + i, source->option_count - i);
        if (option.kind == OPTION_FOLDER)
            ARRAY_PUSH(&r->search.folders, option.value);
        else if (option.kind == OPTION_HEADER)
            ARRAY_PUSH(&r->first_headers, file_exists(option.value)
                                              ? path_absolute(&r->pool, option.value)
                                              : option.value);
        else if (option.kind == OPTION_LINKED)
            add_linked_option(r, source->options[i], option.value);
        i += option.words;
    }
    if (!builtin && LANGUAGES[source->language].searches_environment)
        compiler_environment_folders(&r->pool, &r->search.folders);
    bool runs_in_copy = source->tree && language_is_host(source->language);
    for (const char **folder = r->search.folders.items;
         runs_in_copy && folder < r->search.folders.items + r->search.folders.count; folder++)
        *folder = tree_copy_path(&r->pool, source->tree, *folder);
}

static void scope_close(include_search_scope *r) {
    free(r->search.folders.items);
    free(r->search.installed.items);
    free(r->first_headers.items);
    free(r->library_folders.items);
    free(r->linked.items);
    arena_free(&r->pool);
}

static include_findings walk(include_search_scope *r, const kernel_text *source) {
    if (source->language == LANGUAGE_FUTHARK)
        return futhark_imports_walk(&r->search, source->path, source->text);
    text whole = {0};
    for (size_t i = 0; i < r->first_headers.count; i++)
        text_printf(&whole, "#include \"%s\"\n", r->first_headers.items[i]);
    text_append(&whole, source->text);
    return include_walk(&r->search, source->path, text_finish(&whole, &r->pool));
}

static void add_library(digest *sum, const char *path) {
    text bytes = {0};
    tl_error ignored;
    if (file_exists(path) && file_read(path, LARGEST_HASHED_LIBRARY, &bytes, &ignored))
        digest_add(sum, bytes.data, bytes.length);
    text_free(&bytes);
}

static void add_linked(include_search_scope *r, digest *sum) {
    const char *variable = getenv("LIBRARY_PATH");
    string_split(&r->pool, variable ? variable : "", ':', &r->library_folders);
    for (size_t i = 0; i < r->linked.count; i++) {
        const char *word = r->linked.items[i];
        add_library(sum, word);
        for (size_t j = 0; string_starts_with(word, "-l") && j < r->library_folders.count; j++) {
            const char *folder = r->library_folders.items[j];
            add_library(sum, arena_format(&r->pool, "%s/%s", folder, word + 2 + (word[2] == ':')));
            add_library(sum, arena_format(&r->pool, "%s/lib%s.a", folder, word + 2));
            add_library(sum, arena_format(&r->pool, "%s/lib%s.so", folder, word + 2));
        }
    }
}

typedef struct {
    const char *word;
    bool found;
} mention;

static void look_for_word(void *context, const char *path, const char *contents) {
    (void)path;
    mention *sought = context;
    size_t length = strlen(sought->word);
    for (const char *at = contents; (at = strstr(at, sought->word)); at += length)
        sought->found |= (at == contents || !name_length(at - 1)) && !name_length(at + length);
}

bool includes_mention(const kernel_text *source, bool builtin, const char *word) {
    mention sought = {word, false};
    include_search_scope r;
    scope_open(&r, source, builtin);
    r.search.visit = look_for_word;
    r.search.context = &sought;
    if (!language_is_binary(source->language))
        walk(&r, source);
    scope_close(&r);
    return sought.found;
}

typedef struct {
    arena *pool;
    const kernel_text *source;
    string_list *paths;
} file_listing;

/* Code may also open a file, or include it through a macro. A header's options have been turned to
 * the copy already. */
static void list_quoted_paths(const file_listing *list, const char *code) {
    const kernel_text *source = list->source;
    const string_list options = {.items = source->options, .count = source->option_count};
    for (const char *at = code; (at = strstr(at, "\"/")); at++) {
        const char *path = arena_copy(list->pool, at + 1, strcspn(at + 1, "\"\n"));
        if (file_exists(path) &&
            string_list_find(&options, tree_copy_path(list->pool, source->tree, path)) < 0)
            ARRAY_PUSH(list->paths, path);
    }
}

static void list_file(void *context, const char *path, const char *contents) {
    const file_listing *list = context;
    ARRAY_PUSH(list->paths, arena_string(list->pool, path));
    list_quoted_paths(list, contents);
}

/* The file that a linker's word means, which need not exist. */
static const char *find_linked(include_search_scope *r, const char *word) {
    for (size_t i = 0; string_starts_with(word, "-l") && i < r->library_folders.count; i++) {
        const char *folder = r->library_folders.items[i];
        const char *const names[] = {
            arena_format(&r->pool, "%s/%s", folder, word + 2 + (word[2] == ':')),
            arena_format(&r->pool, "%s/lib%s.so", folder, word + 2),
            arena_format(&r->pool, "%s/lib%s.a", folder, word + 2)};
        for (size_t j = word[2] != ':'; j < COUNT_OF(names); j++)
            if (file_exists(names[j]))
                return names[j];
    }
    return word;
}

void includes_list(arena *pool, const kernel *k, string_list *paths) {
    const kernel_text *source = &k->source;
    file_listing list = {pool, source, paths};
    ARRAY_PUSH(paths, source->path);
    if (language_is_binary(source->language) || source->language == LANGUAGE_PYTHON)
        return;
    include_search_scope r;
    scope_open(&r, source, false);
    r.search.visit = list_file;
    r.search.context = &list;
    walk(&r, source);
    for (size_t i = 0; i < k->macro_count; i++)
        list_quoted_paths(&list, k->macros[i].source);
    tree_copy_search_path(&r.pool, source->tree, "LIBRARY_PATH", &r.library_folders);
    for (size_t i = 0; i < r.linked.count; i++)
        ARRAY_PUSH(paths, arena_string(pool, find_linked(&r, r.linked.items[i])));
    for (size_t i = 0; i < source->option_count; i++)
        ARRAY_PUSH(paths, source->options[i]);
    scope_close(&r);
}

static void hash_code(kernel_text *source, bool builtin) {
    include_search_scope r;
    scope_open(&r, source, builtin);
    include_findings own = walk(&r, source);
    source->hash = own.hash;
    source->cacheable &= own.complete;
    add_linked(&r, &source->hash);
    if (!builtin && !own.all_found) {
        ARRAY_PUSH(&r.search.installed, "/usr/local/include");
        ARRAY_PUSH(&r.search.installed, "/usr/include");
        source->surroundings = walk(&r, source).hash;
    }
    compiler_environment_add(&source->surroundings);
    scope_close(&r);
}

void includes_hash(kernel_text *source, bool builtin) {
    source->hash = source->surroundings = (digest){0};
    source->cacheable =
        LANGUAGES[source->language].ignores_options ||
        !(compiler_option_kinds(source->options, source->option_count) & 1U << OPTION_UNKNOWN);
    if (language_is_binary(source->language)) {
        digest_add(&source->hash, source->text, source->size);
    } else if (source->language == LANGUAGE_PYTHON) {
        digest_add_string(&source->hash, source->text);
        if (!builtin)
            python_imports_add(source);
    } else {
        hash_code(source, builtin);
    }
}
