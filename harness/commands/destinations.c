#include "harness/commands/destinations.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/commands/file_kinds.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void destinations_add_input(arena *pool, destinations *places, const char *name) {
    const char *mark = name ? strrchr(name, '#') : NULL;
    if (name)
        ARRAY_PUSH(&places->inputs, name);
    if (mark)
        ARRAY_PUSH(&places->inputs, arena_copy(pool, name, (size_t)(mark - name)));
}

void destinations_add_inputs(arena *pool, destinations *places, const string_list *names) {
    for (size_t i = 0; i < names->count; i++)
        destinations_add_input(pool, places, names->items[i]);
}

static bool is_input(const destinations *places, const char *path) {
    bool found = text_file_was_read(path);
    for (size_t i = 0; i < places->inputs.count; i++)
        found |= file_exists(path) && path_is_same(path, places->inputs.items[i]);
    return found;
}

/* Whether SQLite keeps, or would keep, a file of this name for a database. */
static bool is_companion(arena *pool, const destinations *places, const char *path) {
    static const char *const ENDINGS[] = {"-wal", "-shm", "-journal"};
    const char *real = path_resolve(pool, path), *ours = path_resolve(pool, places->database);
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (path_is_same(path, arena_format(pool, "%s%s", ours, ENDINGS[i])))
            return true;
        if (string_ends_with(real, ENDINGS[i]) &&
            file_kind_of(arena_copy(pool, real, strlen(real) - strlen(ENDINGS[i]))) ==
                FILE_DATABASE)
            return true;
    }
    return false;
}

static bool check_not_database(arena *pool, const destinations *places, const char *flag,
                               const char *path, tl_error *err) {
    if (path_is_same(path, places->database))
        return error_set(err, "%s %s would overwrite the database", flag, path);
    return !is_companion(pool, places, path) ||
           error_set(err, "%s %s would overwrite a database's log", flag, path);
}

static bool check_writable(arena *pool, const char *path, tl_error *err) {
    struct stat info;
    bool exists = stat(path, &info) == 0;
    if (exists && S_ISDIR(info.st_mode))
        return error_set(err, "--output %s is a folder", path);
    if (exists && S_ISBLK(info.st_mode))
        return error_set(err, "--output %s is a disk", path);
    return access(exists ? path : path_folder(pool, path_resolve(pool, path)), W_OK) == 0 ||
           error_set(err, "cannot write %s: %s", path, strerror(errno));
}

static bool check_report(arena *pool, const destinations *places, tl_error *err) {
    const char *path = places->output;
    int descriptor = path_descriptor(path);
    if (descriptor >= 0) /* a closed one might become the database's */
        return fcntl(descriptor, F_GETFD) == 0 ||
               error_set(err, "cannot write %s: it is not open", path);
    if (!check_not_database(pool, places, "--output", path, err))
        return false;
    if (places->output_is_new)
        return check_writable(pool, path, err);
    if (is_input(places, path))
        return error_set(err, "--output %s would overwrite an input of this command", path);
    if (places->dump && path_is_same(path, places->dump))
        return error_set(err, "--output and --dump both name %s", path);
    file_kind kind = file_kind_of(path);
    if (kind > FILE_REPORT)
        return error_set(err, "--output %s would overwrite %s; choose another name", path,
                         FILE_KIND_WORDS[kind]);
    return check_writable(pool, path, err);
}

static bool check_dump(arena *pool, const destinations *places, tl_error *err) {
    struct stat info;
    const char *nearest = places->dump;
    while (stat(nearest, &info) != 0 && !string_equal(nearest, path_folder(pool, nearest))) {
        if (!check_not_database(pool, places, "--dump", nearest, err))
            return false;
        if (places->output && path_is_same(nearest, places->output))
            return error_set(err, "--output and --dump both name %s", nearest);
        nearest = path_folder(pool, nearest);
    }
    if (stat(nearest, &info) == 0 && !S_ISDIR(info.st_mode))
        return error_set(err, "--dump %s: %s is not a folder", places->dump, nearest);
    return access(nearest, W_OK) == 0 ||
           error_set(err, "cannot write into %s: %s", places->dump, strerror(errno));
}

/* The store refuses what else is no database of its own. */
static bool check_database(arena *pool, const destinations *places, tl_error *err) {
    const char *path = places->database;
    file_kind kind = file_kind_of(path);
    if (is_companion(pool, places, path))
        return error_set(err, "%s cannot be the database: it is another one's log", path);
    if (kind != FILE_DATABASE && is_input(places, path))
        return error_set(err, "%s cannot be the database: it is an input of this command", path);
    return kind <= FILE_DATABASE || kind >= FILE_BINARY ||
           error_set(err, "%s is not a tlbench database: it is %s", path, FILE_KIND_WORDS[kind]);
}

bool destinations_check(const destinations *places, tl_error *err) {
    arena pool = {0};
    bool ok = (!places->output || check_report(&pool, places, err)) &&
              (!places->dump || check_dump(&pool, places, err)) &&
              (!places->stores_results || check_database(&pool, places, err));
    arena_free(&pool);
    return ok;
}

bool destinations_check_kernels(const destinations *places, const kernel_list *kernels,
                                tl_error *err) {
    arena pool = {0};
    bool ok = true;
    for (size_t i = 0; places->output && file_exists(places->output) && i < kernels->count; i++) {
        const kernel_text *source = &kernels->items[i]->source;
        for (size_t j = 0; ok && j < source->option_count; j++) {
            const char *word = source->options[j] + (source->options[j][0] == '@');
            ok = !(path_is_same(places->output, word) ||
                   path_is_same(places->output,
                                path_join(&pool, path_folder(&pool, source->path), word))) ||
                 error_set(err, "--output %s would overwrite a file that %s is built with",
                           places->output, kernels->items[i]->name);
        }
    }
    arena_free(&pool);
    return ok && destinations_check(places, err);
}
