/* Finding the run that an operand names. */
#include "harness/cli/cli.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>

static bool holds_json(const char *path) {
    FILE *file = fopen(path, "re");
    char first = 0;
    bool ok = file && fscanf(file, " %c", &first) == 1;
    if (file)
        fclose(file);
    return string_ends_with(path, ".json") || (ok && first == '{');
}

json_t *cli_load_json(const char *path, tl_error *err) {
    json_error_t problem;
    json_t *document = json_load_file(path, JSON_REJECT_DUPLICATES, &problem);
    if (!document && problem.line > 0)
        error_set(err, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    else if (!document)
        error_set(err, "%s", problem.text);
    else if (json_is_object(json_object_get(document, "run")) &&
             json_is_array(json_object_get(document, "results")))
        return document;
    else
        error_set(err, "%s holds no run; it should be the output of --format json", path);
    json_decref(document);
    return NULL;
}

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
    if (document || !name ||
        !(file_exists(name) || string_ends_with(name, ".db") || string_ends_with(name, ".json")))
        return document;
    return holds_json(name) ? cli_load_json(name, err) : load_from(name, NULL, err);
}
