/* Results go to standard output or a file; errors and warnings to standard error. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/harmless.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cli_warn(const char *format, ...) {
    char line[2048];
    text harmless = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    text_append(&harmless, "tlbench: ");
    harmless_append(&harmless, line, strlen(line), false);
    text_append(&harmless, "\n");
    harmless_print(stderr, harmless.data);
    text_free(&harmless);
}

int cli_fail(int code, const tl_error *err) {
    cli_warn("%s", err->message);
    return code;
}

bool cli_wants_json(const options *o) {
    return string_equal(o->format, "json");
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return string_equal(a, b) || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                  first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

bool cli_check_output(const options *o, tl_error *err) {
    if (!cli_check_format(o, err))
        return false;
    if (!o->output)
        return true;
    bool is_input = is_same_file(o->output, cli_database(o));
    for (size_t i = 0; o->id != VERB_NEW && i < o->operands.count; i++)
        is_input |= file_exists(o->output) && is_same_file(o->output, o->operands.items[i]);
    if (is_input)
        return error_set(err, "--output %s would overwrite the database or an input", o->output);
    arena pool = {0};
    struct stat info;
    bool exists = stat(o->output, &info) == 0;
    bool ok = exists && S_ISDIR(info.st_mode)
                  ? error_set(err, "--output %s is a folder", o->output)
                  : access(exists ? o->output : path_folder(&pool, o->output), W_OK) == 0 ||
                        error_set(err, "cannot write %s: %s", o->output, strerror(errno));
    arena_free(&pool);
    return ok;
}

int cli_write(const options *o, text *contents, int code) {
    if (!o->output && harmless_under_actions())
        harmless_defuse_commands(contents);
    /* A reader that has seen enough, such as head, changes no verdict. */
    bool ok = (o->output ? file_overwrite(o->output, contents->data, contents->length)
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
