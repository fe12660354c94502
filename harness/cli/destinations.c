/* What --output, --dump and --db may name. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/cli/file_kinds.h"
#include "harness/cli/option_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_file(arena *pool, const char *word, string_list *files) {
    ARRAY_PUSH(files, word);
    if (strchr(word, '#')) /* "file#name" */
        ARRAY_PUSH(files, arena_copy(pool, word, (size_t)(strrchr(word, '#') - word)));
}

void cli_named_files(arena *pool, const options *o, string_list *files) {
    for (size_t i = 0; COMMANDS[o->id].offers == OFFER_FILES && i < o->operands.count; i++)
        add_file(pool, o->operands.items[i], files);
    for (const flag_entry *f = FLAGS; f->name; f++) {
        const void *field = (const char *)o + f->offset;
        const string_list *words = field;
        if (!flag_applies(f, o->id) || field == &o->db || field == &o->output ||
            (f->offers != OFFER_FILES && f->offers != OFFER_SUITES && f->offers != OFFER_OPS))
            continue;
        if (f->kind == TAKES_TEXT && *(const char *const *)field)
            add_file(pool, *(const char *const *)field, files);
        for (size_t i = 0; f->kind != TAKES_TEXT && i < words->count; i++)
            add_file(pool, words->items[i], files);
    }
}

static bool is_input(arena *pool, const options *o, const char *path) {
    string_list files = {0};
    bool found = text_file_was_read(path);
    cli_named_files(pool, o, &files);
    for (size_t i = 0; i < files.count; i++)
        found |= file_exists(path) && path_is_same(path, files.items[i]);
    free(files.items);
    return found;
}

/* Whether SQLite keeps, or would keep, a file of this name for a database. */
static bool is_companion(arena *pool, const options *o, const char *path) {
    static const char *const ENDINGS[] = {"-wal", "-shm", "-journal"};
    const char *real = path_resolve(pool, path), *ours = path_resolve(pool, cli_database(o));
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

static bool check_not_database(arena *pool, const options *o, const char *flag, const char *path,
                               tl_error *err) {
    if (path_is_same(path, cli_database(o)))
        return error_set(err, "%s %s would overwrite the database", flag, path);
    return !is_companion(pool, o, path) ||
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

static bool check_report(arena *pool, const options *o, tl_error *err) {
    const char *path = o->output;
    int descriptor = path_descriptor(path);
    if (descriptor >= 0) /* a closed one might become the database's */
        return fcntl(descriptor, F_GETFD) == 0 ||
               error_set(err, "cannot write %s: it is not open", path);
    if (!check_not_database(pool, o, "--output", path, err))
        return false;
    if (o->id == VERB_NEW) /* it replaces nothing */
        return check_writable(pool, path, err);
    if (is_input(pool, o, path))
        return error_set(err, "--output %s would overwrite an input of this command", path);
    if (o->dump && path_is_same(path, o->dump))
        return error_set(err, "--output and --dump both name %s", path);
    file_kind kind = file_kind_of(path);
    if (kind > FILE_TEXT)
        return error_set(err, "--output %s would overwrite %s", path, FILE_KIND_WORDS[kind]);
    return check_writable(pool, path, err);
}

static bool check_dump(arena *pool, const options *o, tl_error *err) {
    struct stat info;
    const char *nearest = o->dump;
    while (stat(nearest, &info) != 0 && !string_equal(nearest, path_folder(pool, nearest))) {
        if (!check_not_database(pool, o, "--dump", nearest, err))
            return false;
        if (o->output && path_is_same(nearest, o->output))
            return error_set(err, "--output and --dump both name %s", nearest);
        nearest = path_folder(pool, nearest);
    }
    if (stat(nearest, &info) == 0 && !S_ISDIR(info.st_mode))
        return error_set(err, "--dump %s: %s is not a folder", o->dump, nearest);
    return access(nearest, W_OK) == 0 ||
           error_set(err, "cannot write into %s: %s", o->dump, strerror(errno));
}

static bool stores_results(const options *o) {
    return o->id == VERB_RUN || o->id == VERB_CHECK || o->id == VERB_REPLAY || o->id == VERB_TUNE ||
           o->id == VERB_MERGE;
}

/* The store refuses what else is no database of its own. */
static bool check_database(arena *pool, const options *o, tl_error *err) {
    const char *path = cli_database(o);
    file_kind kind = file_kind_of(path);
    if (is_companion(pool, o, path))
        return error_set(err, "%s cannot be the database: it is another one's log", path);
    if (kind != FILE_DATABASE && is_input(pool, o, path))
        return error_set(err, "%s cannot be the database: it is an input of this command", path);
    return kind <= FILE_DATABASE || kind >= FILE_BINARY ||
           error_set(err, "%s is not a tlbench database: it is %s", path, FILE_KIND_WORDS[kind]);
}

bool cli_check_destinations(const options *o, tl_error *err) {
    arena pool = {0};
    bool ok = (!o->output || check_report(&pool, o, err)) &&
              (!o->dump || check_dump(&pool, o, err)) &&
              (!stores_results(o) || check_database(&pool, o, err));
    arena_free(&pool);
    return ok;
}

bool cli_check_kernel_files(const options *o, const kernel_list *kernels, tl_error *err) {
    arena pool = {0};
    bool ok = true;
    for (size_t i = 0; o->output && file_exists(o->output) && i < kernels->count; i++) {
        const kernel_text *source = &kernels->items[i]->source;
        for (size_t j = 0; ok && j < source->option_count; j++) {
            const char *word = source->options[j] + (source->options[j][0] == '@');
            ok = !(path_is_same(o->output, word) ||
                   path_is_same(o->output,
                                path_join(&pool, path_folder(&pool, source->path), word))) ||
                 error_set(err, "--output %s would overwrite a file that %s is built with",
                           o->output, kernels->items[i]->name);
        }
    }
    arena_free(&pool);
    return ok && cli_check_destinations(o, err);
}
