#include "harness/cli/cli.h"

int cli_report(options *o) {
    tl_error err;
    json_t *document = cli_most_operands(o, 1, &err)
                           ? cli_load_run(o, o->operands.count ? o->operands.items[0] : NULL, &err)
                           : NULL;
    return document ? cli_write_run(o, document, EXIT_PASSED) : cli_fail(EXIT_USAGE, &err);
}
