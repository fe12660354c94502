#include "harness/cli/printing.h"

#include "base/file.h"
#include "base/printable.h"
#include "harness/cli/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void print_warning(const char *line) {
    enum { LONGEST = 2047 };
    text printable = {0};
    text_append(&printable, "tlbench: ");
    printable_append(&printable, line, strnlen(line, LONGEST), false);
    text_append(&printable, "\n");
    printable_print(stderr, printable.data);
    text_free(&printable);
}

static void hear_warning(void *context, const char *line) {
    (void)context;
    print_warning(line);
}

static void hear_detail(void *context, const char *lines) {
    (void)context;
    progress_clear();
    printable_print(stderr, lines);
}

static void hear_progress(void *context, const run_progress *now) {
    (void)context;
    if (now)
        progress_show(now);
    else
        progress_clear();
}

static void on_interruption(int which) {
    static const char ADVICE[] = "\ntlbench: interrupted; the results so far are stored, and "
                                 "`tlbench run --resume` goes on\n";
    signal(which, SIG_DFL);
    ssize_t written = write(STDERR_FILENO, ADVICE, sizeof(ADVICE) - 1);
    (void)written;
    raise(which);
}

/* Nothing needs tidying: each result is committed, and workers end with this process. */
static void advise_on_interruption(void *context) {
    (void)context;
    static const int NUMBERS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (signal(NUMBERS[i], on_interruption) == SIG_IGN)
            signal(NUMBERS[i], SIG_IGN);
}

const command_listener TERMINAL_LISTENER = {.warn = hear_warning,
                                            .detail = hear_detail,
                                            .progress = hear_progress,
                                            .became_resumable = advise_on_interruption};

bool print_options_read(const command_line *line, print_options *out, tl_error *err) {
    const char *name = line_text(line, FLAG_FORMAT);
    *out = (print_options){.verbose = line_has(line, FLAG_VERBOSE),
                           .history = line_has(line, FLAG_HISTORY)};
    if (name && !report_format_parse(name, &out->format, err))
        return false;
    if (out->history && out->format == FORMAT_JUNIT)
        return error_set(err, "--format junit cannot hold a history");
    if (line->id == VERB_EXPLAIN)
        return out->format <= FORMAT_JSON || out->format == FORMAT_HTML ||
               error_set(err, "explain gives table, json or html, and not %s", name);
    bool has_results = verb_has_results(line->id) && !line_has(line, FLAG_DEFINES);
    return out->format <= FORMAT_JSON || (has_results && !line_has(line, FLAG_DRY_RUN)) ||
           error_set(err, "--format %s is for results; %s gives table or json", name,
                     has_results ? "--dry-run" : "this command");
}

static int unwritten(const tl_error *err, int code) {
    print_warning(err->message);
    return code == EXIT_PASSED ? EXIT_NOT_RUN : code;
}

int print_text(text *contents, int code) {
    tl_error err;
    if (actions_are_running())
        actions_defuse_commands(contents);
    /* A reader that has seen enough, such as head, changes no verdict. */
    bool ok = fd_write_all(STDOUT_FILENO, contents->data, contents->length) || errno == EPIPE ||
              error_set(&err, "cannot write to standard output: %s", strerror(errno));
    text_free(contents);
    return ok ? code : unwritten(&err, code);
}

static int save_text(const command_outcome *outcome, text *contents) {
    tl_error err;
    if (path_descriptor(outcome->places.output) >= 0 && actions_are_running())
        actions_defuse_commands(contents);
    bool ok = outcome_save(outcome, contents, &err);
    text_free(contents);
    return ok ? outcome->exit_code : unwritten(&err, outcome->exit_code);
}

static void print_notes(const stored_run *run, note_kind kind) {
    FOR_EACH (note, run->notes)
        if (note->kind == kind)
            print_warning(note->text);
}

/* Where the report does not reach the terminal, an exit code of 3 still needs its reason, and a
 * replay its findings. */
static void print_reasons(const command_outcome *outcome, const print_options *how) {
    if (outcome->has_error)
        print_warning(outcome->error.message);
    for (size_t i = 0; i < outcome->error_details.count; i++)
        print_warning(outcome->error_details.items[i]);
    if (outcome->kind != OUTCOME_RUN)
        return;
    print_notes(outcome->run, NOTE_PROBLEM);
    if (outcome->places.output || how->format != FORMAT_TABLE) {
        print_notes(outcome->run, NOTE_DIFFERS);
        print_notes(outcome->run, NOTE_UNDECIDED);
        print_notes(outcome->run, NOTE_SLOWER);
    }
}

/* On standard error, which the runner reads too, so that the report stays whole. */
static void print_annotations(const command_outcome *outcome) {
    text lines = {0};
    if (actions_are_running())
        outcome_annotate(outcome, &lines);
    fputs(text_string(&lines), stderr);
    text_free(&lines);
}

static bool terminal_has_colour(void) {
    const char *plain = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(plain && *plain) && !string_equal(getenv("TERM"), "dumb");
}

int print_outcome(const command_outcome *outcome, const print_options *how) {
    const report_style style = {.verbose = how->verbose,
                                .history = how->history,
                                .colour = !outcome->places.output && terminal_has_colour()};
    text contents = {0};
    print_reasons(outcome, how);
    if (outcome->kind == OUTCOME_NOTHING)
        return outcome->exit_code;
    outcome_render(outcome, how->format, &style, &contents);
    print_annotations(outcome);
    return outcome->places.output ? save_text(outcome, &contents)
                                  : print_text(&contents, outcome->exit_code);
}
