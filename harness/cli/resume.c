/* What `run --resume` takes from an interrupted run: its seed, or its whole command and folder. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/shareable.h"
#include "harness/cli/file_kinds.h"
#include "harness/cli/option_table.h"
#include "harness/load/overrides.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_flag(const char *word, const char *name) {
    return string_starts_with(word, name) && (name[1] != '-' || strchr("=", word[strlen(name)]));
}

/* Any other flag would be ignored, or make it another run. */
static bool check_flags(const options *o, tl_error *err) {
    static const char *const ALLOWED[] = {"--resume", "--db", "--format", "--output", "--verbose"};
    const string_list allowed = {.items = (const char **)ALLOWED, .count = COUNT_OF(ALLOWED)};
    for (const flag_entry *f = FLAGS; f->name; f++)
        for (char **word = o->words; *word; word++)
            if (is_flag(*word, f->name) && string_list_find(&allowed, f->name) < 0)
                return error_set(err,
                                 "--resume alone takes the run's own flags; with %s, give its "
                                 "whole command too",
                                 f->name);
    return true;
}

static json_t *find_interrupted(const options *o, tl_error *err) {
    store *db = store_open_for_reading(cli_database(o), err);
    json_t *runs = db ? store_interrupted_runs(db, err) : NULL;
    json_t *run = json_incref(json_array_get(runs, 0));
    if (runs && !json_array_size(json_object_get(run, "arguments"))) {
        error_set(err, "%s has no interrupted run to resume", cli_database(o));
        json_decref(run);
        run = NULL;
    }
    json_decref(runs);
    store_close(db);
    return run;
}

/* A database may be anyone's. Its command can run only the user's own files, as they are: those
 * under the folder `here`, or, if the run was made with this database, any that the user owns. */
static bool check_code(arena *pool, const options *then, const char *here, bool was_made_here,
                       tl_error *err) {
    string_list files = {0};
    bool ok = !then->against || was_made_here ||
              error_set(err, "the revision '%.200s' is not known to be yours", then->against);
    cli_named_files(pool, then, &files);
    ARRAY_PUSH(&files, ".");
    for (size_t i = 0; ok && i < files.count; i++)
        ok = access(files.items[i], F_OK) != 0 || path_is_within(here, files.items[i]) ||
             (was_made_here && path_is_users(files.items[i])) ||
             error_set(err, "%s is outside this folder, and not known to be yours",
                       path_resolve(pool, files.items[i]));
    for (size_t i = 0; ok && i < then->defines.count; i++)
        ok = override_is_plain(then->defines.items[i]) ||
             error_set(err, "the override '%.200s' is neither a number nor a plain word",
                       then->defines.items[i]);
    free(files.items);
    return ok;
}

/* An interrupted run has left its report's file there, and empty. */
static bool check_report(const options *then, const char *here, tl_error *err) {
    const char *path = then->output;
    return !path ||
           (file_exists(path) ? file_kind_of(path) <= FILE_REPORT
                              : path_descriptor(path) >= 0 || string_equal(path, "/dev/null") ||
                                    path_is_within(here, path)) ||
           error_set(err, "%s is not the file that the run left for its report", path);
}

/* The stored command, but for where the report goes, and with the seed and the shard that it had.
 */
static bool recall(arena *pool, const options *o, const json_t *run, options *out, tl_error *err) {
    const json_t *stored = json_object_get(run, "arguments");
    size_t count = json_array_size(stored) + 1;
    char **words = arena_alloc(pool, count + 1, sizeof(char *));
    words[0] = o->words[0];
    for (size_t i = 1; i < count; i++) {
        const char *word = json_string_value(json_array_get(stored, i - 1));
        words[i] = arena_string(pool, word ? word : "");
    }
    if (!options_parse((int)count, words, out, err))
        return false;
    out->resume = true;
    out->db = path_absolute(pool, cli_database(o));
    out->verbose |= o->verbose;
    out->seed = arena_format(pool, "%lld", json_get_integer(run, "seed"));
    out->shard = arena_format(pool, "%lld/%lld", MAX(json_get_integer(run, "shard"), 1),
                              MAX(json_get_integer(run, "shard_count"), 1));
    if (o->format || o->output) {
        out->format = o->format;
        out->output = o->output ? path_absolute(pool, o->output) : NULL;
    }
    const char *folder = json_get_text(run, "folder"), *here = path_resolve(pool, ".");
    if (out->id != VERB_RUN || !selection_is_given(out))
        return error_set(err, "the run's stored command is damaged");
    if (*folder && chdir(folder) != 0)
        return error_set(err, "cannot enter the run's folder %s: %s", folder, strerror(errno));
    if (!check_code(pool, out, here, *folder, err) || (!o->output && !check_report(out, here, err)))
        return error_prefix(err, "give this run's whole command with --resume");
    shareable_set_command(words + 1);
    return cli_check_format(out, err) && cli_check_destinations(out, err);
}

int cli_resume_latest(const options *o) {
    arena pool = {0};
    options then = {.id = VERB_COUNT};
    tl_error err;
    json_t *run = check_flags(o, &err) ? find_interrupted(o, &err) : NULL;
    int code =
        run && recall(&pool, o, run, &then, &err) ? cli_run(&then) : cli_fail(EXIT_USAGE, &err);
    shareable_set_command(NULL);
    options_free(&then);
    json_decref(run);
    arena_free(&pool);
    return code;
}

static bool is_same_command(const json_t *stored, char *const *words) {
    for (size_t i = 0;; i++, words++) {
        while (string_equal(json_string_value(json_array_get(stored, i)), "--resume"))
            i++;
        while (string_equal(*words, "--resume"))
            words++;
        if (!*words || !string_equal(json_string_value(json_array_get(stored, i)), *words))
            return !*words && i == json_array_size(stored);
    }
}

void cli_recall_seed(options *o) {
    tl_error ignored; /* the run itself tells what is wrong with the database */
    store *db = store_open_for_reading(cli_database(o), &ignored);
    json_t *runs = db ? store_interrupted_runs(db, &ignored) : NULL;
    for (size_t i = json_array_size(runs); i-- > 0;) {
        const json_t *run = json_array_get(runs, i);
        if (!json_get_integer(run, "shard") &&
            is_same_command(json_object_get(run, "arguments"), o->words + 1))
            o->seed = arena_format(&o->pool, "%lld", json_get_integer(run, "seed"));
    }
    json_decref(runs);
    store_close(db);
}
