/* Finding the run that an operand names. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "harness/store/run_document.h"

static json_t *load_from(const char *database, const char *name, tl_error *err) {
    int64_t run = 0;
    store *db = store_open_for_reading(database, err);
    json_t *document =
        db && store_find_run(db, name, &run, err) ? store_load_run(db, run, err) : NULL;
    store_close(db);
    return document;
}

json_t *cli_load_run(const options *o, const char *name, tl_error *err) {
    json_t *document = load_from(cli_database(o), name, err);
    if (document && name && file_exists(name) &&
        (string_ends_with(name, ".db") || string_ends_with(name, ".json"))) {
        json_decref(document);
        error_set(err, "%s is both a file and a run of %s; write ./%s or label:%s", name,
                  cli_database(o), name, name);
        return NULL;
    }
    if (document || !name ||
        !(file_exists(name) || string_ends_with(name, ".db") || string_ends_with(name, ".json")))
        return document;
    return run_document_is_in(name) ? run_document_load(name, err) : load_from(name, NULL, err);
}
