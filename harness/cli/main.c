#include "base/version.h"
#include "harness/cli/manual.h"
#include "harness/cli/printing.h"
#include "harness/cli/verbs.h"
#include "harness/commands/setup.h"

#include <stdio.h>

static bool asks_for_help(const char *word) {
    return string_equal(word, "help") || string_equal(word, "--help") || string_equal(word, "-h");
}

static int dispatch(char *const *words) {
    command_line line;
    tl_error err;
    text help = {0};
    int code = EXIT_USAGE;
    if (!command_line_parse(words, &line, &err)) {
        print_warning(err.message);
    } else if (line_has(&line, FLAG_HELP)) {
        manual_help(line.id, &help);
        code = print_text(&help, EXIT_PASSED);
    } else {
        code = verb_perform(&line);
    }
    command_line_free(&line);
    return code;
}

int main(int argc, char **argv) {
    text out = {0};
    if (!commands_set_up(argc, argv))
        return EXIT_NOT_RUN;
    if (argc == 2 && string_equal(argv[1], "--version")) {
        text_append(&out, "tlbench " TLBENCH_VERSION "\n");
        return print_text(&out, EXIT_PASSED);
    }
    if (argc == 3 && asks_for_help(argv[1]))
        return dispatch((char *[]){argv[2], "--help", NULL});
    if (argc > 1 && !asks_for_help(argv[1]))
        return dispatch(argv + 1);
    manual_overview(&out);
    if (argc > 1)
        return print_text(&out, EXIT_PASSED);
    fputs(text_string(&out), stderr);
    text_free(&out);
    return EXIT_USAGE;
}
