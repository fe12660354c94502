#include "harness/spec/includes.h"

#include "base/embedded.h"
#include "base/file.h"
#include "harness/spec/text_file.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INCLUDES = 2000 };

typedef struct {
    arena pool;
    kernel_text *source;
    bool builtin;
    string_list seen;
    const char *sought; /* a word to look out for, or NULL */
    bool found;
} walk;

static void scan(walk *w, const char *contents, const char *path);

static bool is_word_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions_word(const char *source, const char *word) {
    size_t length = strlen(word);
    for (const char *at = source; (at = strstr(at, word)); at += length)
        if ((at == source || !is_word_char(at[-1])) && !is_word_char(at[length]))
            return true;
    return false;
}

/* The file's one name, or NULL if it is not there. A link to a file keeps its own folder, for the
 * compiler looks there for what the file includes. */
static const char *locate(walk *w, const char *folder, const char *name) {
    char resolved[PATH_MAX];
    if (!w->builtin) {
        const char *path = path_join(&w->pool, folder, name);
        return file_exists(path) && realpath(path_folder(&w->pool, path), resolved)
                   ? path_join(&w->pool, resolved, path_name(path))
                   : NULL;
    }
    for (; string_starts_with(name, "../"); name += strlen("../"))
        folder = path_folder(&w->pool, folder);
    const embedded_file *file = embedded_find(path_join(&w->pool, folder, name));
    return file ? file->path : NULL;
}

/* Every folder that has the name counts, so the compiler's order of search does not matter. */
static void follow(walk *w, const char *name, const char *includer) {
    const char *const beside[] = {includer, w->source->path};
    for (size_t i = 0; i < COUNT_OF(beside) + w->source->include_count; i++) {
        const char *folder = i < COUNT_OF(beside)
                                 ? path_folder(&w->pool, beside[i])
                                 : w->source->include_folders[i - COUNT_OF(beside)];
        const char *path = locate(w, folder, name);
        if (!path || string_list_find(&w->seen, path) >= 0)
            continue;
        ARRAY_PUSH(&w->seen, path);
        tl_error ignored;
        const char *contents =
            w->builtin ? embedded_find(path)->data : text_file_read(&w->pool, path, &ignored);
        if (contents && w->seen.count <= MOST_INCLUDES)
            scan(w, contents, path);
        else
            w->source->cacheable = false;
    }
}

static void scan(walk *w, const char *contents, const char *path) {
    digest_add_string(&w->source->hash, contents);
    w->found |= w->sought && mentions_word(contents, w->sought);
    for (const char *c = contents; (c = strchr(c, '#'));) {
        c += 1 + strspn(c + 1, " \t");
        if (!string_starts_with(c, "include"))
            continue;
        c += strlen("include");
        c += strspn(c, " \t");
        if (*c == '"' || *c == '<')
            follow(w, arena_copy(&w->pool, c + 1, strcspn(c + 1, "\">\n")), path);
        else
            w->source->cacheable = false;
    }
}

static void walk_all(walk *w) {
    scan(w, w->source->text, w->source->path);
    free(w->seen.items);
    arena_free(&w->pool);
}

bool includes_mention(const kernel_text *source, bool builtin, const char *word) {
    kernel_text copy = *source;
    walk w = {.source = &copy, .builtin = builtin, .sought = word};
    if (!language_is_binary(source->language))
        walk_all(&w);
    return w.found;
}

void includes_hash(kernel_text *source, bool builtin) {
    source->hash = (digest){0};
    source->cacheable = true;
    for (size_t i = 0; i < source->option_count; i++) {
        const char *option = source->options[i];
        if (strstr(option, "include") || strstr(option, "isystem") || strstr(option, "-I") ||
            strstr(option, "options-file") || option[0] == '@')
            source->cacheable = false;
    }
    if (language_is_binary(source->language)) {
        digest_add(&source->hash, source->text, source->size);
        return;
    }
    walk_all(&(walk){.source = source, .builtin = builtin});
}
