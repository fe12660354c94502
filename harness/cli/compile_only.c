#include "harness/cli/cli.h"

int cli_compile_only(options *o, const kernel_list *kernels) {
    (void)o, (void)kernels;
    cli_warn("not written yet");
    return EXIT_USAGE;
}
