/* Finding and running the Futhark compiler. */
#include "backends/shared/futhark/parts.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/process.h"
#include "source/compiler/cached_compile.h"
#include "source/futhark_imports.h"

#include <stdlib.h>
#include <string.h>

enum { ASK_SECONDS = 60, LARGEST_FILE = 1 << 28 };
/* An entry is the log and then these files, each with a NUL behind it. */
static const char SECTION[] = "futhark";
static const char *const EXTENSIONS[] = {".json", ".h", ".c"};

/* Ours comes before the one on PATH, because the manifest's form changes between releases. */
static const char *find_program(arena *pool) {
    const char *named = getenv("TLBENCH_FUTHARK");
    if (named && *named)
        return strchr(named, '/') ? named : path_find_program(pool, named);
    const char *found = path_of_installed(pool, "futhark/futhark");
    return found ? found : path_find_program(pool, "futhark");
}

bool futhark_find(arena *pool, futhark_compiler *out, tl_error *err) {
    static const char NAME[] = "Futhark ";
    *out = (futhark_compiler){.path = find_program(pool)};
    if (!out->path || !file_exists(out->path))
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "the Futhark compiler is not installed; run `tlbench-install "
                              "futhark`, or name one in TLBENCH_FUTHARK");
    text output = {0};
    int code = 0;
    bool ran = process_run((const char *[]){out->path, "--version", NULL}, ASK_SECONDS, &output,
                           &code, err);
    const char *answer = text_finish(&output, pool), *name = strstr(answer, NAME);
    if (!ran || code || !name)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "%s does not run as the Futhark compiler; `tlbench-install futhark` "
                              "installs one, and TLBENCH_FUTHARK names another",
                              out->path);
    const char *version = name + strlen(NAME);
    size_t length = strcspn(version, " \n");
    out->version = arena_copy(pool, version, length - (length && version[length - 1] == '.'));
    digest_add_string(&out->identity, answer);
    digest_add_file_stamp(&out->identity, out->path);
    return true;
}

/* The compiler cannot read such a file, and its own messages would not say why. */
static void check_saving(void *context, const char *path, const char *contents) {
    bool has_mark =
        string_starts_with(contents, "\xef\xbb\xbf") || (unsigned char)*contents >= 0xfe;
    if (has_mark || (strchr(contents, '\r') && !strchr(contents, '\n')))
        error_record(context, ERROR_BUILD,
                     "%s %s, which Futhark's compiler does not take; save it as plain UTF-8", path,
                     has_mark ? "starts with a byte order mark" : "ends its lines with CR alone");
}

/* Of the files as they are on the disk now, which is where the compiler reads them. `unreadable`
 * gets a message if it could not read one. */
static bool add_sources(const char *path, digest *key, tl_error *unreadable) {
    text contents = {0};
    tl_error ignored;
    bool is_read = file_read(path, LARGEST_FILE, &contents, &ignored);
    include_findings found =
        futhark_imports_walk(&(include_search){.visit = check_saving, .context = unreadable}, path,
                             text_string(&contents));
    digest_add(key, &found.hash, sizeof(found.hash));
    text_free(&contents);
    return is_read && found.complete;
}

static bool run_compiler(arena *pool, const char *compiler, const string_list *words,
                         const char *path, text *entry, tl_error *err) {
    const char *folder = folder_create_temporary(pool, err);
    const char *stem = folder ? path_join(pool, folder, "program") : NULL;
    bool ok = folder &&
              compiler_run(compiler, words, (const char *[]){"-o", stem, path, NULL}, entry, err);
    for (size_t i = 0; ok && i < COUNT_OF(EXTENSIONS); i++) {
        text_append_bytes(entry, "", 1);
        ok = file_read(arena_format(pool, "%s%s", stem, EXTENSIONS[i]), LARGEST_FILE, entry, err);
    }
    folder_remove(folder);
    return ok;
}

static void split_entry(arena *pool, const text *entry, const char *path, futhark_output *out,
                        text *log) {
    const char **parts[] = {&out->manifest, &out->header, &out->code};
    const char *part = text_string(entry), *end = part + entry->length;
    text messages = {0};
    text_append(&messages, part);
    futhark_restore_paths(path, &messages);
    text_append(log, text_finish(&messages, pool));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        part = MIN(part + strlen(part) + 1, end);
        *parts[i] = arena_string(pool, part);
    }
}

bool futhark_compile(arena *pool, const futhark_compiler *compiler, const char *target,
                     const kernel_source *source, futhark_output *out, text *log, tl_error *err) {
    const char *path = futhark_path(pool, source->path);
    string_list words = {0};
    ARRAY_PUSH(&words, target);
    ARRAY_PUSH(&words, "--library");
    for (size_t i = 0; i < source->option_count; i++)
        if (futhark_takes_option(source->options[i]))
            ARRAY_PUSH(&words, source->options[i]);
    digest key = compiler->identity;
    digest_add_string(&key, path);
    for (size_t i = 0; i < words.count; i++)
        digest_add_string(&key, words.items[i]);
    digest key_afterwards = key;
    tl_error unreadable = {0};
    bool is_keyed = add_sources(path, &key, &unreadable);
    if (*unreadable.message) {
        *err = unreadable;
        free(words.items);
        return false;
    }
    text entry = {0};
    bool is_known = is_keyed && cache_get(SECTION, key, &entry);
    bool ok = is_known || run_compiler(pool, compiler->path, &words, path, &entry, err);
    if (ok && is_keyed && !is_known && add_sources(path, &key_afterwards, &unreadable) &&
        digest_equal(key, key_afterwards))
        cache_put(SECTION, key, entry.data, entry.length);
    size_t log_start = log->length;
    split_entry(pool, &entry, source->path, out, log);
    text_free(&entry);
    free(words.items);
    return ok ||
           (err->kind == ERROR_BUILD && futhark_compile_error(text_string(log) + log_start, err));
}
