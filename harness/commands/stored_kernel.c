#include "harness/commands/stored_kernel.h"

#include "base/file.h"
#include "harness/load/kernel_load.h"
#include "harness/load/overrides.h"
#include "harness/load/own_op.h"
#include "harness/load/problem.h"
#include "harness/store/store.h"

#include <stdlib.h>
#include <string.h>

/* The folder in which a run of the database itself, not a merged one, found that kernel. */
static const char *find_earlier_folder(arena *pool, const char *database, const stored_result *row,
                                       const char *file) {
    tl_error ignored; /* the replay itself tells what is wrong with the database */
    store *db = store_open_for_reading(database, &ignored);
    kernel_use_list uses = {0};
    if (db)
        store_read_kernel_uses(db, pool, row->kernel, &uses, &ignored);
    const char *found = NULL;
    store_close(db);
    for (size_t i = 0; !found && i < uses.count; i++) {
        const kernel_use *use = &uses.items[i];
        const char *folder = use->folder, *path = path_join(pool, folder, file);
        bool is_it = file_exists(file) ? path_is_same(path, file)
                                       : string_equal(use->source_hash, row->source_hash);
        if (*folder && is_it && file_exists(path) && path_is_users(path))
            found = file_exists(file) ? "." : folder;
    }
    return found;
}

static const char *find_folder(arena *pool, const char *database, const stored_result *row,
                               tl_error *err) {
    const char *name = row->kernel, *mark = strrchr(name, '#');
    const char *file =
        mark && !file_exists(name) ? arena_copy(pool, name, (size_t)(mark - name)) : name;
    bool is_builtin = !*path_extension(file) && !file_exists(file);
    if (is_builtin || (file_exists(file) && path_is_within(".", file)))
        return ".";
    const char *folder = find_earlier_folder(pool, database, row, file);
    if (!folder && file_exists(file))
        error_set(err,
                  "the run names %s, which is outside this folder and is no file of yours that %s "
                  "has run; if you trust it, check it once, and then replay",
                  file, database);
    else if (!folder)
        error_set(err, "the run names %s, which is not here; replay it in the folder of that run",
                  file);
    return folder;
}

static kernel *load(arena *pool, const char *path, const string_list *overrides, tl_error *err) {
    kernel_list loaded = {0};
    bool ok =
        kernels_load(&(kernel_loader){.pool = pool, .overrides = overrides}, path, &loaded, err) &&
        (loaded.count == 1 || error_set(err, "%s now holds several kernels", path));
    kernel *k = ok ? memcpy(arena_alloc(pool, 1, sizeof(*k)), loaded.items[0], sizeof(*k)) : NULL;
    free(loaded.items);
    return k;
}

static kernel *load_with_overrides(arena *pool, const char *path, const string_list *all,
                                   tl_error *err) {
    string_list plain = {0};
    FOR_EACH (word, *all)
        if (override_is_plain(word))
            ARRAY_PUSH(&plain, word);
    kernel *k = load(pool, path, &plain, err);
    for (size_t i = 0; k && i < all->count; i++) {
        if (!override_is_plain(all->items[i]) && !override_is_candidate(k, all->items[i])) {
            error_set(err,
                      "the override '%.200s' of %s is neither a number nor a plain word, so it is "
                      "not replayed; if you trust it, give it to `run` or `check` with -D",
                      all->items[i], path);
            k = NULL;
        }
    }
    if (k && plain.count < all->count)
        k = load(pool, path, all, err);
    free(plain.items);
    return k;
}

/* A problem is code too, so it must lie in the folder of the run. */
static kernel *load_answer(arena *pool, const char *folder, const stored_result *row,
                           tl_error *err) {
    const char *problem = path_join(pool, folder, row->case_options.problem),
               *workloads = row->case_options.workloads;
    if (!path_is_within(folder, problem)) {
        error_set(err,
                  "the run names the problem %s, which is outside this folder; if you trust it, "
                  "give it to `check` or `run` with --problem",
                  problem);
        return NULL;
    }
    const op_spec *op =
        own_op_load_problem(problem, *workloads ? path_join(pool, folder, workloads) : NULL, err);
    if (!op)
        return NULL;
    string_list card = {0};
    FOR_EACH (word, row->overrides)
        if (override_is_plain(word))
            ARENA_PUSH(pool, &card, word);
    const answer_request wanted = {op, path_join(pool, folder, row->kernel),
                                   *row->precision ? row->precision : NULL, op->dtypes, &card};
    return answer_load(pool, &wanted, err);
}

kernel *stored_kernel_load(arena *pool, const char *database, const stored_result *row,
                           tl_error *err) {
    const char *name = row->kernel, *folder = find_folder(pool, database, row, err);
    kernel *k =
        !folder ? NULL
        : *row->case_options.problem
            ? load_answer(pool, folder, row, err)
            : load_with_overrides(pool, path_join(pool, folder, name), &row->overrides, err);
    if (k) {
        k->name = name;
        k->tuned_from = row->tuned_from;
    }
    return k;
}
