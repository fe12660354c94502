/* Results go to standard output or a file; errors and warnings to standard error. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/printable.h"
#include "base/replace.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void cli_warn(const char *format, ...) {
    char line[2048];
    text printable = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    text_append(&printable, "tlbench: ");
    printable_append(&printable, line, strlen(line), false);
    text_append(&printable, "\n");
    printable_print(stderr, printable.data);
    text_free(&printable);
}

int cli_fail(int code, const tl_error *err) {
    cli_warn("%s", err->message);
    return code;
}

bool cli_wants_json(const options *o) {
    return string_equal(o->format, "json");
}

int cli_write(const options *o, text *contents, int code) {
    tl_error err;
    /* Again, now that all the command's files have been read. */
    if (o->output && !cli_check_destinations(o, &err)) {
        text_free(contents);
        return cli_fail(code == EXIT_PASSED ? EXIT_NOT_RUN : code, &err);
    }
    if ((!o->output || path_descriptor(o->output) >= 0) && actions_are_running())
        actions_defuse_commands(contents);
    /* A reader that has seen enough, such as head, changes no verdict. */
    bool ok = (o->output ? replace_finish(o->output, contents->data, contents->length)
                         : fd_write_all(STDOUT_FILENO, contents->data, contents->length)) ||
              errno == EPIPE;
    if (!ok)
        cli_warn("cannot write %s: %s", o->output ? o->output : "to standard output",
                 strerror(errno));
    text_free(contents);
    return ok || code != EXIT_PASSED ? code : EXIT_NOT_RUN;
}

int cli_write_json(const options *o, json_t *value, int code) {
    text out = {0};
    report_json_value(value, &out);
    json_decref(value);
    return cli_write(o, &out, code);
}
