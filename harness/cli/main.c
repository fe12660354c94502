#include "base/shareable.h"
#include "base/version.h"
#include "harness/cli/cli.h"
#include "harness/cli/manual.h"
#include "harness/worker/server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int (*const HANDLERS[VERB_COUNT])(options *o) = {
    [VERB_RUN] = cli_run,         [VERB_CHECK] = cli_check,     [VERB_REPORT] = cli_report,
    [VERB_COMPARE] = cli_compare, [VERB_REPLAY] = cli_replay,   [VERB_NEW] = cli_new,
    [VERB_LIST] = cli_list,       [VERB_DEVICES] = cli_devices, [VERB_DOCTOR] = cli_doctor,
    [VERB_TUNE] = cli_tune,       [VERB_MERGE] = cli_merge,     [VERB_PRINT] = cli_print,
};

static bool asks_for_help(const char *word) {
    return string_equal(word, "help") || string_equal(word, "--help") || string_equal(word, "-h");
}

static int dispatch(int argc, char **argv) {
    options o;
    tl_error err;
    text help = {0};
    int code = EXIT_USAGE;
    shareable_set_command(argv + 1);
    if (!options_parse(argc, argv, &o, &err) ||
        (!o.help && (!cli_check_format(&o, &err) || !cli_check_destinations(&o, &err)))) {
        cli_fail(code, &err);
    } else if (o.help) {
        manual_help(o.id, &help);
        code = cli_write(&(options){0}, &help, EXIT_PASSED);
    } else {
        code = HANDLERS[o.id](&o);
    }
    shareable_set_command(NULL);
    options_free(&o);
    return code;
}

int main(int argc, char **argv) {
    text out = {0};
    /* A closed standard stream must not be taken by the database or a worker's socket. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return EXIT_NOT_RUN;
    json_set_alloc_funcs(xmalloc, free); /* else a result could silently lose a field */
    if (argc == 2 && string_equal(argv[1], WORKER_COMMAND))
        worker_serve();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file's limit is an error with a message */
    signal(SIGCHLD, SIG_DFL);
    if (argc == 2 && string_equal(argv[1], "--version")) {
        text_append(&out, "tlbench " TLBENCH_VERSION "\n");
        return cli_write(&(options){0}, &out, EXIT_PASSED);
    }
    if (argc == 3 && asks_for_help(argv[1]))
        return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
    if (argc > 1 && !asks_for_help(argv[1]))
        return dispatch(argc, argv);
    manual_overview(&out);
    if (argc > 1)
        return cli_write(&(options){0}, &out, EXIT_PASSED);
    fputs(text_string(&out), stderr);
    text_free(&out);
    return EXIT_USAGE;
}
