#include "harness/load/kernel_files.h"
#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/header.h"
#include "harness/load/includes.h"
#include "source/compiler/compiler_options.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char **keep_strings(arena *pool, string_list *list, size_t *count) {
    const char **items = arena_alloc(pool, list->count, sizeof(const char *));
    for (*count = 0; *count < list->count; ++*count)
        items[*count] = list->items[*count];
    free(list->items);
    return items;
}

/* Splits as a shell would: quotes hold a word together, and are dropped. */
static void split_flags(arena *pool, const char *flags, string_list *words) {
    for (const char *c = flags; *(c += strspn(c, " \n"));) {
        text word = {0};
        for (char quote = '\0'; *c && (quote || !strchr(" \n", *c)); c++) {
            if (quote ? *c == quote : *c == '"' || *c == '\'')
                quote = quote ? '\0' : *c;
            else
                text_append_bytes(&word, c, 1);
        }
        ARRAY_PUSH(words, text_finish(&word, pool));
    }
}

/* A path within a flag starts from the header's folder, if it is there. */
static const char *anchor(arena *pool, const char *folder, const char *path) {
    struct stat info;
    const char *joined = path_join(pool, folder, path);
    return *path && *path != '-' && stat(joined, &info) == 0 ? path_absolute(pool, joined) : path;
}

static const char *anchor_linker_words(arena *pool, const char *folder, const char *flag) {
    text all = {0};
    for (char *rest = arena_string(pool, flag); rest;) {
        const char *word = strsep(&rest, ",");
        text_separate(&all, ",");
        text_append(&all,
                    file_exists(path_join(pool, folder, word)) ? anchor(pool, folder, word) : word);
    }
    return text_finish(&all, pool);
}

/* Reads `include` and `options`. An -I among the options joins the include folders. */
static bool read_flags(arena *pool, const node *header, const char *folder, string_list *folders,
                       string_list *options, tl_error *err) {
    const node *include = node_get(header, "include"), *flags = node_get(header, "options");
    string_list words = {0};
    bool ok = node_words(pool, include, "include", &words, err);
    for (size_t i = 0; ok && include && i < words.count; i++) {
        struct stat info;
        const char *path = path_join(pool, folder, words.items[i]);
        if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
            ok = error_set(err, "%s: the include folder %s does not exist", include->where, path);
        ARRAY_PUSH(folders, path);
    }
    words.count = 0;
    for (size_t i = 0; ok && i < node_length(flags); i++)
        if ((ok = node_text(node_at(flags, i), "options", err) != NULL))
            split_flags(pool, node_at(flags, i)->text, &words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        compiler_option option = compiler_option_read(words.items + i, words.count - i);
        if (string_equal(word, "-I") && i + 1 < words.count)
            ARRAY_PUSH(folders, path_join(pool, folder, words.items[++i]));
        else if (string_starts_with(word, "-I"))
            ARRAY_PUSH(folders, path_join(pool, folder, word + 2));
        else if (string_starts_with(word, "-L") && (word[2] || i + 1 < words.count))
            ARRAY_PUSH(options, arena_format(pool, "-L%s",
                                             path_join(pool, folder,
                                                       word[2] ? word + 2 : words.items[++i])));
        else if (option.kind == OPTION_FOLDER && option.words == 1)
            ARRAY_PUSH(options, arena_format(pool, "%.*s%s", (int)(option.value - word), word,
                                             anchor(pool, folder, option.value)));
        else if (option.kind == OPTION_FOLDER)
            ARRAY_PUSH(options, word), ARRAY_PUSH(options, anchor(pool, folder, words.items[++i]));
        else if (string_starts_with(word, "-Wl,"))
            ARRAY_PUSH(options, anchor_linker_words(pool, folder, word));
        else if (*word != '-' && file_exists(path_join(pool, folder, word)))
            ARRAY_PUSH(options, path_join(pool, folder, word));
        else
            ARRAY_PUSH(options, word);
    }
    free(words.items);
    return ok;
}

bool kernel_add(const kernel_loader *loader, const node *header, const char *header_path,
                string_list *folders, kernel *k, kernel_list *out, tl_error *err) {
    arena *pool = loader->pool;
    string_list options = {0};
    bool ok = read_flags(pool, header, path_folder(pool, header_path), folders, &options, err);
    for (size_t i = 0; loader->tree && i < folders->count; i++)
        folders->items[i] = tree_copy_path(pool, loader->tree, folders->items[i]);
    for (size_t i = 0; loader->tree && i < options.count; i++)
        options.items[i] = tree_copy_option(pool, loader->tree, options.items[i]);
    k->source.tree = loader->tree;
    k->source.include_folders = keep_strings(pool, folders, &k->source.include_count);
    k->source.options = keep_strings(pool, &options, &k->source.option_count);
    if (!ok)
        return false;
    includes_hash(&k->source, k->builtin);
    if (!text_file_check_sizes(err) || !header_read(loader, header, k, err))
        return false;
    ARRAY_PUSH(out, k);
    return true;
}

bool kernel_add_commented(const kernel_loader *loader, kernel *k, const char *yaml, int first_line,
                          kernel_list *out, tl_error *err) {
    string_list folders = {0};
    const node *header = document_parse(loader->pool, yaml, k->source.path, first_line, err);
    return header && header_check_keys(header, false, err) &&
           kernel_add(loader, header, k->source.path, &folders, k, out, err);
}

char *path_without_extension(arena *pool, const char *path) {
    return arena_copy(pool, path, strlen(path) - strlen(path_extension(path)));
}
