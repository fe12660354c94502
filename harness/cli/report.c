#include "harness/cli/cli.h"

int cli_report(options *o) {
    tl_error err;
    int64_t run = 0;
    store *db =
        cli_most_operands(o, 1, &err) ? store_open_for_reading(cli_database(o), &err) : NULL;
    bool found =
        db && store_find_run(db, o->operands.count ? o->operands.items[0] : NULL, &run, &err);
    json_t *document = found ? store_load_run(db, run, &err) : NULL;
    store_close(db);
    return document ? cli_write_report(o, document, EXIT_PASSED) : cli_fail(EXIT_USAGE, &err);
}
