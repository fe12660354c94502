#include "harness/load/kernel_load.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/includes.h"
#include "harness/load/kernel_files.h"
#include "source/compiler/compiler_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char *const SOURCE_EXTENSIONS[] = {".cu",  ".hip", ".cl",    ".comp", ".tl",
                                                ".cuh", ".ptx", ".cubin", ".spv",  ".c",
                                                ".cpp", ".so",  ".py"};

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

static bool unknown_language(const char *path, tl_error *err) {
    return error_set(
        err, "%s: a kernel's file ends in .cu, .hip, .cl, .comp, .tl, .c, .cpp, .py or .yaml",
        path);
}

/* A worker loads a library by its path, so its hash stands for its contents. */
static bool read_binary(const char *path, language which, text *out, tl_error *err) {
    if (which != LANGUAGE_LIBRARY)
        return file_read(path, LARGEST_TEXT_FILE, out, err);
    digest sum = {0};
    bool ok = file_read(path, (size_t)1 << 32, out, err);
    digest_add(&sum, text_string(out), out->length);
    text_free(out);
    text_append(out, digest_hex(sum).hex);
    return ok;
}

static bool join_sources(arena *pool, const string_list *paths, kernel_text *source,
                         string_list *folders, tl_error *err) {
    bool known = false, ok = true;
    for (size_t i = 0; i < paths->count; i++) {
        known |= language_of_path(paths->items[i], &source->language);
        source->path = paths->items[i];
    }
    if (!known)
        return unknown_language(source->path ? source->path : "source", err);
    text joined = {0};
    for (size_t i = 0; ok && i < paths->count; i++) {
        const char *path = paths->items[i];
        if (language_is_binary(source->language)) {
            ok = paths->count == 1 ? read_binary(path, source->language, &joined, err)
                                   : error_set(err, "a binary cannot be joined to other sources");
            continue;
        }
        const char *contents = text_file_read(pool, path, err);
        if (paths->count > 1 && source->language != LANGUAGE_GLSL && !strpbrk(path, "\"\\\n"))
            text_printf(&joined, "\n#line 1 \"%s\"\n", path);
        else if (i > 0)
            text_append(&joined, "\n#line 1\n");
        if (i + 1 < paths->count)
            ARRAY_PUSH(folders, path_folder(pool, path));
        if ((ok = contents != NULL))
            text_append(&joined, contents);
    }
    source->size = joined.length;
    source->text = text_finish(&joined, pool);
    return ok;
}

char *path_without_extension(arena *pool, const char *path) {
    return arena_copy(pool, path, strlen(path) - strlen(path_extension(path)));
}

/* A .yaml file, and how the user asked for it. */
typedef struct {
    const char *path;
    const char *source; /* the file beside it that the user named instead, or NULL */
    const char *only;   /* picks one kernel of a list, or NULL */
} yaml_request;

/* The files that `source` names, or else the one beside the .yaml file. */
static bool find_sources(arena *pool, const node *header, const yaml_request *request,
                         string_list *paths, tl_error *err) {
    const node *named = node_get(header, "source");
    const char *yaml_path = request->path;
    if (!named && request->source) {
        ARRAY_PUSH(paths, request->source);
        return true;
    }
    for (size_t i = 0; i < node_length(named); i++) {
        if (!node_text(node_at(named, i), "source", err))
            return false;
        ARRAY_PUSH(paths, path_join(pool, path_folder(pool, yaml_path), node_at(named, i)->text));
    }
    const char *stem = path_without_extension(pool, yaml_path);
    if (!named && file_exists(stem))
        ARRAY_PUSH(paths, stem);
    for (size_t i = 0; !named && i < COUNT_OF(SOURCE_EXTENSIONS); i++) {
        const char *path = arena_format(pool, "%s%s", stem, SOURCE_EXTENSIONS[i]);
        if (file_exists(path))
            ARRAY_PUSH(paths, path);
    }
    return (named ? paths->count > 0 : paths->count == 1) ||
           error_set(err, "%s: say which file holds the kernel, with 'source: FILE'",
                     header->where);
}

static bool has_same_file(const string_list *paths, const char *path) {
    struct stat wanted, other;
    for (size_t i = 0; i < paths->count; i++)
        if (stat(path, &wanted) == 0 && stat(paths->items[i], &other) == 0 &&
            wanted.st_dev == other.st_dev && wanted.st_ino == other.st_ino)
            return true;
    return false;
}

/* Adds nothing if the user named a source file and this header is for another. */
static bool add_described(const kernel_loader *loader, const node *header,
                          const yaml_request *request, const char *name, kernel_list *out,
                          tl_error *err) {
    kernel *k = arena_alloc(loader->pool, 1, sizeof(*k));
    string_list paths = {0}, folders = {0};
    k->name = name;
    bool ok = find_sources(loader->pool, header, request, &paths, err);
    if (ok && request->source && !has_same_file(&paths, request->source)) {
        free(paths.items);
        return true;
    }
    if (ok && !join_sources(loader->pool, &paths, &k->source, &folders, err))
        ok = error_prefix(
            err, "%s", (node_get(header, "source") ? node_get(header, "source") : header)->where);
    free(paths.items);
    if (ok)
        return kernel_add(loader, header, request->path, &folders, k, out, err);
    free(folders.items);
    return false;
}

/* What follows # in the name of a listed kernel: its name, else its entry, else its place. */
static const char *listed_name(arena *pool, const node *list, size_t index) {
    const node *own = node_at(list, index);
    const node *name = node_get(own, node_get(own, "name") ? "name" : "entry");
    bool repeated = !name || !*name->text;
    for (size_t i = 0; i < node_length(list) && !repeated; i++) {
        const node *other = node_at(list, i);
        other = node_get(other, node_get(other, "name") ? "name" : "entry");
        repeated = i != index && other && string_equal(other->text, name->text);
    }
    return repeated ? arena_format(pool, "%zu", index + 1) : name->text;
}

/* A listed kernel's own keys over the shared ones, where `groups` and `global` are one key. */
static const node *listed_header(arena *pool, const node *shared, const node *own) {
    if (node_get(own, "groups") || node_get(own, "global"))
        shared = node_without(pool, node_without(pool, shared, "groups"), "global");
    return node_merge(pool, shared, own);
}

static bool load_yaml(const kernel_loader *loader, const yaml_request *request, kernel_list *out,
                      tl_error *err) {
    arena *pool = loader->pool;
    const char *path = request->path, *only = request->only;
    const char *given = request->source ? request->source : path;
    const char *contents = text_file_read(pool, path, err);
    const node *root = contents ? document_parse(pool, contents, path, 1, err) : NULL;
    if (root && node_get(root, "cases"))
        return error_set(err, "%s is a suite: run it with `tlbench run --suite %s`", path, path);
    if (!root || !header_check_keys(root, true, err))
        return false;
    const node *list = node_get(root, "kernels");
    if (!list && !only)
        return add_described(loader, root, request, given, out, err);
    string_list names = {0};
    bool ok = node_length(list) || error_set(err, "%s: there is no list of kernels", root->where);
    for (size_t i = 0; ok && i < node_length(list); i++) {
        const char *name = listed_name(pool, list, i);
        ARRAY_PUSH(&names, name);
        const node *own = node_at(list, i);
        ok = header_check_keys(own, true, err) &&
             (!node_get(own, "kernels") ||
              error_set(err, "%s: a listed kernel cannot list kernels", own->where));
        if (ok && (!only || string_equal(only, name)))
            ok = add_described(loader, listed_header(pool, root, own), request,
                               arena_format(pool, "%s#%s", given, name), out, err);
    }
    if (ok && only && string_list_find(&names, only) < 0)
        ok = error_unknown_name(err, "kernel", only, names.items, names.count);
    free(names.items);
    return ok;
}

static bool load_source(const kernel_loader *loader, const char *path, const char *only,
                        kernel_list *out, tl_error *err) {
    arena *pool = loader->pool;
    kernel *k = arena_alloc(pool, 1, sizeof(*k));
    *k = (kernel){.name = path, .source = {.path = path, .text = ""}};
    if (!language_of_path(path, &k->source.language))
        return unknown_language(path, err);
    if (!language_is_binary(k->source.language) &&
        !(k->source.text = text_file_read(pool, path, err)))
        return false;
    k->source.size = strlen(k->source.text);
    int first_line = 0;
    bool is_python = k->source.language == LANGUAGE_PYTHON;
    const char *yaml = (is_python ? header_comment_find_python
                                  : header_comment_find)(pool, k->source.text, &first_line);
    if (yaml && !only)
        return kernel_add_commented(loader, k, yaml, first_line, out, err);
    const char *beside[] = {arena_format(pool, "%s.yaml", path),
                            arena_format(pool, "%s.yaml", path_without_extension(pool, path)),
                            arena_format(pool, "%s.yml", path),
                            arena_format(pool, "%s.yml", path_without_extension(pool, path))};
    size_t before = out->count;
    for (size_t i = 0; i < COUNT_OF(beside); i++)
        if (file_exists(beside[i]))
            return load_yaml(loader, &(yaml_request){beside[i], path, only}, out, err) &&
                   (out->count > before ||
                    error_set(err, "%s:1: no header, and %s describes another source", path,
                              beside[i]));
    if (k->source.language == LANGUAGE_LIBRARY)
        return error_set(err, "%s: a built library has its header beside it: write %s", path,
                         beside[1]);
    if (language_is_host(k->source.language))
        return error_set(
            err, "%s:1: no header: add a comment that starts with '%s tlbench', or write %s", path,
            is_python ? "#" : "/*", beside[1]);
    return error_set(err,
                     "%s:1: no header: add a comment that starts with '/* tlbench', or write %s; "
                     "`tlbench new --from %s` drafts one",
                     path, beside[1], path);
}

bool kernels_load(const kernel_loader *loader, const char *path, kernel_list *out, tl_error *err) {
    const char *mark = strrchr(path, '#'), *only = NULL;
    if (mark && !file_exists(path)) {
        only = mark + 1;
        path = arena_copy(loader->pool, path, (size_t)(mark - path));
    }
    if (!*path_extension(path) && !file_exists(path))
        return kernels_load_named(loader, path, out, err);
    if (strcasecmp(path_extension(path), ".yaml") == 0 ||
        strcasecmp(path_extension(path), ".yml") == 0)
        return load_yaml(loader, &(yaml_request){path, NULL, only}, out, err);
    return load_source(loader, path, only, out, err);
}
