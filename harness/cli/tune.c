#include "harness/cli/cli.h"
#include "harness/cli/commands.h"

int cli_tune(options *o) {
    (void)o;
    cli_warn("this version cannot tune yet; try a candidate with `tlbench run FILE -D NAME=VALUE`");
    return EXIT_USAGE;
}
