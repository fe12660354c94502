#include "harness/cli/cli.h"

int cli_list(options *o) {
    (void)o;
    cli_warn("not written yet");
    return EXIT_USAGE;
}
