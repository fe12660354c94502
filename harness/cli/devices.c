#include "harness/cli/cli.h"

int cli_devices(options *o) {
    (void)o;
    cli_warn("not written yet");
    return EXIT_USAGE;
}
